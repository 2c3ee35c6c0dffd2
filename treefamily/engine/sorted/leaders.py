"""Keeping only the cuts that lead, where a kernel can tell how much each cut gains.

Cuts compete in groups: those of one node, or those of one segment if each feature needs its best. The first of equals
wins, so a cut is kept only if it gains more than all before it in its group. If it gains clearly more, those are
dropped. The criterion then scores what is left, which is mostly one cut for each group.
"""

from typing import NamedTuple

import numpy as np

from ...tree.arrays import BoolArray, FloatArray, Records
from ...tree.compiled import Index, inlined
from .scan import Found

#: A cut leads clearly if it does so by this part of its gain and of a typical gain, which is far beyond a tie.
CLEAR_LEAD = 1e-7
#: Gains are the same but for rounding if they differ by this part of themselves, plus this part of a typical gain.
SAME_GAIN = 1e-11
SAME_TYPICAL = 2e-15
#: How a group stands: the gain that a cut must exceed to be kept, the most that any kept cut may gain, and the first
#: segment that may hold one.
STANDING = np.dtype([("bar", np.float64), ("highest", np.float64), ("earliest", np.intp)])


class Rivals(NamedTuple):
    """Which segments compete."""

    #: For each segment, whether it holds the same rows as the one before it, so that their sums serve again.
    same_rows: BoolArray
    #: Whether such segments make one group. Otherwise each is a group by itself.
    compete: bool
    #: For each segment, a typical gain for a unit of mass.
    units: FloatArray
    #: The lead that drops earlier cuts. Infinite under near ties, where the winner depends on all that led before it.
    clear_lead: float
    #: Room for the `STANDING` of the current group.
    standing: Records


@inlined
def start_segment(found: Found, rivals: Rivals, segment: int) -> float:
    """Start the list of a segment's cuts, and return the bar."""
    found.first[segment + 1] = found.first[segment]
    standing = rivals.standing[0]
    if not (rivals.compete and rivals.same_rows[segment]):
        standing["bar"] = standing["highest"] = -np.inf
        standing["earliest"] = segment
    return standing["bar"]


@inlined
def admit(found: Found, rivals: Rivals, segment: int, mass: float, least: float, most: float) -> tuple[Index, float]:
    """Make room for a cut of so much mass that gains from `least` to `most`. Return its place, and the new bar."""
    standing = rivals.standing[0]
    typical = rivals.units[segment] * mass
    if least > standing["highest"] + rivals.clear_lead * (abs(least) + typical):
        for emptied in range(standing["earliest"], segment + 1):
            found.first[emptied + 1] = found.first[emptied]
        standing["earliest"] = segment
    standing["highest"] = max(standing["highest"], most)
    standing["bar"] = max(standing["bar"], least + SAME_GAIN * abs(least) + SAME_TYPICAL * typical)
    place = found.first[segment + 1]
    found.first[segment + 1] = place + 1
    return np.uintp(place), standing["bar"]
