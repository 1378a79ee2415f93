/* Retargets the cases that tests/interop/sweep.py stored, each with what real releases made of it.
 * A case is a node: its inputs name the fetches, and its attributes hold the rest. */
#include <math.h>
#include <zlib.h>

#include "graph/resolve.h"
#include "graph/tensor.h"
#include "graphferry/passes.h"
#include "graphferry/versions.h"
#include "proto/wire.h"
#include "tests/support/test.h"
#include "transforms/decompose/builders.h"

enum { SIZE_LIMIT = 1 << 22 };

typedef struct tally {
  size_t failures;
  size_t evaluated; /* The results whose values were compared. */
} tally;

typedef struct trial {
  const NodeDef *stored;
  attr_map attrs;
  const char *release;
  span outcome; /* How the release ran the graph as it was, and what retargeting made of it. */
  tally *counts;
} trial;

static void require_that(const trial *self, bool holds, const char *condition) {
  if (!holds) print_error("%s to %s: not %s\n", self->stored->name, self->release, condition);
  self->counts->failures += !holds;
}

#define require(self, condition) require_that(self, condition, #condition)

static bool outcome_has(const trial *self, const char *word) {
  return memmem(self->outcome.data, self->outcome.size, word, strlen(word)) != NULL;
}

static bool passes_check(const graphferry_graph *graph, const char *release) {
  graphferry_check *check;
  assert_ok(graphferry_graph_check(graph, release, &check, NULL, &error));
  bool loads = check->loads;
  graphferry_check_destroy(check);
  return loads;
}

static bool has_findings(const graphferry_graph *graph, const char *release) {
  graphferry_check *check;
  assert_ok(graphferry_graph_check(graph, release, &check, NULL, &error));
  size_t count = check->finding_count;
  graphferry_check_destroy(check);
  return count > 0;
}

static graph_edge find_fetch(graphferry_graph *graph, const char *fetch) {
  const char *port = strchr(fetch, ':');
  const char *name = arena_text(graph->memory, (span){fetch, (size_t)(port - fetch)});
  return (graph_edge){.node = test_node(graph_main(graph), name), .port = (uint32_t)port[1] - '0'};
}

static const char *result_name(graphferry_graph *graph, size_t index) {
  return arena_format(graph->memory, "result%zu", index);
}

/* Gives the graph the stored feeds as constants, and a node "resultN" for each fetch. */
static void feed(const trial *self, graphferry_graph *graph) {
  graph_function *main = graph_main(graph);
  for (size_t i = 0; i < self->attrs.count; i++) {
    const AttrEntry *entry = self->attrs.entries[i];
    if (!span_starts_with(span_of(entry->key), "feed ")) continue;
    graph_node *input = test_node(main, entry->key + strlen("feed "));
    input->op = "Const";
    assert_true(attr_remove(graph->memory, &input->attrs, "shape"));
    assert_true(attr_set(graph->memory, &input->attrs, "value", entry->value));
  }
  for (size_t i = 0; i < self->stored->n_input; i++) {
    graph_edge fetch = find_fetch(graph, self->stored->input[i]);
    graph_node *result = graph_add_node(graph, main, result_name(graph, i), "Identity");
    assert_true(graph_add_input(graph, result, fetch));
    assert_true(attr_set(graph->memory, &result->attrs, "T",
                         attr_type(graph->memory, edge_type(fetch).dtype)));
  }
  assert_ok(graph_resolve(graph, &error));
}

static bool are_close(const tensor_view *actual, const tensor_view *expected) {
  const dtype_info *type = dtype_describe(expected->dtype);
  bool is_exact = type->family != DTYPE_FLOAT && type->family != DTYPE_COMPLEX;
  double tolerance = type->size == 2 ? 0.1 : 1e-3;
  for (uint64_t i = 0; i < expected->count; i++) {
    if (is_exact && !span_equal(tensor_element(actual, i), tensor_element(expected, i)))
      return false;
    for (int part = 0; !is_exact && part <= (type->family == DTYPE_COMPLEX); part++) {
      double got = tensor_number(actual, i, part), wanted = tensor_number(expected, i, part);
      if (got != wanted && !(isnan(got) && isnan(wanted)) &&
          !(fabs(got - wanted) <= tolerance * (1 + fabs(wanted))))
        return false;
    }
  }
  return true;
}

/* Our evaluator stands in for the release, as far as it gets. Shapes are compared in any case. */
static void compare_results(const trial *self, graphferry_graph *graph) {
  feed(self, graph);
  assert_ok(graphferry_graph_optimize(graph, NULL, &error));
  assert_ok(graphferry_graph_infer_shapes(graph, NULL, &error));
  const AttrValue__ListValue *values = attr_as_list(attr_find(self->attrs, "values"));
  rewriter reader = {.graph = graph, .scratch = graph->memory};
  for (size_t i = 0; i < values->n_tensor; i++) {
    tensor_view actual, expected;
    assert_ok(tensor_decode(graph->memory, values->tensor[i], &expected, &error));
    graph_edge result = {.node = test_node(graph_main(graph), result_name(graph, i))};
    require(self,
            dtype_describe(edge_type(result).dtype)->size == dtype_describe(expected.dtype)->size);
    require(self, shape_compatible(edge_type(result).shape, expected.shape));
    if (!rewrite_read_constant(&reader, result, &actual)) continue;
    require(self, are_close(&actual, &expected));
    self->counts->evaluated++;
  }
}

static void run_trial(const trial *self) {
  span bytes = attr_as_string(attr_find(self->attrs, "graph"));
  graphferry_graph *graph;
  assert_ok(graphferry_graph_decode(bytes.data, bytes.size, NULL, &graph, &error));
  /* The cases of retired ops, at version 1, may have no kernel in any release. */
  if (!outcome_has(self, "same") && graph_producer(graph) > 1)
    require(self, has_findings(graph, self->release));
  size_t node_count = graph_main(graph)->nodes.count;
  graphferry_status status = graphferry_graph_retarget(graph, self->release, NULL, NULL);
  /* A new decomposition may reach a case that was refused. */
  bool has_grown = graph_main(graph)->nodes.count > node_count;
  bool is_refused = outcome_has(self, "refused") && !has_grown;
  require(self, status == (is_refused ? GRAPHFERRY_INCOMPATIBLE : GRAPHFERRY_OK));
  require(self, passes_check(graph, self->release) != is_refused);
  if (status == GRAPHFERRY_OK && (has_grown || outcome_has(self, "rewritten")))
    compare_results(self, graph);
  graphferry_graph_destroy(graph);
}

static void test_retargeting_agrees_with_the_stored_answers(void **state) {
  (void)state;
  arena *memory = arena_create();
  char *bytes = ARENA_ARRAY(memory, char, SIZE_LIMIT);
  gzFile file = gzopen("testdata/sweep/answers.pb.gz", "rb");
  int size = gzread(file, bytes, SIZE_LIMIT);
  assert_int_equal(gzclose(file), Z_OK);
  ProtobufCMessage *message;
  assert_ok(
      wire_decode(memory, &graph_def__descriptor, (span){bytes, (size_t)size}, &message, &error));
  const GraphDef *cases = (const GraphDef *)message;
  tally counts = {0};
  for (size_t i = 0; i < cases->n_node; i++) {
    trial self = {cases->node[i], .attrs = {cases->node[i]->attr, cases->node[i]->n_attr},
                  .counts = &counts};
    attr_sort(self.attrs);
    for (size_t j = 0; j < self.attrs.count; j++) {
      const AttrEntry *entry = self.attrs.entries[j];
      if (!span_starts_with(span_of(entry->key), "release ")) continue;
      self.release = entry->key + strlen("release ");
      self.outcome = attr_as_string(entry->value);
      run_trial(&self);
    }
  }
  print_message("%zu cases, %zu results evaluated\n", cases->n_node, counts.evaluated);
  assert_int_equal(counts.failures, 0);
  assert_true(counts.evaluated > cases->n_node / 4);
  arena_destroy(memory);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_retargeting_agrees_with_the_stored_answers),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
