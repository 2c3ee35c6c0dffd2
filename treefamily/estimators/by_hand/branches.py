"""Reading the branches of one test: the inverse of the keys that `to_dict` writes."""

import math
import re
from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...data.wording import suggest
from ...tree.schema import Feature, as_moment
from ...tree.splits import Multiway, Split, Subset, Threshold

COMPARISON = re.compile(r"\s*(<=|≤|>=|≥|<|>)\s*(.+?)( or missing)?\s*", re.DOTALL)
IS_KNOWN = "is known"
IS_MISSING = "is missing"
#: The microseconds by which dates and durations are encoded.
MICROSECOND = np.timedelta64(1, "us")


class Branches(NamedTuple):
    """A split, the key of each of its branches, and the branch that was named for missing values."""

    split: Split
    keys: list[Hashable]
    missing: int | None


def is_comparison(key: Hashable) -> bool:
    return isinstance(key, str) and COMPARISON.fullmatch(key) is not None


def read_branches(keys: list[Hashable], feature: Feature) -> Branches:
    """A key that is a category is read as one, even if it looks like a comparison, as the books' `<=30` does."""
    if len(keys) < 2:
        raise ValueError(f"the test of {feature.name!r} needs at least two branches, but has {len(keys)}.")
    if set(keys) == {IS_KNOWN, IS_MISSING} and IS_KNOWN not in feature.codes:
        return Branches(Threshold(feature.name, math.inf), [IS_KNOWN, IS_MISSING], missing=1)
    if not feature.has_categories:
        return _read_threshold(keys, feature)
    if all(is_comparison(key) and key not in feature.codes for key in keys):
        if feature.categories and all(isinstance(category, Real) for category in feature.categories):
            return _cut_numbered_categories(keys, feature)
        if feature.kind == "ordered":
            return _read_threshold(keys, feature)
    return _read_categories(keys, feature)


def _cut_numbered_categories(keys: list[Hashable], feature: Feature) -> Branches:
    """A column of pandas' category type stays categorical, so a threshold divides its numbers into two groups."""
    cut: Any = _read_threshold(keys, Feature(feature.name))
    low = [category for category in feature.categories if category <= cut.split.threshold]
    high = [category for category in feature.categories if category > cut.split.threshold]
    if not low or not high:
        raise ValueError(f"the branch {cut.keys[bool(low)]!r} of {feature.name!r} has no category.")
    return Branches(Subset(feature.name, [low, high]), cut.keys, cut.missing)


def _code(category: Hashable, feature: Feature) -> int | None:
    return feature.codes.get(category, feature.moments.get(as_moment(category)))


def _read_categories(keys: list[Hashable], feature: Feature) -> Branches:
    groups = []
    branch_of: dict[int | None, int] = {}  # None stands for the missing values
    is_multiway = False
    for branch, key in enumerate(keys):
        members: Sequence[Hashable] = [key]
        if isinstance(key, tuple | frozenset) and key not in feature.codes:
            members = list(key)
        else:
            is_multiway = True
        codes = [None if member is None else _known_code(member, feature) for member in members]
        for member, code in zip(members, codes, strict=True):
            if branch_of.setdefault(code, branch) != branch:
                raise ValueError(
                    f"the branches {keys[branch_of[code]]!r} and {key!r} of {feature.name!r} overlap: "
                    f"both take {'missing values' if member is None else repr(member)}."
                )
        groups.append([feature.categories[code] for code in sorted({code for code in codes if code is not None})])
        if not groups[-1]:
            raise ValueError(
                f"the branch {key!r} of {feature.name!r} has no category. Let missing values join one, as in "
                f"({feature.categories[0]!r}, None), or use the branches {IS_KNOWN!r} and {IS_MISSING!r}."
            )
    if is_multiway and all(len(group) == 1 for group in groups):
        return Branches(Multiway(feature.name, [category for (category,) in groups]), keys, branch_of.get(None))
    return Branches(Subset(feature.name, groups), keys, branch_of.get(None))


def _known_code(category: Hashable, feature: Feature) -> int:
    code = _code(category, feature)
    if code is None:
        advice = suggest(category, feature.categories) if feature.categories else "The column has no values."
        raise ValueError(f"the category {category!r} does not occur in column {feature.name!r}. {advice}")
    return code


def _read_threshold(keys: list[Hashable], feature: Feature) -> Branches:
    name = feature.name
    form = "Write two branches with one threshold, as in '<= 2.5' and '> 2.5'."
    lower: list[tuple[Hashable, float]] = []
    upper: list[tuple[Hashable, float]] = []
    takers = []
    for key in keys:
        match = COMPARISON.fullmatch(key) if isinstance(key, str) else None
        if match is None or match[1] not in ("<=", "≤", ">"):
            raise ValueError(f"{key!r} is no branch for the {feature.kind} column {name!r}. {form}")
        (upper if match[1] == ">" else lower).append((key, _read_value(match[2], feature)))
        if match[3]:
            takers.append(key)
    for clashing in ([key for key, _ in lower], [key for key, _ in upper], takers):
        if len(clashing) > 1:
            raise ValueError(f"the branches {clashing[0]!r} and {clashing[1]!r} of {name!r} overlap. {form}")
    low_key, up_to = lower[0]
    high_key, above = upper[0]
    if up_to != above:
        fault = "overlap" if above < up_to else "leave a gap"
        raise ValueError(f"the branches {low_key!r} and {high_key!r} of {name!r} {fault}. {form}")
    if feature.has_categories and up_to == len(feature.categories) - 1:
        raise ValueError(f"the branch {high_key!r} of {name!r} has no category.")
    ordered = [low_key, high_key]
    return Branches(Threshold(name, up_to), ordered, ordered.index(takers[0]) if takers else None)


def _read_value(text: str, feature: Feature) -> float:
    """A threshold, encoded as the column's values are."""
    if feature.has_categories:
        by_text = {str(category): category for category in feature.categories}
        return _known_code(by_text.get(text, text), feature)
    try:
        value = float(text.replace("−", "-")) if feature.kind == "number" else _microseconds(text, feature)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"the threshold {text!r} for column {feature.name!r} is not a {feature.kind}.")
    return value


def _microseconds(text: str, feature: Feature) -> float:
    """A date without a time zone is taken to be in that of its column."""
    value: Any = pd.Timedelta(text) if feature.kind == "duration" else pd.Timestamp(text)
    if pd.isna(value):
        return math.nan
    if feature.kind == "duration":
        return _exact(value.to_timedelta64(), value.nanoseconds)
    if value.tz is None and feature.time_zone is not None:
        value = value.tz_localize(feature.time_zone, ambiguous=True, nonexistent="shift_forward")
    return _exact(value.to_datetime64() - np.datetime64(0, "us"), value.nanosecond)


def _exact(span: np.timedelta64, nanoseconds: int) -> float:
    return int(span // MICROSECOND) + nanoseconds / 1000
