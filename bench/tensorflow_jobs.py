"""Times TensorFlow's tools and prints the seconds as JSON. Usage: JOBS FOLDER..."""

import json
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import tensorflow.compat.v1 as tf
from google.protobuf import text_format
from measure import best, run, seconds_of
from tensorflow.python import _pywrap_mlir as mlir
from tensorflow.python.grappler import tf_optimizer

# TensorFlow's Python package has no exporter. The conformance checks build this on its C++ library.
TRANSLATOR = Path(sys.executable).with_name("tf-translate")
TRANSLATIONS = {
    "`import`": "-graphdef-to-mlir -mlir-print-debuginfo graph.pb -o out",
    "`export`": "-mlir-to-graphdef -binary theirs.mlir -o out",
    "`import --dialect tfg`": "-graphdef-to-tfg graph.pb -o out",
    "`export` of TFG": "-tfg-to-graphdef -binary theirs.tfg -o out",
    "`-mlir-to-graphdef`": "-mlir-to-graphdef theirs.mlir -o out",
}

GRAPPLER_PASSES = ["pruning", "function", "constfold", "shape", "arithmetic", "dependency", "loop"]


def read(path: str = "graph.pb") -> Any:
    return tf.GraphDef.FromString(Path(path).read_bytes())


def write(graph: Any) -> None:
    Path("out").write_bytes(graph.SerializeToString())


def import_to_mlir(passes: str, *cut: str) -> None:
    Path("out").write_text(mlir.ImportGraphDef(Path("graph.pb").read_bytes(), passes, True, *cut))


def reprint() -> None:
    Path("out").write_text(
        mlir.ExperimentalRunPassPipeline(Path("pretty.mlir").read_text(), "", True)
    )


def optimize() -> None:
    model, config = tf.MetaGraphDef(graph_def=read()), tf.ConfigProto()
    model.collection_def["train_op"].node_list.value.append("y")
    config.graph_options.rewrite_options.optimizers.extend(GRAPPLER_PASSES)
    write(tf_optimizer.OptimizeGraph(config, model))


def freeze() -> None:
    with tf.Graph().as_default(), tf.Session() as session:
        model = tf.saved_model.load(session, ["serve"], "model")
        write(tf.graph_util.convert_variables_to_constants(session, model.graph_def, ["y"]))


def load_and_save() -> None:
    with tf.Graph().as_default(), tf.Session() as session:
        model = tf.saved_model.load(session, ["serve"], "model")
        saver = tf.train.Saver(saver_def=model.saver_def)
        builder = tf.saved_model.Builder("out")
        builder.add_meta_graph_and_variables(session, ["serve"], model.signature_def, saver=saver)
        builder.save()


def load() -> None:
    with tf.Graph().as_default():
        tf.import_graph_def(read())


# By the names in jobs.py.
TOOLS: dict[str, Callable[[], object]] = {
    "`import --flat`": lambda: import_to_mlir(
        "func.func(tf-executor-to-functional-conversion)", "x", "DT_FLOAT", "*", "y"
    ),
    "`import --infer-shapes`": lambda: import_to_mlir("tf-shape-inference"),
    "`import` of MLIR": reprint,
    "`convert`": lambda: write(read()),
    "`convert` to text": lambda: tf.io.write_graph(read(), ".", "out"),
    "`convert` of text": lambda: write(
        text_format.Parse(Path("graph.pbtxt").read_text(), tf.GraphDef())
    ),
    "`convert --outputs`": lambda: write(tf.graph_util.extract_sub_graph(read(), ["y"])),
    "`convert --optimize`": optimize,
    "freezing a SavedModel": freeze,
    "rewriting it for 2.4": load_and_save,
    "`import --keep-variables`": lambda: Path("out").write_text(
        mlir.ExperimentalConvertSavedModelV1ToMlir("model", "", "serve", True, False, True, True)
    ),
    "`check`": load,
    "`diff`": lambda: tf.test.assert_equal_graph_def(read(), read("sorted.pb")),
    "`-graphdef-to-mlir`": lambda: import_to_mlir(""),
}


def translate(flags: str) -> float:
    return float(run([TRANSLATOR, "-time", *flags.split()]).stderr.split()[-1])


def time_tools(names: list[str], folder: str) -> dict[str, float]:
    os.chdir(folder)
    ways: dict[str, Callable[[], float]] = {
        name: partial(seconds_of, tool) for name, tool in TOOLS.items()
    }
    if TRANSLATOR.exists():
        ways |= {name: partial(translate, flags) for name, flags in TRANSLATIONS.items()}
        translate("-graphdef-to-mlir -mlir-print-debuginfo graph.pb -o theirs.mlir")
        translate("-graphdef-to-tfg graph.pb -o theirs.tfg")
    return {name: best(way, "out") for name, way in ways.items() if name in names}


if __name__ == "__main__":
    print(json.dumps([time_tools(json.loads(sys.argv[1]), folder) for folder in sys.argv[2:]]))
