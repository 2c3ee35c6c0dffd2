"""Testing a criterion for the properties that the builder relies on."""

import contextlib
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NoReturn, get_args

import attrs
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..data.labels import check_side
from ..engine.search.scoring import NAN_ADVICE, RowsWanted, SumsOnly
from ..estimators.cart import CARTClassifier, CARTRegressor
from ..policies.criteria.entropies import Tsallis
from ..policies.criteria.from_rows import FromRows
from ..policies.criteria.impurity import ImpurityDecrease, squared_error
from ..policies.criteria.names import get_criterion
from ..policies.settings import check_flag, check_number
from ..recipe import Criterion
from ..tree.arrays import BoolArray, FloatArray
from ..tree.schema import Task
from ..views.claims import Claims, method, name_of
from ..views.rows import UnknownSideError
from ..views.table import AXIS_ADVICE, SplitTable, score_table
from .candidates import N_CANDIDATES, Candidates, Population, subgroups

#: The numbers of branches and classes to try. Every criterion must score the first; it may refuse the others.
SHAPES = ((2, 2), (2, 3), (3, 2), (4, 5))
#: Scores that differ by less than this part of the largest one are the same but for rounding.
SAME = 1e-9
#: Concavity can fail in a small corner, so it is tried on this many candidates.
N_FOR_CONCAVITY = 1009
#: Sorting is tried against all subsets of this many categories.
N_CATEGORIES = 5
MADE_UP = "made-up feature "
NOT_CONCAVE = "Leave out concave=True: the search is then slower, but finds the best split."


def check_criterion(criterion: Criterion | str, side: Any = None, *, classes: ArrayLike | None = None) -> None:
    """Try a criterion on made-up splits, and raise a `ValueError` that names the first property that it lacks.

    The properties are: one score for each candidate (shape); leaving the table alone (read-only); finiteness, also on
    pure and empty branches; the same score each time (repeatability) and whatever else is in the table
    (independence); the same score for any order of the branches (symmetry); and what it declares. If it passes the
    check of concavity without declaring that, a printed line says so.

    A criterion is tried on the task that it declares. If it declares none, it is tried on classes, or on numbers if
    it can only read those. It may refuse more than two branches or classes by raising a `ValueError`. It may rule a
    split out with `-np.inf`.

    Args:
        criterion: A criterion, or the name of one.
        side: The names of the side columns that it reads, which get values of 0 and 1. Or the columns themselves.
        classes: The labels, if it needs other ones than 0, 1, ...
    """
    found = get_criterion(criterion)
    _check_declarations(found)
    population = _population(found, side, classes)
    shapes = SHAPES if population.classes is None else [(n, len(population.classes)) for n in (2, 3, 4)]
    widths = []
    for n_branches, n_classes in shapes:
        trial = _Trial(found, Candidates.random(population, n_branches, n_classes))
        if (n_branches, n_classes) != shapes[0] and trial.is_refused():
            continue
        trial.check_read_only()
        trial.check_finiteness()
        trial.check_independence()
        trial.check_symmetry()
        if n_branches == 2 and not trial.reads_beyond_target:
            widths.append(n_classes)
        if Claims.of(found).entropy_order:
            trial.check_entropy_order()
    if Claims.of(found).concave:
        _check_concavity(found, population, widths)
    if method(found, "rank"):
        _check_rank(found, population)
    if widths and not Claims.of(found).concave and not isinstance(criterion, str):
        _suggest_concave(found, population, widths)


def _fail(criterion: Criterion, lacking: str, problem: object) -> NoReturn:
    raise ValueError(f"{name_of(criterion)} fails the check of {lacking}: {problem}")


def _check_declarations(criterion: Criterion) -> None:
    try:
        check_flag("concave", Claims.of(criterion).concave)
        check_number("tolerance", Claims.of(criterion).tolerance, 0)
        check_number("entropy_order", Claims.of(criterion).entropy_order or 0, 0)
    except ValueError as error:
        _fail(criterion, "declarations", error)
    task = Claims.of(criterion).task
    if task not in (None, *get_args(Task)):
        _fail(criterion, "declarations", f'task must be "classification", "regression" or None, got {task!r}.')


def _population(criterion: Criterion, side: Any, classes: ArrayLike | None) -> Population:
    """For the task that the criterion declares, or else the first on which it runs."""
    if isinstance(side, pd.DataFrame | Mapping):
        n_rows = max((len(side[name]) for name in side), default=0)
        columns = check_side(side, np.empty((n_rows, 0)), np.resize(np.arange(n_rows), max(n_rows, 2)))
    else:
        columns = subgroups([] if side is None else [side] if isinstance(side, str) else side)
    labels = None if classes is None else np.unique(np.asarray(classes))
    if labels is not None and len(labels) < 2:
        raise ValueError(f"classes must list two labels or more, got {classes!r}.")
    declared: Any = Claims.of(criterion).task or (labels is not None and "classification")
    populations = [Population(task, labels, columns) for task in ([declared] if declared else get_args(Task))]
    for population in populations:
        error = _Trial(criterion, Candidates.random(population, 2, 2 if labels is None else len(labels))).error()
        if isinstance(error, UnknownSideError):
            raise ValueError(
                f"{name_of(criterion)} reads the side column {error.args[0]!r}. Name each that it reads, as in "
                f"check_criterion(criterion, side={[*columns, error.args[0]]})."
            )
        if error is None:
            return population
    return populations[0]


def _check_concavity(criterion: Criterion, population: Population, widths: list[int]) -> None:
    """With each of these numbers of classes."""
    for n_classes in widths:
        cuts = _Trial(criterion, Candidates.random(population, 2, n_classes, N_FOR_CONCAVITY))
        if population.task == "classification":
            cuts.check_convexity()
        if n_classes == 2:
            _Trial(criterion, Candidates.random(population, N_CATEGORIES, 2)).check_sorting()
        if population.task == "regression":
            cuts.check_means_alone()
            cuts.check_convexity()


def _suggest_concave(criterion: Criterion, population: Population, widths: list[int]) -> None:
    with contextlib.suppress(ValueError):
        _check_concavity(criterion, population, widths)
        how = "Pass concave=True" if isinstance(criterion, ImpurityDecrease) else "Declare concave=True"
        print(f"{name_of(criterion)} also passes the check of concavity. {how} for a much faster search.")


def _check_rank(criterion: Criterion, population: Population) -> None:
    """The builder checks what a second stage returns, so a small fit is the test."""
    rows = np.random.default_rng(0).integers(0, 4, (40, 4))
    labels = population.labels(2)
    side = {name: np.resize(own, len(rows)) for name, own in population.side.items()}
    estimator = CARTClassifier if population.task == "classification" else CARTRegressor
    X = pd.DataFrame(rows[:, 1:]).add_prefix(MADE_UP)
    try:
        estimator(criterion=criterion, min_gain=-np.inf).fit(X, labels[rows[:, 0] % len(labels)], side=side)
    except (ValueError, LookupError) as error:
        if MADE_UP not in str(error):
            _fail(criterion, "its second stage", f"on {X.shape[1]} made-up features, {error}")
        print(f"The second stage of {name_of(criterion)} needs your own features' names, so try it in a fit.")


@attrs.frozen
class _Trial:
    """A criterion and the candidates of one shape."""

    criterion: Criterion
    candidates: Candidates

    def error(self, divide: Any = "ignore") -> Exception | None:
        """What the criterion raises for these candidates, if anything."""
        try:
            with np.errstate(all="ignore", divide=divide):
                self.criterion(self.candidates.table())
        except Exception as error:
            return error
        return None

    @property
    def reads_beyond_target(self) -> bool:
        try:
            self._score(attrs.evolve(self.candidates.take(slice(1)).table(), source=SumsOnly()), "shape")
        except RowsWanted:
            return True
        return False

    def is_refused(self) -> bool:
        """NumPy's complaint about arrays that do not match is a `ValueError` too, but a slip and no refusal."""
        error = self.error()
        return isinstance(error, ValueError | NotImplementedError) and "broadcast" not in str(error)

    def score(self, candidates: Candidates, lacking: str) -> FloatArray:
        return self._score(candidates.table(), lacking).copy()

    def _score(self, table: SplitTable, lacking: str) -> FloatArray:
        try:
            return score_table(self.criterion, table)
        except (ValueError, TypeError, LookupError, ArithmeticError) as error:
            unknown_label = isinstance(error, KeyError) or "is not in" in str(error)
            advice = ". If it looks up labels, pass them as classes=[...]." if unknown_label else ""
            _fail(self.criterion, lacking, f"on branches of the shape {table.branches.shape}, {error}{advice}")

    def check_read_only(self) -> None:
        """As the first call, it is also the test of the result's shape."""
        table = self.candidates.table()
        fresh = self.candidates.table()
        self._score(table, "shape")
        for name in ("branches", "weights"):
            if not np.array_equal(getattr(table, name), getattr(fresh, name)):
                problem = f"it wrote to table.{name}. Make a new array: write a = a / b, and not a /= b."
                _fail(self.criterion, "a read-only table", problem)

    def check_finiteness(self) -> None:
        reads_more = self.reads_beyond_target
        for case, candidates in {"ordinary branches": self.candidates, **self.candidates.extremes()}.items():
            if isinstance(self.criterion, FromRows) and not candidates.branches[:, 0].any():
                continue  # a fit never gives it a branch without rows
            scores = self.score(candidates, f"finiteness with {case}")
            # Minus infinity rules a split out, unless it comes from log(0) or 1 / 0, or leaves no ordinary split.
            has_some = candidates is not self.candidates or np.isfinite(scores).any()
            is_meant = reads_more or (has_some and _Trial(self.criterion, candidates).error(divide="raise") is None)
            # A side column may be one that is never 0, so dividing by it is no fault.
            allowed = np.isinf(scores) if candidates.absent else (scores == -np.inf) & is_meant
            for bad in _first(~np.isfinite(scores) & ~allowed):
                advice = NAN_ADVICE if candidates.task == "classification" else "A variance or a weight can be 0."
                shown = "NaN" if np.isnan(scores[bad]) else str(scores[bad])
                shown = "inf or NaN" if hasattr(self.criterion, "impurity") else shown  # it turns the one to the other
                _fail(self.criterion, "finiteness", f"it gave {shown} for {case}, {candidates.show(bad)}. {advice}")

    def check_independence(self) -> None:
        candidates = self.candidates
        scores = self.score(candidates, "independence")
        if _differ(scores, self.score(candidates, "repeatability")).any():
            problem = "the same table got other scores the second time. Keep no state, and draw no random numbers."
            _fail(self.criterion, "repeatability", problem)
        singles = (candidates.take(slice(number, number + 1)) for number in range(N_CANDIDATES))
        alone = np.concatenate([self.score(single, "shape") for single in singles])
        for bad in _first(_differ(scores, alone)):
            problem = (
                f"{candidates.show(bad)} scored {alone[bad]:g} alone, but {scores[bad]:g} beside other candidates."
            )
            _fail(self.criterion, "independence", f"{problem} {AXIS_ADVICE} The first axis is that of the candidates.")

    def check_symmetry(self) -> None:
        candidates = self.candidates
        scores = self.score(candidates, "symmetry")
        order = np.arange(candidates.branches.shape[1])
        # A swap and a rotation together reach every order.
        for new_order in ([1, 0, *order[2:]], np.roll(order, 1)):
            reordered = candidates.with_branches(candidates.branches[:, new_order])
            others = self.score(reordered, "symmetry")
            for bad in _first(_differ(scores, others)):
                problem = (
                    f"{candidates.show(bad)} scored {scores[bad]:g}, but the same branches as {reordered.show(bad)} "
                    f"scored {others[bad]:g}. Treat all branches alike, as a sum or a max over axis 1 does. If it is "
                    "only for two branches, raise a ValueError for more."
                )
                _fail(self.criterion, "symmetry", problem)

    def check_entropy_order(self) -> None:
        order = Claims.of(self.criterion).entropy_order or 1.0
        candidates = self.candidates
        like = Tsallis(order) if candidates.task == "classification" else squared_error
        scores = self.score(candidates, "entropy_order")
        expected = like(candidates.table())
        factor = scores[expected.argmax()] / expected.max()
        if not factor > 0 or _differ(scores, factor * expected).any():
            problem = (
                f"its scores are no positive multiple of those of {name_of(like)}, which are scaled by the known share "
                "where values are missing. Leave out entropy_order."
            )
            _fail(self.criterion, "entropy_order", problem)

    def check_convexity(self) -> None:
        """As rows move from one branch to the other, the score must not bulge above the line between its ends."""
        candidates = self.candidates
        start = self.candidates.branches
        for moved in candidates.moves():
            steps = [candidates.with_branches(start + t * np.stack([moved, -moved], axis=1)) for t in (0, 0.5, 1)]
            first, middle, last = (self.score(step, "concavity") for step in steps)
            chord = (first + last) / 2
            for bad in _first((middle > chord) & _differ(middle, chord)):
                problem = (
                    f"{steps[1].show(bad)} scored {middle[bad]:g}, more than the mean {chord[bad]:g} of the splits on "
                    f"either side, {steps[0].show(bad)} and {steps[2].show(bad)}. The search skips many cuts, such "
                    f"as those inside a run of one class, so it could miss the best. {NOT_CONCAVE}"
                )
                _fail(self.criterion, "concavity", problem)

    def check_means_alone(self) -> None:
        """For numbers the search picks its cuts by the branches' weights and means, so nothing else may count."""
        candidates = self.candidates
        shifted = self.candidates.with_spread_shifted()
        scores = self.score(candidates, "concavity")
        others = self.score(shifted, "concavity")
        for bad in _first(_differ(scores, others)):
            problem = (
                f"{candidates.show(bad)} scored {scores[bad]:g}, but {shifted.show(bad)} scored {others[bad]:g}, "
                f"though its branches have the same weights and means. The search skips cuts by those. {NOT_CONCAVE}"
            )
            _fail(self.criterion, "concavity", problem)

    def check_sorting(self) -> None:
        """Take the branches as categories. Sorted by class share or by mean, a prefix must be the best subset."""
        candidates = self.candidates
        sums = candidates.branches
        order = (sums[..., 1] / sums[..., 0]).argsort(axis=1)
        sums = np.take_along_axis(sums, order[..., None], axis=1)
        best, best_prefix = np.full((2, len(sums)), -np.inf)
        for sides in list(product((0, 1), repeat=N_CATEGORIES))[1 : 2 ** (N_CATEGORIES - 1)]:
            scores = self.score(candidates.with_branches(np.eye(2)[:, sides] @ sums), "concavity")
            best = np.maximum(best, scores)
            if list(sides) == sorted(sides):
                best_prefix = np.maximum(best_prefix, scores)
        for bad in _first(_differ(best, best_prefix)):
            problem = (
                f"the best two subsets of the categories {candidates.show(bad)} score {best[bad]:g}, but sorting the "
                f"categories, as the search would, finds only {best_prefix[bad]:g}. {NOT_CONCAVE}"
            )
            _fail(self.criterion, "concavity", problem)


def _differ(scores: FloatArray, others: FloatArray) -> BoolArray:
    return ~np.isclose(scores, others, rtol=0, atol=SAME * np.abs(scores).max(initial=0, where=np.isfinite(scores)))


def _first(failures: BoolArray) -> Iterator[int]:
    """The position of the first failure, if there is one."""
    return iter(failures.nonzero()[0][:1].tolist())
