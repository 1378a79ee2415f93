"""The benchmark's graphs, written straight in protobuf's binary format so as to need nothing.

Each has the input x and the output y.
"""

import random
from collections.abc import Callable, Iterator

FLOAT, BOOL = 1, 10


def varint(number: int) -> bytes:
    number &= (1 << 64) - 1
    digits = bytearray()
    while number > 0x7F:
        digits.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*digits, number])


def field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    payload = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(payload)) + payload


def attr(key: str, kind: int, value: int | bytes) -> bytes:
    return field(5, field(1, key) + field(2, field(kind, value)))


def shape(*sizes: int) -> bytes:
    return b"".join(field(2, field(1, size)) for size in sizes)


OF_FLOAT = attr("T", 6, FLOAT)
VERSIONS = field(4, field(1, 2129))


def node(name: str, op: str, inputs: list[str], attrs: bytes = OF_FLOAT) -> bytes:
    return field(1, name) + field(2, op) + b"".join(field(3, i) for i in inputs) + attrs


def placeholder(width: int) -> bytes:
    return node(
        "x", "Placeholder", [], attr("dtype", 6, FLOAT) + attr("shape", 7, shape(-1, width))
    )


def result(source: str) -> bytes:
    return field(1, node("y", "Identity", [source]))


def kernel_bytes(side: int, source: random.Random) -> bytes:
    content = bytearray(source.randbytes(4 * side * side))
    content[3::4] = b"\x3d" * (side * side)  # Small positive floats, and no NaN.
    return bytes(content)


def weights(name: str, side: int, source: random.Random) -> bytes:
    tensor = field(1, FLOAT) + field(2, shape(side, side)) + field(4, kernel_bytes(side, source))
    return node(name, "Const", [], attr("dtype", 6, FLOAT) + attr("value", 8, tensor))


def layer(scope: str, x: str, kernel: bytes, in_function: bool) -> list[bytes]:
    """Five nodes, of which the last is named `scope`."""

    def output(name: str, argument: str) -> str:
        return f"{scope}/{name}:{argument}:0" if in_function else f"{scope}/{name}"

    return [
        kernel,
        node(f"{scope}/MatMul", "MatMul", [x, output("kernel", "output")]),
        node(f"{scope}/Relu", "Relu", [output("MatMul", "product")]),
        node(f"{scope}/Tanh", "Tanh", [output("Relu", "activations")]),
        node(scope, "AddV2", [output("Tanh", "y"), x]),
    ]


def layers(
    count: int, side: int, make_kernel: Callable[[str, int, random.Random], bytes] = weights
) -> Iterator[bytes]:
    source, x = random.Random(0), "x"
    yield field(1, placeholder(side))
    for i in range(count):
        scope = f"block_{i // 100}/layer_{i}"
        kernel = make_kernel(f"{scope}/kernel", side, source)
        yield from (field(1, made) for made in layer(scope, x, kernel, False))
        x = scope
    yield result(x)


def shuffled(count: int) -> Iterator[bytes]:
    """No node is near its inputs, which is the worst order for the processor's caches."""
    nodes = list(layers(*LAYERS["nodes"](count)))
    random.Random(0).shuffle(nodes)
    yield from nodes


def chain(count: int) -> Iterator[bytes]:
    """Listed last node first, which is the worst order for a search."""
    yield result(f"n{count - 1}")
    for i in reversed(range(count)):
        yield field(1, node(f"n{i}", "Neg", [f"n{i - 1}" if i else "x"]))
    yield field(1, placeholder(8))


def wide(count: int) -> Iterator[bytes]:
    names = [f"n{i}" for i in range(count)]
    yield field(1, placeholder(8))
    yield from (field(1, node(name, "Neg", ["x"])) for name in names)
    inputs = names + [f"^{name}" for name in names]
    yield field(1, node("y", "AddN", inputs, attr("N", 3, count) + OF_FLOAT))


def functions(count: int) -> Iterator[bytes]:
    source, library = random.Random(0), []
    yield field(1, placeholder(8))
    for i in range(count):
        yield field(1, node(f"call{i}", f"f{i}", [f"call{i - 1}" if i else "x"], b""))
        arguments = [field(n, field(1, name) + field(3, FLOAT)) for n, name in [(2, "x"), (3, "y")]]
        parts = [field(1, field(1, f"f{i}") + b"".join(arguments))]
        kernel = weights("layer/kernel", 8, source)
        parts += [field(3, made) for made in layer("layer", "x", kernel, True)]
        parts.append(field(4, field(1, "y") + field(2, "layer:z:0")))
        library.append(field(1, b"".join(parts)))
    yield result(f"call{count - 1}")
    yield field(2, b"".join(library))


def branches(count: int) -> Iterator[bytes]:
    """Conditionals of TensorFlow 1, one after another."""
    yield field(1, placeholder(8))
    yield field(1, node("p", "Placeholder", [], attr("dtype", 6, BOOL) + attr("shape", 7, shape())))
    x = "x"
    for i in range(count):
        scope = f"cond_{i}"
        sides = [f"{scope}/else", f"{scope}/then"]
        yield field(1, node(f"{scope}/Switch", "Switch", [x, "p"]))
        yield field(1, node(sides[0], "Neg", [f"{scope}/Switch"]))
        yield field(1, node(sides[1], "Tanh", [f"{scope}/Switch:1"]))
        yield field(1, node(scope, "Merge", sides, attr("N", 3, 2) + OF_FLOAT))
        x = scope
    yield result(x)


def clashing(count: int) -> Iterator[bytes]:
    """Names that all become one when they are made legal."""
    symbols, x = str.maketrans("0123456789", "!#$%&()*+;"), "x"
    yield field(1, placeholder(8))
    for i in range(count):
        name = "n" + f"{i:07}".translate(symbols)
        yield field(1, node(name, "Neg", [x]))
        x = name
    yield result(x)


# The number of layers and the side of their kernels, for a size.
LAYERS: dict[str, Callable[[int], tuple[int, int]]] = {
    "nodes": lambda count: (count // 5, 8),
    "megabytes": lambda size: (size // 2, 707),
}

# Each family has a maker, and its sizes, each ten times the last.
FAMILIES: dict[str, tuple[Callable[[int], Iterator[bytes]], list[int]]] = {
    "nodes": (lambda count: layers(*LAYERS["nodes"](count)), [10_000, 100_000, 1_000_000]),
    "megabytes": (lambda size: layers(*LAYERS["megabytes"](size)), [10, 100, 1000]),
    "shuffled": (shuffled, [10_000, 100_000, 1_000_000]),
    "chain": (chain, [10_000, 100_000, 1_000_000]),
    "inputs": (wide, [10_000, 100_000]),
    "functions": (functions, [1_000, 10_000]),
    "branches": (branches, [1_000, 10_000]),
    "clashes": (clashing, [10_000, 100_000]),
}
