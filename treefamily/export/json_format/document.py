"""The file: strict JSON with a format version and a checksum, laid out with one node or rule a line."""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from ...tree.rule_set import RuleSet
from ...tree.tree import Tree
from ..atomic import write_atomically
from .fields import check_distinct, record, unwanted, within
from .nodes import TREE_KEYS, read_tree, write_tree
from .rules import RULE_SET_KEYS, read_rule_set, write_rule_set

FORMAT = "treefamily"
VERSION = 3
#: Parsing takes several times a file's size in memory. This admits a few million nodes.
MAX_BYTES = 1_000_000_000

Model = TypeVar("Model")
#: Makes a model of a tree or a rule set, and of what its learner wrote under "model". It may raise ValueError.
Restore = Callable[[Tree | RuleSet, Any], Model]

_dumps = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def write_file(path: str | os.PathLike[str], fitted: Tree | RuleSet, model: dict[str, Any]) -> None:
    """Save a tree or a rule set with its learner's notes, having made sure that it can be read again."""
    body = write_rule_set(fitted) if isinstance(fitted, RuleSet) else write_tree(fitted)
    document = {"format": FORMAT, "version": VERSION, "model": model, **body}
    _read_fitted(document)
    # Half of a surrogate pair has no UTF-8, and Python's escape for it is also JSON's.
    content = _lay_out({**document, "checksum": _checksum(document)}).encode("utf-8", "backslashreplace")
    _check_size(len(content))
    write_atomically(path, content)


def read_file(path: str | os.PathLike[str], restore: Restore[Model]) -> Model:
    with within(f"cannot load {os.fspath(path)}"), Path(path).expanduser().open("rb") as file:
        _check_size(os.fstat(file.fileno()).st_size)
        content = file.read(MAX_BYTES + 1)  # a pipe has no size to ask for
        _check_size(len(content))
        try:
            return _read_document(_parse(content), restore)
        except RecursionError:
            raise ValueError("its lists or objects are nested more deeply than those of any model.") from None


def _read_document(document: Any, restore: Restore[Model]) -> Model:
    if type(document) is not dict or document.get("format") != FORMAT:
        raise ValueError(f'it is JSON, but not a saved model: it lacks "format": "{FORMAT}".')
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise unwanted("version", "a whole number from 1", version)
    if version > VERSION:
        raise ValueError(
            f"it has format version {version}, and this release reads up to {VERSION}. Upgrade treefamily."
        )
    fitted = _read_fitted(_from_version_1(document) if version == 1 else document)
    with within("model"):
        model = restore(fitted, document["model"])
    if "checksum" in document and document.pop("checksum") != _checksum(document):
        raise ValueError(
            'it was changed after it was saved. If the change is meant, remove the "checksum" entry from the file.'
        )
    return model


def _read_fitted(document: dict[str, Any]) -> Tree | RuleSet:
    """Version 3 added rule sets, and left trees as they were."""
    header = ["format", "version", "model"]
    if "rules" in document and document["version"] >= 3:
        return read_rule_set(record(document, "the file", [*header, *RULE_SET_KEYS], ["checksum"]))
    return read_tree(record(document, "the file", [*header, *TREE_KEYS], ["checksum"]))


def _from_version_1(document: dict[str, Any]) -> dict[str, Any]:
    """Version 1 does not say which columns had missing values. All else that version 2 added is optional."""
    record(document, "the file", ["model"], {"format", "version", "checksum", *TREE_KEYS} - {"incomplete"})
    return {**document, "incomplete": None}


def _parse(content: bytes) -> Any:
    try:
        return json.loads(content, object_pairs_hook=_object, parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        problem = "cut short or damaged" if FORMAT in error.doc[:100] else "not a saved model"
        raise ValueError(
            f"it is {problem}: the JSON breaks off at line {error.lineno}, column {error.colno}."
        ) from None
    except UnicodeDecodeError as error:
        raise ValueError(f"it is damaged, or not a saved model: byte {error.start:,} is not text.") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        check_distinct([key for key, _ in pairs], "keys of an object")
    return found


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"it holds {name}, which is not JSON.")


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"a model file may have {MAX_BYTES:,} bytes, and this one has more. Prune the tree.")


def _checksum(document: dict[str, Any]) -> str:
    """It covers the content and not the bytes, so that line endings and indentation may change."""
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode("ascii")).hexdigest()


def _lay_out(document: dict[str, Any]) -> str:
    """The checksum is not the last entry, so that deleting its line leaves valid JSON."""
    keys = dict.fromkeys(["format", "version", "checksum", *document])
    return "{\n" + ",\n".join(f'  "{key}": {_entry(document[key])}' for key in keys) + "\n}\n"


def _entry(value: Any) -> str:
    if isinstance(value, list) and value:
        return "[\n    " + ",\n    ".join(map(_dumps, value)) + "\n  ]"
    if isinstance(value, dict):
        return "{\n    " + ",\n    ".join(f'"{key}": {_dumps(part)}' for key, part in value.items()) + "\n  }"
    return _dumps(value)
