"""Which segments are searched by their bins, which are fetched whole, and how many go in one pass.

Bins save work where a segment has far more rows than its histogram has sums. With 500 classes, a histogram has 127,500
sums in each partition, and a bound on one bin takes 501 tables of 500 classes each. A column of 40,000 rows is then far
cheaper to fetch and sort. So the cost of a segment stays in proportion to its rows, however many classes there are.
"""

import numpy as np

from ..engine.binned.bins import Bins, smallest_binned_node, sums_per_segment
from ..engine.store import Job
from ..tree.arrays import BoolArray, FloatArray, IntArray, runs_of_unit_load

#: The histogram of one pass holds about this many sums at most, or twice as many if the weights differ.
PASS_SUMS = 2_000_000
#: One pass fetches about this many rows, or else those of one segment.
PASS_ROWS = 1_000_000
#: A pass of their own is made for small segments only if it spares this many sums.
SUMS_WORTH_A_PASS = 200_000
#: The corners of a segment's bins take as long to score as fetching this many rows, times the classes squared.
ROWS_PER_CLASS_PAIR = 25


def plan_passes(nodes: IntArray, features: IntArray, n_rows: IntArray, bins: Bins, n_classes: int) -> list[Job]:
    """Share out some segments, each of which is given by its node, its feature and its number of rows."""
    n_sums = sums_per_segment(n_classes)
    # Where no bin has two values, as for most categories, the histogram tells all, and no row is ever fetched.
    may_fetch = np.isin(features, np.nonzero(bins.lowest < bins.highest)[0])
    is_small = n_rows < smallest_binned_node(n_classes)
    is_small |= may_fetch & (n_rows < ROWS_PER_CLASS_PAIR * n_classes**2)
    if not is_small.all() and is_small.sum() * n_sums < SUMS_WORTH_A_PASS:
        is_small[:] = False

    row_loads = n_rows / PASS_ROWS
    bin_loads = np.full(len(nodes), n_sums / PASS_SUMS)

    def passes(chosen: BoolArray, loads: FloatArray, sorts_anew: bool) -> list[Job]:
        segments = np.flatnonzero(chosen)
        runs = runs_of_unit_load(loads[segments])
        return [Job(nodes[segments[run]], features[segments[run]], sorts_anew) for run in runs]

    return passes(~is_small, bin_loads, sorts_anew=False) + passes(is_small, row_loads, sorts_anew=True)
