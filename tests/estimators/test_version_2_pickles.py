"""Pickles that the second release wrote. Never write them again."""

import json
import pickle
from pathlib import Path

import attrs
import pytest
from samples.pickled_table import MASS, SPECIES, TABLE
from sklearn.base import clone, is_regressor
from support.pickles import assert_answers, with_copies

import treefamily as tf

FOLDER = Path(__file__).with_name("version_2") / "pickles"
#: What each model answered before it was pickled.
ANSWERS = json.loads((FOLDER / "answers.json").read_bytes())


def unpickled(name):
    return pickle.loads((FOLDER / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", ANSWERS)
def test_a_pickle_answers_as_it_did(name, tmp_path):
    model, expected = unpickled(name), ANSWERS[name]
    for copy in with_copies(model, tmp_path):
        assert_answers(copy, expected)
        assert copy.pruned(leaves=3).get_n_leaves() <= 3
        assert model.tree_.root.split.feature in copy.to_text()


@pytest.mark.parametrize("name", ANSWERS)
def test_a_pickle_has_every_setting_and_can_be_fitted_again(name):
    model = unpickled(name)
    assert set(ANSWERS[name]["settings"]) <= set(model.get_params())
    again = clone(model).fit(TABLE, MASS if is_regressor(model) else SPECIES)
    assert again.tree_.root.split == model.tree_.root.split


def test_pickled_policies_have_every_field_of_today():
    policies = unpickled("policies")
    assert all(policy in policies for policy in (tf.MaxDepth(3), tf.Thresholds(), tf.CostComplexity(0.01), tf.pure))
    assert all(attrs.evolve(policy) == policy for policy in policies if attrs.has(type(policy)))
