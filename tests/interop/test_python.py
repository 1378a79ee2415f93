"""The package in one process with TensorFlow, though each has an MLIR and a protobuf of its own."""

import os
import subprocess
import sys
import unittest

PROGRAM = """
function = tf.function(lambda x: tf.nn.relu(x * tf.constant([1.0, -2.0]) + (tf.ones(2) + 1)))
traced = function.get_concrete_function(tf.TensorSpec([2])).graph
graph = graphferry.load(traced.as_graph_def())
assert tf.compat.v1.GraphDef.FromString(graph.to_bytes()) == traced.as_graph_def()
assert graphferry.diff(traced, graph.to_mlir()) == []
assert "tf.Relu" in tf.mlir.experimental.convert_graph_def(traced.as_graph_def(), "")

fed = {"input_types": [tf.float32], "input_shapes": [tf.TensorShape([2])]}
small = graph.cut(inputs="x", outputs="Identity", **fed)
assert "linalg" in small.lower()
optimized = tf.compat.v1.GraphDef.FromString(small.optimize().to_bytes())
run = tf.function(lambda x: tf.import_graph_def(optimized, {"x": x}, ["Identity:0"]))
(y,) = run(tf.constant([3.0, 4.0]))
assert y.numpy().tolist() == [5, 0]
"""


class BesideTensorFlow(unittest.TestCase):
    def test_either_order_of_import(self):
        environment = {**os.environ, "PYTHONPATH": os.environ["GRAPHFERRY_BIN"] + "/python"}
        for imports in ["graphferry, tensorflow as tf", "tensorflow as tf, graphferry"]:
            command = [sys.executable, "-c", f"import {imports}\n{PROGRAM}"]
            done = subprocess.run(command, env=environment, capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, done.stderr)
