"""Runs every graph with v1 control flow in a folder against its structured exports.

Usage, with TensorFlow's Python and after `make`: flow_corpus.py FOLDER
"""

import sys
import tempfile
from pathlib import Path

from harness import all_nodes, graphferry, np, read_graph, tensor_name, tf
from run_in_release import read
from test_flow import V1_OPS, run_passes

INITIALIZERS = ("Assign", "AssignVariableOp")


def make_feeds(graph):
    """Small values, under which most graphs run: one for each unknown size."""
    random, feeds = np.random.default_rng(0), {}
    for node in graph.node:
        if node.op in ("Placeholder", "PlaceholderV2"):
            dtype = tf.as_dtype(node.attr["dtype"].type)
            shape = [d.size if d.size >= 0 else 2 for d in node.attr["shape"].shape.dim]
            values = random.uniform(0.5, 1, shape) if dtype.is_floating else np.ones(shape)
            if dtype.is_integer and len(shape) > 1:
                # Normalizing a batch of equal tokens would blow up the rounding of each kernel.
                values = random.integers(0, 3, shape)
            feeds[node.name] = values.astype(str if dtype == tf.string else dtype.as_numpy_dtype)
    return feeds


def make_runnable(graph):
    """Seeds the random ops, and drops shape hints that TensorFlow may no longer agree with."""
    for index, node in enumerate(graph.node):
        node.attr.pop("_output_shapes", None)
        if "seed2" in node.attr or node.op in ("RandomUniform", "TruncatedNormal"):
            node.attr["seed"].i, node.attr["seed2"].i = 1, index


def evaluate(graph, feeds, fetches, first):
    """One run, since a random op gives other values the more often it has run."""
    present = {node.name for node in graph.node}
    fed = {tensor_name(name): value for name, value in feeds.items() if name in present}
    config = tf.compat.v1.ConfigProto(allow_soft_placement=True)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Graph().as_default(), tf.compat.v1.Session(config=config) as session:
        tf.import_graph_def(graph, name="")
        session.run(first, fed)
        return session.run({name: tensor_name(name) for name in fetches}, fed)


def choose_fetches(graph, kept):
    """A few of the Exits and Merges that can be fetched, up to the last."""
    names = [n.name for n in graph.node if n.op in ("Exit", "Merge") and n.name in kept]
    return names[:: -max(1, len(names) // 6)]


def differences(actual, expected):
    return [
        name
        for name, value in expected.items()
        if not np.allclose(actual[name], value, 1e-4, 1e-5, equal_nan=True)
    ]


def check(graph, scratch):
    source, module, back = scratch / "in.pb", scratch / "module.mlir", scratch / "back.pb"

    def round_trip(*options):
        graphferry("import", source, "-o", module, *options)
        graphferry("export", module, "-o", back)
        return read_graph(back)

    def verifies():
        try:
            run_passes(module.read_text())
        except tf.errors.OpError:
            return False
        return True

    make_runnable(graph)
    source.write_bytes(graph.SerializeToString())
    structured = round_trip("--functionalize")
    if not verifies():
        return "FAILS to verify once functionalized"
    kept = {node.name for node in structured.node}
    first = [
        node.name
        for node in graph.node
        if node.op in INITIALIZERS and node.name == f"{node.input[0]}/Assign" and node.name in kept
    ]
    feeds, fetches = make_feeds(graph), choose_fetches(graph, kept)
    try:
        expected = evaluate(graph, feeds, fetches, first)
    except (tf.errors.OpError, ValueError):
        expected = {}
    if expected and (wrong := differences(evaluate(structured, feeds, expected, first), expected)):
        return f"FAILS to compute {wrong} once functionalized"
    round_trip("--flat")
    if not verifies():
        return "FAILS to verify when flat"
    if expected:
        # Initializers come first in the file, and so in the flat function.
        targets = ["--control-outputs", ",".join(first)] if first else []
        flat = round_trip("--flat", "--infer-shapes", "--outputs", ",".join(expected), *targets)
        if wrong := differences(evaluate(flat, feeds, expected, []), expected):
            return f"FAILS to compute {wrong} when flat"
    return f"verifies; {len(expected)} of {len(fetches)} tensors run and are equal"


def main(folder):
    failures = 0
    for path in sorted(Path(folder).rglob("*.pb*")):
        if path.suffix == ".gz" or b"Switch" not in path.read_bytes():
            continue
        graph = read(str(path))
        if not {node.op for node in all_nodes(graph)} & V1_OPS:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            try:
                outcome = check(graph, Path(scratch))
            except AssertionError as refusal:
                verdict = "refused" if "exited 2:" in str(refusal) else "FAILS"
                outcome = f"{verdict}: {str(refusal).rpartition('error: ')[2].strip()}"
        failures += outcome.startswith("FAILS")
        print(f"{path.name}: {outcome}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
