"""Our schemas, readers and writers against TensorFlow's own protobuf classes."""

import random
import struct

from google.protobuf import text_format
from google.protobuf.descriptor import FieldDescriptor as Field
from harness import InteropTest, graphferry, read_graph, tf

GraphDef = tf.compat.v1.GraphDef


def random_real(rng, code):
    value = struct.unpack(code, rng.randbytes(struct.calcsize(code)))[0]
    return rng.choice([value if value == value else float("nan"), -0.0, rng.gauss(0, 1)])


def random_scalar(rng, field):
    if field.type == Field.TYPE_BYTES:
        return rng.randbytes(rng.randrange(6))
    return {
        Field.CPPTYPE_STRING: lambda: "".join(rng.choices("ab'\"\\\n\x01é😀", k=rng.randrange(4))),
        Field.CPPTYPE_ENUM: lambda: rng.choice(field.enum_type.values).number,
        Field.CPPTYPE_BOOL: lambda: rng.random() < 0.5,
        Field.CPPTYPE_FLOAT: lambda: random_real(rng, "f"),
        Field.CPPTYPE_DOUBLE: lambda: random_real(rng, "d"),
        Field.CPPTYPE_INT32: lambda: rng.randrange(-(2**31), 2**31) >> rng.randrange(32),
        Field.CPPTYPE_INT64: lambda: rng.randrange(-(2**63), 2**63) >> rng.randrange(64),
        Field.CPPTYPE_UINT32: lambda: rng.getrandbits(rng.randrange(33)),
        Field.CPPTYPE_UINT64: lambda: rng.getrandbits(rng.randrange(65)),
    }[field.cpp_type]()


def fill(rng, message, depth=0):
    """Sets random fields of TensorFlow's schema, so that one missing from ours would show."""
    message.SetInParent()
    for field in rng.choices(message.DESCRIPTOR.fields, k=rng.randrange(9 - depth)):
        held, kind = getattr(message, field.name), field.message_type
        is_repeated = field.label == Field.LABEL_REPEATED
        if kind and kind.GetOptions().map_entry:
            key, value = random_scalar(rng, kind.fields[0]), kind.fields[1]
            if value.message_type:
                fill(rng, held[key], depth + 1)
            else:
                held[key] = random_scalar(rng, value)
        elif kind:
            fill(rng, held.add() if is_repeated else held, depth + 1)
        elif is_repeated:
            held.append(random_scalar(rng, field))
        else:
            setattr(message, field.name, random_scalar(rng, field))


def random_graph(seed):
    """A valid graph whose attributes, types and debug information are random."""
    rng = random.Random(seed)
    graph = GraphDef()
    for index in range(300):
        node = graph.node.add(name=f"n{seed}_{index}", op="NoOp")
        fill(rng, node.experimental_type)
        fill(rng, node.experimental_debug_info)
        # Random tensors are not valid, so they go where nothing looks at their meaning.
        function = graph.library.function.add(signature={"name": f"f{seed}_{index}"})
        attr = function.signature.attr.add(name="a", type="tensor")
        fill(rng, attr.default_value)
        fill(rng, attr.allowed_values.tensor)
        fill(rng, graph.debug_info)
    return graph


class ProtobufTest(InteropTest):
    def assert_converts(self, source, expected):
        wanted = expected.SerializeToString(deterministic=True)
        binary, text = self.scratch / "out.pb", self.scratch / "out.pbtxt"
        graphferry("convert", source, "-o", binary)
        graphferry("convert", source, "-o", text)
        for result in read_graph(binary), text_format.Parse(text.read_bytes(), GraphDef()):
            self.assertEqual(result.SerializeToString(deterministic=True), wanted)

    def test_binary(self):
        graph = random_graph(1)
        self.assert_converts(self.save(graph), graph)

    def test_each_style_of_text(self):
        graph, path = random_graph(2), self.scratch / "in.pbtxt"
        styles = ["as_one_line", "as_utf8", "pointy_brackets", "use_short_repeated_primitives"]
        for style in styles:
            with self.subTest(style):
                path.write_text(text_format.MessageToString(graph, **{style: True}), "utf-8")
                self.assert_converts(path, graph)

    def test_concatenation(self):
        path = self.scratch / "both.pb"
        path.write_bytes(b"".join(random_graph(seed).SerializeToString() for seed in (3, 4)))
        self.assert_converts(path, read_graph(path))
