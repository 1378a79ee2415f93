/* The parts of the node API that the Python package, whose tests cover the rest, does not call. */
#include "graphferry/graphferry.h"
#include "tests/support/test.h"

static const char text[] =
    "node { name: 'k' op: 'Const' attr { key: 'dtype' value { type: DT_INT32 } }"
    "  attr { key: 'value' value { tensor { dtype: DT_INT32 tensor_shape { dim { size: 3 } } "
    "int_val: [4, 5] } } } }"
    "node { name: 'u' op: 'Unique' input: 'k' attr { key: 'T' value { type: DT_INT32 } } }"
    "node { name: 'y' op: 'Neg' input: ['u:1', '^k'] attr { key: 'T' value { type: DT_INT32 } } }"
    "library { function { signature { name: 'f' } } }";

static void edges_lead_to_nodes(void **state) {
  (void)state;
  graphferry_graph *graph = test_graph(text);
  const graphferry_function *main = graphferry_graph_function(graph, 0);
  const graphferry_node *y = graphferry_function_find_node(main, "y");
  assert_int_equal(graphferry_node_input_count(y), 1);
  assert_ptr_equal(graphferry_node_input(y, 0).node, graphferry_function_node(main, 1));
  assert_int_equal(graphferry_node_input(y, 0).port, 1);
  assert_int_equal(graphferry_node_control_count(y), 1);
  assert_string_equal(graphferry_node_name(graphferry_node_control(y, 0)), "k");
  assert_ptr_equal(graphferry_graph_find_function(graph, "f"), graphferry_graph_function(graph, 1));
  graphferry_graph_destroy(graph);
}

static void what_is_not_there_is_null_or_zero(void **state) {
  (void)state;
  graphferry_graph *graph = test_graph(text);
  const graphferry_function *main = graphferry_graph_function(graph, 0);
  const graphferry_node *y = graphferry_function_node(main, 2);
  const graphferry_attr *type = graphferry_node_attr(y, "T");
  graphferry_tensor *tensor;
  assert_null(graphferry_graph_function(graph, 2));
  assert_null(graphferry_function_find_node(main, "z"));
  assert_null(graphferry_function_result(main, 0, NULL).node);
  assert_null(graphferry_node_control(y, 1));
  assert_int_equal(graphferry_edge_type(graphferry_node_input(y, 1)).dtype, 0);
  assert_null(graphferry_attrs_key(graphferry_node_attrs(y), 1));
  assert_int_equal(graphferry_attr_count(graphferry_node_attr(y, "U")), 0);
  assert_int_equal(graphferry_attr_int(type, 1), 0);
  assert_null(graphferry_attr_string(type, 0).data);
  assert_int_equal(graphferry_attr_tensor(graph, type, 0, &tensor, NULL),
                   GRAPHFERRY_INVALID_ARGUMENT);
  graphferry_graph_destroy(graph);
}

static void a_view_outlives_its_graph(void **state) {
  (void)state;
  graphferry_graph *graph = test_graph(text);
  const graphferry_node *k = graphferry_function_node(graphferry_graph_function(graph, 0), 0);
  graphferry_tensor *tensor;
  assert_ok(graphferry_attr_tensor(graph, graphferry_node_attr(k, "value"), 0, &tensor, &error));
  graphferry_graph_destroy(graph);
  assert_string_equal(graphferry_dtype_name(tensor->type.dtype), "int32");
  assert_int_equal(tensor->stored, 2);
  assert_true(graphferry_tensor_number(tensor, 2, 0) == 5);
  graphferry_tensor_destroy(tensor);
}

static bool after_some_questions(void *left) {
  return (*(int *)left)-- <= 0;
}

static graphferry_status read_change_and_write(graphferry_graph *original,
                                               const graphferry_listener *listener) {
  span bytes = test_write(original, GRAPHFERRY_FORMAT_GRAPH_TEXT);
  graphferry_graph *graph;
  writer out = {0};
  TRY(graphferry_graph_decode(bytes.data, bytes.size,
                              &(graphferry_read_options){.listener = *listener}, &graph, NULL));
  graphferry_status status = graphferry_graph_canonicalize(graph, listener, NULL);
  if (status == GRAPHFERRY_OK)
    status = graphferry_graph_write(graph, GRAPHFERRY_FORMAT_MLIR_TEXT,
                                    &(graphferry_write_options){.listener = *listener},
                                    test_sink(&out), NULL);
  assert_contains(test_write(graph, GRAPHFERRY_FORMAT_GRAPH_TEXT).data, "n2999");
  writer_release(&out);
  graphferry_graph_destroy(graph);
  return status;
}

static graphferry_status check_it(graphferry_graph *graph, const graphferry_listener *listener) {
  graphferry_check *check;
  graphferry_status status = graphferry_graph_check(graph, NULL, &check, listener, NULL);
  graphferry_check_destroy(check);
  return status;
}

static graphferry_status summarize_it(graphferry_graph *graph,
                                      const graphferry_listener *listener) {
  graphferry_info *info;
  graphferry_status status = graphferry_graph_info(graph, &info, listener, NULL);
  graphferry_info_destroy(info);
  return status;
}

static graphferry_status compare_it(graphferry_graph *graph, const graphferry_listener *listener) {
  graphferry_diff *diff;
  graphferry_diff_options options = {.ignore_names = true, .listener = *listener};
  graphferry_status status = graphferry_graph_diff(graph, graph, &options, &diff, NULL);
  graphferry_diff_destroy(diff);
  return status;
}

static graphferry_status draw_it(graphferry_graph *graph, const graphferry_listener *listener) {
  writer out = {0};
  graphferry_status status = graphferry_graph_draw(
      graph, &(graphferry_draw_options){.listener = *listener}, test_sink(&out), NULL);
  writer_release(&out);
  return status;
}

static void work_can_be_cancelled_at_each_question(void **state) {
  (void)state;
  graphferry_status (*const jobs[])(graphferry_graph *, const graphferry_listener *) = {
      read_change_and_write, check_it, summarize_it, compare_it, draw_it};
  writer nodes = {0};
  for (int i = 0; i < 3000; i++) writer_format(&nodes, "node { name: 'n%d' op: 'NoOp' }", i);
  writer_char(&nodes, '\0');
  graphferry_graph *graph = test_graph(nodes.data);
  for (size_t i = 0; i < COUNT_OF(jobs); i++) {
    int questions = 0, left;
    graphferry_listener listener = {.cancelled = after_some_questions, .user = &left};
    graphferry_status status;
    do {
      left = questions++;
      status = jobs[i](graph, &listener);
      assert_int_equal(status, left < 0 ? GRAPHFERRY_CANCELLED : GRAPHFERRY_OK);
    } while (status != GRAPHFERRY_OK);
    assert_true(questions > (i ? 1 : 5));
  }
  graphferry_graph_destroy(graph);
  writer_release(&nodes);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(edges_lead_to_nodes),
      cmocka_unit_test(what_is_not_there_is_null_or_zero),
      cmocka_unit_test(a_view_outlives_its_graph),
      cmocka_unit_test(work_can_be_cancelled_at_each_question),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
