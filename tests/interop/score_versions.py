"""Holds `check` and `convert --target` against real releases, over a folder of GraphDefs.

Usage: score_versions.py FOLDER
It prints the counts and each disagreement, and exits 1 if there is one.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import BIN
from old_releases import CURRENT, OLD_RELEASES, job, run_in
from run_in_release import read


def graphferry(*arguments):
    return subprocess.run([BIN / "graphferry", *arguments], capture_output=True, text=True)


def waits_for_a_run(finding):
    """TensorFlow looks inside most functions, and for them, only when they are first called.
    It meets kernels only in a session."""
    in_functions = finding["places"] and all(place["function"] for place in finding["places"])
    return in_functions or finding["cause"] in ("missing-function", "missing-kernel", "quirk")


def score_check(release, paths):
    agreed = later = 0
    for path, result in zip(paths, run_in(release, list(map(job, paths))), strict=True):
        report = json.loads(graphferry("check", path, "--target", release, "--json").stdout)
        blockers = [finding for finding in report["findings"] if finding["blocks"]]
        if report["loads"] != isinstance(result, str):
            agreed += 1
        elif blockers and all(map(waits_for_a_run, blockers)):
            later += 1
        else:
            print(f"{release}: {path.name}: {result or blockers[0]['message']:.200}")
    print(f"{release}: check agrees on {agreed} of {len(paths)}; in {later} more, which TensorFlow")
    print("  imports, it finds a fault that waits for a run")
    return agreed + later == len(paths)


def score_target(release, paths, *options):
    written = []
    for path in paths:
        result = path.with_suffix(".out")
        if (
            graphferry(
                "convert", path, "--target", release, *options, "-o", result, "--format", "pb"
            ).returncode
            == 0
        ):
            written.append(result)
    results = run_in(release, list(map(job, written)))
    refused = [(path, why) for path, why in zip(written, results, strict=True) if why]
    for path, why in refused:
        print(f"{release}: {path.name}: {why:.200}")
    loaded = len(written) - len(refused)
    print(f"{release}: {' '.join(['--target', *options])} writes {len(written)}, and {loaded} load")
    return not refused


def main():
    with tempfile.TemporaryDirectory() as scratch:
        paths = []
        for source in sorted(Path(sys.argv[1]).rglob("*.pb*")):
            # In binary, so that an old release is not stopped by a field that it cannot name.
            paths.append(Path(scratch, f"{len(paths)}-{source.stem}.pb"))
            paths[-1].write_bytes(read(str(source)).SerializeToString())
        outcomes = [
            outcome
            for release in (*OLD_RELEASES, CURRENT)
            for outcome in (
                score_check(release, paths),
                score_target(release, paths),
                score_target(release, paths, "--repair"),
            )
        ]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
