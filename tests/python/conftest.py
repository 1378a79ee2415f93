from pathlib import Path

import graphferry
import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def in_root(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.fixture
def stripes(in_root):
    return graphferry.load("examples/stripes.pb")


@pytest.fixture
def dense():
    """y = relu(x @ w), for w = [[1, -2], [3, -4]]."""
    builder = graphferry.Builder()
    builder.add_node("x", "Placeholder", attrs={"dtype": "float32", "shape": [None, 2]})
    builder.add_node("w", "Const", attrs={"value": [[1.0, -2.0], [3.0, -4.0]]})
    builder.add_node("product", "MatMul", ["x", "w"])
    builder.add_node("y", "Relu", "product")
    return builder.finish()
