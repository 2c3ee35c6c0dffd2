"""Side columns that are bad or absent."""

import attrs
import numpy as np
import pandas as pd
import pytest
from samples.side_columns import CART, by_side, treated_shares

import treefamily as tf


@pytest.mark.parametrize(
    ("side", "message"),
    [
        ({"t": [1, 0]}, "4 rows, but the side column 't' has 2 values. Give it one for each row"),
        ({"t": list("abab")}, "side column 't'.*get_dummies"),
        ({"t": pd.Categorical(list("abab"))}, "side column 't'.*get_dummies"),
        ({"t": pd.date_range("2020", periods=4)}, "side column 't'"),
        ({"t": [1, np.nan, 0, 1]}, "side column 't' must be finite, but row 1 has NaN. Fill it in"),
        ({"t": pd.array([True, None, True, False])}, "side column 't'.*row 1 has NaN"),
        ({"t": [1, 0, -np.inf, 1]}, "side column 't'.*row 2 has infinity"),
        ({"t": [1j, 0, 1, 1]}, "side column 't'"),
        ({"t": 1}, "side column 't'"),
        ({"t": np.ones((4, 2))}, "side column 't'"),
        (pd.DataFrame({"t": [1, 0, 0, 1]}, index=[3, 2, 1, 0]), "'t'.? has the index of X in another order"),
        (pd.DataFrame(np.ones((4, 2)), columns=["t", "t"]), "two columns named 't'"),
        (np.ones(4), "side must be a DataFrame or a dict"),
        (None, r"side column 't', but fit was given none. Pass it, as in fit\(X, y, side=\{'t'"),
        ({"T": [1, 0, 0, 1]}, "side column 't', but fit was given only 'T'"),
    ],
)
def test_a_bad_side_column_is_named(side, message):
    with pytest.raises(ValueError, match=message):
        tf.CARTClassifier(criterion=by_side).fit(pd.DataFrame({"x": [1.0, 2, 3, 4]}), [0, 1, 0, 1], side=side)


@pytest.mark.parametrize(
    "policy",
    [
        {"criterion": tf.FromRows(lambda branches: branches[0].side["t"].sum())},
        {"stopping": lambda node: node.side["t"].weight < 1},
        {"leaf": treated_shares},
        {"leaf": lambda node: node.rows.side["t"][:2]},
    ],
)
def test_any_policy_that_asks_for_an_absent_column_is_told_to_pass_it(policy):
    with pytest.raises(ValueError, match="side column 't', but fit was given only 'u'"):
        tf.TreeClassifier(attrs.evolve(CART, **policy)).fit([[0], [1]], [0, 1], side={"u": [1, 1]})
