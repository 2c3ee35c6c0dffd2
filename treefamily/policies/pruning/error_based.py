"""C4.5's error-based pruning, with subtree raising."""

from collections.abc import Iterator
from statistics import NormalDist
from typing import ClassVar

import attrs
import numpy as np

from ...engine.editable import Descent, EditableTree
from ...recipe import Training
from ...tree.arrays import WEIGHT_SLACK, FloatArray, IntArray
from ...tree.cohort import Cohort
from ...tree.routing import heaviest_branches
from ...tree.schema import Task
from ...tree.tree import Tree
from ..settings import flag, number
from .working import Estimate, EstimateWriter

#: The smaller tree wins even if its estimate is worse by this much.
ALLOWANCE = 0.1 + WEIGHT_SLACK

#: A call that has not run yet. It yields each call that it makes, and goes on when that one has finished.
Call = Iterator["Call"]


@attrs.frozen
class ErrorBased:
    """Replace a subtree by a leaf, or by its heaviest branch, if a pessimistic estimate of the errors allows.

    Attributes:
        confidence: The estimate is the upper limit of the error rate at this level. Lower values prune more, and
            above 0.5 the estimate is the training error itself.
        subtree_raising: Whether the heaviest branch may take its parent's place.
    """

    confidence: float = attrs.field(default=0.25, validator=number(1e-12, 1))
    subtree_raising: bool = attrs.field(default=True, validator=flag)
    task: ClassVar[Task] = "classification"
    counts_weight: ClassVar[bool] = True
    vectorized: ClassVar[bool] = True

    def __call__(self, tree: Tree, training: Training) -> Tree:
        editable = EditableTree(tree, training.sample)
        n_forced = int(tree.depths.searchsorted(training.forced_levels))
        writer = None if training.steps is None else EstimateWriter(tree, training, ALLOWANCE)
        pruning = _Pruning(self, editable, n_forced, writer)
        _run(pruning.prune(np.arange(tree.n_roots), training.sample.roots))
        return training.label(editable.to_tree())

    def estimate(self, weights: FloatArray, errors: FloatArray) -> FloatArray:
        """The errors to expect from leaves that got `errors` of `weights` wrong in training."""
        n = np.maximum(weights, WEIGHT_SLACK)
        extra = np.zeros(len(n))
        if self.confidence <= 0.5:
            flawless = n * (1 - self.confidence ** (1 / n))
            extra = self._extra_errors(n, np.maximum(errors, 1))
            extra = np.where(errors < 1, flawless + errors * (extra - flawless), extra)
        return np.where(weights < WEIGHT_SLACK, 0.0, errors + extra)

    def _extra_errors(self, n: FloatArray, errors: FloatArray) -> FloatArray:
        """From the upper end of Wilson's interval, with a continuity correction."""
        z = NormalDist().inv_cdf(1 - self.confidence)
        rate = np.minimum((errors + 0.5) / n, 1)
        upper = (rate + z * z / (2 * n) + z * np.sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))) / (1 + z * z / n)
        return np.where(errors + 0.5 >= n, np.maximum(n - errors, 0), n * upper - errors)


def _run(call: Call) -> None:
    """Make recursive calls from a list and not from Python's stack, so that depth has no limit."""
    pending = [call]
    while pending:
        inner_call = next(pending[-1], None)
        if inner_call is None:
            pending.pop()
        else:
            pending.append(inner_call)


@attrs.frozen(eq=False)
class _Pruning:
    """The pruning of one batch of trees, from the leaves up. It handles all nodes of a level together.

    Attributes:
        n_forced: So many of the first nodes keep their own splits, unless they become leaves.
        writer: None unless the fit is traced.
    """

    policy: ErrorBased
    tree: EditableTree
    n_forced: int
    writer: EstimateWriter | None

    def prune(self, nodes: IntArray, cohort: Cohort) -> Call:
        """Prune the subtrees of `nodes` on the rows in `cohort`, and note their estimates."""
        tree = self.tree
        tree.refit(nodes, cohort)
        counts = tree.counts(nodes, cohort.trees)
        tree.estimates[nodes] = self._as_leaves(counts)
        inner = tree.splits.count[nodes].nonzero()[0]
        if len(inner):
            yield self._prune_inner(nodes[inner], cohort.take(inner), counts[inner])

    def _prune_inner(self, nodes: IntArray, cohort: Cohort, counts: FloatArray) -> Call:
        tree = self.tree
        descent = tree.descend(nodes, cohort)
        children = tree.adopt(nodes, descent)
        for part, rows in descent.parts():
            yield self.prune(children[part], rows)

        as_leaf = tree.estimates[nodes]
        below = tree.counts(children, cohort.trees[descent.moved.parents])
        as_tree = descent.sum(tree.estimates[children]) + self._staying(descent, counts, below)
        branches = heaviest_branches(tree.figures["weight"][children], descent.families, WEIGHT_SLACK)
        heaviest = children[descent.families[:-1] + branches]
        as_branch = np.full(len(nodes), np.inf)
        # Raising a leaf is the same as becoming one.
        raisable = ((tree.splits.count[heaviest] > 0) & (nodes >= self.n_forced)).nonzero()[0]
        if self.policy.subtree_raising and len(raisable):
            as_branch[raisable] = 0.0
            yield self._add_estimates(heaviest[raisable], cohort.take(raisable), counts[raisable], raisable, as_branch)

        to_leaf = as_leaf < np.minimum(as_tree, as_branch) + ALLOWANCE
        is_raised = ~to_leaf & (as_branch < as_tree + ALLOWANCE)
        if self.writer:
            verdicts = np.select([to_leaf, is_raised], ["pruned", "raised"], "kept").tolist()
            for place, node in enumerate(nodes.tolist()):
                family = slice(*descent.families[place : place + 2])
                parts = self._parts(children[family], below[family], as_tree[place])
                leaf = Estimate.of_leaf(as_leaf[place], counts[place])
                self.writer.explain(tree.figures["origin"][node], leaf, parts, as_branch[place], verdicts[place])
        tree.estimates[nodes] = np.where(to_leaf, as_leaf, as_tree)
        tree.splits.count[nodes[to_leaf]] = 0
        raised = is_raised.nonzero()[0]
        if len(raised):
            tree.replace(nodes[raised], heaviest[raised])
            yield self.prune(nodes[raised], cohort.take(raised))

    def _add_estimates(
        self, nodes: IntArray, cohort: Cohort, counts: FloatArray, owners: IntArray, totals: FloatArray
    ) -> Call:
        """Add to `totals[owners]` what the subtrees of `nodes` would estimate with these rows, changing nothing."""
        tree = self.tree
        descent = tree.descend(nodes, cohort)
        is_leaf = tree.splits.count[descent.children] == 0
        below = np.empty((len(is_leaf), counts.shape[1]))
        for part, rows in descent.parts():
            below[part] = tree.count(rows)
            inner = (~is_leaf[part]).nonzero()[0]
            if len(inner):
                own = part.start + inner
                own_owners = owners[descent.moved.parents[own]]
                yield self._add_estimates(descent.children[own], rows.take(inner), below[own], own_owners, totals)
        reached = descent.sum(self._as_leaves(below) * is_leaf) + self._staying(descent, counts, below)
        totals += np.bincount(owners, reached, len(totals))

    def _parts(self, children: IntArray, counts: FloatArray, total: float) -> list[Estimate]:
        """The terms of a subtree's estimate: one for each child, and one for any rows that no child took."""
        estimates = self.tree.estimates[children]
        is_inner = self.tree.splits.count[children] > 0
        parts = [
            Estimate(errors) if inner else Estimate.of_leaf(errors, own)
            for errors, inner, own in zip(estimates.tolist(), is_inner, counts, strict=True)
        ]
        staying = total - estimates.sum()
        return [*parts, Estimate(staying)] if staying > WEIGHT_SLACK else parts

    def _as_leaves(self, counts: FloatArray) -> FloatArray:
        weights = counts.sum(axis=1)
        return self.policy.estimate(weights, weights - counts.max(axis=1))

    def _staying(self, descent: Descent, counts: FloatArray, below: FloatArray) -> FloatArray | float:
        """The estimate for the rows that no child took, which get the node's own class."""
        left = counts - descent.sum(below)
        if left.max() < WEIGHT_SLACK:
            return 0.0
        weights = left.sum(axis=1)
        return self.policy.estimate(weights, weights - left[np.arange(len(left)), counts.argmax(axis=1)])
