"""The store of sorted columns."""

import attrs
import numpy as np

from ...tree.arrays import BoolArray, IntArray, runs_of_unit_load
from ...tree.cohort import Cohort
from ...tree.lazy import lazy
from ...tree.packed import PackedSplits
from ...tree.routing import Children, Fallback
from ..in_memory import RowsInMemory
from ..sample import Sample
from ..store import Branching, Job, Part
from ..workers import balanced
from .columns import Columns, ParentColumns, sort_columns
from .ranges import count_missing
from .segments import SortedSegments

#: The nodes that are searched together hold about this many sums at most: nodes times features times classes.
PART_SUMS = 8_000_000
#: Sorting up to this share of the features at each node is quicker than partitioning them all.
FEW_FEATURES = 0.3


@attrs.define(eq=False, slots=False)
class SortedRows(RowsInMemory):
    """The nodes' columns are dealt out from `parent_columns`, or else they are sorted.

    While the nodes search only a few features each, no columns are kept, and each job sorts what it needs.
    """

    parent_columns: ParentColumns | None = None

    @classmethod
    def at_roots(cls, sample: Sample) -> "SortedRows":
        return cls(sample, sample.roots, sample.add_up(sample.roots))

    @lazy
    def columns(self) -> Columns:
        """Made on first use, by when the leaves have been left out."""
        inherited = self.parent_columns
        self.parent_columns = None
        if inherited is None:
            return _sort_anew(self.sample, self.cohort)
        return inherited.partition(self.cohort, self.sample.workers)

    @property
    def has_columns(self) -> bool:
        return self.parent_columns is not None or "columns" in vars(self)

    def prepare(self) -> Columns:
        """Make the columns now, before threads or copies of this store each want them."""
        return self.columns

    def jobs(self, features: IntArray, wanted: BoolArray | None) -> list[Job]:
        """A job takes whole nodes if it can, since their members then stay in the cache for all features."""
        sorts_anew = self._wants_few(wanted)
        if not sorts_anew:
            self.prepare()
        n_rows = self.summary.n_rows
        nodes = np.arange(len(n_rows))
        n_jobs = self.sample.workers.n_jobs(int(n_rows.sum()) * len(features))
        if n_jobs == 1:
            return [Job.of(nodes, features, wanted, sorts_anew)]
        if 2 * n_jobs * n_rows.max() <= n_rows.sum():
            return [Job.of(nodes[slice(*part)], features, wanted, sorts_anew) for part in balanced(n_rows, n_jobs)]
        parts = np.array_split(features, min(n_jobs, len(features)))
        return [Job.of(nodes, part, wanted, sorts_anew) for part in parts]

    def _wants_few(self, wanted: BoolArray | None) -> bool:
        """Whether sorting the wanted segments is quicker than keeping all columns sorted."""
        if wanted is None or self.has_columns or not self.sample.keeps_sorted_table:
            return False
        return bool(np.count_nonzero(wanted) <= FEW_FEATURES * wanted.size)

    def segments(self, job: Job) -> SortedSegments:
        nodes, features, sorts_anew = job
        if sorts_anew:
            entries, bounds = self.sample.sorted_table.entries_of(self.cohort, nodes, features)
            starts = bounds[:-1]
        else:
            columns = self.columns
            entries = columns.entries.ravel()
            starts = features * columns.entries.shape[1] + columns.bounds[nodes]
        stops = starts + self.cohort.sizes[nodes]
        n_missing = count_missing(entries, starts, stops) if self.sample.schema.incomplete else None
        if n_missing is None or not n_missing.any():
            n_missing = None
        else:
            stops -= n_missing
        return SortedSegments(nodes, features, entries, starts, stops, n_missing, self.sums, self.values_of, self)

    def take(self, nodes: IntArray) -> "SortedRows":
        taken = super().take(nodes)
        taken.parent_columns = self.parent_columns and self.parent_columns.take(nodes)
        return taken

    def copies(self, nodes: IntArray) -> "SortedRows":
        cohort, sources = self.cohort.copies(nodes)
        inherited = ParentColumns(self.columns, nodes, sources, divided=True)
        return SortedRows(self.sample, cohort, self.sample.add_up(cohort), inherited)

    def branching(self, splits: PackedSplits) -> Branching:
        self.prepare()
        return super().branching(splits)

    def partition(self, splits: PackedSplits, fallback: Fallback) -> list[Part]:
        sample = self.sample
        children = sample.route(self.cohort, splits).with_fallback(fallback, sample.schema)
        sums_per_node = len(sample.schema.features) * self.summary.statistics.shape[1]
        parts = runs_of_unit_load(np.maximum(sums_per_node / PART_SUMS, children.sizes / sample.part_size))
        columns = self.columns if self.has_columns else None
        if columns is not None and len(parts) > 1:
            columns = columns._replace(is_kept=True)  # for the later parts
        return [SortedPart(sample, children, part, columns) for part in parts]


def _sort_anew(sample: Sample, cohort: Cohort) -> Columns:
    if not sample.keeps_sorted_table:
        return sort_columns(sample.data.values, cohort, sample.workers)
    table = sample.sorted_table
    if cohort is sample.roots and len(cohort) == 1:  # the table holds just this root's rows
        return table.columns
    if sample.is_tiny:  # dealing the table out is slower, but needs no further kernel
        parents = np.zeros(len(cohort), np.intp)
        return ParentColumns(table.columns, parents, cohort.rows, divided=True).partition(cohort, sample.workers)
    return table.columns_of(cohort)


@attrs.frozen(eq=False)
class SortedPart:
    """`columns` are those of the parents, if they have any."""

    sample: Sample
    children: Children
    positions: slice
    columns: Columns | None = None

    def move(self) -> SortedRows:
        cohort, sources = self.children.cohort(self.positions)
        inherited = None
        if self.columns is not None:
            parents = self.children.parents[self.positions]
            inherited = ParentColumns(self.columns, parents, sources, self.children.has_copies)
        return SortedRows(self.sample, cohort, self.sample.add_up(cohort), inherited)
