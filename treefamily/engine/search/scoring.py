"""Calling a criterion on tables of candidates, and finding the best candidate of each group."""

from collections.abc import Collection, Hashable, Iterator
from typing import Any, NoReturn

import attrs
import numpy as np

from ...tree.arrays import TIE, FloatArray, IntArray, filled
from ...tree.compiled import kernel
from ...views.claims import Policy
from ...views.rows import Rows
from ...views.table import AXIS_ADVICE, Parents, SplitTable, score_table

#: Two scores of one candidate that differ by this part of themselves, or of their scale, differ by more than rounding.
DISAGREEMENT = 1e-6
#: A score grows with the rows if each doubling of a table multiplies it by at least this.
#: It is below 2 for the sake of a test's `-ln p`, which only comes near that.
GROWTH = 1.5
#: How many times the rows of a table are repeated to see that. Sums cost nothing to repeat, and smoothing then fades.
SUM_REPEATS = 2 ** np.arange(4, 10)
ROW_REPEATS = np.array([1, 2])

NAN_ADVICE = (
    "The usual cause is 0 * log(0), 0 / 0 or an infinite impurity where a class is absent from a branch. Write "
    "scipy.special.xlogy(p, p) for p * log(p), and np.divide(a, b, out=np.zeros_like(a), where=b > 0) for a / b."
)


class RowsWanted(Exception):
    """A criterion has asked for side columns or rows without claiming `reads_rows`. The fit must start again."""


class SumsOnly:
    """The source of the tables of such a criterion. Their rows may be pooled, and they may lack its best cut."""

    @property
    def side_names(self) -> NoReturn:
        raise RowsWanted

    def side(self, name: Hashable) -> NoReturn:
        raise RowsWanted

    def rows(self, candidates: IntArray) -> NoReturn:
        raise RowsWanted


@attrs.define(eq=False)
class CheckedCriterion:
    """A criterion during one fit. It is put to two tests, on the first tables that allow them.

    Attributes:
        grows_with_rows: Whether its score is a total over the rows, as chi-square is, and not a figure for each unit of
            weight, as a gain is. None until that is known.
    """

    policy: Policy
    grows_with_rows: bool | None = attrs.Factory(lambda self: self.policy.claims.grows_with_rows, takes_self=True)
    _is_independent: bool = False

    def score(self, table: SplitTable, units: FloatArray) -> FloatArray:
        """`units` has the size of a typical score at each node."""
        if not self.policy.claims.reads_rows:
            table = SplitTable(table.branches, table.parents, SumsOnly())
        scores = score_table(self.policy.function, table)
        if not self._is_independent and len(table) > 1:
            self._check_independence(table, scores, units.max())
            self._is_independent = True
        if self.grows_with_rows is None:
            self._test_growth(table, scores)
        return scores

    def _check_independence(self, table: SplitTable, scores: FloatArray, scale: float) -> None:
        """Catch a sum or a max that runs over all candidates and yet leaves the right shape."""
        criterion = self.policy.function
        one = len(table) // 2
        alone = float(score_table(criterion, table.take(np.array([one])))[0])
        together = float(scores[one])
        if not abs(alone - together) > DISAGREEMENT * max(abs(together), scale):
            return
        draws_random_numbers = not np.array_equal(scores, score_table(criterion, table))
        if not draws_random_numbers:
            raise ValueError(
                f"the criterion {self.policy.name} fails the check of independence: a candidate scored "
                f"{alone:g} alone, but {together:g} beside others. {AXIS_ADVICE}"
            )

    def _test_growth(self, table: SplitTable, scores: FloatArray) -> None:
        """Double the candidate with the largest score, again and again."""
        sizes = np.where(np.isfinite(scores), np.abs(scores), 0.0)
        if not sizes.any():
            return
        repeats = ROW_REPEATS if self.policy.claims.reads_rows else SUM_REPEATS
        candidate = table.take(np.full(len(repeats), sizes.argmax()))
        grown = np.abs(score_table(self.policy.function, _Repeated(candidate, repeats).table()))
        if grown.any():
            self.grows_with_rows = bool(np.isfinite(grown).all() and (grown[1:] > GROWTH * grown[:-1]).all())


@attrs.frozen(eq=False)
class _Repeated:
    """Some candidates, each with all its rows repeated some times. It is the source of their table."""

    plain: SplitTable
    repeats: IntArray

    def table(self) -> SplitTable:
        parents = self.plain.parents
        factors = self.repeats[:, None]
        repeated = Parents(parents.known * factors, parents.missing * factors, parents.sizes, parents.layout)
        return SplitTable(self.plain.branches * factors[:, None], repeated, self)

    @property
    def side_names(self) -> Collection[Hashable]:
        return self.plain.source.side_names

    def side(self, name: Hashable) -> SplitTable:
        return _Repeated(self.plain.source.side(name), self.repeats).table()

    def rows(self, candidates: IntArray) -> Iterator[list[Rows]]:
        for candidate, branches in zip(candidates, self.plain.source.rows(candidates), strict=True):
            yield [rows[np.arange(len(rows)).repeat(self.repeats[candidate])] for rows in branches]


def nan_error(criterion_name: str, branches: FloatArray) -> ValueError:
    shown = np.array2string(branches, precision=4, separator=", ", threshold=40).replace("\n", "")
    return ValueError(f"the criterion {criterion_name} gave NaN for the branches {shown}. {NAN_ADVICE}")


class FirstBest:
    """The best candidate so far in each of several groups. Of those that tie, it is the first.

    Attributes:
        numbers: Its number in the order of all candidates seen, or -1.
    """

    def __init__(self, slack: FloatArray) -> None:
        self.slack = slack
        self.scores = filled(len(slack), -np.inf)
        self.numbers = filled(len(slack), -1, np.intp)
        self._n_seen = 0

    @classmethod
    def in_rows(cls, scores: FloatArray, slack: FloatArray) -> "FirstBest":
        """For (groups, candidates) scores without NaN. `numbers` count within each group."""
        n_groups, n_candidates = scores.shape
        best = cls(slack)
        best.update(scores.ravel(), np.arange(n_groups), filled(n_groups, n_candidates, np.intp))
        np.remainder(best.numbers, n_candidates, out=best.numbers, where=best.numbers >= 0)
        return best

    def update(self, scores: FloatArray, groups: IntArray, sizes: IntArray) -> int:
        """Go through `sizes` more candidates of each of `groups` in order. Return the position of a NaN, or else -1."""
        first_number = self._n_seen
        self._n_seen += len(scores)
        return _update(scores, groups, sizes, first_number, (self.slack, self.scores, self.numbers))


@kernel
def _update(
    scores: FloatArray, groups: IntArray, sizes: IntArray, first_number: int, state: tuple[Any, Any, Any]
) -> int:
    """A later candidate must lead by the slack, and by more than rounding."""
    slack, best, numbers = state
    first = 0
    for offset in range(len(groups)):
        group = np.uintp(groups[offset])
        top = best[group]
        number = numbers[group]
        margin = slack[group]
        bar = top + margin + TIE * abs(top) if number >= 0 else top
        for position in range(np.uintp(first), np.uintp(first + sizes[offset])):
            score = scores[position]
            if not score <= bar:
                if score != score:
                    return np.intp(position)  # type: ignore[return-value]
                top = score
                number = first_number + np.intp(position)
                bar = score + margin + TIE * abs(score)
        best[group] = top
        numbers[group] = number
        first += sizes[offset]
    return -1
