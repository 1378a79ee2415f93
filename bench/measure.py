"""Times a process on a shared virtual machine, where a naive timing says more about the machine."""

import mmap
import os
import resource
import subprocess
import threading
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
    processor_seconds: float  # Of all threads.


def free_bytes() -> int:
    return os.sysconf("SC_AVPHYS_PAGES") * mmap.PAGESIZE


class WarmMemory:
    """A virtual machine may hand pages back to its host once they have been free for a second or
    two, and then take fifty times as long to supply them. A small job would get the pages of the
    last run, and only a large one would pay. So this holds pages, and frees them as a run needs."""

    STEP, AHEAD = 32 * MEGABYTE, 128 * MEGABYTE

    def __init__(self, megabytes: int) -> None:
        self.pages = mmap.mmap(-1, megabytes * MEGABYTE, flags=mmap.MAP_PRIVATE)
        self.pages.madvise(mmap.MADV_HUGEPAGE)
        self.freed = 0
        self.is_used = True

    def hold(self, size: int) -> None:
        self.pages[: size : mmap.PAGESIZE] = bytes(size // mmap.PAGESIZE)
        self.freed = 0

    def free_up_to(self, wanted: int, held: int) -> None:
        while self.freed < held and free_bytes() < wanted:
            self.pages.madvise(mmap.MADV_DONTNEED, self.freed, self.STEP)
            self.freed += self.STEP

    @contextmanager
    def lent(self, megabytes: float) -> Iterator[None]:
        if not self.is_used:
            yield
            return
        size = int(megabytes * MEGABYTE) + self.AHEAD
        size = min(size + -size % self.STEP, len(self.pages))
        self.hold(size)
        wanted, ended = free_bytes() + self.AHEAD, threading.Event()

        def supply() -> None:
            while not ended.wait(0.005):
                self.free_up_to(wanted, size)

        self.free_up_to(wanted, size)
        supplier = threading.Thread(target=supply, daemon=True)
        supplier.start()
        yield
        ended.set()
        supplier.join()
        self.hold(size)


def processor_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: Sequence[str | Path], folder: Path, status: int = 0) -> tuple[Cost, str]:
    """A child of Python starts with Python's peak memory, so GNU time stands in between."""
    report = folder / "memory"
    busy, start = processor_seconds_of_children(), time.perf_counter()
    done = subprocess.run(["time", "-f%M", f"-o{report}", *command], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode != status:
        raise SystemExit(f"{command} gave status {done.returncode}: {done.stderr[-500:]}")
    megabytes = int(report.read_text().split()[-1]) / 1024
    return Cost(seconds, megabytes, processor_seconds_of_children() - busy), done.stdout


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
