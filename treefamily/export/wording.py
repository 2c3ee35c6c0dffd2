"""Names, weights, shares and predictions as every printed form words them."""

import math
import re
import unicodedata

from ..tree.node import Node

#: What stands for the categories or branches that a shortened line leaves out.
LEFT_OUT = re.compile(r"\.\.\. [\d,]+ more ")


def printable(text: object) -> str:
    """Text on one line, with line breaks and terminal control codes written as escapes."""
    text = str(text)
    if text.isprintable():
        return text
    return "".join(
        repr(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") or char in _REORDERING else char
        for char in text
    )


#: The codes that make a terminal reverse the text after them.
_REORDERING = frozenset(map(chr, [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]))


def show_weight(weight: float) -> str:
    return f"{weight:.2f}".rstrip("0").rstrip(".") if weight >= 0.1 else f"{weight:.2g}"


def show_prediction(node: Node) -> str:
    """The class, or the number in enough digits to show how it differs from its parent's."""
    if node.counts is not None:
        return str(node.prediction)
    parent = node.parent
    difference = abs(node.prediction - parent.prediction) if parent else 0.0
    digits = 4
    while digits < 15 and abs(float(f"{node.prediction:.{digits}g}") - node.prediction) > difference / 20 > 0:
        digits += 1
    whole_digits = len(f"{abs(node.prediction):.0f}")
    return f"{node.prediction:.{max(digits, whole_digits) if whole_digits < 16 else digits}g}"


def show_share(share: float, decimals: int = 1) -> str:
    """A percentage, with more decimals near 0% and 100%, so that the rare side keeps two significant digits."""
    rare = round(100 * min(share, 1 - share), 10)
    if rare > 0:
        decimals = max(decimals, 1 - math.floor(math.log10(rare)))
    text = f"{100 * share:.{decimals}f}"
    return (text.rstrip("0").rstrip(".") if decimals else text) + "%"
