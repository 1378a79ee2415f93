"""The SavedModels that graphferry writes load in TensorFlow, and compute the same."""

import tempfile
import unittest
from pathlib import Path

import keras
import numpy as np
from check_saved_models import convert, differences, run_models
from google.protobuf import text_format
from harness import ROOT, graphferry, tf
from old_releases import OLD_RELEASES, python_of
from tensorflow.core.protobuf import saved_model_pb2
from tensorflow.python.saved_model import loader_impl

layers = keras.layers


def save_networks(folder):
    x = keras.Input((8, 8, 3), name="x")
    y = layers.BatchNormalization()(layers.Conv2D(4, 3, activation="relu")(x))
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
    module.dense = kinds.DenseHashTable(tf.string, tf.int64, -3, "", "-", 8)
    module.dense.insert(["a"], np.int64([11]))
    module.mutable.insert(["b"], np.int64([22]))

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)
    def look_up(x):
        found = {name: getattr(module, name).lookup(x) for name in ("file", "mutable", "dense")}
        module.mutable.insert(x, found["mutable"] + 1)
        return found

    module.look_up = look_up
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

    def test_a_frozen_graph_is_wrapped(self):
        results = [self.scratch / model.name for model in self.models]
        for model, result in zip(self.models, results, strict=True):
            convert(model, result, "--signature", "serving_default")
        for wanted, got in zip(self.expected, run_models(results), strict=True):
            only = {k: {"serving_default": calls["serving_default"]} for k, calls in wanted.items()}
            self.assertEqual(differences(only, got, False), [])


if __name__ == "__main__":
    unittest.main()
