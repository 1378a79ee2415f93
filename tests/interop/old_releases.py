"""Has older TensorFlow releases load and run graphs, each in an environment of its own."""

import pickle
import subprocess
import tempfile
from pathlib import Path

from harness import ROOT, tensor_name
from run_in_release import attempt, pack, unpack

CURRENT = "2.19"
PACKAGES = {
    "1.14": ["tensorflow=1.14.0", "python=3.7", "numpy<1.20", "protobuf<3.20"],
    "2.4": ["tensorflow=2.4.3", "python=3.8", "numpy<1.20", "protobuf<3.20"],
}


def job(path, feeds=None, fetches=()):
    """Without `fetches`, the graph is only loaded."""
    packed = {tensor_name(name): pack(value) for name, value in (feeds or {}).items()}
    return str(path), packed, [tensor_name(name) for name in fetches]


def run_elsewhere(release, jobs):
    install = [ROOT / "tools/conda-env", f"tensorflow-{release}", *PACKAGES[release]]
    python = Path(subprocess.check_output(install, text=True).strip()) / "bin/python"
    with tempfile.TemporaryDirectory() as scratch:
        asked, answered = Path(scratch, "jobs"), Path(scratch, "results")
        asked.write_bytes(pickle.dumps(jobs, protocol=4))
        script = Path(__file__).with_name("run_in_release.py")
        done = subprocess.run([python, script, asked, answered], capture_output=True, text=True)
        if done.returncode != 0:
            raise AssertionError(f"TensorFlow {release} exited {done.returncode}:\n{done.stderr}")
        return pickle.loads(answered.read_bytes())


def run_in(release, jobs):
    """For each job, the list of fetched values, or a string that says why there are none."""
    results = map(attempt, jobs) if release == CURRENT else run_elsewhere(release, jobs)
    return [result if isinstance(result, str) else list(map(unpack, result)) for result in results]
