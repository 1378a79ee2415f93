"""Graphs with v1 control flow. Each builder takes the placeholders x, n and p, and gives tensors."""

from harness import np, tf
from tensorflow.python.framework import function

v1 = tf.compat.v1


def nested(x, n, p):
    def outer(i, total):
        def twice():
            return v1.while_loop(lambda j, _: j < i, lambda j, t: (j + 1, t * 1.5 + x), (0, total))[1]

        def once():
            return v1.cond(p, lambda: total - x, lambda: v1.cond(p, lambda: x, lambda: total * 0.5))

        return i + 1, v1.cond(tf.equal(i % 2, 1), twice, once)

    return v1.while_loop(lambda i, _: i < n, outer, (0, x))


def loop_in_branch(x, n, p):
    def count():
        return v1.while_loop(lambda i, _: i < n, lambda i, t: (i + 1, tf.sin(t) + x), (0, x))[1]

    return [v1.cond(p, count, lambda: -x)]


def branch_in_condition(x, n, p):
    def test(i, _):
        return v1.cond(p, lambda: i < n, lambda: i < 2 * n)

    return v1.while_loop(test, lambda i, t: (i + 1, t + 1.0), (0, x))


def growing(x, n, _):
    return v1.while_loop(
        lambda i, _: i < n,
        lambda i, t: (i + 1, tf.concat([t, x], 0)),
        (0, x),
        (tf.TensorShape([]), tf.TensorShape([None])),
    )


def case(x, n, p):
    pairs = [(n < 1, lambda: x), (p, lambda: x * x), (n < 4, lambda: x + 2.0)]
    return [v1.case(pairs, lambda: -x)]


def scan(x, *_):
    return [tf.scan(lambda a, b: a * 0.5 + b, x), tf.map_fn(tf.square, x)]


def gradient_of(build):
    def gradient(x, n, p):
        y = [t for t in build(x, n, p) if t.dtype.is_floating][0]
        return [y, *v1.gradients(tf.reduce_sum(y * y), [x], gate_gradients=True)]

    gradient.__name__ = f"gradient_of_{build.__name__}"
    return gradient


def shared_branch(x, _, p):
    def both():
        hidden = tf.tanh(x)
        return hidden * x, hidden + 1.0

    return v1.cond(p, both, lambda: (x, tf.exp(x)))


def recurrent(x, n, p):
    weights = tf.constant(np.linspace(-1, 1, 9, dtype=np.float32).reshape(3, 3))

    def step(i, state, history):
        gate = tf.sigmoid(tf.linalg.matvec(weights, state) + x)
        state = tf.where(p, gate * state, tf.tanh(state) + gate)
        return i + 1, state, history.write(i, state)

    history = tf.TensorArray(tf.float32, n + 1, element_shape=[3])
    return [v1.while_loop(lambda i, *_: i <= n, step, (0, x, history))[2].stack()]


def counter(use_resource):
    def effects(x, n, p):
        count = v1.Variable(0.0, name="count", use_resource=use_resource)

        def step(i):
            with tf.control_dependencies([v1.assign_add(count, 1.0)]):
                doubled = v1.cond(p, lambda: v1.assign(count, count.read_value() * 2.0), lambda: tf.constant(0.0))
            with tf.control_dependencies([doubled]):
                return i + 1

        with tf.control_dependencies([v1.assign(count, x[0])]):
            done = v1.while_loop(lambda i: i < n, step, [tf.constant(0)], parallel_iterations=1)
        with tf.control_dependencies([done]):
            return [v1.assign_add(count, 0.5) + 0.0]

    effects.__name__ = "resource_effects" if use_resource else "ref_effects"
    return effects


def index_and_two_predicates(x, n, p):
    no, yes = tf.raw_ops.Switch(data=x, pred=p)
    large, small = tf.raw_ops.Switch(data=-no, pred=n < 3)
    value, index = tf.raw_ops.Merge(inputs=[small * 2.0, yes, large + 1.0])
    return [value, -index]


def in_function(x, n, p):
    @function.Defun(tf.float32, tf.int32, tf.bool)
    def inner(x, n, p):
        return loop_in_branch(x, n, p)[0]

    return [inner(x, n, p)]


PURE = [nested, loop_in_branch, branch_in_condition, growing, case, scan, shared_branch, recurrent]
BUILDERS = [
    *PURE,
    *map(gradient_of, [nested, loop_in_branch, case, scan, shared_branch, recurrent]),
    counter(use_resource=True),
    counter(use_resource=False),
    index_and_two_predicates,
    in_function,
]
FEEDS = [
    {"x": np.float32([0.5, -1, 2]), "n": np.int32(n), "p": np.bool_(p)}
    for n, p in [(0, True), (3, False), (5, True)]
]


def build_v1(build):
    """The GraphDef, and the names of the tensors that `build` gives."""
    v1.disable_control_flow_v2()
    try:
        with tf.Graph().as_default() as graph:
            x = v1.placeholder(tf.float32, [3], "x")
            outputs = build(x, v1.placeholder(tf.int32, [], "n"), v1.placeholder(tf.bool, [], "p"))
    finally:
        v1.enable_control_flow_v2()
    return graph.as_graph_def(), [tensor.name for tensor in outputs]
