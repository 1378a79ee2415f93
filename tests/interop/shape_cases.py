"""Small computations for test_shapes.py: a function, then the shape of each float input."""

from harness import tf

raw = tf.raw_ops
v1 = tf.compat.v1
IMAGE = (2, 9, 8, 4)


def indices(x, limit=2):
    return tf.cast(x * limit, tf.int32)


def definite(x):
    return tf.matmul(x, x, adjoint_b=True) + tf.eye(3)


def with_gradients(function):
    return lambda *inputs: tf.gradients(
        tf.reduce_sum(function(*inputs)), inputs, unconnected_gradients="zero"
    )


def lists(x):
    rows = raw.TensorListFromTensor(tensor=x, element_shape=[-1])
    longer = raw.TensorListPushBack(input_handle=rows, tensor=tf.ones(7))
    typed = {"element_dtype": tf.float32, "element_shape": [-1]}
    reserved = raw.TensorListReserve(num_elements=2, element_dtype=tf.float32, element_shape=[3])
    filled = raw.TensorListSetItem(input_handle=reserved, index=0, item=x[0])
    scattered = raw.TensorListScatterV2(tensor=x, indices=[1, 0], element_shape=[3], num_elements=4)
    return [
        raw.TensorListGetItem(input_handle=longer, index=2, **typed),
        raw.TensorListPopBack(input_handle=longer, **typed)[1],
        raw.TensorListStack(input_handle=filled, **typed),
        raw.TensorListStack(
            input_handle=raw.TensorListResize(input_handle=filled, size=5), **typed
        ),
        raw.TensorListGather(input_handle=scattered, indices=[0], **typed),
        raw.TensorListConcatV2(input_handle=rows, leading_dims=tf.zeros(0, tf.int64), **typed),
    ]


def combined_lists(x):
    typed = {"element_dtype": tf.float32}
    rows = raw.TensorListFromTensor(tensor=x, element_shape=[3])
    unset = raw.TensorListReserve(num_elements=2, element_shape=[3], **typed)
    vague = tf.reshape(tf.stack([unset])[:1], [])
    made = [
        tf.add_n([rows, unset]),
        tf.add_n([vague, rows]),
        tf.add_n([rows, vague]),
        raw.TensorListSplit(tensor=x, element_shape=[-1, 3], lengths=[1, 1]),
        raw.TensorListScatterIntoExistingList(input_handle=rows, tensor=x, indices=[3, 0]),
        raw.TensorListConcatLists(input_a=rows, input_b=unset, **typed),
        raw.TensorListPushBackBatch(input_handles=tf.stack([rows, rows]), tensor=x)[0],
    ]
    return [raw.TensorListStack(input_handle=each, element_shape=-1, **typed) for each in made]


def examples(x):
    features = {
        "dense": tf.io.FixedLenFeature([2], tf.float32, [0.0, 0.0]),
        "sparse": tf.io.VarLenFeature(tf.int64),
        "ragged": tf.io.RaggedFeature(tf.int64),
    }
    empty = tf.strings.regex_replace(tf.as_string(x), ".", "")
    return tf.nest.flatten(tf.io.parse_example(empty, features), expand_composites=True)


def sequence_examples(x):
    ragged = tf.io.RaggedFeature(tf.int64)
    context = {"dense": tf.io.FixedLenFeature([2], tf.float32, [0.0, 0.0]), "ragged": ragged}
    steps = {
        "dense_steps": tf.io.FixedLenSequenceFeature([3], tf.float32, allow_missing=True),
        "sparse_steps": tf.io.VarLenFeature(tf.int64),
        "ragged_steps": ragged,
    }
    empty = tf.strings.regex_replace(tf.as_string(x), ".", "")
    parsed = tf.io.parse_sequence_example(empty, context, steps)
    return tf.nest.flatten(parsed, expand_composites=True)


def sparse_and_ragged(x):
    sparse, whole = tf.sparse.from_dense(x), tf.sparse.from_dense(indices(x))
    ragged = tf.RaggedTensor.from_row_splits(x, [0, 0, 2])
    results = [
        tf.sparse.concat(0, [sparse, sparse]),
        tf.sparse.add(sparse, sparse),
        tf.sparse.slice(sparse, [0, 0], [1, 2]),
        tf.sparse.fill_empty_rows(sparse, 0.0),
        tf.sets.union(indices(x), indices(x)),
        tf.sets.union(indices(x), whole),
        tf.sets.union(whole, whole),
        ragged.to_tensor(),
        ragged.to_tensor(shape=[4, 5, 3]),
        tf.RaggedTensor.from_value_rowids(x, [0, 1]).to_tensor(),
    ]
    return tf.nest.flatten(results, expand_composites=True)


def sparse_parts(x):
    sparse = tf.sparse.from_dense(x)
    parts = {"indices": sparse.indices, "values": sparse.values, "shape": sparse.dense_shape}
    fixed = tf.SparseTensor([[0, 0], [1, 2]], x[:, 0], [2, 3])
    counted = {"weights": tf.zeros(0), "binary_output": False}
    results = [
        raw.SparseSplit(split_dim=1, num_split=2, **parts),
        raw.DenseCountSparseOutput(values=indices(x), **counted),
        raw.RaggedCountSparseOutput(splits=[0, 1, 3], values=indices(x[0]), **counted),
        tf.edit_distance(fixed, tf.SparseTensor([[2, 0]], [1.0], [3, 1])),
        tf.sparse.reorder(fixed),
        tf.gradients(tf.sparse.fill_empty_rows(tf.sparse.add(fixed, fixed), 0.0)[0].values, x),
        tf.gradients(tf.sparse.slice(fixed, [0, 0], [1, 2]).values, x),
        raw.UniqueWithCountsV2(x=x, axis=[1]),
        raw.DenseBincount(input=indices(x), size=indices(x[0, 0]) + 2, weights=tf.zeros(0)),
    ]
    return tf.nest.flatten(results, expand_composites=True)


def ragged_and_text(x):
    ragged = {"rt_nested_splits": [tf.constant([0, 0, 1, 2], tf.int64)], "rt_dense_values": x}
    rows = raw.RaggedTensorToVariant(batched_input=True, **ragged)
    text = tf.as_string(x)
    splits, characters = raw.UnicodeDecode(input=text, input_encoding="UTF-8")
    results = [
        tf.shape(raw.RaggedTensorToVariant(batched_input=False, **ragged)),
        raw.RaggedTensorFromVariant(
            encoded_ragged=rows, input_ragged_rank=0, output_ragged_rank=1, Tvalues=tf.float32
        ),
        raw.RaggedTensorToSparse(**ragged),
        raw.RaggedRange(starts=0.0, limits=x[0], deltas=0.25),
        raw.RaggedRange(starts=0, limits=3, deltas=1),
        raw.UnicodeEncode(input_values=characters, input_splits=splits, output_encoding="UTF-8"),
        raw.DecodePaddedRaw(input_bytes=text, fixed_length=8, out_type=tf.uint8),
    ]
    return tf.nest.flatten(results)


def resized(x, like):
    """TensorFlow reads these sizes only if it knows both."""
    size = tf.shape(like)
    picture = raw.EncodeJpeg(image=tf.cast(x[0, :, :, :3], tf.uint8))
    return [
        raw.ResizeBilinear(images=x, size=size),
        raw.ResizeNearestNeighbor(images=x, size=tf.shape(x)[1:3]),
        raw.ResizeNearestNeighborGrad(grads=x, size=size),
        tf.image.crop_and_resize(x, [[0, 0, 1, 1]], [0], size),
        raw.ImageProjectiveTransformV3(
            images=x,
            transforms=tf.ones([1, 8]),
            output_shape=size,
            fill_value=0.0,
            interpolation="NEAREST",
        ),
        raw.DecodeAndCropJpeg(contents=picture, crop_window=[1, 2, 3, 4]),
    ]


def decoders(logits):
    paths = [
        tf.nn.ctc_greedy_decoder(logits, [5, 4]),
        tf.nn.ctc_beam_search_decoder(logits, [5, 4], top_paths=2),
    ]
    return tf.nest.flatten(paths, expand_composites=True)


def detections(boxes, scores):
    padded = {"boxes": boxes, "scores": scores, "max_output_size": 7}
    padded |= {"iou_threshold": 0.5, "score_threshold": 0.0, "pad_to_max_output_size": True}
    batch = boxes[None, :, None], scores[None, :, None]
    return [
        raw.NonMaxSuppressionV4(**padded),
        raw.NonMaxSuppressionV5(soft_nms_sigma=0.0, **padded),
        tf.image.combined_non_max_suppression(*batch, 2, 3),
        tf.image.combined_non_max_suppression(*batch, 2, 3, pad_per_class=True),
    ]


def padded_convolutions(x, w):
    fused = {"input": x, "filter": w, "paddings": [[0, 0], [1, 2], [1, 0], [0, 0]]}
    fused |= {"mode": "REFLECT", "strides": [1, 2, 2, 1], "padding": "VALID"}
    return raw.FusedPadConv2D(**fused), raw.FusedResizeAndPadConv2D(size=[7, 5], **fused)


def sound(x):
    spectrogram = raw.AudioSpectrogram(input=x, window_size=10, stride=4)
    return spectrogram, raw.Mfcc(spectrogram=spectrogram, sample_rate=16000)


def block_lstm(x, state, weights, peephole, bias):
    cell = {"cs_prev": state, "h_prev": state, "w": weights, "b": bias}
    cell |= {"wci": peephole, "wcf": peephole, "wco": peephole}
    steps = raw.BlockLSTM(seq_len_max=tf.constant(5, tf.int64), x=x, **cell)
    return steps, raw.LSTMBlockCell(x=x[0], **cell)


def batch_norm(x, scale):
    return [
        raw.FusedBatchNormV3(
            x=x, scale=scale, offset=scale, mean=scale, variance=scale, is_training=training
        )
        for training in (False, True)
    ]


def quantized(x, w):
    ends = [tf.constant(0.0), tf.constant(1.0)]
    image, kernel = (
        raw.QuantizeV2(input=y, min_range=0, max_range=1, T=tf.quint8)[0] for y in (x, w)
    )
    rows = raw.QuantizedReshape(tensor=image, shape=[-1, 4], input_min=0, input_max=1)[0]
    return [
        raw.QuantizedConv2D(
            input=image,
            filter=kernel,
            min_input=0,
            max_input=1,
            min_filter=0,
            max_filter=1,
            strides=[1, 2, 2, 1],
            padding="SAME",
        ),
        raw.QuantizedMaxPool(
            input=image,
            min_input=0,
            max_input=1,
            ksize=[1, 2, 2, 1],
            strides=[1, 2, 2, 1],
            padding="VALID",
        ),
        raw.QuantizedMatMul(a=rows, b=rows, min_a=0, max_a=1, min_b=0, max_b=1, transpose_a=True),
        raw.QuantizedMul(x=rows, y=rows, min_x=0, max_x=1, min_y=0, max_y=1),
        raw.QuantizeAndDequantizeV4Grad(gradients=x, input=x, input_min=ends[0], input_max=ends[1]),
    ]


def stateful(x):
    variable = raw.VarHandleOp(dtype=tf.float32, shape=[2, 3], shared_name="shape_cases")
    table = raw.MutableDenseHashTableV2(
        empty_key=-1, deleted_key=-2, value_dtype=tf.int32, value_shape=[]
    )
    array = raw.TensorArrayV3(size=2, dtype=tf.float32, element_shape=[3])
    flow = raw.TensorArrayScatterV3(
        handle=array.handle, indices=[0, 1], value=x, flow_in=array.flow
    )
    with tf.control_dependencies([raw.AssignVariableOp(resource=variable, value=x)]):
        return [
            raw.VariableShape(input=variable),
            raw.ResourceGather(resource=variable, indices=[1, 0, 1], dtype=tf.float32),
            raw.LookupTableFindV2(table_handle=table, keys=indices(x[0]), default_value=0),
            raw.TensorArrayGatherV3(
                handle=array.handle, indices=[1], flow_in=flow, dtype=tf.float32
            ),
            raw.OptionalHasValue(optional=raw.OptionalFromValue(components=[x])),
        ]


def computed_sizes(x):
    """Each result has a shape that inference must compute."""
    sizes = tf.shape(x)
    square = tf.stack([sizes, sizes + 1])
    picked = [
        tf.reverse(sizes, [0]),
        tf.transpose(square)[0],
        tf.tile(sizes[:1], [2]),
        tf.where(sizes > 2, sizes, tf.ones_like(sizes)),
        tf.split(sizes, [1, 2])[1],
        tf.abs(-sizes) % 3 + tf.square(sizes) // 4,
        [tf.argmax(sizes, output_type=tf.int32), tf.reduce_max(sizes), tf.reduce_sum(sizes)],
        tf.dynamic_partition(sizes, [0, 1, 0], 2)[0],
        tf.math.invert_permutation([2, 0, 1]) + 1,
    ]
    return [tf.fill(each, 0.0) for each in picked]


# fmt: off
SINGLE_OPS = [
    (lambda x, y: [x + y, x > y, tf.where(x > y, x, y), tf.pow(x, y)], (2, 1, 3), (4, 1)),
    (lambda x, y: [tf.add_n([x, y]), v1.where(x[:, 0] > 0, x, y), tf.stack([x, y], -1)],
     (2, 3), (2, 3)),
    (lambda x: [tf.reduce_sum(x, [0, -1]), tf.reduce_max(x, 1, True), tf.reduce_mean(x),
                tf.argmax(x, -2), tf.cumsum(x, 1), tf.nn.softmax(x), tf.nn.top_k(x, 2)], (2, 3, 4)),
    (lambda x: [tf.reshape(x, [-1, 4]), tf.reshape(x, [tf.shape(x)[0], -1]),
                tf.reshape(x, tf.concat([tf.shape(x)[:1], [12]], 0)),
                tf.reshape(x, [tf.size(x) // 2, 2]), tf.zeros(tf.shape(x)[::2]),
                tf.zeros(tf.unstack(tf.shape(x), 3)[1:]), tf.zeros(tf.gather(tf.shape(x), [2, 1])),
                tf.zeros(tf.shape(x) * 2 - 1), tf.zeros(tf.shape(x, tf.int64)[1:]),
                tf.zeros([tf.reduce_prod(tf.shape(x)[1:]), tf.rank(x)]),
                tf.zeros(tf.cast(tf.cast(tf.shape(x), tf.float32) * 1.5, tf.int32)),
                tf.zeros(tf.slice(tf.shape(x), [1], [-1])), tf.range(1, tf.shape(x)[2], 2),
                tf.zeros(tf.broadcast_dynamic_shape(tf.shape(x), [5, 1, 1, 1]))], (2, 3, 4)),
    (lambda x: [tf.expand_dims(x, -2), tf.squeeze(x), tf.squeeze(x, [1]), tf.transpose(x),
                tf.transpose(x, [2, 0, 1]), tf.tile(x, [2, 1, 3]), tf.broadcast_to(x, [5, 2, 3, 4]),
                tf.pad(x, [[0, 1], [2, 0], [1, 1]]), tf.pad(x, [[0, 0], [0, 0], [1, 2]], "REFLECT"),
                tf.reverse(x, [0]), tf.bitcast(x, tf.uint8), tf.where(x > 0.5),
                tf.ensure_shape(x, [None, 1, 4]), tf.one_hot(indices(x), 5, axis=1)], (2, 1, 4)),
    (lambda x: [x[1], x[:, -1], x[..., ::2], x[None, :, 1:, None], x[::-1, 5:], x[:, -2::-1],
                x[..., None, 0], x[:, : tf.shape(x)[0]], x[indices(x)[0, 0, 0]],
                tf.slice(x, [0, 1, 1], [1, -1, 2]), tf.unstack(x, 3, 1), tf.split(x, 2, -1),
                tf.split(x, [1, -1], 1), tf.concat([x, x[:1]], 0), tf.concat([x, x], -1)],
     (2, 3, 4)),
    (lambda x, y: [tf.gather(x, indices(y)), tf.gather(x, indices(y), axis=-1),
                   tf.gather(x, indices(y), axis=2, batch_dims=1), tf.gather_nd(x, indices(y)),
                   tf.scatter_nd(indices(y), x[:, 0], [3, 3, 4]),
                   tf.tensor_scatter_nd_add(x, indices(y), x[:, 0]),
                   tf.math.segment_sum(x, [0, 0]), tf.math.unsorted_segment_max(x, [1, 0], 5),
                   tf.dynamic_partition(x, indices(y[0]), 2), tf.unique_with_counts(y[0]),
                   tf.dynamic_stitch([[0, 3], [1, 2]], [x, x])], (2, 3, 4), (2, 2)),
    (lambda x: [tf.random.normal(tf.shape(x)), tf.random.categorical(x, 4), tf.linspace(0., 1., 5),
                tf.range(0.0, 1.0, 0.1), tf.random.gamma([2], x + 1), tf.signal.rfft(x, [8]),
                tf.strings.join([tf.as_string(x), "!"]), tf.math.bincount(indices(x), maxlength=4),
                tf.nn.softmax_cross_entropy_with_logits(x, x),
                tf.nn.sparse_softmax_cross_entropy_with_logits(indices(x[:, 0]), x)], (2, 3)),
    (lambda x, y: [tf.matmul(x, y), tf.matmul(y, x, True, True), tf.matmul(x[0], y),
                   tf.einsum("bij,jk->kbi", x, y), tf.einsum("...j,jk->...k", x, y)],
     (2, 3, 4), (4, 5)),
    (lambda x: [tf.linalg.qr(x), tf.linalg.qr(x, True), tf.linalg.svd(x), tf.linalg.diag_part(x),
                tf.linalg.svd(x, compute_uv=False), tf.linalg.diag_part(x, k=(-1, 1)),
                tf.linalg.diag(x),
                tf.linalg.tensor_diag_part(tf.linalg.tensor_diag(x[0])),
                tf.linalg.cholesky(definite(x)), tf.linalg.det(definite(x)),
                tf.linalg.solve(definite(x), x), tf.linalg.triangular_solve(definite(x), x),
                tf.linalg.eigh(definite(x)), tf.linalg.eigvalsh(definite(x))], (2, 3, 4)),
    (lambda x, w: [tf.nn.conv2d(x, w, 2, "SAME"), tf.nn.conv2d(x, w, [1, 2], "VALID"),
                   tf.nn.conv2d(x, w, 1, "VALID", dilations=2),
                   tf.nn.conv2d(x, w, 2, [[0, 0], [1, 2], [0, 1], [0, 0]]),
                   tf.nn.depthwise_conv2d(x, w, [1, 2, 2, 1], "VALID"),
                   tf.nn.conv3d(x[None], w[None], [1, 1, 2, 1, 1], "VALID"),
                   tf.nn.conv2d_transpose(tf.nn.conv2d(x, w, 2, "SAME"), w, tf.shape(x), 2),
                   tf.nn.dilation2d(x, w[..., 0], [1, 1, 1, 1], "VALID", "NHWC", [1, 2, 2, 1])],
     IMAGE, (3, 2, 4, 5)),
    (lambda x: [tf.nn.max_pool2d(x, 3, 2, "VALID"), tf.nn.avg_pool2d(x, 3, 2, "SAME"),
                tf.nn.max_pool3d(x[None], 2, 2, "SAME"), tf.nn.local_response_normalization(x),
                tf.nn.max_pool_with_argmax(x, 2, 2, "VALID"), tf.nn.depth_to_space(x, 2),
                raw.MaxPoolV2(input=x, ksize=[1, 2, 2, 1], strides=[1, 2, 1, 1], padding="VALID"),
                tf.nn.space_to_depth(x[:, 1:], 2), tf.space_to_batch(x, [2, 2], [[1, 0], [0, 2]]),
                tf.batch_to_space(x, [2], [[1, 2]]), raw.ResizeBilinear(images=x, size=[5, 6]),
                raw.ResizeNearestNeighbor(images=x, size=tf.shape(x)[1:3] * 2),
                tf.image.extract_patches(x, [1, 3, 2, 1], [1, 2, 2, 1], [1, 1, 2, 1], "VALID"),
                tf.image.crop_and_resize(x, [[0, 0, 1, 1]], [0], [3, 3])], IMAGE),
    (lambda x, bias: [tf.nn.bias_add(x, bias), batch_norm(x, bias)], IMAGE, (4,)),
    (block_lstm, (5, 2, 3), (2, 4), (7, 16), (4,), (16,)),
    (lists, (2, 3)),
    (quantized, IMAGE, (3, 2, 4, 5)),
    (stateful, (2, 3)),
    (computed_sizes, (2, 3, 4)),
    (examples, (3,)),
    (sequence_examples, (3,)),
    (sparse_and_ragged, (2, 3)),
    (combined_lists, (2, 3)),
    (sparse_parts, (2, 3)),
    (ragged_and_text, (2, 3)),
    (resized, IMAGE, (5, 6)),
    (with_gradients(lambda *cell: block_lstm(*cell)[0].h), (5, 2, 3), (2, 4), (7, 16), (4,), (16,)),
    (with_gradients(with_gradients(lambda x: tf.nn.max_pool2d(x, 3, 2, "VALID") ** 2)), IMAGE),
    (with_gradients(tf.nn.local_response_normalization), IMAGE),
    (decoders, (5, 2, 3)),
    (detections, (5, 4), (5,)),
    (padded_convolutions, IMAGE, (3, 2, 4, 5)),
    (sound, (40, 2)),
    (lambda x: [tf.random.log_uniform_candidate_sampler(tf.cast(x, tf.int64), 3, 4, True, 9),
                tf.unravel_index(indices(x[0]), [2, 2]), tf.fingerprint(x),
                tf.zeros(tf.shape_n([x, x])[0][:1])], (2, 3)),
    (lambda x: [tf.image.extract_glimpse(x, [2, 3], x[:, 0, 0, :2]),
                tf.io.decode_image(raw.EncodePng(image=tf.cast(x, tf.uint8))[0], 3,
                                   expand_animations=False)], IMAGE),
    (with_gradients(lambda x: tf.pad(x, [[0, 1], [2, 0]], "REFLECT")), (2, 3)),
    (with_gradients(lambda x, w: tf.nn.max_pool2d(tf.nn.conv2d(x, w, 1, "SAME"), 2, 2, "VALID")),
     IMAGE, (3, 2, 4, 5)),
    (with_gradients(lambda x, y: tf.reduce_mean(tf.concat([x * y, x], 1), 0)[1:]), (2, 3), (3,)),
    (with_gradients(lambda x: tf.reduce_prod(tf.transpose(tf.tile(x, [2, 2]), [1, 0]), 1)), (2, 3)),
]
# fmt: on

# TensorFlow infers wrong shapes for these when some sizes are unknown, and we do not follow it.
MISJUDGED_OPS = [
    (lambda x, y: raw.Equal(x=x, y=y, incompatible_shape_error=False), (2, 3), (4, 3)),
    (lambda x: tf.io.decode_raw(tf.as_string(x), tf.int32, fixed_length=8), (2, 3)),
    (lambda x: tf.linalg.diag(x, k=1), (2, 3, 4)),
]


def growing_loop(x):
    """Each variable changes its shape one iteration after the one before it."""
    anything = tf.TensorShape(None)
    return tf.while_loop(
        lambda i, *_: i < 4,
        lambda i, a, b, c, kept: (i + 1, tf.concat([a, a], 0), a, b, tf.tanh(kept)),
        (0, x, x, x, x),
        (tf.TensorShape([]), anything, anything, anything, anything),
    )


def nested_loops(x):
    def body(i, total):
        inner = tf.while_loop(lambda k, _: k < i, lambda k, y: (k + 1, y * 2), (0, total))[1]
        return i + 1, inner + tf.reduce_sum(tf.ones([i]))

    return tf.while_loop(lambda i, _: i < 3, body, (0, x))


def loop_that_never_runs(x):
    invariants = (tf.TensorShape([]), tf.TensorShape(None))
    return tf.while_loop(lambda i, _: i < 0, lambda i, _: (i, tf.ones([5])), (0, x), invariants)


def branches(x):
    choice = tf.reduce_sum(x) > 0
    return [
        tf.cond(choice, lambda: x[:1], lambda: x),
        tf.cond(~choice, lambda: x[0], lambda: x),
        tf.switch_case(tf.cast(choice, tf.int32), [lambda: x, lambda: tf.transpose(x), lambda: -x]),
    ]


def shared_function(x):
    double = tf.function(lambda y: tf.concat([y, y], 0), input_signature=[tf.TensorSpec(None)])
    return double(double(x)), double(x[0])


def without_static_shape(x):
    """TensorFlow does not follow a shape through a loop, as we do."""
    invariants = (tf.TensorShape([]), tf.TensorShape(None))
    return tf.while_loop(lambda i, _: i < 1, lambda i, y: (i + 1, -y), (0, x), invariants)[1]


def guarded_by_rank(x):
    """The branch that is not taken would be wrong for this input."""

    @tf.function(input_signature=[tf.TensorSpec(None)])
    def square(y):
        return tf.cond(tf.equal(tf.rank(y), 3), lambda: y[:, :, 0], lambda: y * y)

    return square(x), square.python_function(without_static_shape(x))


CONTROL_FLOW = [
    (growing_loop, (2, 3)),
    (nested_loops, (2, 3)),
    (loop_that_never_runs, (2, 3)),
    (branches, (2, 3)),
    (shared_function, (2, 3)),
    (guarded_by_rank, (2, 3)),
    (lambda x: tf.scan(lambda total, row: total + row, x), (4, 3)),
    (lambda x: tf.map_fn(lambda row: tf.stack([row, row]), x), (4, 3)),
    (with_gradients(lambda x: tf.scan(lambda total, row: total * row, x)), (4, 3)),
]
