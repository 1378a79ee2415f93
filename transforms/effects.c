#include "transforms/effects.h"

#include "graph/order.h"

bool node_is_stateful(const graph_node *node) {
  if (node->kind == NODE_ARGUMENT) return false;
  if (node->callee) return node->callee->is_stateful;
  if (!node->info || node->info->def->is_stateful) return true;
  const OpDef *def = node->info->def;
  for (size_t i = 0; i < def->n_input_arg; i++)
    if (def->input_arg[i]->is_ref) return true;
  return false;
}

bool node_is_v1_control_flow(const graph_node *node) {
  return node->kind >= NODE_SWITCH;
}

bool *graph_mark_pure(arena *memory, const graph_function *function, bool constant) {
  bool *pure = ARENA_ARRAY(memory, bool, function_size(function));
  node_list order = {0};
  if (!pure || !graph_sort(memory, function, &order, NULL)) return NULL;
  for (size_t i = 0; i < function->arguments.count; i++) pure[i] = !constant;
  for (size_t i = 0; i < order.count; i++) {
    const graph_node *node = order.items[i];
    bool is_pure = !node_is_stateful(node) && !node_is_v1_control_flow(node) &&
                   !(constant && text_equal(node->op, "Placeholder"));
    for (size_t k = 0; k < node->inputs.count; k++) is_pure &= pure[node->inputs.items[k].node->id];
    for (size_t k = 0; k < node->controls.count; k++) is_pure &= pure[node->controls.items[k]->id];
    pure[node->id] = is_pure;
  }
  return pure;
}
