"""Makes many small graphs from a few examples of an op, by varying one thing at a time: a type, an
attribute, the kind of values, and how much the graph says about shapes and parameters."""

import zlib
from dataclasses import dataclass, field, replace

from harness import np, tf
from tensorflow.python.framework import op_def_registry

TYPES = [
    tf.as_dtype(name)
    for name in (
        *("float32", "float64", "float16", "bfloat16", "complex64", "complex128", "bool", "string"),
        *(f"{sign}int{bits}" for sign in ("", "u") for bits in (32, 64, 16, 8)),
    )
]
WORDS = [b"", b"a", b"Two words", b" b ", b"12", b"\xc3\x89t\xc3\xa9", b"a,b"]

# The floats that each kind of edge input is drawn from.
EDGES = {
    "ties": [-2.5, -1, -0.5, -0.0, 0, 0.5, 1, 1.5, 2],
    "infinite": [-np.inf, -2, -0.0, 0, 0.5, 1, np.inf],
    "nan": [np.nan, -2, 0, 1],
    "extreme": [-1e30, -3e4, -90, -12, -1e-3, -1e-20, 1e-20, 1e-3, 12, 90, 3e4, 1e30],
}


@dataclass(frozen=True)
class Random:
    """A fed input, whose values depend on its type. Floats lie between `low` and `high`."""

    shape: tuple
    low: float = -4
    high: float = 4

    def draw(self, random, dtype, edge):
        numpy_type = dtype.as_numpy_dtype
        if dtype == tf.string:
            return np.array(WORDS, object)[random.integers(len(WORDS), size=self.shape), ...]
        if dtype == tf.bool:
            return random.random(self.shape) < 0.5
        if dtype.is_integer and edge == "extreme":
            return random.integers(dtype.min, dtype.max, self.shape, numpy_type, endpoint=True)
        if dtype.is_integer and not edge:
            low = max(dtype.min, int(np.ceil(self.low * 2)))
            values = random.integers(low, int(self.high * 2) + 1, self.shape)
            return np.where(values == 0, 1, values).astype(numpy_type)
        size = (2, *self.shape)
        parts = random.choice(EDGES[edge], size) if edge else random.uniform(*self.bounds, size)
        parts = parts if edge else parts.round(3)
        return (parts[0] + 1j * parts[1] if dtype.is_complex else parts[0]).astype(numpy_type)

    @property
    def bounds(self):
        return self.low, self.high


@dataclass
class Example:
    """A use of an op. An input is a Random, a NumPy array to feed, a Python value for a constant,
    or a tuple of these for an argument that takes a list."""

    inputs: tuple
    attrs: dict

    def __init__(self, *inputs, **attrs):
        self.inputs, self.attrs = inputs, attrs


@dataclass
class Variation:
    attrs: dict = field(default_factory=dict)
    edge: str = ""  # A key of EDGES.
    known: str = "sizes"  # What the graph says of its inputs: "sizes", "rank" or "nothing".
    is_empty: bool = False
    feeds_constants: bool = False
    # "copied" inputs may be overwritten, unlike fed ones, and "constant" ones are folded.
    source: str = ""

    def __str__(self):
        words = [f"{key}={getattr(value, 'name', value)}" for key, value in self.attrs.items()]
        words += [self.edge, self.source, "empty" * self.is_empty, "fed" * self.feeds_constants]
        words.append({"sizes": "", "rank": "unsized", "nothing": "unranked"}[self.known])
        return " ".join(filter(None, words))


@dataclass
class Case:
    op: str
    label: str
    graph: object
    feeds: dict
    fetches: list
    expected: list | None = None  # For an op that the newest release cannot run on a CPU.


@dataclass
class Subject:
    """An op and its examples. Every type is tried on the first example."""

    op: str
    examples: tuple
    edges: tuple = ("ties", "infinite", "nan")
    outputs: int | None = None  # How many of them have specified values, if not all.
    keeps: tuple = ()  # Attributes that are not varied.
    first: int = 0  # The number of its first example, as an op may have several subjects.


def attr_value(kind, value):
    holder = tf.compat.v1.AttrValue()
    field_name = {"string": "s", "int": "i", "float": "f", "bool": "b"}
    item_kind = kind.removeprefix("list(").removesuffix(")")
    convert = {
        "string": lambda item: item.encode() if isinstance(item, str) else item,
        "type": lambda item: tf.as_dtype(item).as_datatype_enum,
        "shape": lambda item: tf.TensorShape(item).as_proto(),
    }.get(item_kind, lambda item: item)
    name = field_name.get(item_kind, item_kind)
    if item_kind == kind:
        return type(holder)(**{name: convert(value)})
    return type(holder)(list={name: list(map(convert, value))})


def natural_type(value):
    if isinstance(value, Random):
        return tf.float32
    array = np.asarray(value)
    if array.dtype.kind in "OSU":
        return tf.string
    is_python = not isinstance(value, np.ndarray | np.generic)
    narrow = {"i": tf.int32, "f": tf.float32}.get(array.dtype.kind) if is_python else None
    return narrow or tf.as_dtype(array.dtype)


def allowed_types(attr):
    allowed = attr.allowed_values.list.type
    return [dtype for dtype in TYPES if not allowed or dtype.as_datatype_enum in allowed]


def items_of(value):
    return value if isinstance(value, tuple) else (value,)


def bind_attrs(definition, example):
    """The example's attributes, with those that follow from its inputs."""
    attrs = dict(example.attrs)
    declared = {attr.name: attr for attr in definition.attr}
    for arg, value in zip(definition.input_arg, example.inputs, strict=True):
        if arg.number_attr:
            attrs[arg.number_attr] = len(value)
        if arg.type_list_attr:
            attrs[arg.type_list_attr] = list(map(natural_type, value))
        if arg.type_attr and arg.type_attr not in attrs:
            natural, allowed = (
                natural_type(items_of(value)[0]),
                allowed_types(declared[arg.type_attr]),
            )
            attrs[arg.type_attr] = natural if natural in allowed else allowed[0]
    return attrs


def declared_shape(shape, known):
    return {"sizes": list(shape), "rank": [None] * len(shape), "nothing": None}[known]


def add_input(graph, feeds, array, is_fed, known):
    node = graph.node.add(name=f"x{len(graph.node)}", op="Placeholder" if is_fed else "Const")
    node.attr["dtype"].type = tf.as_dtype(array.dtype).as_datatype_enum
    if is_fed:
        node.attr["shape"].CopyFrom(attr_value("shape", declared_shape(array.shape, known)))
        feeds[node.name] = array
    else:
        node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(array))
    return node.name


def literal(value, dtype):
    array = np.asarray(value)
    if dtype == tf.string:
        items = [item if isinstance(item, bytes) else str(item).encode() for item in array.flat]
        return np.array(items, object).reshape(array.shape)
    return array.astype(dtype.as_numpy_dtype)


def count_outputs(definition, attrs):
    def length(arg):
        return (
            len(attrs[arg.type_list_attr]) if arg.type_list_attr else attrs.get(arg.number_attr, 1)
        )

    return sum(map(length, definition.output_arg))


def build(subject, index, variation):
    definition, example = op_def_registry.get(subject.op), subject.examples[index]
    attrs = bind_attrs(definition, example) | variation.attrs
    label = f"{subject.op} #{subject.first + index} {variation}".strip()
    random = np.random.default_rng(zlib.crc32(repr((subject.op, example.inputs)).encode()))
    graph, feeds, names = tf.compat.v1.GraphDef(), {}, []
    graph.versions.producer = tf.version.GRAPH_DEF_VERSION
    batch = None
    for arg, value in zip(definition.input_arg, example.inputs, strict=True):
        for item in items_of(value):
            dtype = tf.as_dtype(attrs.get(arg.type_attr) or arg.type or natural_type(item))
            if isinstance(item, Random):
                batch = batch or item.shape[:1]
                if variation.is_empty and batch and item.shape[:1] == batch:
                    item = replace(item, shape=(0, *item.shape[1:]))
                array = np.asarray(item.draw(random, dtype, variation.edge))
            else:
                array = literal(item, dtype)
            is_fed = isinstance(item, Random | np.ndarray) or variation.feeds_constants
            known = variation.known if isinstance(item, Random | np.ndarray) else "sizes"
            is_fed = is_fed and variation.source != "constant"
            names.append(add_input(graph, feeds, array, is_fed, known))
            if is_fed and variation.source == "copied":
                copy = graph.node.add(name=f"{names[-1]}/copy", op="DeepCopy", input=names[-1:])
                copy.attr["T"].type = dtype.as_datatype_enum
                names[-1] = copy.name
    node = graph.node.add(name="y", op=subject.op, input=names)
    for attr in definition.attr:
        given = attr.name in attrs
        value = attr_value(attr.type, attrs[attr.name]) if given else attr.default_value
        node.attr[attr.name].CopyFrom(value)
    fetches = [f"y:{port}" for port in range(subject.outputs or count_outputs(definition, attrs))]
    return Case(subject.op, label, graph, feeds, fetches)


def other_values(attr, current):
    if attr.type == "type":
        return [dtype for dtype in allowed_types(attr) if dtype != current]
    if attr.type == "bool":
        return [not (attr.default_value.b if current is None else current)]
    current = current or attr.default_value.s.decode()
    return [text.decode() for text in attr.allowed_values.list.s if text.decode() != current]


def variations(subject, index):
    definition, example = op_def_registry.get(subject.op), subject.examples[index]
    attrs = bind_attrs(definition, example)
    arguments = list(zip(definition.input_arg, example.inputs, strict=True))
    items = [item for _, value in arguments for item in items_of(value)]
    drawn = [arg for arg, value in arguments if any(isinstance(x, Random) for x in items_of(value))]
    # The type of the first input whose values are drawn.
    main = next(
        (attr for attr in definition.attr if drawn and attr.name == drawn[0].type_attr), None
    )
    types = allowed_types(main) if main else []

    yield Variation()
    yield Variation(known="rank")
    yield Variation(known="nothing")
    if any(not isinstance(item, Random | np.ndarray) for item in items):
        yield Variation(feeds_constants=True)
    for attr in definition.attr:
        if attr.name not in subject.keeps and (index == 0 or attr.type != "type"):
            for value in other_values(attr, attrs.get(attr.name)):
                yield Variation({attr.name: value})
    if index and tf.int32 in types and attrs[main.name] != tf.int32:
        yield Variation({main.name: tf.int32})
    if index and drawn and "ties" in subject.edges:
        yield Variation(edge="ties")
    if index or not drawn:
        return
    yield Variation(is_empty=True)
    yield from (Variation(source=source) for source in ("copied", "constant"))
    is_float = tf.as_dtype(attrs[main.name] if main else drawn[0].type or tf.float32).is_floating
    for edge in subject.edges:
        if is_float or edge == "ties":
            yield Variation(edge=edge)
    for dtype in (tf.float64, tf.float16):
        if "extreme" in subject.edges and dtype in types:
            yield from (Variation({main.name: dtype}, edge) for edge in subject.edges)
    for dtype in types if subject.edges else ():
        if dtype.is_integer:
            yield Variation({main.name: dtype}, edge="extreme")


def cases_of(subject):
    for index in range(len(subject.examples)):
        for variation in variations(subject, index):
            yield build(subject, index, variation)
