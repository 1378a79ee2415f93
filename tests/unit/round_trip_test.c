/* export(import(g)) is the very message g, through each form of MLIR. */
#include "tests/support/messages.h"
#include "tests/support/random_graph.h"

static const struct {
  const char *name;
  graphferry_format format;
  graphferry_write_options options;
} forms[] = {
    {"generic text", GRAPHFERRY_FORMAT_MLIR_TEXT, {0}},
    {"custom text", GRAPHFERRY_FORMAT_MLIR_TEXT, {.pretty = true}},
    {"bytecode", GRAPHFERRY_FORMAT_MLIR_BYTECODE, {0}},
    {"generic TFG", GRAPHFERRY_FORMAT_MLIR_TEXT, {.dialect = GRAPHFERRY_DIALECT_TFG}},
    {"custom TFG",
     GRAPHFERRY_FORMAT_MLIR_TEXT,
     {.pretty = true, .dialect = GRAPHFERRY_DIALECT_TFG}},
    {"TFG bytecode", GRAPHFERRY_FORMAT_MLIR_BYTECODE, {.dialect = GRAPHFERRY_DIALECT_TFG}},
};

static graphferry_graph *decode(span bytes) {
  graphferry_graph *graph = NULL;
  assert_ok(graphferry_graph_decode(bytes.data, bytes.size, NULL, &graph, &error));
  return graph;
}

static void assert_bytes_survive(span original, const char *description) {
  graphferry_graph *graph = decode(original);
  for (size_t i = 0; i < COUNT_OF(forms); i++) {
    span module = test_write_with(graph, forms[i].format, &forms[i].options);
    graphferry_graph *again = NULL;
    graphferry_error error;
    if (graphferry_graph_decode(module.data, module.size, NULL, &again, &error) != GRAPHFERRY_OK)
      fail_msg("%s, through %s: %s", description, forms[i].name, error.message);
    if (!span_equal(test_write(again, GRAPHFERRY_FORMAT_GRAPH_BINARY), original)) {
      span before = test_write(graph, GRAPHFERRY_FORMAT_GRAPH_TEXT);
      span after = test_write(again, GRAPHFERRY_FORMAT_GRAPH_TEXT);
      size_t same = 0;
      while (same < before.size && before.data[same] == after.data[same]) same++;
      same -= same < 300 ? same : 300;
      fail_msg("%s, through %s:\n%.450s\nbecame\n%.450s", description, forms[i].name,
               before.data + same, after.data + same);
    }
    graphferry_graph_destroy(again);
  }
  graphferry_graph_destroy(graph);
}

static void assert_survives(arena *memory, const char *text) {
  assert_bytes_survive(message_wire(memory, graph_def_of_text(memory, span_of(text))), "the graph");
}

static void random_graphs_survive(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 400; seed++) {
    arena *memory = arena_create();
    assert_bytes_survive(
        message_wire(memory, graph_def_of_text(memory, span_of(random_graph_text(memory, seed)))),
        arena_format(memory, "seed %llu", (unsigned long long)seed));
    arena_destroy(memory);
  }
}

static void unknown_fields_survive_in_every_message(void **state) {
  arena *memory = *state;
  GraphDef *def = graph_def_of_text(
      memory,
      span_of("node { name: 'k' op: 'Const' attr { key: 'dtype' value { type: DT_INT32 } }"
              "  attr { key: 'value' value { tensor { dtype: DT_INT32 tensor_shape { dim { size: 1 "
              "} } } } "
              "}"
              "  attr { key: 'x' value { func { name: 'f' attr { key: 'a' value { list { i: 1 } } "
              "} } } }"
              "  experimental_debug_info { original_node_names: 'o' } }"
              "library { function { signature { name: 'f' input_arg { name: 'a' type: DT_BOOL } }"
              "  arg_attr { key: 0 value { attr { key: '_a' value { i: 1 } } } } }"
              "  gradient { function_name: 'f' gradient_func: 'f' } } versions { producer: 1 }"));
  NodeDef *node = def->node[0];
  TensorProto *tensor = node->attr[1]->value->tensor;
  NameAttrList *func = node->attr[2]->value->func;
  FunctionDef *function = def->library->function[0];
  ProtobufCMessage *messages[] = {
      &def->base,
      &def->versions->base,
      &def->library->base,
      &def->library->gradient[0]->base,
      &function->base,
      &function->arg_attr[0]->value->base,
      &function->signature->base,
      &function->signature->input_arg[0]->base,
      &node->base,
      &node->experimental_debug_info->base,
      &node->attr[0]->value->base,
      &node->attr[1]->value->base,
      &node->attr[2]->value->base,
      &tensor->base,
      &tensor->tensor_shape->base,
      &tensor->tensor_shape->dim[0]->base,
      &func->base,
      &func->attr[0]->value->list->base,
  };
  ProtobufCMessageUnknownField field = {999, PROTOBUF_C_WIRE_TYPE_VARINT, 1, (uint8_t[]){42}};
  for (size_t i = 0; i < COUNT_OF(messages); i++) {
    messages[i]->unknown_fields = &field;
    messages[i]->n_unknown_fields = 1;
    assert_bytes_survive(message_wire(memory, def), messages[i]->descriptor->name);
    messages[i]->n_unknown_fields = 0;
  }
}

static void a_signalling_nan_survives(void **state) {
  arena *memory = *state;
  GraphDef *def = graph_def_of_text(
      memory, span_of("node { name: 'n' op: 'NoOp' attr { key: '_a' value { f: 0 } }"
                      "  attr { key: '_b' value { list { f: 0 } } } }"));
  const uint32_t bits = 0x7F812345;
  memcpy(&def->node[0]->attr[0]->value->f, &bits, sizeof bits);
  memcpy(def->node[0]->attr[1]->value->list->f, &bits, sizeof bits);
  assert_bytes_survive(message_wire(memory, def), "the NaN");
}

static void a_polymorphic_function_with_lists_survives(void **state) {
  assert_survives(
      *state,
      "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_HALF } } }"
      "node { name: 'y' op: 'Sums' input: ['x', 'x'] attr { key: 'N' value { i: 2 } }"
      "  attr { key: 'T' value { type: DT_HALF } } }"
      "node { name: 'z' op: 'Neg' input: 'y:2' attr { key: 'T' value { type: DT_HALF } } }"
      "library { function {"
      "  signature { name: 'Sums' input_arg { name: 'xs' type_attr: 'T' number_attr: 'N' }"
      "    output_arg { name: 'sum' type_attr: 'T' }"
      "    output_arg { name: 'parts' type_attr: 'T' number_attr: 'N' }"
      "    attr { name: 'T' type: 'type' } attr { name: 'N' type: 'int' } }"
      "  node_def { name: 'all' op: 'AddN' input: 'xs' attr { key: 'N' value { placeholder: 'N' } }"
      "    attr { key: 'T' value { placeholder: 'T' } } }"
      "  node_def { name: 'split' op: 'Unpack' input: 'xs:1'"
      "    attr { key: 'num' value { placeholder: 'N' } } attr { key: 'T' value { placeholder: 'T' "
      "} } }"
      "  ret { key: 'sum' value: 'all:sum:0' } ret { key: 'parts' value: 'split:output' } } }");
}

static void a_whole_output_list_as_one_input_survives(void **state) {
  assert_survives(
      *state,
      "library { function { signature { name: 'f' input_arg { name: 'x' type: DT_FLOAT } }"
      "  node_def { name: 'u' op: 'Unpack' input: 'x' attr { key: 'num' value { i: 3 } }"
      "    attr { key: 'T' value { type: DT_FLOAT } } }"
      "  node_def { name: 's' op: 'AddN' input: ['u:output', 'u:output:0'] attr { key: 'N' value { "
      "i: 4 } }"
      "    attr { key: 'T' value { type: DT_FLOAT } } } } }");
}

static void a_function_that_the_library_repeats_survives(void **state) {
  assert_survives(*state,
                  "node { name: 'n' op: 'f' } library { function { signature { name: 'f' } }"
                  "function { signature { name: 'f_1' } } function { signature { name: 'f' } } }");
}

static void a_short_list_with_an_enormous_shape_survives(void **state) {
  assert_survives(*state,
                  "node { name: 'k' op: 'Const' attr { key: 'dtype' value { type: DT_FLOAT } }"
                  "  attr { key: 'value' value { tensor { dtype: DT_FLOAT float_val: [1, 2]"
                  "    tensor_shape { dim { size: 1000000000000 } } } } } }");
}

static void a_variant_constant_survives(void **state) {
  assert_survives(
      *state,
      "node { name: 'k' op: 'Const' attr { key: 'dtype' value { type: DT_VARIANT } }"
      "  attr { key: 'value' value { tensor { dtype: DT_VARIANT tensor_shape {}"
      "    variant_val { type_name: 'tensorflow::TensorList' metadata: '\\001\\377' } } } } }");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      arena_test(random_graphs_survive),
      arena_test(unknown_fields_survive_in_every_message),
      arena_test(a_signalling_nan_survives),
      arena_test(a_polymorphic_function_with_lists_survives),
      arena_test(a_whole_output_list_as_one_input_survives),
      arena_test(a_function_that_the_library_repeats_survives),
      arena_test(a_short_list_with_an_enormous_shape_survives),
      arena_test(a_variant_constant_survives),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
