"""One column: deciding what kind it is, and encoding its values as doubles."""

import datetime
import decimal
import numbers
import warnings
from collections.abc import Hashable
from typing import Any, cast

import numpy as np
import pandas as pd

from ..tree.arrays import FloatArray
from ..tree.routing import UNSEEN
from ..tree.schema import Feature, Kind, as_moment
from .iso_dates import read_dates
from .unseen import are_held_out, check_precision, check_spelling, warn_of_unseen
from .wording import advice

#: Up to here a double holds every integer.
EXACT_INTEGERS = 2**53

_SORTS: tuple[tuple[str, Any], ...] = (
    ("boolean", (bool, np.bool_)),
    ("duration", (datetime.timedelta, np.timedelta64)),  # before numbers, since NumPy's durations are integers
    ("number", (numbers.Real, decimal.Decimal)),
    ("date", (datetime.date, np.datetime64)),
    ("text", (str, bytes)),
)
_DTYPE_SORTS = {"b": "boolean", "i": "number", "u": "number", "f": "number", "M": "date", "m": "duration"}
_QUANTITIES = ({"number"}, {"date"}, {"duration"})
_WORDS = {"number": ("numeric", "a number"), "date": ("a date", "a date"), "duration": ("a duration", "a duration")}


def sort_of(kind: type) -> str:
    return next((sort for sort, members in _SORTS if issubclass(kind, members)), "other")


def sorts_in(column: pd.Series) -> set[str]:
    """The sorts of value (number, text, boolean, date, duration, other) that the column holds."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return sorts_in(pd.Series(_without_unused_levels(column).cat.categories))
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: column {column.name!r} holds complex numbers.")
    if column.dtype.kind in _DTYPE_SORTS:
        return {_DTYPE_SORTS[column.dtype.kind]} if column.notna().any() else set()
    if isinstance(column.dtype, pd.StringDtype):
        return {"text"} if column.notna().any() else set()
    return {sort_of(kind) for kind in set(map(type, column.dropna().to_numpy(object)))}


def _without_unused_levels(column: pd.Series) -> pd.Series:
    """A category column with only the levels that it holds, in a time that does not grow with the others."""
    codes, used = pd.factorize(column.cat.codes.to_numpy(), sort=True)
    has_gaps = int(len(used) > 0 and used[0] < 0)
    levels = pd.Categorical.from_codes(codes - has_gaps, column.cat.categories.take(used[has_gaps:]))
    return pd.Series(levels, column.index, name=column.name)


def _ordinary(column: pd.Series) -> pd.Series:
    """The column with a rare dtype replaced by the common one that means the same."""
    dtype = column.dtype
    if isinstance(dtype, np.dtype):
        return column if dtype.isnative else column.astype(dtype.newbyteorder())
    if isinstance(dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if isinstance(dtype, pd.ArrowDtype) and hasattr(dtype.pyarrow_dtype, "ordered"):  # Arrow's dictionary type
        decoded = column.array.__arrow_array__().to_pandas()
        return pd.Series(decoded.array, column.index, name=column.name)
    if dtype.kind == "f":  # a nullable column can hold NaN beside its own missing value
        return pd.Series(column.to_numpy(np.float64, na_value=np.nan), column.index, name=column.name)
    return column


def is_declared(column: pd.Series) -> bool:
    """Whether the column's type lists its categories, as a pandas Categorical does."""
    return column.dtype.kind == "O" and isinstance(_ordinary(column).dtype, pd.CategoricalDtype)


def holds_quantities(column: pd.Series) -> bool:
    column = _ordinary(column)
    return not isinstance(column.dtype, pd.CategoricalDtype) and sorts_in(column) in _QUANTITIES


def learn_column(column: pd.Series, categorical: bool) -> tuple[Feature, FloatArray]:
    """Describe and encode a training column. With `categorical`, even its numbers are categories."""
    name = column.name
    column = _ordinary(column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        kind: Kind = "ordered" if column.cat.ordered else "categorical"
        return Feature(name, kind, _plain(column.cat.categories)), _codes(column.cat.codes.to_numpy())
    sorts = sorts_in(column)
    if not categorical and sorts in _QUANTITIES:
        feature = Feature(name, cast(Kind, sorts.pop()))
        if feature.kind == "date":
            zone = getattr(column.dropna().iloc[0], "tzinfo", None)
            feature = Feature(name, "date", time_zone=None if zone is None else _zone_name(zone))
        return feature, _encode_quantities(column, feature)
    codes, categories = factorize(column, sorts, f"column {name!r}")
    return Feature(name, "categorical", categories), _codes(codes)


def factorize(column: pd.Series, sorts: set[str], what: str) -> tuple[np.ndarray, tuple[Hashable, ...]]:
    """The sorted distinct values, and each cell's position among them (-1 if it is missing)."""
    if {"boolean", "number"} <= sorts:
        raise ValueError(f"{what} mixes True or False with numbers, and Python counts True as 1. Use one type.")
    try:
        # Given nothing but strings, pandas 2 compares them as C does, and so only up to a NUL. A None prevents that.
        codes, found = pd.factorize(np.append(column.to_numpy(), [None]) if column.dtype == object else column)
    except (TypeError, NotImplementedError) as error:
        raise TypeError(
            f"{what} holds a list, a dict or the like ({error}). Each cell of the argument must be a string, a number, "
            "a boolean or a date."
        ) from None
    categories = _plain(found)
    keys: list[Any] = list(categories)
    if sorts & {"date", "other"} or len(set(map(type, categories))) > 1:  # which Python may refuse to compare
        keys = [(sort_of(type(c)), c if sort_of(type(c)) == "number" else str(c), repr(type(c))) for c in categories]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    positions = np.full(len(order) + 1, -1)
    positions[order] = np.arange(len(order))
    return positions[codes[: len(column)]], tuple(categories[position] for position in order)


def encode_column(column: pd.Series, feature: Feature) -> FloatArray:
    """Encode a column in the way that `feature` describes."""
    column = _ordinary(column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = _without_unused_levels(column)
    sorts = sorts_in(column)
    if not sorts or feature.is_empty:
        return np.full(len(column), np.nan)
    if feature.has_categories:
        return _encode_categories(column, feature, sorts)
    if feature.kind == "date" and sorts != {"date"}:
        column = _as_dates(column.astype(object))
        sorts = sorts_in(column)
    if not sorts:
        return np.full(len(column), np.nan)
    if sorts != {feature.kind}:
        row, cell = next((r, c) for r, c in column.dropna().items() if sort_of(type(c)) != feature.kind)
        was, wanted = _WORDS[feature.kind]
        raise ValueError(
            f"column {feature.name!r} was {was} in training, but row {row!r} holds {cell!r}. "
            f"Replace it with {wanted} or leave it empty."
        )
    return _encode_quantities(column.astype(object) if column.dtype == "category" else column, feature)


def _as_dates(column: pd.Series) -> pd.Series:
    """Dates in place of ISO text, and of the periods that a row taken from a table holds as plain objects."""

    def as_date(cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell.to_timestamp() if isinstance(cell, pd.Period) else cell
        if (date := read_dates(pd.Series([cell]))) is not None:
            return date.iloc[0]
        return None if are_held_out() else cell

    dates = read_dates(column)
    return column.map(as_date) if dates is None else dates


def _encode_quantities(column: pd.Series, feature: Feature) -> FloatArray:
    try:
        if feature.kind == "number":
            return column.to_numpy(np.float64, na_value=np.nan)
        return _microseconds(column, feature)
    except (OverflowError, pd.errors.OutOfBoundsDatetime, pd.errors.OutOfBoundsTimedelta) as error:
        raise ValueError(
            f"column {feature.name!r} holds a value out of range ({error}). Replace it or leave it empty."
        ) from None


def _check_sorts(found: tuple[Hashable, ...], feature: Feature, sorts: set[str]) -> None:
    """Refuse values that are unseen only because their type is not that of the training categories."""
    known = set(map(sort_of, feature.types))
    if known & {"boolean", "number"}:  # a column of flags may come as 0 and 1
        known |= {"boolean", "number"}
    if sorts <= known:
        return
    strays = [value for value in found if sort_of(type(value)) not in known]
    if "text" in known & sorts:  # among words, a value of another type may simply be new
        strays = [value for value in strays if str(value) in feature.codes]
    if strays:
        raise ValueError(
            f"column {feature.name!r} held categories such as {feature.categories[0]!r} in training, but now holds "
            f"{strays[0]!r}, which is of another type. Convert it to the same type, or leave it empty."
        )


def _encode_categories(column: pd.Series, feature: Feature, sorts: set[str]) -> FloatArray:
    places, found = factorize(column, sorts, f"column {feature.name!r}")
    if "date" in sorts:  # a date, a datetime and a Timestamp of the same moment are one category
        codes = [feature.moments.get(as_moment(category), UNSEEN) for category in found]
    else:
        codes = [feature.codes.get(category, UNSEEN) for category in found]
    values = np.array([*codes, np.nan])[places]
    unseen = [category for category, code in zip(found, codes, strict=True) if code == UNSEEN]
    if unseen and not are_held_out():
        _check_sorts(found, feature, sorts)
        if "number" in sorts:
            check_precision(unseen, feature)
        check_spelling(unseen, feature)
        warn_of_unseen(unseen, (values == UNSEEN).sum(), feature)
    return values


def _microseconds(column: pd.Series, feature: Feature) -> FloatArray:
    if not isinstance(column.dtype, np.dtype | pd.DatetimeTZDtype) or column.dtype == object:
        column = column.astype(object).where(column.notna(), None)
    if feature.kind == "duration":
        times: np.ndarray = pd.to_timedelta(column).to_numpy()
    else:
        if column.dtype == object:
            aware = {getattr(cell, "tzinfo", None) is not None for cell in column.dropna()}
        else:
            aware = {isinstance(column.dtype, pd.DatetimeTZDtype)}
        if aware != {feature.time_zone is not None}:
            raise ValueError(
                f"column {feature.name!r} mixes dates with and without a time zone, in itself or with the training "
                "data. "
                + advice(
                    "Use tz_localize to make them alike.", "Write all dates with an offset such as +01:00, or none."
                )
            )
        if column.dtype == object:  # pandas 2 would choose nanoseconds, which end in the year 2262
            column = column.astype(pd.DatetimeTZDtype("us", "UTC") if True in aware else np.dtype("M8[us]"))
        times = (column.dt.tz_convert(None) if True in aware else column).to_numpy()
    whole = times.astype(f"{times.dtype.kind}8[us]")
    rest = (times - whole) / np.timedelta64(1, "us")  # NaN where the time is missing
    return whole.view(np.int64) + rest


def _zone_name(zone: datetime.tzinfo) -> str:
    """A name that pandas can read back. A zone that has none is shown as UTC."""
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    if name:
        return str(name)
    offset = zone.utcoffset(None)
    return str(datetime.timezone(offset)) if offset else "UTC"


def _plain(values: Any) -> tuple[Hashable, ...]:
    return tuple(
        value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value for value in values.tolist()
    )


def _codes(codes: np.ndarray) -> FloatArray:
    return np.where(codes < 0, np.nan, codes)


def count_merged(column: pd.Series, values: FloatArray) -> int:
    """How many distinct numbers, dates or durations were lost by being encoded as the same double."""
    if isinstance(column.dtype, np.dtype) and column.dtype.itemsize > 8:
        column = column.astype(object)  # long doubles, which pandas cannot count as they are
    exact = column.dtype.kind == "f" or (column.dtype.kind in "iu" and not (np.abs(values) >= EXACT_INTEGERS).any())
    return 0 if exact else _ordinary(column).nunique() - pd.Series(values).nunique()


def warn_of_merged(name: Hashable, lost: int) -> None:
    if lost:
        warnings.warn(
            f"column {name!r} has values that double precision cannot tell apart ({lost} are merged). "
            "Subtract the smallest value from the column to keep them apart, or round it.",
            stacklevel=2,
        )
