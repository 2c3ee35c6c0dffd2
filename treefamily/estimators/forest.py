"""Forests of any of our trees. All trees grow on one encoded table, in batches."""

import copy
import warnings
from typing import Any, ClassVar, Self

import attrs
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.metrics import r2_score
from sklearn.utils import Tags

from ..data.features import encode_rows
from ..data.gathering import gather
from ..data.wording import option
from ..engine.batches import Root
from ..engine.workers import Workers, count_threads
from ..export.importances import importances
from ..policies.settings import check_flag, check_number, seed
from ..tree.arrays import FloatArray, IntArray, shares
from ..tree.packed import PackedSplits
from ..tree.schema import Schema
from .base import BaseTree, Classifier, Regressor
from .bootstrap import Bootstrap
from .cart import CARTClassifier, CARTRegressor
from .fitted import check_fitted, describe_columns
from .many import ManyFits, grows_in_batches
from .tuning import needs_own_seed

_IN_MEMORY = "a forest works in memory"


@attrs.frozen(eq=False)
class _AllTests:
    """The tests of all trees, by which rows are encoded once for them all."""

    schema: Schema
    splits: PackedSplits


@attrs.define(slots=False, eq=False, repr=False)
class _Forest(BaseEstimator):
    tree: Any = None
    n_estimators: int = 100
    bootstrap: bool = True
    oob_score: bool = False
    random_state: Any = 0
    n_jobs: int | None = None

    _kind: ClassVar[type[BaseTree]]
    _default_tree: ClassVar[BaseTree]

    def fit(self, X: Any, y: Any, sample_weight: Any = None, side: Any = None, *, groups: Any = None) -> Self:
        """Grow the trees. The arguments are those of the tree's `fit`."""
        self._check_settings()
        X, y, sample_weight, side, groups = gather(X, y, sample_weight, side, groups, cause=_IN_MEMORY)
        fits = ManyFits.of(self._tree_with_seed(0), X, y, sample_weight, side=side, groups=groups)
        data = fits.data
        self._seeds = np.random.default_rng(seed(self.random_state)).integers(2**31, size=self.n_estimators).tolist()
        self._sampling = Bootstrap.of(data, self.bootstrap)
        roots = [self._sampling.root(own) for own in self._seeds]
        # Trees that fit in one batch gain nothing from threads, as each thread would pay Python's cost for each level.
        is_one_batch = fits.count_batches([len(root.rows) for root in roots]) == 1
        n_cells = data.values.size * (1 if is_one_batch else self.n_estimators)
        with Workers(count_threads(self.n_jobs, n_cells)) as workers:
            self.estimators_ = self._grow(fits, roots, workers)

        trees = [estimator.tree_ for estimator in self.estimators_]
        splits = PackedSplits.concatenate([tree.splits for tree in trees])
        self._tests = _AllTests(trees[0].schema.with_categories_of(set(splits.tests["feature"].tolist())), splits)
        describe_columns(self, trees[0].schema)
        if self.oob_score:
            self.oob_score_ = self._score_out_of_bag(fits, roots)
        elif hasattr(self, "oob_score_"):
            del self.oob_score_
        return self

    def _check_settings(self) -> None:
        check_number("n_estimators", self.n_estimators, 1, whole=True)
        check_flag("bootstrap", self.bootstrap)
        check_flag("oob_score", self.oob_score)
        if self.oob_score and not self.bootstrap:
            raise ValueError("oob_score needs bootstrap=True, since otherwise every tree is grown on every row.")
        if not isinstance(self._tree_or_default(), self._kind) or not grows_in_batches(self._tree_or_default()):
            raise ValueError(
                f"tree must be a treefamily {self._kind.__name__.lower()} of one tree, such as {self._default_tree!r}, "
                f"with no fit or predict of its own; got {self.tree!r}."
            )

    def _tree_or_default(self) -> Any:
        return self._default_tree if self.tree is None else self.tree

    def _tree_with_seed(self, random_state: int | None) -> BaseTree:
        """Seeds inside its policies are cleared, or every tree would make the same draws."""
        tree = clone(self._tree_or_default())
        own_seeds = [name for name in tree.get_params() if name.endswith(("__random_state", "__seed"))]
        tree.set_params(**{name: None for name in own_seeds if "pruning" not in name.split("__")})
        return _with_seed(tree, random_state)

    def _grow(self, fits: ManyFits, roots: list[Root], workers: Workers) -> list[BaseTree]:
        """Threads share out the batches. If each tree needs a recipe with its own seed, each is a batch."""
        model = fits.model
        unseeded = self._tree_with_seed(None).to_recipe()
        if needs_own_seed(unseeded):
            jobs = [(fits.with_model(_with_seed(model, root.seed)), np.array([i])) for i, root in enumerate(roots)]
        else:
            shared = attrs.evolve(fits, recipe=attrs.evolve(unseeded, criterion=fits.recipe.criterion))
            jobs = [(shared, batch) for batch in fits.batches(roots, at_least=workers.n_threads)]

        def grow(job: tuple[ManyFits, IntArray]) -> dict[int, BaseTree]:
            own_fits, batch = job
            estimators = {}
            for fitted in own_fits.fit([roots[position] for position in batch], workers if len(jobs) == 1 else None):
                trees = fitted.tree.separate()
                for position, tree, report in zip(batch[fitted.positions], trees, fitted.reports, strict=True):
                    estimator = _with_seed(model, roots[position].seed)
                    estimators[position] = estimator._set_fitted(tree, report, fits.with_all_classes)
            return estimators

        grown = {position: tree for part in workers.map(grow, jobs) for position, tree in part.items()}
        return [grown[position] for position in range(len(roots))]

    def _score_out_of_bag(self, fits: ManyFits, roots: list[Root]) -> float:
        data = fits.data
        first = self.estimators_[0].tree_
        totals = np.zeros((len(data), first.values.shape[1]))
        n_answers = np.zeros(len(data))
        for estimator, root in zip(self.estimators_, roots, strict=True):
            unseen = np.ones(len(data), bool)
            unseen[root.rows] = False
            totals[unseen] += estimator.tree_.answer(data.values[unseen])[1]
            n_answers += unseen
        scored = n_answers > 0
        if not scored.all():
            warnings.warn(
                f"{(~scored).sum():,} of {len(data):,} rows are in the sample of every tree, so the out-of-bag "
                f"score leaves them out. Raise {option('n_estimators')}.",
                stacklevel=3,
            )
        if not scored.any():
            return np.nan
        predicted = first.decide(totals[scored] / n_answers[scored, None])
        if data.schema.classes is None:
            return float(r2_score(data.y[scored], predicted, sample_weight=data.weights[scored]))
        return float(np.average(predicted == data.schema.classes[data.y[scored]], weights=data.weights[scored]))

    def _trees(self) -> list[Any]:
        check_fitted(self, "estimators_")
        return [estimator.tree_ for estimator in self.estimators_]

    def _fitted(self) -> _AllTests:
        self._trees()
        return self._tests

    def _mean_answers(self, X: Any) -> FloatArray:
        trees = self._trees()
        (X,) = gather(X, cause=_IN_MEMORY)
        rows = encode_rows(X, self._tests, type(self).__name__)
        totals = np.zeros((len(rows), trees[0].values.shape[1]))
        for tree in trees:
            totals += tree.answer(rows)[1]
        return totals / len(trees)

    def predict(self, X: Any) -> np.ndarray:
        """The class with the highest mean probability, or the least mean loss; or the mean of the trees' numbers."""
        return self._trees()[0].decide(self._mean_answers(X))

    @property
    def estimators_samples_(self) -> list[IntArray]:
        """For each tree, the positions in X of the rows that were drawn for it, each as often as it was drawn."""
        self._trees()
        return [self._sampling.drawn(own) for own in self._seeds]

    @property
    def feature_importances_(self) -> FloatArray:
        """The mean of the trees' importances, as shares."""
        return shares(np.sum([shares(importances(tree)) for tree in self._trees()], axis=0))

    def set_params(self, **params: Any) -> Self:
        """Change settings. Those of the tree, such as `tree__criterion`, work for the default tree too."""
        if params.get("tree", self.tree) is None and any(name.startswith("tree__") for name in params):
            params = params | {"tree": clone(self._default_tree)}
        return super().set_params(**params)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = self._default_tree.__sklearn_tags__().input_tags
        return tags


def _with_seed(tree: BaseTree, random_state: int | None) -> BaseTree:
    seeded = copy.copy(tree)
    if "random_state" in vars(tree):
        seeded.random_state = random_state
    return seeded


class ForestClassifier(ClassifierMixin, _Forest):
    """A forest of any of our classifiers. It gives the mean of their probabilities.

    The columns are read once, for all trees. A row that is drawn several times gets so many times its weight.

    Args:
        tree: The tree to grow many of. None is `CARTClassifier(max_features="sqrt")`, which makes a random forest. Each
            gets a `random_state` of its own.
        n_estimators: The number of trees.
        bootstrap: Whether each tree gets rows drawn with replacement, and not all rows. Weights that are whole numbers
            up to 10 are drawn from as repeated rows.
        oob_score: Whether to score each row by the trees that did not get it, as `oob_score_`.
        random_state: The seed for the samples and the trees.
        n_jobs: The number of threads. None takes all cores once a fit is large enough to gain from them.

    Attributes:
        estimators_: The fitted trees, each an ordinary estimator.
    """

    _kind = Classifier
    _default_tree = CARTClassifier(max_features="sqrt")
    score = Classifier.score

    def predict_proba(self, X: Any) -> FloatArray:
        """The probability of each of `classes_` for each row."""
        return self._mean_answers(X)


class ForestRegressor(RegressorMixin, _Forest):
    """A forest of regressors. Its arguments are `ForestClassifier`'s, and the default tree is `CARTRegressor()`."""

    _kind = Regressor
    _default_tree = CARTRegressor()
