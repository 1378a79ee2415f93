"""The benchmark's graphs. Each has the input x and the output y, and a family of them is a function
that takes about the number of nodes."""

import math
import random
from collections.abc import Callable, Sequence

import protobuf as pb

FLOAT, INT32, BOOL = pb.of_type(pb.FLOAT), pb.of_type(pb.INT32), pb.of_type(pb.BOOL)
CHANNELS = 8


class Graph:
    def __init__(self, channels: int = CHANNELS) -> None:
        self.channels = channels
        self.nodes: list[bytes] = []
        self.functions: list[bytes] = []
        self.outputs: list[str] = []  # Beside y. A SavedModel has a signature for each.
        self.random = random.Random(0)
        self.add("x", "Placeholder", dtype=FLOAT, shape=pb.of_shape(-1, 8, 8, channels))

    def add(self, name: str, op: str, *inputs: str, **attrs: bytes) -> str:
        """With no attributes, the op is of floats."""
        self.nodes.append(pb.node(name, op, inputs, **(attrs or {"T": FLOAT})))
        return name

    def add_ints(self, name: str, sizes: Sequence[int], *numbers: int, after: str = "") -> str:
        controls = [f"^{after}"] if after else []
        return self.add(
            name, "Const", *controls, dtype=INT32, value=pb.of_int_tensor(sizes, *numbers)
        )

    def add_weights(self, name: str, *sizes: int) -> str:
        value = pb.of_tensor(pb.FLOAT, sizes, self.random_floats(sizes))
        return self.add(name, "Const", dtype=FLOAT, value=value)

    def add_function(self, name: str, nodes: list[bytes], result: str) -> bytes:
        """Of one float tensor x. Gives the attribute that names it."""
        x, y = (pb.field(1, argument) + pb.field(3, pb.FLOAT) for argument in "xy")
        signature = pb.field(1, name) + pb.field(2, x) + pb.field(3, y)
        body = pb.field(3, *nodes) + pb.field(4, pb.entry("y", result))
        self.functions.append(pb.field(1, signature) + body)
        return pb.of_function(name)

    def random_floats(self, sizes: Sequence[int]) -> bytes:
        count = math.prod(sizes)
        content = bytearray(self.random.randbytes(4 * count))
        content[3::4] = b"\x3d" * count  # Small and positive, and no NaN.
        return bytes(content)

    def encode(self) -> bytes:
        library = pb.field(2, pb.field(1, *self.functions))
        return pb.field(1, *self.nodes) + library + pb.field(4, pb.field(1, 2129))


def network(graph: Graph, size: int) -> None:
    """Residual blocks of a convolution and a batch norm."""
    x, channels = "x", graph.channels
    convolution = {"T": FLOAT, "strides": pb.of_ints(1, 1, 1, 1), "padding": pb.of_string("SAME")}
    inference = {"T": FLOAT, "U": FLOAT, "is_training": pb.of_bool(False)}
    for i in range(size // 10):
        scope = f"stage_{i // 20}/block_{i}"
        kernel = graph.add_weights(f"{scope}/kernel", 3, 3, channels, channels)
        y = graph.add(f"{scope}/Conv2D", "Conv2D", x, kernel, **convolution)
        parts = ("gamma", "beta", "mean", "variance")
        vectors = [graph.add_weights(f"{scope}/norm/{part}", channels) for part in parts]
        y = graph.add(f"{scope}/norm", "FusedBatchNormV3", y, *vectors, **inference)
        y = graph.add(f"{scope}/Relu", "Relu", y)
        y = graph.add(f"{scope}/add", "AddV2", y, x)
        x = graph.add(scope, "Identity", y)
    graph.add("y", "Identity", x)


def chain(graph: Graph, size: int) -> None:
    """Listed last node first, which is the worst order for a search."""
    x = "x"
    for i in range(size):
        x = graph.add(f"n{i}", ("Tanh", "Identity", "Neg")[i % 3], x)
    graph.add("y", "Identity", x)
    graph.nodes.reverse()


def wide(graph: Graph, size: int) -> None:
    """One node reads all the others, and waits for them too."""
    terms = [
        graph.add(f"n{i}", "Mul", "x", graph.add_weights(f"w{i}", graph.channels))
        for i in range(size // 2)
    ]
    controls = [f"^{term}" for term in terms]
    graph.add("y", "AddN", *terms, *controls, N=pb.of_int(len(terms)), T=FLOAT)


def add_layer_function(graph: Graph, name: str) -> bytes:
    scale = pb.of_tensor(pb.FLOAT, [graph.channels], graph.random_floats([graph.channels]))
    nodes = [
        pb.node("scale", "Const", [], dtype=FLOAT, value=scale),
        pb.node("mul", "Mul", ["x", "scale:output:0"], T=FLOAT),
        pb.node("Tanh", "Tanh", ["mul:z:0"], T=FLOAT),
        pb.node("add", "AddV2", ["Tanh:y:0", "x"], T=FLOAT),
    ]
    return graph.add_function(name, nodes, "add:z:0")


def functions(graph: Graph, size: int) -> None:
    """Calls and conditionals of TensorFlow 2, each with functions of its own."""
    x, p = "x", graph.add("p", "Placeholder", dtype=BOOL, shape=pb.of_shape())
    types = {"Tin": pb.of_types(pb.FLOAT), "Tout": pb.of_types(pb.FLOAT)}
    for i in range(size // 14):
        f, yes, no = (add_layer_function(graph, f"{name}_{i}") for name in ("f", "yes", "no"))
        x = graph.add(f"call_{i}", "PartitionedCall", x, f=f, **types)
        branches = {"then_branch": yes, "else_branch": no}
        x = graph.add(f"cond_{i}", "StatelessIf", p, x, Tcond=BOOL, **branches, **types)
    graph.add("y", "Identity", x)


def conditionals(graph: Graph, size: int) -> None:
    """Those of TensorFlow 1, one after another."""
    x, p = "x", graph.add("p", "Placeholder", dtype=BOOL, shape=pb.of_shape())
    for i in range(size // 4):
        switch = graph.add(f"cond_{i}/Switch", "Switch", x, p)
        no = graph.add(f"cond_{i}/Neg", "Neg", switch)
        yes = graph.add(f"cond_{i}/Tanh", "Tanh", f"{switch}:1")
        x = graph.add(f"cond_{i}/Merge", "Merge", no, yes, N=pb.of_int(2), T=FLOAT)
    graph.add("y", "Identity", x)


def add_loop(graph: Graph, scope: str, x: str) -> str:
    """for i in range(3): x = tanh(x)"""
    starts = {"i": (graph.add_ints(f"{scope}/zero", [], 0), INT32), "x": (x, FLOAT)}
    for name, (start, dtype) in starts.items():
        at = f"{scope}/{name}"
        graph.add(f"{at}/Enter", "Enter", start, T=dtype, frame_name=pb.of_string(scope))
        graph.add(f"{at}/Merge", "Merge", f"{at}/Enter", f"{at}/Next", N=pb.of_int(2), T=dtype)
        graph.add(f"{at}/Switch", "Switch", f"{at}/Merge", f"{scope}/LoopCond", T=dtype)
        graph.add(f"{at}/Identity", "Identity", f"{at}/Switch:1", T=dtype)
        graph.add(f"{at}/Next", "NextIteration", f"{at}/step", T=dtype)
        graph.add(f"{at}/Exit", "Exit", f"{at}/Switch", T=dtype)
    limit = graph.add_ints(f"{scope}/limit", [], 3, after=f"{scope}/i/Merge")
    less = graph.add(f"{scope}/Less", "Less", f"{scope}/i/Merge", limit, T=INT32)
    graph.nodes.append(pb.node(f"{scope}/LoopCond", "LoopCond", [less]))
    one = graph.add_ints(f"{scope}/one", [], 1, after=f"{scope}/i/Identity")
    graph.add(f"{scope}/i/step", "AddV2", f"{scope}/i/Identity", one, T=INT32)
    graph.add(f"{scope}/x/step", "Tanh", f"{scope}/x/Identity")
    return f"{scope}/x/Exit"


def loops(graph: Graph, size: int) -> None:
    """Those of TensorFlow 1, one after another."""
    x = "x"
    for i in range(size // 19):
        x = add_loop(graph, f"while_{i}", x)
    graph.add("y", "Identity", x)


def signatures(graph: Graph, size: int) -> None:
    """Small heads on one input, each with its own weights."""
    for i in range(size // 5):
        bias = graph.add_weights(f"head_{i}/bias", graph.channels)
        graph.outputs.append(graph.add(f"head_{i}", "BiasAdd", "x", bias))
    graph.add("y", "Identity", graph.outputs[0])


Family = Callable[[Graph, int], None]
GRAPH_FAMILIES: list[Family] = [network, chain, wide, functions, conditionals, loops]
MODEL_FAMILIES: list[Family] = [network, signatures]
