"""What the tests against real TensorFlow share. `make interop` runs them."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
import numpy as np
import tensorflow as tf

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("GRAPHFERRY_BIN", ROOT / "build"))


def graphferry(*arguments, status=0, program="graphferry"):
    """Runs the program, requires the exit status, and gives the finished process."""
    done = subprocess.run([BIN / program, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode != status:
        raise AssertionError(f"{program} {arguments} exited {done.returncode}:\n{done.stderr}")
    return done


def read_graph(path):
    return tf.compat.v1.GraphDef.FromString(Path(path).read_bytes())


def all_nodes(graph_def):
    return [*graph_def.node, *(node for f in graph_def.library.function for node in f.node_def)]


def tensor_name(name):
    return name if ":" in name else f"{name}:0"


def run_graph(graph_def, feeds, fetches, first=()):
    """The values of `fetches` in a Session, after running the nodes in `first`."""
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(graph_def, name="")
        session.run(list(first))
        return session.run(
            [tensor_name(name) for name in fetches],
            {tensor_name(name): value for name, value in feeds.items()},
        )


class InteropTest(unittest.TestCase):
    """Gives each test a scratch folder."""

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def save(self, graph_def, name="graph.pb"):
        path = self.scratch / name
        path.write_bytes(graph_def.SerializeToString(deterministic=True))
        return path

    def assert_same_values(self, actual, expected, tolerance=0.0):
        self.assertEqual(len(actual), len(expected))
        for got, wanted in zip(actual, expected, strict=True):
            got, wanted = np.asarray(got), np.asarray(wanted)
            if tolerance and wanted.dtype.kind in "fc":
                np.testing.assert_allclose(got, wanted, tolerance, tolerance, strict=True)
            else:
                np.testing.assert_array_equal(got, wanted, strict=True)
