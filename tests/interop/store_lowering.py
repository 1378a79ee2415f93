"""Stores one case of each op in lowering_cases.py, with TensorFlow's answer, in a folder.

tests/lit/lower/ops.test runs them. NumPy alone has no bfloat16, so seeds that draw it are skipped.
"""

import gzip
import itertools
import json
import sys
from pathlib import Path

from harness import np, tf
from lowering_cases import CASES
from test_lowering import make_cases


def first_fit(name):
    for seed in itertools.count():
        _, cases = make_cases([(name, seed)])
        values = [np.asarray(x) for c in cases for x in (*c.feeds.values(), *c.expected.values())]
        if values and all(x.size and x.dtype.name != "bfloat16" for x in values):
            return name, seed


def stored(values):
    arrays = {name: np.asarray(value) for name, value in values.items()}
    return {name: [x.dtype.name, x.shape, x.tobytes().hex()] for name, x in arrays.items()}


def main(folder):
    graph_def, cases = make_cases(list(map(first_fit, CASES)))
    answers = {
        "feeds": stored({name: x for each in cases for name, x in each.feeds.items()}),
        "expected": stored({name: x for each in cases for name, x in each.expected.items()}),
    }
    graph_def = tf.compat.v1.graph_util.extract_sub_graph(
        graph_def, [name.split(":")[0] for names in answers.values() for name in names]
    )
    folder.mkdir(exist_ok=True)
    for name, content in [
        ("cases.pb.gz", graph_def.SerializeToString(deterministic=True)),
        ("answers.json.gz", json.dumps(answers).encode()),
    ]:
        (folder / name).write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
