"""Writes checkpoints/: the same values as V1 shards and as V2, and a trace. Needs TensorFlow."""

import shutil
from pathlib import Path

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
FOLDER = Path(__file__).with_name("checkpoints")


def save_both_versions() -> None:
    with tf.Graph().as_default():
        start = v1.random_uniform_initializer(seed=1)
        v1.get_variable(
            "parts", (4, 3), initializer=start, partitioner=v1.fixed_size_partitioner(2)
        )
        v1.Variable([b"a", b""], name="texts")
        with tf.device("/cpu:1"):
            v1.Variable(np.int64(-3), name="step")
            v1.Variable(np.int8([1, -2]), name="bytes")
            v1.Variable(np.float16([0.5]), name="half")
            v1.Variable(np.complex64([1 + 2j]), name="complex")
            v1.Variable(np.zeros((0, 2)), name="empty")
        with v1.Session(config=v1.ConfigProto(device_count={"CPU": 2})) as session:
            session.run(v1.global_variables_initializer())
            for version in (1, 2):
                saver = v1.train.Saver(write_version=version, sharded=True)
                saver.save(
                    session, f"{FOLDER}/v{version}", write_meta_graph=False, write_state=False
                )


def trace() -> None:
    tf.summary.trace_on(graph=True)
    tf.function(lambda x: tf.tanh(x, name="traced"))(tf.ones(2))
    with tf.summary.create_file_writer(str(FOLDER)).as_default():
        tf.summary.trace_export("trace", step=0)
    next(FOLDER.glob("events.*")).rename(FOLDER / "trace.tfevents")


shutil.rmtree(FOLDER, ignore_errors=True)
FOLDER.mkdir()
save_both_versions()
trace()
