"""Walking rows from the root of a fitted tree to their leaves, by the router's decisions."""

import numpy as np

from .arrays import TIE, FloatArray, IntArray, Records
from .compiled import Cells, Index, kernel
from .packed import THRESHOLD, PackedSplits
from .routing import UNDECIDED, Tests, cell_at, first_branch

#: A node as `descend` reads it: a threshold split in 16 bytes. Any other split has the feature `LOOK_UP`.
STEP = np.dtype([("threshold", np.float64), ("feature", np.int32), ("first_child", np.int32)], align=True)
LEAF = -1
LOOK_UP = -2
#: So many rows walk down side by side, so that the processor can overlap their memory reads.
LANES = 32


def make_steps(splits: PackedSplits, families: IntArray) -> Records:
    steps = np.zeros(len(splits.count), STEP)
    inner = splits.count.nonzero()[0]
    tests = splits.tests.take(splits.first[inner])
    steps["feature"] = LEAF
    steps["first_child"] = families[:-1]
    steps["feature"][inner] = np.where((tests["kind"] == THRESHOLD) & ~tests["on_codes"], tests["feature"], LOOK_UP)
    steps["threshold"][inner] = tests["threshold"]
    return steps


@kernel
def descend(cells: Cells, steps: Records, splits: Tests, lanes: IntArray, ends: IntArray) -> None:
    """Move each row down from the node in `ends` while a test places it. An undecided row ends at `-1 - node`."""
    first, count, tests, levels = splits
    n_walking = waiting = 0
    while n_walking or waiting < len(ends):
        while n_walking < len(lanes) and waiting < len(ends):
            lanes[n_walking] = waiting
            n_walking += 1
            waiting += 1
        n_left = 0
        for lane in range(n_walking):
            row = np.uintp(lanes[lane])
            node = np.uintp(ends[row])
            step = steps[node]
            if step["feature"] == LEAF:
                continue
            value = np.nan
            if step["feature"] != LOOK_UP:
                value = cell_at(cells, lanes[lane], step["feature"])
            branch: Index = np.intp(value > step["threshold"])
            if value != value:
                branch = first_branch(cells, lanes[lane], tests, levels, first[node], count[node])
            if branch >= 0:
                ends[row] = step["first_child"] + branch
                lanes[n_left] = row
                n_left += 1
            elif branch == UNDECIDED:
                ends[row] = -1 - ends[row]
        n_walking = n_left


@kernel
def blend(
    cells: Cells,
    splits: Tests,
    nodes: tuple[IntArray, FloatArray, FloatArray],
    stack: tuple[IntArray, FloatArray],
    ends: IntArray,
    answers: FloatArray,
) -> None:
    """Finish the rows that `descend` left undecided: add up their answers, and end each where most of it went."""
    first, count, tests, levels = splits
    families, shares, values = nodes
    pending, pending_weights = stack
    for row in range(len(ends)):
        if ends[row] >= 0:
            continue
        pending[0] = -1 - ends[row]
        pending_weights[0] = 1.0
        n_pending = 1
        largest = 0.0
        for column in range(values.shape[1]):
            answers[row, column] = 0.0
        while n_pending:
            n_pending -= 1
            node = pending[n_pending]
            weight = pending_weights[n_pending]
            n_before = n_pending
            branch = first_branch(cells, row, tests, levels, first[node], count[node])
            if branch >= 0:
                pending[n_pending] = families[node] + branch
                n_pending += 1
            elif branch == UNDECIDED:
                for child in range(families[node + 1] - 1, families[node] - 1, -1):
                    if shares[child] > 0:
                        pending[n_pending] = child
                        pending_weights[n_pending] = weight * shares[child]
                        n_pending += 1
            if n_pending == n_before:
                for column in range(values.shape[1]):
                    answers[row, column] += weight * values[node, column]
                if weight > largest * (1 + TIE):
                    ends[row] = node
                    largest = weight
