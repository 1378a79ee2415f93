"""Threads, fork, Ctrl-C, locales, and files that change."""

import locale
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import graphferry
import numpy as np
import pytest


def test_threads_share_a_graph(stripes):
    def work(_):
        return stripes.infer_shapes().to_mlir(flat=True), stripes.to_mlir(), str(stripes.check())

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(work, range(8))) == {work(0)}


def test_a_child_process_uses_its_parents_graph(stripes):
    expected = stripes.to_mlir()
    if not (child := os.fork()):
        os._exit(stripes.to_mlir() != expected)
    assert os.waitpid(child, 0)[1] == 0


def test_overwriting_the_file_leaves_the_graph_alone(stripes, tmp_path):
    stripes.save(tmp_path / "a.pb")
    graph = graphferry.load(tmp_path / "a.pb")
    (tmp_path / "a.pb").write_bytes(b"")
    assert graph.to_bytes() == stripes.to_bytes()


def test_a_signal_stops_a_call_that_is_blocked_in_the_middle(tmp_path):
    """The pipe holds the writer up until the signal has come, so no timing decides the outcome."""
    text = "".join(f"node {{ name: 'n{i}' op: 'NoOp' }}" for i in range(30_000))
    graph = graphferry.load(text.encode())
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    os.mkfifo(tmp_path / "pipe.mlir")

    def read():
        with open(tmp_path / "pipe.mlir", "rb") as pipe:
            pipe.read(1)
            signal.raise_signal(signal.SIGINT)
            signal.sigtimedwait([], 0.1)
            return len(pipe.read())

    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(read)
        with pytest.raises(KeyboardInterrupt):
            graph.save(tmp_path / "pipe.mlir")
        assert received.result() < len(graph.to_mlir()) / 2


def test_numbers_do_not_follow_the_locale(dense, tmp_path, monkeypatch):
    builder = dense.edit()
    builder.change_node("w", attrs={"value": np.full((2, 2), 1e-30, np.float32), "_f": 1.5e-30})
    other = builder.finish()

    def written():
        differences = graphferry.diff(other.to_text(), dense)
        return other.to_mlir(), other.to_text(), str(differences), differences

    expected = written()
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"], check=True)
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    locale.setlocale(locale.LC_NUMERIC, "de_DE")
    try:
        assert locale.str(0.25) == "0,25"
        assert written() == expected
    finally:
        locale.setlocale(locale.LC_NUMERIC, "C")
