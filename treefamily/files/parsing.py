"""Letting pandas parse the rows of a text file, without letting it decide anything that our rules decide."""

import io
import warnings
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import attrs
import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from .cells import GAP_WORDS, SAMPLE_CELLS, SPREADSHEET_ERRORS, Parsed, clean, is_gap, repeats
from .dates import only_format, parse_dates
from .numerals import are_plain, decimal_evidence, is_code, is_number
from .options import Kind, ReadOptions

_BLOCK_ROWS = 2**14
_SPELLINGS = {spell(word) for word in GAP_WORDS for spell in (str.lower, str.upper, str.title)} | {"NaN", "NaT", ""}
# Before version 3.1, pandas may miss a number's last bit unless it is told otherwise.
_EXACT = {"float_precision": "round_trip"} if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1) else {}

#: The values of a column, and the words that stood for the missing ones.
_Converted = tuple[pd.Series, list[str]]


@attrs.frozen
class Body:
    """The rows of standard CSV that follow the offset `start`."""

    content: bytes
    start: int
    sep: str
    n_rows: int
    width: int

    def read(self, **how: Any) -> pd.DataFrame:
        stream = io.BytesIO(self.content)
        stream.seek(self.start)
        how = {"nrows": self.n_rows, "skip_blank_lines": False, "index_col": False, **how}
        return pd.read_csv(stream, sep=self.sep, header=None, names=range(self.width), **how)

    def starts(self, columns: list[int]) -> dict[int, np.ndarray]:
        """The first eight bytes of each cell in these columns."""
        frame = self.read(usecols=columns, dtype="S8", na_filter=False) if columns else pd.DataFrame()
        return {at: np.ascontiguousarray(frame[at], "S8") for at in columns}


@attrs.frozen
class _Plan:
    """What the first rows say about a column.

    Attributes:
        sample: Its distinct cells, without gaps.
        dtype: How to read it. Short cells that repeat are fastest as bytes, and pandas cannot take those for numbers.
        gap_word: The word that marks its gaps, if there is just one.
        bare: The cells are numbers and nothing else; `whole` ones, or with the decimal `marks` found.
    """

    sample: list[str]
    dtype: str | None
    gap_word: Sequence[str] = ()
    bare: bool = False
    whole: bool = False
    marks: Collection[str] = ()


def parse(body: Body, kinds: Sequence[Kind | None], options: ReadOptions) -> list[Parsed]:
    """The `cells` and `values` of each column, given any `kinds` that are forced.

    The first rows choose how pandas reads each column. One that turns out otherwise is read again as plain strings.
    """
    top = body.read(nrows=min(body.n_rows, SAMPLE_CELLS), dtype=object, na_filter=False)
    if body.n_rows <= SAMPLE_CELLS:
        return [(cells, None) for _, cells in top.items()]
    words = {*_SPELLINGS, *SPREADSHEET_ERRORS, *(marker for marker in options.markers if not is_number(marker))}
    columns = range(body.width)
    plans = [_plan(top[at], kinds[at], words, options) for at in columns]
    decimal = options.decimal_mark or ("," if any("," in plan.marks for plan in plans) else ".")
    bare = {at: plan for at, plan in enumerate(plans) if plan.bare and are_plain(plan.sample, decimal)}

    # A number no longer shows how it was written, so leading zeros and unknown gap words take a second look.
    with ThreadPoolExecutor(1) as thread, warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        early = thread.submit(body.starts, [at for at in bare if bare[at].whole])
        dtypes = {at: plan.dtype for at, plan in enumerate(plans) if plan.dtype}
        gaps = {at: bare[at].gap_word or words for at in bare}
        frame = body.read(dtype=dtypes, decimal=decimal, keep_default_na=False, na_values=gaps, **_EXACT)
    numeric = {at: plan for at, plan in bare.items() if frame[at].dtype in ("int64", "float64")}
    late = [at for at, plan in numeric.items() if not plan.whole and not plan.gap_word and frame[at].hasnans]
    starts = early.result() | body.starts(late)
    converted = {}
    for at in numeric:
        if numbers := _numbers(frame[at], starts.get(at), bare[at].whole):
            converted[at] = numbers
    if not options.decimal_mark and not any(decimal in bare[at].marks for at in converted):
        converted = {at: converted[at] for at in converted if bare[at].whole}  # 1.234 alone may be a thousand

    parsed = {at: _text(frame[at], dtypes.get(at)) for at in columns if at not in bare}
    texts = {at: cells for at, cells in parsed.items() if cells is not None}
    if again := [at for at in columns if at not in texts and at not in converted]:
        strings = body.read(usecols=again, dtype=object, na_filter=False)
        texts |= {at: strings[at] for at in again}
    for at, cells in texts.items():
        if kinds[at] not in (None, "date") or repeats(cells):
            continue
        if dates := _dates(cells, plans[at], words, options):
            converted[at] = dates
    return [
        (pd.Series([*top[at], *words.intersection(converted[at][1])], dtype=object), converted[at][0])
        if at in converted
        else (texts[at], None)
        for at in columns
    ]


def _plan(top: pd.Series, kind: Kind | None, words: set[str], options: ReadOptions) -> _Plan:
    distinct = top.unique().tolist()
    sample = [cell for cell in map(clean, distinct) if not is_gap(cell, options.markers)]
    few = len(distinct) <= SAMPLE_CELLS / 2
    if few and all(len(cell.encode()) < 8 for cell in distinct):
        return _Plan(sample, "S8")
    seen = words.intersection(distinct)
    gap_word = list(seen) if len(seen) == 1 else []
    if not are_plain(sample):
        return _Plan(sample, "category" if len(distinct) <= SAMPLE_CELLS / 10 else None, gap_word)
    if not sample or is_code(sample) or kind not in (None, "number"):
        return _Plan(sample, "object")
    whole = all(cell.lstrip("+-").isdigit() for cell in sample)
    return _Plan(sample, None, gap_word, bare=True, whole=whole, marks=decimal_evidence(sample, options.thousands))


def _text(cells: pd.Series, dtype: str | None) -> pd.Series | None:
    """The cells as written, unless one may have been cut short, or pandas has converted some."""
    if dtype != "S8":
        return cells if infer_dtype(cells.cat.categories if dtype == "category" else cells, False) == "string" else None
    codes, distinct = pd.factorize(np.ascontiguousarray(cells, "S8").view(np.uint64))
    levels = distinct.view("S8").tolist()
    if max(map(len, levels)) == 8:
        return None
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index([level.decode() for level in levels])))


def _dates(cells: pd.Series, plan: _Plan, words: set[str], options: ReadOptions) -> _Converted | None:
    """The dates, if one format fits all cells but the gaps. Few are Python strings at any one time."""
    format = only_format(plan.sample, options.dayfirst) if plan.sample else None
    if format is None:
        return None
    known = cells.mask(cells.isin(plan.gap_word), "") if any(plan.gap_word) else cells  # a failure to parse is slow
    blocks = (known.iloc[at : at + _BLOCK_ROWS].to_numpy(object) for at in range(0, len(cells), _BLOCK_ROWS))
    dates = pd.Series(np.concatenate([parse_dates(block, format) for block in blocks]), copy=False)
    gaps = cells[dates.isna()].unique().tolist()
    return (dates.dt.tz_localize("UTC") if "%z" in format else dates, gaps) if words.issuperset(gaps) else None


def _numbers(numbers: pd.Series, starts: np.ndarray | None, whole: bool) -> _Converted | None:
    """The numbers, unless a column that began with `whole` ones has codes or fractions later."""
    if np.isinf(numbers).any():  # only the text shows whether it was written as infinity
        return None
    if starts is None:
        return numbers, []
    missing = numbers.isna().to_numpy()
    gaps = [gap.decode(errors="ignore") for gap in pd.unique(starts[missing].view(np.uint64)).view("S8")]
    if whole:
        first, second = starts.view(np.uint8).reshape(-1, 8).T[:2]
        if (((first <= ord(" ")) | ((first == ord("0")) & (second > 0))) & ~missing).any():
            return None
        if numbers.dtype == float:
            values = np.where(missing, 0, numbers)
            if not _are_whole(values, starts[~missing].tobytes()):
                return None
            numbers = pd.Series(pd.arrays.IntegerArray(values.astype(np.int64), missing.copy()))
    return numbers, gaps


def _are_whole(numbers: np.ndarray, written: bytes) -> bool:
    exact = (numbers == numbers.round()) & (abs(numbers) < 2**53)
    return bool(exact.all()) and not any(mark in written for mark in b".,eE")
