"""A tree as its columns and a flat list of nodes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...tree.arrays import FloatArray
from ...tree.packed import PackedSplits
from ...tree.routing import Fallback
from ...tree.rule_set import RuleSet
from ...tree.schema import Schema
from ...tree.splits import Split, Surrogate, count_branches
from ...tree.tree import NODE, Tree
from .columns import read_features, read_incomplete, read_target, write_features, write_incomplete, write_target
from .fields import choice, items, number, numbers, read_float, record, shown, unwanted, whole, within, write_float
from .splits import read_split, read_surrogate, write_split, write_surrogate
from .values import write_value

#: The keys that describe the target and the columns, which a rule set has too.
SCHEMA_KEYS = ("target", "named", "features", "incomplete")
TREE_KEYS = (*SCHEMA_KEYS, "fallback", "nodes")
#: Probabilities must add up to 1, and counts to the weight, within this relative distance.
SUM_SLACK = 1e-6

_FALLBACKS = {"node": Fallback.NODE, "heaviest": Fallback.HEAVIEST, "all": Fallback.ALL, "chosen": Fallback.CHOSEN}
_EVERY_NODE = ("id", "prediction", "rows", "weight")
_CLASS_KEYS = ("counts", "probabilities")
_NUMBER_KEYS = ("mean", "sum_of_squares")
_INNER_KEYS = ("split", "children", "score", "gain")


def write_schema(model: Tree | RuleSet) -> dict[str, Any]:
    return {
        "target": write_target(model),
        "named": model.schema.named,
        "features": write_features(model),
        "incomplete": write_incomplete(model.schema),
    }


def write_tree(tree: Tree) -> dict[str, Any]:
    return {
        **write_schema(tree),
        "fallback": next(name for name, fallback in _FALLBACKS.items() if fallback is tree.fallback),
        "nodes": list(_write_nodes(tree)),
    }


def _write_nodes(tree: Tree) -> Iterator[dict[str, Any]]:
    families = tree.families.tolist()
    figures = tree.figures[["n_rows", "weight", "score", "gain"]].tolist()
    predictions = _predictions(tree)
    statistics = tree.statistics.tolist()
    values = tree.values.tolist()
    missing = tree.splits.primary("missing").tolist()
    for id, (n_rows, weight, score, gain) in enumerate(figures):
        split, surrogates = tree.splits.unpack(id, tree.schema)
        node: dict[str, Any] = {"id": id}
        if split is not None:
            node.update(split=write_split(split), children=list(range(families[id], families[id + 1])))
            if tree.fallback is Fallback.CHOSEN:
                node["missing"] = missing[id]
        node.update(prediction=predictions[id], rows=n_rows, weight=weight)
        if tree.schema.classes is None:
            node.update(mean=statistics[id][1], sum_of_squares=statistics[id][2])
        else:
            node.update(counts=statistics[id], probabilities=values[id])
        if split is not None:
            node.update(score=write_float(score), gain=write_float(gain))
        if surrogates:
            node["surrogates"] = list(map(write_surrogate, surrogates))
        yield node


def _predictions(tree: Tree) -> list[Any]:
    if tree.schema.classes is None:
        return list(tree.values[:, 0].tolist())
    labels = list(map(write_value, tree.schema.classes))
    return [labels[chosen] for chosen in tree.chosen_classes.tolist()]


class _Node(NamedTuple):
    n_rows: int
    weight: float
    statistics: list[float]
    values: list[float]
    score: float = 0.0
    gain: float = 0.0
    split: Split | None = None
    surrogates: tuple[Surrogate, ...] = ()
    missing: int = 0


def read_schema(document: dict[str, Any]) -> tuple[Schema, FloatArray | None, FloatArray | None]:
    """The schema of a document that has the `SCHEMA_KEYS`, and its target's loss and class scale."""
    with within("target"):
        target, classes, loss, class_scale = read_target(document["target"])
    if type(document["named"]) is not bool:
        raise unwanted("named", "true or false", document["named"])
    features = read_features(document["features"])
    schema = Schema(features, classes, target, document["named"], read_incomplete(document["incomplete"], features))
    return schema, loss, class_scale


def read_tree(document: dict[str, Any]) -> Tree:
    """The tree of a document that has the `TREE_KEYS`."""
    schema, loss, class_scale = read_schema(document)
    fallback = _FALLBACKS[choice(document["fallback"], "fallback", _FALLBACKS)]
    nodes = _read_nodes(items(document["nodes"], "nodes", at_least=1), schema, fallback)

    figures = np.zeros(len(nodes), NODE)
    figures["origin"] = np.arange(len(nodes))
    for field in ("n_rows", "weight", "score", "gain"):
        figures[field] = [getattr(node, field) for node in nodes]
    splits = PackedSplits.pack([(node.split, node.surrogates) for node in nodes], schema)
    splits = splits.with_primary("missing", np.array([node.missing for node in nodes]))
    statistics = np.array([node.statistics for node in nodes])
    values = np.array([node.values for node in nodes])
    tree = Tree(schema, splits, figures, statistics, values, fallback, loss, class_scale)

    for entry, implied in zip(document["nodes"], _predictions(tree), strict=True):
        if entry["prediction"] != implied and schema.classes is not None:
            raise ValueError(
                f"node {entry['id']}: its probabilities give the prediction {shown(implied)}, "
                f"not {shown(entry['prediction'])}."
            )
    return tree


def _read_nodes(entries: list[Any], schema: Schema, fallback: Fallback) -> list[_Node]:
    """Each node's children must be the next numbers not yet taken, which leaves no room for a cycle or an orphan."""
    nodes = []
    n_reached = 1
    for id, entry in enumerate(entries):
        with within(f"node {id}"):
            node = _read_node(entry, schema, fallback)
            nodes.append(node)
            if entry["id"] != id:
                raise unwanted("id", f"{id}, its place in the list", entry["id"])
            if id >= n_reached:
                raise ValueError("it is not the child of any node before it.")
            if node.split is not None:
                children = list(range(n_reached, n_reached + count_branches(node.split)))
                n_reached += len(children)
                if entry["children"] != children:
                    raise unwanted("children", f"the next free number a branch, {shown(children)}", entry["children"])
                if n_reached > len(entries):
                    raise ValueError(f"it has the child {children[-1]}, but the list ends at node {len(entries) - 1}.")
    return nodes


def _read_node(found: Any, schema: Schema, fallback: Fallback) -> _Node:
    keys: tuple[str, ...] = _EVERY_NODE + (_NUMBER_KEYS if schema.classes is None else _CLASS_KEYS)
    inner = type(found) is dict and "split" in found
    if inner:
        keys += (*_INNER_KEYS, "missing") if fallback is Fallback.CHOSEN else _INNER_KEYS
    record(found, "it", keys, ["surrogates"] if inner else [])
    n_rows = whole(found["rows"], "rows")
    weight = number(found["weight"], "weight", 0)
    if not weight and (schema.classes is None or found["id"] == 0):  # raising a subtree can empty a branch of classes
        raise ValueError("it has no weight.")
    if schema.classes is None:
        statistics = [weight, number(found["mean"], "mean"), number(found["sum_of_squares"], "sum_of_squares", 0)]
        values = [number(found["prediction"], "prediction")]
    else:
        statistics = numbers(found["counts"], "counts", len(schema.classes), 0)
        values = numbers(found["probabilities"], "probabilities", len(schema.classes), 0)
        if abs(sum(statistics) - weight) > SUM_SLACK * weight:
            raise ValueError(f"the counts must add up to the weight {weight}, but add up to {sum(statistics)}.")
        if abs(sum(values) - 1) > SUM_SLACK:
            raise ValueError(f"the probabilities must add up to 1, but add up to {sum(values)}.")
    if not inner:
        return _Node(n_rows, weight, statistics, values)
    split = read_split(found["split"], schema)
    n_children = count_branches(split)
    if n_children < 2:
        raise ValueError("the split has only one branch.")
    surrogates = [read_surrogate(each, schema, n_children) for each in items(found.get("surrogates", []), "surrogates")]
    score = read_float(found["score"], "score")
    gain = read_float(found["gain"], "gain")
    missing = whole(found.get("missing", 0), "missing", n_children)
    return _Node(n_rows, weight, statistics, values, score, gain, split, tuple(surrogates), missing)
