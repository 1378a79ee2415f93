/* The shape rules against TensorFlow's stored answers. tests/interop/store_shapes.py wrote them,
 * and describes their format. */
#include <stdio.h>

#include "graph/resolve.h"
#include "support/input.h"
#include "tests/support/test.h"
#include "transforms/shapes/shapes.h"

/* What the inputs declare of their shapes, in the order of the answers' columns. */
typedef enum declared { ALL_SIZES, ALL_BUT_THE_FIRST, ONLY_THE_RANK, NOTHING, WAYS } declared;

typedef struct answer {
  char node[200], actual[80], inferred[WAYS][80];
  uint32_t port;
} answer;

static graphferry_graph *infer_cases(declared way, bool as_tensorflow) {
  graphferry_graph *graph;
  assert_ok(graphferry_graph_load("testdata/shapes/cases.pb.gz", NULL, &graph, &error));
  const node_list *nodes = &graph_main(graph)->nodes;
  for (size_t i = 0; i < nodes->count; i++) {
    graph_node *node = nodes->items[i];
    if (!node_has_trait(node, TRAIT_PLACEHOLDER)) continue;
    shape whole = node->outputs->shape;
    int64_t dims[RANK_LIMIT];
    for (uint32_t axis = 0; axis < whole.rank; axis++) {
      bool is_hidden = way == ONLY_THE_RANK || (way == ALL_BUT_THE_FIRST && axis == 0);
      dims[axis] = is_hidden ? UNKNOWN_SIZE : whole.dims[axis];
    }
    shape told = way == NOTHING ? UNRANKED_SHAPE : (shape){true, whole.rank, dims};
    assert_true(attr_set(graph->memory, &node->attrs, "shape", attr_shape(graph->memory, told)));
  }
  assert_ok(graph_resolve(graph, &error));
  assert_ok(as_tensorflow ? shapes_infer_like_tensorflow(graph, false, &error)
                          : shapes_infer(graph, &error));
  return graph;
}

static bool take_answer(span *text, answer *out) {
  char line[700], port[10];
  size_t length = span_find(*text, '\n');
  if (length == text->size) return false;
  (void)snprintf(line, sizeof line, "%.*s", (int)length, text->data);
  *text = span_after(*text, length + 1);
  assert_int_equal(sscanf(line, "%199s %9s %79s %79s %79s %79s %79s", out->node, port, out->actual,
                          out->inferred[0], out->inferred[1], out->inferred[2], out->inferred[3]),
                   7);
  assert_true(span_to_index(span_of(port), &out->port));
  return true;
}

/* Whether a tensor of the shape "[2,3]" fits a label such as "[?,3]". */
static bool admits(const char *label, const char *actual) {
  if (text_equal(label, "[*]")) return true;
  for (; *label; label++) {
    size_t length = *label == '?' ? strspn(actual, "0123456789") : *label == *actual;
    if (length == 0) return false;
    actual += length;
  }
  return true;
}

static bool is_static(const char *label) {
  return !strpbrk(label, "?*-");
}

static void check_answers(bool as_tensorflow) {
  for (declared way = 0; way < WAYS; way++) {
    graphferry_graph *graph = infer_cases(way, as_tensorflow);
    string_map nodes;
    span text;
    assert_true(function_index_names(graph->memory, graph_main(graph), &nodes));
    assert_ok(input_read(graph->memory, "testdata/shapes/answers.txt.gz", &text, &error));
    size_t ours_static = 0, theirs_static = 0, wrong = 0;
    for (answer each; take_answer(&text, &each);) {
      const graph_node *node = string_map_get(&nodes, span_of(each.node));
      shape_label ours = shape_label_of(node->outputs[each.port].shape);
      const char *theirs = each.inferred[way];
      ours_static += is_static(ours.text) && *theirs != '-';
      theirs_static += is_static(theirs);
      if (as_tensorflow ? *theirs == '-' || text_equal(ours.text, theirs)
                        : admits(ours.text, each.actual))
        continue;
      print_error("way %d: %s:%u is %s, in a run %s, and for TensorFlow %s\n", way, each.node,
                  each.port, ours.text, each.actual, theirs);
      wrong++;
    }
    assert_int_equal(wrong, 0);
    assert_true(theirs_static > 100 && ours_static >= theirs_static);
    graphferry_graph_destroy(graph);
  }
}

static void test_inferred_shapes_hold_in_a_run_and_are_no_vaguer_than_tensorflows(void **state) {
  (void)state;
  check_answers(false);
}

static void test_the_translator_infers_what_tensorflow_does(void **state) {
  (void)state;
  check_answers(true);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_inferred_shapes_hold_in_a_run_and_are_no_vaguer_than_tensorflows),
      cmocka_unit_test(test_the_translator_infers_what_tensorflow_does),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
