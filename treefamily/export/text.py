"""A tree as indented text."""

from collections.abc import Collection, Iterator

import numpy as np

from ..data.wording import advice
from ..tree.arrays import TIE, IntArray
from ..tree.conditions import Branch, staying_weight, walk_branches
from ..tree.node import Node
from ..tree.tree import Tree
from .missing import show_staying, staying_condition, surrogate_notes, with_missing
from .wording import LEFT_OUT, printable, show_prediction, show_weight

#: Below this depth the indentation stops growing, and each line states its depth.
MAX_INDENT = 40
#: A split with more branches than the first number is shortened to so many of the heaviest.
MANY_BRANCHES = 100
HEAVIEST_BRANCHES = 20


def to_text(tree: Tree, max_depth: int | None = None, all_categories: bool = False) -> str:
    """A line for each branch. A leaf shows its prediction, its training weight and how much of that it gets wrong."""
    lines = list(_lines(tree, max_depth, shorten=not all_categories))
    if not all_categories and any(map(LEFT_OUT.search, lines)):
        lines += ["", f"{advice('to_text(all_categories=True)', '--all-categories')} lists every category."]
    return "\n".join(map(printable, lines))


def _lines(tree: Tree, max_depth: int | None, shorten: bool) -> Iterator[str]:
    branches = {branch.node.id: branch for branch in walk_branches(tree)}
    pending: list[Branch | str] = [branches[0]]
    opened = []
    while pending:
        branch = pending.pop()
        if isinstance(branch, str):
            yield branch
            continue
        node = branch.node
        label = "" if branch.condition is None else _indent(node.depth) + with_missing(branch.condition, shorten)
        if node.is_leaf or node.depth == max_depth:
            answer = _answer(node, tree) if node.is_leaf else f"{_answer(node, tree)} ..."
            yield f"{label}: {answer}" if label else answer
            continue
        if label:
            yield label
        opened.append(branch)
        indent = _indent(node.depth + 1)
        shown, rest = shown_children(tree, node, MANY_BRANCHES if shorten else np.inf, HEAVIEST_BRANCHES)
        if staying := staying_condition(tree, branch):
            answer = f"{show_prediction(node)} ({show_weight(staying_weight(node))})"
            pending.append(f"{indent}{show_staying(tree, node, staying)}: {answer}")
        if len(rest):
            weight = show_weight(tree.figures["weight"][rest].sum())
            pending.append(f"{indent}... {len(rest):,} more branches ({weight})")
        pending.extend(branches[child] for child in shown[::-1])
    if notes := list(surrogate_notes(tree, opened, shorten)):
        yield from ["", *notes]


def shown_children(
    tree: Tree, node: Node, most: float, heaviest: int, keep: Collection[int] = ()
) -> tuple[IntArray, IntArray]:
    """The children to show, and the others. Of over `most` it shows the `heaviest`, and that for missing values."""
    children = np.arange(*tree.families[node.id : node.id + 2])
    shown = np.full(len(children), len(children) <= most)
    if not shown.all():
        shown[np.lexsort((-tree.figures["weight"][children], -tree.shares[children]))[:heaviest]] = True
        shown |= np.isin(children, list(keep))
    return children[shown], children[~shown]


def _indent(depth: int) -> str:
    bars = "|   " * min(depth - 1, MAX_INDENT)
    return f"{bars}[{depth}] " if depth > MAX_INDENT + 1 else bars


def _answer(node: Node, tree: Tree) -> str:
    wrong = ""
    if node.counts is not None:
        errors = node.weight - node.counts[tree.chosen_classes[node.id]]
        wrong = f"/{show_weight(errors)}" if errors > TIE * node.weight else ""
    return f"{show_prediction(node)} ({show_weight(node.weight)}{wrong})"
