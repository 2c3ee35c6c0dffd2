"""`evaluate`: how well one model predicts rows that it was not fitted on."""

import warnings
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from ..data.wording import counted, listed, listing
from ..estimators.base import BaseTree, Regressor
from ..export.quality import is_adjusted
from ..policies.leaves import MEstimate, mean
from ..tree.arrays import FloatArray
from ..tree.schema import Task
from .comparing.presenting.evaluation import evaluation_view
from .comparing.records import HeldOutResults
from .comparing.running import formulas
from .comparing.running.data import StudyData, check_data
from .comparing.running.fitting import class_scores, make_learner, tree_size
from .comparing.running.fold_fits import FoldFit
from .comparing.running.messages import WarningLog, prefix_errors
from .comparing.running.models import check_model, common_task
from .comparing.running.plan import Plan, fit_folds, make_plan
from .comparing.running.undeclared import declared
from .variants import describe_model, final_step


@attrs.frozen(eq=False, slots=False, repr=False, kw_only=True)
class Evaluation(HeldOutResults):
    """How well a model predicts held-out rows. Print it, or read its tables, in which a row counts by its weight.

    Attributes:
        summary: A Series. For classes: accuracy, baseline (the accuracy of always predicting the largest class of
            the training rows), kappa, balanced_accuracy (the mean recall of the classes) and auc (the mean area under
            the ROC curve of each class against the rest). For a number: r2, rmse, mae, and the baseline_rmse and
            baseline_mae of always predicting the training rows' mean. Then n_leaves and depth, as means over the
            folds, and n_rows tested. For a rule set, n_leaves is its number of rules.
        confusion: The rows of each true class (row) that got each prediction (column). None for a number.
        per_class: By class: precision, recall, f1, and its rows as support. A ratio of no rows is 0. None for a number.
        predictions: A row for each tested row, under its index in `X`: actual and predicted; the fold, under
            cross-validation; and the weight, if there are weights.
    """

    def _repr_html_(self) -> str:
        from .comparing.presenting import pages

        return pages.notebook_view(evaluation_view(self))

    def __repr__(self) -> str:
        from .comparing.presenting import terminal

        return terminal.evaluation_text(evaluation_view(self))


def evaluate(
    model: Any,
    X: Any = None,
    y: Any = None,
    *,
    cv: Any = 10,
    test: Sequence[Any] | None = None,
    groups: Any = None,
    sample_weight: Any = None,
    side: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Evaluation:
    """Measure a model on rows that it was not fitted on, by cross-validation or on a test set.

    The other arguments are those of `compare`, and describe the rows of `X`.

    Args:
        model: Any scikit-learn classifier or regressor. It is left as it is.
        X: The rows that copies of the model are fitted on. Leave out `X` and `y` to test a fitted or loaded model as
            it stands.
        y: The class or the number of each row.
        cv: A number of shuffled folds, stratified for classes. Or a scikit-learn splitter, or a list of
            (training rows, test rows). The predictions of all folds are pooled.
        test: In place of cross-validation, the rows to test on: `(X_test, y_test)`, with their weights as a third item
            if they have any.
    """
    if X is not None:
        model = declared(model)
    task = common_task({"model": check_model("model", model)})
    name = describe_model(model)
    metadata = {"sample_weight": sample_weight, "groups": groups, "side": side}
    with WarningLog().collect():
        if _may_not_predict_y(final_step(model), as_it_stands=X is None):
            warnings.warn(
                "these figures compare predictions with y, but the model has a leaf policy of your own. If it gives "
                "something other than y, such as an effect, use compare with a scorer of your own.",
                stacklevel=2,
            )
        if X is None:
            _check_as_it_stands(model, test, {"y": y, **metadata})
            return _test(model, None, _test_rows(test, task), f"{name} as it was fitted")
        train = check_data(X, y, task, **metadata)
        if test is not None:
            rows = _test_rows(test, task)
            learner = make_learner(name, model, list(train.metadata))
            fitted = learner.fit(train.X, train.labels if train.is_coded else train.y, train.metadata)
            return _test(fitted, train, rows, f"{name} fitted on {counted(len(train), 'row')}")
        plan = make_plan({name: model}, train, (), cv=cv, repeats=1, random_state=random_state)
        fits = fit_folds(plan, n_jobs, progress, "Evaluating", with_class_scores=True)[name]
        return _pool(f"{name} on {plan.design}", plan, fits)


def _may_not_predict_y(tree: Any, as_it_stands: bool) -> bool:
    if not isinstance(tree, Regressor):
        return False
    leaf = getattr(getattr(tree, "recipe", None), "leaf", mean)
    if isinstance(leaf, MEstimate):
        return False
    return hasattr(tree, "tree_") and is_adjusted(tree.tree_) if as_it_stands else leaf is not mean


def _pool(design: str, plan: Plan, fits: list[FoldFit]) -> Evaluation:
    data = plan.data
    parts = []
    for number, fit in enumerate(fits):
        if fit.predictions is None:
            raise ValueError(f"the model failed on fold {number}. {fit.error}")
        parts.append(fit.predictions)
    rows = np.concatenate([fold.test for fold in plan.folds])
    in_order = rows.argsort(kind="stable")
    predicted = np.concatenate(parts)[in_order]
    if data.classes is not None:
        if (predicted == len(data.classes)).any():
            raise ValueError(f"the model predicts a class that is not among {listing(data.classes.tolist())}.")
        predicted = data.classes[predicted]
    folds = np.repeat(np.arange(len(fits)), list(map(len, parts)))
    predictions = _predictions(data.take(rows[in_order]), predicted).assign(fold=folds[in_order])
    known = [fit.class_scores for fit in fits if fit.class_scores is not None]
    scores = np.concatenate(known)[in_order] if len(known) == len(fits) else None
    size = {name: np.mean([fit.figures[name] for fit in fits]) for name in ("n_leaves", "depth")}
    return _measure(design, data, predictions, data.classes, scores, _usual_answer(data), size)


def _check_as_it_stands(model: Any, test: Any, of_training_rows: dict[str, Any]) -> None:
    if test is None:
        raise ValueError("there are no rows to evaluate on. Pass X and y to cross-validate, or test=(X_test, y_test).")
    if given := [name for name, values in of_training_rows.items() if values is not None]:
        raise ValueError(f"{given[0]} is for the rows of X, but X is not given. Pass test=(X_test, y_test, weights).")
    try:
        check_is_fitted(model)
    except NotFittedError:
        raise NotFittedError(f"this {type(model).__name__} is not fitted. Pass the X and y to fit it on.") from None


def _test_rows(test: Any, task: Task) -> StudyData:
    if not isinstance(test, tuple | list) or len(test) not in (2, 3):
        raise ValueError(f"test must be (X_test, y_test) or (X_test, y_test, weights); got a {type(test).__name__}.")
    with prefix_errors("in the test rows, "):
        return check_data(test[0], test[1], task, sample_weight=test[2] if test[2:] else None)


def _test(fitted: Any, train: StudyData | None, test: StudyData, subject: str) -> Evaluation:
    with prefix_errors("in the test rows, "):
        predicted = np.ravel(fitted.predict(test.X))
    scores = None
    if (classes := test.classes) is not None:
        known = pd.Index(fitted.classes_)
        new = pd.Index(classes)[known.astype(object).get_indexer(pd.Index(classes, dtype=object)) < 0]
        cause = f"the test rows hold the class {listed(new.tolist())}, "
        cause += f"but the model knows only {listing(known.tolist())}."
        if len(new) == len(classes) and (len(new) > 1 or new.inferred_type != known.inferred_type):
            raise ValueError(f"{cause} Give both the same labels, of the same type.")
        if len(new):
            warnings.warn(f"{cause} Such rows count as errors.", stacklevel=2)
        classes = known.append(new).to_numpy() if len(new) else known.to_numpy()
        scores = class_scores(fitted, test.X, np.arange(len(known)), len(classes))
    usual = _usual_answer(test if train is None else train)
    tree = final_step(fitted)
    if train is None and isinstance(tree, BaseTree):
        counts = tree.tree_.root.counts
        usual = tree.tree_.statistics[0, 1] if counts is None else fitted.classes_[np.argmax(counts)]
    design = f"{subject}, and tested on {counted(len(test), 'row')}"
    return _measure(design, test, _predictions(test, predicted), classes, scores, usual, tree_size(fitted))


def _usual_answer(rows: StudyData) -> Any:
    """The mean, or the largest class."""
    if rows.classes is None:
        return np.average(rows.y, weights=rows.weights)
    return rows.classes[np.bincount(rows.encoded, rows.weights).argmax()]


def _predictions(rows: StudyData, predicted: np.ndarray) -> pd.DataFrame:
    columns = {"actual": rows.y if rows.classes is None else rows.labels.to_numpy(), "predicted": predicted}
    return pd.DataFrame(columns | ({} if rows.weights is None else {"weight": rows.weights}), rows.labels.index)


def _measure(
    design: str,
    data: StudyData,
    predictions: pd.DataFrame,
    classes: np.ndarray | None,
    scores: FloatArray | None,
    usual: Any,
    size: dict[str, Any],
) -> Evaluation:
    """`scores` has a column for each of `classes`, and `usual` is what the baseline predicts."""
    weights = predictions["weight"].to_numpy() if "weight" in predictions else np.ones(len(predictions))
    confusion = per_class = None
    if classes is None:
        figures = _figures_of_numbers(
            predictions.actual.to_numpy(), predictions.predicted.to_numpy(float), usual, weights
        )
    else:
        # As positions, labels of any type suit NumPy and scikit-learn.
        labels = pd.Index(classes)
        actual, predicted, baseline = (
            labels.astype(object).get_indexer(pd.Index(values, dtype=object))
            for values in (predictions.actual, predictions.predicted, [usual] * len(predictions))
        )
        with warnings.catch_warnings(action="ignore"):  # of a single class
            kappa = metrics.cohen_kappa_score(actual, predicted, sample_weight=weights)
        figures = {
            "accuracy": formulas.accuracy(actual, predicted, weights),
            "baseline": formulas.accuracy(actual, baseline, weights),
            "kappa": kappa,
            "balanced_accuracy": formulas.balanced_accuracy(actual, predicted, weights),
            "auc": np.nan if scores is None else formulas.roc_auc(actual, scores, weights),
        }
        confusion, per_class = _tables_of_classes(actual, predicted, predictions.get("weight"), labels)
    return Evaluation(
        design=design,
        about_data=data.describe(),
        summary=pd.Series(figures | size | {"n_rows": len(predictions)}, dtype=float),
        confusion=confusion,
        per_class=per_class,
        predictions=predictions,
    )


def _figures_of_numbers(actual: FloatArray, predicted: FloatArray, usual: float, weights: FloatArray) -> dict[str, Any]:
    if not np.isfinite(predicted).all():
        raise ValueError("the model predicts NaN or infinity for some rows, so its errors cannot be measured.")
    variation = formulas.sum_of_squares(actual, weights)
    figures = {"r2": formulas.pooled_r2(actual, predicted, weights, variation) if len(actual) > 1 else np.nan}
    for prefix, answers in ("", predicted), ("baseline_", np.full(len(actual), usual)):
        figures[f"{prefix}rmse"] = -formulas.neg_root_mean_squared_error(actual, answers, weights)
        figures[f"{prefix}mae"] = -formulas.neg_mean_absolute_error(actual, answers, weights)
    return figures


def _tables_of_classes(
    actual: np.ndarray, predicted: np.ndarray, weights: Any, labels: pd.Index
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The confusion matrix, and the figures of each class."""
    options = {"labels": np.arange(len(labels)), "sample_weight": weights}
    with warnings.catch_warnings(action="ignore"):  # of a single class
        matrix = metrics.confusion_matrix(actual, predicted, **options)
    ratios = metrics.precision_recall_fscore_support(actual, predicted, average=None, zero_division=0, **options)
    by_name = dict(zip(["precision", "recall", "f1", "support"], ratios, strict=True))
    confusion = pd.DataFrame(matrix, labels.rename("actual"), labels.rename("predicted"))
    return confusion, pd.DataFrame(by_name, labels.rename("class"))
