"""The options for reading and cutting, from Python's ways to give them."""

import contextlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol, TypedDict

import numpy as np

from . import _native
from ._errors import Error, InvalidArgumentError
from ._values import dtype_name


class Message(Protocol):
    def SerializeToString(self) -> bytes: ...


Path = str | os.PathLike[str]
Source = Path | bytes | bytearray | memoryview | Message
Names = str | Iterable[str]
ShapeLike = str | Iterable[int | None] | None


class CutOptions(TypedDict, total=False):
    inputs: Names
    outputs: Names
    control_outputs: Names
    input_types: str | Sequence[Any] | Mapping[str, Any]
    input_shapes: str | Sequence[ShapeLike] | Mapping[str, ShapeLike]
    set: Mapping[str, Any] | Names


class FreezeOptions(CutOptions, total=False):
    whole_graph: bool
    explicit_state: bool


class ModelOptions(TypedDict, total=False):
    tags: Names
    checkpoint: Path
    model_folder: Path
    ops: Source | Sequence[Source]


class ReadOptions(FreezeOptions, ModelOptions, total=False):
    signature: str
    entry: str


def names(given: Names) -> list[str]:
    return given.split(",") if isinstance(given, str) else list(given)


def path_or_bytes(source: Any) -> tuple[bytes, bool]:
    """Gives the path or else the content, and whether it is a path."""
    if isinstance(source, str) and "\n" in source:
        return source.encode(errors="surrogateescape"), False
    if isinstance(source, str | os.PathLike):
        return os.fsencode(source), True
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source), False
    if hasattr(source, "as_graph_def"):
        source = source.as_graph_def()
    if hasattr(source, "SerializeToString"):
        return source.SerializeToString(), False
    raise InvalidArgumentError(
        f"expected a path, bytes or a protobuf message, not {type(source).__name__}"
    )


@contextlib.contextmanager
def blaming(path: bytes | None) -> Iterator[None]:
    try:
        yield
    except Error as error:
        error.path = os.fsdecode(path) if path else None
        raise


def _shape_text(shape: ShapeLike) -> str:
    if shape is None or isinstance(shape, str):
        return "*" if shape is None else shape
    return ",".join("?" if size is None or size == -1 else str(size) for size in shape)


def _for_each_input(options: dict[str, Any], key: str, separator: str) -> list[Any]:
    given = options[key]
    if isinstance(given, str):
        return given.split(separator)
    if not isinstance(given, Mapping):
        return list(given)
    inputs = options.setdefault("inputs", list(given))
    if set(inputs) != set(given):
        raise InvalidArgumentError(f"`{key}` must have an entry for each of `inputs`, and no other")
    return [given[name] for name in inputs]


def _value_text(value: Any) -> str:
    if isinstance(value, str | bytes):
        return os.fsdecode(value)
    return json.dumps(np.asarray(value).tolist(), separators=(",", ":"), ensure_ascii=False)


def _settings(given: Any) -> list[str]:
    if isinstance(given, Mapping):
        return [f"{name}={_value_text(value)}" for name, value in given.items()]
    return [given] if isinstance(given, str) else list(given)


def format_number(name: str) -> int:
    number = _native.format_of_path(f".{name}".encode()) if "." not in name else None
    if number is None:
        raise InvalidArgumentError(f"a format is pb, pbtxt, mlir or mlirbc, not {name!r}")
    return number


def writing(given: Mapping[str, Any]) -> dict[str, Any]:
    dialects, dialect = ["tf", "tfg"], given.get("dialect", "tf")
    if dialect not in dialects:
        raise InvalidArgumentError(f"a dialect is tf or tfg, not {dialect!r}")
    return {**given, "dialect": dialects.index(dialect)}


def reading(given: Mapping[str, Any], allowed: Any) -> tuple[dict[str, Any], list[bytes]]:
    """Gives the options, as `_native` takes them, and the op lists that are in memory."""
    for key in given.keys() - allowed.__optional_keys__:
        raise InvalidArgumentError(f"there is no option {key!r} here")
    options = {key: value for key, value in given.items() if value is not None}
    for key in options.keys() & {"inputs", "outputs", "control_outputs", "tags"}:
        options[key] = names(options[key])
    if "input_shapes" in options:
        shapes = _for_each_input(options, "input_shapes", ":")
        options["input_shapes"] = [_shape_text(shape) for shape in shapes]
    if "input_types" in options:
        types = _for_each_input(options, "input_types", ",")
        options["input_types"] = ["" if dtype is None else dtype_name(dtype) for dtype in types]
    if "set" in options:
        options["set"] = _settings(options["set"])
    for key in options.keys() & {"checkpoint", "model_folder"}:
        options[key] = os.fsencode(options[key])
    ops = options.pop("ops", [])
    sources = [path_or_bytes(one) for one in (ops if isinstance(ops, list | tuple) else [ops])]
    options["op_files"] = [source for source, is_path in sources if is_path]
    return options, [source for source, is_path in sources if not is_path]
