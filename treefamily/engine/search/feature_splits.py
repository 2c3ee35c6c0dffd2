"""Searching the features of a batch of nodes, job by job, and putting together the best splits that the jobs find."""

from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np

from ...tree.arrays import TIE, BoolArray, FloatArray, IntArray, filled, offsets
from ...tree.packed import PackedSplits
from ...views.table import SplitTable, score_table
from ..store import BestSplits, Job, RowStore, Scoring
from ..workers import WORTH_A_THREAD

#: A split stays in the running if it is within this many tolerances of its node's best, so that all ties are seen.
MARGIN = 100
#: Stands in for an infinite score, from which no margin can be taken.
HUGE = 1e308


def search_features(
    rows: RowStore, search: Callable[[Job], Sequence[BestSplits]], wanted: BoolArray | None
) -> list[BestSplits]:
    """Search all features, or the `wanted` ones. The features of one job are of one kind."""
    sample = rows.sample
    jobs = [job for features in sample.by_kind if len(features) for job in rows.jobs(features, wanted)]
    jobs = [job for job in jobs if len(job.nodes)]
    is_worth_threads = len(jobs) > 1 and rows.summary.n_rows.sum() * len(sample.schema.features) >= WORTH_A_THREAD // 4
    results = sample.workers.map(search, jobs) if is_worth_threads else list(map(search, jobs))
    return [found for result in results for found in result if len(found.nodes)]


def in_the_running(nodes: IntArray, scores: FloatArray, scoring: Scoring) -> IntArray:
    """The positions of those best splits of some segments that the choice among the features needs to see."""
    if scoring.each_feature:
        return (scores > -np.inf).nonzero()[0]
    top = filled(len(scoring.slack), -HUGE)
    np.maximum.at(top, nodes, scores)
    top = np.minimum(top, HUGE)
    return (scores >= (top - MARGIN * (scoring.slack + TIE * np.abs(top)))[nodes]).nonzero()[0]


@attrs.frozen(eq=False)
class FeatureSplits:
    """The best split of each feature at each node of a batch.

    Attributes:
        scores: (nodes, features) their scores, or minus infinity where there is none.
        numbers: (nodes, features) the position of each in `splits`, where it has a score.
        n_cuts: For each of `splits`, how many thresholds it was chosen from.
        tables: Their sums, if the search kept those, each with the node and the feature of every candidate in it.
    """

    scores: FloatArray
    numbers: IntArray
    splits: PackedSplits
    n_cuts: IntArray
    tables: list[tuple[IntArray, IntArray, SplitTable]]

    @classmethod
    def of(
        cls, found: Sequence[BestSplits], slack: FloatArray, n_features: int, score_alone: Any = None
    ) -> "FeatureSplits":
        """Where several splits were found for one segment, a later one replaces an earlier one only if it wins."""
        scores = filled((len(slack), n_features), -np.inf)
        numbers = np.empty(scores.shape, np.intp)
        if not found:
            return cls(scores, numbers, PackedSplits.none(0), np.zeros(0, np.intp), [])
        splits = PackedSplits.concatenate([part.splits for part in found])
        cells = _joined([part.nodes * n_features + part.features for part in found])
        all_scores = _joined([part.scores for part in found])
        every = winners = np.arange(len(cells))
        numbers.ravel()[cells] = every
        if len(found) > 1 and (numbers.ravel()[cells] != every).any():
            _settle_rivals(found, splits, slack, numbers, score_alone)
            winners = numbers.ravel()[cells]
        scores.ravel()[cells] = all_scores[winners]
        n_cuts = _joined([np.zeros(len(part.nodes), np.intp) if part.n_cuts is None else part.n_cuts for part in found])
        tables = [] if found[0].table is None else _winners_tables(found, winners == every)
        return cls(scores, numbers, splits, n_cuts, tables)

    def at(self, nodes: IntArray, features: IntArray) -> PackedSplits:
        """The split of each of `features` at the matching one of `nodes`. A feature of -1 has none."""
        has_split = features >= 0
        numbers = self.numbers[nodes, features] * has_split
        first = self.splits.first.take(numbers) if len(self.splits.first) else numbers
        return PackedSplits(first, has_split.astype(np.intp), self.splits.tests, self.splits.levels)

    def by_feature(self, values: IntArray) -> IntArray:
        """(nodes, features) from a value for each of `splits`. 0 where there is no split."""
        spread = np.zeros(self.scores.shape, np.intp)
        offered = self.scores > -np.inf
        spread[offered] = values[self.numbers[offered]]
        return spread


def _joined(arrays: list[np.ndarray]) -> np.ndarray:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _settle_rivals(
    found: Sequence[BestSplits], splits: PackedSplits, slack: FloatArray, numbers: IntArray, score_alone: Any
) -> None:
    """Write the number of each segment's winner to `numbers`.

    Splits with different numbers of branches are compared by the criterion's `score_alone`, if it has that.
    """
    scores = np.concatenate([part.scores for part in found])
    final_scores = scores
    if score_alone is not None:
        final_scores = np.concatenate([score_table(score_alone, part.table) for part in found if part.table])
    n_branches = splits.n_branches
    numbers[:] = -1
    for part, first in zip(found, offsets(np.array([len(part.nodes) for part in found])), strict=False):
        new = first + np.arange(len(part.nodes))
        old = numbers[part.nodes, part.features]
        is_alike = n_branches[new] == n_branches[old]
        challenge = np.where(is_alike, scores[new], final_scores[new])
        bar = np.where(is_alike, scores[old], final_scores[old])
        wins = (old < 0) | (challenge > bar + slack[part.nodes] + TIE * np.abs(bar))
        numbers[part.nodes, part.features] = np.where(wins, new, old)


def _winners_tables(found: Sequence[BestSplits], is_winner: BoolArray) -> list[tuple[IntArray, IntArray, SplitTable]]:
    tables = []
    start = 0
    for part in found:
        stop = start + len(part.nodes)
        if part.table is not None and is_winner[start:stop].any():
            kept = is_winner[start:stop].nonzero()[0]
            table = part.table if len(kept) == len(part.nodes) else part.table.take(kept)
            tables.append((part.nodes[kept], part.features[kept], table))
        start = stop
    return tables
