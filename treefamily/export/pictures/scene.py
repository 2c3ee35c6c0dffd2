"""The geometry of a picture: a box for each node, and a labelled branch to it."""

import math
from collections import defaultdict
from collections.abc import Sequence

import attrs

from ...tree.arrays import FloatArray
from ...tree.tree import Tree
from .captions import Caption, Captions, show_cell, show_percent
from .extras import Extras
from .layout import STEP, Slot, arrange
from .lettering import Font, Line, wrap
from .outline import Others, Outline, RowPath, Shown
from .palette import Palette, Segment, make_palette, shade, tint

INK = "#1b2129"
MUTED = "#56606c"
TITLE = Font(12.5, INK, bold=True)
LABEL = Font(12, INK)
FIGURES = Font(10.5, MUTED)
NOTE = Font(10, MUTED, italic=True)
ROW = Font(10.5, INK, bold=True)
#: The widths at which text wraps. The last leaves the longest number or time of day whole.
BOX_TEXT = 140
LABEL_TEXT = 124
CUT_TEXT = 170
MIN_BAR = 52
BAR_HEIGHT = 7
PADDING = 6
LABEL_PADDING = 3
#: The room between neighbours, the room for branches to fan out, and the stretch of branch after a label.
GAP = 10
FAN = 32
STEM = 8
CORNER = 10
#: Other text is cut short after a few lines, but the class counts must stay whole.
MAX_EXTRA_LINES = 100
THINNEST = 1.0
THICKEST = 11.0


@attrs.frozen
class Subject:
    """A tree with the words and colours that it is drawn in, and the row to highlight."""

    tree: Tree
    captions: Captions
    palette: Palette
    row: RowPath | None

    @classmethod
    def of(cls, tree: Tree, extras: Extras, row: FloatArray | None = None) -> "Subject":
        path = None if row is None else RowPath.follow(tree, row)
        return cls(tree, Captions(tree, extras), make_palette(tree), path)


@attrs.define
class Box:
    """Centred lines of text in a rectangle."""

    lines: list[Line]
    width: float
    height: float
    x: float = 0.0
    y: float = 0.0

    @classmethod
    def around(cls, lines: list[Line], padding: float, min_width: float = 0.0, below: float = 0.0) -> "Box":
        width = max([min_width, *(line.width for line in lines)]) + 2 * padding
        return cls(lines, width, sum(line.height for line in lines) + below)

    def size(self, sideways: bool) -> tuple[float, float]:
        """Its size along the tree and across it."""
        return (self.width, self.height) if sideways else (self.height, self.width)

    def place(self, start: float, centre: float, sideways: bool) -> None:
        """Put its near edge at `start` along the tree, and its middle at `centre` across it."""
        self.x = start if sideways else centre - self.width / 2
        self.y = centre - self.height / 2 if sideways else start


@attrs.define
class NodeDrawing:
    """All that is drawn for one entry of an outline.

    Attributes:
        colour: The colour of its prediction, if that is what it shows.
        part: The part of the highlighted row that comes here.
        branch: The way from its parent, as an SVG path.
    """

    entry: Shown | Others
    words: Caption
    box: Box
    label: Box
    bar: list[Segment]
    colour: str | None
    thickness: float
    part: float
    branch: str = ""

    @property
    def fill(self) -> str:
        return tint(self.colour) if self.colour else "#ffffff"

    @property
    def border(self) -> str:
        return shade(self.colour) if self.colour else "#77828f"


@attrs.frozen
class Scene:
    drawings: list[NodeDrawing]
    width: float
    height: float


def thickness(tree: Tree, weight: float) -> float:
    """The width of a branch that carries this weight."""
    return THINNEST + (THICKEST - THINNEST) * weight / tree.root.weight


def make_scene(subject: Subject, outline: Outline, sideways: bool) -> Scene:
    """Lay out a tree from the top down, or from left to right."""
    drawings = [draw_node(subject, entry) for entry in outline]
    slots, box_starts = _slots(drawings, sideways)
    centres = arrange(slots, GAP)
    low = min(centre - slot.breadth / 2 for centre, slot in zip(centres, slots, strict=True))
    centres = [centre - low for centre in centres]
    for drawing, slot, centre, box_start in zip(drawings, slots, centres, box_starts, strict=True):
        drawing.box.place(box_start, centre, sideways)
        label_length, _ = drawing.label.size(sideways)
        drawing.label.place((slot.start + box_start - STEM - label_length) / 2, centre, sideways)
        if slot.parent >= 0:
            start = box_starts[slot.parent] + drawings[slot.parent].box.size(sideways)[0]
            stations = start, slots[slot.parent].stop, slot.start, box_start
            drawing.branch = (_elbow if sideways else _curve)(stations, centres[slot.parent], centre)
    along = max(slot.stop for slot in slots)
    across = max(centre + slot.breadth / 2 for centre, slot in zip(centres, slots, strict=True))
    return Scene(drawings, along, across) if sideways else Scene(drawings, across, along)


def _curve(stations: Sequence[float], source: float, target: float) -> str:
    """A branch from the top down. Its stations are its start, the start and end of the fan, and its end."""
    start, fan_start, fan_stop, stop = stations
    middle = (fan_start + fan_stop) / 2
    bend = f"C{source:.1f} {middle:.1f} {target:.1f} {middle:.1f} {target:.1f} {fan_stop:.1f}"
    return f"M{source:.1f} {start:.1f}V{fan_start:.1f}{bend}V{stop:.1f}"


def _elbow(stations: Sequence[float], source: float, target: float) -> str:
    """A branch from left to right. Siblings lie too far apart there for a curve to look well."""
    start, fan_start, fan_stop, stop = stations
    middle = (fan_start + fan_stop) / 2
    radius = min(CORNER, abs(target - source) / 2)
    turn = radius if target > source else -radius
    leave = f"q{radius:.1f} 0 {radius:.1f} {turn:.1f}"
    arrive = f"q0 {turn:.1f} {radius:.1f} {turn:.1f}"
    return f"M{start:.1f} {source:.1f}H{middle - radius:.1f}{leave}V{target - turn:.1f}{arrive}H{stop:.1f}"


def draw_node(subject: Subject, entry: Shown | Others) -> NodeDrawing:
    """The box and the label of one entry, not yet placed."""
    words = subject.captions(entry)
    lines = _box_lines(words)
    part = _part_of_row(subject.row, entry)
    label = _label_lines(entry, words, part)
    if isinstance(entry, Others):
        return NodeDrawing(
            entry,
            words,
            box=Box.around(lines, PADDING, MIN_BAR, 2 * PADDING - 4),
            label=Box.around(label, LABEL_PADDING),
            bar=[],
            colour=None,
            thickness=thickness(subject.tree, entry.weight),
            part=part,
        )
    node = entry.node
    if subject.row and part and entry.shows_test:
        lines += wrap(f"row: {show_cell(subject.tree, node, subject.row)}", ROW, BOX_TEXT)
    return NodeDrawing(
        entry,
        words,
        box=Box.around(lines, PADDING, MIN_BAR, 2 * PADDING + BAR_HEIGHT),
        label=Box.around(label, LABEL_PADDING, below=1),
        bar=subject.palette.bar(node),
        colour=None if entry.shows_test else subject.palette.colour(node),
        thickness=thickness(subject.tree, node.weight),
        part=part,
    )


def _box_lines(words: Caption) -> list[Line]:
    lines = wrap(words.number, FIGURES, BOX_TEXT)
    lines += wrap(words.title, TITLE, BOX_TEXT)
    lines += wrap(words.figures, FIGURES, BOX_TEXT)
    for text in words.extra_lines:
        lines += wrap(text, FIGURES, BOX_TEXT, MAX_EXTRA_LINES)
    lines += wrap(words.detail, FIGURES, BOX_TEXT)
    return lines + wrap(words.note, NOTE, BOX_TEXT)


def _label_lines(entry: Shown | Others, words: Caption, part: float) -> list[Line]:
    is_cut = isinstance(entry, Shown) and entry.condition and not entry.condition.categories
    lines = wrap(words.label, LABEL, CUT_TEXT if is_cut else LABEL_TEXT, max_lines=8)
    lines += wrap(words.route, NOTE, LABEL_TEXT)
    if 0 < part < 1:
        lines += wrap(f"{show_percent(part)} of row", ROW, LABEL_TEXT)
    return lines


def _part_of_row(row: RowPath | None, entry: Shown | Others) -> float:
    if row is None:
        return 0.0
    nodes = entry.nodes if isinstance(entry, Others) else [entry.node.id]
    return sum(row.parts.get(id, 0.0) for id in nodes)


def _slots(drawings: Sequence[NodeDrawing], sideways: bool) -> tuple[list[Slot], list[float]]:
    """The room that each drawing needs, and where its box starts along the tree.

    From the top down, the boxes of a whole level line up. Sideways that would waste width, so only siblings do.
    """
    depths: list[int] = []
    for drawing in drawings:
        depths.append(depths[drawing.entry.parent] + 1 if depths else 0)
    rows = [drawing.entry.parent for drawing in drawings] if sideways else depths
    label_room = defaultdict[int, float](float)
    box_room = defaultdict[int, float](float)
    for drawing, row in zip(drawings[1:], rows[1:], strict=True):
        label_room[row] = max(label_room[row], drawing.label.size(sideways)[0] + STEM)
        box_room[row] = 0 if sideways else max(box_room[row], drawing.box.height)
    slots: list[Slot] = []
    box_starts = []
    for drawing, row in zip(drawings, rows, strict=True):
        start = slots[drawing.entry.parent].stop + FAN if slots else 0.0
        length, breadth = drawing.box.size(sideways)
        box_starts.append(start + label_room[row])
        stop = STEP * math.ceil((box_starts[-1] + max(length, box_room[row])) / STEP)
        slots.append(Slot(drawing.entry.parent, start, stop, max(breadth, drawing.label.size(sideways)[1])))
    return slots, box_starts
