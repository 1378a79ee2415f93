"""Runs what the manual and --help show, and follows the manual's links."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = ["README.md", "CHANGELOG.md", *sorted(f"docs/{p.name}" for p in ROOT.glob("docs/*.md"))]
COMMANDS = sorted(path.stem for path in ROOT.glob("cli/commands/*.c"))
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)

# These build, install or download. tests/lit/install covers installing, and linking a host.
NOT_RUN = ("make ", "sudo make ", "pip install ", "cc host.c ", "tools/", "python tools/")

# Gives a file to each name that the examples use.
MAKE_INPUTS = r"""
models=testdata/models
for name in model old new; do cp examples/stripes.pb $name.pb; done
graphferry convert model.pb --target 1.15 -o frozen.pb
cp -r $models/keras3_export saved_model
cp -r $models/stateful_lstm $models/graph_and_checkpoint/graph.pbtxt .
for file in $models/training_flag/m.*; do cp $file model.${file#*/m.}; done
for file in $models/graph_and_checkpoint/m.*; do cp $file graph.${file#*/m.}; done
graphferry import model.pb -o model.mlir
graphferry import saved_model --keep-variables -o with_variables.mlir
graphferry import model.pb --pretty -o from_tensorflow.mlir
graphferry convert testdata/golden/v1_loop.pbtxt -o loop.pb
graphferry convert loop.pb --functionalize -o structured.pb
graphferry convert testdata/cases/frozen_bn_ref.pbtxt -o broken.pb
graphferry convert testdata/golden/dense_cut.pbtxt -o a.pb
graphferry import a.pb | sed 's/\[\[0.000000e+00, 1.000000e+00/[[-0.0, 1.5/
  s/1.250000e-01/0.25/; s/activation_17/activation_203/g' > b.mlir
git init -q
"""


def blocks(page, language):
    return [text for kind, text in BLOCK.findall((ROOT / page).read_text()) if kind == language]


def run(script, folder, check=True):
    """Gives all that the script prints."""
    # The sanitizer is preloaded for Python alone, and a git hook's variables name its repository.
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("LD_PRELOAD", "GIT_"))}
    result = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", f"exec 2>&1\n{script}"],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    assert result.returncode == 0 or not check, f"{script}\n{result.stdout[-2000:]}"
    return result.stdout


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / "testdata").mkdir()
    for name in "models", "cases":
        (folder / "testdata" / name).symlink_to(ROOT / "testdata" / name)
    shutil.copytree(ROOT / "testdata/golden", folder / "testdata/golden")  # for --update
    run(MAKE_INPUTS, folder)
    return folder


@pytest.fixture
def scratch(inputs, tmp_path):
    return shutil.copytree(inputs, tmp_path / "scratch", symlinks=True)


def examples(language):
    return [
        pytest.param(text, id=f"{page}-{number}")
        for page in PAGES
        for number, text in enumerate(blocks(page, language), 1)
        if not all(line.startswith(NOT_RUN) for line in text.splitlines())
    ]


@pytest.mark.parametrize("script", examples("sh"))
def test_the_commands_succeed(script, scratch):
    assert not any(line.startswith(NOT_RUN) for line in script.splitlines())
    run(script, scratch)


@pytest.mark.parametrize("transcript", examples("console"))
def test_a_command_prints_what_is_shown(transcript, scratch):
    command, shown = transcript.removeprefix("$ ").split("\n", 1)
    assert run(command, scratch, check=False) == shown


@pytest.mark.parametrize(
    "program", ["graphferry", "graphferry-translate", *(f"graphferry {c}" for c in COMMANDS)]
)
def test_the_examples_in_the_help_succeed(program, scratch):
    _, script = run(f"{program} --help", scratch).split("\nExamples:\n")
    assert program in script
    run(script, scratch)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_runs(page, scratch, monkeypatch):
    monkeypatch.chdir(scratch)
    names = {}
    exec("".join(blocks(page, "python")), names)
    assert "graph" in names


def prose(path):
    return BLOCK.sub("", path.read_text())


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_the_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https:)([^)]+)\)", prose(ROOT / page)):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), link
        assert not anchor or anchors(target).count(anchor) == 1, link


@pytest.mark.parametrize("page", PAGES)
def test_the_targets_and_sources_that_are_named_exist(page):
    text = (ROOT / page).read_text()
    rules = "".join(path.read_text() for path in [ROOT / "Makefile", *ROOT.glob("make/*.mk")])
    targets = " ".join(re.findall(r"^([a-z][a-z -]*):", rules, re.MULTILINE)).split()
    for named in re.findall(r"(?:`|^|sudo )make((?: [a-z][a-z-]*)+)", text, re.MULTILINE):
        assert set(named.split()) <= set(targets)
    folders = "|".join(p.name for p in ROOT.iterdir() if p.is_dir() and p.name.isalpha())
    for path in re.findall(rf"(?<![\w/])(?!build)(?:{folders})/[a-z_/-]+\.(?:c|h|py|txt)\b", text):
        assert (ROOT / path).exists(), path


@pytest.mark.parametrize("page", PAGES)
def test_no_command_hides_in_a_block_that_is_not_run(page):
    assert not re.search(r"\n\n {4}", prose(ROOT / page))
    for kind, text in BLOCK.findall((ROOT / page).read_text()):
        assert kind in ("sh", "console") or not re.search(r"^(\$ )?graphferry[ -]", text, re.M)
