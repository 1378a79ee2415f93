"""Ways to measure one job, in the current folder."""

import re
import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

Command = Sequence[str | Path]

RUNS = 5
ENOUGH_SECONDS = 1


def run(command: Command, folder: Path = Path()) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        words, said = " ".join(map(str, command)), (done.stdout + done.stderr)[-1000:]
        raise SystemExit(f"{words} gave status {done.returncode} in {folder.resolve()}:\n{said}")
    return done


def remove(path: str) -> None:
    if Path(path).is_dir():
        shutil.rmtree(path)
    Path(path).unlink(missing_ok=True)


def files_of(path: str) -> list[Path]:
    return [file for file in [Path(path), *Path(path).rglob("*")] if file.is_file()]


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best(measure: Callable[[], float], output: str) -> float:
    """The least of a few measurements. A slow job gets fewer, as chance matters less to it."""
    times: list[float] = []
    while len(times) < RUNS and sum(times) < ENOUGH_SECONDS:
        remove(output)
        times.append(measure())
    return min(times)


def peak_megabytes(command: Command) -> float:
    """A child of Python starts with Python's peak memory, so GNU time stands in between."""
    return int(run(["time", "--format=%M", *command]).stderr.split()[-1]) / 1024


def instructions(command: Command, folder: Path) -> int:
    valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--read-inline-info=no"]
    report = run([*valgrind, "--cachegrind-out-file=/dev/null", *command], folder).stderr
    return int(re.findall(r"I +refs: +([\d,]+)", report)[-1].replace(",", ""))


def move_bytes(sources: Sequence[Path], size: int, output: str) -> None:
    """The least that a job can do: read its files, and write `size` bytes."""
    piece = memoryview(bytearray(1 << 18))
    for source in sources:
        with source.open("rb", buffering=0) as reader:
            while reader.readinto(piece):
                pass
    with open(output, "wb", buffering=0) as writer:
        for offset in range(0, size, len(piece)):
            writer.write(piece[: size - offset])
