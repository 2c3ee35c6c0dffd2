"""Predicting with a fitted tree, and showing, explaining and storing it through the modules of `export`.

Each of those is imported when it is first used, so that a program that only fits and predicts starts sooner.
"""

import contextlib
import os
from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from ..data.features import encode_rows
from ..data.frames import is_dask_frame
from ..export.importances import importance_table, importances
from ..export.pictures.extras import Extras, check_show
from ..export.report import Report
from ..policies.criteria.names import get_criterion
from ..policies.pruning.complexity import PruningPath
from ..policies.settings import check_number
from ..recipe import Recipe
from ..tree.arrays import FloatArray, IntArray, shares
from ..tree.routing import Fallback
from ..tree.schema import Schema
from ..tree.tree import Tree
from ..views.claims import attribute
from .impurities import node_impurities

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def on_dask() -> Any:
    return import_module("treefamily.estimators.on_dask")


def check_max_depth(max_depth: int | None) -> None:
    if max_depth is not None:
        check_number("max_depth", max_depth, 0, whole=True)


def check_fitted(model: object, attribute: str) -> None:
    if not hasattr(model, attribute):
        raise NotFittedError(f"This {type(model).__name__} is not fitted yet. Call fit(X, y) first.")


def describe_columns(estimator: Any, schema: Schema) -> None:
    """Give a fitted estimator the attributes by which scikit-learn knows its columns and classes."""
    estimator.n_features_in_ = len(schema.features)
    if schema.classes is not None:
        estimator.classes_ = schema.classes
    vars(estimator).pop("feature_names_in_", None)
    names = list(schema.positions)
    if schema.named and names != list(range(len(names))):
        estimator.feature_names_in_ = np.fromiter(names, dtype=object)


class FittedTree(BaseEstimator):
    """What every estimator can do with its tree, however it was grown.

    Attributes:
        tree_: The fitted `Tree`.
    """

    tree_: Tree
    classes_: np.ndarray
    feature_names_in_: np.ndarray
    #: What the fit reported. `CostComplexity` gives "cp", "cp_table" and "pruning_path".
    _report: dict[str, Any]

    def to_recipe(self) -> Recipe:
        """The policies that this estimator's settings stand for."""
        raise NotImplementedError

    def _set_tree(self, tree: Tree, report: dict[str, Any]) -> Self:
        self.tree_ = tree
        self._report = report
        describe_columns(self, tree.schema)
        return self

    def _fitted(self) -> Tree:
        check_fitted(self, "tree_")
        return self.tree_

    def _encode(self, X: Any) -> FloatArray:
        return encode_rows(X, self._fitted(), type(self).__name__)

    def predict(self, X: Any) -> np.ndarray:
        """The class or the number for each row. Columns are matched by name, and spare ones are ignored.

        For a Dask DataFrame the answer is a lazy Dask Series.
        """
        if is_dask_frame(X):
            return on_dask().answer_lazily(self, "predict", X)
        return self._fitted().predict_encoded(self._encode(X))

    def apply(self, X: Any) -> IntArray:
        """The number of the node that answers for each row: a leaf, unless the row can go no further.

        For a row that is divided among branches, it is the node that gets the largest part.
        """
        if is_dask_frame(X):
            return on_dask().answer_lazily(self, "apply", X)
        return self._fitted().answer(self._encode(X))[0]

    def decision_path(self, X: Any) -> sparse.csr_matrix:
        """A (rows, nodes) matrix that is 1 where a row, or a part of it, passes through a node."""
        tree = self._fitted()
        values = self._encode(X)
        visits = [(rows, nodes) for rows, nodes, _ in tree.visits(values)] or [(np.zeros(0, int), np.zeros(0, int))]
        rows, nodes = map(np.concatenate, zip(*visits, strict=True))
        return sparse.csr_matrix((np.ones(len(rows), np.intp), (rows, nodes)), shape=(len(values), tree.n_nodes))

    @property
    def feature_importances_(self) -> FloatArray:
        """Each feature's share of the weighted gain of all splits. A surrogate earns its adjusted agreement of it."""
        return shares(importances(self._fitted()))

    def get_depth(self) -> int:
        """The number of tests on the longest path."""
        return self._fitted().depth

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        return self._fitted().n_leaves

    def _pruning_path(self) -> PruningPath:
        tree = self._fitted()
        return self._report.get("pruning_path") or PruningPath.of(tree, tree.fallback is Fallback.HEAVIEST)

    @property
    def cp_table_(self) -> pd.DataFrame:
        """A row for each subtree that cost-complexity pruning can choose, from the root alone downwards.

        The columns are `cp` (the least value that gives the subtree), `n_splits`, `n_leaves` and `rel_error` (its
        training risk over the root's), and after cross-validation `xerror` and its standard error `xstd`.
        """
        self._fitted()
        return self._report["cp_table"].copy() if "cp_table" in self._report else self._pruning_path().table(0.0)

    @property
    def cp_(self) -> float | None:
        """The cp at which the tree was pruned, given or chosen by cross-validation. None if it was not."""
        self._fitted()
        return self._report.get("cp")

    def _extras(self, show: Iterable[str] | None = None) -> Extras:
        """The lines of a picture that were asked for, with what they need to know of the criterion."""
        names = check_show(show)
        criterion = None
        with contextlib.suppress(ValueError, TypeError):  # a loaded model lacks the parts that a user wrote
            criterion = get_criterion(self.to_recipe().criterion)
        impurities = node_impurities(self._fitted(), criterion) if "impurity" in names else None
        return Extras(names, attribute(criterion, "describe"), impurities)

    def to_text(self, *, max_depth: int | None = None, all_categories: bool = False) -> str:
        """The tree as indented text. A leaf reads `prediction (weight/wrong weight)`.

        Args:
            max_depth: The depth at which to cut the text.
            all_categories: Do not shorten a list of over 30 categories, or a split of over 100 branches.
        """
        from ..export import text

        check_max_depth(max_depth)
        return text.to_text(self._fitted(), max_depth, all_categories)

    def to_svg(self, *, max_depth: int | None = None, highlight: Any = None, show: Iterable[str] | None = None) -> str:
        """The tree as an SVG picture. It is a string, and a notebook draws it.

        Args:
            max_depth: The depth at which to cut the picture. By default it goes as deep as stays legible on a page.
            highlight: A row whose path to mark: a dict, a Series, a list of values or a table of one row.
            show: More lines for each box: any of `"counts"`, `"impurity"`, `"score"` and `"id"`. The impurity is the
                criterion's own. If it has none, it is the Gini impurity, or for regression the variance.
        """
        from ..export import explanation
        from ..export.pictures import svg

        check_max_depth(max_depth)
        tree = self._fitted()
        row = None if highlight is None else encode_rows(explanation.one_row(highlight), tree)[0]
        return svg.to_svg(tree, max_depth, row, self._extras(show))

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        max_depth: int | None = None,
        highlight: Any = None,
        show: Iterable[str] | None = None,
    ) -> "Figure":
        """Draw the picture of `to_svg` with Matplotlib, and return the figure. Its `savefig` writes PNG or PDF.

        Args:
            ax: The axes to fit the picture into. By default it gets a figure of its own size.
            max_depth: As for `to_svg`.
            highlight: As for `to_svg`.
            show: As for `to_svg`.
        """
        from ..export.pictures import plot

        return plot.plot_svg(self.to_svg(max_depth=max_depth, highlight=highlight, show=show), ax)

    def plot_pruning(self, ax: "Axes | None" = None) -> "Figure":
        """Draw `cp_table_` with Matplotlib, as error against size, and return the figure.

        After a fit with `cp="cv"` it has the cross-validated error and the line of the 1-SE rule too.
        """
        from ..export.pruning_plot import plot_pruning

        return plot_pruning(self.cp_table_, self._fitted().n_leaves, ax)

    def to_html(self) -> str:
        """The whole tree as one offline page, with folding subtrees, zoom, search and the details of each node."""
        from ..export.pictures import page

        return page.to_html(self._fitted(), self._extras())

    def to_dot(self, *, max_depth: int | None = None, show: Iterable[str] | None = None) -> str:
        """The tree in Graphviz's DOT language: all of it, or down to `max_depth`. `show` is as for `to_svg`."""
        from ..export.pictures import dot

        check_max_depth(max_depth)
        return dot.to_dot(self._fitted(), max_depth, self._extras(show))

    @property
    def _repr_html_(self) -> Any:
        """In a notebook a fitted model shows its tree, and an unfitted one scikit-learn's diagram."""
        diagram = super()._repr_html_  # absent under set_config(display="text")
        return self.to_svg if hasattr(self, "tree_") else diagram

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        if hasattr(self, "tree_") and hasattr(self, "_repr_html_"):
            return {"text/plain": repr(self), **dict.fromkeys(["text/html", "image/svg+xml"], self.to_svg())}
        return super()._repr_mimebundle_(**kwargs)

    def to_dict(self) -> Any:
        """The nested dict of the textbooks: `{feature: {branch: subtree or prediction}}`.

        A branch is a category, a tuple of categories, or text such as `"<= 2.5"`.
        """
        from ..export import structures

        return structures.to_dict(self._fitted())

    def to_rules(self) -> Report:
        """A rule for each leaf, with its support and confidence. It is a string, and `.to_frame()` gives a table."""
        from ..export import rules

        return rules.to_rules(self._fitted())

    def explain(self, row: Any) -> Report:
        """The steps that lead one row to its prediction. It is a string, and `.to_frame()` gives a table.

        Args:
            row: A dict, a Series, a DataFrame of one row, or a list of values in the order of the training columns.
        """
        from ..export import explanation

        return explanation.explain(self._fitted(), row)

    def to_python(self) -> str:
        """The source of a module whose `predict(row)` takes a dict. It needs only the standard library."""
        from ..export.code import python

        return python.to_python(self._fitted())

    def to_sql(
        self,
        table: str | tuple[str, ...],
        dialect: str = "sqlite",
        *,
        column: str = "prediction",
        duration_unit: str | None = None,
    ) -> str:
        """A SELECT of the table's columns and then the prediction for each row.

        Args:
            table: The name of a table or view, or a tuple such as `("schema", "table")`.
            dialect: `"sqlite"`, `"duckdb"` or `"postgresql"`.
            column: The name of the added column.
            duration_unit: For SQLite, which has no type for durations: `"s"`, `"ms"`, `"us"` or `"ns"`.
        """
        from ..export.code import sql

        return sql.to_sql(self._fitted(), table, dialect, column, duration_unit)

    def nodes(self) -> pd.DataFrame:
        """A row for each node: node, parent, depth, condition, feature (missing at a leaf), weight and prediction."""
        from ..export import structures

        return structures.node_table(self._fitted())

    @property
    def importances_(self) -> pd.DataFrame:
        """A row for each feature, by name, the most important first.

        `total` is `feature_importances_`. It is the sum of `own_splits` and `as_surrogate`. `splits_only` is the
        feature's share if surrogates earn nothing, and so does not change when they are switched on.
        """
        return importance_table(self._fitted())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a JSON file for `treefamily.load`. The file is replaced whole or not at all."""
        from .saving import save

        save(self, path)
