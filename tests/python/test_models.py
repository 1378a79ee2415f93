"""Whole models. The values are those that TensorFlow saved."""

import copy
import gc
import pickle
import shutil
from pathlib import Path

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
    graphferry.load_model(B).save(tmp_path / "b.mlir", pretty=True)
    assert (tmp_path / "b.mlir").read_text() == graphferry.load_model(B).to_mlir(pretty=True)
    model = graphferry.load_model(tmp_path / "b.mlir")
    assert list(model.signatures) == ["other", "serving_default"] and 99 in model.variables.values()
    with pytest.raises(graphferry.InvalidArgumentError, match="takes no option `pretty`"):
        model.save(tmp_path / "folder", pretty=True)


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


def test_a_model_keeps_its_files_when_the_working_directory_changes(tmp_path, monkeypatch):
    shutil.copytree(A, tmp_path / "a/m")
    shutil.copytree(B, tmp_path / "b/m")
    monkeypatch.chdir(tmp_path / "a")
    model = graphferry.load_model("m")
    monkeypatch.chdir(tmp_path / "b")
    assert sorted(model.variables.values()) == [2, 3]


def test_a_model_takes_no_values_from_a_checkpoint_that_replaced_its_own(tmp_path):
    shutil.copytree(A, tmp_path / "m")
    model = graphferry.load_model(tmp_path / "m")
    model.save(tmp_path / "m")
    model.freeze()
    graphferry.load_model(B).save(tmp_path / "m")
    for use in (model.freeze, lambda: dict(model.variables), lambda: model.save(tmp_path / "n")):
        with pytest.raises(graphferry.FileError, match="changed since the model was loaded"):
            use()


def test_a_partitioned_value_is_put_together_once():
    variables = graphferry.load_model("testdata/models/checkpoints/v2").variables
    assert variables["parts"].ctypes.data == variables["parts"].ctypes.data


@pytest.mark.parametrize(
    "misuse",
    [
        lambda model: graphferry.Model(A),
        lambda model: graphferry.Graph("model.pb"),
        lambda model: pickle.dumps(copy.deepcopy(model)),
        lambda model: model.save(""),
        lambda model: model.variables[[]],
        lambda model: model.graph.nodes[0].attrs[[]],
        lambda model: model.graph.nodes[0].get_attr(3),
        lambda model: graphferry.load_model("testdata/models/checkpoints/v2").to_mlir(),
    ],
)
def test_misuse_is_an_error(misuse):
    with pytest.raises(graphferry.Error):
        misuse(graphferry.load_model(A))


def test_no_meta_graph_is_picked_by_chance(tmp_path):
    text = Path("tests/lit/models/Inputs/two-meta-graphs.pbtxt").read_text()
    (tmp_path / "saved_model.pbtxt").write_text(text.replace('"serve"', '"eval"'))
    with pytest.raises(graphferry.Error, match="choose with `tags`"):
        graphferry.load_model(tmp_path)
    assert graphferry.diff(tmp_path, tmp_path) == []
