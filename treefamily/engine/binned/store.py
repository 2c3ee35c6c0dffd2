"""The store of binned columns in memory. It hands its nodes on to the sorted store once bins no longer save time."""

import math

import attrs
import numpy as np

from ...tree.arrays import BoolArray, IntArray, runs_of_unit_load
from ...tree.packed import PackedSplits
from ...tree.routing import Children, Fallback
from ..in_memory import RowsInMemory
from ..sample import Sample
from ..sorted.segments import SortedSegments
from ..sorted.store import SortedPart, SortedRows
from ..store import Job, Part, RowStore
from ..workers import balanced
from .bins import SAMPLE_ROWS, Bins, assign_bins, choose_edges, smallest_binned_node, sums_per_segment
from .cohort import BinnedCohort, BinRequest
from .histogram import Histogram
from .segments import BinnedSegments
from .short_columns import SegmentMembers, take_members

#: Fetching this share of the cells takes as long as sorting them all.
SORT_NOW = 0.3
#: Fetching this share at every level takes as long as keeping them all sorted.
STAY_SORTED = 0.1
#: The histogram of one job holds about this many sums at most.
JOB_SUMS = 1_500_000
#: Up to this many nodes make one job, and the threads share its passes.
FEW_NODES = 4
#: More nodes make at least this many jobs, and the threads share out those.
LEAST_JOBS = 6
#: Nodes that leave the bins are sorted in parts of about this many cells.
SORTED_CELLS = 4_000_000


@attrs.define(eq=False, slots=False)
class BinnedRows(RowsInMemory):
    """Implements `RowStore` and `BinSource`. `cell_bins` has the bin of each cell of the table."""

    bins: Bins
    cell_bins: np.ndarray
    #: How many rows each search of these nodes needed from their bins. Threads append to it.
    _fetch_sizes: list[int] = attrs.field(factory=list, init=False)
    #: These nodes in the sorted store, if a search has had to sort them all.
    _all_sorted: SortedRows | None = attrs.field(default=None, init=False)

    @classmethod
    def at_roots(cls, sample: Sample) -> "BinnedRows":
        values = sample.data.values
        drawn = np.random.default_rng(0).integers(len(values), size=SAMPLE_ROWS)
        edges = choose_edges(values[drawn], sample.schema.features)
        bins, cell_bins = assign_bins(values, edges, sample.workers)
        return cls(sample, sample.roots, sample.add_up(sample.roots), bins, cell_bins)

    def jobs(self, features: IntArray, wanted: BoolArray | None) -> list[Job]:
        """A job takes whole nodes, so that a good cut of one feature can rule out the bins of the others.

        The jobs do not depend on the number of threads, so neither does any rounding.
        """
        n_rows = self.summary.n_rows
        n_classes = self.sums.outcomes.n_classes
        n_sums = len(n_rows) * len(features) * sums_per_segment(n_classes)
        least_jobs = 1 if len(n_rows) <= FEW_NODES else LEAST_JOBS
        n_jobs = max(math.ceil(n_sums / JOB_SUMS), least_jobs)
        histogram_cost = max(smallest_binned_node(n_classes), int(n_rows.mean()))  # in rows, whatever the node's size
        return [Job.of(np.arange(*part), features, wanted) for part in balanced(n_rows + histogram_cost, n_jobs)]

    def segments(self, job: Job) -> BinnedSegments:
        return BinnedSegments.of(self, job.nodes, job.features)

    def histogram(self, nodes: IntArray, features: IntArray) -> Histogram:
        is_even = self.is_evenly_weighted and not self.cohort.is_divided
        row_weight = self.cohort.weights[0] if is_even else None
        return self._binned_cohort().histogram(nodes, features, row_weight)

    def fetch(self, request: BinRequest, n_rows: IntArray) -> SegmentMembers:
        binned = self._binned_cohort()
        counts = None if self.cohort.is_divided else n_rows  # parts of rows are more members than they are rows
        segments, members = binned.list_members(request, counts)
        values = self.values_of(members, request.features[segments])
        return SegmentMembers(segments, values, take_members(binned.members, members))

    def sort_instead(self, nodes: IntArray, features: IntArray, n_to_fetch: int) -> SortedSegments | None:
        self._fetch_sizes.append(n_to_fetch)
        is_searched = np.bincount(nodes, minlength=len(self.cohort)) > 0
        n_cells = self.summary.n_rows[is_searched].sum() * self.cell_bins.shape[1]
        if n_to_fetch <= SORT_NOW * n_cells:
            return None
        # The other nodes are made empty, so that all keep their numbers and only these are sorted.
        cohort = attrs.evolve(self.cohort, stops=np.where(is_searched, self.cohort.stops, self.cohort.starts))
        rows = self._all_sorted or SortedRows(self.sample, cohort, self.sums)
        if is_searched.all():
            self._all_sorted = rows
        return rows.segments(Job(nodes, features))

    def copies(self, nodes: IntArray) -> RowStore:
        cohort, _ = self.cohort.copies(nodes)
        return BinnedRows(self.sample, cohort, self.sample.add_up(cohort), self.bins, self.cell_bins)

    def partition(self, splits: PackedSplits, fallback: Fallback) -> list[Part]:
        """The children leave the bins once they are small, or once so many rows are fetched that sorting is quicker."""
        if self._all_sorted is not None:
            return self._all_sorted.partition(splits, fallback)
        sample = self.sample
        children = sample.route(self.cohort, splits).with_fallback(fallback, sample.schema)
        if not len(children):
            return []
        n_features = self.cell_bins.shape[1]
        fetched_many = sum(self._fetch_sizes) > STAY_SORTED * self.summary.n_rows.sum() * n_features
        are_small = children.sizes.mean() < smallest_binned_node(sample.outcomes.n_classes)
        if fetched_many or are_small:
            parts = runs_of_unit_load(children.sizes * n_features / SORTED_CELLS)
            return [SortedPart(sample, children, part) for part in parts]
        parts = runs_of_unit_load(children.sizes / len(sample))
        return [_BinnedPart(sample, children, part, self.bins, self.cell_bins) for part in parts]

    def _binned_cohort(self) -> BinnedCohort:
        members = self.sums.members
        if self.member_sizes is not None:
            members = members._replace(sizes=self.member_sizes)
        return BinnedCohort(self.cell_bins, self.cohort, self.sums.outcomes, members, self.sample.workers)


@attrs.frozen(eq=False)
class _BinnedPart:
    sample: Sample
    children: Children
    positions: slice
    bins: Bins
    cell_bins: np.ndarray

    def move(self) -> BinnedRows:
        cohort, _ = self.children.cohort(self.positions)
        return BinnedRows(self.sample, cohort, self.sample.add_up(cohort), self.bins, self.cell_bins)
