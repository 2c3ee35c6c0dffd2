"""The folds that every model of a comparison is trained and tested on."""

import warnings
from collections.abc import Iterable
from operator import itemgetter
from typing import Any

import attrs
import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, check_cv
from sklearn.utils import check_random_state

from ....data.wording import advice, counted, listing, option
from ....policies.settings import check_number
from ....tree.arrays import IntArray
from .data import StudyData

DEFAULT_REPEATS = 3
#: A target of more whole numbers than this, some of them rare, is probably a quantity.
MANY_CLASSES = 20

#: The training rows and the test rows of each fold.
Splits = list[tuple[IntArray, IntArray]]


@attrs.frozen(eq=False)
class Fold:
    """The rows to train on and to test on. `repeat` and `number` count from 0."""

    repeat: int
    number: int
    train: IntArray
    test: IntArray


def make_folds(
    data: StudyData, cv: Any, repeats: int | None, random_state: Any, needs_two_rows: bool
) -> tuple[list[Fold], str]:
    """The folds, and a description of them. `needs_two_rows` is for a score that one number leaves undefined."""
    if len(data) < 2:
        raise ValueError(f"{advice('X', 'the table')} has only one row, so it cannot be divided into folds.")
    if repeats is not None:
        check_number("repeats", repeats, 1, whole=True)
    if isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        check_number("cv", cv, 2, whole=True)
        return _deal(data, _possible_folds(data, int(cv), needs_two_rows), repeats or DEFAULT_REPEATS, random_state)
    if repeats not in (None, 1):
        warnings.warn(f"repeats={repeats} is ignored, since cv gives the folds. Use a repeated splitter.", stacklevel=2)
    splits = _checked(_split(check_cv(cv), np.arange(len(data), dtype=np.int32), data.X, data.y, data.groups))
    per_repeat = len(splits) // getattr(cv, "n_repeats", 1)
    _warn_of_rare_classes(data, getattr(cv, "n_splits", per_repeat) if "Stratified" in type(cv).__name__ else 2)
    source = f"from {type(cv).__name__}" if hasattr(cv, "split") else "as given"
    folds = [Fold(*divmod(position, per_repeat), *split) for position, split in enumerate(splits)]
    return folds, f"{counted(len(folds), 'fold')} {source}"


def _deal(data: StudyData, n_folds: int, repeats: int, random_state: Any) -> tuple[list[Fold], str]:
    """The folds of scikit-learn's repeated splitters for the same seed, and their like for groups."""
    stratified = data.classes is not None
    grouped = data.groups is not None
    _warn_of_rare_classes(data, n_folds)
    if isinstance(random_state, np.random.Generator):
        random_state = np.random.RandomState(random_state.bit_generator)
    elif random_state is not None and not isinstance(random_state, np.random.RandomState):
        check_number("random_state", random_state, 0, 2**32 - 1, whole=True)
    generator = check_random_state(random_state)
    if n_folds == (len(data) if data.groups is None else len(set(data.groups))):
        repeats = 1  # every repeat would have the same folds, and the test would count them as new evidence
    rows = np.arange(len(data), dtype=np.int32)
    folds = [
        Fold(repeat, number, *split)
        for repeat in range(repeats)
        for number, split in enumerate(_checked(divide(data, rows, n_folds, generator)))
    ]
    times = f", repeated {repeats} times" if repeats > 1 else ""
    kind = "stratified folds" if stratified else "folds"
    of_groups = " of whole groups" if grouped else ""
    return folds, f"{n_folds} {kind}{of_groups}{times}"


def divide(data: StudyData, rows: IntArray, n_folds: int, generator: np.random.RandomState | None) -> Splits:
    """Some rows in folds, as scikit-learn's splitter for such data makes them. With a generator they are shuffled."""
    y = data.encoded[rows]
    if data.classes is not None and data.groups is None:
        numbers = _stratified_numbers(y, n_folds, generator)
        return [(rows[numbers != number], rows[numbers == number]) for number in range(n_folds)]
    kind = KFold if data.groups is None else GroupKFold if data.classes is None else StratifiedGroupKFold
    splitter = kind(n_folds, shuffle=generator is not None, random_state=generator)
    return _split(splitter, rows, rows, y, None if data.groups is None else data.groups[rows])


def _stratified_numbers(y: IntArray, n_folds: int, generator: np.random.RandomState | None) -> IntArray:
    """Each row's fold under `StratifiedKFold`, whose checks of its arguments take longer than a small table's trees.

    The classes, in the order in which they first occur, are dealt round the folds like cards.
    """
    numbers = np.empty(len(y), np.intp)
    n_dealt = 0
    for label in pd.unique(y):
        members = np.flatnonzero(y == label)
        own = np.sort(np.arange(n_dealt, n_dealt + len(members)) % n_folds)
        if generator is not None:
            generator.shuffle(own)
        numbers[members] = own
        n_dealt += len(members)
    return numbers


def count_possible_folds(data: StudyData, rows: IntArray, needs_two_rows: bool) -> tuple[int, str]:
    """The most folds that some rows can be divided into, and why there are no more."""
    if data.classes is None:
        few_rows = f"{advice('X', 'the table')} has only {len(rows)} rows"
        limits = [(len(rows) // 2, f"{few_rows}, and a fold needs two") if needs_two_rows else (len(rows), few_rows)]
    else:
        largest = int(np.bincount(data.encoded[rows]).max())
        limits = [(largest, f"the largest class of {advice('y', 'the target')} has only {counted(largest, 'row')}")]
    if data.groups is not None:
        n_groups = len(set(data.groups[rows]))
        limits.append((n_groups, f"groups has only {n_groups} distinct values"))
    return min(limits, key=itemgetter(0))


def _possible_folds(data: StudyData, wanted: int, needs_two_rows: bool) -> int:
    limit, cause = count_possible_folds(data, np.arange(len(data)), needs_two_rows)
    if limit < 2:
        raise ValueError(f"the data cannot be divided into folds: {cause}.{_quantity_advice(data)}")
    if limit < wanted:
        warnings.warn(f"{cause}, so {limit} folds are used in place of {wanted}.", stacklevel=2)
    return min(wanted, limit)


def _warn_of_rare_classes(data: StudyData, n_folds: int) -> None:
    if data.classes is None:
        return
    counts = np.bincount(data.encoded)
    if len(counts) == 1:
        warnings.warn(
            f"{advice('y', 'the target')} holds only the class {listing(data.classes.tolist())}: nothing to learn.",
            stacklevel=2,
        )
    rare = [(label, n) for label, n in zip(data.classes.tolist(), counts, strict=True) if n < n_folds]
    if rare:
        named = ", ".join(f"{label!r} has {counted(n, 'row')}" for label, n in rare[:5])
        more = f" (and so on for {len(rare) - 5} more)" if len(rare) > 5 else ""
        fix = f"Lower {option('cv')}, or merge rare classes." if counts.min() > 1 else "Merge or drop rare classes."
        warnings.warn(
            f"class {named}{more}: too rare to be tested in every fold.{_quantity_advice(data) or ' ' + fix}",
            stacklevel=2,
        )


def _quantity_advice(data: StudyData) -> str:
    classes = data.classes
    if classes is None or classes.dtype.kind not in "iuf" or len(classes) <= MANY_CLASSES:
        return ""
    return advice(" If y is a quantity, pass model=CARTRegressor().", " If it is a quantity, pass --task regression.")


def _split(splitter: Any, rows: IntArray, X: Any, y: Any, groups: Any) -> Splits:
    with warnings.catch_warnings():
        # Our own warning names the classes.
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        return [(rows[train], rows[test]) for train, test in splitter.split(X, y, groups)]


def _checked(splits: Splits) -> Splits:
    if not splits:
        raise ValueError("cv gives no folds. A generator of folds can be used only once; pass a list of them.")
    for position, (train, test) in enumerate(splits):
        if not len(train) or not len(test):
            raise ValueError(f"fold {position} of cv has no {'test' if len(train) else 'training'} rows. Use fewer.")
    return splits
