"""The rows at some nodes, each with the weight that it has there."""

from collections.abc import Callable

import attrs
import numpy as np

from .arrays import FloatArray, IntArray, offsets, ranges
from .lazy import lazy

CohortArrays = tuple[IntArray, FloatArray, IntArray, IntArray]


@attrs.frozen(eq=False, slots=False)
class Cohort:
    """The rows at some nodes. Node `i` holds the members `starts[i]:stops[i]`; a member is a row with a weight.

    Attributes:
        trees: For each node, which of the trees that grow together it belongs to.
        is_divided: Whether some members are only parts of their rows.
    """

    rows: IntArray
    weights: FloatArray
    starts: IntArray
    stops: IntArray
    trees: IntArray
    is_divided: bool = False

    @classmethod
    def at_root(cls, weights: FloatArray) -> "Cohort":
        """All rows of a table, at the root of one tree."""
        return cls.at_roots(np.arange(len(weights)), weights, np.array([len(weights)]))

    @classmethod
    def at_roots(cls, rows: IntArray, weights: FloatArray, sizes: IntArray) -> "Cohort":
        """The rows of several trees, given one tree after another."""
        bounds = offsets(sizes)
        return cls(rows.astype(np.int32), weights, bounds[:-1], bounds[1:], np.arange(len(sizes)))

    def __len__(self) -> int:
        return len(self.starts)

    @lazy
    def sizes(self) -> IntArray:
        return self.stops - self.starts

    @property
    def arguments(self) -> CohortArrays:
        return self.rows, self.weights, self.starts, self.stops

    @property
    def members(self) -> IntArray:
        """The members of all nodes, end to end."""
        return ranges(self.starts, self.sizes)

    def take(self, nodes: IntArray | slice) -> "Cohort":
        return Cohort(
            self.rows, self.weights, self.starts[nodes], self.stops[nodes], self.trees[nodes], self.is_divided
        )

    def copies(self, nodes: IntArray) -> tuple["Cohort", IntArray]:
        """These nodes with members of their own, so that one may come twice, and the member that each is a copy of."""
        sources = ranges(self.starts[nodes], self.sizes[nodes])
        bounds = offsets(self.sizes[nodes])
        members = self.rows[sources], self.weights[sources]
        return Cohort(*members, bounds[:-1], bounds[1:], self.trees[nodes], self.is_divided), sources.astype(np.int32)


#: Calls a function with ranges that cover some nodes of the given sizes, perhaps on several threads.
InParts = Callable[[Callable[[tuple[int, int]], None], IntArray], None]


def all_at_once(function: Callable[[tuple[int, int]], None], sizes: IntArray) -> None:
    function((0, len(sizes)))
