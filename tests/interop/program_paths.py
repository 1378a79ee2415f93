"""Sends the programs of random_programs.py through graphferry, and compares them in TensorFlow.

To cover another pass or another release, subclass `Path` and give it to `ProgramTest.check`.
GRAPHFERRY_PROGRAMS is how many programs each path gets, and GRAPHFERRY_SEED the first seed.
"""

import functools
import os
import pathlib
import tempfile

from harness import InteropTest, graphferry, read_graph, tf
from random_programs import FEEDS, INPUTS, OUTPUTS, Features, Program, v1
from tensorflow.python import _pywrap_mlir

CUT = ["--inputs", ",".join(INPUTS), "--outputs", ",".join(OUTPUTS)]


def seeds():
    first = int(os.environ.get("GRAPHFERRY_SEED", "0"))
    return range(first, first + int(os.environ.get("GRAPHFERRY_PROGRAMS", "20")))


def run_passes(text, pipeline=""):
    """What TensorFlow prints after parsing, verifying and running the pipeline."""
    return _pywrap_mlir.ExperimentalRunPassPipeline(text.encode(), pipeline.encode(), True)


def observe(program, graph_def, fetches, with_setup=True, grappler=False):
    """The values of each list of `fetches` for each feed in turn, and of the state after each."""
    config = v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = not grappler
    names, seen = {node.name for node in graph_def.node}, []
    with tf.Graph().as_default(), v1.Session(config=config) as session:
        tf.import_graph_def(graph_def, name="")
        if with_setup:
            tf.import_graph_def(program.setup, name="setup")
            session.run("setup/init")
        session.run([name for name in names if name == "init_tables"])
        for feed in FEEDS:
            for outputs in fetches:
                fed = {f"{name}:0": value for name, value in feed.items() if name in names}
                seen += session.run([f"{name}:0" for name in outputs], fed)
                seen += session.run(
                    [f"setup/{name}" for name in program.probes] if with_setup else []
                )
    return seen


class Path:
    """A way through graphferry. As it stands, `convert` with `options`."""

    features = Features()
    fetches = (["early"], OUTPUTS)  # A GraphDef must also keep what `early` alone runs.
    with_setup = True  # The result has the program's variables and tables, and not their values.

    def __init__(self, *options):
        self.options = options

    def __repr__(self):
        return f"{type(self).__name__}{self.options}"

    def source(self, program, folder):
        (folder / "in.pb").write_bytes(program.graph_def.SerializeToString())
        return folder / "in.pb"

    def transform(self, program, folder):
        graphferry("convert", self.source(program, folder), *self.options, "-o", folder / "out.pb")
        return read_graph(folder / "out.pb")

    def run(self, program, result, grappler):
        """What `observe` gives, for whatever `transform` made."""
        return observe(program, result, self.fetches, self.with_setup, grappler)

    def expected(self, program, grappler=False):
        seen = observe_original(program, tuple(map(tuple, self.fetches)), grappler)
        if self.with_setup:
            return seen
        kept = [
            index < len(outputs)
            for outputs in self.fetches
            for index in range(len(outputs) + len(program.probes))
        ] * len(FEEDS)
        return [value for value, keep in zip(seen, kept, strict=True) if keep]


class ThroughMlir(Path):
    """`import` with `options`, TensorFlow's `pipeline`, and `export`."""

    fetches = (OUTPUTS,)

    def __init__(self, *options, pipeline="", features=Path.features):
        super().__init__(*options)
        self.pipeline, self.features = pipeline, features

    def __repr__(self):
        return f"{super().__repr__()} {self.pipeline}"

    def transform(self, program, folder):
        text = graphferry("import", self.source(program, folder), *CUT, *self.options).stdout
        (folder / "module.mlir").write_text(
            run_passes(text, self.pipeline) if self.pipeline else text
        )
        graphferry("export", folder / "module.mlir", "-o", folder / "out.pb")
        return read_graph(folder / "out.pb")


class Frozen(Path):
    """`convert` of the program as a SavedModel."""

    features = Features(variable_writes=False)
    fetches = (OUTPUTS,)
    with_setup = False

    def source(self, program, folder):
        program.save(folder / "model")
        return folder / "model"


make_program = functools.lru_cache(maxsize=8)(Program)


@functools.lru_cache(maxsize=8)
def observe_original(program, fetches, grappler):
    return observe(program, program.graph_def, fetches, grappler=grappler)


class ProgramTest(InteropTest):
    def agrees(self, run, expected):
        try:
            self.assert_same_values(run(), expected, 1e-4)
        except (AssertionError, tf.errors.InvalidArgumentError):
            return False
        return True

    def check_program(self, path, program, folder):
        expected, result = path.expected(program), path.transform(program, folder)
        # Every other program runs with Grappler, unless that breaks the original too.
        grappler = program.seed % 2 and self.agrees(lambda: path.expected(program, True), expected)
        try:
            actual = path.run(program, result, grappler)
        except tf.errors.InvalidArgumentError:
            # Grappler loses values from v1 conditionals on one predicate.
            if not any(node.op == "Switch" for node in program.graph_def.node):
                raise
            actual = path.run(program, result, False)
        self.assert_same_values(actual, expected, 1e-4)

    def check(self, *paths):
        for seed in seeds():
            for path in paths:
                with self.subTest(path=path, seed=seed), tempfile.TemporaryDirectory() as folder:
                    self.check_program(
                        path, make_program(seed, path.features), pathlib.Path(folder)
                    )
