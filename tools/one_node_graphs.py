"""Writes FOLDER/OP.pbtxt, a graph with one node of that op, for each op of ops/op_table.txt."""

import argparse
from pathlib import Path

from tensorflow_ops import one_node_graph, registered_ops


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for op in registered_ops():
        (folder / f"{op.name}.pbtxt").write_text(str(one_node_graph(op)))


if __name__ == "__main__":
    main()
