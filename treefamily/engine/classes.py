"""Sums of class weights."""

from functools import partial

import attrs
import numpy as np

from ..tree.arrays import FloatArray, IntArray, filled
from ..tree.cohort import Cohort, CohortArrays, InParts, all_at_once
from ..tree.compiled import kernel, prefetch
from ..tree.lazy import lazy
from ..views.node import NodeSource, NodeView
from ..views.sums import ClassSums
from ..views.table import TABLE_SUMS
from .entries import AHEAD, MEMBER_MASK
from .outcomes import Block, Members, Summary, remainder


@attrs.frozen(eq=False, slots=False)
class ClassOutcomes:
    """Class labels. The arrays are (trees, classes), but for `loss` and `costs`, which all trees share.

    Attributes:
        overall: The class shares of each tree's training rows, after priors.
        mass_scale: What a unit of each class's weight counts for in the tables that criteria score.
        class_scale: What it counts for in probabilities and risks, if there are priors.
    """

    classes: np.ndarray | None
    overall: FloatArray
    mass_scale: FloatArray
    costs: FloatArray
    loss: FloatArray | None = None
    class_scale: FloatArray | None = None

    @classmethod
    def plain(cls, classes: np.ndarray | None, overall: FloatArray) -> "ClassOutcomes":
        """Without priors or loss."""
        return cls(classes, overall, np.ones(overall.shape), np.ones(overall.shape[1]))

    @classmethod
    def unnamed(cls, n_classes: int) -> "ClassOutcomes":
        """For members that have been given other classes than their rows'."""
        return cls.plain(None, np.zeros((1, n_classes)))

    @property
    def n_classes(self) -> int:
        return self.overall.shape[1]

    @lazy
    def layout(self) -> ClassSums:
        return ClassSums(self.classes)

    def summarise(self, y: np.ndarray, cohort: Cohort, in_parts: InParts = all_at_once) -> tuple[Summary, Members]:
        members = Members(np.empty((len(cohort.rows), 2)), cohort.weights)
        counts = np.zeros((len(cohort), self.n_classes))
        scales = self.mass_scale, cohort.trees
        in_parts(partial(_count_nodes, y, scales, cohort.arguments, (members.outcome_mass, counts)), cohort.sizes)
        return Summary(counts, counts.sum(axis=1), cohort.sizes, cohort.trees), members

    def view(self, summary: Summary, depths: IntArray, source: NodeSource) -> NodeView:
        counts = summary.statistics
        if self.class_scale is not None:
            counts = counts * self.class_scale[summary.trees]
        # With thousands of classes, a copy of the one tree's shares for each node would be large.
        is_wide = len(self.overall) == 1 and counts.size > TABLE_SUMS
        overall = np.broadcast_to(self.overall, counts.shape) if is_wide else self.overall.take(summary.trees, axis=0)
        return NodeView(depths, summary.n_rows, summary.weights, counts=counts, overall=overall, source=source)

    def totals(self, summary: Summary) -> tuple[FloatArray, ClassSums]:
        counts = summary.statistics
        masses = counts if self.class_scale is None else counts * self.mass_scale[summary.trees]
        return masses, self.layout

    def score_unit(self, summary: Summary) -> FloatArray:
        return filled(len(summary.weights), 1.0)

    def terms(self, outcome_mass: FloatArray) -> FloatArray:
        return outcome_mass[:, 1:] * (outcome_mass[:, :1] == np.arange(self.n_classes))

    def tally(self, entries: IntArray, starts: IntArray, stops: IntArray, members: Members) -> FloatArray:
        amounts = np.zeros((len(starts), 2 + self.n_classes))
        _count_ranges(entries, starts, stops, members, amounts)
        return amounts

    def fill(self, entries: IntArray, members: Members, block: Block, out: FloatArray) -> None:
        if len(out) == 2:
            _fill_two_classes(block, out)
        else:
            _fill_classes(entries, members.outcome_mass, block, out)

    def spread(self, sums: FloatArray) -> FloatArray:
        return np.zeros(sums.shape)


@kernel
def _count_nodes(
    labels: IntArray,
    scales: tuple[FloatArray, IntArray],
    cohort: CohortArrays,
    out: tuple[FloatArray, FloatArray],
    nodes: tuple[int, int],
) -> None:
    mass_scale, trees = scales
    rows, weights, starts, stops = cohort
    outcome_mass, counts = out
    for node in range(nodes[0], nodes[1]):
        scale = mass_scale[trees[node]]
        for member in range(np.uintp(starts[node]), np.uintp(stops[node])):
            label = np.uint32(labels[np.uintp(rows[member])])
            counts[node, label] += weights[member]
            outcome_mass[member, 0] = label
            outcome_mass[member, 1] = weights[member] * scale[label]


@kernel
def _count_ranges(entries: IntArray, starts: IntArray, stops: IntArray, members: Members, amounts: FloatArray) -> None:
    for run in range(len(starts)):
        weight = 0.0
        for position in range(np.uintp(starts[run]), np.uintp(stops[run])):
            prefetch(members.outcome_mass, entries[position + AHEAD] & MEMBER_MASK)
            member = entries[position] & MEMBER_MASK
            weight += members.weights[member]
            amounts[run, np.uint32(2 + members.outcome_mass[member, 0])] += members.outcome_mass[member, 1]
        amounts[run, 0] = stops[run] - starts[run]
        amounts[run, 1] = weight


@kernel
def _fill_classes(entries: IntArray, outcome_mass: FloatArray, block: Block, out: FloatArray) -> None:
    below = block.carry
    first = 0
    for segment in range(len(block.sizes)):
        if segment:
            for label in range(len(below)):
                below[label] = 0.0
        cursor = np.uintp(block.starts[segment])
        for cut in range(np.uintp(first), np.uintp(first + block.sizes[segment])):
            for position in range(cursor, np.uintp(block.cuts[cut])):
                member = entries[position] & MEMBER_MASK
                below[np.uint32(outcome_mass[member, 0])] += outcome_mass[member, 1]
            cursor = np.uintp(block.cuts[cut])
            for label in range(len(below)):
                out[label, 0, cut] = below[label]
                out[label, 1, cut] = remainder(block.known[segment, label], below[label])
        first += block.sizes[segment]


@kernel
def _fill_two_classes(block: Block, out: FloatArray) -> None:
    """With the outcomes 0 and 1, their sum is the mass of the second class."""
    first = 0
    for segment in range(len(block.sizes)):
        all_zeros = block.known[segment, 0]
        all_ones = block.known[segment, 1]
        for cut in range(np.uintp(first), np.uintp(first + block.sizes[segment])):
            ones = block.below[1][cut]
            zeros = remainder(block.below[0][cut], ones)
            out[0, 0, cut] = zeros
            out[0, 1, cut] = remainder(all_zeros + ones, zeros + ones)
            out[1, 0, cut] = ones
            out[1, 1, cut] = remainder(all_ones, ones)
        first += block.sizes[segment]
