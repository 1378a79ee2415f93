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
from random_programs import Features

STANDARD = "tf-standard-pipeline"
TO_REGIONS = "tf-functional-control-flow-to-regions"


class RandomPrograms(ProgramTest):
    def test_graphs(self):
        self.check(
            Path("--canonical"),
            Path("--functionalize"),
            ThroughMlir("--flat"),
            ThroughMlir("--flat", "--infer-shapes", pipeline=STANDARD),
        )

    def test_pipelines_on_islands(self):
        # Only the flat form protects the reads of a ref from TensorFlow's passes.
        features = Features(refs=False)
        self.check(
            ThroughMlir(pipeline=STANDARD, features=features),
            ThroughMlir("--functionalize", pipeline=f"{STANDARD},{TO_REGIONS}", features=features),
        )

    def test_freezing(self):
        self.check(Frozen(), WithCheckpoint(), WithSetting())

    def test_explicit_state(self):
        self.check(ExplicitState())
