from itertools import product

import numpy as np
import pytest
from samples.constants import shrink
from samples.random_tables import outline, varied_table
from sklearn.base import clone, is_regressor
from support.shipped import with_policies

import treefamily as tf
from treefamily.policies.pruning.savings import risk_saved


def training_risk(model):
    """That of the leaves, and that of the rows that stop above them."""
    tree = model.tree_
    return tree.root.risk - risk_saved(tree).sum()


@pytest.mark.parametrize("criterion", ["gini", "gain_ratio"])
@pytest.mark.parametrize("make", [tf.CARTClassifier, tf.ID3Classifier, tf.C45Classifier])
def test_it_finds_xor_among_eight_bits(make, criterion):
    X = np.array(list(product((0, 1), repeat=8)))
    y = X[:, 5] ^ X[:, 7]
    assert make(max_depth=2).fit(X, y).score(X, y) == 0.5
    for depth in 2, None:
        model = make(criterion=tf.Lookahead(criterion), max_depth=depth).fit(X, y)
        assert (model.score(X, y), model.get_n_leaves()) == (1, 4)


def test_a_split_without_gain_is_not_made_if_nothing_comes_of_it():
    X = np.array(list(product((0, 1), repeat=3)))
    model = tf.CARTClassifier(criterion=tf.Lookahead("gain_ratio"), max_depth=2)
    assert model.fit(X, X.sum(axis=1) % 2).get_n_leaves() == 1


MODELS = [
    tf.CARTClassifier(class_weight="balanced"),
    tf.ID3Classifier(),
    tf.C45Classifier(prune=False),
    tf.CARTRegressor(min_samples_leaf=2),
    tf.CARTClassifier(criterion="twoing", max_features=4),
]


@pytest.mark.parametrize("seed", range(20))
def test_it_never_has_more_risk_than_the_greedy_tree(seed):
    greedy = clone(MODELS[seed % 5]).set_params(max_depth=2 + seed % 3)
    table = varied_table(seed, 0 if is_regressor(greedy) else None)
    looking = clone(greedy).set_params(criterion=tf.Lookahead(greedy.criterion))
    assert training_risk(looking.fit(*table.args)) <= training_risk(greedy.fit(*table.args)) + 1e-9
    assert outline(looking.set_params(criterion__candidates=1).fit(*table.args)) == outline(greedy)


@pytest.mark.parametrize("seed", range(6))
def test_the_root_is_the_forced_feature_whose_greedy_tree_does_best(seed, monkeypatch):
    if seed % 2:
        shrink(monkeypatch, BATCH_ROWS=10)
    table, greedy = varied_table(seed), tf.CARTClassifier(max_depth=3)
    forced = {name: with_policies(greedy, features=tf.ForcedFeatures(name)).fit(*table.args) for name in table.X}
    outcomes = {name: (round(training_risk(own), 9), own.get_n_leaves()) for name, own in forced.items()}
    root = tf.CARTClassifier(criterion=tf.Lookahead(), max_depth=3).fit(*table.args).tree_.root
    assert outcomes[root.split.feature] == min(outcomes.values())


def test_with_a_depth_of_one_it_takes_the_split_of_fewest_errors():
    X, y = tf.datasets.load("penguins")
    X = X.dropna()
    y = y[X.index] == "Chinstrap"
    stumps = [tf.CARTClassifier(max_depth=1).fit(X[[name]], y).score(X, y) for name in X]
    assert tf.CARTClassifier(criterion=tf.Lookahead(depth=1), max_depth=1).fit(X, y).score(X, y) == max(stumps)


def test_a_criterion_that_reads_side_columns_can_look_ahead():
    table = varied_table(1, 0)
    side = {"double": np.full(len(table.y), 2.0)}

    def by_side(splits):
        return tf.get_criterion("squared_error")(splits.side["double"])

    plain, own = (tf.CARTRegressor(criterion=tf.Lookahead(c), max_depth=3) for c in ("squared_error", by_side))
    assert outline(own.fit(*table.args, side)) == outline(plain.fit(*table.args))


def test_the_trace_says_what_each_candidate_led_to():
    X = np.array(list(product((0, 1), repeat=3)))
    text = tf.trace(tf.CARTClassifier(criterion=tf.Lookahead(), max_depth=2), X, X[:, 1] ^ X[:, 2]).to_text(max_depth=0)
    assert text.count("a training risk of 0, with 4 leaves") == 2
    assert text.count("a training risk of 4, with 4 leaves") == text.count("another split leads to less risk") == 1


def test_it_is_saved_with_its_criterion(tmp_path):
    model = tf.CARTClassifier(criterion=tf.Lookahead(tf.Tsallis(3), 2), max_depth=2).fit(*tf.datasets.load("penguins"))
    model.save(tmp_path / "model.json")
    assert tf.load(tmp_path / "model.json").criterion == model.criterion
