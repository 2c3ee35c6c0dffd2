"""The store whose rows stay on the workers. It answers each request by a pass over the partitions."""

from collections.abc import Hashable
from functools import partial
from operator import attrgetter, itemgetter
from typing import NoReturn

import attrs
import numpy as np
from dask.delayed import Delayed

from ..engine.binned.bins import SAMPLE_ROWS, Bins, choose_edges
from ..engine.binned.cohort import BinRequest
from ..engine.binned.histogram import Histogram
from ..engine.binned.intervals import widest
from ..engine.binned.short_columns import SegmentMembers
from ..engine.classes import ClassOutcomes
from ..engine.in_memory import DECIMALS
from ..engine.outcomes import Members, NodeSums, Summary
from ..engine.store import Branching, Job, Part, Segments
from ..tree.arrays import BoolArray, FloatArray, IntArray, divide_or_zero
from ..tree.lazy import lazy
from ..tree.packed import PackedSplits
from ..tree.routing import Fallback
from . import routing, searching
from .errors import needs_rows
from .node_sums import SharedNodes, add_up_nodes, count_rows
from .pairing import read_each
from .partition import PartitionMembers, bin_partition, draw_rows, encode_partition, release_reading_memory
from .passes import add, for_each, has_cluster, merged, persisted
from .planning import plan_passes
from .sample import RemoteSample, TableFacts
from .segments import RemoteSegments
from .slices import sum_slices
from .survey import Survey

#: Without a cluster, this process is the worker. It keeps a table of up to this many cells, and reads a larger one
#: anew for each pass.
LOCAL_CELLS = 30_000_000
NO_MEMBERS = Members(np.zeros((0, 2)), np.zeros(0))


@attrs.frozen(eq=False, slots=False)
class DistributedRows:
    """Implements `RowStore` and `BinSource`.

    Attributes:
        rows: A lazy `PartitionRows` for each partition that has any.
        cell_bins: The lazy `PartitionBins` of each.
        members: The lazy `PartitionMembers` of each.
        shared: The nodes that this store stands for.
        is_divided: Whether a member may be only a part of a row.
    """

    sample: RemoteSample
    bins: Bins
    rows: list[Delayed]
    cell_bins: list[Delayed]
    members: list[Delayed]
    shared: SharedNodes
    is_divided: bool = False

    @classmethod
    def at_root(cls, given: list[Delayed], survey: Survey, facts: TableFacts) -> "DistributedRows":
        """Encode the partitions, and put their cells in bins."""
        features = survey.schema.features
        encoded = read_each(partial(encode_partition, survey.schema), given, survey.first_rows)
        rows = for_each(release_reading_memory, [encoded[number] for number in np.flatnonzero(survey.sizes)])
        if has_cluster() or len(survey) * len(features) <= LOCAL_CELLS:
            rows = persisted(rows)
        members = persisted(for_each(PartitionMembers.at_root, rows))

        share = min(1, SAMPLE_ROWS / len(survey))
        edges = choose_edges(merged(_concatenate, for_each(partial(draw_rows, share), rows)), features)
        cell_bins = persisted(for_each(partial(bin_partition, edges), rows))
        lowest, highest = merged(widest, for_each(attrgetter("extremes"), cell_bins))

        sample = RemoteSample(facts, partial(_find_neighbours, rows))
        root = add_up_nodes(members, facts.outcomes, survey.row_weight)
        return cls(sample, Bins(edges, lowest, highest), rows, cell_bins, members, root)

    @property
    def summary(self) -> Summary:
        return self.shared.summary

    @property
    def sizes(self) -> np.ndarray:
        if not self.is_divided:
            return self.summary.n_rows
        return merged(add, for_each(count_rows, self.members))[self.shared.positions]

    def take(self, nodes: IntArray) -> "DistributedRows":
        return attrs.evolve(self, shared=self.shared.take(nodes))

    def side_summary(self, name: Hashable) -> NoReturn:
        needs_rows()

    def gather(self) -> NoReturn:
        needs_rows()

    def copies(self, nodes: IntArray) -> NoReturn:
        needs_rows()

    # Searching

    @lazy
    def sums(self) -> NodeSums:
        return NodeSums(self.shared.outcomes, self.summary, NO_MEMBERS)

    def jobs(self, features: IntArray, wanted: BoolArray | None) -> list[Job]:
        n_rows = self.summary.n_rows
        nodes, features, _ = Job.of(np.arange(len(n_rows)), features, wanted)
        return plan_passes(nodes, features, n_rows[nodes], self.bins, self.shared.outcomes.n_classes)

    def segments(self, job: Job) -> Segments:
        nodes, features, sorts_anew = job
        if not sorts_anew:
            return RemoteSegments.of(self, nodes, features)
        task = partial(searching.fetch_columns, self.shared, nodes, features)
        columns = merged(searching.join_members, for_each(task, self.members, self.rows))
        return columns.sort(nodes, features, self.sums)

    def histogram(self, nodes: IntArray, features: IntArray) -> Histogram:
        task = partial(searching.sum_bins, self.shared, nodes, features)
        return merged(searching.add_histograms, for_each(task, self.members, self.cell_bins))

    def sum_slices(self, request: BinRequest, n_slices: int) -> FloatArray:
        task = partial(sum_slices, self.shared, request, self.bins, n_slices)
        return merged(add, for_each(task, self.members, self.cell_bins, self.rows))

    def fetch(self, request: BinRequest, n_rows: IntArray) -> SegmentMembers:
        if not len(request.nodes):
            return SegmentMembers(np.zeros(0, np.intp), np.zeros(0), NO_MEMBERS)
        features = self.sample.schema.features
        if any(features[feature].has_categories for feature in np.unique(request.features)):
            task = partial(searching.fetch_pools, self.shared, request)
            merge = partial(searching.pool_equal_values, self.shared.outcomes.n_classes)
        else:  # numbers seldom repeat enough to pay for the sorting that pooling takes
            task = partial(searching.fetch_bins, self.shared, request)
            merge = partial(searching.join_members)
        return merged(merge, for_each(task, self.members, self.cell_bins, self.rows))

    def sort_instead(self, nodes: IntArray, features: IntArray, n_to_fetch: int) -> None:
        """Never: sorting would mean fetching every row."""

    # Following splits

    def branching(self, splits: PackedSplits) -> Branching:
        task = partial(routing.label_by_branch, self.shared, splits)
        answers = persisted(for_each(task, self.members, self.rows))
        weights, masses, totals = merged(add, for_each(itemgetter(1), answers))
        mean_outcomes = divide_or_zero(totals, masses)
        if self.shared.outcomes.n_classes:
            mean_outcomes = mean_outcomes.round(DECIMALS)

        outcomes = ClassOutcomes.unnamed(1 + splits.n_branches.max())
        shared = attrs.evolve(self.shared, outcomes=outcomes, row_weight=None, is_by_branch=True)
        by_branch = attrs.evolve(self, members=for_each(itemgetter(0), answers), shared=shared)
        return Branching(by_branch, splits.families, weights, tie_breakers=mean_outcomes)

    def partition(self, splits: PackedSplits, fallback: Fallback) -> list[Part]:
        if not splits.count.any():
            return []
        splits = splits.compact()
        schema = self.sample.schema
        incomplete = schema.incomplete or ()
        may_lack_values = any(schema.features[feature].name in incomplete for feature in splits.tests["feature"])

        # A row that no test places goes by the weights of the branches in all partitions, which takes a pass.
        branch_weights = None
        if may_lack_values and fallback in (Fallback.HEAVIEST, Fallback.ALL):
            weigh = partial(routing.weigh_branches, self.shared, splits)
            branch_weights = merged(add, for_each(weigh, self.members, self.rows))
        follow = partial(
            routing.follow_splits, self.shared, splits, fallback=fallback, schema=schema, branch_weights=branch_weights
        )
        members = persisted(for_each(follow, self.members, self.rows))

        is_divided = self.is_divided or (may_lack_values and fallback is Fallback.ALL)
        row_weight = None if is_divided else self.shared.row_weight
        shared = add_up_nodes(members, self.shared.outcomes, row_weight)
        return [attrs.evolve(self, members=members, shared=shared, is_divided=is_divided)]

    # The workers move all rows at once, so the children are their own one `Part`.

    @property
    def positions(self) -> slice:
        return slice(0, len(self.shared.positions))

    def move(self) -> "DistributedRows":
        return self


def _concatenate(*arrays: np.ndarray) -> np.ndarray:
    return np.concatenate(arrays)


def _find_neighbours(rows: list[Delayed], features: IntArray, thresholds: FloatArray) -> FloatArray:
    return merged(searching.nearest, for_each(partial(searching.bracket_thresholds, features, thresholds), rows))
