"""Running a command: each mistake and each warning becomes one line."""

import atexit
import gc
import importlib
import sys
import traceback
import warnings
from collections.abc import Iterator
from typing import Any

import click

from .terminal import say

#: The exit status after Ctrl-C, as shells report it.
INTERRUPTED = 130
#: The key in Click's `Context.meta` for the files of the user's own criteria.
USER_FILES = "treefamily.user_files"


class Program(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        try:
            # Click ends a closed pipe quietly. On Windows it would turn the * of `--missing *` into file names.
            status = super().main(*args, **{**kwargs, "standalone_mode": False, "windows_expand_args": False})
        except click.exceptions.NoArgsIsHelpError as request:
            request.show()
            status = request.exit_code
        except click.ClickException as error:
            say(f"Error: {_one_line(error.format_message())}")
            status = error.exit_code
        except click.Abort:
            say("Interrupted.")
            status = INTERRUPTED
        sys.exit(status)

    def invoke(self, context: click.Context) -> Any:
        seen = set()

        def show(message: Warning | str, *details: Any, **named_details: Any) -> None:
            line = _one_line(message)
            if line not in seen:
                seen.add(line)
                say(f"Warning: {line}")

        with warnings.catch_warnings():
            warnings.simplefilter("always", UserWarning)
            warnings.showwarning = show
            try:
                return super().invoke(context)
            except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
                raise
            except (Exception, SystemExit) as error:
                if any(isinstance(cause, KeyboardInterrupt) for cause in _chain(error)):  # from inside a kernel
                    raise click.Abort from None
                files = context.meta.get(USER_FILES, [])
                message = _in_user_code(error, files) or _mistake(error)
                if not message and not files:
                    raise  # a fault of ours, whose traceback belongs in a bug report
                raise click.ClickException(message or _misfit(error, files)) from None


def run_action(command: str, arguments: dict[str, Any]) -> None:
    _import_action(f"{__package__}.actions.{command}").run(**arguments)


def _import_action(name: str) -> Any:
    """The libraries' objects last as long as the process, so the garbage collector is kept from searching them."""
    if "pandas" in sys.modules:  # the command runs inside another program, whose objects are not ours to freeze
        return importlib.import_module(name)
    gc.disable()
    try:
        return importlib.import_module(name)
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)  # Python would search once more as it exits


def _one_line(message: object) -> str:
    return " ".join(part.strip() for part in str(message).split("\n"))


def _mistake(error: BaseException) -> str | None:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if isinstance(error, MemoryError):
        return "there is not enough memory. Use fewer rows or columns, or a smaller --max-depth."
    return str(error) if isinstance(error, ValueError | OSError | ImportError) else None


def _in_user_code(error: BaseException, files: list[str]) -> str | None:
    """The error with the last line that ran in one of the user's files, if it came through one."""
    for cause in _chain(error):
        if isinstance(cause, SyntaxError) and cause.filename in files:
            return f"{cause.filename}, line {cause.lineno}: {type(cause).__name__}: {cause.msg}"
        if frames := [frame for frame in traceback.extract_tb(cause.__traceback__) if frame.filename in files]:
            # The library wraps some errors in advice, which then says more than the error did.
            what = f"{type(error).__name__}: {error}" if cause is error else str(error)
            return f"{frames[-1].filename}, line {frames[-1].lineno}: {what.removesuffix(': ')}"
    return None


def _misfit(error: BaseException, files: list[str]) -> str:
    """A function with the wrong arguments or the wrong result fails outside its own lines."""
    return (
        f"{', '.join(dict.fromkeys(files))}: {type(error).__name__}: {error}. "
        "A criterion takes a table of candidate splits and returns a score for each."
    )


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
