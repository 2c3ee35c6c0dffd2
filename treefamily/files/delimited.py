"""From CSV and TSV text to a grid of cells: finding the separator, and where each record starts.

pandas pads short rows, forgives broken quotes and counts no lines, so the records are measured here before it parses
them. Text that is not standard CSV is first rewritten as such by the csv module.
"""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import attrs
import numpy as np
import pandas as pd

from . import parsing
from .cells import Parsed
from .notes import ReadingNotes
from .numerals import is_number
from .options import Kind, ReadOptions

# In order of preference. The comma is last because it also turns up inside numbers and names.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
_EXCEL_HINT = re.compile(rb'"?sep=([^"\r\n][\x80-\xbf]*)"?[,;]*(?=[\r\n])', re.IGNORECASE)
_QUOTED_NAMES = re.compile(r'\s*"[^"]*"( +"[^"]*")+\s*')
_C45_ROW = re.compile(r"[^|]*,[^|]*\.\s*\|")
_SAMPLE_ROWS = 200
_BLOCK = 2**18  # fits the cache; a longer record goes to the csv module
_SAMPLE_BYTES = 2**20
_QUOTE, _CR, _LF = b'"\r\n'


@attrs.define(eq=False)
class Records:
    """Standard CSV, separated by `mark`, where record i starts at `offsets[i]`. `original` is the file's own text."""

    content: bytes
    mark: str
    offsets: np.ndarray
    widths: np.ndarray
    lines: np.ndarray
    original: bytes
    sep: str | None
    options: ReadOptions
    unit: str = "line"

    def row(self, index: int) -> list[str]:
        text = self.content[self.offsets[index] : self.offsets[index + 1]].decode()
        try:
            return next(csv.reader([text], delimiter=self.mark, skipinitialspace=True), [])
        except csv.Error as error:
            raise ValueError(f"line {self.lines[index]} has a cell that is too long ({error}).") from None

    def maybe_empty(self) -> list[int]:
        blank = np.zeros(256, bool)
        blank[list(f'{self.mark}"\t\r \v\f\x1a\xa0\u3000\ufeff'.encode())] = True
        content = np.frombuffer(self.content, np.uint8)
        empty = []
        rows = np.arange(len(self.lines))
        at = self.offsets[:-1]
        while len(rows):  # step along all records at once, until each shows something or ends
            byte = np.where(at < len(content), content.take(at, mode="clip"), np.uint8(_LF))
            empty += rows[byte == _LF].tolist()
            going = np.flatnonzero(blank[byte])
            rows = rows[going]
            at = at[going] + 1
        return empty

    def quotes(self, cell: str) -> bool:
        return b'"' in self.original and f'"{cell}"'.encode() in self.original

    def has_bare(self, cell: str) -> bool:
        edge = re.escape(f"{self.sep}\r\n")
        return bool(re.search(f"{cell}(?<![^{edge}]{cell})(?![^{edge}])".encode(), self.original))

    def cells(self, rows: np.ndarray) -> pd.DataFrame:
        return self._body(rows).read(dtype=object, na_filter=False, skipinitialspace=self.content is self.original)

    def parse(self, rows: np.ndarray, kinds: Sequence[Kind | None]) -> list[Parsed]:
        return parsing.parse(self._body(rows), kinds, self.options)

    def _body(self, rows: np.ndarray) -> parsing.Body:
        runs = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
        content = self.content
        start = int(self.offsets[rows[0]])
        if len(runs) > 1:
            view = memoryview(content)
            content = b"".join(view[self.offsets[run[0]] : self.offsets[run[-1] + 1]] for run in runs)
            start = 0
        return parsing.Body(content, start, self.mark, len(rows), int(self.widths[rows].max()))


def read_grid(content: bytes, options: ReadOptions, notes: ReadingNotes) -> Records:
    if hint := _EXCEL_HINT.match(content):
        content = content[hint.end() :]  # the line break stays, so that line numbers hold
    top = list(_lines(content[:_SAMPLE_BYTES], options))
    sep = options.sep or (hint[1].decode() if hint else _guess_separator(top, options, notes))
    if options.sep is None and sep != ",":
        notes.add(f"separated by {(_SEPARATORS | {' ': 'spaces'}).get(sep, repr(sep))}")
        notes.found.add(("sep", sep))
    if aligned := sep == "\t" and _is_aligned(_sample(top, sep)):
        notes.add("several tabs in a row read as one")

    measures = None if aligned or sep == " " or not sep.isascii() else _measure(content, sep)
    if measures is not None:
        offsets, widths, lines = measures
        # A line that is left out must not be part of a longer record, since its quote may be the broken one.
        spanning = np.flatnonzero(np.diff(lines) > 1) if options.skip or options.header != "auto" else ()
        if not any(options.leaves_out(line) for at in spanning for line in range(*lines[at : at + 2])):
            return Records(content, sep, offsets, widths, lines[:-1], content, sep, options)
    return _rewrite(content, sep, aligned, options)


def _measure(content: bytes, sep: str) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """The offset, width and line of each record, and then the offset and line after the last.

    None unless all quotes and line breaks are as in RFC 4180.
    """
    offsets = [np.zeros(1, int)]
    widths = [np.zeros(0, int)]
    lines = [np.ones(1, int)]
    while (start := int(offsets[-1][-1])) < len(content):
        text = content[start : start + _BLOCK]
        if start + _BLOCK >= len(content) and not text.endswith(b"\n"):
            text += b"\n"
        block = np.frombuffer(text, np.uint8)
        is_sep = block == ord(sep)
        is_break = block == _LF
        breaks = np.flatnonzero(is_break)
        ends = np.arange(len(breaks))
        if _QUOTE in text:
            is_quote = block == _QUOTE
            inside = _odd_so_far(is_quote)
            bare = ~(inside | is_quote | is_sep | is_break | (block == _CR))
            if (bare[:-1] & is_quote[1:]).any() or (is_quote[:-1] & bare[1:]).any():
                return None
            is_sep = is_sep & ~inside
            ends = ends[~inside[breaks]]
        if not len(ends) or (_CR in text and ((block[:-1] == _CR) & ~is_break[1:]).any()):
            return None
        after = breaks[ends] + 1
        starts = np.append(0, after[:-1])
        narrowest = np.min_scalar_type((after - starts).max())
        widths.append(np.add.reduceat(is_sep[: after[-1]].view(np.uint8), starts, dtype=narrowest) + np.int32(1))
        offsets.append(start + after)
        lines.append(lines[-1][-1] + ends + 1)
    return np.concatenate(offsets), np.concatenate(widths), np.concatenate(lines)


def _odd_so_far(flags: np.ndarray) -> np.ndarray:
    """`np.logical_xor.accumulate(flags)`, 64 flags at a time."""
    words = np.packbits(np.append(flags, np.zeros(-len(flags) % 64, bool))).view(">u8").astype(np.uint64)
    for shift in (1, 2, 4, 8, 16, 32):
        words ^= words >> shift
    words[1:] ^= -np.bitwise_xor.accumulate(words[:-1] & 1)
    return np.unpackbits(words.astype(">u8").view(np.uint8), count=len(flags)).view(bool)


def _rewrite(content: bytes, sep: str, aligned: bool, options: ReadOptions) -> Records:
    text = content
    mark = re.escape(sep.encode())
    if sep == " ":
        text = re.sub(rb"(?<! ) +(?=\r|$)", b"", text, flags=re.MULTILINE)
    elif re.search(rb'" +(?:%s|\r|$)' % mark, text, re.MULTILINE):
        # The csv module allows spaces before a quoted cell, but not after it.
        text = re.sub(rb'((?:^|%s|\r) *"[^"]*(?:""[^"]*)*") *' % mark, rb"\1", text, flags=re.MULTILINE)
    reader = csv.reader(_lines(text, options), delimiter=sep, skipinitialspace=True, strict=True)
    standard = io.BytesIO()
    stream = io.TextIOWrapper(standard, "utf-8", newline="", write_through=True)
    writer = csv.writer(stream)
    offsets = [0]
    widths = []
    lines = [1]
    try:
        for row in reader:
            cells = list(filter(None, row)) if aligned else row
            writer.writerow(cells)
            offsets.append(standard.tell())
            widths.append(len(cells))
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        message = (
            f"line {lines[-1]} has a quoted cell that does not end where it should ({error}). Close the quote and "
            f'write any quote inside the cell as "", or leave the line out with {options.spell_skip(lines[-1:])}.'
        )
        if sep != " " and b'" ' in content and sep.encode() not in content:
            message += f" If spaces separate the cells, pass {options.spell('sep', ' ')}."
        raise ValueError(message) from None
    measures = np.array(offsets), np.array(widths, int), np.array(lines[:-1], int)
    return Records(standard.getvalue(), ",", *measures, content, sep, options)


def _lines(content: bytes, options: ReadOptions) -> Iterator[str]:
    """The lines to parse. Those left out are blanked first, so that a broken quote in them does no harm."""
    stream = io.TextIOWrapper(io.BytesIO(content), "utf-8", "ignore", newline="")
    return ("\n" if options.leaves_out(line) else text for line, text in enumerate(stream, 1))


def _guess_separator(lines: list[str], options: ReadOptions, notes: ReadingNotes) -> str:
    """The separator that cuts the most rows into the same number of cells."""
    if _QUOTED_NAMES.fullmatch(next(filter(str.strip, lines), "")):  # as R writes them
        return " "
    agreement = {sep: _agreement(_sample(lines, sep)) for sep in _SEPARATORS}
    best = max(agreement, key=agreement.__getitem__)
    if best == "|" and agreement[best] and all(_C45_ROW.match(line) for line in lines[:_SAMPLE_ROWS] if line.strip()):
        raise ValueError(
            "these rows end in a full stop and a comment, as C4.5 writes them. Name the file STEM.data and put "
            f"STEM.names beside it, or pass {options.spell('sep', best)} if that separates the cells."
        )
    if agreement[best] > 0.5:
        return best
    # A column of names or sentences has spaces too, so spaces separate only where they set numbers apart.
    words = _sample([line.strip() for line in lines], " ")
    if len(words) > 1 and _agreement(words) == 1:
        if all(2 * sum(map(is_number, row)) > len(row) for row in words[1:]):
            return " "
        notes.add(f"spaces kept inside cells ({options.spell('sep', ' ')} splits at them)")
    return best if agreement[best] else ","


def _sample(lines: list[str], sep: str) -> list[list[str]]:
    rows = csv.reader(lines, delimiter=sep, skipinitialspace=True)
    try:
        return list(itertools.islice((row for row in rows if "".join(row).strip()), _SAMPLE_ROWS))
    except csv.Error:  # a cell beyond the csv module's size limit, as when the separator is not this one
        return []


def _agreement(rows: list[list[str]]) -> float:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values()) / len(rows) if widths else 0.0


def _is_aligned(rows: list[list[str]]) -> bool:
    """Whether tabs line the columns up on a screen: the rows differ in length, but not in their number of words."""
    filled = [[position for position, cell in enumerate(row) if cell] for row in rows]
    return len(set(map(len, filled))) == 1 and len(set(map(len, rows))) > 1 and len({at[-1] for at in filled}) > 1
