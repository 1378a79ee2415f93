"""Writes small hostile files into the current folder."""

from collections.abc import Sequence
from pathlib import Path

DEPTH = 20000


def field(number: int, content: bytes) -> bytes:
    header, size = [number << 3 | 2], len(content)
    while size > 127:
        header.append(size & 127 | 128)
        size >>= 7
    return bytes([*header, size]) + content


def deep_binary() -> bytes:
    value = b""
    for _ in range(3000):
        value = field(10, field(2, field(2, value)))
    return field(1, field(1, b"n") + field(2, b"NoOp") + field(5, field(2, value)))


def node(name: str, op: str, rest: str = "", **attributes: str) -> str:
    for key, value in attributes.items():
        rest += f' attr {{ key: "{key}" value {{ {value} }} }}'
    return f'node {{ name: "{name}" op: "{op}" {rest} }}\n'


def call(function: str, count: int) -> str:
    attributes = "".join(f'attr {{ key: "k{i}" value {{ i: 1 }} }}' for i in range(count))
    return f'func {{ name: "{function}" {attributes} }}'


def constant(size: int) -> str:
    tensor = f"dtype: DT_FLOAT float_val: [1, 2] tensor_shape {{ dim {{ size: {size} }} }}"
    return node("k", "Const", dtype="type: DT_FLOAT", value=f"tensor {{ {tensor} }}")


def flat_constant(value: str, shape: str) -> str:
    tensor = f"tensor<{shape}xf32>"
    return (
        f'func.func @main() {{ %0 = "tf.Const"() {{value = {value} : {tensor}}} : () -> {tensor}\n'
        "return }"
    )


def integers(*values: int) -> bytes:
    return b"".join(
        bytes([value << 1 | 1]) if value < 128 else b"\0" + value.to_bytes(8, "little")
        for value in values
    )


def bytecode(string_count: int = 2, calls: Sequence[tuple[int, int]] = (), depth: int = 0) -> bytes:
    """Nested modules at location 0. The locations are call sites, and then an unknown one."""
    locations = [integers(10, *call) for call in calls] + [integers(15)]
    sizes = [len(location) << 1 | 1 for location in locations]
    outer = integers(2, 0) + b"\x10" + integers(0, 2, 1, 0)  # With a region of one block.
    sections = [
        integers(string_count, 7, 8) + b"builtin\0module\0",
        integers(1, 0, 0, 1, 1),  # One dialect, with one op.
        b"".join(locations),
        integers(len(sizes), 0, 0, len(sizes), *sizes),
        outer * (depth + 1) + integers(0),
    ]
    return b"ML\xefR\x01test\0" + b"".join(
        bytes([index]) + integers(len(section)) + section for index, section in enumerate(sections)
    )


FLOAT = "type: DT_FLOAT"
NEXT = node("x", "Placeholder", dtype=FLOAT) + node("n", "NextIteration", 'input: "x"', T=FLOAT)
LONG = "x" * 30000
ORIGIN = f'experimental_debug_info {{ original_node_names: "{LONG}" }}'
FULL_TYPE = f'experimental_type {{ s: "{LONG}" }}'
FILES: dict[str, str | bytes] = {
    "deep.pb": deep_binary(),
    "deep.pbtxt": node("n", "NoOp", "experimental_type {" + "args {" * DEPTH + "}" * DEPTH + "}"),
    "deep-attribute.mlir": "module attributes {tf.a = " + "[" * DEPTH + "]" * DEPTH + "} {}",
    "deep-region.mlir": '"a.b"() ({' * DEPTH + "}) : () -> ()" * DEPTH,
    "doubling.mlir": "#a0 = [1]\n"
    + "".join(f"#a{i + 1} = [#a{i}, #a{i}]\n" for i in range(60))
    + "module attributes {tf.a = #a60} {}",
    "shared-name.mlir": "func.func @main() {\n"
    + '"tf.NoOp"() : () -> () loc(#name)\n' * 10000
    + 'return }\n#name = loc("'
    + "n" * 100000
    + '")',
    "short-list.pbtxt": constant(10**12),
    "splat.mlir": flat_constant("dense<1.0>", "1000000x1000000"),
    "missing-resource.mlir": flat_constant("dense_resource<gone>", "4"),
    "truncated.pb": field(1, field(1, b"n") + field(2, b"NoOp"))[:-1],
    "negative-size.pbtxt": constant(-5),
    "next-as-data.pbtxt": NEXT + node("y", "Neg", 'input: "n"', T=FLOAT),
    "next-as-control.pbtxt": NEXT + node("y", "NoOp", 'input: "^n"'),
    "few-shapes.pbtxt": node("x", "Placeholder", dtype="type: DT_RESOURCE")
    + node(
        "y",
        "IteratorGetNext",
        'input: "x"',
        output_types="list { type: [DT_FLOAT, DT_INT32] }",
        output_shapes="list { shape {} }",
    ),
    "empty-entry.mlir": "func.func @main() attributes {tf.entry_function = {}} {\n"
    "tf_executor.graph { tf_executor.fetch }\nreturn }",
    "many-attributes.pbtxt": 'library { function { signature { name: "f" '
    + "".join(f'attr {{ name: "T{i}" type: "type" }}' for i in range(257))
    + "} } }",
    "many-namesakes.pbtxt": 'library { function { signature { name: "f" } '
    + "".join(f'node_def {{ name: "n{i}" op: "NoOp" }}' for i in range(5000))
    + "}"
    + 'function { signature { name: "f" } }' * 5000
    + "}",
    "high-rank.pbtxt": node(
        "x", "Placeholder", dtype=FLOAT, shape="shape {" + "dim {}" * 255 + "}"
    ),
    "long-shape.pbtxt": node(
        "x",
        "Placeholder",
        dtype=FLOAT,
        shape="shape { dim {}" + f"dim {{ size: {10**18} }}" * 253 + "}",
    ),
    "long-op.pbtxt": node("x", "A" * 70000),
    "long-origin.pbtxt": "".join(node(f"n{i}", "NoOp", ORIGIN) for i in range(1000)),
    "long-notes.pbtxt": "".join(node(f"n{i}", "NoOp", FULL_TYPE) for i in range(1000))
    + "library {"
    + "".join(f'function {{ signature {{ name: "f{i}" summary: "{LONG}" }} }}' for i in range(1500))
    + "}",
    "long-rest.pbtxt": node("n", "NoOp", **{f"_{i}": "func {}" for i in range(30000)}),
    "long-call.pbtxt": "".join(node(f"n{i}", "NoOp", _f=call(f"f{i}", 9000)) for i in range(8)),
    "loops.mlirbc": bytecode(calls=[(0, 0)]),
    "doubling.mlirbc": bytecode(calls=[(i + 1, i + 1) for i in range(60)]),
    "deep-location.mlirbc": bytecode(calls=[(i + 1, DEPTH) for i in range(DEPTH)]),
    "deep.mlirbc": bytecode(depth=DEPTH),
    "crashes.mlirbc": bytecode(1 << 60),
    "greedy.mlirbc": bytecode(1 << 31),
}

for name, content in FILES.items():
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
