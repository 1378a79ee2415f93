"""TensorFlow graphs and models to MLIR and back, without TensorFlow.

graph = graphferry.load("model.pb")
print(graph.cut(inputs=["x"], outputs=["y"]).to_mlir())
"""

from . import _native
from ._builder import Builder
from ._diff import diff
from ._errors import (
    Error,
    FileError,
    GraphWarning,
    IncompatibleError,
    InvalidArgumentError,
    InvalidGraphError,
    MalformedError,
    NotFoundError,
    OutOfMemoryError,
    TooLargeError,
    UnsupportedError,
)
from ._graph import Graph, load
from ._mlir import lowered_ops, reprint, translate
from ._model import Model, Signature, SignatureTensor, Variables, load_model
from ._native import Node
from ._nodes import Function, Nodes
from ._results import Check, Differences, Record
from ._values import Attrs, DType, FunctionRef, Shape, TensorType

__version__ = _native.version

__all__ = [
    "Attrs",
    "Builder",
    "Check",
    "DType",
    "Differences",
    "Error",
    "FileError",
    "Function",
    "FunctionRef",
    "Graph",
    "GraphWarning",
    "IncompatibleError",
    "InvalidArgumentError",
    "InvalidGraphError",
    "MalformedError",
    "Model",
    "Node",
    "Nodes",
    "NotFoundError",
    "OutOfMemoryError",
    "Record",
    "Shape",
    "Signature",
    "SignatureTensor",
    "TensorType",
    "TooLargeError",
    "UnsupportedError",
    "Variables",
    "diff",
    "load",
    "load_model",
    "lowered_ops",
    "reprint",
    "translate",
]
