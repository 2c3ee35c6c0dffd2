"""Rows inside a table that are not data: units, a repeated header, totals and footnotes."""

import math
import re

import numpy as np

from ..data.wording import listed
from .cells import Column, clean, is_gap
from .columns import ForcedKinds
from .header import SAMPLE_ROWS, words_over_values
from .kinds import is_value
from .numerals import is_number, read_numeral
from .options import ReadOptions

_SUMMARY_LABEL = re.compile(
    r"(?:(?:grand|sub)[- ]?)?(?:totals?|totale|totaal|sum|summe|suma|gesamt\w*|average|mean|overall|all|итого|всего"
    r"|合计|合計|总计|總計|小计|平均值?)(?:\W.*)?",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(r"[*#(©].*|.*\w[:：] ?\D.*", re.DOTALL)
_ORANGE_TYPE = re.compile(r"[cdst]?|continuous|discrete|string|time|text|numeric|categorical|\S+( \S+)+")
_ORANGE_FLAG = re.compile(r"(?:(?:[cimw]|class|meta|ignore|weight|\w+=\S*)(?: |$))*")
_SUM_TOLERANCE = 1e-4  # relative: a spreadsheet adds up exact values, and then saves them rounded
_FEWEST_TERMS = 3  # 1, 1, 2 is no evidence of a sum


def check_declarations(rows: list[list[str]], lines: list[int], unit: str, options: ReadOptions) -> None:
    """Refuse the two `rows` in which Orange gives each column's type and role. The second may be empty, and so gone."""
    if options.skip == () or not rows or not all(map(_ORANGE_TYPE.fullmatch, rows[0])):
        return
    types = {*rows[0]} - {""}
    flags = rows[1] if len(rows) > 1 and all(map(_ORANGE_FLAG.fullmatch, rows[1])) else []
    has_flags = ("" in flags and types <= {*"cdst"}) or bool({"class", "meta", "ignore"} & {*flags})
    set_apart = len(lines) > 1 and lines[1] - lines[0] > 1 and types <= {*"cdst"}
    if has_flags or set_apart or (types and types <= {"continuous", "discrete", "string"}):
        roles = ", and the roles below it," if has_flags else ""
        skipped = lines[:2] if has_flags else lines[:1]
        raise ValueError(
            f"{unit} {lines[0]} ({listed(rows[0])}) looks like the column types of an Orange file. Leave it out"
            f"{roles} with {options.spell_skip(skipped)}, "
            f"or pass {options.spell('skip', [])} if every row is data."
        )


def check_rows(columns: list[Column], forced: ForcedKinds, options: ReadOptions) -> None:
    """Refuse a row that does not look like data. Only the user can tell, and `skip=[]` says that all rows are."""
    if options.skip == () or len(columns[0].lines) < 2:
        return
    lines = columns[0].lines
    unit = columns[0].unit
    if repeats := _repeated_headers(columns):
        index = repeats[0]
        odd_lines = lines[repeats].tolist()
        problem = "repeats the header"
    elif _is_units_row(columns, forced, options):
        index = 0
        odd_lines = lines[:1].tolist()
        problem = "looks like units or a second header"
    elif _is_totals_row(columns, options):
        index = -1
        odd_lines = lines[-1:].tolist()
        problem = "looks like a row of totals"
    elif _is_footnote(columns):
        index = -1
        odd_lines = lines[-1:].tolist()
        problem = "looks like a footnote"
    else:
        return
    raise ValueError(
        f"{unit} {lines[index]} ({listed(filter(None, _row(columns, index)))}) {problem}. Leave it out with "
        f"{options.spell_skip(odd_lines)}, or pass {options.spell('skip', [])} if every row is data."
    )


def _row(columns: list[Column], index: int) -> list[str]:
    return [column.cell(index) for column in columns]


def _recurs(column: Column, cell: str) -> bool:
    """Whether a row before the last has this cell."""
    return bool((column.cells.iloc[:-1] == cell).any())


def _repeated_headers(columns: list[Column]) -> list[int]:
    names = [column.name for column in columns]
    if len(names) == 1 or all(map(is_value, names)) or any(column.values is not None for column in columns):
        return []
    starts = np.flatnonzero(columns[0].cells.str.contains(names[0], regex=False)).tolist()
    return [index for index in starts if all(column.cell(index) == column.name for column in columns)]


def _is_units_row(columns: list[Column], forced: ForcedKinds, options: ReadOptions) -> bool:
    columns = [column for column in columns if forced.of(column.name) not in ("text", "ignore")]
    if not columns:
        return False
    first, *rows = zip(*(map(clean, column.cells.iloc[:SAMPLE_ROWS]) for column in columns), strict=False)
    if any(map(is_value, first)):
        return False
    if len(first) > 1 and set(first) - {""} == {"-"}:
        return True
    units = words_over_values(first, rows, options)
    # One word among numbers is a slip, and is reported as such, unless the rest of its row is blank or it is bracketed.
    return len(units) > 1 or any(
        first[position][0] in "([" or (len(first) > 1 and sum(map(bool, first)) == 1) for position in units
    )


def _is_totals_row(columns: list[Column], options: ReadOptions) -> bool:
    last = _row(columns, -1)
    words = [
        (column, cell)
        for column, cell in zip(columns, last, strict=True)
        if not is_gap(cell, options.markers) and not is_value(cell)
    ]
    if any(_recurs(column, cell) for column, cell in words if not _SUMMARY_LABEL.fullmatch(cell)):
        return False  # it shares a category with other rows
    numbers = [column for column, cell in zip(columns, last, strict=True) if is_value(cell)]
    blanks = any(not cell and column.cell(-2) for column, cell in zip(columns, last, strict=True))
    labelled = any(_SUMMARY_LABEL.fullmatch(cell) and not _recurs(column, cell) for column, cell in words)
    if labelled and numbers and (blanks or (len(words) == 1 and words[0][0] is columns[0])):
        return True
    if len(numbers) < 2 and not (labelled or blanks):
        return False
    sums = (_ends_in_its_sum(column) for column in numbers)
    return any(sums) if labelled or blanks else all(sums)


def _ends_in_its_sum(column: Column) -> bool:
    if not is_number(column.cell(-1)):
        return False
    if column.values is not None:
        return _last_is_sum(column.values.to_numpy(float, na_value=0))
    distinct = column.distinct()
    readings = ([read_numeral(cell, mark) for cell in distinct.levels] for mark in ".,")
    values = (np.array([float(each.digits) if each else 0 for each in numerals]) for numerals in readings)
    return any(_last_is_sum(each[distinct.codes]) for each in values)


def _last_is_sum(values: np.ndarray) -> bool:
    terms = values[:-1][values[:-1] != 0]
    last = values[-1]
    if len(terms) < _FEWEST_TERMS or not np.isfinite(values).all():
        return False
    # Terms of both signs can add up to an ordinary value by chance; a real total stands out.
    return math.isclose(terms.sum(), last, rel_tol=_SUM_TOLERANCE) and bool(abs(last) > np.median(abs(terms)))


def _is_footnote(columns: list[Column]) -> bool:
    text, *rest = _row(columns, -1)
    if not rest or any(rest) or is_value(text) or _recurs(columns[0], text):
        return False
    lines = columns[0].lines
    return lines[-1] - lines[-2] > 1 or bool(_FOOTNOTE.fullmatch(text))
