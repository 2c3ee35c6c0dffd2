"""The side columns that leaf policies and stopping rules see, against sums of the rows that reach each node."""

import attrs
import numpy as np
import pytest
from samples.side_columns import CART, MISSING, REGRESSION, by_side, table, treated_shares

import treefamily as tf
from treefamily.data.features import encode_rows


def membership(model, X):
    """(nodes, rows) the part of each row that prediction sends through each node."""
    parts = np.zeros((model.tree_.n_nodes, len(X)))
    for rows, nodes, shares in model.tree_.visits(encode_rows(X, model.tree_)):
        parts[nodes, rows] = shares
    return parts


PRUNERS = [
    None,
    tf.CostComplexity("cv"),
    tf.ErrorBased(0.4),
    tf.ErrorBased(0.4, subtree_raising=False),
    tf.MaxLeaves(5),
]


@pytest.mark.parametrize("missing", MISSING, ids=repr)
@pytest.mark.parametrize("pruner", PRUNERS, ids=["none", "cv", "raising", "no raising", "budget"])
def test_leaves_see_the_side_sums_of_the_rows_that_reach_them(missing, pruner):
    X, y, weights, side = table(seed=2)
    recipe = attrs.evolve(CART, missing=missing, leaf=treated_shares, pruning=pruner, stopping=[tf.pure, tf.MinRows(9)])
    model = tf.TreeClassifier(recipe).fit(X, y, weights, side)
    for each in (model, model.pruned(0.004)):
        counts = membership(each, X) * (weights * side["t"].to_numpy()) @ np.eye(2)[y] + 1
        assert each.tree_.n_nodes > 1
        assert each.tree_.values == pytest.approx(counts / counts.sum(axis=1, keepdims=True))


def test_a_raised_subtree_sums_its_side_columns_again():
    X, y, weights, side = table()
    recipe = attrs.evolve(tf.C45Classifier().to_recipe(), leaf=treated_shares)
    grown = tf.TreeClassifier(attrs.evolve(recipe, pruning=None)).fit(X, y, weights, side).tree_
    model = tf.TreeClassifier(recipe).fit(X, y, weights, side)
    depths = dict(zip(grown.figures["origin"], grown.depths, strict=True))
    assert (model.tree_.depths < [depths.get(origin, 0) for origin in model.tree_.figures["origin"]]).any()
    counts = membership(model, X) * (weights * side["t"].to_numpy()) @ np.eye(2)[y] + 1
    assert model.tree_.values == pytest.approx(counts / counts.sum(axis=1, keepdims=True))


def test_a_tree_grown_on_part_of_the_rows_gets_their_side_columns():
    X, y, weights, side = table()
    held = np.arange(len(X)) % 3 == 0
    recipe = attrs.evolve(CART, criterion=by_side, leaf=treated_shares)
    pruned = tf.TreeClassifier(attrs.evolve(recipe, pruning=tf.ReducedError(held))).fit(X, y, weights, side).tree_
    grown = tf.TreeClassifier(recipe).fit(X[~held], y[~held], weights[~held], side[~held]).tree_
    same = grown.figures["origin"].argsort()[pruned.figures["origin"]]
    assert pruned.n_nodes > 1 and pruned.values == pytest.approx(grown.values[same])


def test_the_folds_of_cp_get_their_side_columns():
    X, y, weights, side = table(gaps=0)
    folds, recipe = np.arange(len(X)) % 3, attrs.evolve(CART, criterion=by_side, leaf=treated_shares)
    fit = lambda rows, pruner: tf.TreeClassifier(attrs.evolve(recipe, pruning=pruner)).fit(  # noqa: E731
        X[rows], y[rows], weights[rows], side[rows]
    )
    whole, wrong = fit(folds >= 0, tf.CostComplexity(0.0, folds=folds)), 0
    for fold in range(3):
        wrong += weights @ ((fit(folds != fold, tf.CostComplexity(0.0)).predict(X) != y) & (folds == fold))
    assert whole.cp_table_["xerror"].iloc[-1] == pytest.approx(wrong / whole.tree_.root.risk)


@pytest.mark.parametrize("vectorized", [False, True])
def test_a_stopping_rule_sees_side_sums_before_and_after_the_search(vectorized):
    X, y, weights, side = table()
    scores = []

    @tf.declare(vectorized=vectorized)
    def few_treated(node):
        scores.append(np.array_equal(node.side["t"].score, node.score))
        return node.side["t"].weight < 20

    model = tf.TreeClassifier(attrs.evolve(CART, stopping=few_treated)).fit(X, y, weights, side)
    assert np.array_equal(membership(model, X) @ (weights * side["t"]) < 20, model.tree_.is_leaf)
    assert all(scores)


def test_a_node_gives_the_mean_and_the_variance_of_a_subgroup_and_the_sum_of_a_signed_column():
    X, y, weights, side = table()
    y = 1e9 + y + np.arange(len(y)) / 100

    def answers(leaf):
        recipe = attrs.evolve(REGRESSION, missing=tf.Fractional(), leaf=leaf, min_rows=15)
        model = tf.TreeRegressor(recipe).fit(X, y, weights, side)
        return model.tree_.values[:, 0], membership(model, X) * weights

    found, parts = answers(lambda node: node.side["signed"].weight)
    assert found == pytest.approx(parts @ side["signed"])
    treated = parts * side["t"].to_numpy()
    means = treated @ (y - 1e9) / treated.sum(axis=1)
    assert answers(lambda node: node.side["t"].mean - 1e9)[0] == pytest.approx(means, abs=1e-6)
    variances = (treated * (y - 1e9 - means[:, None]) ** 2).sum(axis=1) / treated.sum(axis=1)
    assert answers(lambda node: node.side["t"].variance)[0] == pytest.approx(variances)
