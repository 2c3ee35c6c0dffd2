"""Recipes and a table on which the stores could disagree: sorted columns, bins, and the partitions of a Dask frame."""

import attrs
import numpy as np
import pandas as pd

import treefamily as tf

from .random_tables import outline


def with_slots(model, **slots):
    make = tf.TreeRegressor if isinstance(model, tf.CARTRegressor) else tf.TreeClassifier
    return make(attrs.evolve(model.to_recipe(), **slots))


def whole_outline(model):
    """All that two fits must agree on. The factor of pi keeps round figures away from the edges of rounding."""
    nodes = list(model.tree_.walk())
    surrogates = [[(s.split, s.branches, round(s.agreement * np.pi, 8)) for s in node.surrogates] for node in nodes]
    details = [(getattr(node.split, "between", 0), round(node.share * np.pi, 8), node.n_rows) for node in nodes]
    importances = (model.feature_importances_ * np.pi).round(7).tolist()
    return outline(model), surrogates, details, importances, model.tree_.schema, model.tree_.schema.incomplete


def count_scored(model, X, y, **claims):
    """How many candidates a fit scores, if its criterion makes only these claims."""
    criterion = tf.get_criterion(model.criterion)
    n_scored = []

    @tf.declare(**claims)
    def counting(table):
        n_scored.append(len(table))
        return criterion(table)

    model.set_params(criterion=counting).fit(X, y)
    return sum(n_scored)


def tsallis(p):
    return (1 - (p * np.sqrt(p)).sum(axis=-1)) / 0.5


def table_with_gaps(seed, n_classes, n_rows=900):
    """Numbers and categories with a third of their values missing. Odd seeds have weights."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, 3)), columns=["a", "b", "c"])
    X["six"] = pd.Categorical(rng.integers(6, size=n_rows))
    X["three"] = pd.Categorical(rng.integers(3, size=n_rows))
    y = X["a"] + X["b"] * X["c"] + X["six"].cat.codes % 3 + X["three"].cat.codes / 2 + rng.normal(size=n_rows) / 2
    if n_classes:
        y = pd.qcut(y, np.linspace(0, 1, n_classes + 1) ** 0.5, labels=False)
    weights = rng.lognormal(size=n_rows) if seed % 2 else None
    return X.mask(rng.random(X.shape) < 1 / 3), y.to_numpy(), weights


def cut_light_nodes(tree, training):
    return tree.cut(tree.statistics.sum(axis=1) < training.sample.weight / 8)


def cut_by_rows(tree, training):
    return tree.cut(np.array([len(rows) < 100 for rows in training.sample.rows_at(tree)]))


@tf.declare(concave=True)
def gini_from_rows(table):
    """It is concave, and yet it reads rows."""
    scores = []
    for branches in table.gather():
        counts = np.array([np.bincount(rows.y, rows.weight, minlength=2) for rows in branches])
        scores.append((counts**2 / counts.sum(axis=1, keepdims=True)).sum() / counts.sum())
    return np.array(scores)


LOSS = [[0, 1, 1], [20, 0, 20], [3, 3, 0]]

#: Each has a model and its number of classes. These need only sums.
BY_SUMS = {
    "parts of rows, classes": (with_slots(tf.CARTClassifier(min_samples_leaf=25), missing=tf.Fractional()), 3),
    "parts of rows, numbers": (with_slots(tf.CARTRegressor(min_samples_split=90), missing=tf.Fractional()), 0),
    "parts of rows, multiway": (with_slots(tf.ID3Classifier(max_depth=4), missing=tf.Fractional()), 2),
    "share of weight under loss": (tf.CARTClassifier(min_weight_fraction_leaf=0.06, loss=LOSS), 3),
    "leaves with multiway splits": (tf.ID3Classifier(max_leaf_nodes=5), 3),
    "leaves by a count-scaled score": (tf.CARTClassifier(criterion="g_test", max_leaf_nodes=8), 3),
    "a count-scaled score": (tf.CARTClassifier(criterion="chi_square", max_depth=4), 2),
    "a pruner of sums": (with_slots(tf.CARTClassifier(max_depth=4), pruning=cut_light_nodes), 2),
}
#: These read rows.
BY_ROWS = {
    "a concave criterion": (tf.CARTClassifier(criterion=gini_from_rows, max_depth=1), 2),
    "lookahead": (tf.CARTClassifier(criterion=tf.Lookahead("gini"), max_depth=2), 2),
    "a pruner": (with_slots(tf.CARTClassifier(max_depth=4), pruning=cut_by_rows), 2),
}
