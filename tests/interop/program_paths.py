"""Sends the programs of random_programs.py through graphferry, and compares them in TensorFlow.

To cover another pass or another release, subclass `Path` and give it to `ProgramTest.check`.
GRAPHFERRY_PROGRAMS is how many programs each path gets, and GRAPHFERRY_SEED the first seed.
"""

import contextlib
import functools
import os
import pathlib
import tempfile

from harness import InteropTest, all_nodes, graphferry, read_graph, tf
from random_programs import FEEDS, INPUTS, OUTPUTS, Features, Program, v1
from tensorflow.python import _pywrap_mlir

CUT = ["--inputs", ",".join(INPUTS), "--outputs", ",".join(OUTPUTS)]


def seeds():
    first = int(os.environ.get("GRAPHFERRY_SEED", "0"))
    return range(first, first + int(os.environ.get("GRAPHFERRY_PROGRAMS", "20")))


def run_passes(text, pipeline=""):
    """What TensorFlow prints after parsing, verifying and running the pipeline."""
    return _pywrap_mlir.ExperimentalRunPassPipeline(text.encode(), pipeline.encode(), True)


@contextlib.contextmanager
def open_session(graph_def, grappler):
    config = v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = not grappler
    with tf.Graph().as_default(), v1.Session(config=config) as session:
        tf.import_graph_def(graph_def, name="")
        yield session


def observe(program, graph_def, fetches, with_setup=True, grappler=False):
    """The values of each list of `fetches` for each feed in turn, and of the state after each."""
    names, seen = {node.name for node in graph_def.node}, []
    with open_session(graph_def, grappler) as session:
        if with_setup:
            tf.import_graph_def(program.setup, name="setup")
            session.run("setup/init")
        if "init_tables" in names and "init_tables/lock" not in names:  # Or it fills them itself.
            session.run("init_tables")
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

    def __init__(self, *options, pipeline=""):
        super().__init__(*options)
        self.pipeline = pipeline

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

    features = Features(variable_writes=False, unseen_writes=True)
    fetches = (OUTPUTS,)
    with_setup = False

    def source(self, program, folder):
        program.save(folder / "model")
        return folder / "model"


class WithCheckpoint(Frozen):
    """`convert` of the program's GraphDef, which has no saver, with a checkpoint."""

    features = Features(variable_writes=False, unseen_writes=True, tables=False)

    def transform(self, program, folder):
        checkpoint = ["--checkpoint", self.source(program, folder)]
        graphferry(
            "convert",
            Path.source(self, program, folder),
            *checkpoint,
            *CUT,
            "-o",
            folder / "out.pb",
        )
        return read_graph(folder / "out.pb")


class WithSetting(Frozen):
    """Freezes the program once for each value of `p`."""

    features = Features(variable_writes=False, unseen_writes=True, table_writes=False)

    def transform(self, program, folder):
        model, results = self.source(program, folder), {}
        for p in True, False:
            graphferry("convert", model, "--set", f"p={p}", "-o", folder / "out.pb")
            results[p] = read_graph(folder / "out.pb")
            assert {n.name for n in results[p].node if n.op == "Placeholder"} == {"n", "x"}
        return results

    def run(self, program, result, grappler):
        seen = []
        for feed in FEEDS:
            graph_def = result[bool(feed["p"])]
            with open_session(graph_def, grappler) as session:
                session.run([node.name for node in graph_def.node if node.name == "init_tables"])
                fed = {f"{name}:0": feed[name] for name in ["n", "x"]}
                seen += session.run([f"{name}:0" for name in OUTPUTS], fed)
        return seen


class ExplicitState(Frozen):
    """Feeds each call the state that the one before it returned."""

    features = Features(scatters=True)

    def __init__(self, *options):
        super().__init__("--explicit-state", *options)

    def run(self, program, result, grappler):
        names, seen = {node.name for node in result.node}, []
        assert not any("Var" in node.op or "Assign" in node.op for node in all_nodes(result))
        state = {name: value for name, value in program.initial.items() if f"{name}/new" in names}
        with open_session(result, grappler) as session:
            session.run([name for name in names if name == "init_tables"])
            for feed in FEEDS:
                fed = {f"{name}:0": value for name, value in (feed | state).items()}
                fetches = (
                    [f"{name}:0" for name in OUTPUTS],
                    {name: f"{name}/new:0" for name in state},
                )
                outputs, state = session.run(fetches, fed)
                seen += outputs + list((program.initial | state).values())
        return seen

    def expected(self, program, grappler=False):
        seen, step = (
            observe_original(program, (tuple(OUTPUTS),), grappler),
            len(OUTPUTS) + len(program.probes),
        )
        return [
            value for i, value in enumerate(seen) if i % step < len(OUTPUTS) + len(program.initial)
        ]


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

    def survives_grappler(self, path, program, expected, anew=False):
        if anew:
            observe_original.cache_clear()
        return self.agrees(lambda: path.expected(program, True), expected)

    def check_program(self, path, program, folder):
        expected, result = path.expected(program), path.transform(program, folder)
        # Every other program runs with Grappler, unless that breaks the original too.
        grappler = program.seed % 2 and self.survives_grappler(path, program, expected)
        try:
            actual = path.run(program, result, grappler)
        except tf.errors.OpError as error:
            # Grappler loses values from v1 conditionals on one predicate, and the functions of an
            # If that two runs share if it gives up on one of them.
            has_switch = any(node.op == "Switch" for node in program.graph_def.node)
            lost_value = has_switch and "does not have value" in error.message
            if not lost_value and "_tfg_region_specialized_" not in error.message:
                raise
            actual = path.run(program, result, False)
        # One run of the original may not show that Grappler makes it race too.
        again = (self.survives_grappler(path, program, expected, anew=True) for _ in range(5))
        if grappler and not self.agrees(lambda: actual, expected) and not all(again):
            actual = path.run(program, result, False)
        self.assert_same_values(actual, expected, 1e-4)

    def check(self, *paths, only=()):
        for seed in only or seeds():
            for path in paths:
                with self.subTest(path=path, seed=seed), tempfile.TemporaryDirectory() as folder:
                    self.check_program(
                        path, make_program(seed, path.features), pathlib.Path(folder)
                    )
