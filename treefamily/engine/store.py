"""The requests that a row store answers. Nothing above this file knows how a store holds its rows."""

import enum
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple, Protocol

import attrs
import numpy as np

from ..tree.arrays import WEIGHT_SLACK, BoolArray, FloatArray, IntArray
from ..tree.packed import PackedSplits
from ..tree.routing import Fallback
from ..views.rows import Rows
from ..views.table import Parents, SplitTable
from .outcomes import Summary
from .sample import Sample


class MissingPlace(enum.Enum):
    """Where the rows without a value stand among a segment's values."""

    APART = enum.auto()
    LAST = enum.auto()
    FIRST = enum.auto()


@attrs.frozen(eq=False)
class SizeLimits:
    """What makes a branch large enough. An array has a limit for each segment, and None sets no limit.

    Attributes:
        rows: The least number of rows, counting a part of a row as a part.
        weight: The least plain weight.
        prior_weight: The least weight after priors and class weights. It is a mass divided by `Outcomes.costs`.
    """

    rows: int = 0
    weight: FloatArray | None = None
    prior_weight: FloatArray | None = None

    @property
    def least_rows(self) -> float:
        """Parts of rows reach the limit if they add up to it but for rounding."""
        return self.rows - WEIGHT_SLACK

    def take(self, segments: IntArray) -> "SizeLimits":
        arrays = [None if limit is None else limit[segments] for limit in (self.weight, self.prior_weight)]
        return SizeLimits(self.rows, *arrays)

    def admit(self, rows: FloatArray, weights: FloatArray, prior_weights: FloatArray) -> BoolArray:
        """Whether branches with these amounts are large enough. The segments are on the first axis."""
        admitted = rows >= self.least_rows
        for amounts, limit in ((weights, self.weight), (prior_weights, self.prior_weight)):
            if limit is not None:
                admitted &= (limit <= amounts.T).T
        return admitted


@attrs.frozen(eq=False)
class Scoring:
    """How to score candidates, and what is known about the scores. That lets a store leave out those that cannot win.

    Attributes:
        score: Scores a table.
        criterion_name: What an error is to blame.
        slack: For each node, by how much a score must lead in order to win.
        each_feature: Every feature needs its best split. Otherwise only the best feature of a node does.
        keeps_tables: The sums of the best splits are needed too, and how many cuts each was chosen from.
        concave: The score is convex in the sums of one branch.
        near_ties: The slack is far above rounding, so a candidate can win that is only near the best.
        entropy_order: The score is the decrease of the Tsallis entropy of this order, if it is not None.
        reads_rows: The score depends on more than the sums of the target.
    """

    score: Callable[[SplitTable], FloatArray]
    criterion_name: str
    slack: FloatArray
    each_feature: bool = True
    keeps_tables: bool = False
    concave: bool = False
    near_ties: bool = False
    entropy_order: float | None = None
    reads_rows: bool = False

    def of_every_candidate(self) -> "Scoring":
        """The same, without the knowledge that lets a store leave candidates out."""
        return attrs.evolve(self, concave=False, entropy_order=None)


@attrs.frozen(eq=False)
class BestSplits:
    """What a search finds: a split for each of some segments, which are given by their nodes and features.

    Attributes:
        n_cuts: How many thresholds each was chosen from, if `Scoring.keeps_tables` asks for that.
        table: Their sums, likewise.
    """

    nodes: IntArray
    features: IntArray
    scores: FloatArray
    splits: PackedSplits
    n_cuts: IntArray | None = None
    table: SplitTable | None = None


class SegmentCuts(Protocol):
    """Cuts between neighbouring values, numbered segment after segment from low to high."""

    @property
    def listed(self) -> IntArray:
        """The segments that have any."""

    @property
    def segments_of_cuts(self) -> IntArray: ...

    @property
    def n_admitted(self) -> IntArray:
        """Under `Scoring.keeps_tables`, how many cuts of each segment the limits admit, even if they cannot win."""

    def take(self, cuts: IntArray) -> "SegmentCuts":
        """Some of the cuts, in rising order."""

    def tables(self) -> Iterator[tuple[slice, SplitTable]]:
        """Tables of consecutive cuts, each with the part of `listed` that it spans. Each overwrites the last."""

    def table(self) -> SplitTable:
        """One table of all the cuts."""

    def neighbours(self) -> tuple[FloatArray, FloatArray]:
        """The values below and above each cut."""

    def n_rows(self) -> tuple[IntArray, IntArray]:
        """The number of rows below and above each cut."""


class Levels(Protocol):
    """The distinct values of segments, with the sums of their rows. Segment `i` has `counts[i]` from `first[i]`."""

    @property
    def first(self) -> IntArray: ...

    @property
    def counts(self) -> IntArray: ...

    @property
    def amounts(self) -> FloatArray:
        """(levels, 2 + statistics) the members, the plain weight and the sums of each level."""

    @property
    def sizes(self) -> FloatArray:
        """The rows of each level, counting a part of a row as a part."""

    def values(self, levels: IntArray, features: IntArray) -> FloatArray: ...

    def parents(self, segments: IntArray, sizes: IntArray) -> Parents:
        """The parents of a table that has `sizes` candidates for each of these segments."""

    def side(self, name: Hashable) -> "Levels": ...

    def rows(self, levels: IntArray) -> Rows: ...


@attrs.frozen(eq=False)
class Branching:
    """What the nodes' own splits do with their rows, for surrogates to mimic.

    Attributes:
        rows: The same nodes, in which a row's class is the branch that it takes.
        families: The children of node `i` are `families[i]:families[i + 1]`.
        weights: For each child, the weight that the split places there.
        tie_breakers: For each child, a number that settles where a category goes that is tied in every other way.
    """

    rows: "RowStore"
    families: IntArray
    weights: FloatArray
    tie_breakers: FloatArray


class Segments(Protocol):
    """The unit of search. A segment is one feature at one node; these come node after node."""

    @property
    def nodes(self) -> IntArray: ...

    @property
    def features(self) -> IntArray: ...

    @property
    def missing(self) -> MissingPlace: ...

    @property
    def lacking(self) -> BoolArray:
        """Whether each segment has rows without a value."""

    @property
    def known_weight(self) -> FloatArray:
        """The weight that a split of each segment divides."""

    def placed(self, missing: MissingPlace) -> "Segments":
        """The same segments, with the missing values as one more value. To be first, a segment needs some."""

    def cuts(self, limits: SizeLimits, scoring: Scoring, gaps: FloatArray | None = None) -> SegmentCuts:
        """The cuts that leave enough on each side and could win, between values at least `gaps[segment]` apart."""

    def extremes(self) -> tuple[FloatArray, FloatArray]:
        """The lowest and the highest value of each segment. NaN where it has none."""

    def cuts_at(self, limits: SizeLimits, thresholds: FloatArray) -> SegmentCuts:
        """For each segment the cut at its threshold, if that leaves enough on each side."""

    def levels(self) -> Levels: ...

    def agreeing_cuts(self, branching: Branching, n_best: int) -> BestSplits:
        """For each segment, the threshold that sends the most weight as the node's split does. That is its score."""

    def agreeing_subsets(self, branching: Branching, min_disagreements: int) -> BestSplits:
        """The same for tests of categories."""


class Job(NamedTuple):
    """Some segments that are searched together, as the node and the feature of each.

    Attributes:
        sorts_anew: Their rows are sorted for this job alone, in place of what the store keeps from level to level.
    """

    nodes: IntArray
    features: IntArray
    sorts_anew: bool = False

    @classmethod
    def of(cls, nodes: IntArray, features: IntArray, wanted: BoolArray | None, sorts_anew: bool = False) -> "Job":
        """Each of these features at each of these nodes, or only where (all nodes, all features) `wanted` says."""
        if wanted is None:
            return cls(nodes.repeat(len(features)), features[None].repeat(len(nodes), axis=0).ravel(), sorts_anew)
        rows, columns = np.divmod(np.flatnonzero(wanted[nodes][:, features]), len(features))
        return cls(nodes[rows], features[columns], sorts_anew)


class Part(Protocol):
    """Some consecutive children, whose rows have not been moved to them yet."""

    @property
    def positions(self) -> slice:
        """Their places among all the children."""

    def move(self) -> "RowStore": ...


class RowStore(Protocol):
    """Holds the rows of a batch of nodes. It sums them by node, by value and by cut, and partitions them."""

    @property
    def sample(self) -> Sample: ...

    @property
    def summary(self) -> Summary: ...

    @property
    def sizes(self) -> FloatArray:
        """The rows of each node, counting a part of a row as a part."""

    def side_summary(self, name: Hashable) -> Summary: ...

    def gather(self) -> Sequence[Rows]:
        """Each node's rows."""

    def jobs(self, features: IntArray, wanted: BoolArray | None) -> list[Job]:
        """Jobs that between them cover these features at every node, or where (nodes, all features) `wanted` says."""

    def segments(self, job: Job) -> Segments: ...

    def branching(self, splits: PackedSplits) -> Branching: ...

    def partition(self, splits: PackedSplits, fallback: Fallback) -> list[Part]:
        """The children, in parts that fit in memory. These nodes cannot be searched again."""

    def take(self, nodes: IntArray) -> "RowStore": ...

    def copies(self, nodes: IntArray) -> "RowStore":
        """Some of the nodes, any number of times each. Partitioning them leaves this store as it is."""
