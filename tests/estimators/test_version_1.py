"""Files that the first release wrote, which every later one must open. Never write them again.

The pickles have protocol 4. They were written under pandas 2.2, since a cp table is a DataFrame, and pandas opens the
pickles of its earlier versions but not those of later ones. Each model had been used, so its caches are in them too.
"""

import json
import pickle
import sqlite3
from contextlib import closing
from pathlib import Path

import attrs
import pandas as pd
import pytest
from samples.pickled_table import MASS, ROWS, SPECIES, TABLE
from sklearn.base import clone, is_regressor
from support.pickles import assert_answers, with_copies

import treefamily as tf
from treefamily.estimators.stored_settings import NotSaved

FOLDER = Path(__file__).with_name("version_1")
#: Penguins, some with gaps or an unseen island, and what each model answered before it was saved.
ANSWERS = json.loads((FOLDER / "answers.json").read_bytes())
#: What each model answered before it was pickled.
PICKLED = json.loads((FOLDER / "pickles" / "answers.json").read_bytes())
ESTIMATORS = ["ID3Classifier", "C45Classifier", "CARTClassifier", "CARTRegressor", "TreeClassifier", "TreeRegressor"]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("ID3Classifier", {"max_depth": 2}),
        ("C45Classifier", {"confidence": 0.1}),
        ("CARTClassifier", {"cp": "cv", "priors": [0.3, 0.3, 0.4]}),
        ("TreeClassifier", {"categorical_features": "auto"}),
        ("CARTRegressor", {"cp": 0.02}),
        ("TreeRegressor", {"n_jobs": None}),
    ],
)
def test_it_answers_as_it_did_and_can_be_fitted_again(name, settings):
    model, rows = tf.load(FOLDER / f"{name}.json"), ANSWERS["rows"]
    assert type(model) is getattr(tf, name)
    assert {setting: getattr(model, setting) for setting in settings} == settings
    X, y = tf.datasets.load("penguins")
    if name.endswith("Classifier"):
        assert model.predict(rows).tolist() == ANSWERS[f"{name} labels"]
        assert model.predict_proba(rows).tolist() == ANSWERS[name]
    else:
        assert model.predict(rows).tolist() == ANSWERS[name]
        X = X.dropna(subset="body_mass_g")
        y = X.pop("body_mass_g")
    root = model.tree_.root.split
    assert model.fit(X, y).tree_.root.split == root


def test_the_names_of_all_policies_and_their_settings_are_still_known():
    policies = tf.load(FOLDER / "every_policy.json").criterion
    assert tf.MaxDepth(3) in policies
    assert tf.Tsallis(3) in policies
    assert not any(isinstance(policy, NotSaved) for policy in policies)


def unpickled(name):
    return pickle.loads((FOLDER / "pickles" / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_pickle_answers_as_it_did(name, tmp_path):
    model, expected = unpickled(name), PICKLED[name]
    assert type(model) is getattr(tf, name)
    for copy in with_copies(model, tmp_path):
        assert_answers(copy, expected)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_pickle_prints_and_exports(name):
    model, expected, module = unpickled(name), PICKLED[name]["predict"], {}
    shown = [model.to_text(), model.to_rules(), model.to_svg(), model.to_html(), model.to_dot(), model.to_dict()]
    shown += [model.explain(ROWS[-1:]), model.nodes()["feature"][0], model.tree_]
    assert all(model.tree_.root.split.feature in str(text) for text in shown)
    assert repr(model).startswith(name)
    exec(model.to_python(), module)
    assert list(map(module["predict"], ROWS.to_dict("records"))) == expected
    with closing(sqlite3.connect(":memory:")) as connection:
        ROWS.to_sql("rows", connection)
        assert pd.read_sql(model.to_sql("rows"), connection)["prediction"].tolist() == expected


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_pickle_has_every_setting_of_today_and_can_be_fitted_again(name):
    model = unpickled(name)
    assert set(PICKLED[name]["settings"]) <= set(model.get_params())
    assert set(vars(clone(model))) <= set(dir(model))
    counts = [node.n_rows for node in model.tree_.walk()]
    for estimator in (clone(model), model):
        estimator.fit(TABLE, MASS if is_regressor(model) else SPECIES)
        assert [node.n_rows for node in estimator.tree_.walk()] == counts


def test_a_pickled_tree_node_and_splits():
    parts, tree = unpickled("parts"), unpickled("CARTClassifier").tree_
    assert parts["tree"] == tree
    assert parts["tree"].schema.incomplete is None
    assert (parts["node"], parts["node"].children) == (tree.root, tree.root.children)
    assert parts["node"].children[0].parent.surrogates == tree.root.surrogates != ()
    assert parts["splits"] == [tf.Threshold("x", 1.5), tf.Multiway("c", "uv"), tf.Subset("c", ["u", "vw"])]
    assert parts["splits"][0].between == (1.0, 2.0)
    assert parts["unfitted"].get_params() == tf.CARTClassifier(max_depth=2).get_params()


def test_pickled_policies_have_every_field_of_today():
    policies = unpickled("parts")["policies"]
    assert all(policy in policies for policy in (tf.MaxDepth(3), tf.Thresholds(), tf.CostComplexity(0.01), tf.pure))
    assert all(attrs.evolve(policy) == policy for policy in policies if attrs.has(type(policy)))


@pytest.mark.parametrize("name", PICKLED["recipes"])
def test_a_pickled_recipe_with_each_criterion_grows_a_tree(name):
    recipe = unpickled("parts")["recipes"][name]
    assert attrs.evolve(recipe) == recipe
    assert repr(recipe).startswith("Recipe(")
    if recipe.target.task == "regression":
        model = tf.TreeRegressor(recipe).fit(TABLE, MASS)
    else:
        model = tf.TreeClassifier(recipe).fit(TABLE, SPECIES == "Adelie")
    assert model.tree_.root.split.feature == PICKLED["recipes"][name]
