"""The whole table, sorted once, for all the trees of a batch.

Its ranks are small integers, so any set of rows is quickly sorted by them. That serves the roots, and the nodes that
search only a few of their features, as those of a forest do.
"""

from typing import NamedTuple

import attrs
import numpy as np

from ...tree.arrays import FloatArray, IntArray, offsets
from ...tree.cohort import Cohort, CohortArrays
from ...tree.compiled import Cells, Index, inlined, kernel
from ...tree.lazy import lazy
from ...tree.routing import cell_at
from ..entries import FIRST_MISSING, MEMBER_MASK, PADDING, RANK_SHIFT
from .columns import Columns

#: Up to so many entries are sorted by insertion.
FEW = 10
#: A pass of the radix sort orders by at most so many bits.
DIGIT = 11


class _Ranks(NamedTuple):
    #: (features, rows) the rank of each cell, as an entry has it.
    of_cells: IntArray
    #: For each feature, the rank after that of its highest value. Missing values are sorted as if they had it.
    ends: IntArray


class _Placement(NamedTuple):
    """For each of some segments its node, its feature, and where its first entry is to stand."""

    nodes: IntArray
    features: IntArray
    starts: IntArray


@attrs.frozen(eq=False, slots=False)
class SortedTable:
    """`columns` has one node, whose members are the rows of `cells`."""

    cells: Cells
    columns: Columns

    @lazy
    def _ranks(self) -> _Ranks:
        entries = self.columns.entries[:, : self.columns.n_members]
        ranks = np.empty(entries.shape, np.int32)
        np.put_along_axis(ranks, entries & MEMBER_MASK, entries >> RANK_SHIFT, axis=1)
        highest = entries.max(axis=1, where=entries < FIRST_MISSING, initial=0)
        return _Ranks(ranks, (highest >> RANK_SHIFT) + 1)

    def entries_of(self, cohort: Cohort, nodes: IntArray, features: IntArray) -> tuple[IntArray, IntArray]:
        """The sorted entries of some segments of a cohort, end to end, and their bounds."""
        bounds = offsets(cohort.sizes[nodes])
        entries = np.empty(bounds[-1] + PADDING, np.int64)
        self._sort(cohort, _Placement(nodes, features, bounds), entries)
        return entries, bounds

    def columns_of(self, cohort: Cohort) -> Columns:
        """All segments of a cohort."""
        n_features = len(self.columns.entries)
        bounds = offsets(cohort.sizes)
        entries = np.empty((n_features, bounds[-1] + PADDING), np.int64)
        features, nodes = np.divmod(np.arange(n_features * len(cohort)), len(cohort))
        self._sort(cohort, _Placement(nodes, features, features * entries.shape[1] + bounds[nodes]), entries.ravel())
        return Columns(entries, bounds, len(cohort.rows))

    def _sort(self, cohort: Cohort, segments: _Placement, entries: IntArray) -> None:
        room = np.empty(cohort.sizes.max(initial=0), np.int64), np.empty(1 << DIGIT, np.int32)
        _sort_segments(self._ranks, cohort.arguments, segments, entries, room)

    def neighbours(self, roots: Cohort, trees: IntArray, features: IntArray, thresholds: FloatArray) -> FloatArray:
        """(2, thresholds) a tree's nearest value at or below each threshold, and above it, or else infinities."""
        found = np.empty((2, len(thresholds)))
        asked = trees.astype(np.intp), features.astype(np.intp), np.ascontiguousarray(thresholds)
        order = trees.astype(np.min_scalar_type(len(roots))).argsort(kind="stable")  # by radix, for short integers
        last_trees = np.full(self.columns.n_members, -1)
        _find_neighbours(self.cells, self.columns.entries, roots.arguments, asked, order, last_trees, found)
        return found


@kernel
def _sort_segments(
    ranks: _Ranks, cohort: CohortArrays, segments: _Placement, entries: IntArray, room: tuple[IntArray, IntArray]
) -> None:
    """A stable radix sort, with about as many values of a digit as there are entries."""
    rows, _, starts, stops = cohort
    spare, cursors = room
    for segment in range(len(segments.nodes)):
        first = starts[segments.nodes[segment]]
        size = stops[segments.nodes[segment]] - first
        feature = segments.features[segment]
        end = ranks.ends[feature]
        n_bits = _bit_length(end)
        widest = min(_bit_length(size) + 1, DIGIT)
        n_passes = 0 if size <= FEW else (n_bits + widest - 1) // widest

        # Each pass moves the entries between two places. They start where the last pass will leave them in theirs.
        source = entries[segments.starts[segment] :]
        target = spare
        if n_passes % 2:
            source, target = target, source
        own_ranks = ranks.of_cells[feature]
        for position in range(np.uintp(size)):
            member = np.uintp(first) + position
            source[position] = np.int64(own_ranks[np.uint32(rows[member])]) << RANK_SHIFT | np.int64(member)
        if not n_passes:
            _insertion_sort(source, size)
        for place in range(n_passes):
            width = (n_bits + n_passes - 1) // n_passes
            _order_by_digit(source[:size], target, cursors[: 1 << width], end, place * width)
            source, target = target, source


@inlined
def _bit_length(number: int) -> int:
    length = 0
    while number >> length:
        length += 1
    return length


@inlined
def _insertion_sort(entries: IntArray, size: int) -> None:
    for position in range(1, size):
        entry = entries[position]
        place = position
        while place > 0 and entries[np.uintp(place - 1)] > entry:
            entries[np.uintp(place)] = entries[np.uintp(place - 1)]
            place -= 1
        entries[np.uintp(place)] = entry


@inlined
def _order_by_digit(source: IntArray, target: IntArray, cursors: IntArray, end: int, shift: int) -> None:
    for digit in range(len(cursors)):
        cursors[digit] = 0
    for position in range(len(source)):
        cursors[_digit(source[position], end, shift, len(cursors))] += 1
    n_before = 0
    for digit in range(len(cursors)):
        count = cursors[digit]
        cursors[digit] = n_before
        n_before += count
    for position in range(len(source)):
        digit = _digit(source[position], end, shift, len(cursors))
        target[np.uint32(cursors[digit])] = source[position]
        cursors[digit] += 1


@inlined
def _digit(entry: int, end: int, shift: int, n_values: int) -> Index:
    return np.uintp(min(entry >> RANK_SHIFT, end) >> shift & n_values - 1)


@kernel
def _find_neighbours(
    cells: Cells,
    entries: IntArray,
    roots: CohortArrays,
    asked: tuple[IntArray, IntArray, FloatArray],
    order: IntArray,
    last_trees: IntArray,
    found: FloatArray,
) -> None:
    """Find each threshold's place in its column by bisection, and from there the nearest rows of its tree.

    `order` takes the thresholds tree by tree, and `last_trees` notes for each row the last tree so far that has it.
    """
    trees, features, thresholds = asked
    rows, _, starts, stops = roots
    tree = -1
    for test in order:
        if trees[test] != tree:
            tree = trees[test]
            for member in range(starts[tree], stops[tree]):
                last_trees[rows[member]] = tree
        feature = features[test]
        column = entries[feature]
        low = 0
        high = len(last_trees)
        while low < high:
            middle = (low + high) >> 1
            is_below = cell_at(cells, column[middle] & MEMBER_MASK, feature) <= thresholds[test]
            low = middle + 1 if is_below else low
            high = high if is_below else middle
        low -= 1
        while low >= 0 and last_trees[column[low] & MEMBER_MASK] != tree:
            low -= 1
        while high < len(last_trees) and last_trees[column[high] & MEMBER_MASK] != tree:
            high += 1
        has_above = high < len(last_trees) and column[high] < FIRST_MISSING
        found[0, test] = cell_at(cells, column[low] & MEMBER_MASK, feature) if low >= 0 else -np.inf
        found[1, test] = cell_at(cells, column[high] & MEMBER_MASK, feature) if has_above else np.inf
