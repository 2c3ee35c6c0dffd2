"""Step 1: make a rule of each path, and drop conditions for as long as its pessimistic error does not rise."""

from collections.abc import Hashable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..data.progress import with_progress
from ..policies.pruning.error_based import ErrorBased
from ..tree.arrays import TIE, FloatArray, IntArray
from ..tree.conditions import Condition, branch_conditions
from ..tree.tree import Tree
from .coverage import NO_CONDITION, Coverage
from .examples import Candidate, Examples

#: So many paths are shortened together. Neighbours share most of their conditions, which are then tested once.
BATCH = 256
#: A path keeps so many of its upper limits on one feature, the tightest, and as many lower ones. That bounds the work
#: for a very deep tree, and still lets a rule fall back on a looser limit by dropping a tighter one.
MAX_LIMITS = 4


class Path(NamedTuple):
    """The conditions on the way to a leaf, by their numbers, and the position of the leaf's class."""

    conditions: tuple[int, ...]
    label: int


def generalised_rules(tree: Tree, examples: Examples, confidence: float) -> list[Candidate]:
    """The distinct rules that the paths become. One that loses every condition, or covers no row, is left out."""
    numbers: dict[Condition, int] = {}
    paths = list(_paths(tree, numbers))
    conditions = list(numbers)
    batches = [paths[start : start + BATCH] for start in range(0, len(paths), BATCH)]

    rules: dict[tuple[frozenset[int], int], Candidate] = {}
    for batch in with_progress(batches, len(batches), "Shortening rules", "batch", None):
        used, table = _as_table(batch)
        labels = np.array([path.label for path in batch])
        coverage = Coverage([conditions[number] for number in used], examples)
        errors = _drop_conditions(table, labels, coverage, confidence)
        for places, label, error in zip(table, labels.tolist(), errors.tolist(), strict=True):
            places = places[places != NO_CONDITION]
            kept = used[places].tolist()
            key = frozenset(kept), label
            if not kept or key in rules:
                continue
            rows = coverage.rows(places)
            if len(rows):
                rules[key] = Candidate(tuple(conditions[number] for number in kept), label, error, rows)
    return list(rules.values())


def _paths(tree: Tree, numbers: dict[Condition, int]) -> Iterator[Path]:
    """The path to each leaf, from left to right. Each new condition is given the next number in `numbers`."""
    pending: list[tuple[int, dict[Hashable, tuple[int, ...]]]] = [(0, {})]
    while pending:
        node, path = pending.pop()
        split, _ = tree.splits.unpack(node, tree.schema)
        if split is None:
            if path:
                yield Path(tuple(chain.from_iterable(path.values())), int(tree.chosen_classes[node]))
            continue
        branches = enumerate(branch_conditions(split, tree.schema), int(tree.families[node]))
        for child, condition in reversed(list(branches)):
            if condition.only_missing:  # no condition of a rule holds for a missing value
                pending.append((child, path))
            else:
                number = numbers.setdefault(condition, len(numbers))
                limit = _limit_of(condition)
                alike = (*path.get(limit, ()), number)
                pending.append((child, {**path, limit: alike[-MAX_LIMITS:]}))


def _limit_of(condition: Condition) -> Hashable:
    """What a condition limits. Further down a path, a limit of the same kind is tighter."""
    feature = condition.feature
    if condition.any_value:
        return feature.name, "known"
    if condition.categories is None:
        return feature.name, "upper" if condition.up_to else "lower"
    if feature.kind == "ordered":
        return feature.name, condition.categories[0] == feature.categories[0]
    return feature.name, "categories"


def _as_table(paths: list[Path]) -> tuple[IntArray, IntArray]:
    """The numbers of the conditions in use, and a row for each path with the places of its own among them."""
    used = np.unique([number for path in paths for number in path.conditions])
    table = np.full((len(paths), max(len(path.conditions) for path in paths)), NO_CONDITION)
    for row, path in zip(table, paths, strict=True):
        row[: len(path.conditions)] = used.searchsorted(path.conditions)
    return used, table


def _drop_conditions(table: IntArray, labels: IntArray, coverage: Coverage, confidence: float) -> FloatArray:
    """Blank conditions in `table`, each time the one without which a rule is best. Return the rules' final errors."""
    errors = np.empty(len(table))
    active = np.arange(len(table))
    covered, gained = coverage.count(table, labels, np.full(len(table), NO_CONDITION))
    while len(active):
        errors[active] = _pessimistic_error(covered[active], confidence)
        without = _pessimistic_error(covered[active, None] + gained[active], confidence)
        without[table[active] == NO_CONDITION] = np.inf
        lowest = without.min(axis=1)
        places = (without <= lowest[:, None] + TIE).argmax(axis=1)
        goes_on = lowest <= errors[active] + TIE

        active = active[goes_on]
        dropped = table[active, places[goes_on]]
        table[active, places[goes_on]] = NO_CONDITION
        more_covered, more_gained = coverage.count(table[active], labels[active], dropped)
        covered[active] += more_covered
        gained[active] += more_gained
    return errors


def _pessimistic_error(counts: FloatArray, confidence: float) -> FloatArray:
    """The upper limit of the error rate, given the weights that are right and wrong on the last axis."""
    weights = counts.sum(axis=-1).ravel()
    expected = ErrorBased(confidence).estimate(weights, counts[..., 1].ravel())
    rates = np.divide(expected, weights, out=np.ones(len(weights)), where=expected + weights > 0)
    return rates.reshape(counts.shape[:-1])
