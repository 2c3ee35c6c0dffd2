"""Deciding what kind of values a column holds."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable

import pandas as pd

from ..data.wording import shown
from .cells import Distinct
from .dates import is_date, read_duration
from .notes import ReadingNotes
from .numerals import are_plain, is_code, is_number
from .options import Kind, ReadOptions

_TESTS: dict[Kind, Callable[[str], bool]] = {
    "number": is_number,
    "date": is_date,
    "boolean": lambda cell: cell.lower() in ("true", "false"),
    "duration": lambda cell: ":" in cell and read_duration(cell) is not None,
}
_PADDED = re.compile(r"0[0-9]")
_BRACKETED_CODE = re.compile(r"\([0-9]+\)")
_BYTE = r"(?:25[0-5]|2[0-4][0-9]|[01]?[0-9]?[0-9])"
_IP_ADDRESS = re.compile(rf"(?:{_BYTE}\.){{3}}{_BYTE}")
_MEASUREMENT = re.compile(r"[-+]?[0-9][0-9.,]* ?[^\d\s.,+-]{1,8}[23]?")
_FEW_LEVELS = 10  # up to here, numbers among words are a scale such as 2, 4, more
_LIKELY_WORDS = {"none", "None", "NONE", "Nan", "Nat", "Na"}  # as likely a category as a gap
_MOST_COMPARED = 50_000
_ID_NAME = re.compile(r"(?i:(?:^|[\W_])(?:id|index|row|no\.?|nr)$)|[a-z]I[dD]$|编号|序号|^#$")
_FEWEST_IDS = 4
_MOST_YEARS = 200  # a shorter run of consecutive numbers that starts elsewhere may be years or ages
_FEW_WORDS = 3
_STRAY_SHARE = 0.1


def is_value(cell: str) -> bool:
    """Whether the cell is a number, date, duration or truth value, and so unlikely to be a name."""
    return any(test(cell) for test in _TESTS.values())


def guess_kind(column: Distinct, gap_words: set[str], options: ReadOptions, notes: ReadingNotes) -> Kind:
    """The kind that the column is meant to have. A few stray words do not change it: converting reports them."""
    kind = _kind_of(column, gap_words, options, notes)
    if kind == "number":
        return _number_or_code(column, options, notes)
    for word in sorted(gap_words - _LIKELY_WORDS) if kind == "text" else ():
        notes.add_for(column.name, f"{shown(word)} kept as a category")
    return kind


def _kind_of(column: Distinct, gap_words: set[str], options: ReadOptions, notes: ReadingNotes) -> Kind:
    counts = column.counts()
    for gap in ("", *gap_words):
        del counts[gap]
    counts = counts or Counter(cell for cell in column.levels if cell and cell not in gap_words)
    if are_plain(list(counts)):
        return "number" if counts or not gap_words else "text"
    for kind, test in _TESTS.items():
        values = list(filter(test, counts))
        # Some addresses, such as 192.168.100.200, also read as a number in thousands.
        if not values or (options.thousands != "." and all(map(_IP_ADDRESS.fullmatch, values))):
            continue
        if len(values) == len(counts) or _are_strays(counts, values, kind):
            return kind
        if 2 * sum(counts[cell] for cell in values) >= counts.total():
            word = next(cell for cell in counts if not test(cell))
            phrase = f"{shown(column.name)} read as text because of {column.cite(word)}"
            if kind == "boolean" or (len(values) <= _FEW_LEVELS and counts[word] > 1):
                notes.add(phrase)
            else:
                notes.warn(f"{phrase}; {options.spell_kind(column.name, 'text')} confirms it")
            return "text"
    levels = column.levels if len(column.levels) <= _MOST_COMPARED else counts
    _remark_on_text(
        column.name, [cell for cell in dict.fromkeys(levels) if cell and cell not in gap_words], options, notes
    )
    return "text"


def _remark_on_text(name: str, levels: list[str], options: ReadOptions, notes: ReadingNotes) -> None:
    """Point out categories that were probably not meant as such. They are still kept as written."""
    if all(map(_MEASUREMENT.fullmatch, levels)) and (len(levels) > _FEW_LEVELS or any("." in each for each in levels)):
        notes.warn(
            f"{shown(name)} read as text because its numbers have units, as in {shown(levels[0])}; "
            f"remove them to read numbers, or confirm with {options.spell_kind(name, 'text')}"
        )
    spellings: dict[str, str] = {}
    for level in levels:
        first = spellings.setdefault(_essence(level), level)
        if first != level:
            notes.add_for(name, f"{shown(first)} and {shown(level)} kept apart")
            break


def _essence(level: str) -> str:
    """A category without what slips of typing change: case, the width of letters, spaces and a full stop."""
    return " ".join(unicodedata.normalize("NFKC", level).casefold().removesuffix(".").split())


def _are_strays(counts: Counter[str], values: list[str], kind: Kind) -> bool:
    """Whether the other cells are slips in a column of `values`, rather than categories beside them."""
    if kind == "boolean":
        return False  # true, false and unknown make three good categories
    value_rows = sum(counts[cell] for cell in values)
    word_rows = counts.total() - value_rows
    few_words = len(counts) - len(values) <= _FEW_WORDS
    if len(values) > _FEW_LEVELS:
        return few_words or word_rows <= _STRAY_SHARE * counts.total()
    could_be_levels = all(cell.isdigit() for cell in values)
    return few_words and value_rows > word_rows and (word_rows == 1 or not could_be_levels)


def _number_or_code(column: Distinct, options: ReadOptions, notes: ReadingNotes) -> Kind:
    first, numbers = itertools.tee(filter(is_number, column.levels))
    if next(first, None) and all(map(_BRACKETED_CODE.fullmatch, numbers)):
        codes = "codes in brackets"
    elif any(map(_PADDED.match, column.levels)) and is_code(filter(is_number, column.levels)):
        codes = "codes with leading zeros"
    else:
        return "number"
    option = options.spell_kind(column.name, "number")
    notes.add(f"{codes} kept as text in {shown(column.name)} ({option} reads them as numbers)")
    return "text"


def identifiers(frame: pd.DataFrame) -> dict[str, str]:
    """The columns that seem to tell rows apart and nothing else, each with what it looks like."""
    found = {}
    for name, column in frame.head(_MOST_COMPARED).items():
        if column.dtype.kind not in "iuO":
            continue
        known = column.dropna()
        if len(known) < max(_FEWEST_IDS, len(column) / 2):
            continue
        if column.dtype.kind == "O":
            if known.nunique() > 0.9 * len(known):
                found[str(name)] = "an identifier"
        elif known.is_unique:
            consecutive = int(known.max()) - int(known.min()) == len(known) - 1
            in_order = known.is_monotonic_increasing and len(known) > _MOST_YEARS
            if consecutive and (known.min() in (0, 1) or in_order):
                found[str(name)] = "a row number"
            elif _ID_NAME.search(str(name)):
                found[str(name)] = "an identifier"
    return found
