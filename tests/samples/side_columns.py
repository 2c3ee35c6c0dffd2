"""A table with side columns, and a criterion and a leaf policy that read them."""

import numpy as np
import pandas as pd

import treefamily as tf

MISSING = [tf.Surrogates(), tf.Fractional(), tf.BestBranch(), tf.NodeAnswers()]
CART = tf.CARTClassifier(max_depth=4).to_recipe()
REGRESSION = tf.CARTRegressor(max_depth=4).to_recipe()


def table(n=300, gaps=0.15, seed=0):
    """Features of each kind, classes, weights of which some are 0, and a 0/1 and a signed side column."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "x": rng.normal(size=n),
            "tied": rng.integers(0, 6, n) / 2,
            "colour": rng.choice(list("abcde"), n),
            "size": pd.Categorical.from_codes(rng.integers(0, 4, n), list("smlx"), ordered=True),
        }
    )
    side = pd.DataFrame({"t": rng.random(n) < 0.5, "signed": rng.normal(size=n)})
    y = (X["x"] + side["t"] * (X["colour"] < "c") + rng.normal(size=n) > 0).to_numpy(int)
    return X.mask(rng.random(X.shape) < gaps), y, rng.uniform(0.5, 2, n) * (rng.random(n) > 0.1), side


def gap_in_rates(treated, everyone):
    rates = (treated[..., 1] + 1) / (treated.sum(axis=2) + 2) - (everyone[..., 1] + 1) / (everyone.sum(axis=2) + 2)
    return (everyone.sum(axis=2) * rates**2).sum(axis=1) + 1e-3 * np.sqrt(everyone.sum(axis=2)).sum(axis=1)


def by_side(table):
    return gap_in_rates(table.side["t"].branches, table.branches)


def treated_shares(node):
    return node.side["t"].counts + 1
