#include "transforms/inline/strict_calls.h"

#include "graph/order.h"
#include "transforms/effects.h"
#include "transforms/rewriter.h"

enum { AFTER_USE = 1, AFTER_WRITE = 2 };

static bool wait_for_inputs(rewriter *rewrite, const uint8_t *after, unsigned ordering) {
  graph_node *call = rewrite->node;
  node_list controls = call->controls;
  call->controls = (node_list){0}; /* Or each Identity would get a copy of them. */
  for (size_t k = 0; k < call->inputs.count; k++) {
    graph_edge input = call->inputs.items[k];
    if (!(after[input.node->id] & ordering)) continue;
    if (node_needs_identity_to_wait(input.node))
      input = rewrite_emit(rewrite, "Identity", EDGES(input));
    rewrite_require(rewrite, VECTOR_PUSH(rewrite->graph->memory, &controls, input.node));
  }
  call->controls = controls;
  return rewrite->status == GRAPHFERRY_OK;
}

bool graph_make_calls_strict(graphferry_graph *graph, arena *scratch, bool in_loops) {
  const uint8_t *of_functions = graph_function_effects(scratch, graph);
  for (size_t id = 0; of_functions && graph->functions.count > 1 && id < graph->functions.count;
       id++) {
    graph_function *function = graph->functions.items[id];
    rewriter rewrite = {.graph = graph, .function = function, .scratch = scratch};
    uint8_t *after = ARENA_ARRAY(scratch, uint8_t, function_size(function));
    node_list order;
    if (!after || !graph_sort(scratch, function, &order, NULL)) return false;
    if (in_loops && function->name)
      memset(after, AFTER_USE | AFTER_WRITE, function->arguments.count);
    for (size_t i = 0; i < order.count; i++) {
      graph_node *node = rewrite.node = order.items[i];
      if (in_loops && node_closes_loop(node)) after[node->id] = AFTER_USE | AFTER_WRITE;
      for (size_t k = 0; k < node_predecessor_count(node); k++)
        after[node->id] |= after[node_predecessor(node, k)->id];
      if (!node->inputs.count || !node_is_stateful(node)) continue;
      bool writes = node_lasting_effects(graph, of_functions, node) & EFFECT_WRITE;
      bool is_call = node->callee || node_has_trait(node, TRAIT_PARTITIONED_CALL);
      if (is_call && !wait_for_inputs(&rewrite, after, writes ? AFTER_USE : AFTER_WRITE))
        return false;
      after[node->id] |= writes ? AFTER_USE | AFTER_WRITE : AFTER_USE;
    }
  }
  return of_functions != NULL;
}
