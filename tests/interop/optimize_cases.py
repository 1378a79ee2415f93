"""Graphs without state for test_optimize.py."""

import random

from harness import np, tf
from random_programs import v1_control_flow

v1 = tf.compat.v1
SPECIALS = [0.0, -0.0, 1.0, -1.0, 2.5, -3.0, 7.0, np.inf, -np.inf, np.nan]


class Expressions:
    """A seeded graph of ops that round nothing differently, many of which change nothing.

    Each step takes a float tensor whose sizes it knows, but for that of axis 0, the batch.
    """

    def __init__(self, seed):
        self.random, self.depth = random.Random(seed), 0

    def build(self):
        with tf.Graph().as_default() as graph, v1_control_flow():
            batch = self.random.choice([None, 2])
            x = v1.placeholder(tf.float32, [batch, 3, 1, 4], "x")
            self.flag = v1.placeholder(tf.bool, [], "flag")
            sources = [x, x, x, x, tf.constant(self.values([2, 3, 1, 4]))]
            fetches = [tf.identity(self.chain(source, 8), "y").name for source in sources]
        feeds = [
            {"x:0": self.values([batch or size, 3, 1, 4]), "flag:0": size == 1} for size in (1, 3)
        ]
        return graph.as_graph_def(), feeds, fetches

    def values(self, shape):
        return np.float32(self.random.choices(SPECIALS, k=np.prod(shape, dtype=int))).reshape(shape)

    def chain(self, x, length):
        steps = [self.neutral, self.arithmetic, self.cast, self.rearrange, self.slice, self.repeat]
        for _ in range(length):
            nested = [self.branch, self.loop, self.call] if self.depth < 2 else []
            sizes = x.shape
            x = self.random.choice(steps + nested)(x)
            x.set_shape(sizes)
        return x

    def neutral(self, x):
        number = self.random.choice([0.0, -0.0, 1.0])
        other = self.random.choice([number, np.full(x.shape[1:], number, np.float32)])
        return self.random.choice(
            [
                lambda: x + other,
                lambda: x - other,
                lambda: other - x,
                lambda: other * x,
                lambda: x / other,
                lambda: tf.negative(-x),
                lambda: tf.stop_gradient(x),
                lambda: tf.identity_n([x * 2, x])[1],
                lambda: tf.where(self.predicate(x), x, other),
                lambda: tf.add_n([x]),
                lambda: tf.ensure_shape(x, [None, *x.shape[1:]]),
                lambda: tf.reduce_max(x, 2, keepdims=True),
                lambda: tf.reverse(x, [self.random.randint(1, 3)]),
            ]
        )()

    def arithmetic(self, x):
        size = tf.cast(self.random.choice([tf.size(x), tf.rank(x), tf.shape(x)[3]]), tf.float32)
        constant = tf.constant(self.values([4])) * self.random.choice([size, 2.0])
        return self.random.choice([tf.add, tf.multiply, tf.subtract])(x, constant)

    def cast(self, x):
        for dtype in self.random.choices([tf.float64, tf.half, tf.bfloat16, tf.float32], k=2):
            x = tf.cast(x, dtype)
        return tf.cast(x, tf.float32)

    def rearrange(self, x):
        sizes = self.random.choice([tf.shape(x), [tf.shape(x)[0], 3, 1, 4], [-1, 3, 1, 4]])
        for _ in range(self.random.randint(1, 3)):
            rank = x.shape.rank
            axis = self.random.randint(-rank, rank)
            x = self.random.choice(
                [
                    lambda x: tf.transpose(
                        x, self.random.sample(range(x.shape.rank), x.shape.rank)
                    ),
                    lambda x: tf.reshape(x, [-1, 2, 6]),
                    lambda x: tf.reshape(x, [tf.size(x) // 4, -1]),
                    lambda x, axis=axis: tf.expand_dims(x, axis),
                    lambda x, axis=axis: tf.squeeze(tf.expand_dims(x, axis), [axis]),
                    lambda x: tf.transpose(tf.transpose(x)),
                ]
            )(x)
        return tf.reshape(x, sizes)

    def slice(self, x):
        return self.random.choice(
            [
                lambda: x[:, :3, ..., ::1],
                lambda: x[..., ::-1],
                lambda: x[:, :, 0, None],
                lambda: tf.slice(x, [0, 0, 0, 0], [-1, 3, -1, 4]),
                lambda: tf.pad(x, [[0, 0], [0, self.random.randint(0, 1)], [0, 0], [0, 0]])[:, -3:],
                lambda: tf.tile(x, [1, 1, 1, self.random.randint(1, 2)])[..., :4],
                lambda: tf.stack(tf.unstack(x, 4, 3)[::-1], 3),
                lambda: tf.raw_ops.Split(axis=1, value=x, num_split=1)[0],
                lambda: tf.broadcast_to(x, tf.shape(x)),
            ]
        )()

    def repeat(self, x):
        return tf.abs(x) * self.random.choice([tf.abs, tf.negative])(x)

    def predicate(self, x):
        return self.random.choice(
            [
                lambda: self.flag,
                lambda: tf.constant(self.random.random() < 0.5),
                lambda: tf.shape(x)[self.random.choice([0, 1])] > 2,
            ]
        )()

    def inner(self):
        seed, depth = self.random.random(), self.depth + 1

        def run(x):
            outer = self.random, self.depth
            self.random, self.depth = random.Random(seed), depth
            x = self.chain(x, 2)
            self.random, self.depth = outer
            return x

        return run

    def branch(self, x):
        first, second = self.inner(), self.inner()
        branches = [lambda: (x * 3, first(x)), lambda: (x, second(x))]
        if self.random.random() < 0.3:
            return tf.switch_case(tf.cast(self.predicate(x), tf.int32) * 5, branches)[1]
        return self.with_either_flow(lambda: tf.cond(self.predicate(x), *branches)[1])

    def loop(self, x):
        run, count = self.inner(), self.random.randint(0, 2)
        start = (0, x, x, tf.constant(self.values([4])), x)

        def body(i, unused, value, constant, kept):
            return (
                i + 1,
                unused * 2,
                tf.ensure_shape(run(value) + constant, x.shape),
                constant,
                kept,
            )

        end = self.with_either_flow(lambda: tf.while_loop(lambda i, *_: i < count, body, start))
        return end[2] * end[4]

    def call(self, x):
        return tf.function(self.inner(), autograph=False)(x)

    def with_either_flow(self, build):
        """Inside a function, TensorFlow makes If and While."""
        return build() if self.random.random() < 0.5 else tf.function(build, autograph=False)()


def weights(*shape, low=-1.0, high=1.0):
    return np.random.default_rng(sum(shape)).uniform(low, high, shape).astype(np.float32)


def spelt_out_norm(x):
    channels = x.shape[-1]
    given = [weights(channels) * factor for factor in (0.3, 0.2, 1)]
    return tf.nn.batch_normalization(x, given[0], weights(channels, low=0.5), *given[1:], 1e-3)


def fused_norm(x, training=False):
    vector, variance = weights(x.shape[-1]), weights(x.shape[-1], low=0.5)
    return v1.nn.fused_batch_norm(x, vector, vector / 2, -vector, variance, is_training=training)[0]


def conv(x):
    return tf.nn.conv2d(x, weights(3, 3, 4, 5), 1, "SAME")


def in_blocks(x, padding, convolve):
    rank = x.shape.rank - 2
    return tf.nn.with_space_to_batch(x, [2] * rank, padding, convolve, filter_shape=[3] * rank)


def plain(x, _, padding):
    return tf.nn.convolution(x, weights(*[3] * (x.shape.rank - 2), 4, 5), padding=padding)


def depthwise(x, _=None, padding="SAME"):
    return tf.nn.depthwise_conv2d(x, weights(3, 3, 4, 2), [1, 1, 1, 1], padding)


def in_loop(x):
    kernel = tf.constant(weights(4, 4))
    return tf.function(
        lambda: tf.while_loop(
            lambda _: True, lambda y: [spelt_out_norm(y @ kernel)], [x], maximum_iterations=2
        )
    )()[0]


IMAGE = (2, 9, 8, 4)
# A function, the shape of its input, and the ops that are left of it.
LAYERS = {
    "spelt out": (lambda x: spelt_out_norm(conv(x)), IMAGE, "Conv2D BiasAdd"),
    "fused": (lambda x: fused_norm(tf.nn.bias_add(conv(x), weights(5))), IMAGE, "Conv2D BiasAdd"),
    "training": (lambda x: fused_norm(conv(x), True), IMAGE, "Conv2D FusedBatchNormV3 Identity"),
    "depthwise": (lambda x: fused_norm(depthwise(x)), IMAGE, "DepthwiseConv2dNative BiasAdd"),
    "transposed": (
        lambda x: spelt_out_norm(tf.nn.conv2d_transpose(x, weights(3, 3, 6, 4), [2, 9, 8, 6], 1)),
        IMAGE,
        "Conv2DBackpropInput BiasAdd",
    ),
    "one axis": (
        lambda x: spelt_out_norm(tf.nn.conv1d(x, weights(3, 4, 5), 1, "SAME")),
        (2, 9, 4),
        "ExpandDims Conv2D Squeeze BiasAdd",
    ),
    "dense": (
        lambda x: (tf.matmul(x, weights(3, 3), transpose_b=True) - 1) / weights(3) + 0.5,
        (2, 3),
        "MatMul BiasAdd",
    ),
    "batched": (lambda x: 2 * (x @ weights(1, 4, 3)), (2, 5, 4), "BatchMatMulV2"),
    "negative scale": (lambda x: conv(x) * -2, IMAGE, "Conv2D Mul"),
    "infinite scale": (lambda x: conv(x) * np.inf + 1, IMAGE, "Conv2D Mul AddV2"),
    "scale along rows": (lambda x: conv(x) * weights(8, 1, low=1, high=2), IMAGE, "Conv2D Mul"),
    "two readers": (lambda x: (lambda y: y * 2 + y)(conv(x)), IMAGE, "Conv2D Mul AddV2"),
    "same dilation": (lambda x: in_blocks(x, "SAME", plain), IMAGE, "Conv2D"),
    "valid dilation": (lambda x: fused_norm(in_blocks(x, "VALID", plain)), IMAGE, "Conv2D BiasAdd"),
    "dilation along one axis": (
        lambda x: in_blocks(x, "SAME", plain),
        (2, 9, 4),
        "ExpandDims Conv2D Squeeze",
    ),
    "depthwise dilation": (
        lambda x: fused_norm(in_blocks(x, "SAME", depthwise)),
        IMAGE,
        "SpaceToBatchND DepthwiseConv2dNative BatchToSpaceND BiasAdd",
    ),
    "in a loop": (in_loop, (2, 4), "StatelessWhile Less AddV2 MatMul BiasAdd Identity"),
}
