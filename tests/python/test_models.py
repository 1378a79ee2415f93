"""Whole models. The values are those that TensorFlow saved."""

import gc
import shutil

import graphferry
import pytest

A, B = "testdata/models/two_signatures_a", "testdata/models/two_signatures_b"
KERAS = "testdata/models/keras3_export"


def test_contents():
    model = graphferry.load_model(KERAS)
    assert model.tags == ["serve"] and list(model.signatures) == ["serve", "serving_default"]
    assert model.signatures["serve"].inputs["x"] == ("serve_x:0", "float32", (None, 2))
    assert model.variables["sequential/dense/kernel_1"].shape == (2, 3)
    assert len(dict(model.variables)) == 13  # As many as its restore function takes.
    assert model.graph.nodes["serve_x"].op == "Placeholder"
    assert model.info().parameters.in_variables == 23
    assert graphferry.load_model("testdata/models/vocabulary").assets == ["vocab.txt"]


def test_a_value_outlives_its_model_and_its_file(tmp_path):
    shutil.copytree(B, tmp_path / "m")
    values = list(graphferry.load_model(tmp_path / "m").variables.values())
    for path in (tmp_path / "m/variables").iterdir():
        path.write_bytes(b"")
    gc.collect()
    assert 99 in values


def test_a_checkpoint_alone():
    checkpoint = graphferry.load_model("testdata/models/checkpoints/v1")
    assert checkpoint.variables["texts"].tolist() == [b"a", b""]
    with pytest.raises(graphferry.Error, match="no graph"):
        checkpoint.freeze()


def test_freeze():
    frozen = graphferry.load_model(A).freeze("other")
    assert graphferry.diff(frozen, graphferry.load(A, signature="other"), exact=True) == []
    assert graphferry.diff(A, graphferry.load(A)) == []


def test_diff():
    (difference,) = graphferry.diff(graphferry.load_model(A), B)
    assert (difference.subject, difference.attribute) == ("variable", "b")


def test_retarget_and_save(tmp_path):
    model = graphferry.load_model(KERAS)
    verdict = model.check("2.4")
    assert not verdict and verdict.frozen.loads
    model.retarget("2.4").save(tmp_path / "old")
    assert graphferry.load_model(tmp_path / "old").check("2.4")
    model.save(tmp_path / "same/saved_model.pbtxt")
    assert graphferry.diff(KERAS, tmp_path / "same", exact=True) == []


def test_through_mlir(tmp_path):
    (tmp_path / "b.mlir").write_text(graphferry.load_model(B).to_mlir())
    model = graphferry.load_model(tmp_path / "b.mlir")
    assert list(model.signatures) == ["other", "serving_default"] and 99 in model.variables.values()


def test_editing_its_graph():
    model = graphferry.load_model(KERAS)
    builder = model.graph.edit()
    builder.change_node("serve_x", device="/cpu:0")
    (difference,) = graphferry.diff(model, model.with_graph(builder.finish()))
    assert difference.subject == "device"


def test_a_graph_is_saved_as_a_model(dense, tmp_path):
    dense.cut(inputs="x", outputs="y").save(tmp_path / "1/saved_model.pb")
    signature = graphferry.load_model(tmp_path / "1").signatures["serving_default"]
    assert (list(signature.inputs), list(signature.outputs)) == (["x"], ["y"])


def test_the_fixture_keeps_a_folder(pytester, request):
    def run(path, *options):
        model = request.config.rootpath / path
        pytester.makepyfile(f"""
            import graphferry
            def test_model(golden_graph): golden_graph(graphferry.load_model("{model}"))""")
        return pytester.runpytest_subprocess("-p", "graphferry.pytest_plugin", *options)

    pytester.chdir()
    run(A, "--update-golden-graphs").assert_outcomes(passed=1)
    run(B).stdout.fnmatch_lines(["+ variable b: float32[[]] 99.0"])
