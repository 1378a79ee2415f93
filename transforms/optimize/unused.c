/* Finds what is needed, and stops computing values that nothing reads. */
#include "graph/order.h"
#include "transforms/effects.h"
#include "transforms/optimize/sweep.h"
#include "transforms/replace_op.h"

bool *sweep_mark_roots(sweep *s) {
  const graph_function *function = s->function;
  bool *roots = ARENA_ARRAY(s->scratch, bool, function_size(function));
  if (!sweep_require(s, roots != NULL)) return NULL;
  if (function->name) {
    /* TensorFlow runs the stateful nodes of a function that it does not inline, read or not. */
    for (size_t i = 0; i < function->nodes.count; i++) {
      const graph_node *node = function->nodes.items[i];
      const node_state *state = state_of(s, node);
      roots[node->id] = state->purity == HAS_EFFECTS && !state->is_dead && node_is_stateful(node);
    }
    return roots;
  }
  node_list *listed = &s->shared->roots;
  size_t kept = 0;
  for (size_t i = 0; i < listed->count; i++) {
    graph_node *node = listed->items[i];
    if (state_of(s, node)->is_dead && !state_of(s, node)->effects) continue;
    roots[node->id] = true;
    listed->items[kept++] = node;
  }
  listed->count = kept;
  return roots;
}

static void count_reader(sweep *s, graph_edge edge, int change) {
  node_state *state = state_of(s, edge.node);
  state->reader_count += (size_t)change;
  if (edge.port < edge.node->output_count) state->port_readers[edge.port] += (size_t)change;
}

static bool count_readers(sweep *s) {
  const graph_function *function = s->function;
  bool *live = sweep_mark_roots(s);
  if (!live) return false;
  for (size_t i = 0; i < function->results.count; i++) {
    live[function->results.items[i].source.node->id] = true;
    count_reader(s, function->results.items[i].source, 1);
  }
  for (size_t i = 0; i < function->control_results.count; i++)
    live[function->control_results.items[i].node->id] = true;
  if (!sweep_require(s, graph_mark_dependencies(s->scratch, function, live))) return false;
  for (size_t i = 0; i < function->nodes.count; i++) {
    const graph_node *node = function->nodes.items[i];
    state_of(s, node)->is_live = live[node->id];
    for (size_t k = 0; live[node->id] && k < node->inputs.count; k++)
      count_reader(s, node->inputs.items[k], 1);
  }
  return true;
}

static bool is_only_waited_for(const sweep *s, const graph_node *node) {
  const node_state *state = state_of(s, node);
  if (!state->is_live || state->reader_count || state->purity == HAS_EFFECTS || state->is_dead ||
      state->is_untouchable || !node->inputs.count || node_is_v1_control_flow(node))
    return false;
  return !node_has_trait(node, TRAIT_IDENTITY) || !needs_identity(s, node->inputs.items[0]);
}

void drop_unused_values(sweep *s) {
  if (!count_readers(s)) return;
  for (size_t i = s->order.count; i-- > 0 && sweep_require(s, true);) {
    graph_node *node = s->order.items[i];
    if (!is_only_waited_for(s, node)) continue;
    for (size_t k = 0; k < node->inputs.count; k++)
      if (!needs_identity(s, node->inputs.items[k])) count_reader(s, node->inputs.items[k], -1);
    inherit_waits(s, node, node, NO_INPUT);
    node_replace_op(node, "NoOp");
    sweep_update_node(s, node);
  }
}
