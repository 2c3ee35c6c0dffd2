"""A compiled bound for every bin, under the variance and under the entropies of `sorted/entropies.py`, such as Gini's.

It rules out most bins before the criterion sees any table. Its gains are not the criterion's own scores, but they are
in the same order at each node, and are scaled so that none is much above 1.
"""

from typing import NamedTuple

import numpy as np

from ...tree.arrays import FloatArray
from ...tree.compiled import inlined, kernel
from ..outcomes import CANCELLATION
from ..sorted.entropies import impurity, term
from .bins import N_BINS
from .histogram import LAST_EDGE, Histogram


class CutTotals(NamedTuple):
    """What all cuts of a segment share. Both are (segments, sums).

    Attributes:
        always_below: The sums of the missing values if those come first, or else zeros.
        divided: The sums of both branches together.
    """

    always_below: FloatArray
    divided: FloatArray


def has_quick_bounds(order: float) -> bool:
    """An entropy of an order below 1, or barely above it, magnifies rounding errors too much."""
    return order == 1 or order > 1.001


def gains_and_bounds(histogram: Histogram, totals: CutTotals, order: float) -> FloatArray:
    """(2, segments, bins) the gain of the cut just below each bin, and a bound on the gains of the cuts inside it."""
    below = histogram.below
    n_segments, _, n_classes, _ = below.shape
    # The mass below an edge is `amounts` times `scale`: rows times the mass of one, or else the mass itself.
    if histogram.row_mass is None:
        amounts = below[..., 1]
        scale = np.ones(n_classes)
    else:
        amounts = below[..., 0]
        scale = histogram.row_mass
    out = np.empty((2, n_segments, N_BINS))
    is_number = totals.divided.shape[1] > n_classes
    if is_number:
        _bound_variances((amounts[..., 0], scale[0]), below[..., 0, -1], totals, histogram.extremes, out)
    else:
        node_masses = (amounts[:, LAST_EDGE] * scale).sum(axis=1)
        _bound_entropies((amounts, scale), totals, node_masses, order, out)
    return out


@kernel
def _bound_entropies(
    masses: tuple[FloatArray, FloatArray], totals: CutTotals, node_masses: FloatArray, order: float, out: FloatArray
) -> None:
    """Taking rows out of a branch never raises its impurity times its mass.

    So no cut inside a bin gains more than if the bin's rows were left out of both branches.
    """
    amounts, scale = masses
    for segment in range(len(amounts)):
        always_below = totals.always_below[segment]
        divided = totals.divided[segment]
        per_mass = 1 / node_masses[segment]
        unsplit, _ = _impurities(amounts[segment, 0], scale, divided, divided, per_mass, order)
        previous_lower = 0.0
        for edge in range(N_BINS + 1):
            if order == 2:  # with a constant order, Gini's impurity is compiled without the calls that others need
                lower, upper = _impurities(amounts[segment, edge], scale, always_below, divided, per_mass, 2.0)
            else:
                lower, upper = _impurities(amounts[segment, edge], scale, always_below, divided, per_mass, order)
            if edge < N_BINS:
                out[0, segment, edge] = unsplit - lower - upper
            if edge > 0:
                out[1, segment, edge - 1] = unsplit - previous_lower - upper
            previous_lower = lower


@inlined
def _impurities(
    amounts: FloatArray, scale: FloatArray, always_below: FloatArray, divided: FloatArray, per_mass: float, order: float
) -> tuple[float, float]:
    """The impurity of each branch of one cut, times the branch's share of the node's mass."""
    lower_mass = upper_mass = lower_terms = upper_terms = 0.0
    for label in range(len(scale)):
        lower = (always_below[label] + amounts[label] * scale[label]) * per_mass
        upper = max(divided[label] * per_mass - lower, 0.0)
        lower_mass += lower
        upper_mass += upper
        lower_terms += term(lower, order)
        upper_terms += term(upper, order)
    return impurity(lower_mass, lower_terms, order), impurity(upper_mass, upper_terms, order)


@kernel
def _bound_variances(
    masses: tuple[FloatArray, float], residuals: FloatArray, totals: CutTotals, extremes: FloatArray, out: FloatArray
) -> None:
    """The bound is the best gain at the two ends of a bin and at the corners that `number_corners` gives."""
    amounts, scale = masses
    for segment in range(len(amounts)):
        lowest = extremes[segment, 0]
        highest = extremes[segment, 1]
        divided = totals.divided[segment, 0], totals.divided[segment, 1]
        per_unit = 1 / (amounts[segment, LAST_EDGE] * scale * (highest - lowest) ** 2)
        for edge in range(N_BINS):
            mass = totals.always_below[segment, 0] + amounts[segment, edge] * scale
            total = totals.always_below[segment, 1] + residuals[segment, edge]
            bin_mass = (amounts[segment, edge + 1] - amounts[segment, edge]) * scale
            bin_total = residuals[segment, edge + 1] - residuals[segment, edge]
            mass_at_highest = min(max((bin_total - lowest * bin_mass) / (highest - lowest), 0.0), bin_mass)
            mass_at_lowest = bin_mass - mass_at_highest
            gain = _squares_between(mass, total, divided)
            bound = max(gain, _squares_between(mass + bin_mass, total + bin_total, divided))
            bound = max(bound, _squares_between(mass + mass_at_highest, total + mass_at_highest * highest, divided))
            bound = max(bound, _squares_between(mass + mass_at_lowest, total + mass_at_lowest * lowest, divided))
            out[0, segment, edge] = gain * per_unit
            out[1, segment, edge] = bound * per_unit


@inlined
def _squares_between(lower_mass: float, lower_total: float, divided: tuple[float, float]) -> float:
    """The sum of squares between two branches, from the mass and the sum of the lower one and of both."""
    mass, total = divided
    share = lower_mass / mass
    excess = lower_total - total / mass * lower_mass
    return excess * excess / (mass * max(share * (1 - share), CANCELLATION))
