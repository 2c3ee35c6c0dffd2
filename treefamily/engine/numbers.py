"""Sums of a numeric target. Each node centres it on its own mean, since raw sums near 1e9 lose the variance."""

from functools import partial

import attrs
import numpy as np

from ..tree.arrays import FloatArray, IntArray
from ..tree.cohort import Cohort, CohortArrays, InParts, all_at_once
from ..tree.compiled import kernel
from ..views.node import NodeSource, NodeView
from ..views.sums import NumberSums
from .entries import MEMBER_MASK
from .outcomes import CANCELLATION, Block, Members, Summary


@attrs.frozen(eq=False)
class NumberOutcomes:
    """A numeric target. `overall` is its mean over the training rows of each tree."""

    overall: FloatArray
    loss: None = None
    class_scale: None = None
    n_classes: int = 0

    @property
    def mass_scale(self) -> FloatArray:
        return np.ones((len(self.overall), 1))

    @property
    def costs(self) -> FloatArray:
        return np.ones(1)

    @property
    def layout(self) -> NumberSums:
        return NumberSums(np.zeros(0))

    def summarise(self, y: np.ndarray, cohort: Cohort, in_parts: InParts = all_at_once) -> tuple[Summary, Members]:
        members = Members(np.empty((len(cohort.rows), 2)), cohort.weights)
        statistics = np.zeros((len(cohort), 3))
        in_parts(partial(_centre_nodes, y, cohort.arguments, members.outcome_mass, statistics), cohort.sizes)
        return Summary(statistics, statistics[:, 0], cohort.sizes, cohort.trees), members

    def view(self, summary: Summary, depths: IntArray, source: NodeSource) -> NodeView:
        weights, means, deviations = summary.statistics.T
        overall = self.overall[summary.trees]
        return NodeView(depths, summary.n_rows, weights, None, means, deviations / weights, overall, source=source)

    def totals(self, summary: Summary) -> tuple[FloatArray, NumberSums]:
        return summary.statistics * (1.0, 0.0, 1.0), NumberSums(summary.statistics[:, 1])

    def score_unit(self, summary: Summary) -> FloatArray:
        return summary.statistics[:, 2] / summary.weights

    def terms(self, outcome_mass: FloatArray) -> FloatArray:
        residuals, masses = outcome_mass.T
        return np.column_stack([masses, masses * residuals, masses * residuals * residuals])

    def tally(self, entries: IntArray, starts: IntArray, stops: IntArray, members: Members) -> FloatArray:
        amounts = np.empty((len(starts), 5))
        _sum_ranges(entries, starts, stops, members.outcome_mass, amounts)
        return amounts

    def fill(self, entries: IntArray, members: Members, block: Block, out: FloatArray) -> None:
        _fill_sums(block, out)

    def spread(self, sums: FloatArray) -> FloatArray:
        return sums * (0.0, 0.0, 1.0)


@kernel
def _centre_nodes(
    y: FloatArray, cohort: CohortArrays, outcome_mass: FloatArray, statistics: FloatArray, nodes: tuple[int, int]
) -> None:
    """Measuring from a node's first value makes the residuals of a constant exactly 0."""
    rows, weights, starts, stops = cohort
    for node in range(nodes[0], nodes[1]):
        members = range(np.uintp(starts[node]), np.uintp(stops[node]))
        origin = y[rows[starts[node]]] if len(members) else 0.0
        weight = total = deviations = 0.0
        for member in members:
            outcome_mass[member, 0] = y[np.uintp(rows[member])] - origin
            outcome_mass[member, 1] = weights[member]
            weight += weights[member]
            total += weights[member] * outcome_mass[member, 0]
        shift = total / weight
        for member in members:
            outcome_mass[member, 0] -= shift
            deviations += weights[member] * outcome_mass[member, 0] * outcome_mass[member, 0]
        statistics[node, 0] = weight
        statistics[node, 1] = origin + shift
        statistics[node, 2] = deviations


@kernel
def _sum_ranges(
    entries: IntArray, starts: IntArray, stops: IntArray, outcome_mass: FloatArray, amounts: FloatArray
) -> None:
    for run in range(len(starts)):
        mass = total = squares = 0.0
        for position in range(np.uintp(starts[run]), np.uintp(stops[run])):
            member = entries[position] & MEMBER_MASK
            residual = outcome_mass[member, 0]
            weight = outcome_mass[member, 1]
            mass += weight
            total += weight * residual
            squares += weight * residual * residual
        amounts[run, 0] = stops[run] - starts[run]
        amounts[run, 1] = amounts[run, 2] = mass
        amounts[run, 3] = total
        amounts[run, 4] = squares


@kernel
def _fill_sums(block: Block, out: FloatArray) -> None:
    masses, totals, squares = block.below
    first = 0
    for segment in range(len(block.sizes)):
        all_mass = block.known[segment, 0]
        all_total = block.known[segment, 1]
        all_squares = block.known[segment, 2]
        for cut in range(np.uintp(first), np.uintp(first + block.sizes[segment])):
            out[0, 0, cut] = masses[cut]
            out[0, 1, cut] = max(all_mass - masses[cut], CANCELLATION * all_mass)
            out[1, 0, cut] = totals[cut]
            out[1, 1, cut] = all_total - totals[cut]
            out[2, 0, cut] = squares[cut]
            out[2, 1, cut] = all_squares - squares[cut]
        first += block.sizes[segment]
