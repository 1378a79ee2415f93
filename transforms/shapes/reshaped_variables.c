/* Finds the v1 variables that an Assign may give another shape than they declare. */
#include "transforms/shapes/inference.h"

static bool is_unchecked_assign(const graph_node *node) {
  return text_equal(node->op, "Assign") && !attr_as_bool(node_attr(node, "validate_shape"), true);
}

static bool is_variable(const graph_node *node) {
  return !node->inputs.count && node->output_count && dtype_is_ref(node->outputs->dtype);
}

/* Nodes with the same storage name are one variable, in whichever function they are. */
static span storage_name(const graph_node *variable) {
  span shared_name = attr_as_string(node_attr(variable, "shared_name"));
  return shared_name.size ? shared_name : span_of(variable->name);
}

/* Follows the target of each such Assign back through Switches, Enters and other assignments. */
static bool collect_names(arena *memory, const graph_function *function, string_map *names) {
  node_list pending = {0};
  pointer_map seen = {0};
  for (size_t i = 0; i < function->nodes.count; i++) {
    graph_node *node = function->nodes.items[i];
    if (is_unchecked_assign(node) && !VECTOR_PUSH(memory, &pending, node)) return false;
  }
  while (pending.count > 0) {
    graph_node *node = pending.items[--pending.count];
    if (is_variable(node) && !string_map_put(memory, names, storage_name(node), node)) return false;
    for (size_t i = 0; i < node->inputs.count && (i == 0 || node->kind == NODE_MERGE); i++) {
      graph_edge edge = node->inputs.items[i];
      if (!dtype_is_ref(edge_type(edge).dtype) || pointer_map_get(&seen, edge.node)) continue;
      if (!pointer_map_put(memory, &seen, edge.node, edge.node) ||
          !VECTOR_PUSH(memory, &pending, edge.node)) {
        return false;
      }
    }
  }
  return true;
}

bool mark_reshaped_variables(inference *shared) {
  size_t count = shared->graph->functions.count;
  string_map names = {0};
  for (size_t f = 0; f < count; f++) {
    if (!collect_names(shared->store.memory, shared->plans[f].function, &names)) return false;
  }
  for (const function_plan *plan = shared->plans; plan < shared->plans + count; plan++) {
    for (size_t i = 0; i < plan->order.count; i++) {
      const graph_node *node = plan->order.items[i];
      plan->assumes_nothing[node->id] =
          is_variable(node) && string_map_get(&names, storage_name(node));
    }
  }
  return true;
}
