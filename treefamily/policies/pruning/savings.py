"""What each split saves over answering at its node: the quantity that pruners weigh."""

import warnings

import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...tree.arrays import TIE, FloatArray, IntArray, sum_by
from ...tree.cohort import Cohort
from ...tree.tree import Tree

#: Two ways of working out one mean differ by less than this part of it.
SAME_MEAN = 1e-13


def risk_saved(tree: Tree) -> FloatArray:
    """For each node, how much less its children's training rows cost under their own answers than under its."""
    saved = tree.risks_under(tree.parents) - tree.risks
    return sum_by(tree.parents[tree.n_roots :], saved[tree.n_roots :], tree.n_nodes)


def training_savings(tree: Tree, credit_unrouted: bool = False) -> FloatArray:
    """For each node, the training risk that its own split removes.

    With `credit_unrouted`, the errors on rows that stay at the node count as removed too, as they do in rpart.
    """
    _warn_unless_means(tree)
    if not credit_unrouted:
        return risk_saved(tree)
    below = sum_by(tree.parents[tree.n_roots :], tree.risks[tree.n_roots :], tree.n_nodes)
    return np.where(tree.is_leaf, 0.0, tree.risks - below)


def priced_as(whole: Tree, regrown: Tree, roots: list[int]) -> Tree:
    """Trees that were grown without some rows, with errors that cost what they do at these `roots` of the whole.

    Priors make a row of a class count for more where fewer of its rows are left. Held-out errors must not vary so.
    """
    if whole.class_scale is None:
        return regrown
    scale = np.atleast_2d(whole.class_scale)[roots]
    return regrown.with_costs(whole.loss, scale[0] if regrown.n_roots == 1 else scale)


def held_out_savings(tree: Tree, data: Dataset, held: Cohort) -> tuple[FloatArray, FloatArray]:
    """Each root's summed errors on the rows that it `held` out, and for each node how much its own split removes.

    Both have a last axis of two: the weighted sum of the errors, and that of their squares. Each part of a divided
    row is charged the error of the node that it reaches.
    """
    _warn_unless_means(tree)
    rows, nodes, weights = map(np.concatenate, zip(*tree.visits(data.values, held), strict=True))
    parents = tree.parents[nodes]
    errors = _errors(tree, nodes, data.y[rows])
    before = np.where(parents < 0, 0.0, _errors(tree, parents, data.y[rows]))
    # What the rows cost at a root is added up in a place of its own, after those of the nodes.
    places = np.where(parents < 0, tree.n_nodes + nodes, parents)
    n_places = tree.n_nodes + tree.n_roots
    saved = np.column_stack([sum_by(places, weights * (before**power - errors**power), n_places) for power in (1, 2)])
    return -saved[tree.n_nodes :], saved[: tree.n_nodes]


def group_moments(tree: Tree, data: Dataset, prices: FloatArray, limits: FloatArray) -> FloatArray:
    """For the tree pruned at each of the falling `limits`, sums over the groups of `data`: (limits, 3).

    With a group's summed error E and its weight W, they are those of E², E·W and W².
    """
    groups = np.unique(np.asarray(data.groups), return_inverse=True)[1]
    first_kept = np.searchsorted(-limits * (1 + TIE), -prices, side="right")
    changes = []
    for depth, (rows, nodes, parts) in enumerate(tree.visits(data.values)):
        errors = _errors(tree, nodes, data.y[rows])
        steps = np.zeros(len(rows), int)
        if depth:
            errors = errors - _errors(tree, tree.parents[nodes], data.y[rows])
            steps = first_kept[tree.parents[nodes]]
        changes.append(pd.Series(parts * data.weights[rows] * errors, [groups[rows], steps]))
    change = pd.concat(changes).groupby(level=[0, 1]).sum()
    after = change.groupby(level=0).cumsum()
    weights = np.bincount(groups, data.weights)
    group, step = (change.index.get_level_values(level) for level in (0, 1))
    terms = after**2 - (after - change) ** 2, change * weights[group]
    sums = [np.bincount(step, term, len(limits))[: len(limits)].cumsum() for term in terms]
    return np.column_stack([*sums, np.full(len(limits), (weights**2).sum())])


def _errors(tree: Tree, nodes: IntArray, y: np.ndarray) -> FloatArray:
    """What it costs when each of `nodes` answers for a row of unit weight with the encoded target `y`."""
    if tree.schema.classes is None:
        return (y - tree.values[nodes, 0]) ** 2
    predicted = tree.chosen_classes[nodes]
    costs = (predicted != y).astype(float) if tree.loss is None else tree.loss[y, predicted]
    return costs if tree.class_scale is None else costs * np.atleast_2d(tree.class_scale)[tree.roots[nodes], y]


def _warn_unless_means(tree: Tree) -> None:
    if tree.schema.classes is not None:
        return
    weights, means, deviations = tree.statistics.T
    spreads = np.sqrt(deviations[tree.roots] / weights[tree.roots])
    if not (np.abs(tree.values[:, 0] - means) <= TIE * spreads + SAME_MEAN * np.abs(means)).all():
        warnings.warn(
            "this pruning judges a subtree by the squared error of its answers against y, but the leaves do not give "
            "the means of y. If they give something else, such as an effect, limit the size with stopping rules or "
            "MaxLeaves instead.",
            stacklevel=2,
        )
