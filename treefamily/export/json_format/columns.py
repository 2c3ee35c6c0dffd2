"""The features and the target of a tree."""

import re
from collections.abc import Hashable
from typing import Any, cast, get_args

import numpy as np

from ...data.features import HasSplits, tested_positions
from ...tree.arrays import FloatArray
from ...tree.rule_set import RuleSet
from ...tree.schema import Feature, Kind, Schema
from ...tree.tree import Tree
from .fields import check_distinct, choice, items, numbers, record, shown, unwanted, within
from .values import check_zone, read_value, write_value

#: The types that an array of classes may have, by NumPy's names. U7 is text of 7 characters, and S7 is 7 bytes.
_DTYPE = re.compile(
    r"object|bool|u?int(8|16|32|64)|float(16|32|64)|(datetime|timedelta)64\[([YMWDhms]|[mun]s)\]|[US][0-9]{1,7}|T"
)
#: Text of a fixed width takes that width for every class, however short the labels are in the file.
MAX_LABEL_BYTES = 200_000_000


def write_features(model: HasSplits) -> list[dict[str, Any]]:
    """Every column, but the categories of only those that a test reads: the others may be people's names."""
    return list(map(write_feature, model.schema.with_categories_of(tested_positions(model)).features))


def write_feature(feature: Feature) -> dict[str, Any]:
    with within(f"column {shown(feature.name)}"):
        written = {"name": write_value(feature.name), "kind": feature.kind}
        if feature.has_categories:
            written["categories"] = list(map(write_value, feature.categories))
        if feature.time_zone is not None:
            written["time_zone"] = feature.time_zone
    return written


def read_features(found: Any) -> tuple[Feature, ...]:
    features = []
    for position, entry in enumerate(items(found, "features", at_least=1)):
        with within(f"feature {position}"):
            features.append(_read_feature(entry))
    check_distinct([feature.name for feature in features], "names of the features")
    return tuple(features)


def _read_feature(found: Any) -> Feature:
    record(found, "it", ["name", "kind"], ["categories", "time_zone"])
    name = read_value(found["name"], "name")
    kind = cast(Kind, choice(found["kind"], "kind", get_args(Kind)))
    feature = Feature(name, kind)
    if feature.has_categories:
        record(found, "it", ["name", "kind", "categories"])
        return Feature(name, feature.kind, tuple(_read_labels(found["categories"], "categories")))
    record(found, "it", ["name", "kind"], ["time_zone"] if kind == "date" else [])
    return Feature(name, "date", time_zone=check_zone(found["time_zone"])) if "time_zone" in found else feature


def write_incomplete(schema: Schema) -> list[Any] | None:
    if schema.incomplete is None:
        return None
    return [write_value(name) for name in schema.positions if name in schema.incomplete]


def read_incomplete(found: Any, features: tuple[Feature, ...]) -> frozenset[Hashable] | None:
    if found is None:
        return None
    names = frozenset(_read_labels(found, "incomplete"))
    if not names <= {feature.name for feature in features}:
        raise unwanted("incomplete", "null or a list of names of the features", found)
    return names


def _read_labels(found: Any, name: str, at_least: int = 0) -> list[Hashable]:
    labels = [read_value(label, f"one of the {name}") for label in items(found, name, at_least=at_least)]
    if any(label is None or label != label for label in labels):
        raise ValueError(f"a missing value is among the {name}.")
    check_distinct(labels, name)
    return labels


def write_target(model: Tree | RuleSet) -> dict[str, Any]:
    with within("the target"):
        written = {"name": write_value(model.schema.target), "task": model.schema.task}
        if (classes := model.schema.classes) is not None:
            written.update(classes=list(map(write_value, classes)), dtype=_dtype_name(classes.dtype))
    for key, array in (("loss", model.loss), ("class_scale", model.class_scale)):
        if array is not None:
            written[key] = array.tolist()
    return written


def _dtype_name(dtype: np.dtype[Any]) -> str:
    return dtype.str[1:] if dtype.kind in "US" else "T" if dtype.kind == "T" else dtype.name


def read_target(found: Any) -> tuple[Hashable, np.ndarray | None, FloatArray | None, FloatArray | None]:
    """Its name, classes, loss and class scale."""
    record(found, "it", ["name", "task"], ["classes", "dtype", "loss", "class_scale"])
    name = read_value(found["name"], "name")
    if choice(found["task"], "task", ("classification", "regression")) == "regression":
        record(found, "a target for regression", ["name", "task"])
        return name, None, None, None
    record(found, "it", ["name", "task", "classes", "dtype"], ["loss", "class_scale"])
    classes = _read_classes(found["classes"], found["dtype"])
    loss = scale = None
    if "loss" in found:
        loss = np.array([numbers(row, "loss", len(classes), 0) for row in items(found["loss"], "loss", len(classes))])
        if not loss.any():
            raise ValueError("loss is 0 everywhere.")
    if "class_scale" in found:
        scale = np.array(numbers(found["class_scale"], "class_scale", len(classes), 0))
    return name, classes, loss, scale


def _read_classes(found: Any, dtype: Any) -> np.ndarray:
    labels = _read_labels(found, "classes", at_least=1)
    if type(dtype) is not str or not _DTYPE.fullmatch(dtype):
        raise unwanted("dtype", "a name such as object, bool, int64 or U7", dtype)
    if np.dtype(dtype).itemsize * len(labels) > MAX_LABEL_BYTES:
        raise ValueError(f"the classes would take more than {MAX_LABEL_BYTES:,} bytes as {dtype}.")
    misfit = ValueError(f"the classes {shown(labels)} are not all of the dtype {dtype}.")
    try:
        with np.errstate(all="ignore"):
            classes = np.fromiter(labels, object) if dtype == "object" else np.array(labels, dtype)
    except (ValueError, TypeError, OverflowError):
        raise misfit from None
    if classes.ndim != 1 or list(map(write_value, classes)) != found:  # NumPy cuts text short and rounds numbers
        raise misfit
    return classes
