"""Times a process on a shared virtual machine, where a naive timing says more about the machine."""

import mmap
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

MEGABYTE = 1 << 20


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def median(costs: Sequence[Cost]) -> Cost:
    """The best of several would flatter short runs, which can fall wholly in a quiet moment."""
    return Cost(
        statistics.median(cost.seconds for cost in costs),
        statistics.median(cost.megabytes for cost in costs),
    )


def warm_memory(megabytes: float) -> None:
    """A virtual machine may hand idle pages back to its host, and then take many times as long to
    supply them. A small job would get the pages of the last run, and only a large one would pay."""
    size = int(megabytes + 1) * MEGABYTE
    with mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE) as memory:
        memory.madvise(mmap.MADV_HUGEPAGE)
        memory[:: mmap.PAGESIZE] = bytes(size // mmap.PAGESIZE)


def measure(command: Sequence[str | Path], folder: Path) -> tuple[Cost, str]:
    """A child of Python starts with Python's peak memory, so GNU time stands in between."""
    report = folder / "memory"
    start = time.perf_counter()
    done = subprocess.run(["time", "-f%M", f"-o{report}", *command], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode not in (0, 1):
        raise SystemExit(f"{command} failed: {done.stderr[-500:]}")
    return Cost(seconds, int(report.read_text().split()[-1]) / 1024), done.stdout


def floor_seconds(sources: Sequence[Path], written: int) -> float:
    """The time to read the input and write as many bytes as the command did."""
    piece, target = bytearray(1 << 18), sources[0].with_name("floor")
    warm_memory(written / MEGABYTE)
    start = time.perf_counter()
    for source in sources:
        with source.open("rb", buffering=0) as reader:
            while reader.readinto(piece):
                pass
    with target.open("wb", buffering=0) as writer:
        for offset in range(0, written, len(piece)):
            writer.write(memoryview(piece)[: written - offset])
    seconds = time.perf_counter() - start
    target.unlink()
    return seconds
