"""Frozen models compute what TensorFlow computes from the originals."""

import itertools
import re
import unittest
from concurrent.futures import ThreadPoolExecutor

import keras
import numpy as np
from google.protobuf import text_format
from harness import ROOT, InteropTest, all_nodes, graphferry, read_graph, run_graph, tf
from loaded_model import INITIALIZER, frozen_graphs, load, meta_graphs, run_frozen
from program_paths import open_session, run_passes
from tensorflow.core.protobuf import config_pb2, saved_model_pb2
from tensorflow.python.framework import function

v1 = tf.compat.v1
RANDOM = np.random.default_rng(0)
VECTOR = tf.TensorSpec([None], tf.float32)


def floats(*shape):
    return RANDOM.normal(size=shape).astype(np.float32)


class ModelTest(InteropTest):
    def setUp(self):
        super().setUp()
        self.model = self.scratch / "model"

    def export(self, module, **functions):
        tf.saved_model.save(module, self.model, functions)

    def export_function(self, module, body, *specs):
        self.export(module, serving_default=tf.function(body, input_signature=specs or [VECTOR]))

    def assert_frozen_gives(self, path, options, feeds, expected):
        graphs = frozen_graphs(path, options, self.scratch)
        for graph_def in graphs:
            left = [node.op for node in all_nodes(graph_def) if re.search("Var|Restore", node.op)]
            self.assertEqual(left, [])
            actual = run_frozen(graph_def, feeds, list(expected))
            self.assert_same_values(actual, list(expected.values()), 1e-5)
        return graphs[0]

    def assert_agrees(self, signature="serving_default", **feeds):
        loaded = tf.saved_model.load(self.model)
        tensors = {key: tf.constant(value) for key, value in feeds.items()}
        expected = {k: v.numpy() for k, v in loaded.signatures[signature](**tensors).items()}
        options = [] if signature == "serving_default" else ["--signature", signature]
        return self.assert_frozen_gives(self.model, options, feeds, expected)

    def assert_refused(self, pattern, *options, path=None):
        refusal = graphferry("convert", path or self.model, *options, status=2)
        self.assertRegex(refusal.stderr, pattern)


class KerasTest(ModelTest):
    def assert_keras_agrees(self, inputs, outputs, x, wanted_op):
        model = keras.Model(inputs, outputs)
        for weight in model.weights:
            if weight.dtype == "float32":
                weight.assign(np.abs(floats(*weight.shape)) / 4)
        model.export(self.model, verbose=False)
        expected = {"output_0": model(x).numpy()}
        graph_def = self.assert_frozen_gives(self.model, [], {"x": x}, expected)
        ops = {node.op for node in graph_def.node}
        self.assertIn(wanted_op, ops)
        self.assertFalse(ops & {"PartitionedCall", "StatefulPartitionedCall", "NoOp"})
        # TensorFlow's own dialect accepts the types of the frozen functions.
        graphferry("import", self.model, "--infer-shapes", "-o", self.scratch / "shaped.mlir")
        tf.mlir.experimental.run_pass_pipeline((self.scratch / "shaped.mlir").read_text(), "")

    def test_convolution_with_batch_normalization(self):
        x = keras.Input((8, 8, 3), name="x")
        y = keras.layers.BatchNormalization()(keras.layers.Conv2D(4, 3)(x))
        y = keras.layers.Dense(2)(keras.layers.Dropout(0.5)(keras.layers.Flatten()(y)))
        self.assert_keras_agrees(x, y, floats(2, 8, 8, 3), "Conv2D")

    def test_lstm(self):
        x = keras.Input((None, 3), name="x")
        y = keras.layers.LSTM(4)(keras.layers.LSTM(5, return_sequences=True)(x))
        self.assert_keras_agrees(x, y, floats(2, 6, 3), "StatelessWhile")

    def test_embedding_with_attention(self):
        x = keras.Input((5,), dtype="int32", name="x")
        embedded = keras.layers.Embedding(20, 8)(x)
        y = keras.layers.MultiHeadAttention(2, 4)(embedded, embedded)
        y = keras.layers.LayerNormalization()(y + embedded)
        self.assert_keras_agrees(x, y, RANDOM.integers(0, 20, (2, 5), np.int32), "Softmax")


class ModuleTest(ModelTest):
    def setUp(self):
        super().setUp()
        self.module = tf.Module()
        self.a = self.module.a = tf.Variable(floats(3), name="a")
        self.b = self.module.b = tf.Variable(floats(3), name="b")
        self.table = self.module.table = tf.Variable(floats(3, 4, 2), name="table")

    def test_reads_inside_a_loop_and_a_branch(self):
        def body(x):
            for i in tf.range(3):
                tf.autograph.experimental.set_loop_options(
                    shape_invariants=[(x, tf.TensorShape([None]))]
                )
                x = x * self.a if tf.reduce_sum(x) > 0 else x + self.b
                x += tf.gather(self.table, i)[0, 0]
            branches = [lambda: x + self.a, lambda: x - self.b]
            return {"y": tf.switch_case(tf.cast(x[0] > 0, tf.int32), branches)}

        self.export_function(self.module, body)
        for sign in (1, -1):
            self.assert_agrees(x=sign * np.float32([5, 6, 7]))

    def test_every_kind_of_read(self):
        def body(x):
            handle = self.table.handle
            return {
                "batched": tf.raw_ops.ResourceGather(
                    resource=handle, indices=[[1], [0], [3]], dtype=tf.float32, batch_dims=1
                ),
                "nd": self.table.gather_nd([[0, 1], [2, 3]]),
                "shape": tf.raw_ops.VariableShape(input=handle, out_type=tf.int64),
                "ready": tf.raw_ops.VarIsInitializedOp(resource=handle),
                "through": tf.raw_ops.ReadVariableOp(
                    resource=tf.identity_n([x, handle])[1], dtype=tf.float32
                ),
            }

        self.export_function(self.module, body)
        self.assert_agrees(x=floats(3))

    def test_a_branch_that_chooses_a_variable(self):
        def body(x):
            handle = tf.cond(x[0] > 0, lambda: self.a.handle, lambda: self.b.handle)
            return {"y": tf.raw_ops.ReadVariableOp(resource=handle, dtype=tf.float32)}

        self.export_function(self.module, body)
        for x in ([1], [-1]):
            expected = {"y": (self.a if x[0] > 0 else self.b).numpy()}
            self.assert_frozen_gives(self.model, [], {"x": np.float32(x)}, expected)

    def test_two_signatures(self):
        self.export(
            self.module,
            scale=tf.function(lambda x: {"y": x * self.a}, input_signature=[VECTOR]),
            shift=tf.function(lambda x: {"y": x + self.b, "z": x}, input_signature=[VECTOR]),
        )
        self.assert_refused("choose with --signature from 'scale', 'shift'")
        scale = self.assert_agrees("scale", x=floats(3))
        self.assertEqual(
            sorted(n.op for n in scale.node), ["Const", "Identity", "Mul", "Placeholder"]
        )
        self.assert_agrees("shift", x=floats(3))

    def test_values_of_every_type(self):
        types = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 half bfloat16 double"
        numbers = tf.constant([[0, 1, 100], [7, 0, 3]])
        values = {name: tf.cast(numbers, name) for name in types.split()}
        values |= {
            "complex": tf.constant([1 + 2j]),
            "empty": tf.zeros([0, 2]),
            "text": tf.constant([[b"", b"a\0\xff"], [b"x" * 300, b"y"]]),
        }
        self.module.all = {name: tf.Variable(value) for name, value in values.items()}
        self.export_function(self.module, lambda x: {k: v[...] for k, v in self.module.all.items()})
        self.assert_agrees(x=floats(1))

    def test_tensors_split_over_shards(self):
        policy = tf.train.experimental.MaxShardSizePolicy(max_shard_size=1000)
        self.module.large = tf.Variable(floats(70, 3, 130))
        read = tf.function(lambda x: {"y": self.module.large + x}, input_signature=[VECTOR])
        self.export(self.module, serving_default=read)
        options = tf.train.CheckpointOptions(experimental_sharding_callback=policy)
        self.module.large.assign(floats(70, 3, 130))
        prefix = tf.train.Checkpoint(self.module).write(self.scratch / "later", options)
        self.assertGreater(len(list(self.scratch.glob("later.data-*"))), 10)
        x = floats(130)
        expected = {"y": self.module.large.numpy() + x}
        self.assert_frozen_gives(self.model, ["--checkpoint", prefix], {"x": x}, expected)

    def test_lookup_tables_and_assets(self):
        words = self.scratch / "words.txt"
        words.write_text("zero\none\ntwo\n")
        line = tf.lookup.TextFileIndex
        from_file = tf.lookup.TextFileInitializer(
            str(words), tf.string, line.WHOLE_LINE, tf.int64, line.LINE_NUMBER
        )
        pairs = tf.lookup.KeyValueTensorInitializer(["one", "six"], [1.5, 6.5])
        tables = self.module.tables = {
            "file": tf.lookup.StaticHashTable(from_file, -1),
            "pairs": tf.lookup.StaticHashTable(pairs, 0.0),
            "mutable": tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, -2),
            "dense": tf.lookup.experimental.DenseHashTable(tf.string, tf.int64, -3, "", "-", 8),
        }
        tables["dense"].insert(["one"], tf.constant([11], tf.int64))
        tables["mutable"].insert(["two"], tf.constant([22], tf.int64))
        self.export(
            self.module,
            serving_default=tf.function(
                lambda x: {name: table.lookup(x) for name, table in tables.items()},
                input_signature=[tf.TensorSpec([None], tf.string)],
            ),
            plain=tf.function(lambda x: {"y": x * self.a}, input_signature=[VECTOR]),
        )
        words.unlink()
        self.assert_agrees(x=np.array([b"two", b"one", b"ten"], object))
        notes = graphferry("convert", self.model).stderr
        self.assertNotIn("words.txt", notes)
        self.assertEqual(graphferry("convert", self.model, "--signature", "plain").stderr, "")

    def assert_successive_calls_give(self, path, x, expected):
        """In every form, with and without the initializer."""
        frozen, flat = self.scratch / "frozen.pb", self.scratch / "flat.mlir"
        graphferry("convert", path, "-o", frozen)
        graphferry("import", path, "--flat", "-o", flat)
        forms = [
            ("convert", frozen),
            ("convert", frozen, "--outputs", "y"),
            ("convert", path, "--canonical"),
            ("export", flat),
        ]
        for form, initializes in itertools.product(forms, (False, True)):
            graphferry(*form, "-o", self.scratch / "form.pb")
            graph_def = read_graph(self.scratch / "form.pb")
            with self.subTest(form), tf.Graph().as_default(), v1.Session() as session:
                tf.import_graph_def(graph_def, name="")
                if initializes and INITIALIZER in [node.name for node in graph_def.node]:
                    session.run(INITIALIZER)
                actual = [session.run("y:0", {"x:0": x}).item() for _ in expected]
                self.assertEqual(actual, expected)

    def test_tables_that_would_answer_with_their_default(self):
        models = ROOT / "testdata/models"
        self.assert_successive_calls_give(models / "written_table", ["b"], [8, 9, 10])
        self.assert_successive_calls_give(models / "anonymous_table", 1, [5, 5])

    def test_a_table_that_fills_itself_after_the_standard_pipeline(self):
        text = graphferry("import", ROOT / "testdata/models/written_table").stdout
        (module := self.scratch / "m.mlir").write_text(run_passes(text, "tf-standard-pipeline"))
        graphferry("export", module, "-o", self.scratch / "m.pb")
        with open_session(read_graph(self.scratch / "m.pb"), grappler=True) as session:
            self.assertEqual([session.run("y:0", {"x:0": ["b"]}) for _ in range(3)], [8, 9, 10])

    def test_the_size_of_a_static_table(self):
        pairs = tf.lookup.KeyValueTensorInitializer(["a", "b"], [1.5, 2.5])
        table = self.module.table = tf.lookup.StaticHashTable(pairs, 0.0)
        spec = tf.TensorSpec([], tf.int64)
        self.export_function(self.module, lambda x: {"y": x + table.size()}, spec)
        self.assert_successive_calls_give(self.model, 1, [3, 3])

    def test_first_runs_in_several_threads_fill_a_table_once(self):
        keys = np.arange(100_000)  # Enough that the runs overlap, in one session of ten.
        counts = self.module.counts = tf.lookup.experimental.MutableHashTable(
            tf.int64, tf.int64, -1
        )
        counts.insert(keys, keys)

        def count(x):
            found = counts.lookup(x)
            counts.insert(x, found + 1)
            return {"y": found}

        self.export_function(self.module, count, tf.TensorSpec([], tf.int64))
        graphferry("convert", self.model, "-o", self.scratch / "frozen.pb")
        config = v1.ConfigProto(inter_op_parallelism_threads=8, use_per_session_threads=True)
        options = config_pb2.CallableOptions(feed=["x:0"], fetch=["y:0"])
        for _ in range(30):
            with tf.Graph().as_default(), v1.Session(config=config) as session:
                tf.import_graph_def(read_graph(self.scratch / "frozen.pb"), name="")
                run = session._make_callable_from_options(options)  # Prepared, but not yet run.
                for calls in range(2):
                    with ThreadPoolExecutor(8) as threads:
                        found = [y for (y,) in threads.map(run, map(np.asarray, keys[:40]))]
                    self.assertEqual(found, list(keys[:40] + calls))

    def test_anonymous_tables_that_are_written(self):
        kinds = tf.lookup.experimental
        for table in (
            kinds.MutableHashTable(tf.int64, tf.int64, -1, experimental_is_anonymous=True),
            kinds.DenseHashTable(tf.int64, tf.int64, -1, -2, -3, 8, experimental_is_anonymous=True),
        ):
            self.module.counts = table
            table.insert(np.int64([4]), np.int64([20]))

            def count(x):
                found = self.module.counts.lookup(x)
                self.module.counts.insert(x, found + 1)
                return {"y": found}

            self.export_function(self.module, count, tf.TensorSpec([1], tf.int64))
            self.assert_successive_calls_give(self.model, [4], [20, 21, 22])

    def test_inlining_keeps_an_assertion(self):
        @tf.function
        def check(x):
            tf.debugging.assert_positive(x, "must be positive")

        self.export_function(self.module, lambda x: (check(x), {"y": x * self.a})[1])
        graph_def = self.assert_agrees(x=np.float32([1, 2, 3]))
        with self.assertRaisesRegex(tf.errors.InvalidArgumentError, "must be positive"):
            run_graph(graph_def, {"x": [1, -2, 3]}, ["y"])

    def test_a_loop_with_an_assertion_stays_stateful(self):
        def body(x):
            for i in tf.range(3):
                tf.debugging.assert_positive(x[i] * self.a[i] ** 2, "must be positive")
            return {"y": x}

        self.export_function(self.module, body)
        graph_def = self.assert_agrees(x=np.float32([1, 2, 3]))
        with self.assertRaisesRegex(tf.errors.InvalidArgumentError, "must be positive"):
            run_graph(graph_def, {"x": [1, 2, -3]}, ["y"])

    def test_a_compiled_function_stays_a_call(self):
        compiled = tf.function(lambda x: x * self.a + self.b, jit_compile=True)
        self.export_function(self.module, lambda x: {"y": compiled(x)}, tf.TensorSpec([3]))
        graph_def = self.assert_agrees(x=floats(3))
        self.assertIn("PartitionedCall", [node.op for node in graph_def.node])

    def test_a_batched_function(self):
        @tf.nondifferentiable_batch_function(1, 4, 100)
        def batched(x):
            return x * self.a

        self.export_function(self.module, lambda x: {"y": batched(x)}, tf.TensorSpec([None, 3]))
        x = floats(2, 3)
        self.assert_frozen_gives(self.model, [], {"x": x}, {"y": x * self.a.numpy()})

    def test_a_cut_inside_the_signature(self):
        def body(x):
            return {"y": tf.exp(tf.multiply(x, self.a, name="scaled")) + self.b}

        self.export_function(self.module, body)
        x, a, b = floats(3), self.a.numpy(), self.b.numpy()
        self.assert_frozen_gives(self.model, ["--outputs", "scaled"], {"x": x}, {"scaled": x * a})
        expected = {"y": np.exp(x) + b}
        self.assert_frozen_gives(self.model, ["--inputs", "scaled"], {"scaled": x}, expected)

    def test_a_write_inside_a_loop_is_refused(self):
        def body(x):
            for _ in tf.range(tf.size(x)):
                self.b.assign_add(self.a)
            return {"y": x * self.b}

        self.export_function(self.module, body)
        self.assert_refused("variable 'b' cannot be frozen: this node writes it")

    def test_a_random_generator_is_refused(self):
        self.module.generator = tf.random.Generator.from_seed(1)
        self.export_function(self.module, lambda x: {"y": x + self.module.generator.normal([])})
        self.assert_refused("variable 'StateVar' cannot be frozen: this node writes it")

    def test_a_handle_that_escapes_is_refused(self):
        def body(x):
            elements = tf.data.Dataset.from_tensors(x).map(lambda element: element * self.a)
            return {"y": elements.get_single_element()}

        self.export_function(self.module, body)
        self.assert_refused("MapDataset.*variable 'a' cannot be frozen: this node takes")

    def test_the_whole_graph_is_lossless(self):
        self.export_function(self.module, lambda x: {"y": x * self.a})
        graphferry("import", self.model, "--whole-graph", "-o", self.scratch / "whole.mlir")
        graphferry("export", self.scratch / "whole.mlir", "-o", self.scratch / "whole.pb")
        self.assertEqual(
            read_graph(self.scratch / "whole.pb"), meta_graphs(self.model)[0].graph_def
        )

    def test_weights_beyond_two_gibibytes(self):
        count = 2**29 + 2**20
        self.module.huge = tf.Variable(tf.range(count))
        index = tf.TensorSpec([], tf.int32)
        self.export_function(self.module, lambda x: {"y": tf.gather(self.module.huge, x)}, index)
        output = self.scratch / "huge.mlirbc"
        graphferry("import", self.model, "-o", output)
        self.assertGreater(output.stat().st_size, 4 * count)
        with output.open("rb") as written:
            written.seek(-(2**16), 2)
            self.assertIn(np.arange(count - 4, count, dtype=np.int32).tobytes(), written.read())
        for command, source in (("convert", self.model), ("export", output)):
            refusal = graphferry(command, source, "-o", self.scratch / "huge.pb", status=2)
            self.assertRegex(refusal.stderr, r"2151\d{6} bytes")
        self.assertFalse((self.scratch / "huge.pb").exists())


class SessionTest(ModelTest):
    """Models of TensorFlow 1, each as a SavedModel and as a MetaGraph with a checkpoint."""

    def setUp(self):
        super().setUp()
        self.enterContext(tf.Graph().as_default())
        self.x = v1.placeholder(tf.float32, [None, 6], "x")
        self.meta = self.scratch / "model.ckpt.meta"

    def save_session(self, y, saver=None, prepare=()):
        y = tf.identity(y, "y")
        with v1.Session(config=v1.ConfigProto(device_count={"CPU": 2})) as session:
            session.run(v1.global_variables_initializer())
            session.run(prepare)
            (saver or v1.train.Saver()).save(session, str(self.meta.with_suffix("")))
            builder = v1.saved_model.Builder(str(self.model))
            signature = v1.saved_model.predict_signature_def({"input": self.x}, {"output": y})
            builder.add_meta_graph_and_variables(
                session,
                ["serve"],
                {"predict": signature},
                main_op=v1.tables_initializer(),
                strip_default_attrs=True,
                saver=saver,
            )
            builder.save()

    def assert_both_agree(self):
        x = floats(2, 6)
        with load(self.model, meta_graphs(self.model)[0]) as session:
            y = session.run("y:0", {"x:0": x})
        self.assert_frozen_gives(self.model, [], {"input": x}, {"output": y})
        return self.assert_frozen_gives(self.meta, ["--outputs", "y"], {"x": x}, {"y": y})

    def test_ref_variables_with_training_nodes(self):
        w = v1.get_variable("w", [6, 3], use_resource=False)
        b = v1.get_variable("b", [3], use_resource=True)
        y = tf.matmul(self.x, w) + b
        v1.train.AdamOptimizer().minimize(tf.reduce_sum(y))
        self.save_session(y)
        self.assertNotRegex(str(self.assert_both_agree()), "Adam|gradients|save")

    def test_keys_are_those_of_the_saver(self):
        a, b = (v1.get_variable(name, [6], use_resource=False) for name in "ab")
        self.save_session(self.x * a + b, v1.train.Saver({"b": a, "a": b}, reshape=True))
        self.assert_both_agree()

    def test_partitioned_variables(self):
        def partitioned(name, shape, axis, **options):
            parts = v1.fixed_size_partitioner(3, axis)
            return v1.get_variable(name, shape, partitioner=parts, **options)

        rows = partitioned("rows", [9000, 6], 0, use_resource=False)
        columns = partitioned("columns", [6, 200], 1, use_resource=True)
        y = self.x + v1.nn.embedding_lookup(rows, [8999, 70])
        self.save_session(tf.matmul(y, tf.convert_to_tensor(columns)), v1.train.Saver(sharded=True))
        self.assert_both_agree()

        # Without a saver, TensorFlow goes by the collection of variables.
        meta = meta_graphs(self.meta)[0]
        meta.ClearField("saver_def")
        self.meta.write_bytes(meta.SerializeToString())
        self.assert_both_agree()

    def test_a_checkpoint_that_was_partitioned_otherwise(self):
        shape, values = [6, 7, 5], {}
        for name, parts in (("written", (2, 0)), ("whole", None), ("read", (3, 1))):
            with tf.Graph().as_default(), v1.Session() as session:
                partitioner = parts and v1.fixed_size_partitioner(*parts)
                y = tf.identity(
                    tf.convert_to_tensor(v1.get_variable("w", shape, partitioner=partitioner)), "y"
                )
                session.run(v1.global_variables_initializer())
                values[name] = session.run(y)
                v1.train.Saver().save(session, str(self.scratch / name))
        value = values["written"]
        options = ["--outputs", "y", "--checkpoint", str(self.scratch / "written")]
        for name in ("whole", "read"):
            self.assert_frozen_gives(self.scratch / f"{name}.meta", options, {}, {"y": value})

    def test_variables_in_v1_control_flow(self):
        v1.disable_control_flow_v2()
        self.addCleanup(v1.enable_control_flow_v2)
        ref = v1.get_variable("ref", [4, 6], use_resource=False)
        resource = v1.get_variable("resource", [4, 6], use_resource=True)
        called = tf.function(lambda x: x + resource[0])

        def step(i, x):
            x = tf.cond(
                tf.equal(i % 2, 0),
                lambda: called(x) * tf.gather(resource, i),
                lambda: (
                    x + tf.gather(ref._ref(), i) + tf.cast(v1.is_variable_initialized(ref), x.dtype)
                ),
            )
            return i + 1, x

        self.save_session(tf.while_loop(lambda i, _: i < 4, step, [0, self.x])[1])
        self.assertIn("Enter", [node.op for node in self.assert_both_agree().node])

    def test_a_function_called_as_an_op(self):
        w = v1.get_variable("w", [6], use_resource=True)
        self.save_session(function.Defun(tf.float32, func_name="Scale")(lambda x: x * w)(self.x))
        self.assertFalse(self.assert_both_agree().library.function)

    def test_nodes_that_share_a_variable(self):
        v1.get_variable("w", [6], use_resource=True)
        alias = tf.raw_ops.VarHandleOp(dtype=tf.float32, shape=[6], shared_name="w", name="alias")
        self.save_session(self.x * tf.raw_ops.ReadVariableOp(resource=alias, dtype=tf.float32))
        self.assert_both_agree()

    def test_a_lookup_table(self):
        pairs = tf.lookup.KeyValueTensorInitializer(tf.constant([0, 1], tf.int64), [0.5, 4.0])
        table = v1.lookup.StaticHashTable(pairs, -1.0)
        scale = v1.get_variable("scale", [], use_resource=False)
        self.save_session(table.lookup(tf.cast(self.x > 0, tf.int64)) * scale)
        self.assertIn(INITIALIZER, [node.name for node in self.assert_both_agree().node])

    def test_a_model_in_text_format(self):
        self.save_session(self.x * v1.get_variable("w", [6], use_resource=False))
        binary = self.model / "saved_model.pb"
        expected = graphferry("convert", self.model).stdout
        text = text_format.MessageToString(
            saved_model_pb2.SavedModel.FromString(binary.read_bytes())
        )
        binary.with_suffix(".pbtxt").write_text(text)
        binary.unlink()
        self.assertEqual(graphferry("convert", self.model).stdout, expected)

    def test_a_moving_average_that_the_output_reads_is_refused(self):
        average = v1.get_variable("average", [6], use_resource=False)
        with tf.control_dependencies([v1.assign_sub(average, self.x[0])]):
            y = self.x + average.read_value()
        self.save_session(y)
        self.assert_refused("AssignSub.*variable 'average' cannot be frozen: this node writes it")

    def test_a_local_variable_is_refused(self):
        v1.get_variable("saved", [])
        local = v1.get_variable("local", [6], collections=[v1.GraphKeys.LOCAL_VARIABLES])
        self.save_session(self.x * local)
        self.assert_refused("variable 'local' cannot be frozen: it has no value")

    def test_a_v1_checkpoint(self):
        parts = v1.fixed_size_partitioner(2)
        w = v1.get_variable("w", [6], partitioner=parts, use_resource=False)
        y = tf.identity(tf.convert_to_tensor(w), "y")
        with v1.Session() as session:
            session.run(v1.global_variables_initializer())
            v1.train.Saver(write_version=1).save(session, str(self.meta.with_suffix("")))
            expected = session.run(y)
        self.assert_frozen_gives(self.meta, ["--outputs", "y"], {}, {"y": expected})
        graphferry("convert", self.meta, "-o", f"{self.model}/")
        with tf.Graph().as_default(), v1.Session() as session:
            v1.saved_model.load(session, ["serve"], str(self.model))
            self.assert_same_values([session.run("y:0")], [expected])


if __name__ == "__main__":
    unittest.main()
