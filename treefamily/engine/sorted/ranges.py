"""Segments as ranges of sorted entries, and the sums of any part of them."""

from collections.abc import Callable, Collection, Hashable
from typing import Self

import attrs
import numpy as np

from ...tree.arrays import BoolArray, FloatArray, IntArray, offsets, ranges
from ...tree.compiled import kernel
from ...tree.lazy import lazy
from ...views.rows import Rows
from ...views.table import Parents
from ..entries import FIRST_MISSING, MEMBER_MASK, PADDING
from ..in_memory import RowsInMemory
from ..outcomes import NodeSums
from ..store import MissingPlace


@attrs.frozen(eq=False, slots=False)
class EntryRanges:
    """A range of `entries` for each segment.

    Attributes:
        starts: Where the entries that a split divides start.
        stops: Where they stop. While missing values are apart, those follow.
        n_missing: How many entries have no value. None if no segment has any.
        values_of: Gives the values of some members for some features.
        store: The rows behind the members. None if those are pooled.
        side_name: The side column that the masses have been multiplied by, if any.
    """

    nodes: IntArray
    features: IntArray
    entries: IntArray
    starts: IntArray
    stops: IntArray
    n_missing: IntArray | None
    sums: NodeSums
    values_of: Callable[[IntArray, IntArray], FloatArray]
    store: RowsInMemory | None = None
    missing: MissingPlace = MissingPlace.APART
    side_name: tuple[Hashable] | tuple[()] = ()

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def lacking(self) -> BoolArray:
        return np.zeros(len(self), bool) if self.n_missing is None else self.n_missing > 0

    @property
    def member_sizes(self) -> FloatArray | None:
        """The number of rows that each member stands for, or None if each is one whole row."""
        return self.sums.members.sizes if self.store is None else self.store.member_sizes

    def placed(self, missing: MissingPlace) -> Self:
        if self.n_missing is None:
            return attrs.evolve(self, missing=missing)
        if missing is MissingPlace.LAST:
            return attrs.evolve(self, stops=self.stops + self.n_missing, missing=missing)
        starts, stops = self.known
        sizes = np.column_stack([self.n_missing, (stops - starts) * self.lacking])
        entries = np.pad(self.entries[ranges(np.column_stack([stops, starts]).ravel(), sizes.ravel())], (0, PADDING))
        bounds = offsets(sizes.sum(axis=1))
        return attrs.evolve(self, entries=entries, starts=bounds[:-1], stops=bounds[1:], missing=missing)

    @property
    def known(self) -> tuple[IntArray, IntArray]:
        """Where the entries that have a value start and stop."""
        n_missing = 0 if self.n_missing is None else self.n_missing
        first = self.missing is MissingPlace.FIRST
        last = self.missing is MissingPlace.LAST
        return self.starts + first * n_missing, self.stops - last * n_missing

    def values_at(self, positions: IntArray, features: IntArray) -> FloatArray:
        return self.values_of(self.entries[positions] & MEMBER_MASK, features)

    def tally(self, starts: IntArray, stops: IntArray) -> FloatArray:
        """(ranges, 2 + statistics) the number of entries, the plain weight and the sums of each range."""
        return self.sums.outcomes.tally(self.entries, starts, stops, self.sums.members)

    @lazy
    def _apart(self) -> FloatArray | None:
        """The tally of the rows that no split of a segment divides."""
        if self.n_missing is None or self.missing is not MissingPlace.APART:
            return None
        return self.tally(self.stops, self.stops + self.n_missing)

    @property
    def known_weight(self) -> FloatArray:
        weights = self.sums.summary.weights[self.nodes]
        return weights if self._apart is None else weights - self._apart[:, 1]

    def parents(self, segments: IntArray, sizes: IntArray) -> Parents:
        """The parents of a table that has `sizes` candidates for each of these segments."""
        missing = None if self._apart is None else self._apart[segments, 2:]
        parents = self.sums.parents(self.nodes[segments], sizes, missing)
        # Added in the order of the cuts, a subgroup that lies wholly on one side leaves exactly 0 for the other.
        return attrs.evolve(parents, known=self._divided[segments, 2:]) if self.side_name else parents

    @lazy
    def _divided(self) -> FloatArray:
        return self.tally(self.starts, self.stops)

    # Side columns and rows

    @property
    def side_names(self) -> Collection[Hashable]:
        return () if self.store is None or self.side_name else self.store.sample.data.side

    @lazy
    def _sides(self) -> dict[Hashable, "EntryRanges"]:
        return {}

    def side(self, name: Hashable) -> "EntryRanges":
        """The same ranges, with each mass multiplied by a side column."""
        if name not in self._sides:
            assert self.store is not None
            self._sides[name] = attrs.evolve(self, sums=self.store.side_sums(name), side_name=(name,))
        return self._sides[name]

    def rows(self, positions: IntArray | slice) -> Rows:
        assert self.store is not None
        members = self.entries[positions] & MEMBER_MASK
        masses = self.store.sums.members.outcome_mass[members, 1]
        return self.store.sample.gather(self.store.cohort.rows[members], masses)


def count_missing(entries: IntArray, starts: IntArray, ends: IntArray) -> IntArray:
    n_missing = np.zeros(len(starts), np.intp)
    _count_missing(entries, starts, ends, n_missing)
    return n_missing


@kernel
def _count_missing(entries: IntArray, starts: IntArray, ends: IntArray, n_missing: IntArray) -> None:
    for segment in range(len(starts)):
        # By bisection, which most segments are spared as their last value is known.
        low = starts[segment]
        high = ends[segment]
        if low < high and entries[high - 1] >= FIRST_MISSING:
            while low < high:
                middle = (low + high) >> 1
                is_known = entries[middle] < FIRST_MISSING
                low = middle + 1 if is_known else low
                high = high if is_known else middle
        n_missing[segment] = ends[segment] - high
