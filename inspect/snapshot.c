#include "inspect/snapshot.h"

#include "graph/validate.h"
#include "inspect/references.h"
#include "transforms/shapes/shapes.h"

/* Gives the vector items of its own. */
#define UNSHARE(memory, vector)                                                                    \
  ((vector).capacity = (vector).count,                                                             \
   (vector).items =                                                                                \
       arena_copy(memory, (const void *)(vector).items, (vector).count * sizeof *(vector).items))

typedef struct snapshot {
  graphferry_graph copy, *original;
} snapshot;

/* The two share one table of ops, which the copy may have added to. */
static void return_ops(void *object) {
  snapshot *self = object;
  self->original->ops = self->copy.ops;
}

static void redirect(const graph_function *copy, graph_node **node) {
  if ((*node)->kind != NODE_MISSING) *node = function_node(copy, (*node)->id);
}

static bool copy_nodes(arena *memory, node_list *list) {
  graph_node *nodes = ARENA_ARRAY(memory, graph_node, list->count);
  if (!nodes || !UNSHARE(memory, *list)) return false;
  for (size_t i = 0; i < list->count; i++) {
    graph_node *node = &nodes[i];
    *node = *list->items[i];
    list->items[i] = node;
    node->outputs = arena_copy(memory, node->outputs, node->output_count * sizeof *node->outputs);
    if (!node->outputs || !UNSHARE(memory, node->inputs) || !UNSHARE(memory, node->controls) ||
        !UNSHARE(memory, node->port_names))
      return false;
  }
  return true;
}

static bool copy_body(const graphferry_graph *graph, graph_function *function) {
  arena *memory = graph->memory;
  if (!copy_nodes(memory, &function->arguments) || !copy_nodes(memory, &function->nodes) ||
      !UNSHARE(memory, function->results) || !UNSHARE(memory, function->control_results))
    return false;
  for (size_t n = 0; n < function->nodes.count; n++) {
    graph_node *node = function->nodes.items[n];
    if (node->callee) node->callee = graph->functions.items[node->callee->id];
    for (size_t i = 0; i < node->inputs.count; i++) redirect(function, &node->inputs.items[i].node);
    for (size_t i = 0; i < node->controls.count; i++) redirect(function, &node->controls.items[i]);
  }
  for (size_t i = 0; i < function->results.count; i++)
    redirect(function, &function->results.items[i].source.node);
  for (size_t i = 0; i < function->control_results.count; i++)
    redirect(function, &function->control_results.items[i].node);
  return true;
}

graphferry_graph *graph_snapshot(arena *memory, graphferry_graph *graph) {
  snapshot *self = ARENA_NEW(memory, snapshot);
  graph_function *functions = ARENA_ARRAY(memory, graph_function, graph->functions.count);
  if (!self || !functions) return NULL;
  *self = (snapshot){*graph, graph};
  graphferry_graph *copy = &self->copy;
  copy->memory = memory;
  copy->listener = (graphferry_listener){0};
  copy->functions_by_name = (string_map){0};
  if (!arena_on_destroy(memory, return_ops, self) || !UNSHARE(memory, copy->functions) ||
      !UNSHARE(memory, copy->gradients))
    return NULL;
  for (size_t id = copy->functions.count; id-- > 0;) {
    functions[id] = *graph->functions.items[id];
    copy->functions.items[id] = &functions[id];
    if (id && !string_map_put(memory, &copy->functions_by_name, span_of(functions[id].name),
                              &functions[id]))
      return NULL;
  }
  for (size_t id = 0; id < copy->functions.count; id++)
    if (!copy_body(copy, &functions[id])) return NULL;
  return copy;
}

graphferry_status graph_with_shapes(arena *memory, graphferry_graph *graph, shaped_graph *out,
                                    graphferry_error *error) {
  *out = (shaped_graph){.graph = graph};
  problem_list problems = {0};
  TRY(graph_find_problems(memory, graph, &problems, error));
  for (size_t i = 0; i < problems.count; i++) {
    if (!problems.items[i].fatal) continue;
    (void)problem_to_error(&problems.items[i], &out->fault);
    if (problems.items[i].kind != PROBLEM_VERSION) return GRAPHFERRY_OK;
  }
  graphferry_graph *copy = graph_snapshot(memory, graph);
  TRY_ALLOC(error, copy);
  graphferry_status status = shapes_infer(copy, &(shape_options){0}, &out->fault);
  if (status == GRAPHFERRY_OK) out->graph = copy;
  return status == GRAPHFERRY_NO_MEMORY ? error_no_memory(error) : GRAPHFERRY_OK;
}

value_type edge_likely_type(arena *memory, graph_edge edge) {
  value_type type = edge_type(edge);
  const AttrValue__ListValue *hints = attr_as_list(attr_find(edge.node->attrs, "_output_shapes"));
  shape claimed;
  if (!type.shape.ranked && edge.port < hints->n_shape && !edge_port_name(edge) &&
      shape_from_proto(memory, hints->shape[edge.port], &claimed))
    type.shape = claimed;
  return type;
}
