#include "tests/support/listing.h"

#include <stdlib.h>

#include "graph/clone.h"
#include "graph/graph_def.h"
#include "graph/resolve.h"
#include "graph/signature.h"
#include "graph/validate.h"
#include "tests/support/test.h"
#include "transforms/cut/feed_type.h"
#include "transforms/fold/number.h"
#include "transforms/replace_op.h"

enum { ITEM_LIMIT = 16 };

typedef struct reader {
  graphferry_graph *graph;
  graph_function *function;
  string_map nodes; /* Also those that a line reads before their own. */
} reader;

static bool is_constant(span word) {
  return strchr("-[0123456789", *word.data) || span_is(word, "true") || span_is(word, "false");
}

static void make_constant(graphferry_graph *graph, graph_node *node, span word) {
  char *text = arena_text(graph->memory, word), *items = strchr(text, '[');
  int64_t *dims = ARENA_ARRAY(graph->memory, int64_t, FOLD_RANK_LIMIT);
  char *bytes = arena_alloc(graph->memory, ITEM_LIMIT, sizeof(float));
  DataType dtype = strchr(text, '.') ? DT(FLOAT) : strchr(text, 'e') ? DT(BOOL) : DT(INT32);
  tensor_view value = {dtype, {.ranked = true, .dims = dims}, .bytes = bytes};
  for (char *at = text; items && at < items; at++) dims[value.shape.rank++] = strtol(at, &at, 10);
  for (span rest = span_of(items ? items + 1 : text); rest.size > 0; value.stored++) {
    const char *item = span_take(&rest, ',').data;
    double real = *item == 't' ? 1 : strtod(item, NULL);
    number_store(dtype, (number){dtype == DT(FLOAT) ? 0 : (int64_t)real, real, 0},
                 bytes + value.stored * dtype_describe(dtype)->size);
  }
  if (items == text) dims[value.shape.rank++] = (int64_t)value.stored;
  assert_true(shape_element_count(value.shape, &value.count));
  assert_true(node_replace_with_const(graph, node, dtype,
                                      tensor_encode_list(graph->memory, &value, value.stored)));
}

static void resolve(reader *r, graph_node *node) {
  assert_ok(graph_resolve_node(r->graph, r->function, node, &error));
  if (node->info) assert_true(signature_bind_inputs(r->graph->memory, node, node->info->def));
  assert_ok(graph_resolve_node(r->graph, r->function, node, &error));
}

static graph_node *node_named(reader *r, span name) {
  graph_node *node = string_map_get(&r->nodes, name);
  if (node) return node;
  node = graph_add_node(r->graph, r->function, arena_text(r->graph->memory, name), "NoOp");
  assert_true(string_map_put(r->graph->memory, &r->nodes, name, node));
  return node;
}

static graph_edge read_edge(reader *r, span word) {
  graph_edge edge = {0};
  if (is_constant(word)) {
    edge.node = node_named(r, span_of(arena_format(r->graph->memory, "c%zu", r->nodes.count)));
    make_constant(r->graph, edge.node, word);
    resolve(r, edge.node);
  } else {
    tensor_name_split(word, &word, &edge.port);
    edge.node = node_named(r, word);
  }
  return edge;
}

static void read_attr(reader *r, graph_node *node, span text) {
  text = span_after(text, 1);
  span key = span_take(&text, ' ');
  graphferry_graph *holder = graph_owned_by(
      r->graph->memory,
      test_graph(arena_format(r->graph->memory,
                              "node { name: 'a' op: 'NoOp' attr { key: '%.*s' value { %.*s } } }",
                              SPAN_FORMAT(key), SPAN_FORMAT(text))));
  const AttrEntry *entry = graph_main(holder)->nodes.items[0]->attrs.entries[0];
  assert_true(attr_set(r->graph->memory, &node->attrs, entry->key, entry->value));
}

static void read_input(reader *r, span name, DataType dtype, span sizes) {
  arena *memory = r->graph->memory;
  value_type type = {.dtype = dtype};
  assert_ok(feed_parse_shape(memory, sizes, &type.shape, &error));
  if (r->function->name) {
    graph_node *argument = graph_add_argument(r->graph, r->function, arena_text(memory, name),
                                              (value_type){.dtype = dtype});
    assert_true(string_map_put(memory, &r->nodes, name, argument));
    return;
  }
  graph_node *node = node_named(r, name);
  node->op = "Placeholder";
  assert_true(attr_set(memory, &node->attrs, "dtype", attr_type(memory, dtype)) &&
              attr_set(memory, &node->attrs, "shape", attr_shape(memory, type.shape)));
  resolve(r, node);
}

static void read_node(reader *r, span name, span line) {
  span words = span_take(&line, '|'), op = span_take(&words, ' ');
  DataType dtype;
  if (dtype_parse(op, &dtype)) {
    read_input(r, name, dtype, words);
    return;
  }
  graph_node *node = node_named(r, name);
  node->op = arena_text(r->graph->memory, op);
  if (is_constant(op)) make_constant(r->graph, node, op);
  while (words.size > 0) {
    span word = span_take(&words, ' ');
    assert_true(*word.data == '^'
                    ? graph_add_control(r->graph, node, node_named(r, span_after(word, 1)))
                    : graph_add_input(r->graph, node, read_edge(r, word)));
  }
  while (line.size > 0) read_attr(r, node, span_take(&line, '|'));
  resolve(r, node);
}

static void read_results(reader *r, span words) {
  graph_function *function = r->function;
  arena *memory = r->graph->memory;
  while (words.size > 0) {
    span word = span_take(&words, ' ');
    const char *name = function->name ? arena_format(memory, "result%zu", words.size)
                                      : arena_text(memory, span_after(word, *word.data == '^'));
    if (*word.data == '^')
      assert_true(
          VECTOR_PUSH(memory, &function->control_results,
                      (graph_control_result){name, node_named(r, span_after(word, 1)), false}));
    else
      assert_true(VECTOR_PUSH(memory, &function->results,
                              (graph_result){.name = name, .source = read_edge(r, word)}));
  }
}

graphferry_graph *listing_read(const char *text) {
  graphferry_graph *graph = test_graph("versions { producer: 2129 }");
  reader r = {.graph = graph, .function = graph_main(graph)};
  for (span rest = span_of(arena_text(graph->memory, span_of(text))); rest.size > 0;) {
    span line = span_take(&rest, '\n'), first = span_take(&line, ' ');
    if (span_is(first, "function"))
      r = (reader){graph, graph_add_function(graph, arena_text(graph->memory, line)), {0}};
    else if (span_is(first, "main"))
      r = (reader){.graph = graph, .function = graph_main(graph)};
    else if (span_is(first, "return"))
      read_results(&r, line);
    else
      read_node(&r, first, span_after(line, strlen("= ")));
  }
  assert_ok(graph_resolve(graph, &error));
  assert_ok(graph_validate(graph, NULL, &error));
  return graph;
}

static void write_constant(writer *out, arena *memory, const graph_node *node) {
  tensor_view value;
  assert_ok(tensor_decode(memory, attr_as_tensor(node_attr(node, "value")), &value, &error));
  uint64_t length = value.count > ITEM_LIMIT ? tensor_shortest_list(&value) : value.count;
  for (uint32_t axis = 0; (value.shape.rank > 1 || length < value.count) && axis < value.shape.rank;
       axis++)
    writer_format(out, "%s%d", axis ? "x" : "", (int)value.shape.dims[axis]);
  writer_text(out, value.shape.rank ? "[" : "");
  for (uint64_t i = 0; i < length && i < ITEM_LIMIT; i++) {
    double item = tensor_number(&value, i, 0);
    bool needs_point = value.dtype == DT(FLOAT) && !strchr(arena_format(memory, "%g", item), '.');
    writer_text(out, i ? "," : "");
    if (value.dtype == DT(BOOL))
      writer_text(out, item != 0 ? "true" : "false");
    else
      writer_format(out, "%g%s", item, needs_point ? "." : "");
  }
  writer_text(out, value.shape.rank ? "]" : "");
}

static bool stands_in_place(const graph_node *node) {
  return node_has_trait(node, TRAIT_CONSTANT) && !node->controls.count;
}

static void write_edge(writer *out, arena *memory, graph_edge edge) {
  writer_char(out, ' ');
  if (stands_in_place(edge.node))
    write_constant(out, memory, edge.node);
  else
    writer_format(out, edge.port ? "%s:%u" : "%s", edge.node->name, edge.port);
}

static void write_function(writer *out, arena *memory, const graph_function *function) {
  if (function->name) writer_format(out, "function %s", function->name);
  for (size_t i = 0; function->name && i < function->arguments.count; i++)
    writer_format(out, " %s", function->arguments.items[i]->name);
  if (function->name) writer_char(out, '\n');
  for (size_t i = 0; i < function->nodes.count; i++) {
    const graph_node *node = function->nodes.items[i];
    if (stands_in_place(node) || node_has_trait(node, TRAIT_PLACEHOLDER)) continue;
    writer_format(out, "%s = ", node->name);
    if (node_has_trait(node, TRAIT_CONSTANT))
      write_constant(out, memory, node);
    else
      writer_text(out, node->op);
    for (size_t k = 0; k < node->inputs.count; k++) write_edge(out, memory, node->inputs.items[k]);
    for (size_t k = 0; k < node->controls.count; k++)
      writer_format(out, " ^%s", node->controls.items[k]->name);
    writer_char(out, '\n');
  }
  if (!function->results.count && !function->control_results.count) return;
  writer_text(out, "return");
  for (size_t i = 0; i < function->results.count; i++)
    write_edge(out, memory, function->results.items[i].source);
  for (size_t i = 0; i < function->control_results.count; i++)
    writer_format(out, " ^%s", function->control_results.items[i].node->name);
  writer_char(out, '\n');
}

const char *listing_write(const graphferry_graph *graph) {
  writer out = {0};
  for (size_t id = 0; id < graph->functions.count; id++)
    write_function(&out, graph->memory, graph->functions.items[id]);
  return writer_take(&out, graph->memory);
}
