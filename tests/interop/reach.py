"""Exports typical models from 2.19, freezes each for older releases, and runs it there. Prints the
share that gives the same results, and fails if one that was written does not. `make reach` runs it.
"""

import argparse
import pickle
import re
import subprocess
import sys
from pathlib import Path

from harness import BIN, np, tf
from old_releases import OLD_RELEASES, job, run_cached
from reach_models import MODELS
from sweep import JPEG, SAME, WRONG, compare

COARSEST = {"half": "float16", "bfloat": "bfloat16", "decode_jpeg": JPEG, "decode_image": JPEG}


def export(make, folder):
    """Saves the model for any batch size, and beside it its feeds and results."""
    tf.keras.utils.set_random_seed(1)
    model, inputs = make()
    specs = [tf.TensorSpec([None, *x.shape[1:]], x.dtype, f"x{i}") for i, x in enumerate(inputs)]
    archive = tf.keras.export.ExportArchive()
    is_layer = isinstance(model, tf.keras.Layer)

    def serve(*x):
        results = model(x[0] if len(x) == 1 else list(x)) if is_layer else model(*x)
        return {f"y{i}": y for i, y in enumerate(tf.nest.flatten(results))}

    if is_layer:
        archive.track(model)
    function = archive.add_endpoint("serve", serve, specs)
    archive.write_out(folder, verbose=False)
    results = {
        name: np.asarray(y.numpy(), y.dtype.as_numpy_dtype) for name, y in function(*inputs).items()
    }
    feeds = {spec.name: x for spec, x in zip(specs, inputs, strict=True)}
    (folder / "run.pickle").write_bytes(pickle.dumps((feeds, results)))


def measure(folders, release):
    """Gives the number of models that run right, and of those that were written but do not."""
    jobs, expected = {}, {}
    for folder in folders:
        command = [BIN / "graphferry", "convert", folder, "--target", release, "--format", "pb"]
        done = subprocess.run(command, capture_output=True)
        if done.returncode:
            blockers = re.findall(r"error: .*?(node .*)", done.stderr.decode()) or [done.stderr]
            print(f"{release}: {folder.name} is refused: {blockers[0]}")
            continue
        feeds, results = pickle.loads((folder / "run.pickle").read_bytes())
        jobs[folder.name], expected[folder.name] = (
            job(done.stdout, feeds, results),
            results.values(),
        )
    faults = 0
    for name, answer in zip(jobs, run_cached(release, list(jobs.values())), strict=True):
        coarsest = COARSEST.get(name)
        if (outcome := compare(answer, expected[name], coarsest)) != SAME:
            print(f"{release}: {name} was written, but:", outcome if outcome == WRONG else answer)
            faults += 1
    return len(jobs) - faults, faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the exported models are kept")
    parser.add_argument("--releases", default=",".join(OLD_RELEASES))
    options = parser.parse_args()
    for name, make in MODELS.items():
        if not (options.folder / name / "run.pickle").exists():
            export(make, options.folder / name)
    all_faults = 0
    for release in options.releases.split(","):
        right, faults = measure([options.folder / name for name in MODELS], release)
        print(f"{release}: {right} of {len(MODELS)} models give the same results, {faults} do not")
        all_faults += faults
    return bool(all_faults)


if __name__ == "__main__":
    sys.exit(main())
