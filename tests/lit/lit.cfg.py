"""Tests of the programs. %testdata is the project's testdata folder, and %root its root."""

import os
from pathlib import Path

import lit.formats

config = globals()["config"]
parameters = globals()["lit_config"].params
root = Path(__file__).resolve().parents[2]

config.name = "graphferry"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".test", ".mlir", ".pbtxt"]
config.excludes = ["Inputs"]
config.test_source_root = str(root / "tests/lit")
config.test_exec_root = os.path.join(parameters["build"], "lit")
config.environment["PATH"] = os.pathsep.join(
    [parameters["build"], parameters["llvm"], os.environ["PATH"]]
)
# In a chroot without /proc, mlir-opt cannot find the library beside it.
config.environment["LD_LIBRARY_PATH"] = os.path.join(parameters["llvm"], "../lib")
config.substitutions += [
    ("%testdata", str(root / "testdata")),
    ("%root", str(root)),
    ("%python", parameters["python"]),
    ("%build", parameters["build"]),
    # "%exits 2 command" holds only for that very status, so a crash never passes for a refusal.
    ("%exits", """bash -c '"${@:2}"; test $? -eq "$1"' exits"""),
]

library = Path(parameters["build"], "libgraphferry.a").read_bytes()
if any(mark in library for mark in (b"__asan_", b"__tsan_", b"__ubsan_", b"__gcov_")):
    config.available_features.add("instrumented")
