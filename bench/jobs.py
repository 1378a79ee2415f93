"""The rows of the benchmark's table."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from graphferry import diff, load, load_model, reprint, translate
from graphs import GRAPH_FAMILIES, MODEL_FAMILIES, Family, network

CUT = "--inputs x --outputs y"


@dataclass(frozen=True)
class Job:
    name: str
    command: str  # Of graphferry or, if it starts with a flag, of graphferry-translate.
    step: str | None  # For api.c.
    python: Callable[[str, str], object] | None  # Takes the input and the output.
    on_every_family: bool = False  # Jobs that add only a format to another grow on one family.

    @property
    def input(self) -> str:
        return self.command.split()[1]

    @property
    def output(self) -> str:
        return self.command.partition(" -o ")[2] or "report"

    @property
    def families(self) -> list[Family]:
        if self.input.startswith("model"):
            return MODEL_FAMILIES
        return GRAPH_FAMILIES if self.on_every_family else [network]


def convert(source: str, out: str) -> None:
    load(source).save(out)


# A job reads graph.pb, model or cases, or what an earlier job wrote.
JOBS = [
    Job("`import`", "import graph.pb -o graph.mlir", "none", convert, True),
    Job("`export`", "export graph.mlir -o out.pb", "none", convert, True),
    Job("`import` to bytecode", "import graph.pb -o graph.mlirbc", "none", convert),
    Job("`export` of bytecode", "export graph.mlirbc -o out.pb", "none", convert),
    Job(
        "`import --pretty`",
        "import graph.pb --pretty -o pretty.mlir",
        "pretty",
        lambda source, out: load(source).save(out, pretty=True),
    ),
    Job("`export` of that", "export pretty.mlir -o out.pb", "none", convert),
    Job(
        "`import --dialect tfg`",
        "import graph.pb --dialect tfg -o tfg.mlir",
        "tfg",
        lambda source, out: load(source).save(out, dialect="tfg"),
        True,
    ),
    Job("`export` of TFG", "export tfg.mlir -o out.pb", "none", convert, True),
    Job(
        "`import --flat`",
        f"import graph.pb {CUT} --flat -o out.mlir",
        "flat",
        lambda source, out: load(source, inputs="x", outputs="y").save(out, flat=True),
        True,
    ),
    Job(
        "`import --infer-shapes`",
        "import graph.pb --infer-shapes -o out.mlir",
        "shapes",
        lambda source, out: load(source).infer_shapes().save(out),
    ),
    Job(
        "`import` of MLIR",
        "import graph.mlir -o out.mlir",
        "reprint",
        lambda source, out: Path(out).write_text(reprint(source)),
    ),
    Job("`convert`", "convert graph.pb -o out.pb", "none", convert),
    Job("`convert` to text", "convert graph.pb -o graph.pbtxt", "none", convert),
    Job("`convert` of text", "convert graph.pbtxt -o out.pb", "none", convert),
    Job(
        "`convert --outputs`",
        f"convert graph.pb {CUT} -o out.pb",
        "cut",
        lambda source, out: load(source, inputs="x", outputs="y").save(out),
    ),
    Job(
        "`convert --canonical`",
        "convert graph.pb --canonical -o sorted.pb",
        "canonical",
        lambda source, out: load(source).canonicalize().save(out),
    ),
    Job(
        "`convert --target 1.14`",
        "convert graph.pb --target 1.14 -o out.pb",
        "target",
        lambda source, out: load(source).retarget("1.14").save(out),
        True,
    ),
    Job(
        "`convert --optimize`",
        "convert graph.pb --optimize -o out.pb",
        "optimize",
        lambda source, out: load(source).optimize().save(out),
        True,
    ),
    Job(
        "`lower`",
        f"lower graph.pb {CUT} -o out.mlir",
        "lower",
        lambda source, out: load(source, inputs="x", outputs="y").save(out, lower=True),
        True,
    ),
    Job("freezing a SavedModel", "convert model -o out.pb", "none", convert),
    Job(
        "rewriting it for 2.4",
        "convert model --target 2.4 -o out/",
        "save-for-2.4",
        lambda source, out: load_model(source).retarget("2.4").save(out),
    ),
    Job(
        "`import --keep-variables`",
        "import model --keep-variables -o model.mlir",
        "keep-variables",
        lambda source, out: load_model(source).save(out),
    ),
    Job(
        "`export` to a SavedModel",
        "export model.mlir -o out/",
        "save",
        lambda source, out: load_model(source).save(out),
    ),
    Job("`check`", "check graph.pb", "check", lambda source, _: load(source).check(), True),
    Job("`diff`", "diff graph.pb sorted.pb", "diff", lambda source, _: diff(source, "sorted.pb")),
    Job(
        "`diff --ignore names`",
        "diff graph.pb sorted.pb --ignore names",
        "diff-structure",
        lambda source, _: diff(source, "sorted.pb", ignore="names"),
        True,
    ),
    Job("`golden`, one case", "golden cases", None, None),
    Job("`info`", "info graph.pb", "info", lambda source, _: load(source).info()),
    Job(
        "`draw`",
        "draw graph.pb -o out.dot",
        "draw",
        lambda source, out: Path(out).write_text(load(source).draw()),
        True,
    ),
    Job(
        "`-graphdef-to-mlir`",
        "-graphdef-to-mlir graph.pb -mlir-print-debuginfo -o translated.mlir",
        "translate",
        lambda source, out: Path(out).write_text(translate(source, print_locations=True)),
        True,
    ),
    Job(
        "`-mlir-to-graphdef`",
        "-mlir-to-graphdef translated.mlir -o out.pbtxt",
        "translate",
        lambda source, out: Path(out).write_text(translate(source, to_graph_def=True)),
    ),
]
