"""Random programs with state compute the same, and leave the same state, after each pass."""

from program_paths import (
    ExplicitState,
    Frozen,
    Path,
    ProgramTest,
    ThroughMlir,
    WithCheckpoint,
    WithSetting,
)
from random_programs import Program

STANDARD = "tf-standard-pipeline"
TO_REGIONS = "tf-functional-control-flow-to-regions"


class RandomPrograms(ProgramTest):
    def test_graphs(self):
        self.check(
            Path("--canonical"),
            Path("--functionalize"),
            ThroughMlir("--flat"),
            ThroughMlir("--flat", "--infer-shapes", pipeline=STANDARD),
            ThroughMlir(pipeline=STANDARD),
            ThroughMlir("--functionalize", pipeline=STANDARD),
            ThroughMlir("--functionalize", pipeline=f"{STANDARD},{TO_REGIONS}"),
        )

    def test_no_branch_only_waits_for_what_its_call_ignores(self):
        # Grappler would make the Case in this program's If dead, and so drop its writes.
        self.check(ThroughMlir("--functionalize", pipeline=f"{STANDARD},{TO_REGIONS}"), only=[31])

    def test_no_order_rests_on_an_input_that_the_branches_ignore(self):
        self.check(ThroughMlir("--functionalize", pipeline=STANDARD), only=[47, 169])

    def test_freezing(self):
        self.check(Frozen(), WithCheckpoint(), WithSetting())

    def test_freezing_leaves_no_branch_that_only_waits_for_a_variable(self):
        # Grappler would feed the Case in this program's nested If from a dead output.
        self.check(Frozen(), only=[115])

    def test_a_call_that_waits_for_tables_still_waits_for_its_inputs(self):
        self.check(Frozen(), only=[339] * 3)

    def test_writes_around_a_stateless_call_do_not_race(self):
        program, path = Program(351), Path()
        expected = path.expected(program)
        for _ in range(5):
            self.assert_same_values(path.run(program, program.graph_def, True), expected, 1e-4)

    def test_explicit_state(self):
        self.check(ExplicitState())
