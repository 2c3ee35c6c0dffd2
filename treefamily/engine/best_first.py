"""A limit on the leaves of a tree, spent on the best splits first.

The builder grows level by level. So after each level it plays best-first growth through on the splits that it knows,
and drops those that are not reached. If the play comes to a split with more branches than there are leaves left, the
tree is grown again, and that node then takes its best split that fits.
"""

import heapq
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import attrs
import numpy as np

from ..tree.arrays import FloatArray, IntArray
from ..tree.packed import PackedSplits
from .nodes import NodeBatch


class Offer(NamedTuple):
    """A node's split."""

    gain: float
    depth: int
    children: range


def best_first(offers: Mapping[int, Offer], root: int, max_leaves: int) -> Iterator[tuple[int, bool, int]]:
    """The nodes in the order of their turns, each with whether its split fits, and how many leaves can still be added.

    The leaf whose split gains most has the next turn. A split that does not fit is passed over.
    """
    spare = max_leaves - 1
    waiting = [(0.0, 0, root)] if root in offers else []
    while waiting and spare:
        *_, node = heapq.heappop(waiting)
        children = offers[node].children
        fits = len(children) - 1 <= spare
        yield node, fits, spare
        if fits:
            spare -= len(children) - 1
            for child in filter(offers.__contains__, children):
                heapq.heappush(waiting, (-offers[child].gain, offers[child].depth, child))


@attrs.define(eq=False)
class LeafBudget:
    """The limit for each tree of a batch, whose root has the tree's number.

    Attributes:
        max_branches: For a tree and the key of a path, the most branches that the node there has room for.
    """

    max_leaves: int
    max_branches: dict[tuple[int, int], int] = attrs.Factory(dict)
    _offers: dict[int, Offer] = attrs.Factory(dict)
    _keys: dict[int, int] = attrs.Factory(dict)
    #: For each tree, the leaves that all of its offers would add.
    _asked: dict[int, int] = attrs.Factory(dict)

    def room(self, nodes: NodeBatch) -> IntArray | None:
        """The most branches that the split of each node may have."""
        if not self.max_branches:
            return None
        places = zip(nodes.summary.trees.tolist(), nodes.paths.keys.tolist(), strict=True)
        return np.array([self.max_branches.get(place, np.iinfo(np.intp).max) for place in places])

    def afford(self, nodes: NodeBatch, splits: PackedSplits, gains: FloatArray, first_child: int) -> PackedSplits:
        """Those of some nodes' splits that best-first growth may yet reach. Their children start at `first_child`."""
        n_branches = splits.n_branches
        inner = n_branches.nonzero()[0]
        columns = nodes.ids, nodes.summary.trees, nodes.paths.keys, gains, n_branches
        for node, tree, key, gain, count in zip(*(column[inner].tolist() for column in columns), strict=True):
            self._offers[node] = Offer(gain, nodes.depth, range(-count, 0))  # its children have no numbers yet
            self._keys[node] = key
            self._asked[tree] = self._asked.get(tree, 0) + count - 1

        crowded = [
            tree for tree in np.unique(nodes.summary.trees[inner]).tolist() if self._asked[tree] >= self.max_leaves
        ]
        reached = [node for tree in crowded for node in self._play(tree)[0]]
        splits = splits.without(np.isin(nodes.summary.trees, crowded) & ~np.isin(nodes.ids, reached))

        bounds = (first_child + splits.families).tolist()
        for place in splits.count.nonzero()[0].tolist():
            node = int(nodes.ids[place])
            self._offers[node] = self._offers[node]._replace(children=range(bounds[place], bounds[place + 1]))
        return splits

    def again(self) -> "LeafBudget | None":
        """The budget to grow the trees again with, if a split did not fit. None if all are finished."""
        tighter = {}
        for tree in self._asked:
            reached, spare = self._play(tree)
            leaves = {tree, *(child for node in reached for child in self._offers[node].children)} - set(reached)
            for leaf in leaves & self._offers.keys() if spare else ():
                if len(self._offers[leaf].children) - 1 > spare:
                    tighter[tree, self._keys[leaf]] = spare + 1
        return LeafBudget(self.max_leaves, self.max_branches | tighter) if tighter else None

    def _play(self, tree: int) -> tuple[list[int], int]:
        """The nodes that are split before one does not fit, and the leaves that were left then. 0 if all fit."""
        reached: list[int] = []
        for node, fits, spare in best_first(self._offers, tree, self.max_leaves):
            if not fits:
                return reached, spare
            reached.append(node)
        return reached, 0
