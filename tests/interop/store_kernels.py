"""Stores TensorFlow's answers for single ops on seeded edge inputs, for tests/unit/fold_test.c.

The result is a graph with a node for each case, whose inputs are Consts. Its attribute `_expected`
lists its outputs, and is missing if TensorFlow fails. `_edges` marks an elementwise case that is
to be tried one element at a time, since the evaluator may decline some.
"""

import gzip
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import np, tf
from tensorflow.python.framework import dtypes

v1 = tf.compat.v1
Case = tuple[str, dict[str, Any]]  # An op, and its arguments: arrays are inputs.
chance = np.random.default_rng(19)

FLOATS = [np.float32, np.float64, np.float16, tf.bfloat16.as_numpy_dtype]
SIGNED = [np.int8, np.int16, np.int32, np.int64]
INTEGERS = [*SIGNED, np.uint8, np.uint16, np.uint32, np.uint64]
COMPLEX = [np.complex64, np.complex128]
NUMBERS = [*FLOATS, *INTEGERS, *COMPLEX, np.bool_]
FLOAT8 = [dtypes.float8_e5m2.as_numpy_dtype, dtypes.float8_e4m3fn.as_numpy_dtype]

UNARY = """Abs Neg Sign Square Reciprocal Invert LogicalNot Floor Ceil Rint Round Sqrt Rsqrt Exp
    Expm1 Log Log1p Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Erf Erfc IsNan
    IsInf IsFinite ZerosLike OnesLike"""
BINARY = """AddV2 Sub Mul Div RealDiv TruncateDiv FloorDiv Mod TruncateMod FloorMod Pow Atan2
    Maximum Minimum BitwiseAnd BitwiseOr BitwiseXor LeftShift RightShift LogicalAnd LogicalOr
    Equal NotEqual Less LessEqual Greater GreaterEqual"""


def edges(dtype: Any) -> Any:
    if dtype in INTEGERS:
        limits = np.iinfo(dtype)
        near = [0, 1, 2, 7, 33, limits.max, *([-1, -7, limits.min] if limits.min else [])]
        return np.array(near, dtype)
    if dtype in COMPLEX:
        return np.array([0, 1, -2.5j, 3 - 4j, complex(np.inf, 1)], dtype)
    tiny = 1e-310 if dtype == np.float64 else 1e-7 if dtype == np.float16 else 1e-40
    near = [0.0, -0.0, 1, -1, 0.1, -0.4, 2.5, -3.5, 7, 300, tiny, np.inf, -np.inf, np.nan]
    return np.array(near if dtype != np.bool_ else [0, 1]).astype(dtype)


def some(*shape: int, dtype: Any = np.float32) -> Any:
    values = chance.integers(1, 9, shape) * chance.choice(
        [-1, 1] if dtype in SIGNED else [1], shape
    )
    if dtype in COMPLEX:
        values = values + 1j * chance.integers(-3, 4, shape)
    return np.asarray(values > 4 if dtype == np.bool_ else values).astype(dtype)


def ints(*values: Any) -> Any:
    return np.array(values, np.int32)


def scalar(value: Any, dtype: Any = np.int32) -> Any:
    return np.array(value, dtype)


def edge_cases() -> Iterator[Case]:
    for op, dtype in itertools.product(UNARY.split(), NUMBERS):
        yield op, {"x": edges(dtype)}
    for op, dtype in itertools.product(BINARY.split(), NUMBERS):
        x, y = (each.ravel() for each in np.meshgrid(edges(dtype), edges(dtype)))
        if dtype in INTEGERS:  # One element that fails would fail them all, or crash TensorFlow.
            fine = (y != 0) & ((y != -1) | (x != np.iinfo(dtype).min))
            fine = fine if "Div" in op or "Mod" in op else y >= 0 if op == "Pow" else y == y
            x, y = x[fine], y[fine]
        yield op, {"x": x, "y": y}
    for source, target in itertools.product(NUMBERS + FLOAT8, repeat=2):
        yield "Cast", {"x": edges(source), "DstT": tf.as_dtype(target)}
    halfway = np.float64([2049, 2051, 2049.00001, 65519, 65520, 17, 19, 464, 465, 3e-8, 1e39])
    for target in FLOATS + FLOAT8:
        yield "Cast", {"x": halfway, "DstT": tf.as_dtype(target)}
        yield "Cast", {"x": np.int64([2**53 + 2**29 + 1, 2**24 + 1]), "DstT": tf.as_dtype(target)}


def arithmetic_cases() -> Iterator[Case]:
    for dtype in NUMBERS:
        x = some(2, 3, 4, dtype=dtype)
        yield "AddV2", {"x": some(3, 1, dtype=dtype), "y": some(2, 1, 2, dtype=dtype)}
        yield "Mul", {"x": some(0, 1, dtype=dtype), "y": some(2, dtype=dtype)}
        yield "SelectV2", {"condition": some(3, 1, dtype=np.bool_), "t": x, "e": x[0, 0, 0]}
        yield "Bitcast", {"input": x, "type": tf.uint8}
        yield "MatMul", {"a": x[0], "b": x[1], "transpose_b": True}
        for op in ("Sum", "Prod", "Max", "Min", "All", "Any"):
            yield op, {"input": x[:, :2, :1] if op == "Prod" else x, "axis": ints(0, -1)}
            yield op, {"input": x[:, :0], "axis": scalar(1), "keep_dims": True}
        for op, flag in itertools.product(("Cumsum", "Cumprod"), (False, True)):
            yield op, {"x": x[:, :2], "axis": scalar(1), "exclusive": flag, "reverse": flag}
        for op in ("ArgMax", "ArgMin"):
            yield op, {"input": x, "dimension": scalar(-2)}
    for dtype in COMPLEX:
        x, part = some(2, 3, dtype=dtype), tf.as_dtype(dtype).real_dtype
        yield from ((op, {"input": x, "Tout": part}) for op in ("Real", "Imag"))
        yield "ComplexAbs", {"x": x, "Tout": part}
        yield "Conj", {"input": x}
        yield "Complex", {"real": x.real, "imag": x.imag[0], "Tout": tf.as_dtype(dtype)}
        yield "BatchMatMulV2", {"x": x[None], "y": some(2, 1, 2, 2, dtype=dtype), "adj_x": True}
    for op in ("Sum", "Max", "Min", "Prod"):
        yield (
            op,
            {"input": np.float32([[-0.0, -0.0], [np.nan, 1], [np.inf, -np.inf]]), "axis": ints(1)},
        )
        yield op, {"input": np.float32([[-0.0], [2]]), "axis": ints(1)}
        yield op, {"input": some(2, 2), "axis": ints(1, 1)}
    yield from ((op, {"x": ints(1, 2), "y": ints(1, 0)}) for op in ("Div", "FloorDiv", "FloorMod"))
    yield "Pow", {"x": ints(2), "y": ints(-1)}
    yield "AddV2", {"x": some(2), "y": some(3)}
    yield "ArgMax", {"input": some(2, 0), "dimension": scalar(1)}
    yield "Select", {"condition": np.array([True, False]), "x": some(2, 3), "y": some(2, 3)}
    yield "MatMul", {"a": some(2, 0), "b": some(0, 3)}
    yield "MatMul", {"a": some(3, 2), "b": some(3, 4), "transpose_a": True}
    yield "BatchMatMulV2", {"x": some(2, 1, 2, 3), "y": some(3, 4, 3), "adj_y": True}
    for given in ((0, 10, 3), (5, -5, -2), (1, 1, 1), (3, 0, 1), (0, 1, 0), (0.1, 3, 0.1)):
        for dtype in (np.int32, np.int64, np.float32, np.float64):
            yield (
                "Range",
                dict(zip(("start", "limit", "delta"), map(np.asarray, dtype(given)), strict=True)),
            )


def strided_slices() -> Iterator[Case]:
    masks = ("begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask")
    for _ in range(150):
        count = chance.integers(1, 4)
        arguments = {name: ints(*chance.integers(-4, 5, count)) for name in ("begin", "end")}
        arguments["strides"] = ints(*chance.choice([1, 1, 1, 2, -1, -2], count))
        arguments |= {m: int(chance.integers(2**count) & chance.integers(2**count)) for m in masks}
        yield "StridedSlice", {"input": np.arange(24, dtype=np.int16).reshape(2, 3, 4), **arguments}


def moving_cases(x: Any) -> Iterator[Case]:
    """`x` has the shape [2, 3, n]."""
    for sizes in (ints(-1, 3), ints(5), ints(-2, 3), ints(-1, -1)):
        yield "Reshape", {"tensor": x, "shape": sizes}
    for axis in (0, -1, 1, 4):
        yield "ExpandDims", {"input": x, "axis": scalar(axis)}
        yield "Pack", {"values": [x, x[::-1]], "axis": axis}
        yield "Unpack", {"value": x, "num": 3, "axis": axis}
        yield "ConcatV2", {"values": [x, x[:, ::-1], x], "axis": scalar(axis)}
        yield "Concat", {"concat_dim": scalar(axis), "values": [x[:, :1], x]}
        yield "Split", {"axis": scalar(axis), "value": x, "num_split": 2}
        yield (
            "SplitV",
            {"value": x, "size_splits": ints(1, -1), "axis": scalar(axis), "num_split": 2},
        )
        yield "GatherV2", {"params": x, "indices": ints([1, 0], [1, 1]), "axis": scalar(axis)}
    yield "GatherV2", {"params": x, "indices": ints([2], [0]), "axis": scalar(1), "batch_dims": 1}
    yield "GatherV2", {"params": x, "indices": ints([2], [0]), "axis": scalar(2), "batch_dims": 1}
    for index in (1, 2, -1, 4) if x.size else (1,):  # These ops check nothing for an empty tensor.
        yield "Gather", {"params": x, "indices": scalar(index)}
        yield "ReverseV2", {"tensor": x, "axis": ints(0, index)}
    yield "ReverseV2", {"tensor": some(2), "axis": ints(0, -1)}
    yield from (("GatherNd", {"params": x, "indices": ints([1, i], [0, 0])}) for i in (2, 3))
    yield from (("Squeeze", {"input": x[:1], "axis": axes}) for axes in ([], [0], [1]))
    for order in (ints(2, 0, 1), ints(0, 0, 1)):
        yield "Transpose", {"x": x, "perm": order}
    yield from (("Tile", {"input": x, "multiples": ints(2, 1, n)}) for n in (2, 0, -1))
    yield from (("BroadcastTo", {"input": x[:, :1, :1], "shape": ints(2, n, 3, 2)}) for n in (2, 3))
    for begin, size in ((1, -1), (3, 0), (2, 2), (-1, 1)):
        yield "Slice", {"input": x, "begin": ints(1, begin, 0), "size": ints(1, size, -1)}
    for amount in (2, 3, 4, -1):
        padded = {"input": x, "paddings": ints([1, 0], [amount, 2], [0, 0])}
        yield "Pad", padded
        yield "PadV2", {**padded, "constant_values": np.ones((), x.dtype)}
        yield from (("MirrorPad", {**padded, "mode": mode}) for mode in ("REFLECT", "SYMMETRIC"))
    yield from ((op, {"input": x}) for op in ("Shape", "Size", "Rank"))
    yield "ShapeN", {"input": [x, x[0]], "out_type": tf.int64}
    yield "DynamicStitch", {"indices": [ints(2, 0), scalar(1)], "data": [x, x[1]]}


def size_cases() -> Iterator[Case]:
    yield from (("Fill", {"dims": ints(2, n), "value": some()}) for n in (3, 0, -1))
    for op in ("BroadcastArgs", "BroadcastGradientArgs"):
        for a, b in (
            ((2, 1, 3), (4, 1)),
            ((1, 2), (1, 2)),
            ((1, 2), (2,)),
            ((2,), (3,)),
            ((), (0,)),
        ):
            yield op, {"s0": ints(*a), "s1": ints(*b)}
    for size in (2, 3):
        yield "ConcatOffset", {"concat_dim": scalar(1), "shape": [ints(2, 3), ints(size, 5)]}
        yield "InvertPermutation", {"x": ints(size, 0, 1)}
        yield (
            "DynamicPartition",
            {"data": some(3), "partitions": ints(2, 0, 2), "num_partitions": size},
        )
    yield "ListDiff", {"x": ints(4, 1, 4, 2), "y": ints(1, 9)}


def composite_cases() -> Iterator[Case]:
    """These have no kernel, and are folded by way of their decompositions."""
    x = some(2, 3) - 4.5
    for op in ("Softmax", "LogSoftmax"):
        yield op, {"logits": x}
    yield from (("BiasAdd", {"value": x, "bias": some(size)}) for size in (3, 1))
    yield "Mean", {"input": some(2, 3, dtype=np.int32), "axis": ints(1)}
    yield "AddN", {"inputs": [x, x * 3, -x]}
    yield "Einsum", {"inputs": [x, some(3, 4)], "equation": "ij,jk->ki"}
    yield (
        "OneHot",
        {"indices": ints(1, 5), "depth": scalar(3), "on_value": x[0, 0], "off_value": x[1, 1]},
    )
    yield "LinSpace", {"start": x[0, 0], "stop": np.float32(9), "num": scalar(5)}
    yield "FakeQuantWithMinMaxArgs", {"inputs": x, "min": -2.0, "max": 3.0}
    yield "SpaceToDepth", {"input": some(1, 2, 4, 3), "block_size": 2}


def composite_edge_cases() -> Iterator[Case]:
    for x in edges(np.float32):
        for op in ("Relu", "Relu6", "LeakyRelu", "Elu", "Selu", "Softplus", "Softsign"):
            yield op, {"features": x}
        yield "Sigmoid", {"x": x}
        for op, y in itertools.product(("DivNoNan", "MulNoNan", "Xlogy", "Xdivy"), (0, -2, np.inf)):
            yield op, {"x": x, "y": np.float32(y)}


def is_input(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, np.ndarray | np.generic)


def add_case(graph_def: Any, case: Case, is_edges: bool) -> None:
    """Leaves out an op that has no kernel for the types."""
    feeds: dict[Any, Any] = {}

    def hidden(value: Any) -> Any:  # From shape inference, so that it is the kernel that fails.
        placeholder = v1.placeholder(tf.as_dtype(value.dtype))
        feeds[placeholder] = value
        return placeholder

    config = v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Graph().as_default() as graph, v1.Session(config=config) as session:
        given = {
            k: tf.nest.map_structure(hidden, v) if is_input(v) else v for k, v in case[1].items()
        }
        try:
            getattr(tf.raw_ops, case[0])(**given)
        except TypeError:
            return
        op = graph.get_operations()[-1]
        try:
            expected = session.run(op.outputs, feeds)
        except tf.errors.OpError as error:
            if "No OpKernel" in error.message or isinstance(error, tf.errors.UnimplementedError):
                return
            expected = None
    node = graph_def.node.add()
    node.CopyFrom(op.node_def)
    node.name = f"{op.type}_{len(graph_def.node)}"
    node.input[:] = [f"{node.name}/{index}" for index in range(len(op.inputs))]
    for name, tensor in zip(node.input, op.inputs, strict=True):
        constant = graph_def.node.add(name=name, op="Const")
        constant.attr["dtype"].type = tensor.dtype.as_datatype_enum
        constant.attr["value"].tensor.CopyFrom(tensor_proto(feeds[tensor]))
    if expected is not None:
        node.attr["_expected"].list.tensor.extend(map(tensor_proto, expected))
    if is_edges:
        node.attr["_edges"].b = True


def tensor_proto(value: Any) -> Any:
    array = np.asarray(value)
    proto = tf.make_tensor_proto(0)
    proto.Clear()
    proto.dtype = tf.as_dtype(array.dtype).as_datatype_enum
    proto.tensor_shape.CopyFrom(tf.TensorShape(array.shape).as_proto())
    proto.tensor_content = array.tobytes()
    return proto


def store(path: Path) -> None:
    graph_def = v1.GraphDef(versions={"producer": tf.version.GRAPH_DEF_VERSION})
    for case in itertools.chain(edge_cases(), composite_edge_cases()):
        add_case(graph_def, case, is_edges=True)
    moved = (some(2, 3, 4), some(2, 3, 0), some(2, 3, 3, dtype=np.complex128))
    for case in itertools.chain(
        arithmetic_cases(),
        strided_slices(),
        *map(moving_cases, moved),
        size_cases(),
        composite_cases(),
    ):
        add_case(graph_def, case, is_edges=False)
    path.write_bytes(gzip.compress(graph_def.SerializeToString(deterministic=True), mtime=0))


if __name__ == "__main__":
    store(Path(sys.argv[1]))
