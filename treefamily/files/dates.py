"""Dates and durations as people write them. A date's shape gives its format, by which pandas parses it."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd

from ..data.wording import shown
from .cells import Distinct
from .notes import ReadingNotes
from .options import ReadOptions

_MONTHS = "january february march april may june july august september october november december"
# Each group is named after its directive in a format. `one` and `two` are the day and the month, in either order.
_MONTH = f"(?:(?P<b>{'|'.join(name[:3] for name in _MONTHS.split())})|(?P<B>{_MONTHS.replace(' ', '|')}))"
_YEAR = r"(?:(?P<Y>\d{4})|(?P<y>\d\d))"
_TIME = (
    r"(?:(?:T|,? +)(?P<H>\d\d?):(?P<M>\d\d)(?::(?P<S>\d\d)(?:[.,](?P<f>\d+))?)? ?(?P<p>[ap]m)?"
    r" ?(?P<z>(?-i:Z)|[-+]\d\d:?\d\d)?)?"
)
_SHAPES = [
    re.compile(date + _TIME, re.IGNORECASE | re.ASCII)
    for date in (
        r"(?P<Y>\d{4})([-/.])(?P<m>\d\d?)\2(?P<d>\d\d?)",
        r"(?P<Y>\d{4})年(?P<m>\d\d?)月(?P<d>\d\d?)日",
        r"(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<Y>\d{4})",
        rf"(?P<one>\d\d?)/(?P<two>\d\d?)/{_YEAR}",
        r"(?P<one>\d\d?)-(?P<two>\d\d?)-(?P<Y>\d{4})",
        rf"(?P<d>\d\d?)[- ]{_MONTH}[- ]{_YEAR}",
        rf"{_MONTH}\.? (?P<d>\d\d?),? (?P<Y>\d{{4}})",
    )
]
#: Spellings that no directive reads, each with one that it does.
_RESPELT = {
    re.compile(pattern, re.IGNORECASE): spelling
    for pattern, spelling in {
        r"\bsept\b": "Sep",
        "utc$": "Z",
        "(?-i:z)$": "Z",
        r"(:[\d.,apm ]+[-+]\d\d)$": r"\1:00",
    }.items()
}
_EITHER_ORDER = re.compile(r"\n(\d\d?)[-/](\d\d?)[-/]\d\d")
_THREE_PAIRS = re.compile(r"\d\d/\d\d?/\d\d(?!\d)")
_YEAR_FIRST = "If the year is first, write it with four digits."
_BEYOND_NANOSECONDS = re.compile(r"(?<!\d)(?:0\d|1[0-6]|2[2-9]|[3-9]\d)\d\d(?!\d)")
_DURATION = re.compile(r"(?=.)(?:(-?\d{1,5}) days?,? ?\+?)?(?:(-)?(\d{1,6}):([0-5]\d):([0-5]\d(?:\.\d+)?))?", re.ASCII)


def _match(cell: str) -> re.Match[str] | None:
    for shape in _SHAPES:
        if match := shape.fullmatch(cell):
            return match
    for pattern, spelling in _RESPELT.items():
        respelt = pattern.sub(spelling, cell)
        if respelt != cell:
            return _match(respelt)
    return None


def _format_of(cell: str, dayfirst: bool) -> tuple[str, str]:
    """The format of a date, or the empty string; and the cell as that format spells it."""
    if (match := _match(cell)) is None:
        return "", cell
    cell = match[0]
    directives = {"one": "md"[dayfirst], "two": "dm"[dayfirst], "H": "I" if match["p"] else "H"}
    format = cell
    for name in sorted((name for name, text in match.groupdict().items() if text), key=match.start, reverse=True):
        format = f"{format[: match.start(name)]}%{directives.get(name, name)}{format[match.end(name) :]}"
    if match["p"]:  # 0:30 am and 13:05 pm
        cell = f"{cell[: match.start('H')]}{int(match['H']) % 12 or 12}{cell[match.end('H') :]}"
    return format, cell


def is_date(cell: str) -> bool:
    """Whether the cell has the shape of a date. It may still name a day that does not exist."""
    return _match(cell) is not None


def only_format(cells: Sequence[str], dayfirst: bool | None) -> str | None:
    """The format of these dates, if they all have the first one's, and can be read in only one way."""
    formats = {_format_of(cells[0], order)[0] for order in (True, False) if dayfirst in (None, order)} - {""}
    if dayfirst is None and _may_have_year_first(cells):
        return None
    fitting = [format for format in formats if not np.isnat(parse_dates(cells, format)).any()]
    return fitting[0] if len(fitting) == 1 else None


def parse_dates(cells: Sequence[str] | np.ndarray, format: str) -> np.ndarray:
    """The dates in `cells`, in UTC if the format has a zone, and NaT for those that do not fit."""
    text = np.asarray(cells, object)
    parsed = pd.to_datetime(text, format=format, errors="coerce", utc=True, cache=False).tz_localize(None)
    # Microseconds reach the year 9999, which databases use for "no end". Nanoseconds, as in pandas 2, stop at 2262.
    dates = parsed.to_numpy().astype("datetime64[us]")
    for at in np.flatnonzero(np.isnat(dates)).tolist() if parsed.unit == "ns" else ():
        with contextlib.suppress(ValueError, OverflowError):
            if _BEYOND_NANOSECONDS.search(cells[at]):
                date = datetime.strptime(cells[at], format)
                dates[at] = date.astimezone(UTC).replace(tzinfo=None) if date.tzinfo else date
    recent = np.flatnonzero(dates > np.datetime64("today") - np.timedelta64(2, "D"))
    dates[recent[np.isin(text[recent], ["now", "today"])]] = np.datetime64("NaT")  # which fit any format of pandas
    return dates


def read_dates(column: Distinct, options: ReadOptions, notes: ReadingNotes) -> pd.Series:
    """The date of each level, or NaT."""
    # Most columns have one format. The cells that do not fit it are then grouped by their own.
    levels = column.levels
    first = next(filter(is_date, levels), "")
    order_matters = _format_of(first, True) != _format_of(first, False)
    dayfirst = order_matters and _day_is_first(levels, column, options, notes)
    format = _format_of(first, dayfirst)[0] or "%Y-%m-%d"
    dates = parse_dates(levels, format)
    unread = {at: levels[at] for at in np.flatnonzero(np.isnat(dates)).tolist() if levels[at]}
    if not order_matters:
        dayfirst = _day_is_first(unread.values(), column, options, notes)
    zoned = {"%z" in format: first}
    others: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for at, cell in unread.items():
        format, respelt = _format_of(cell, dayfirst)
        if format:
            others[format][at] = respelt
            zoned.setdefault("%z" in format, cell)
    for format, cells in others.items():
        dates[list(cells)] = parse_dates(list(cells.values()), format)
    if len(zoned) > 1:
        raise ValueError(
            f"in column {shown(column.name)}, {column.cite(zoned[True])} has a time zone and "
            f"{column.cite(zoned[False])} has none. Give one to all or to none."
        )
    if True not in zoned:
        return pd.Series(dates, copy=False)
    notes.add_for(column.name, "times converted to UTC")
    return pd.Series(dates).dt.tz_localize(UTC)


def _day_is_first(cells: Collection[str], column: Distinct, options: ReadOptions, notes: ReadingNotes) -> bool:
    """The order that was given, or that a day above 12 shows."""
    if options.dayfirst is not None:
        return bool(options.dayfirst)
    text = "\n" + "\n".join(cells)
    starts = {start: (int(start[0]), int(start[1])) for start in dict.fromkeys(_EITHER_ORDER.findall(text))}
    examples: dict[str, str] = {}
    for start, (one, two) in starts.items():
        order = "either" if max(one, two) <= 12 else "day" if one > two else "month"
        if one != two and 0 < min(one, two) <= 12 and max(one, two) <= 31 and order not in examples:
            alike = (cell for cell in cells if _EITHER_ORDER.findall(f"\n{cell}") == [start])
            if cell := next(filter(is_date, alike), ""):
                examples[order] = cell
    if "day" in examples and "month" in examples:
        raise ValueError(
            f"column {shown(column.name)} has the day first in {column.cite(examples['day'])} but the month first in "
            f"{column.cite(examples['month'])}. Write its dates one way, or leave it out with "
            f"{options.spell_kind(column.name, 'ignore')}."
        )
    if list(examples) == ["either"]:
        raise ValueError(
            f"in column {shown(column.name)}, {column.cite(examples['either'])} may have the day or the month first. "
            f"Pass {options.spell('dayfirst', True)} or {options.spell('dayfirst', False)}."
            + (f" {_YEAR_FIRST}" if _may_have_year_first(cells) else "")
        )
    if _may_have_year_first(cells):
        example = examples.get("day") or next(filter(_THREE_PAIRS.match, cells))
        raise ValueError(
            f"in column {shown(column.name)}, {column.cite(example)} may have the day or the year first. "
            f"Pass {options.spell('dayfirst', True)} for the day. {_YEAR_FIRST}"
        )
    if examples:
        notes.add_for(column.name, f"dates with the {'day' if 'day' in examples else 'month'} first")
        notes.found.add(("dayfirst", "day" in examples))
    return "day" in examples


def _may_have_year_first(cells: Collection[str]) -> bool:
    """Whether all dates with the day or the month first could as well start with the year, as 24/01/05 could."""
    starts = set()
    for cell in cells:
        if match := _THREE_PAIRS.match(cell):
            starts.add(match[0])
        elif _EITHER_ORDER.match(f"\n{cell}"):
            return False
    return bool(starts) and not np.isnat(parse_dates(list(starts), "%y/%m/%d")).any()


def read_duration(cell: str) -> timedelta | None:
    """`1:30:00`, `2 days` or `2 days 01:30:00`. A bare `1:30` could be hours or minutes, so it is not read."""
    match = _DURATION.fullmatch(cell)
    if match is None:
        return None
    days, minus, hours, minutes, seconds = match.groups("")
    time = timedelta(hours=int(hours or 0), minutes=int(minutes or 0), seconds=float(seconds or 0))
    return timedelta(days=int(days or 0)) + (-time if minus else time)
