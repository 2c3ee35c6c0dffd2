"""Why a tree gives one row its answer: the router's decisions, put into words."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
import pandas as pd

from ..data.features import encode_rows
from ..data.frames import as_table
from ..tree.arrays import TIE, FloatArray
from ..tree.cohort import Cohort
from ..tree.compiled import Cells
from ..tree.conditions import Condition, agreeing_with, branch_conditions, show_category, show_value
from ..tree.node import Node
from ..tree.routing import UNDECIDED, Fallback, Routes
from ..tree.splits import Split, Threshold
from ..tree.tree import Tree
from .report import Report, make_report
from .text import MAX_INDENT
from .wording import show_prediction, show_share, show_weight

#: A distribution lists this many classes at most, the likeliest first.
MAX_CLASSES_SHOWN = 10
COLUMNS = ["node", "step", "feature", "value", "condition", "share", "prediction"]
#: The step, and its words, when a row that no test can place goes whole down one branch.
ONE_BRANCH = {
    Fallback.HEAVIEST: ("heaviest", "the heaviest branch"),
    Fallback.CHOSEN: ("chosen", "the branch that was chosen for missing values"),
}


def one_row(row: Any) -> pd.DataFrame | np.ndarray:
    """A dict, a Series, a list of values or a table of one row, as a table."""
    if isinstance(row, pd.Series):
        row = pd.DataFrame([list(row)], columns=row.index, dtype=object)
    elif isinstance(row, np.ndarray) and row.ndim == 1 and not row.dtype.names:
        row = row[None]
    elif isinstance(row, list | tuple) and not any(
        isinstance(cell, list | tuple | np.ndarray | Mapping) for cell in row
    ):
        row = [row]
    elif np.isscalar(row) or row is None:
        raise ValueError(f"row must be a dict, a Series, a list of values or a DataFrame of one row, but is {row!r}.")
    table = as_table(row)
    if len(table) != 1:
        raise ValueError(f"row must be a single row, but has {len(table):,}. Pass one, such as X.iloc[0].")
    return table


def parts_of(tree: Tree, row: FloatArray) -> dict[int, float]:
    """The nodes that an encoded row passes through, each with the part of the row that does."""
    levels = (zip(nodes.tolist(), parts.tolist(), strict=True) for _, nodes, parts in tree.visits(row[None]))
    return {node: part for level in levels for node, part in level}


def deciding_test(tree: Tree, node: Node, row: FloatArray) -> int | None:
    """Which test the router goes by at a node: 0 for its split, 1 for its first surrogate, and so on, or None."""
    cells = Cells.of(row[None])
    cohort = Cohort.at_root(np.ones(1))
    splits = tree.splits.take(np.array([node.id]))
    for test in range(splits.count[0]):
        if Routes.find(cells, cohort, attrs.evolve(splits, count=np.array([test + 1]))).branches[0] != UNDECIDED:
            return test
    return None


def explain(tree: Tree, row: Any) -> Report:
    return _Explanation(tree, one_row(row)).report()


@attrs.frozen
class _Step:
    """One line about a node. `kind` and `condition` go into the table too, unless `kind` is None."""

    kind: str | None
    line: str
    condition: Condition | None = None


class _Explanation:
    def __init__(self, tree: Tree, table: pd.DataFrame | np.ndarray) -> None:
        self.tree = tree
        self.schema = tree.schema
        self.row = encode_rows(table, tree)[0]
        self.parts = parts_of(tree, self.row)
        names = list(tree.schema.positions)
        by_name = isinstance(table, pd.DataFrame) and (tree.schema.named or set(names) <= set(table.columns))
        cells = pd.DataFrame(table).astype(object).iloc[0]
        self.cells = dict(zip(cells.index if by_name else names, cells, strict=True))
        self.values = dict(zip(names, self.row.tolist(), strict=True))
        self.lines: list[str] = []
        self.records: list[tuple[Any, ...]] = []

    def report(self) -> Report:
        # Each node comes with the number of divisions above it, and with its branch if the last step was one.
        pending: list[tuple[Node, int, Condition | None]] = [(self.tree.root, 0, None)]
        while pending:
            node, level, branch = pending.pop()
            part = self.parts[node.id]
            if branch and node.parent:
                line = f"{show_share(part)} of the row goes to {branch.show(shorten=True)}"
                self._write(node.parent, part, level - 1, _Step("fraction", line, branch))
            ways = self._ways(node)
            step = self._step(node, ways)
            self._write(node, part, level, step)
            divided = step.kind is None
            for taken, condition in reversed(ways.items()):
                pending.append((node.children[taken], level + divided, condition if divided else None))
        frame = pd.DataFrame(self.records, columns=COLUMNS, dtype=object).astype({"node": int, "share": float})
        return make_report([*self.lines, *self._verdict()], frame)

    def _ways(self, node: Node) -> dict[int, Condition]:
        """The branches that the row takes, in whole or in part."""
        conditions = self._conditions(node.split) if node.split else []
        first = int(self.tree.families[node.id])
        return {branch: condition for branch, condition in enumerate(conditions) if first + branch in self.parts}

    def _step(self, node: Node, ways: dict[int, Condition]) -> _Step:
        if node.split is None:
            return _Step("leaf", f"leaf {node.id}: {self._answer(node)}")
        name = node.split.feature
        test = deciding_test(self.tree, node, self.row)
        is_missing = math.isnan(self.values[name])
        problem = f"{name} is missing" if is_missing else f"{name} = {self._shown(name)} has no branch here"
        if test is None and node.surrogates:
            problem += " and no surrogate applies"
        if not ways:
            return _Step("stop", f"{problem}, so node {node.id} answers: {self._answer(node)}")
        if test is None and self.tree.fallback is Fallback.ALL:
            return _Step(None, f"{problem}, so the row is divided among the branches:")
        ((branch, condition),) = ways.items()
        if test:
            surrogate = node.surrogates[test - 1]
            side = self._conditions(surrogate.split)[surrogate.branches.index(branch)]
            line = f"{problem}; the surrogate {self._passed(side)} stands in for {condition.show(shorten=True)}"
            return _Step("surrogate", line, side)
        if test == 0 or condition.only_missing:
            return _Step("test", self._passed(condition), condition)
        kind, words = ONE_BRANCH[self.tree.fallback]
        return _Step(kind, f"{problem}, so the row takes {words}, {condition.show(shorten=True)}", condition)

    def _conditions(self, split: Split) -> list[Condition]:
        if isinstance(split, Threshold):
            split = agreeing_with(split, self.schema[split.feature], self.values[split.feature])
        return branch_conditions(split, self.schema)

    def _passed(self, condition: Condition) -> str:
        if condition.only_missing or len(condition.categories or ()) == 1:
            return str(condition)
        return f"{condition.show(shorten=True)} (it is {self._shown(condition.feature.name)})"

    def _shown(self, name: Hashable) -> str:
        feature = self.schema[name]
        if feature.has_categories:
            return show_category(self.cells[name], feature)
        return show_value(self.values[name], feature)

    def _answer(self, node: Node) -> str:
        spread = "" if node.probabilities is None else f"; probabilities {self._distribution(node.probabilities)}"
        return f"{show_prediction(node)} (training weight {show_weight(node.weight)}{spread})"

    def _distribution(self, probabilities: Sequence[float]) -> str:
        assert self.schema.classes is not None
        ranked = sorted((position for position, p in enumerate(probabilities) if p), key=lambda c: -probabilities[c])
        shown = [f"{self.schema.classes[c]} {show_share(probabilities[c])}" for c in ranked[:MAX_CLASSES_SHOWN]]
        return ", ".join(shown) + (f" and {len(ranked) - len(shown):,} more" if len(ranked) > len(shown) else "")

    def _verdict(self) -> Iterator[str]:
        _, answers = self.tree.answer(self.row[None])
        prediction = self.tree.decide(answers)[0]
        if self.schema.classes is None:
            yield f"Prediction: {prediction:.12g}"
            return
        is_likeliest = answers[0, self.tree.choose_classes(answers)[0]] >= answers.max() - TIE
        yield f"Prediction: {prediction}{'' if is_likeliest else ', which has the least expected loss'}"
        yield f"Probabilities: {self._distribution(answers[0])}"

    def _write(self, node: Node, part: float, level: int, step: _Step) -> None:
        self.lines.append("|   " * min(level, MAX_INDENT) + step.line)
        if step.kind is None:
            return
        condition = step.condition
        name = condition.feature.name if condition else node.split and node.split.feature
        value = None if node.is_leaf or math.isnan(self.values[name]) else self.cells[name]
        prediction = None if condition else node.prediction
        self.records.append((node.id, step.kind, name, value, condition and str(condition), part, prediction))
