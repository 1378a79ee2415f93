"""Inferred shapes against those that TensorFlow infers, and those that it produces when it runs.

To hold a shape against a run, an EnsureShape for it is put on every edge of the graph, so the
insides of functions and every iteration of a loop are checked too.
"""

import random
import re

import shape_cases
from harness import InteropTest, graphferry, np, read_graph, tf
from tensorflow.python import _pywrap_mlir
from tensorflow.python.framework import op_def_registry
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
from tensorflow.python.ops import control_flow_util

GENERIC = ("-mlir-print-debuginfo", "-mlir-print-local-scope")
RESULTS = re.compile(r'-> \(?(tensor<.*) loc\(fused(?:<\{.*\}>)?\["\w+:", "([^"]+)"\]\)$', re.M)


def result_types(module):
    """The types of the results of each node, by its name or, in a function, "name@function"."""
    return {
        name: [each for each in re.split(r"(?<=>), (?=tensor|!)", types) if "executor" not in each]
        for types, name in RESULTS.findall(module)
    }


def sizes_of(tensor_type):
    sizes = re.match(r"tensor<((?:[\d?*]+x)*)", tensor_type)[1].split("x")[:-1]
    return None if sizes == ["*"] else [None if size == "?" else int(size) for size in sizes]


def typed_outputs(node, library):
    """For each output: how a function body spells it, and its type unless it is a ref."""
    functions = {function.signature.name: function.signature for function in library.function}
    op = functions.get(node.op) or op_def_registry.get(node.op)
    attrs = {attr.name: attr.default_value for attr in op.attr} | dict(node.attr)
    for arg in op.output_arg:
        if arg.type_list_attr:
            dtypes = attrs[arg.type_list_attr].list.type
        else:
            count = attrs[arg.number_attr].i if arg.number_attr else 1
            dtypes = [arg.type or attrs[arg.type_attr].type] * count
        for index, dtype in enumerate(dtypes):
            yield f"{node.name}:{arg.name}:{index}", None if arg.is_ref else dtype


def add_checks(nodes, function, library, types):
    """Makes the readers of each ranked output read an EnsureShape of it. Gives their names."""
    readers, checked = list(nodes), {}
    for node in readers:
        inferred = types.get(f"{node.name}@{function}" if function else node.name)
        if not inferred or node.op in ("NextIteration", "LoopCond"):
            continue
        outputs = zip(typed_outputs(node, library), inferred, strict=False)
        for port, ((spelling, dtype), tensor_type) in enumerate(outputs):
            sizes = sizes_of(tensor_type)
            if sizes is None or dtype in (None, tf.resource.as_datatype_enum):
                continue
            source = spelling if function else f"{node.name}:{port}"
            check = nodes.add(name=f"{node.name}/check{port}", op="EnsureShape", input=[source])
            check.attr["T"].type = dtype
            check.attr["shape"].shape.CopyFrom(tf.TensorShape(sizes).as_proto())
            checked[source] = f"{check.name}:output:0" if function else check.name
    for node in readers:
        node.input[:] = [checked.get(edge, checked.get(f"{edge}:0", edge)) for edge in node.input]
    return checked


def run_with_checks(graph_def, types, feeds, fetches):
    """Fails if a tensor has another shape than in `types`. Gives the number of checks."""
    checked = add_checks(graph_def.node, None, graph_def.library, types)
    count = len(checked)
    for function in graph_def.library.function:
        inner = add_checks(function.node_def, function.signature.name, graph_def.library, types)
        function.ret.update({name: inner.get(edge, edge) for name, edge in function.ret.items()})
        count += len(inner)
    config = tf.compat.v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Graph().as_default(), tf.compat.v1.Session(config=config) as session:
        tf.import_graph_def(graph_def, name="")
        session.run([checked.get(fetch, fetch) for fetch in fetches], feeds)
    return count


def build(cases, hide):
    """One graph of all the cases, with feeds and fetches. `hide` blurs the shape of an input."""
    feeds, fetches, values = {}, [], np.random.default_rng(1)
    with tf.Graph().as_default() as graph:
        for number, (function, *shapes) in enumerate(cases):
            with tf.name_scope(f"case{number}"):
                inputs = [tf.compat.v1.placeholder(tf.float32, shape) for shape in shapes]
                fetches += [result.name for result in tf.nest.flatten(function(*inputs))]
            feeds |= {x.name: values.random(shape) for x, shape in zip(inputs, shapes, strict=True)}
    graph_def = graph.as_graph_def()
    for node in graph_def.node:
        if f"{node.name}:0" in feeds:
            hidden = hide(feeds[f"{node.name}:0"].shape)
            node.attr["shape"].shape.CopyFrom(tf.TensorShape(hidden).as_proto())
    return graph_def, feeds, fetches


def ways_to_hide():
    chance = random.Random(7)

    def at_random(shape):
        sizes = [None if chance.random() < 0.3 else size for size in shape]
        return None if chance.random() < 0.15 else sizes

    yield "nothing", lambda shape: shape
    yield "the first size", lambda shape: [None, *shape[1:]]
    yield "all sizes", lambda shape: [None] * len(shape)
    yield "the rank", lambda shape: None
    yield from ((f"at random {attempt}", at_random) for attempt in range(4))


class ShapesTest(InteropTest):
    maxDiff = None

    def infer(self, graph_def, *options):
        """Our types. The module must verify in TensorFlow."""
        module = self.scratch / "inferred.mlir"
        graphferry("import", "--infer-shapes", *options, self.save(graph_def), "-o", module)
        printed = _pywrap_mlir.ExperimentalRunPassPipeline(module.read_bytes(), b"", True)
        self.assertIn("tf_executor.graph", printed)
        return result_types(local_locations(printed))

    def assert_lossless(self, graph_def):
        graphferry("export", self.scratch / "inferred.mlir", "-o", self.scratch / "back.pb")
        self.assertTrue(read_graph(self.scratch / "back.pb") == graph_def)

    def assert_sound(self, cases):
        for name, hide in ways_to_hide():
            with self.subTest(hiding=name):
                graph_def, feeds, fetches = build(cases, hide)
                types = self.infer(graph_def)
                self.assert_lossless(graph_def)
                self.assertGreater(run_with_checks(graph_def, types, feeds, fetches), len(fetches))

    def test_single_ops_produce_what_is_inferred(self):
        self.assert_sound(shape_cases.SINGLE_OPS + shape_cases.MISJUDGED_OPS)

    def test_functional_control_flow_produces_what_is_inferred(self):
        self.assert_sound(shape_cases.CONTROL_FLOW)

    def test_v1_control_flow_produces_what_is_inferred(self):
        self.addCleanup(setattr, control_flow_util, "ENABLE_CONTROL_FLOW_V2", True)
        control_flow_util.ENABLE_CONTROL_FLOW_V2 = False
        self.assert_sound(shape_cases.CONTROL_FLOW)

    def test_a_wrong_shape_would_be_noticed(self):
        graph_def, feeds, fetches = build([(shape_cases.growing_loop, (2, 3))], lambda shape: shape)
        types = self.infer(graph_def)
        (inside,) = (name for name in types if re.match(r"[\w/]*concat(_0)?@", name))
        self.assertEqual(types[inside], ["tensor<?x3xf32>"])
        types[inside] = ["tensor<4x3xf32>"]  # True of the first iteration only.
        with self.assertRaises(tf.errors.InvalidArgumentError):
            run_with_checks(graph_def, types, feeds, fetches)

    def test_the_translator_infers_what_tensorflow_does(self):
        flags = ("-graphdef-to-mlir", "-tf-enable-shape-inference-on-import", *GENERIC)
        for name, hide in ways_to_hide():
            with self.subTest(hiding=name):
                graph_def = build(shape_cases.SINGLE_OPS, hide)[0]
                theirs = _pywrap_mlir.ImportGraphDef(graph_def.SerializeToString(), b"", True)
                expected = result_types(local_locations(theirs))
                ours = graphferry(*flags, self.save(graph_def), program="graphferry-translate")
                actual = result_types(ours.stdout)
                self.assertGreater(len(expected), 500)
                differing = {n: (actual[n], t) for n, t in expected.items() if actual[n] != t}
                self.assertEqual(differing, {})

    def check_model(self, model, batch, functional):
        """Gives our types for a Keras model, after holding them against a run."""
        spec = tf.TensorSpec([batch, *model.input_shape[1:]], model.input.dtype, "x")
        function = tf.function(lambda x: model(x, training=False)).get_concrete_function(spec)
        function = convert_variables_to_constants_v2(function, lower_control_flow=not functional)
        graph_def = function.graph.as_graph_def()
        types = self.infer(graph_def)
        feeds = {"x:0": np.ones([batch or 2, *spec.shape[1:]])}
        run_with_checks(graph_def, types, feeds, [function.outputs[0].name])
        return types

    def assert_all_ranked(self, types):
        self.assertGreater(len(types), 20)
        unranked = [name for name, each in types.items() if None in map(sizes_of, each)]
        self.assertEqual(unranked, [])

    def test_image_models_have_no_unranked_result(self):
        for make in (tf.keras.applications.MobileNetV2, tf.keras.applications.ResNet50):
            with self.subTest(make.__name__):
                types = self.check_model(make(weights=None), None, True)
                self.assert_all_ranked(types)
                self.assertEqual(types["Identity"], ["tensor<?x1000xf32>"])

    def test_recurrent_models(self):
        layers = tf.keras.layers
        tokens = tf.keras.Input([6], dtype="int32")
        both_ways = layers.Bidirectional(layers.LSTM(5, return_sequences=True))
        model = tf.keras.Model(tokens, layers.GRU(7)(both_ways(layers.Embedding(9, 4)(tokens))))
        for batch, functional in ((3, True), (None, True), (3, False)):
            with self.subTest(batch=batch, functional=functional):
                types = self.check_model(model, batch, functional)
                if functional:  # Lowering leaves unranked Placeholders where the variables were.
                    self.assert_all_ranked(types)
                self.assertEqual(types["Identity"], [f"tensor<{batch or '?'}x7xf32>"])

    def test_attention(self):
        layers = tf.keras.layers
        x = tf.keras.Input([6, 8])
        mixed = layers.MultiHeadAttention(2, 4)(x, x, use_causal_mask=True)
        y = layers.Dense(3, "gelu")(layers.LayerNormalization()(x + mixed))
        types = self.check_model(tf.keras.Model(x, y), None, True)
        self.assert_all_ranked(types)
        self.assertEqual(types["Identity"], ["tensor<?x6x3xf32>"])


def local_locations(module):
    """Writes out the location aliases of a module that TensorFlow printed."""
    aliases = dict(re.findall(r"(?m)^(#loc\d*) = loc\((.*)\)$", module))

    def expand(text):
        return re.sub(r"#loc\d*", lambda alias: expand(aliases[alias[0]]), text)

    return expand(re.sub(r"(?m)^#loc.*\n", "", module))
