"""Dropping the cuts that cannot win, for a criterion that claims an `entropy_order`.

Such a criterion is the decrease of an impurity that a kernel can update row by row. So one pass over a segment finds
what each cut gains, whatever the number of classes, and only the cuts that lead go to the criterion.
"""

from typing import NamedTuple

import numpy as np

from ...tree.arrays import FloatArray, IntArray
from ...tree.compiled import inlined, kernel, prefetch
from ..entries import AHEAD, MEMBER_MASK
from ..outcomes import CANCELLATION, remainder
from .entropies import TINY, impurity, term
from .leaders import Rivals, admit, start_segment
from .scan import ONE, Found, Gaps, Span, Spans, can_be_cut, is_cut, span_of, write_cut

#: Each row adds at most this rounding error to a running sum of terms, as a part of the whole.
ERROR_PER_ROW = 4e-16
#: The columns of `ClassRoom.sums`: a class's mass in the segment and below the cut, and its term on either side.
WHOLE, BELOW, TERM_BELOW, TERM_ABOVE = range(4)


@kernel
def scan_by_variance(
    entries: IntArray, outcome_mass: FloatArray, spans: Spans, gaps: Gaps, rivals: Rivals, found: Found
) -> None:
    """For a number, and for Gini's impurity of two classes, which is twice the variance of their outcomes 0 and 1."""
    whole_mass = mean = 0.0
    has_sums = False
    for segment in range(len(spans.starts)):
        bar = start_segment(found, rivals, segment)
        has_sums &= rivals.same_rows[segment]
        if not can_be_cut(entries, spans, segment):
            continue
        span = span_of(spans, gaps, segment)
        if not has_sums:
            has_sums = True
            whole_mass, mean = _mass_and_mean(entries, outcome_mass, span)

        mass = total = squares = 0.0
        for position in range(span.start + ONE, span.high + ONE):
            prefetch(outcome_mass, entries[position + AHEAD] & MEMBER_MASK)
            member = entries[position - ONE] & MEMBER_MASK
            outcome = outcome_mass[member, 0]
            weight = outcome_mass[member, 1]
            mass += weight
            total += weight * outcome
            squares += weight * outcome * outcome
            excess = total - mass * mean
            mass_above = max(whole_mass - mass, CANCELLATION * whole_mass)
            gain = excess * excess / (mass * mass_above) * whole_mass
            if not gain <= bar and is_cut(entries, span, position):
                gain = gain if mass > 0 else 0.0
                place, bar = admit(found, rivals, segment, whole_mass, gain, gain)
                write_cut(found, place, position, mass, total, squares)


@inlined
def _mass_and_mean(entries: IntArray, outcome_mass: FloatArray, span: Span) -> tuple[float, float]:
    mass = total = 0.0
    for position in range(span.start, span.stop):
        member = entries[position] & MEMBER_MASK
        mass += outcome_mass[member, 1]
        total += outcome_mass[member, 1] * outcome_mass[member, 0]
    return mass, total / mass


class ClassRoom(NamedTuple):
    """Room for the sums of a segment's classes. Only those that occur are touched, as a small node has few of many."""

    #: (classes, 4) zeros.
    sums: FloatArray
    #: The classes that occur.
    labels: IntArray

    @classmethod
    def of(cls, n_classes: int) -> "ClassRoom":
        return cls(np.zeros((n_classes, 4)), np.empty(n_classes + 1, np.intp))


@kernel
def scan_by_gini(
    entries: IntArray, outcome_mass: FloatArray, spans: Spans, gaps: Gaps, rivals: Rivals, found: Found, room: ClassRoom
) -> None:
    """For more classes. A branch's Gini impurity, times its mass, is `mass - Σ count² / mass`.

    The squares above a cut are found by subtraction, so they are known only to within `error`. That matters where the
    rows above are very light. Such a cut is kept if it might lead, and sets the bar only as high as it surely reaches.
    """
    sums, labels = room
    whole_mass = 0.0
    n_labels = 0
    has_sums = False
    for segment in range(len(spans.starts)):
        bar = start_segment(found, rivals, segment)
        has_sums &= rivals.same_rows[segment]
        if not can_be_cut(entries, spans, segment):
            continue
        span = span_of(spans, gaps, segment)
        if not has_sums:
            has_sums = True
            n_labels, whole_mass = _count_classes(entries, outcome_mass, span, room, n_labels)
        whole_squares = 0.0
        for number in range(n_labels):
            label = np.uint32(labels[number])
            sums[label, BELOW] = 0.0
            whole_squares += sums[label, WHOLE] * sums[label, WHOLE]
        unsplit = whole_squares / whole_mass
        error = ERROR_PER_ROW * (span.stop - span.start) * whole_mass * whole_mass

        mass = squares_below = 0.0
        squares_above = whole_squares + error
        for position in range(span.start + ONE, span.high + ONE):
            prefetch(outcome_mass, entries[position + AHEAD] & MEMBER_MASK)
            member = entries[position - ONE] & MEMBER_MASK
            label = np.uint32(outcome_mass[member, 0])
            weight = outcome_mass[member, 1]
            growth = weight * (2 * sums[label, BELOW] + weight)
            sums[label, BELOW] += weight
            mass += weight
            squares_below += growth
            squares_above += growth - 2 * weight * sums[label, WHOLE]
            mass_above = max(whole_mass - mass, CANCELLATION * whole_mass)
            most = squares_below / (mass + TINY) + squares_above / mass_above - unsplit
            if not most <= bar and is_cut(entries, span, position):
                place, bar = admit(found, rivals, segment, whole_mass, most - 2 * error / mass_above, most)
                found.positions[place] = position  # a table of many classes is added up anew


@kernel
def scan_by_entropy(
    entries: IntArray,
    outcome_mass: FloatArray,
    spans: Spans,
    gaps: Gaps,
    rivals: Rivals,
    found: Found,
    room: ClassRoom,
    order: float,
) -> None:
    """The same for any other order, with the `term` of each class in the place of its square."""
    sums, labels = room
    whole_mass = 0.0
    unit = 1.0
    n_labels = 0
    has_sums = False
    for segment in range(len(spans.starts)):
        bar = start_segment(found, rivals, segment)
        has_sums &= rivals.same_rows[segment]
        if not can_be_cut(entries, spans, segment):
            continue
        span = span_of(spans, gaps, segment)
        if not has_sums:
            has_sums = True
            n_labels, whole_mass = _count_classes(entries, outcome_mass, span, room, n_labels)
            unit = 1.0 if order == 1 else whole_mass  # a high power of a count would overflow
        whole_terms = 0.0
        for number in range(n_labels):
            label = np.uint32(labels[number])
            sums[label, BELOW] = sums[label, TERM_BELOW] = 0.0
            sums[label, TERM_ABOVE] = term(sums[label, WHOLE] / unit, order)
            whole_terms += sums[label, TERM_ABOVE]
        unsplit = impurity(whole_mass / unit, whole_terms, order)
        size = abs(whole_terms) + abs(term(whole_mass / unit, order))
        error = ERROR_PER_ROW * (span.stop - span.start) * (size if order >= 1 else -size)

        mass = terms_below = 0.0
        terms_above = whole_terms + error
        for position in range(span.start + ONE, span.high + ONE):
            prefetch(outcome_mass, entries[position + AHEAD] & MEMBER_MASK)
            member = entries[position - ONE] & MEMBER_MASK
            own = sums[np.uint32(outcome_mass[member, 0])]
            own[BELOW] += outcome_mass[member, 1]
            mass += outcome_mass[member, 1]
            below = term(own[BELOW] / unit, order)
            above = term(remainder(own[WHOLE], own[BELOW]) / unit, order)
            terms_below += below - own[TERM_BELOW]
            terms_above += above - own[TERM_ABOVE]
            own[TERM_BELOW] = below
            own[TERM_ABOVE] = above
            if not is_cut(entries, span, position):
                continue
            mass_above = max(whole_mass - mass, CANCELLATION * whole_mass) / unit
            rest = unsplit - impurity(mass / unit, terms_below, order)
            most = (rest - impurity(mass_above, terms_above, order)) * unit
            if not most <= bar:
                least = (rest - impurity(mass_above, terms_above - 2 * error, order)) * unit
                place, bar = admit(found, rivals, segment, whole_mass, least, most)
                found.positions[place] = position


@inlined
def _count_classes(
    entries: IntArray, outcome_mass: FloatArray, span: Span, room: ClassRoom, n_before: int
) -> tuple[int, float]:
    """Find the mass of each class, in place of the `n_before` last found. Return how many occur, and their mass."""
    sums, labels = room
    for place in range(n_before):
        sums[np.uintp(labels[place]), WHOLE] = 0.0
    n_labels = 0
    mass = 0.0
    for position in range(span.start, span.stop):
        label = np.uint32(outcome_mass[entries[position] & MEMBER_MASK, 0])
        weight = outcome_mass[entries[position] & MEMBER_MASK, 1]
        labels[np.uintp(n_labels)] = label
        n_labels += (sums[label, WHOLE] == 0) & (weight > 0)
        sums[label, WHOLE] += weight
        mass += weight
    return n_labels, mass
