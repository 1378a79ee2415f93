"""OpenCV, which refuses a frozen Keras 3 network, runs it after --optimize."""

import subprocess

from harness import ROOT, InteropTest, graphferry, np, tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

OPENCV_SCRIPT = """
import sys, cv2, numpy
net = cv2.dnn.readNetFromTensorflow(sys.argv[1])
net.setInput(numpy.load(sys.argv[2]).transpose(0, 3, 1, 2))
numpy.save(sys.argv[2], net.forward())
"""


def keras_networks():
    layers = tf.keras.layers
    small = tf.keras.Sequential(
        [
            tf.keras.Input((28, 28, 3)),
            layers.Conv2D(8, 3, padding="same"),
            layers.BatchNormalization(),
            layers.ReLU(),
            layers.MaxPool2D(),
            layers.Conv2D(8, 3, activation="relu"),
            layers.Flatten(),
            layers.Dropout(0.5),
            layers.Dense(16, activation="relu"),
            layers.Dense(10, activation="softmax"),
        ]
    )
    yield "untrained CNN", small
    mobile = tf.keras.applications.MobileNetV2((96, 96, 3), weights=None, classes=10)
    chance = np.random.default_rng(0)
    for name, model in (("CNN", small), ("MobileNetV2", mobile)):
        for weight in (weight for weight in model.weights if len(weight.shape) == 1):
            is_scale = weight.name in ("gamma", "moving_variance")
            weight.assign(chance.uniform(*((0.7, 1.3) if is_scale else (-0.1, 0.1)), weight.shape))
        yield name, model


class OpenCv(InteropTest):
    def test_opencv_runs_keras_networks(self):
        install = [ROOT / "tools/conda-env", "opencv", "py-opencv=*=headless*", "python=3.12"]
        python = subprocess.check_output(install, text=True).strip() + "/bin/python"
        for name, model in keras_networks():
            with self.subTest(name):
                spec = tf.TensorSpec([None, *model.input_shape[1:]], name="x")
                function = tf.function(lambda x, model=model: model(x)).get_concrete_function(spec)
                frozen = self.save(convert_variables_to_constants_v2(function).graph.as_graph_def())
                graphferry("convert", frozen, "--optimize", "-o", self.scratch / "o.pb")
                image = np.random.default_rng(0).random([1, *spec.shape[1:]], np.float32)
                np.save(values := self.scratch / "values.npy", image)
                subprocess.run(
                    [python, "-c", OPENCV_SCRIPT, self.scratch / "o.pb", values], check=True
                )
                np.testing.assert_allclose(np.load(values), model(image), 1e-3, 1e-6)
