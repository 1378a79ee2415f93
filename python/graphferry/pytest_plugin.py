"""The `golden_graph` fixture. pytest finds it once the package is installed."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

import graphferry

_UPDATE = "--update-golden-graphs"
_LONGEST_NAME = 120


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(_UPDATE, action="store_true", help="write the expectations of golden_graph")


def _file_name(test: str) -> str:
    """The hash keeps apart two tests whose names differ only in what a file name cannot hold."""
    safe = re.sub(r"[^\w.\[\]=,+-]", "_", test, flags=re.ASCII)[:_LONGEST_NAME]
    return safe if safe == test else f"{safe}-{hashlib.sha256(test.encode()).hexdigest()[:8]}"


@pytest.fixture
def golden_graph(request: pytest.FixtureRequest) -> Callable[..., None]:
    """Compares a graph, or anything that `graphferry.load` takes, with its expectation.

    That is test_x.golden/test_name.pbtxt beside test_x.py, or for a Model a folder.
    A test's further graphs are numbered, unless they are given a `name`. `format` picks another
    kind of file, and the other keywords are those of `graphferry.diff`.
    """
    test = ".".join(request.node.nodeid.split("::", 1)[1].split("::"))
    folder = Path(request.path).with_suffix(".golden")
    count = 0

    def compare(graph: Any, name: str | None = None, format: str = "pbtxt", **options: Any) -> None:
        __tracebackhide__ = True
        nonlocal count
        count += name is None
        suffix = name or (count > 1 and count)
        is_loaded = isinstance(graph, graphferry.Graph | graphferry.Model)
        actual = graph if is_loaded else graphferry.load(graph)
        extension = "" if isinstance(actual, graphferry.Model) else f".{format}"
        path = folder / (_file_name(f"{test}.{suffix}" if suffix else test) + extension)
        try:
            problem = str(graphferry.diff(path, actual, **options))
        except (graphferry.FileError, graphferry.MalformedError) as error:
            problem = f"{error}\n" if path.exists() else f"there is no expectation at {path}\n"
        if problem and request.config.getoption(_UPDATE):
            folder.mkdir(exist_ok=True)
            actual.save(path)
        elif problem:
            pytest.fail(
                f"{problem}If the graph is right, run pytest with {_UPDATE}.", pytrace=False
            )

    return compare
