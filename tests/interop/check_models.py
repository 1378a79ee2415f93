"""Holds every SavedModel and MetaGraph under a folder against TensorFlow.

Usage: check_models.py FOLDER, with a Python that has TensorFlow.

Each signature is frozen and run on seeded inputs. A model without signatures is cut at a sample
of its tensors instead. A refusal counts only if TensorFlow bears out its reason.
"""

import contextlib
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from harness import InteropTest, tf
from loaded_model import frozen_graphs, load, meta_graphs, run_frozen

SAMPLED_TENSORS = 6
BATCH = 2


@dataclass
class Request:
    """What to freeze. The maps go from names in the frozen graph to tensors of the model."""

    options: list[str]
    inputs: dict[str, str]
    outputs: dict[str, str]


def node_name(key: str) -> str:
    return re.sub(r"[^A-Za-z0-9_./>-]", ".", key)


def bare_graph(meta: Any) -> Any:
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(meta.graph_def, name="")
    return graph


def sampled_tensors(graph: Any) -> list[str]:
    """Numeric results of the model proper, evenly spread."""
    machinery = re.compile(r"save|gradients|initial|assign|cond/(?!merge)|while/(?!exit)", re.I)
    names = [
        tensor.name
        for op in graph.get_operations()
        if op.inputs and not machinery.search(op.name) and "Apply" not in op.type
        for tensor in op.outputs[:1]
        if tensor.dtype.is_floating or tensor.dtype.is_integer
    ]
    return names[:: -max(1, len(names) // SAMPLED_TENSORS)][:SAMPLED_TENSORS]


def requests(meta: Any, graph: Any) -> Iterator[Request]:
    signatures = {k: v for k, v in meta.signature_def.items() if not k.startswith("__saved_model")}
    for name, signature in sorted(signatures.items()):
        inputs = {node_name(key): info.name for key, info in signature.inputs.items()}
        outputs = {
            node_name(key) + "_1" * (node_name(key) in inputs): info.name
            for key, info in signature.outputs.items()
        }
        yield Request([f"--signature={name}"], inputs, outputs)
    if not signatures:
        fed = [op.outputs[0] for op in graph.get_operations() if op.type == "Placeholder"]
        inputs = {tensor.name: tensor.name for tensor in fed}
        for name in sampled_tensors(graph):
            yield Request([f"--outputs={name}"], inputs, {name: name})


def make_input(tensor: Any, declared: dict[str, Any], guess: list[int], random: Any) -> Any:
    """`guess` is the shape of a tensor that tells none."""
    shape = (
        tensor.shape if tensor.shape.rank is not None else declared.get(tensor.name, tensor.shape)
    )
    known = shape.rank or tensor.shape.rank == 0
    sizes = [BATCH if size is None else size for size in shape] if known else guess
    if tensor.dtype != tf.string:
        return random.uniform(0, 3, sizes).astype(tensor.dtype.as_numpy_dtype)
    feature = tf.train.Feature(float_list=tf.train.FloatList(value=[1.5]))
    example = tf.train.Example(features=tf.train.Features(feature={"x": feature, "x2": feature}))
    return np.full(sizes, example.SerializeToString(), dtype=object)


def variable_value(path: Path, meta: Any, name: str) -> Any:
    with load(path, meta) as session, session.graph.as_default():
        source = session.graph.get_operation_by_name(name)
        if source.type != "VarHandleOp":
            return session.run(source.outputs[0])
        read = tf.raw_ops.ReadVariableOp(resource=source.outputs[0], dtype=source.get_attr("dtype"))
        return session.run(read)


def true_reason(path: Path, meta: Any, message: str) -> str | None:
    """The kind of the refusal, if it is borne out."""
    index = path / "variables/variables.index" if path.is_dir() else path.with_suffix(".index")
    nodes = [
        *meta.graph_def.node,
        *(n for f in meta.graph_def.library.function for n in f.node_def),
    ]
    ops = {node.op for node in nodes}
    if "checkpoint is missing" in message and not index.exists():
        return "no checkpoint"
    writer = re.search(r"\((\w*(?:Assign|Apply|Scatter)\w*)\): variable .* writes it", message)
    if writer and writer[1] in ops:
        return "writes a variable"
    named = re.search(r"variable '(.*?)' cannot be frozen", message)
    if named and "not constant" in message:
        first, second = (variable_value(path, meta, named[1]) for _ in range(2))
        return None if np.array_equal(first, second) else "a variable differs at each load"
    if named and "it has no value" in message:
        if not index.exists():
            return "no checkpoint"
        try:
            variable_value(path, meta, named[1])
        except tf.errors.OpError:
            return "a variable has no value"
    return None


def run_original(path: Path, meta: Any, graph: Any, request: Request, feeds: dict[str, Any]) -> Any:
    try:
        session = load(path, meta)
    except (ValueError, tf.errors.NotFoundError):
        session = tf.compat.v1.Session(graph=graph)  # Enough for outputs that use no variable.
    fed = {request.inputs[key]: value for key, value in feeds.items()}
    return session.run(list(request.outputs.values()), fed)


def sample_run(path: Path, meta: Any, graph: Any, request: Request) -> tuple[Any, Any] | None:
    """Inputs that the original takes, and its outputs for them."""
    declared = {
        info.name: tf.TensorShape(info.tensor_shape)
        for signature in meta.signature_def.values()
        for info in signature.inputs.values()
    }
    random = np.random.default_rng(0)
    for guess in ([BATCH], []):
        feeds = {
            key: make_input(graph.as_graph_element(name), declared, guess, random)
            for key, name in request.inputs.items()
        }
        with contextlib.suppress(tf.errors.OpError):
            return feeds, run_original(path, meta, graph, request, feeds)
    return None


def judge(path: Path, meta: Any, graph: Any, request: Request, scratch: Path) -> str:
    tags = ",".join(meta.meta_info_def.tags)
    try:
        frozen = frozen_graphs(path, request.options + [f"--tags={tags}"] * bool(tags), scratch)
    except AssertionError as refusal:
        reason = true_reason(path, meta, str(refusal))
        return f"refused: {reason}" if reason else f"FAILED: {refusal}"
    for graph_def in frozen:
        if any(re.match("Variable(V2)?$|VarHandleOp", node.op) for node in graph_def.node):
            return "FAILED: a variable is left"
    sample = sample_run(path, meta, graph, request)
    if not sample:
        return "frozen, but TensorFlow cannot run the original"
    feeds, expected = sample
    try:
        for graph_def in frozen:
            actual = run_frozen(graph_def, feeds, list(request.outputs))
            InteropTest().assert_same_values(actual, expected, 1e-5)
    except (AssertionError, ValueError, tf.errors.OpError) as difference:
        return f"FAILED: {difference}"
    return "agrees"


def main(folder: Path, scratch: Path) -> int:
    paths = [found.parent for found in folder.rglob("saved_model.pb")] + [*folder.rglob("*.meta")]
    cuts: Counter[str] = Counter()
    models: Counter[str] = Counter()
    for path in sorted(paths):
        verdicts = set()
        for meta in meta_graphs(path):
            graph = bare_graph(meta)
            for request in requests(meta, graph):
                verdict = judge(path, meta, graph, request, scratch)
                if verdict != "agrees":
                    print(path.relative_to(folder), *request.options, verdict)
                verdict = "FAILED" if verdict.startswith("FAILED") else verdict
                verdicts.add(verdict)
                cuts[verdict] += 1
        models["; ".join(sorted(verdicts)) or "nothing to freeze"] += 1
    for title, counts in (("signatures and cuts", cuts), ("models", models)):
        print(f"{counts.total()} {title}:")
        for verdict, count in counts.most_common():
            print(f"{count:5} {verdict}")
    return 1 if cuts["FAILED"] or not cuts else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    tf.get_logger().setLevel("ERROR")
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(sys.argv[1]), Path(temporary)))
