"""The trees of a report, drawn alike, deep enough to show where they differ, and with those places marked."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

import attrs
from markupsafe import Markup

from ....export.pictures.svg import MAX_NODES, PAGE_WIDTH, to_svg
from ....export.text import to_text
from ....tree.tree import Tree
from ..records import FinalTrees

#: Unless a depth is asked for, the trees are drawn at least and at most this deep.
MIN_DEPTH = 3
MAX_DEPTH = 8
#: The colour of the outline around a node that differs.
OUTLINE = "#d55e00"
#: The colour of the number of a parting.
BADGE = "#1f2933"


@attrs.frozen
class Drawing:
    """A tree as it stands beside the others.

    Attributes:
        width: That of the picture at full size, in pixels.
        same_as: The name of an earlier tree that is the same as far as it is drawn.
        pruned: The numbers of the partings whose split pruning removed from it.
    """

    name: str
    tree: Tree
    svg: Markup
    width: int
    same_as: str | None
    pruned: list[int]


def depth_to_draw(trees: Mapping[str, Tree]) -> int:
    """The least depth that tells as many of the trees apart as any depth does at which they are still legible."""

    def is_legible(depth: int) -> bool:
        return all((tree.depths <= depth).sum() <= MAX_NODES for tree in trees.values())

    def n_distinct(depth: int) -> int:
        return len({to_text(tree, depth, all_categories=True) for tree in trees.values()})

    return max([MIN_DEPTH, *filter(is_legible, range(MIN_DEPTH + 1, MAX_DEPTH + 1))], key=n_distinct)


def draw_trees(final: FinalTrees, depth: int, n_partings: int) -> list[Drawing]:
    """The trees, with the first `n_partings` numbered from 1."""

    def draw(sideways: bool) -> list[Element]:
        # Inside HTML a picture needs no namespace, and ElementTree would give it a prefix.
        pictures = (to_svg(tree, depth, sideways=sideways) for tree in final.trees.values())
        return [fromstring(svg.replace(' xmlns="http://www.w3.org/2000/svg"', "", 1)) for svg in pictures]

    def widest(pictures: list[Element]) -> int:
        return max((int(picture.attrib["width"]) for picture in pictures), default=0)

    pictures = draw(sideways=False)
    if widest(pictures) > PAGE_WIDTH:
        pictures = min(pictures, draw(sideways=True), key=widest)
    drawings = []
    first_with_text = dict[str, str]()
    for (name, tree), picture in zip(final.trees.items(), pictures, strict=True):
        own = final.partings[(final.partings.chosen_by == name) & final.partings.pruned]
        pruned = [int(parting) + 1 for parting in own.parting.unique() if parting < n_partings]
        numbers = {n: places[name] for n, places in enumerate(final.places[:n_partings], 1) if name in places}
        _mark(picture, tree, final.differing[name], numbers, pruned)
        first = first_with_text.setdefault(to_text(tree, depth, all_categories=True), name)
        svg = Markup(tostring(picture, "unicode"))
        same_as = None if first == name else first
        drawings.append(Drawing(name, tree, svg, widest([picture]), same_as, pruned))
    return drawings


def _mark(
    picture: Element, tree: Tree, differing: Sequence[int], numbers: Mapping[int, int], pruned: list[int]
) -> None:
    """Outline the nodes that differ, and put each number on its node. One that is not drawn is marked further up."""
    groups = {int(group.attrib["data-node"]): group for group in picture.iterfind(".//*[@data-node]")}

    def drawn(id: int) -> int:
        while id not in groups and (parent := tree.node(id).parent):
            id = parent.id
        return id

    outlined = set(map(drawn, differing))
    badges = {number: drawn(id) for number, id in numbers.items()}
    for id, group in groups.items():
        box = next(group.iterfind("*[@data-part='box']/rect"))
        if id in outlined:
            box.attrib |= {"stroke": OUTLINE, "stroke-width": "3", "data-differs": ""}
        for position, number in enumerate(number for number in badges if badges[number] == id):
            x = float(box.attrib["x"]) + 17 * position
            y = float(box.attrib["y"]) - 3
            fill, ink = ("#fff", BADGE) if number in pruned else (BADGE, "#fff")
            badge = SubElement(group, "g", {"transform": f"translate({x:g} {y:g})", "data-parting": str(number)})
            SubElement(badge, "circle", r="8", fill=fill, stroke=BADGE)
            SubElement(badge, "text", {"font-size": "11"}, y="4", fill=ink).text = str(number)
