"""Stores the graph of shape_cases.py and TensorFlow's shapes, for tests/unit/shape_rules_test.c.

A line of the answers has a node, a port, the shape in a run, and the shape that TensorFlow's
importer infers when the inputs declare all sizes, all but the first, only their rank, or nothing.
"-" stands for the last four in cases that TensorFlow infers wrongly, and in control flow.
"""

import gzip
import itertools
import sys
from pathlib import Path
from typing import Any

import shape_cases
from harness import tf
from tensorflow.python import _pywrap_mlir
from test_shapes import build, local_locations, result_types, sizes_of, ways_to_hide


def label(sizes: list[int | None] | None) -> str:
    if sizes is None:
        return "[*]"
    return f"[{','.join('?' if size is None else str(size) for size in sizes)}]"


def shapes_in_a_run(graph_def: Any, feeds: dict[str, Any]) -> dict[str, str]:
    config = tf.compat.v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Graph().as_default() as graph, tf.compat.v1.Session(config=config) as session:
        tf.import_graph_def(graph_def, name="")
        shapes = {
            tensor.name: tf.raw_ops.Shape(input=tensor)
            for op in graph.get_operations()
            # The last output of a batch norm is left unset.
            for tensor in op.outputs[: 5 if "BatchNorm" in op.type else None]
            if op.type != "Const" and tensor.dtype not in (tf.variant, tf.resource)
        }
        return {name: label(list(sizes)) for name, sizes in session.run(shapes, feeds).items()}


def inferred_shapes(graph_def: Any) -> dict[str, str]:
    module = _pywrap_mlir.ImportGraphDef(graph_def.SerializeToString(), b"", True)
    return {
        f"{name}:{port}": label(sizes_of(tensor_type))
        for name, types in result_types(local_locations(module)).items()
        for port, tensor_type in enumerate(types)
    }


def store(folder: Path) -> None:
    hides = [hide for _, hide in itertools.islice(ways_to_hide(), 4)]
    cases = shape_cases.SINGLE_OPS + shape_cases.MISJUDGED_OPS + shape_cases.CONTROL_FLOW
    graph_def, feeds, _ = build(cases, hides[0])
    actual = shapes_in_a_run(graph_def, feeds)
    inferred = [inferred_shapes(build(shape_cases.SINGLE_OPS, hide)[0]) for hide in hides]
    lines = [
        " ".join([*name.split(":"), *(column.get(name, "-") for column in (actual, *inferred))])
        for name in actual
    ]
    folder.mkdir(exist_ok=True)
    for name, content in (
        ("cases.pb.gz", graph_def.SerializeToString(deterministic=True)),
        ("answers.txt.gz", "\n".join(lines).encode() + b"\n"),
    ):
        (folder / name).write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    store(Path(sys.argv[1]))
