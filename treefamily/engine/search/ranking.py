"""From the score of each feature's best split to the final scores: the recipe's penalty, then the second stage."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from ...tree.arrays import BoolArray, FloatArray, IntArray
from ...tree.lazy import lazy
from ...views.claims import Policy
from ...views.finalists import Finalists, Ranking, Subtrees
from ...views.table import SplitTable, score_table
from ..nodes import NodeBatch
from .feature_splits import FeatureSplits

#: Grows below some splits of a batch, as `Finalists.grow` asks. The builder provides it.
LookAhead = Callable[[NodeBatch, FeatureSplits, IntArray, FloatArray, Any, int | None], Subtrees]


@attrs.frozen(eq=False, slots=False)
class FinalistDetails:
    """The source of `Finalists`: what they work out only if a policy asks."""

    nodes: NodeBatch
    found: FeatureSplits
    look_ahead: LookAhead | None
    _measured: list[tuple[Any, FloatArray]] = attrs.field(factory=list, init=False)

    @property
    def is_ordered(self) -> BoolArray:
        return np.array([feature.kind != "categorical" for feature in self.nodes.sample.schema.features])

    @lazy
    def n_cuts(self) -> IntArray:
        return self.found.by_feature(self.found.n_cuts)

    @lazy
    def n_branches(self) -> IntArray:
        return self.found.by_feature(self.found.splits.n_branches)

    @lazy
    def n_values(self) -> IntArray:
        n_values = np.zeros(self.found.scores.shape, np.intp)
        for job in self.nodes.rows.jobs(np.arange(len(self.is_ordered)), None):
            segments = self.nodes.rows.segments(job)
            n_values[segments.nodes, segments.features] = segments.levels().counts
        return n_values

    def measure(self, criterion: Callable[[SplitTable], Any]) -> FloatArray:
        """It is kept, since the finalists of each group of trees ask for it."""
        for known, measured in self._measured:
            if known is criterion:
                return measured
        measured = np.zeros(self.found.scores.shape)
        for nodes, features, table in self.found.tables:
            measured[nodes, features] = score_table(criterion, table)
        self._measured.append((criterion, measured))
        return measured

    def grow(self, nodes: IntArray, scores: FloatArray, criterion: Any, depth: int | None) -> Subtrees:
        assert self.look_ahead is not None
        return self.look_ahead(self.nodes, self.found, nodes, scores, criterion, depth)


def rank_splits(details: FinalistDetails, scores: FloatArray, criterion: Policy, penalty: Policy | None) -> Ranking:
    """`Finalists` speak of one training set, so trees whose training sets look different are ranked apart."""
    if criterion.rank is None and penalty is None:
        return Ranking(scores)
    nodes = details.nodes
    sample = nodes.sample
    kinds = sample.tree_kinds[nodes.summary.trees]
    if (kinds == kinds[0]).all():
        return _rank(_finalists(details, scores, None), criterion, penalty)
    final_scores = np.empty(scores.shape)
    is_out = np.empty(scores.shape, bool)
    for kind in np.unique(kinds):
        own = (kinds == kind).nonzero()[0]
        ranking = _rank(_finalists(details, scores[own], own), criterion, penalty)
        final_scores[own] = ranking.scores
        is_out[own] = ruled_out(ranking)
    return Ranking(final_scores, {"ruled out": is_out})


def ruled_out(ranking: Ranking) -> BoolArray:
    """(nodes, features) the splits that are ruled out for any reason."""
    is_out = np.zeros(np.shape(ranking.scores), bool)
    for mask in ranking.ruled_out.values():
        is_out |= mask
    return is_out


def _finalists(details: FinalistDetails, scores: FloatArray, own: IntArray | None) -> Finalists:
    nodes = details.nodes
    view = nodes.view if own is None else nodes.view.take(own)
    tree = nodes.summary.trees[0 if own is None else own[0]]
    weight = float(nodes.sample.tree_weights[tree])
    return Finalists(
        scores, scores, np.zeros(scores.shape, bool), view, weight, nodes.sample.n_categories[tree], details
    )


def _rank(finalists: Finalists, criterion: Policy, penalty: Policy | None) -> Ranking:
    first = Ranking(finalists.scores)
    if penalty is not None:
        first = _ask(penalty.function, finalists, f"the penalty {penalty.name}")
        penalised = np.where(finalists.scores > -np.inf, first.scores, -np.inf)
        finalists = attrs.evolve(finalists, scores=penalised, ruled_out=ruled_out(first))
    if criterion.rank is None:
        return first
    second = _ask(criterion.rank, finalists, f"rank() of {criterion.name}")
    reasons = dict(first.ruled_out)
    for reason, mask in second.ruled_out.items():
        reasons[reason] = reasons.get(reason, False) | mask
    return attrs.evolve(second, ruled_out=reasons, working={**first.working, **second.working})


def _ask(stage: Callable[[Finalists], Any], finalists: Finalists, name: str) -> Ranking:
    with np.errstate(all="ignore"):
        ranking = stage(finalists)
    if not isinstance(ranking, Ranking) or np.shape(ranking.scores) != finalists.scores.shape:
        raise ValueError(f"{name} must return a Ranking of (nodes, features).")
    is_nan = np.isnan(ranking.scores) & (finalists.scores > -np.inf)
    if is_nan.any() and (is_nan & ~ruled_out(ranking) & ~finalists.ruled_out).any():
        raise ValueError(f"{name} gave NaN for a split that it did not rule out.")
    return ranking
