"""Trains the demo model, which tells upright stripes from level ones, and freezes it.

Run it with TensorFlow 2.19: python make_stripes.py stripes.pb
"""

import sys
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

SIDE = 8


def striped_images(count: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    upright = random.integers(0, 2, count)
    images = np.broadcast_to(random.random((count, 1, SIDE)), (count, SIDE, SIDE))
    images = np.where(upright[:, None, None], images, images.transpose(0, 2, 1))
    noise = random.normal(0, 0.05, images.shape)
    return (images + noise)[..., None].astype(np.float32), upright


def main(path: Path) -> None:
    tf.keras.utils.set_random_seed(0)
    random = np.random.default_rng(0)
    layers = tf.keras.layers
    model = tf.keras.Sequential(
        [
            layers.Input((SIDE, SIDE, 1)),
            layers.Conv2D(4, 2, activation="relu", name="edges"),
            layers.GlobalMaxPooling2D(name="strongest"),
            layers.Dense(2, activation="softmax", name="verdict"),
        ],
        name="stripes",
    )
    model.compile(tf.keras.optimizers.Adam(0.05), "sparse_categorical_crossentropy", None, ["acc"])
    model.fit(*striped_images(2000, random), epochs=5, verbose=0)
    print("accuracy:", model.evaluate(*striped_images(500, random), verbose=0)[1])

    @tf.function(input_signature=[tf.TensorSpec([None, SIDE, SIDE, 1], name="image")])
    def classify(image: tf.Tensor) -> tf.Tensor:
        return tf.identity(model(image), name="scores")

    frozen = convert_variables_to_constants_v2(classify.get_concrete_function())
    path.write_bytes(frozen.graph.as_graph_def().SerializeToString(deterministic=True))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
