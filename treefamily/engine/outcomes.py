"""The target as the stores see it: something that rows add up to. A new statistic implements `Outcomes`."""

from typing import NamedTuple, Protocol

import attrs
import numpy as np

from ..data.dataset import Dataset
from ..tree.arrays import FloatArray, IntArray
from ..tree.cohort import Cohort, InParts, all_at_once
from ..tree.compiled import inlined
from ..tree.lazy import lazy
from ..tree.schema import Task
from ..views.node import NodeSource, NodeView
from ..views.sums import SumsLayout
from ..views.table import Parents

#: A sum found by subtraction that is below this part of the whole is rounding noise.
CANCELLATION = 1e-13
#: In place of the sizes of members that are one whole row each.
ONE_ROW_EACH = np.zeros(0)


@inlined
def remainder(whole: float, part: float) -> float:
    """In a kernel, what is left of a mass without a part of it."""
    return whole - part if whole - part > CANCELLATION * part else 0.0


class Members(NamedTuple):
    """What each member of a cohort adds to a sum."""

    #: (members, 2) its outcome and its mass, side by side so that one memory read gets both. The outcome is the
    #: position of its class, or its target minus its node's mean. The mass is its weight after priors and loss.
    outcome_mass: FloatArray
    #: Its plain weight, which size limits count.
    weights: FloatArray
    #: The number of rows that it stands for, where bins have pooled them or must count parts of rows.
    sizes: FloatArray = ONE_ROW_EACH


class Block(NamedTuple):
    """Consecutive cuts of some segments of sorted entries."""

    #: How many of the cuts each segment has.
    sizes: IntArray
    #: (segments, statistics) the sums of whole segments.
    known: FloatArray
    #: The mass below each cut, and its sum of outcomes and of squares: all that two classes or a number need.
    below: tuple[FloatArray, ...]
    #: Anything else is added up anew, as far as these positions.
    cuts: IntArray
    #: Where to start adding in each segment. The sums up to there are 0, but for the first segment those in `carry`.
    starts: IntArray
    carry: FloatArray


@attrs.frozen(eq=False)
class Summary:
    """The sums of some nodes.

    Attributes:
        statistics: Laid out as in `Tree`.
        n_rows: The number of members.
        trees: Which tree of the batch each node belongs to.
    """

    statistics: FloatArray
    weights: FloatArray
    n_rows: IntArray
    trees: IntArray

    def take(self, nodes: IntArray) -> "Summary":
        return Summary(self.statistics.take(nodes, axis=0), self.weights[nodes], self.n_rows[nodes], self.trees[nodes])

    @classmethod
    def concatenate(cls, parts: list["Summary"]) -> "Summary":
        fields = [(part.statistics, part.weights, part.n_rows, part.trees) for part in parts]
        return cls(*map(np.concatenate, zip(*fields, strict=True)))


class Outcomes(Protocol):
    """Classes or numbers, with the priors of each tree of a batch."""

    @property
    def loss(self) -> FloatArray | None: ...

    @property
    def class_scale(self) -> FloatArray | None:
        """(trees, classes) what the priors make a unit of weight count for, or None if there are none."""

    @property
    def n_classes(self) -> int:
        """0 for a number."""

    @property
    def mass_scale(self) -> FloatArray:
        """(trees, classes or 1) the mass of a unit of weight."""

    @property
    def costs(self) -> FloatArray:
        """(classes or 1,) the factor that the loss has put into the mass of each class."""

    @property
    def layout(self) -> SumsLayout:
        """For sums that belong to no node in particular."""

    # Nodes

    def summarise(self, y: np.ndarray, cohort: Cohort, in_parts: InParts = all_at_once) -> tuple[Summary, Members]: ...

    def view(self, summary: Summary, depths: IntArray, source: NodeSource) -> NodeView: ...

    def totals(self, summary: Summary) -> tuple[FloatArray, SumsLayout]:
        """The sums of whole nodes as a `SplitTable` holds them, and what they mean."""

    def score_unit(self, summary: Summary) -> FloatArray:
        """For each node, the size of a typical score, in which tolerances are given."""

    # Sorted entries

    def terms(self, outcome_mass: FloatArray) -> FloatArray:
        """(members, statistics) what each member adds to the sums."""

    def tally(self, entries: IntArray, starts: IntArray, stops: IntArray, members: Members) -> FloatArray:
        """(ranges, 2 + statistics) the number of entries, the plain weight and the sums of each range."""

    def fill(self, entries: IntArray, members: Members, block: Block, out: FloatArray) -> None:
        """Write the sums below and above each cut of the block to `out`, which is (statistics, 2, cuts)."""

    def spread(self, sums: FloatArray) -> FloatArray:
        """The part of (sets, statistics) sums that bins do not hold."""


class Target(Protocol):
    """Says what is predicted, and what errors cost."""

    @property
    def task(self) -> Task: ...

    def bind(self, data: Dataset, roots: Cohort) -> Outcomes: ...


@attrs.frozen(eq=False, slots=False)
class NodeSums:
    """What some nodes add up to, and what each of their members adds."""

    outcomes: Outcomes
    summary: Summary
    members: Members

    @lazy
    def totals(self) -> tuple[FloatArray, SumsLayout]:
        return self.outcomes.totals(self.summary)

    @lazy
    def prior_weights(self) -> FloatArray:
        """Each member's mass without the loss in it."""
        outcomes, masses = self.members.outcome_mass.T
        costs = self.outcomes.costs
        return masses / costs.take(outcomes.astype(np.intp), mode="clip")

    @lazy
    def terms(self) -> FloatArray:
        return self.outcomes.terms(self.members.outcome_mass)

    def parents(self, nodes: IntArray, sizes: IntArray, missing: FloatArray | None) -> Parents:
        """The parents of a table with `sizes` candidates at each of `nodes`, where rows of these sums are missing."""
        totals, layout = self.totals
        known = totals.take(nodes, axis=0)
        if missing is None:
            return Parents(known, np.zeros(known.shape), sizes, layout.take(nodes))
        known -= missing
        known[layout.magnitude(known) <= CANCELLATION * np.abs(missing)] = 0.0
        return Parents(known, missing, sizes, layout.take(nodes))
