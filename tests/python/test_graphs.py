"""Loading, passes and writing give what the command line gives."""

import copy
import logging
import pickle
import subprocess
from pathlib import Path

import graphferry
import pytest

STRIPES = "examples/stripes.pb"
LOOP = "testdata/golden/v1_loop.pbtxt"


def program(*words):
    return subprocess.run(["graphferry", *words], capture_output=True, text=True).stdout


class Message:
    def SerializeToString(self):
        return Path(STRIPES).read_bytes()


def test_every_kind_of_source_gives_the_same_message(stripes):
    content = Path(STRIPES).read_bytes()
    sources = [Path(STRIPES), content, bytearray(content), Message(), stripes.to_mlir()]
    sources += [stripes.to_text(), stripes.to_bytes("mlirbc")]
    for source in sources:
        assert graphferry.diff(source, STRIPES, exact=True) == []


@pytest.mark.parametrize(
    "words, run",
    [
        (["import"], lambda graph: graph.to_mlir()),
        (["import", "--pretty"], lambda graph: graph.to_mlir(pretty=True)),
        (["import", "--flat"], lambda graph: graph.to_mlir(flat=True)),
        (["import", "--infer-shapes"], lambda graph: graph.infer_shapes().to_mlir()),
        (["convert", "--functionalize"], lambda graph: graph.functionalize().to_text()),
        (["convert", "--canonical"], lambda graph: graph.canonicalize().to_text()),
        (["convert", "--target", "1.14"], lambda graph: graph.retarget("1.14").to_text()),
        (["import", "--dialect", "tfg"], lambda graph: graph.to_mlir(dialect="tfg")),
        (["convert", "--optimize"], lambda graph: graph.optimize().to_text()),
        (["convert", "--clear-devices"], lambda graph: graph.clear_devices().to_text()),
        (["convert", "--infer-shapes"], lambda graph: graph.record_shapes().to_text()),
        (["lower"], lambda graph: graph.lower()),
        (["check", "--lower"], lambda graph: str(graph.check(lower=True))),
        (["info"], lambda graph: str(graph.info())),
        (["draw", "--depth", "all"], lambda graph: graph.draw(depth="all")),
    ],
)
def test_agrees_with_the_program(words, run):
    assert run(graphferry.load(LOOP)) == program(*words, LOOP) != ""


def test_a_pass_gives_a_new_graph(dense):
    before = dense.to_bytes()
    small = dense.cut(outputs=["y"], input_shapes={"product": [5, None]})
    assert [node.op for node in small.nodes] == ["Placeholder", "Relu"]
    assert small.inputs == {"product": ("float32", (5, None))}
    assert small.infer_shapes().outputs["y"].shape == (5, None)
    assert dense.to_bytes() == before


def test_load_takes_the_options_as_lists_or_as_the_command_line_does(dense):
    content = dense.to_bytes()
    spelt = graphferry.load(
        content, inputs="x,w", outputs="y", input_shapes="?,2:*", input_types="DT_FLOAT,"
    )
    listed = graphferry.load(
        content,
        inputs=["x", "w"],
        outputs=["y"],
        input_shapes=[(None, 2), None],
        input_types=["float32", None],
    )
    assert spelt.inputs == listed.inputs == {"x": ("float32", (None, 2)), "w": ("float32", None)}


@pytest.mark.parametrize("name", ["a.pb", "a.pbtxt", "a.mlir", "a.mlirbc", "a.pb.gz"])
def test_save(stripes, tmp_path, name):
    stripes.save(tmp_path / name)
    assert graphferry.diff(tmp_path / name, stripes, exact=True) == []


def test_set(dense):
    fixed = dense.cut(outputs="y", set={"x": [[1, 0]]}).optimize()
    assert fixed.nodes["y"].attrs["value"].tolist() == [[1, 0]]


def test_files_that_make_no_graph(stripes, tmp_path):
    stripes.save(tmp_path / "a.mlirbc")
    assert graphferry.reprint(tmp_path / "a.mlirbc") == program("import", tmp_path / "a.mlirbc")
    assert 'tf_executor.island wraps "tf.Conv2D"' in graphferry.translate(
        STRIPES, outputs=["scores"]
    )
    assert "Conv2D" in graphferry.lowered_ops()


def test_check(stripes):
    assert stripes.check(target="2.19")
    verdict = graphferry.load("testdata/cases/removed_op.pbtxt").check("2.19")
    assert not verdict and not verdict.loads
    assert verdict.findings[0].message in str(verdict)


def test_diff(dense):
    builder = dense.edit()
    builder.change_node("w", attrs={"value": [[1.0, -2.0], [3.0, -4.5]]}, device="/cpu:0")
    other = builder.finish()
    assert {(item.node, item.subject) for item in graphferry.diff(dense, other)} == {
        ("w", "attribute"),
        ("w", "device"),
    }
    assert "-4.5" in str(graphferry.diff(dense, other))
    assert graphferry.diff(dense, other, atol=0.5, ignore=["devices"]) == []
    assert graphferry.diff(dense, other, ignore="devices,attr:val*") == []


def test_warnings_point_at_the_caller():
    with pytest.warns(graphferry.GraphWarning, match="unknown ops") as heard:
        graphferry.load("testdata/cases/custom_ops.pbtxt").to_mlir()
    assert heard[0].filename == __file__


def test_notes_are_logged(caplog):
    with caplog.at_level(logging.INFO, "graphferry"):
        graphferry.load("testdata/cases/name_semicolon.pbtxt").repair()
    assert "renamed" in caplog.text


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("in_memory", [False, True])
def test_op_definitions(in_memory):
    ops = b'op { name: "Acme" output_arg { name: "y" type: DT_INT64 } }'
    ops = ops if in_memory else Path("tests/python/Inputs/acme.pbtxt")
    graph = graphferry.load(b'node { name: "a" op: "Acme" }', ops=ops)
    graph.validate()
    assert graph.nodes["a"].outputs[0].dtype == "int64"


def test_copies(dense):
    small = dense.cut(inputs=["x"], outputs=["y"])
    assert pickle.loads(pickle.dumps(small)).inputs == small.inputs
    assert copy.deepcopy(dense).to_bytes() == dense.to_bytes()


def test_it_draws_itself(dense):
    assert "<svg" in dense._repr_svg_() and "MatMul" in dense._repr_svg_()


def test_errors_say_where():
    with pytest.raises(graphferry.MalformedError, match=r"text_unknown_field.pbtxt:\d+:\d+: "):
        graphferry.load("testdata/cases/text_unknown_field.pbtxt")


def test_a_refusal_lists_its_reasons():
    builder = graphferry.Builder()
    builder.add_node("x", "Placeholder", attrs={"dtype": "float32"})
    builder.add_node("y", "BesselY0", "x")
    with pytest.raises(graphferry.IncompatibleError, match="node 'y'") as caught:
        builder.finish().retarget("1.10")
    assert len(caught.value.reasons) == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda graph: graphferry.load("no such file"),
        lambda graph: graphferry.load("a\0b"),
        lambda graph: graphferry.load(3),
        lambda graph: graphferry.load(b"\xff" * 9),
        lambda graph: graphferry.load(STRIPES, output=["y"]),
        lambda graph: graphferry.load(STRIPES, outputs=[1]),
        lambda graph: graphferry.load(STRIPES, outputs=[None]),
        lambda graph: graphferry.load(STRIPES, signature="f"),
        lambda graph: graph.to_mlir(dialect="tosa"),
        lambda graph: graph.to_mlir(dialect="tfg", flat=True),
        lambda graph: graph.to_model(),
        lambda graph: graphferry.load_model(STRIPES),
        lambda graph: graphferry.diff(graph, graph, atol=-1),
        lambda graph: graphferry.diff(graph, graph, ignore=["everything"]),
        lambda graph: graphferry.Graph(None).to_mlir(),
        lambda graph: graph.cut(outputs=["z"]),
        lambda graph: graph.retarget(1.14),
        lambda graph: graph.retarget("0.1"),
        lambda graph: graph.draw(depth=-1),
        lambda graph: graph.save("a.txt"),
        lambda graph: graph.save("no/such/folder.pb"),
        lambda graph: graph.to_bytes("onnx"),
        lambda graph: graph.to_bytes(prety=True),
        lambda graph: graph.nodes["z"],
        lambda graph: graph.nodes[99],
        lambda graph: graph.functions["f"],
        lambda graph: graph.nodes["y"].attrs["z"],
        lambda graph: graph.nodes["y"].get_attr("z"),
    ],
)
def test_every_failure_is_an_error(dense, call):
    with pytest.raises(graphferry.Error):
        call(dense)
