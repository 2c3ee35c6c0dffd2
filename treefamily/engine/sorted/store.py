"""The store of sorted columns."""

from collections.abc import Callable
from functools import partial

import attrs
import numpy as np

from ...tree.arrays import BoolArray, IntArray, runs_of_unit_load
from ...tree.lazy import lazy
from ...tree.packed import PackedSplits
from ...tree.routing import Children, Fallback
from ..in_memory import RowsInMemory
from ..sample import Sample
from ..store import Branching, Part, Segments, pairs
from ..workers import balanced
from .columns import Columns, ParentColumns, sort_columns
from .ranges import count_missing
from .segments import SortedSegments
from .table import SortedTable

#: The nodes that are searched together hold about this many sums at most: nodes times features times classes.
PART_SUMS = 8_000_000
#: Sorting up to this share of the features at each node is quicker than partitioning them all.
FEW_FEATURES = 0.3


@attrs.define(eq=False, slots=False)
class SortedRows(RowsInMemory):
    """The nodes' columns are dealt out from `parent_columns`, or else they are sorted."""

    parent_columns: ParentColumns | None = None

    @classmethod
    def at_roots(cls, sample: Sample) -> "SortedRows":
        return cls(sample, sample.roots, sample.add_up(sample.roots))

    @lazy
    def columns(self) -> Columns:
        """Made on first use, by when the leaves have been left out."""
        sample = self.sample
        inherited = self.parent_columns
        self.parent_columns = None
        if inherited is not None:
            return inherited.partition(self.cohort, sample.workers)
        if not sample.keeps_sorted_table:
            return sort_columns(sample.data.values, self.cohort, sample.workers)
        if sample.n_trees == 1 and self.cohort is sample.roots:
            return sample.sorted_table.columns
        return sample.sorted_table.columns_of(self.cohort)

    @property
    def has_columns(self) -> bool:
        return self.parent_columns is not None or "columns" in vars(self)

    def prepare(self) -> Columns:
        """Make the columns now, before threads or copies of this store each want them."""
        return self.columns

    def segments(self, features: IntArray, wanted: BoolArray | None) -> list[Callable[[], Segments]]:
        """A job takes whole nodes if it can, since their members then stay in the cache for all features."""
        n_rows = self.summary.n_rows
        nodes = np.arange(len(n_rows))
        n_jobs = self.sample.workers.n_jobs(int(n_rows.sum()) * len(features))
        if n_jobs == 1:
            parts = [(nodes, features)]
        elif 2 * n_jobs * n_rows.max() <= n_rows.sum():
            parts = [(nodes[slice(*part)], features) for part in balanced(n_rows, n_jobs)]
        else:
            parts = [(nodes, part) for part in np.array_split(features, min(n_jobs, len(features)))]
        if self._wants_few(wanted):
            return [partial(self._sorted_anew, self.sample.sorted_table, *pairs(*part, wanted)) for part in parts]
        self.prepare()
        return [partial(self.segments_of, *pairs(*part, wanted)) for part in parts]

    def _wants_few(self, wanted: BoolArray | None) -> bool:
        """Whether sorting the wanted segments is quicker than keeping all columns sorted."""
        if wanted is None or self.has_columns or not self.sample.keeps_sorted_table:
            return False
        return bool(np.count_nonzero(wanted) <= FEW_FEATURES * wanted.size)

    def _sorted_anew(self, table: SortedTable, nodes: IntArray, features: IntArray) -> SortedSegments:
        entries, bounds = table.entries_of(self.cohort, nodes, features)
        return self._segments(nodes, features, entries, bounds[:-1], bounds[1:])

    def segments_of(self, nodes: IntArray, features: IntArray) -> SortedSegments:
        entries = self.columns.entries
        bounds = self.columns.bounds
        origins = features * entries.shape[1]
        return self._segments(nodes, features, entries.ravel(), origins + bounds[nodes], origins + bounds[1:][nodes])

    def _segments(
        self, nodes: IntArray, features: IntArray, entries: IntArray, starts: IntArray, stops: IntArray
    ) -> SortedSegments:
        n_missing = count_missing(entries, starts, stops) if self.sample.schema.incomplete else None
        if n_missing is None or not n_missing.any():
            n_missing = None
        else:
            stops = stops - n_missing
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
        return [(part, partial(_move, sample, columns, children, part, len(parts) > 1)) for part in parts]


def _move(sample: Sample, columns: Columns | None, children: Children, part: slice, shared: bool) -> SortedRows:
    cohort, sources = children.cohort(part)
    inherited = None
    if columns is not None:
        inherited = ParentColumns(columns, children.parents[part], sources, children.has_copies, shared)
    return SortedRows(sample, cohort, sample.add_up(cohort), inherited)
