"""Fitting one estimator on many subsets of one table, such as folds or bootstrap samples. It is encoded once."""

import copy
import math
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from ..data.dataset import Dataset
from ..data.features import encode_features
from ..data.labels import as_row_counts
from ..data.precision import sensitive_cuts
from ..data.unseen import held_out_rows
from ..engine.batches import Root, cut_into_batches, most_rows
from ..engine.policies import Policies
from ..engine.sample import Sample
from ..engine.workers import Workers
from ..fitting import Fitted, fit_trees
from ..recipe import Recipe
from ..tree.arrays import FloatArray, IntArray
from ..tree.lazy import lazy
from ..tree.schema import Feature
from ..tree.tree import Tree
from .base import BaseTree, review


def grows_in_batches(model: Any) -> bool:
    """Whether a model is one of our trees, and fits and predicts as ours do."""
    own_methods = (getattr(type(model), name, None) for name in ("fit", "predict", "predict_proba"))
    return isinstance(model, BaseTree) and all(
        method is None or method.__module__.startswith("treefamily.") for method in own_methods
    )


@attrs.frozen(eq=False, slots=False)
class ManyFits:
    """An unfitted estimator with its encoded table.

    Attributes:
        seed: The seed that a fit of the estimator gives its tree.
    """

    model: BaseTree
    recipe: Recipe
    data: Dataset
    seed: int

    @classmethod
    def of(cls, model: BaseTree, X: Any, y: Any, sample_weight: Any = None, **columns: Any) -> "ManyFits":
        """`columns` are `side` and `groups`, as for `fit`."""
        recipe = model._checked_recipe()
        return cls(model, recipe, model._dataset(recipe, X, y, sample_weight, **columns), model._seed())

    def with_model(self, model: BaseTree) -> "ManyFits":
        """The same table for another estimator, which must read columns as this one does."""
        return ManyFits(model, model._checked_recipe(), self.data, model._seed())

    def __sizeof__(self) -> int:
        """On Dask, joblib sends an argument once only if it says that it is large."""
        return self.data.values.nbytes

    @lazy
    def policies(self) -> Policies:
        return self.recipe.read()

    def root(self, rows: IntArray) -> Root | None:
        """The root for a fit on the rows at these positions in X. None if that fit would read the columns otherwise."""
        kept = self._places[rows]
        kept = kept[kept >= 0]
        if not len(kept) or not self.data.has_same_kinds(kept):
            return None
        return Root(kept, as_row_counts(self.data.weights[kept]), self.seed)

    def batches(self, roots: Sequence[Root], at_least: int = 1) -> list[IntArray]:
        """The positions of the roots that are best fitted together."""
        return cut_into_batches(self.data, roots, at_least)

    def count_batches(self, sizes: Sequence[int]) -> int:
        """How many batches of equal length hold trees on these numbers of rows, within the budget of memory."""
        trees_per_batch = max(1, int(most_rows(self.data) // max(sizes)))
        return math.ceil(len(sizes) / trees_per_batch)

    def fit(self, roots: Sequence[Root], workers: Workers | None = None) -> list[Fitted]:
        """A tree for each root. They come in groups, whose `positions` say which roots they belong to."""
        groups = list(fit_trees(self.policies, self.data, roots, workers or Workers()))
        for fitted in groups:
            review(self.policies, self.recipe, fitted)
        return groups

    def rows_to_answer(self, tree: Tree, rows: Sequence[IntArray]) -> tuple[FloatArray, IntArray]:
        """The arguments of `tree.answer` that give each root its own rows of X, one root after another."""
        values = self._all_values[np.concatenate(rows)]
        roots = np.arange(tree.n_roots).repeat([len(own) for own in rows])
        if sensitive_cuts(tree.splits).match(values) is not values:  # rare, and then each tree goes by its own cuts
            for root, own in enumerate(tree.separate()):
                values[roots == root] = sensitive_cuts(own.splits).match(values[roots == root])
        return values, roots

    def estimators(self, fitted: Fitted) -> list[BaseTree]:
        """The estimator that a separate fit would give, for each tree of a group."""
        estimators = []
        for root, (tree, report) in enumerate(zip(fitted.tree.separate(), fitted.reports, strict=True)):
            columns = _OwnColumns.of(fitted.sample, root)
            estimators.append(copy.copy(self.model)._set_fitted(tree, report, columns.narrowed))
        return estimators

    def with_all_classes(self, tree: Tree) -> Tree:
        return tree.with_classes(self.data.all_classes)

    @lazy
    def _places(self) -> IntArray:
        """For each row of X, its position in `data`, or -1 if it has no weight."""
        places = np.full(self.data.n_given, -1)
        places[self.data.positions] = np.arange(len(self.data))
        return places

    @lazy
    def _all_values(self) -> FloatArray:
        """All rows of X, encoded: those without weight too."""
        if len(self.data) == self.data.n_given:
            return self.data.values
        with held_out_rows():
            return encode_features(self.data.table, self.data.schema)


@attrs.frozen(eq=False)
class _OwnColumns:
    """The columns of a shared table, as the rows of one tree alone would show them.

    Attributes:
        codes: For each feature that loses categories, the new code of each that it keeps.
    """

    features: tuple[Feature, ...]
    incomplete: frozenset[Any]
    codes: dict[int, IntArray]

    @classmethod
    def of(cls, sample: Sample, root: int) -> "_OwnColumns":
        features = list(sample.schema.features)
        is_missing = np.isnan(sample.data.values[sample.roots.rows[sample.members_of(root)]])
        codes = {}
        for position in set(range(len(features))) - sample.data.declared:
            feature = features[position]
            if is_missing[:, position].all():
                features[position] = Feature(feature.name, "categorical")
            elif feature.has_categories and not (seen := sample.categories_seen(position)[root]).all():
                categories = tuple(
                    category for category, is_seen in zip(feature.categories, seen, strict=True) if is_seen
                )
                features[position] = attrs.evolve(feature, categories=categories)
                codes[position] = seen.cumsum() - 1
        incomplete = frozenset(features[position].name for position in np.flatnonzero(is_missing.any(axis=0)))
        return cls(tuple(features), incomplete, codes)

    def narrowed(self, tree: Tree) -> Tree:
        splits = tree.splits.compact()
        features = splits.tests["feature"].repeat(splits.tests["n_levels"])
        for position, codes in self.codes.items():
            splits.levels[features == position, 0] = codes[splits.levels[features == position, 0]]
        schema = attrs.evolve(tree.schema, features=self.features, incomplete=self.incomplete)
        return attrs.evolve(tree, schema=schema, splits=splits)
