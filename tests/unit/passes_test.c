/* Passes change a graph wholly or not at all, and nothing else changes one. */
#include "graphferry/graphferry.h"
#include "tests/support/test.h"

#define FLOAT "attr { key: 'T' value { type: DT_FLOAT } }"
#define INPUT(name, type, shape)                                                                   \
  "node { name: '" name "' op: 'Placeholder' attr { key: 'dtype' value { type: " type " } }"       \
  " attr { key: 'shape' value { shape { " shape " } } } }"
#define CONDITIONAL                                                                                \
  INPUT("x", "DT_FLOAT", "dim { size: 3 }")                                                        \
  INPUT("p", "DT_BOOL", "")                                                                        \
  "node { name: 's' op: 'Switch' input: ['x', 'p'] " FLOAT " }"                                    \
  "node { name: 'a' op: 'Neg' input: 's:0' " FLOAT " }"                                            \
  "node { name: 'b' op: 'Erfinv' input: 's:1' " FLOAT " }"                                         \
  "node { name: 'y' op: 'Merge' input: ['a', 'b'] " FLOAT " attr { key: 'N' value { i: 2 } } }"    \
  "versions { producer: 2129 }"
#define BROKEN_FUNCTION                                                                            \
  "library { function { signature { name: 'f' output_arg { name: 'r' type: DT_FLOAT } }"           \
  " node_def { name: 'n' op: 'Neg' input: 'nothing' " FLOAT                                        \
  " } ret { key: 'r' value: 'n:y:0' } } }"

static const graphferry_cut whole = {.inputs = {(const char *[]){"x", "p"}, 2},
                                     .outputs = {(const char *[]){"y"}, 1}};

static const char *as_mlir(graphferry_graph *graph) {
  return test_write(graph, GRAPHFERRY_FORMAT_MLIR_TEXT).data;
}

static void writing_leaves_the_graph_as_it_was(void **state) {
  (void)state;
  graphferry_graph *graph = test_graph(CONDITIONAL);
  assert_ok(graphferry_graph_cut(graph, &whole, &error));
  const char *before = as_mlir(graph);
  assert_contains(before, "%arg1");
  assert_contains(before, "tf_executor.Switch");
  assert_contains(test_write(graph, GRAPHFERRY_FORMAT_GRAPH_TEXT).data, "Placeholder");
  graphferry_write_options flat = {.flat = true};
  assert_contains(test_write_with(graph, GRAPHFERRY_FORMAT_MLIR_TEXT, &flat).data, "tf.If");
  assert_string_equal(as_mlir(graph), before);
  graphferry_graph_destroy(graph);
}

static void a_failed_pass_leaves_the_graph_as_it_was(void **state) {
  (void)state;
  graphferry_graph *graph = test_graph(CONDITIONAL);
  const char *before = as_mlir(graph);
  graphferry_cut mistyped = {.inputs = whole.inputs, .outputs = {(const char *[]){"z"}, 1}};
  assert_int_equal(graphferry_graph_cut(graph, &mistyped, NULL), GRAPHFERRY_INVALID_ARGUMENT);
  assert_int_equal(graphferry_graph_retarget(graph, "1.10", NULL, NULL), GRAPHFERRY_INCOMPATIBLE);
  assert_string_equal(as_mlir(graph), before);
  assert_ok(graphferry_graph_flatten(graph, NULL, &error));
  assert_contains(as_mlir(graph), "tf.If");
  graphferry_graph_destroy(graph);
}

static void a_clone_changes_alone_and_outlives_its_original(void **state) {
  (void)state;
  graphferry_graph *graph = test_graph(CONDITIONAL), *clone;
  const char *before = as_mlir(graph);
  assert_ok(graphferry_graph_clone(graph, &clone, &error));
  assert_ptr_equal(test_node(graph_main(clone), "x")->attrs.entries,
                   test_node(graph_main(graph), "x")->attrs.entries);
  assert_ok(graphferry_graph_functionalize(clone, NULL, &error));
  assert_string_equal(as_mlir(graph), before);
  graphferry_graph_destroy(graph);
  assert_contains(as_mlir(clone), "tf.If");
  graphferry_graph_destroy(clone);
}

static void count_message(void *count, graphferry_severity severity, graphferry_position position,
                          const char *text) {
  (void)severity, (void)position, (void)text;
  ++*(int *)count;
}

static void a_broken_function_keeps_its_nodes_and_is_reported_once(void **state) {
  (void)state;
  graphferry_graph *graph = test_graph(CONDITIONAL BROKEN_FUNCTION);
  int messages = 0;
  graphferry_write_options writing = {.listener = {.message = count_message, .user = &messages}};
  assert_ok(graphferry_graph_validate(graph, NULL, &error));
  assert_int_equal(graph_find_function(graph, "f")->nodes.count, 1);
  assert_ok(graphferry_graph_infer_shapes(graph, &writing.listener, &error));
  assert_int_equal(graph_find_function(graph, "f")->nodes.count, 1);
  assert_contains(test_write_with(graph, GRAPHFERRY_FORMAT_GRAPH_TEXT, &writing).data, "nothing");
  assert_int_equal(messages, 1);
  graphferry_graph_destroy(graph);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(writing_leaves_the_graph_as_it_was),
      cmocka_unit_test(a_failed_pass_leaves_the_graph_as_it_was),
      cmocka_unit_test(a_clone_changes_alone_and_outlives_its_original),
      cmocka_unit_test(a_broken_function_keeps_its_nodes_and_is_reported_once),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
