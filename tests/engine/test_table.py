"""Sorting by the table's ranks gives what sorting by values does, for roots and for the features that a node draws."""

import numpy as np
import pytest
from samples.constants import shrink
from samples.random_tables import awkward_table, outline
from samples.recipes import with_slots

import treefamily as tf

pytestmark = pytest.mark.filterwarnings("ignore:column")


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("model", "n_classes"),
    [
        (tf.CARTClassifier(max_features=1), 3),
        (tf.CARTRegressor(max_features=2, min_samples_leaf=3), 0),
        (with_slots(tf.CARTClassifier(max_features=2), missing=tf.BestBranch()), 2),
        (with_slots(tf.CARTClassifier(max_features=2, max_depth=7), missing=tf.Fractional()), 2),
    ],
)
def test_sorting_the_drawn_features_gives_the_tree_of_keeping_all_sorted(model, n_classes, seed, monkeypatch):
    table = awkward_table(seed, n_classes)
    shrink(monkeypatch, FEW_FEATURES=1.0)
    expected = outline(model.fit(*table))
    shrink(monkeypatch, FEW_FEATURES=0.0)
    assert outline(model.fit(*table)) == expected


@pytest.mark.parametrize("n_rows", [9, 300, 6000])
def test_each_tree_of_a_forest_cuts_between_neighbours_among_its_own_rows(n_rows):
    rng = np.random.default_rng(n_rows)
    X = rng.normal(size=(n_rows, 4))
    forest = tf.ForestRegressor(tf.CARTRegressor(max_features=1, max_depth=4), n_estimators=5).fit(X, X.sum(axis=1))
    for estimator, rows in zip(forest.estimators_, forest.estimators_samples_, strict=True):
        splits = [node.split for node in estimator.tree_.walk() if node.split]
        assert splits
        for split in splits:
            values = X[rows, estimator.tree_.schema.positions[split.feature]]
            assert split.between == (values[values <= split.threshold].max(), values[values > split.threshold].min())
