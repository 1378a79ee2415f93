/* Respelt graphs are equal, and a single change is found at its node. Given a folder, this checks
 * every .pb and .pbtxt file below it in place of random graphs. */
#include <ftw.h>
#include <stdio.h>

#include "graph/graph_def.h"
#include "graphferry/graphferry.h"
#include "proto/wire.h"
#include "tests/support/variations.h"

enum { RANDOM_GRAPHS = 250, RESPELLINGS = 3, CHANGES = 12, CHANGES_PER_FILE = 40 };

static const char *const tensors[] = {
    "dtype: DT_FLOAT tensor_shape { dim { size: 4 } } float_val: [-0.0, nan, 1.5]",
    "dtype: DT_FLOAT tensor_shape { dim { size: 100 } }",
    "dtype: DT_FLOAT tensor_shape { dim { size: 4000000000 } } float_val: 2",
    "dtype: DT_DOUBLE tensor_shape { } double_val: 0.1",
    "dtype: DT_HALF tensor_shape { dim { size: 2 } dim { size: 2 } } half_val: [15360, 32768]",
    "dtype: DT_INT8 tensor_shape { dim { size: 3 } } int_val: [-128, 5, 5]",
    "dtype: DT_UINT64 tensor_shape { dim { size: 1 } } uint64_val: 18446744073709551615",
    "dtype: DT_BOOL tensor_shape { dim { size: 2 } } bool_val: [true, false]",
    "dtype: DT_COMPLEX64 tensor_shape { dim { size: 3 } } scomplex_val: [1, 2, 3, 4]",
    "dtype: DT_STRING tensor_shape { dim { size: 3 } } string_val: ['a\\000b', '']",
    "dtype: DT_INT32 tensor_shape { dim { size: 0 } }",
};

#define FLOAT_T "attr { key: 'T' value { type: DT_FLOAT } } "

static const struct {
  const char *op, *output;
  int inputs;
  const char *attrs;
} ops[] = {
    {"Neg", "y", 1, FLOAT_T},
    {"Neg", "y", 1, FLOAT_T "device: '/cpu:0'"},
    {"Sub", "z", 2, FLOAT_T},
    {"MatMul", "product", 2, FLOAT_T "attr { key: 'transpose_a' value { b: true } }"},
    {"LeakyRelu", "activations", 1, "attr { key: 'alpha' value { f: 0.2 } }"},
    {"Unpack", "output", 1, FLOAT_T "attr { key: 'num' value { i: 2 } }"},
    {"Squeeze", "output", 1, FLOAT_T "attr { key: 'squeeze_dims' value { list { i: [0, 2] } } }"},
    {"Placeholder", "output", 0,
     "attr { key: 'dtype' value { type: DT_FLOAT } } "
     "attr { key: 'shape' value { shape { dim { size: -1 } } } }"},
    {"NotAnOp", "out", 2, "attr { key: 'mode' value { s: 'fast' } }"},
};

enum { MOST_NODES = 14, MOST_FUNCTIONS = 7 };

static void write_function_name(writer *out, size_t index) {
  writer_format(out, "%s_%zu", index % 3 ? "body" : "cond", index + 10);
}

/* Writes the node's op and attributes, and gives how many inputs it takes. */
static int write_op(writer *out, uint64_t *random, size_t functions, const char **output) {
  size_t choice = test_random(random, COUNT_OF(ops) + 2 + (functions ? 3 : 0));
  if (choice < COUNT_OF(ops)) {
    writer_format(out, "op: '%s' %s ", ops[choice].op, ops[choice].attrs);
    *output = ops[choice].output;
    return ops[choice].inputs;
  }
  *output = "output";
  if (choice < COUNT_OF(ops) + 2) {
    writer_format(out,
                  "op: 'Const' attr { key: 'dtype' value { type: DT_FLOAT } } "
                  "attr { key: 'value' value { tensor { %s } } } ",
                  tensors[test_random(random, COUNT_OF(tensors))]);
    return 0;
  }
  bool is_direct = choice == COUNT_OF(ops) + 2;
  writer_text(out, is_direct ? "op: '"
                             : "op: 'PartitionedCall' "
                               "attr { key: 'Tin' value { list { type: DT_FLOAT } } } "
                               "attr { key: 'Tout' value { list { type: DT_FLOAT } } } "
                               "attr { key: 'f' value { func { name: '");
  write_function_name(out, test_random(random, functions));
  writer_text(out, is_direct ? "' " : "' } } } ");
  return 1;
}

static void write_body(writer *out, uint64_t *random, size_t functions, bool is_main) {
  const char *outputs[MOST_NODES];
  size_t count = 1 + test_random(random, MOST_NODES);
  for (size_t n = 0; n < count; n++) {
    writer_format(out, "%s { name: 'n%zu' ", is_main ? "node" : "node_def", n);
    for (int inputs = write_op(out, random, functions, &outputs[n]); inputs > 0; inputs--) {
      size_t source = test_random(random, n + 1);
      if (source == n)
        writer_text(out, "input: 'x' ");
      else if (is_main)
        writer_format(out, "input: 'n%zu' ", source);
      else
        writer_format(out, "input: 'n%zu:%s:0' ", source, outputs[source]);
    }
    while (n && !test_random(random, 3))
      writer_format(out, "input: '^n%zu' ", (size_t)test_random(random, n));
    if (n && !test_random(random, 8))
      writer_format(out, "attr { key: '_class' value { list { s: 'loc:@n%zu' } } } ",
                    (size_t)test_random(random, n));
    writer_text(out, "}\n");
  }
  if (!is_main)
    writer_format(out,
                  "ret { key: 'output' value: 'n%zu:%s:0' } control_ret { key: 'c' value: 'n0' } "
                  "control_ret { key: 'd' value: 'n%zu' }",
                  count - 1, outputs[count - 1], count / 2);
}

/* Functions share stems and often bodies, may call each other, and may be reached by nothing. */
static graphferry_graph *random_graph(uint64_t *random) {
  writer text = {0};
  size_t functions = test_random(random, MOST_FUNCTIONS + 1);
  uint64_t body_seeds = test_random(random, UINT32_MAX);
  writer_text(&text, "versions { producer: 1000 } node { name: 'x' op: 'Placeholder' "
                     "attr { key: 'dtype' value { type: DT_FLOAT } } }\n");
  write_body(&text, random, functions, true);
  writer_text(&text, "library {\n");
  for (size_t i = 0; i < functions; i++) {
    writer_text(&text, "function { signature { name: '");
    write_function_name(&text, i);
    writer_text(&text,
                "' input_arg { name: 'x' type: DT_FLOAT } "
                "output_arg { name: 'output' type: DT_FLOAT } control_output: ['c', 'd'] }\n");
    uint64_t body_seed = body_seeds + test_random(random, 3);
    write_body(&text, &body_seed, functions, false);
    writer_text(&text, "}\n");
  }
  if (functions > 2)
    writer_text(&text, "gradient { function_name: 'cond_10' gradient_func: 'body_12' }");
  writer_bytes(&text, "}", 2);
  graphferry_graph *graph = test_graph(text.data);
  writer_release(&text);
  return graph;
}

typedef struct subject {
  const char *label;
  graphferry_graph *graph;
  span bytes, canonical;
  uint64_t *random;
} subject;

static struct {
  size_t graphs, respellings, changes, failures;
} totals;

/* Shows the differences unless the property `holds`, and frees them. */
static void settle(const subject *self, bool holds, const char *property, graphferry_diff *diff) {
  if (!holds) {
    writer shown = {0};
    if (diff)
      assert_ok(graphferry_diff_write(diff, NULL, NULL, GRAPHFERRY_REPORT_TEXT, test_sink(&shown),
                                      &error));
    print_error("%s: %s\n", self->label, property);
    print_error("%.*s\n", shown.size < 900 ? (int)shown.size : 900, writer_contents(&shown).data);
    writer_release(&shown);
    totals.failures++;
  }
  graphferry_diff_destroy(diff);
}

static graphferry_diff *compare(const subject *self, graphferry_graph *other,
                                graphferry_diff_options options) {
  graphferry_diff *diff = NULL;
  assert_ok(graphferry_graph_diff(self->graph, other, &options, &diff, &error));
  return diff;
}

/* Unlike graphferry_graph_write, this takes a graph with faults. */
static span bytes_of(graphferry_graph *graph) {
  GraphDef *def = NULL;
  writer bytes = {0};
  assert_ok(graph_to_def(graph->memory, graph, &def, &error));
  assert_ok(wire_encode(&def->base, &bytes, &error));
  size_t size = bytes.size;
  return (span){writer_take(&bytes, graph->memory), size};
}

static span canonical_bytes(graphferry_graph *graph) {
  assert_ok(graphferry_graph_canonicalize(graph, NULL, &error));
  return bytes_of(graph);
}

static void check_respelling(const subject *self) {
  variation respelt = variation_start(self->bytes, self->random);
  variation_respell(&respelt);
  graphferry_graph *other = variation_finish(&respelt);
  graphferry_diff *diff = compare(self, other, (graphferry_diff_options){0});
  settle(self, !graphferry_diff_count(diff), "a respelling is equal", diff);
  diff = compare(self, other, (graphferry_diff_options){.exact = true});
  settle(self, !graphferry_diff_count(diff) == span_equal(bytes_of(other), self->bytes),
         "exactly equal means the same message", diff);
  settle(self, span_equal(canonical_bytes(other), self->canonical),
         "a respelling has the same normal form", NULL);
  graphferry_graph_destroy(other);

  respelt = variation_start(self->bytes, self->random);
  variation_respell(&respelt);
  variation_rename_nodes(&respelt);
  other = variation_finish(&respelt);
  diff = compare(self, other, (graphferry_diff_options){.ignore_names = true});
  settle(self, !graphferry_diff_count(diff), "a renamed graph is equal without names", diff);
  graphferry_graph_destroy(other);
  totals.respellings++;
}

static bool is_named(const char *name, const char *wanted) {
  return name && wanted ? text_equal(name, wanted) : name == wanted;
}

static bool names_node(const graphferry_diff *diff, const char *function, const char *node) {
  for (size_t i = 0; i < graphferry_diff_count(diff); i++) {
    const graphferry_difference *item = graphferry_diff_item(diff, i);
    if (is_named(item->function[1], function) &&
        (is_named(item->node[0], node) || is_named(item->node[1], node)))
      return true;
  }
  return false;
}

static void check_change(const subject *self) {
  arena *names = arena_create();
  variation changed = variation_start(self->bytes, self->random);
  planted_change change;
  assert_true(variation_plant(&changed, &change));
  variation_respell(&changed);
  const char *node = arena_text(names, span_of(change.node));
  const char *function =
      change.function ? arena_text(names, span_of(change.function->signature->name)) : NULL;
  const char *what = arena_format(names, "%s at node %s of %s", change.kind, node,
                                  function ? function : "the main graph");
  graphferry_graph *other = variation_finish(&changed);

  graphferry_diff *diff = compare(self, other, (graphferry_diff_options){0});
  settle(self, names_node(diff, function, node), arena_format(names, "%s is found there", what),
         diff);
  diff = compare(self, other, (graphferry_diff_options){.ignore_names = true});
  settle(self, graphferry_diff_count(diff) || change.moves_edge,
         arena_format(names, "%s is found without names", what), diff);
  settle(self, !span_equal(canonical_bytes(other), self->canonical),
         arena_format(names, "%s changes the normal form", what), NULL);
  graphferry_graph_destroy(other);
  arena_destroy(names);
  totals.changes++;
}

/* Destroys the graph. */
static void check_graph(const char *label, graphferry_graph *graph, uint64_t *random, int changes) {
  subject self = {label, graph, bytes_of(graph), .random = random};
  variation unchanged = variation_start(self.bytes, random);
  graphferry_graph *normal = variation_finish(&unchanged);
  self.canonical = canonical_bytes(normal);
  graphferry_diff *diff = compare(&self, normal, (graphferry_diff_options){0});
  settle(&self, !graphferry_diff_count(diff), "the normal form is equal", diff);
  settle(&self, span_equal(canonical_bytes(normal), self.canonical), "the normal form is final",
         NULL);
  for (int i = 0; i < RESPELLINGS; i++) check_respelling(&self);
  for (int i = 0; i < changes; i++) check_change(&self);
  graphferry_graph_destroy(normal);
  graphferry_graph_destroy(graph);
  totals.graphs++;
}

static void conclude(void) {
  print_message("%zu graphs, %zu respellings, %zu changes, %zu failures\n", totals.graphs,
                totals.respellings, totals.changes, totals.failures);
  assert_int_not_equal(totals.graphs, 0);
  assert_int_equal(totals.failures, 0);
}

static void test_random_graphs(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < RANDOM_GRAPHS; seed++) {
    char label[32];
    uint64_t random = seed << 32;
    (void)snprintf(label, sizeof label, "seed %d", (int)seed);
    check_graph(label, random_graph(&random), &random, CHANGES);
  }
  conclude();
}

static int check_file(const char *path, const struct stat *file, int kind, struct FTW *place) {
  (void)place;
  graphferry_format format;
  if (kind != FTW_F || !graphferry_format_of_path(path, &format)) return 0;
  graphferry_graph *graph = NULL;
  graphferry_read_options options = {.model.whole_graph = true};
  uint64_t random = (uint64_t)file->st_size;
  assert_ok(graphferry_graph_load(path, &options, &graph, &error));
  size_t nodes = 0;
  for (size_t id = 0; id < graph->functions.count; id++)
    nodes += graph->functions.items[id]->nodes.count;
  check_graph(path, graph, &random, nodes ? CHANGES_PER_FILE : 0);
  return 0;
}

static void test_folder(void **folder) {
  assert_int_equal(nftw(*folder, check_file, 16, 0), 0);
  conclude();
}

int main(int count, char **words) {
  const struct CMUnitTest random[] = {cmocka_unit_test(test_random_graphs)};
  const struct CMUnitTest folder[] = {cmocka_unit_test_prestate(test_folder, words[count - 1])};
  return count > 1 ? cmocka_run_group_tests(folder, NULL, NULL)
                   : cmocka_run_group_tests(random, NULL, NULL);
}
