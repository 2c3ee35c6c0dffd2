"""Each tree of a batch is the one that a separate fit on its rows gives."""

import attrs
import numpy as np
import pandas as pd
import pytest
from samples.constants import shrink
from samples.random_tables import outline, varied_table
from sklearn.base import clone, is_regressor
from support.shipped import with_policies

import treefamily as tf
from treefamily.estimators.many import ManyFits

pytestmark = pytest.mark.filterwarnings("ignore:.*training never saw", "ignore:this pruning judges")


class RanksByTheWholeTable:
    """Reads all that a second stage is told of the training set."""

    def __call__(self, table):
        return tf.get_criterion("gini")(table) / len(table.classes)

    def rank(self, finalists):
        return tf.Ranking(finalists.scores * (1 + finalists.n_categories * float(finalists.training_weight) % 1))


def drops_light_nodes(tree, training):
    weights = [rows.weight.sum() for rows in training.sample.rows_at(tree)]
    return tree.cut(np.array(weights) < training.sample.weight / 7)


def mean_of_side(node):
    return node.overall + node.side["z"].weight / node.weight


MODELS = {
    "id3": tf.ID3Classifier(),
    "id3 on a budget": tf.ID3Classifier(max_leaf_nodes=6),
    "c45": tf.C45Classifier(),
    "c45 unpruned": tf.C45Classifier(criterion="gini", prune=False, min_cases=1, max_features=3),
    "cart": tf.CARTClassifier(),
    "cart cv": tf.CARTClassifier(cp="cv", class_weight="balanced", min_weight_fraction_leaf=0.05),
    "cart g": tf.CARTClassifier(criterion="g_test", max_leaf_nodes=5, min_samples_leaf=3),
    "regression": tf.CARTRegressor(cp=0.01),
    "regression cv": tf.CARTRegressor(cp="cv", max_depth=3),
    "ctree": tf.CTreeClassifier(min_samples_split=8, min_samples_leaf=3, alpha=0.5),
    "lookahead": tf.C45Classifier(criterion=tf.Lookahead("gain_ratio", 3), max_depth=3),
    "own rank": tf.CARTClassifier(criterion=RanksByTheWholeTable(), max_depth=4),
    "own pruner": with_policies(tf.C45Classifier(), pruning=[drops_light_nodes, tf.ErrorBased()], leaf=tf.MEstimate()),
    "own leaf": with_policies(tf.CARTRegressor(max_depth=3), leaf=mean_of_side, missing=tf.Fractional()),
    "reduced error": with_policies(tf.CARTClassifier(), pruning=tf.ReducedError(), leaf=tf.laplace),
    "best branch": with_policies(tf.CARTRegressor(), missing=tf.BestBranch(), numeric=tf.RandomThresholds()),
}


def awkward_case(seed, regression):
    """A table with a class, a category and a gap that only one row has, and some weights of 0."""
    table = varied_table(seed, 0 if regression else None)
    X, y, weights = table.args
    X["shape"] = X["shape"].astype(object)
    X.loc[0, "shape"] = "odd"
    X.loc[1, "fine"] = np.nan
    y[2] = 9
    weights[3] = 0
    rng = np.random.default_rng(seed)
    subsets = [np.sort(rng.permutation(len(y))[: int(len(y) * share)]) for share in (0.9, 0.9, 0.7, 0.5, 0.5)]
    return X, y, weights, pd.DataFrame({"z": rng.random(len(y))}), subsets


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", MODELS)
def test_each_tree_is_that_of_a_separate_fit(name, seed, monkeypatch):
    if seed % 2:
        shrink(monkeypatch, TINY_BATCH=0)
    if seed == 3:
        shrink(monkeypatch, BATCH_ROWS=150, PART_CELLS=1)
    model = MODELS[name]
    X, y, weights, side, subsets = awkward_case(seed, is_regressor(model))
    fits = ManyFits.of(model, X, y, weights, side=side)
    n_checked = 0
    for fitted in fits.fit([fits.root(rows) for rows in subsets]):
        _, answers = fitted.tree.answer(*fits.rows_to_answer(fitted.tree, [np.arange(len(y))] * fitted.tree.n_roots))
        for position, together, own in zip(
            fitted.positions, fits.estimators(fitted), np.split(answers, fitted.tree.n_roots), strict=True
        ):
            rows = subsets[position]
            alone = clone(model).fit(X.take(rows), y[rows], weights[rows], side.take(rows))
            assert outline(together) == outline(alone)
            assert together.to_text() == alone.to_text()
            assert together.feature_importances_ == pytest.approx(alone.feature_importances_)
            assert together.cp_table_.to_numpy() == pytest.approx(alone.cp_table_.to_numpy())
            assert fitted.tree.decide(own) == pytest.approx(alone.predict(X))
            assert together.predict(X) == pytest.approx(alone.predict(X))
            n_checked += 1
    assert n_checked == len(subsets)


def test_a_subset_that_would_read_a_column_otherwise_gets_no_root():
    X, y = {"x": [0, 1, 2, 0, 1, 2, 50]}, list("abaabab")
    fits = ManyFits.of(tf.ID3Classifier(), X, y)
    assert fits.root(np.arange(6)) is None
    assert fits.root(np.arange(1, 7)) is not None


def test_rows_count_in_the_whole_table_and_have_its_features():
    X, y = tf.datasets.load("penguins")
    X.index = y.index = X.index[::-1] * 10
    seen = []

    def looks(node):
        seen.append(node.rows)
        return node.depth >= 2

    recipe = attrs.evolve(tf.CARTClassifier(cp="cv").to_recipe(), stopping=looks)
    fits = ManyFits.of(tf.TreeClassifier(recipe), X, y)
    fits.fit([fits.root(np.arange(start, len(y), 2)) for start in (0, 1)])
    assert {len(set(rows.index % 2)) for rows in seen} == {1}
    for rows in seen[::10]:
        pd.testing.assert_frame_equal(rows.X, X.iloc[rows.index])
        assert rows.y.tolist() == y.iloc[rows.index].tolist()
