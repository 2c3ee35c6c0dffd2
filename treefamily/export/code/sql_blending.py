"""SQL for a row that is divided among the branches: sums over the nodes that answer for its parts."""

from itertools import pairwise

import attrs
import numpy as np

from ...tree.arrays import TIE, FloatArray, IntArray
from ...tree.node import Node
from ...tree.splits import Multiway
from ...tree.tree import Tree
from .dialects import BREAK, Stage, indented
from .inputs import class_labels
from .sql_conditions import Conditions, chained, literal

#: The column that holds the answer for a row that stays whole, and NULL for any other.
WHOLE = '"undivided answer"'
#: A small regression tree is summed term by term in the order of `predict`, which makes it bit-exact.
MAX_FLAT_DEPTH = 30


@attrs.frozen
class _Term:
    """What a node adds to a sum: `amount` times the part of the row that reaches it."""

    node: Node
    amount: str


class Blending:
    def __init__(self, tree: Tree, conditions: Conditions) -> None:
        self.tree = tree
        self.dialect = conditions.dialect
        self.parents: list[int] = tree.parents.tolist()
        #: For each node, the part that it gets of what reaches its parent.
        self.factors: dict[int, str] = {}
        #: The nodes that can answer, in the order of `Tree.walk`, and for an inner one the condition on which it does.
        self.ends: list[tuple[Node, str | None]] = []
        for node in tree.walk():
            if node.is_leaf:
                self.ends.append((node, None))
                continue
            if isinstance(node.split, Multiway):
                self.ends.append((node, conditions.unseen(node.split)))
            undecided = conditions.undecided(node)
            for child, taken in zip(node.children, conditions.branches(node), strict=True):
                share = self.dialect.double(child.share)
                self.factors[child.id] = f"CASE WHEN {taken} THEN 1 WHEN {undecided} THEN {share} ELSE 0 END"

    def finish(self) -> tuple[list[Stage], str]:
        """The stages that follow the one with the `WHOLE` column, and the prediction."""
        labels = [literal(label, self.dialect) for label in class_labels(self.tree)]
        if not labels:
            return [], f"COALESCE({WHOLE},{BREAK}{indented(self._sum(self.tree.values[:, 0]))})"
        names = [f'"class {position}"' for position in range(len(labels))]
        sums = [
            f"CASE WHEN {WHOLE} IS NULL THEN{BREAK}{indented(self._sum(values))}{BREAK}END"
            for values in self.tree.values.T
        ]
        stages = [Stage("blended probabilities", {WHOLE: WHOLE, **dict(zip(names, sums, strict=True))})]
        if (loss := self.tree.loss) is not None:
            merits = [self._merit(names, costs, loss.max()) for costs in loss.T]
            stages.append(Stage("expected merits", {WHOLE: WHOLE, **dict(zip(names, merits, strict=True))}))
        greatest = self.dialect.greatest
        best = f"{greatest}({chained(names, ', ', greatest)}) - {self.dialect.double(TIE)}"
        stages.append(Stage("best classes", {**{name: name for name in (WHOLE, *names)}, '"tied with best"': best}))
        arms = [f"WHEN {WHOLE} IS NOT NULL THEN {WHOLE}"]
        arms += [f'WHEN {name} >= "tied with best" THEN {label}' for name, label in zip(names, labels, strict=True)]
        return stages, BREAK.join(["CASE", *map(indented, arms), "END"])

    def _merit(self, names: list[str], costs: FloatArray, largest: float) -> str:
        double = self.dialect.double
        terms = [f"{name} * {double(cost)}" for name, cost in zip(names, costs.tolist(), strict=True) if cost]
        return f"-({chained(terms, ' + ') or 0}) / {double(float(largest))}"

    def _sum(self, values: FloatArray) -> str:
        terms = []
        for node, condition in self.ends:
            if values[node.id]:
                amount = self.dialect.double(float(values[node.id]))
                terms.append(_Term(node, f"CASE WHEN {condition} THEN {amount} ELSE 0 END" if condition else amount))
        if not terms:
            return self.dialect.double(0.0)
        if (
            self.tree.schema.classes is None
            and len(terms) <= self.dialect.max_flat_terms
            and self.tree.depth <= MAX_FLAT_DEPTH
        ):
            return f"{BREAK}+ ".join(f"{BREAK}  * ".join([*self._path(0, t.node.id), t.amount]) for t in terms)
        forks = [self._fork(left.node.id, right.node.id) for left, right in pairwise(terms)]
        return self._factored(terms, np.array(forks, int), 0)

    def _factored(self, terms: list[_Term], forks: IntArray, top: int) -> str:
        """The sum of the terms from node `top` down. `forks` are the nodes at which neighbouring terms part ways.

        Halving the terms, and taking out the path that each half shares, keeps brackets shallow at any depth of tree.
        """
        if len(terms) == 1:
            shared = terms[0].node.id
            inner = terms[0].amount
        else:
            shared = int(forks.min())  # a node has a lower number than all below it
            margin = len(forks) // 3
            cut = margin + int(forks[margin : len(forks) - margin].argmin())
            halves = [(terms[: cut + 1], forks[:cut]), (terms[cut + 1 :], forks[cut + 1 :])]
            # The larger half goes first, where its brackets take less of the parser's stack.
            halves.sort(key=lambda half: -len(half[0]))
            first, second = (self._factored(*half, shared) for half in halves)
            inner = f"({BREAK}{indented(f'{first}{BREAK}+ {second}')}{BREAK})"
        return chained([inner, *self._path(top, shared)], f"{BREAK}  * ")

    def _path(self, top: int, node: int) -> list[str]:
        factors = []
        while node != top:
            factors.append(self.factors[node])
            node = self.parents[node]
        return factors[::-1]

    def _fork(self, left: int, right: int) -> int:
        while left != right:
            left, right = min(left, right), self.parents[max(left, right)]
        return left
