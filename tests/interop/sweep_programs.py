"""The ops that the sweep can only try together: lists, tables, variables and control flow."""

from harness import ROOT, np, tf
from random_programs import v1_control_flow
from run_in_release import read
from sweep_generator import TYPES, Case, Random, declared_shape

PROGRAMS = []
FLOAT = (tf.float32,)
v1 = tf.compat.v1


def program(op, *shapes, types=FLOAT):
    """`op` is the one that the case is about. The function gets an input for each shape."""
    return lambda body: PROGRAMS.append((op, body, shapes, types))


@program("TensorListStack", (3, 2), types=TYPES)
def list_items(x):
    shape, dtype = [2], x.dtype
    items = tf.raw_ops.TensorListFromTensor(tensor=x, element_shape=shape)
    kind = {"element_shape": shape, "element_dtype": dtype}
    first = tf.raw_ops.TensorListGetItem(input_handle=items, index=0, **kind)
    items = tf.raw_ops.TensorListSetItem(input_handle=items, index=2, item=first)
    items = tf.raw_ops.TensorListPushBack(input_handle=items, tensor=first)
    return tf.raw_ops.TensorListStack(input_handle=items, **kind)


@program("TensorListReserve", (2,))
def unset_list_items(x):
    array = tf.TensorArray(x.dtype, 3, element_shape=[2]).write(1, x)
    return array.stack(), array.read(0), array.gather([1, 2]), array.concat()


@program("TensorListSetItem", (2,))
def growing_list(x):
    return tf.TensorArray(x.dtype, 0, dynamic_size=True).write(0, x).write(1, -x).stack()


@program("TensorListScatterIntoExistingList", (3, 2))
def scattered_list(x):
    array = tf.TensorArray(x.dtype, 3, infer_shape=False)
    return array.scatter([2, 0, 1], x).stack(), array.split(x, [1, 0, 2]).concat()


@program("ReadVariableOp", (3, 2), types=TYPES)
def variable(x):
    handle = tf.raw_ops.VarHandleOp(dtype=x.dtype, shape=[3, 2], shared_name="v")
    with tf.control_dependencies([tf.raw_ops.AssignVariableOp(resource=handle, value=x)]):
        whole = tf.raw_ops.ReadVariableOp(resource=handle, dtype=x.dtype)
        return whole, tf.raw_ops.ResourceGather(resource=handle, indices=[2, 0], dtype=x.dtype)


@program("AssignVariableOp", (3, 2))
def checked_assignment(x):
    handle = tf.raw_ops.VarHandleOp(dtype=x.dtype, shape=[3, 2], shared_name="v")
    step = tf.raw_ops.AssignVariableOp(resource=handle, value=x, validate_shape=True)
    with tf.control_dependencies([step]):
        return tf.raw_ops.ReadVariableOp(resource=handle, dtype=x.dtype)


@program("AssignAddVariableOp", (3, 2), types=TYPES)
def updated_variable(x):
    handle = tf.raw_ops.VarHandleOp(dtype=x.dtype, shape=[3, 2], shared_name="v")
    with tf.control_dependencies([tf.raw_ops.AssignVariableOp(resource=handle, value=x)]):
        step = tf.raw_ops.AssignAddVariableOp(resource=handle, value=x)
    with tf.control_dependencies([step]):
        step = tf.raw_ops.ResourceScatterAdd(resource=handle, indices=[1, 1, 0], updates=x)
    with tf.control_dependencies([step]):
        return tf.raw_ops.ReadVariableOp(resource=handle, dtype=x.dtype)


@program("ResourceGather", (2, 3, 2))
def batched_gather_of_variable(x):
    handle = tf.raw_ops.VarHandleOp(dtype=x.dtype, shape=[2, 3, 2], shared_name="v")
    with tf.control_dependencies([tf.raw_ops.AssignVariableOp(resource=handle, value=x)]):
        picks = [[2, 0], [1, 1]]
        return tf.raw_ops.ResourceGather(
            resource=handle, indices=picks, dtype=x.dtype, batch_dims=1
        )


@program("Assign", (3, 2), types=TYPES)
def ref_variable(x):
    return tf.identity(
        tf.raw_ops.Assign(ref=tf.raw_ops.VariableV2(shape=[3, 2], dtype=x.dtype), value=x)
    )


def scatter_program(op):
    def scattered_ref(x):
        ref = tf.raw_ops.Assign(ref=tf.raw_ops.VariableV2(shape=[3, 2], dtype=x.dtype), value=x)
        rows = [[2], [0], [1]] if "Nd" in op else [2, 0, 1]
        return tf.identity(getattr(tf.raw_ops, op)(ref=ref, indices=rows, updates=x))

    program(op, (3, 2), types=(tf.float32, tf.int32))(scattered_ref)


for each in ("Update", "Add", "Sub", "Mul", "Div", "Max", "Min", "NdUpdate", "NdAdd", "NdSub"):
    scatter_program(f"Scatter{each}")


def optimizer_program(op, slots, **settings):
    def training_step(x):
        names = ("var", *slots)
        handles = {
            n: tf.raw_ops.VarHandleOp(dtype=x.dtype, shape=[5], shared_name=n) for n in names
        }
        starts = [tf.raw_ops.AssignVariableOp(resource=h, value=x * x) for h in handles.values()]
        gradient = {"delta" if op.endswith("Descent") else "grad": x}
        with tf.control_dependencies(starts):
            step = getattr(tf.raw_ops, op)(**handles, **settings, **gradient)
        with tf.control_dependencies([step]):
            return [tf.raw_ops.ReadVariableOp(resource=h, dtype=x.dtype) for h in handles.values()]

    program(op, (5,))(training_step)


optimizer_program("ResourceApplyGradientDescent", (), alpha=0.1)
optimizer_program("ResourceApplyMomentum", ("accum",), lr=0.1, momentum=0.9, use_nesterov=True)
optimizer_program("ResourceApplyAdagrad", ("accum",), lr=0.1)
optimizer_program("ResourceApplyRMSProp", ("ms", "mom"), lr=0.1, rho=0.9, momentum=0.5, epsilon=0.1)
BETAS = {"beta1": 0.9, "beta2": 0.8, "beta1_power": 0.81, "beta2_power": 0.64}
optimizer_program("ResourceApplyAdam", ("m", "v"), lr=0.1, epsilon=0.1, **BETAS)


@program("TensorArrayV3", (3, 2), types=(tf.float32, tf.int64, tf.string, tf.bfloat16))
def v1_loop(x):
    with v1_control_flow():
        return tf.map_fn(lambda row: tf.cond(tf.size(row) > 1, lambda: row[::-1], lambda: row), x)


@program("StackV2", (3, 2))
def gradient_of_v1_loop(x):
    with v1_control_flow():
        return tf.gradients(tf.scan(lambda a, b: tf.sqrt(a * a + tf.floor(b) ** 2), x), x)


@program("Enter", (2, 3))
def rewrites_in_v1_loop(x):
    def body(i, value):
        same = tf.cast(value[:, :1] == x, x.dtype)
        picked = tf.gather(value, tf.argmax(x, 1), batch_dims=1)[:, None]
        return i + 1, tf.cond(i // 2 > 0, lambda: tf.floor(x) + same, lambda: value * picked)

    with v1_control_flow():
        return tf.while_loop(
            lambda i, _: i < 3, body, [0, x], shape_invariants=[tf.TensorShape(None)] * 2
        )[1]


@program("MaxPoolGrad", (2, 4, 4, 3))
def gradient_of_a_network(x):
    pooled = tf.nn.max_pool2d(tf.concat([x, x * x[:1]], 3), 2, 2, "SAME")
    return tf.gradients(tf.nn.softmax(tf.image.resize(pooled, [3, 3]))[..., 0], x)


@program("MaxPoolGradWithArgmax", (2, 4, 4, 3))
def gradient_of_pooling_with_indices(x):
    return tf.gradients(tf.nn.max_pool_with_argmax(x, 2, 2, "SAME")[0] ** 2, x)


@program("StatelessRandomGetAlg", (2,))
def inputless_op_in_v1_loop(x):
    def body(i, value):
        return i + 1, value * tf.cast(tf.raw_ops.StatelessRandomGetAlg() > 0, x.dtype) * 2

    with v1_control_flow():
        return tf.while_loop(lambda i, _: i < 3, body, [0, x])[1]


def table_programs(key_type):
    def constant(values, dtype):
        return tf.constant(list(map(str, values)) if dtype == tf.string else values, dtype)

    def look_up(make, x):
        table = make(key_dtype=key_type, value_dtype=x.dtype)
        keys = constant([4, 7, 9], key_type)
        fill = tf.raw_ops.LookupTableImportV2(table_handle=table, keys=keys, values=x)
        with tf.control_dependencies([fill]):
            wanted = constant([9, 5, 4], key_type)
            return tf.raw_ops.LookupTableFindV2(table_handle=table, keys=wanted, default_value=x[1])

    values = (tf.int64, tf.int32, tf.float32, tf.float64, tf.string, tf.bool)
    for op in ("HashTableV2", "MutableHashTableV2"):

        def body(x, op=op):
            return look_up(getattr(tf.raw_ops, op), x)

        body.__name__ = f"keys={key_type.name}"
        program(op, (3,), types=values)(body)


for each in (tf.int64, tf.int32, tf.string):
    table_programs(each)


@program("StatelessIf", (2,), types=(tf.float32, tf.int32, tf.string, tf.uint32))
def branches(x):
    return tf.cond(tf.size(x) > 1, lambda: tf.concat([x, x], 0), lambda: x)


@program("StatelessIf", (2,))
def branches_on_a_number(x):
    return tf.cond(tf.size(x), lambda: -x, lambda: x)


@program("StatelessCase", (2,))
def indexed_branches(x):
    return tf.switch_case(tf.size(x), [lambda: x, lambda: -x, lambda: x * 2])


@program("StatelessWhile", (3, 2))
def loop(x):
    return tf.scan(lambda total, row: total * 0.5 + row, x), tf.map_fn(tf.reduce_sum, x)


@program("While", (2,))
def loop_with_an_assertion(x):
    def body(i, value):
        with tf.control_dependencies([tf.Assert(i < 9, [i])]):
            return i + 1, value * 2

    return tf.while_loop(lambda i, _: i < 3, body, [0, x])[1]


@program("StatelessWhile", ())
def loop_in_a_call(x):
    def total(y):
        return tf.while_loop(lambda _, n: n > 0, lambda a, n: (a + n, n - 1), [0.0, y])[0]

    return tf.function(total, autograph=False)(x)


@program("StatelessIf", (2,))
def branches_in_a_call(x):
    def choose(y):
        return tf.cond(y[0] > 0, lambda: (tf.size(y), -y), lambda: (3, y))[1]

    return tf.function(choose, autograph=False)(x)


def idiom(op, name, body):
    body.__name__ = name
    program(op, (2, 3), (2, 3), types=[dtype for dtype in TYPES if dtype != tf.string])(body)


def filled(x, value):
    return tf.constant(np.full((2, 3), value).astype(x.dtype.as_numpy_dtype))


# Grappler rewrites these, into ops that may lack the type or may compute something else.
raw = tf.raw_ops
idiom("Mul", "square", lambda x, _: x * x)
idiom("Mul", "square_of_twins", lambda x, _: tf.reverse(x, [0]) * tf.reverse(x, [0]))
idiom("Mul", "neutral", lambda x, y: (x * filled(x, 1), y * filled(x, 0), x[0] * filled(x, 1)))
idiom("Mul", "common_factor", lambda x, y: x * y + x * filled(x, 3))
idiom("AddV2", "long_sum", lambda x, y: x + y + tf.reverse(x, [0]) + x)
idiom("AddV2", "double", lambda x, y: (x + x, raw.AddN(inputs=[y, y, y])))
idiom("AddV2", "negated_term", lambda x, y: x + raw.Neg(x=y))
idiom("Sub", "from_zero", lambda x, _: filled(x, 0) - x)
idiom("Sub", "constants", lambda x, _: filled(x, 5) - (x + filled(x, 2)))
idiom("Square", "of_difference", lambda x, y: raw.Square(x=x - y))
idiom("Pow", "powers", lambda x, _: [raw.Pow(x=x, y=filled(x, n)) for n in range(4)])
idiom("Div", "inverse", lambda x, y: (raw.Div(x=filled(x, 1), y=x), raw.Div(x=y, y=filled(x, 2))))
idiom("Div", "quotients", lambda x, y: raw.Div(x=x, y=y) + raw.Div(x=x + filled(x, 1), y=y))
idiom("FloorDiv", "quotients", lambda x, y: x // y + tf.reverse(x, [0]) // y)
idiom("LogicalNot", "of_comparison", lambda x, y: (~raw.Less(x=x, y=y), ~raw.Equal(x=x, y=y)))
idiom("Cast", "then_transpose", lambda x, _: tf.transpose(tf.cast(x, tf.complex128)))
idiom("Cast", "then_reverse", lambda x, _: tf.reverse(tf.cast(x, tf.float64), [1]))
idiom("Max", "of_negation", lambda x, _: raw.Max(input=raw.Neg(x=x), axis=1))
idiom("Pack", "copies", lambda x, y: (tf.stack([x, x, x]), tf.stack([x, y])[1]))


@program("PartitionedCall", (2,))
def call(x):
    return tf.function(lambda y: y * 2 + 1, autograph=False)(x)


@program("PartitionedCall", (2,))
def compiled_call(x):
    return tf.function(lambda y: y * 2 + 1, autograph=False, jit_compile=True)(x)


@program("StatelessRandomUniformV2", (3, 5), types=(tf.float32, tf.float64, tf.float16))
def stateless_uniform(x):
    return tf.random.stateless_uniform(tf.shape(x), [tf.size(x), 4], dtype=x.dtype)


@program("StatelessRandomUniformIntV2", (3, 5), types=(tf.int32, tf.int64))
def stateless_integers(x):
    return tf.random.stateless_uniform(tf.shape(x), [tf.size(x), 4], 2, 90, x.dtype)


@program("StatelessRandomUniformFullIntV2", (3, 5), types=(tf.int32, tf.int64, tf.uint32))
def stateless_bits(x):
    return tf.random.stateless_uniform(tf.shape(x), [tf.size(x), 4], None, None, x.dtype)


@program("StatelessRandomNormalV2", (3, 5))
def stateless_normal(x):
    seed = tf.constant([3, 4], tf.int64)
    normal = tf.random.stateless_normal(tf.shape(x), seed)
    return normal, tf.random.stateless_truncated_normal(tf.shape(x), seed)


@program("StatelessRandomNormalV2", (3, 5))
def stateless_by_named_algorithm(x):
    return tf.random.stateless_normal(tf.shape(x), [3, 4], alg="philox")


@program("StatelessRandomGammaV3", (3, 5))
def stateless_gamma(x):
    return tf.random.stateless_gamma(tf.shape(x), [3, 4], 2.5)


@program("StatelessRandomGetKeyCounter", (3, 5))
def stateless_dropout(x):
    return tf.nn.experimental.stateless_dropout(x, 0.5, tf.random.split([1, tf.size(x)])[1])


@program("ParseExampleV2")
def examples():
    feature = {"size": {"float_list": {"value": [1.5]}}, "tags": {"int64_list": {"value": [1, 2]}}}
    example = tf.train.Example(features={"feature": feature}).SerializeToString(deterministic=True)
    wanted = {"size": tf.io.FixedLenFeature([], tf.float32), "tags": tf.io.VarLenFeature(tf.int64)}
    parsed = tf.io.parse_example([example, example], wanted)
    return parsed["size"], tf.sparse.to_dense(parsed["tags"])


@program("Dequantize", (19,))
def quantized(x):
    return [
        tf.quantization.dequantize(*tf.quantization.quantize(x, -3, 2, kind, mode), mode)
        for kind in (tf.quint8, tf.qint8)
        for mode in ("MIN_COMBINED", "MIN_FIRST", "SCALED")
    ]


@program("Cast", (9,), types=(tf.uint32, tf.uint64, tf.uint16, tf.float16))
def folded(x):
    return tf.concat([x, tf.cast(tf.range(1, 10), x.dtype)], 0)


@program("Identity", (9,), types=(tf.uint32, tf.uint64))
def folded_copy(x):
    return tf.bitwise.bitwise_xor(x, tf.identity(tf.constant(np.arange(1, 10), x.dtype)))


@program("ParseTensor", (2, 3), types=(tf.float32, tf.string, tf.uint32))
def serialized(x):
    return tf.io.parse_tensor(tf.io.serialize_tensor(x), x.dtype)


@program("Const", types=TYPES)
def constant(dtype):
    return tf.identity(Random((3,)).draw(np.random.default_rng(0), dtype, ""))


def build(op, body, shapes, dtype, known):
    random = np.random.default_rng(0)
    feeds = {f"x{i}": Random(shape).draw(random, dtype, "") for i, shape in enumerate(shapes)}
    with tf.Graph().as_default() as graph:
        inputs = [
            v1.placeholder(dtype, declared_shape(x.shape, known), n) for n, x in feeds.items()
        ]
        results = tf.nest.flatten(body(dtype) if op == "Const" else body(*inputs))
        fetches = [tf.identity(result, f"y{i}").name for i, result in enumerate(results)]
    label = f"{op} {body.__name__} {dtype.name}" + " unsized" * (known == "rank")
    return Case(op, label, graph.as_graph_def(), feeds, fetches)


def program_cases():
    for op, body, shapes, types in PROGRAMS:
        for dtype in types:
            for known in ("sizes", "rank")[: 1 + (dtype == types[0] and bool(shapes))]:
                try:
                    yield build(op, body, shapes, dtype, known)
                except (TypeError, ValueError):
                    continue  # The op does not take the type.


def reported_cases():
    """Graphs of testdata/cases. Those from older releases come with what they gave there."""
    boxes = np.float32([[i, i, i + 0.5, i + 0.5] for i in range(3)])
    random = np.random.default_rng(0)
    image, kernel = (Random(s).draw(random, tf.float32, "") for s in ((1, 4, 4, 4), (3, 3, 2, 4)))
    for name, feeds, expected in (
        ("dilated_depthwise", {}, None),
        ("leaky_made_in_1_14", {"x": np.float32([7, -7])}, [np.float32([14, -7])]),
        ("nms_threshold_zero", {"x0": boxes, "x1": np.float32([3, 2, 1])}, [np.int32([0, 1, 2])]),
        ("mean_of_uint8", {"x0": np.full((4, 4, 3), 100, np.uint8)}, [np.uint8([100] * 3)]),
        ("grouped_convolution", {"x0": image, "x1": kernel}, None),
        ("old_reduction_axes", {"x": np.float32([[1, 2], [3, 4]])}, [np.float32([4, 6])]),
    ):
        graph = read(str(ROOT / f"testdata/cases/{name}.pbtxt"))
        yield Case(name, name, graph, feeds, [f"{graph.node[-1].name}:0"], expected)
