"""From an Excel workbook to a grid of cells."""

import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import attrs
import numpy as np
import pandas as pd

from ..data.wording import listed, shown
from .cells import Parsed, UnsavedFormula, as_cell
from .notes import ReadingNotes
from .options import Kind, ReadOptions

_MOST_CELLS = 20_000_000
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_ZERO_PADDED = re.compile("00+")


@attrs.define(eq=False)
class Sheet:
    """The cells of a sheet as text, in an array of rows and columns."""

    array: np.ndarray
    lines: np.ndarray
    widths: np.ndarray
    unit: str = "row"
    sep: str | None = None

    def row(self, index: int) -> list[str]:
        return self.array[index].tolist()

    def maybe_empty(self) -> range:
        return range(len(self.array))

    def quotes(self, cell: str) -> bool:
        return False

    has_bare = quotes

    def cells(self, rows: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(self.array[rows], dtype=object)

    def parse(self, rows: np.ndarray, kinds: Sequence[Kind | None]) -> list[Parsed]:
        return [(cells, None) for _, cells in self.cells(rows).items()]


def read_grid(content: bytes, options: ReadOptions, notes: ReadingNotes) -> Sheet:
    sheet = _choose_sheet(_open(content, results=True), options, notes)
    height = sheet.max_row
    width = sheet.max_column
    if height * width > _MOST_CELLS:
        raise ValueError(
            f"sheet {shown(sheet.title)} spans {sheet.dimensions}, more than {_MOST_CELLS:,} cells. "
            "Delete its unused rows and columns, or save it as CSV."
        )
    array = np.full((height, width), "", dtype=object)
    formulas = None
    for cell in _stored_cells(sheet):
        array[cell.row - 1, cell.column - 1] = _text(cell)
        # A formula without a saved result reads as an empty cell. One whose result is empty text has the type "str".
        if cell.value is None and cell.data_type == "n":
            formulas = formulas or _open(content, results=False)[sheet.title]
            formula = formulas.cell(cell.row, cell.column)
            if formula.data_type == "f":
                array[cell.row - 1, cell.column - 1] = UnsavedFormula(getattr(formula.value, "text", formula.value))
    for merged in sheet.merged_cells.ranges:
        if merged.max_row > merged.min_row:
            cells = array[merged.min_row - 1 : merged.max_row, merged.min_col - 1]
            cells.fill(cells[0])
            notes.add("merged cells repeated down their rows")
    return Sheet(array, np.arange(1, height + 1), np.full(height, width))


def _stored_cells(sheet: Any) -> Iterable[Any]:
    """The cells that the file holds. openpyxl's own iterators would create every empty cell between them."""
    return sheet._cells.values()


def _open(content: bytes, results: bool) -> Any:
    try:
        import openpyxl
    except ImportError:
        raise ImportError(
            "reading Excel files needs openpyxl. Install treefamily's 'excel' extra, or run: pip install openpyxl"
        ) from None
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and features that hold no data
            return openpyxl.load_workbook(io.BytesIO(content), data_only=results, keep_links=False)
    except Exception as error:  # the zip, XML and workbook layers each raise their own kinds
        raise ValueError(
            f"this is a damaged workbook or another kind of zip file ({error}). Unpack it, or save it as .xlsx or CSV."
        ) from None


def _choose_sheet(workbook: Any, options: ReadOptions, notes: ReadingNotes) -> Any:
    sheets = {sheet.title: sheet for sheet in workbook.worksheets}
    if options.sheet is not None:
        choices = {str(number): sheet for number, sheet in enumerate(sheets.values(), 1)}
        if isinstance(options.sheet, str) or str(options.sheet) not in choices:
            choices |= sheets
        if str(options.sheet) not in choices:
            raise ValueError(f"there is no sheet {options.sheet!r}. The sheets are {listed(sheets, 20)}.")
        return choices[str(options.sheet)]

    visible = [sheet for sheet in sheets.values() if sheet.sheet_state == "visible"]
    tables = [sheet for sheet in visible if _has_rows(sheet, 2)] or [sheet for sheet in visible if _has_rows(sheet, 1)]
    if not tables:
        raise ValueError("the workbook is empty.")
    if len(tables) > 1:
        raise ValueError(
            f"several sheets hold a table: {listed((sheet.title for sheet in tables), 20)}. "
            f"Choose one, as in {options.spell('sheet', tables[0].title)}."
        )
    if len(sheets) > 1:
        notes.add(f"sheet {shown(tables[0].title)}")
    return tables[0]


def _has_rows(sheet: Any, width: int) -> bool:
    """Whether the top of the sheet has `width` rows with at least `width` cells; a page of remarks has one column."""
    filled = Counter(cell.row for cell in _stored_cells(sheet) if cell.row <= 200 and cell.value is not None)
    return sum(count >= width for count in filled.values()) >= width


def _text(cell: Any) -> str:
    if isinstance(cell.value, str):  # a workbook escapes a carriage return as _x000D_, in units of UTF-16
        text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), cell.value)
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if type(cell.value) is int and _ZERO_PADDED.fullmatch(cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))  # a code that the sheet shows as 007
    return str(cell.value).upper() if isinstance(cell.value, bool) else as_cell(cell.value)
