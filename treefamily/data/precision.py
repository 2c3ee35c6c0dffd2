"""Values that lie on a cut, but come in another precision than the cut was learnt in.

In single precision 0.1 is 0.10000000149, which is above a cut at 0.1, and a cut learnt at 0.7 is 0.699999988, which is
below the double 0.7. Either value counts as lying on its cut. Single precision is told by the number and not by its
type, since a dict or a database hands it over as a double. No training value is ever among those affected.
"""

from weakref import WeakKeyDictionary

import attrs
import numpy as np
import pandas as pd

from ..tree.arrays import BoolArray, FloatArray, IntArray
from ..tree.packed import THRESHOLD, PackedSplits

#: A number of up to this many significant digits is meant as it stands. Single precision leaves many more.
SHORT_DIGITS = 9
#: A midpoint may miss such a number by this part of itself.
ROUNDING = 1e-15


@attrs.frozen(eq=False)
class SensitiveCuts:
    """The cuts at which precision matters, each with its feature and its value in single precision.

    That value is a training value, and no higher than the cut, if the cut was learnt in single precision. Otherwise it
    lies just above the cut.

    Attributes:
        unclear: By feature, the values that may be a training value on a cut, rounded up, or be meant as they stand.
    """

    features: IntArray
    cuts: FloatArray
    singles: FloatArray
    unclear: dict[int, list[float]]

    def match(self, values: FloatArray) -> FloatArray:
        """Encoded rows, with each value that is above a cut only by its precision lowered to that cut."""
        if not len(self.cuts):
            return values
        singles = _to_single(values)
        learnt_single = self.singles <= self.cuts
        is_single = singles == values
        has_cuts = np.zeros((2, values.shape[1]), bool)
        has_cuts[learnt_single.astype(int), self.features] = True
        rows, columns = np.where(is_single, has_cuts[0], has_cuts[1]).nonzero()
        if not len(rows):
            return values
        found = _keys(self.features, self.singles).get_indexer(_keys(columns, singles[rows, columns]))
        on_cut = (found >= 0) & (is_single[rows, columns] != learnt_single[found])
        on_cut &= values[rows, columns] > self.cuts[found]
        if on_cut.any():
            values = values.copy(order="K")
            values[rows[on_cut], columns[on_cut]] = self.cuts[found[on_cut]]
        return values


_KNOWN: WeakKeyDictionary[PackedSplits, SensitiveCuts] = WeakKeyDictionary()


def sensitive_cuts(splits: PackedSplits) -> SensitiveCuts:
    """Those at a training value or at a short decimal. No value is meant to lie on any other."""
    if splits not in _KNOWN:
        tests = splits.compact().tests
        tests = tests.compress((tests["kind"] == THRESHOLD) & (tests["below"] < tests["above"]))
        below = tests["below"]
        cuts = tests["threshold"]
        above = tests["above"]
        singles = _to_single(cuts).astype(float)
        learnt_double = (cuts < singles) & (singles < above) & ((cuts == below) | _is_short(cuts))
        learnt_single = (singles == below) & (_to_single(above) == above)
        is_clear = (learnt_double | learnt_single) & (singles != singles.round()) & ~_is_short(singles)
        unclear: dict[int, list[float]] = {}
        for test in ((cuts == below) & (cuts < singles) & ~is_clear).nonzero()[0]:
            unclear.setdefault(int(tests["feature"][test]), []).append(singles[test])
        kept = is_clear.nonzero()[0]
        kept = kept[cuts[kept].argsort()]
        kept = kept[~_keys(tests["feature"][kept], singles[kept]).duplicated()]  # the lowest cut of each
        _KNOWN[splits] = SensitiveCuts(tests["feature"][kept], cuts[kept], singles[kept], unclear)
    return _KNOWN[splits]


def _to_single(values: FloatArray) -> np.ndarray:
    with np.errstate(over="ignore", under="ignore"):
        return values.astype(np.float32)


def last_double(value: float) -> float:
    """The largest double that is the same as this one in single precision."""
    single = np.float32(value)
    halfway = (float(single) + float(np.nextafter(single, np.float32(np.inf)))) / 2
    return halfway if np.float32(halfway) == single else float(np.nextafter(halfway, -np.inf))


def _is_short(values: FloatArray) -> BoolArray:
    with np.errstate(all="ignore"):
        scale = 10 ** (SHORT_DIGITS - 1 - np.floor(np.log10(abs(values))))
        return abs((values * scale).round() / scale - values) <= ROUNDING * abs(values)


def _keys(features: IntArray, singles: np.ndarray) -> pd.Index:
    """One integer for each pair of a feature and a single-precision number."""
    return pd.Index(features.astype(np.int64) << 32 | singles.astype(np.float32).view(np.uint32))
