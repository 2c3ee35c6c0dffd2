"""What the stores share that keep their rows in memory: a cohort, which the router sends down."""

import copy
from collections.abc import Hashable
from typing import Any, Self

import attrs
import numpy as np

from ..tree.arrays import FloatArray, IntArray
from ..tree.cohort import Cohort
from ..tree.lazy import lazy
from ..tree.packed import PackedSplits
from ..tree.routing import Routes
from ..views.rows import Rows, side_column
from .classes import ClassOutcomes
from .outcomes import Members, NodeSums, Summary
from .sample import CATEGORICAL, Sample
from .store import Branching

#: Means of class positions are compared at this many decimals, so that rounding noise does not order equal ones.
DECIMALS = 11


@attrs.define(eq=False, slots=False)
class RowsInMemory:
    sample: Sample
    cohort: Cohort
    sums: NodeSums

    @property
    def summary(self) -> Summary:
        return self.sums.summary

    @property
    def sizes(self) -> FloatArray:
        return self.sample.node_sizes(self.cohort)

    @lazy
    def member_sizes(self) -> FloatArray | None:
        """The part of its row that each member is, or None if all are whole rows."""
        return self.sample.member_sizes(self.cohort) if self.cohort.is_divided else None

    @lazy
    def is_evenly_weighted(self) -> bool:
        return bool(self.cohort.weights.min() == self.cohort.weights.max())

    def side_summary(self, name: Hashable) -> Summary:
        return self.sample.summarise_side(name, self.cohort)

    @lazy
    def _side_sums(self) -> dict[Hashable, NodeSums]:
        return {}

    def side_sums(self, name: Hashable) -> NodeSums:
        """The same sums, but for members whose masses are multiplied by a side column."""
        if name not in self._side_sums:
            outcome_mass = self.sums.members.outcome_mass.copy()
            outcome_mass[:, 1] *= side_column(self.sample.data.side, name)[self.cohort.rows]
            self._side_sums[name] = attrs.evolve(self.sums, members=Members(outcome_mass, self.cohort.weights))
        return self._side_sums[name]

    def gather(self) -> list[Rows]:
        return self.sample.gather_each(self.cohort)

    def values_of(self, members: IntArray, features: IntArray) -> FloatArray:
        cells = self.sample.data.cells
        return cells.flat.take(self.cohort.rows.take(members) * np.intp(cells.row_step) + features * cells.column_step)

    def take(self, nodes: IntArray) -> Self:
        sums = NodeSums(self.sums.outcomes, self.summary.take(nodes), self.sums.members)
        return attrs.evolve(self, cohort=self.cohort.take(nodes), sums=sums)

    def branching(self: Any, splits: PackedSplits) -> Branching:
        """Class 0 is for the rows that a split cannot place, which have no mass."""
        routes = self.sample.route(self.cohort, splits)
        weights = self.cohort.weights
        outcome_mass = np.column_stack([(routes.branches + 1).clip(min=0), weights * (routes.branches >= 0)])
        outcomes = ClassOutcomes.unnamed(1 + routes.n_children.max())
        by_branch = copy.copy(self)
        by_branch.sums = NodeSums(outcomes, self.summary, Members(outcome_mass, weights))
        by_branch.is_evenly_weighted = False
        has_categories = len(self.sample.by_kind[CATEGORICAL]) > 0
        tie_breakers = self._mean_outcomes(routes) if has_categories else routes.weights
        return Branching(by_branch, routes.families, routes.weights, tie_breakers)

    def _mean_outcomes(self, routes: Routes) -> FloatArray:
        """For each child, the mean residual or class position of its placed rows. rpart calls the higher "right"."""
        members = self.cohort.members
        placed = routes.branches[members] >= 0
        children = (routes.families[:-1].repeat(self.cohort.sizes) + routes.branches[members])[placed]
        outcomes, masses = self.sums.members.outcome_mass[members[placed]].T
        means = np.bincount(children, masses * outcomes) / np.bincount(children, masses)
        return means.round(DECIMALS) if self.sums.outcomes.n_classes else means
