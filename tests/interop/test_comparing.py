"""diff and the normal form, on graphs that TensorFlow makes and runs."""

from harness import InteropTest, graphferry, np, read_graph, run_graph, tf

DTYPES = [
    "float16",
    "bfloat16",
    "float32",
    "float64",
    "complex64",
    "complex128",
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]


def traced(scale):
    """A loop around a branch around a call, with its gradient. Each trace has new counters."""

    @tf.function
    def step(y):
        return tf.nn.leaky_relu(y * scale)

    @tf.function
    def model(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            _, y = tf.while_loop(
                lambda i, y: i < 3,
                lambda i, y: (i + 1, tf.cond(i > 0, lambda: step(y), lambda: y)),
                [0, x],
            )
        return tf.identity(y + tape.gradient(y, x), name="y")

    return model.get_concrete_function(tf.TensorSpec([2], name="x")).graph.as_graph_def()


class ComparingTest(InteropTest):
    def canonical(self, graph_def, name):
        out = self.scratch / f"canonical-{name}"
        graphferry("convert", "--canonical", self.save(graph_def, name), "-o", out)
        return out

    def test_two_traces_are_equal(self):
        first, second = traced(2.0), traced(2.0)
        paths = self.save(first, "a.pb"), self.save(second, "b.pb")
        graphferry("diff", *paths)
        graphferry("diff", "--exact", *paths, status=1)
        self.assertEqual(
            self.canonical(first, "a.pb").read_bytes(), self.canonical(second, "b.pb").read_bytes()
        )

    def test_a_change_in_a_function_is_found(self):
        paths = self.save(traced(2.0), "a.pb"), self.save(traced(3.0), "b.pb")
        self.assertIn("node mul/y (Const)", graphferry("diff", *paths, status=1).stdout)

    def test_the_normal_form_computes_the_same(self):
        original = traced(2.0)
        normal = read_graph(self.canonical(original, "a.pb"))
        feeds = {"x": [1.5, -2.0]}
        self.assert_same_values(run_graph(normal, feeds, ["y"]), run_graph(original, feeds, ["y"]))

    def test_the_normal_form_keeps_every_tensor(self):
        patterns = [
            [],
            [1],
            [0, 0, 0],
            [1, 0] + [1] * 200,
            list(range(100)),
            [*range(70), *[0] * 30],
        ]
        with tf.Graph().as_default() as graph:
            for pattern in patterns:
                tf.constant([str(number) for number in pattern], tf.string)
                for name in DTYPES:
                    tf.constant(np.array(pattern).astype(tf.as_dtype(name).as_numpy_dtype))
        original = graph.as_graph_def()
        normal = read_graph(self.canonical(original, "a.pb"))
        names = [node.name for node in original.node]
        self.assert_same_values(run_graph(normal, {}, names), run_graph(original, {}, names))
