"""The ops of the installed TensorFlow, and a small valid graph for each."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
import tensorflow as tf
from google.protobuf import text_format
from tensorflow.core.framework import op_def_pb2, types_pb2

OpDef = Any
GraphDef = Any
NodeDef = Any

PACKAGE = Path(tf.__file__).parent

# The sizes in every shape attribute, by which a probe sees where a result's shape came from.
MARKED_SIZES = [7, 11]

LIST_REGISTRY = """
import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
library.TF_GetAllOpList.restype = ctypes.POINTER(ctypes.c_size_t * 2)
sys.stdout.buffer.write(ctypes.string_at(*library.TF_GetAllOpList().contents))
"""

# Attributes with one item for each axis of an image.
WINDOW_ATTRIBUTES = ("ksize", "ksizes", "rates", "strides")

# Their functions take two elements.
COMBINING_OPS = ("XlaReduce", "XlaReduceWindow", "XlaScatter", "XlaSelectAndScatter")

PREFERRED_TYPES = [types_pb2.DT_FLOAT, types_pb2.DT_INT32, types_pb2.DT_INT64]

# Text protos for the attributes, as NAME or OP.NAME, that a guess from the type does not satisfy.
ATTRIBUTE_VALUES: dict[str, str] = {
    "config": 's: ""',
    "ExecuteTPUEmbeddingPartitioner.config": r's: "\020\001"',  # The mode is INFERENCE.
    "table_id": "i: 0",
    "Einsum.equation": 's: "ab,bc->ac"',
    "XlaEinsum.equation": 's: "ab,bc->ac"',
    "StringFormat.template": 's: "%s %s"',
    "TPUExecuteAndUpdateVariables.device_var_reads_indices": "list {}",
    "TPUExecuteAndUpdateVariables.device_var_updates_indices": "list {}",
}


def registered_ops() -> list[OpDef]:
    """Sorted by name. Another process asks the C++ library, since Python adds ops for its tests."""
    command = [sys.executable, "-c", LIST_REGISTRY, str(PACKAGE / "libtensorflow_cc.so.2")]
    ops = op_def_pb2.OpList.FromString(subprocess.check_output(command)).op
    return sorted(ops, key=lambda op: op.name)


def choose_type(attr: Any) -> int:
    allowed = attr.allowed_values.list.type or PREFERRED_TYPES
    return next((dtype for dtype in PREFERRED_TYPES if dtype in allowed), allowed[0])


def guess_item(attr: Any, kind: str) -> str:
    """One value of `kind`, as a field of an AttrValue or of its list."""
    sizes = " ".join(f"dim {{ size: {size} }}" for size in MARKED_SIZES)
    if kind == "type":
        return f"type: {types_pb2.DataType.Name(choose_type(attr))}"
    if kind == "string":
        return f's: "{(attr.allowed_values.list.s or [b"text"])[0].decode()}"'
    return {
        "int": f"i: {max(attr.minimum, 2) if attr.type == 'int' else 1}",
        "float": "f: 0.5",
        "bool": "b: true",
        "shape": f"shape {{ {sizes} }}",
        "tensor": f"tensor {{ dtype: DT_FLOAT tensor_shape {{ {sizes} }} float_val: 1 }}",
        "func": f'func {{ name: "{attr.name}_function" }}',
    }[kind]


def guess_value(attr: Any, length: int = 2) -> str:
    if not attr.type.startswith("list("):
        return guess_item(attr, attr.type)
    return f"list {{ {' '.join([guess_item(attr, attr.type[5:-1])] * max(attr.minimum, length))} }}"


def argument_types(args: Any, node: NodeDef) -> list[int]:
    """The type of each tensor that `args` stand for, as a ref where it is one."""
    types: list[int] = []
    for arg in args:
        if arg.type_list_attr:
            own = list(node.attr[arg.type_list_attr].list.type)
        else:
            count = node.attr[arg.number_attr].i if arg.number_attr else 1
            own = [arg.type or node.attr[arg.type_attr].type] * count
        types += [dtype + 100 * arg.is_ref for dtype in own]
    return types


def set_attributes(node: NodeDef, op: OpDef) -> None:
    """Sets what has no default, and what gives types or shapes. The rest is left to default."""
    structural = {
        name
        for arg in (*op.input_arg, *op.output_arg)
        for name in (arg.type_attr, arg.number_attr, arg.type_list_attr)
    }
    for attr in op.attr:
        value = ATTRIBUTE_VALUES.get(f"{op.name}.{attr.name}", ATTRIBUTE_VALUES.get(attr.name))
        if value is not None:
            text_format.Parse(value, node.attr[attr.name])
        elif attr.name in WINDOW_ATTRIBUTES and attr.type == "list(int)":
            node.attr[attr.name].list.i.extend([1] * (5 if re.search("3D|Volume", op.name) else 4))
        elif not attr.HasField("default_value") or "shape" in attr.type:
            text_format.Parse(guess_value(attr), node.attr[attr.name])
        elif attr.name in structural:
            node.attr[attr.name].CopyFrom(attr.default_value)


def add_source(graph: GraphDef, dtype: int) -> str:
    source = graph.node.add(name=f"input{len(graph.node)}")
    source.op = "VariableV2" if dtype > 100 else "Placeholder"
    source.attr["dtype"].type = dtype % 100
    source.attr["shape"].shape.unknown_rank = True
    return str(source.name)


def add_function(graph: GraphDef, name: str, inputs: list[int], outputs: list[int]) -> None:
    function = graph.library.function.add()
    function.signature.name = name
    for index, dtype in enumerate(inputs):
        function.signature.input_arg.add(name=f"argument{index}", type=dtype % 100)
    for index, dtype in enumerate(outputs):
        function.signature.output_arg.add(name=f"result{index}", type=dtype % 100)
        value = function.node_def.add(name=f"value{index}", op="Placeholder")
        value.attr["dtype"].type = dtype % 100
        function.ret[f"result{index}"] = f"{value.name}:output:0"


def add_functions(graph: GraphDef, op: OpDef, node: NodeDef) -> None:
    """Each takes the op's lists of inputs and gives its outputs, or else a truth value."""
    inputs = argument_types([arg for arg in op.input_arg if arg.type_list_attr], node)
    if op.name in COMBINING_OPS:
        inputs = [node.attr["T"].type] * 2
    results = argument_types(op.output_arg, node)
    for key, value in sorted(node.attr.items()):
        outputs = [types_pb2.DT_BOOL] if key in ("cond", "select") else results
        for name in sorted({function.name for function in (value.func, *value.list.func)} - {""}):
            add_function(graph, name, inputs, outputs)


def one_node_graph(op: OpDef, changes: dict[str, str] | None = None) -> GraphDef:
    """A node of `op`, named "node" and last in the graph, with inputs of unknown shape.

    `changes` gives text protos for some of its attributes.
    """
    graph = tf.compat.v1.GraphDef()
    graph.versions.producer = tf.version.GRAPH_DEF_VERSION
    node = tf.compat.v1.NodeDef(name="node", op=op.name)
    set_attributes(node, op)
    for name, value in (changes or {}).items():
        node.attr[name].Clear()
        text_format.Parse(value, node.attr[name])
    node.input.extend([add_source(graph, dtype) for dtype in argument_types(op.input_arg, node)])
    add_functions(graph, op, node)
    graph.node.append(node)
    return graph


def other_values(attr: Any) -> list[str]:
    if attr.type == "string":
        return [f's: "{choice.decode()}"' for choice in attr.allowed_values.list.s]
    return {"bool": ["b: true", "b: false"], "int": ["i: 1", "i: 3"]}.get(attr.type, [])


def varied_graphs(op: OpDef) -> Iterator[GraphDef]:
    """One-node graphs, not all valid, with another value for one attribute or longer lists."""
    for attr in op.attr:
        yield from (one_node_graph(op, {attr.name: value}) for value in other_values(attr))
    lists = [attr for attr in op.attr if attr.type in ("list(type)", "list(shape)")]
    yield one_node_graph(op, {attr.name: guess_value(attr, 3) for attr in lists})
