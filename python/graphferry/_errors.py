"""The library's statuses as exceptions, and its messages as warnings and log records."""

import functools
import logging
import os
import sys
import warnings
from collections.abc import Callable
from typing import NoReturn, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

_NOTE, _WARNING = 0, 1
_log = logging.getLogger("graphferry")


class Error(Exception):
    """Any failure. `reasons` lists its causes, where there are several."""

    path: str | None = None
    line: int | None = None
    column: int | None = None
    reasons: tuple[str, ...] = ()

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line, self.column) if part)
        message = f"{place}: {self.args[0]}" if place else self.args[0]
        return "\n  ".join([message, *self.reasons])


class InvalidArgumentError(Error, ValueError, TypeError):
    """An argument is wrong, or names something that the graph lacks."""


class NotFoundError(InvalidArgumentError, KeyError, IndexError):
    """There is no such node, function, attribute or variable."""


class MalformedError(Error):
    """The bytes are not in a format that graphferry reads."""


class InvalidGraphError(Error):
    """The input parses, but breaks a rule of graphs or modules."""


class UnsupportedError(Error):
    """The input is valid, but the request cannot be met for it."""


class IncompatibleError(Error):
    """The graph cannot be written for the target, or cannot be lowered."""


class TooLargeError(Error):
    """The input or the result passes a documented limit."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class OutOfMemoryError(Error, MemoryError):
    """Memory ran out."""


class GraphWarning(UserWarning):
    """The result is faithful to the input, but TensorFlow may refuse it."""


# In the order of graphferry_status.
_BY_STATUS: list[type[Error]] = [
    Error,
    InvalidArgumentError,
    MalformedError,
    InvalidGraphError,
    UnsupportedError,
    IncompatibleError,
    TooLargeError,
    FileError,
    OutOfMemoryError,
]


def error_for(status: int, message: str) -> Error:
    return (_BY_STATUS[status] if status < len(_BY_STATUS) else Error)(message)


def not_found(what: str, key: object) -> NoReturn:
    raise NotFoundError(f"there is no {what} {key!r}")


def require_handle(handle: object, advice: str) -> object:
    """For the constructors that only the package can call."""
    if type(handle).__name__ != "PyCapsule":
        raise InvalidArgumentError(advice)
    return handle


def _depth_of_caller() -> int:
    """The stack level, for the function that calls this, of the first frame outside the package."""
    depth, frame = 1, sys._getframe(1)
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        depth, frame = depth + 1, frame.f_back
    return depth


def report(
    status: int, line: int, column: int, message: str, heard: list[tuple[int, int, int, str]]
) -> None:
    """Ends each call of the library that failed or had something to say."""
    reasons = []
    for severity, at_line, at_column, said in heard:
        text = f"{at_line}:{at_column}: {said}" if at_line else said
        if severity == _NOTE:
            _log.info("%s", text)
        elif severity == _WARNING:
            warnings.warn(text, GraphWarning, stacklevel=_depth_of_caller())
        else:
            reasons.append(text)
    if status:
        error = error_for(status, message)
        error.line, error.column, error.reasons = line or None, column or None, tuple(reasons)
        raise error


def public(function: Callable[P, R]) -> Callable[P, R]:
    """Makes a failure to convert an argument an Error like any other."""

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except Error:
            raise
        except (TypeError, ValueError, OverflowError) as cause:
            raise InvalidArgumentError(str(cause)) from cause
        except OSError as cause:
            raise FileError(str(cause)) from cause
        except MemoryError as cause:
            raise OutOfMemoryError("out of memory") from cause

    return call
