"""The cuts that a criterion's claims let the search drop never change a tree."""

import numpy as np
import pytest
from samples.constants import shrink
from samples.random_tables import awkward_table, outline
from samples.recipes import count_scored, with_slots

import treefamily as tf
from treefamily.engine.sorted.segments import SortedSegments

pytestmark = pytest.mark.filterwarnings("ignore:column")


@pytest.fixture(autouse=True)
def use_the_quickest_kernels(monkeypatch):
    shrink(monkeypatch, TINY_BATCH=0, FEW_CLASSES=4)


def score_every_cut(monkeypatch):
    cuts = SortedSegments.cuts

    def every_cut(self, limits, scoring, gaps=None):
        return cuts(self, limits, scoring.of_every_candidate(), gaps)

    monkeypatch.setattr(SortedSegments, "cuts", every_cut)


@tf.declare(concave=True, tolerance=1e-14)
def concave_squared_error(table):
    return tf.get_criterion("squared_error")(table)


@tf.declare(concave=True, tolerance=1e-14)
def largest_total(table):
    """Convex but flat in places, so that cuts tie off the corners of the hull."""
    return np.maximum(np.abs(table.branches[..., 1]).max(axis=1), 1.0).round(9)


def table(seed):
    rng = np.random.default_rng(seed)
    n_rows = rng.integers(2, 400)
    X = np.column_stack([rng.integers(0, levels, n_rows) for levels in rng.choice([1, 2, 3, 10, 10**6], 6)])
    y = [rng.normal(size=n_rows), rng.integers(0, 3, n_rows), (X[:, 0] + X[:, 1]) % 2, 1e9 + X[:, 2] % 7 * 0.1][
        seed % 4
    ]
    return np.column_stack([X, -X[:, :2]]), y.astype(float), np.full(n_rows, rng.choice([1, 0.1]))


@pytest.mark.parametrize("criterion", ["squared_error", concave_squared_error, largest_total])
@pytest.mark.parametrize("seed", range(40))
def test_a_number_gets_the_tree_of_scoring_every_cut(seed, criterion, monkeypatch):
    model = tf.CARTRegressor(criterion=criterion, min_samples_leaf=1 + seed % 3)
    expected = model.fit(*table(seed)).tree_
    score_every_cut(monkeypatch)
    assert model.fit(*table(seed)).tree_ == expected


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "model",
    [
        tf.CARTClassifier(),
        tf.CARTClassifier(class_weight={0: 1e-6}, max_depth=6),
        tf.CARTClassifier(criterion="information_gain", class_weight={0: 3}, min_samples_leaf=2),
        tf.CARTClassifier(criterion=tf.Tsallis(0.3), max_features=3),
        tf.CARTClassifier(criterion=tf.Tsallis(1 + 1e-9), max_depth=6),
        tf.CARTClassifier(criterion=tf.Tsallis(1.002)),
        tf.CARTClassifier(criterion=tf.Tsallis(18), max_depth=6),
        tf.CARTClassifier(criterion=tf.Tsallis(200), max_depth=6),
        tf.C45Classifier(prune=False),
        tf.C45Classifier(criterion="gini", prune=False),
        with_slots(tf.CARTClassifier(criterion="tsallis"), missing=tf.BestBranch()),
    ],
)
def test_so_do_classes(model, seed, monkeypatch):
    X, y, weights = awkward_table(seed, [12, 3, 2, 12, 2, 5][seed])
    rows = X[::8].drop(columns="many"), y[::8], None if weights is None else weights[::8]
    expected = outline(model.fit(*rows))
    score_every_cut(monkeypatch)
    assert outline(model.fit(*rows)) == expected


@pytest.mark.parametrize("criterion", ["gini", "information_gain", tf.Tsallis(0.5), tf.Tsallis(5)])
@pytest.mark.parametrize("n_classes", [2, 6])
@pytest.mark.parametrize("seed", range(4))
def test_very_light_rows_at_the_end_of_a_column_hide_no_cut(seed, n_classes, criterion, monkeypatch):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(300, 3))
    y = rng.integers(n_classes, size=300)
    weights = rng.uniform(1, 2, 300) * np.where(X.max(axis=1) > 1.5, 10.0 ** (-4 * seed - 4), 1)
    model = tf.CARTClassifier(criterion=criterion, max_depth=1)
    found = model.fit(X, y, weights).tree_.root.score
    score_every_cut(monkeypatch)
    assert found == pytest.approx(model.fit(X, y, weights).tree_.root.score, rel=1e-9)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_a_criterion_that_is_not_scaled_by_the_known_share_keeps_its_best_feature(n_classes):
    def among_known(table):
        return tf.get_criterion("gini")(table) / table.known_share

    rng = np.random.default_rng(0)
    y = rng.integers(n_classes, size=500)
    X = y[:, None] + rng.normal(size=(500, 2)) * [1, 0.5]
    X[rng.random(500) < 0.8, 1] = np.nan
    criterion = tf.declare(concave=True, entropy_order=2)(among_known)
    assert tf.CARTClassifier(criterion=criterion, max_depth=1).fit(X, y).feature_importances_.argmax() == 1


@pytest.mark.parametrize("seed", range(10))
def test_near_ties_among_very_unequal_weights_do_not_depend_on_the_size_of_the_batch(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(250, 10)), rng.integers(3, size=250), 10 ** rng.uniform(-6, 6, 250)
    expected = tf.CARTClassifier().fit(*rows).tree_
    shrink(monkeypatch, TINY_BATCH=np.inf)
    assert tf.CARTClassifier().fit(*rows).tree_ == expected


def test_most_cuts_of_a_small_node_go_unscored():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(128, 20))
    assert 0 < count_scored(tf.CARTRegressor(max_depth=1), X, rng.normal(size=128), concave=True) < X.size / 10


@pytest.mark.parametrize(
    ("criterion", "order", "n_classes"), [("gini", 2, 2), ("gini", 2, 9), ("information_gain", 1, 9)]
)
def test_an_entropy_order_leaves_a_handful_of_cuts(criterion, order, n_classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 20))
    model = tf.CARTClassifier(criterion=criterion, max_depth=1)
    assert 0 < count_scored(model, X, rng.integers(n_classes, size=500), entropy_order=order) < 20
