"""The roots of the trees to grow, and which of them grow together."""

from collections.abc import Sequence

import attrs
import numpy as np

from ..data.dataset import Dataset
from ..tree.arrays import FloatArray, IntArray, runs_of_unit_load

#: The trees of a batch hold about this many cells (rows times features) between them, which takes some 100 MB.
BATCH_CELLS = 4_000_000
#: And at most about this many rows, so that a table large enough for bins is a batch by itself.
BATCH_ROWS = 200_000


@attrs.frozen(eq=False)
class Root:
    """What one tree is grown on: the positions of some rows of a `Dataset`, their weights, and the tree's seed."""

    rows: IntArray
    weights: FloatArray
    seed: int = 0

    @classmethod
    def of_all_rows(cls, data: Dataset, seed: int = 0) -> "Root":
        return cls(np.arange(len(data.y)), data.weights, seed)


def cut_into_batches(data: Dataset, roots: Sequence[Root], at_least: int = 1) -> list[IntArray]:
    """The positions of the roots in each batch, in `at_least` batches if there are enough roots.

    The trees of a batch have the same classes, because a criterion must not see a class that its tree's rows lack.
    """
    if len(roots) == 1:
        return [np.zeros(1, np.intp)]
    by_classes: dict[bytes, list[int]] = {}
    for position, root in enumerate(roots):
        by_classes.setdefault(classes_present(data, root.rows).tobytes(), []).append(position)
    sizes = np.array([len(root.rows) for root in roots])
    loads = np.maximum(sizes / most_rows(data), sizes * (at_least / sizes.sum()))
    groups = map(np.array, by_classes.values())
    return [group[run] for group in groups for run in runs_of_unit_load(loads[group])]


def most_rows(data: Dataset) -> float:
    """The most rows that the roots of a batch hold between them."""
    return min(BATCH_ROWS, BATCH_CELLS / len(data.schema.features))


def classes_present(data: Dataset, rows: IntArray) -> np.ndarray:
    """For each class, whether any of these rows has it. Empty for a number."""
    classes = data.schema.classes
    return np.zeros(0, bool) if classes is None else np.bincount(data.y[rows], minlength=len(classes)) > 0
