"""Typical models, by which `reach.py` measures how many can be written for older releases.
Each entry is a function that gives (a Keras layer or a function of tensors, its inputs)."""

from harness import np, tf
from sweep_subjects import bitmap

keras, layers, ops = tf.keras, tf.keras.layers, tf.keras.ops
random = np.random.default_rng(7)
MODELS = {}


def real(*shape):
    return random.normal(size=shape).astype(np.float32)


def whole(limit, *shape, dtype=np.int32):
    return random.integers(limit, size=shape).astype(dtype)


def strings(*values):
    return np.array([each.encode() if isinstance(each, str) else each for each in values], object)


ROWS, SERIES, IMAGES, VOLUMES = real(3, 6), real(2, 8, 4), real(2, 8, 8, 4), real(2, 4, 4, 4, 2)
PHOTOS = whole(256, 2, 12, 12, 3, dtype=np.uint8)
COLOURS = PHOTOS.astype(np.float32)
TOKENS = np.int32([[3, 1, 4, 1, 0, 0], [5, 9, 2, 6, 5, 3]])
LINES = strings("The cat, sat.", "a dog", "")
WORDS = ["the", "cat", "sat", "a", "dog"]
CORNERS = random.uniform(0, 0.5, (2, 16, 2))
BOXES = np.float32(np.concatenate([CORNERS, CORNERS + 0.3], -1))
SCORES = np.float32(random.permutation(64).reshape(2, 16, 2) / 64)
WEIGHTS = real(10, 6)


def stack(name, x, make):
    """`make` gives the layers, which are built only if the model is not yet saved."""
    MODELS[name] = lambda: (keras.Sequential([input_like(x), *make()]), [x])


def input_like(x):
    return keras.Input(x.shape[1:], dtype="string" if x.dtype == object else x.dtype.name)


def network(*inputs):
    def add(body):
        def make():
            symbols = list(map(input_like, inputs))
            return keras.Model(symbols[0] if len(inputs) == 1 else symbols, body(*symbols)), inputs

        MODELS[body.__name__] = make

    return add


def function(*inputs):
    return lambda body: MODELS.update({body.__name__: lambda: (body, inputs)})


def adapted(layer, data):
    layer.adapt(data)
    return layer


L = layers
stack("dense", ROWS, lambda: [L.Dense(8, "relu"), L.Dropout(0.5), L.Dense(3, "softmax")])
for each in ("gelu", "mish", "selu", "hard_silu", "log_softmax", "celu", "glu", "hard_tanh"):
    stack(each, SERIES, lambda name=each: [L.Dense(4, name)])
stack("relus", ROWS, lambda: [L.PReLU("ones"), L.LeakyReLU(0.3), L.ELU(), L.ReLU(2.0, 0.1, 0.2)])
stack("conv1d", SERIES, lambda: [L.Conv1D(3, 2, padding="causal", dilation_rate=2), L.MaxPool1D()])
stack("conv2d", IMAGES, lambda: [L.Conv2D(3, 3, 2, "same"), L.BatchNormalization(), L.Flatten()])
stack("conv3d", VOLUMES, lambda: [L.Conv3D(3, 2), L.AvgPool3D(2), L.GlobalMaxPool3D()])
stack("dilated", IMAGES, lambda: [L.Conv2D(3, 3, dilation_rate=2), L.GlobalAvgPool2D()])
stack("grouped", IMAGES, lambda: [L.Conv2D(6, 3, groups=2)])
stack("grouped1d", SERIES, lambda: [L.Conv1D(4, 3, groups=4)])
stack("grouped3d", VOLUMES, lambda: [L.Conv3D(4, 2, groups=2)])
stack("depthwise", IMAGES, lambda: [L.DepthwiseConv2D(3, depth_multiplier=2, dilation_rate=2)])
stack("separable", IMAGES, lambda: [L.SeparableConv2D(3, 3, 2), L.AvgPool2D(2, padding="same")])
stack("separable1d", SERIES, lambda: [L.SeparableConv1D(3, 3), L.DepthwiseConv1D(2)])
stack("transposed", IMAGES, lambda: [L.Conv2DTranspose(3, 3, 2, "same")])
stack(
    "transposed1d", SERIES, lambda: [L.Conv1DTranspose(3, 3, 2), L.Cropping1D(), L.UpSampling1D()]
)
stack("transposed3d", VOLUMES, lambda: [L.Conv3DTranspose(2, 2, 2), L.UpSampling3D()])
stack("channels_first", IMAGES, lambda: [L.Conv2D(3, 3, data_format="channels_first")])
stack("padding", IMAGES, lambda: [L.ZeroPadding2D(), L.Cropping2D(2), L.Permute((3, 1, 2))])
stack("upsampling", IMAGES, lambda: [L.UpSampling2D(), L.UpSampling2D(interpolation="bilinear")])
stack("layer_norm", SERIES, lambda: [L.LayerNormalization(), L.UnitNormalization()])
stack("group_norm", IMAGES, lambda: [L.GroupNormalization(2)])
stack("rms_norm", SERIES, lambda: [L.LayerNormalization(rms_scaling=True), L.Softmax(1)])
stack("einsum_dense", SERIES, lambda: [L.EinsumDense("abc,cde->abde", (8, 2, 3), bias_axes="de")])
stack("half", ROWS, lambda: [L.Dense(4, "tanh", dtype="mixed_float16")])
stack(
    "bfloat", IMAGES, lambda: [L.Conv2D(4, 3, dtype="mixed_bfloat16"), L.Identity(dtype="float32")]
)
stack("lstm", TOKENS, lambda: [L.Embedding(10, 4, mask_zero=True), L.LSTM(3)])
stack("gru", SERIES, lambda: [L.Bidirectional(L.GRU(3, return_sequences=True)), L.SimpleRNN(2)])
stack("conv_lstm", VOLUMES, lambda: [L.ConvLSTM2D(2, 2)])
stack(
    "distributed", SERIES, lambda: [L.Masking(), L.TimeDistributed(L.Dense(2)), L.GlobalAvgPool1D()]
)
stack("repeated", ROWS, lambda: [L.RepeatVector(3), L.RNN([L.GRUCell(2), L.LSTMCell(2)])])
stack("noise", SERIES, lambda: [L.GaussianNoise(1.0), L.SpatialDropout1D(0.5), L.Reshape((-1,))])

stack("normalization", ROWS, lambda: [adapted(L.Normalization(), ROWS), L.Rescaling(2, 1)])
stack("discretization", ROWS, lambda: [L.Discretization([-1.0, 0.0, 1.0], output_mode="one_hot")])
for each in ("multi_hot", "one_hot", "count"):
    stack(each, TOKENS, lambda mode=each: [L.CategoryEncoding(10, mode)])
stack("hashing", LINES[:, None], lambda: [L.Hashing(16), L.Embedding(16, 2)])
stack("salted_hashing", TOKENS, lambda: [L.Hashing(16, salt=3, mask_value=0)])
stack("string_lookup", strings("cat", "cow")[:, None], lambda: [L.StringLookup(vocabulary=WORDS)])
stack(
    "integer_lookup", TOKENS, lambda: [L.IntegerLookup(vocabulary=[3, 5], output_mode="multi_hot")]
)
stack("inverse_lookup", TOKENS, lambda: [L.StringLookup(vocabulary=WORDS, invert=True)])
for name, options in {
    "text_ids": {"output_sequence_length": 4},
    "text_unpadded": {},
    "text_counts": {"output_mode": "count"},
    "text_tf_idf": {"output_mode": "tf_idf"},
    "text_bigrams": {"output_mode": "multi_hot", "ngrams": 2},
    "text_characters": {"split": "character", "output_sequence_length": 9},
}.items():
    stack(name, LINES[:, None], lambda o=options: [adapted(L.TextVectorization(**o), LINES)])
for each in ("bilinear", "nearest", "bicubic", "lanczos3"):
    stack(f"resizing_{each}", COLOURS, lambda how=each: [L.Resizing(7, 16, how)])
stack(
    "cropping", COLOURS, lambda: [L.CenterCrop(8, 6), L.Resizing(4, 4, crop_to_aspect_ratio=True)]
)
stack("augmentation", COLOURS, lambda: [L.RandomFlip(), L.RandomRotation(0.1), L.RandomZoom(0.1)])
stack("mel", real(2, 256), lambda: [L.MelSpectrogram(64, 32, num_mel_bins=8)])


@network(SERIES)
def transformer(x):
    x = L.LayerNormalization()(x + L.MultiHeadAttention(2, 3)(x, x, use_causal_mask=True))
    return L.Dense(4)(L.Dense(8, "gelu")(x)) + x


@network(TOKENS)
def masked_attention(tokens):
    x = L.Embedding(10, 4, mask_zero=True)(tokens)
    return L.GroupQueryAttention(2, 4, 2)(x, x)


@network(SERIES, SERIES)
def attention(x, y):
    return L.Attention(use_scale=True)([x, y]), L.AdditiveAttention()([x, y])


@network(IMAGES)
def image_attention(x):
    return L.MultiHeadAttention(2, 2, attention_axes=(1, 2))(x, x)


@network(ROWS, ROWS)
def merging(x, y):
    merged = [kind()([x, -y]) for kind in (L.Average, L.Maximum, L.Minimum, L.Multiply, L.Subtract)]
    return L.Concatenate()([*merged, L.Dot(1, normalize=True)([x, y])])


@network(IMAGES)
def convnext_block(x):
    y = L.LayerNormalization()(L.Conv2D(4, 7, padding="same", groups=4)(x))
    return x + L.Dense(4)(L.Dense(16, "gelu")(y))


@network(IMAGES)
def squeeze_and_excite(x):
    y = L.DepthwiseConv2D(3, 2, "same", activation="swish")(x)
    return y * L.Conv2D(4, 1, activation="hard_sigmoid")(L.GlobalAvgPool2D(keepdims=True)(y))


@network(IMAGES)
def vision_transformer(x):
    patches = L.Reshape((4, -1))(ops.image.extract_patches(x, 4))
    return ops.argmax(L.MultiHeadAttention(2, 4)(patches, patches), -1)


@network(TOKENS[:, :1], TOKENS[:, 1:2])
def crossing(a, b):
    return L.HashedCrossing(20, "one_hot")((a, b))


@network(ROWS)
def statistics(x):
    return ops.std(x, 1), ops.median(x, 1), ops.logsumexp(x, 1), ops.cumsum(x, 1), ops.sort(x)


@network(SERIES)
def picking(x):
    return ops.take_along_axis(x, ops.argsort(x, 1), 1), ops.tril(x), ops.roll(x, 1, 1)


@function(TOKENS, TOKENS[:, ::-1])
def equality(a, b):
    return tf.reduce_mean(tf.cast(a == b, tf.float32)), tf.where(a != 0, a, b)


@function(TOKENS)
def first_padding(tokens):
    return tf.argmax(tokens == 0, 1), tf.sequence_mask(tf.math.count_nonzero(tokens, 1), 6)


@function(ROWS)
def top_classes(x):
    return tf.math.top_k(tf.nn.softmax(x), 2, index_type=tf.int64)


@function(PHOTOS)
def byte_arithmetic(x):
    wide = tf.cast(x, tf.int16)
    return tf.maximum(x // 2 + 3, 9) - 1, tf.abs(wide - 128) * 2, tf.reduce_mean(x, [1, 2])


@function(PHOTOS)
def colour(x):
    x = tf.image.convert_image_dtype(x, tf.float32)
    x = tf.image.adjust_hue(tf.image.adjust_contrast(x, 1.5), 0.1)
    return tf.image.per_image_standardization(x), tf.image.rgb_to_grayscale(x)


@function(COLOURS)
def edges(x):
    return tf.image.sobel_edges(x), tf.image.resize_with_pad(x, 8, 6), tf.image.rot90(x)


@function(COLOURS)
def similarity(x):
    return tf.image.ssim(x, x[:, ::-1], 255), tf.image.psnr(x, x[:, ::-1], 255)


def decoder(decode):
    def decode_all(files):
        def one(data):
            return tf.image.resize(decode(data), [4, 4])

        return tf.map_fn(one, files, fn_output_signature=tf.float32)

    return decode_all


PNG = tf.io.encode_png(PHOTOS[0]).numpy()
# JPEG libraries, which come with the build, differ in how they upsample colours.
JPEG = tf.io.encode_jpeg(PHOTOS[0], chroma_downsampling=False).numpy()
MODELS["decode_jpeg"] = lambda: (decoder(lambda x: tf.io.decode_jpeg(x, 3)), [strings(JPEG)])
MODELS["decode_image"] = lambda: (
    decoder(lambda x: tf.io.decode_image(x, 3, expand_animations=False)),
    [strings(PNG, JPEG, bitmap(PHOTOS[1]))],
)


@function(BOXES[0], SCORES[0, :, 0])
def suppression(boxes, scores):
    return tf.gather(boxes, tf.image.non_max_suppression(boxes, scores, 5, 0.3))


@function(BOXES[0], SCORES[0, :, 0])
def suppression_with_scores(boxes, scores):
    return tf.image.non_max_suppression_with_scores(boxes, scores, 5, 0.3, 0.1)


@function(BOXES[0], SCORES[0, :, 0])
def soft_suppression(boxes, scores):
    return tf.image.non_max_suppression_with_scores(boxes, scores, 5, 0.3, 0.1, 0.5)


@function(BOXES, SCORES)
def combined_suppression(boxes, scores):
    return tf.image.combined_non_max_suppression(boxes[:, :, None], scores, 3, 5)


@function(BOXES, SCORES[..., 0])
def padded_suppression(boxes, scores):
    return tf.image.non_max_suppression_padded(boxes, scores, 5, 0.3, pad_to_max_output_size=True)


@function(IMAGES, BOXES[:, 0])
def region_pooling(x, boxes):
    return tf.image.crop_and_resize(x, boxes, tf.range(tf.shape(x)[0]), [3, 3])


@function(BOXES, SCORES[..., 0])
def best_boxes(boxes, scores):
    return tf.gather(boxes, tf.math.top_k(scores, 4).indices, batch_dims=1)


@function(whole(4, 6, 2), real(6))
def heat_map(places, values):
    return tf.tensor_scatter_nd_max(tf.zeros([4, 4]), places, values)


@function(IMAGES)
def pixel_shuffle(x):
    values, places = tf.nn.max_pool_with_argmax(tf.nn.depth_to_space(x, 2), 2, 2, "SAME")
    return values, places


@function(LINES)
def splitting(lines):
    words = tf.strings.split(tf.strings.lower(lines))
    return words.to_tensor(), tf.strings.reduce_join(words, 1, separator="_")


@function(LINES)
def characters(lines):
    return tf.strings.unicode_decode(lines, "UTF-8").to_tensor(shape=[None, 8])


@function(LINES)
def bag_of_words(lines):
    ids = tf.strings.to_hash_bucket_fast(tf.strings.split(lines), 10)
    return tf.reduce_sum(tf.gather(WEIGHTS, ids), 1)


@function(strings("1.5,a", "2,b"))
def csv(lines):
    number, word = tf.io.decode_csv(lines, [0.0, ""])
    return tf.strings.join([word, tf.strings.as_string(number, 1)])


FEATURES = {"size": {"float_list": {"value": [1.5]}}, "tags": {"int64_list": {"value": [1, 2]}}}


@function(strings(tf.train.Example(features={"feature": FEATURES}).SerializeToString()))
def examples(serialized):
    wanted = {"size": tf.io.FixedLenFeature([], tf.float32), "tags": tf.io.VarLenFeature(tf.int64)}
    parsed = tf.io.parse_example(serialized, wanted)
    return parsed["size"], tf.nn.safe_embedding_lookup_sparse(tf.constant(WEIGHTS), parsed["tags"])


@function(TOKENS)
def sparse_embedding(tokens):
    ids = tf.sparse.from_dense(tf.cast(tokens, tf.int64))
    return tf.nn.embedding_lookup_sparse(tf.constant(WEIGHTS), ids, None, "sqrtn")


@function(ROWS)
def sparse_product(x):
    sparse = tf.sparse.from_dense(tf.nn.relu(x))
    return tf.sparse.sparse_dense_matmul(sparse, WEIGHTS[:6]), tf.sparse.reduce_sum(sparse, 1)


@function(real(5, 3), whole(5, 5, 2, dtype=np.int64))
def message_passing(nodes, links):
    return tf.math.unsorted_segment_mean(tf.gather(nodes, links[:, 0]), links[:, 1], 5)


@function(ROWS)
def ragged_rows(x):
    rows = tf.ragged.boolean_mask(x, x > 0)
    return tf.reduce_max(rows, 1), tf.concat([rows, rows], 1).to_tensor()


@function(real(6, 2, 5))
def ctc(logits):
    lengths = tf.fill(tf.shape(logits)[1:2], tf.shape(logits)[0])
    return tf.sparse.to_dense(tf.nn.ctc_greedy_decoder(logits, lengths)[0][0])


@function(real(2, 256))
def mfcc(audio):
    power = tf.abs(tf.signal.stft(audio, 64, 32)) @ tf.signal.linear_to_mel_weight_matrix(8, 33)
    return tf.signal.mfccs_from_log_mel_spectrograms(tf.math.log(power + 1e-3))


@function(ROWS)
def gaussian_process(x):
    kernel = tf.exp(-tf.reduce_sum((x[:, None] - x) ** 2, -1)) + tf.eye(tf.shape(x)[0])
    return tf.linalg.cholesky_solve(tf.linalg.cholesky(kernel), x), tf.linalg.logdet(kernel)


@function(ROWS)
def branching(x):
    x = tf.cond(tf.reduce_sum(x) > 0, lambda: x * 2, lambda: -x)
    return tf.switch_case(tf.shape(x)[0] % 2, [lambda: x + 1, lambda: x - 1])


@function(ROWS)
def greedy_decoding(state):
    weights = WEIGHTS[:6]

    def step(i, state, chosen):
        token = tf.argmax(state, 1, tf.int32)
        return i + 1, tf.tanh(state @ weights + tf.one_hot(token, 6)), chosen.write(i, token)

    start = 0, state, tf.TensorArray(tf.int32, 0, dynamic_size=True)
    return tf.while_loop(lambda i, *_: i < 4, step, start)[2].stack()


@function(ROWS)
def scanning(x):
    tf.debugging.assert_all_finite(x, "x")
    return tf.scan(lambda a, b: a * 0.9 + b, x), tf.vectorized_map(lambda row: row * row[0], x)


@function(ROWS)
def saliency(x):
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.reduce_max(tf.nn.relu(x @ WEIGHTS[:6]), 1)
    return tape.gradient(y, x)


@function(ROWS)
def sampling(x):
    seed = [tf.shape(x)[0], 1]
    noisy = x + tf.random.stateless_normal(tf.shape(x), seed)
    return noisy, tf.random.stateless_categorical(x, 2, seed)


@function(COLOURS)
def seeded_augmentation(x):
    seed = [tf.shape(x)[0], 1]
    x = tf.image.stateless_random_flip_left_right(x, seed)
    return tf.image.stateless_random_crop(x[0], [8, 8, 3], seed)


@function(ROWS)
def fake_quantization(x):
    return tf.quantization.fake_quant_with_min_max_vars(x, -1.0, 2.0) @ WEIGHTS[:6]


@function(ROWS)
def special_functions(x):
    return tf.math.erfinv(tf.tanh(x)), tf.math.cumulative_logsumexp(x, 1)


@function(TOKENS)
def counting(tokens):
    flat = tf.reshape(tokens, [-1])
    return tf.math.bincount(tokens, axis=-1), tf.unique(flat).y, tf.repeat(flat, flat)
