"""The cross-validated error of each subtree on a pruning path. The trees of all folds grow as one batch."""

from collections.abc import Mapping

import attrs
import numpy as np

from ...recipe import Training
from ...tree.arrays import FloatArray, IntArray
from ...tree.cohort import Cohort
from ...tree.tree import Tree
from .complexity import CpColumns, sum_above
from .links import weakest_links
from .savings import group_moments, held_out_savings, priced_as, training_savings

#: The first row of the table, the root alone, is cross-validated at this multiple of its cp.
FIRST_ROW = 10


@attrs.frozen(eq=False)
class _Fold:
    """One fold of the tree at `root`. Its rows are positions in the sample.

    Attributes:
        prices: For each row of the cp table, the price of a leaf at which the fold's tree is pruned.
    """

    root: int
    kept: IntArray
    held: IntArray
    prices: FloatArray


def cross_validate(
    tree: Tree, tables: list[CpColumns], folds: Mapping[int, IntArray], training: Training, credit_unrouted: bool
) -> list[CpColumns]:
    """The cp table of each root with its errors, and their standard errors, relative to the root's risk.

    Args:
        folds: For each root that has any risk, the fold of each of its rows.
    """
    sample = training.sample
    data = sample.data
    every = [fold for root, own in folds.items() for fold in _folds_of(tree, root, tables[root], own, training)]
    errors = [np.zeros((len(table["cp"]), 2)) for table in tables]
    by_group = [np.zeros((len(table["cp"]), 3)) for table in tables]
    for positions, grown in training.regrow_many([fold.kept for fold in every]) if every else ():
        batch = [every[position] for position in positions]
        members = np.concatenate([fold.held for fold in batch])
        sizes = np.array([len(fold.held) for fold in batch])
        held = Cohort.at_roots(sample.roots.rows[members], sample.roots.weights[members], sizes)
        links = weakest_links(grown, training_savings(grown, credit_unrouted))
        grown = priced_as(tree, grown, [fold.root for fold in batch])
        at_roots, savings = held_out_savings(grown, data, held)
        nodes_by_root = grown.nodes_by_root()
        for fold, at_root, nodes in zip(batch, at_roots, nodes_by_root, strict=True):
            errors[fold.root] += at_root - sum_above(links[nodes], savings[nodes], fold.prices)
        if data.groups is not None:
            for fold, own, nodes in zip(batch, grown.separate(), nodes_by_root, strict=True):
                rows = attrs.evolve(data.take(sample.roots.rows[fold.held]), weights=sample.roots.weights[fold.held])
                by_group[fold.root] += group_moments(own, rows, links[nodes], fold.prices)

    validated = []
    for root, table in enumerate(tables):
        xerror = np.ones(len(table["cp"]))
        xstd = np.zeros(len(table["cp"]))
        if root in folds:
            moments = None if data.groups is None else by_group[root]
            xerror, xstd = _with_standard_error(errors[root], moments, sample.tree_weights[root]) / tree.risks[root]
        validated.append(table | {"xerror": xerror, "xstd": xstd})
    return validated


def _folds_of(tree: Tree, root: int, table: CpColumns, folds: IntArray, training: Training) -> list[_Fold]:
    """A subtree is tried at the geometric mean of the cps that give it, scaled to the weight that a fold keeps."""
    sample = training.sample
    members = sample.members_of(root)
    cps = table["cp"]
    typical = np.append(FIRST_ROW * cps[0], np.sqrt(cps[1:] * cps[:-1]))
    found = []
    for fold in range(folds.max() + 1):
        kept = members[folds != fold]
        share = sample.roots.weights[kept].sum() / sample.tree_weights[root]
        found.append(_Fold(root, kept, members[folds == fold], typical * tree.risks[root] * share))
    return found


def _with_standard_error(errors: FloatArray, by_group: FloatArray | None, weight: float) -> FloatArray:
    """(2, subtrees) the summed error and its standard error, from the sums of the errors and of their squares."""
    total, squares = errors.clip(min=0).T
    mean = total / weight
    variance = squares - total * mean
    if by_group is not None:  # the rows of a group err together, so each group is one observation
        variance = by_group[:, 0] - 2 * mean * by_group[:, 1] + mean**2 * by_group[:, 2]
    return np.stack([total, np.sqrt(variance.clip(min=0))])
