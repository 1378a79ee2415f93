"""TensorFlow runs what is exported from TFG."""

from harness import ROOT, InteropTest, graphferry, read_graph, run_graph


class Regions(InteropTest):
    def test_values(self):
        graphferry("export", ROOT / "testdata/tfg/regions.mlir", "-o", self.scratch / "out.pb")
        graph = read_graph(self.scratch / "out.pb")
        for x, p, expected in [(3, True, [-3, -3, 12, 75]), (4, False, [4, 4, 12, 85])]:
            values = run_graph(graph, {"x:0": x, "p:0": p}, ["if:0", "case:0", "while:0", "for:0"])
            self.assertEqual(values, expected)
