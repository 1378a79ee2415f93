"""--optimize keeps what a graph computes, and the state that it leaves."""

from harness import tf
from program_paths import CUT, Frozen, Path, ProgramTest, ThroughMlir, observe
from random_programs import FEEDS


class WithFixedInputs(Path):
    """`p` and `n` are constants, so that most predicates are known."""

    def fixed(self, program):
        graph_def = tf.compat.v1.GraphDef()
        graph_def.CopyFrom(program.graph_def)
        for node in graph_def.node:
            if node.name in ("p", "n"):
                node.op = "Const"
                del node.attr["shape"]
                value = FEEDS[program.seed % len(FEEDS)][node.name]
                node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(value))
        for node in graph_def.node:  # They get other names, and so are not fed.
            node.name = f"fixed_{node.name}" if node.name in ("p", "n") else node.name
            node.input[:] = [
                edge[:-1] + "fixed_" + edge[-1] if edge.lstrip("^") in ("p", "n") else edge
                for edge in node.input
            ]
            node.attr.pop("_class", None)
        return graph_def

    def source(self, program, folder):
        (folder / "in.pb").write_bytes(self.fixed(program).SerializeToString())
        return folder / "in.pb"

    def expected(self, program, grappler=False):
        return observe(program, self.fixed(program), self.fetches, grappler=grappler)


class RandomPrograms(ProgramTest):
    def test_programs_with_state(self):
        self.check(
            Path("--optimize", *CUT),
            WithFixedInputs("--optimize", "--outputs", "early,y"),
            Path("--functionalize", "--optimize", *CUT),
            ThroughMlir("--flat", "--optimize"),
            Frozen("--optimize"),
        )
