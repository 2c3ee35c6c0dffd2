"""The two passes over the rows of some nodes: adding up every bin, and listing the rows of a few bins.

Both go row by row, and visit all features of a row together, since its bins lie side by side in memory. The kernels
index by unsigned numbers, which spares them a test for negative positions.
"""

from functools import partial
from typing import NamedTuple

import attrs
import numpy as np

from ...tree.arrays import BoolArray, FloatArray, IntArray, offsets
from ...tree.cohort import Cohort, CohortArrays
from ...tree.compiled import Index, kernel, prefetch
from ..outcomes import Members, Outcomes
from ..workers import Workers
from .histogram import N_EDGES, Histogram

#: A node's rows lie far apart in memory, so a pass starts to load the row that is this far ahead.
ROWS_AHEAD = 16


class BinRequest(NamedTuple):
    """Asks for the rows in some bins. Each array has an entry for each segment.

    Attributes:
        is_asked: (segments, bins) a mask, with a last column for the missing values.
    """

    nodes: IntArray
    features: IntArray
    is_asked: BoolArray


class _PassInput(NamedTuple):
    """What a pass reads. Node `i` has the segments `first[i]:first[i + 1]`, and `features` has the feature of each."""

    cell_bins: np.ndarray
    cohort: CohortArrays
    first: IntArray
    features: IntArray


class _Amounts(NamedTuple):
    """Which amounts a histogram has beside the rows, and how many numbers that makes at one edge."""

    has_mass: bool
    has_residuals: bool
    per_edge: Index


@attrs.frozen(eq=False)
class BinnedCohort:
    """The members of some nodes, with (rows, features) the bin of each cell."""

    cell_bins: np.ndarray
    cohort: Cohort
    outcomes: Outcomes
    members: Members
    workers: Workers

    def histogram(self, nodes: IntArray, features: IntArray, row_weight: float | None) -> Histogram:
        """`row_weight` is the weight of every row, if all have the same. Counting the rows then gives their mass."""
        n_classes = self.outcomes.n_classes
        has_mass = row_weight is None
        has_residuals = n_classes == 0
        below = np.empty((len(nodes), N_EDGES, n_classes or 1, 1 + has_mass + has_residuals))
        extremes = np.empty((len(nodes), 2))
        amounts = _Amounts(has_mass, has_residuals, np.uintp(np.prod(below.shape[2:])))
        add_up = partial(_sum_bins, self._input(nodes, features), self.members, amounts, (below.ravel(), extremes))
        self.workers.in_parts(add_up, self.cohort.sizes[nodes])
        row_mass = None if row_weight is None else row_weight * self.outcomes.mass_scale[0]
        return Histogram(below, extremes, row_mass)

    def list_members(self, request: BinRequest, counts: IntArray | None = None) -> tuple[IntArray, IntArray]:
        """The segment and the position of each member in these bins. `counts` has their number in each segment."""
        given = self._input(request.nodes, request.features)
        work = self.cohort.sizes[request.nodes]
        n_segments = len(request.nodes)
        if counts is None:
            counts = np.zeros(n_segments, np.intp)
            self.workers.in_parts(partial(_list_members, given, request.is_asked, counts, np.zeros(0, np.intp)), work)
        bounds = offsets(counts + 1)  # the kernel writes one place beyond the members of each segment
        members = np.empty(bounds[-1], np.intp)
        self.workers.in_parts(partial(_list_members, given, request.is_asked, bounds[:-1].copy(), members), work)
        return np.arange(n_segments).repeat(counts), np.delete(members, bounds[1:] - 1)

    def _input(self, nodes: IntArray, features: IntArray) -> _PassInput:
        first = nodes.searchsorted(np.arange(len(self.cohort) + 1))
        return _PassInput(self.cell_bins, self.cohort.arguments, first, features)


@kernel
def _sum_bins(
    given: _PassInput, members: Members, amounts: _Amounts, out: tuple[FloatArray, FloatArray], part: tuple[int, int]
) -> None:
    """Fill in the flattened `Histogram.below`, and the extremes, for a `part` of the segments."""
    cell_bins, cohort, first, features = given
    rows, _, starts, stops = cohort
    outcome_mass, _, sizes = members
    has_mass, has_residuals, per_edge = amounts
    below, extremes = out
    per_class = np.uintp(1 + has_mass + has_residuals)
    per_segment = np.uintp(N_EDGES * per_edge)
    for node in range(len(starts)):
        segments = range(np.uintp(max(first[node], part[0])), np.uintp(min(first[node + 1], part[1])))
        if segments.start >= segments.stop:
            continue
        for position in range(segments.start * per_segment, segments.stop * per_segment):
            below[position] = 0.0
        lowest = np.inf
        highest = -np.inf
        for member in range(starts[node], stops[node]):
            prefetch(cell_bins, rows[np.uintp(min(member + ROWS_AHEAD, stops[node] - 1))])
            row_bins = cell_bins[np.uintp(rows[np.uintp(member)])]
            outcome = outcome_mass[np.uintp(member), 0]
            mass = outcome_mass[np.uintp(member), 1]
            size = sizes[np.uintp(member)] if len(sizes) else 1.0
            lowest = min(lowest, outcome)
            highest = max(highest, outcome)
            # A member is added at the edge above its bin, among the amounts of its class.
            class_offset = np.uintp(0) if has_residuals else np.uintp(outcome) * per_class
            first_bin = segments.start * per_segment + per_edge + class_offset
            for segment in segments:
                position = first_bin + np.uintp(row_bins[np.uintp(features[segment])]) * per_edge
                below[position] += size
                if has_mass:
                    below[position + np.uintp(1)] += mass
                if has_residuals:
                    below[position + per_class - np.uintp(1)] += mass * outcome
                first_bin += per_segment
        for segment in segments:
            extremes[segment, 0] = lowest
            extremes[segment, 1] = highest
            for position in range(segment * per_segment + per_edge, segment * per_segment + per_segment):
                below[position] += below[position - per_edge]


@kernel
def _list_members(
    given: _PassInput, is_asked: BoolArray, ends: IntArray, members: IntArray, part: tuple[int, int]
) -> None:
    """Write each segment's members from `ends[segment]` on, and advance that. With no room for members, only count."""
    cell_bins, cohort, first, features = given
    rows, _, starts, stops = cohort
    has_room = len(members) > 0
    for node in range(len(starts)):
        segments = range(np.uintp(max(first[node], part[0])), np.uintp(min(first[node + 1], part[1])))
        if segments.start >= segments.stop:
            continue
        for member in range(starts[node], stops[node]):
            prefetch(cell_bins, rows[np.uintp(min(member + ROWS_AHEAD, stops[node] - 1))])
            row_bins = cell_bins[np.uintp(rows[np.uintp(member)])]
            for segment in segments:
                # Every member is written, and the next overwrites it unless it was asked for. The processor could
                # not predict an `if` on that.
                if has_room:
                    members[np.uintp(ends[segment])] = member
                ends[segment] += is_asked[segment, row_bins[np.uintp(features[segment])]]
