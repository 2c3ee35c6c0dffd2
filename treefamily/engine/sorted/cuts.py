"""Cuts between neighbouring entries, and their tables, block by block."""

from collections.abc import Collection, Hashable, Iterator

import attrs
import numpy as np

from ...tree.arrays import FloatArray, IntArray, offsets
from ...tree.compiled import kernel, prefetch
from ...tree.lazy import lazy
from ...views.rows import Rows
from ...views.table import TABLE_SUMS, SplitTable
from ..entries import AHEAD, MEMBER_MASK
from ..outcomes import Block
from .ranges import EntryRanges
from .scan import Found

#: How far before a cut's position the entries on its two sides lie.
BELOW_AND_ABOVE = np.array([[1], [0]])


@attrs.define(eq=False)
class _RunningSums:
    """The sums of a segment as far as the last block went, so that the next need not start again."""

    sums: FloatArray
    position: int = -1

    def resume(self, starts: IntArray, cuts: IntArray) -> FloatArray:
        """Move the first of `starts` as far as is known, and return the sums below it."""
        if starts[0] < self.position <= cuts[0]:
            starts[0] = self.position
        else:
            self.sums[:] = 0.0
        self.position = cuts[-1]
        return self.sums


@attrs.frozen(eq=False, slots=False)
class SortedCuts:
    """The `i`th of the segments `listed` has `sizes[i]` of the cuts in `found`."""

    segments: EntryRanges
    listed: IntArray
    sizes: IntArray
    found: Found

    @classmethod
    def of(cls, segments: EntryRanges, found: Found) -> "SortedCuts":
        sizes = found.first[1:] - found.first[:-1]
        listed = sizes.nonzero()[0]
        return cls(segments, listed, sizes[listed], found)

    @property
    def n_cuts(self) -> int:
        return int(self.found.first[-1])

    @property
    def n_admitted(self) -> IntArray:
        return self.found.n_admitted

    @property
    def segments_of_cuts(self) -> IntArray:
        return self.listed.repeat(self.sizes)

    def take(self, cuts: IntArray) -> "SortedCuts":
        if len(cuts) == self.n_cuts:
            return self
        found = self.found
        sums = found.masses[cuts], found.totals[cuts], found.squares[cuts]
        taken = Found(cuts.searchsorted(found.first), found.n_admitted, found.positions[cuts], *sums)
        return SortedCuts.of(self.segments, taken)

    def tables(self) -> Iterator[tuple[slice, SplitTable]]:
        n_cuts = self.n_cuts
        block_size = max(1, TABLE_SUMS // (2 * self._width))
        if 0 < n_cuts <= block_size:
            yield slice(0, len(self.listed)), self.table()
            return
        first = offsets(self.sizes)
        buffer = np.empty(2 * self._width * block_size)
        for start in range(0, n_cuts, block_size):
            stop = min(start + block_size, n_cuts)
            low, high = first.searchsorted((start, stop - 1), side="right").tolist()
            part = slice(low - 1, high)
            sizes = first[low : high + 1] - first[part]
            sizes[0] -= start - first[low - 1]
            sizes[-1] -= first[high] - stop
            yield part, _CutBlock(self, self.listed[part], sizes, slice(start, stop)).table(self.segments, buffer)

    def table(self) -> SplitTable:
        return _CutBlock(self, self.listed, self.sizes, slice(0, self.n_cuts)).table(self.segments)

    def neighbours(self) -> tuple[FloatArray, FloatArray]:
        features = self.segments.features[self.segments_of_cuts]
        below, above = self.segments.values_at(self.found.positions[: len(features)] - BELOW_AND_ABOVE, features)
        return below, above

    def n_rows(self) -> tuple[IntArray, IntArray]:
        segments = self.segments_of_cuts
        positions = self.found.positions[: len(segments)]
        return positions - self.segments.starts[segments], self.segments.stops[segments] - positions

    @lazy
    def _width(self) -> int:
        return self.segments.sums.totals[0].shape[1]

    @lazy
    def _running(self) -> dict[Hashable, _RunningSums]:
        """For the target, and for each side column."""
        return {}


@attrs.frozen(eq=False)
class _CutBlock:
    """Some cuts, `sizes` of each of some segments. It is the source of their table."""

    owner: SortedCuts
    segments: IntArray
    sizes: IntArray
    cuts: slice

    def table(self, ranges: EntryRanges, buffer: FloatArray | None = None) -> SplitTable:
        found = self.owner.found
        width = self.owner._width
        parents = ranges.parents(self.segments, self.sizes)
        starts = ranges.starts[self.segments]
        positions = found.positions[self.cuts]
        running = self.owner._running.setdefault(ranges.side_name, _RunningSums(np.zeros(width)))
        carry = running.resume(starts, positions)
        below = found.masses[self.cuts], found.totals[self.cuts], found.squares[self.cuts]
        block = Block(self.sizes, parents.known, below, positions, starts, carry)
        # Candidates lie side by side in memory, so that a sum over a few classes vectorises.
        n_sums = 2 * width * len(positions)
        sums = (np.empty(n_sums) if buffer is None else buffer[:n_sums]).reshape(width, 2, -1)
        if ranges.side_name:
            _fill_terms(ranges.entries, ranges.sums.terms, block, sums)
        else:
            ranges.sums.outcomes.fill(ranges.entries, ranges.sums.members, block, sums)
        sums.flags.writeable = False
        return SplitTable(sums.T, parents, self)

    @property
    def side_names(self) -> Collection[Hashable]:
        return self.owner.segments.side_names

    def side(self, name: Hashable) -> SplitTable:
        return self.table(self.owner.segments.side(name))

    def rows(self, candidates: IntArray) -> Iterator[list[Rows]]:
        ranges = self.owner.segments
        segments = self.segments.repeat(self.sizes)[candidates]
        n_below = self.owner.found.positions[self.cuts][candidates] - ranges.starts[segments]
        for segment in dict.fromkeys(segments.tolist()):
            rows = ranges.rows(slice(ranges.starts[segment], ranges.stops[segment]))
            yield from ([rows[:size], rows[size:]] for size in n_below[segments == segment].tolist())


@kernel
def _fill_terms(entries: IntArray, terms: FloatArray, block: Block, out: FloatArray) -> None:
    """Add up any terms, of either sign."""
    for statistic in range(len(out)):
        below = block.carry[statistic]
        first = 0
        for segment in range(len(block.sizes)):
            below = 0.0 if segment else below
            start = np.uintp(block.starts[segment])
            for cut in range(np.uintp(first), np.uintp(first + block.sizes[segment])):
                for position in range(start, np.uintp(block.cuts[cut])):
                    prefetch(terms, entries[position + AHEAD] & MEMBER_MASK)
                    below += terms[entries[position] & MEMBER_MASK, statistic]
                start = np.uintp(block.cuts[cut])
                out[statistic, 0, cut] = below
                out[statistic, 1, cut] = block.known[segment, statistic] - below
            first += block.sizes[segment]
        block.carry[statistic] = below
