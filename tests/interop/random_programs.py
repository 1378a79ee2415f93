"""Seeded programs with state: v1 and v2 control flow, calls, variables and tables.

A program orders all its side effects, so it has one right result. It takes `x` (two floats), `n`
and `p`. Its output `y` waits for every effect, and `early` for those of its first statements.
"""

import contextlib
import dataclasses
import random

from harness import np, tf
from tensorflow.python.ops import cond_v2, control_flow_util, while_v2

v1 = tf.compat.v1
INPUTS, OUTPUTS = ["x", "n", "p"], ["early", "y"]
FEEDS = [
    {"x": np.float32([1, -2]), "n": np.int32(2), "p": np.bool_(True)},
    {"x": np.float32([0.5, 3]), "n": np.int32(0), "p": np.bool_(False)},
    {"x": np.float32([-1.5, 0.25]), "n": np.int32(3), "p": np.bool_(True)},
]


@dataclasses.dataclass(frozen=True)
class Features:
    """What programs may use. Each program picks some of it."""

    v1_flow: bool = True
    v2_flow: bool = True
    calls: bool = True
    refs: bool = True
    tables: bool = True
    variable_writes: bool = True
    table_writes: bool = True
    scatters: bool = False
    unseen_writes: bool = False  # To a variable that no output depends on.


@dataclasses.dataclass(frozen=True)
class Scope:
    """Where a statement stands."""

    depth: int = 0
    counter: object = None  # Of the innermost loop.
    in_function: bool = False  # No ref and no v1 control flow gets in there.
    ordered_by_tensorflow: bool = False  # A tf.function adds control edges by itself.


@contextlib.contextmanager
def v1_control_flow():
    before, control_flow_util.ENABLE_CONTROL_FLOW_V2 = (
        control_flow_util.ENABLE_CONTROL_FLOW_V2,
        False,
    )
    try:
        yield
    finally:
        control_flow_util.ENABLE_CONTROL_FLOW_V2 = before


def share(op, name):
    """Lets another graph in the same Session open the resource."""
    op._set_attr("shared_name", v1.AttrValue(s=name.encode()))


class Program:
    """`graph_def` is the program. `setup` has its state too, with `init` and the `probes` of it."""

    def __init__(self, seed, features=Features()):  # noqa: B008
        self.seed, self.random = seed, random.Random(seed)
        allowed = dataclasses.asdict(features)
        self.features = Features(
            **{k: self.random.random() < 0.8 and v for k, v in allowed.items()}
        )
        with tf.Graph().as_default() as self.graph, v1_control_flow():
            self.x = v1.placeholder(tf.float32, [2], "x")
            self.n, self.p = v1.placeholder(tf.int32, [], "n"), v1.placeholder(tf.bool, [], "p")
            self.make_state()
            value, last = self.block(self.x, [], Scope())
            self.early = tf.identity(value, "early")
            value, last = self.block(value, last, Scope())
            with tf.control_dependencies(last):
                self.y = tf.identity(value, "y")
            self.graph_def = self.graph.as_graph_def()
            state = [v.read_value() for v in self.resources + self.refs]
            state += (
                [self.table.lookup(tf.range(3, dtype=tf.int64))] if self.features.tables else []
            )
            self.probes = [tf.identity(value).name for value in state]
            self.setup = v1.graph_util.extract_sub_graph(
                self.graph.as_graph_def(), ["init", *(name[:-2] for name in self.probes)]
            )
            self.setup.ClearField("library")

    def make_state(self):
        self.initial = {}  # Of the variables that are probed.

        def variables(prefix, count, **options):
            values = [[self.number(), self.number()] for _ in range(count)]
            if not prefix.startswith("u"):
                self.initial |= {f"{prefix}{i}": np.float32(v) for i, v in enumerate(values)}
            return [v1.Variable(v, name=f"{prefix}{i}", **options) for i, v in enumerate(values)]

        self.resources = variables("v", self.random.randint(1, 2), use_resource=True)
        self.refs = variables("r", int(self.features.refs), use_resource=False)
        self.unseen = variables("u", int(self.features.unseen_writes), use_resource=True)
        self.unseen += variables("ur", len(self.unseen and self.refs), use_resource=False)
        for ref in self.refs + self.unseen[1:]:
            share(ref.op, ref.op.name)
        steps = [variable.initializer for variable in v1.global_variables()]
        if self.features.tables:
            keys = tf.constant([0, 1], tf.int64)
            pairs = tf.lookup.KeyValueTensorInitializer(keys, [self.number(), self.number()])
            self.vocabulary = tf.lookup.StaticHashTable(pairs, 0.5)
            self.table = tf.lookup.experimental.MutableHashTable(tf.int64, tf.float32, -1.0)
            share(self.vocabulary.resource_handle.op, "vocabulary")
            share(self.table.resource_handle.op, "table")
            steps += [v1.tables_initializer(), self.table.insert(keys, [2.0, -0.5])]
        tf.group(steps, name="init")

    def save(self, folder):
        """Writes the program, just initialized, as a SavedModel."""
        with self.graph.as_default(), v1.Session() as session:
            session.run("init")
            self.graph.clear_collection(v1.saved_model.MAIN_OP_KEY)  # Of an earlier save.
            inputs = {"x": self.x, "n": self.n, "p": self.p}
            outputs = {"early": self.early, "y": self.y}
            v1.saved_model.simple_save(
                session, str(folder), inputs, outputs, v1.tables_initializer()
            )

    def number(self):
        return self.random.choice([-1.5, -0.75, -0.25, 0.5, 1.25, 2.0])

    # Each statement takes a value and the ops to wait for, and gives the next of both.

    def block(self, value, last, scope):
        uses, nests = self.features, [2, 0.7, 0.4, 0][scope.depth]
        has_v1 = nests * (uses.v1_flow and not scope.in_function)
        has_v2 = nests * uses.v2_flow
        weights = {
            self.compute: 1,
            self.read: 2,
            self.write: 5 * uses.variable_writes,
            self.write_unseen: 3 * uses.unseen_writes,
            self.look_up: uses.tables,
            self.insert: uses.tables and uses.table_writes,
            self.v1_cond: 1.2 * has_v1,
            self.v1_loop: has_v1,
            self.v2_cond: has_v2,
            self.v2_case: 0.4 * has_v2,
            self.v2_loop: has_v2,
            self.call: nests * uses.calls,
        }
        count = self.random.randint(1, 3) if scope.depth else self.random.randint(2, 5)
        for statement in self.random.choices(list(weights), list(weights.values()), k=count):
            if statement == self.compute:
                value = self.compute(value)
                continue
            with tf.control_dependencies([] if scope.ordered_by_tensorflow else last):
                value, last = statement(value, scope)
        return value, last

    def compute(self, value):
        for _ in range(self.random.randint(1, 4)):
            value = self.random.choice([tf.sin, tf.tanh, tf.cos])(value) * self.number()
        return value

    def variable(self, scope):
        return self.random.choice(self.resources + ([] if scope.in_function else self.refs))

    def read(self, value, scope):
        variable = self.variable(scope)
        if variable in self.refs:
            # An Identity of a ref shares its buffer, so a later write must wait for the sum.
            ref = variable._ref() if self.random.random() < 0.5 else variable.read_value()
            value = tf.add(ref, value * 0.5)
            return value, [value]
        read = variable.read_value() if self.random.random() < 0.7 else variable.sparse_read([1, 0])
        return read + value * 0.5, [read]

    def write(self, value, scope):
        variable = self.variable(scope)
        if self.features.scatters and self.random.random() < 0.3:
            row = tf.IndexedSlices(self.operand(value, scope)[:1], tf.constant([1]))
            return value, [self.random.choice([variable.scatter_add, variable.scatter_update])(row)]
        update = self.random.choice([variable.assign, variable.assign_add, variable.assign_sub])
        return value, [update(self.operand(value, scope), read_value=False)]

    def write_unseen(self, value, scope):
        variable = self.random.choice(self.unseen[: 1 if scope.in_function else 2])
        return value, [variable.assign(variable.read_value() * 0.5 + value, read_value=False)]

    def operand(self, value, scope):
        """A missing edge shows where a slow write inside is followed by a quick one outside."""
        if self.random.random() < 0.2:
            return tf.constant([self.number()] * 2)
        for _ in range(self.random.choice([0, 2 * scope.depth, 3 * scope.depth, 1])):
            value = self.compute(value)
        return value

    def key(self, scope):
        index = self.n if scope.counter is None else scope.counter
        return tf.cast((index + self.random.randrange(3)) % 3, tf.int64)

    def look_up(self, value, scope):
        found = self.random.choice([self.table, self.vocabulary]).lookup(self.key(scope))
        return tf.sin(value) + tf.reshape(found, []), [found]

    def insert(self, value, scope):
        return value, [
            self.table.insert(self.key(scope), tf.reduce_sum(self.operand(value, scope)))
        ]

    def predicate(self, value, scope):
        index = self.n if scope.counter is None else scope.counter
        return self.random.choice(
            [lambda: self.p, lambda: index > 1, lambda: tf.reduce_sum(value) > 0.123]
        )()

    def body(self, scope, **changes):
        """A function of a value, which gives a value that waits for the effects inside."""
        seed, inner = (
            self.random.random(),
            dataclasses.replace(scope, depth=scope.depth + 1, **changes),
        )

        def run(value, counter=scope.counter):
            outer, self.random = self.random, random.Random(seed)  # It may be traced twice.
            value = tf.identity(value)
            value, last = self.block(value, [value], dataclasses.replace(inner, counter=counter))
            self.random = outer
            with tf.control_dependencies([] if inner.ordered_by_tensorflow else last):
                return tf.identity(value)

        return run

    def branches(self, value, scope, count, **changes):
        return [lambda run=self.body(scope, **changes): run(value) for _ in range(count)]  # noqa: B008

    def leave(self, value, result):
        """What follows a loop, branch or call may or may not use its value."""
        return result if self.random.random() < 0.7 else value, [result]

    def v1_cond(self, value, scope):
        predicate = tf.identity(self.predicate(value, scope))
        return self.leave(value, v1.cond(predicate, *self.branches(value, scope, 2)))

    def v2_cond(self, value, scope):
        branches = self.branches(value, scope, 2, in_function=True)
        return self.leave(value, cond_v2.cond_v2(self.predicate(value, scope), *branches))

    def v2_case(self, value, scope):
        branches = self.branches(value, scope, 3, in_function=True)
        index = tf.cast(self.key(scope), tf.int32)
        return self.leave(
            value,
            cond_v2.indexed_case(
                index, branches, lower_using_switch_merge=self.random.random() < 0.5
            ),
        )

    def loop(self, make_loop, value, scope, **changes):
        run, limit = self.body(scope, **changes), self.random.choice([self.n, 1, 2])
        count, result = make_loop(
            lambda i, _: i < limit, lambda i, v: (i + 1, run(v, i)), (tf.constant(0), value)
        )
        if self.random.random() < 0.3:  # The counter of a v1 loop waits for no effect.
            return value + tf.cast(count, tf.float32), [result]
        return self.leave(value, result)

    def v1_loop(self, value, scope):
        return self.loop(v1.while_loop, value, scope)

    def v2_loop(self, value, scope):
        return self.loop(while_v2.while_loop, value, scope, in_function=True)

    def call(self, value, scope):
        run = self.body(scope, in_function=True, ordered_by_tensorflow=True)
        result = tf.function(run, autograph=False)(value)
        # Once Grappler inlines a call without state, a control edge from it waits for no input.
        is_stateless = result.op.type == "PartitionedCall"
        return self.leave(value, tf.identity(result) if is_stateless else result)
