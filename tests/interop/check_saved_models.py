"""Holds what graphferry writes of SavedModels against the originals, in real TensorFlow.

Usage: check_saved_models.py FOLDER
Each SavedModel under FOLDER must give the same through both of TensorFlow's loaders, after each of
the ways below, wherever the original loads and runs.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PROGRAM = Path(os.environ.get("GRAPHFERRY_BIN", HERE.parents[1] / "build"), "graphferry")


def run_models(folders: list[Path], python: Any = sys.executable) -> list[dict[str, Any]]:
    command = [python, HERE / "run_saved_models.py", *folders]
    results = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return [results[str(folder)] for folder in folders]


def agree(a: Any, b: Any) -> bool:
    if isinstance(a, dict):
        return isinstance(b, dict) and a.keys() == b.keys() and all(agree(a[k], b[k]) for k in a)
    if isinstance(a, list):
        return isinstance(b, list) and len(a) == len(b) and all(map(agree, a, b))
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=1e-4, abs_tol=1e-5) or (math.isnan(a) and math.isnan(b))
    return bool(a == b)


def differences(expected: dict[str, Any], actual: dict[str, Any], functions: bool) -> list[str]:
    """Functions of the object graph count with `functions`, and where there is no signature."""
    found = []
    for loader, calls in expected.items():
        if isinstance(calls, str):
            continue
        if isinstance(actual[loader], str):
            found.append(f"{loader}: {actual[loader]}")
            continue
        counts_all = functions or all(name.startswith(".") for name in calls)
        for name, values in calls.items():
            got = actual[loader].get(name, "it is missing")
            counts = not isinstance(values, str) and (counts_all or not name.startswith("."))
            if counts and not agree(values, got):
                found.append(f"{loader}: {name}: {got}, not {values}")
    return found


def convert(source: Path, result: Path, *options: str) -> None:
    command = [PROGRAM, "convert", source, *options, "--format", "saved-model", "-o", result]
    subprocess.run(command, capture_output=True, text=True, check=True)


def through_mlir(source: Path, result: Path, *options: str, strip: bool = False) -> None:
    """With `strip`, the module loses its locations to stock MLIR on the way."""
    module, stripped = result.with_suffix(".mlir"), result.with_suffix(".stripped.mlir")
    for command in (
        [PROGRAM, "import", source, "--keep-variables", *options, "-o", module],
        ["mlir-opt-22", "--allow-unregistered-dialect", module, "-o", stripped],
        [PROGRAM, "export", stripped if strip else module, "--format", "saved-model", "-o", result],
    ):
        subprocess.run(command, capture_output=True, text=True, check=True)


WAYS: dict[str, Callable[[Path, Path], None]] = {
    "convert": convert,
    "through MLIR": through_mlir,
    "through stock MLIR": partial(through_mlir, strip=True),
}


def main() -> int:
    sources = sorted(path.parent for path in Path(sys.argv[1]).rglob("saved_model.pb"))
    originals = zip(sources, run_models(sources), strict=True)
    loaded = {
        path: got for path, got in originals if any(isinstance(x, dict) for x in got.values())
    }
    failures = 0
    for name, write in WAYS.items():
        with tempfile.TemporaryDirectory() as scratch:
            results, faults = {}, {}
            for number, source in enumerate(loaded):
                try:
                    write(source, Path(scratch, str(number)))
                    results[source] = Path(scratch, str(number))
                except subprocess.CalledProcessError as error:
                    faults[source] = [error.stderr]
            for source, got in zip(results, run_models(list(results.values())), strict=True):
                faults[source] = differences(loaded[source], got, True)
        failed = {source: found for source, found in faults.items() if found}
        for source, found in failed.items():
            print(f"{source}: {found[0][:500]}")
        print(f"{name}: {len(loaded) - len(failed)} of {len(loaded)} that TensorFlow loads")
        failures += len(failed)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
