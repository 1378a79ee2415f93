"""Graphs with v1 control flow. Each builder makes tensors of the placeholders x, n and p."""

import random

from harness import np, tf
from random_programs import share
from tensorflow.python.framework import function

v1 = tf.compat.v1


def nested(x, n, p):
    def outer(i, total):
        def twice():
            return v1.while_loop(lambda j, _: j < i, lambda j, t: (j + 1, t * 1.5 + x), (0, total))[
                1
            ]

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
        share(count.op, "count")

        def step(i):
            with tf.control_dependencies([v1.assign_add(count, 1.0)]):
                doubled = v1.cond(
                    p, lambda: v1.assign(count, count.read_value() * 2.0), lambda: tf.constant(0.0)
                )
            with tf.control_dependencies([doubled]):
                return i + 1

        with tf.control_dependencies([v1.assign(count, x[0])]):
            done = v1.while_loop(lambda i: i < n, step, [tf.constant(0)], parallel_iterations=1)
        with tf.control_dependencies([done]):
            return [v1.assign_add(count, 0.5) + 0.0]

    effects.__name__ = "resource_effects" if use_resource else "ref_effects"
    return effects


def ref_in_nested_branches(x, n, p):
    count = v1.Variable(0.0, name="count", use_resource=False)
    share(count.op, "count")
    ref = v1.assign(count, x[0])

    def inner():
        return v1.cond(n < 3, lambda: tf.sqrt(v1.assign_add(ref, 1.0)), lambda: x[1])

    return [v1.cond(p, inner, lambda: x[2])]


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


class RandomNest:
    """Branches, loops and scans nested by chance, which read values from any level outside."""

    def __init__(self, seed, variable, p):
        self.chance, self.variable, self.p = random.Random(seed), variable, p

    def block(self, t, floats, ints, depth):
        kinds = [self.compute]
        if depth:
            kinds += [self.branch, self.branch, self.loop, self.loop, self.scan]
        if self.variable is not None:
            kinds.append(self.update)
        elif depth:  # Its branches are functions, in which an update could not wait for `t`.
            kinds.append(self.switch)
        for _ in range(self.chance.randint(1, 2)):
            floats = [*floats, t]
            t = self.chance.choice(kinds)(t, floats, ints, depth - 1)
        return t

    def compute(self, t, floats, *_):
        return tf.sin(t * self.chance.uniform(0.5, 1.5) + self.chance.choice(floats))

    def update(self, t, *_):
        with tf.control_dependencies([t]):
            written = self.variable.assign(tf.sin(self.variable.read_value() + t[0]))
        with tf.control_dependencies([written]):
            return t + self.variable.read_value()

    def branch(self, t, floats, ints, depth):
        def arm():
            return self.block(t, floats, ints, depth), self.chance.choice(floats)

        tests = [self.p, self.chance.choice(ints) < 2, self.chance.choice(floats)[0] > 0]
        return tf.add(*v1.cond(self.chance.choice(tests), arm, arm))

    def switch(self, t, floats, ints, depth):
        arms = [lambda: self.block(t, floats, ints, depth)] * 3
        return tf.switch_case(self.chance.choice(ints) % 3, arms)

    def loop(self, t, floats, ints, depth):
        def body(i, a, b):
            return i + 1, self.block(a, [*floats, b], [*ints, i], depth), self.chance.choice([a, b])

        limit, start = self.chance.choice(ints) % 3, (0, t, self.chance.choice(floats))
        return tf.add(*v1.while_loop(lambda i, *_: i < limit, body, start)[1:])

    def scan(self, t, floats, ints, depth):
        rows = tf.stack([t, self.chance.choice(floats)])
        return tf.scan(lambda a, row: self.block(a, [*floats, row], ints, depth), rows, t)[-1]


def random_nest(seed):
    """With an odd seed, it has effects whose order decides the result."""

    def nest(x, n, p):
        variable = v1.Variable(0.0, use_resource=True) if seed % 2 else None
        with tf.control_dependencies([variable.assign(0.25)] if seed % 2 else []):
            start = tf.identity(x)
        return [RandomNest(seed, variable, p).block(start, [], [n], depth=2)]

    nest.__name__ = f"random_nest_{seed}"
    return nest


def random_effects(seed):
    """Conditionals whose outputs share nodes by chance. Each effect sets its own bit in "ran"."""

    def effects(x, n, p):
        chance, bits = random.Random(seed), (1 << i for i in range(62))
        ran = v1.Variable(0, dtype=tf.int64, name="ran", use_resource=True)
        fetchable, small = [], n < 2
        with tf.control_dependencies([x]):
            guarded = tf.identity(small)

        def step(values, depth):
            kind, a = chance.choice("aaaweec"), chance.choice(values)
            if kind == "c" and depth:
                test = chance.choice([p, n < 4, a[0] > 0, guarded])
                return v1.cond(test, *[lambda: block(values[-4:], depth - 1, 4)] * 2)
            waits = chance.choices(values, k=12) if kind == "w" else []
            if kind == "e" and (bit := next(bits, 0)):
                with tf.control_dependencies([a]):
                    waits = [ran.assign_add(bit, read_value=False)]
            with tf.control_dependencies(waits):
                if kind == "w":
                    return [v1.cond(p, lambda: -a, lambda: a + 1.0)]
                return [tf.sin(a + chance.choice(values))]

        def block(values, depth, steps):
            for _ in range(steps):
                values = values + step(values, depth)
            return chance.choices(values[-steps:], k=3)

        for _ in range(2):
            start = block([x, *fetchable], 0, 3)
            fetchable += v1.cond(p, *[lambda start=start: block(start, 2, 6)] * 2)
        tf.identity(ran, name="bits")
        return fetchable

    return effects


PURE = [nested, loop_in_branch, branch_in_condition, growing, case, scan, shared_branch, recurrent]
BUILDERS = [
    *PURE,
    *map(gradient_of, [nested, loop_in_branch, case, scan, shared_branch, recurrent]),
    counter(use_resource=True),
    counter(use_resource=False),
    ref_in_nested_branches,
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
