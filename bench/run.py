"""Prints the table of docs/performance.md, and fails if a job grows faster than its input."""

import argparse
import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path

import measure
from graphs import CHANNELS, MODEL_FAMILIES, Family, Graph, network
from jobs import JOBS, Job
from measure import best, files_of, run, seconds_of
from saved_model import Model

TIMED = {"Small": (100, 16), "Large": (4000, 48)}  # Nodes and channels.
COUNTED = (500, 5000)  # Nodes.
MOST_GROWTH = 13
WAYS = ["program", "C", "Python", "TensorFlow", "floor"]

Times = dict[str, float]  # Seconds for some of WAYS.


def command_of(job: Job, build: Path) -> list[str]:
    program = "graphferry-translate" if job.command.startswith("-") else "graphferry"
    return [str(build / program), *job.command.split()]


def prepare(folder: Path, build: Path, family: Family, size: int, channels: int = CHANNELS) -> Path:
    """Writes all that the jobs read."""
    (folder / "cases").mkdir(parents=True)
    graph = Graph(channels)
    family(graph, size)
    (folder / "graph.pb").write_bytes(graph.encode())
    for name in ("same.pb", "same.expected.pb"):
        (folder / "cases" / name).hardlink_to(folder / "graph.pb")
    if family in MODEL_FAMILIES:
        model = Model(channels)
        family(model, size)
        model.save(folder / "model")
    for job in JOBS:
        is_read = any(job.output in other.command.split()[1:3] for other in JOBS)
        if is_read and (folder / job.input).exists():
            run(command_of(job, build), folder)
    return folder


def size_of(path: str) -> int:
    return sum(file.stat().st_size for file in files_of(path))


def require_size(job: Job, way: str, out: str, size: int) -> None:
    """Times compare only if each way does the same job."""
    if " -o " in job.command and size_of(out) != size:
        raise SystemExit(f"{job.name}: {way} wrote {size_of(out)} bytes, and the program {size}")


def time_job(job: Job, build: Path) -> Times:
    command, step, python = command_of(job, build), job.step, job.python
    times = {"program": best(lambda: seconds_of(lambda: run(command)), job.output)}
    sources = [file for word in job.command.split(" -o ")[0].split()[1:] for file in files_of(word)]
    size = size_of(job.output)
    out = "out" + Path(job.output).suffix
    times["floor"] = best(lambda: seconds_of(lambda: measure.move_bytes(sources, size, out)), out)
    if step:
        api = [str(build / "bench/api"), step, job.input, out]
        times["C"] = best(lambda: float(run(api).stdout), out)
        require_size(job, "C", out, size)
    if python:
        times["Python"] = best(lambda: seconds_of(lambda: python(job.input, out)), out)
        require_size(job, "Python", out, size)
    measure.remove(out)
    return times


def time_cells(jobs: list[Job], build: Path, scratch: Path, tensorflow: Path) -> list[list[str]]:
    """For each job, the times on each input, and then the peak memory on the last."""
    folders = [prepare(scratch / name, build, network, *TIMED[name]) for name in TIMED]
    peers: list[Times] = [{} for _ in folders]
    if tensorflow.is_file():
        script = Path(__file__).with_name("tensorflow_jobs.py")
        names = json.dumps([job.name for job in jobs])
        print("timing TensorFlow", file=sys.stderr)
        peers = json.loads(run([tensorflow, "-B", script, names, *folders]).stdout)
    print("timing graphferry", file=sys.stderr)
    rows = []
    for job in jobs:
        cells = []
        for folder, peer in zip(folders, peers, strict=True):
            with chdir(folder):
                times = time_job(job, build)
            if job.name in peer:
                times["TensorFlow"] = peer[job.name]
            cells += [milliseconds(times[way]) if way in times else "" for way in WAYS]
        with chdir(folders[-1]):
            rows.append([*cells, f"{measure.peak_megabytes(command_of(job, build)):.0f}"])
    return rows


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.{(seconds < 0.01) + (seconds < 0.0001)}f}"


def growths_of(family: Family, jobs: list[Job], build: Path, scratch: Path) -> dict[Job, float]:
    folders = [prepare(scratch / f"{family.__name__}{n}", build, family, n) for n in COUNTED]
    growths = {}
    for job in jobs:
        if family in job.families:
            few, many = (measure.instructions(command_of(job, build), at) for at in folders)
            growths[job] = many / few
    return growths


def steepest_growths(jobs: list[Job], build: Path, scratch: Path) -> list[tuple[float, str]]:
    """For each job, with the family that has it."""
    print("counting instructions", file=sys.stderr)
    families = dict.fromkeys(family for job in jobs for family in job.families)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = {f.__name__: pool.submit(growths_of, f, jobs, build, scratch) for f in families}
    growths = {name: future.result() for name, future in found.items()}
    return [max((of[job], name) for name, of in growths.items() if job in of) for job in jobs]


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder of the programs")
    parser.add_argument("--only", default="", help="run the jobs whose names contain this")
    parser.add_argument("--tensorflow", type=Path, default=Path(), help="a Python that has it")
    parser.add_argument("--scratch", default="/dev/shm", help="a folder with 2 GB to spare")
    options = parser.parse_args()
    jobs, build = [job for job in JOBS if options.only in job.name], options.build.resolve()
    with tempfile.TemporaryDirectory(dir=options.scratch) as name:
        scratch = Path(name).resolve()
        rows = time_cells(jobs, build, scratch, options.tensorflow.absolute())
        growths = steepest_growths(jobs, build, scratch)

    heads = [f"{size}: {way}" if way == WAYS[0] else way for size in TIMED for way in WAYS]
    print_row(["Job", *heads, "MB", "Growth"])
    print("|---|" + "--:|" * (len(heads) + 1) + "---|")
    for job, cells, (growth, family) in zip(jobs, rows, growths, strict=True):
        print_row([job.name, *cells, f"{growth:.1f}, {family}"])
    steep = [job for job, (growth, _) in zip(jobs, growths, strict=True) if growth > MOST_GROWTH]
    for job in steep:
        print(f"{job.name} grows more than {MOST_GROWTH} times", file=sys.stderr)
    return bool(steep)


if __name__ == "__main__":
    sys.exit(main())
