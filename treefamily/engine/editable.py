"""A tree whose subtrees can be moved up, and refitted to the rows that then reach them."""

from collections.abc import Iterator

import attrs
import numpy as np

from ..tree.arrays import FloatArray, IntArray, offsets, ranges, runs_of_unit_load
from ..tree.cohort import Cohort
from ..tree.packed import MULTIWAY, PackedSplits
from ..tree.routing import STAYS, Children, Routes
from ..tree.tree import Tree
from .sample import Sample


@attrs.frozen(eq=False)
class Descent:
    """Rows sent one level down from some inner nodes.

    Attributes:
        children: The node that each branch leads to.
        moved: The rows of each branch.
        widened: The nodes' splits, if categories new to a multiway split were given branches.
    """

    children: IntArray
    moved: Children
    widened: PackedSplits | None
    part_size: float

    @property
    def families(self) -> IntArray:
        return self.moved.routes.families

    def parts(self) -> Iterator[tuple[slice, Cohort]]:
        """The rows of the branches, in parts that fit in memory."""
        for part in runs_of_unit_load(self.moved.sizes / self.part_size):
            yield part, self.moved.cohort(part)[0]

    def sum(self, amounts: FloatArray) -> FloatArray:
        """For each of the nodes, the sum of an amount over its branches."""
        return np.add.reduceat(amounts, self.families[:-1])


class EditableTree:
    """A tree in arrays that can be changed. Nodes that nothing points to are dropped at the end.

    Attributes:
        estimates: A number for each node, for a pruner to use.
    """

    def __init__(self, tree: Tree, sample: Sample) -> None:
        self.tree = tree
        self.sample = sample
        self.splits = tree.splits
        self.first_children = tree.families[:-1]
        self.figures = tree.figures
        self.statistics = tree.statistics
        self.estimates = np.zeros(tree.n_nodes)
        #: The leaf that a branch for a new category leads to, until `adopt` gives it one of its own.
        self.blank = self._append_copies(np.zeros(1, np.intp))[0]
        self.splits.count[self.blank] = 0
        self.figures["origin"][self.blank] = -1

    def to_tree(self) -> Tree:
        arrays = {"figures": self.figures, "statistics": self.statistics, "values": self.statistics}
        return attrs.evolve(self.tree, splits=self.splits, **arrays).renumbered(self.first_children)  # type: ignore[arg-type]

    def count(self, cohort: Cohort) -> FloatArray:
        """The class weights of each node of the cohort, after priors."""
        return self._scaled(self.sample.add_up(cohort).summary.statistics, cohort.trees)

    def counts(self, nodes: IntArray, trees: IntArray) -> FloatArray:
        """The class weights of some nodes, after the priors of their trees."""
        return self._scaled(self.statistics[nodes], trees)

    def _scaled(self, statistics: FloatArray, trees: IntArray) -> FloatArray:
        scale = self.sample.outcomes.class_scale
        return statistics if scale is None else statistics * scale[trees]

    def refit(self, nodes: IntArray, cohort: Cohort) -> None:
        """Make `cohort` the training rows of `nodes`."""
        summary = self.sample.add_up(cohort).summary
        self.statistics[nodes] = summary.statistics
        self.figures["weight"][nodes] = summary.weights
        self.figures["n_rows"][nodes] = summary.n_rows

    def raise_subtree(self, node: int, child: int) -> None:
        """Put a child in its parent's place, and send all rows down again."""
        if not 0 <= node < child < self.tree.n_nodes or self.tree.parents[child] != node:
            raise ValueError(f"node {child} is no child of node {node}, so it cannot be raised into its place.")
        self.replace(np.array([node]), np.array([child]))
        pending = [(np.arange(self.tree.n_roots), self.sample.roots)]
        while pending:
            nodes, cohort = pending.pop()
            self.refit(nodes, cohort)
            inner = self.splits.count[nodes].nonzero()[0]
            if len(inner):
                descent = self.descend(nodes[inner], cohort.take(inner))
                children = self.adopt(nodes[inner], descent)
                pending += [(children[part], own) for part, own in descent.parts()]

    def replace(self, nodes: IntArray, by: IntArray) -> None:
        for array in (self.splits.first, self.splits.count, self.first_children, self.figures):
            array[nodes] = array[by]

    def descend(self, nodes: IntArray, cohort: Cohort) -> Descent:
        splits = self.splits.take(nodes)
        widened = None
        routes = self.sample.route(cohort, splits)
        children = ranges(self.first_children[nodes], routes.n_children)
        n_staying = cohort.sizes - routes.undecided - np.add.reduceat(routes.sizes, routes.families[:-1])
        if n_staying.any():
            widened, kept = _widen(splits.compact(), *self._new_categories(splits, routes, n_staying.nonzero()[0]))
            routes = self.sample.route(cohort, widened)
            old_children = children
            children = np.full(routes.families[-1], self.blank)
            children[kept] = old_children
        moved = routes.with_fallback(self.tree.fallback, self.tree.schema)
        return Descent(children, moved, widened, self.sample.part_size)

    def adopt(self, nodes: IntArray, descent: Descent) -> IntArray:
        """Make the branches of a descent those of `nodes`, and return their children."""
        if descent.widened is None:
            return descent.children
        children = self._append_copies(descent.children)
        self.first_children[nodes] = children[descent.families[:-1]]
        n_nodes = len(self.first_children)
        both = PackedSplits.concatenate([self.splits, descent.widened])
        both.first[nodes] = both.first[n_nodes:]
        self.splits = both.take(np.arange(n_nodes))
        return children

    def _append_copies(self, nodes: IntArray) -> IntArray:
        order = np.concatenate([np.arange(len(self.figures)), nodes])
        self.splits = self.splits.take(order)
        self.first_children = self.first_children[order]
        self.figures = self.figures.take(order)
        self.estimates = self.estimates[order]
        self.statistics = self.statistics.take(order, axis=0)
        return np.arange(len(order) - len(nodes), len(order))

    def _new_categories(self, splits: PackedSplits, routes: Routes, nodes: IntArray) -> tuple[IntArray, IntArray]:
        """The node and the category of each row that stayed at one of `nodes`."""
        cohort = routes.cohort.take(nodes)
        members = ranges(cohort.starts, cohort.sizes)
        stayed = routes.branches[members] == STAYS
        owners = nodes.repeat(cohort.sizes)[stayed]
        codes = self.sample.data.values[cohort.rows[members[stayed]], splits.primary("feature")[owners]]
        return owners, codes.astype(np.intp)


def _widen(splits: PackedSplits, owners: IntArray, codes: IntArray) -> tuple[PackedSplits, IntArray]:
    """Give the multiway splits of `owners` a branch for each of `codes`, keeping the branches in category order.

    Returns the new splits, and the position among their children of each old child.
    """
    tests = splits.tests
    levels = splits.levels
    node_of_test = np.arange(len(splits.count)).repeat(splits.count)
    node_of_level = node_of_test.repeat(tests["n_levels"])
    is_multiway = (tests["kind"] == MULTIWAY).repeat(tests["n_levels"])

    # Sort all children, old and new, by node and then by category, or by branch where there is no category.
    old_families = splits.families
    old_parents = np.arange(len(splits.count)).repeat(np.diff(old_families))
    old_keys = np.arange(old_families[-1]) - old_families[old_parents]
    old_keys[old_families[node_of_level[is_multiway]] + levels[is_multiway, 1]] = levels[is_multiway, 0]
    old_keys += old_parents << 32
    keys = np.union1d(old_keys, owners << 32 | codes)
    kept = keys.searchsorted(old_keys)
    parents = keys >> 32
    families = offsets(np.bincount(parents))

    # Point the surrogates at the branches' new numbers, and give each multiway split its new levels.
    renumbered = kept - families[old_parents]
    levels[:, 1] = renumbered[old_families[node_of_level] + levels[:, 1]]
    for side in ("low", "high", "missing"):
        tests[side] = renumbered[old_families[node_of_test] + tests[side]]
    multiway = (tests["kind"] == MULTIWAY).nonzero()[0]
    tests["first_level"][multiway] = len(levels) + families[node_of_test[multiway]]
    tests["n_levels"][multiway] = tests["n_branches"][multiway] = np.diff(families)[node_of_test[multiway]]
    new_levels = np.column_stack([keys - (parents << 32), np.arange(len(keys)) - families[parents]])
    return attrs.evolve(splits, levels=np.concatenate([levels, new_levels.astype(np.int32)])), kept
