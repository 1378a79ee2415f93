"""Usage: run_stored.py FOLDER MODULE. Lowers the stored cases, runs them and compares."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from compiled import assert_close, call, compile_module

folder, module = map(Path, sys.argv[1:])
feeds, expected = (
    {
        name: np.frombuffer(bytes.fromhex(content), dtype).reshape(shape)
        for name, (dtype, shape, content) in values.items()
    }
    for values in json.loads(gzip.decompress((folder / "answers.json.gz").read_bytes())).values()
)
cut = ["--inputs", ",".join(feeds), "--outputs", ",".join(expected)]
subprocess.run(["graphferry", "lower", folder / "cases.pb.gz", *cut, "-o", module], check=True)
results = call(
    compile_module(module), feeds.values(), [(x.dtype, x.ndim) for x in expected.values()]
)
for (name, wanted), value in zip(expected.items(), results, strict=True):
    print(name)
    assert_close(value, wanted)
print(f"{len(results)} results agree")
