"""Accepting a table in any of the forms that people pass, and finding its columns."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .gathering import gather, is_dask
from .limits import MAX_SPARSE_CELLS, check_limit
from .wording import listing

_NULLABLE = {"int64": pd.Int64Dtype(), "uint64": pd.UInt64Dtype()}


def as_table(X: Any) -> pd.DataFrame | np.ndarray:
    """`X` as a DataFrame if its columns have names, and otherwise as a two-dimensional array."""
    if sparse.issparse(X):
        X = _dense(X)
    if isinstance(X, pd.Series):
        raise ValueError(
            "X is a single Series. Reshape your data: X.to_frame() for a column, X.to_frame().T for a row."
        )
    if not isinstance(X, pd.DataFrame | np.ndarray):
        X = _convert(X)
    if isinstance(X, pd.DataFrame):
        if not X.columns.is_unique:
            repeated = X.columns[X.columns.duplicated()].unique().tolist()
            raise ValueError(f"X has duplicate column names: {listing(repeated)}. Give each column its own name.")
        return X
    if X.dtype.names and X.ndim == 1:
        return pd.DataFrame(X)
    if X.ndim != 2:
        if not X.size:
            raise ValueError("X has no rows and no columns: it is empty.")
        raise ValueError(
            f"X must be a table of rows and columns, but has the shape {X.shape}. Reshape your data: "
            "X.reshape(-1, 1) for one column, or X.reshape(1, -1) for one row."
        )
    if isinstance(X, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(X), np.array(None), X.data.astype(object))
    return np.asarray(X)


def is_dask_frame(data: Any) -> bool:
    return is_dask(data) and hasattr(type(data), "columns") and data.ndim == 2


def _dense(matrix: Any) -> np.ndarray:
    fix = "A tree makes it dense. Use fewer columns; categories need no one-hot encoding."
    check_limit("cells in the sparse matrix X", math.prod(matrix.shape), MAX_SPARSE_CELLS, fix)
    return np.asarray(matrix.toarray())


def _convert(X: Any) -> pd.DataFrame | np.ndarray:
    if is_dask(X):
        return as_table(*gather(X))
    if hasattr(X, "to_pandas"):
        return as_table(to_pandas(X))
    if isinstance(X, Mapping):
        if all(np.ndim(value) == 0 for value in X.values()):
            return _records([X])
        try:
            return pd.DataFrame(dict(X))
        except ValueError as error:
            raise ValueError(f"X is a dict whose values are not the columns of one table: {error}.") from None
    if isinstance(X, list | tuple) and X:
        if all(isinstance(row, Mapping | pd.Series) for row in X):
            return _records(X)
        if all(isinstance(row, list | tuple | np.ndarray) for row in X):
            for number, row in enumerate(X):
                if len(row) != len(X[0]):
                    raise ValueError(f"row {number} of X has {len(row)} values, but row 0 has {len(X[0])}.")
        return np.array(X, dtype=object)  # each cell keeps its type; NumPy would turn numbers beside text into text
    array = np.asarray(X)
    if not array.ndim:
        found = repr(X) if X is None or isinstance(X, str) else f"a {type(X).__name__}"
        raise ValueError(f"X must be a table (a DataFrame, an array or a list of rows), but is {found}.")
    return array


def to_pandas(data: Any) -> Any:
    """Another library's table or column as pandas'. Arrow would round large integers beside a null to doubles."""
    if type(data).__module__.partition(".")[0] in ("polars", "pyarrow"):
        return data.to_pandas(types_mapper=lambda arrow_type: _NULLABLE.get(str(arrow_type)))
    return data.to_pandas()


def _records(rows: Sequence[Mapping[Any, Any]]) -> pd.DataFrame:
    return pd.DataFrame([dict(row) for row in rows], dtype=object)
