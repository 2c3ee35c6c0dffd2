"""The side columns that criteria see, against the same sums carried in the class label, and sums of the rows."""

import attrs
import numpy as np
import pandas as pd
import pytest
from samples.side_columns import CART, MISSING, REGRESSION, by_side, gap_in_rates, table

import treefamily as tf
from treefamily.policies.criteria.names import CRITERIA


def splits(model):
    return [(node.depth, node.split, node.n_rows) for node in model.tree_.walk()]


def by_label(table):
    return gap_in_rates(table.branches[..., 2:], table.branches[..., :2] + table.branches[..., 2:])


@pytest.mark.parametrize("missing", MISSING, ids=repr)
@pytest.mark.parametrize(
    "splitters",
    [{}, {"categorical": tf.BranchPerValue(), "ordered": None}, {"numeric": tf.RandomThresholds(1)}],
    ids=["cart", "multiway", "random"],
)
def test_a_subgroup_gives_the_tree_that_carrying_it_in_the_label_gives(missing, splitters):
    X, y, weights, side = table()
    recipe = attrs.evolve(CART, missing=missing, stopping=[tf.MaxDepth(3), tf.MinRows(30)], **splitters)
    ours = tf.TreeClassifier(attrs.evolve(recipe, criterion=by_side)).fit(X, y, weights, side)
    theirs = tf.TreeClassifier(attrs.evolve(recipe, criterion=by_label)).fit(X, y + 2 * side["t"], weights)
    assert ours.get_depth() == 3
    scores = [sorted(node.score or 0 for node in model.tree_.walk()) for model in (ours, theirs)]
    assert scores[0] == pytest.approx(scores[1])
    assert ours.tree_.root.split.feature == theirs.tree_.root.split.feature


def sums_of(rows, factor, table, candidate):
    weights = rows.weight * factor
    if rows.y.dtype.kind == "f":
        return [weights @ (rows.y - table.centre[candidate]) ** power for power in range(3)]
    return [weights[rows.y == label].sum() for label in table.classes]


@pytest.mark.parametrize("missing", MISSING, ids=repr)
@pytest.mark.parametrize("task", ["two classes", "three classes", "number"])
def test_every_table_holds_the_sums_of_its_rows(missing, task, monkeypatch):
    monkeypatch.setattr("treefamily.engine.sorted.cuts.TABLE_SUMS", 100)  # so that a column spans several tables
    X, y, weights, side = table(60)
    y = {"two classes": y, "three classes": np.array(list("cab"))[y + side["t"]], "number": y + X.index / 50}[task]
    kind, recipe = (tf.TreeRegressor, REGRESSION) if task == "number" else (tf.TreeClassifier, CART)
    seen = []

    def checking(table):
        found = []
        tf.FromRows(lambda branches: found.append(branches) or 0)(table)
        for candidate, branches in enumerate(found):
            for branch, rows in enumerate(branches):
                assert np.array_equal(rows.y, np.asarray(y)[rows.index])
                assert np.allclose(table.branches[candidate, branch], sums_of(rows, 1, table, candidate))
                for name in side:
                    expected = sums_of(rows, side[name].to_numpy()[rows.index], table, candidate)
                    assert np.allclose(table.side[name].branches[candidate, branch], expected)
        seen.append(len(found))
        return recipe.criterion(table)

    changes = {"missing": missing, "stopping": [tf.pure, tf.MaxDepth(2)]}
    model = kind(attrs.evolve(recipe, criterion=checking, **changes)).fit(X, y, weights, side)
    assert sum(seen) > 100
    assert splits(model) == splits(kind(attrs.evolve(recipe, **changes)).fit(X, y, weights))


@pytest.mark.parametrize("settings", [{}, {"priors": [0.2, 0.8]}, {"loss": [[0, 1], [3, 0]]}], ids=str)
@pytest.mark.parametrize("criterion", ["gini", "information_gain", "twoing", "chi_square"])
def test_any_criterion_scores_a_side_table_as_it_scores_those_weights(criterion, settings):
    X, y, weights, side = table(gaps=0)
    factor = np.exp(side["signed"])
    factor /= (factor * weights).groupby(y).transform("sum") / pd.Series(weights).groupby(y).transform("sum")
    inner, model = tf.get_criterion(criterion), tf.CARTClassifier(max_depth=3, min_samples_leaf=9, **settings)
    expected = splits(model.set_params(criterion=inner).fit(X, y, weights * factor))
    model.set_params(criterion=lambda table: inner(table.side["w"])).fit(X, y, weights, {"w": factor})
    assert [(depth, n_rows) for depth, _, n_rows in sorted(splits(model), key=lambda s: s[::2])] == sorted(
        (depth, n_rows) for depth, _, n_rows in expected
    )


def test_the_rows_without_a_value_have_side_sums_too():
    X, y, weights, side = table()
    lacking, found = X["x"].isna().to_numpy(), []

    def noting(table):
        found.append((table.side["signed"].missing[0], table.side["t"].known_share[0]))
        return np.zeros(len(table))

    tf.CARTClassifier(criterion=noting, max_depth=1).fit(X[["x"]], y, weights, side)
    assert found[0][0] == pytest.approx(np.bincount(y, weights * side["signed"] * lacking))
    assert found[0][1] == pytest.approx(np.average(~lacking, weights=weights * side["t"]))


def test_a_claim_of_concavity_hides_no_cut_from_a_criterion_that_reads_side_columns():
    X, y, weights, side = table()
    claiming = tf.declare(concave=True, entropy_order=2)(lambda table: by_side(table))
    fits = [tf.CARTClassifier(criterion=c, max_depth=3).fit(X, y, weights, side) for c in (by_side, claiming)]
    assert fits[0].tree_ == fits[1].tree_


def test_side_columns_that_nothing_reads_change_nothing():
    X, y, weights, side = table()
    for model in (tf.ID3Classifier(), tf.C45Classifier(), tf.CARTClassifier(cp="cv"), tf.CARTRegressor()):
        assert model.fit(X, y, weights, side).tree_ == model.fit(X, y, weights).tree_


def test_threads_and_the_order_of_the_rows_change_nothing(monkeypatch):
    for module in ("engine.workers", "engine.search.feature_splits"):
        monkeypatch.setattr(f"treefamily.{module}.WORTH_A_THREAD", 40)
    X, y, weights, side = table(2000)
    model, order = tf.CARTClassifier(criterion=by_side, max_depth=4), np.random.default_rng(0).permutation(len(X))
    expected = splits(model.set_params(n_jobs=1).fit(X, y, weights, side))
    assert splits(model.set_params(n_jobs=3).fit(X, y, weights, side)) == expected
    assert splits(model.fit(X.iloc[order], y[order], weights[order], side.iloc[order])) == expected


@pytest.mark.parametrize("scale", [{"class_weight": {0: 9}}, {"priors": [0.1, 0.9]}, {"loss": [[0, 1], [7, 0]]}])
def test_a_criterion_of_rows_obeys_class_weights_priors_and_loss(scale):
    X, y, weights, _ = table(80, gaps=0)

    def purity(branches):
        counts = [np.bincount(rows.y, rows.weight) for rows in branches]
        return sum(own @ own / own.sum() for own in counts)

    def splits(**settings):
        return [node.split for node in tf.CARTClassifier(max_depth=2, **settings).fit(X, y, weights).tree_.walk()]

    assert splits(criterion=tf.FromRows(purity), **scale) == splits(**scale) != splits()


def test_the_rows_of_a_side_view_are_those_of_its_subgroup():
    X, y, weights, side = table(80)

    def checking(table):
        weigh = tf.FromRows(lambda branches: branches[0].weight.sum() + 1000 * (branches[0].side["t"] == 0).sum())
        assert np.allclose(weigh(table.side["t"]), table.side["t"].weights[:, 0])
        return by_side(table)

    def leaf(node):
        treated = node.side["t"]
        assert len(treated.rows) == treated.n_rows and np.isclose(treated.rows.weight.sum(), treated.weight)
        return node.counts

    assert tf.TreeClassifier(attrs.evolve(CART, criterion=checking, leaf=leaf)).fit(X, y, weights, side).get_depth()


def test_the_side_of_a_side_multiplies_by_both_columns():
    X, y, weights, side = table(80)

    def checking(table):
        assert np.allclose(table.side["t"].side["signed"].branches, table.side["both"].branches)
        return by_side(table)

    def leaf(node):
        assert np.allclose(node.side["signed"].side["t"].counts, node.side["both"].counts)
        return node.counts

    model = tf.TreeClassifier(attrs.evolve(CART, criterion=checking, leaf=leaf))
    assert model.fit(X, y, weights, side.assign(both=side["t"] * side["signed"])).get_depth()


def spread_of_effects(table):
    share = table.weights / table.weights.sum(axis=1, keepdims=True)
    effect = table.side["t"].moments.mean - table.side["c"].moments.mean
    return (share * effect**2).sum(axis=1) - (share * effect).sum(axis=1) ** 2


@pytest.mark.parametrize("missing", [tf.Surrogates(), tf.BestBranch()], ids=repr)
@pytest.mark.parametrize("n_levels", [13, 40])
def test_a_subgroup_among_many_categories_is_found_though_the_target_does_not_show_it(n_levels, missing):
    rng = np.random.default_rng(n_levels)
    level, t = rng.integers(0, n_levels, 200 * n_levels), np.arange(200 * n_levels) % 2
    y = rng.normal(0, 0.2, n_levels)[level] + (level % 3 == 0) * (2 * t - 1) + rng.normal(0, 0.3, len(t))
    X = pd.DataFrame({"shop": pd.Categorical(level)}).mask(rng.random((len(t), 1)) < 0.01)
    recipe = attrs.evolve(REGRESSION, criterion=spread_of_effects, missing=missing, stopping=tf.MaxDepth(1))
    root = tf.TreeRegressor(recipe).fit(X, y, side={"t": t, "c": 1 - t}).tree_.root
    assert set(range(0, n_levels, 3)) in [set(group) for group in root.split.groups]


@pytest.mark.parametrize("name", sorted(set(CRITERIA) - {"random"}))
def test_a_built_in_criterion_gains_nothing_from_a_subgroup_that_a_node_lacks(name):
    X, y, weights, _ = table(60)
    inner = tf.get_criterion(name)
    kind = tf.CARTRegressor if tf.Claims.of(inner).task == "regression" else tf.CARTClassifier
    model = kind(criterion=lambda table: inner(table.side["none"]), max_depth=1)
    assert model.fit(X, y, weights, {"none": np.zeros(len(y))}).tree_.root.score == 0
