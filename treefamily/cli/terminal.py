"""Messages on standard error and results on standard output. Neither passes a user's text to a terminal as codes."""

import sys


def escaped(text: object, keep: str = "") -> str:
    """The text with control characters, other than those in `keep`, written as escapes."""
    text = str(text)
    if text.isprintable():
        return text
    from ..export.wording import printable

    return "".join(char if char in keep else printable(char) for char in text)


def say(message: str) -> None:
    print(escaped(message), file=sys.stderr, flush=True)


def encoded(text: str | bytes) -> bytes:
    """A result as a file or a pipe gets it: UTF-8 whatever the locale, and ending in a line break."""
    return text if isinstance(text, bytes) else (text.removesuffix("\n") + "\n").encode("utf-8", "backslashreplace")


def print_result(text: str | bytes) -> None:
    sys.stdout.flush()
    if sys.stdout.isatty():
        if isinstance(text, bytes):
            raise ValueError("a terminal cannot show this picture. Name a file for it with --output.")
        lines = [escaped(line, keep="\t") for line in text.removesuffix("\n").split("\n")]
        content = "\n".join([*lines, ""]).encode(sys.stdout.encoding, "backslashreplace")
    else:
        content = encoded(text)
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()
