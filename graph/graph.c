#include "graph/graph.h"

graphferry_graph *graph_create(arena *memory) {
  graphferry_graph *graph = memory ? ARENA_NEW(memory, graphferry_graph) : NULL;
  if (graph) {
    graph->memory = memory;
    graph->ops.memory = memory;
    if (graph_add_function(graph, NULL)) return graph;
  }
  arena_destroy(memory);
  return NULL;
}

void graph_destroy(graphferry_graph *graph) {
  if (graph) arena_destroy(graph->memory);
}

graph_function *graph_find_function(const graphferry_graph *graph, const char *name) {
  return string_map_get(&graph->functions_by_name, span_of(name));
}

graph_function *graph_add_function(graphferry_graph *graph, const char *name) {
  graph_function *function = ARENA_NEW(graph->memory, graph_function);
  if (!function) return NULL;
  function->name = name;
  function->id = graph->functions.count;
  if (!VECTOR_PUSH(graph->memory, &graph->functions, function)) return NULL;
  if (!name) return function;
  void **slot = string_map_slot(graph->memory, &graph->functions_by_name, span_of(name));
  if (!slot) return NULL;
  if (!*slot) *slot = function;
  return function;
}

static graph_node *append_node(arena *memory, node_list *list, const char *name, const char *op) {
  graph_node *node = name ? ARENA_NEW(memory, graph_node) : NULL;
  if (!node || !VECTOR_PUSH(memory, list, node)) return NULL;
  node->name = name;
  node->op = op;
  node->device = "";
  return node;
}

graph_node *graph_add_argument(graphferry_graph *graph, graph_function *function, const char *name,
                               value_type type) {
  value_type *output = arena_copy(graph->memory, &type, sizeof type);
  graph_node *node = output ? append_node(graph->memory, &function->arguments, name, "_Arg") : NULL;
  if (!node) return NULL;
  node->kind = NODE_ARGUMENT;
  node->id = function->arguments.count - 1;
  node->outputs = output;
  node->output_count = 1;
  return node;
}

graph_node *graph_add_node(graphferry_graph *graph, graph_function *function, const char *name,
                           const char *op) {
  graph_node *node = append_node(graph->memory, &function->nodes, name, op);
  if (node) node->id = function_size(function) - 1;
  return node;
}

bool graph_add_input(graphferry_graph *graph, graph_node *node, graph_edge input) {
  return VECTOR_PUSH(graph->memory, &node->inputs, input);
}

bool graph_add_control(graphferry_graph *graph, graph_node *node, graph_node *control) {
  return VECTOR_PUSH(graph->memory, &node->controls, control);
}

bool graph_any_node(const graphferry_graph *graph, bool (*test)(const graph_node *)) {
  for (size_t id = 0; id < graph->functions.count; id++)
    for (size_t i = 0; i < graph->functions.items[id]->nodes.count; i++)
      if (test(graph->functions.items[id]->nodes.items[i])) return true;
  return false;
}

bool function_has_attr(const graph_function *function, const char *key) {
  for (size_t id = 0; id < function_size(function); id++) {
    if (attr_find(function_node(function, id)->attrs, key)) return true;
  }
  return false;
}

bool function_index_names(arena *memory, const graph_function *function, string_map *out) {
  *out = (string_map){0};
  if (!string_map_reserve(memory, out, function_size(function))) return false;
  size_t size = function_size(function), first = function->name ? 0 : function->arguments.count;
  for (size_t i = first; i < first + size; i++) {
    graph_node *node = function_node(function, i < size ? i : i - size);
    void **slot = string_map_slot(memory, out, span_of(node->name));
    if (!slot) return false;
    if (!*slot) *slot = node;
  }
  return true;
}

const OpDef *node_signature(const graph_node *node) {
  if (node->info) return node->info->def;
  return node->callee && node->callee->extra_fields ? node->callee->extra_fields->signature : NULL;
}

const AttrValue *node_default(const graph_node *node, const char *key) {
  const OpDef *signature = node_signature(node);
  const AttrDef *def = signature ? op_find_attr(signature, key) : NULL;
  return def ? def->default_value : NULL;
}

const AttrValue *node_attr(const graph_node *node, const char *key) {
  const AttrValue *value = attr_find(node->attrs, key);
  return value ? value : node_default(node, key);
}

value_type edge_type(graph_edge edge) {
  return edge.port < edge.node->output_count ? edge.node->outputs[edge.port] : (value_type){0};
}

graphferry_status graph_blame(graphferry_error *error, graphferry_status status,
                              const graph_function *function, const graph_node *node) {
  if (node) {
    error_locate(error, node->position);
    if (node->kind == NODE_ARGUMENT)
      error_add_place(error, "argument '%s'", node->name);
    else
      error_add_place(error, "node '%.250s' (%s)", node->name, node->op);
  }
  if (function) error_locate(error, function->position);
  if (function && function->name) error_add_place(error, "function '%s'", function->name);
  return status;
}
