"""Holds the C sources to the rules of docs/architecture.md. Arguments: the folders, in order."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r'^#include "(\w+)/', re.MULTILINE)
PUBLIC_DEFINITION = re.compile(r"^(?!static)\w[^(;\n]*\b(graphferry_\w+)\([^;{]*\{", re.MULTILINE)
STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')
OPTION = re.compile(r'^ +\{"([a-z][a-z-]+)", (?:NULL|"[^"]*"),', re.MULTILINE)
SIBLINGS = {"importer", "exporter"}
CLIENTS = ["cli", "python", "examples"]


def sources(folder: str) -> Iterator[tuple[Path, str]]:
    for path in sorted(Path(folder).rglob("*.[ch]")):
        yield path, path.read_text()


def faults_in(folder: str, may_use: set[str]) -> Iterator[str]:
    for path, text in sources(folder):
        for used in sorted(set(INCLUDE.findall(text)) - may_use - {folder, "graphferry"}):
            yield f"{path}: {folder}/ may not use {used}/"
        if folder != "api":
            for name in PUBLIC_DEFINITION.findall(text):
                yield f"{path}: {name} is public, so it belongs in api/"


def flags_in(folder: str, flag: re.Pattern[str]) -> Iterator[str]:
    for path, text in sources(folder):
        for name in flag.findall(" ".join(STRING.findall(text))):
            yield f"{path}: a message names the flag {name}; see cli/option_names.c"


def faults(layers: list[str]) -> Iterator[str]:
    options = {name for _, text in sources("cli") for name in OPTION.findall(text)}
    flag = re.compile(rf"--(?:{'|'.join(sorted(options))})(?![\w-])")
    for index, folder in enumerate(layers):
        yield from faults_in(
            folder, set(layers[:index]) - (SIBLINGS if folder in SIBLINGS else set())
        )
        yield from flags_in(folder, flag)
    for folder in CLIENTS:
        yield from faults_in(folder, set())


if __name__ == "__main__":
    sys.exit("\n".join(faults(sys.argv[1:])) or None)
