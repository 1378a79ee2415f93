"""Times a process on a shared virtual machine, where a naive timing says more about the machine."""

import mmap
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

MEGABYTE = 1 << 20


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


class WarmMemory:
    """A virtual machine may hand idle pages back to its host, and then take fifty times as long to
    supply them. A small job would get the pages of the last run, and only a large one would pay.
    So this holds pages between runs, and frees them just before each."""

    def __init__(self, megabytes: int) -> None:
        self.pages = mmap.mmap(-1, megabytes * MEGABYTE, flags=mmap.MAP_PRIVATE)
        self.pages.madvise(mmap.MADV_HUGEPAGE)

    def touch(self, size: int) -> None:
        self.pages[: size : mmap.PAGESIZE] = bytes(size // mmap.PAGESIZE)

    @contextmanager
    def lent(self, megabytes: float) -> Iterator[None]:
        size = min(2 * MEGABYTE * int(megabytes / 2 + 1), len(self.pages))
        self.touch(size)
        self.pages.madvise(mmap.MADV_DONTNEED, 0, size)
        yield
        self.touch(size)


def measure(command: Sequence[str | Path], folder: Path, status: int = 0) -> tuple[Cost, str]:
    """A child of Python starts with Python's peak memory, so GNU time stands in between."""
    report = folder / "memory"
    start = time.perf_counter()
    done = subprocess.run(["time", "-f%M", f"-o{report}", *command], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode != status:
        raise SystemExit(f"{command} gave status {done.returncode}: {done.stderr[-500:]}")
    return Cost(seconds, int(report.read_text().split()[-1]) / 1024), done.stdout


def floor_seconds(sources: Sequence[Path], written: int) -> float:
    """The time to read the input and write as many bytes as the command did."""
    piece, target = bytearray(1 << 18), sources[0].with_name("floor")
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
