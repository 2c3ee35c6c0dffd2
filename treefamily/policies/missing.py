"""Missing-value policies: each says where a row goes that a split cannot place."""

from typing import ClassVar, Literal

import attrs
import numpy as np

from ..engine.nodes import NodeBatch
from ..engine.sample import CATEGORICAL
from ..engine.search.feature_splits import FeatureSplits, search_features
from ..engine.store import BestSplits, Branching, Job
from ..tree.arrays import BoolArray, offsets
from ..tree.packed import PackedSplits
from ..tree.routing import Fallback
from .settings import flag, number

#: How many surrogates `limit="auto"` keeps when the training data has missing values.
AUTO_LIMIT = 5
#: A surrogate must beat the heaviest branch by this adjusted agreement.
MIN_ADJUSTED = 1e-10
#: Agreements are compared at this many decimals, so that rounding noise does not order equal ones.
DECIMALS = 11


class _WithoutSurrogates:
    joins_search: ClassVar[bool] = False

    def complete(self, nodes: NodeBatch, splits: PackedSplits) -> PackedSplits:
        return splits


@attrs.frozen
class NodeAnswers(_WithoutSurrogates):
    """The row goes no further, and gets the prediction of the node where it stops."""

    fallback: ClassVar[Fallback] = Fallback.NODE


@attrs.frozen
class Fractional(_WithoutSurrogates):
    """The row goes down every branch, its weight divided as the known rows' is, and the answers are blended."""

    fallback: ClassVar[Fallback] = Fallback.ALL


@attrs.frozen
class BestBranch(_WithoutSurrogates):
    """The row takes the branch in which such rows score best, and a split may ask only whether a value is missing.

    The criterion and the size limits count those rows in their branch. At a node that none came by in training, the
    row takes the heaviest branch. Of a split with over 64 branches, only the 64 heaviest are tried.
    """

    fallback: ClassVar[Fallback] = Fallback.CHOSEN
    joins_search: ClassVar[bool] = True


@attrs.frozen(kw_only=True)
class Surrogates:
    """The row follows the test on another feature that best mimics the split (Breiman et al., 1984).

    Attributes:
        limit: The most surrogates a node keeps. `"auto"` is 5 if the training data has missing values, else 0.
        min_disagreements: A categorical surrogate must send this many rows the wrong way. 2 gives rpart's rule,
            which throws a perfect stand-in away.
        majority: If no surrogate can place the row either, it takes the heaviest branch. If False, or if two
            branches tie, the row stops at the node.
    """

    limit: int | Literal["auto"] = attrs.field(default="auto", validator=number(0, whole=True, unless=("auto",)))
    min_disagreements: int = attrs.field(default=0, validator=number(0, whole=True))
    majority: bool = attrs.field(default=True, validator=flag)
    joins_search: ClassVar[bool] = False

    @property
    def fallback(self) -> Fallback:
        return Fallback.HEAVIEST if self.majority else Fallback.NODE

    def complete(self, nodes: NodeBatch, splits: PackedSplits) -> PackedSplits:
        limit = AUTO_LIMIT if self.limit == "auto" else self.limit
        needs_surrogates = splits.count > 0
        if self.limit == "auto":
            needs_surrogates &= nodes.sample.has_missing[nodes.summary.trees]
        if not limit or not np.count_nonzero(needs_surrogates):
            return splits
        branching = nodes.rows.branching(splits)
        other_features = splits.primary("feature")[:, None] != np.arange(len(nodes.sample.schema.features))
        mimics = self._search(branching, other_features & needs_surrogates[:, None], limit)

        parents = np.arange(len(nodes)).repeat(np.diff(branching.families))
        placed = np.bincount(parents, branching.weights, len(nodes))
        heaviest = np.zeros(len(nodes))
        np.maximum.at(heaviest, parents, branching.weights)
        with np.errstate(invalid="ignore", divide="ignore"):  # at leaves
            agreement = mimics.scores / placed[:, None]
            adjusted = (mimics.scores - heaviest[:, None]) / (placed - heaviest)[:, None]

        useful = adjusted > MIN_ADJUSTED
        ranked = np.where(useful, -agreement.round(DECIMALS), np.inf).argsort(axis=1, kind="stable")[:, :limit]
        counts = useful.sum(axis=1).clip(max=limit)
        owners = np.arange(len(nodes)).repeat(counts)
        features = ranked[np.arange(ranked.shape[1]) < counts[:, None]]
        kept = mimics.at(owners, features).compact()
        kept.tests["agreement"] = agreement[owners, features]
        kept.tests["adjusted"] = adjusted[owners, features]
        return splits.followed_by(attrs.evolve(kept, first=offsets(counts)[:-1], count=counts))

    def _search(self, branching: Branching, wanted: BoolArray, limit: int) -> FeatureSplits:
        """The most agreeing test of each (nodes, features) that is wanted, with the weight that agrees as its score."""

        def search(job: Job) -> list[BestSplits]:
            segments = branching.rows.segments(job)
            if branching.rows.sample.kinds[job.features[0]] == CATEGORICAL:
                return [segments.agreeing_subsets(branching, self.min_disagreements)]
            return [segments.agreeing_cuts(branching, limit)]

        found = search_features(branching.rows, search, wanted)
        n_nodes, n_features = wanted.shape
        return FeatureSplits.of(found, np.zeros(n_nodes), n_features)
