"""--optimize keeps what a graph computes, and the state that it leaves."""

import collections
import itertools

import optimize_cases
from harness import InteropTest, all_nodes, graphferry, np, read_graph, tf
from program_paths import CUT, Frozen, Path, ProgramTest, ThroughMlir, observe, seeds
from random_programs import FEEDS


def run_as_written(graph_def, feeds, fetches):
    config = tf.compat.v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    for node in all_nodes(graph_def):  # Grappler would run on each call, and drop `x + 0.0`.
        if "PartitionedCall" in node.op:
            node.attr["config_proto"].s = config.SerializeToString()
    names = {f"{node.name}:0" for node in graph_def.node}
    feeds = [{name: value for name, value in feed.items() if name in names} for feed in feeds]
    with tf.Graph().as_default(), tf.compat.v1.Session(config=config) as session:
        tf.import_graph_def(graph_def, name="")
        return [session.run(fetches, feed) for feed in feeds]


class WithFixedInputs(Path):
    """`p` and `n` are constants, so that most predicates are known."""

    def fixed(self, program):
        graph_def = tf.compat.v1.GraphDef()
        graph_def.CopyFrom(program.graph_def)
        for node in graph_def.node:
            if node.name in ("p", "n"):
                node.op = "Const"
                del node.attr["shape"]
                value = FEEDS[program.seed % len(FEEDS)][node.name]
                node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(value))
        for node in graph_def.node:  # They get other names, and so are not fed.
            node.name = f"fixed_{node.name}" if node.name in ("p", "n") else node.name
            node.input[:] = [
                edge[:-1] + "fixed_" + edge[-1] if edge.lstrip("^") in ("p", "n") else edge
                for edge in node.input
            ]
            node.attr.pop("_class", None)
        return graph_def

    def source(self, program, folder):
        (folder / "in.pb").write_bytes(self.fixed(program).SerializeToString())
        return folder / "in.pb"

    def expected(self, program, grappler=False):
        return observe(program, self.fixed(program), self.fetches, grappler=grappler)


class RandomPrograms(ProgramTest):
    def test_programs_with_state(self):
        self.check(
            Path("--optimize", *CUT),
            WithFixedInputs("--optimize", "--outputs", "early,y"),
            Path("--functionalize", "--optimize", *CUT),
            ThroughMlir("--flat", "--optimize"),
            Frozen("--optimize"),
        )


class Values(InteropTest):
    def optimized(self, graph_def, *options):
        graphferry(
            "convert", self.save(graph_def), "--optimize", *options, "-o", self.scratch / "o.pb"
        )
        return read_graph(self.scratch / "o.pb")

    def assert_same_specials(self, actual, expected, tolerance):
        self.assert_same_values(actual, expected, tolerance)
        for ours, theirs in zip(actual, expected, strict=True):
            zeros = (theirs == 0) & (ours == 0)
            np.testing.assert_array_equal(np.signbit(ours[zeros]), np.signbit(theirs[zeros]))

    def test_random_expressions_keep_every_bit(self):
        for seed in seeds():
            with self.subTest(seed=seed):
                graph_def, feeds, fetches = optimize_cases.Expressions(seed).build()
                options = [["--outputs", ",".join(fetches)], ["--infer-shapes"]][seed % 2]
                actual = run_as_written(self.optimized(graph_def, *options), feeds, fetches)
                for ours, theirs in zip(
                    actual, run_as_written(graph_def, feeds, fetches), strict=True
                ):
                    self.assert_same_specials(ours, theirs, 0)

    def test_layers_fold_as_far_as_only_rounding_changes(self):
        for name, (function, shape, left) in optimize_cases.LAYERS.items():
            with self.subTest(name), tf.Graph().as_default() as graph:
                x = tf.compat.v1.placeholder(tf.float32, [None, *shape[1:]], "x")
                tf.identity(function(x), "y")
                result = self.optimized(graph.as_graph_def(), "--outputs", "y")
                ops = collections.Counter(node.op for node in all_nodes(result))
                self.assertEqual(
                    sorted((ops - collections.Counter(Const=99, Placeholder=1)).elements()),
                    sorted(left.split()),
                )
                values = np.random.default_rng(0).normal(size=shape)
                feeds = [{"x:0": values}, {"x:0": np.zeros(shape)}]
                self.assert_same_specials(
                    *(
                        run_as_written(each, feeds, "y:0")
                        for each in (result, graph.as_graph_def())
                    ),
                    1e-4,
                )

    def test_a_dropout_that_keeps_everything_draws_nothing(self):
        def floored(x, keep):  # As up to TensorFlow 1.13.
            noise = tf.random.uniform(tf.shape(x), dtype=x.dtype) + tf.zeros([], x.dtype)
            return x / keep * tf.floor(keep + noise)

        def compared(x, keep):
            return tf.nn.dropout(x, 1 - keep)

        for dropout, dtype in itertools.product([floored, compared], [tf.float32, tf.float16]):
            with self.subTest(dropout.__name__, dtype=dtype), tf.Graph().as_default() as graph:
                x = tf.compat.v1.placeholder(dtype, [None, 500], "x")
                tf.identity(dropout(x, tf.compat.v1.placeholder(dtype, [], "keep")), "y")
                feeds = [{"x:0": np.random.default_rng(0).normal(size=[9, 500]), "keep:0": 1}]
                for keep in 0.99, 1:
                    options = "--outputs", "y", "--set", f"keep={keep}"
                    result = self.optimized(graph.as_graph_def(), *options)
                    self.assertEqual("RandomUniform" in {n.op for n in result.node}, keep < 1)
                expected = run_as_written(graph.as_graph_def(), feeds, "y:0")
                actual = run_as_written(result, [{"x:0": feeds[0]["x:0"]}], "y:0")
                self.assert_same_specials(actual, expected, 0)
