#!/usr/bin/env python3
"""Times diff, the normal form, info and draw on made graphs: compare.py PROGRAM [NODES]."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

FLOAT = "attr { key: 'T' value { type: DT_FLOAT } }"
SOURCE = "node { name: 'n0' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } }"


def chain(count: int) -> Iterator[str]:
    """Like nodes, which only their places tell apart."""
    for i in range(1, count):
        yield f"node {{ name: 'n{i}' op: 'Sub' input: ['n{i - 1}', 'n{i // 2}'] {FLOAT} }}"


def star(count: int) -> Iterator[str]:
    """Like nodes, which nothing tells apart."""
    for i in range(1, count):
        yield f"node {{ name: 'n{i}' op: 'Sub' input: ['n0', 'n0'] {FLOAT} }}"
    yield f"node {{ name: 'all' op: 'NoOp' input: {[f'^n{i}' for i in range(count)]} }}"


def calls(count: int) -> Iterator[str]:
    """Functions of nine nodes, all with one stem."""
    body = " ".join(
        f"node_def {{ name: 'b{i}' op: 'Sub' input: ['x', 'x'] {FLOAT} }}" for i in range(9)
    )
    for i in range(1, count // 10):
        yield f"node {{ name: 'n{i}' op: 'f_{i}' input: 'n{i - 1}' }}"
        yield (
            f"library {{ function {{ signature {{ name: 'f_{i}' "
            "input_arg { name: 'x' type: DT_FLOAT } output_arg { name: 'y' type: DT_FLOAT } } "
            f"{body} ret {{ key: 'y' value: 'b0:z:0' }} }} }}"
        )


def seconds(command: list[str | Path], status: int) -> float:
    """Processor time, user and system."""
    before = os.times()
    done = subprocess.run(command, capture_output=True)
    after = os.times()
    if done.returncode != status:
        sys.exit(f"{command} exited {done.returncode}: {done.stderr.decode()}")
    return sum(after[2:4]) - sum(before[2:4])


def measure(program: str, shape: Callable[[int], Iterator[str]], count: int, folder: Path) -> None:
    lines = [SOURCE, *shape(count)]
    nodes = [line for line in lines if line.startswith("node")]
    functions = [line[len("library {") : -1] for line in lines if line.startswith("library")]
    same, other, changed = (folder / f"{name}.pb" for name in ("same", "other", "changed"))
    for path, step in ((same, 1), (other, -1), (changed, -1)):
        text = "\n".join([*nodes[::step], "library {", *functions[::step], "}"])
        if path == changed:
            text = text.replace("'Sub'", "'Mul'", 1)
        subprocess.run([program, "convert", "-", "-o", path], input=text.encode(), check=True)
    runs: list[tuple[list[str | Path], int]] = [
        (["diff", same, other], 0),
        (["diff", same, changed], 1),
        (["diff", "--ignore", "names", same, other], 0),
        (["diff", "--ignore", "names", same, changed], 1),
        (["convert", "--canonical", "--format", "pb", same], 0),
        (["info", same], 0),
        (["draw", same], 0),
    ]
    cells = [f"{seconds([program, *words], status):.2f}" for words, status in runs]
    print("|", " | ".join([shape.__name__, *cells]), "|")


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    count = int(sys.argv[2]) if len(sys.argv) == 3 else 100_000
    names = "equal, no names | changed, no names"
    print(f"| Graph | equal | changed | {names} | canonical | info | draw |")
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for shape in (chain, star, calls):
            measure(sys.argv[1], shape, count, Path(folder))


if __name__ == "__main__":
    main()
