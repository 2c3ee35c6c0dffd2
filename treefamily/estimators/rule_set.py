"""C4.5's rule sets."""

import os
import warnings
from typing import Any, NoReturn, Self

import attrs
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags

from ..data.features import encode_rows
from ..data.frames import as_table
from ..data.gathering import gather
from ..data.labels import as_column, as_row_counts, check_weights, encode_classes
from ..export.code import sql
from ..export.report import Report
from ..export.rules import rule_set_report
from ..policies.pruning.error_based import ErrorBased
from ..rules.examples import Examples
from ..rules.learning import learn_rule_set
from ..tree.arrays import FloatArray, IntArray
from ..tree.rule_set import RuleSet
from ..tree.tree import Tree
from .base import Classifier, Regressor
from .c45 import C45Classifier
from .fitted import check_fitted, describe_columns
from .saving import save
from .settings import LIGHT

_IN_MEMORY = "a rule set does not work on partitions"


class NoSuchFormatError(ValueError, AttributeError):
    """A rule set was asked for a format of trees. It is an AttributeError too, so that `hasattr` says False."""


def _lacking(what: str) -> property:
    def refuse(model: object) -> NoReturn:
        raise NoSuchFormatError(f"a rule set is not a tree, and has no {what}. Its formats are text, rules and sql.")

    return property(refuse)


@attrs.define(slots=False, eq=False, repr=False)
class RuleSetClassifier(ClassifierMixin, BaseEstimator):
    """A short list of rules made from a tree, by the method of Quinlan's c4.5rules.

    Each path of the tree becomes a rule, and loses the conditions that it does better without. Each class keeps the
    rules that describe it in the fewest bits. The first rule that holds answers, and a condition on a missing value
    does not hold.

    Args:
        tree: The classifier that grows the tree. None is `C45Classifier(prune=False)`. Its settings are nested
            parameters, as in `tree__criterion`. Its class weights, priors and loss weigh the rows for the rules too.
        confidence: The confidence level of a rule's pessimistic error. Lower values drop more conditions.
    """

    tree: Any = None
    confidence: float = 0.25

    def fit(self, X: Any, y: Any, sample_weight: Any = None, side: Any = None, *, groups: Any = None) -> Self:
        """Grow the tree, and make rules of it. The arguments are those of the tree's `fit`.

        A long fit shows its progress in a terminal or a notebook.
        """
        grower = clone(self._checked_tree())
        ErrorBased(self.confidence)  # checks the setting before any work is done
        X, y, sample_weight, side, groups = gather(X, y, sample_weight, side, groups, cause=_IN_MEMORY)
        tree = grower.fit(X, y, sample_weight, side, groups=groups).tree_
        examples = _examples(tree, X, y, sample_weight)
        if examples.weights.mean() <= LIGHT:
            warnings.warn(
                f"the {len(examples):,} rows weigh {examples.weights.sum():.3g} in all, and a rule set counts a unit "
                "of weight as one row. Scale sample_weight until a typical row weighs 1.",
                stacklevel=2,
            )
        return self._set_rules(learn_rule_set(tree, examples, self.confidence), {})

    def _tree_or_default(self) -> Any:
        return C45Classifier(prune=False) if self.tree is None else self.tree

    def _checked_tree(self) -> Classifier:
        tree = self._tree_or_default()
        if isinstance(tree, Regressor):
            raise ValueError(
                f"a rule set predicts classes, but its tree is a regressor, {type(tree).__name__}. Pass a classifier, "
                "or fit the regressor itself and call its to_rules()."
            )
        if not isinstance(tree, Classifier):
            raise ValueError(
                f"tree must be a treefamily classifier of one tree, such as C45Classifier(prune=False); got {tree!r}."
            )
        return tree

    def _set_rules(self, rule_set: RuleSet, report: dict[str, Any]) -> Self:
        self._rule_set = rule_set
        self._report = report
        describe_columns(self, rule_set.schema)
        return self

    def _fitted(self) -> RuleSet:
        check_fitted(self, "_rule_set")
        return self._rule_set

    def apply(self, X: Any) -> IntArray:
        """For each row, the position in `rules_` of the rule that answers."""
        rule_set = self._fitted()
        (X,) = gather(X, cause=_IN_MEMORY)
        return rule_set.first_rules(encode_rows(X, rule_set, type(self).__name__))

    def predict(self, X: Any) -> np.ndarray:
        """The class for each row. Columns are matched by name, and spare ones are ignored."""
        return self._fitted().predictions[self.apply(X)]

    def predict_proba(self, X: Any) -> FloatArray:
        """For each row, the shares of `classes_` among the training rows that its rule answered."""
        return self._fitted().probabilities[self.apply(X)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the rows, by weight, whose class is predicted right."""
        X, y, sample_weight = gather(X, y, sample_weight, cause=_IN_MEMORY)
        return Classifier.score(self, X, y, sample_weight)

    @property
    def rules_(self) -> pd.DataFrame:
        """A row for each rule in the order of use, with the default last.

        The columns are `conditions`, `prediction`, `support` (the training weight for which it is the first rule
        that holds) and `confidence` (the share of that weight that it gets right).
        """
        return self.to_rules().to_frame()

    def get_n_rules(self) -> int:
        """The number of rules, without the default."""
        return len(self._fitted().rules) - 1

    def to_text(self) -> str:
        """A line for each rule, with its support and confidence."""
        return str(self.to_rules())

    def to_rules(self) -> Report:
        """The same text, whose `.to_frame()` gives `rules_`. A tree has this method too."""
        return rule_set_report(self._fitted())

    def to_sql(
        self,
        table: str | tuple[str, ...],
        dialect: str = "sqlite",
        *,
        column: str = "prediction",
        duration_unit: str | None = None,
    ) -> str:
        """A SELECT of the table's columns and then the prediction. The arguments are those of a tree's `to_sql`."""
        return sql.to_sql(self._fitted(), table, dialect, column, duration_unit)

    to_svg = plot = to_dot = _lacking("picture")
    to_html = _lacking("HTML page")
    to_dict = _lacking("nested dict")
    to_python = _lacking("Python export")
    nodes = _lacking("nodes")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a JSON file for `treefamily.load`. The file is replaced whole or not at all."""
        save(self, path)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings. With `deep`, also those of the tree, even if it is the default one."""
        params = super().get_params(deep)
        if deep and self.tree is None:
            params |= {f"tree__{name}": value for name, value in self._tree_or_default().get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Change settings. One of the tree, such as `tree__criterion`, replaces the tree by a changed copy."""
        if "tree" in params:
            self.tree = params.pop("tree")
        if any(name.startswith("tree__") for name in params):
            self.tree = clone(self._tree_or_default())
        super().set_params(**params)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags


def _examples(tree: Tree, X: Any, y: Any, sample_weight: Any) -> Examples:
    """The rows that `tree` was fitted on, encoded as it encodes them. Its fit has checked them."""
    table = as_table(X)
    unindexed = np.empty((len(table), 0))
    weights = as_row_counts(check_weights(sample_weight, unindexed))
    kept = weights.nonzero()[0]
    if len(kept) < len(table):
        table = table.take(kept, axis=0)
    seen, codes = encode_classes(as_column(y, "y", unindexed)[kept], declared=True)
    assert tree.schema.classes is not None
    position_of = {label: position for position, label in enumerate(tree.schema.classes.tolist())}
    positions = np.array([position_of[label] for label in seen.tolist()])
    return Examples(tree.schema, encode_rows(table, tree), positions[codes], weights[kept])
