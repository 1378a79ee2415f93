"""Writes versions/kernels.txt from the kernels that TensorFlow releases register for a CPU.

Each list is named VERSION.kernels, as collect-op-lists saves them.
"""

import argparse
import itertools
import re
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HEADING = "# Written by tools/make_kernel_table.py. kernels.c describes the lines.\n"
TYPE_NAMES = {"half": "float16", "float": "float32", "double": "float64"}

# The types that each attribute may have, sorted by attribute.
Constraints = tuple[tuple[str, tuple[str, ...]], ...]


def read_kernels(path: Path) -> set[tuple[str, Constraints]]:
    """With one type for each attribute. TensorFlow refuses to choose between two equal kernels."""
    counts: Counter[tuple[str, Constraints, str]] = Counter()
    for line in path.read_text().splitlines():
        head = re.match(r'op: "(\w+)" device_type: "(CPU|DEFAULT)"', line)
        if not head or ' label: "' in line:
            continue
        choices = []
        for attr, values in sorted(
            re.findall(r'name: "(\w+)" allowed_values { list { (.*?)}', line)
        ):
            names = [name.lower() for name in re.findall(r"type: DT_(\w+)", values)]
            choices += [[(attr, (TYPE_NAMES.get(name, name),)) for name in names]] if names else []
        # Kernels that differ in anything else, such as a priority, are not equal.
        rest = head[2] + re.sub(r'type: DT_\w+|host_memory_arg: "\w+"|\s', "", line)
        counts.update({(head[1], each, rest) for each in itertools.product(*choices)})
    return {(op, each) for (op, each, _), count in counts.items() if count == 1}


def merge(kernels: set[Constraints]) -> set[Constraints]:
    """Joins kernels that differ in the types of one attribute only."""
    for index in range(max(map(len, kernels))):
        joined: dict[tuple[Constraints, str], set[str]] = defaultdict(set)
        for kernel in kernels:
            attr, types = kernel[index] if index < len(kernel) else ("", ())
            joined[kernel[:index] + kernel[index + 1 :], attr].update(types)
        kernels = {
            tuple(sorted([*others, (attr, tuple(sorted(types)))])) if attr else others
            for (others, attr), types in joined.items()
        }
    return kernels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lists", type=Path, nargs="+")
    paths = {tuple(map(int, path.name.split(".")[:2])): path for path in parser.parse_args().lists}
    releases = {
        f"{major}.{minor}": read_kernels(paths[major, minor]) for major, minor in sorted(paths)
    }
    groups: dict[tuple[str, str], set[Constraints]] = defaultdict(set)
    for op, kernel in set().union(*releases.values()):
        having = {name for name, kernels in releases.items() if (op, kernel) in kernels}
        for has, run in itertools.groupby(releases, having.__contains__):
            names = list(run)
            if has and not op.startswith("_Mkl"):
                groups[op, f"{names[0]} {names[-1]}"].add(kernel)
    lines = [
        " ".join([op, span, *(f"{attr}={','.join(types)}" for attr, types in kernel)]) + "\n"
        for (op, span), kernels in groups.items()
        for kernel in merge(kernels)
    ]
    (ROOT / "versions/kernels.txt").write_text(HEADING + "".join(sorted(lines)))


if __name__ == "__main__":
    main()
