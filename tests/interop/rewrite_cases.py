"""Cases for the sweep in which a node named "y" has an op that older releases lack, or that was
retired."""

from collections.abc import Callable
from dataclasses import dataclass, field

from harness import np, tf
from sweep_generator import Case as SweepCase
from tensorflow.python.framework import op_def_library, op_def_registry

random = np.random.default_rng(4)


def real(*shape, dtype=np.float32):
    return random.normal(size=shape).astype(dtype)


def positive(*shape):
    return np.abs(real(*shape)) + np.float32(0.5)


def wave(*shape):
    return (real(*shape) + 1j * real(*shape)).astype(np.complex64)


def definite(*batch):
    root = real(*batch, 3, 3)
    return root @ np.swapaxes(root, -1, -2) + np.eye(3, dtype=np.float32)


@dataclass
class Known:
    """An input that is a constant of the graph. Any other is fed, and has an unknown shape."""

    value: object


@dataclass
class Case:
    op: str
    inputs: list
    attrs: dict = field(default_factory=dict)
    outputs: int = 1
    producer: int = tf.version.GRAPH_DEF_VERSION
    expected: list | None = None  # For an op that the newest release cannot run on a CPU.
    read: Callable | None = None  # Makes the fetch, for an op whose effect is no plain tensor.

    def node_inputs(self, value, feeds):
        if isinstance(value, list):
            return [self.node_inputs(item, feeds) for item in value]
        if callable(value):
            return value()
        if isinstance(value, Known):
            return tf.constant(value.value)
        name = f"x{len(feeds)}"
        feeds[name] = value
        return tf.compat.v1.placeholder(tf.as_dtype(value.dtype), name=name)

    def build(self):
        """The GraphDef, its feeds and its fetches."""
        feeds = {} if self.inputs else {"y": real(2)}
        with tf.Graph().as_default() as graph:
            tf.import_graph_def(tf.compat.v1.GraphDef(versions={"producer": self.producer}))
            inputs = [self.node_inputs(value, feeds) for value in self.inputs]
            op = op_def_registry.get(self.op)
            arguments = dict(zip([arg.name for arg in op.input_arg], inputs, strict=True))
            inferred = {arg.type_attr for arg in op.input_arg}
            defaults = {attr.name for attr in op.attr if attr.HasField("default_value")} - inferred
            attrs = dict.fromkeys(defaults) | self.attrs
            op_def_library.apply_op(self.op, name="y", **arguments, **attrs)
            fetches = [f"y:{port}" for port in range(self.outputs)]
            if self.read:
                fetches = [self.read(graph.get_operation_by_name("y")).name]
        graph_def = graph.as_graph_def()
        graph_def.versions.producer = self.producer
        for function in self.functions():
            graph_def.library.function.append(function.function_def)
        return graph_def, feeds, fetches

    def functions(self):
        values = [*self.attrs.values(), *self.attrs.get("branches", [])]
        return [value for value in values if hasattr(value, "function_def")]


def function(body):
    return tf.function(body, autograph=False).get_concrete_function(tf.TensorSpec([], tf.float32))


def batch_norm(is_training, factor):
    attrs = {"is_training": is_training, "exponential_avg_factor": factor}
    inputs = [real(2, 3, 3, 4), real(4), real(4), real(4), positive(4)]
    return Case("FusedBatchNormV3", inputs, attrs, outputs=3 if is_training else 1)


def padded(op, inputs, **attrs):
    padding = {"padding": "EXPLICIT", "explicit_paddings": [0, 0, 1, 0, 1, 1, 0, 0]}
    return Case(op, inputs, {"strides": [1, 2, 2, 1], **padding, **attrs})


def einsum(equation, *operands):
    return Case("Einsum", [list(operands)], {"equation": equation})


def example(size, tags):
    feature = {"size": {"float_list": {"value": [size]}}, "tags": {"int64_list": {"value": tags}}}
    return tf.train.Example(features={"feature": feature}).SerializeToString()


def variable():
    handle = tf.raw_ops.VarHandleOp(dtype=tf.float32, shape=[2], shared_name="v", debug_name="v")
    with tf.control_dependencies([tf.raw_ops.AssignVariableOp(resource=handle, value=real(2))]):
        return tf.identity(handle)


def parse_example():
    examples, nothing = Known([example(1.5, [1, 2]), example(2.5, [3])]), Known(np.array([], "S"))
    inputs = [examples, nothing, Known(["tags"]), Known(["size", "age"]), nothing]
    attrs = {"num_sparse": 1, "sparse_types": [tf.int64], "dense_shapes": [[], []]}
    attrs |= {"ragged_value_types": [], "ragged_split_types": []}
    return Case("ParseExampleV2", [*inputs, [Known(0.0), Known(7.0)]], attrs, outputs=5)


def growing_list(index):
    def items():
        return tf.raw_ops.TensorListFromTensor(tensor=real(2, 3), element_shape=[3])

    def stack(y):
        return tf.raw_ops.TensorListStack(
            input_handle=y.outputs[0], element_shape=[3], element_dtype=tf.float32
        )

    inputs = [items, np.int32(index), real(3)]
    return Case("TensorListSetItem", inputs, {"resize_if_index_out_of_bounds": True}, read=stack)


def read_variable(y):
    with tf.control_dependencies([y]):
        return tf.raw_ops.ReadVariableOp(resource=y.inputs[0], dtype=tf.float32)


def newer_ops():
    double, negate = function(lambda x: x * 2), function(lambda x: -x)
    is_small, one = function(lambda x: x < 100), np.float32(1)
    edges = np.array([0, -0.0, 1, 2, np.inf, np.nan, -1], np.float32)
    mask, zero, unset = real(3) > 0, Known(0), Known(-1)
    words = Known(["aha", "baa"])
    gradient = [real(2, 3, 3, 4), real(2, 3, 3, 4), real(4), real(4), positive(4), real(0)]
    branches = {"Tout": [tf.float32], "output_shapes": [[]]}
    return [
        Case("AddV2", [real(2, 3), real(3)]),
        Case(
            "StatelessIf",
            [np.True_, [one]],
            {"then_branch": double, "else_branch": negate, **branches},
        ),
        Case(
            "StatelessWhile", [[one]], {"cond": is_small, "body": double, "parallel_iterations": 3}
        ),
        Case("StatelessCase", [np.int32(1), [one]], {"branches": [double, negate], **branches}),
        Case("CheckNumericsV2", [real(3)], {"message": "y"}),
        Case("EnsureShape", [real(3)], {"shape": [3]}),
        Case("QuantizeAndDequantizeV4", [real(9), -one, one], {"range_given": True, "num_bits": 4}),
        batch_norm(False, 0.01),
        batch_norm(True, 1.0),
        Case("FusedBatchNormGradV3", gradient, outputs=3),
        Case("BatchMatMulV3", [real(2, 3, 4), real(4, 5)], {"Tout": tf.float32}),
        Case("BatchMatMulV2", [real(2, 1, 4, 3), real(5, 4, 2)], {"adj_x": True, "grad_x": True}),
        Case("BatchMatMulV2", [Known(real(2, 3, 4)), Known(real(2, 4, 5))]),
        Case("SelectV2", [mask, real(3, 3), real(3, 1)]),
        Case("SelectV2", [Known(mask), Known(real(3, 3)), Known(real(3, 3))]),
        Case("SelectV2", [Known(mask), Known(real(3)), Known(real(3))]),
        Case("SelectV2", [Known(True), real(3), real(2, 1)]),
        einsum("abc,cde->abde", real(2, 3, 4), real(4, 5, 6)),
        einsum("aecd,abcd->acbe", real(2, 3, 4, 5), real(2, 6, 4, 5)),
        einsum("ab,cd->ca", real(2, 3), real(4, 5)),
        einsum("a,a->", real(3), real(3)),
        einsum("abc->ca", real(2, 3, 4)),
        einsum("aba,bb->bab", real(3, 2, 3), real(2, 2)),
        einsum("...ab,...bc->...ac", Known(real(5, 1, 2, 3)), Known(real(4, 3, 2))),
        padded("Conv2D", [real(1, 5, 5, 2), real(3, 3, 2, 4)]),
        padded("DepthwiseConv2dNative", [real(1, 5, 5, 2), real(3, 3, 2, 2)]),
        padded("MaxPool", [-positive(1, 5, 5, 2)], ksize=[1, 2, 2, 1]),
        *(
            case
            for version in ("V2", "V3")
            for case in (
                Case(f"MatrixDiag{version}", [real(2, 3), zero, unset, unset, Known(0.0)]),
                Case(f"MatrixDiagPart{version}", [real(2, 3, 4), zero, one]),
                Case(f"MatrixSetDiag{version}", [real(2, 3, 4), real(2, 3), zero]),
            )
        ),
        Case("LeakyRelu", [edges], {"alpha": 1.5}),
        Case("LeakyRelu", [real(5, dtype=np.float64)]),
        *(Case(op, [edges[:, None], edges]) for op in ("MulNoNan", "Xdivy", "Xlogy", "Xlog1py")),
        Case("DivNoNan", [edges[:, None], edges]),
        Case("TruncateDiv", [np.float32([[-7], [-0.5], [7]]), np.float32([2, -3.5])]),
        Case("DenseBincount", [Known([1, 9, 1, 0]), Known(3), real(4)]),
        *(growing_list(index) for index in (0, 4)),
        Case("StaticRegexFullMatch", [words], {"pattern": "a.*"}),
        Case(
            "StaticRegexReplace", [words], {"pattern": "a", "rewrite": "o", "replace_global": False}
        ),
        Case("DisableCopyOnRead", [variable], read=read_variable),
        parse_example(),
    ]


def retired_ops():
    def old(op, *inputs, outputs=1, **attrs):
        return Case(op, list(inputs), attrs, outputs, producer=1)

    def normalization(scaled):
        inputs = real(1, 2, 2, 3), real(3), positive(3), real(3), real(3)
        attrs = {"variance_epsilon": 0.01, "scale_after_normalization": scaled}
        return old("BatchNormWithGlobalNormalization", *inputs, **attrs)

    def fourier(way, rank):
        x = wave(2, 2, 4, 4)
        y = (np.fft.fftn if way == "FFT" else np.fft.ifftn)(x, axes=range(-rank, 0))
        op = f"Batch{way}{rank}D".removesuffix("1D")
        return Case(op, [x], producer=1, expected=[y.astype(np.complex64)])

    scores = np.float32([[3, 9, 1, 7, 5]])
    best = [np.float32([[9, 7, 5]]), np.int32([[1, 3, 4]])]
    volumes = real(1, 3, 3, 3, 2), real(2, 2, 2, 2, 3), real(1, 2, 2, 2, 3)
    window = {"strides": [1] * 5, "padding": "VALID"}
    return [
        old("Inv", real(3)),
        old("PlaceholderV2", dtype=tf.float32, shape=[2]),
        old("InvGrad", real(3), real(3)),
        old("BatchCholesky", definite(2)),
        old("BatchCholeskyGrad", np.linalg.cholesky(definite(2)), real(2, 3, 3)),
        old("BatchMatrixBandPart", real(2, 3, 3), np.int64(1), np.int64(0)),
        old("BatchMatrixDeterminant", definite(2)),
        old("BatchMatrixDiag", real(2, 3)),
        old("BatchMatrixDiagPart", real(2, 3, 3)),
        old("BatchMatrixInverse", definite(2), adjoint=True),
        old("BatchMatrixSetDiag", real(2, 3, 3), real(2, 3)),
        old("BatchMatrixSolve", definite(2), real(2, 3, 1)),
        old("BatchMatrixSolveLs", definite(2), real(2, 3, 1), np.float64(0.1)),
        old("BatchMatrixTriangularSolve", definite(2), real(2, 3, 1), lower=False),
        old("BatchSelfAdjointEigV2", definite(2), outputs=2),
        old("BatchSvd", real(2, 3, 2), outputs=3),
        *(fourier(way, rank) for way in ("FFT", "IFFT") for rank in (1, 2, 3)),
        old("SelfAdjointEig", definite()),
        old("BatchSelfAdjointEig", definite(2)),
        normalization(True),
        normalization(False),
        Case("TopK", [scores], {"k": 3}, 2, producer=1, expected=best),
        old("Conv3DBackpropInput", *volumes, **window),
        old("Conv3DBackpropFilter", *volumes, **window),
        old("QuantizeAndDequantize", real(9), range_given=True, input_min=-1.0, input_max=1.0),
        old("AudioSummary", Known("tag"), real(1, 8) / 4, sample_rate=8000.0),
        old("RandomPoisson", Known([4]), positive(2), seed=1, seed2=2),
    ]


def rewrite_cases():
    for index, case in enumerate(newer_ops() + retired_ops()):
        yield SweepCase(case.op, f"{case.op} rewrite {index}", *case.build(), case.expected)
