"""The same model under several criteria, each with a label that people can read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

import attrs
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from ..estimators.base import BaseTree
from ..estimators.c45 import C45Classifier
from ..estimators.cart import CARTClassifier, CARTRegressor
from ..estimators.ctree import CTreeClassifier, CTreeRegressor
from ..estimators.id3 import ID3Classifier
from ..policies.criteria.impurity import ImpurityDecrease
from ..policies.criteria.lookahead import Lookahead
from ..policies.criteria.names import CRITERIA, get_criterion
from ..recipe import Criterion, Recipe
from ..views.claims import Claims

#: The criteria of ID3, C4.5 and CART, which are compared unless others are named.
CLASSIC_CRITERIA = ("information_gain", "gain_ratio", "gini")
#: The description of a model is cut short after this many characters.
MAX_DESCRIPTION = 100
#: These follow the table or the machine, so they may differ between the data sets of one study.
_INCIDENTAL_SETTINGS = ("categorical_features", "n_jobs", "verbose", "memory")
_PRESETS = (ID3Classifier, C45Classifier, CARTClassifier, CARTRegressor, CTreeClassifier, CTreeRegressor)


def label_criteria(criteria: Any) -> dict[str, Criterion]:
    """Look up and label a list of names and callables, or a dict from label to either. Labels come out unique."""
    if isinstance(criteria, str) or not isinstance(criteria, Iterable):
        criteria = [criteria]
    given = list(criteria.values() if isinstance(criteria, Mapping) else criteria)
    if not given:
        raise ValueError('criteria is empty. Pass names or functions, such as ["gain_ratio", "gini"].')
    found = [get_criterion(criterion) for criterion in given]
    labels = map(str, criteria) if isinstance(criteria, Mapping) else map(label_of, given)
    return dict(zip(unique_labels(labels), found, strict=True))


def unique_labels(labels: Iterable[str]) -> list[str]:
    """The labels, with `(2)`, `(3)`, ... after any that has been used before."""
    unique: dict[str, None] = {}  # an ordered set
    for label in labels:
        candidate = label
        number = 1
        while candidate in unique:
            number += 1
            candidate = f"{label} ({number})"
        unique[candidate] = None
    return list(unique)


def label_of(criterion: Any) -> str:
    """A short name for a criterion: a built-in's own, a function's, or a class's with the settings that differ."""
    if isinstance(criterion, str):
        return criterion
    if builtin := next((name for name, known in CRITERIA.items() if known is criterion), None):
        return builtin
    if isinstance(criterion, ImpurityDecrease):
        return label_of(criterion.impurity)
    if isinstance(criterion, Lookahead):
        changed = {name: value for name, value in _changed_settings(criterion).items() if name != "criterion"}
        return f"{label_of(criterion.criterion)} with {_call('lookahead', changed)}"
    if isinstance(criterion, partial):
        return _call(label_of(criterion.func), criterion.keywords)
    if hasattr(criterion, "__name__"):
        return str(criterion.__name__).strip("<>")
    if attrs.has(type(criterion)):
        return _call(type(criterion).__name__, _changed_settings(criterion))
    return type(criterion).__name__ if re.search(r" at 0x", repr(criterion)) else repr(criterion)


def _changed_settings(policy: Any) -> dict[str, Any]:
    settings = {field: getattr(policy, field.name) for field in attrs.fields(type(policy)) if field.init}
    return {field.alias: value for field, value in settings.items() if repr(value) != repr(field.default)}


def _call(name: str, settings: Mapping[str, Any]) -> str:
    shown = [f"{key}={label_of(value) if callable(value) else repr(value)}" for key, value in settings.items()]
    return f"{name}({', '.join(shown)})" if shown else name


def describe_model(model: Any) -> str:
    """The model as one would type it. A recipe is too long for that, and is told by how it differs from a preset's."""
    recipe = getattr(model, "recipe", None)
    if isinstance(model, BaseTree) and isinstance(recipe, Recipe):
        name, changes = min(((kind.__name__, _changes(recipe, kind)) for kind in _PRESETS), key=lambda own: len(own[1]))
        shown = f"{name}'s recipe{' with ' if changes else ''}{', '.join(map('='.join, changes.items()))}"
        return shown if len(shown) <= MAX_DESCRIPTION else f"{name}'s recipe with changes to {', '.join(changes)}"
    shown = " ".join(repr(model).split())
    return shown if len(shown) <= MAX_DESCRIPTION else f"{type(model).__name__}(...)"


def describe_settings(model: Any, grid: Sequence[Mapping[str, Any]] = ()) -> dict[str, str]:
    """The model's class and settings as text that is the same in any process, to tell whether two studies match."""
    settings = {"model": type(model).__name__}
    for name, value in model.get_params().items():
        own_name = name.rpartition("__")[2]
        if own_name == "criterion" and isinstance(value, str):
            value = CRITERIA.get(value, value)
        if own_name not in _INCIDENTAL_SETTINGS:
            settings[name] = _describe_setting(value)
    return settings | {"tune": "None"} | describe_grid(grid)


def describe_grid(grid: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    """The values that tuning tries, as one more setting. It is empty if there are none."""
    names = sorted({name for point in grid for name in point})
    values = {name: dict.fromkeys(_describe_setting(point[name]) for point in grid if name in point) for name in names}
    return {"tune": "; ".join(f"{name} in [{', '.join(values[name])}]" for name in names)} if names else {}


def describe_choice(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={_describe_setting(value)}" for name, value in settings.items())


def _describe_setting(value: Any) -> str:
    if hasattr(value, "get_params"):  # its own settings are listed beside it
        return type(value).__name__
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_describe_setting, value))}]"
    if isinstance(value, Recipe):
        return "Recipe"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    # `label_of` knows a built-in by its identity, which a clone loses. A copy gets the same label either way.
    text = label_of(deepcopy(value)) if callable(value) else str(value)
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)


def _changes(recipe: Recipe, preset: Any) -> dict[str, str]:
    own, usual = (attrs.asdict(one, recurse=False) for one in (recipe, preset().to_recipe()))
    return {
        slot: f"[{', '.join(map(label_of, value))}]" if isinstance(value, tuple) else label_of(value)
        for slot, value in own.items()
        if repr(value) != repr(usual[slot])
    }


def looks_like_regression(criteria: Any, targets: Iterable[Any]) -> bool:
    """For a study with no model: whether the criteria, or else fractions in every target, call for a regressor."""
    tasks = (
        set() if criteria is None else {Claims.of(criterion).task for criterion in label_criteria(criteria).values()}
    )
    return "classification" not in tasks and all(_is_quantity(y, "regression" in tasks) for y in targets)


def _is_quantity(y: Any, even_if_whole: bool) -> bool:
    if y is None or isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        return False
    values = pd.Series(np.ravel(y)).infer_objects()
    return values.dtype.kind in "biuf" if even_if_whole else values.dtype.kind == "f" and bool((values % 1 > 0).any())


def check_instance(argument: str, model: Any) -> None:
    if isinstance(model, type):
        raise ValueError(f"{argument} got the class {model.__name__}; pass {model.__name__}() instead.")


def final_step(model: Any) -> Any:
    """The estimator at the end of a Pipeline, or the model itself."""
    while isinstance(model, Pipeline):
        model = model.steps[-1][1]
    return model


def has_criterion(tree: BaseTree) -> bool:
    """Whether the criterion is one of the estimator's settings, or is in its recipe."""
    return not {"criterion", "recipe"}.isdisjoint(tree.get_params(deep=False))


def trees_within(model: Any) -> list[BaseTree]:
    """Our trees that a model predicts by: itself, those of a Pipeline's last step, or those among its settings.

    Where a forest or a rule set has None for its tree, it is given its default tree, so pass a clone.
    """
    model = final_step(model)
    if isinstance(model, BaseTree):
        return [model]
    if hasattr(model, "_tree_or_default") and model.tree is None:
        model.tree = clone(model._tree_or_default())
    settings = model.get_params() if hasattr(model, "get_params") and not isinstance(model, type) else {}
    return [tree for name, value in settings.items() if "__" not in name for tree in trees_within(value)]


def searched_settings(model: Any) -> list[str]:
    """The names of the settings that a scikit-learn search tries values for. Another model has none."""
    grids = getattr(model, "param_grid", None) or getattr(model, "param_distributions", [])
    return [name for grid in (grids if isinstance(grids, list | tuple) else [grids]) for name in grid]


def with_criterion(model: Any, criterion: Criterion | str) -> Any:
    """An unfitted clone of a model, in which each of our trees has another criterion."""
    check_instance("model", model)
    variant = clone(model) if hasattr(model, "get_params") else model
    trees = trees_within(variant)
    if not trees:
        raise ValueError(
            f"{describe_model(model)} holds no treefamily tree whose criterion could be swapped. Put one in it, or "
            "name it in models={...} and leave out criteria."
        )
    _check_searches(variant, trees)
    for tree in trees:
        if not has_criterion(tree):
            raise ValueError(
                f"{type(tree).__name__} has no criterion to swap. To compare it with other models, name it in "
                "models={...} and leave out criteria."
            )
        if "recipe" in tree.get_params(deep=False):
            tree.set_params(recipe=attrs.evolve(tree.to_recipe(), criterion=criterion))
        else:
            tree.set_params(criterion=criterion)
    return variant


def _check_searches(model: Any, trees: list[BaseTree]) -> None:
    """Refuse a search that would put another criterion in the place of the one that is compared."""
    for search in [model, *model.get_params().values()]:
        for name in searched_settings(search):
            replaced = search.estimator.get_params().get(name)
            if name.rpartition("__")[2] in ("criterion", "recipe") or any(replaced is tree for tree in trees):
                raise ValueError(
                    f"the search chooses {name!r} itself, which would replace each criterion that is compared. Take "
                    "that out of its grid, or name the search in models={...} and leave out criteria."
                )
