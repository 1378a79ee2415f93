"""Loads and runs graphs in whichever TensorFlow is installed, back to 1.10 on Python 3.6.

Usage: run_in_release.py JOBS RESULTS
JOBS is a pickled list of (path of a .pb or .pbtxt GraphDef, feeds, fetches). RESULTS gets, for
each, the fetched values, or a string that says why there are none. Arrays travel as the bytes of
.npy files, which every NumPy reads.
"""

import io
import os
import pickle
import sys

os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
import numpy as np
import tensorflow as tf
from google.protobuf import text_format
from tensorflow.core.framework.graph_pb2 import GraphDef
from tensorflow.python.client.session import Session


def pack(value):
    value = np.asarray(value)
    out = io.BytesIO()
    np.save(out, value.astype(bytes) if value.dtype == object else value)
    return out.getvalue()


def unpack(data):
    return np.load(io.BytesIO(data))


def read(path):
    with open(path, "rb") as file:
        data = file.read()
    if path.endswith(".pbtxt"):
        return text_format.Parse(data, GraphDef())
    return GraphDef.FromString(data)


def run(path, feeds, fetches):
    with tf.Graph().as_default():
        tf.import_graph_def(read(path), name="")
        if not fetches:
            return []
        with Session() as session:
            values = session.run(fetches, {name: unpack(data) for name, data in feeds.items()})
            return [pack(value) for value in values]


def attempt(job):
    try:
        return run(*job)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def main():
    with open(sys.argv[1], "rb") as file:
        results = [attempt(job) for job in pickle.load(file)]
    with open(sys.argv[2], "wb") as file:
        pickle.dump(results, file)


if __name__ == "__main__":
    main()
