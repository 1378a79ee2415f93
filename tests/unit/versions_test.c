#include "graphferry/passes.h"
#include "graphferry/versions.h"
#include "support/embed.h"
#include "tests/support/test.h"
#include "versions/history.h"
#include "versions/rewrites.h"

EMBED_FILE(history_text, "versions/history.txt")

#define PLACEHOLDER "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: 1 } } }"
#define FLOAT_NODE(op, rest)                                                                       \
  "node { name: 'y' op: '" op "' " rest " attr { key: 'T' value { type: 1 } } }"

static void test_producers_name_their_releases(void **state) {
  (void)state;
  arena *memory = arena_create();
  assert_string_equal(release_of_producer(memory, 561), "2.4");
  assert_string_equal(release_of_producer(memory, 175), "2.1 to 2.2");
  assert_string_equal(release_of_producer(memory, 119), "2.0");
  assert_string_equal(release_of_producer(memory, 26), "1.11 or earlier");
  assert_string_equal(release_of_producer(memory, 600), "between 2.4 and 2.5");
  assert_string_equal(release_of_producer(memory, 21), "before 1.10");
  assert_string_equal(release_of_producer(memory, 2600), "after 2.19");
  assert_int_equal(release_newest(release_all())->producer, GRAPH_VERSION);
  arena_destroy(memory);
}

static void test_release_names_are_read_whole(void **state) {
  (void)state;
  release_id id;
  assert_ok(release_parse("2.10.1", &id, &error));
  assert_string_equal(release_table[id].name, "2.10");
  const char *const wrong[] = {"", "2", "1.1", "2.1.", "2.1.x", "2.100"};
  for (size_t i = 0; i < COUNT_OF(wrong); i++)
    assert_int_equal(release_parse(wrong[i], &id, NULL), GRAPHFERRY_INVALID_ARGUMENT);
}

static void assert_bound(const char *text, const char *release, const char *reason) {
  graphferry_graph *graph = test_graph(text);
  release_bound bound;
  assert_ok(release_lower_bound(graph->memory, graph, &bound, &error));
  assert_string_equal(bound.release ? bound.release : "none", release);
  assert_string_equal(bound.reason ? bound.reason : "none", reason);
  graphferry_graph_destroy(graph);
}

static void test_ops_and_attributes_bound_the_writer(void **state) {
  (void)state;
  assert_bound(PLACEHOLDER FLOAT_NODE("Acme", "input: 'x'"), "none", "none");
  assert_bound(PLACEHOLDER FLOAT_NODE("SelectV2", ""), "1.14", "op SelectV2");
  /* 2.4 has the first list with it, but 2.2 and 2.3 have no lists. */
  assert_bound(PLACEHOLDER FLOAT_NODE("Xlog1py", ""), "2.2", "op Xlog1py");
  assert_bound(FLOAT_NODE("Cast", "attr { key: 'Truncate' value { b: false } }"), "1.11",
               "attribute Truncate of Cast");
}

/* A line whose changes no longer fit ops/op_table.txt would leave a revision like the next one. */
static void test_each_change_in_the_history_changes_something(void **state) {
  (void)state;
  graphferry_graph *graph = test_graph(PLACEHOLDER);
  op_history history = {.memory = graph->memory, .registry = &graph->ops};
  size_t ops = 0;
  for (span rest = history_text(); rest.size; rest = span_after(rest, span_find(rest, '\n') + 1)) {
    span name = span_after(rest, span_find(rest, '"') + 1);
    name.size = span_find(name, '"');
    const revision_list *revisions;
    assert_ok(history_find(&history, arena_text(graph->memory, name), &revisions, &error));
    assert_true(revisions->count > 1);
    for (size_t i = 1; i < revisions->count; i++)
      if (message_equal((const void *)revisions->items[i - 1].def,
                        (const void *)revisions->items[i].def))
        fail_msg("%.*s: change %zu does nothing", SPAN_FORMAT(name), i);
    const rewrite_rule *rule = rewrite_find(arena_text(graph->memory, name), NULL);
    const op_info *to = NULL;
    if (rule && rule->apply) rule = NULL;
    if (rule) assert_ok(op_registry_find(&graph->ops, span_of(rule->to), &to, &error));
    assert_true(!rule || to);
    ops++;
  }
  assert_true(ops > 1000);
  graphferry_graph_destroy(graph);
}

static void test_check_gives_findings_as_data(void **state) {
  (void)state;
  graphferry_graph *graph = test_graph(PLACEHOLDER FLOAT_NODE("Erfinv", "input: 'x'"));
  graphferry_check *check;
  assert_ok(graphferry_graph_check(graph, NULL, &check, NULL, &error));
  assert_true(check->loads);
  assert_string_equal(check->range, "2.1 to 2.19");
  assert_int_equal(check->releases.count, 19);
  assert_int_equal(check->finding_count, 2);
  assert_false(check->findings[1].blocks);
  assert_string_equal(check->findings->cause, "missing-op");
  assert_string_equal(check->findings->releases, "1.10 to 2.0");
  assert_int_equal(check->findings->place_count, 1);
  assert_string_equal(check->findings->places->node, "y");
  graphferry_check_destroy(check);
  assert_ok(graphferry_graph_check(graph, "1.15", &check, NULL, &error));
  assert_false(check->loads);
  graphferry_check_destroy(check);
  graphferry_graph_destroy(graph);
}

static void test_results_wait_for_control_results_before_they_existed(void **state) {
  (void)state;
  graphferry_graph *graph =
      test_graph("library { function { signature { name: 'f' input_arg { name: 'a' type: DT_FLOAT }"
                 " output_arg { name: 'b' type: DT_FLOAT } control_output: 'effect' }"
                 " node_def { name: 'effect' op: 'NoOp' } ret { key: 'b' value: 'a' }"
                 " control_ret { key: 'effect' value: 'effect' } } }");
  assert_ok(graphferry_graph_retarget(graph, "1.13", NULL, &error));
  const graph_function *function = graph_find_function(graph, "f");
  const graph_node *source = function->results.items[0].source.node;
  assert_ptr_equal(source->inputs.items[0].node, test_node(function, "a"));
  assert_ptr_equal(source->controls.items[0]->controls.items[0], test_node(function, "effect"));
  assert_int_equal(graph->versions->min_consumer, 12);
  assert_null(strstr(test_write(graph, GRAPHFERRY_FORMAT_GRAPH_TEXT).data, "control_"));
  graphferry_graph_destroy(graph);
}

static void test_retargeting_keeps_the_shapes_that_were_inferred_and_adds_none(void **state) {
  (void)state;
  for (int infers = 0; infers < 2; infers++) {
    graphferry_graph *graph = test_graph(
        "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: 1 } } attr { key: "
        "'shape' value { shape { dim { size: 3 } } } } }" FLOAT_NODE("LeakyRelu", "input: 'x'"));
    if (infers) assert_ok(graphferry_graph_infer_shapes(graph, NULL, &error));
    assert_ok(graphferry_graph_retarget(graph, "1.10", NULL, &error));
    const graph_node *y = test_node(graph_main(graph), "y");
    assert_string_not_equal(y->op, "LeakyRelu");
    assert_string_equal(shape_label_of(y->outputs->shape).text, infers ? "[3]" : "[*]");
    graphferry_graph_destroy(graph);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_producers_name_their_releases),
      cmocka_unit_test(test_release_names_are_read_whole),
      cmocka_unit_test(test_ops_and_attributes_bound_the_writer),
      cmocka_unit_test(test_each_change_in_the_history_changes_something),
      cmocka_unit_test(test_check_gives_findings_as_data),
      cmocka_unit_test(test_results_wait_for_control_results_before_they_existed),
      cmocka_unit_test(test_retargeting_keeps_the_shapes_that_were_inferred_and_adds_none),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
