"""From DATA to features, a target and a task, saying what was found."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd

from ..data.wording import counted, listed, shown, suggest
from ..files import Kind, Reading, ReadOptions
from ..files.cells import clean
from ..tree.schema import Task
from .identifiers import drop_row_numbers
from .options import Given
from .sources import read_data, report_reading, source_name
from .tables import holds_numbers
from .terminal import say

#: Whole numbers are classes up to this many distinct values, provided that they repeat.
FEW_CLASSES = 20
#: If more than this share of the rows lack the last column, it is probably not the target.
MANY_UNLABELLED = 0.1
_KIND_OF_ROLE: dict[str, Kind | None] = {
    "ignore": "ignore",
    "weights": "number",
    "side": None,
    "categorical": "text",
    "numeric": "number",
}
#: These options give a column's kind, so the target may have one of them too.
_KIND_ROLES = ("categorical", "numeric")


@attrs.frozen(eq=False)
class TrainingData:
    """Rows that all have a label, indexed by their line in the file.

    Attributes:
        categorical: The columns of `X` that were declared to be categories.
        numeric: Those that were declared to be numbers.
        guessed: The target holds numbers, and no option said what to do with them.
        metadata: The `sample_weight` and the `side` columns, if they were asked for.
        file_options: What reads another file alike.
    """

    X: pd.DataFrame
    y: pd.Series
    task: Task
    categorical: list[str]
    numeric: list[str]
    guessed: bool
    metadata: dict[str, Any]
    file_options: dict[str, Any]


def read_training_data(data: str, columns: Given, options: Given) -> TrainingData:
    """Read DATA with the given options of the groups `columns` and `reading`."""
    reading = _read(data, options, _kinds(columns))
    roles = _roles(columns)
    frame = by_line(reading)
    beside = frame[[name for name, role in roles.items() if role in ("weights", "side")]]
    X = frame.drop(columns=beside.columns)
    y = X.pop(_find_target(data, reading, X, columns))
    report_reading(data, reading, f": {_describe_kinds(X)}")

    labelled = find_labelled(y)
    if "target" not in columns and (~labelled).sum() > max(1, MANY_UNLABELLED * len(y)):
        say(f"Warning: many rows lack {shown(y.name)}, the last column. If it is not the target, pass --target.")
    declared = {name: role for name, role in roles.items() if role in _KIND_ROLES and name != y.name}
    # `fit` takes only integers for IDs, so it keeps a column of floats.
    X = X.astype({name: float for name, role in declared.items() if role == "numeric"})
    X = drop_row_numbers(X, declared)[labelled]
    X.attrs["name"] = Path(source_name(data)).name
    y = y[labelled]
    task = columns.get("task") or _guess_task(y)
    training_data = TrainingData(
        X,
        _for_task(y, task),
        task,
        categorical=[name for name, role in declared.items() if role == "categorical"],
        numeric=[name for name, role in declared.items() if role == "numeric"],
        guessed=holds_numbers(y) and "task" not in columns,
        metadata=take_metadata(beside[labelled], columns),
        file_options=reading.reusable,
    )
    _report_target(training_data, named="target" in columns)
    return training_data


def _find_target(data: str, reading: Reading, frame: pd.DataFrame, columns: Given) -> str:
    if frame.shape[1] < 2:
        advice = ReadOptions().advise_sep(list(reading.cells.columns))
        raise ValueError(
            f"{source_name(data)}: a tree needs a target and a feature, but the only columns are: "
            f"{listed(frame.columns)}.{advice}"
        )
    target = clean(columns["target"]) if "target" in columns else frame.columns[-1]
    if target not in frame.columns:
        raise ValueError(
            f"--target: there is no column named {shown(target)} in {source_name(data)}. "
            f"{suggest(target, frame.columns)}"
        )
    return target


def _describe_kinds(X: pd.DataFrame) -> str:
    by_kind = defaultdict(list)
    for name, column in X.items():
        by_kind[_kind_of(column)].append(str(name))
    return ", ".join(f"{len(names)} {kind} ({listed(names, 3)})" for kind, names in by_kind.items())


def _for_task(y: pd.Series, task: Task) -> pd.Series:
    if task == "regression" and not holds_numbers(y):
        raise ValueError(
            f"--task regression needs a target of numbers, but {shown(y.name)} holds values such as "
            f"{shown(str(y.iloc[0]))}. Choose another column with --target."
        )
    if task == "classification" and y.dtype.kind == "f":
        return y.astype("int64" if _are_whole(y) else "category")
    return y


def _roles(columns: Given) -> dict[str, str]:
    """The option that names each column. Only the target may be named by a second one, which gives its kind."""
    roles: dict[str, str] = {}
    for role in (*_KIND_OF_ROLE, "target"):
        names = columns.get(role, ())
        for name in map(clean, [names] if isinstance(names, str) else names):
            if roles.setdefault(name, role) != role and not (role == "target" and roles[name] in _KIND_ROLES):
                raise ValueError(f"{shown(name)} is given to both --{roles[name]} and --{role}.")
    return roles


def _kinds(columns: Given) -> dict[str, Kind | None]:
    return {name: _KIND_OF_ROLE[role] for name, role in _roles(columns).items() if role != "target"}


def _read(data: str, options: Given, kinds: dict[str, Kind | None]) -> Reading:
    try:
        return read_data(data, options, kinds)
    except ValueError as error:
        if any("," in name and f"no column named {shown(name)}" in str(error) for name in kinds):
            raise ValueError(f"{error} For several columns, repeat the option.") from None
        raise


def _kind_of(column: pd.Series) -> str:
    if holds_numbers(column):
        return "numeric"
    return {"M": "date", "m": "duration"}.get(column.dtype.kind, "categorical")


def _are_whole(y: pd.Series) -> bool:
    return bool(((y == y.round()) & (y.abs() < 2**53)).all())


def _guess_task(y: pd.Series) -> Task:
    if not holds_numbers(y):
        return "classification"
    few = y.nunique() <= max(2, min(FEW_CLASSES, len(y) / 2))
    return "classification" if few and _are_whole(y) else "regression"


def by_line(reading: Reading) -> pd.DataFrame:
    return reading.frame.set_axis(pd.Index(reading.lines, name="line"))


def take_metadata(frame: pd.DataFrame, columns: Given) -> dict[str, Any]:
    """The columns of --weights and --side, as arguments of `fit`. A mistake in them is reported with its line."""
    metadata: dict[str, Any] = {}
    if "weights" in columns:
        metadata["sample_weight"] = _numbers(frame[clean(columns["weights"])], "--weights", least=0)
    if "side" in columns:
        metadata["side"] = pd.DataFrame({name: _numbers(frame[name], "--side") for name in map(clean, columns["side"])})
    return metadata


def _numbers(column: pd.Series, flag: str, least: float = -np.inf) -> pd.Series:
    numbers = pd.to_numeric(column.astype(object), errors="coerce").astype(float)
    bad = ~np.isfinite(numbers) | (numbers < least)
    if bad.any():
        cell = column[bad].astype(object).iloc[0]
        wanted = "a number, 0 or more," if least == 0 else "a finite number, true or false"
        raise ValueError(
            f"{flag} needs {wanted} in every row, but in {shown(column.name)} line {column.index[bad][0]} "
            f"{'has none' if pd.isna(cell) else f'has {shown(cell)}'}. Correct it, or leave the line out with --skip."
        )
    return numbers


def find_labelled(y: pd.Series) -> np.ndarray:
    """Which rows have a label. The others are reported."""
    lines = y.index[y.isna()].tolist()
    if len(lines) == len(y):
        raise ValueError(f"the target {shown(y.name)} has no value in any row. Choose another column with --target.")
    if lines:
        where = f"lines {listed(lines)}" if len(lines) > 1 else f"line {lines[0]}"
        say(f"Left out {counted(len(lines), 'row')} with no {shown(y.name)}: {where}.")
    return y.notna().to_numpy()


def _report_target(data: TrainingData, named: bool) -> None:
    y = data.y
    classes = data.task == "classification"
    n_values = y.nunique()
    found = counted(n_values, "class", "classes") if classes else counted(n_values, "distinct number")
    place = "" if named else " (the last column)"
    message = f"Target {shown(y.name)}{place}: {data.task}, {found}."
    if data.guessed:
        message += (
            " For a quantity, pass --task regression." if classes else " For classes, pass --task classification."
        )
    say(message)
    if n_values == 1:
        say(
            f"Warning: the target {shown(y.name)} has only one {'class' if classes else 'value'}, "
            f"{shown(y.iloc[:1].tolist()[0])}, so the tree is a single leaf. If it is not the target, pass --target."
        )
    if classes and n_values > max(FEW_CLASSES, len(y) / 2):
        say(f"Warning: most rows have a class of their own. If {shown(y.name)} is not the target, pass --target.")
