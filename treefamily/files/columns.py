"""From columns of text to typed columns."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np
import pandas as pd

from ..data.wording import counted, shown, suggest
from .cells import SPREADSHEET_ERRORS, Column, Distinct, Grid, UnsavedFormula, is_gap
from .dates import read_dates, read_duration
from .kinds import guess_kind
from .notes import ReadingNotes
from .numerals import choose_decimal, exceeds_int64, number_series, overflows, plain_digits, read_numeral
from .options import KINDS, Kind, ReadOptions

_TRUTH = {"true": True, "false": False, "1": True, "0": False}
_EXPECTED = {"number": "numbers", "boolean": "true or false", "date": "dates", "duration": "durations such as 1:30:00"}
_LONGEST_GAP_WORD = 7
_MOST_SUGGESTED = 5


@attrs.frozen
class ForcedKinds:
    """The kinds that the caller has fixed: `named` by column, and `others` for the rest. None means guess."""

    named: Mapping[str, Kind | None]
    others: Kind | None = None

    def __attrs_post_init__(self) -> None:
        for name, kind in self.named.items():
            if kind not in (*KINDS, None):
                raise ValueError(f"kinds gives {kind!r} for column {name!r}. Choose from: {', '.join(KINDS)}.")

    def of(self, name: str) -> Kind | None:
        return self.named.get(name, self.others)

    def check(self, names: Sequence[str], options: ReadOptions) -> None:
        """Raise unless every named column is among `names`, and no name that counts is there twice."""
        counts = pd.Series(names, dtype=object).value_counts(sort=False)
        for name, count in counts[counts > 1].items():
            if self.of(str(name)) != "ignore":
                raise ValueError(f"{count} columns are named {shown(name)}. Give each its own name.")
        for name in self.named:
            if name not in counts:
                spare = [other for other in names if other not in self.named] or names
                hint = suggest(name, spare, "The columns are" if len(spare) == len(names) else "The other columns are")
                raise ValueError(f"there is no column named {shown(name)}. {hint}{options.advise_sep(names)}")


def type_columns(
    columns: Sequence[Column], forced: ForcedKinds, grid: Grid | None, options: ReadOptions, notes: ReadingNotes
) -> dict[str, pd.Series]:
    """Give each column its forced kind, or else the one it seems to have. Ignored columns are left out."""
    typed = {}
    numeric = []
    for written in columns:
        kind = forced.of(written.name)
        if kind == "ignore":
            continue
        column = written.distinct()
        _check_formulas(column, options)
        markers = set(options.markers)
        longest = max([_LONGEST_GAP_WORD, *map(len, markers)])
        lengths = np.fromiter(map(len, column.levels), int, len(column.levels))
        short = (column.levels[at] for at in np.flatnonzero((lengths > 0) & (lengths <= longest)).tolist())
        gaps = {cell for cell in short if is_gap(cell, markers)}
        certain = gaps & (markers | SPREADSHEET_ERRORS)
        if "NA" in gaps and grid and options.missing is None and _is_missing_in_r(column, grid, options, notes):
            certain.add("NA")
        column = column.without(certain)
        kind = kind or guess_kind(column, gaps - certain, options, notes)
        for gap in sorted(certain if kind == "text" else gaps):
            if options.missing is None or gap not in markers:
                notes.add_for(column.name, f"{shown(gap)} read as missing")
        column = column if kind == "text" else column.without(gaps - certain)
        conversion = _Conversion(column, kind, forced.of(column.name) is None, options, notes)
        if kind == "number":  # these wait for the decimal mark, which they settle together
            numeric.append(conversion)
        else:
            values = conversion.values()  # for the notes, even if pandas has read the dates
            typed[column.name] = column.spread(values) if written.values is None else written.values
    decimal = choose_decimal([conversion.column for conversion in numeric], grid.sep if grid else None, options, notes)
    typed |= {conversion.column.name: conversion.numbers(decimal) for conversion in numeric}
    return {column.name: typed[column.name] for column in columns if column.name in typed}


def _check_formulas(column: Distinct, options: ReadOptions) -> None:
    if not column.column.stored:
        return
    if formulas := [cell for cell in column.levels if type(cell) is UnsavedFormula]:
        raise ValueError(
            f"column {shown(column.name)} has the formula {column.cite(formulas[0])} with no saved result. Open the "
            "workbook in a spreadsheet program and save it, or leave the column out with "
            f"{options.spell_kind(column.name, 'ignore')}."
        )


def _is_missing_in_r(column: Distinct, grid: Grid, options: ReadOptions, notes: ReadingNotes) -> bool:
    """R quotes all text, the names too, and leaves only its missing value NA bare."""
    words = [cell for cell in column.counts() if cell not in ("NA", "")] or [column.name]
    needless = min(words, key=lambda word: not word.isalnum())
    if column.column.values is not None or not (grid.quotes(needless) and grid.has_bare("NA")):
        return False
    if not needless.isalnum() and not grid.quotes(column.name):
        return False
    if grid.quotes("NA"):
        option = options.spell("missing", [*options.markers, "NA"])
        notes.warn(f"'NA' kept in {shown(column.name)}, as the file has it with and without quotes ({option} drops it)")
    return not grid.quotes("NA")


@attrs.frozen
class _Conversion:
    column: Distinct
    kind: Kind
    guessed: bool
    options: ReadOptions
    notes: ReadingNotes

    def values(self) -> pd.Series:
        """The value of each level, for any kind but numbers."""
        levels = self.column.levels
        match self.kind:
            case "date":
                values = read_dates(self.column, self.options, self.notes)
            case "boolean":
                values = pd.Series([_TRUTH.get(cell.lower()) for cell in levels], dtype="boolean")
            case "duration":
                values = pd.Series(np.array(list(map(read_duration, levels)), dtype="timedelta64[us]"))
            case _:
                return _text_series(levels)
        self._refuse([levels[at] for at in np.flatnonzero(values.isna()).tolist() if levels[at]])
        return values.astype(bool) if self.kind == "boolean" and all(levels) else values

    def numbers(self, decimal: str) -> pd.Series:
        """The number in each row."""
        column = self.column
        numbers = self.column.column.values
        if numbers is None:
            read = plain_digits(column, decimal, self.options, self.notes)
            digits = [cell for cell in read if cell is not None]
            if len(digits) < len(read):
                self._refuse([cell for cell, number in zip(column.levels, read, strict=True) if number is None])
            if exceeds_int64(digits):
                outcome = "kept as text" if self.guessed else "rounded"
                self.notes.warn(f"whole numbers too long for 64 bits {outcome} in {shown(column.name)}")
                if self.guessed:
                    return column.spread(_text_series(column.levels))
            values = number_series(digits)
            self._check_range(digits, values)
            numbers = column.spread(values)
        # The marker -999 also stands for -999.0.
        numerals = [read_numeral(marker, decimal) for marker in self.options.markers]
        markers = [float(numeral.digits) for numeral in numerals if numeral]
        if markers and (marked := numbers.isin(markers)).any():
            return numbers.astype("Int64" if numbers.dtype == "int64" else numbers.dtype).mask(marked)
        return numbers

    def _check_range(self, digits: Sequence[str], values: pd.Series) -> None:
        column = self.column
        for at in np.flatnonzero(np.isinf(values.to_numpy(float, na_value=0))).tolist():
            if overflows(digits[at]):
                option = self.options.spell_kind(column.name, "text")
                raise ValueError(
                    f"in column {shown(column.name)}, {column.cite(column.levels[at])} is too large for a number. "
                    f"If it is a code, read the column as categories with {option}."
                )

    def _refuse(self, strays: list[str]) -> None:
        if not strays:
            return
        column = self.column
        options = self.options
        unit = self.column.column.unit
        words = list(dict.fromkeys(strays))
        others = f" (and {counted(len(words) - 1, 'other such value')})" if len(words) > 1 else ""
        fixes = ["Correct it"]
        line = column.line_of(words[0])
        if strays == column.levels[:1] and (column.codes == 0).sum() == 1 and options.header == "auto":
            fixes.append(f"leave that {unit} out with {options.spell_skip([line])}")
            fixes.append(f"take it as the header with {options.spell('header', line)}")
        if len(words) <= _MOST_SUGGESTED:
            fixes.append(f"read it as missing with {options.spell('missing', [*options.markers, *words])}")
        if self.guessed:
            fixes.append(f"read the column as categories with {options.spell_kind(column.name, 'text')}")
        raise ValueError(
            f"column {shown(column.name)} {'holds' if self.guessed else 'must hold'} {_EXPECTED[self.kind]}, but "
            f"{unit} {line} has {shown(words[0])}{others}. {', or '.join(fixes)}."
        )


def _text_series(cells: Sequence[str]) -> pd.Series:
    """Text in the dtype that this version of pandas gives to strings."""
    return pd.Series([cell or np.nan for cell in map(str, cells)], dtype=None if any(cells) else object)
