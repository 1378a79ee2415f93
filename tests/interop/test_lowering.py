"""Lowered models, compiled with stock tools, against TensorFlow.

GRAPHFERRY_ROUNDS is how many cases each op gets (2), GRAPHFERRY_SEED the first seed, and
GRAPHFERRY_OPS a regular expression that picks the ops.
"""

import dataclasses
import os
import re
import signal
import zlib

import numpy as np
from compiled import Aborted, assert_close, call, compile_module
from harness import InteropTest, graphferry, tf
from lowering_cases import CASES, Draw, v1
from program_paths import ExplicitState, ProgramTest
from random_programs import FEEDS, OUTPUTS, Features

BATCH = 24  # Cases share a module, as starting the tools takes longer than their work.


@dataclasses.dataclass
class Case:
    label: str
    feeds: dict
    expected: dict


def evaluate(session, label, feeds, fetches):
    return Case(
        label, {each.name: value for each, value in feeds.items()}, session.run(fetches, feeds)
    )


def plain_session(graph):
    config = v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.place_pruned_graph = True  # A missing kernel then fails one case alone.
    return v1.Session(graph=graph, config=config)


def make_cases(picks):
    """Gives one graph, and those of the cases that TensorFlow has kernels for."""
    built, cases = [], []
    with tf.Graph().as_default() as graph:
        for name, seed in picks:
            draw = Draw([zlib.crc32(name.encode()), seed])
            label = f"{name} with seed {seed}"
            try:
                with tf.name_scope(f"{name}_{seed}"):
                    results = tf.nest.flatten(CASES[name](draw, name))
                    fetches = {tf.identity(x).name: draw.references.get(x.name, x) for x in results}
                built.append((label, draw.feeds, fetches))
            except ValueError as error:
                print(f"TensorFlow refuses {label}: {str(error)[:160]!r}")
    with plain_session(graph) as session:
        for label, feeds, fetches in built:
            try:
                cases.append(evaluate(session, label, feeds, fetches))
            except tf.errors.OpError as error:
                print(f"TensorFlow refuses {label}: {error.message.strip()[-160:]!r}")
    return graph.as_graph_def(), cases


class LoweringTest(InteropTest):
    def run_lowered(self, graph, cases):
        feeds = {name: value for each in cases for name, value in each.feeds.items()}
        expected = {name: value for each in cases for name, value in each.expected.items()}
        module, cut = self.scratch / "lowered.mlirbc", ["--outputs", ",".join(expected)]
        graphferry("lower", graph, *cut, *["--inputs", ",".join(feeds)] * bool(feeds), "-o", module)
        types = [(np.asarray(value).dtype, np.ndim(value)) for value in expected.values()]
        values = call(compile_module(module), feeds.values(), types)
        return dict(zip(expected, values, strict=True))

    def check(self, graph, cases):
        try:
            values = self.run_lowered(graph, cases)
        except AssertionError as error:
            fault, values = error, None
        if values is None and len(cases) == 1:
            with self.subTest(cases[0].label):
                raise fault
            return
        if values is None:
            for half in (cases[::2], cases[1::2]):
                self.check(graph, half)
            return
        for each in cases:
            with self.subTest(each.label):
                for name, expected in each.expected.items():
                    assert_close(values[name], expected)

    def test_single_ops(self):
        first = int(os.environ.get("GRAPHFERRY_SEED", "0"))
        seeds = range(first, first + int(os.environ.get("GRAPHFERRY_ROUNDS", "2")))
        names = [name for name in CASES if re.match(os.environ.get("GRAPHFERRY_OPS", ""), name)]
        picks, judged = [(name, seed) for name in names for seed in seeds], 0
        for start in range(0, len(picks), BATCH):
            graph_def, cases = make_cases(picks[start : start + BATCH])
            self.check(self.save(graph_def), cases)
            judged += len(cases)
        print(f"{judged} of {len(picks)} cases of {len(names)} ops were judged")
        self.assertGreater(judged, 0.95 * len(picks))

    def test_what_tensorflow_checks_is_asserted(self):
        def guarded(x, i):
            with tf.control_dependencies([tf.Assert(i[0] < 1, ["too large"])]):
                return tf.identity(x)

        faults = {
            "gather": lambda x, i: tf.gather(x, i),
            "negative gather": lambda x, i: tf.gather(x, -i),
            "gather_nd": lambda x, i: tf.gather_nd(x, i[None, :1]),
            "scatter": lambda x, i: tf.tensor_scatter_nd_add(x, i[:1, None], x[:1]),
            "segment": lambda x, i: tf.math.unsorted_segment_sum(x[:2], i, 3),
            "unsorted ids": lambda x, i: tf.math.segment_sum(x, tf.concat([i, [9]], 0)),
            "negative id": lambda x, i: tf.math.segment_sum(x[:2], -i),
            "bincount": lambda x, i: tf.raw_ops.DenseBincount(input=-i, size=3, weights=x[:0]),
            "unravel": lambda x, i: tf.unravel_index(i, [2, 2]),
            "singular": lambda x, i: tf.linalg.inv(tf.linalg.diag(tf.cast(i, x.dtype))),
            "index": lambda x, i: x[i[0]],
            "slice": lambda x, i: tf.slice(x, [1], i[:1]),
            "reshape": lambda x, i: tf.reshape(x, [i[0], -1]),
            "broadcast": lambda x, i: x + tf.cast(i, x.dtype),
            "matmul": lambda x, i: x[None] @ tf.cast(i, x.dtype)[:, None],
            "division": lambda x, i: 1 // i,
            "top_k": lambda x, i: tf.math.top_k(x, i[0]).values,
            "list": lambda x, i: tf.TensorArray(x.dtype, 3).unstack(x).read(i[0]),
            "assert": guarded,
        }
        for label, build in faults.items():
            with self.subTest(label), tf.Graph().as_default() as graph:
                x, i = v1.placeholder(tf.float32, [None]), v1.placeholder(tf.int32, [2])
                result, feeds = build(x, i), {x: np.float32([1, 2, 3]), i: np.int32([5, 0])}
                with plain_session(graph) as session, self.assertRaises(tf.errors.OpError):
                    session.run(result, feeds)
                nothing = np.zeros([0] * result.shape.rank, result.dtype.as_numpy_dtype)
                case = Case(label, {x.name: feeds[x], i.name: feeds[i]}, {result.name: nothing})
                with self.assertRaises(Aborted) as ended:
                    self.run_lowered(self.save(graph.as_graph_def()), [case])
                self.assertEqual(ended.exception.signal, signal.SIGABRT)


class Lowered(ExplicitState):
    """Lowers a program with variables and control flow, and feeds each call the state before it."""

    features = Features(tables=False, table_writes=False, scatters=True)

    def transform(self, program, folder):
        graphferry("lower", self.source(program, folder), *self.options, "-o", folder / "a.mlir")
        header = re.search(r"@main\((.*)\) -> (.*)", (folder / "a.mlir").read_text())
        names = [re.findall(r'identifier = "(.*?)(?::0)?"', side) for side in header.groups()]
        return compile_module(folder / "a.mlir"), *names

    def check_program(self, program, folder):
        library, inputs, outputs = self.transform(program, folder)
        expected, state, seen = self.expected(program), dict(program.initial), []
        examples = dict(zip(OUTPUTS, expected, strict=False))
        examples |= {f"{name}/new": value for name, value in state.items()}
        types = [(np.asarray(examples[name]).dtype, np.ndim(examples[name])) for name in outputs]
        for feed in FEEDS:
            values = call(library, [(feed | state)[name] for name in inputs], types)
            results = dict(zip(outputs, values, strict=True))
            state = {name: results.get(f"{name}/new", value) for name, value in state.items()}
            seen += [*(results[name] for name in OUTPUTS), *state.values()]
        return seen, expected


class LoweredProgramTest(ProgramTest):
    def check_program(self, path, program, folder):
        self.assert_same_values(*path.check_program(program, folder), 1e-4)

    def test_programs_with_state_and_control_flow(self):
        self.check(Lowered())
