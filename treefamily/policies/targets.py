"""Targets: what a tree predicts, and what its errors cost."""

from collections.abc import Callable, Mapping, Sized
from typing import Any, ClassVar

import attrs
import numpy as np

from ..data.dataset import Dataset
from ..data.wording import listing, suggest
from ..engine.classes import ClassOutcomes
from ..engine.numbers import NumberOutcomes
from ..tree.arrays import FloatArray, shares, sum_by
from ..tree.cohort import Cohort
from ..tree.schema import Task


def _plain(setting: Any) -> Any:
    return setting.tolist() if isinstance(setting, np.ndarray) else setting


@attrs.frozen
class Classes:
    """Predict a class.

    Priors and loss are not sample weights: size limits ignore them. They steer the splits through the altered priors
    of Breiman et al. (1984), and the loss also picks each node's class and prices its errors in pruning.

    Attributes:
        priors: The share of each class in the population, in the order of `classes_`. None takes those of the data.
        loss: `loss[true][predicted]`, 0 on the diagonal. None makes every error cost 1.
        class_weight: A factor on each class's prior, as a mapping from label to factor, or `"balanced"`.
    """

    priors: Any = attrs.field(default=None, eq=_plain)
    loss: Any = attrs.field(default=None, eq=_plain)
    class_weight: Any = None
    task: ClassVar[Task] = "classification"

    def bind(self, data: Dataset, roots: Cohort) -> ClassOutcomes:
        """The priors of each tree go by its own rows."""
        assert data.schema.classes is not None and data.all_classes is not None
        labels = data.schema.classes
        cells = roots.trees.repeat(roots.sizes) * len(labels) + data.y[roots.rows]
        observed = shares(sum_by(cells, roots.weights, len(roots) * len(labels)).reshape(len(roots), -1))
        if self.priors is None and self.loss is None and self.class_weight is None:
            return ClassOutcomes.plain(labels, observed)

        classes = labels.tolist()
        all_classes = data.all_classes.tolist()
        priors = observed if self.priors is None else _cut_to(classes, all_classes, self.priors, self._priors)
        priors = shares(priors * self._factors(classes, all_classes, observed)) * np.ones(observed.shape)
        class_scale = priors / observed
        loss = None if self.loss is None else _cut_to(classes, all_classes, self.loss, self._loss)
        if loss is None or not loss.any():
            return ClassOutcomes(labels, priors, class_scale, np.ones(len(labels)), None, class_scale)
        costs = loss.sum(axis=1)  # 0 for a class that is dear only to mistake for one that has no rows
        costs = np.where(costs > 0, costs, costs[costs > 0].min())
        return ClassOutcomes(labels, priors, shares(priors * costs) / observed, costs, loss, class_scale)

    def _priors(self, classes: list[Any]) -> FloatArray:
        priors = _array("priors", self.priors, (len(classes),), classes)
        if not (priors > 0).all() or abs(priors.sum() - 1) > 0.01:
            raise ValueError(f"priors must be positive and sum to 1, got {priors.tolist()}.")
        return priors

    def _loss(self, classes: list[Any]) -> FloatArray:
        loss = _array("loss", self.loss, (len(classes), len(classes)), classes)
        if (loss < 0).any() or loss.diagonal().any() or not loss.any(axis=1).all():
            raise ValueError(
                f"loss must be 0 on the diagonal, nowhere negative, and above 0 somewhere in each row; "
                f"got {loss.tolist()}."
            )
        return loss

    def _factors(self, classes: list[Any], all_classes: list[Any], observed: FloatArray) -> FloatArray:
        given = self.class_weight
        if given is None:
            return np.ones(len(classes))
        if isinstance(given, str) and given == "balanced":
            return 1 / observed
        if not isinstance(given, Mapping):
            raise ValueError(f'class_weight must be None, "balanced" or a dict from class to factor; got {given!r}.')
        # A fold may lack a class, so a spare label is a mistake only if a class of y goes without a factor.
        if (unknown := [label for label in given if label not in all_classes]) and not all(c in given for c in classes):
            raise ValueError(
                f"class_weight lists {unknown[0]!r}, which is no class of y. {suggest(unknown[0], classes)}"
            )
        factors = _array("class_weight", [given.get(label, 1.0) for label in classes], (len(classes),), classes)
        if not (factors > 0).all():
            raise ValueError(f"class_weight must be positive, got {given!r}. To ignore a class, drop its rows.")
        return factors


def _cut_to(
    classes: list[Any], all_classes: list[Any], setting: Any, read: Callable[[list[Any]], FloatArray]
) -> FloatArray:
    """A setting for the classes that have weight. It may list just those, or all."""
    if isinstance(setting, Sized) and len(setting) == len(classes):
        return read(classes)
    array = read(all_classes)
    kept = [all_classes.index(label) for label in classes]
    return array[np.ix_(*[kept] * array.ndim)]


def _array(name: str, setting: Any, shape: tuple[int, ...], classes: list[Any]) -> FloatArray:
    try:
        array = np.array(setting, dtype=np.float64)
    except (TypeError, ValueError):
        array = np.zeros(0)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(
            f"{name} must hold finite numbers in the shape {shape}, for the classes {listing(classes)} in that order; "
            f"got {setting!r}."
        )
    return array


@attrs.frozen
class Numbers:
    """Predict a number. An error costs its square."""

    task: ClassVar[Task] = "regression"

    def bind(self, data: Dataset, roots: Cohort) -> NumberOutcomes:
        totals = np.add.reduceat(data.y[roots.rows] * roots.weights, roots.starts)
        return NumberOutcomes(totals / np.add.reduceat(roots.weights, roots.starts))
