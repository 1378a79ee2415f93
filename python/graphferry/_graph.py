"""Graphs."""

import functools
import os
import shutil
import subprocess
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypeVar, Unpack

from . import _native
from ._errors import InvalidArgumentError, not_found, public, require_handle
from ._nodes import Function, Nodes
from ._options import (
    CutOptions,
    Path,
    ReadOptions,
    Source,
    blaming,
    format_number,
    path_or_bytes,
    reading,
    writing,
)
from ._results import Check, Record
from ._values import TensorType

if TYPE_CHECKING:
    from ._builder import Builder
    from ._model import Model

V = TypeVar("V")
Format = Literal["pb", "pbtxt", "mlir", "mlirbc"]

_UNFOLDED = 2**64 - 1


class ByName(dict[str, V]):
    """A dict whose missing key is an Error."""

    def __missing__(self, key: str) -> V:
        not_found("item", key)


class Graph:
    """A TensorFlow graph with its functions. It never changes: each pass gives a new one, which
    shares the weights. Make one with `load` or a `Builder`."""

    def __init__(self, handle: object) -> None:
        self._handle = require_handle(handle, "a Graph comes from `load` or a `Builder`")

    def __reduce__(self) -> tuple[Callable[[bytes], "Graph"], tuple[bytes]]:
        return load, (self.to_bytes("mlirbc" if self._has_entry else "pb"),)

    def __copy__(self) -> "Graph":
        return self

    def __deepcopy__(self, memo: object) -> "Graph":
        return self

    def __repr__(self) -> str:
        return f"<Graph of {len(self.nodes)} nodes>"

    def _repr_svg_(self) -> str | None:
        if not shutil.which("dot"):
            return None
        source = self.draw().encode(errors="replace")
        drawn = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True)
        return drawn.stdout.decode() if drawn.returncode == 0 else None

    @functools.cached_property
    def _main(self) -> Function:
        return Function(self._handle, 0, "main")

    @property
    def _has_entry(self) -> bool:
        return bool(self._main.arguments or self._main.results or self._main.control_results)

    @functools.cached_property
    def nodes(self) -> Nodes:
        """The nodes of the main graph, as its GraphDef has them."""
        handle = _native.make_placeholders(self._handle) if self._has_entry else self._handle
        return Nodes(_native.nodes(handle, 0))

    @functools.cached_property
    def functions(self) -> dict[str, Function]:
        """The functions of the library, by name."""
        names = enumerate(_native.function_names(self._handle), 1)
        return ByName((name, Function(self._handle, index, name)) for index, name in names)

    @property
    def inputs(self) -> dict[str, TensorType]:
        """The inputs of a graph that is cut or frozen. Of another, `info` has the likely ones."""
        return ByName(self._main.arguments)

    @property
    def outputs(self) -> dict[str, TensorType]:
        """Likewise the outputs."""
        return ByName((name, result.type) for name, result in self._main.results.items())

    @public
    def cut(self, **options: Unpack[CutOptions]) -> "Graph":
        """Feeds `inputs`, fetches `outputs`, and prunes what those do not need."""
        return Graph(_native.cut(self._handle, *reading(options, CutOptions)))

    def infer_shapes(self) -> "Graph":
        """Gives every value the shape that follows from the inputs."""
        return Graph(_native.infer_shapes(self._handle))

    def record_shapes(self) -> "Graph":
        """The same, and writes them in each node's _output_shapes, for readers of the GraphDef."""
        return Graph(_native.record_shapes(self._handle))

    def optimize(self) -> "Graph":
        """Simplifies the graph for inference: folds constants, batch norms and dead branches."""
        return Graph(_native.optimize(self._handle))

    def clear_devices(self) -> "Graph":
        """Removes the device of every node."""
        return Graph(_native.clear_devices(self._handle))

    def functionalize(self) -> "Graph":
        """Turns Switch and Merge into If and While."""
        return Graph(_native.functionalize(self._handle))

    def flatten(self) -> "Graph":
        """Makes the graph one function of its inputs, as the flat form of MLIR has it."""
        return Graph(_native.flatten(self._handle))

    def canonicalize(self) -> "Graph":
        """Gives one canonical form, the same for graphs that differ only in spelling."""
        return Graph(_native.canonicalize(self._handle))

    def repair(self) -> "Graph":
        """Mends well-known damage, and logs each change."""
        return Graph(_native.repair(self._handle))

    @public
    def retarget(self, target: str) -> "Graph":
        """Rewrites the graph so that a release, such as "1.14", loads it and computes the same."""
        return Graph(_native.retarget(self._handle, target))

    def edit(self) -> "Builder":
        """A builder that starts with this graph's GraphDef."""
        from ._builder import Builder

        return Builder._around(_native.edit(self._handle))

    def to_model(self) -> "Model":
        """A model whose signature "serving_default" has this graph's inputs and outputs."""
        from ._model import Model

        return Model(_native.wrap(self._handle))

    def validate(self) -> None:
        """Raises for a fault that leaves the graph without a meaning, and warns of others."""
        _native.validate(self._handle)

    @public
    def check(self, target: str | None = None, *, lower: bool = False) -> Check:
        """Finds all that keeps the release `target`, or any release, from loading the graph; or
        with `lower`, all that keeps it from being lowered."""
        if lower and target:
            raise InvalidArgumentError("`lower` and `target` ask different questions; give one")
        return Check.parse(*_native.check(self._handle, target, lower))

    def info(self) -> Record:
        """Its versions, inputs and outputs, ops, functions, devices and weights."""
        return Record.parse(*_native.info(self._handle))

    @public
    def draw(self, function: str | None = None, depth: int | Literal["all"] | None = None) -> str:
        """One function as Graphviz DOT, with names of more than `depth` parts folded."""
        options = {"function": function, "depth": _UNFOLDED if depth == "all" else depth}
        return _native.draw(self._handle, options)

    def _write(
        self, format: int, options: dict[str, Any], path: bytes | None, as_text: bool
    ) -> Any:
        return _native.write_graph(self._handle, format, writing(options), path, as_text)

    @public
    def to_mlir(
        self, *, pretty: bool = False, flat: bool = False, dialect: Literal["tf", "tfg"] = "tf"
    ) -> str:
        """MLIR text: with `pretty` in TensorFlow's syntax, and with `flat` of plain tf ops."""
        options = {"pretty": pretty, "flat": flat, "dialect": dialect}
        return str(self._write(format_number("mlir"), options, None, True))

    def lower(self) -> str:
        """MLIR text of upstream dialects alone. `save` and `to_bytes` take `lower=True` too."""
        return str(self._write(format_number("mlir"), {"lower": True}, None, True))

    def to_text(self) -> str:
        """The GraphDef in protobuf's text format."""
        return str(self._write(format_number("pbtxt"), {}, None, True))

    @public
    def to_bytes(self, format: Format = "pb", **options: Any) -> bytes:
        """The binary GraphDef, or a file of another format. Options are `to_mlir`'s."""
        return bytes(self._write(format_number(format), options, None, False))

    @public
    def save(
        self, path: Path, format: Format | Literal["saved-model"] | None = None, **options: Any
    ) -> None:
        """Writes a file, which appears only once it is complete. The format is by default that of
        its extension, before any ".gz". Options are `to_mlir`'s. A folder, or saved_model.pb in
        one, gets `to_model()`."""
        encoded = os.fsencode(path)
        names_model = os.path.basename(encoded) in (b"", b"saved_model.pb", b"saved_model.pbtxt")
        if format == "saved-model" or (not format and (names_model or os.path.isdir(encoded))):
            return self.to_model().save(path, **options)
        number = format_number(format) if format else _native.format_of_path(encoded)
        with blaming(encoded):
            if number is None:
                raise InvalidArgumentError("its extension names no format, so give `format`")
            self._write(number, options, encoded, False)


@public
def load(source: Source, **options: Unpack[ReadOptions]) -> Graph:
    """Reads a GraphDef or MLIR, or freezes a SavedModel or MetaGraph.

    `source` is a path, bytes, several lines of text, a protobuf message or a `tf.Graph`. Options
    are those of the command line. A graph with faults still loads, so that it can be inspected.
    """
    content, is_path = path_or_bytes(source)
    with blaming(content if is_path else None):
        handle = _native.load(content, is_path, *reading(options, ReadOptions))
        for key in ("signature", "tags", "checkpoint", "explicit_state"):
            if options.get(key) and not _native.is_of_model(handle):
                raise InvalidArgumentError(f"`{key}` is for a model, and this is a single graph")
    return Graph(handle)
