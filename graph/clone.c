#include "graph/clone.h"

#include <stdlib.h>

#include "graph/resolve.h"

/* Gives the vector items of its own. */
#define UNSHARE(memory, vector)                                                                    \
  (((vector).capacity = (vector).count) == 0 ||                                                    \
   ((vector).items = arena_copy(memory, (const void *)(vector).items,                              \
                                (vector).count * sizeof *(vector).items)))

graphferry_graph *graph_shallow_copy(const graphferry_graph *graph) {
  arena *memory = arena_create_child(graph->memory);
  graphferry_graph *copy = memory ? arena_copy(memory, graph, sizeof *graph) : NULL;
  if (copy && op_registry_copy(memory, &graph->ops, &copy->ops) &&
      UNSHARE(memory, copy->functions) && UNSHARE(memory, copy->gradients)) {
    copy->memory = memory;
    return copy;
  }
  arena_destroy(memory);
  return NULL;
}

static int node_compare_ids(const void *a, const void *b) {
  size_t first = (*(graph_node *const *)a)->id, second = (*(graph_node *const *)b)->id;
  return (first > second) - (first < second);
}

/* In a part of a graph, the ids have gaps. */
static void redirect(const graph_function *copy, graph_node **node) {
  if ((*node)->kind == NODE_MISSING) return;
  size_t id = (*node)->id;
  if (id < function_size(copy) && function_node(copy, id)->id == id)
    *node = function_node(copy, id);
  else
    *node = *(graph_node **)bsearch((void *)node, (void *)copy->nodes.items, copy->nodes.count,
                                    sizeof *copy->nodes.items, node_compare_ids);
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
      !UNSHARE(memory, function->results) || !UNSHARE(memory, function->control_results) ||
      !UNSHARE(memory, function->stray_returns) ||
      !UNSHARE(memory, function->stray_controls.listed) ||
      !UNSHARE(memory, function->stray_controls.returns))
    return false;
  for (size_t n = 0; n < function->nodes.count; n++) {
    graph_node *node = function->nodes.items[n];
    if (node->callee) node->callee = graph_find_function(graph, node->callee->name);
    for (size_t i = 0; i < node->inputs.count; i++) redirect(function, &node->inputs.items[i].node);
    for (size_t i = 0; i < node->controls.count; i++) redirect(function, &node->controls.items[i]);
  }
  for (size_t i = 0; i < function->results.count; i++)
    redirect(function, &function->results.items[i].source.node);
  for (size_t i = 0; i < function->control_results.count; i++)
    redirect(function, &function->control_results.items[i].node);
  return true;
}

static bool copy_functions(graphferry_graph *copy) {
  graph_function *functions = ARENA_ARRAY(copy->memory, graph_function, copy->functions.count);
  if (!functions) return false;
  for (size_t id = 0; id < copy->functions.count; id++) {
    functions[id] = *copy->functions.items[id];
    copy->functions.items[id] = &functions[id];
  }
  if (!graph_index_functions(copy)) return false;
  for (size_t id = 0; id < copy->functions.count; id++)
    if (!copy_body(copy, &functions[id])) return false;
  return true;
}

graphferry_graph *graph_clone(const graphferry_graph *graph) {
  graphferry_graph *copy = graph_shallow_copy(graph);
  if (copy && copy_functions(copy)) return copy;
  graph_destroy(copy);
  return NULL;
}

graphferry_graph *graph_clone_part(const graphferry_graph *graph, node_list nodes,
                                   graph_function **functions, size_t function_count) {
  graphferry_graph part = *graph;
  graph_function main = *graph_main(graph);
  VECTOR_SORT(&nodes, node_compare_ids);
  main.nodes = nodes;
  functions[0] = &main;
  part.functions.items = functions;
  part.functions.count = function_count;
  part.gradients.count = 0;
  graphferry_graph *copy = graph_clone(&part);
  functions[0] = graph_main(graph);
  if (copy) function_renumber(graph_main(copy));
  return copy;
}

static void destroy(void *graph) {
  graph_destroy(graph);
}

graphferry_graph *graph_owned_by(arena *owner, graphferry_graph *graph) {
  if (graph) arena_watch_with(graph->memory, owner);
  return graph && arena_on_destroy(owner, destroy, graph) ? graph : NULL;
}

/* The graph's old arena, which the struct itself lies in, lives on as the parent of the clone's. */
void graph_roll_back(graphferry_graph *graph, graphferry_graph *clone) {
  arena *old = graph->memory;
  *graph = *clone;
  arena_destroy(old);
}
