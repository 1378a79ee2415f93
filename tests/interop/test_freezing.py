"""Models with state, flags, vocabularies or no signature freeze to what TensorFlow computes."""

import contextlib
import itertools
import re
import shutil

import keras
from harness import ROOT, all_nodes, graphferry, np, read_graph, tf
from loaded_model import frozen_graphs, run_frozen
from test_models import VECTOR, ModelTest, floats, v1

MODELS = ROOT / "testdata/models"
X, Y = np.float32([[1, 2], [3, -4]]), np.float32([[2, 3], [1, -11]])
layers = keras.layers


class StateTest(ModelTest):
    def state_of(self, *options, path=None):
        """The type and shape of each input that is state, as the notes give them."""
        notes = graphferry("convert", path or self.model, "--explicit-state", *options).stderr
        found = re.findall(r"feed '(.*?)' \((\w+) \[(.*?)\]\)", notes)
        return {n: np.zeros([int(d) for d in dims.split(",") if d], t) for n, t, dims in found}

    def assert_steps_agree(self, step, inputs, state, output="output_0", options=(), path=None):
        expected = [step(x) for x in inputs]
        for graph in frozen_graphs(
            path or self.model, ["--explicit-state", *options], self.scratch
        ):
            self.assertFalse([n.op for n in all_nodes(graph) if re.search("Var|Resource", n.op)])
            now, actual = state, []
            for x in inputs:
                y, *after = run_frozen(graph, {"x": x} | now, [output, *(f"{n}/new" for n in now)])
                actual.append(y)
                now = dict(zip(now, after, strict=True))
            self.assert_same_values(actual, expected, 1e-5)


class KerasTest(StateTest):
    def build(self, shape, *stack, batch=None, dtype="float32", **call):
        value = x = keras.Input(shape, batch, dtype, name="x")
        for layer in stack:
            value = layer(value, **call)
        return keras.Model(x, value)

    def assert_exports_agree(self, model, x):
        model.export(self.model, verbose=False)
        return self.assert_agrees(x=x)

    def test_dropout_at_inference(self):
        for cell in layers.LSTM, layers.GRU, layers.SimpleRNN:
            with self.subTest(cell.__name__):
                inner = cell(3, dropout=0.2, recurrent_dropout=0.1, return_sequences=True)
                model = self.build((4, 2), layers.Bidirectional(inner), cell(2, dropout=0.2))
                graph = self.assert_exports_agree(model, floats(2, 4, 2))
                self.assertFalse([n.op for n in all_nodes(graph) if "Random" in n.op])

    def test_augmentation_at_inference(self):
        stack = layers.RandomFlip(), layers.RandomRotation(0.1), layers.RandomZoom(0.1)
        more = layers.RandomContrast(0.1), layers.GaussianNoise(0.1), layers.Conv2D(2, 2)
        model = self.build((4, 4, 3), *stack, *more)
        archive = keras.export.ExportArchive()
        archive.track(model)
        spec = tf.TensorSpec([None, 4, 4, 3], name="x")
        archive.add_endpoint("serve", lambda x: model(x, training=False), [spec])
        archive.write_out(self.model, verbose=False)
        self.assert_agrees(x=floats(2, 4, 4, 3))
        # `export` leaves these layers in training mode, so each call flips other images.
        model.export(self.model, verbose=False)
        self.assert_refused("seed_generator_state.*training=False.*--explicit-state")

    def test_batch_normalization_in_training_mode(self):
        model, norm = tf.Module(), layers.BatchNormalization()
        norm.build((None, 3))
        model.weights = [weight.value for weight in norm.weights]
        self.export_function(model, lambda x: norm(x, training=True), tf.TensorSpec([None, 3]))
        self.assert_agrees(x=floats(4, 3))

    def test_dropout_in_training_mode_is_state(self):
        model, dropout = tf.Module(), layers.Dropout(0.5, seed=7)
        model.seed = dropout.seed_generator.state.value
        self.export_function(model, lambda x: dropout(x, training=True))
        self.assert_refused("--explicit-state")
        state = {name: model.seed.numpy() for name in self.state_of()}
        self.assert_steps_agree(
            lambda x: dropout(x, training=True).numpy(), [floats(20)] * 3, state
        )

    def test_stateful_recurrence(self):
        for cell in layers.LSTM, layers.GRU:
            with self.subTest(cell.__name__):
                stack = cell(3, stateful=True, return_sequences=True), cell(2, stateful=True)
                model = self.build((2, 3), *stack, batch=1)
                model.export(
                    self.model, verbose=False, input_signature=[tf.TensorSpec([1, 2, 3], name="x")]
                )
                self.assert_refused("--explicit-state")
                steps = [floats(1, 2, 3) for _ in range(3)]
                self.assert_steps_agree(lambda x, m=model: m(x).numpy(), steps, self.state_of())

    def test_text_vectorization(self):
        (words := self.scratch / "words.txt").write_text("the\ncat\nsat\n")
        for vocabulary in str(words), ["the", "cat"]:
            with self.subTest(vocabulary):
                split = layers.TextVectorization(vocabulary=vocabulary, output_sequence_length=4)
                model = self.build((1,), split, layers.Embedding(6, 2), dtype="string")
                graph = self.assert_exports_agree(model, np.array([[b"The cat, sat"], [b"a dog"]]))
                self.assertNotIn(str(self.scratch), str(graph))

    def test_saved_without_export(self):
        model = self.build((3,), layers.Dense(3), layers.BatchNormalization(), layers.Dropout(0.1))
        tf.saved_model.save(model, self.model)
        x = floats(2, 3)
        self.assert_frozen_gives(self.model, [], {"inputs": x}, {"output_0": model(x).numpy()})


class ModuleTest(StateTest):
    def test_every_kind_of_write(self):
        model = tf.Module()
        model.v = v = tf.Variable(np.ones((3, 2), np.float32), name="v")

        @tf.function(input_signature=[tf.TensorSpec([2])])
        def step(x):
            rows = tf.IndexedSlices(tf.stack([x, -x]), tf.constant([2, 0]))
            v.scatter_add(tf.IndexedSlices(tf.stack([x, x]), tf.constant([1, 1])))
            for update in v.scatter_sub, v.scatter_max, v.scatter_min:
                v.assign_add(tf.sin(update(rows)))
            tf.raw_ops.ResourceScatterUpdate(resource=v.handle, indices=[1], updates=x[0])
            v.scatter_nd_add([[0, 1]], x[:1])
            v.scatter_nd_update([[2, 0]], x[1:])
            v[1:, 1].assign(x + v[0])
            return v * 2.0

        self.export(model, serving_default=step)
        self.assert_steps_agree(lambda x: step(x).numpy(), [floats(2), floats(2)], {"v": v.numpy()})

    def test_state_that_is_named_like_an_input(self):
        model = tf.Module()
        model.x = tf.Variable([0.0], name="x")
        self.export_function(model, lambda x: model.x.assign_add(x) + x)
        totals = iter(np.float32([[2], [3]]))
        self.assert_steps_agree(lambda _: next(totals), [np.float32([1])] * 2, {"x_1": [0]})

    def test_a_random_generator(self):
        model = tf.Module()
        model.random = tf.random.Generator.from_state([-300, 5, 9], "philox")
        step = tf.function(lambda x: x + model.random.normal([1]), input_signature=[VECTOR])
        self.export(model, serving_default=step)
        state = {"StateVar": model.random.state.numpy()}
        self.assert_steps_agree(lambda x: step(x).numpy(), [floats(2)] * 4, state)

    def test_a_counter_that_only_guards_an_unseen_write(self):
        model = tf.Module()
        model.calls, model.last = tf.Variable(0), tf.Variable(0.0)

        def body(x):
            if model.calls.assign_add(1) % 2 == 0:
                model.last.assign(x[0])
            return -x

        self.export_function(model, body)
        self.assert_agrees(x=floats(2))
        self.export_function(model, lambda x: body(x) * model.last)
        self.assert_refused("--explicit-state")

    def test_a_training_flag(self):
        model = tf.Module()
        model.mean = tf.Variable(2.0)

        def body(x, training):
            return x - tf.cond(training, lambda: model.mean.assign(x[0]), model.mean.read_value)

        self.export_function(model, body, VECTOR, tf.TensorSpec([], tf.bool))
        self.assert_refused("--set")
        x = floats(2)
        self.assert_frozen_gives(
            self.model, ["--set", "training=false"], {"x": x}, {"output_0": x - 2}
        )

    def test_functions_of_the_object_graph(self):
        (words := self.scratch / "words.txt").write_text("a\nb\n")
        model = tf.Module()
        model.inner = inner = tf.Module()
        inner.w, offset = tf.Variable(floats(2)), tf.constant(floats(2))
        inner.words = tf.lookup.StaticHashTable(
            tf.lookup.TextFileInitializer(str(words), tf.string, -2, tf.int64, -1), -1
        )
        inner.counts = tf.lookup.experimental.MutableHashTable(tf.int64, tf.float32, 0.0)
        inner.counts.insert([1], [5.0])

        @tf.function
        def call(x, word, twice=False):
            found = inner.counts.lookup(inner.words.lookup(word))
            return {"sum": x * inner.w * (1 + twice) + offset, "found": found}

        inner.call, feeds = call, {"x": floats(2), "word": np.array([b"b", b"c"], object)}
        tensors = {key: tf.constant(value) for key, value in feeds.items()}
        results = [call(**tensors, twice=twice) for twice in [False, True]]
        tf.saved_model.save(model, self.model)
        self.assert_refused(r"'inner.call:0' \(.*False\)", "--signature", "inner.call")
        for trace, result in enumerate(results):
            expected = {key: value.numpy() for key, value in result.items()}
            self.assert_frozen_gives(
                self.model, ["--signature", f"inner.call:{trace}"], feeds, expected
            )

    def test_vocabularies_of_every_form(self):
        text = b"\xef\xbb\xbfa b,7,1.5\r\n,-8,+2e-1\nc\rd, 9 ,inf,extra\nlast,10,4"
        (words := self.scratch / "words.csv").write_bytes(text)
        strings = [b"\xef\xbb\xbfa b", b"a b", b"", b"c\rd", b"last", b"last,10,4"]
        for key, value, options in [
            ((tf.string, 0), (tf.int64, 1), {}),
            ((tf.string, 0), (tf.float32, 2), {"vocab_size": 3}),
            ((tf.string, 0), (tf.int32, 1), {"vocab_size": 4}),
            ((tf.string, -2), (tf.int64, -1), {"value_index_offset": 5}),
            ((tf.int64, -1), (tf.string, -2), {}),
            ((tf.int64, 1), (tf.float64, 2), {}),
        ]:
            with self.subTest(key=key, value=value):
                model = tf.Module()
                lines = tf.lookup.TextFileInitializer(
                    str(words), *key, *value, delimiter=",", **options
                )
                model.table = tf.lookup.StaticHashTable(lines, "" if value[0] == tf.string else -1)
                self.export_function(
                    model, lambda x, m=model: m.table[x], tf.TensorSpec([None], key[0])
                )
                x = np.array(strings, object) if key[0] == tf.string else np.int64([-8, 0, 2, 3, 9])
                self.assertNotIn("words.csv", str(self.assert_agrees(x=x)))

    def test_another_asset_travels_with_the_graph(self):
        (self.scratch / "greeting.txt").write_text("hello")
        model = tf.Module()
        model.file = tf.saved_model.Asset(self.scratch / "greeting.txt")
        self.export_function(
            model, lambda x: x + tf.io.read_file(model.file), tf.TensorSpec([], tf.string)
        )
        notes = graphferry("convert", self.model, "-o", self.scratch / "frozen.pb").stderr
        self.assertIn("'assets/greeting.txt' must travel", notes)
        shutil.move(self.model / "assets", self.scratch)
        with contextlib.chdir(self.scratch):
            self.assertEqual(
                run_frozen(read_graph("frozen.pb"), {"x": "oh "}, ["output_0"]), [b"oh hello"]
            )


class SessionTest(StateTest):
    def test_training_steps(self):
        def keras_momentum(loss, w):
            slot = v1.Variable(X * 0, name="slot", use_resource=True)
            gradient = tf.gradients(loss, w)[0]
            first = tf.raw_ops.ResourceApplyKerasMomentum(
                var=w.handle,
                accum=slot.handle,
                lr=0.1,
                grad=gradient,
                momentum=0.9,
                use_nesterov=True,
            )
            sums = v1.Variable(X * X, name="sums", use_resource=True)
            with tf.control_dependencies([first]):
                second = tf.raw_ops.ResourceApplyAdagradV2(
                    var=w.handle, accum=sums.handle, lr=0.1, epsilon=0.5, grad=gradient
                )
                with tf.control_dependencies([second]):
                    return tf.raw_ops.ResourceApplyAdam(
                        var=w.handle,
                        m=slot.handle,
                        v=sums.handle,
                        beta1_power=0.5,
                        beta2_power=0.6,
                        lr=0.1,
                        beta1=0.7,
                        beta2=0.8,
                        epsilon=0.1,
                        grad=gradient,
                        use_nesterov=True,
                    )

        optimizers = [
            lambda: v1.train.GradientDescentOptimizer(0.01),
            lambda: v1.train.MomentumOptimizer(0.01, 0.9),
            lambda: v1.train.MomentumOptimizer(0.01, 0.9, use_nesterov=True),
            lambda: v1.train.AdagradOptimizer(0.1),
            lambda: v1.train.RMSPropOptimizer(0.1, momentum=0.5),
            lambda: v1.train.AdamOptimizer(0.1),
        ]
        steps = [lambda loss, _, make=make: make().minimize(loss) for make in optimizers]
        for step, resource in [*itertools.product(steps, [False, True]), (keras_momentum, True)]:
            with (
                self.subTest(resource=resource),
                tf.Graph().as_default() as graph,
                v1.Session() as session,
            ):
                x, w = (
                    v1.placeholder(tf.float32, [2, 2], "x"),
                    v1.Variable(X, name="w", use_resource=resource),
                )
                loss = tf.reduce_sum(tf.sin(x @ w))
                with tf.control_dependencies([loss]):
                    train = step(loss, w)
                with tf.control_dependencies([train]):
                    y = tf.identity(loss, "y")
                session.run(v1.global_variables_initializer())
                state = session.run({v.op.name: v for v in v1.global_variables()})
                path = self.save(graph.as_graph_def())
                self.assert_steps_agree(
                    lambda value, s=session, y=y: s.run(y, {"x:0": value}),
                    [X, Y, X, Y],
                    state,
                    "y",
                    ["--outputs", "y"],
                    path,
                )

    def test_a_graph_goes_by_names_and_then_by_its_saver(self):
        with tf.Graph().as_default() as graph, v1.Session() as session:
            parts = v1.fixed_size_partitioner(2)
            w = v1.get_variable("w", [2, 2], partitioner=parts, use_resource=False)
            b, c = v1.Variable(1.0, name="b"), v1.Variable(2.0, name="c")
            y = tf.add(
                v1.placeholder(tf.float32, [2, 2], "x") @ tf.convert_to_tensor(w), b * c + c, "y"
            )
            session.run(v1.global_variables_initializer())
            prefix = v1.train.Saver({"w": w, "bias": b, "c": c}).save(
                session, str(self.scratch / "m")
            )
            expected = {"y": session.run(y, {"x:0": X})}
        options = ["--checkpoint", prefix, "--outputs", "y"]
        self.assert_frozen_gives(self.save(graph.as_graph_def()), options, {"x": X}, expected)


class StoredModelTest(StateTest):
    """The stored models give the values that TensorFlow gave when they were made."""

    def test_values(self):
        both = MODELS / "graph_and_checkpoint"
        checkpoint = ["--checkpoint", both / "m.ckpt", "--outputs", "y"]
        normalized = np.float32([[-0.9995, 0.999944], [0.999501, -0.999944]])
        inferred = np.float32([[0, 1.117922], [1.999001, -1.565091]])
        for path, options, expected in [
            (MODELS / "no_signature", ["--signature", "f"], {"output_0": Y}),
            (MODELS / "training_batch_norm", [], {"y": normalized}),
            (
                MODELS / "training_flag/m.ckpt.meta",
                ["--set", "phase=false", "--outputs", "y"],
                {"y": inferred},
            ),
            (both / "graph.pbtxt", checkpoint, {"y": Y}),
            (both / "nosaver.pbtxt", checkpoint, {"y": Y}),
        ]:
            with self.subTest(path.name):
                self.assert_frozen_gives(path, options, {"x": X}, expected)

    def test_stateful_lstm(self):
        path, expected = MODELS / "stateful_lstm", np.float32([[-0.122996, -0.461237]])
        self.assert_steps_agree(lambda _: expected, [X], self.state_of(path=path), "y", path=path)
