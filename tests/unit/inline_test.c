#include "tests/support/test.h"

#include "graph/order.h"
#include "transforms/cut/cut.h"
#include "transforms/inline/inline.h"
#include "transforms/inline/redundant_edges.h"

#define FLOAT_T "attr { key: 'T' value { type: DT_FLOAT } }"
#define INPUT "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } }"
#define SIGNATURE(name)                                                                            \
  "signature { name: '" name "' input_arg { name: 'a' type: DT_FLOAT }"                            \
  "  output_arg { name: 'b' type: DT_FLOAT } }"

/* Cuts the graph from x to y, inlines its calls and tidies up. */
static graphferry_graph *inlined(const char *text) {
  graphferry_graph *graph = test_graph(text);
  graphferry_cut cut = {.inputs = {(const char *[]){"x"}, 1},
                        .outputs = {(const char *[]){"y"}, 1}};
  pointer_map joints = {0};
  assert_ok(graph_cut(graph, &cut, &error));
  assert_ok(graph_inline_calls(graph, graph->memory, &joints, &error));
  assert_ok(graph_drop_redundant_edges(graph, graph->memory, &joints, &error));
  assert_ok(graphferry_graph_validate(graph, NULL, &error));
  return graph;
}

static size_t count_op(const graphferry_graph *graph, const char *op) {
  size_t count = 0;
  for (size_t i = 0; i < graph_main(graph)->nodes.count; i++)
    count += text_equal(graph_main(graph)->nodes.items[i]->op, op);
  return count;
}

static bool waits_for(const graphferry_graph *graph, const char *node, const char *earlier) {
  const graph_function *main = graph_main(graph);
  bool *marked = ARENA_ARRAY(graph->memory, bool, function_size(main));
  marked[test_node(main, node)->id] = true;
  assert_true(graph_mark_dependencies(graph->memory, main, marked));
  return marked[test_node(main, earlier)->id];
}

static void test_copies_take_the_callers_device_and_follow_their_colocation(void **state) {
  (void)state;
  graphferry_graph *graph = inlined(
      INPUT "node { name: 'first' op: 'Neg' input: 'x' " FLOAT_T " }"
            "node { name: 'y' op: 'f' input: 'first' device: '/cpu:1' }"
            "library { function {" SIGNATURE(
                "f") "  node_def { name: 'first' op: 'Exp' input: 'a' device: '/cpu:2' " FLOAT_T
                     " }"
                     "  node_def { name: 'second' op: 'Abs' input: 'first:y:0' " FLOAT_T
                     "    attr { key: '_class' value { list { s: 'loc:@first' } } } }"
                     "  ret { key: 'b' value: 'second:y:0' } } }");
  const graph_function *main = graph_main(graph);
  const graph_node *second = test_node(main, "second");
  assert_int_equal(main->nodes.count, 3);
  assert_ptr_equal(main->results.items[0].source.node, second);
  assert_string_equal(second->device, "/cpu:1");
  assert_string_equal(test_node(main, "first_1")->device, "/cpu:2");
  assert_true(
      span_is(span_of_bytes(attr_as_list(node_attr(second, "_class"))->s[0]), "loc:@first_1"));
  graphferry_graph_destroy(graph);
}

static void test_effects_wait_for_an_input_that_follows_a_write(void **state) {
  (void)state;
  graphferry_graph *graph = inlined(
      INPUT "node { name: 'v' op: 'VariableV2' attr { key: 'dtype' value { type: DT_FLOAT } }"
            "  attr { key: 'shape' value { shape {} } } }"
            "node { name: 'write' op: 'Assign' input: ['v', 'x'] " FLOAT_T " }"
            "node { name: 'y' op: 'f' input: 'write' }"
            "library { function { signature { name: 'f' is_stateful: true"
            "  input_arg { name: 'a' type: DT_FLOAT } output_arg { name: 'b' type: DT_FLOAT } }"
            "  node_def { name: 'inside' op: 'Timestamp' } ret { key: 'b' value: 'a' } } }");
  assert_true(waits_for(graph, "inside", "write"));
  graphferry_graph_destroy(graph);
}

static void test_effects_run_and_keep_their_order(void **state) {
  (void)state;
  graphferry_graph *graph =
      inlined(INPUT "node { name: 'before' op: 'Timestamp' }"
                    "node { name: 'call' op: 'f' input: 'x' input: '^before' }"
                    "node { name: 'y' op: 'Neg' input: 'x' input: '^call' " FLOAT_T " }"
                    "library { function {" SIGNATURE(
                        "f") "  node_def { name: 'inside' op: 'Timestamp' }"
                             "  node_def { name: 'unused' op: 'Exp' input: 'a' " FLOAT_T " }"
                             "  ret { key: 'b' value: 'a' } } }");
  assert_true(waits_for(graph, "y", "inside"));
  assert_true(waits_for(graph, "inside", "before"));
  assert_int_equal(count_op(graph, "f") + count_op(graph, "Exp"), 0);
  graphferry_graph_destroy(graph);
}

static void test_a_recursive_call_stays(void **state) {
  (void)state;
  graphferry_graph *graph = inlined(
      INPUT "node { name: 'y' op: 'f' input: 'x' }"
            "library { function {" SIGNATURE("f") "  node_def { name: 'again' op: 'f' input: 'a' }"
                                                  "  ret { key: 'b' value: 'again:b:0' } } }");
  assert_int_equal(count_op(graph, "f"), 1);
  graphferry_graph_destroy(graph);
}

/* Function n calls function n + 1 `width` times in a row, and the last one negates. */
static graphferry_graph *inlined_chain(int length, int width) {
  writer text = {0};
  writer_text(&text, INPUT "node { name: 'y' op: 'f0' input: 'x' } library {");
  for (int n = 0; n < length; n++) {
    writer_format(&text, "function {" SIGNATURE("f%d"), n);
    writer_format(&text, "node_def { name: 'c1' op: 'f%d' input: 'a' }", n + 1);
    for (int call = 2; call <= width; call++)
      writer_format(&text, "node_def { name: 'c%d' op: 'f%d' input: 'c%d:b:0' }", call, n + 1,
                    call - 1);
    writer_format(&text, "ret { key: 'b' value: 'c%d:b:0' } }", width);
  }
  writer_format(&text,
                "function {" SIGNATURE("f%d") "node_def { name: 'n' op: 'Neg' input: 'a' " FLOAT_T
                                              "} ret { key: 'b' value: 'n:y:0' } } }%c",
                length, '\0');
  graphferry_graph *graph = inlined(text.data);
  writer_release(&text);
  return graph;
}

static void test_any_depth_is_inlined_but_not_any_size(void **state) {
  (void)state;
  static const struct {
    int length, width;
    size_t negations;
  } cases[] = {{10000, 1, 1}, {5, 2, 32}, {100, 2, 0}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    graphferry_graph *graph = inlined_chain(cases[i].length, cases[i].width);
    assert_int_equal(count_op(graph, "Neg"), cases[i].negations);
    if (cases[i].negations) assert_int_equal(graph_main(graph)->nodes.count, cases[i].negations);
    graphferry_graph_destroy(graph);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_copies_take_the_callers_device_and_follow_their_colocation),
      cmocka_unit_test(test_effects_wait_for_an_input_that_follows_a_write),
      cmocka_unit_test(test_effects_run_and_keep_their_order),
      cmocka_unit_test(test_a_recursive_call_stays),
      cmocka_unit_test(test_any_depth_is_inlined_but_not_any_size),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
