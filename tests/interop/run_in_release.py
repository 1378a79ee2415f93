"""Loads and runs graphs in whichever TensorFlow is installed, back to 1.10 on Python 3.6.

Usage: run_in_release.py JOBS RESULTS
JOBS is a pickled list of (GraphDef, feeds, fetches). The GraphDef is its bytes, or the path of a
.pb or .pbtxt file. RESULTS gets, for each, the fetched values, or a string that
says why there are none. Arrays travel in a form that every NumPy reads.
"""

import faulthandler
import os
import pickle
import sys

os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
import numpy as np
import tensorflow as tf
from google.protobuf import text_format
from tensorflow.core.framework.graph_pb2 import GraphDef
from tensorflow.python.client.session import Session

SECONDS_FOR_A_JOB = 120


def pack(value):
    value = np.asarray(value)
    if value.dtype.kind in "OS":
        return "object", value.shape, [bytes(item) for item in value.flat]
    # A quantized value has one field, which holds the integer.
    dtype = value.dtype[0] if value.dtype.names else value.dtype
    return dtype.name, value.shape, value.tobytes()


def unpack(packed):
    name, shape, data = packed
    if name == "object":
        return np.array(data, object).reshape(shape)
    dtype = tf.bfloat16.as_numpy_dtype if name == "bfloat16" else name
    return np.frombuffer(data, dtype).reshape(shape)


def read(source):
    if isinstance(source, bytes):
        return GraphDef.FromString(source)
    with open(source, "rb") as file:
        data = file.read()
    return text_format.Parse(data, GraphDef()) if source.endswith(".pbtxt") else read(data)


def run_step(session, feeds, fetches):
    values = session.run(fetches, {name: unpack(data) for name, data in feeds.items()})
    return [pack(value) for value in values]


def run(source, feeds, fetches, setup=None, later_steps=()):
    """`setup` is a second GraphDef, for the scope "setup", whose node "init" runs first."""
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(read(source), name="")
        if setup:
            tf.import_graph_def(read(setup), name="setup")
        if not fetches:
            return []
        with Session() as session:
            # A frozen model with tables has the node "init_tables".
            for op in graph.get_operations():
                if op.name in ("init_tables", "setup/init"):
                    session.run(op)
            steps = [(feeds, fetches), *later_steps]
            return [value for step in steps for value in run_step(session, *step)]


def attempt(job):
    try:
        return run(*job)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def answer_in_child(jobs, results):
    """Old kernels crash on some inputs, and a fork is far cheaper than another import."""
    reading, writing = os.pipe()
    if os.fork() == 0:
        with open(writing, "wb") as pipe:
            for job in jobs:
                faulthandler.dump_traceback_later(SECONDS_FOR_A_JOB, exit=True)
                pickle.dump(attempt(job), pipe, protocol=4)
                pipe.flush()
        os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        while pipe.peek(1):
            results.append(pickle.load(pipe))
    status = os.wait()[1]
    if status:
        results.append(f"Crash: TensorFlow died with status {status}")


def main():
    with open(sys.argv[1], "rb") as file:
        jobs = pickle.load(file)
    results = []
    while len(results) < len(jobs):
        answer_in_child(jobs[len(results) :], results)
    with open(sys.argv[2], "wb") as file:
        pickle.dump(results, file, protocol=4)


if __name__ == "__main__":
    main()
