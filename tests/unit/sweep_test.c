/* Retargets the cases that tests/interop/sweep.py stored, each with what real releases made of it.
 * A case is a node: its inputs name the fetches, and its attributes hold the rest. */
#include <zlib.h>

#include "graph/resolve.h"
#include "graph/tensor.h"
#include "graphferry/passes.h"
#include "graphferry/versions.h"
#include "proto/wire.h"
#include "tests/support/test.h"

enum { SIZE_LIMIT = 1 << 22 };

typedef struct trial {
  const NodeDef *stored;
  attr_map attrs;
  const char *release;
  span outcome; /* How the release ran the graph as it was, and what retargeting made of it. */
} trial;

#define require(trial, condition)                                                                  \
  do {                                                                                             \
    if (!(condition))                                                                              \
      fail_msg("%s to %s: not %s", (trial)->stored->name, (trial)->release, #condition);           \
  } while (0)

static bool outcome_has(const trial *self, const char *word) {
  return memmem(self->outcome.data, self->outcome.size, word, strlen(word)) != NULL;
}

static bool passes_check(const graphferry_graph *graph, const char *release) {
  graphferry_check *check;
  assert_ok(graphferry_graph_check(graph, release, &check, &error));
  bool loads = check->loads;
  graphferry_check_destroy(check);
  return loads;
}

static graph_edge find_fetch(graphferry_graph *graph, const char *fetch) {
  const char *port = strchr(fetch, ':');
  const char *name = arena_text(graph->memory, (span){fetch, (size_t)(port - fetch)});
  return (graph_edge){.node = test_node(graph_main(graph), name), .port = (uint32_t)port[1] - '0'};
}

static void compare_results(const trial *self, graphferry_graph *graph) {
  assert_ok(graphferry_graph_infer_shapes(graph, NULL, &error));
  const AttrValue__ListValue *values = attr_as_list(attr_find(self->attrs, "values"));
  for (size_t i = 0; i < values->n_tensor; i++) {
    tensor_view expected;
    assert_ok(tensor_decode(graph->memory, values->tensor[i], &expected, &error));
    value_type actual = edge_type(find_fetch(graph, self->stored->input[i]));
    require(self, dtype_describe(actual.dtype)->size == dtype_describe(expected.dtype)->size);
    require(self, shape_compatible(actual.shape, expected.shape));
  }
}

static void run_trial(const trial *self) {
  span bytes = attr_as_string(attr_find(self->attrs, "graph"));
  graphferry_graph *graph;
  assert_ok(graphferry_graph_decode(bytes.data, bytes.size, NULL, &graph, &error));
  graphferry_status status = graphferry_graph_retarget(graph, self->release, NULL, NULL);
  bool is_refused = outcome_has(self, "refused");
  require(self, status == (is_refused ? GRAPHFERRY_INCOMPATIBLE : GRAPHFERRY_OK));
  require(self, passes_check(graph, self->release) != is_refused);
  if (!is_refused) compare_results(self, graph);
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
  assert_true(cases->n_node > 50);
  for (size_t i = 0; i < cases->n_node; i++) {
    trial self = {cases->node[i], .attrs = {cases->node[i]->attr, cases->node[i]->n_attr}};
    attr_sort(self.attrs);
    for (size_t j = 0; j < self.attrs.count; j++) {
      const AttrEntry *entry = self.attrs.entries[j];
      if (!span_starts_with(span_of(entry->key), "release ")) continue;
      self.release = entry->key + strlen("release ");
      self.outcome = attr_as_string(entry->value);
      run_trial(&self);
    }
  }
  arena_destroy(memory);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_retargeting_agrees_with_the_stored_answers),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
