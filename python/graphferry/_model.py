"""Whole models."""

import functools
import os
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple, NoReturn, Unpack

import numpy.typing as npt

from . import _native
from ._errors import InvalidArgumentError, UnsupportedError, not_found, public, require_handle
from ._graph import ByName, Graph
from ._options import FreezeOptions, ModelOptions, Path, blaming, format_number, reading
from ._results import Check, Record
from ._values import DType, Shape, TensorType, array


class SignatureTensor(NamedTuple):
    """An input or output of a signature. `name` is that of its tensor in the graph."""

    name: str
    dtype: DType | None
    shape: Shape | None


class Signature(NamedTuple):
    """One way to call a model."""

    method: str
    inputs: dict[str, SignatureTensor]
    outputs: dict[str, SignatureTensor]


class Variables(Mapping[str, npt.NDArray[Any]]):
    """Saved values by name. Each is read when it is asked for, as a read-only array."""

    def __init__(self, handle: object) -> None:
        self._handle = handle
        self._indexes = dict(_native.saved_variables(handle))
        # What a read allocates lasts as long as the model, so no value is read twice.
        self._read: dict[str, npt.NDArray[Any]] = {}

    def __getitem__(self, name: str) -> npt.NDArray[Any]:
        if name not in self:
            not_found("variable", name)
        if name not in self._read:
            self._read[name] = array(_native.read_variable(self._handle, self._indexes[name]))
        return self._read[name].view()

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._indexes

    def __iter__(self) -> Iterator[str]:
        return iter(self._indexes)

    def __len__(self) -> int:
        return len(self._indexes)

    def __repr__(self) -> str:
        return f"<Variables {list(self)}>"


def _tensors(items: list[tuple[str, str, TensorType]]) -> dict[str, SignatureTensor]:
    return ByName((key, SignatureTensor(name, *type)) for key, name, type in items)


class Model:
    """A SavedModel or MetaGraph as it is saved. It never changes. Make one with `load_model`."""

    tags: list[str]
    signatures: dict[str, Signature]
    assets: list[str]
    """The files that it reads, within its folder assets/."""

    def __init__(self, handle: object) -> None:
        self._handle = require_handle(handle, "a Model comes from `load_model`")
        self.tags, signatures, self.assets = _native.model_contents(handle)
        self.signatures = ByName(
            (name, Signature(method, _tensors(inputs), _tensors(outputs)))
            for name, method, inputs, outputs in signatures
        )

    def __reduce__(self) -> NoReturn:
        raise UnsupportedError("a Model cannot be pickled; `save` it, and pass on the path")

    def __copy__(self) -> "Model":
        return self

    def __deepcopy__(self, memo: object) -> "Model":
        return self

    def __repr__(self) -> str:
        return f"<Model with signatures {list(self.signatures)}>"

    @functools.cached_property
    def variables(self) -> Variables:
        """The variables that have a saved value."""
        return Variables(self._handle)

    @functools.cached_property
    def graph(self) -> Graph:
        """The whole graph, with its variables, its saver and every signature."""
        return Graph(_native.model_graph(self._handle))

    @public
    def freeze(self, signature: str | None = None, **options: Unpack[FreezeOptions]) -> Graph:
        """A graph of one signature or cut, in which the variables are constants."""
        settings, op_lists = reading(options, FreezeOptions)
        return Graph(_native.freeze(self._handle, {"signature": signature, **settings}, op_lists))

    @public
    def retarget(self, target: str) -> "Model":
        """Rewrites the model so that a release loads the saved folder and computes the same."""
        return Model(_native.retarget_model(self._handle, target))

    @public
    def with_graph(self, graph: Graph) -> "Model":
        """The model with an edited `graph`, which keeps the nodes and functions that it names."""
        if not isinstance(graph, Graph):
            raise InvalidArgumentError(f"expected a Graph, not {type(graph).__name__}")
        return Model(_native.with_graph(self._handle, graph._handle))

    @public
    def check(self, target: str | None = None) -> Check:
        """Which releases load the model as it is saved. `frozen` answers for its frozen graph."""
        return Check.parse(*_native.check(self._handle, target, False))

    def info(self) -> Record:
        """As `Graph.info`, with the member `model`."""
        return Record.parse(*_native.info(self._handle))

    @public
    def to_bytes(self, format: Literal["mlir", "mlirbc"] = "mlirbc", **options: bool) -> bytes:
        """The model in the tf_saved_model dialect. Options are `to_mlir`'s."""
        return _native.write_model(self._handle, format_number(format), options, None)

    @public
    def to_mlir(
        self, *, pretty: bool = False, flat: bool = False, infer_shapes: bool = False
    ) -> str:
        """MLIR text of the tf_saved_model dialect, with every signature and variable."""
        written = self.to_bytes("mlir", pretty=pretty, flat=flat, infer_shapes=infer_shapes)
        return written.decode(errors="surrogateescape")

    @public
    def save(self, path: Path, *, model_folder: Path | None = None, **options: bool) -> None:
        """Writes a SavedModel in a folder that is new, empty or a SavedModel. `path` may name its
        saved_model.pb or saved_model.pbtxt. `model_folder` has the assets of a frozen graph.
        A file that ends in .mlir or .mlirbc gets what `to_mlir` gives, and takes its options."""
        if not os.fspath(path):
            raise InvalidArgumentError("the path is empty")
        encoded = os.fsencode(path)
        format = _native.format_of_path(encoded)
        if format in (format_number("mlir"), format_number("mlirbc")) and not os.path.isdir(path):
            with blaming(encoded):
                _native.write_model(self._handle, format, options, encoded)
            return
        if options:
            raise InvalidArgumentError(f"a SavedModel takes no option `{min(options)}`")
        folder, name = os.path.split(encoded)
        if name not in (b"saved_model.pb", b"saved_model.pbtxt"):
            folder = encoded
        _native.save_model(
            self._handle,
            folder or b".",
            name == b"saved_model.pbtxt",
            None if model_folder is None else os.fsencode(model_folder),
        )


def _anchored(path: bytes) -> bytes:
    """A model reads its files later, when the working directory may be another."""
    return path if path in (b"", b"-") or os.path.isabs(path) else os.path.join(os.getcwdb(), path)


def load_whole(path: Path, options: ModelOptions, any_tags: bool = False) -> Model | Graph:
    settings, op_lists = reading(options, ModelOptions)
    settings |= {"allow_checkpoint": True, "any_tags": any_tags}
    for key in settings.keys() & {"checkpoint", "model_folder"}:
        settings[key] = _anchored(settings[key])
    with blaming(os.fsencode(path)):
        is_model, handle = _native.load_whole(_anchored(os.fsencode(path)), settings, op_lists)
    return Model(handle) if is_model else Graph(handle)


@public
def load_model(path: Path, **options: Unpack[ModelOptions]) -> Model:
    """Reads a SavedModel, a .meta file, MLIR that keeps variables, or a checkpoint alone. Values
    are read when they are first needed."""
    loaded = load_whole(path, options)
    if not isinstance(loaded, Model):
        raise InvalidArgumentError(f"{path} is a single graph, which `load` reads")
    return loaded
