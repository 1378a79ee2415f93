#include "graphferry/nodes.h"

#include "api/tensor.h"
#include "graph/graph_def.h"

/* The public handles are the graph model's own structs. */
#define FUNCTION(handle) ((const graph_function *)(handle))
#define NODE(handle) ((const graph_node *)(handle))

/* An item of a vector of pointers, or NULL. */
#define ITEM(vector, index) ((index) < (vector).count ? (const void *)(vector).items[index] : NULL)

static graphferry_edge public_edge(graph_edge edge) {
  return (graphferry_edge){(const graphferry_node *)edge.node, edge.port};
}

static graphferry_attrs public_attrs(attr_map attrs) {
  return (graphferry_attrs){(const void *)attrs.entries, attrs.count};
}

size_t graphferry_graph_function_count(const graphferry_graph *graph) {
  return graph->functions.count;
}

const graphferry_function *graphferry_graph_function(const graphferry_graph *graph, size_t index) {
  return ITEM(graph->functions, index);
}

const graphferry_function *graphferry_graph_find_function(const graphferry_graph *graph,
                                                          const char *name) {
  return (const graphferry_function *)graph_find_function(graph, name);
}

const char *graphferry_function_name(const graphferry_function *function) {
  return FUNCTION(function)->name;
}

graphferry_attrs graphferry_function_attrs(const graphferry_function *function) {
  return public_attrs(FUNCTION(function)->attrs);
}

size_t graphferry_function_node_count(const graphferry_function *function) {
  return FUNCTION(function)->nodes.count;
}

const graphferry_node *graphferry_function_node(const graphferry_function *function, size_t index) {
  return ITEM(FUNCTION(function)->nodes, index);
}

static const void *find_named(const node_list *nodes, const char *name) {
  for (size_t i = 0; i < nodes->count; i++)
    if (text_equal(nodes->items[i]->name, name)) return nodes->items[i];
  return NULL;
}

const graphferry_node *graphferry_function_find_node(const graphferry_function *function,
                                                     const char *name) {
  const void *node = find_named(&FUNCTION(function)->nodes, name);
  return node ? node : find_named(&FUNCTION(function)->arguments, name);
}

const graphferry_node *graphferry_function_argument(const graphferry_function *function,
                                                    size_t index) {
  return ITEM(FUNCTION(function)->arguments, index);
}

graphferry_edge graphferry_function_result(const graphferry_function *function, size_t index,
                                           const char **name) {
  graph_result result = {0};
  if (index < FUNCTION(function)->results.count) result = FUNCTION(function)->results.items[index];
  if (name) *name = result.name;
  return public_edge(result.source);
}

const graphferry_node *graphferry_function_control_result(const graphferry_function *function,
                                                          size_t index, const char **name) {
  graph_control_result result = {0};
  if (index < FUNCTION(function)->control_results.count)
    result = FUNCTION(function)->control_results.items[index];
  if (name) *name = result.name;
  return (const graphferry_node *)result.node;
}

const char *graphferry_node_name(const graphferry_node *node) {
  return NODE(node)->name;
}

const char *graphferry_node_op(const graphferry_node *node) {
  return NODE(node)->op;
}

const char *graphferry_node_device(const graphferry_node *node) {
  return NODE(node)->device;
}

size_t graphferry_node_input_count(const graphferry_node *node) {
  return NODE(node)->inputs.count;
}

graphferry_edge graphferry_node_input(const graphferry_node *node, size_t index) {
  return public_edge(index < NODE(node)->inputs.count ? NODE(node)->inputs.items[index]
                                                      : (graph_edge){0});
}

size_t graphferry_node_control_count(const graphferry_node *node) {
  return NODE(node)->controls.count;
}

const graphferry_node *graphferry_node_control(const graphferry_node *node, size_t index) {
  return ITEM(NODE(node)->controls, index);
}

graphferry_status graphferry_node_spell_inputs(const graphferry_function *function,
                                               const graphferry_node *node, graphferry_sink sink) {
  SCOPED_ARENA scratch = arena_create();
  NodeDef def;
  TRY_ALLOC(NULL, scratch && node_to_def(scratch, FUNCTION(function), NODE(node), &def));
  for (size_t i = 0; i < def.n_input; i++)
    if (sink.write(sink.user, def.input[i], strlen(def.input[i]))) return GRAPHFERRY_IO_FAILED;
  return GRAPHFERRY_OK;
}

size_t graphferry_node_output_count(const graphferry_node *node) {
  return NODE(node)->output_count;
}

graphferry_tensor_type graphferry_edge_type(graphferry_edge edge) {
  return public_type(
      edge.node ? edge_type((graph_edge){.node = (graph_node *)edge.node, .port = edge.port})
                : (value_type){0});
}

graphferry_attrs graphferry_node_attrs(const graphferry_node *node) {
  return public_attrs(NODE(node)->attrs);
}

const graphferry_attr *graphferry_node_attr(const graphferry_node *node, const char *key) {
  return (const graphferry_attr *)node_attr(NODE(node), key);
}
