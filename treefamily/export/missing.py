"""Where rows without a value go, in the words of the text and the rules."""

from collections.abc import Iterable, Iterator

from ..tree.conditions import (
    Branch,
    Condition,
    Missing,
    answers_missing,
    branch_conditions,
    meets_missing,
    staying_weight,
)
from ..tree.node import Node
from ..tree.splits import Subset, Threshold
from ..tree.tree import Tree
from .wording import show_share


def with_missing(condition: Condition, shorten: bool = False, in_rule: bool = False) -> str:
    """A condition, and the rows without a value that count as meeting it.

    It ends in `or missing`, in `or 40% of missing`, or in `[7]` where the surrogates of node 7 decide. A rule may be
    read apart from the notes, so there the last is spelt out.
    """
    text = condition.show(shorten)
    missing = condition.missing
    if missing is None:
        return text
    marks = " " + "".join(f"[{node}]" for node in missing.nodes) if missing.nodes else ""
    if condition.only_missing or (marks and not in_rule):
        return text + marks
    text += or_missing(condition)
    return f"({text}{' per' if marks else ''}{marks})" if in_rule else text


def or_missing(condition: Condition) -> str:
    if condition.missing is None or condition.only_missing:
        return ""
    return f" or {show_share(condition.missing.share)} of missing" if condition.missing.share < 1 else " or missing"


def staying_condition(tree: Tree, branch: Branch) -> Condition | None:
    """That the value is missing, if the node of `branch` itself answers for such rows and training had any."""
    node = branch.node
    if node.split is None or not (meets_missing(tree, node, branch.path) and answers_missing(tree, node)):
        return None
    missing = Missing(nodes=(node.id,)) if node.surrogates else Missing()
    return Condition(tree.schema[node.split.feature], (), missing=missing)


def may_keep_categories(tree: Tree, node: Node) -> bool:
    """Whether the training rows that stop at a node may include some whose category has no branch.

    A test that was written by hand, or raised in pruning, can leave out categories of its rows. The tree keeps only the
    total weight that stopped, so these rows cannot be counted apart from those without a value.
    """
    if node.split is None or isinstance(node.split, Threshold) or not staying_weight(node):
        return False
    if isinstance(node.split, Subset) and node.surrogates:
        return False  # such a category counts as missing, and the surrogates place it
    n_listed = sum(len(condition.categories or ()) for condition in branch_conditions(node.split, tree.schema))
    return n_listed < len(tree.schema[node.split.feature].categories)


def show_staying(tree: Tree, node: Node, staying: Condition) -> str:
    """A node's `staying_condition`, in words that cover every row of its `staying_weight`."""
    text = with_missing(staying)
    return f"{text} or has no branch" if may_keep_categories(tree, node) else text


def surrogate_notes(tree: Tree, branches: Iterable[Branch], shorten: bool) -> Iterator[str]:
    """The notes that `with_missing` refers to: one for each node whose surrogates decide."""
    nodes = [each.node for each in branches if each.node.surrogates and meets_missing(tree, each.node, each.path)]
    for node in sorted(nodes, key=lambda node: node.id):
        assert node.split is not None
        own = branch_conditions(node.split, tree.schema)
        defaults = [branch for branch, child in enumerate(node.children) if child.share]
        is_plain = len(own) == 2 and all(sorted(surrogate.branches) == [0, 1] for surrogate in node.surrogates)
        if is_plain and len(defaults) == 1:
            yield from _default_and_exceptions(tree, node, own[defaults[0]], 1 - defaults[0], shorten)
            continue
        yield f"[{node.id}] If {node.split.feature} is missing, the first known of these decides:"
        for surrogate in node.surrogates:
            sides = zip(branch_conditions(surrogate.split, tree.schema), surrogate.branches, strict=True)
            yield "    " + "; ".join(f"{side.show(shorten)} means {own[to].show(shorten)}" for side, to in sides)
        last = own[defaults[0]].show(shorten) if defaults else "the row stops here"
        yield f"    failing all, {'the row is divided' if len(defaults) > 1 else last}"


def _default_and_exceptions(tree: Tree, node: Node, default: Condition, other: int, shorten: bool) -> Iterator[str]:
    """The branch that a missing value takes, and the side of each surrogate that leads to the `other` one."""
    tests = []
    for surrogate in node.surrogates:
        sides = dict(zip(surrogate.branches, branch_conditions(surrogate.split, tree.schema), strict=True))
        test = sides[other]
        opposite = sides[1 - other]
        # A category on neither side passes the row on to the next surrogate.
        passes_on = len((test.categories or ()) + (opposite.categories or ())) < len(test.feature.categories)
        against = f" against {_value(opposite, shorten)}" if passes_on and surrogate is not node.surrogates[-1] else ""
        tests.append(test.show(shorten) + against)
    start = f"[{node.id}] A missing {default.feature.name} counts as {_value(default, shorten)}, unless"
    if len(tests) == 1:
        yield f"{start} {tests[0]}"
    else:
        yield from (f"{start} the first known of these is true:", f"    {'; '.join(tests)}")


def _value(condition: Condition, shorten: bool) -> str:
    """`<= 3`, `red` or `{red, blue}`."""
    test = condition.show(shorten).removeprefix(f"{condition.feature.name} ")
    return test.partition(" ")[2] if condition.categories else test
