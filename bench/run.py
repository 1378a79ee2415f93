"""Measures time, peak memory and growth of graphferry's commands, best of a few runs."""

import argparse
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from graphs import FAMILIES, VERSIONS

# In order, as later ones read what earlier ones wrote. "@" marks a file in the scratch folder.
COMMANDS = {
    "import": "import @graph.pb -o @graph.mlir",
    "export": "export @graph.mlir -o @out",
    "to text": "convert @graph.pb -o @graph.pbtxt",
    "from text": "convert @graph.pbtxt -o @out",
    "to bc": "import @graph.pb -o @graph.mlirbc",
    "from bc": "export @graph.mlirbc -o @out",
    "flat": "import @graph.pb --infer-shapes --flat --format mlir -o @out",
    "target": "convert @graph.pb --repair --target 1.14 -o @out",
    "canonical": "convert @graph.pb --canonical -o @sorted.pb",
    "diff": "diff @graph.pb @sorted.pb",
    "nameless": "diff @graph.pb @sorted.pb --ignore names",
    "check": "check @graph.pb",
    "info": "info @graph.pb",
    "draw": "draw @graph.pb --depth 1 -o @graph.dot",
}

# TensorFlow's Python package can import a graph, but has no exporter.
TENSORFLOW_IMPORT = """
import sys, time
from tensorflow.python import _pywrap_mlir as mlir
mlir.ImportGraphDef(b"", b"", True)
start = time.perf_counter()
text = mlir.ImportGraphDef(open(sys.argv[1], "rb").read(), b"", True)
open(sys.argv[2], "w").write(text)
print(time.perf_counter() - start)
"""


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float
    user_seconds: float


def measure(command: Sequence[str | Path], scratch: Path) -> tuple[Cost, str]:
    """A child of Python starts with Python's peak memory, so GNU time stands in between."""
    report = scratch / "memory"
    user_before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    start = time.perf_counter()
    done = subprocess.run(["time", "-f%M", f"-o{report}", *command], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode not in (0, 1):
        raise SystemExit(f"{command} failed: {done.stderr[-500:]}")
    user_seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - user_before
    return Cost(seconds, int(report.read_text().split()[-1]) / 1024, user_seconds), done.stdout


def floor_seconds(source: Path, written: int, scratch: Path) -> float:
    """The time to read the input and write as many bytes as the command did."""
    piece, target = bytearray(1 << 18), scratch / "floor"
    start = time.perf_counter()
    with source.open("rb", buffering=0) as reader, target.open("wb", buffering=0) as writer:
        while reader.readinto(piece):
            pass
        for offset in range(0, written, len(piece)):
            writer.write(memoryview(piece)[: written - offset])
    seconds = time.perf_counter() - start
    target.unlink()
    return seconds


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch

    def best(self, attempt: Callable[[], Cost]) -> Cost:
        return min(attempt() for _ in range(self.options.runs))

    def run_command(self, line: str) -> tuple[Cost, float]:
        """Its cost, and the floor of that."""
        line = line.replace("@out", "@out.pb")
        words = [self.scratch / w[1:] if w.startswith("@") else w for w in line.split()]
        output = Path(words[-1]) if "-o" in words else None

        def attempt() -> Cost:
            if output:
                output.unlink(missing_ok=True)
            return measure([self.options.program, *words], self.scratch)[0]

        cost = self.best(attempt)
        written = output.stat().st_size if output else 0
        return cost, floor_seconds(Path(words[1]), written, self.scratch)

    def run_tensorflow(self) -> Cost:
        files = [self.scratch / "graph.pb", self.scratch / "theirs.mlir"]
        command = [self.options.tensorflow, "-c", TENSORFLOW_IMPORT, *files]
        cost, printed = measure(command, self.scratch)
        return Cost(float(printed), cost.megabytes, cost.user_seconds)

    def run_size(self, family: str, size: int, smaller: dict[str, Cost]) -> dict[str, Cost]:
        with (self.scratch / "graph.pb").open("wb") as file:
            file.writelines(FAMILIES[family][0](size))
            file.write(VERSIONS)
        costs = {}
        for name in self.options.commands:
            cost, floor = self.run_command(COMMANDS[name])
            costs[name] = cost
            row = f"{size:>9} {family:10}{name:10}{cost.seconds:8.3f} s{cost.megabytes:6.0f} MB"
            row += f"{floor:8.3f} s"
            if before := smaller.get(name):
                row += f"{cost.seconds / before.seconds:8.1f}x"
                row += f"{cost.user_seconds / max(before.user_seconds, 0.001):6.1f}x"
                row += f"{cost.megabytes / before.megabytes:6.1f}x"
            elif name == "import" and family != "clashes" and self.options.tensorflow:
                theirs = self.run_tensorflow()
                row += f"{'':23}{theirs.seconds:8.3f} s{theirs.megabytes:6.0f} MB"
            print(row, flush=True)
        for file_made in self.scratch.iterdir():
            file_made.unlink()
        return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--tensorflow", type=Path, help="a Python that has TensorFlow")
    parser.add_argument("--scratch", default="/dev/shm", help="a folder with 8 GB to spare")
    options = parser.parse_args()
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    print(f"{'growth of':>82}")
    print(f"{'time':>40}{'memory':>9}{'floor':>10}     time   user memory{'TensorFlow':>19}")
    with tempfile.TemporaryDirectory(dir=options.scratch) as folder:
        bench = Bench(options, Path(folder))
        bench.run_size("nodes", 10, {})
        for family in options.families:
            size = FAMILIES[family][1]
            bench.run_size(family, 10 * size, bench.run_size(family, size, {}))


if __name__ == "__main__":
    main()
