"""The SavedModels that graphferry writes load in TensorFlow, and compute the same."""

import tempfile
import unittest
from pathlib import Path

import keras
import numpy as np
from check_saved_models import convert, differences, run_models, through_mlir
from google.protobuf import text_format
from harness import ROOT, graphferry, tf
from old_releases import OLD_RELEASES, python_of
from program_paths import Frozen, ProgramTest, run_passes
from random_programs import FEEDS, OUTPUTS, Features, v1
from tensorflow.core.protobuf import saved_model_pb2
from tensorflow.python import pywrap_mlir
from tensorflow.python.saved_model import loader_impl

layers = keras.layers


def save_networks(folder):
    x = keras.Input((8, 8, 3), name="x")
    y = layers.BatchNormalization()(layers.Conv2D(4, 3, activation="swish")(x))
    y = layers.Conv2DTranspose(2, 2)(y)  # Its groups follow only from the variables' shapes.
    y = layers.Dense(2, "softmax")(layers.Dropout(0.2)(layers.Flatten()(layers.MaxPool2D()(y))))
    keras.Model(x, y).export(folder / "convolution", verbose=False)
    x = keras.Input((5, 3), name="x")
    keras.Model(x, layers.LSTM(4)(x)).export(folder / "lstm", verbose=False)
    x = keras.Input((5,), dtype="int32", name="x")
    embedded = layers.Embedding(20, 8)(x)
    y = layers.LayerNormalization()(layers.MultiHeadAttention(2, 4)(embedded, embedded))
    keras.Model(x, y).export(folder / "attention", verbose=False)


def tables(folder):
    words = folder / "words.txt"
    words.write_text("a\nb\n")
    line, kinds = tf.lookup.TextFileIndex, tf.lookup.experimental
    from_file = tf.lookup.TextFileInitializer(
        str(words), tf.string, line.WHOLE_LINE, tf.int64, line.LINE_NUMBER
    )
    module = tf.Module()
    module.file = tf.lookup.StaticHashTable(from_file, -1)
    module.mutable = kinds.MutableHashTable(tf.string, tf.int64, -2)
    module._dense = kinds.DenseHashTable(tf.string, tf.int64, -3, "", "-", 8)
    module._dense.insert(["a"], np.int64([11]))
    module.mutable.insert(["b"], np.int64([22]))

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)
    def look_up(x):
        named = {"file": module.file, "mutable": module.mutable, "dense": module._dense}
        found = {name: table.lookup(x) for name, table in named.items()}
        module.mutable.insert(x, found["mutable"] + 1)
        return found

    module.look_up = look_up
    return module


def functions():
    module = tf.Module()
    module.layers = [tf.Variable([[1.0, 2], [3, 4]])]
    offset, pair = tf.constant([5.0, 6]), tf.TensorSpec([2])

    @tf.function(input_signature=[[pair, pair], {"k": pair}], autograph=False)
    def nested(a, b):
        module.layers[0].assign_add(tf.stack(a))
        return {"s": a[0] + b["k"] + offset, "t": [a[1]]}, module.layers[0] + 0

    module.nested = nested
    return module


def traces():
    module = tf.Module()
    module.w, module.unused = tf.Variable([1.0, 2]), tf.Variable(7)
    module.compiled = tf.function(lambda x: x * module.w, [tf.TensorSpec([2])], jit_compile=True)
    module.scale = tf.function(lambda x, training=False: (x * module.w * (1 + training), [-x]))
    for training in False, True:
        module.scale(tf.ones(2), training)
    return module


class SavingTest(unittest.TestCase):
    """The models are made, and run as they are, only once."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        save_networks(cls.folder)
        module = tables(cls.folder)
        tf.saved_model.save(module, cls.folder / "tables", module.look_up)
        (cls.folder / "words.txt").unlink()
        again = tf.Module()
        again.inner = tf.saved_model.load(cls.folder / "tables")
        tf.saved_model.save(again, cls.folder / "saved_again", again.inner.look_up)
        module = traces()
        tf.saved_model.save(module, cls.folder / "traces", module.compiled)
        cls.models = [*sorted(cls.folder.iterdir()), ROOT / "testdata/models/module"]
        cls.expected = run_models(cls.models)

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def assert_all_agree(self, write, functions, *python):
        results = [self.scratch / model.name for model in self.models]
        for model, result in zip(self.models, results, strict=True):
            write(model, result)
        actual = run_models(results, *python)
        for model, wanted, got in zip(self.models, self.expected, actual, strict=True):
            self.assertIsInstance(wanted["session"]["serving_default"], list)
            self.assertEqual(differences(wanted, got, functions), [], model.name)

    def test_the_schema_is_whole(self):
        for model in self.models:
            original = loader_impl.parse_saved_model(str(model))
            text = self.scratch / model.name / "saved_model.pbtxt"
            graphferry("convert", model, "-o", text)
            parsed = text_format.Parse(text.read_text(), saved_model_pb2.SavedModel())
            self.assertTrue(parsed == original)
            text.write_text(text_format.MessageToString(original))
            convert(text, text.parent)
            self.assertTrue(loader_impl.parse_saved_model(str(text.parent)) == original)

    def test_old_releases(self):
        for release in OLD_RELEASES:
            with self.subTest(release):
                self.assert_all_agree(
                    lambda model, result, target=release: convert(
                        model, result, "--target", target
                    ),
                    release != "1.14",
                    python_of(release),
                )

    def test_a_ragged_output_in_1_14(self):
        rows = tf.function(
            lambda x: tf.RaggedTensor.from_row_splits(x, [0, 2]), [tf.TensorSpec([2])]
        )
        tf.saved_model.save(tf.Module(), self.scratch / "ragged", rows)
        convert(self.scratch / "ragged", self.scratch / "old", "--target", "1.14")
        for calls in run_models([self.scratch / "old"], python_of("1.14"))[0].values():
            self.assertEqual(calls["serving_default"][0]["output_0/1"], [0, 2])

    def test_through_mlir(self):
        for options in ([], ["--flat", "--infer-shapes"]):
            self.assert_all_agree(
                lambda model, result, given=options: through_mlir(
                    model, result, *given, strip=bool(given)
                ),
                True,
            )
            loaded = tf.saved_model.load(self.scratch / "traces")
            self.assertEqual(loaded.unused.numpy(), 7)
            np.testing.assert_array_equal(loaded.scale(tf.ones(2), training=True)[0], [2, 4])
            for module in self.scratch.glob("*.mlir"):
                run_passes(module.read_text())

    def test_object_graphs_through_mlir(self):
        models = [self.scratch / "functions", self.scratch / "tables"]
        for model, module in zip(models, (functions(), tables(self.scratch)), strict=True):
            tf.saved_model.save(module, model, {})
        results = [self.scratch / name for name in ("ours", "with_tables", "theirs")]
        through_mlir(models[0], results[0])
        through_mlir(models[1], results[1])
        theirs = self.scratch / "theirs.mlir"
        theirs.write_text(
            pywrap_mlir.experimental_convert_saved_model_to_mlir(str(models[0]), "", False)
        )
        graphferry("export", theirs, "-o", f"{results[2]}/")
        # The results have signatures too, whose calls would change their state first.
        for model, result in zip([*models, models[0]], results, strict=True):
            loaded = [tf.saved_model.load(str(folder)) for folder in (model, result)]
            for _ in range(2):
                if model.name == "tables":
                    wanted, got = (each.look_up(["a", "b"]) for each in loaded)
                else:
                    x = np.float32([1, 2])
                    wanted, got = (each.nested([x, 2 * x], b={"k": 3 * x}) for each in loaded)
                    np.testing.assert_array_equal(loaded[1].layers[0], loaded[0].layers[0])
                for a, b in zip(tf.nest.flatten(got), tf.nest.flatten(wanted), strict=True):
                    np.testing.assert_array_equal(a, b)

    def test_modules_that_tensorflow_prints(self):
        def lite(model):
            return pywrap_mlir.experimental_convert_saved_model_v1_to_mlir_lite(
                str(model), "", "serve", True, False
            )

        def lifted(model):
            if (model / "assets/words.txt").exists():  # TensorFlow would lose the tables.
                return lite(model)
            return pywrap_mlir.experimental_convert_saved_model_v1_to_mlir(
                str(model), "", "serve", True, False, True, False
            )

        for importer in (lite, lifted):

            def write(model, result, importer=importer):
                module = result.with_suffix(".mlir")
                module.write_text(importer(model))
                graphferry("export", module, "--model-folder", model, "-o", f"{result}/")

            self.assert_all_agree(write, False)

    def test_a_frozen_graph_is_wrapped(self):
        results = [self.scratch / model.name for model in self.models]
        for model, result in zip(self.models, results, strict=True):
            convert(model, result, "--signature", "serving_default")
        for wanted, got in zip(self.expected, run_models(results), strict=True):
            only = {k: {"serving_default": calls["serving_default"]} for k, calls in wanted.items()}
            self.assertEqual(differences(only, got, False), [])


class KeepingVariables(Frozen):
    """The program as a SavedModel, through the dialect, and loaded as a server loads it."""

    features = Features()

    def transform(self, program, folder):
        through_mlir(self.source(program, folder), folder / "result", *self.options, strip=True)
        run_passes((folder / "result.mlir").read_text())
        return folder / "result"

    def run(self, program, result, grappler):
        config, seen = v1.ConfigProto(), []
        config.graph_options.rewrite_options.disable_meta_optimizer = not grappler
        with tf.Graph().as_default(), v1.Session(config=config) as session:
            meta = v1.saved_model.load(session, ["serve"], str(result))
            signature = meta.signature_def["serving_default"]
            for feed in FEEDS:
                fed = {signature.inputs[key].name: value for key, value in feed.items()}
                seen += session.run([signature.outputs[key].name for key in OUTPUTS], fed)
        return seen


class RandomProgramTest(ProgramTest):
    def test_state_through_the_dialect(self):
        self.check(KeepingVariables())


if __name__ == "__main__":
    unittest.main()
