"""Measures time, peak memory and growth of graphferry's commands."""

import argparse
import math
import os
import sys
import tempfile
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import mean, stdev

from checkpoint import write_model
from graphs import FAMILIES, LAYERS, VERSIONS
from measure import MEGABYTE, Cost, WarmMemory, floor_seconds, measure

MOST_GROWTH = 12  # Of time and of memory, for ten times the input.
BOUNDED = [family for family in FAMILIES if family != "shuffled"]  # See docs/performance.md.
SMALLER_RUNS = 4
DOUBTS_TO_BE_CLEAR = 1.5
WARM = WarmMemory(megabytes=8000)

# "@" marks a file beside the graph. One that is missing is made by the command that writes it.
# A line that starts with a flag is for graphferry-translate.
COMMANDS = {
    "import": "import @graph.pb -o @graph.mlir",
    "export": "export @graph.mlir -o @out.pb",
    "to text": "convert @graph.pb -o @graph.pbtxt",
    "from text": "convert @graph.pbtxt -o @out.pb",
    "to bc": "import @graph.pb -o @graph.mlirbc",
    "from bc": "export @graph.mlirbc -o @out.pb",
    "to pretty": "import @graph.pb --pretty -o @pretty.mlir",
    "from pretty": "export @pretty.mlir -o @out.pb",
    "tf import": "-graphdef-to-mlir @graph.pb -mlir-print-debuginfo -o @theirs.mlir",
    "tf export": "-mlir-to-graphdef @theirs.mlir -o @out.pbtxt",
    "flat": "import @graph.pb --infer-shapes --flat -o @out.mlir",
    "cut": "convert @graph.pb --inputs x --outputs y -o @out.pb",
    "target": "convert @graph.pb --repair --target 1.14 -o @out.pb",
    "canonical": "convert @graph.pb --canonical -o @sorted.pb",
    "freeze": "convert @model.meta --outputs y -o @out.pb",
    "diff": "diff @graph.pb @sorted.pb",
    "nameless": "diff @graph.pb @sorted.pb --ignore names",
    "golden": "golden @cases",
    "check": "check @graph.pb",
    "info": "info @graph.pb",
    "draw": "draw @graph.pb --depth 1 -o @out.dot",
}
WRITERS = {line.split()[-1]: line for line in COMMANDS.values() if " -o " in line}
FINDS_FAULTS = {("clashes", "check")}  # Those that exit with status 1. All others must succeed.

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


class Job:
    """One command on one graph."""

    def __init__(self, program: Path, line: str, folder: Path, status: int = 0) -> None:
        words, _, output = line.partition(" -o @")
        for word in words.split():
            if word.startswith("@") and not (folder / word[1:]).exists():
                Job(program, WRITERS[word], folder).run()
        if line.startswith("-"):
            program = program.with_name("graphferry-translate")
        self.folder = folder
        self.command = [program, *(folder / w[1:] if w[0] == "@" else w for w in line.split())]
        self.inputs = [folder / word[1:] for word in words.split() if word.startswith("@")]
        if folder / "model.meta" in self.inputs:
            self.inputs = list(folder.glob("model.*"))
        self.status = status
        self.output = folder / output if output else None
        self.written = 0
        self.megabytes = 0.0
        self.costs: list[Cost] = []

    def run(self) -> Cost:
        if self.output:
            self.output.unlink(missing_ok=True)
        with WARM.lent(1.2 * (self.megabytes + self.written / MEGABYTE)):
            cost = measure(self.command, self.folder, self.status)[0]
        self.megabytes = cost.megabytes
        self.written = self.output.stat().st_size if self.output else 0
        return cost

    def seconds(self) -> float:
        return mean(cost.seconds for cost in self.costs)

    def processor_seconds(self) -> float:
        return mean(cost.processor_seconds for cost in self.costs)

    def doubt(self) -> float:
        """The standard error of the mean time, as a share of it."""
        spread = stdev(cost.seconds for cost in self.costs)
        return spread / math.sqrt(len(self.costs)) / self.seconds()

    def floor(self) -> float:
        sources = [f for path in self.inputs for f in (path.iterdir() if path.is_dir() else [path])]
        return min(floor_seconds(sources, self.written) for _ in range(3))  # The first warms up.


def time_growth(smaller: Job, larger: Job) -> tuple[float, float]:
    """With its standard error."""
    growth = larger.seconds() / smaller.seconds()
    return growth, growth * math.hypot(smaller.doubt(), larger.doubt())


def compare(smaller: Job, larger: Job) -> tuple[float, str]:
    """The steeper growth of time and memory, and the columns that show it."""
    time, doubt = time_growth(smaller, larger)
    memory = larger.megabytes / smaller.megabytes
    processor = larger.processor_seconds() / smaller.processor_seconds()
    columns = f"{time:7.1f}x ±{doubt:3.1f}{processor:6.1f}x{memory:6.1f}x"
    return max(time, memory), columns + ("  too steep" if max(time, memory) > MOST_GROWTH else "")


def time_in_turns(jobs: list[Job], rounds: int) -> None:
    """A short run can fall wholly in a quiet moment or a slow one, which a long run cannot. So the
    smaller sizes run several times before and after each run of the largest."""
    jobs[0].run()
    for smaller, larger in pairwise(jobs):
        larger.megabytes, larger.written = 10 * smaller.megabytes, 10 * smaller.written
    for job in jobs:
        job.costs.clear()
    between = jobs[:-1] * SMALLER_RUNS
    for job in between + (jobs[-1:] + between) * rounds:
        job.costs.append(job.run())


def time_with_care(jobs: list[Job], rounds: int) -> None:
    """A growth that noise could have put on either side of the bound is measured once more, for
    longer. The second result stands, whichever way it falls."""
    time_in_turns(jobs, rounds)
    for growth, doubt in [time_growth(*pair) for pair in pairwise(jobs)]:
        if abs(growth - MOST_GROWTH) < DOUBTS_TO_BE_CLEAR * doubt:
            print(f"{growth:.1f}x ±{doubt:.1f} is unclear; measuring again", flush=True)
            time_in_turns(jobs, 3 * rounds)
            return


def time_tensorflow(python: Path, folder: Path) -> Cost:
    files = [folder / "graph.pb", folder / "out.mlir"]
    cost, printed = measure([python, "-c", TENSORFLOW_IMPORT, *files], folder)
    return replace(cost, seconds=float(printed))


def write_graph(family: str, size: int, scratch: Path) -> Path:
    folder = scratch / str(size)
    (folder / "cases").mkdir(parents=True)
    with (folder / "graph.pb").open("wb") as file:
        file.writelines(FAMILIES[family][0](size))
        file.write(VERSIONS)
    for name in ("same.pb", "same.expected.pb"):
        (folder / "cases" / name).hardlink_to(folder / "graph.pb")
    return folder


def remove_unused(folder: Path, commands: list[str]) -> None:
    """The scratch folder is in memory, which all the outputs together would fill."""
    inputs = {word for name in commands for word in COMMANDS[name].partition(" -o ")[0].split()}
    for word in WRITERS.keys() - inputs:
        (folder / word[1:]).unlink(missing_ok=True)


def run_family(options: argparse.Namespace, family: str, sizes: list[int]) -> list[float]:
    """Prints a row for each command and size, and gives the growth at each step."""
    growths: list[float] = []
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        folders = [write_graph(family, size, Path(scratch)) for size in sizes]
        for done, name in enumerate(options.commands, 1):
            if name == "freeze":
                if family not in LAYERS:
                    continue
                for size, folder in zip(sizes, folders, strict=True):
                    write_model(folder, *LAYERS[family](size))
            status = int((family, name) in FINDS_FAULTS)
            jobs = [Job(options.program, COMMANDS[name], folder, status) for folder in folders]
            time_with_care(jobs, options.rounds)
            smaller: Job | None = None
            for size, job in zip(sizes, jobs, strict=True):
                row = f"{size:>9} {family:10}{name:12}{job.seconds():6.3f} s"
                row += f"{job.megabytes:6.0f} MB{job.floor():8.3f} s"
                if smaller:
                    growth, columns = compare(smaller, job)
                    growths.append(growth)
                    row += columns
                elif name == "import" and family != "clashes" and options.tensorflow:
                    theirs = time_tensorflow(options.tensorflow, job.folder)
                    row += f"{'':27}{theirs.seconds:8.3f} s{theirs.megabytes:6.0f} MB"
                print(row, flush=True)
                smaller = job
                remove_unused(job.folder, options.commands[done:])
    return growths


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=BOUNDED)
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    parser.add_argument("--rounds", type=int, choices=range(2, 100), metavar="N", default=4)
    parser.add_argument("--cold", action="store_true", help="take pages as the machine gives them")
    parser.add_argument("--tensorflow", type=Path, help="a Python that has TensorFlow")
    parser.add_argument("--scratch", default="/dev/shm", help="a folder with 10 GB to spare")
    options = parser.parse_args()
    WARM.is_used = not options.cold
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    print(f"{'growth of':>79}")
    print(f"{'time':>40}{'memory':>9}{'floor':>10}{'time':>8}{'CPU':>12} memory{'TensorFlow':>19}")
    growths = run_family(options, "nodes", [10])
    for family in options.families:
        growths += run_family(options, family, FAMILIES[family][1])
    steepest = max(growths, default=0)
    print(f"the steepest of {len(growths)} steps is {steepest:.1f}x, in", *options.families)
    return steepest > MOST_GROWTH


if __name__ == "__main__":
    sys.exit(main())
