#include "transforms/prune.h"

#include "graph/clone.h"
#include "graph/colocation.h"
#include "graph/order.h"
#include "graph/references.h"
#include "graph/resolve.h"
#include "proto/field.h"

static void keep(bool *kept, const graph_node *node) {
  if (node->kind != NODE_MISSING) kept[node->id] = true;
}

bool function_remove_unneeded(arena *memory, graph_function *function, bool *kept) {
  for (size_t i = 0; i < function->results.count; i++)
    keep(kept, function->results.items[i].source.node);
  for (size_t i = 0; i < function->control_results.count; i++)
    keep(kept, function->control_results.items[i].node);
  if (!graph_mark_dependencies(memory, function, kept)) return false;
  size_t count = 0;
  for (size_t i = 0; i < function->nodes.count; i++)
    if (kept[function->nodes.items[i]->id])
      function->nodes.items[count++] = function->nodes.items[i];
  function->nodes.count = count;
  function_renumber(function);
  return true;
}

graphferry_status graph_prune_keeping(graphferry_graph *graph, graph_function *function, bool *kept,
                                      graphferry_error *error) {
  TRY_ALLOC(error, function_remove_unneeded(graph->memory, function, kept) &&
                       colocation_drop_stale(graph->memory, function));
  return GRAPHFERRY_OK;
}

graphferry_status graph_prune(graphferry_graph *graph, graph_function *function,
                              graphferry_error *error) {
  bool *kept = ARENA_ARRAY(graph->memory, bool, function_size(function));
  TRY_ALLOC(error, kept);
  return graph_prune_keeping(graph, function, kept, error);
}

/* tf.saved_model.load fails on a custom gradient whose function is gone. */
static bool prune_registered_gradients(graphferry_graph *graph, const bool *reached) {
  const FunctionDefLibrary *old = graph->extra_fields ? graph->extra_fields->library : NULL;
  if (!old || !old->n_registered_gradients) return true;
  GraphDef *fields = message_shallow_copy(graph->memory, &graph->extra_fields->base);
  if (!fields || !(fields->library = message_shallow_copy(graph->memory, &old->base))) return false;
  fields->library->registered_gradients = NULL;
  fields->library->n_registered_gradients = 0;
  for (size_t i = 0; i < old->n_registered_gradients; i++) {
    RegisteredGradient *entry = old->registered_gradients[i];
    const graph_function *gradient = graph_find_function(graph, entry->gradient_func);
    if ((!gradient || reached[gradient->id]) &&
        !MESSAGE_APPEND(graph->memory, fields->library, registered_gradients, entry))
      return false;
  }
  graph->extra_fields = fields;
  return true;
}

graphferry_status graph_prune_library(graphferry_graph *graph, graphferry_error *error) {
  const bool *reached = graph_reached_functions(graph->memory, graph);
  TRY_ALLOC(error, reached && prune_registered_gradients(graph, reached));
  size_t count = 0;
  for (size_t i = 0; i < graph->gradients.count; i++) {
    GradientDef *entry = graph->gradients.items[i];
    const graph_function *forward = graph_find_function(graph, entry->function_name);
    if (!forward || reached[forward->id]) graph->gradients.items[count++] = entry;
  }
  graph->gradients.count = count;

  count = 0;
  for (size_t id = 0; id < graph->functions.count; id++)
    if (reached[id]) graph->functions.items[count++] = graph->functions.items[id];
  graph->functions.count = count;
  TRY_ALLOC(error, graph_index_functions(graph));
  return GRAPHFERRY_OK;
}

typedef struct needed_part {
  arena *memory;
  pointer_map seen;
  node_list nodes;
  VECTOR(graph_function *) functions;
} needed_part;

static bool need_node(needed_part *part, graph_node *node) {
  return node->kind == NODE_MISSING || pointer_map_get(&part->seen, node) ||
         (pointer_map_put(part->memory, &part->seen, node, node) &&
          VECTOR_PUSH(part->memory, &part->nodes, node));
}

static graphferry_status need_function(void *user, graph_function *function) {
  needed_part *part = user;
  bool is_listed = pointer_map_get(&part->seen, function) ||
                   (pointer_map_put(part->memory, &part->seen, function, function) &&
                    VECTOR_PUSH(part->memory, &part->functions, function));
  return is_listed ? GRAPHFERRY_OK : GRAPHFERRY_NO_MEMORY;
}

static bool find_needed(const graphferry_graph *graph, node_list roots, needed_part *part) {
  if (need_function(part, graph_main(graph)) != GRAPHFERRY_OK) return false;
  for (size_t i = 0; i < roots.count; i++)
    if (!need_node(part, roots.items[i])) return false;
  for (size_t next = 0; next < part->nodes.count; next++) {
    const graph_node *node = part->nodes.items[next];
    for (size_t i = 0; i < node_predecessor_count(node); i++)
      if (!need_node(part, node_predecessor(node, i))) return false;
    if (node_visit_references(graph, node, need_function, part) != GRAPHFERRY_OK) return false;
  }
  for (size_t next = 1; next < part->functions.count; next++)
    if (function_visit_references(graph, part->functions.items[next], need_function, part) !=
        GRAPHFERRY_OK)
      return false;
  return true;
}

graphferry_graph *graph_clone_needed(const graphferry_graph *graph, node_list roots) {
  if (graph_has_entry(graph)) return graph_clone(graph);
  SCOPED_ARENA scratch = arena_create();
  needed_part part = {.memory = scratch};
  if (!scratch || !find_needed(graph, roots, &part)) return NULL;
  return graph_clone_part(graph, part.nodes, part.functions.items, part.functions.count);
}
