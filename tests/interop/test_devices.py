"""What TensorFlow's device passes print is exported, and means the same."""

import random
import re
from collections import Counter

from harness import InteropTest, graphferry, np, read_graph, tf
from program_paths import CUT, ProgramTest, ThroughMlir, run_passes
from tensorflow.python.tpu import tpu

v1 = tf.compat.v1
FORM_CLUSTERS = "tf-replicated-clustering-bridge-v2"
F32 = "tensor<f32>"


def tpu_graph(replicas):
    with tf.Graph().as_default() as graph:
        inputs = [[v1.placeholder(tf.float32, [2], f"x{i}")] for i in range(replicas)]
        weight = tf.Variable([1.0, 2.0])

        def step(x):
            with tf.control_dependencies([weight.assign_add(v1.tpu.cross_replica_sum(-x))]):
                return x * weight

        outputs = tpu.replicate(step, inputs)
        for i, (output,) in enumerate(outputs):
            tf.identity(output, f"y{i}")
    return graph.as_graph_def()


def cluster_of(text):
    """The replicas, the attributes and the ops of the one cluster in a module."""
    ((name, attributes),) = re.findall(r'cluster_func"\(.*\) <\{func = @(\w+)\}> (\{.*\}) :', text)
    body = text.split(f"func.func private @{name}(")[1].split("func.func")[0]
    replicas = re.findall(r"tf_device.replicate.*\bn = (\d+)", text)
    return replicas, attributes, Counter(re.findall(r'"tf\.(\w+)"', body))


class Clusters(InteropTest):
    def export(self, text):
        (self.scratch / "in.mlir").write_text(text)
        graphferry("export", self.scratch / "in.mlir", "-o", self.scratch / "out.pb")
        return self.scratch / "out.pb"

    def formed(self, path, replicas):
        inputs, outputs = (",".join(f"{c}{i}" for i in range(replicas)) for c in "xy")
        text = graphferry("import", path, "--inputs", inputs, "--outputs", outputs).stdout
        return run_passes(text, FORM_CLUSTERS)

    def test_tensorflow_forms_the_same_cluster_again(self):
        for replicas in (1, 2, 4):
            with self.subTest(replicas=replicas):
                first = self.formed(self.save(tpu_graph(replicas)), replicas)
                self.assertIn("Mul", cluster_of(first)[2])
                again = self.formed(self.export(first), replicas)
                self.assertEqual(cluster_of(again), cluster_of(first))

    def test_random_replicas_compute_what_each_should(self):
        functions = {"AddV2": np.add, "Sub": np.subtract, "Maximum": np.maximum}
        # Grappler gives wrong values for some of these, where equal nodes are fetched.
        config = v1.ConfigProto()
        config.graph_options.rewrite_options.disable_meta_optimizer = True
        for seed in range(10):
            rng = random.Random(seed)
            n, feeds = rng.randint(2, 4), np.float32(rng.sample(range(-9, 9), 4))
            picks = [rng.choices(range(4), k=n) for _ in range(rng.randint(1, 3))]
            values = [feeds[pick] for pick in picks] + [np.repeat(feeds[0], n)]
            inputs = [
                f"[{', '.join(f'%a{j}' for j in pick)}] as %v{i}: {F32}"
                for i, pick in enumerate(picks)
            ]
            inputs.insert(rng.randrange(len(picks)), f"%a0 as %v{len(picks)}: {F32}")
            body = ""
            for _ in range(4):
                op, (a, b) = rng.choice(list(functions)), rng.choices(range(len(values)), k=2)
                wrapper = rng.choice(["cluster", "launch", "parallel_execute"])
                body += f"""%v{len(values)} = "tf_device.{wrapper}"() ({{
                  %t = "tf.{op}"(%v{a}, %v{b}) : ({F32}, {F32}) -> {F32}
                  tf_device.return %t : {F32} }}) {{device = "CORE"}} : () -> {F32}\n"""
                values.append(functions[op](values[a], values[b]))
            types, names = ", ".join([F32] * 2 * n), [f"y{i}" for i in range(2 * n)]
            text = f"""func.func @f({", ".join(f"%a{i}: {F32}" for i in range(4))}) -> ({types})
              attributes {{tf.entry_function = {{outputs = "{",".join(names)}"}}}} {{
              %r:{2 * n} = tf_device.replicate({", ".join(inputs)})
                {{n = {n} : i32, devices = {{CORE = [{", ".join(['"/CPU:0"'] * n)}]}}}} {{
                {body} tf_device.return %v{len(values) - 1}, %v{len(values) - 2} : {F32}, {F32} }}
              return {", ".join(f"%r#{i}" for i in range(2 * n))} : {types} }}"""
            exported = read_graph(self.export(run_passes(text)))
            fed = {f"input_{i}:0": value for i, value in enumerate(feeds)}
            with tf.Graph().as_default(), v1.Session(config=config) as session:
                tf.import_graph_def(exported, name="")
                actual = session.run([f"{name}:0" for name in names], fed)
            self.assert_same_values(actual, [*values[-1], *values[-2]])


class Launched(ThroughMlir):
    """Puts the ops of a flat module on a device, for the passes that act on that."""

    def transform(self, program, folder):
        text = graphferry("import", self.source(program, folder), *CUT, "--flat").stdout
        text = text.replace('device = ""', 'device = "/device:CPU:0"')
        # These passes do not load the dialect that they write, but an attribute of it does.
        text = text.replace("module attributes {", "module attributes {tf_device.load, ")
        (folder / "module.mlir").write_text(run_passes(text, self.pipeline))
        graphferry("export", folder / "module.mlir", "-o", folder / "out.pb")
        return read_graph(folder / "out.pb")


class Programs(ProgramTest):
    def test_launches_keep_values_and_state(self):
        launches = "func.func(tf-device-attribute-to-launch)"
        self.check(
            Launched(pipeline=launches),
            Launched(pipeline=launches + ",tf-device-launch-outlining"),
        )
