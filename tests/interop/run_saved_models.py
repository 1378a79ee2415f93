"""Loads and runs SavedModels in whichever TensorFlow is installed, back to 1.14 on Python 3.7.

Usage: run_saved_models.py FOLDER... >RESULTS
RESULTS is JSON. For each folder it maps "session" and "objects", the two loaders, either to why
that one failed, or to what each signature and function gave on two calls with seeded inputs.
"""

import json
import os
import signal
import sys
import zlib

os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
import numpy as np
import tensorflow as tf
from tensorflow.python.saved_model import loader_impl

v1 = tf.compat.v1
SECONDS_FOR_A_MODEL = 120
FOR_KERAS = ("call_and_return_all_conditional_losses", "_default_save_signature")


def example():
    """What the signatures that classify and regress take, under the key "inputs"."""
    features = {x: tf.train.Feature(float_list={"value": [1.5]}) for x in ("x", "x2")}
    return tf.train.Example(features={"feature": features}).SerializeToString()


def seeded(key, dtype, shape):
    dims = [2] if shape.rank is None else [2 if d is None else d for d in shape.as_list()]
    random = np.random.RandomState(zlib.crc32(key.encode()))
    if dtype == tf.string:
        words = [b"a", b"b", b"one"] if key != "inputs" else [example()]
        return np.array(words, object)[random.randint(len(words), size=dims)]
    return np.asarray(random.uniform(0, 3, dims)).astype(dtype.as_numpy_dtype)


def plain(value):
    value = np.asarray(value)
    return np.vectorize(repr, [str])(value).tolist() if value.dtype.kind in "OS" else value.tolist()


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except Exception as error:
        return f"{type(error).__name__}: {error}"[:600]


def twice(call):
    return attempt(lambda: [tf.nest.map_structure(plain, call()) for _ in range(2)])


def in_session(folder, meta):
    """As TensorFlow Serving loads it."""

    def call(signature):
        feeds = {
            info.name: seeded(key, tf.as_dtype(info.dtype), tf.TensorShape(info.tensor_shape))
            for key, info in signature.inputs.items()
        }
        return session.run({key: info.name for key, info in signature.outputs.items()}, feeds)

    with tf.Graph().as_default(), v1.Session() as session:
        v1.saved_model.loader.load(session, meta.meta_info_def.tags, folder, clear_devices=True)
        return {
            name: twice(lambda signature=signature: call(signature))
            for name, signature in sorted(meta.signature_def.items())
            if not name.startswith("__saved_model_")
        }


def traces(function):
    return getattr(function, "concrete_functions", getattr(function, "_concrete_functions", None))


def as_objects(folder, meta):
    def argument(key, spec):
        is_tensor = isinstance(spec, tf.TensorSpec)
        return tf.constant(seeded(key, spec.dtype, spec.shape), spec.dtype) if is_tensor else spec

    def call_signature(name):
        infos = meta.signature_def[name].inputs.items()
        specs = {k: tf.TensorSpec(tf.TensorShape(v.tensor_shape), v.dtype) for k, v in infos}
        return root.signatures[name](**{key: argument(key, spec) for key, spec in specs.items()})

    def call_function(function):
        specs = traces(function)[0].structured_input_signature
        args, kwargs = tf.nest.map_structure(lambda spec: argument("x", spec), specs)
        return function(*args, **kwargs)

    root = v1.saved_model.load_v2(folder, list(meta.meta_info_def.tags))
    names = [name for name in sorted(root.signatures) if not name.startswith("__saved_model_")]
    found = {name: twice(lambda name=name: call_signature(name)) for name in names}
    for name, member in sorted(vars(root).items()):
        if traces(member) and name not in FOR_KERAS:
            found["." + name] = twice(lambda function=member: call_function(function))
    return found


def run(folder):
    metas = loader_impl.parse_saved_model(folder).meta_graphs
    meta = next((each for each in metas if each.meta_info_def.tags == ["serve"]), metas[0])
    return {
        "session": attempt(in_session, folder, meta),
        "objects": attempt(as_objects, folder, meta),
    }


def run_in_child(folder):
    """Models share no tables that way, and a crash is only one result."""
    reading, writing = os.pipe()
    if os.fork() == 0:
        signal.alarm(SECONDS_FOR_A_MODEL)
        with open(writing, "w") as pipe:
            json.dump(run(folder), pipe, default=repr)
        os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        text = pipe.read()
    os.wait()
    return json.loads(text) if text else {"session": "Crash", "objects": "Crash"}


if __name__ == "__main__":
    v1.enable_eager_execution()
    tf.nest.flatten(v1.saved_model.loader)  # TensorFlow imports these lazily.
    json.dump({folder: run_in_child(folder) for folder in sys.argv[1:]}, sys.stdout)
