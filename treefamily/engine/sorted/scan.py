"""The pass over a segment's sorted entries that finds its cuts, and the sums below each.

Under a concave criterion it leaves out the cuts inside a run of rows with the same outcome. Moving such a cut along the
run changes the sums in a straight line, and on a line a convex score is highest at one of the ends.
"""

from typing import NamedTuple

import numpy as np

from ...tree.arrays import FloatArray, IntArray
from ...tree.compiled import Index, inlined, kernel, prefetch
from ..entries import AHEAD, MEMBER_MASK, RANK_SHIFT

ONE = np.uintp(1)


class Spans(NamedTuple):
    """For each segment, where its entries lie, and where among them a cut may."""

    nodes: IntArray
    features: IntArray
    starts: IntArray
    stops: IntArray
    #: The lowest and the highest position of a cut.
    lows: IntArray
    highs: IntArray


class Gaps(NamedTuple):
    """For each segment, how far apart two values must be for a cut to pass between them."""

    widths: FloatArray
    #: (features, ranks) the value of each rank.
    values: FloatArray


NO_GAPS = Gaps(np.zeros(0), np.zeros((1, 1)))


class Span(NamedTuple):
    """What `Spans` and `Gaps` say of one segment."""

    start: Index
    stop: Index
    low: Index
    high: Index
    gap: float
    values: FloatArray


class Found(NamedTuple):
    """Segment `i` has the cuts `first[i]:first[i + 1]`."""

    first: IntArray
    #: For each segment, how many cuts the limits admit, the dropped ones included. It starts at 0.
    n_admitted: IntArray
    #: For each cut, the position of the first entry above it.
    positions: IntArray
    #: For each cut, the mass below it, and its sum of outcomes and of squared outcomes.
    masses: FloatArray
    totals: FloatArray
    squares: FloatArray


@kernel
def scan(entries: IntArray, outcome_mass: FloatArray, spans: Spans, gaps: Gaps, skip_runs: bool, found: Found) -> None:
    """Find all cuts, or all but those inside runs."""
    for segment in range(len(spans.starts)):
        scan_segment(entries, outcome_mass, spans, segment, gaps, skip_runs, found)


@inlined
def scan_segment(
    entries: IntArray, outcome_mass: FloatArray, spans: Spans, segment: int, gaps: Gaps, skip_runs: bool, found: Found
) -> None:
    """Append the cuts of one segment to `found`."""
    found.first[segment + 1] = found.first[segment]
    if not can_be_cut(entries, spans, segment):
        return
    span = span_of(spans, gaps, segment)
    cut = np.uintp(found.first[segment])
    mass = total = squares = previous = 0.0
    n_admitted = 0
    # Where the current run of equal outcomes and the last two cuts lie, each as the position just after.
    run_start: Index = np.uintp(0)
    last_cut = cut_before_last = run_start
    for position in range(span.start + ONE, span.high + ONE):
        prefetch(outcome_mass, entries[position + AHEAD] & MEMBER_MASK)
        outcome = outcome_mass[entries[position - ONE] & MEMBER_MASK, 0]
        weight = outcome_mass[entries[position - ONE] & MEMBER_MASK, 1]
        mass += weight
        total += weight * outcome
        squares += weight * outcome * outcome
        run_start = run_start if (outcome == previous) & skip_runs else position
        previous = outcome
        if is_cut(entries, span, position):
            # If the last cut lay inside the current run, this one takes its place.
            cut -= np.uintp((run_start <= cut_before_last + ONE) & (n_admitted > 1))
            write_cut(found, cut, position, mass, total, squares)
            cut += ONE
            cut_before_last = last_cut
            last_cut = position
            n_admitted += 1
    found.n_admitted[segment] = n_admitted
    found.first[segment + 1] = cut


@inlined
def can_be_cut(entries: IntArray, spans: Spans, segment: int) -> bool:
    """Whether a segment has two values within its span."""
    low = spans.lows[segment]
    high = spans.highs[segment]
    return low <= high and (entries[low - 1] ^ entries[high]) >> RANK_SHIFT != 0


@inlined
def span_of(spans: Spans, gaps: Gaps, segment: int) -> Span:
    """For a segment that can be cut."""
    gap = gaps.widths[segment] if len(gaps.widths) else 0.0
    values = gaps.values[spans.features[segment] if gap else 0]
    start = np.uintp(spans.starts[segment])
    stop = np.uintp(spans.stops[segment])
    return Span(start, stop, np.uintp(spans.lows[segment]), np.uintp(spans.highs[segment]), gap, values)


@inlined
def is_cut(entries: IntArray, span: Span, position: Index) -> bool:
    """Whether a cut may pass before the entry at `position`, which is not beyond the span."""
    return position >= span.low and _are_apart(entries, span, position)


@kernel
def count_cuts(entries: IntArray, spans: Spans, gaps: Gaps, n_admitted: IntArray) -> None:
    """Count the cuts of each segment, for the scans that look only at those that lead."""
    for segment in range(len(n_admitted)):
        if can_be_cut(entries, spans, segment):
            span = span_of(spans, gaps, segment)
            count = 0
            for position in range(span.low, span.high + ONE):
                count += _are_apart(entries, span, position)
            n_admitted[segment] = count


@inlined
def _are_apart(entries: IntArray, span: Span, position: Index) -> bool:
    if span.gap == 0:
        return (entries[position - ONE] ^ entries[position]) >> RANK_SHIFT != 0
    below = entries[position - ONE] >> RANK_SHIFT
    above = entries[position] >> RANK_SHIFT
    if max(below, above) >= len(span.values):  # a missing value has no place among the values
        return below != above
    return span.values[np.uintp(below)] + span.gap < span.values[np.uintp(above)]


@inlined
def write_cut(found: Found, cut: Index, position: Index, mass: float, total: float, squares: float) -> None:
    found.positions[cut] = position
    found.masses[cut] = mass
    found.totals[cut] = total
    found.squares[cut] = squares


@kernel
def narrow(entries: IntArray, amounts: FloatArray, spans: Spans, least: FloatArray) -> None:
    """Move each segment's lowest and highest cut inwards until it leaves the least amount outside."""
    for segment in range(len(least)):
        start = spans.starts[segment]
        stop = spans.stops[segment]
        low = start
        high = stop
        below = above = 0.0
        while low < stop and below < least[segment]:
            below += amounts[entries[low] & MEMBER_MASK]
            low += 1
        while high >= low and high > start and above < least[segment]:
            high -= 1
            above += amounts[entries[high] & MEMBER_MASK]
        spans.lows[segment] = max(spans.lows[segment], low)
        spans.highs[segment] = min(spans.highs[segment], high)
