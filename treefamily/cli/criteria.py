"""Finding a criterion by name: built in, in a Python file, or in a module."""

import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import click

from ..data.wording import suggest
from ..policies.criteria.names import CRITERIA
from .program import USER_FILES


def user_files() -> list[str]:
    """The files that the criteria found so far came from."""
    return click.get_current_context().meta.setdefault(USER_FILES, [])


def find_criterion(name: str) -> Any:
    """A built-in's name as it is, so that a saved model keeps it, or the callable that `source:name` points to."""
    source, _, attribute = name.rpartition(":")
    if not source or not attribute.isidentifier():
        if name.endswith((".py", ":")):
            raise ValueError(f"say which function of {name.rstrip(':')} to use, as in {name.rstrip(':')}:my_criterion.")
        if name not in CRITERIA:
            raise ValueError(
                f"there is no criterion {name!r}. {suggest(name, CRITERIA)} Name your own as file.py:name."
            )
        return name
    return find_function(name)


def find_function(name: str) -> Any:
    source, _, attribute = name.rpartition(":")
    is_module = not source.endswith(".py") and all(part.isidentifier() for part in source.split("."))
    module = _import(source) if is_module else _run(source)
    if not hasattr(module, attribute):
        offered = [key for key, value in vars(module).items() if callable(value) and not key.startswith("_")]
        raise ValueError(f"{source} defines no {attribute!r}. {suggest(attribute, offered) if offered else ''}")
    criterion = getattr(module, attribute)
    if isinstance(criterion, type):
        raise ValueError(f"{name} is a class. Add a line such as `mine = {attribute}()` to the file, and name that.")
    if not callable(criterion):
        raise ValueError(f"{name} must be a function or a criterion, but is a {type(criterion).__name__}.")
    return criterion


def _run(source: str) -> ModuleType:
    path = Path(source).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"there is no file named {source}.")
    user_files().append(str(path))
    _make_importable(path.parent)
    name = f"treefamily_criteria_{len(user_files())}"  # so that a file called random.py replaces nothing
    module = sys.modules[name] = ModuleType(name)  # a dataclass looks for its module while it is being made
    module.__file__ = str(path)
    try:
        exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    finally:
        del sys.modules[name]  # other processes cannot import it, so they must be sent its functions by value
    return module


def _import(name: str) -> ModuleType:
    _make_importable(Path())
    if (spec := importlib.util.find_spec(name)) is None:
        raise ImportError(f"there is no module named {name!r}. For a file, write its name with .py.")
    if spec.origin:
        user_files().append(spec.origin)
    return importlib.import_module(name)


def _make_importable(folder: Path) -> None:
    """Last on the path, so that the user's neighbouring files never hide an installed package."""
    entry = str(folder.resolve())
    if entry not in sys.path:
        sys.path.append(entry)
