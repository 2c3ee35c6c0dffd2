"""`from_dict`."""

from typing import Any

import attrs
import numpy as np
from sklearn.base import clone

from ...data.dataset import Dataset, make_dataset
from ...engine.batches import Root
from ...engine.sample import Sample
from ...engine.workers import Workers, count_threads
from ...policies.missing import BestBranch
from ...recipe import Recipe
from ...tree.tree import Tree
from ..base import BaseTree
from ..id3 import ID3Classifier
from .growing import grow_plan
from .plan import Plan
from .pruning import fill_in, grow_and_prune
from .reading import categorical_columns, class_position, read_plan


def from_dict(tree: Any, X: Any, y: Any, model: Any = None, *, sample_weight: Any = None, side: Any = None) -> Any:
    """A fitted estimator with the tests of a nested dict, and the counts of these rows.

    Args:
        tree: `{column: {branch: subtree or leaf}}`, as `to_dict()` gives it. A leaf is a class or a number, which it
            then predicts; or `None`, for what its rows say; or `...`, to grow on from there.
        X: The features.
        y: The target.
        model: The estimator whose recipe to follow. It is not changed. None takes `ID3Classifier()`. Its stopping
            rules and its pruning act only below `...`.
        sample_weight: The weight of each row.
        side: The side columns, as for `fit`.

    Returns:
        A copy of `model` that holds the tree. Fitting it again would grow a new one.
    """
    model = ID3Classifier() if model is None else model
    if not isinstance(model, BaseTree):
        raise ValueError(f"model must be an estimator of one tree, such as CARTClassifier(); got {model!r}.")
    model = clone(model)
    recipe = model._checked_recipe()
    data = _dataset(tree, model, recipe, X, y, sample_weight, side)
    root = read_plan(tree, data.schema)
    if any(plan.missing is not None for plan in root.walk()):
        recipe = attrs.evolve(recipe, missing=BestBranch())
    policies = recipe.read()
    with Workers(count_threads(model.n_jobs, data.values.size)) as workers:
        sample = Sample.of(data, [Root.of_all_rows(data, model._seed())], policies.target, workers)
        if policies.pruners and any(plan.grows for plan in root.walk()):
            fill_in(root, grow_and_prune(root, policies, sample))
        grown, plans = grow_plan(root, policies, sample)
    return model._set_tree(_with_answers(grown.with_classes(data.all_classes), plans), {})


def _dataset(tree: Any, model: BaseTree, recipe: Recipe, X: Any, y: Any, sample_weight: Any, side: Any) -> Dataset:
    """The rows as `model` reads them, unless the tree cuts a column of codes or lists the values of a numeric one."""
    data = model._dataset(recipe, X, y, sample_weight, side=side)
    wanted = categorical_columns(tree, data.schema)
    if wanted == categorical_columns(None, data.schema):
        return data
    mask = [feature.name in wanted for feature in data.schema.features]
    return make_dataset(X, y, sample_weight, task=model._task, side=side, categorical_features=mask)


def _with_answers(tree: Tree, plans: dict[int, Plan]) -> Tree:
    """A given class keeps the probabilities of its rows if they predict it. Otherwise it gets a probability of 1."""
    values = tree.values.copy()
    for node, origin in enumerate(tree.figures["origin"].tolist()):
        plan = plans.get(origin)
        if plan is None:
            continue
        if tree.schema.classes is None and not tree.figures["weight"][node]:
            raise plan.error("no row comes here, and every node of a regression tree needs one.")
        if not plan.has_answer:
            continue
        if tree.schema.classes is None:
            values[node] = plan.content
            continue
        position = class_position(plan.content, tree.schema)
        if position != tree.chosen_classes[node]:
            values[node] = np.arange(values.shape[1]) == position
    return tree.with_values(values)
