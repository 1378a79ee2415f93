/* What the comparison API gives, beyond equal or not. */
#include <math.h>
#include <stdio.h>

#include "graphferry/graphferry.h"
#include "inspect/references.h"
#include "tests/support/messages.h"

static graphferry_diff *diff_texts(const char *a, const char *b, graphferry_diff_options options) {
  graphferry_graph *graphs[2] = {test_graph(a), test_graph(b)};
  graphferry_diff *diff = NULL;
  assert_ok(graphferry_graph_diff(graphs[0], graphs[1], &options, &diff, &error));
  for (int side = 0; side < 2; side++) graphferry_graph_destroy(graphs[side]);
  return diff;
}

static size_t count_differences(const char *a, const char *b, graphferry_diff_options options) {
  graphferry_diff *diff = diff_texts(a, b, options);
  size_t count = graphferry_diff_count(diff);
  graphferry_diff_destroy(diff);
  return count;
}

static void test_tensors_give_count_first_and_error(void **state) {
  (void)state;
  static const struct {
    const char *dtype, *a, *b;
    double tolerance;
    uint64_t differing, first;
    double error;
  } rows[] = {
      {"FLOAT", "float_val: [1, 2]", "float_val: [1, 2, 2, 5]", 0, 3999999997, 3, 3},
      {"FLOAT", "", "float_val: -0.0", 0, 4000000000, 0, 0},
      {"FLOAT", "", "float_val: -0.0", 1e-9, 0, 0, 0},
      {"FLOAT", "float_val: [nan, 1]", "float_val: [-nan, 1]", 0, 1, 0, 0},
      {"FLOAT", "float_val: [nan, inf]", "float_val: [-nan, inf]", 1e-9, 0, 0, 0},
      {"FLOAT", "float_val: [0, 1, 0]", "float_val: [0, nan, 0]", 1e9, 1, 1, INFINITY},
      {"FLOAT", "float_val: [1, 0]", "float_val: [inf, 0]", 1e9, 1, 0, INFINITY},
      {"HALF", "half_val: [15360, 0]", "half_val: [16384, 0]", 0, 1, 0, 1},
      {"COMPLEX64", "scomplex_val: [3, 4, 0, 0]", "", 0, 1, 0, 5},
      {"INT64", "int64_val: [9007199254740992, 0]", "int64_val: [9007199254740993, 0]", 5, 1, 0, 1},
      {"STRING", "string_val: ['a', 'b', '']", "string_val: ['a', 'c', '']", 0, 1, 1, -1},
  };
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    char texts[2][400];
    for (int side = 0; side < 2; side++)
      (void)snprintf(texts[side], sizeof texts[side],
                     "node { name: 'k' op: 'Const' attr { key: 'value' value { tensor { "
                     "dtype: DT_%s tensor_shape { dim { size: 4000000000 } } %s } } } }",
                     rows[i].dtype, side ? rows[i].b : rows[i].a);
    graphferry_diff *diff =
        diff_texts(texts[0], texts[1],
                   (graphferry_diff_options){.absolute_tolerance = rows[i].tolerance,
                                             .relative_tolerance = rows[i].tolerance});
    assert_int_equal(graphferry_diff_count(diff), rows[i].differing != 0);
    const graphferry_difference *item = graphferry_diff_item(diff, 0);
    if (item) {
      assert_string_equal(item->attribute, "value");
      assert_string_not_equal(item->value[0], item->value[1]);
      assert_int_equal(item->tensor.differing, rows[i].differing);
      assert_int_equal(item->tensor.first, rows[i].first);
      assert_true(item->tensor.largest_error == rows[i].error);
    }
    graphferry_diff_destroy(diff);
  }
}

#define FUNCTION(signature, rest)                                                                  \
  "library { function { signature { name: 'f' " signature " } " rest " } }"
#define CALL_OF_F1                                                                                 \
  "node { name: 'n' op: 'PartitionedCall' attr { key: 'f' value { func { name: 'f1' } } } }"
#define X "input_arg { name: 'x' type: DT_FLOAT } "
#define Y "input_arg { name: 'y' type: DT_FLOAT } "
#define R "output_arg { name: 'r' type: DT_FLOAT } "

static void test_all_outside_nodes_counts_too(void **state) {
  (void)state;
  static const char *const pairs[][2] = {
      {FUNCTION(X Y, ""), FUNCTION(Y X, "")},
      {FUNCTION(X, ""), FUNCTION(X Y, "")},
      {FUNCTION(X, ""), FUNCTION("input_arg { name: 'x' type: DT_HALF }", "")},
      {FUNCTION(X Y R, "ret { key: 'r' value: 'x' }"),
       FUNCTION(X Y R, "ret { key: 'r' value: 'y' }")},
      {FUNCTION("", ""), FUNCTION("is_stateful: true", "")},
      {FUNCTION("", ""), FUNCTION("description: 'd'", "")},
      {FUNCTION("", ""), FUNCTION("attr { name: 'T' type: 'type' }", "")},
      {FUNCTION("", ""), FUNCTION("", "attr { key: '_noinline' value { b: true } }")},
      {FUNCTION(X, ""),
       FUNCTION(X, "arg_attr { key: 0 value { attr { key: '_a' value { i: 1 } } } }")},
      {FUNCTION(X, ""), FUNCTION(X, "resource_arg_unique_id { key: 0 value: 1 }")},
      {FUNCTION("", "node_def { name: 'n' op: 'NoOp' }"),
       FUNCTION("", "node_def { name: 'n' op: 'NoOp' } control_ret { key: 'c' value: 'n' }")},
      {FUNCTION(X, ""), FUNCTION(X, "ret { key: 'stray' value: 'x' }")},
      {"library { }", FUNCTION("", "")},
      {CALL_OF_F1 "library { function { signature { name: 'f1' } } }",
       CALL_OF_F1 "library { function { signature { name: 'f2' } } }"},
      {"library { }", "library { gradient { function_name: 'f' gradient_func: 'g' } }"},
      {"library { }", "library { registered_gradients { gradient_func: 'g' } }"},
      {"versions { }", "versions { bad_consumers: 3 }"},
      {"versions { }", "version: 3"},
      {"node { name: 'n' op: 'NoOp' }",
       "node { name: 'n' op: 'NoOp' experimental_type { type_id: TFT_ANY } }"},
      {"node { name: 'n' op: 'Custom1' }", "node { name: 'n' op: 'Custom2' }"},
  };
  for (size_t i = 0; i < COUNT_OF(pairs); i++)
    for (int side = 0; side < 2; side++)
      if (count_differences(pairs[i][side], pairs[i][!side], (graphferry_diff_options){0}) != 1)
        fail_msg("not one difference between\n%s\n%s", pairs[i][0], pairs[i][1]);
}

static void test_a_gradient_that_lost_its_function_differs(void **state) {
  (void)state;
#define GRADIENT "registered_gradients { gradient_func: 'g1' registered_op_type: 'Op' } }"
  assert_int_not_equal(count_differences("library { function { signature { name: 'g1' } }" GRADIENT,
                                         "library { function { signature { name: 'g2' } }" GRADIENT,
                                         (graphferry_diff_options){0}),
                       0);
}

static void test_unknown_fields_in_the_library_count(void **state) {
  arena *memory = *state;
  static const char text[] = "library { function { signature { name: 'f' " X "}"
                             "  arg_attr { key: 0 value { attr { key: '_a' value { i: 1 } } } } }"
                             "  gradient { function_name: 'f' gradient_func: 'f' } }";
  GraphDef *def = graph_def_of_text(memory, span_of(text));
  ProtobufCMessage *messages[] = {&def->library->gradient[0]->base,
                                  &def->library->function[0]->arg_attr[0]->value->base};
  ProtobufCMessageUnknownField field = {999, PROTOBUF_C_WIRE_TYPE_VARINT, 1, (uint8_t[]){42}};
  graphferry_graph *plain = test_graph(text);
  for (size_t i = 0; i < COUNT_OF(messages); i++) {
    messages[i]->unknown_fields = &field;
    messages[i]->n_unknown_fields = 1;
    span bytes = message_wire(memory, def);
    messages[i]->n_unknown_fields = 0;
    graphferry_graph *marked = NULL;
    graphferry_diff *diff = NULL;
    assert_ok(graphferry_graph_decode(bytes.data, bytes.size, NULL, &marked, &error));
    assert_ok(graphferry_graph_diff(plain, marked, NULL, &diff, &error));
    assert_int_not_equal(graphferry_diff_count(diff), 0);
    graphferry_diff_destroy(diff);
    graphferry_graph_destroy(marked);
  }
  graphferry_graph_destroy(plain);
}

static void test_stems_drop_only_counters(void **state) {
  (void)state;
  static const char *const rows[][2] = {
      {"__inference_call_123", "__inference_call"},
      {"__inference___backward_f_12_34", "__inference___backward_f"},
      {"while_body_12_rewritten_grad_34", "while_body_rewritten_grad"},
      {"dense_1_cond_7", "dense_1_cond"},
      {"f0", "f"},
      {"12", "12"},
      {"", ""},
  };
  arena *memory = arena_create();
  for (size_t i = 0; i < COUNT_OF(rows); i++)
    assert_string_equal(function_stem(memory, rows[i][0]), rows[i][1]);
  arena_destroy(memory);
}

static void test_normal_names_do_not_capture_ops(void **state) {
  (void)state;
  graphferry_graph *graph =
      test_graph("node { name: 'a' op: 'NoOp_7' } node { name: 'b' op: 'Mine_7' } "
                 "node { name: 'c' op: 'Mine' } library { "
                 "function { signature { name: 'NoOp_7' } } "
                 "function { signature { name: 'Mine_7' } } }");
  assert_ok(graphferry_graph_canonicalize(graph, NULL, &error));
  assert_string_equal(test_node(graph_main(graph), "a")->callee->name, "NoOp_1");
  assert_string_equal(test_node(graph_main(graph), "b")->callee->name, "Mine_1");
  assert_null(test_node(graph_main(graph), "c")->callee);
  graphferry_graph_destroy(graph);
}

static void test_looking_leaves_a_graph_as_it_was(void **state) {
  (void)state;
  graphferry_read_options cut = {
      .cut = {.inputs = {(const char *[]){"x"}, 1}, .outputs = {(const char *[]){"y"}, 1}}};
  graphferry_graph *graph = NULL;
  graphferry_graph *other = test_graph("node { name: 'z' op: 'NoOp' }");
  graphferry_diff *diff = NULL;
  writer out = {0};
  assert_ok(graphferry_graph_load("testdata/golden/dense_cut.pbtxt", &cut, &graph, &error));
  span before = test_write(graph, GRAPHFERRY_FORMAT_MLIR_TEXT);
  assert_ok(graphferry_graph_diff(graph, other, NULL, &diff, &error));
  assert_ok(graphferry_graph_write_info(graph, GRAPHFERRY_REPORT_TEXT, test_sink(&out), &error));
  assert_ok(graphferry_graph_draw(graph, NULL, test_sink(&out), &error));
  assert_string_equal(test_write(graph, GRAPHFERRY_FORMAT_MLIR_TEXT).data, before.data);
  writer_release(&out);
  graphferry_diff_destroy(diff);
  graphferry_graph_destroy(graph);
  graphferry_graph_destroy(other);
}

static void test_colors_mark_each_side(void **state) {
  (void)state;
  graphferry_diff *diff = diff_texts("versions { producer: 1 }", "versions { producer: 2 }",
                                     (graphferry_diff_options){0});
  writer out = {0};
  assert_ok(graphferry_diff_write(diff, "a", "b", GRAPHFERRY_REPORT_COLORED_TEXT, test_sink(&out),
                                  &error));
  writer_char(&out, '\0');
  assert_contains(out.data,
                  "\033[31m- versions: producer: 1\033[0m\n\033[32m+ versions: producer: 2");
  writer_release(&out);
  graphferry_diff_destroy(diff);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_tensors_give_count_first_and_error),
      cmocka_unit_test(test_all_outside_nodes_counts_too),
      cmocka_unit_test(test_a_gradient_that_lost_its_function_differs),
      arena_test(test_unknown_fields_in_the_library_count),
      cmocka_unit_test(test_stems_drop_only_counters),
      cmocka_unit_test(test_normal_names_do_not_capture_ops),
      cmocka_unit_test(test_looking_leaves_a_graph_as_it_was),
      cmocka_unit_test(test_colors_mark_each_side),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
