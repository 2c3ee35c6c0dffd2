"""Estimators for any recipe."""

import copy
from typing import Any

import attrs

from ..policies.pruning.cost_complexity import CostComplexity
from ..recipe import Recipe
from ..tree.routing import Fallback
from .base import BaseTree, Classifier, Regressor


def with_cp(model: Any, cp: float) -> Any:
    """An estimator whose recipe is that of a fitted `model`, and then prunes at `cp`."""
    recipe = model.to_recipe()
    last = recipe.pruning[-1] if recipe.pruning else None
    if isinstance(last, CostComplexity):
        pruning = (*recipe.pruning[:-1], attrs.evolve(last, cp=cp))
    else:
        pruning = (*recipe.pruning, CostComplexity(cp, credit_unrouted=model.tree_.fallback is Fallback.HEAVIEST))
    recipe = attrs.evolve(recipe, pruning=pruning)
    return copy.copy(model).set_params(recipe=recipe) if hasattr(model, "recipe") else with_recipe(model, recipe)


@attrs.define(slots=False, eq=False, repr=False)
class _FromRecipe:
    recipe: Recipe
    categorical_features: Any = attrs.field(default="auto", kw_only=True)
    n_jobs: int | None = attrs.field(default=None, kw_only=True)
    random_state: Any = attrs.field(default=0, kw_only=True)

    _with_cp = with_cp

    def to_recipe(self) -> Recipe:
        if not isinstance(self.recipe, Recipe):
            raise ValueError(f"recipe must be a Recipe, such as CARTClassifier().to_recipe(); got {self.recipe!r}.")
        return self.recipe


class TreeClassifier(_FromRecipe, Classifier):
    """A classifier that grows its tree by any recipe whose target is `Classes`.

    Args:
        recipe: The policies.
        categorical_features: `"auto"` goes by the columns' types. `"all"`, or names or positions, make those
            columns categorical too.
        n_jobs: The number of threads. None takes all cores once a fit is large enough to gain from them.
        random_state: The seed for each policy whose own `random_state` or `seed` is None.
    """


class TreeRegressor(_FromRecipe, Regressor):
    """A regressor that grows its tree by any recipe whose target is `Numbers`. Its arguments are `TreeClassifier`'s."""


def with_recipe(model: BaseTree, recipe: Recipe) -> BaseTree:
    """An unfitted estimator that reads columns as `model` does, and grows its tree by `recipe`."""
    generic = TreeClassifier if isinstance(model, Classifier) else TreeRegressor
    shared = {
        name: getattr(model, name)
        for name in ("categorical_features", "n_jobs", "random_state")
        if hasattr(model, name)
    }
    return generic(recipe, **shared)
