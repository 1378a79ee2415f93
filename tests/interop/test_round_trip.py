"""Exported graphs compute what the originals do."""

import subprocess
import sys

from google.protobuf import text_format
from harness import ROOT, InteropTest, graphferry, np, read_graph, run_graph, tf

v1 = tf.compat.v1
RANDOM = np.random.default_rng(0)
IMAGE = RANDOM.normal(size=(2, 8, 8, 3)).astype("f")


def constant(*shape):
    return tf.constant(RANDOM.normal(size=shape).astype("f"))


def convolution(x):
    x = tf.nn.relu(tf.nn.conv2d(x, constant(3, 3, 3, 16), 1, "SAME") + constant(16))
    return tf.reduce_mean(tf.nn.max_pool2d(x, 2, 2, "VALID"), [1, 2]) @ constant(16, 4)


def loop(x):
    def body(i, total):
        return i + 1, tf.cond(i % 2 > 0, lambda: total * 0.5, lambda: tf.tanh(total) + x)

    return tf.while_loop(lambda i, _: i < 5, body, [0, x])[1]


def v1_loop(x):
    v1.disable_control_flow_v2()
    try:
        return loop(x)
    finally:
        v1.enable_control_flow_v2()


def calls(x):
    from tensorflow.python.framework import function

    @function.Defun(tf.float32)
    def legacy(value):
        return tf.sin(value), tf.cos(value)

    inner = tf.function(lambda value: tf.split(value, 2)[1] * 3, autograph=False)
    outer = tf.function(lambda value: inner(value) + inner(-value) ** 2, autograph=False)
    sine, cosine = legacy(x)
    branches = [lambda: outer(sine), lambda: outer(tf.ensure_shape(cosine, x.shape))]
    return tf.switch_case(tf.size(x) % 5 % 2, branches)


def build(model):
    with tf.Graph().as_default() as graph:
        x = v1.placeholder(tf.float32, IMAGE.shape, name="x")
        inner = tf.identity(tf.abs(x) - 0.5, name="inner")
        with v1.colocate_with(inner):
            tf.identity(model(inner), name="y")
    return graph.as_graph_def(add_shapes=True)


class RoundTrip(InteropTest):
    def exported(self, source, *options, edit=None):
        text = graphferry("import", source, *options).stdout
        (self.scratch / "graph.mlir").write_text(edit(text) if edit else text)
        graphferry("export", self.scratch / "graph.mlir", "-o", self.scratch / "exported.pb")
        return read_graph(self.scratch / "exported.pb")

    def check(self, model, expected_op):
        original = build(model)
        self.assertIn(expected_op, {node.op for node in original.node})
        source = self.save(original)
        expected, inner = run_graph(original, {"x": IMAGE}, ["y", "inner"])

        def strip(text):
            command = ["mlir-opt-22", "--allow-unregistered-dialect", "--strip-debuginfo"]
            return subprocess.check_output(command, input=text, text=True)

        as_imported = self.exported(source)
        self.assertEqual(as_imported, original)
        for graph, feeds in [
            (as_imported, {"x": IMAGE}),
            (self.exported(source, "--inputs=x", "--outputs=y", edit=strip), {"x": IMAGE}),
            (self.exported(source, "--inputs=inner", "--outputs=y"), {"inner": inner}),
            (self.exported(source, "--inputs=inner", "--outputs=y", edit=strip), {"inner": inner}),
        ]:
            self.assert_same_values(run_graph(graph, feeds, ["y"]), [expected])

    def test_convolution(self):
        self.check(convolution, "Conv2D")

    def test_v1_loop(self):
        self.check(v1_loop, "NextIteration")

    def test_v2_loop(self):
        self.check(loop, "StatelessWhile")

    def test_calls(self):
        self.check(calls, "StatelessCase")

    def test_bytecode_that_tensorflow_writes(self):
        for model in (convolution, v1_loop, calls):
            original = build(model)
            text = graphferry("import", self.save(original)).stdout
            tf.mlir.experimental.write_bytecode(str(self.scratch / "theirs.mlirbc"), text)
            graphferry("export", self.scratch / "theirs.mlirbc", "-o", self.scratch / "again.pb")
            self.assertEqual(read_graph(self.scratch / "again.pb"), original)

    def test_edits_show_in_the_export(self):
        source = self.save(build(tf.nn.relu))
        for old, new, expected in [
            ('"tf.Relu"', '"tf.Neg"', 0.5 - abs(IMAGE)),
            ("dense<5.000000e-01>", "dense<2.0>", np.maximum(abs(IMAGE) - 2, 0)),
        ]:
            graph = self.exported(source, edit=lambda text, a=old, b=new: text.replace(a, b))
            self.assert_same_values(run_graph(graph, {"x": IMAGE}, ["y"]), [expected])

    def test_an_edited_batch_size_beats_the_shape_hints(self):
        source = self.save(build(tf.nn.relu))
        graph = self.exported(source, edit=lambda text: text.replace("<2x8x8x3", "<?x8x8x3"))
        expected = np.maximum(abs(IMAGE[:1]) - 0.5, 0)
        self.assert_same_values(run_graph(graph, {"x": IMAGE[:1]}, ["y"]), [expected])

    def test_one_node_of_every_op(self):
        folder = self.scratch / "ops"
        subprocess.run([sys.executable, ROOT / "tools/one_node_graphs.py", folder], check=True)
        sources = sorted(folder.iterdir())
        self.assertEqual(len(sources), (ROOT / "ops/op_table.txt").read_text().count("\n"))
        for source in sources:
            with self.subTest(source.stem):
                self.assertEqual(
                    self.exported(source), text_format.Parse(source.read_text(), v1.GraphDef())
                )
