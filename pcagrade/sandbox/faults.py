"""Describes an exception from a student's code in a few bounded fields."""

from __future__ import annotations

import builtins
import errno

import numpy as np

from pcagrade.sandbox.records import Ending

MAX_MESSAGE = 500
ERROR_TYPES: dict[str, type[BaseException]] = {
    kind.__name__: kind
    for kind in (*vars(builtins).values(), np.linalg.LinAlgError)
    if isinstance(kind, type) and issubclass(kind, BaseException)
}


class OverLimit(BaseException):
    """Not an `Exception`, so that a student's `except Exception` does not swallow it."""


def ending_of(error: BaseException) -> Ending:
    too_big = isinstance(error, OSError) and error.errno == errno.EFBIG
    return Ending.limit if too_big or isinstance(error, MemoryError | OverLimit) else Ending.error


def error_type_of(error: BaseException) -> str | None:
    """The name of the nearest class that is not the student's or a library's own."""
    if isinstance(error, OverLimit):
        return None
    return next(kind.__name__ for kind in type(error).__mro__ if ERROR_TYPES.get(kind.__name__) is kind)


def message_of(error: BaseException) -> str:
    try:
        text = str(error.msg if isinstance(error, SyntaxError) else error)
    except Exception:
        text = ""
    if isinstance(error, OverLimit):
        return text
    name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    return tidy(f"{name}: {text}" if text else name)


def tidy(text: str) -> str:
    """One printable line of bounded length."""
    line = "".join(char if char.isprintable() else " " for char in text[:MAX_MESSAGE])
    return line if len(text) <= MAX_MESSAGE else line[:-1] + "…"
