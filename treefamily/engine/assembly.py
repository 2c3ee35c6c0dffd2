"""The nodes and splits so far, and the tree that they add up to."""

import attrs
import numpy as np

from ..tree.arrays import IntArray
from ..tree.midpoints import LARGEST
from ..tree.packed import HEAVIEST_BRANCH, THRESHOLD, PackedSplits
from ..tree.routing import Fallback, heaviest_branches
from ..tree.tree import NODE, Tree
from .nodes import NodeBatch
from .outcomes import Summary
from .sample import ORDERED, Sample
from .search.choice import Decision


@attrs.define(eq=False)
class GrowingTree:
    """Nodes go by the numbers that they get as they are made. The roots come first.

    Attributes:
        summaries: The numbers of some nodes, and their sums.
        decisions: The numbers of some nodes that were searched, that of the first child of each, and their splits.
    """

    n_roots: int
    n_nodes: int = attrs.Factory(lambda self: self.n_roots, takes_self=True)
    summaries: list[tuple[IntArray, Summary]] = attrs.Factory(list)
    decisions: list[tuple[IntArray, IntArray, Decision]] = attrs.Factory(list)

    def add_nodes(self, nodes: NodeBatch) -> NodeBatch:
        self.summaries.append((nodes.ids, nodes.summary))
        return nodes

    def add_splits(self, nodes: NodeBatch, decision: Decision) -> int:
        """Give the children their numbers, and return the first."""
        children = self.n_nodes + decision.splits.families
        self.decisions.append((nodes.ids, children[:-1], decision))
        self.n_nodes = int(children[-1])
        return int(children[0])

    def graft(self, ids: IntArray, grown: "GrowingTree") -> None:
        """Add what another builder has grown, from roots that are the nodes `ids` here."""
        n_added = grown.n_nodes - grown.n_roots
        renumbered = np.append(ids, self.n_nodes + np.arange(n_added + 1))
        self.summaries += [(renumbered[own], summary) for own, summary in grown.summaries]
        self.decisions += [(renumbered[own], renumbered[first], decision) for own, first, decision in grown.decisions]
        self.n_nodes += n_added

    def to_tree(self, sample: Sample, fallback: Fallback) -> Tree:
        """The tree, with the nodes' statistics in place of their values until a leaf policy has given those."""
        listed = np.empty(self.n_nodes, np.intp)
        ids = np.concatenate([ids for ids, _ in self.summaries])
        listed[ids] = np.arange(len(ids))
        summary = Summary.concatenate([summary for _, summary in self.summaries]).take(listed)
        figures = np.zeros(self.n_nodes, NODE)
        figures["origin"] = np.arange(self.n_nodes)
        figures["n_rows"] = summary.n_rows
        figures["weight"] = summary.weights

        splits = PackedSplits.none(self.n_nodes)
        first_children = np.zeros(self.n_nodes, np.intp)
        if self.decisions:
            searched = np.concatenate([ids for ids, _, _ in self.decisions])
            first_children[searched] = np.concatenate([first for _, first, _ in self.decisions])
            figures["score"][searched] = np.concatenate([own.scores for _, _, own in self.decisions])
            figures["gain"][searched] = np.concatenate([own.gains for _, _, own in self.decisions])
            splits = PackedSplits.concatenate([own.splits for _, _, own in self.decisions])
            splits = finish_thresholds(splits, summary.trees[searched], sample).placed(searched, self.n_nodes)

        scale = sample.outcomes.class_scale
        if scale is not None:
            scale = scale[summary.trees[0]] if self.n_roots == 1 else scale[summary.trees[: self.n_roots]]
        arrays = splits, figures, summary.statistics, summary.statistics
        tree = Tree(sample.schema, *arrays, fallback, sample.outcomes.loss, scale, self.n_roots)
        if (first_children != tree.families[:-1])[~tree.is_leaf].any():  # some level came in several parts
            tree = tree.renumbered(first_children)
        return _with_heaviest_branches(tree) if fallback is Fallback.CHOSEN else tree


def finish_thresholds(splits: PackedSplits, trees: IntArray, sample: Sample) -> PackedSplits:
    """Round or lower the thresholds, and note the training values beside each, which settle its printed digits.

    Args:
        trees: The tree of each node.
    """
    splits = splits.compact()
    splits.round_midpoints()
    tests = splits.tests
    cuts = ((tests["kind"] == THRESHOLD) & (tests["threshold"] < np.inf)).nonzero()[0]
    if len(cuts):
        features = tests["feature"][cuts].astype(np.intp)
        below, above = sample.neighbours(trees.repeat(splits.count)[cuts], features, tests["threshold"][cuts])
        below = np.maximum(below, -LARGEST) + 0.0  # the sum turns -0 into 0
        lowered = np.isnan(tests["below"][cuts])
        tests["threshold"][cuts[lowered]] = below[lowered]
        tests["below"][cuts] = below
        tests["above"][cuts] = np.minimum(above, LARGEST)
        tests["on_codes"][cuts] = sample.kinds[features] == ORDERED
    return splits


def _with_heaviest_branches(tree: Tree) -> Tree:
    """Where no missing value came by, such a row is to take the heaviest branch."""
    heaviest = heaviest_branches(tree.figures["weight"][tree.n_roots :], tree.families)
    chosen = tree.splits.primary("missing")
    splits = tree.splits.with_primary("missing", np.where(chosen == HEAVIEST_BRANCH, heaviest, chosen))
    return attrs.evolve(tree, splits=splits)
