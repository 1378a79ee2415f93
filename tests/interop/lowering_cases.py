"""Seeded single ops over types, ranks, attributes and unknown sizes, for test_lowering.py."""

import inspect

import numpy as np
from harness import tf
from tensorflow.compiler.tf2xla.python import xla
from tensorflow.python.framework.op_def_library import apply_op

ops = tf.raw_ops
v1 = tf.compat.v1

FLOATS = [tf.float32, tf.float32, tf.float64, tf.float16, tf.bfloat16]
WIDE_FLOATS = [tf.float32, tf.float64]
INDICES = [tf.int32, tf.int64]
SIGNED = [tf.int8, tf.int16, tf.int32, tf.int64]
INTEGERS = [*SIGNED, tf.uint8, tf.uint16, tf.uint32, tf.uint64]
COMPLEX = [tf.complex64, tf.complex128]
REALS = FLOATS + INTEGERS
NUMBERS = REALS + COMPLEX
ANY = [tf.float32, tf.float32, tf.float16, tf.int32, tf.int32, tf.uint8, tf.bool, tf.complex64]
COMMON = [tf.float32, tf.float64, tf.int32, tf.int64]
EDGES = [0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -2.5, np.inf, -np.inf, np.nan]


class Draw:
    """Makes the inputs of one case. Each is fed, with some of its sizes unknown."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.feeds = {}
        self.references = {}  # What TensorFlow runs in place of a result that it has no kernel for.
        self.unknown = self.pick([0, 0.5, 0.5, 1])

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def flag(self):
        return self.pick([False, True])

    def int(self, low, high):
        """From `low` to `high`, both included."""
        return int(self.random.integers(low, high + 1))

    def ints(self, count, low, high):
        return [self.int(low, high) for _ in range(count)]

    def shape(self, low=0, high=4, empty=True):
        sizes = [0] * empty + [1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 5]
        return [self.pick(sizes) for _ in range(self.int(low, high))]

    def axis(self, rank):
        return self.int(-rank, rank - 1)

    def axes(self, rank):
        chosen = self.random.permutation(rank)[: self.int(0, rank)]
        return tf.constant([axis - rank * self.flag() for axis in chosen], self.pick(INDICES))

    def narrower(self, shape):
        """A shape that broadcasts to this one."""
        return [self.pick([size, size, 1]) for size in shape][self.pick([0, 0, 1, 2]) :]

    def feed(self, value, dtype, known=()):
        """`known` has the axes whose sizes must stay known, or is True for all."""
        value = np.asarray(value).astype(dtype.as_numpy_dtype)
        kept = range(value.ndim) if known is True else [axis % value.ndim for axis in known]
        sizes = [
            size if axis in kept or self.random.random() >= self.unknown else None
            for axis, size in enumerate(value.shape)
        ]
        placeholder = v1.placeholder(dtype, sizes)
        self.feeds[placeholder] = value
        return placeholder

    def tensor(self, dtype, shape, low=-4, high=4, edges=False, known=()):
        dtype = self.pick(dtype) if isinstance(dtype, list) else dtype
        if dtype.is_bool:
            value = self.random.integers(0, 2, shape)
        elif dtype.is_integer:
            value = self.random.integers(max(low, dtype.min), high + 1, shape)
            if edges:
                limits = np.array([dtype.min, dtype.max], dtype.as_numpy_dtype)
                value = self.sprinkle(value.astype(limits.dtype), limits)
        else:
            value = self.random.uniform(low, high, shape)
            if dtype.is_complex:
                value = value + 1j * self.random.uniform(low, high, shape)
            elif edges:
                value = self.sprinkle(value, EDGES)
        return self.feed(value, dtype, known)

    def sprinkle(self, value, special):
        shape = np.shape(value)
        return np.where(self.random.random(shape) < 0.3, self.random.choice(special, shape), value)

    def sizes(self, value, dtype=tf.int32):
        """A parameter that is constant, or else known only at run time."""
        if self.int(0, 2):
            return tf.constant(value, dtype, np.shape(value))
        return self.feed(value, dtype, known=True)

    def indices(self, shape, size, dtype=INDICES, known=()):
        return self.tensor(dtype, shape, 0, size - 1, known=known)


CASES = {}


def case(*names):
    """The function builds the op, which it is given by name, and returns its results."""

    def register(build):
        for name in names:
            CASES[name] = build
        return build

    return register


def unary(names, dtypes, low=-4, high=4, edges=True):
    def build(draw, name):
        x = draw.tensor(dtypes, draw.shape(), low, high, edges)
        key = "features" if "features" in getattr(ops, name).__doc__ else "x"
        return getattr(ops, name)(**{key: x})

    case(*names.split())(build)


def binary(names, dtypes, low=-4, high=4, edges=True, nonzero=False):
    def build(draw, name):
        shape, dtype = draw.shape(), draw.pick(dtypes)
        x = draw.tensor(dtype, draw.narrower(shape), -4, 4, edges)
        y = draw.tensor(dtype, draw.narrower(shape), low, high, edges and not nonzero)
        if nonzero:
            draw.feeds[y][draw.feeds[y] == 0] = 3
        return getattr(ops, name)(x=x, y=y)

    case(*names.split())(build)


unary("Abs Neg Sign Square", FLOATS + SIGNED)
unary("Rint", WIDE_FLOATS)
unary("Ceil Floor Round IsNan IsInf IsFinite Erf Erfc Atan Asinh", FLOATS)
unary("Relu Relu6", [*FLOATS, tf.int32, tf.uint8], high=8)
unary("Elu Selu Softplus Softsign LeakyRelu", FLOATS, -30, 30)
unary("Exp Expm1 Sin Cos Sigmoid Reciprocal Inv Log Log1p", FLOATS + COMPLEX)
unary("Sqrt Rsqrt Tanh", FLOATS)
unary("Tan", FLOATS, -1, 1, edges=False)
unary("Asin Acos Atanh Acosh Sinh Cosh", FLOATS, -2, 2)
unary("Lgamma Digamma", FLOATS[:4], -12, 12)
unary("Invert", INTEGERS)
unary("LogicalNot", [tf.bool])
unary("ZerosLike OnesLike", ANY)
binary("Add AddV2 Sub Mul Equal NotEqual", [*FLOATS, *SIGNED, tf.uint8, *COMPLEX])
binary("Maximum Minimum Less LessEqual Greater GreaterEqual", REALS)
binary("RealDiv", FLOATS + COMPLEX)
binary("SquaredDifference", [*FLOATS, tf.int32, tf.complex64])
binary("DivNoNan MulNoNan Xdivy Xlogy Xlog1py Atan2", WIDE_FLOATS)
binary("Div FloorDiv FloorMod TruncateDiv", WIDE_FLOATS + INTEGERS, edges=False, nonzero=True)
binary("Mod TruncateMod", COMMON, edges=False, nonzero=True)
binary("Pow", [*WIDE_FLOATS, *SIGNED], 0, 9, edges=False)
binary("BitwiseAnd BitwiseOr BitwiseXor", INTEGERS)
binary("LeftShift RightShift", INTEGERS, -2, 70)
binary("LogicalAnd LogicalOr", [tf.bool])


@case("Zeta", "Polygamma")
def zeta(draw, name):
    shape = draw.shape()
    x = draw.tensor(WIDE_FLOATS, shape, -3 * (name == "Zeta"), 12)
    orders = draw.random.choice([0, 1, 2, 3, 4, 2.5], draw.narrower(shape))
    first = draw.feed(orders, x.dtype)
    return ops.Zeta(x=first, q=x) if name == "Zeta" else ops.Polygamma(a=first, x=x)


@case("ApproximateEqual", "Cross", "SoftplusGrad", "SoftsignGrad")
@case(*(f"{kind}Grad" for kind in ("Sigmoid", "Tanh", "Sqrt", "Rsqrt", "Reciprocal")))
@case("ReluGrad", "Relu6Grad", "LeakyReluGrad", "EluGrad", "SeluGrad")
def same_shapes(draw, name):
    shape, op = [*draw.shape(), 3], getattr(ops, name)
    first, second, *_ = inspect.signature(op.__wrapped__).parameters
    dtype = draw.pick([tf.float32] + [tf.complex64] * (first == "y"))
    inputs = {key: draw.tensor(dtype, shape, -4, 8) for key in (first, second)}
    return op(**inputs, **{"tolerance": 2.0} if name == "ApproximateEqual" else {})


@case("BroadcastGradientArgs", "ConcatOffset")
def gradient_of_shapes(draw, name):
    shape = draw.shape(1, empty=False)
    if name == "ConcatOffset":
        x, y = (draw.tensor(tf.float32, [*shape, draw.int(1, 3)]) for _ in range(2))
        return tf.gradients(tf.concat([x, y, x], -1) ** 2, [x, y])
    x, y = (draw.tensor(tf.float32, draw.narrower(shape)) for _ in range(2))
    axes = ops.BroadcastGradientArgs(s0=tf.shape(x), s1=tf.shape(y))
    return [*axes, *tf.gradients(x * y, [x, y])]


@case("Complex")
def complex_parts(draw, _):
    shape = draw.shape()
    z = tf.complex(draw.tensor(tf.float32, shape), draw.tensor(tf.float32, draw.narrower(shape)))
    return [z, tf.math.real(z), tf.math.imag(z), tf.math.conj(z), tf.math.angle(z), tf.abs(z)]


@case("Cast")
def cast(draw, _):
    source, target = draw.pick([*NUMBERS, tf.bool]), draw.pick([*NUMBERS, tf.bool])
    low = 0 if target.is_unsigned and not source.is_integer else -100
    x = draw.tensor(source, draw.shape(), low, 100, edges=source.is_integer and target.is_integer)
    return ops.Cast(x=x, DstT=target)


@case("Bitcast")
def bitcast(draw, _):
    source, target = draw.pick(REALS), draw.pick([*INTEGERS, tf.float32])
    parts = [target.size // source.size] * (target.size > source.size)
    x = draw.tensor(source, draw.shape() + parts, 1, 100, known=[-1] * len(parts))
    return tf.bitcast(x, target)


@case("Select", "SelectV2", "ClipByValue", "AddN")
def several_operands(draw, name):
    shape, dtype = draw.shape(), draw.pick(COMMON)
    x, y, z = (draw.tensor(dtype, shape) for _ in range(3))
    if name == "AddN":
        return ops.AddN(inputs=[x, y, z])
    if name == "ClipByValue":
        low, high = draw.tensor(dtype, [], -3, 0), draw.tensor(dtype, draw.pick([[], shape]), 0, 3)
        return ops.ClipByValue(t=x, clip_value_min=low, clip_value_max=high)
    if name == "Select":
        rows = draw.pick([[], shape[:1], shape])
        return ops.Select(condition=draw.tensor(tf.bool, rows), x=x, y=y)
    condition = draw.tensor(tf.bool, draw.narrower(shape))
    return ops.SelectV2(condition=condition, t=x, e=draw.tensor(dtype, draw.narrower(shape)))


@case("Sum", "Prod", "Mean", "Max", "Min", "All", "Any", "EuclideanNorm")
def reduction(draw, name):
    dtypes = {"All": [tf.bool], "Any": [tf.bool], "EuclideanNorm": WIDE_FLOATS, "Prod": COMMON}
    shape, is_extreme = draw.shape(), name in ("Max", "Min")
    x = draw.tensor(dtypes.get(name, [*COMMON, tf.float16, tf.uint8]), shape, -2, 2, is_extreme)
    axes, keeps = draw.axes(len(shape)), draw.flag()
    if keeps and draw.flag():
        axes = draw.feed(tf.get_static_value(axes), axes.dtype)
    return getattr(ops, name)(input=x, axis=axes, keep_dims=keeps)


@case("ArgMax", "ArgMin")
def arg_extreme(draw, name):
    shape = draw.shape(1, empty=False)
    x = draw.tensor([*COMMON, tf.uint8, tf.bool], shape)
    axis = draw.axis(len(shape))
    return getattr(ops, name)(input=x, dimension=axis, output_type=draw.pick(INDICES))


@case("Cumsum", "Cumprod")
def scan(draw, name):
    shape = draw.shape(1)
    x, axis = draw.tensor(COMMON, shape), draw.axis(len(shape))
    return getattr(ops, name)(x=x, axis=axis, exclusive=draw.flag(), reverse=draw.flag())


@case("Softmax", "LogSoftmax")
def softmax(draw, name):
    return getattr(ops, name)(logits=draw.tensor(FLOATS[:4], draw.shape(1), -200, 200))


@case("L2Loss", "SoftmaxCrossEntropyWithLogits", "SparseSoftmaxCrossEntropyWithLogits")
def loss(draw, name):
    shape = draw.shape(2, 2, empty=False)
    x = draw.tensor(tf.float32, shape)
    if name == "L2Loss":
        return ops.L2Loss(t=x)
    is_sparse = name.startswith("Sparse")
    labels = draw.indices(shape[:1], shape[1]) if is_sparse else draw.tensor(x.dtype, shape, 0, 1)
    return getattr(ops, name)(features=x, labels=labels)


@case("BiasAdd", "BiasAddGrad")
def bias(draw, name):
    layout = draw.pick(["NHWC", "NCHW"])
    shape = draw.shape(2 + (layout == "NCHW"), 5, empty=False)
    x = draw.tensor(COMMON, shape)
    if name == "BiasAddGrad":
        return ops.BiasAddGrad(out_backprop=x, data_format=layout)
    values = draw.tensor(x.dtype, [shape[1 if layout == "NCHW" else -1]])
    return ops.BiasAdd(value=x, bias=values, data_format=layout)


@case("FusedBatchNorm", "FusedBatchNormV3")
def batch_norm(draw, name):
    layout = draw.pick(["NHWC", "NCHW"] + ["NDHWC"] * name.endswith("3"))
    shape = draw.shape(len(layout), len(layout), empty=False)
    x = draw.tensor([tf.float32] + [tf.float16] * name.endswith("3"), shape)
    keys = ["scale", "offset", "mean", "variance"]
    vectors = {key: draw.tensor(tf.float32, [shape[layout.index("C")]], 0.5, 2) for key in keys}
    attributes = {"is_training": draw.flag(), "exponential_avg_factor": draw.pick([1, 0.25])}
    return getattr(ops, name)(x=x, data_format=layout, epsilon=0.01, **vectors, **attributes)[:3]


@case("LRN")
def local_response(draw, _):
    x = draw.tensor(tf.float32, draw.shape(4, 4, empty=False))
    return ops.LRN(input=x, depth_radius=draw.int(0, 3), bias=2, alpha=0.3, beta=0.75)


@case("MatMul", "BatchMatMul", "BatchMatMulV2", "BatchMatMulV3")
def matmul(draw, name):
    batch = draw.shape(0, 3 * (name != "MatMul"))
    (rows, depth, columns), flips = draw.shape(3, 3), [draw.flag(), draw.flag()]
    dtype = draw.pick([*COMMON, tf.complex64] + [tf.float16] * (name != "BatchMatMulV3"))
    x, y = (
        draw.tensor(
            dtype, (draw.narrower(batch) if "V" in name else batch) + sides[:: 1 - 2 * flip]
        )
        for sides, flip in zip([[rows, depth], [depth, columns]], flips, strict=True)
    )
    if name == "MatMul":
        return ops.MatMul(a=x, b=y, transpose_a=flips[0], transpose_b=flips[1])
    extra = {"Tout": dtype} if name.endswith("3") else {}
    return getattr(ops, name)(x=x, y=y, adj_x=flips[0], adj_y=flips[1], **extra)


@case("MatrixInverse", "MatrixSolve", "MatrixTriangularSolve")
@case("Cholesky", "MatrixDeterminant", "LogMatrixDeterminant")
def square_matrices(draw, name):
    batch, (size, columns), dtype = draw.shape(0, 2), draw.shape(2, 2), draw.pick(WIDE_FLOATS)
    is_triangular = "Triangular" in name
    value = draw.random.uniform(-1, 1, [*batch, size, size]) + 5 * np.eye(size)
    if name == "Cholesky":  # Where it fails, TensorFlow leaves the upper triangle unwritten.
        factor = ops.Cholesky(input=draw.feed(value * draw.pick([1, 1, -1]), dtype))
        draw.references[factor.name] = tf.linalg.band_part(factor, -1, 0)
        return factor
    value = value if is_triangular else value[..., draw.random.permutation(size), :]
    if "Determinant" in name:
        return getattr(ops, name)(input=draw.feed(value * draw.pick([1, 1, 0]), dtype))
    x, options = draw.feed(value, dtype), {"adjoint": draw.flag()}
    if name == "MatrixInverse":
        return ops.MatrixInverse(input=x, **options)
    if is_triangular:
        batch, options["lower"] = draw.narrower(batch), draw.flag()
    return getattr(ops, name)(matrix=x, rhs=draw.tensor(dtype, [*batch, size, columns]), **options)


@case("Einsum")
def einsum(draw, _):
    equation = draw.pick(
        [
            "ab,bc->ac",
            "abc,cde->abde",
            "aecd,abcd->acbe",
            "...ab,...bc->...ac",
            "ab->ba",
            "abc->b",
            "a,b->ab",
            "a,a->",
            "abc,ad->db",
            "...a,ab->...b",
            "aa->",
            "aba,bc->cac",
            "...aaa->...aa",
        ]
    )
    sizes, batch = dict(zip("abcde", draw.shape(5, 5), strict=True)), draw.shape(0, 2)
    shapes = [
        draw.narrower(batch) * ("." in term) + [sizes[label] for label in term.strip(".")]
        for term in equation.split("->")[0].split(",")
    ]
    return ops.Einsum(inputs=[draw.tensor(tf.float32, each) for each in shapes], equation=equation)


@case("Shape")
def shape_arithmetic(draw, _):
    x = draw.tensor(ANY, draw.shape(1))
    sizes = ops.Shape(input=x, out_type=draw.pick(INDICES))
    mixed = tf.concat([sizes[::-1] * 2 - 3, [tf.reduce_prod(sizes) // 2]], 0)
    hashed = (ops.Size(input=x) + 2) * 1103515245 % 1000
    return [mixed, mixed % 3, mixed > 1, hashed, ops.Rank(input=x), *tf.shape_n([x, x])]


@case("Reshape")
def reshape(draw, _):
    factors = draw.shape(0, 5)

    def grouped():
        order = draw.random.permutation(factors) if draw.flag() else factors
        cuts = sorted(draw.ints(draw.int(0, 3), 0, len(factors)))
        return [int(np.prod(part)) for part in np.split(np.array(order), cuts)]

    x, sizes = draw.tensor(ANY, grouped()), grouped()
    if draw.flag():
        sizes[draw.axis(len(sizes))] = -1
    return tf.reshape(x, draw.sizes(sizes, draw.pick(INDICES)))


@case("ExpandDims", "Squeeze", "Transpose", "ConjugateTranspose", "ReverseV2", "EnsureShape")
def axes_moved(draw, name):
    shape = draw.shape(name == "ConjugateTranspose")  # A scalar crashes oneDNN.
    ones = [axis for axis, size in enumerate(shape) if size == 1 and draw.flag()]
    x = draw.tensor(ANY, shape, known=name == "Squeeze" and not ones or ())
    order = tf.constant(draw.random.permutation(len(shape)), tf.int32)
    return {
        "ExpandDims": lambda: tf.expand_dims(x, draw.axis(len(shape) + 1)),
        "Squeeze": lambda: tf.squeeze(x, ones),
        "ReverseV2": lambda: tf.reverse(x, draw.axes(len(shape))),
        "EnsureShape": lambda: tf.ensure_shape(x, [draw.pick([None, size]) for size in shape]),
    }.get(name, lambda: getattr(ops, name)(x=x, perm=order))()


@case("BroadcastTo", "BroadcastArgs", "Fill", "Tile")
def repeated(draw, name):
    shape = draw.shape()
    if name == "BroadcastArgs":
        return ops.BroadcastArgs(s0=draw.sizes(draw.narrower(shape)), s1=draw.sizes(shape))
    if name == "Fill":
        return ops.Fill(dims=draw.sizes(shape), value=draw.tensor(ANY, []))
    if name == "Tile":
        return tf.tile(draw.tensor(ANY, shape), draw.sizes(draw.ints(len(shape), 0, 3)))
    return tf.broadcast_to(draw.tensor(ANY, draw.narrower(shape)), draw.sizes(shape))


@case("Range", "LinSpace")
def sequence(draw, name):
    if name == "LinSpace":
        start, stop = draw.tensor(tf.float32, []), draw.tensor(tf.float32, [])
        return ops.LinSpace(start=start, stop=stop, num=draw.sizes(draw.int(1, 6)))
    dtype, start, step = draw.pick(COMMON), draw.int(-5, 5), draw.pick([-3, -1, 1, 2])
    limit = start + int(np.sign(step)) * draw.int(0, 9)
    return tf.range(*(draw.sizes(value, dtype) for value in (start, limit, step)))


@case("OneHot")
def one_hot(draw, _):
    shape, dtype = draw.shape(0, 3), draw.pick(COMMON)
    indices = draw.tensor([*INDICES, tf.uint8], shape, -1, 5)
    on, off, axis = draw.tensor(dtype, []), draw.tensor(dtype, []), draw.int(-1, len(shape))
    depth = draw.sizes(draw.int(1, 4))
    return ops.OneHot(indices=indices, depth=depth, on_value=on, off_value=off, axis=axis)


@case("Slice")
def plain_slice(draw, _):
    shape = draw.shape()
    begin = [draw.int(0, size) for size in shape]
    sizes = [draw.int(-1, size - start) for size, start in zip(shape, begin, strict=True)]
    return tf.slice(draw.tensor(ANY, shape), draw.sizes(begin), draw.sizes(sizes))


@case("StridedSlice", "StridedSliceGrad", "TensorStridedSliceUpdate")
def strided_slice(draw, name):
    shape, reads = draw.shape(1, empty=False), name == "StridedSlice"
    x, count = draw.tensor(ANY if reads else COMMON, shape), draw.int(1, len(shape))
    steps = [draw.pick([1, 1, 1, 2, 3, -1, -2]) for _ in range(count)]
    shrinks = [draw.int(0, 3) == 0 and step == 1 for step in steps]
    spec = {
        "begin": draw.sizes([draw.int(-1, 0) if each else draw.int(-6, 4) for each in shrinks]),
        "end": draw.sizes(draw.ints(count, -4, 6)),
        "strides": draw.sizes(steps),
        "begin_mask": draw.int(0, 2**count - 1),
        "end_mask": draw.int(0, 2**count - 1),
        "ellipsis_mask": draw.pick([0, 0, 1 << draw.int(0, count - 1)]),
        "new_axis_mask": draw.pick([0, draw.int(0, 2**count - 1)]),
        "shrink_axis_mask": sum(each << place for place, each in enumerate(shrinks)),
    }
    part = ops.StridedSlice(input=x, **spec)
    if name == "StridedSliceGrad":
        return ops.StridedSliceGrad(shape=tf.shape(x), dy=part, **spec)
    return part if reads else ops.TensorStridedSliceUpdate(input=x, value=-part, **spec)


@case("XlaDynamicUpdateSlice")
def update_slice(draw, _):
    shape = draw.shape(1, empty=False)
    x = draw.tensor(tf.float32, shape)
    update = draw.tensor(x.dtype, [draw.int(1, size) for size in shape])
    return xla.dynamic_update_slice(x, update, draw.sizes(draw.ints(len(shape), -1, 4)))


@case("ConcatV2", "Concat", "Pack")
def join(draw, name):
    shape, dtype = draw.shape(name != "Pack"), draw.pick(ANY)
    if name == "Pack":
        parts = [draw.tensor(dtype, shape) for _ in range(draw.int(1, 3))]
        return ops.Pack(values=parts, axis=draw.axis(len(shape) + 1))
    axis, parts = draw.axis(len(shape)), []
    for _ in range(draw.int(2, 4)):
        shape[axis] = draw.int(0, 3)
        parts.append(draw.tensor(dtype, shape))
    if name == "Concat":
        return ops.Concat(concat_dim=axis % len(shape), values=parts)
    return ops.ConcatV2(values=parts, axis=axis)


@case("Unpack", "Split", "SplitV")
def split(draw, name):
    shape, count = draw.shape(1), draw.int(1, 3)
    axis, sizes = draw.axis(len(shape)), draw.ints(count, 0, 3)
    shape[axis] = {"Unpack": count, "Split": count * sizes[0], "SplitV": sum(sizes)}[name]
    x = draw.tensor(ANY, shape)
    if name == "Unpack":
        return ops.Unpack(value=x, num=count, axis=axis)
    if name == "Split":
        return ops.Split(axis=axis, value=x, num_split=count)
    if count > 1 and draw.flag():
        sizes[draw.axis(count)] = -1
    return ops.SplitV(value=x, size_splits=draw.sizes(sizes), axis=axis, num_split=count)


@case("Pad", "PadV2", "MirrorPad")
def pad(draw, name):
    shape, mode = draw.shape(1, empty=name != "MirrorPad"), draw.pick(["REFLECT", "SYMMETRIC"])
    x = draw.tensor(COMMON, shape)
    limits = [size - (mode == "REFLECT") if name == "MirrorPad" else 2 for size in shape]
    paddings = draw.sizes([draw.ints(2, 0, limit) for limit in limits], draw.pick(INDICES))
    extra = {"MirrorPad": {"mode": mode}, "PadV2": {"constant_values": tf.cast(3, x.dtype)}}
    return getattr(ops, name)(input=x, paddings=paddings, **extra.get(name, {}))


@case("SpaceToDepth", "DepthToSpace")
def depth_blocks(draw, name):
    (batch, height, width, depth), block = draw.shape(4, 4, empty=False), draw.int(2, 3)
    shape = [batch, height, width, depth * block**2]
    if name == "SpaceToDepth":
        shape = [batch, height * block, width * block, depth]
    return getattr(ops, name)(input=draw.tensor(COMMON, shape), block_size=block)


@case("SpaceToBatchND", "BatchToSpaceND")
def batch_blocks(draw, name):
    shape = draw.shape(2, 4, empty=False)
    block = draw.ints(draw.int(1, len(shape) - 1), 1, 3)
    borders = [draw.ints(2, 0, size // 2) for size in block]
    if name == "BatchToSpaceND":
        x = draw.tensor(COMMON, [shape[0] * int(np.prod(block)), *shape[1:]])
        return ops.BatchToSpaceND(input=x, block_shape=draw.sizes(block), crops=draw.sizes(borders))
    for axis, size in enumerate(block):
        shape[axis + 1] = (shape[axis + 1] + 1) * size - sum(borders[axis])
    return tf.space_to_batch_nd(draw.tensor(COMMON, shape), draw.sizes(block), draw.sizes(borders))


@case("Gather", "GatherV2", "GatherNd")
def gather(draw, name):
    shape = draw.shape(1, empty=False)
    x, outer = draw.tensor(ANY, shape), draw.shape(0, 2)
    if name == "Gather":
        return ops.Gather(params=x, indices=draw.indices(outer, shape[0]))
    if name == "GatherNd":
        depth = draw.int(1, len(shape))
        return tf.gather_nd(x, draw.indices([*outer, depth], min(shape[:depth]), known=[-1]))
    axis = draw.int(0, len(shape) - 1)
    batch = draw.int(0, axis)
    indices = draw.indices(shape[:batch] + outer, shape[axis])
    return ops.GatherV2(params=x, indices=indices, axis=axis, batch_dims=batch)


@case("ReverseSequence", "Roll")
def reorder(draw, name):
    shape = draw.shape(2, empty=False)
    x, (time, batch) = draw.tensor(COMMON, shape), draw.random.permutation(len(shape))[:2]
    if name == "Roll":
        return tf.roll(x, draw.sizes(draw.ints(3, -7, 7)), [time, batch, -1])
    return tf.reverse_sequence(x, draw.indices([shape[batch]], shape[time] + 1), time, batch)


@case("ScatterNd", *(f"TensorScatter{kind}" for kind in ("Add", "Sub", "Min", "Max", "Update")))
def scatter(draw, name):
    shape, outer, dtype = draw.shape(1, empty=False), draw.shape(1, 2), draw.pick(COMMON)
    depth = draw.int(1, len(shape))
    indices = draw.indices([*outer, depth], min(shape[:depth]), known=[-1])
    updates = draw.tensor(dtype, outer + shape[depth:])
    if name == "ScatterNd":
        return tf.scatter_nd(indices, updates, draw.sizes(shape, indices.dtype))
    return getattr(ops, name)(tensor=draw.tensor(dtype, shape), indices=indices, updates=updates)


@case(*(f"UnsortedSegment{kind}" for kind in ("Sum", "Prod", "Min", "Max")))
def unsorted_segments(draw, name):
    shape = draw.shape(1)
    ids = draw.tensor(INDICES, shape[: draw.int(1, len(shape))], -1, 3)
    x = draw.tensor(COMMON, shape)
    return getattr(ops, name)(data=x, segment_ids=ids, num_segments=draw.sizes(draw.int(4, 5)))


@case(*(f"Segment{kind}" for kind in ("Sum", "Prod", "Min", "Max", "Mean")))
@case("SparseSegmentSum", "SparseSegmentMean", "SparseSegmentSqrtNWithNumSegments")
def sorted_segments(draw, name):
    shape = draw.shape(1, empty=False)
    ids = draw.feed(sorted(draw.ints(shape[0], 0, 4)), tf.int32)
    extra = {"indices": draw.indices(shape[:1], shape[0])} if "Sparse" in name else {}
    extra |= {"num_segments": 6} if "Num" in name else {}
    x = draw.tensor(WIDE_FLOATS if extra else COMMON, shape)
    return getattr(ops, name)(data=x, segment_ids=ids, **extra)


@case("DynamicPartition", "DynamicStitch", "InvertPermutation")
def partition(draw, name):
    shape = draw.shape(1)
    order = draw.feed(draw.random.permutation(shape[0]), tf.int32)
    if name == "InvertPermutation":
        return tf.math.invert_permutation(order)
    ids = draw.indices(shape[:1], 3, tf.int32)
    parts = tf.dynamic_partition(draw.tensor(COMMON, shape), ids, 3)
    if name == "DynamicPartition":
        return parts
    return tf.dynamic_stitch(tf.dynamic_partition(order, ids, 3), parts)


@case("SparseToDense", "SparseTensorDenseMatMul")
@case("SparseReshape", "SparseReorder", "SparseFillEmptyRows")
def sparse(draw, name):
    shape = draw.shape(2, 2, empty=False)
    places = np.argwhere(draw.random.random(shape) < 0.5)
    if name in ("SparseReorder", "SparseFillEmptyRows"):
        draw.random.shuffle(places)
    indices, values = draw.feed(places, tf.int64), draw.tensor(tf.float32, [len(places)])
    matrix = tf.SparseTensor(indices, values, draw.sizes(shape, tf.int64))
    if name == "SparseToDense":
        return tf.sparse.to_dense(matrix, 7.0)
    if name == "SparseReshape":
        return tf.sparse.reshape(matrix, draw.sizes([shape[1], 1, -1], tf.int64)).indices
    if name == "SparseReorder":
        return tf.nest.flatten(tf.sparse.reorder(matrix), expand_composites=True)
    if name == "SparseFillEmptyRows":
        parts = {"indices": indices, "values": values, "dense_shape": matrix.dense_shape}
        return ops.SparseFillEmptyRows(**parts, default_value=7.0)
    flip = draw.flag()
    dense = draw.tensor(tf.float32, [shape[not flip], 3])
    return tf.sparse.sparse_dense_matmul(matrix, dense, adjoint_a=flip)


@case("RaggedRange", "RaggedGather")
def ragged(draw, name):
    count, dtype = draw.int(1, 4), draw.pick(INDICES)
    starts, limits = draw.tensor(dtype, draw.pick([[], [count]])), draw.tensor(dtype, [count])
    rows = tf.ragged.range(starts, limits, draw.sizes(draw.pick([-2, 1, 3]), dtype))
    if name == "RaggedGather":
        nested = rows.with_values(tf.ragged.range(rows.values)) if draw.flag() else rows
        rows = tf.gather(nested, draw.indices([draw.int(0, 5)], count))
    return tf.nest.flatten(rows, expand_composites=True)


@case("UnravelIndex")
def unravel_index(draw, _):
    shape = draw.shape(1, empty=False)
    places = draw.indices(draw.shape(0, 1, empty=False), np.prod(shape))
    return tf.unravel_index(places, draw.sizes(shape, places.dtype))


@case("Bincount", "DenseBincount", "HistogramFixedWidth", "Bucketize")
def counting(draw, name):
    shape = draw.shape(1, 2, empty=False)
    if name == "Bucketize":
        return ops.Bucketize(input=draw.tensor(COMMON, shape), boundaries=[-2, 0, 0.5, 3])
    if name == "HistogramFixedWidth":
        return tf.histogram_fixed_width(draw.tensor(tf.float32, shape), [-2.0, 3.0], draw.sizes(4))
    x, size = draw.indices(shape, 6, tf.int32), draw.sizes(4)
    weights = draw.tensor(tf.float32, draw.pick([shape, [0]]))
    if name == "Bincount":
        return ops.Bincount(arr=x, size=size, weights=weights)
    return ops.DenseBincount(input=x, size=size, weights=weights)


@case("Where", "Unique", "UniqueWithCounts")
def data_dependent(draw, name):
    if name == "Where":
        return ops.Where(condition=draw.tensor([tf.bool, tf.int32], draw.shape(1), -1, 1))
    return getattr(ops, name)(
        x=draw.tensor(COMMON, [draw.int(0, 20)], edges=True), out_idx=draw.pick(INDICES)
    )


@case("ListDiff")
def list_diff(draw, _):
    x = draw.tensor(COMMON, [draw.int(0, 9)])
    kept = ops.ListDiff(x=x, y=draw.tensor(x.dtype, [draw.int(0, 4)]))
    # Not knowing the rank, tensordot finds the free axes with this op.
    unranked = v1.placeholder_with_default(draw.tensor(tf.float32, [*draw.shape(0, 3), 2]), None)
    return [*kept, tf.tensordot(unranked, draw.tensor(tf.float32, [2, 3]), 1)]


@case("TopKV2", "NthElement", "InTopKV2", "LowerBound", "UpperBound")
def ranking(draw, name):
    shape = draw.shape(1, empty=False) if name[0] in "TN" else draw.shape(2, 2, empty=False)
    shape[-1] *= draw.pick([1, 7])
    x, k = draw.tensor(tf.float32 if name == "InTopKV2" else COMMON, shape), draw.int(0, shape[-1])
    if name == "TopKV2":
        return tf.math.top_k(x, draw.sizes(k))
    if name == "NthElement":
        return ops.NthElement(input=x, n=draw.sizes(k % shape[-1]), reverse=draw.flag())
    if name == "InTopKV2":
        return tf.math.in_top_k(draw.indices(shape[:1], shape[1] + 1), x, k)
    draw.feeds[x].sort()
    return getattr(ops, name)(sorted_inputs=x, values=draw.tensor(x.dtype, [shape[0], 3]))


@case("MatrixBandPart", "MatrixDiagV3", "MatrixDiagPartV3", "MatrixSetDiagV3", "Diag", "DiagPart")
def diagonals(draw, name):
    shape = draw.shape(2, empty=False)
    x = draw.tensor(COMMON, shape, known=[-2, -1] * (name == "MatrixDiagV3"))
    k = draw.int(1 - shape[-2], shape[-1] - 1)
    part = tf.linalg.diag_part(x, k=k)
    return {
        "MatrixBandPart": lambda: tf.linalg.band_part(x, draw.int(-1, 1), draw.sizes(1)),
        "MatrixDiagV3": lambda: [
            tf.linalg.diag(x, k=k, padding_value=9),
            tf.linalg.diag(part, k=k, num_rows=shape[-2], num_cols=shape[-1]),
        ],
        "MatrixDiagPartV3": lambda: part,
        "MatrixSetDiagV3": lambda: tf.linalg.set_diag(x, -part, k=k),
        "Diag": lambda: ops.Diag(diagonal=part),
        "DiagPart": lambda: ops.DiagPart(input=draw.tensor(COMMON, shape[:2] * 2)),
    }[name]()


def window(draw, rank, explicit=False, dilated=False):
    """Spatial sizes of an input and of a window that fits it, and attributes."""
    sizes, strides = draw.ints(rank, 1, 3), draw.ints(rank, 1, 3)
    padding = draw.pick(["SAME", "VALID"] + ["EXPLICIT"] * explicit)
    if rank == 3 and padding == "SAME":  # For longer strides, TensorFlow's own kernels disagree.
        strides = [min(stride, size + 1) for stride, size in zip(strides, sizes, strict=True)]
    attributes = {"strides": [1, *strides, 1], "padding": padding}
    dilations = [1] * rank
    if dilated and draw.flag():
        dilations = draw.ints(rank, 1, 2)
        attributes |= {"strides": [1] * (rank + 2), "dilations": [1, *dilations, 1]}
    if padding == "EXPLICIT":
        amounts = [draw.int(0, size - 1) for size in sizes for _ in range(2)]
        attributes["explicit_paddings"] = [0, 0, *amounts, 0, 0]
    reach = [
        (size - 1) * step * (padding != "SAME") for size, step in zip(sizes, dilations, strict=True)
    ]
    return [each + draw.int(1, 6) for each in reach], sizes, attributes


@case("Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter")
@case("Conv3D", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2")
@case(*(f"DepthwiseConv2dNative{kind}" for kind in ("", "BackpropInput", "BackpropFilter")))
def convolution(draw, name):
    forward = name.split("Backprop")[0]
    rank, is_depthwise = 2 + (forward == "Conv3D"), forward.startswith("Depthwise")
    spatial, sizes, attributes = window(draw, rank, rank == 2, dilated=name == "Conv2D")
    spatial[-1] += attributes["strides"][-2]  # TensorFlow mixes up the strides of a single column.
    if is_depthwise:
        attributes["strides"][2] = attributes["strides"][1]
    groups = draw.int(1, 3) if name == "Conv2D" else 1
    taken, given, dtype = draw.int(1, 3), draw.int(1, 3), draw.pick([*WIDE_FLOATS, tf.float32])
    known = [-1] * (groups > 1)
    x = draw.tensor(dtype, [draw.int(1, 2), *spatial, taken * groups], known=known)
    weights = draw.tensor(dtype, [*sizes, taken, given * groups], known=[-2] * (groups > 1))
    y = getattr(ops, forward)(input=x, filter=weights, **attributes)
    if "Input" in name:
        return getattr(ops, name)(
            input_sizes=tf.shape(x), filter=weights, out_backprop=y, **attributes
        )
    if "Filter" in name:
        return getattr(ops, name)(
            input=x, filter_sizes=tf.shape(weights), out_backprop=y, **attributes
        )
    return y


@case("FusedPadConv2D", "FusedResizeAndPadConv2D", "AdjustContrastv2")
def fused_padding(draw, name):
    x = draw.tensor(tf.float32, [1, *draw.ints(2, 3, 6), 2], known=[0])
    if name == "AdjustContrastv2":
        return ops.AdjustContrastv2(images=x, contrast_factor=draw.tensor(tf.float32, []))
    extra = {"size": draw.ints(2, 3, 8), "resize_align_corners": draw.flag()}
    return getattr(ops, name)(
        input=x,
        paddings=[[0, 0], draw.ints(2, 0, 2), draw.ints(2, 0, 2), [0, 0]],
        filter=draw.tensor(tf.float32, [2, 3, 2, 2]),
        mode=draw.pick(["REFLECT", "SYMMETRIC"]),
        strides=[1, *[draw.int(1, 2)] * 2, 1],
        padding=draw.pick(["SAME", "VALID"]),
        **(extra if "Resize" in name else {}),
    )


@case("FusedConv2D", "FusedMatMul")
def fused_by_grappler(draw, name):
    is_conv, activation = (
        name == "FusedConv2D",
        draw.pick(["", "Relu", "Relu6", "Elu", "LeakyRelu"]),
    )
    first, count = draw.pick([("BiasAdd", 1)] + [("FusedBatchNorm", 4)] * is_conv)
    x = draw.tensor(tf.float32, [2, 4, 4, 3] if is_conv else [2, 3])
    weights = draw.tensor(tf.float32, [2, 2, 3, 3] if is_conv else [3, 3])
    attributes = {"fused_ops": [first] + [activation] * bool(activation), "leakyrelu_alpha": 0.3}
    if is_conv:
        attributes |= {"strides": [1, 2, 2, 1], "padding": "SAME", "epsilon": 0.1, "host_args": []}
        attributes |= {"input": x, "filter": weights, "num_args": count, "explicit_paddings": []}
        attributes |= {"data_format": "NHWC", "filter_format": "HWIO", "dilations": [1] * 4}
        attributes |= {"use_cudnn_on_gpu": True}
    else:
        attributes |= {
            "a": x,
            "b": weights,
            "transpose_a": False,
            "transpose_b": draw.flag(),
            "epsilon": 0.1,
        }
    vectors = [draw.tensor(tf.float32, [3], 0.5, 2) for _ in range(count)]
    return apply_op(f"_{name}", args=vectors, **attributes)


def channels_first(x):
    return tf.transpose(x, [0, x.shape.rank - 1, *range(1, x.shape.rank - 1)])


def attributes_channels_first(rank, attributes):
    """Each list has one or two entries for each dimension."""
    moved = {"data_format": "NCDHW" if rank == 3 else "NCHW"}
    for key, value in attributes.items():
        width = len(value) // (rank + 2)
        is_list = isinstance(value, list)
        moved[key] = value[:width] + value[-width:] + value[width:-width] if is_list else value
    return moved


@case("GroupedConv", "GroupedConvBackpropInput", "GroupedConvBackpropFilter")
def convolution_of_gpus(draw, name):
    """Channels first, with groups, strides and dilations, as plain convolutions compute it."""
    rank, groups, (taken, given) = draw.int(2, 3), draw.int(1, 3), draw.ints(2, 1, 2)
    sizes, dilations = draw.ints(rank, 1, 3), draw.ints(rank, 1, 2)
    spatial = [(size - 1) * 2 + draw.int(4, 6) for size in sizes]
    plain = {"strides": [1, *draw.ints(rank, 1, 2), 1], "padding": draw.pick(["SAME", "VALID"])}
    x = draw.tensor(tf.float32, [2, *spatial, taken * groups], known=[-1])
    weights = spread = draw.tensor(tf.float32, [*sizes, taken, given * groups], known=True)
    for axis, (size, step) in enumerate(zip(sizes, dilations, strict=True)):
        places = np.eye((size - 1) * step + 1, dtype="f")[:, ::step]
        spread = tf.experimental.numpy.moveaxis(tf.tensordot(places, spread, [1, axis]), 0, axis)
    convolve, suffix = getattr(ops, f"Conv{rank}D"), "V2" * (rank == 3)
    parts = zip(tf.split(x, groups, -1), tf.split(spread, groups, -1), strict=True)
    y = tf.concat([convolve(input=part, filter=own, **plain) for part, own in parts], -1)
    gradients = tf.gradients(y, [x, weights], y)

    attributes = attributes_channels_first(rank, plain | {"dilations": [1, *dilations, 1]})
    x, y = channels_first(x), channels_first(y)
    op = getattr(ops, name.replace("GroupedConv", f"Conv{rank}D") + suffix * ("Back" in name))
    if name.endswith("Input"):
        result = op(input_sizes=tf.shape(x), filter=weights, out_backprop=y, **attributes)
        y = channels_first(gradients[0])
    elif name.endswith("Filter"):
        result = op(input=x, filter_sizes=weights.shape, out_backprop=y, **attributes)
        y = gradients[1]
    else:
        result = op(input=x, filter=weights, **attributes)
    draw.references[result.name] = y
    return result


@case("MaxPoolChannelsFirst", "AvgPool3DChannelsFirst")
def pooling_of_gpus(draw, name):
    op, rank = getattr(ops, name.removesuffix("ChannelsFirst")), 2 + ("3D" in name)
    spatial, sizes, attributes = window(draw, rank, explicit=rank == 2)
    attributes["ksize"] = [1, *sizes, 1]
    x = draw.tensor(tf.float32, [2, *spatial, 3])
    result = op(input=channels_first(x), **attributes_channels_first(rank, attributes))
    draw.references[result.name] = channels_first(op(input=x, **attributes))
    return result


@case("MaxPool", "MaxPoolV2", "MaxPool3D", "MaxPoolWithArgmax", "MaxPoolGrad")
@case("AvgPool", "AvgPool3D", "AvgPoolGrad", "AvgPool3DGrad")
def pooling(draw, name):
    forward = name.removesuffix("Grad")
    spatial, sizes, attributes = window(draw, 2 + ("3D" in name), explicit=name == "MaxPool")
    attributes["ksize"] = [1, *sizes, 1]
    dtypes = [tf.float32] + [tf.float16, tf.int32, tf.uint8] * (name == "MaxPool")
    x = draw.tensor(dtypes, [draw.int(1, 2), *spatial, draw.int(1, 3)], -100, 200)
    if name == "MaxPoolWithArgmax":
        attributes["include_batch_in_index"] = draw.flag()
    y = getattr(ops, forward)(**{"value" if forward == "AvgPool" else "input": x}, **attributes)
    if name == "MaxPoolGrad":
        return ops.MaxPoolGrad(orig_input=x, orig_output=y, grad=y, **attributes)
    if name != forward:
        return getattr(ops, name)(orig_input_shape=tf.shape(x), grad=y, **attributes)
    return y


@case("Dilation2D", "ExtractImagePatches")
def patches(draw, name):
    spatial, sizes, attributes = window(draw, 2, dilated=True)
    attributes["rates"] = attributes.pop("dilations", [1] * 4)
    x = draw.tensor(WIDE_FLOATS, [2, *spatial, 3])
    if name == "Dilation2D":
        return ops.Dilation2D(input=x, filter=draw.tensor(x.dtype, [*sizes, 3]), **attributes)
    return ops.ExtractImagePatches(images=x, ksizes=[1, *sizes, 1], **attributes)


@case("ExtractVolumePatches")
def volume_patches(draw, _):
    x = draw.tensor(COMMON, [2, *draw.ints(3, 2, 8), 2])
    sizes, strides = [1, *draw.ints(3, 1, 2), 1], [1, *draw.ints(3, 1, 5), 1]
    return tf.extract_volume_patches(x, sizes, strides, draw.pick(["SAME", "SAME", "VALID"]))


@case("ResizeBilinear", "ResizeNearestNeighbor", "ResizeBicubic", "ResizeArea")
def resize(draw, name):
    x = draw.tensor([tf.float32, tf.uint8], [2, *draw.ints(2, 1, 9), 2], 0, 200)
    modes = [{}, {"align_corners": True}] + [{"half_pixel_centers": True}] * (name != "ResizeArea")
    return getattr(ops, name)(images=x, size=draw.sizes(draw.ints(2, 1, 12)), **draw.pick(modes))


@case("ScaleAndTranslate")
def scale_and_translate(draw, _):
    kernels = ["box", "triangle", "gaussian", "keyscubic", "mitchellcubic", "lanczos1", "lanczos5"]
    return ops.ScaleAndTranslate(
        images=draw.tensor([tf.float32, tf.uint8], [2, *draw.ints(2, 1, 9), 2]),
        size=draw.sizes(draw.ints(2, 1, 9)),
        scale=draw.tensor(tf.float32, [2], 0.3, 2),
        translation=draw.tensor(tf.float32, [2], -1, 1),
        kernel_type=draw.pick(kernels),
        antialias=draw.flag(),
    )


@case("RGBToHSV", "HSVToRGB", "AdjustHue", "AdjustSaturation")
def colors(draw, name):
    x = draw.feed(draw.random.integers(0, 5, [*draw.shape(2, 3), 3]) / 4, tf.float32)
    extra = {"AdjustHue": "delta", "AdjustSaturation": "scale"}.get(name)
    amount = {extra: draw.tensor(tf.float32, [], -0.5, 1)} if extra else {}
    return getattr(ops, name)(images=x, **amount)


@case("AudioSpectrogram", "Mfcc")
def audio_features(draw, name):
    if name == "Mfcc":
        x = draw.tensor(tf.float32, [*draw.ints(2, 1, 2), draw.pick([33, 65])], 0, 9)
        limits = {"lower_frequency_limit": draw.int(20, 400), "upper_frequency_limit": 3500}
        counts = {"filterbank_channel_count": draw.int(5, 12), "dct_coefficient_count": 4}
        rate = draw.sizes(draw.pick([8000, 16000]))
        return ops.Mfcc(spectrogram=x, sample_rate=rate, **limits, **counts)
    x = draw.tensor(tf.float32, [draw.int(8, 40), draw.int(1, 2)])
    frames = {"window_size": draw.int(2, 12), "stride": draw.int(1, 9)}
    return ops.AudioSpectrogram(input=x, magnitude_squared=draw.flag(), **frames)


@case("CTCGreedyDecoder")
def greedy_decoder(draw, _):
    steps, batch = draw.int(1, 9), draw.int(1, 3)
    return ops.CTCGreedyDecoder(
        inputs=draw.tensor(WIDE_FLOATS, [steps, batch, 3]),
        sequence_length=draw.indices([batch], steps + 1, tf.int32),
        merge_repeated=draw.flag(),
        blank_index=draw.int(-1, 1),
    )


@case("CombinedNonMaxSuppression")
def combined_suppression(draw, _):
    shape = [draw.int(1, 2), draw.int(0, 9), draw.int(1, 3)]
    boxes = draw.tensor(tf.float32, [*shape[:2], draw.pick([1, shape[2]]), 4], 0, 0.6)
    draw.feeds[boxes][..., 2:] += draw.feeds[boxes][..., :2]
    scores, limits = draw.tensor(tf.float32, shape, 0, 1), draw.ints(2, 1, 7)
    return tf.image.combined_non_max_suppression(
        boxes, scores, *limits, 0.1, 0.3, draw.flag(), draw.flag()
    )


@case("CropAndResize")
def crop_and_resize(draw, _):
    x, count = draw.tensor([tf.float32, tf.uint8], [2, *draw.ints(2, 1, 6), 2]), draw.int(0, 4)
    boxes, owners = (
        draw.tensor(tf.float32, [count, 4], -0.2, 1.2),
        draw.indices([count], 2, tf.int32),
    )
    size, method = draw.sizes(draw.ints(2, 1, 4)), draw.pick(["bilinear", "nearest"])
    return tf.image.crop_and_resize(x, boxes, owners, size, method, extrapolation_value=9)


@case(*(f"NonMaxSuppressionV{version}" for version in (2, 3, 4, 5)))
def suppression(draw, name):
    count, version = draw.int(0, 12), int(name[-1])
    inputs = {
        "boxes": draw.tensor(tf.float32, [count, 4], 0, 1),
        "scores": draw.tensor(tf.float32, [count], -1, 1),
        "max_output_size": draw.sizes(draw.int(0, 8)),
        "iou_threshold": 0.2,
    }
    inputs |= {"score_threshold": draw.pick([0.3, -0.9])} if version > 2 else {}
    inputs |= {"pad_to_max_output_size": draw.flag()} if version > 3 else {}
    inputs |= {"soft_nms_sigma": draw.pick([0.0, 0.5])} if version > 4 else {}
    return getattr(ops, name)(**inputs)


@case("FFT", "IFFT", "FFT2D", "IFFT3D", "RFFT", "IRFFT", "RFFT2D", "IRFFT2D")
def fourier(draw, name):
    axes = int(name[-2]) if name.endswith("D") else 1
    shape = draw.shape(axes, empty=False)
    shape[-1] *= draw.pick([1, 6, 11])
    x = draw.tensor(tf.float32 if name.startswith("R") else tf.complex64, shape)
    lengths = [draw.int(1, size) for size in shape[-axes:]]
    extra = {"fft_length": draw.sizes(lengths)} if "R" in name else {}
    return getattr(ops, name)(input=x, **extra)


@case(*(f"FakeQuantWithMinMax{kind}" for kind in ("Args", "Vars", "VarsPerChannel")))
def fake_quantization(draw, name):
    shape = draw.shape(1, 2, empty=False)
    low = draw.random.uniform(-3, 1, shape[-1:] * name.endswith("Channel"))
    bounds = {"min": low, "max": low + draw.random.uniform(0.5, 4, np.shape(low))}
    for key, value in bounds.items():
        bounds[key] = float(value) if name.endswith("Args") else draw.feed(value, tf.float32)
    x, bits = draw.tensor(tf.float32, shape), draw.int(2, 8)
    return getattr(ops, name)(inputs=x, num_bits=bits, narrow_range=draw.flag(), **bounds)


@case("QuantizeAndDequantizeV2", "QuantizeAndDequantizeV4", "Dequantize")
def quantization(draw, name):
    shape = draw.shape(1, empty=False)
    mode = draw.pick(["MIN_COMBINED", "MIN_FIRST", "SCALED"])
    axis = draw.int(-1, len(shape) - 1) if mode != "MIN_FIRST" else -1
    ranges = [shape[axis]] * (axis >= 0)
    low, high = draw.tensor(tf.float32, ranges, -3, -1), draw.tensor(tf.float32, ranges, 1, 3)
    common = {"axis": axis, "narrow_range": draw.flag()}
    if name == "Dequantize":
        x = tf.bitcast(draw.tensor(tf.uint8, shape, 0, 255), draw.pick([tf.quint8, tf.qint8]))
        return ops.Dequantize(input=x, min_range=low, max_range=high, mode=mode, **common)
    common |= {
        "signed_input": draw.flag(),
        "range_given": draw.flag() and axis < 0,
        "num_bits": draw.int(2, 8),
    }
    x = draw.tensor(tf.float32, shape, 0.5 - 4 * common["signed_input"], 4)
    return getattr(ops, name)(input=x, input_min=low, input_max=high, **common)


@case("GRUBlockCell", "LSTMBlockCell", "BlockLSTM")
def block_cell(draw, name):
    batch, width, units = draw.shape(3, 3, empty=False)
    shapes = {"x": [3] * (name == "BlockLSTM") + [batch, width], "h_prev": [batch, units]}
    if name == "GRUBlockCell":
        shapes |= {"w_ru": [width + units, 2 * units], "w_c": [width + units, units]}
        shapes |= {"b_ru": [2 * units], "b_c": [units]}
    else:
        shapes |= {"cs_prev": [batch, units], "w": [width + units, 4 * units], "b": [4 * units]}
        shapes |= {key: [units] for key in ("wci", "wcf", "wco")}
    inputs = {key: draw.tensor(tf.float32, shape, -1, 1) for key, shape in shapes.items()}
    extra = {"use_peephole": draw.flag(), "cell_clip": draw.pick([-1, 0.5])}
    if name == "BlockLSTM":  # Past the last step, only the cell and the state are set.
        return ops.BlockLSTM(seq_len_max=draw.tensor(tf.int64, [], 1, 3), **inputs, **extra)[1::5]
    return getattr(ops, name)(**inputs, **(extra if name == "LSTMBlockCell" else {}))


@case("If", "Case")
def conditional(draw, name):
    x = draw.tensor(COMMON, draw.shape(1))
    branches = [lambda: (x + 1, x), lambda: (x[1:], x), lambda: (tf.concat([x, x], 0), x)]
    branches += [lambda: (x * 2, x), lambda: (-x, x)]
    if name == "If":
        return tf.cond(draw.tensor(tf.bool, []), *branches[draw.flag() :][:2])
    return tf.switch_case(draw.tensor(tf.int32, [], -1, 5), branches)


@case("OptionalFromValue")
def gradient_of_control_flow(draw, _):
    x, flag = draw.tensor(tf.float32, draw.shape(1)), draw.tensor(tf.bool, [])
    y = tf.cond(flag, lambda: tf.sin(x) * x, lambda: tf.cos(x + 1))
    y = tf.while_loop(lambda i, _: i < 2, lambda i, y: (i + 1, tf.sin(y) * x), (0, y))[1]
    return tf.gradients(y, x)


@case("FakeParam", "Print")
def without_effect(draw, name):
    x = draw.tensor(tf.float32, [2, 3])
    if name == "Print":
        return ops.Print(input=x, data=[tf.as_string(x)], first_n=0) + 1
    return tf.cond(
        draw.feed(True, tf.bool),
        lambda: x * x,
        lambda: ops.FakeParam(dtype=x.dtype, shape=[None, 3]),
    )


@case("While")
def growing_loop(draw, _):
    x, rounds = draw.tensor(COMMON, draw.shape(1)), draw.tensor(tf.int32, [], 0, 3)

    def body(i, grown, kept):
        kept = tf.cond(i > 0, lambda: kept + grown[-1], lambda: kept * 2)
        return i + 1, tf.concat([grown, kept[None]], 0), kept

    start = tf.constant(0), x[None][:0], x
    shapes = tf.TensorShape([]), tf.TensorShape([None]).concatenate(x.shape), x.shape
    return tf.while_loop(lambda i, *_: i < rounds, body, start, shapes)


@case("TensorList")
def tensor_array(draw, _):
    x = draw.tensor(COMMON, draw.shape(2, empty=False))
    length, grows = tf.shape(x)[0], draw.flag()
    source = tf.TensorArray(x.dtype, length, clear_after_read=False).unstack(x)
    target = tf.TensorArray(x.dtype, 0 if grows else length, grows, clear_after_read=False)

    def body(i, total, target):
        total += source.read(i)
        return i + 1, total, target.write(i, total)

    target = tf.while_loop(lambda i, *_: i < length, body, (0, x[0], target))[2]
    order = tf.range(length)[::-1]
    turned = tf.TensorArray(x.dtype, length).scatter(order, x).stack()
    return [target.stack(), target.concat(), target.gather(order), target.size(), turned]


@case("TensorListPushBack")
def stack_of_items(draw, _):
    x, rounds = draw.tensor(COMMON, draw.shape(0, 2)), draw.tensor(tf.int32, [], 1, 3)
    declared = {"element_shape": -1, "element_dtype": x.dtype}

    def body(i, item, items):
        return i + 1, item * 2, ops.TensorListPushBack(input_handle=items, tensor=item)

    start = 0, x, ops.EmptyTensorList(max_num_elements=-1, **declared)
    items = tf.while_loop(lambda i, *_: i < rounds, body, start)[2]
    rest, last = ops.TensorListPopBack(input_handle=items, **declared)
    stacked = ops.TensorListStack(input_handle=items, **declared)
    return [last, stacked, ops.TensorListLength(input_handle=rest)]


@case("TensorListSplit")
def list_of_parts(draw, _):
    count, rows = draw.ints(2, 1, 3)
    x, order = draw.tensor(COMMON, [count * rows, 2]), draw.random.permutation(count)
    declared = {"element_shape": -1, "element_dtype": x.dtype}
    parts = ops.TensorListSplit(
        tensor=x, element_shape=-1, lengths=draw.sizes([rows] * count, tf.int64)
    )
    stacked = ops.TensorListStack(input_handle=parts, **declared)
    moved = ops.TensorListScatterV2(
        tensor=stacked, indices=draw.sizes(order), element_shape=[rows, 2], num_elements=-1
    )
    resized = ops.TensorListResize(input_handle=moved, size=draw.sizes(draw.int(1, 4)))
    return [
        *ops.TensorListConcat(input_handle=moved, element_dtype=x.dtype),
        ops.TensorListStack(input_handle=resized, **declared),
        ops.TensorListElementShape(input_handle=moved, shape_type=tf.int32),
    ]


@case("SpaceToBatch", "Conv", "SparseMatMul", "ToBool", "RaggedBincount", "QuantizeAndDequantizeV3")
def other_spellings(draw, name):
    x, borders = draw.tensor(tf.float32, [2, 3, 4, 2]), [[0, 1], [2, 0]]
    if name == "SpaceToBatch":
        y = ops.SpaceToBatch(input=x, paddings=borders, block_size=2)
        return [y, ops.BatchToSpace(input=y, crops=borders[::-1], block_size=2)]
    if name == "Conv":
        weights = draw.tensor(x.dtype, [2, 2, 2, 3])
        return ops.Conv(input=x, filter=weights, strides=[1, 2, 1, 1], padding="SAME")
    if name == "SparseMatMul":
        return ops.SparseMatMul(a=x[0, 0], b=x[1, 0], transpose_a=True)
    if name == "ToBool":
        return ops.ToBool(input=draw.tensor(COMMON, draw.shape(0, 1), 0, 1))
    if name == "RaggedBincount":
        rows = tf.ragged.range(draw.indices([3], 5, tf.int32))
        return [tf.math.bincount(rows, axis=-1), rows.to_tensor(9)]
    return ops.QuantizeAndDequantizeV3(input=x, input_min=-3.0, input_max=2.0, num_bits=4)


@case("TensorArrayV3", "Switch")
def v1_control_flow(draw, name):
    v1.disable_control_flow_v2()
    try:
        return tensor_array(draw, name) if name == "TensorArrayV3" else growing_loop(draw, name)
    finally:
        v1.enable_control_flow_v2()


@case("MapFn")
def nested_loops(draw, _):
    x = draw.tensor(tf.float32, draw.shape(2, empty=False))
    return tf.map_fn(lambda rows: tf.scan(lambda a, b: tf.tanh(a) + b, rows), x)
