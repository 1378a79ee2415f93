"""Writes versions/history.txt and versions/releases.inc from the op lists of TensorFlow releases.

Each list is an OpList named VERSION-producer-NUMBER.pb, as collect-op-lists saves them. The newest
must be of the release that ops/op_table.txt describes. Run this with that release's Python.
"""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from google.protobuf import text_format
from tensorflow.core.framework import op_def_pb2, types_pb2

OpDef = Any
ROOT = Path(__file__).resolve().parents[1]

# The GraphDef versions of the releases that may have no list. A list that is given wins.
UNLISTED = {"1.11": 26, "1.12": 27, "2.0": 119, "2.2": 175, "2.3": 440}


@dataclass
class Release:
    name: str
    producer: int
    ops: dict[str, OpDef] | None
    is_tested: bool = False

    @property
    def order(self) -> list[int]:
        return [int(part) for part in self.name.split(".")]


def essentials(op: OpDef) -> OpDef:
    """What decides whether a node loads, in one spelling."""
    kept = op_def_pb2.OpDef(name=op.name, input_arg=op.input_arg, output_arg=op.output_arg)
    for arg in (*kept.input_arg, *kept.output_arg):
        for field in ("description", "handle_data", "experimental_full_type"):
            arg.ClearField(field)
    kept.attr.extend(sorted(op.attr, key=lambda attr: attr.name))
    for attr in kept.attr:
        attr.ClearField("description")
        if attr.allowed_values.list.type:
            attr.allowed_values.list.type[:] = sorted(set(attr.allowed_values.list.type))
    if op.HasField("deprecation"):
        kept.deprecation.version = op.deprecation.version
    return kept


def read_release(path: Path) -> Release:
    match = re.fullmatch(r"(\d+\.\d+)\..*-producer-(\d+)\.pb", path.name)
    if not match:
        raise SystemExit(f"{path}: the name is not VERSION-producer-NUMBER.pb")
    ops = op_def_pb2.OpList.FromString(path.read_bytes()).op
    is_tested = any(path.parent.glob(f"{match[1]}.*.kernels"))
    return Release(match[1], int(match[2]), {op.name: essentials(op) for op in ops}, is_tested)


def is_hidden(op_name: str) -> bool:
    """A list made from a release's ops.pbtxt leaves these out."""
    return op_name.startswith(("_", "Xla"))


def fill_hidden_ops(lists: list[dict[str, OpDef]]) -> None:
    """Gives a list that has no hidden ops those that the full lists on both sides share."""
    full = [index for index, ops in enumerate(lists) if "_Arg" in ops]
    for index in set(range(len(lists))) - set(full):
        older = lists[max(other for other in full if other < index)]
        newer = lists[min(other for other in full if other > index)]
        for name in filter(is_hidden, older.keys() & newer.keys()):
            lists[index].setdefault(name, older[name])


def one_line(message: Any) -> str:
    return str(text_format.MessageToString(message, as_one_line=True))


def describe_attr(older: Any, newer: Any) -> str:
    narrowed = type(newer)()
    narrowed.CopyFrom(newer)
    allowed = set(older.allowed_values.list.type)
    gained = [dtype for dtype in newer.allowed_values.list.type if dtype not in allowed]
    for dtype in gained:
        narrowed.allowed_values.list.type.remove(dtype)
    if narrowed != older:
        return f"attr {{ {one_line(older)} }}"
    names = ", ".join(map(types_pb2.DataType.Name, gained))
    return f'disallows {{ attr: "{older.name}" type: [{names}] }}'


def describe_change(older: OpDef | None, newer: OpDef | None) -> str:
    """The fields of the OpChange that makes `older` of `newer`."""
    if older is None:
        return "absent: true"
    if newer is not None:
        old, new = ({attr.name: attr for attr in op.attr} for op in (older, newer))
        frames = [
            (list(op.input_arg), list(op.output_arg), op.deprecation) for op in (older, newer)
        ]
        if frames[0] == frames[1] and old.keys() <= new.keys():
            return " ".join(
                describe_attr(old[name], attr) if name in old else f'lacks: "{name}"'
                for name, attr in new.items()
                if old.get(name) != attr
            )
    return f"def {{ {one_line(older)} }}"


def history_lines(releases: list[Release]) -> list[str]:
    listed = [(release.name, release.ops) for release in releases if release.ops]
    lists = [ops for _, ops in listed]
    fill_hidden_ops(lists)
    built_in = set(re.findall(r'(?m)^def { name: "(.*?)"', (ROOT / "ops/op_table.txt").read_text()))
    if not built_in <= lists[-1].keys():
        raise SystemExit("The newest list is not of the release that ops/op_table.txt describes")
    python_only = lists[-1].keys() - built_in  # Ops for TensorFlow's own tests.
    lines = []
    for name in sorted(set().union(*lists) - python_only):
        changes = [
            f'change {{ up_to: "{release}" {describe_change(ops.get(name), newer.get(name))} }}'
            for (release, ops), newer in zip(listed[-2::-1], lists[:0:-1], strict=True)
            if ops.get(name) != newer.get(name)
        ]
        if changes:
            lines.append(f'name: "{name}" {" ".join(changes)}\n')
    return lines


def release_lines(releases: list[Release]) -> list[str]:
    """A source must also be on the right side by GraphDef version: 2.0 branched off before 1.15."""
    lines = [
        "/* Written by tools/make_op_history.py: name, GraphDef version, sources, is tested. */\n"
    ]
    for index, release in enumerate(releases):
        listed = [(at, other.producer) for at, other in enumerate(releases) if other.ops]
        older = max(at for at, producer in listed if at <= index and producer <= release.producer)
        newer = min(at for at, producer in listed if at >= index and producer >= release.producer)
        sources, tested = f"{{{older}, {newer}}}", str(release.is_tested).lower()
        lines.append(f'{{"{release.name}", {release.producer}, {sources}, {tested}}},\n')
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lists", type=Path, nargs="+")
    known = {name: Release(name, producer, None) for name, producer in UNLISTED.items()}
    known |= {release.name: release for release in map(read_release, parser.parse_args().lists)}
    releases = sorted(known.values(), key=lambda release: release.order)
    (ROOT / "versions/history.txt").write_text("".join(history_lines(releases)))
    (ROOT / "versions/releases.inc").write_text("".join(release_lines(releases)))


if __name__ == "__main__":
    main()
