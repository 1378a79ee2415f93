"""Writes ops/op_table.txt from the installed TensorFlow: one OpRecord a line, sorted by name.

Signatures come from its registry, the dialect's view of each op from its C++ headers, and the
shapes of results from what its importer makes of a graph with one such node.
"""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path

from google.protobuf import text_format
from tensorflow.python import _pywrap_mlir
from tensorflow.python.framework import errors
from tensorflow_ops import (
    MARKED_SIZES,
    PACKAGE,
    GraphDef,
    OpDef,
    one_node_graph,
    registered_ops,
    varied_graphs,
)

HEADERS = PACKAGE / "include/tensorflow/compiler/mlir/tensorflow/ir"
SEGMENT_FIELDS = {
    "operandSegmentSizes": "operand_segments",
    "resultSegmentSizes": "result_segments",
}

# The dialect has these too, but their header is not installed.
UNDECLARED_OPS = ["CalibrationStatisticsSaver", "CustomAggregator", "DumpTensor"]

# No field of a record can say where these get shapes: a tensor, an equation or a configuration.
SHAPED_BY_HAND = [
    "Const",
    "Einsum",
    "RecvTPUEmbeddingActivations",
    "RetrieveAllTPUEmbeddingParameters",
    "XlaEinsum",
]

# Only TensorFlow's optimizer makes these, and some crash its importer when given guessed values.
UNPROBED = ("_FusedQuantized", "_Mkl", "_Quantized", "_ScopedAllocatorSplit", "__Mkl")


@dataclass
class DialectOp:
    derived: set[str]
    properties: set[str]


def declared_dialect_ops() -> dict[str, DialectOp]:
    text = "".join(
        (HEADERS / name).read_text() for name in ("tf_all_ops.h.inc", "host_runtime/tfrt_ops.h.inc")
    )
    classes = dict(re.findall(r"(?ms)^class (\w+) (?=[:{])(.*?)^\};", text))
    ops = {}
    for name, body in classes.items():
        if op_name := re.search(r'StringLiteral\("tf\.(\w+)"\)', body):
            attributes = set(re.findall(r'::llvm::StringRef\("(\w+)"\)', body))
            properties = set(re.findall(r"using (\w+)Ty =", classes[f"{name}GenericAdaptorBase"]))
            ops[op_name[1]] = DialectOp(attributes - properties, properties)
    return ops


def undeclared_dialect_op(op: OpDef) -> DialectOp:
    derived = {attr.name for attr in op.attr if attr.type in ("type", "list(type)")}
    return DialectOp(derived, {attr.name for attr in op.attr} - derived)


def dialect_fields(op: DialectOp) -> list[str]:
    return [
        "in_dialect: true",
        *(f'derived: "{name}"' for name in sorted(op.derived)),
        *(f'property: "{name}"' for name in sorted(op.properties)),
        *(f"{field}: true" for name, field in SEGMENT_FIELDS.items() if name in op.properties),
    ]


def bracketed(text: str) -> list[str]:
    """What stands inside each outermost pair of angle brackets."""
    types, depth, start = [], 0, 0
    for bracket in re.finditer("[<>]", text):
        if depth == 0:
            start = bracket.start()
        depth += 1 if bracket[0] == "<" else -1
        if depth == 0:
            types.append(text[start + 1 : bracket.start()])
    return types


def imported_types(graph: GraphDef) -> list[str] | None:
    """What stands inside `tensor<...>` for each result of the last node; None if it is refused."""
    try:
        module = _pywrap_mlir.ImportGraphDef(graph.SerializeToString(), b"", False)
    except errors.OpError:
        return None
    results = re.search(rf'"tf\.{graph.node[-1].op}"\(.* : \(.*?\) -> (.*)', module)
    return bracketed(results[1]) if results else None


def sizes_of(tensor_type: str) -> list[int] | None:
    *sizes, _ = re.split(r"(?<=[\d?*])x", tensor_type.partition("!")[0].partition("complex")[0])
    return None if sizes == ["*"] else [-1 if size == "?" else int(size) for size in sizes]


def shape_text(sizes: list[int] | None) -> str:
    if sizes is None:
        return "{ unknown_rank: true }"
    return " ".join(["{", *(f"dim {{ size: {size} }}" for size in sizes), "}"])


def shape_attribute(op: OpDef) -> str:
    """The one that shapes the results. Beside a list of shapes, it is the single shape."""
    kinds = {attr.type: attr.name for attr in op.attr}
    return str(kinds.get("shape") or kinds["list(shape)"])


def subtype_fields(op: OpDef, tensor_type: str) -> list[str]:
    """A new handle's subtypes take their element types from the op's type attributes, in order."""
    attributes = [attr.name for attr in op.attr if attr.type in ("type", "list(type)")]
    fields = []
    subtypes = bracketed("".join(bracketed(tensor_type)))
    for subtype, attribute in zip(subtypes, attributes, strict=False):
        shape = f' shape_attr: "{shape_attribute(op)}"' if sizes_of(subtype) else ""
        fields.append(f'result_subtype {{ type_attr: "{attribute}"{shape} }}')
    return fields


def fields_for(op: OpDef, types: list[str]) -> list[str]:
    shapes = [sizes_of(tensor_type) for tensor_type in types]
    if all(shape is None for shape in shapes):
        return []
    if all(shape == MARKED_SIZES for shape in shapes):
        return [f'result_shape_attr: "{shape_attribute(op)}"']
    while len(shapes) > 1 and shapes[-1] == shapes[-2]:
        shapes.pop()
    if any(size in MARKED_SIZES for shape in shapes for size in shape or []):
        return []
    subtypes = [] if op.input_arg else subtype_fields(op, types[0])
    return [f"result_shape {shape_text(shape)}" for shape in shapes] + subtypes


def result_fields(op: OpDef) -> list[str]:
    """What is known of the results with inputs of unknown shape, if no attribute changes it."""
    if not op.output_arg or op.name in SHAPED_BY_HAND or op.name.startswith(UNPROBED):
        return []
    types = imported_types(one_node_graph(op))
    fields = fields_for(op, types) if types else []
    if fields and op.input_arg:
        for graph in varied_graphs(op):
            types = imported_types(graph)
            if types and fields_for(op, types) != fields:
                return []
    return fields


def without_prose(op: OpDef) -> OpDef:
    op.ClearField("summary")
    for part in (op, *op.input_arg, *op.output_arg, *op.attr):
        part.ClearField("description")
    return op


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    table = parser.parse_args().table
    dialect = declared_dialect_ops()
    lines = []
    for op in registered_ops():
        if op.name in UNDECLARED_OPS:
            dialect[op.name] = undeclared_dialect_op(op)
        fields = [f"def {{ {text_format.MessageToString(without_prose(op), as_one_line=True)} }}"]
        if op.name in dialect:
            fields += dialect_fields(dialect[op.name])
        lines.append(" ".join(fields + result_fields(op)) + "\n")
    table.write_text("".join(lines))


if __name__ == "__main__":
    main()
