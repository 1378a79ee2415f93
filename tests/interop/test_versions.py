"""`check`, `--target` and `--repair`, held against real releases."""

import json

from harness import ROOT, InteropTest, graphferry, np, tf
from old_releases import CURRENT, OLD_RELEASES, job, run_in
from program_paths import Path, make_program, seeds
from random_programs import FEEDS
from rewrite_cases import real
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

CASES = ROOT / "testdata/cases"
# Too large, no GraphDef, text with newer fields, or with a fault that only a run meets.
NOT_FOR_LOADING = (
    "const_3gib_splat",
    "leaky_made_in_1_14",
    "lfs_pointer",
    "loop_never_runs",
    "mean_of_uint8",
    "nms_threshold_zero",
    "dilated_depthwise",
    "grouped_convolution",
    "missing_library",
    "savedmodel_as_graphdef",
    "text_unknown_field",
)


def traced(body, *inputs, freeze=False):
    """The GraphDef of `body` for any batch size, its feeds and its fetches."""
    specs = [tf.TensorSpec([None, *x.shape[1:]], x.dtype, f"x{i}") for i, x in enumerate(inputs)]
    function = tf.function(body, autograph=False).get_concrete_function(*specs)
    if freeze:
        function = convert_variables_to_constants_v2(function, lower_control_flow=False)
    feeds = {spec.name: value for spec, value in zip(specs, inputs, strict=True)}
    return function.graph.as_graph_def(add_shapes=True), feeds, [y.name for y in function.outputs]


def network(make, x):
    tf.keras.utils.set_random_seed(1)
    model = make()
    # Fresh moving statistics would shrink every activation of a deep network to nothing.
    for layer in model.layers:
        if isinstance(layer, tf.keras.layers.BatchNormalization):
            layer.momentum = 0.0
    model(x, training=True)
    return traced(lambda x: model(x, training=False), x, freeze=True)


def application(make):
    options = {"weights": None, "classes": 10, "classifier_activation": None}
    return network(lambda: make(input_shape=(64, 64, 3), **options), real(4, 64, 64, 3))


def recurrent():
    layers = tf.keras.layers
    return tf.keras.Sequential(
        [layers.Masking(), layers.LSTM(8, return_sequences=True), layers.GRU(4), layers.Dense(3)]
    )


def attention():
    x = tf.keras.Input((5, 8))
    attended = tf.keras.layers.MultiHeadAttention(2, 4)(x, x)
    return tf.keras.Model(x, tf.keras.layers.LayerNormalization()(x + attended))


def loops_and_calls(x):
    @tf.function(autograph=False)
    def step(value):
        return tf.where(value == 0, 1.0, tf.tanh(value @ tf.ones([3, 3])))

    def body(i, value):
        value = tf.cond(i % 2 > 0, lambda: step(value), lambda: value + 1)
        return i + 1, tf.switch_case(i % 3, [lambda: value, lambda: -value, lambda: value * 2])

    looped = tf.while_loop(lambda i, _: i < 5, body, [0, x], parallel_iterations=2)[1]
    with tf.control_dependencies([tf.debugging.assert_all_finite(looped, "not finite")]):
        return tf.map_fn(lambda row: row * tf.reduce_sum(row), looped), step(x)


def frames_loop():
    """A loop of Enter and Exit nodes, in whose frame a rewrite has to put its constants."""

    def body(i, value, _):
        return i + 1, tf.einsum("ab,bc->ac", value, x), tf.linalg.diag(row)

    tf.compat.v1.disable_control_flow_v2()
    try:
        with tf.Graph().as_default() as graph:
            x = tf.compat.v1.placeholder(tf.float32, name="x")
            row = x[0]
            y = tf.while_loop(lambda i, *_: i < 3, body, [0, x, x])
    finally:
        tf.compat.v1.enable_control_flow_v2()
    return graph.as_graph_def(), {"x": real(2, 2)}, [y[1].name, y[2].name]


def quirks(x):
    """Ops that old releases have, but run in another way."""
    triangle = tf.constant(np.tril(real(3, 3)) + 4 * np.eye(3, dtype=np.float32))
    solved = tf.linalg.triangular_solve(triangle, x)
    return tf.nn.leaky_relu(x, 1.5), tf.truncatediv(x, 0.3), solved


class VersionsTest(InteropTest):
    def retarget(self, path, release, *options, suffix=".pb"):
        result = self.scratch / f"{path.stem}-for-{release}{suffix}"
        graphferry("convert", path, "--target", release, *options, "-o", result)
        return result

    def assert_results(self, names, actual, expected, tolerance):
        for name, got, wanted in zip(names, actual, expected, strict=True):
            with self.subTest(name):
                self.assertNotIsInstance(wanted, str)
                self.assertNotIsInstance(got, str, got)
                self.assert_same_values(got, wanted, tolerance)

    def test_models_of_the_newest_release_compute_the_same_in_older_ones(self):
        models = {
            "mobilenet": application(tf.keras.applications.MobileNetV2),
            "resnet": application(tf.keras.applications.ResNet50),
            "lstm": network(recurrent, real(2, 6, 5)),
            "attention": network(attention, real(2, 5, 8)),
            "control": traced(loops_and_calls, real(2, 3)),
            "frames": frames_loop(),
            "quirks": traced(quirks, real(2, 3, 2)),
        }
        saved = [(self.save(graph, f"{name}.pb"), *io) for name, (graph, *io) in models.items()]
        expected = run_in(CURRENT, [job(*model) for model in saved])
        for name, values in zip(models, expected, strict=True):
            self.assertGreater(
                max(map(np.std, values)), 0.01, f"{name} is too flat to show a fault"
            )
        for release in OLD_RELEASES:
            jobs = [job(self.retarget(path, release), *io) for path, *io in saved]
            names = [f"{name} in {release}" for name in models]
            self.assert_results(names, run_in(release, jobs), expected, 1e-3)

    def test_text_and_cut_graphs_run_in_older_releases(self):
        graph, feeds, fetches = traced(loops_and_calls, real(2, 3))
        path, module = self.save(graph), self.scratch / "graph.mlir"
        graphferry("import", path, "--inputs", "x0", "--outputs", ",".join(fetches), "-o", module)
        expected = run_in(CURRENT, [job(path, feeds, fetches)]) * 2
        for release in OLD_RELEASES:
            exported = self.scratch / "exported.pb"
            graphferry("export", module, "--target", release, "-o", exported)
            paths = [self.retarget(path, release, suffix=".pbtxt"), exported]
            actual = run_in(release, [job(each, feeds, fetches) for each in paths])
            self.assert_results([f"text {release}", f"cut {release}"], actual, expected, 1e-5)

    def stateful_job(self, program, release):
        """The runs that `observe` of program_paths.py makes."""
        graph, setup = (
            self.retarget(self.save(each, f"{program.seed}-{index}.pb"), release)
            for index, each in enumerate((program.graph_def, program.setup))
        )
        probes = [f"setup/{name}" for name in program.probes]
        steps = [
            job(graph, *step)[1:]
            for feed in FEEDS
            for outputs in Path.fetches
            for step in ((feed, outputs), ({}, probes))
        ]
        return str(graph), *steps[0], str(setup), steps[1:]

    def test_stateful_programs_keep_their_effects_in_order(self):
        programs = [make_program(seed, Path.features) for seed in seeds()]
        expected = [Path().expected(program) for program in programs]
        for release in OLD_RELEASES:
            actual = run_in(release, [self.stateful_job(program, release) for program in programs])
            self.assert_results(
                [f"{seed} in {release}" for seed in seeds()], actual, expected, 1e-4
            )

    def test_check_agrees_with_the_releases(self):
        paths = [path for path in sorted(CASES.glob("*.pbtxt")) if path.stem not in NOT_FOR_LOADING]
        self.assertTrue(paths)
        for release in (*OLD_RELEASES, CURRENT):
            for path, result in zip(paths, run_in(release, list(map(job, paths))), strict=True):
                with self.subTest(f"{path.name} in {release}: {result}"):
                    status = int(isinstance(result, str))
                    done = graphferry("check", path, "--target", release, "--json", status=status)
                    self.assertEqual(json.loads(done.stdout)["loads"], not status)

    def test_repaired_graphs_run(self):
        x, image = np.float32([1, -2]), np.ones([1, 2, 2, 1], np.float32) * 3
        repaired = {
            "frozen_bn_ref": ({"x": x, "train": np.True_}, "y", x - 0.5),
            "frozen_resource": ({"train": np.False_}, "y", np.float32([7, 3])),
            "name_semicolon": ({"x": x}, "a/scale_a/clip", np.float32([1, 0])),
            "dangling_colocation": ({"x": x}, "y", np.float32([1, 0])),
            "legacy_placeholder": ({"x": x[None]}, "y", np.float32([[-1, -1]])),
            "removed_op": ({"x": image}, "y", (image - 1) / np.float32(np.sqrt(1.001)) + 1),
        }
        expected = [[value] for _, _, value in repaired.values()]
        for release in (*OLD_RELEASES, CURRENT):
            jobs = [
                job(self.retarget(CASES / f"{name}.pbtxt", release, "--repair"), feeds, [fetch])
                for name, (feeds, fetch, _) in repaired.items()
            ]
            self.assert_results(repaired, run_in(release, jobs), expected, 1e-6)
