"""What a worker keeps of one partition: its rows, their bins, and which nodes they are at.

They are three objects so that Dask can leave on disk whichever a pass does not read. Summing bins, for one, needs no
values. Each carries the checksum of the rows, which shows if Dask has computed a lost partition again differently.
"""

import zlib

import attrs
import numpy as np
import pandas as pd
import pyarrow
from dask.sizeof import sizeof

from ..data.columns import encode_column
from ..data.labels import encode_classes, encode_numbers
from ..data.unseen import held_out_rows
from ..engine.binned.bins import assign_bins
from ..engine.binned.histogram import Histogram
from ..engine.outcomes import ONE_ROW_EACH
from ..engine.workers import Workers
from ..tree.arrays import FloatArray, IntArray, offsets
from ..tree.cohort import Cohort
from ..tree.routing import UNSEEN
from ..tree.schema import Schema
from .errors import changed_partition_error


@attrs.frozen(eq=False)
class PartitionRows:
    """The rows of positive weight, encoded as in a `Dataset`. `positions` are theirs in the whole of `X`."""

    values: FloatArray
    y: np.ndarray
    weights: FloatArray
    positions: IntArray
    checksum: int


@attrs.frozen(eq=False)
class PartitionBins:
    """The bin of each cell, and (2, features, bins) the lowest and the highest value in each bin."""

    cell_bins: np.ndarray
    extremes: FloatArray
    checksum: int


@attrs.frozen(eq=False)
class PartitionMembers:
    """The members that a partition has at the nodes of one level. Node `i` has those from `bounds[i]` to the next.

    Attributes:
        rows: The row of each member.
        y: Its class or its number. In a search for surrogates, it is its branch.
        sizes: The part of its row that it is, if any rows are divided among branches.
    """

    rows: IntArray
    weights: FloatArray
    bounds: IntArray
    y: np.ndarray
    sizes: FloatArray
    checksum: int

    @classmethod
    def at_root(cls, rows: PartitionRows) -> "PartitionMembers":
        return cls.of(Cohort.at_root(rows.weights), rows)

    @classmethod
    def of(cls, cohort: Cohort, rows: PartitionRows) -> "PartitionMembers":
        sizes = cohort.weights / rows.weights[cohort.rows] if cohort.is_divided else ONE_ROW_EACH
        return cls(cohort.rows, cohort.weights, offsets(cohort.sizes), rows.y[cohort.rows], sizes, rows.checksum)

    @property
    def counts(self) -> IntArray:
        """The number of members at each node."""
        return np.diff(self.bounds)

    @property
    def nodes(self) -> IntArray:
        """The node of each member."""
        return np.arange(len(self.bounds) - 1).repeat(self.counts)

    def cohort(self, nodes: IntArray, used_with: PartitionRows | PartitionBins) -> Cohort:
        """The members of some nodes, for looking up in `used_with`, which must come from the same rows."""
        if used_with.checksum != self.checksum:
            raise changed_partition_error()
        trees = np.zeros(len(nodes), np.intp)
        is_divided = len(self.sizes) > 0
        return Cohort(self.rows, self.weights, self.bounds[nodes], self.bounds[nodes + 1], trees, is_divided)


@sizeof.register((PartitionRows, PartitionBins, PartitionMembers, Histogram))
def _size_of_arrays(record: attrs.AttrsInstance) -> int:
    """Dask goes by this size when it moves data to disk, and when it chooses the worker for a task."""
    return sizeof(attrs.astuple(record, recurse=False))


def encode_partition(
    schema: Schema, table: pd.DataFrame, y: np.ndarray, weights: FloatArray, first_row: int
) -> PartitionRows:
    """Encode by the schema of the whole table. A value that the survey did not see means that the rows have changed."""
    kept = weights.nonzero()[0]
    if len(kept) < len(weights):
        table = table.take(kept)
    values = np.empty(table.shape, order="F")
    for encoded, feature, (_, column) in zip(values.T, schema.features, table.items(), strict=True):
        with held_out_rows():  # a new category gets the error below, and no warning
            encoded[:] = encode_column(column, feature)
        if feature.has_categories and (encoded == UNSEEN).any():
            raise changed_partition_error()
    y = _encode_target(y[kept], schema)
    weights = weights[kept]

    checksum = 0
    for array in (weights, y, values.T):
        checksum = zlib.crc32(array.data, checksum)
    return PartitionRows(values, y, weights, first_row + kept, checksum)


def _encode_target(y: np.ndarray, schema: Schema) -> np.ndarray:
    if schema.classes is None:
        return encode_numbers(y)
    own_classes, codes = encode_classes(y, declared=True)
    positions = pd.Index(schema.classes).get_indexer(pd.Index(own_classes))
    if (positions < 0).any():
        raise changed_partition_error()
    return positions.astype(np.int32)[codes]


def release_reading_memory(rows: PartitionRows) -> PartitionRows:
    """Arrow holds on to the memory that reading took, and Dask would count that against the worker's limit."""
    pyarrow.default_memory_pool().release_unused()
    return rows


def draw_rows(share: float, rows: PartitionRows) -> FloatArray:
    """The values of a random share of the rows, for choosing the edges of the bins."""
    n_rows = len(rows.values)
    drawn = np.random.default_rng(0).integers(n_rows, size=int(np.ceil(share * n_rows)))
    return rows.values[drawn]


def bin_partition(edges: FloatArray, rows: PartitionRows) -> PartitionBins:
    bins, cell_bins = assign_bins(rows.values, edges, Workers())
    return PartitionBins(cell_bins, np.stack([bins.lowest, bins.highest]), rows.checksum)
