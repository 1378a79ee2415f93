#include "transforms/copy.h"

enum { ALLOWANCE_FLOOR = 1 << 21, ALLOWANCE_FACTOR = 16 };

size_t function_weight(const graph_function *function) {
  size_t weight = 1 + function->arguments.count + function->results.count;
  for (size_t i = 0; i < function->nodes.count; i++)
    weight += 1 + function->nodes.items[i]->inputs.count + function->nodes.items[i]->controls.count;
  return weight;
}

size_t graph_copy_allowance(const graphferry_graph *graph) {
  size_t allowance = ALLOWANCE_FLOOR;
  for (size_t i = 0; i < graph->functions.count; i++)
    allowance += ALLOWANCE_FACTOR * function_weight(graph->functions.items[i]);
  return allowance;
}

bool function_copy_nodes(graphferry_graph *graph, const graph_function *from, graph_function *to,
                         graph_node **copies) {
  size_t first = to->nodes.count;
  for (size_t i = 0, count = from->nodes.count; i < count; i++) {
    const graph_node *node = from->nodes.items[i];
    if (copies[node->id]) continue;
    graph_node *copy = copies[node->id] = graph_add_node(graph, to, node->name, node->op);
    if (!copy) return false;
    *copy = *node;
    memset(&copy->inputs, 0, sizeof copy->inputs);
    copy->controls = (node_list){0};
    copy->port_names.capacity = copy->port_names.count; /* Shared until it grows. */
    copy->outputs =
        arena_copy(graph->memory, node->outputs, node->output_count * sizeof(value_type));
    if (!copy->outputs) return false;
  }
  for (size_t i = first; i < to->nodes.count; i++) {
    const graph_node *node = function_node(from, to->nodes.items[i]->id);
    for (size_t k = 0; k < node->inputs.count; k++) {
      graph_edge input = node->inputs.items[k];
      input = (graph_edge){.node = copies[input.node->id], .port = input.port};
      if (!graph_add_input(graph, copies[node->id], input)) return false;
    }
    for (size_t k = 0; k < node->controls.count; k++)
      if (!graph_add_control(graph, copies[node->id], copies[node->controls.items[k]->id]))
        return false;
  }
  return true;
}
