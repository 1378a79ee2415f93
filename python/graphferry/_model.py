"""Whole models."""

import functools
import os
from typing import Any, NamedTuple, Unpack

import numpy.typing as npt

from . import _native
from ._errors import public
from ._graph import ByName, Graph
from ._options import FreezeOptions, ModelOptions, Path, blaming, reading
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


class Variable:
    """A variable of a model. `numpy()`, or `numpy.asarray`, reads its saved value."""

    def __init__(self, handle: object, index: int, name: str, type: TensorType) -> None:
        self._handle, self._index = handle, index
        self.name, self.dtype, self.shape = name, type.dtype, type.shape

    def numpy(self) -> npt.NDArray[Any]:
        """The saved value, as a read-only array that keeps the model alive."""
        return array(_native.read_variable(self._handle, self._index))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> npt.NDArray[Any]:
        value = self.numpy()
        return value.astype(dtype or value.dtype, copy=bool(copy))

    def __repr__(self) -> str:
        return f"<Variable {self.name!r} {self.dtype} {self.shape}>"


def _tensors(items: list[tuple[str, str, TensorType]]) -> dict[str, SignatureTensor]:
    return ByName((key, SignatureTensor(name, *type)) for key, name, type in items)


class Model:
    """A SavedModel or MetaGraph as it is saved. It never changes. Make one with `load_model`."""

    tags: list[str]
    signatures: dict[str, Signature]
    variables: dict[str, Variable]
    assets: list[str]
    """The files that it reads, within its folder assets/."""

    def __init__(self, handle: object) -> None:
        self._handle = handle
        self.tags, signatures, variables, self.assets = _native.model_contents(handle)
        self.signatures = ByName(
            (name, Signature(method, _tensors(inputs), _tensors(outputs)))
            for name, method, inputs, outputs in signatures
        )
        self.variables = ByName(
            (name, Variable(handle, index, name, type))
            for index, (name, type) in enumerate(variables)
        )

    def __repr__(self) -> str:
        return f"<Model with signatures {list(self.signatures)}>"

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
def load_model(path: Path, **options: Unpack[ModelOptions]) -> Model:
    """Reads a SavedModel or a .meta file. Its checkpoint is read when a value is first needed."""
    encoded = os.fsencode(path)
    with blaming(encoded):
        return Model(_native.load_model(encoded, *reading(options, ModelOptions)))
