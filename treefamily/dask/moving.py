"""Moving the rows of small nodes to one worker, which then grows all that lies below them in memory.

The nodes are put in groups that fit on a worker. Each partition is cut into a piece for each group, and the pieces of
one group are joined into a table.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import dask
import numpy as np
from dask.delayed import delayed

from ..builder import Builder
from ..data.dataset import Dataset
from ..engine.assembly import GrowingTree
from ..engine.nodes import NodeBatch, Paths
from ..engine.opening import open_store
from ..engine.search.choice import Chooser
from ..tree.arrays import FloatArray, IntArray, offsets
from ..tree.cohort import Cohort
from .partition import PartitionMembers, PartitionRows
from .passes import persisted
from .sample import PartialSample, TableFacts
from .store import DistributedRows


class _Piece(NamedTuple):
    """The members that one partition has at a group of nodes, node after node, each with a copy of its row.

    Attributes:
        counts: The number of members at each node.
        weights: The weight of each member. It is less than that of its row if the row is divided among branches.
    """

    counts: IntArray
    weights: FloatArray
    values: FloatArray
    y: np.ndarray
    row_weights: FloatArray
    positions: IntArray


def finish_on_workers(nodes: NodeBatch, chooser: Chooser, max_rows: int) -> Iterator[tuple[IntArray, GrowingTree]]:
    """For each group of nodes with up to `max_rows` rows in all, their ids and the subtrees below them."""
    store = nodes.rows
    assert isinstance(store, DistributedRows)
    groups = list(_group_nodes(nodes.summary.n_rows, max_rows))
    cut = delayed(partial(cut_pieces, [store.shared.positions[group] for group in groups]), nout=len(groups))
    # Cut all pieces first. Otherwise Dask would finish one group at a time, and load every partition for each.
    pieces = persisted([piece for own in zip(store.members, store.rows, strict=True) for piece in cut(*own)])

    finish = delayed(partial(_finish, chooser, store.sample.facts, nodes.depth, store.is_divided))
    tasks = []
    for number, group in enumerate(groups):
        paths = delayed(nodes.paths.take(group), traverse=False)
        tasks.append(finish(paths, *pieces[number :: len(groups)]))
    return zip((nodes.ids[group] for group in groups), dask.compute(*tasks), strict=True)


def _group_nodes(sizes: IntArray, max_rows: int) -> Iterator[IntArray]:
    """Runs of consecutive nodes with up to `max_rows` rows in all. No single node may have more."""
    rows_before = offsets(sizes)
    start = 0
    while start < len(sizes):
        stop = int(rows_before.searchsorted(rows_before[start] + max_rows, side="right")) - 1
        yield np.arange(start, stop)
        start = stop


# On the workers


def cut_pieces(groups: list[IntArray], members: PartitionMembers, rows: PartitionRows) -> list[_Piece]:
    pieces = []
    for nodes in groups:
        cohort = members.cohort(nodes, rows)
        own = cohort.rows[cohort.members]
        weights = cohort.weights[cohort.members]
        pieces.append(
            _Piece(cohort.sizes, weights, rows.values[own], rows.y[own], rows.weights[own], rows.positions[own])
        )
    return pieces


def _finish(
    chooser: Chooser, facts: TableFacts, depth: int, is_divided: bool, paths: Paths, *pieces: _Piece
) -> GrowingTree:
    sample = _join(pieces, facts, is_divided)
    n_nodes = len(sample.roots)
    nodes = NodeBatch(depth, np.arange(n_nodes), paths, open_store(sample, chooser.policies))
    builder = Builder(chooser.policies, chooser, GrowingTree(n_nodes))
    builder.recurse(builder.grow(nodes))
    return builder.tree


def _join(pieces: tuple[_Piece, ...], facts: TableFacts, is_divided: bool) -> PartialSample:
    joined = _Piece(*map(np.concatenate, zip(*pieces, strict=True)))
    data = Dataset(facts.schema, joined.values, joined.y, joined.row_weights, joined.positions, 0)

    n_nodes = len(pieces[0].counts)
    node_of_row = np.tile(np.arange(n_nodes), len(pieces)).repeat(joined.counts)
    by_node = node_of_row.argsort(kind="stable")
    bounds = offsets(np.bincount(node_of_row, minlength=n_nodes))
    trees = np.zeros(n_nodes, np.intp)
    cohort = Cohort(by_node.astype(np.int32), joined.weights[by_node], bounds[:-1], bounds[1:], trees, is_divided)
    return PartialSample(data, cohort, facts)
