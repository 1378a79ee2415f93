"""Compiles a lowered module with stock tools, and calls it on NumPy arrays."""

import ctypes
import os
import pickle
import subprocess
import traceback
import warnings
from pathlib import Path

import numpy as np

COMPILE = Path(__file__).resolve().parents[2] / "examples/compiled/compile"
LLVM_CONFIG = os.environ.get("LLVM_CONFIG", "llvm-config-22")
LLVM = Path(subprocess.check_output([LLVM_CONFIG, "--prefix"], text=True).strip())


class Aborted(AssertionError):
    """The compiled program ended with a signal."""

    def __init__(self, signal):
        super().__init__(f"the program ended with signal {signal}")
        self.signal = signal


def compile_module(module):
    """Gives the path of a shared library."""
    environment = {**os.environ, "PATH": f"{LLVM}/bin:{os.environ['PATH']}", "OPTIMIZE": "0"}
    built, library = module.with_suffix(".o"), module.with_suffix(".so")
    linking = [f"-L{LLVM}/lib", f"-Wl,-rpath,{LLVM}/lib", "-lm"]
    linking += ["-lmlir_c_runner_utils", "-lmlir_float16_utils"]
    for command in ([COMPILE, module, built], ["cc", "-shared", built, *linking, "-o", library]):
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise AssertionError(f"{command[0]} failed: {done.stderr[:600]}")
    return library


def memref_words(array):
    """Two pointers, an offset, the sizes and the strides."""
    strides = [int(np.prod(array.shape[axis + 1 :])) for axis in range(array.ndim)]
    return np.array([array.ctypes.data, array.ctypes.data, 0, *array.shape, *strides], np.int64)


def call_here(library, inputs, results):
    inputs = [np.array(value, order="C") for value in inputs]
    returned = np.zeros(sum(3 + 2 * rank for _, rank in results), np.int64)
    words = [returned, *map(memref_words, inputs)]
    ctypes.CDLL(library)._mlir_ciface_main(*(ctypes.c_void_p(each.ctypes.data) for each in words))
    outputs, rest = [], returned.tolist()
    for dtype, rank in results:
        (_, data, offset), sizes, rest = rest[:3], rest[3 : 3 + rank], rest[3 + 2 * rank :]
        size = int(np.prod(sizes)) * dtype.itemsize
        content = ctypes.string_at(data + offset * dtype.itemsize, size) if size else b""
        array = np.frombuffer(content, np.uint8 if dtype == np.bool_ else dtype).reshape(sizes)
        outputs.append(array & 1 == 1 if dtype == np.bool_ else array)
    return outputs


def call(library, inputs, results):
    """`results` has the type and the rank of each. It runs in a child, which may be aborted."""
    answer = library.with_suffix(".answer")
    with warnings.catch_warnings(action="ignore"):  # The child needs none of TensorFlow's threads.
        child = os.fork()
    if not child:
        try:
            answer.write_bytes(pickle.dumps(call_here(library, inputs, results)))
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status:
        raise Aborted(-status)
    return pickle.loads(answer.read_bytes())


def assert_close(actual, expected):
    expected = np.asarray(expected)
    np.testing.assert_equal(actual.shape, expected.shape)
    if expected.dtype.kind in "biu":
        np.testing.assert_array_equal(actual, expected)
        return
    share = {"bfloat16": 3e-2, "float16": 4e-3}.get(expected.dtype.name, 2e-5)
    wide = complex if expected.dtype.kind == "c" else float
    actual, expected = actual.astype(wide), expected.astype(wide)
    typical = np.abs(expected[np.abs(expected) < 1e4])
    floor = share * (typical.mean() + 0.1 if typical.size else 0)
    np.testing.assert_allclose(actual, expected, share, floor)
