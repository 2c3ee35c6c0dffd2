"""Someone who follows a printed tree by hand gets the answer of `predict`, on rows that the tree never saw."""

import re
from collections import Counter
from functools import cache
from xml.etree import ElementTree

import attrs
import numpy as np
import pandas as pd
import pytest
from samples.random_tables import random_table
from sklearn import datasets
from support.shipped import with_policies

import treefamily as tf

MODELS = [tf.CARTClassifier(), tf.C45Classifier(), tf.ID3Classifier()]
RANDOM_CUTS = tf.TreeClassifier(attrs.evolve(MODELS[0].to_recipe(), numeric=tf.RandomThresholds()))


@cache
def parts_of(condition):
    test, or_missing = re.fullmatch(r"\(?(.+?)( or missing)?\)?", condition).groups()
    return *re.fullmatch(r"(?:(.+) < )?(\w+) (<=|>|=|in|is) (.+)", test).groups(), or_missing


def holds(condition, row):
    """Whether `a < x <= b`, `c in {u, v} or missing`, `x is known` or the like is true of a row."""
    low, name, sign, cut, or_missing = parts_of(condition)
    if pd.isna(value := row[name]) or sign == "is":
        return bool(or_missing) or cut == "missing" if pd.isna(value) else cut == "known"
    if sign in ("=", "in"):
        return value in cut.strip("{}").split(", ")
    read = float if isinstance(value, float) else type(value)
    return (low is None or read(low) < value) and (value <= read(cut) if sign == "<=" else value > read(cut))


def lacks(condition, row):
    return pd.isna(row[condition.split()[0]])


def noted_branch(note, condition, row):
    """Whether a note on surrogates sends a row without the value down the branch with this condition."""
    if plain := re.fullmatch(r"A missing \w+ counts as (.+), unless (?:the first .+\n +)?(.+)", note):
        is_default = holds(condition, {condition.split()[0]: sample_of(plain[1])})
        for test, _, against in (each.partition(" against ") for each in plain[2].split("; ")):
            if holds(test, row):
                return not is_default
            if holds(f"{test.split()[0]} in {against}", row) if against else not lacks(test, row):
                break
        return is_default
    ways = re.findall(r"(?:    |; )([^;\n]+) means ([^;\n]+)", note)
    way = next((way for test, way in ways if holds(test, row)), note.partition("failing all, ")[2])
    if "the row stops here" in way or condition.endswith("is missing"):
        return "the row stops here" in way and condition.endswith("is missing")
    return holds(
        condition, {condition.split()[0]: sample_of(way.split(" ", 1)[1].removeprefix("= ").removeprefix("in "))}
    )


def sample_of(value):
    """Something that is `<= 3`, `> 3`, `red` or one of `{red, blue}`."""
    sign, _, cut = value.partition(" ")
    return float(cut) + (sign == ">") if sign in ("<=", ">") else value.strip("{}").split(", ")[0]


def by_text(model):
    """A reader who also follows what the text says about missing values, and its notes on surrogates."""
    tree, _, notes = model.to_text().partition("\n\n")
    notes = dict(re.findall(r"^\[(\d+)\] (.+(?:\n .+)*)", notes, re.MULTILINE))
    line = re.compile(r"((?:\|   )*)(.+?)(?: or (.+)% of missing)?(?: \[(\d+)\])?(?:: (\w+) \(.+\))?")
    tree = tree.replace(" or has no branch:", ":")  # this reader is given only categories that have a branch
    lines = [line.fullmatch(each).groups() for each in tree.splitlines()]

    def share(condition, percent, note, row):
        if lacks(condition, row) and (note or percent):
            return noted_branch(notes[note], condition, row) if note else float(percent) / 100
        return holds(condition, row)

    def read(row):
        parts, votes = {-1: 1.0}, Counter()
        for indent, condition, percent, note, answer in lines:
            depth = len(indent) // 4
            parts[depth] = parts[depth - 1] and parts[depth - 1] * share(condition, percent, note, row)
            votes[answer] += parts[depth] if answer else 0
        return votes.most_common(1)[0][0]

    return read


def by_rules(model):
    rules = [
        (premise.split(" AND "), answer) for premise, answer in re.findall(r"IF (.+) THEN (\w+)", model.to_rules())
    ]
    assert [" AND ".join(premise) for premise, _ in rules] == model.to_rules().to_frame().conditions.tolist()
    return lambda row: "".join(answer for premise, answer in rules if all(holds(each, row) for each in premise))


def by_dict(model):
    def read(row, tree=model.to_dict()):  # noqa: B008
        while isinstance(tree, dict):
            ((name, branches),) = tree.items()
            (tree,) = (below for key, below in branches.items() if fits(name, key, row))
        return tree

    def fits(name, key, row):
        if isinstance(key, tuple) or " " not in key:
            return (None if pd.isna(row[name]) else row[name]) in (key if isinstance(key, tuple) else [key])
        return holds(f"{name} {key}", row)

    return read


def descend(model, conditions):
    def read(row):
        node = model.tree_.root
        while node.children:
            (node,) = (child for child in node.children if holds(conditions[child.id], row))
        return node.prediction

    return read


def by_nodes(model):
    return descend(model, model.nodes().condition.tolist())


def by_picture(model):
    conditions = {}
    for group in ElementTree.fromstring(model.to_svg(max_depth=99)).findall(".//*[@data-node]")[1:]:
        node = model.tree_.node(int(group.get("data-node")))
        label = " ".join(text.text for text in group.findall("*[@data-part='label']/{*}text"))
        label = label.replace("≤", "<=") if re.match("[≤>]|is ", label) else f"in {label}"
        conditions[node.id] = f"{node.parent.split.feature} {label}"
    return descend(model, conditions)


def table(kind):
    """Training rows, their classes, and new rows."""
    rng = np.random.default_rng(0)
    if kind in ("iris", "wine", "breast_cancer"):
        values, y = getattr(datasets, f"load_{kind}")(return_X_y=True)
        X = pd.DataFrame(values).add_prefix("x")
        return X[::2], [f"c{label}" for label in y[::2]], X[1::2]
    whole = pd.DataFrame(rng.integers(-500, 500, (300, 2)), columns=["u", "v"])
    real = whole + rng.random(whole.shape)
    X = {
        "typed": whole / 100,
        "computed": np.sinh(real / 77),
        "far from zero": 1e9 + real,
        "tiny": real / 1e12,
        "dates": whole.map(lambda hours: pd.Timestamp("2024-03-31", tz="Europe/Paris") + pd.Timedelta(hours, "h")),
        "durations": whole.map(lambda seconds: pd.Timedelta(seconds, "s")),
    }[kind]
    return X[:40], rng.choice(list("abc"), 40), X[40:]


@pytest.mark.parametrize("model", [*MODELS, RANDOM_CUTS], ids=["CART", "C4.5", "ID3", "random cuts"])
@pytest.mark.parametrize(
    "kind", ["iris", "wine", "breast_cancer", "typed", "computed", "far from zero", "tiny", "dates", "durations"]
)
def test_every_printed_form_agrees_with_predict(model, kind):
    X, y, new = table(kind)
    model = tf.TreeClassifier(attrs.evolve(model.to_recipe(), pruning=[], criterion="gini")).fit(X, y)
    assert model.get_depth() > 1
    rows, expected = new.to_dict("records"), model.predict(new).tolist()
    for reader in (by_text, by_rules, by_dict, by_nodes, by_picture):
        assert list(map(reader(model), rows)) == expected, reader.__name__
    shown = set(model.nodes().condition)
    for row in rows[:3]:
        assert all(each in shown and holds(each, row) for each in model.explain(row).to_frame().condition.dropna())


@pytest.mark.parametrize(
    "missing",
    [tf.NodeAnswers(), tf.Surrogates(limit=0), tf.Surrogates(), tf.Surrogates(limit=1, majority=False)],
    ids=str,
)
@pytest.mark.parametrize("seed", range(3))
def test_the_text_tells_where_missing_values_go(missing, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.integers(20, size=(300, 3)) + rng.integers(20, size=(300, 1)), columns=list("uvw"))
    X = X.mask(rng.random(X.shape) < 0.3)
    model = tf.TreeClassifier(attrs.evolve(tf.CARTClassifier().to_recipe(), missing=missing))
    model.fit(X[:80], rng.choice(list("abc"), 80))
    assert list(map(by_text(model), X.to_dict("records"))) == model.predict(X).tolist()


def test_the_text_tells_how_a_missing_value_is_divided():
    X = pd.DataFrame({"x": [1, 1, 1, 2, 2, 2, 2, 2, None]})
    model = tf.C45Classifier().fit(X, list("aaabbbbbb"))
    assert model.to_text() == "x <= 1 or 37.5% of missing: a (3.38/0.38)\nx > 1 or 62.5% of missing: b (5.62)"
    assert list(map(by_text(model), X.to_dict("records"))) == model.predict(X).tolist()


def mixed_rows(seed):
    """A table with gaps in every kind of column, with named classes."""
    table = random_table(seed, 240, missing=0.25)
    return table.X, np.array(list("abc"))[table.y]


def with_listed_categories(model, X):
    """The rows that meet no test which leaves their category out. The manual says what becomes of the others."""
    unlisted, paths = np.zeros(len(X), bool), model.decision_path(X).toarray() > 0
    for node in model.tree_.walk():
        if isinstance(node.split, tf.Multiway | tf.Subset):
            listed = node.split.categories if isinstance(node.split, tf.Multiway) else sum(node.split.groups, ())
            unlisted |= paths[:, node.id] & X[node.split.feature].notna() & ~X[node.split.feature].isin(listed)
    assert unlisted.mean() < 0.25
    return X[~unlisted]


@pytest.mark.parametrize("categorical", [tf.TwoSubsets(), tf.BranchPerValue()], ids=["subsets", "multiway"])
@pytest.mark.parametrize("seed", range(4))
def test_the_notes_tell_how_categories_stand_in(categorical, seed):
    X, y = mixed_rows(seed)
    model = with_policies(tf.CARTClassifier(max_depth=4), categorical=categorical).fit(X[:120], y[:120])
    X = with_listed_categories(model, X)
    assert list(map(by_text(model), X.to_dict("records"))) == model.predict(X).tolist()


CHOOSING = [with_policies(preset, missing=tf.BestBranch(), criterion="gini") for preset in MODELS]


@pytest.mark.parametrize("model", [*CHOOSING, tf.CTreeClassifier(alpha=0.9)], ids=["CART", "C4.5", "ID3", "ctree"])
@pytest.mark.parametrize("seed", range(4))
def test_every_printed_form_tells_the_branch_that_was_chosen_for_missing_values(model, seed):
    X, y = mixed_rows(seed)
    model.fit(X[:150], y[:150])
    X = with_listed_categories(model, X.loc[X.loc[:, X[:150].notna().all()].notna().all(axis=1)])
    rows, expected = X.to_dict("records"), model.predict(X).tolist()
    assert model.get_depth() > 1 and "or missing" in model.to_text()
    for reader in (by_text, by_rules, by_dict, by_nodes, by_picture):
        assert list(map(reader(model), rows)) == expected, reader.__name__
    for row, leaf in zip(rows[:10], model.apply(X), strict=False):
        steps = model.explain(row).to_frame()
        assert steps.node.iloc[-1] == leaf
        assert all(holds(step.condition, row) != (step.step == "chosen") for step in steps[:-1].itertuples())


@pytest.mark.parametrize(
    ("branches", "model", "test"),
    [
        (["u", "v"], tf.ID3Classifier(), "c is missing or has no branch"),
        ([("u", "v"), ("w",)], tf.ID3Classifier(), "c is missing or has no branch"),
        (["u", "v"], tf.CARTClassifier(max_surrogates=0), "c is missing or has no branch"),
        (["u", "v", "w", "z"], tf.ID3Classifier(), "c is missing"),
        ([("u", "v"), ("w", "z")], tf.ID3Classifier(), "c is missing"),
    ],
)
def test_the_rows_that_stop_at_a_given_test_are_those_that_its_line_counts(branches, model, test):
    X = pd.DataFrame({"c": [*"uuvvwwzzzzz", None, None, None]})
    model = tf.from_dict({"c": dict.fromkeys(branches)}, X, list("aabbaaccccccca"), model)
    named = X.c.isna()
    if "has no branch" in test:
        named |= ~X.c.isin(np.hstack(branches))
    assert (model.apply(X) == 0).tolist() == named.tolist()
    (answer,) = set(model.predict(X[named]))
    assert model.to_text().endswith(f"\n{test}: {answer} ({named.sum()})")
    assert re.search(rf"\n  \(?{test}\)?: {answer}  \(weight {named.sum()}\)", model.to_rules())


def test_a_rule_for_rows_without_a_branch_keeps_the_earlier_tests_of_their_column():
    X = pd.DataFrame({"c": [*"uuvvwwwz", None]})
    tree = {"c": {("u", "v", "w"): {"c": {"u": None, "v": None}}, ("z",): None}}
    model = tf.from_dict(tree, X, list("aabbcccac"), tf.CARTClassifier(max_surrogates=0))
    assert model.predict(X[model.apply(X) == 1]).tolist() == list("cccc")
    assert "(c in {u, v, w} or missing) AND (c is missing or has no branch): c  (weight 4)" in model.to_rules()
