"""Bins give the tree that sorted columns give, ties included."""

from unittest import mock

import numpy as np
import pytest
from samples.constants import shrink
from samples.random_tables import awkward_table, random_table
from samples.recipes import BY_ROWS, BY_SUMS, count_scored, table_with_gaps, tsallis, whole_outline, with_slots

import treefamily as tf
from treefamily.engine.binned.segments import BinnedSegments


def use_bins(monkeypatch, **constants):
    """Have even the smallest tables put in bins, and stay there unless the constants say otherwise."""
    shrink(monkeypatch, **{"BINNED_NODES": 0, "ROWS_PER_CORNER": 1, "SORT_NOW": 9, "STAY_SORTED": 9, **constants})


def assert_same_by_bins(model, table, monkeypatch, **constants):
    expected = whole_outline(model.fit(*table))
    use_bins(monkeypatch, **constants)
    with mock.patch.object(BinnedSegments, "cuts", autospec=True, side_effect=BinnedSegments.cuts) as searches:
        assert whole_outline(model.fit(*table)) == expected
    assert searches.called


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("model", "n_classes"),
    [
        (tf.CARTClassifier(max_depth=5), 2),
        (tf.CARTClassifier(max_depth=4, criterion="information_gain", min_samples_leaf=30), 5),
        (tf.CARTClassifier(max_depth=4, criterion="misclassification", class_weight="balanced"), 3),
        (tf.CARTClassifier(max_depth=4, criterion="twoing", min_weight_fraction_leaf=0.05), 4),
        (tf.CARTClassifier(max_depth=4, criterion="chi_square", max_features=2), 3),
        (tf.CARTClassifier(max_depth=4, criterion=tf.ImpurityDecrease(tsallis, concave=True)), 2),
        (tf.ID3Classifier(max_depth=3), 3),
        (tf.CARTRegressor(max_depth=5), 0),
        (tf.CARTRegressor(max_depth=4, criterion=tf.ImpurityDecrease(lambda m: m.variance, concave=True)), 0),
        (with_slots(tf.CARTRegressor(max_depth=4, min_samples_leaf=10), missing=tf.BestBranch()), 0),
        (with_slots(tf.CARTClassifier(max_depth=4), missing=tf.BestBranch()), 2),
        (with_slots(tf.CARTClassifier(max_depth=3), missing=tf.Fractional(), numeric=tf.Thresholds(min_weight=9)), 3),
    ],
)
@pytest.mark.filterwarnings("ignore:column")
def test_bins_give_the_tree_of_sorted_columns(model, n_classes, seed, monkeypatch):
    assert_same_by_bins(model, awkward_table(seed, n_classes), monkeypatch)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", BY_SUMS)
def test_so_do_limits_scores_and_pruners_that_need_only_sums(name, seed, monkeypatch):
    model, n_classes = BY_SUMS[name]
    assert_same_by_bins(model, table_with_gaps(seed, n_classes), monkeypatch)


@pytest.mark.parametrize("name", BY_ROWS)
def test_policies_get_their_rows_from_a_table_of_any_size(name, monkeypatch):
    model, n_classes = BY_ROWS[name]
    table = table_with_gaps(0, n_classes)
    expected = whole_outline(model.fit(*table))
    use_bins(monkeypatch)
    assert whole_outline(model.fit(*table)) == expected


@pytest.mark.parametrize("seed", range(6))
def test_so_do_the_ways_from_bins_to_sorted_columns(seed, monkeypatch):
    limits = [{"ROWS_PER_CORNER": 20, "SORTED_CELLS": 500}, {"SORT_NOW": 0.01}, {"STAY_SORTED": 0.02, "JOB_SUMS": 1}]
    model, table = tf.CARTClassifier() if seed % 2 else tf.CARTRegressor(), random_table(seed, 400, seed % 2 * 3)
    assert_same_by_bins(model, table.args, monkeypatch, **limits[seed % 3])


def test_poisson_is_never_asked_about_a_negative_mean(monkeypatch):
    X, y, _ = awkward_table(2, 0)
    counts = np.random.default_rng(0).poisson(np.exp(y.clip(max=3)) / 10)
    assert_same_by_bins(tf.CARTRegressor(criterion="poisson", max_depth=4), (X, counts), monkeypatch)


def test_bins_score_few_candidates_and_threads_change_no_bit(monkeypatch):
    shrink(monkeypatch, BINNED_NODES=1)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60_000, 6)).round(3)
    y = X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=60_000)
    assert 0 < count_scored(tf.CARTRegressor(max_depth=1), X, y, concave=True) < X.size / 100
    assert (
        tf.CARTRegressor(max_depth=7, n_jobs=1).fit(X, y).tree_
        == tf.CARTRegressor(max_depth=7, n_jobs=3).fit(X, y).tree_
    )
