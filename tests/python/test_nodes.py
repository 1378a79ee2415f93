"""Walking, building and editing. Text protos are the expectations."""

import gc

import graphferry
import numpy as np
import pytest
from graphferry import DType, FunctionRef, Shape


def node_with(value):
    return graphferry.load(
        f"node {{ name: 'n' op: 'X' attr {{ key: 'a' value {{ {value} }} }} }}".encode()
    ).nodes[0]


def tensor(dtype, dims, elements):
    shape = " ".join(f"dim {{ size: {size} }}" for size in dims)
    return f"tensor {{ dtype: {dtype} tensor_shape {{ {shape} }} {elements} }}"


def built_with(value):
    builder = graphferry.Builder()
    builder.add_node("n", "X", attrs={"a": value})
    return builder.finish().nodes[0]


def test_nodes_come_in_order_and_by_name():
    graph = graphferry.load(b"""
        node { name: 'b' op: 'AddN' input: ['a:1', 'a:0', 'a', '^a'] device: '/cpu:0' }
        node { name: 'a' op: 'X' input: 'gone' }""")
    assert [node.name for node in graph.nodes] == ["b", "a"]
    node = graph.nodes["b"]
    assert (node.op, node.device, node.inputs) == ("AddN", "/cpu:0", ["a:1", "a:0", "a", "^a"])
    assert graph.nodes[-1].inputs == ["gone"]
    assert "a" in graph.nodes and "gone" not in graph.nodes and len(graph.nodes) == 2


FUNCTION = b"""library { function {
    signature { name: 'f' input_arg { name: 'x' type: DT_FLOAT }
                output_arg { name: 'r' type: DT_FLOAT } }
    node_def { name: 'a' op: 'Neg' input: 'x' attr { key: 'T' value { type: DT_FLOAT } } }
    node_def { name: 'b' op: 'Abs' input: 'a:y:0' attr { key: 'T' value { type: DT_FLOAT } } }
    ret { key: 'r' value: 'b:y:0' } attr { key: '_noinline' value { b: true } } } }"""


def test_functions():
    function = graphferry.load(FUNCTION).functions["f"]
    assert [node.inputs for node in function.nodes] == [["x"], ["a:y:0"]]
    assert function.arguments == {"x": ("float32", None)}
    assert function.results["r"].node == "b"
    assert function.attrs == {"_noinline": True}


@pytest.mark.parametrize(
    "text, value",
    [
        ("s: 'SAME'", b"SAME"),
        ("i: -3", -3),
        ("f: 0.25", 0.25),
        ("b: true", True),
        ("type: DT_HALF_REF", DType("float16_ref")),
        ("shape { dim { size: -1 } dim { size: 3 } }", Shape([None, 3])),
        ("func { name: 'f' }", FunctionRef("f", {})),
        ("list { }", []),
        ("list { i: [1, 2] }", [1, 2]),
        ("list { b: [false, true] }", [False, True]),
        ("list { s: ['a', '\\000'] }", [b"a", b"\0"]),
        ("list { type: [DT_STRING] }", [DType("string")]),
        ("list { shape { } }", [Shape()]),
    ],
)
def test_attributes_both_ways(text, value):
    for node in node_with(text), built_with(value):
        assert node.attrs["a"] == value and type(node.attrs["a"]) is type(value)


def test_get_attr_knows_defaults(dense):
    assert "transpose_a" not in dense.nodes["product"].attrs
    assert dense.nodes["product"].get_attr("transpose_a") is False


@pytest.mark.parametrize(
    "text, value",
    [
        (tensor("DT_INT16", [2], r"tensor_content: '\001\000\377\377'"), np.int16([1, -1])),
        (tensor("DT_INT8", [2, 2], "int_val: [1, -2]"), np.int8([[1, -2], [-2, -2]])),
        (tensor("DT_DOUBLE", [3], ""), np.zeros(3)),
        (tensor("DT_FLOAT", [0, 2], ""), np.zeros((0, 2), np.float32)),
        (tensor("DT_BOOL", [], "bool_val: true"), np.array(True)),
        (tensor("DT_HALF", [1], "half_val: 15360"), np.float16([1])),
        (tensor("DT_BFLOAT16", [1], "half_val: 16320"), np.float32([1.5])),
        (tensor("DT_QUINT8", [1], "int_val: 200"), np.uint8([200])),
        (tensor("DT_INT4", [2], "int_val: [-8, 7]"), np.int8([-8, 7])),
        (tensor("DT_COMPLEX64", [1], "scomplex_val: [1, 2]"), np.complex64([1 + 2j])),
        (
            tensor("DT_STRING", [3], "string_val: ['a', 'b\\000']"),
            np.array([b"a", b"b\0", b"b\0"], object),
        ),
    ],
)
def test_tensors_both_ways(text, value):
    for node in node_with(text), built_with(value):
        array = node.attrs["a"]
        assert (array.dtype, array.shape, array.tolist()) == (
            value.dtype,
            value.shape,
            value.tolist(),
        )
        assert not array.flags.writeable


def test_a_splat_is_not_expanded():
    array = node_with(tensor("DT_FLOAT", [10**6, 10**6], "float_val: 2")).attrs["a"]
    assert array[999_999, 5] == 2
    assert built_with(array).attrs["a"].strides == (0, 0)


def test_a_malformed_tensor_fails_when_it_is_asked_for():
    attrs = node_with(tensor("DT_FLOAT", [4], "tensor_content: 'abc'")).attrs
    with pytest.raises(graphferry.Error):
        attrs["a"]


def test_an_array_copies_nothing_and_outlives_its_graph(dense):
    graph = graphferry.load(dense.to_bytes())
    array = graph.nodes["w"].attrs["value"]
    assert np.shares_memory(array, graph.infer_shapes().nodes["w"].attrs["value"])
    with pytest.raises(ValueError):
        array.flags.writeable = True
    del graph
    gc.collect()
    assert array.tolist() == [[1, -2], [3, -4]]


def test_building_derives_types_and_lengths():
    builder = graphferry.Builder()
    builder.add_node("pair", "IdentityN", ["joined", "axis"])
    builder.add_node("joined", "ConcatV2", ["x", "x", "x", "axis"])
    builder.add_node("x", "Const", attrs={"value": [1, 2], "dtype": np.float64})
    builder.add_node("axis", "Const", attrs={"value": 0})
    graph = builder.finish()
    graph.validate()
    assert graph.nodes["joined"].attrs == {"N": 3, "T": "float64", "Tidx": "int32"}
    assert graph.nodes["pair"].attrs == {"T": ["float64", "int32"]}


def test_editing_changes_a_copy(dense):
    builder = dense.edit()
    builder.change_node("product", op="Mul", attrs={"_note": "mine"})
    builder.remove_node("y")
    builder.add_node("y", "Tanh", "product")
    edited = builder.finish()
    assert [node.op for node in edited.nodes] == ["Placeholder", "Const", "Mul", "Tanh"]
    assert edited.nodes["product"].attrs == {"T": "float32", "_note": b"mine"}
    assert dense.nodes["y"].op == "Relu"


def test_editing_a_function():
    builder = graphferry.load(FUNCTION).edit()
    builder.add_node("c", "Square", "a:y:0", function="f")
    builder.change_node("b", inputs=["c:y:0"], function="f")
    graph = builder.finish()
    graph.validate()
    assert graph.functions["f"].nodes["b"].inputs == ["c:y:0"]


def test_an_edit_drops_the_shapes_that_it_makes_wrong(dense):
    builder = dense.edit()
    builder.change_node("y", attrs={"_output_shapes": [Shape([None, 2])]})
    builder = builder.finish().edit()
    builder.change_node("w", attrs={"value": np.ones((2, 5), np.float32)})
    assert "_output_shapes" not in builder.finish().nodes["y"].attrs


@pytest.mark.parametrize(
    "call",
    [
        lambda builder: builder.add_node("x", "NoOp"),
        lambda builder: builder.add_node("z", None),
        lambda builder: builder.add_node("z", "NoOp", function="f"),
        lambda builder: builder.add_node("z", "X", attrs={"a": object()}),
        lambda builder: builder.add_node("z", "X", attrs={"a": 2**70}),
        lambda builder: builder.add_node("z", "X", attrs={"a": Shape([1] * 300)}),
        lambda builder: builder.change_node("x", op="NoOp", attrs={"a": Shape([-2])}),
        lambda builder: builder.change_node("x", attrs={"dtype": "float31"}),
        lambda builder: builder.change_node("z", op="NoOp"),
        lambda builder: builder.remove_node("z"),
    ],
)
def test_a_refused_edit_changes_nothing(dense, call):
    builder = dense.edit()
    with pytest.raises(graphferry.Error):
        call(builder)
    assert builder.finish().to_bytes() == dense.to_bytes()


def test_a_finished_builder_refuses(dense):
    builder = dense.edit()
    builder.finish()
    for call in builder.finish, lambda: builder.remove_node("y"):
        with pytest.raises(graphferry.Error, match="finished"):
            call()


@pytest.mark.parametrize(
    ("op", "attrs"),
    [
        ("Const", {"dtype": "int32", "value": [1.5]}),
        ("Const", {"dtype": "uint8", "value": np.array([300])}),
        ("Conv2D", {"strides": b"1111"}),
        ("NoOp", {"_notes": {"a": 1}}),
    ],
)
def test_a_value_that_would_change_is_refused(op, attrs):
    with pytest.raises(graphferry.InvalidArgumentError):
        graphferry.Builder().add_node("n", op, attrs=attrs)
