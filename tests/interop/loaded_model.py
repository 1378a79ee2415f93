"""A SavedModel or MetaGraph as TensorFlow itself loads and runs it."""

from pathlib import Path
from typing import Any

from harness import graphferry, read_graph, run_graph, tensor_name, tf
from tensorflow.core.protobuf import meta_graph_pb2, saved_model_pb2

INITIALIZER = "init_tables"


def meta_graphs(path: Path) -> list[Any]:
    if path.is_dir():
        data = (path / "saved_model.pb").read_bytes()
        return list(saved_model_pb2.SavedModel.FromString(data).meta_graphs)
    return [meta_graph_pb2.MetaGraphDef.FromString(path.read_bytes())]


def load(path: Path, meta: Any) -> Any:
    """A Session in which the model is restored and initialized."""
    with tf.Graph().as_default():
        session = tf.compat.v1.Session()
        if path.is_dir():
            tags = list(meta.meta_info_def.tags)
            tf.compat.v1.saved_model.load(session, tags, str(path), clear_devices=True)
        else:
            meta.meta_info_def.ClearField("tensorflow_version")  # It cannot parse the oldest.
            saver = tf.compat.v1.train.import_meta_graph(meta, clear_devices=True)
            if saver:
                saver.restore(session, str(path.with_suffix("")))
            session.run(tf.compat.v1.tables_initializer())
        return session


def frozen_graphs(path: Path, options: list[str], scratch: Path) -> list[Any]:
    """The frozen model as `convert` writes it, and as it comes back from MLIR."""
    graphferry("convert", path, *options, "-o", scratch / "direct.pb")
    graphferry("import", path, *options, "-o", scratch / "model.mlir")
    graphferry("export", scratch / "model.mlir", "-o", scratch / "exported.pb")
    return [read_graph(scratch / name) for name in ("direct.pb", "exported.pb")]


def run_frozen(graph_def: Any, feeds: dict[str, Any], fetches: list[str]) -> list[Any]:
    """Feeds that the graph was pruned of are left out."""
    for node in graph_def.node:
        node.device = ""  # As the original is loaded.
    names = {node.name for node in graph_def.node}
    used = {key: value for key, value in feeds.items() if tensor_name(key).split(":")[0] in names}
    return run_graph(graph_def, used, fetches, first=names & {INITIALIZER})
