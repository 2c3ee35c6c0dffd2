"""Rules as text and as a table: those of a rule set, and one for each leaf of a tree."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from ..data.wording import advice
from ..tree.conditions import Branch, Condition, branch_conditions, staying_weight, walk_branches
from ..tree.routing import Fallback
from ..tree.rule_set import Rule, RuleSet
from ..tree.splits import Multiway
from ..tree.tree import Tree
from .missing import may_keep_categories, show_staying, staying_condition, surrogate_notes, with_missing
from .quality import answer_name, confidence, deviation, is_adjusted, probability
from .report import Report, make_report
from .wording import LEFT_OUT, show_prediction, show_share, show_weight

FALLBACKS = {
    Fallback.NODE: "gets the answer of the node that asks for it",
    Fallback.HEAVIEST: "takes the heaviest branch (on a tie, it stops at the node)",
    Fallback.ALL: "is divided among the branches, and their answers are blended",
    Fallback.CHOSEN: "takes the branch that names such rows, or else the one that grew heaviest",
}


def rule_set_report(rule_set: RuleSet) -> Report:
    """A line for each rule, in the order of use. Every category is listed, so that the text can be followed."""
    rules = zip(rule_set.rules, rule_set.predictions, strict=True)
    records = [_rule_record(rule, prediction) for rule, prediction in rules]
    target = "" if rule_set.schema.target is None else f"{rule_set.schema.target} = "
    premises = [f"IF {record['conditions']} THEN" for record in records[:-1]]
    premises.append("OTHERWISE" if premises else "ALWAYS")
    lines = [
        f"{premise} {target}{record['prediction']}  ({', '.join(_figures(record, adjusted=False))})"
        for premise, record in zip(premises, records, strict=True)
    ]
    if len(records) > 1:
        lines += ["", "The first rule that holds answers. A condition on a missing value does not hold."]
    return make_report(lines, pd.DataFrame(records))


def _rule_record(rule: Rule, prediction: Any) -> dict[str, Any]:
    support = math.fsum(rule.counts)
    return {
        "conditions": " AND ".join(map(str, rule.conditions)) or "otherwise",
        "prediction": prediction,
        "support": support,
        "confidence": rule.counts[rule.chosen_class] / support if support else math.nan,
    }


def to_rules(tree: Tree) -> Report:
    branches = list(walk_branches(tree))
    adjusted = is_adjusted(tree)
    leaves = [branch for branch in branches if branch.node.is_leaf]
    records = [_record(leaf, tree, adjusted) for leaf in leaves]
    name = answer_name(tree)
    target = "" if name is None else f"{name} = "
    lines = []
    for leaf, record in zip(leaves, records, strict=True):
        premise = f"IF {_all_of(leaf.path.values(), shorten=True)} THEN" if leaf.path else "ALWAYS"
        lines.append(f"{premise} {target}{show_prediction(leaf.node)}  ({', '.join(_figures(record, adjusted))})")
    if tree.n_nodes > 1:
        lines += ["", *_exceptions(tree), *_stayers(tree, branches, target), *surrogate_notes(tree, branches, True)]
    if any(map(LEFT_OUT.search, lines)):
        lines.append(f"{advice('to_rules().to_frame()', '--output rules.csv')} lists every category of each rule.")
    return make_report(lines, pd.DataFrame(records))


def _all_of(conditions: Iterable[Condition], shorten: bool) -> str:
    return " AND ".join(with_missing(condition, shorten, in_rule=True) for condition in conditions)


def _record(leaf: Branch, tree: Tree, adjusted: bool) -> dict[str, Any]:
    node = leaf.node
    conditions = _all_of(leaf.path.values(), shorten=False)
    record = {"node": node.id, "conditions": conditions, "prediction": node.prediction, "support": node.weight}
    if node.counts is None:
        return record | {"std": deviation(tree, node)}
    return (
        record | {"confidence": confidence(tree, node)} | ({"probability": probability(tree, node)} if adjusted else {})
    )


def _figures(record: dict[str, Any], adjusted: bool) -> Iterator[str]:
    yield f"support {show_weight(record['support'])}"
    if not record["support"]:
        yield "no training rows"
    elif "confidence" in record:
        yield f"confidence {show_share(record['confidence'])}{' of the training weight' if adjusted else ''}"
    else:
        yield f"std {record['std']:.4g}{' of the target' if adjusted else ''}"
    if "probability" in record:
        yield f"predicted probability {show_share(record['probability'])}"


def _exceptions(tree: Tree) -> Iterator[str]:
    """What becomes of the rows that meet the conditions of no rule."""
    nodes = [node for node in tree.walk() if node.split is not None]
    has_surrogates = any(node.surrogates for node in nodes)
    first_try = "follows a surrogate test, and failing that " if has_surrogates else ""
    yield f"A row that lacks a tested value {first_try}{FALLBACKS[tree.fallback]}."
    splits = [node.split for node in nodes if node.split and tree.schema[node.split.feature].has_categories]
    if any(isinstance(split, Multiway) for split in splits):
        yield "A category that has no branch of its own gets the answer of the node that asks for it."
    if not all(isinstance(split, Multiway) or branch_conditions(split, tree.schema)[0].any_value for split in splits):
        yield "A category that is in no group of a test counts as missing."


def _stayers(tree: Tree, branches: list[Branch], target: str) -> Iterator[str]:
    """The inner nodes that answer for missing values, or for other training rows that no rule counts."""
    stops = [branch for branch in branches if staying_condition(tree, branch) or staying_weight(branch.node)]
    if stops:
        yield "These rows stop at an inner node, and no rule counts them:"
    for branch in stops:
        weight = show_weight(staying_weight(branch.node))
        yield f"  {_staying_premise(tree, branch)}: {target}{show_prediction(branch.node)}  (weight {weight})"


def _staying_premise(tree: Tree, branch: Branch) -> str:
    """What is true of the rows that stop at the node of `branch`."""
    node = branch.node
    assert node.split is not None
    name = node.split.feature
    staying = staying_condition(tree, branch)
    if staying and not may_keep_categories(tree, node):
        _, merged = staying.after(branch.path)
        return _all_of({**branch.path, name: merged}.values(), shorten=True)
    last = f"({show_staying(tree, node, staying)})" if staying else f"no branch for {name}"
    return f"{_all_of(branch.path.values(), shorten=True)} AND {last}" if branch.path else last
