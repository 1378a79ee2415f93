"""Writes the models in this folder. Run it here, with a Python that has TensorFlow 2.19."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1


def make_module() -> None:
    """A TensorFlow 2 SavedModel with a loop, a branch, a table and a signature that writes."""
    words = Path("words.txt")
    words.write_text("zero\none\n")
    line = tf.lookup.TextFileIndex
    module = tf.Module()
    module.scale = tf.Variable([2, 3], name="scale")
    module.calls = tf.Variable(7, name="calls")
    module.table = tf.lookup.StaticHashTable(
        tf.lookup.TextFileInitializer(
            str(words), tf.string, line.WHOLE_LINE, tf.int64, line.LINE_NUMBER
        ),
        -1,
    )

    def repeat(x: Any) -> Any:
        def step(value: Any) -> Any:
            return [tf.cond(value[0] > 0, lambda: value * module.scale, lambda: 1 - value)]

        return {"y": tf.while_loop(lambda value: value[0] < 100, step, [x])[0]}

    pair, word = tf.TensorSpec([2], tf.int32), tf.TensorSpec([], tf.string)
    bodies = {
        "serving_default": (lambda x: {"y": tf.multiply(x, module.scale, "scaled") + 1}, [pair]),
        "repeat": (repeat, [pair]),
        "lookup": (lambda word: {"id": module.table.lookup(word)}, [word]),
        "count": (lambda: {"calls": module.calls.assign_add(1)}, []),
    }
    signatures = {
        name: tf.function(body, input_signature=specs, autograph=False)
        for name, (body, specs) in bodies.items()
    }
    tf.saved_model.save(module, "module", signatures)
    Path("module/fingerprint.pb").unlink()
    words.unlink()


def make_session() -> None:
    """A TensorFlow 1 MetaGraph whose checkpoint has two shards, slices and strings."""
    config = v1.ConfigProto(device_count={"CPU": 2})
    with tf.Graph().as_default(), v1.Session(config=config) as session:
        with tf.device("/cpu:0"):
            grid = v1.get_variable(
                "grid",
                [2, 150],
                tf.int32,
                tf.zeros_initializer(),
                partitioner=v1.fixed_size_partitioner(2, axis=1),
                use_resource=False,
            )
        with tf.device("/cpu:1"):
            v1.get_variable("words", initializer=["ferry", "", "x" * 200], use_resource=False)
            bias = v1.get_variable("bias", initializer=[5, 6], use_resource=False)
        tf.add(v1.placeholder(tf.int32, [2], "x"), bias, "y")
        tf.identity(tf.convert_to_tensor(grid), "joined")
        session.run(v1.global_variables_initializer())
        halves = np.hsplit(np.arange(300).reshape(2, 150), 2)
        for part, half in zip(grid, halves, strict=True):
            part.load(half, session)
        v1.train.Saver(sharded=True).save(session, "session/model", write_state=False)
        old = v1.train.Saver([bias], write_version=1)
        old.save(session, "session/old", write_meta_graph=False, write_state=False)


def make_objects() -> None:
    """A SavedModel with no signature, whose functions capture a variable, a constant and tables."""
    prices = Path("prices.csv")
    prices.write_text("7,1.5\n-8,2e-1\n")
    root = tf.Module()
    root.inner = inner = tf.Module()
    inner.scale, offset = tf.Variable(7.0), tf.constant([3.0, 4.0])
    inner.seen = tf.lookup.experimental.MutableHashTable(tf.int64, tf.float32, 0.0)
    columns = tf.lookup.TextFileInitializer(str(prices), tf.int64, 0, tf.float32, 1, delimiter=",")
    root.prices = tf.lookup.StaticHashTable(columns, 0.0)
    root.price = tf.function(
        lambda x: root.prices[x], input_signature=[tf.TensorSpec([], tf.int64)]
    )

    def pair(x: Any, negate: bool) -> dict[str, Any]:
        found = inner.seen.lookup(tf.cast(x, tf.int64))
        return {"pair": [x * inner.scale, -offset if negate else offset], "found": found}

    inner.f = tf.function(pair)
    for negate in False, True:
        inner.f(tf.zeros(2), negate)
    tf.saved_model.save(root, "objects")
    prices.unlink()


def make_keras3_save() -> None:
    """A Keras 3 model that was not exported, so its restore op misses the variable."""
    model = tf.keras.Sequential([tf.keras.Input((2,)), tf.keras.layers.Dense(2, use_bias=False)])
    model.set_weights([np.float32([[1, -1], [0.5, 2]])])
    tf.saved_model.save(model, "keras3_save")


if __name__ == "__main__":
    for folder in ("module", "session", "objects", "keras3_save"):
        shutil.rmtree(folder, ignore_errors=True)
        Path(folder).mkdir()
    make_module()
    make_session()
    make_objects()
    make_keras3_save()
