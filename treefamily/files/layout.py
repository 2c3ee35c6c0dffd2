"""From a grid of cells to a rectangular table with named columns."""

import re

import attrs
import numpy as np
import pandas as pd

from ..data.wording import advice, counted, listed
from .cells import Column, Grid, clean
from .columns import ForcedKinds
from .header import SAMPLE_ROWS, find_start, words_over_values
from .notes import ReadingNotes
from .odd_rows import check_declarations, check_rows
from .options import ReadOptions

_WHOLE_LABEL = re.compile("0|[1-9][0-9]{0,17}")
_MEASURED = re.compile(r"-?(?=.*\d)\d*[.,][\d.,]*")


@attrs.frozen(eq=False)
class Table:
    """The cells under the header: `columns` by their position in these `rows` of the grid, and any row labels."""

    grid: Grid
    rows: np.ndarray
    columns: dict[int, Column]
    labels: dict[int, pd.Index]

    def written(self) -> pd.DataFrame:
        cells = self.grid.cells(self.rows).reindex(columns=[*self.labels, *self.columns], fill_value="")
        return cells.set_axis([""] * len(self.labels) + [column.name for column in self.columns.values()], axis=1)


def find_table(grid: Grid, forced: ForcedKinds, options: ReadOptions, notes: ReadingNotes) -> Table:
    if beyond := [line for line in options.skip or () if line > grid.lines.max(initial=0)]:
        raise ValueError(f"{options.spell('skip', beyond)} points past the end of the file.")
    kept = ~np.isin(grid.lines, options.skip or ())
    if isinstance(options.header, int):
        kept &= grid.lines >= options.header
    empty = np.zeros(len(kept), bool)
    for index in grid.maybe_empty():  # Ctrl-Z ends some files from Windows
        empty[index] = kept[index] and not any(clean(cell).strip("\x1a") for cell in grid.row(index) if cell)
    filled = np.flatnonzero(kept & ~empty)
    if not len(filled) and not isinstance(options.header, int):  # a header line that is not there has its own message
        raise ValueError("the file is empty.")

    top = [list(map(clean, grid.row(index))) for index in filled[:SAMPLE_ROWS]]
    top_lines = grid.lines[filled[:SAMPLE_ROWS]].tolist()
    if options.header is not None and options.names is None and _has_row_names(top, grid, options):
        top[0].insert(0, "")
    start, has_header = find_start(top, top_lines, grid.unit, forced.named, options, notes)
    header = top[start] if has_header else []
    rows = filled[start + has_header :]
    if not len(rows):
        raise ValueError(
            f"there are no rows under the header ({listed(header)}). "
            f"If that {grid.unit} is data, pass {options.spell('header', None)}."
        )
    check_declarations(top[start + 1 : start + 3], top_lines[start + 1 : start + 4], grid.unit, options)
    # After the last row, only one with separators counts, as it may be a row of missing values.
    empty[: filled[start]] = False
    empty[rows[-1] :] &= (grid.widths[rows[-1] :] > 1) & (grid.sep is not None)
    if empty.any():
        report = notes.warn if grid.widths[rows[0]] == 1 else notes.add  # in a lone column they may be missing values
        report(f"{counted(int(empty.sum()), 'empty row')} skipped")

    columns = _read_columns(grid, top[start], top_lines[start], header, rows, forced, options)
    unnamed = [position for position in columns if has_header and not any(header[position : position + 1])]
    if options.names is not None:
        unnamed = []
    labels = {}
    first = min(columns)
    found = _row_labels(columns[first], forced) if len(columns) > 1 and first in unnamed else None
    if found is not None:
        labels[unnamed.pop(0)] = found
        del columns[first]
        notes.add("unnamed first column used as row labels")
    if unnamed:
        notes.warn(f"columns without a name called {listed(columns[position].name for position in unnamed)}")
    forced.check([column.name for column in columns.values()], options)
    check_rows(list(columns.values()), forced, options)
    return Table(grid, rows, columns, labels)


def _has_row_names(top: list[list[str]], grid: Grid, options: ReadOptions) -> bool:
    """R starts each row with its name or number, and the header has no cell for these."""
    if len(top) < 2 or len(top[0]) < 2 or {len(row) for row in top[1:]} != {len(top[0]) + 1}:
        return False
    names = [row[0] for row in top[1:]]
    numbered = grid.sep != "," and names == list(map(str, range(1, len(top))))  # 1,5 and 2,5 may be decimals
    quoted = len(set(names)) == len(names) and grid.quotes(top[0][0]) and grid.quotes(names[0])
    is_title = words_over_values(top[1], top[2:], options)
    return (numbered or quoted) and any(row[-1] for row in top[1:]) and not is_title


def _read_columns(
    grid: Grid,
    first: list[str],
    line: int,
    header: list[str],
    rows: np.ndarray,
    forced: ForcedKinds,
    options: ReadOptions,
) -> dict[int, Column]:
    """The columns, but for margins and those that a trailing separator makes. `first` is the table's first row."""
    widths = grid.widths[rows]
    # A trailing separator may be on the header alone, or on the rows alone.
    usual = int(np.bincount(widths).argmax())
    ragged = (widths != len(first)) & ((widths != usual) | any(first[usual:]))
    if ragged.all():
        raise _ragged(grid, first, line, rows, ragged, options)
    width = max(len(first), usual)
    names = [cell or f"column_{at + 1}" for at, cell in enumerate([*header, *[""] * (width - len(header))])]
    if options.names is not None:
        names = [*options.names, *names[len(options.names) :]]
    parsed = grid.parse(rows[~ragged], list(map(forced.of, names)))
    lines = grid.lines[rows[~ragged]]
    columns = {
        at: Column(names[at], cells, lines, grid.unit, values, not grid.sep)
        for at, (cells, values) in enumerate(parsed)
    }
    fitting = np.flatnonzero(~ragged)
    for at in range(len(first), len(columns)):
        extra = columns[at].distinct()
        ragged[fitting] |= columns[at].values is not None or np.array(list(map(bool, extra.levels)))[extra.codes]
    if ragged.any():
        raise _ragged(grid, first, line, rows, ragged, options)
    if options.names is not None:
        return _named_columns(columns, options.names, options)
    blank = [at for at in columns if not any(header[at : at + 1]) and not any(map(clean, columns[at].cells))]
    last = max(set(columns) - set(blank))
    return {at: column for at, column in columns.items() if at not in blank or (not header and at < last)}


def _named_columns(columns: dict[int, Column], names: tuple[str, ...], options: ReadOptions) -> dict[int, Column]:
    """The columns that the user's `names` stand for. Beyond them only empty ones may follow."""
    filled = [at for at, column in columns.items() if any(map(clean, column.cells))]
    width = max(filled, default=0) + 1
    if not width <= len(names) <= len(columns):
        raise ValueError(
            f"{advice('names', '--names')} has {counted(len(names), 'name')} ({listed(names)}), but the file has "
            f"{counted(width, 'column')}. Give one name for each column, the target too."
            f"{options.advise_sep([columns[at].cell(0) for at in filled])}"
        )
    return {at: columns[at] for at in range(len(names))}


def _ragged(
    grid: Grid, first: list[str], line: int, rows: np.ndarray, ragged: np.ndarray, options: ReadOptions
) -> ValueError:
    """Rows with too few or too many cells are refused, since nothing says which of their cells have shifted."""
    row = grid.row(rows[ragged][0])
    lines = grid.lines[rows[ragged]].tolist()
    problem = f"line {lines[0]} has {counted(len(row), 'cell')} ({listed(row)}), but line {line} has {len(first)}"
    if len(lines) > 1:
        problem += f"; {counted(len(lines), 'line')} differ in all"
    if ragged.all() and len(row) == len(first) + 1 > 2:
        problem += f'. If the rows start with their names, as R writes them, put "" and {grid.sep!r} before the header'
    if grid.sep == "\t" and "" in first[1:-1]:
        problem += ". If the tabs only line the columns up, write ? for each missing value"
    if 2 * len(lines) > np.count_nonzero(grid.lines[rows] > line) or len(lines) > 10:
        other = options.spell("sep", ";" if grid.sep == "," else ",")
        return ValueError(
            f"{problem}. If the separator is not {grid.sep!r}, name it, as in {other}. If the header is on another "
            f"line, name it, as in {options.spell('header', lines[0])}. Otherwise even out the lines."
        )
    remedy = "Add the missing cells" if len(row) < len(first) else f"Put quotes around cells that contain {grid.sep!r}"
    return ValueError(f"{problem}. {remedy}, or leave out what is not data with {options.spell_skip(lines)}.")


def _row_labels(column: Column, forced: ForcedKinds) -> pd.Index | None:
    """The labels, if an unnamed column is the index that pandas and R write: distinct, and not measurements."""
    if column.name in forced.named:
        return None
    if column.values is not None:
        usable = column.values.dtype != float and column.values.is_unique and not column.values.hasnans
        return pd.Index(column.values.array) if usable else None
    labels = column.distinct().levels
    if len(set(labels) - {""}) < len(column.lines) or any(map(_MEASURED.fullmatch, labels)):
        return None
    return pd.Index(list(map(int, labels))) if all(map(_WHOLE_LABEL.fullmatch, labels)) else pd.Index(labels)
