"""The target, the sample weights, side columns and groups: checking them and encoding them."""

import math
import numbers
import warnings
from collections.abc import Hashable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import DataConversionWarning

from ..tree.arrays import FloatArray, IntArray
from .columns import factorize, sort_of, sorts_in
from .gathering import gather, is_dask
from .limits import MAX_CLASSES, MAX_TARGET, MAX_WEIGHT, check_limit
from .wording import advice

#: Labels look like a quantity or an identifier if there are more classes than this, and than half of the rows.
MANY_CLASSES = 100
#: Weights sum to 1 if they come this close, as shares in single precision do.
SHARES_SLACK = 1e-6


def as_column(values: Any, argument: str, table: pd.DataFrame | np.ndarray) -> np.ndarray:
    """`y` or `sample_weight` as an array with one value for each row of `table`."""
    if isinstance(values, str):
        raise ValueError(
            f"{argument} must hold a value for each row, but is {values!r}. "
            f"If that is a column, pass X[{values!r}] and drop it from X."
        )
    values = gather(table, values)[1] if is_dask(values) else values
    if isinstance(values, pd.Series | pd.DataFrame):
        _check_index(values.index, argument, table)
    elif hasattr(values, "to_pandas"):
        values = values.to_pandas()
    array = _as_array(values)
    if array.ndim == 2 and array.shape[1] == 1 and argument == "y":
        message = "A column-vector y was passed when a 1d array was expected. Pass a Series, or y.ravel()."
        warnings.warn(message, DataConversionWarning, stacklevel=2)
        array = np.asarray(array)[:, 0]
    if array.ndim != 1:
        raise ValueError(f"{argument} should be a 1d array with a value for each row, but has the shape {array.shape}.")
    if len(array) != len(table):
        raise ValueError(f"X has {len(table):,} rows, but {argument} has {len(array):,} values.")
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {argument} holds complex numbers.")
    return array


def _as_array(values: Any) -> np.ndarray:
    if isinstance(values, pd.Series):
        return values.to_numpy()
    if isinstance(values, np.ma.MaskedArray):
        return np.where(values.mask, np.array(None), values.data) if np.ma.is_masked(values) else values.data
    if isinstance(values, list | tuple):
        cells = np.array(values, dtype=object)
        kinds = set(map(type, cells.flat))
        if len(kinds) != 1 or sort_of(kinds.pop()) == "other":
            return cells  # NumPy would turn 1 and "1", or 1 and True, into the same thing
    return np.asarray(values)


def _check_index(index: pd.Index, argument: str, table: pd.DataFrame | np.ndarray) -> None:
    if not isinstance(table, pd.DataFrame) or len(index) != len(table) or index.equals(table.index):
        return
    if index.isin(table.index).all() and table.index.isin(index).all():
        raise ValueError(
            f"{argument} has the index of X in another order. Pass {argument}.loc[X.index] to pair them by index, "
            f"or {argument}.to_numpy() to pair them by position."
        )
    warnings.warn(f"X and {argument} have different indexes; their rows are paired by position.", stacklevel=2)


def read_weights(sample_weight: Any, table: pd.DataFrame | np.ndarray) -> FloatArray:
    if sample_weight is None:
        return np.ones(len(table))
    if isinstance(sample_weight, numbers.Real):
        sample_weight = np.full(len(table), sample_weight)
    column = as_column(sample_weight, "sample_weight", table)
    weights = _as_numbers(column, "sample_weight", "Convert it to numbers.")
    bad = ~(np.isfinite(weights) & (weights >= 0))
    if bad.any():
        row = int(bad.argmax())
        raise ValueError(f"sample_weight must be finite and not negative, but row {row} has {weights[row]}.")
    return weights


def check_weights(sample_weight: Any, table: pd.DataFrame | np.ndarray) -> FloatArray:
    weights = read_weights(sample_weight, table)
    if sample_weight is None:
        return weights
    if not weights.any():
        raise ValueError("sample_weight is zero for every row. At least one weight must be above zero.")
    if not 1 / MAX_WEIGHT <= weights.max() <= MAX_WEIGHT:
        raise ValueError(
            f"the largest sample_weight must be from {1 / MAX_WEIGHT:g} to {MAX_WEIGHT:g}, but is {weights.max():g}. "
            "Divide the weights by it."
        )
    return weights


def as_row_counts(weights: FloatArray) -> FloatArray:
    """Weights that sum to 1 are shares of the rows, and are scaled until those above 0 have a mean of 1."""
    unit = weight_of_one_row(weights.sum(), (weights > 0).sum(), weights.max())
    return weights if unit == 1 else weights / unit


def weight_of_one_row(total: float, n_rows: int, heaviest: float) -> float:
    """What `as_row_counts` divides by, given the sum, the number and the largest of the weights above 0."""
    if abs(total - 1) > SHARES_SLACK:
        return 1.0
    mean = total / n_rows
    return heaviest if math.isclose(mean, heaviest, rel_tol=1e-12) else mean  # equal shares become exactly 1


def check_side(side: Any, table: pd.DataFrame | np.ndarray, rows: IntArray) -> dict[Hashable, FloatArray]:
    """The side columns, cut to these rows."""
    side = side.compute() if is_dask(side) else side
    side = side.to_pandas() if hasattr(side, "to_pandas") else {} if side is None else side
    if not isinstance(side, pd.DataFrame | Mapping):
        raise ValueError(
            f'side must be a DataFrame or a dict, as in side={{"treated": values}}; got a {type(side).__name__}.'
        )
    columns = {}
    for name, values in side.items():
        argument = f"the side column {name!r}"
        if name in columns:
            raise ValueError(f"side has two columns named {name!r}. Give each its own name.")
        if np.ndim(values) == 1 and len(values) != len(table):
            raise ValueError(
                f"X has {len(table):,} rows, but {argument} has {len(values):,} values. Give it one for each row. "
                "In cross-validation pass side as a DataFrame, which scikit-learn cuts into folds, and not as a dict."
            )
        advice = "Make a 0/1 column for each group, as pandas.get_dummies does."
        if isinstance(values, pd.Series):
            _check_index(values.index, f"side[{name!r}]", table)
            values = values.to_numpy()
        columns[name] = column = _as_numbers(as_column(values, argument, table), argument, advice)[rows]
        bad = ~np.isfinite(column)
        if bad.any():
            found = "NaN" if np.isnan(column[bad][0]) else "infinity"
            raise ValueError(
                f"{argument} must be finite, but row {rows[bad][0]} has {found}. Fill it in, or drop the row."
            )
    return columns


def _as_numbers(column: np.ndarray, argument: str, advice: str) -> FloatArray:
    if column.dtype.kind not in "biuf":
        missing = pd.isna(column)
        for row in (~missing).nonzero()[0]:
            cell = column[row]
            if sort_of(type(cell)) not in ("number", "boolean"):
                found = str(cell) if isinstance(cell, str) else cell
                raise ValueError(f"{argument} must hold numbers, but row {row} holds {found!r}. {advice}")
        column = np.where(missing, np.nan, column.astype(object))
    try:
        return column.astype(np.float64)
    except OverflowError:
        raise ValueError(f"{argument} holds a number too large for double precision. Rescale it.") from None


def check_complete(y: np.ndarray) -> None:
    if y.dtype.kind in "biu":
        return
    missing = pd.isna(y)
    if missing.any():
        raise ValueError(
            f"y is missing (NaN) in {missing.sum():,} of {len(y):,} rows, first at position {missing.argmax()}. "
            "Drop those rows, for example with X[y.notna()] and y.dropna()."
        )


def encode_classes(y: np.ndarray, declared: bool, n_rows: int = 0) -> tuple[np.ndarray, IntArray]:
    """The sorted classes, and each label's position among them. `declared` says that `y` came as categories.

    `n_rows` is the number of rows that `y` stands for, if it does not have a label for each.
    """
    if y.dtype.kind in "OmM":
        column = pd.Series(y, dtype=object if y.dtype == object else None).astype(object)
        sorts = sorts_in(column)
        if len(sorts) > 1:
            raise ValueError(f"y mixes labels of different types ({', '.join(sorted(sorts))}). Use one type.")
        codes, found = factorize(column, sorts, "y")
        classes = pd.Series(found, dtype=None if sorts <= {"number", "boolean"} else object).to_numpy()
    else:
        classes, codes = np.unique(y, return_inverse=True)
    fractional = classes[(classes != classes.round()) | np.isinf(classes)] if classes.dtype.kind == "f" else []
    if len(fractional) and not declared:
        raise ValueError(
            f"Unknown label type: continuous. y holds numbers such as {fractional[0]}, not classes. "
            "Use CARTRegressor, or y.astype('category') if they are classes."
        )
    name = advice("y", "the target")
    fix = advice("use CARTRegressor", "pass --task regression")
    check_limit(f"classes in {name}", len(classes), MAX_CLASSES, f"If {name} is a quantity, {fix}.")
    n_rows = n_rows or len(y)
    if not declared and len(classes) > max(MANY_CLASSES, n_rows / 2):
        warnings.warn(
            f"{name} has {len(classes):,} classes in {n_rows:,} rows. If it is a quantity, {fix}.", stacklevel=2
        )
    return classes, codes.astype(np.int32)


def classes_among(y: np.ndarray, weighed: np.ndarray, declared: bool) -> np.ndarray:
    """The classes of all rows. If the rows of no weight hold what is no label, just the `weighed` classes."""
    with warnings.catch_warnings(action="ignore"), suppress(ValueError):
        return encode_classes(y[~pd.isna(y)], declared)[0]
    return weighed


def encode_numbers(y: np.ndarray) -> FloatArray:
    values = _as_numbers(y, "y", "For classes, use a classifier.")
    largest = np.abs(values).max()
    if largest > MAX_TARGET:
        raise ValueError(f"y holds infinity or a value too large to square ({largest}). Rescale y, or drop the row.")
    if 0 < largest < 1 / MAX_TARGET:
        raise ValueError(f"y holds only values too small to square (up to {largest}). Rescale y.")
    return values


def encode_groups(groups: np.ndarray) -> IntArray:
    """A number for each row's group, which does not depend on the order of the rows."""
    codes, _ = pd.factorize(groups, sort=True)
    if (codes < 0).any():
        raise ValueError(f"groups is missing in {(codes < 0).sum():,} rows. Give each of them a group of its own.")
    return codes
