"""Each step of the method against a plain and slow version of it."""

import itertools
import math

import numpy as np
import pytest
from samples.random_tables import random_table
from samples.rule_sets import rule_case

import treefamily as tf
from treefamily.data.features import encode_rows
from treefamily.rules.examples import Candidate, Examples
from treefamily.rules.generalising import generalised_rules
from treefamily.rules.ordering import in_order, without_harmful
from treefamily.rules.selection import rule_bits, shortest_subset
from treefamily.tree.conditions import branch_conditions


def grown(seed, n_rows=150, columns=slice(None)):
    table = random_table(seed, n_rows, 2 + seed % 2, weights=["unit", "real"][seed // 2 % 2])
    table.X = table.X.loc[:, columns]
    tree = tf.C45Classifier(prune=False).fit(*table.args).tree_
    return table, tree, Examples(tree.schema, np.asfortranarray(encode_rows(table.X, tree)), table.y, table.weights)


def meets(X, conditions):
    rows = np.ones(len(X), bool)
    for condition in conditions:
        column = X[condition.feature.name]
        if condition.categories:
            rows &= column.isin(condition.categories).to_numpy()
        elif condition.above:
            rows &= (column > condition.above.threshold).to_numpy()
        else:
            rows &= (column <= condition.up_to.threshold).to_numpy()
    return rows


def plain_paths(tree, node, path):
    if node.is_leaf:
        yield [condition for alike in path.values() for condition in alike], node.prediction
        return
    for branch, condition in enumerate(branch_conditions(node.split, tree.schema)):
        side = node.split.feature, branch
        yield from plain_paths(tree, node.children[branch], {**path, side: [*path.get(side, []), condition][-4:]})


def plain_rule(table, conditions, label, confidence):
    meeting = {condition: meets(table.X, [condition]) for condition in conditions}

    def error(conditions):
        rows = np.ones(len(table.y), bool)
        for condition in conditions:
            rows &= meeting[condition]
        weight = table.weights[rows].sum()
        wrong = table.weights[rows & (table.y != label)].sum()
        expected = tf.ErrorBased(confidence).estimate(np.array([weight]), np.array([wrong]))[0]
        return round(expected / weight, 10) if weight else 1

    while conditions:
        shorter = min(([other for other in conditions if other is not one] for one in conditions), key=error)
        if error(shorter) > error(conditions):
            break
        conditions = shorter
    return frozenset(conditions), label


@pytest.mark.parametrize("seed", range(6))
def test_paths_lose_the_conditions_that_a_plain_search_drops(seed):
    confidence = [0.25, 0.05, 0.5][seed % 3]
    table, tree, examples = grown(seed)
    expected = {plain_rule(table, *path, confidence) for path in plain_paths(tree, tree.root, {})}
    rules = generalised_rules(tree, examples, confidence)
    assert len(rules) > 3
    assert {(frozenset(rule.conditions), rule.label) for rule in rules} == {rule for rule in expected if rule[0]}
    assert len({(frozenset(rule.conditions), rule.label) for rule in rules}) == len(rules)
    for rule in rules:
        assert rule.rows.tolist() == meets(table.X, rule.conditions).nonzero()[0].tolist()


def test_a_rule_falls_back_on_a_looser_limit_of_its_path():
    x = np.repeat([5.0, 15, 15, 25], [20, 200, 1, 200])[:, None]
    y = np.repeat([0, 0, 1, 1], [20, 200, 1, 200])
    tree = tf.CARTClassifier().fit(x, y).tree_
    rules = generalised_rules(tree, Examples(tree.schema, x, y, np.ones(len(y))), 0.25)
    assert str(tree).startswith("x0 <= 20\n|   x0 <= 10")
    assert [str(condition) for condition in rules[0].conditions] == ["x0 <= 20"]


def description_length(rules, label, examples):
    covered = np.zeros(len(examples), bool)
    for rule in rules:
        covered[rule.rows] = True
    false_positives = (covered & (examples.y != label)).sum()
    false_negatives = (~covered & (examples.y == label)).sum()
    exceptions = math.comb(covered.sum(), false_positives) * math.comb((~covered).sum(), false_negatives)
    theory = sum(rule_bits(rule.conditions, examples) for rule in rules) - math.log2(math.factorial(len(rules)))
    return theory / 2 + math.log2(exceptions)


@pytest.mark.parametrize(("seed", "n_rules"), [(0, 1), (1, 6), (4, 10), (8, 12), (12, 12)])
def test_the_chosen_subset_is_the_shortest_of_all(seed, n_rules):
    _, tree, examples = grown(seed, 1000)
    rules = [rule for rule in generalised_rules(tree, examples, 0.25) if rule.label == 1][:n_rules]
    assert len(rules) == n_rules
    subsets = (subset for size in range(n_rules + 1) for subset in itertools.combinations(rules, size))
    shortest = min(description_length(subset, 1, examples) for subset in subsets)
    assert description_length(shortest_subset(rules, examples), 1, examples) == pytest.approx(shortest)


def test_the_bits_of_a_rule_by_hand():
    X, y = tf.datasets.load("play_tennis")
    tree = tf.C45Classifier(prune=False).fit(X, y).tree_
    examples = Examples(tree.schema, encode_rows(X, tree), y.factorize(sort=True)[0], np.ones(14))
    rules = generalised_rules(tree, examples, 0.25)
    bits = {" ".join(map(str, rule.conditions)): rule_bits(rule.conditions, examples) for rule in rules}
    assert bits["outlook = overcast"] == pytest.approx(math.log2(4 * 3))  # one of 4 features, and one of 3 values
    assert bits["outlook = sunny humidity = high"] == pytest.approx(math.log2(4 * 3 * 4 * 2 / 2))  # in either order


def by_hand(y, *rules):
    schema = tf.ID3Classifier().fit([[0], [1], [2]], [0, 1, 2]).tree_.schema
    examples = Examples(schema, np.zeros((len(y), 1)), np.array(y), np.ones(len(y)))
    return examples, [Candidate((), label, 0.1, np.array(rows)) for label, rows in rules]


def test_false_positives_count_only_among_the_rows_that_earlier_classes_leave():
    # Class 0 has 3 false positives and class 1 has 2. But class 2, which has none, takes all of class 0's.
    examples, rules = by_hand([0, 0, 0, 1, 1, 1, 2, 2, 2], (0, [2, 6, 7, 8]), (1, [0, 1, 3, 4, 5]), (2, [6, 7, 8]))
    assert [rule.label for rule in in_order([[rule] for rule in rules], examples)] == [2, 0, 1]


def test_a_rule_goes_if_the_later_ones_do_better_on_its_rows():
    examples, rules = by_hand([0, 1, 1, 1, 2, 2, 0], (0, [0, 1, 2]), (1, [1, 2, 3]))
    assert without_harmful(rules, examples) == (rules[1:], 0)


def test_a_tie_for_the_default_goes_to_the_commoner_class():
    examples, rules = by_hand([0, 1, 1, 1, 2], (1, [2, 3]), (2, [4]))
    assert without_harmful(rules, examples) == (rules, 1)


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 6, 7, 12, 13, 14])
def test_no_rule_is_left_whose_removal_lowers_the_training_errors(seed):
    model, table = rule_case(seed)
    rule_set = model._fitted()
    values = encode_rows(table.X, rule_set)

    def errors(rules):
        fewer = type(rule_set)(rule_set.schema, rules)
        return table.weights[fewer.predictions[fewer.first_rules(values)] != table.y].sum()

    rules = rule_set.rules
    assert min(errors(rules[:i] + rules[i + 1 :]) for i in range(len(rules) - 1)) >= errors(rules) - 1e-9
