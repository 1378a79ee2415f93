"""Has TensorFlow releases load and run graphs, each in an environment of its own."""

import functools
import hashlib
import pickle
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from harness import ROOT, tensor_name
from run_in_release import attempt, pack, unpack

CURRENT = "2.19"
OLD_RELEASES = ("1.14", "2.4")


@functools.cache
def python_of(release):
    install = [ROOT / "tools/tensorflow-release", release]
    return Path(subprocess.check_output(install, text=True).strip())


def job(source, feeds=None, fetches=()):
    """`source` is a path, or the bytes of a GraphDef. Without `fetches`, it is only loaded."""
    packed = {tensor_name(name): pack(value) for name, value in (feeds or {}).items()}
    source = source if isinstance(source, bytes) else str(source)
    return source, packed, [tensor_name(name) for name in fetches]


def run_elsewhere(release, jobs):
    with tempfile.TemporaryDirectory() as scratch:
        asked, answered = Path(scratch, "jobs"), Path(scratch, "results")
        asked.write_bytes(pickle.dumps(jobs, protocol=4))
        command = [python_of(release), Path(__file__).with_name("run_in_release.py")]
        done = subprocess.run([*command, asked, answered], capture_output=True, errors="replace")
        if done.returncode != 0:
            raise AssertionError(f"TensorFlow {release} exited {done.returncode}:\n{done.stderr}")
        return pickle.loads(answered.read_bytes())


def unpacked(results):
    return [result if isinstance(result, str) else list(map(unpack, result)) for result in results]


def run_in(release, jobs):
    """For each job, the list of fetched values, or a string that says why there are none."""
    return unpacked(map(attempt, jobs) if release == CURRENT else run_elsewhere(release, jobs))


def run_cached(release, jobs):
    """The same for jobs that hold their graph's bytes. The answers are kept with the release."""
    keys = [hashlib.sha256(each[0] + repr(each[1:]).encode()).digest() for each in jobs]
    with closing(sqlite3.connect(python_of(release).parents[1] / "answers.db")) as store, store:
        store.execute("CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, value BLOB)")
        known = dict(store.execute("SELECT key, value FROM answers"))
        asked = {key: each for key, each in zip(keys, jobs, strict=True) if key not in known}
        answers = run_elsewhere(release, list(asked.values())) if asked else []
        fresh = dict(zip(asked, map(pickle.dumps, answers), strict=True))
        store.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", fresh.items())
    known |= fresh
    return unpacked(pickle.loads(known[key]) for key in keys)
