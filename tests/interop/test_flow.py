"""Functionalized and flat modules verify in TensorFlow, and their exports compute the same."""

from flow_models import BUILDERS, FEEDS, build_v1, random_effects, random_nest, v1
from harness import InteropTest, all_nodes, graphferry, np, read_graph, run_graph, tf
from program_paths import run_passes

V1_OPS = {"Switch", "Merge", "Enter", "Exit", "NextIteration", "LoopCond", "ControlTrigger"}


def fetch_each_alone(graph, outputs, optimize=False):
    """For each feed and output, its value and the effects that ran."""
    config = v1.ConfigProto()
    # Grappler loses values from nested conditionals on one predicate.
    config.graph_options.rewrite_options.disable_meta_optimizer = not optimize
    with tf.Graph().as_default(), v1.Session(config=config) as session:
        tf.import_graph_def(graph, name="")
        for feed in FEEDS:
            for output in outputs:
                session.run("ran/Assign")
                value = session.run(output, {f"{name}:0": feed[name] for name in feed})
                yield value.tolist(), session.run("bits:0")


class FlowTest(InteropTest):
    def imported(self, graph, *options):
        return graphferry("import", self.save(graph), *options).stdout

    def exported(self, text):
        (self.scratch / "module.mlir").write_text(text)
        graphferry("export", self.scratch / "module.mlir", "-o", self.scratch / "back.pb")
        return read_graph(self.scratch / "back.pb")

    def assert_computes(self, actual, expected, outputs, feeds=FEEDS):
        for feed in feeds:
            known = {name: feed[name] for name in feed if name in {n.name for n in actual.node}}
            self.assert_same_values(
                run_graph(actual, known, outputs), run_graph(expected, feed, outputs), 1e-6
            )

    def check_each_model(self, *options, cut=False, pipeline=None, builders=BUILDERS):
        for build in builders:
            with self.subTest(build.__name__):
                graph, outputs = build_v1(build)
                cutting = ["--inputs", "x,n,p", "--outputs", ",".join(outputs)] if cut else []
                text = self.imported(graph, *options, *cutting)
                self.assertEqual("tf_executor" in text, "--flat" not in options)
                printed = run_passes(text, pipeline or "")
                back = self.exported(printed if pipeline else text)
                self.assertFalse({n.op.removeprefix("Ref") for n in all_nodes(back)} & V1_OPS)
                self.assert_computes(back, graph, outputs)


class Functionalizing(FlowTest):
    def test_whole_graphs(self):
        self.check_each_model("--functionalize")

    def test_flat(self):
        self.check_each_model("--flat", "--infer-shapes", cut=True)

    def test_random_nests(self):
        builders = [random_nest(seed) for seed in range(8)]
        self.check_each_model("--functionalize", builders=builders)
        self.check_each_model("--flat", "--infer-shapes", cut=True, builders=builders)

    def test_fetching_one_merge_runs_no_other_effect(self):
        def build(x, _, p):
            count = v1.Variable(0.0, name="count", use_resource=True)
            return [*v1.cond(p, lambda: (x + 1.0, count.assign_add(1.0)), lambda: (x, 0.0))]

        graph, outputs = build_v1(build)
        back = self.exported(self.imported(graph, "--functionalize"))
        # The variable is not initialized, so touching it would fail.
        self.assert_computes(back, graph, outputs[:1])

    def test_merges_that_share_nodes_keep_their_own_effects(self):
        for seed in range(10):
            with self.subTest(seed):
                graph, outputs = build_v1(random_effects(seed))
                back = self.exported(self.imported(graph, "--functionalize"))
                runs = [list(fetch_each_alone(either, outputs)) for either in [back, graph]]
                for ours, theirs in zip(*runs, strict=True):
                    self.assertEqual(ours[1], theirs[1])
                    np.testing.assert_allclose(ours[0], theirs[0], atol=1e-5)

    def test_the_index_of_a_merge_runs_its_effects(self):
        def build(x, _, p):
            ran = v1.Variable(0.0, name="ran", use_resource=True)
            tf.identity(ran, name="bits")
            no, yes = tf.raw_ops.Switch(data=x[0], pred=p)
            with tf.control_dependencies([ran.assign_add(yes, read_value=False)]):
                yes = tf.identity(yes)
            return [-tf.raw_ops.Merge(inputs=[no, yes])[1]]

        graph, outputs = build_v1(build)
        back = self.exported(self.imported(graph, "--functionalize"))
        runs = [list(fetch_each_alone(either, outputs, optimize=True)) for either in [back, graph]]
        self.assertEqual(*runs)

    def test_a_branch_that_never_merges(self):
        graph, outputs = build_v1(lambda x, _, p: [-tf.raw_ops.Switch(data=x, pred=p)[1]])
        back = self.exported(self.imported(graph, "--functionalize"))
        self.assert_computes(back, graph, outputs, FEEDS[:1])
        for either in graph, back:
            with self.assertRaises(tf.errors.InvalidArgumentError):
                run_graph(either, FEEDS[1], outputs)

    def test_flat_results_wait_for_checks(self):
        def build(x, n, _):
            with tf.control_dependencies([v1.assert_positive(n)]):
                return [tf.identity(x, "y")]

        graph, outputs = build_v1(build)
        back = self.exported(self.imported(graph, "--flat"))
        self.assert_computes(back, graph, outputs, FEEDS[1:])
        with self.assertRaises(tf.errors.InvalidArgumentError):
            run_graph(back, FEEDS[0], outputs)


class Pipelines(FlowTest):
    # Only the flat form protects the reads of a ref from TensorFlow's passes.
    builders = tuple(build for build in BUILDERS if not build.__name__.startswith("ref_"))

    def check_pipeline(self, pipeline, option):
        self.check_each_model(option, cut=True, pipeline=pipeline, builders=self.builders)

    def test_standard_pipeline(self):
        self.check_pipeline("tf-standard-pipeline", "--functionalize")

    def test_regions(self):
        self.check_pipeline("tf-standard-pipeline,tf-functional-control-flow-to-regions", "--flat")

    def test_islands_of_several_ops(self):
        self.check_pipeline("func.func(tf-functional-to-executor-conversion)", "--flat")

    def test_calls_in_regions_in_islands(self):
        to_islands = "func.func(tf-functional-to-executor-conversion)"
        self.check_pipeline(f"tf-functional-control-flow-to-regions,{to_islands}", "--flat")

    def placed(self, **attributes):
        """y = x * 2 + 1 on the CPU, with the attributes on its Mul."""
        with tf.Graph().as_default() as graph:
            x, two = v1.placeholder(tf.float32, [3], "x"), tf.constant(2.0)
            with tf.device("/device:CPU:0"):
                tf.add(tf.multiply(x, two, "mul"), 1.0, "y")
        graph = graph.as_graph_def()
        for key, value in attributes.items():
            next(node for node in graph.node if node.name == "mul").attr[key].CopyFrom(value)
        return graph

    def through(self, graph, text, pipeline):
        back = self.exported(run_passes(text, pipeline))
        self.assert_computes(back, graph, ["y"], [{"x": np.float32([1, 2, 3])}])
        return back

    def test_compile_and_replicate_attributes(self):
        pipeline = "func.func(tf-canonicalize-compile-and-replicate-attributes)"
        for attributes, expected in [
            ({"_XlaMustCompile": v1.AttrValue(b=True)}, {"_xla_compile_device_type": b"CPU"}),
            ({"_tpu_replicate": v1.AttrValue(s=b"c")}, {"_replication_info": b"c"}),
        ]:
            text = self.imported(self.placed(**attributes), "--flat")
            back = self.exported(run_passes(text, pipeline))
            mul = next(node for node in back.node if node.name == "mul")
            self.assertEqual({key: mul.attr[key].s for key in expected}, expected)
            self.assert_computes(back, self.placed(), ["y"], [{"x": np.float32([1, 2, 3])}])

    def test_aliasing_does_not_trouble_tensorflow(self):
        text = """
        func.func @main(%x: tensor<3xf32> {tf.aliasing_output = 0 : i64}) -> tensor<3xf32>
            attributes {tf.entry_function = {inputs = "x", outputs = "y"}} {
          %y = call @step(%x) : (tensor<3xf32>) -> tensor<3xf32>
          return %y : tensor<3xf32>
        }
        func.func private @step(%x: tensor<3xf32> {tf.aliasing_output = 0 : i64}) -> tensor<3xf32> {
          %one = arith.constant dense<1.0> : tensor<3xf32>
          %twice = "tf.AddV2"(%x, %x) : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
          %y = "tf.AddV2"(%twice, %one) : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
          return %y : tensor<3xf32>
        }"""
        back = self.through(self.placed(), text, "")
        self.assertIn("tf.aliasing_output = 0 : i64", run_passes(self.imported(back, "--flat")))

    def test_constants_follow_their_users(self):
        graph = self.placed()
        back = self.through(graph, self.imported(graph, "--flat"), "constant-op-device-assignment")
        self.assertEqual({n.device for n in back.node if n.op == "Const"}, {"/device:CPU:0"})

    def test_launch_is_lowered_as_tensorflow_does(self):
        text = """
        func.func @main(%x: tensor<3xf32>) -> tensor<3xf32>
            attributes {tf.entry_function = {inputs = "x", outputs = "y"}} {
          %y = "tf_device.launch"() ({
            %0 = "tf.AddV2"(%x, %x) : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
            %1 = "tf.Const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
            %2 = "tf.AddV2"(%0, %1) : (tensor<3xf32>, tensor<f32>) -> tensor<3xf32>
            tf_device.return %2 : tensor<3xf32>
          }) {device = "/device:CPU:0"} : () -> tensor<3xf32>
          return %y : tensor<3xf32>
        }"""
        pipeline, graph = "func.func(tf-launch-to-device-attribute)", self.placed()
        for passes in pipeline, "":
            back = self.through(graph, text, passes)
            self.assertEqual({n.device for n in back.node if n.name != "x"}, {"/device:CPU:0"})
        self.through(graph, self.imported(graph, "--flat"), pipeline)
