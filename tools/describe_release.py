"""Saves what the TensorFlow that runs this registers. It runs in releases back to 1.10.

The ops go to FOLDER/VERSION-producer-NUMBER.pb, as an OpList, and the kernels to
FOLDER/VERSION.kernels, as one text KernelDef a line.
"""

import ctypes
import os
import re
import sys
import tempfile
from pathlib import Path

os.environ["TF_CPP_MIN_LOG_LEVEL"] = "0"
import tensorflow as tf
from tensorflow.python.framework import c_api_util, versions


def registered_kernels() -> str:
    """1.10 has no call that returns the kernels, but every release has one that logs them."""
    library = re.findall(r"/.*libtensorflow_framework.*", Path("/proc/self/maps").read_text())[0]
    with tempfile.TemporaryFile("w+") as log:
        standard_error = os.dup(2)
        os.dup2(log.fileno(), 2)
        ctypes.CDLL(library)._ZN10tensorflow23LogAllRegisteredKernelsEv()
        os.dup2(standard_error, 2)
        log.seek(0)
        return "\n".join(sorted(re.findall(r"OpKernel \('.*?(op: .*)'\)", log.read())))


def main() -> None:
    folder, api = Path(sys.argv[1]), c_api_util.c_api
    (folder / f"{tf.__version__}.kernels").write_text(registered_kernels())
    ops = api.TF_GetBuffer(api.TF_GetAllOpList())
    (folder / f"{tf.__version__}-producer-{versions.GRAPH_DEF_VERSION}.pb").write_bytes(ops)


if __name__ == "__main__":
    main()
