"""The score of every split of one feature, under several criteria."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any

import attrs
import numpy as np
import pandas as pd

from ..builder import Observer
from ..data.wording import suggest
from ..engine.nodes import NodeBatch
from ..engine.search.choice import Choice
from ..engine.search.columns import ColumnFacts
from ..engine.search.divisions import Divisions, Prefixes
from ..engine.search.level_search import LevelSearch
from ..engine.search.proposals import Proposals
from ..engine.store import Scoring, SizeLimits
from ..estimators.cart import CARTClassifier
from ..policies.stopping import MaxDepth
from ..recipe import Recipe
from ..tree.arrays import FloatArray
from ..tree.midpoints import decimal_midpoints
from ..tree.schema import Feature
from ..tree.splits import Multiway
from ..views.node import NodeView
from ..views.table import score_table
from .watching import fit_watched, recipes_to_score

THE_SEGMENT = np.zeros(1, np.intp)


@attrs.define(eq=False)
class _Root(Observer):
    """Keeps the root of a tree, with its rows."""

    nodes: NodeBatch = attrs.field(init=False)

    def chose(self, choice: Choice) -> None:
        self.nodes = choice.nodes


def _no_features(node: NodeView) -> list[Hashable]:
    return []


def _position(feature: Any, names: tuple[Hashable, ...]) -> int:
    if isinstance(feature, Hashable) and feature in names:
        return names.index(feature)
    if isinstance(feature, int | np.integer) and 0 <= feature < len(names):
        return int(feature)
    raise ValueError(f"feature {feature!r} is no column of X. {suggest(feature, names)}")


def _search(root: NodeBatch, position: int, recipe: Recipe) -> LevelSearch:
    """The search of one feature at the root, with no size limits, which scores a split as it would by itself."""
    policies = recipe.read()
    (job,) = root.rows.jobs(np.array([position]), None)
    segments = policies.segments(root, job)
    facts = ColumnFacts.at(root, segments)
    criterion = policies.criterion
    scoring = Scoring(partial(score_table, criterion.score_alone or criterion.function), criterion.name, np.zeros(1))
    return LevelSearch(segments, facts, scoring, SizeLimits())


def _candidates(search: LevelSearch, feature: Feature, recipe: Recipe) -> Iterator[tuple[Divisions, Any]]:
    """The splits to score, with the label of each."""
    count = int(search.counts[0])
    if count < 2:
        return
    if feature.kind == "categorical":
        for divisions, splits in Proposals(recipe.categorical).divisions(search, THE_SEGMENT):
            yield divisions, list(map(_label, splits))
        return
    values = search.levels.values(np.arange(count), search.facts.features)
    thresholds = decimal_midpoints(values[:-1], values[1:])
    if feature.has_categories:
        thresholds = np.floor(thresholds)
    yield Prefixes(count, np.arange(1, count)), list(map(feature.decode, thresholds))


def _label(split: Any) -> str:
    groups = [[category] for category in split.categories] if isinstance(split, Multiway) else split.groups
    return " | ".join(", ".join(map(str, group)) for group in groups)


def _scores(search: LevelSearch, divisions: Divisions, n_splits: int) -> FloatArray:
    """If missing values take a branch, a split has the score of the best."""
    candidates = search.candidates(search.group_of(THE_SEGMENT), divisions)
    return search.score(candidates, np.ones_like(candidates.admitted)).reshape(n_splits, -1).max(axis=1)


def score_cuts(
    X: Any,
    y: Any,
    feature: Hashable,
    criteria: Any = None,
    *,
    model: Any = None,
    sample_weight: Any = None,
    side: Any = None,
) -> pd.DataFrame:
    """Score every cut of one feature on the whole data, or every division of its categories. `.plot()` draws them.

    Args:
        X: The features.
        y: The target.
        feature: The name or the position of a column.
        criteria: As for `score_features`. `"gain_ratio"` gives each cut's plain ratio, with no threshold penalty;
            a tree picks the cut by its gain. Any other criterion with a second stage gives its first.
        model: The estimator whose priors, missing-value policy and splitter of categories to use. None takes
            `CARTClassifier()`, or `CARTRegressor()` for a criterion of regression or a target with fractions.
        sample_weight: The weight of each row.
        side: The side columns, as for `fit`.

    Returns:
        A row for each threshold, in rising order, and a column for each criterion. A threshold lies halfway between
        two neighbouring values; for ordered categories it is the last category of the lower branch. Size limits
        do not apply. For other categories there is a row for each division that the model's splitter may make, labelled
        as in `"a, b | c"`.
    """
    model, recipes = recipes_to_score(model, CARTClassifier(), criteria, y)
    recipe = next(iter(recipes.values()))
    root = _Root()
    unsplit = attrs.evolve(recipe, stopping=MaxDepth(1), pruning=(), max_integer_levels=0, features=_no_features)
    schema = fit_watched(model, unsplit, root, X, y, sample_weight, side=side).schema
    position = _position(feature, tuple(schema.positions))
    column = schema.features[position]
    searches = {label: _search(root.nodes, position, own) for label, own in recipes.items()}
    parts = [
        pd.DataFrame({label: _scores(search, divisions, len(index)) for label, search in searches.items()}, index)
        for divisions, index in _candidates(_search(root.nodes, position, recipe), column, recipe)
    ]
    scores = pd.concat(parts) if parts else pd.DataFrame(columns=list(recipes), index=np.zeros(0), dtype=float)
    return scores.rename_axis("division" if column.kind == "categorical" else "threshold")
