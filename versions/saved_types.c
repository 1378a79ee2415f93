#include "versions/saved_types.h"

#include "transforms/shapes/shapes.h"

bool types_save(arena *memory, const graphferry_graph *graph, saved_types *out) {
  for (size_t f = 0; f < graph->functions.count; f++) {
    const graph_function *function = graph->functions.items[f];
    for (size_t id = 0; id < function_size(function); id++) {
      graph_node *node = function_node(function, id);
      if (!node->output_count) continue;
      node_types saved = {
          node, arena_copy(memory, node->outputs, node->output_count * sizeof *node->outputs),
          node->output_count};
      if (!saved.types || !VECTOR_PUSH(memory, out, saved)) return false;
    }
  }
  return true;
}

void types_restore(const saved_types *saved) {
  for (size_t i = 0; i < saved->count; i++) {
    node_types each = saved->items[i];
    for (size_t port = 0; port < each.count && port < each.node->output_count; port++)
      each.node->outputs[port] = each.types[port];
  }
}

graphferry_status types_infer(graphferry_graph *graph, graphferry_error *error) {
  graphferry_status status = shapes_infer(graph, error);
  return status == GRAPHFERRY_INVALID_GRAPH ? GRAPHFERRY_OK : status;
}
