import pytest

TESTS = """
import pytest

@pytest.mark.parametrize("name", ["a/b", "a:b"])
def test_model(golden_graph, name):
    golden_graph(f"node {{ name: 'n' op: 'NoOp' device: '{name}DEVICE' }}".encode())
    golden_graph(b"node { name: 'second' op: 'NoOp' }")
"""


@pytest.fixture
def run(pytester):
    def with_device(device, *options):
        pytester.makepyfile(test_sample=TESTS.replace("DEVICE", device))
        return pytester.runpytest(
            "-p", "graphferry.pytest_plugin", "-p", "no:cacheprovider", *options
        )

    pytester.chdir()
    return with_device


def test_it_writes_expectations_when_asked_and_fails_with_the_diff(run, pytester):
    run("1").stdout.fnmatch_lines(["there is no expectation at *", "*--update-golden-graphs*"])
    run("1", "--update-golden-graphs").assert_outcomes(passed=2)
    assert len(list(pytester.path.glob("test_sample.golden/test_model*.pbtxt"))) == 4
    run("1").assert_outcomes(passed=2)
    changed = run("22")
    changed.assert_outcomes(failed=2)
    changed.stdout.fnmatch_lines(["*a/b22*"])
