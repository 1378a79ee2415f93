"""The ops that the sweep tries one at a time, each with a few examples."""

import io
import struct

from harness import np, tf
from sweep_generator import Example as Use
from sweep_generator import Random, Subject

SUBJECTS = []
ALL_EDGES = ("ties", "infinite", "nan", "extreme")
# TensorFlow does not say where NaN stands in an order, nor which of two equal values is chosen.
ORDERED = ("ties", "infinite")
FINITE = ("ties",)
ONES = [1, 1, 1, 1]


def sweep(ops, *examples, **options):
    for op in ops.split():
        first = sum(len(each.examples) for each in SUBJECTS if each.op == op)
        SUBJECTS.append(Subject(op, examples, first=first, **options))


def x(*shape):
    return Random(shape)


def positive(*shape):
    return Random(shape, 0.5, 3)


def unit(*shape):
    return Random(shape, 0.05, 0.95)


def fed(values, dtype=np.int32):
    return np.array(values, dtype)


def longs(values):
    return fed(values, np.int64)


def floats(values):
    return fed(values, np.float32)


def words(values):
    return np.array(values, object)


def elementwise():
    sweep(
        "Abs Neg Sign Square Floor Ceil Round Rint Exp Expm1 Sinh Cosh Tanh Atan Asinh Erf Erfc "
        "Sigmoid Softplus Softsign Elu Selu Reciprocal IsNan IsInf IsFinite Invert ZerosLike "
        "OnesLike Identity StopGradient Snapshot PreventGradient LogicalNot Conj PopulationCount "
        "BesselI0e BesselI1e",
        Use(x(37)),
        Use(x()),
        edges=ALL_EDGES,
    )
    sweep("Sin Cos Tan", Use(x(37)))  # The last bit of a large angle decides the result.
    sweep("Log Log1p Sqrt Rsqrt Lgamma Digamma", Use(positive(37)), Use(x(37)), edges=ALL_EDGES)
    sweep("Asin Acos Atanh Erfinv Ndtri", Use(unit(37)), edges=ALL_EDGES)
    sweep("Acosh", Use(Random((37,), 1, 9)), edges=ALL_EDGES)
    sweep("Relu Relu6", Use(Random((37,), -8, 8)), edges=(*ORDERED, "extreme"))
    sweep("LeakyRelu", *(Use(x(37), alpha=alpha) for alpha in (0.2, 2.0, -0.5, 0.0, -2.0)))
    sweep("LeakyReluGrad", *(Use(x(37), x(37), alpha=alpha) for alpha in (0.2, 2.0)), edges=FINITE)
    sweep(
        "ReluGrad Relu6Grad EluGrad SeluGrad SigmoidGrad TanhGrad SoftplusGrad SqrtGrad RsqrtGrad",
        Use(positive(37), x(37)),
        edges=(),
    )
    sweep("Real Imag Angle ComplexAbs", Use(x(9)), edges=FINITE)
    sweep("Complex", Use(x(2, 3), x(3)))
    sweep("CheckNumerics CheckNumericsV2", Use(x(5), message="y"))
    sweep("EnsureShape", Use(x(5), shape=[5]), Use(x(2, 3), shape=[None, 3]), edges=())
    sweep("ToBool", Use(x()), Use(x(2)), Use(x(0)), edges=FINITE)

    broadcasts = [
        Use(x(37), x(37)),
        Use(x(2, 1, 3), x(4, 1)),
        Use(x(19), x()),
        Use(x(2, 2, 2, 2, 2, 2, 2), x(2, 2)),
        Use(x(2, 1, 2, 1, 2, 1), x(1, 2, 1, 2, 1, 2)),
        Use(x(2, 2, 2, 2, 2, 2), x(2, 1, 2, 1, 2, 1)),
        Use(x(2, 2, 2, 2, 2, 2), x(2, 1, 1, 2, 2, 1)),
    ]
    sweep(
        "Add AddV2 Sub Mul Div RealDiv TruncateDiv DivNoNan MulNoNan Xdivy SquaredDifference Less "
        "LessEqual Greater GreaterEqual Atan2 LogicalAnd LogicalOr BitwiseAnd BitwiseOr BitwiseXor "
        "FloorDiv FloorMod Mod TruncateMod",
        *broadcasts,
    )
    sweep("Maximum Minimum", *broadcasts, edges=ORDERED)
    lenient = Use(x(2, 3), x(2), incompatible_shape_error=False)
    others = [Use(*each.inputs, **lenient.attrs) for each in (*broadcasts[:3], Use(x(0), x(2, 1)))]
    sweep("Equal NotEqual", *broadcasts, lenient, *others)
    sweep("Xlogy Xlog1py", Use(x(37), positive(37)), Use(x(2, 1), positive(3)))
    sweep("Pow", Use(positive(37), positive(37)), Use(x(37), 2), Use(x(37), 0.5), *broadcasts[1:])
    sweep("LeftShift RightShift", Use(x(9), [0, 1, 2, 3, 4, 5, 6, 7, 1]))
    sweep("Igamma Igammac", Use(positive(9), positive(9)), edges=())
    sweep("Zeta", Use(Random((9,), 1.5, 4), positive(9)), edges=())
    sweep("Polygamma", Use([1.0, 2.0, 3.0], positive(3)), edges=())
    sweep("Betainc", Use(positive(9), positive(9), unit(9)), edges=())
    sweep("ApproximateEqual", Use(x(9), x(9), tolerance=1.5))
    sweep("AddN", Use((x(2, 3),) * 3), Use((x(3),) * 10))
    sweep("ClipByValue", Use(x(19), 1, 3), Use(x(3), [0, 1, 2], [1, 2, 3]), edges=ORDERED)
    sweep(
        "Select", Use(x(2, 3), x(2, 3), x(2, 3)), Use(x(2), x(2, 3), x(2, 3)), Use(x(), x(3), x(3))
    )
    sweep(
        "SelectV2",
        Use(x(2, 3), x(2, 3), x(2, 3)),
        Use(x(3), x(2, 3), x()),
        Use(x(), x(2, 1), x(3)),
        Use(x(2, 1, 2, 1, 2, 1), x(1, 2, 1, 2, 1, 2), x()),
        Use(x(2, 2, 2, 2, 2, 2), x(2, 2, 2, 2, 2, 2), x()),
    )
    # A float that does not fit in an integer has no specified value.
    for source in ("float32", "float16", "bfloat16", "float64", "int32", "int64", "uint8", "bool"):
        sweep("Cast", Use(positive(9), SrcT=source, DstT="int16"), edges=(), keeps=("SrcT",))
    for result in ("float32", "int64", "bool"):
        sweep("Cast", Use(x(9), DstT=result), edges=FINITE, keeps=("DstT",))
    sweep("Bitcast", Use(x(3, 2), type="int32"), Use(x(3, 4), T="uint8", type="int32"), edges=())
    sweep("Bucketize", Use(x(9), boundaries=[-1.0, 0.0, 2.0]), edges=ORDERED)


def reductions():
    examples = [
        Use(x(3, 20), 1),
        Use(x(2, 3, 4), [0, -1]),
        Use(x(3, 1), 1),
        Use(x(3, 4), []),
        Use(x(3, 0), 1),
        Use(x(2, 2, 2, 2, 2, 2, 2), [1, 3, 5]),
        Use(x(), []),
    ]
    sweep("Sum Mean All Any", *examples)
    sweep("EuclideanNorm", *examples)
    sweep("Prod", Use(x(3, 3), 1), *examples[1:])
    sweep("Max Min", *examples, edges=ORDERED)
    sweep("Mean", Use(np.full((16, 16), 100, np.uint8), [0, 1]))
    arg = [Use(x(3, 5), 1), Use(x(4, 3, 2), -3), Use(x(2, 2, 2, 2, 2, 3), 5), Use(x(7), 0)]
    sweep("ArgMax ArgMin", *arg, edges=ORDERED)
    sweep("Cumsum Cumprod", Use(x(3, 4), 1), Use(x(3, 2, 2), -3, exclusive=True))
    sweep("CumulativeLogsumexp", Use(x(3, 4), 1))
    masked = Use(floats([[0, -np.inf, 2], [-1e9, -1e9, -1e9]]))
    shapes = [(3, 9), (2, 3, 4), (5,), (2, 0)]
    sweep("Softmax LogSoftmax", *(Use(x(*shape)) for shape in shapes), masked, edges=FINITE)
    sweep("L2Loss", Use(x(3, 4)))
    sweep(
        "TopKV2",
        Use(x(3, 9), 3),
        Use(x(9), 9),
        Use(x(2, 2, 5), 1),
        Use(x(4), 0),
        edges=ORDERED,
        keeps=("sorted",),
    )
    sweep("InTopKV2", Use(x(4, 5), fed([0, 4, 2, 1]), 2), Use(x(2, 3), fed([5, -1]), 1))
    sweep("NthElement", Use(x(3, 5), 2), edges=ORDERED)
    sweep("SoftmaxCrossEntropyWithLogits", Use(x(3, 4), unit(3, 4)), edges=FINITE)
    sweep("SparseSoftmaxCrossEntropyWithLogits", Use(x(3, 4), fed([0, 3, 1])), edges=FINITE)
    sweep("HistogramFixedWidth", Use(x(19), [0, 4], 5), edges=FINITE)
    sweep("LowerBound UpperBound", Use(fed([[0, 1, 1, 3]], np.float32), x(1, 5)), edges=ORDERED)

    sorted_ids, ids = fed([0, 0, 2, 2, 3]), fed([2, 0, 2, -1, 3])
    sweep("SegmentSum SegmentMean SegmentProd", Use(x(5, 2), sorted_ids), Use(x(5), sorted_ids))
    sweep("SegmentMax SegmentMin", Use(x(5, 2), sorted_ids), edges=ORDERED)
    unsorted = [Use(x(5, 2), ids, 5), Use(x(2, 2), fed([[0, 1], [1, 1]]), 2)]
    sweep(
        "UnsortedSegmentSum UnsortedSegmentProd SegmentSumV2", *unsorted, Use(x(5), sorted_ids, 6)
    )
    sweep("UnsortedSegmentMax UnsortedSegmentMin", *unsorted, edges=ORDERED)
    rows = fed([1, 0, 3, 3, 2])
    for kind in ("Sum", "Mean", "SqrtN"):
        sweep(f"SparseSegment{kind}", Use(x(4, 2), rows, sorted_ids))
        sweep(f"SparseSegment{kind}WithNumSegments", Use(x(4, 2), rows, sorted_ids, 6))
    bins, table = fed([1, 4, 1, 0, 9]), fed([[1, 4, 1], [0, 9, 2]])
    sweep("Bincount", Use(bins, 5, x(5)), Use(bins, 5, floats([])))
    sweep(
        "DenseBincount",
        Use(table, 5, x(2, 3)),
        Use(bins, 5, x(5)),
        Use(table, 5, []),
        Use(bins, 5, []),
        Use(table, 5, floats([]), Tidx="int64"),
        Use(fed(np.zeros((0, 3))), 5, []),
        Use(fed(1), 5, []),
    )
    sweep(
        "RaggedBincount",
        Use(longs([0, 2, 2, 5]), bins, 5, x(5)),
        Use(longs([0, 2, 5]), bins, 5, []),
    )
    places = longs([[0, 0], [0, 1], [2, 0], [2, 1], [2, 2]])
    sweep(
        "SparseBincount",
        Use(places, bins, longs([3, 3]), 5, x(5)),
        Use(places, bins, longs([3, 3]), 5, []),
        Use(longs([[0], [1], [2], [4], [5]]), bins, longs([6]), 5, []),
    )


def arrays():
    deep, deeper = x(2, 1, 2, 1, 2, 2, 2), x(2, 1, 2, 1, 2, 2, 1, 2)
    sweep("Shape Size Rank", Use(x(2, 3)), Use(x()), edges=())
    sweep("ShapeN IdentityN", Use((x(2, 3), x(4))), edges=())
    sweep("Reshape", Use(x(2, 6), [-1, 3]), Use(x(0, 3), [0, -1]), Use(x(1), []), edges=())
    sweep("ExpandDims", Use(x(2, 3), -1), Use(x(), [0]), edges=())
    sweep("Squeeze", Use(x(2, 1, 1), squeeze_dims=[-1]), Use(x(1, 2, 1)), edges=())
    sweep(
        "Transpose ConjugateTranspose",
        Use(x(2, 3, 4), [2, 0, 1]),
        Use(x(*[2] * 7), [6, 4, 2, 0, 5, 3, 1]),
        Use(x(2, 3), [-1, 0]),
        edges=(),
    )
    sweep("ConcatV2", Use((x(2, 3), x(2, 1)), -1), Use((x(0, 3), x(2, 3)), 0), edges=())
    sweep("Concat", Use(1, (x(2, 3), x(2, 1))), edges=())
    sweep("Pack", Use((x(2, 3), x(2, 3)), axis=-1), Use((x(), x())), edges=())
    sweep("Unpack", Use(x(2, 3), num=3, axis=-1), Use(x(2), num=2), edges=())
    sweep("Split", Use(-1, x(2, 6), num_split=3), edges=())
    sweep(
        "SplitV",
        Use(x(2, 6), [1, -1, 2], -1, num_split=3),
        Use(x(6), [0, 6], 0, num_split=2),
        Use(x(2, 6), [6, -1], 1, num_split=2),
        edges=(),
    )
    sweep(
        "Slice",
        Use(x(3, 4), [0, 1], [-1, 2]),
        Use(deep, [0] * 7, [1] * 7),
        Use(deeper, [0] * 8, [1] * 8),
        edges=(),
    )
    sweep(
        "StridedSlice",
        Use(x(3, 5), [0, 4], [9, 0], [1, -2]),
        Use(
            x(3, 4, 2),
            [0, -1, 0],
            [0, 0, 0],
            [1, 1, 1],
            ellipsis_mask=1,
            shrink_axis_mask=2,
            new_axis_mask=4,
        ),
        Use(x(4), [3], [1], [1]),
        Use(deep, [0] * 7, [2] * 7, [2] * 7),
        Use(deeper, [0] * 8, [2] * 8, [2] * 8),
        edges=(),
    )
    sweep(
        "StridedSliceGrad",
        Use([3, 4], [0, 1], [3, 4], [1, 2], x(3, 2)),
        Use([2] * 8, [0], [1], [1], x(1, *[2] * 7)),
        edges=(),
    )
    sweep(
        "TensorStridedSliceUpdate",
        Use(x(3, 4), [0, 1], [3, 4], [1, 2], x(3, 2)),
        Use(x(3, 4), [0, 1], [3, 4], [1, 2], x(2)),
        edges=(),
    )
    sweep(
        "Tile",
        Use(x(2, 3), [2, 2]),
        Use(x(2), [0]),
        Use(deep, [1, 2, 1, 1, 1, 1, 2]),
        Use(deeper, [1, 2, 1, 1, 1, 1, 2, 1]),
        edges=(),
    )
    sweep(
        "BroadcastTo",
        Use(x(2, 1), [3, 2, 4]),
        Use(x(), [2, 3]),
        Use(x(1, 3), [0, 3]),
        Use(x(2, 3), [2, 3]),
        Use(x(), []),
        Use(x(2, 1, 2, 1, 2, 1), [2] * 6),
        Use(x(2, 2, 2, 2, 2, 1), [2] * 6),
        edges=(),
    )
    sweep("BroadcastArgs", Use([2, 1, 3], [4, 1]), Use([0, 1], [1, 3]))
    sweep("BroadcastGradientArgs", Use([2, 1, 3], [4, 1]), Use([1, 3], [1, 3]), Use([1], []))
    sweep("ConcatOffset", Use(1, ([2, 3], [2, 1])))
    sweep("PlaceholderWithDefault", Use(x(2), shape=[2]), edges=())
    sweep("Fill", Use([2, 3], x()), Use([], x()), edges=())
    sweep("Range", Use(1, 9, 2), Use(5, -4, -3), Use(0.0, 1.0, 0.125), Use(2, 2, 1))
    sweep("LinSpace", Use(1.0, 3.0, 5), Use(1.0, 3.0, 1))
    pads = [[1, 0], [1, 2]]
    sweep(
        "Pad",
        Use(x(2, 3), pads),
        Use(x(2, 1, 2, 1, 2, 1), [[1, 0]] * 6),
        Use(deep, [[1, 0]] * 7),
        edges=(),
    )
    sweep("PadV2", Use(x(2, 3), pads, x()), Use(deep, [[1, 0]] * 7, x()), edges=())
    sweep("MirrorPad", Use(x(2, 3), pads, mode="REFLECT"), edges=())
    sweep("ReverseV2", Use(x(2, 3), [-1]), Use(x(2, 3, 3), [1]), Use(deep, [0, 6]), edges=())
    sweep("ReverseSequence", Use(x(2, 4, 2), longs([3, 0]), seq_dim=1), edges=())
    sweep("Roll", Use(x(3, 4), [1, -5], [0, 1]), Use(x(3, 4), 1, -1), edges=())
    sweep(
        "OneHot", Use(fed([[0, 2], [-1, 5]]), 3, x(), x()), Use(fed([1]), 3, 1, 0, axis=0), edges=()
    )
    sweep(
        "Where", Use(x(2, 3)), Use(x(2, 1, 2, 1, 2, 2), T="bool"), Use(x(), T="bool"), edges=FINITE
    )
    sweep("Gather", Use(x(4, 2), fed([[3, 0], [1, 1]])), edges=())
    picks = fed([[2, 0], [1, 1]])
    sweep(
        "GatherV2",
        Use(x(2, 3), picks, -1),
        Use(x(2, 3, 2), picks, 1, batch_dims=1),
        Use(x(2, 4, 3), picks, 2, batch_dims=1),
        Use(x(2, 3), fed([2, 0]), 1, batch_dims=1),
        Use(x(2, 2, 3, 2), picks, 2, batch_dims=2),
        Use(x(2, 3), picks, -1, batch_dims=-1),
        Use(x(2, 2, 3), fed([[[2], [0]], [[1], [1]]]), 2, batch_dims=2),
        Use(x(2, 2, 3, 2), fed([2, 0]), 2, batch_dims=1),
        Use(x(3), fed(1), 0),
        Use(x(3), fed([]), 0),
        edges=(),
    )
    sweep(
        "GatherNd",
        Use(x(3, 2, 2), picks),
        Use(x(3), fed([[], []])),
        Use(x(3, 2), fed([1, 1])),
        *(Use(x(3), fed([[1]]), bad_indices_policy=policy) for policy in ("ERROR", "IGNORE")),
        edges=(),
    )
    sweep("ScatterNd", Use(fed([[2], [0], [2]]), x(3, 2), [4, 2]), Use(picks, x(2), [3, 2]))
    updates = [Use(x(4, 2), fed([[2], [0]]), x(2, 2)), Use(x(3, 2), picks, x(2))]
    repeated = [Use(x(4, 2), fed([[2], [0], [2]]), x(3, 2)), Use(x(3), fed([[[1], [1]]]), x(1, 2))]
    sweep("TensorScatterUpdate", *updates, edges=())
    sweep("TensorScatterAdd TensorScatterSub", *updates, *repeated)
    sweep("TensorScatterMax TensorScatterMin", *updates, *repeated, edges=ORDERED)
    sweep("DynamicPartition", Use(x(4, 2), fed([1, 0, 1, 1]), num_partitions=3), edges=())
    sweep(
        "DynamicStitch ParallelDynamicStitch",
        Use((fed([0, 2]), fed([1])), (x(2, 2), x(1, 2))),
        edges=(),
    )
    sweep("Unique UniqueWithCounts", Use(x(19)), edges=ORDERED)
    sweep("UniqueV2", Use(x(9, 1), [0]), edges=FINITE)
    sweep("ListDiff", Use(x(9), x(4)), edges=FINITE)
    sweep("InvertPermutation", Use([2, 0, 1]))
    sweep("SpaceToBatchND", Use(x(1, 3, 4, 2), [2, 2], [[1, 0], [0, 0]]), edges=())
    sweep("BatchToSpaceND", Use(x(4, 2, 2, 2), [2, 2], [[1, 0], [0, 0]]), edges=())
    sweep("SpaceToDepth DepthToSpace", Use(x(1, 4, 2, 4), block_size=2), edges=())
    sweep("Diag", Use(x(3)), edges=())
    sweep("DiagPart MatrixDiagPart MatrixDiag", Use(x(3, 3)), edges=())
    sweep("MatrixSetDiag", Use(x(2, 2, 3), x(2, 2)), edges=())
    sweep("MatrixBandPart", Use(x(2, 3, 4), 1, 0), Use(x(3, 3), -1, 0), edges=())
    for version in ("V2", "V3"):
        sweep(f"MatrixDiag{version}", Use(x(2, 3), 0, -1, -1, 0), Use(x(3), 1, -1, -1, 7), edges=())
        sweep(f"MatrixDiagPart{version}", Use(x(2, 3, 4), 0, 0), Use(x(3, 4), [-1, 1], 7), edges=())
        sweep(
            f"MatrixSetDiag{version}", Use(x(2, 2, 3), x(2, 2), 0), Use(x(3, 3), x(2), 1), edges=()
        )


def matrices():
    sweep(
        "MatMul", Use(x(3, 3), x(3, 3)), Use(x(2, 0), x(0, 3)), Use(x(1, 4), x(4, 1)), edges=FINITE
    )
    sweep("BatchMatMul", Use(x(2, 3, 3), x(2, 3, 3)), edges=FINITE)
    products = [
        Use(x(2, 3, 3), x(2, 3, 3)),
        Use(x(2, 1, 3, 3), x(4, 3, 3)),
        Use(x(2, 2, 3), x(3, 4)),
        Use(x(2, 1, 2, 1, 2, 3), x(2, 1, 2, 3, 2)),
    ]
    sweep("BatchMatMulV2", *products, edges=FINITE)
    mixed = Use(x(2, 3), x(3, 2), Ta="int8", Tb="int8", Tout="int32")
    sweep("BatchMatMulV3", Use(x(2, 3, 3), x(3, 3), Tout="float32"), mixed, edges=())
    equations = {
        "abc,cd->abd": (x(2, 3, 4), x(4, 2)),
        "aecd,abcd->acbe": (x(2, 3, 2, 2), x(2, 4, 2, 2)),
        "...ab,...bc->...ac": (x(2, 1, 2, 3), x(4, 3, 2)),
        "ab->b": (x(2, 3),),
        "aa->a": (x(3, 3),),
        "a,b->ab": (x(2), x(3)),
    }
    sweep(
        "Einsum", *(Use(inputs, equation=text) for text, inputs in equations.items()), edges=FINITE
    )
    square = floats([[4, 1, 0.5], [1, 3, -1], [0.5, -1, 5]])
    sweep(
        "Cholesky MatrixInverse MatrixDeterminant LogMatrixDeterminant",
        Use(square),
        Use(np.stack([square, square * 2])),
    )
    sweep("MatrixSolve", Use(square, x(3, 2)), edges=())
    sweep("MatrixTriangularSolve", Use(square, x(3, 2)), Use(square, x(2, 3, 2)), edges=())
    sweep("MatrixSolveLs", Use(square, x(3, 2), 0.0), edges=())
    # The signs of singular vectors and eigenvectors are not specified.
    sweep("Svd SelfAdjointEigV2", Use(square), outputs=1)
    sweep("Qr Lu", Use(square))
    sweep("Cross", Use(x(2, 3), x(2, 3)))
    for rank, name in enumerate(("", "2D", "3D"), 1):
        sweep(f"FFT{name} IFFT{name}", Use(x(2, 3, 4)), edges=())
        sweep(
            f"RFFT{name}",
            Use(x(2, 4, 4), [2, 4, 4][-rank:]),
            Use(x(2, 4, 6), [2, 3, 5][-rank:]),
            edges=(),
        )
        spectrum = np.fft.rfftn(np.arange(32).reshape(2, 4, 4) % 5, axes=range(-rank, 0))
        sweep(f"IRFFT{name}", Use(spectrum.astype(np.complex64), [2, 4, 4][-rank:]))


def windows():
    image, first = x(2, 5, 6, 4), x(2, 4, 5, 6)
    same = {"strides": ONES, "padding": "SAME"}
    strided = {"strides": [1, 2, 2, 1], "padding": "SAME"}
    explicit = {**strided, "padding": "EXPLICIT", "explicit_paddings": [0, 0, 1, 0, 1, 1, 0, 0]}
    dilated = {**same, "dilations": [1, 2, 2, 1]}
    nchw = {"strides": [1, 1, 2, 2], "padding": "SAME", "data_format": "NCHW"}
    options = {"edges": FINITE, "keeps": ("use_cudnn_on_gpu", "data_format")}
    kernel = x(3, 2, 4, 2)
    sweep(
        "Conv2D",
        *(Use(image, kernel, **attrs) for attrs in (same, strided, explicit, dilated)),
        Use(image, kernel, **strided, dilations=[1, 2, 1, 1]),
        Use(first, kernel, **nchw),
        Use(image, x(3, 3, 2, 6), **strided),
        Use(image, x(3, 3, 1, 8), **same),
        Use(image, x(3, 3, 1, 4), **dilated),
        Use(image, x(1, 3, 1, 4), strides=[1, 1, 2, 1], padding="SAME"),
        Use(first, x(3, 3, 2, 6), **nchw),
        Use(image, x(1, 1, 4, 3), **same),
        Use(image, x(5, 6, 4, 3), strides=ONES, padding="VALID"),
        **options,
    )
    sweep(
        "DepthwiseConv2dNative",
        *(Use(image, kernel, **attrs) for attrs in (same, strided, explicit, dilated)),
        Use(image, kernel, **strided, dilations=[1, 2, 1, 1]),
        Use(first, kernel, **nchw),
        **options,
    )
    for op, depth in (("Conv2D", 2), ("DepthwiseConv2dNative", 8)):
        results = [(same, (5, 6)), (strided, (3, 3)), (dilated, (5, 6)), (explicit, (2, 4))]
        sweep(
            f"{op}BackpropInput",
            *(Use([2, 5, 6, 4], kernel, x(2, *size, depth), **attrs) for attrs, size in results),
            Use([5, 6], kernel, x(2, 3, 3, depth), **strided),
            Use([2, 4, 5, 6], kernel, x(2, depth, 3, 3), **nchw),
            Use([2, 5, 6, 8], kernel, x(2, 3, 3, depth), **strided),
            **options,
        )
        sweep(
            f"{op}BackpropFilter",
            *(Use(image, [3, 2, 4, 2], x(2, *size, depth), **attrs) for attrs, size in results),
            **options,
        )
    sweep("Conv2DBackpropFilter", Use(image, [3, 2, 2, 6], x(2, 5, 6, 6), **same), **options)
    volume, cube = x(2, 3, 4, 3, 2), x(2, 2, 2, 2, 3)
    solid = {"strides": [1, 1, 2, 1, 1], "padding": "SAME"}
    sweep(
        "Conv3D",
        Use(volume, cube, **solid),
        Use(volume, cube, strides=[1] * 5, padding="SAME", dilations=[1, 2, 2, 1, 1]),
        Use(x(2, 2, 3, 4, 3), cube, strides=[1, 1, 1, 2, 1], padding="SAME", data_format="NCDHW"),
        Use(x(2, 3, 4, 3, 4), x(2, 2, 2, 2, 4), **solid),
        **options,
    )
    sweep("Conv3DBackpropInputV2", Use([2, 3, 4, 3, 2], cube, x(2, 3, 2, 3, 3), **solid), **options)
    sweep(
        "Conv3DBackpropFilterV2", Use(volume, [2, 2, 2, 2, 3], x(2, 3, 2, 3, 3), **solid), **options
    )
    sweep("Conv", Use(image, kernel, **strided), Use(volume, cube, **solid), **options)

    pools = [
        Use(image, ksize=[1, 3, 2, 1], **strided),
        Use(first, ksize=[1, 1, 3, 2], **nchw),
        Use(image, ksize=[1, 7, 7, 1], **same),
        Use(image, ksize=[1, 1, 1, 2], strides=[1, 1, 1, 2], padding="VALID"),
    ]
    sweep("AvgPool", *pools, **options)
    sweep("MaxPool", *pools, Use(image, ksize=[1, 3, 2, 1], **explicit), **options)
    sweep("MaxPoolV2", Use(image, [1, 3, 2, 1], [1, 2, 2, 1], padding="SAME"), **options)
    sweep(
        "MaxPoolWithArgmax", pools[0], Use(x(1, 4, 4, 2), ksize=[1, 2, 2, 1], **strided), edges=()
    )
    solid_pools = [
        {"ksize": [1, 2, 3, 2, 1], **solid},
        {"ksize": [1, 1, 2, 2, 2], "strides": [1] * 5, "padding": "SAME", "data_format": "NCDHW"},
    ]
    sweep("MaxPool3D AvgPool3D", *(Use(volume, **attrs) for attrs in solid_pools), **options)
    sweep("AvgPool3DGrad", Use([2, 3, 4, 3, 2], volume, **solid_pools[1]), **options)
    sweep("AvgPoolGrad", Use([2, 5, 6, 4], x(2, 3, 3, 4), ksize=[1, 3, 2, 1], **strided), **options)
    sweep("AvgPoolGrad", Use([2, 4, 5, 6], x(2, 4, 3, 3), ksize=[1, 1, 3, 2], **nchw), **options)
    sweep("Dilation2D", Use(image, x(2, 2, 4), rates=[1, 2, 1, 1], **strided), edges=FINITE)
    sweep(
        "ExtractImagePatches",
        Use(image, ksizes=[1, 2, 2, 1], rates=[1, 2, 1, 1], **strided),
        edges=(),
    )
    sweep("ExtractVolumePatches", Use(volume, ksizes=[1, 2, 2, 1, 1], **solid), edges=())
    sweep("LRN", Use(image, depth_radius=1), Use(image, beta=0.75, alpha=0.1), edges=FINITE)
    sweep(
        "BiasAdd",
        Use(x(2, 4, 4), x(4)),
        Use(x(2, 4, 3, 4), x(4)),
        Use(x(2, 4), x(4)),
        Use(x(2, 4, 2, 1, 4), x(4)),
        Use(x(2, 4, 2, 1, 1, 4), x(4)),
    )
    sweep(
        "BiasAddGrad",
        Use(x(2, 4, 3, 4)),
        Use(x(2, 4, 4)),
        Use(x(2, 4, 2, 3, 4)),
        Use(x(2, 4, 2, 1, 3, 4)),
        edges=FINITE,
    )

    statistics = (x(4), x(4), x(4), positive(4))
    normalizations = "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3"
    options = {"edges": (), "keeps": ("is_training", "U")}
    # Outputs 3 and up are scratch space for the gradient.
    for is_training in (False, True):
        attrs = {"is_training": is_training, "U": "float32"}
        sweep(
            normalizations,
            Use(x(2, 4, 3, 4), *statistics, **attrs),
            Use(x(2, 4, 3, 4), *statistics, **attrs, exponential_avg_factor=0.25),
            Use(x(2, 4, 2, 3, 4), *statistics, **attrs, data_format="NDHWC"),
            Use(x(2, 4, 3, 4), x(4), x(4), [], [], **attrs),
            Use(x(1, 1, 1, 4), *statistics, **attrs),
            outputs=3,
            **options,
        )
        inputs = (x(2, 4, 3, 4), x(2, 4, 3, 4), x(4), x(4), positive(4))
        sweep(
            "FusedBatchNormGrad FusedBatchNormGradV2", Use(*inputs, **attrs), outputs=3, **options
        )
        sweep("FusedBatchNormGradV3", Use(*inputs, [], **attrs), outputs=3, **options)


def bitmap(pixels):
    height, width, _ = pixels.shape
    rows = b"".join(
        row[:, ::-1].tobytes().ljust(-(-width * 3 // 4) * 4, b"\0") for row in pixels[::-1]
    )
    header = struct.pack("<IiiHHIIiiII", 40, width, height, 1, 24, 0, len(rows), 0, 0, 0, 0)
    return b"BM" + struct.pack("<IHHI", 54 + len(rows), 0, 0, 54) + header + rows


def animation(frames):
    """A GIF of 2 by 1 pixels, each frame of which holds two indices into four colours."""
    out = io.BytesIO()
    out.write(b"GIF89a" + struct.pack("<HHBBB", 2, 1, 0x81, 0, 0) + bytes(range(10, 250, 20)))
    for left, right in frames:
        codes = 4 | left << 3 | right << 6 | 5 << 9  # Clear, the two pixels, end.
        out.write(b"," + struct.pack("<HHHHBBBHB", 0, 0, 2, 1, 0, 2, 2, codes, 0))
    return out.getvalue() + b";"


def images():
    image = x(2, 5, 4, 3)
    sweep(
        "ResizeBilinear ResizeNearestNeighbor ResizeBicubic",
        Use(image, [7, 9]),
        Use(image, [7, 9], half_pixel_centers=True),
        Use(image, [2, 3], half_pixel_centers=True),
        Use(image, [3, 1], align_corners=True),
        Use(image, [5, 4]),
        edges=FINITE,
    )
    sweep("ResizeArea", Use(image, [2, 3]), Use(image, [7, 9]), edges=FINITE)
    kernels = ("lanczos3", "triangle", "keyscubic", "gaussian", "box", "mitchellcubic")
    sweep(
        "ScaleAndTranslate",
        *(Use(image, [3, 6], [0.6, 1.5], [0.0, 0.0], kernel_type=kind) for kind in kernels),
        edges=(),
    )
    crops = floats([[0.1, 0.2, 0.8, 0.9], [0.9, -0.2, 0.1, 1.3]])
    sweep(
        "CropAndResize",
        *(Use(image, crops, fed([1, 0]), size) for size in ([3, 2], [1, 1])),
        edges=(),
    )
    sweep(
        "ExtractGlimpse",
        Use(image, [2, 2], floats([[0.45, 0.5], [0.4, 0.45]])),
        edges=(),
        keeps=("uniform_noise",),
    )
    warp = floats([[0.9, 0.2, 0.3, -0.1, 1.1, 0.4, 0, 0]])
    sweep(
        "ImageProjectiveTransformV3",
        *(
            Use(image, warp, [5, 4], 0.5, interpolation=how, fill_mode=fill)
            for how in ("BILINEAR", "NEAREST")
            for fill in ("CONSTANT", "REFLECT", "WRAP", "NEAREST")
        ),
        edges=(),
    )
    colours = unit(2, 3, 3, 3)
    sweep("RGBToHSV HSVToRGB", Use(colours), edges=())
    sweep(
        "AdjustHue AdjustSaturation AdjustContrastv2",
        Use(colours, 0.3),
        Use(colours, 1.0),
        edges=(),
    )

    pixels = (np.arange(8 * 6 * 3).reshape(8, 6, 3) * 5 % 256).astype(np.uint8)
    files = {
        "Png": tf.io.encode_png(pixels).numpy(),
        "Jpeg": tf.io.encode_jpeg(pixels, chroma_downsampling=False).numpy(),
        "Bmp": bitmap(pixels),
        "Gif": animation([(1, 2)]),
    }
    contents = [words(data) for data in (*files.values(), animation([(1, 2), (3, 0)]))]
    sweep(
        "DecodeImage",
        *(Use(data, channels=n) for data in contents for n in (3, 0)),
        Use(contents[0], channels=1),
        Use(contents[1], channels=1),
        Use(contents[0], channels=4),
        *(
            Use(data, channels=3, dtype=dtype)
            for data in contents
            for dtype in ("float32", "uint16")
        ),
    )
    sweep(
        "DecodePng DecodeJpeg DecodeBmp",
        *(Use(data, channels=3) for data in contents[:4]),
        keeps=("fancy_upscaling", "try_recover_truncated"),
    )
    sweep("DecodeGif", *map(Use, contents[3:]))


def detection():
    random = np.random.default_rng(1)
    corners = random.uniform(0, 0.5, (12, 2))
    boxes = floats(np.hstack([corners, corners + random.uniform(0.2, 0.5, (12, 2))]).round(2))
    apart = floats([[i, i, i + 0.5, i + 0.5] for i in range(12)])
    scores, level = floats(random.permutation(12) / 12), floats(np.ones(12) / 2)
    halves = floats([[0, 0, 1, 1], [0, 0, 1, 0.5], [0, 0, 1, 1], [2, 2, 2, 2]])
    settings = [
        (boxes, scores, 6, 0.3, 0.1),
        (apart, scores, 4, 0.0, -np.inf),
        (boxes, scores, 20, 0.0, 0.0),
        (boxes, scores, 20, 1.0, 0.25),
        (halves, scores[:4], 4, 0.5, -1.0),
        (halves, scores[:4], 4, 1.0, -1.0),
        (apart, level, 5, 0.5, 0.0),
        (boxes[:0], scores[:0], 5, 0.5, 0.0),
    ]
    sweep("NonMaxSuppression", *(Use(*each[:3], iou_threshold=each[3]) for each in settings))
    sweep("NonMaxSuppressionV2", *(Use(*each[:4]) for each in settings))
    sweep("NonMaxSuppressionV3 NonMaxSuppressionV4", *(Use(*each) for each in settings))
    sweep("NonMaxSuppressionV4", Use(*settings[1], pad_to_max_output_size=True), keeps=("T",))
    soft = [Use(boxes, scores, 9, iou, 0.1, 0.5) for iou in (0.3, 1.0)]
    sweep("NonMaxSuppressionV5", *(Use(*each, 0.0) for each in settings), *soft)
    overlaps = floats([[1, 0.5, 0], [0.5, 1, 0.7], [0, 0.7, 1]])
    sweep(
        "NonMaxSuppressionWithOverlaps",
        *(Use(overlaps, scores[:3], 3, limit, -1.0) for limit in (0.6, 0.5, 0.0)),
    )
    classes = floats(random.permutation(24).reshape(1, 12, 2) / 24)
    sweep(
        "CombinedNonMaxSuppression",
        *(
            Use(where[None, :, None], classes, 4, 10, iou, floor)
            for where, iou, floor in ((boxes, 0.3, 0.1), (apart, 0.0, 0.0), (boxes, 0.5, 0.75))
        ),
        Use(halves[None, :, None], classes[:, :4], 4, 10, 0.5, 0.0),
    )


def text():
    lines = words([b"Hello, World", b" a  b ", b"", b"\xc3\x89t\xc3\xa9 12"])
    sweep("StringLower StringUpper", Use(lines), Use(lines, encoding="utf-8"))
    sweep("StringStrip StringLength EncodeBase64", Use(lines))
    sweep("StringSplit", Use(lines, " ,"), Use(lines, ""))
    sweep("StringSplitV2", Use(lines, ""), Use(lines, " "), Use(lines, " ", maxsplit=1))
    sweep("StringJoin", Use((lines, "!"), separator="-"))
    sweep("ReduceJoin", Use(lines.reshape(2, 2), [-1], separator=" "), Use(lines, [0]))
    sweep(
        "Substr",
        Use(lines[:2], 1, 3),
        Use(lines[:2], -2, 2),
        Use(lines[:2], 1, -1),
        Use(lines, 0, 20),
    )
    sweep("RegexReplace", Use(lines, "[[:punct:]l]", "_"))
    sweep("StaticRegexReplace", Use(lines, pattern="[[:punct:]l]", rewrite="_"))
    sweep("RegexFullMatch", Use(lines, ".*o.*"))
    sweep("StaticRegexFullMatch", Use(lines, pattern=".*o.*"))
    sweep("StringToHashBucket StringToHashBucketFast", Use(lines, num_buckets=1000))
    sweep("StringToHashBucketStrong", Use(lines, num_buckets=1000, key=[3, 5]))
    sweep("StringToNumber", Use(words([b"12", b" 3", b"7 "])), Use(words([b"1e3", b"-.5", b"inf"])))
    sweep(
        "AsString",
        Use(x(5)),
        Use(x(5), precision=2),
        Use(x(5), T="int64", width=4, fill="0"),
        edges=ORDERED,
    )
    sweep("DecodeRaw", Use(words([b"\x01\0\x01\x01\0\0\x01\0"]), out_type="int32"))
    sweep("DecodeBase64", Use(words([b"YWJj", b"YQ"])))
    sweep(
        "DecodeCSV",
        Use(words([b"1,a", b',"b,c"']), ([2.5], ["z"])),
        Use(words([b"1,"]), (2.5, "z")),
        keeps=("use_quote_delim",),
    )
    sweep("UnicodeDecode UnicodeDecodeWithOffsets", Use(lines, input_encoding="UTF-8"))
    sweep("UnicodeEncode", Use(fed([72, 233, 8364]), longs([0, 1, 3]), output_encoding="UTF-8"))
    sweep("UnicodeScript", Use(fed([72, 1078, 32])))
    sweep("UnicodeTranscode", Use(lines, input_encoding="UTF-8", output_encoding="UTF-16-BE"))
    grams = {"separator": " ", "left_pad": "", "right_pad": "", "preserve_short_sequences": False}
    tokens, splits = words([b"a", b"b", b"c", b"d", b"e"]), longs([0, 3, 3, 4, 5])
    sweep(
        "StringNGrams",
        *(
            Use(tokens, splits, ngram_widths=n, pad_width=0, **grams)
            for n in ([1, 2], [3], [2, 1, 3])
        ),
        Use(tokens, splits, ngram_widths=[2], pad_width=1, **grams),
    )
    sweep("UnsortedSegmentJoin", Use(tokens, fed([1, 0, 1, 1, 3]), 4, separator="-"))
    logits = Use(x(5, 2, 4), fed([5, 3]))
    sweep("CTCGreedyDecoder", logits, edges=())
    sweep("CTCBeamSearchDecoder", Use(*logits.inputs, beam_width=4, top_paths=1), edges=())
    sweep(
        "CTCLoss",
        Use(x(5, 2, 4), longs([[0, 0], [0, 1], [1, 0]]), fed([1, 2, 0]), fed([5, 3])),
        edges=(),
    )
    sweep("AudioSpectrogram", Use(x(32, 1), window_size=8, stride=4), edges=())
    sweep("Mfcc", Use(positive(1, 2, 129), 16000), edges=())


def sparse_and_ragged():
    places, size = longs([[0, 1], [0, 3], [2, 0]]), longs([3, 4])
    sparse, other = (places, x(3), size), (longs([[0, 1], [1, 1]]), x(2), size)
    sweep("SparseToDense", Use(places, size, x(3), x()), Use(fed([0, 2]), [4], x(), x()), edges=())
    sweep("SparseReshape", Use(places, size, [-1, 6]))
    sweep("SparseReorder", Use(places[::-1], x(3), size), edges=())
    sweep("SparseFillEmptyRows", Use(*sparse, x()), Use(places[:0], x(0), size, x()), edges=())
    sweep("SparseSlice", Use(*sparse, [0, 1], [2, 3]), edges=())
    sweep("SparseSplit", Use(1, *sparse, num_split=2), edges=())
    sweep("SparseConcat", Use(*zip(sparse, other, strict=True), concat_dim=1), edges=())
    sweep("SparseAdd", Use(*sparse, *other, 0.0), edges=FINITE)
    sweep("SparseReduceSum SparseReduceMax SparseReduceSumSparse", Use(*sparse, [1]), edges=FINITE)
    sweep("SparseSoftmax", Use(*sparse), edges=FINITE)
    sweep("SparseTensorDenseMatMul", Use(*sparse, x(4, 4)), edges=FINITE)
    sweep(
        "SparseTensorDenseAdd SparseDenseCwiseMul SparseDenseCwiseAdd",
        Use(*sparse, x(3, 4)),
        edges=FINITE,
    )
    crossing = {"num_buckets": 100, "hash_key": 7, "internal_type": "int64", "out_type": "int64"}
    columns = (longs([[1], [2]]), words([[b"a"], [b"b"]]))
    sweep(
        "SparseCross",
        Use((), (), (), columns, hashed_output=True, **crossing),
        keeps=("out_type", "internal_type", "hashed_output"),
    )
    sweep(
        "DenseToDenseSetOperation",
        Use(x(2, 5), x(2, 5), set_operation="intersection"),
        edges=FINITE,
    )

    splits, inner = longs([0, 2, 2, 5]), longs([0, 1, 3, 3, 4, 7])
    sweep("RaggedRange", Use([1, 5], [4, 5], 1), Use(0, fed([2, 0, 3]), 1))
    sweep("RaggedGather", Use((splits,), x(5), fed([2, 0, 1]), OUTPUT_RAGGED_RANK=1), edges=())
    sweep("RaggedTensorToSparse", Use((splits,), x(5)), Use((splits, inner), x(7, 2)), edges=())
    by_splits = {"row_partition_types": ["ROW_SPLITS"], "Tshape": "int64"}
    by_rows = {"row_partition_types": ["FIRST_DIM_SIZE", "VALUE_ROWIDS"], "Tshape": "int64"}
    rows = (longs(4), longs([0, 0, 2, 2, 2]))
    sweep(
        "RaggedTensorToTensor",
        *(
            Use(shape, x(5), x(), (splits,), **by_splits)
            for shape in (-1, [-1, 2], [4, 4], [2, -1])
        ),
        *(Use(shape, x(5), x(), rows, **by_rows) for shape in (-1, [-1, 4])),
        Use([-1, -1, 2], x(5, 2), x(2), (splits,), **by_splits),
        Use(-1, x(5, 2), x(), (splits,), **by_splits),
        Use([-1, 2, 3], x(5, 2), x(), (splits,), **by_splits),
        Use(-1, x(7), x(), (splits, inner), row_partition_types=["ROW_SPLITS"] * 2),
        Use(
            [2, 2, 2],
            x(7),
            x(),
            (*rows, inner),
            row_partition_types=["FIRST_DIM_SIZE", "VALUE_ROWIDS", "ROW_SPLITS"],
        ),
        Use(-1, x(0), x(), (longs([0, 0]),), **by_splits),
        Use(-1, x(0), x(), (longs([0]),), **by_splits),
        edges=(),
    )


def quantization():
    values = x(2, 19)
    sweep(
        "FakeQuantWithMinMaxArgs",
        Use(values, min=-3.0, max=2.0),
        Use(values, num_bits=4),
        edges=FINITE,
    )
    sweep(
        "FakeQuantWithMinMaxVars",
        Use(values, -3, 2),
        Use(values, 0, 0),
        Use(values, -1, 1),
        edges=FINITE,
    )
    sweep("FakeQuantWithMinMaxVarsPerChannel", Use(x(9, 2), [-3, 0], [2, 1]), edges=FINITE)
    sweep(
        "QuantizeAndDequantizeV2 QuantizeAndDequantizeV4",
        Use(values, -3, 2, num_bits=4, range_given=True),
        Use(values, -3, 2, num_bits=4),
        Use(values, [-3, -1], [2, 1], num_bits=4, axis=0),
        edges=FINITE,
    )
    sweep("QuantizeAndDequantizeV3", Use(values, -3, 2, 4), edges=FINITE)
    sweep(
        "QuantizeV2",
        *(Use(values, -3, 2, T=kind) for kind in ("quint8", "qint8")),
        edges=FINITE,
        keeps=("T",),
    )


def randomness():
    seed = fed([3, 5])
    sweep(
        "StatelessRandomUniform StatelessRandomNormal StatelessTruncatedNormal", Use([3, 5], seed)
    )
    sweep("StatelessRandomUniformInt", Use([3, 5], seed, 2, 90))
    sweep("StatelessMultinomial", Use(x(2, 5), 9, seed), edges=())
    seeds = {"seed": 3, "seed2": 5}
    sweep(
        "RandomUniform RandomStandardNormal TruncatedNormal", Use([3, 5], dtype="float32", **seeds)
    )
    sweep("RandomUniformInt", Use([3, 5], 2, 90, **seeds))
    sweep("RandomShuffle", Use(x(9), **seeds), edges=())
    sweep("Multinomial", Use(x(2, 5), 9, **seeds), edges=())


for family in (
    elementwise,
    reductions,
    arrays,
    matrices,
    windows,
    images,
    detection,
    text,
    sparse_and_ragged,
    quantization,
    randomness,
):
    family()
