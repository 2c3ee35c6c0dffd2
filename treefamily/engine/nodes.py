"""A batch of nodes that wait to be grown. One search serves them all, which is what makes Python fast enough."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Protocol

import attrs
import numpy as np

from ..tree.arrays import BoolArray, FloatArray, IntArray, Keys, filled
from ..tree.lazy import lazy
from ..tree.packed import PackedSplits
from ..tree.routing import Fallback
from ..views.draws import uniform
from ..views.node import NodeView
from ..views.rows import Rows, SideViews
from ..views.values import FeatureValues
from .outcomes import Summary
from .sample import ORDERED, Sample
from .store import Part, RowStore

#: A path's key is a polynomial in its branches, at this odd number.
PATH_BASE = np.uint64(0x9E3779B97F4A7C15)


@attrs.frozen(eq=False)
class Paths:
    """The ways from their roots to some nodes.

    Attributes:
        used: (nodes, features) which features were tested.
        keys: A hash of the branches that were taken. Random draws go by it, since a node's number depends on its batch.
    """

    used: BoolArray
    keys: Keys

    @classmethod
    def to_roots(cls, n_roots: int, n_features: int) -> "Paths":
        return cls(np.zeros((n_roots, n_features), bool), np.ones(n_roots, np.uint64))

    def take(self, nodes: IntArray | slice) -> "Paths":
        return Paths(self.used[nodes], self.keys[nodes])

    def to_children(self, splits: PackedSplits) -> "Paths":
        n_children = splits.n_branches
        used = self.used.repeat(n_children, axis=0)
        children = np.arange(len(used))
        used[children, splits.primary("feature").repeat(n_children)] = True
        keys = (self.keys * PATH_BASE - splits.families[:-1].view(np.uint64)).repeat(n_children)
        return Paths(used, keys + children.view(np.uint64))


class NodeRows(Protocol):
    """Can tell more about the rows of some nodes than their sums."""

    @property
    def sizes(self) -> FloatArray: ...

    def side_summary(self, name: Hashable) -> Summary: ...

    def gather(self) -> Sequence[Rows]: ...


@attrs.frozen(eq=False, slots=False)
class NodeDetails:
    """The source of a `NodeView`: what it works out only if a policy asks."""

    sample: Sample
    trees: IntArray
    depths: IntArray
    find_paths: Callable[[], Paths]
    node_rows: NodeRows

    def view(self, summary: Summary) -> NodeView:
        return self.sample.outcomes.view(summary, self.depths, self)

    @property
    def feature_names(self) -> tuple[Hashable, ...]:
        return tuple(self.sample.schema.positions)

    @lazy
    def _paths(self) -> Paths:
        return self.find_paths()

    @property
    def used(self) -> BoolArray:
        return self._paths.used

    @lazy
    def sizes(self) -> FloatArray:
        return self.node_rows.sizes

    @lazy
    def rows(self) -> Sequence[Rows]:
        return self.node_rows.gather()

    @lazy
    def side(self) -> Mapping[Hashable, NodeView]:
        return SideViews(self.sample.data.side, attrs.evolve(self)._side_view)  # a copy, so as not to form a cycle

    def _side_view(self, name: Hashable) -> NodeView:
        with np.errstate(invalid="ignore", divide="ignore"):  # a node may hold no row of a subgroup
            return attrs.evolve(self).view(self.node_rows.side_summary(name))

    def draw(self, nodes: IntArray, seed: int | None) -> FloatArray:
        seeds = self.sample.seeds[self.trees[nodes], None] if seed is None else seed
        return uniform(seeds, "features", self._paths.keys[nodes, None], np.arange(len(self.sample.schema.features)))

    def feature_values(self, nodes: IntArray, rows: Sequence[Rows]) -> FeatureValues:
        data = self.sample.data
        in_table = np.empty(data.index.max() + 1, np.intp)
        in_table[data.index] = np.arange(len(data))
        table_rows = in_table[np.concatenate([own.index for own in rows])]
        owners = np.arange(len(rows)).repeat([len(own) for own in rows])
        X = data.values[table_rows]
        for position in self.sample.by_kind[ORDERED]:
            ranks = self.sample.categories_seen(position).cumsum(axis=1) - 1
            known = (~np.isnan(X[:, position])).nonzero()[0]
            X[known, position] = ranks[self.trees[nodes][owners[known]], X[known, position].astype(np.intp)]
        weights = np.concatenate([own.weight for own in rows])
        return FeatureValues(X, data.y[table_rows], weights, owners, data.schema.features)


@attrs.frozen(eq=False, slots=False)
class NodeBatch:
    """Nodes of one depth, in any of the trees that grow together.

    Attributes:
        ids: The number of each node, in the order in which the nodes were made.
        rows: The store that holds their rows and their sums.
    """

    depth: int
    ids: IntArray
    paths: Paths
    rows: RowStore

    @classmethod
    def at_roots(cls, rows: RowStore) -> "NodeBatch":
        n_trees = rows.sample.n_trees
        return cls(0, np.arange(n_trees), Paths.to_roots(n_trees, len(rows.sample.schema.features)), rows)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def sample(self) -> Sample:
        return self.rows.sample

    @property
    def summary(self) -> Summary:
        return self.rows.summary

    @lazy
    def view(self) -> NodeView:
        paths = self.paths
        depths = filled(len(self.ids), self.depth, np.intp)
        return NodeDetails(self.sample, self.summary.trees, depths, lambda: paths, self.rows).view(self.summary)

    def without(self, leaves: BoolArray) -> "NodeBatch":
        kept = (~leaves).nonzero()[0]
        if len(kept) == len(self):
            return self
        return NodeBatch(self.depth, self.ids[kept], self.paths.take(kept), self.rows.take(kept))

    def copies(self, nodes: IntArray) -> "NodeBatch":
        """Some of the nodes, in rising order and any number of times each, to split in other ways."""
        return NodeBatch(self.depth, np.arange(len(nodes)), self.paths.take(nodes), self.rows.copies(nodes))

    def partition(self, splits: PackedSplits, fallback: Fallback, first_id: int) -> list["Waiting"]:
        """The children, numbered from `first_id`. These nodes cannot be searched again.

        They come in as few parts as memory allows, which is nearly always one.
        """
        paths = self.paths.to_children(splits)
        ids = first_id + np.arange(len(paths.keys))
        parts = self.rows.partition(splits, fallback)
        return [Waiting(self.depth + 1, ids[part.positions], paths.take(part.positions), part) for part in parts]


@attrs.frozen(eq=False)
class Waiting:
    """A batch of nodes whose rows have not been moved to them yet, and so take no memory."""

    depth: int
    ids: IntArray
    paths: Paths
    part: Part

    def with_rows(self) -> NodeBatch:
        return NodeBatch(self.depth, self.ids, self.paths, self.part.move())
