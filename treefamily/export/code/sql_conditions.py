"""The tests of a tree or a rule set as SQL conditions on its columns."""

import datetime
import math
from collections.abc import Hashable, Sequence
from typing import Any

import pandas as pd

from ...data.columns import learn_column, sort_of
from ...tree.conditions import Condition
from ...tree.node import Node
from ...tree.rule_set import RuleSet
from ...tree.schema import Feature
from ...tree.splits import Multiway, Split, Subset, Threshold
from ...tree.tree import Tree
from .dialects import SOURCE, Dialect
from .inputs import Inputs, check_distinct, variable_names


def literal(value: Any, dialect: Dialect) -> str:
    """A boolean or a number as such, and anything else as its text."""
    sort = sort_of(type(value))
    if sort == "boolean":
        return "TRUE" if value else "FALSE"
    if sort == "number":
        return str(int(value)) if isinstance(value, int) else dialect.double(float(value))
    return dialect.text(_as_text(value))


def _as_text(value: Any) -> str:
    if isinstance(value, bytes):
        raise ValueError(f"{value!r} is bytes, and the SQL compares text. Decode the column and fit again.")
    if isinstance(value, datetime.time):
        raise ValueError(f"databases spell a time of day such as {value} differently. Turn it into text and fit again.")
    return value if isinstance(value, str) else str(value)


class Conditions:
    """Writes conditions on a tree's inputs. Each is true if it holds, and otherwise false or NULL.

    Attributes:
        readings: For each name that the conditions use, the expression that reads it from the table.
    """

    def __init__(self, tree: Tree | RuleSet, dialect: Dialect) -> None:
        self.schema = tree.schema
        self.dialect = dialect
        self.inputs = Inputs(tree)
        features = self.inputs.features
        self._check_names(features)
        self.variables = {feature: dialect.name(name) for feature, name in variable_names(features).items()}
        self.readings: dict[str, str] = {}
        self._categories: dict[Hashable, list[str]] = {}
        for feature in features:
            column = f"{SOURCE}.{dialect.name(str(feature.name))}"
            self.readings[self.variables[feature.name]] = self._reading(feature, column)

    def _check_names(self, features: Sequence[Feature]) -> None:
        alike: dict[bytes, list[Hashable]] = {}
        for name in self.schema.positions:
            alike.setdefault(self.dialect.folded(str(name)), []).append(name)
        for feature in features:
            names = alike[self.dialect.folded(str(feature.name))]
            if len(names) > 1:
                raise ValueError(
                    f"the columns {names[0]!r} and {names[1]!r} have the same name to {self.dialect.title}. "
                    "Rename one of them and fit again."
                )

    def _reading(self, feature: Feature, column: str) -> str:
        dialect = self.dialect
        aliases = self.inputs.aliases[feature.name]
        readers = {"date": dialect.read_date, "duration": dialect.read_duration}
        if not feature.has_categories:
            return dialect.read_number(column, aliases) if feature.kind == "number" else readers[feature.kind](column)
        sorts = set(map(sort_of, feature.types))
        categories = feature.categories
        if sorts in ({"date"}, {"duration"}):
            timed, microseconds = learn_column(pd.Series(categories, dtype=object, name=feature.name), False)
            reading = readers[timed.kind](column)
            categories = tuple(microseconds.tolist())
        elif sorts == {"number"}:
            reading = dialect.read_code(column, aliases)
        elif sorts == {"boolean"}:
            reading = dialect.read_boolean(column)
        elif dialect.mixes_types and sorts & {"number", "boolean"}:
            # A plus sign stops SQLite from converting between 1 and '1' when it compares them.
            reading = f"{'+' if feature.spellings.intersection(categories) else ''}{column} COLLATE BINARY"
        else:
            categories = texts = tuple(map(_as_text, categories))
            reading = dialect.read_text(column, texts)
        self._categories[feature.name] = [literal(category, dialect) for category in categories]
        check_distinct(feature, self._categories[feature.name], dialect.title)
        return reading

    def branches(self, node: Node) -> list[str]:
        """For each child, that the split or a surrogate sends the row there."""
        assert node.split is not None
        conditions = self._sides(node.split)
        if not node.surrogates:
            return conditions
        arms = " ".join(
            f"WHEN {condition} THEN {branch}"
            for surrogate in node.surrogates
            for condition, branch in zip(self._sides(surrogate.split), surrogate.branches, strict=True)
        )
        missing = self._cannot_place(node.split)
        return [f"({own} OR {missing} AND CASE {arms} END = {branch})" for branch, own in enumerate(conditions)]

    def all_of(self, conditions: Sequence[Condition]) -> str:
        """That the row meets all the conditions of a rule."""
        tests = []
        for condition in conditions:
            if condition.categories is not None:
                tests.append(self._sides(Subset(condition.feature.name, [condition.categories]))[0])
            if condition.above is not None:
                tests.append(self._sides(condition.above)[1])
            if condition.up_to is not None:
                tests.append(self._sides(condition.up_to)[0])
        return chained(tests, " AND ")

    def undecided(self, node: Node) -> str:
        """That neither the split nor any surrogate can place the row."""
        assert node.split is not None
        splits = [node.split, *(surrogate.split for surrogate in node.surrogates)]
        return chained(list(map(self._cannot_place, splits)), " AND ")

    def unseen(self, split: Multiway) -> str:
        """That the row has a category for which the split has no branch."""
        return f"{self.variables[split.feature]} NOT IN ({self._listed(split.feature, split.categories)})"

    def _cannot_place(self, split: Split) -> str:
        variable = self.variables[split.feature]
        known = [category for group in self.inputs.groups(split) for category in group]
        if isinstance(split, Multiway) or not known:
            return f"{variable} IS NULL"
        return f"({variable} IS NULL OR {variable} NOT IN ({self._listed(split.feature, known)}))"

    def _sides(self, split: Split) -> list[str]:
        """The condition of each branch of one test."""
        variable = self.variables[split.feature]
        if groups := self.inputs.groups(split):
            listed = [(len(group), self._listed(split.feature, group)) for group in groups]
            return [f"{variable} = {each}" if size == 1 else f"{variable} IN ({each})" for size, each in listed]
        assert isinstance(split, Threshold)
        if split.threshold == math.inf:
            return [f"{variable} IS NOT NULL", "FALSE"]
        cut = self.dialect.double(self.inputs.threshold(split))
        comment = self.inputs.comment(split)
        return [f"{variable} {sign} {cut}" + (f" /* {comment} */" if comment else "") for sign in ("<=", ">")]

    def _listed(self, name: Hashable, categories: Sequence[Hashable]) -> str:
        codes = self.schema[name].codes
        return ", ".join(self._categories[name][codes[category]] for category in categories) or "NULL"


#: The most operands in one run. SQLite and DuckDB nest a run by its length, and stop at a depth of 1,000.
MAX_RUN = 50


def chained(operands: list[str], operator: str, function: str = "") -> str:
    """The operands joined by an associative operator. A long run is bracketed in parts, as calls of `function`."""
    while len(operands) > MAX_RUN:
        parts = [operands[start : start + MAX_RUN] for start in range(0, len(operands), MAX_RUN)]
        operands = [f"{function}({operator.join(part)})" if len(part) > 1 else part[0] for part in parts]
    return operator.join(operands)
