"""Runs single ops in 2.19 and in older releases, as they are and after `--target`, and lists each
graph that was written but is wrong or fails. `make sweep` runs it. Answers are cached."""

import argparse
import functools
import gzip
import itertools
import re
import subprocess
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from dataclasses import dataclass

from harness import BIN, ROOT, all_nodes, np, tf
from old_releases import CURRENT, job, python_of, run_cached
from rewrite_cases import rewrite_cases
from sweep_generator import Case, cases_of
from sweep_programs import program_cases, reported_cases
from sweep_subjects import SUBJECTS
from tensorflow.core.framework.op_def_pb2 import OpList
from tensorflow.python.framework import op_def_registry

RELEASES = ("1.10", "1.14", "2.4")
FINDINGS = ROOT / "testdata/sweep/findings.txt"
ANSWERS = ROOT / "testdata/sweep/answers.pb.gz"
TOLERANCES = {"bfloat16": 8e-2, "float16": 2e-2, "float64": 1e-6, "complex128": 1e-6}
# Cases that do not count, by their labels.
UNSPECIFIED = [
    # The inputs contradict each other.
    r"(Conv2D|Conv3D|DepthwiseConv2dNative)Backprop\w* .* empty",
    r"AvgPool(3D)?Grad .* (padding=VALID|empty)",
    r"RaggedTensorToTensor .* empty",
    r"SparseAdd .* Treal=",
    # Without examples, 2.19 gives memory that it never wrote, or the shape of the input.
    r"(Conv2D|DepthwiseConv2dNative|FusedBatchNorm\w*|RFFT3D) .* empty",
    r"(EuclideanNorm|HistogramFixedWidth|SparseAdd) .* extreme",  # An overflow on the way.
    r"FakeQuant\w* .* ties",  # Rounding decides between two steps.
    r"NonMaxSuppression(V\d)? #6",  # Equal scores.
    r"AvgPoolGrad #1 T=bfloat16",  # 2.19 disagrees with its own float32.
    r"Round .*int",  # It gives memory that it never wrote.
]
# The graph does not give the rank or size on which these depend, and ordinary graphs must pass.
# They end in an error, never in a wrong value.
UNDECIDABLE = [
    r"(Conv2D #([6-9]|10)|Conv3D #3|Conv2DBackpropFilter #4) (unsized|unranked|fed)",
    r"Reshape #1 fed",
    r"(Pad #2|PadV2 #1|Slice #2|StridedSlice #4) unranked|StridedSliceGrad #1 fed",
]
# The results of these, in an older release, are no meaning that a graph must keep.
MISCOMPUTED = [
    r"\w+ .*(infinite|nan)",
    r"(Floor\w*|Round|Digamma|Erfinv|Ndtri|Rsqrt) .*(ties|extreme)",
    r"\w+ .*(uint32|uint64|bfloat16|T_threshold=float16)|TruncateDiv .* ties",
    r"FloorDiv quotients|Square of_difference",  # Grappler miscomputes them.
    r"TopKV2 .* index_type=",  # These releases ignore an attribute that they never wrote.
    r"Expm1|FusedBatchNorm|Conv2DBackprop|BiasAddGrad|StridedSliceGrad|Mean .*float16",
]
PLUMBING = {"Const", "Placeholder"}
JPEG = "jpeg"  # The libraries that builds use round its pixels differently.
SAME, WRONG = "same", "wrong"
GraphDef = tf.compat.v1.GraphDef


class Release:
    def __init__(self, name):
        self.name = name
        folder = python_of(name).parents[1]
        if not any(folder.glob("*-producer-*.pb")):
            describe = [python_of(name), ROOT / "tools/describe_release.py", folder]
            subprocess.run(describe, check=True, capture_output=True)
        path = next(folder.glob("*-producer-*.pb"))
        self.producer = int(path.stem.split("-")[-1])
        ops = OpList.FromString(path.read_bytes()).op
        self.attrs = {op.name: {attr.name for attr in op.attr} for op in ops}

    def plain(self, graph, producer=None):
        """A copy without the attributes that the release lacks and that hold their defaults."""
        copy = GraphDef.FromString(graph.SerializeToString())
        copy.versions.producer = min(graph.versions.producer, producer or self.producer)
        for node in all_nodes(copy):
            for attr in op_def_registry.get(node.op).attr if node.op in self.attrs else ():
                is_new = attr.name not in self.attrs[node.op] and attr.name in node.attr
                if is_new and node.attr[attr.name] == attr.default_value:
                    del node.attr[attr.name]
        return copy

    def run(self, pairs):
        """The answer to each (case, graph)."""
        jobs = [job(encode(graph), case.feeds, case.fetches) for case, graph in pairs]
        return run_cached(self.name, jobs)


def is_among(patterns, case):
    return any(re.match(pattern, case.label) for pattern in patterns)


def encode(graph):
    return graph.SerializeToString(deterministic=True)


def are_close(got, wanted, coarsest=None):
    if got.dtype != wanted.dtype or got.shape != wanted.shape:
        return False
    if coarsest == JPEG:
        return np.allclose(got, wanted, 0, 0.02 * wanted.max(initial=0))
    if wanted.dtype.kind in "biuO":
        return np.array_equal(got, wanted)
    tolerance = TOLERANCES.get(coarsest or wanted.dtype.name, 2e-4)
    got, wanted = got.astype(complex), wanted.astype(complex)
    sizes = np.abs(wanted[np.isfinite(wanted)])
    # The rounding of a sum follows the size of its terms, not that of its result.
    scale = np.clip(sizes.max(initial=0), 1, 30)
    return np.allclose(got, wanted, tolerance, tolerance * scale, equal_nan=True)


def compare(answer, expected, coarsest=None):
    """`coarsest` names a float type or format on the way that is less precise than the result."""
    if not isinstance(answer, str):
        pairs = zip(answer, expected, strict=True)
        return SAME if all(are_close(*pair, coarsest) for pair in pairs) else WRONG
    if "No OpKernel" in answer or "No registered" in answer:
        return "no-kernel"
    return "no-load" if re.match("ValueError|NotFoundError: Op type", answer) else "fails"


def run_graphferry(graph, *arguments):
    with tempfile.NamedTemporaryFile(suffix=".pb") as file:
        file.write(encode(graph))
        file.flush()
        done = subprocess.run([BIN / "graphferry", *arguments, file.name], capture_output=True)
    assert done.returncode in (0, 1), done.stderr.decode()
    return done


@dataclass
class Trial:
    """One case on its way to one release."""

    case: Case
    graph: object
    expected: list
    origin: str
    release: Release
    plain_answer: list | str = ""
    written: object = None
    answer: list | str = ""  # Or why the graph was not written.

    def compare(self, answer):
        is_jpeg = self.case.op.startswith("Decode") and "JFIF" in str(self.case.feeds)
        return compare(answer, self.expected, JPEG if is_jpeg else None)

    @functools.cached_property
    def plainly(self):
        return self.compare(self.plain_answer)

    @property
    def fate(self):
        if self.written is None:
            return "refused"
        ops = [[node.op for node in all_nodes(graph)] for graph in (self.graph, self.written)]
        return "kept" if ops[0] == ops[1] else "rewritten"

    @property
    def new_ops(self):
        return {node.op for node in all_nodes(self.written or self.graph)}

    @property
    def size(self):
        arrays = [*self.case.feeds.values(), *self.expected]
        # A case that computes nothing would show nothing.
        return any(not np.size(each) for each in arrays), sum(np.asarray(x).nbytes for x in arrays)

    def check(self, graph):
        return run_graphferry(graph, "check", "--target", self.release.name)

    def fault(self):
        if self.written is None:
            return self.check(self.graph).returncode == 0 and "refused, but not by `check`"
        outcome = self.compare(self.answer)
        if outcome == WRONG:
            pairs = zip(self.answer, self.expected, strict=True)
            got, wanted = next(pair for pair in pairs if not are_close(*pair))
            return f"wrong: {sample(got, wanted)}"
        if outcome != SAME and is_among(UNDECIDABLE, self.case):
            return None
        if outcome != SAME:
            return f"{outcome}: {' '.join(self.answer.split())[:200]}"
        if self.fate == "rewritten" and self.check(self.written).returncode:
            return "written, but refused by `check`"
        # A retired op may have no kernel even in the newest release.
        if self.plainly == SAME or self.case.expected:
            return None
        done = self.check(self.release.plain(self.graph, self.graph.versions.producer))
        return (
            not re.search(b"error|warning", done.stdout) and f"{self.plainly}, unknown to `check`"
        )


def sample(got, wanted):
    if got.shape != wanted.shape or got.dtype != wanted.dtype:
        return f"{got.dtype}{got.shape} for {wanted.dtype}{wanted.shape}"
    pairs = zip(got.reshape(-1, 1), wanted.reshape(-1, 1), strict=True)
    differing = (
        f"{a[0]} for {b[0]} at {i}" for i, (a, b) in enumerate(pairs) if not are_close(a, b)
    )
    return ", ".join(itertools.islice(differing, 3))


def try_in(release, trials):
    answers = release.run([(trial.case, release.plain(trial.graph)) for trial in trials])
    for trial, answer in zip(trials, answers, strict=True):
        done = run_graphferry(trial.graph, "convert", "--target", release.name, "--format", "pb")
        trial.plain_answer, trial.answer = answer, done.stderr.decode()
        trial.written = None if done.returncode else GraphDef.FromString(done.stdout)
    written = [trial for trial in trials if trial.written is not None]
    answers = release.run([(trial.case, trial.written) for trial in written])
    for trial, answer in zip(written, answers, strict=True):
        trial.answer = answer
    return trials


def sweep(cases, releases, brief_releases):
    """The `brief_releases` get only the cases that another release ran, but not as 2.19 does."""
    newest = Release(CURRENT)
    answers = newest.run([(case, case.graph) for case in cases])
    running = [
        (case, case.expected or answer)
        for case, answer in zip(cases, answers, strict=True)
        if case.expected or not isinstance(answer, str)
    ]
    trials = []
    for release in releases:
        trials += try_in(release, [Trial(c, c.graph, y, CURRENT, release) for c, y in running])
    differing = {t.case.label for t in trials if t.plainly in (WRONG, "fails")}
    few = [(case, y) for case, y in running if case.label in differing]
    for release in brief_releases:
        trials += try_in(release, [Trial(c, c.graph, y, CURRENT, release) for c, y in few])
    # Where an older release gives other values, a graph made there must keep them.
    older = [
        t for t in trials if t.plainly == WRONG and t.graph.versions.producer == newest.producer
    ]
    older = [trial for trial in older if not is_among(MISCOMPUTED, trial.case)]
    for release in (*releases, newest):
        made_there = [
            Trial(t.case, t.release.plain(t.graph), t.plain_answer, t.release.name, release)
            for t in older
        ]
        retired = [(c, y) for c, y in running if c.graph.versions.producer < newest.producer]
        made_there += [
            Trial(c, c.graph, y, CURRENT, release) for c, y in retired if release is newest
        ]
        trials += try_in(release, made_there)
    return trials


def write_findings(trials):
    """A line for each op and way in which releases that have its kernel differ from 2.19."""
    groups = defaultdict(list)
    for trial in trials:
        if trial.origin == CURRENT and trial.plainly in (WRONG, "fails"):
            groups[trial.case.op, trial.plainly].append(trial)
    lines = ["# op, outcome, releases, cases, cases that --target refuses, the first case\n"]
    for (op, outcome), group in sorted(groups.items()):
        releases = ",".join(dict.fromkeys(trial.release.name for trial in group))
        labels = list(dict.fromkeys(trial.case.label for trial in group))
        refused = {trial.case.label for trial in group if trial.written is None}
        first = labels[0].removeprefix(op).strip()
        lines.append(f"{op}\t{outcome}\t{releases}\t{len(labels)}\t{len(refused)}\t{first}\n")
    FINDINGS.write_text("".join(lines))


def write_answers(trials):
    """For tests/unit/sweep_test.c: the smallest case for each way in which an op is rewritten,
    refused or differs, and a sample of the rest. The file is a GraphDef with a node for each."""
    by_case, chosen = defaultdict(list), {}
    for trial in trials:
        is_usual = {trial.origin, trial.release.name} <= {*RELEASES, CURRENT}
        if is_usual and not is_among(UNDECIDABLE, trial.case):
            by_case[trial.case.label, trial.origin].append(trial)
    for group in sorted(by_case.values(), key=lambda group: group[0].size, reverse=True):
        first = group[0]
        is_plain = all(t.plainly == SAME and t.fate == "kept" for t in group)
        ways = tuple((t.plainly == SAME, frozenset(t.new_ops) - PLUMBING, t.fate) for t in group)
        chosen[first.case.op, first.origin, None if is_plain else ways] = group
    stored = GraphDef()
    for group in sorted(chosen.values(), key=lambda group: (group[0].case.label, group[0].origin)):
        first = group[0]
        node = stored.node.add(name=f"{first.case.label} from {first.origin}")
        node.attr["graph"].s = encode(first.graph)
        node.input.extend(first.case.fetches)
        node.attr["values"].list.tensor.extend(map(tf.make_tensor_proto, first.expected))
        for name, value in first.case.feeds.items():
            node.attr[f"feed {name}"].tensor.CopyFrom(tf.make_tensor_proto(value))
        for trial in group:
            node.attr[f"release {trial.release.name}"].s = f"{trial.plainly} {trial.fate}".encode()
    ANSWERS.write_bytes(gzip.compress(encode(stored), mtime=0))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="only the cases whose labels match this pattern")
    parser.add_argument("--releases", default=",".join(RELEASES))
    parser.add_argument("--briefly", default="", help="releases for the cases that differ alone")
    parser.add_argument("--refusals", action="store_true", help="list the refused cases too")
    parser.add_argument("--write", action="store_true", help="rewrite testdata/sweep")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # Edge values overflow in NumPy too.
    cases = [*reported_cases(), *rewrite_cases(), *program_cases()]
    cases += itertools.chain(*map(cases_of, SUBJECTS))
    cases = [case for case in cases if re.search(options.only, case.label)]
    cases = [case for case in cases if not is_among(UNSPECIFIED, case)]
    lists = (options.releases, options.briefly)
    trials = sweep(cases, *([Release(name) for name in each.split(",") if name] for each in lists))
    faults = 0
    for trial in trials:
        fault = trial.fault()
        faults += bool(fault)
        if options.refusals and trial.written is None and not fault:
            fault = (
                f"refused ({trial.plainly}): {trial.answer.splitlines()[0].split('error: ')[-1]}"
            )
        if fault:
            print(f"{trial.origin} to {trial.release.name}: {trial.case.label}: {fault}")
    fates = defaultdict(Counter)
    for trial in trials:
        counts = fates[trial.origin == CURRENT, trial.release.name]
        counts[trial.fate] += 1
        counts["of which fail"] += trial.written is not None and isinstance(trial.answer, str)
    for (is_current, name), counts in fates.items():
        print(f"{CURRENT if is_current else 'older'} to {name}", dict(counts))
    print(f"{faults} faults in {len(trials)} trials of {len(cases)} cases")
    if options.write:
        write_findings(trials)
        write_answers(trials)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
