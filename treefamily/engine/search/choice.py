"""The choice of a split at each node: which features are searched, and which of them wins."""

from functools import partial

import attrs
import numpy as np

from ...tree.arrays import BoolArray, FloatArray, IntArray
from ...tree.packed import PackedSplits
from ...views.finalists import Ranking
from ..node_policies import feature_turns
from ..nodes import NodeBatch
from ..policies import Policies
from ..store import BestSplits, Job, Scoring
from .columns import ColumnFacts
from .feature_splits import FeatureSplits, search_features
from .ranking import FinalistDetails, LookAhead, rank_splits, ruled_out
from .scoring import CheckedCriterion, FirstBest

#: In a kernel, a higher power of a branch's share of its node could underflow.
MAX_ORDER = 20


@attrs.frozen(eq=False)
class Decision:
    """A split, or none, for each node of a batch.

    Attributes:
        scores: Its final score, or minus infinity.
        gains: What it is worth to the whole tree: the criterion's own score, as a total over the node's rows.
    """

    splits: PackedSplits
    scores: FloatArray
    gains: FloatArray


@attrs.frozen(eq=False)
class Choice:
    """How the features of each node fared.

    Attributes:
        details: The nodes, and each feature's best split.
        searched: (nodes, features) which features took part, or None if all did.
        first_scores: (nodes, features) the criterion's own scores of those that did.
        slack: For each node, by how much a score had to lead.
        features: The winning feature of each node, or -1.
        scores: Its final score, or minus infinity.
    """

    details: FinalistDetails
    searched: BoolArray | None
    first_scores: FloatArray
    ranking: Ranking
    slack: FloatArray
    features: IntArray
    scores: FloatArray

    @property
    def nodes(self) -> NodeBatch:
        return self.details.nodes

    @property
    def found(self) -> FeatureSplits:
        return self.details.found


@attrs.frozen(eq=False)
class Chooser:
    """Finds the best split at each node.

    Attributes:
        is_watched: An observer will ask about each feature's best split.
    """

    policies: Policies
    look_ahead: LookAhead | None = None
    is_watched: bool = False
    criterion: CheckedCriterion = attrs.Factory(lambda self: CheckedCriterion(self.policies.criterion), takes_self=True)

    def choose(self, nodes: NodeBatch, max_branches: IntArray | None = None) -> Choice:
        """A node that gets no split from the first turn goes on to the earliest later turn that has a candidate.

        If that one is ruled out too, it goes on to all later turns.
        """
        scoring = self._scoring(nodes)
        turns = feature_turns(self.policies.features, nodes.view)
        searched = None if turns is None else turns == 0
        found = search_features(nodes.rows, partial(self._search, nodes, scoring, max_branches), searched)
        choice = self._among(self._details(nodes, found, scoring), scoring, searched)
        unsplit = (choice.features < 0).nonzero()[0]
        if turns is None or not len(unsplit):
            return choice
        later = np.zeros(turns.shape, bool)
        later[unsplit] = (turns[unsplit] > 0) & (turns[unsplit] < np.inf)
        if not later.any():
            return choice

        of_each = attrs.evolve(scoring, each_feature=True)
        found += search_features(nodes.rows, partial(self._search, nodes, of_each, max_branches), later)
        details = self._details(nodes, found, scoring)
        offered = later[unsplit] & (details.found.scores[unsplit] > -np.inf)
        earliest = np.where(offered, turns[unsplit], np.inf).min(axis=1, keepdims=True)
        searched = turns == 0
        searched[unsplit] |= later[unsplit] & (turns[unsplit] <= earliest)
        choice = self._among(details, scoring, searched)
        rest = later & ~searched & (choice.features < 0)[:, None]
        return self._among(details, scoring, searched | rest) if rest.any() else choice

    def decide(self, choice: Choice) -> Decision:
        nodes = choice.nodes
        every = np.arange(len(nodes))
        gains = choice.first_scores[every, choice.features]
        if not self.criterion.grows_with_rows:
            totals, layout = nodes.sample.outcomes.totals(nodes.summary)
            gains = gains * layout.weigh(totals)
        splits = choice.found.at(every, choice.features)
        if self.policies.compares_features:  # the losers' tests would be kept until the tree is grown
            splits = splits.compact()
        return Decision(splits, choice.scores, gains)

    def _scoring(self, nodes: NodeBatch) -> Scoring:
        policies = self.policies
        claims = policies.criterion.claims
        outcomes = nodes.sample.outcomes
        units = outcomes.score_unit(nodes.summary)
        order = claims.entropy_order or 0
        # For a number, the only entropy that a kernel knows is the variance.
        has_order = not claims.reads_rows and (order <= MAX_ORDER if outcomes.n_classes else order == 2)
        looks_at_each = self.is_watched or policies.compares_features
        return Scoring(
            score=partial(self.criterion.score, units=units),
            criterion_name=policies.criterion.name,
            slack=claims.tolerance * units,
            each_feature=looks_at_each,
            keeps_tables=looks_at_each,
            concave=policies.is_concave,
            near_ties=policies.has_near_ties,
            entropy_order=claims.entropy_order if has_order else None,
            reads_rows=claims.reads_rows,
        )

    def _search(self, nodes: NodeBatch, scoring: Scoring, max_branches: IntArray | None, job: Job) -> list[BestSplits]:
        segments = self.policies.segments(nodes, job)
        splitter = self.policies.splitters[nodes.sample.kinds[job.features[0]]]
        return splitter.search(segments, ColumnFacts.at(nodes, segments, self.policies.min_rows, max_branches), scoring)

    def _details(self, nodes: NodeBatch, found: list[BestSplits], scoring: Scoring) -> FinalistDetails:
        n_features = len(nodes.sample.schema.features)
        splits = FeatureSplits.of(found, scoring.slack, n_features, self.policies.criterion.score_alone)
        return FinalistDetails(nodes, splits, self.look_ahead)

    def _among(self, details: FinalistDetails, scoring: Scoring, searched: BoolArray | None) -> Choice:
        """The first feature with the highest final score wins."""
        first = details.found.scores if searched is None else np.where(searched, details.found.scores, -np.inf)
        ranking = rank_splits(details, first, self.policies.criterion, self.policies.penalty)
        final = first
        if self.policies.compares_features:
            final = np.where((first == -np.inf) | ruled_out(ranking), -np.inf, ranking.scores)
        best = FirstBest.in_rows(final, scoring.slack)
        # A score just below 0 is no gain, which rounding made negative.
        np.maximum(best.scores, 0.0, out=best.scores, where=best.scores >= -scoring.slack)
        return Choice(details, searched, first, ranking, scoring.slack, best.numbers, best.scores)
