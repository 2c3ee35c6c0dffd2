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
from .entropies import impurity, term
from .leaders import Rivals, admit, start_segment
from .scan import ONE, Found, Gaps, Spans, can_be_cut, count_cuts, is_cut, span_of, write_cut

#: Each row adds at most this rounding error to a running sum of terms, as a part of the whole.
ERROR_PER_ROW = 4e-16
#: The columns of `Classes.sums`: a class's mass in the segment and below the cut, and three terms.
WHOLE, BELOW, WHOLE_TERM, BELOW_TERM, ABOVE_TERM = range(5)


@kernel
def scan_by_variance(
    entries: IntArray, outcome_mass: FloatArray, spans: Spans, gaps: Gaps, rivals: Rivals, found: Found
) -> None:
    """For a number, and for Gini's impurity of two classes, which is twice the variance of their outcomes 0 and 1."""
    whole_mass = mean = 0.0
    added_up = -1
    for segment in range(len(spans.starts)):
        bar = start_segment(found, rivals, segment)
        if not can_be_cut(entries, spans, segment):
            continue
        span = span_of(spans, gaps, segment)
        if rivals.counts_cuts:
            found.n_admitted[segment] = count_cuts(entries, span)
        if not _have_same_rows(spans, added_up, segment):
            added_up = segment
            whole_mass, mean = _mass_and_mean(entries[spans.starts[segment] : spans.stops[segment]], outcome_mass)

        mass = total = squares = 0.0
        for position in range(span.start + ONE, span.high + ONE):
            prefetch(outcome_mass, entries[position + AHEAD] & MEMBER_MASK)
            outcome = outcome_mass[entries[position - ONE] & MEMBER_MASK, 0]
            weight = outcome_mass[entries[position - ONE] & MEMBER_MASK, 1]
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
def _have_same_rows(spans: Spans, earlier: int, segment: int) -> bool:
    """Whether both hold all rows of one node, so that the sums of the earlier serve again."""
    return earlier >= 0 and spans.nodes[earlier] == spans.nodes[segment] and spans.whole[earlier] & spans.whole[segment]


@inlined
def _mass_and_mean(entries: IntArray, outcome_mass: FloatArray) -> tuple[float, float]:
    mass = total = 0.0
    for entry in entries:
        mass += outcome_mass[entry & MEMBER_MASK, 1]
        total += outcome_mass[entry & MEMBER_MASK, 1] * outcome_mass[entry & MEMBER_MASK, 0]
    return mass, total / mass


class Classes(NamedTuple):
    """Room for the sums of a segment's classes. Only those that occur are touched, as a small node has few of many."""

    #: (classes, 5) zeros.
    sums: FloatArray
    #: The classes that occur.
    labels: IntArray

    @classmethod
    def room(cls, n_classes: int) -> "Classes":
        return cls(np.zeros((n_classes, 5)), np.empty(n_classes + 1, np.intp))


@kernel
def scan_by_entropy(
    entries: IntArray,
    outcome_mass: FloatArray,
    spans: Spans,
    gaps: Gaps,
    rivals: Rivals,
    found: Found,
    classes: Classes,
    order: float,
) -> None:
    """For three or more classes."""
    if order == 2:  # with a constant order, Gini's impurity is compiled without the calls that others need
        _scan_by_entropy(entries, outcome_mass, spans, gaps, rivals, found, classes, np.float64(2))
    else:
        _scan_by_entropy(entries, outcome_mass, spans, gaps, rivals, found, classes, order)


@inlined
def _scan_by_entropy(
    entries: IntArray,
    outcome_mass: FloatArray,
    spans: Spans,
    gaps: Gaps,
    rivals: Rivals,
    found: Found,
    classes: Classes,
    order: float,
) -> None:
    sums = classes.sums
    whole_mass = whole_terms = unsplit = error = 0.0
    unit = 1.0
    n_labels = 0
    added_up = -1
    for segment in range(len(spans.starts)):
        bar = start_segment(found, rivals, segment)
        if not can_be_cut(entries, spans, segment):
            continue
        span = span_of(spans, gaps, segment)
        if rivals.counts_cuts:
            found.n_admitted[segment] = count_cuts(entries, span)
        if not _have_same_rows(spans, added_up, segment):
            added_up = segment
            own = entries[spans.starts[segment] : spans.stops[segment]]
            n_labels, whole_mass = _count_classes(own, outcome_mass, classes, n_labels)
            unit = 1.0 if order == 1 or order == 2 else whole_mass
            whole_terms = 0.0
            for label in classes.labels[:n_labels]:
                sums[label, WHOLE_TERM] = term(sums[label, WHOLE] / unit, order)
                whole_terms += sums[label, WHOLE_TERM]
            unsplit = impurity(whole_mass / unit, whole_terms, order)
            error = ERROR_PER_ROW * len(own) * (abs(whole_terms) + abs(term(whole_mass / unit, order)))
            error = error if order >= 1 else -error
        for label in classes.labels[:n_labels]:
            sums[label, BELOW] = sums[label, BELOW_TERM] = 0.0
            sums[label, ABOVE_TERM] = sums[label, WHOLE_TERM]

        mass = terms_below = 0.0
        terms_above = whole_terms + error
        for position in range(span.start + ONE, span.high + ONE):
            prefetch(outcome_mass, entries[position + AHEAD] & MEMBER_MASK)
            label = np.uint32(outcome_mass[entries[position - ONE] & MEMBER_MASK, 0])
            weight = outcome_mass[entries[position - ONE] & MEMBER_MASK, 1]
            mass += weight
            before = sums[label, BELOW]
            sums[label, BELOW] = before + weight
            if order == 2:
                growth = weight * (2 * before + weight)
                terms_below += growth
                terms_above += growth - 2 * weight * sums[label, WHOLE]
            else:
                below = term((before + weight) / unit, order)
                above = term(remainder(sums[label, WHOLE], before + weight) / unit, order)
                terms_below += below - sums[label, BELOW_TERM]
                terms_above += above - sums[label, ABOVE_TERM]
                sums[label, BELOW_TERM] = below
                sums[label, ABOVE_TERM] = above
                if not is_cut(entries, span, position):
                    continue
            mass_above = max(whole_mass - mass, CANCELLATION * whole_mass) / unit
            rest = unsplit - impurity(mass / unit, terms_below, order)
            most = (rest - impurity(mass_above, terms_above, order)) * unit
            if not most <= bar and is_cut(entries, span, position):
                least = (rest - impurity(mass_above, terms_above - 2 * error, order)) * unit
                place, bar = admit(found, rivals, segment, whole_mass, least, most)
                found.positions[place] = position  # a table of many classes is added up anew


@inlined
def _count_classes(entries: IntArray, outcome_mass: FloatArray, classes: Classes, n_before: int) -> tuple[int, float]:
    """Find the mass of each class, in place of the `n_before` last found. Return how many occur, and their mass."""
    sums, labels = classes
    for label in labels[:n_before]:
        sums[label, WHOLE] = 0.0
    n_labels = 0
    mass = 0.0
    for entry in entries:
        label = np.uint32(outcome_mass[entry & MEMBER_MASK, 0])
        weight = outcome_mass[entry & MEMBER_MASK, 1]
        labels[n_labels] = label
        n_labels += (sums[label, WHOLE] == 0) & (weight > 0)
        sums[label, WHOLE] += weight
        mass += weight
    return n_labels, mass
