/* Removes what was computed only for a write or a read that is gone. Control edges still lead to
 * it, so pruning alone would keep it. */
#include "graph/order.h"
#include "graph/resolve.h"
#include "models/freeze/freezer.h"
#include "transforms/effects.h"
#include "transforms/prune.h"
#include "transforms/replace_op.h"

/* Nothing need wait for a frozen variable, and nothing should: if a branch of a Case only waits for
 * an argument, Grappler feeds that from output 0 of an enclosing Switch, which may be dead. */
static bool is_frozen_argument(const freezer *freeze, const graph_node *node) {
  return pointer_map_get(&freeze->passed_as, node) != NULL;
}

/* Whether control edges could not stand for the node's inputs. */
static bool needs_its_inputs(const freezer *freeze, const graph_node *node) {
  for (size_t k = 0; k < node->inputs.count; k++) {
    const graph_node *source = node->inputs.items[k].node;
    if (is_frozen_argument(freeze, source)) continue;
    if (source->kind == NODE_ARGUMENT || node_needs_identity_to_wait(source)) return true;
  }
  return false;
}

/* Makes each pure node whose value nothing reads a NoOp that waits for its inputs. */
static bool blank_unread(freezer *freeze, const graph_function *function, node_list order) {
  bool *is_read = ARENA_ARRAY(freeze->scratch, bool, function_size(function));
  if (!is_read) return false;
  for (size_t i = 0; i < function->results.count; i++)
    is_read[function->results.items[i].source.node->id] = true;
  /* A NextIteration comes after the Merge that reads it, and stays in any case. */
  for (size_t i = order.count; i-- > 0;) {
    graph_node *node = order.items[i];
    bool stays = is_read[node->id] || node_is_stateful(node) || node_is_v1_control_flow(node) ||
                 node_has_trait(node, TRAIT_CHECKS_SHAPE) || node_has_trait(node, TRAIT_INPUT) ||
                 needs_its_inputs(freeze, node);
    for (size_t k = 0; k < node->inputs.count; k++) {
      graph_node *source = node->inputs.items[k].node;
      is_read[source->id] |= stays;
      if (!stays && !is_frozen_argument(freeze, source) &&
          !graph_add_control(freeze->graph, node, source))
        return false;
    }
    if (!stays) node_replace_op(node, "NoOp");
  }
  return true;
}

/* Drops the control edges that lead to no side effect, check or v1 control flow. In a graph with
 * state, an argument may follow a side effect of the caller, or of the last iteration. */
static bool drop_waits(freezer *freeze, graph_function *function, node_list order,
                       bool state_is_left) {
  bool *matters = ARENA_ARRAY(freeze->scratch, bool, function_size(function));
  for (size_t i = 0; matters && i < function->arguments.count; i++)
    matters[i] = state_is_left && function->name;
  for (size_t i = 0; matters && i < order.count; i++) {
    graph_node *node = order.items[i];
    size_t kept = 0;
    for (size_t k = 0; k < node->controls.count; k++)
      if (matters[node->controls.items[k]->id] ||
          node->controls.items[k]->kind == NODE_NEXT_ITERATION)
        node->controls.items[kept++] = node->controls.items[k];
    node->controls.count = kept;
    matters[node->id] = kept || node_is_stateful(node) || node_is_v1_control_flow(node) ||
                        node_has_trait(node, TRAIT_CHECKS_SHAPE);
    for (size_t k = 0; k < node->inputs.count; k++)
      matters[node->id] |= matters[node->inputs.items[k].node->id];
  }
  if (!matters) return false;
  size_t kept = 0;
  for (size_t i = 0; i < function->control_results.count; i++)
    if (!function->name || matters[function->control_results.items[i].node->id])
      function->control_results.items[kept++] = function->control_results.items[i];
  function->control_results.count = kept;
  return true;
}

graphferry_status freezer_drop_dead_values(freezer *freeze) {
  bool state_is_left = graph_any_node(freeze->graph, node_is_stateful);
  for (size_t id = 0; id < freeze->graph->functions.count; id++) {
    graph_function *function = freeze->graph->functions.items[id];
    bool *kept = ARENA_ARRAY(freeze->scratch, bool, function_size(function));
    node_list order;
    TRY_ALLOC(freeze->error, kept && graph_sort(freeze->scratch, function, &order, NULL) &&
                                 blank_unread(freeze, function, order) &&
                                 drop_waits(freeze, function, order, state_is_left));
    /* A function runs its stateful nodes, whether or not its results need them. */
    for (size_t i = 0; id && i < order.count; i++)
      kept[order.items[i]->id] = node_is_stateful(order.items[i]);
    TRY(graph_prune_keeping(freeze->graph, function, kept, freeze->error));
  }
  return graph_resolve(freeze->graph, freeze->error);
}
