"""A study grows the trees of its folds together, and gives what a separate fit on each fold gives."""

import itertools

import attrs
import joblib
import numpy as np
import pandas as pd
import pytest
from samples.constants import shrink
from samples.random_tables import outline, varied_table
from sklearn.base import clone, is_regressor
from sklearn.model_selection import KFold, RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from support.shipped import with_policies

import treefamily as tf

pytestmark = pytest.mark.filterwarnings("ignore:.*training never saw", "ignore:.*too rare to be tested")

MODELS = {
    "id3": tf.ID3Classifier(),
    "c45": tf.C45Classifier(),
    "cart cv": tf.CARTClassifier(cp="cv", class_weight="balanced"),
    "drawn": tf.CARTClassifier(max_features=2, random_state=5),
    "regression": tf.CARTRegressor(cp=0.01),
    "own policies": with_policies(tf.C45Classifier(), stopping=lambda node: node.weight < 20, leaf=tf.laplace),
}


def awkward_table(seed, model):
    """With a class and a category that only one row has, and a weight of 0."""
    X, y, weights = varied_table(seed, 0 if is_regressor(model) else None).args
    X["shape"] = X["shape"].astype(object)
    X.loc[0, "shape"] = "odd"
    y[2] = 9
    weights[3] = 0
    return X, y, weights


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", MODELS)
def test_each_fold_has_the_tree_and_the_scores_of_a_separate_fit(name, seed, monkeypatch):
    model = MODELS[name]
    X, y, weights = awkward_table(seed, model)
    if seed:
        shrink(monkeypatch, BATCH_ROWS=3 * len(y), TINY_BATCH=0)
    folds = list(KFold(4, shuffle=True, random_state=seed).split(X))
    drawn = np.random.default_rng(seed).integers(len(y), size=len(y))  # in no order, and some rows twice
    folds.append((drawn, np.setdiff1d(np.arange(len(y)), drawn)))
    captured = {}

    def capture(estimator, X, y, sample_weight):
        captured[tuple(X.index)] = estimator
        return 0

    scoring = ["r2"] if is_regressor(model) else ["accuracy", "neg_log_loss"]
    models = {"together": model, "alone": make_pipeline(clone(model))}
    tf.compare(X, y, models=[model], cv=folds, sample_weight=weights, scoring=capture)
    for train, test in folds:
        alone = clone(model).fit(X.take(train), y[train], weights[train])
        assert outline(captured[tuple(test)]) == outline(alone)
    result = tf.compare(X, y, models=models, cv=folds, sample_weight=weights, scoring=scoring, leaves=[4])
    for at_size, measure in itertools.product([result, result.at(4)], [*scoring, "n_leaves", "depth"]):
        by_fold = at_size.by(measure).by_fold
        np.testing.assert_allclose(by_fold.together, by_fold.alone, equal_nan=False)
    assert result.pairwise.disagreement.item() == 0
    assert result.by("fit_seconds").by_fold.together.nunique() < len(folds)  # a batch shares its time


def test_the_folds_grow_together():
    calls = []

    def counted(table):
        calls.append(1)
        return tf.get_criterion("gini")(table)

    tf.compare(*tf.datasets.load("penguins"), [counted], model=tf.CARTClassifier(max_depth=1), cv=10, repeats=10)
    assert 0 < len(calls) < 50


def test_one_timing_of_a_batch_is_not_taken_for_many(monkeypatch):
    clock = itertools.count()
    steps = {"gini": 1.0, "twoing": 1.2, "dkm": 5.0}

    def timed(fit, *arguments):
        return fit(*arguments), list(steps.values())[next(clock)]

    monkeypatch.setattr("treefamily.study.comparing.running.batched.timed", timed)
    result = tf.compare(*tf.datasets.load("penguins"), list(steps), model=tf.CARTClassifier()).by("fit_seconds")
    assert result.summary["mean"].tolist() == pytest.approx([seconds / 30 for seconds in steps.values()])
    assert result.conclusion.startswith("gini and twoing have a shorter fit time than dkm")
    assert result.conclusion.endswith("no other difference is shown.")


def test_a_fold_that_reads_a_column_otherwise_is_fitted_alone():
    X, y = pd.DataFrame({"x": [0, 1, 2] * 4 + [50]}), list("aba" * 4 + "b")
    folds = [(np.arange(12), [12]), (np.arange(1, 13), [0])]
    expected = [tf.ID3Classifier().fit(X.take(train), np.take(y, train)).get_depth() for train, _ in folds]
    assert tf.compare(X, y, models=[tf.ID3Classifier()], cv=folds).scores.depth.tolist() == expected


@pytest.mark.parametrize("wrap", [clone, make_pipeline])
def test_rows_count_in_the_users_table_and_a_failure_spoils_no_other_fold(wrap):
    X, y = tf.datasets.load("penguins")

    def needs_the_first_row(node):
        assert node.rows.y.tolist() == y.iloc[node.rows.index].tolist()
        if node.depth == 0 and 0 not in node.rows.index:
            raise RuntimeError("row 0 is absent")
        return node.depth == 2

    model = tf.TreeClassifier(attrs.evolve(tf.CARTClassifier().to_recipe(), stopping=needs_the_first_row))
    with pytest.warns(UserWarning, match="failed on 2 of 8 folds.*row 0 is absent"):
        result = tf.compare(X, y, models=[wrap(model)], cv=4, repeats=2)
    assert result.summary.n_folds.item() == 6
    assert "row 0 is absent" in result.to_html()


@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.parametrize("seed", range(3))
def test_the_folds_are_scikit_learns(seed):
    y = np.random.default_rng(seed).choice(list("dcab"), 53, p=[0.5, 0.3, 0.15, 0.05])
    X = pd.DataFrame({"x": np.arange(53.0)})
    tested = []

    def record(_, X, y):
        tested.append(X.index.tolist())
        return 0

    tf.compare(X, y, models=[make_pipeline(tf.CARTClassifier())], cv=4, repeats=2, scoring=record, random_state=seed)
    splits = list(RepeatedStratifiedKFold(n_splits=4, n_repeats=2, random_state=seed).split(X, y))
    assert tested == [test.tolist() for _, test in splits]


def test_processes_take_a_table_that_joblib_maps_into_memory():
    X, y = tf.datasets.load("penguins")
    with joblib.parallel_config("loky", max_nbytes=100):
        mapped = tf.compare(X, y, cv=4, repeats=1, n_jobs=2)
    assert mapped.by_fold.equals(tf.compare(X, y, cv=4, repeats=1).by_fold)
    assert mapped.scores.fit_seconds.nunique() == 6  # a time for each batch, and not for each fold
