#include "transforms/inline/redundant_edges.h"

#include "graph/order.h"
#include "transforms/effects.h"
#include "transforms/prune.h"

/* Whether a pure node has no reason to be waited for. One that is there because it can fail, such
 * as EnsureShape, has. */
static bool needs_no_wait(const graph_node *node, const bool *no_wait) {
  /* What freezing makes of the ops that read variables. */
  static const char *const readers[] = {"GatherV2",        "GatherNd",    "Shape",
                                        "PartitionedCall", "StatelessIf", "StatelessCase",
                                        "StatelessWhile"};
  if (node->controls.count) return false;
  for (size_t i = 0; i < COUNT_OF(readers); i++)
    if (text_equal(node->op, readers[i])) return true;
  for (size_t k = 0; k < node->inputs.count; k++)
    if (!no_wait[node->inputs.items[k].node->id]) return false;
  return node_has_trait(node, TRAIT_CONSTANT) || node_has_trait(node, TRAIT_IDENTITY) ||
         node_has_trait(node, TRAIT_IDENTITY_N) || node_has_trait(node, TRAIT_NO_OP);
}

static void bypass(const bool *bypassed, graph_edge *edge) {
  if (bypassed[edge->node->id]) *edge = edge->node->inputs.items[0];
}

/* Looks through NoOps that wait for one node, and drops the controls that wait for nothing or that
 * another edge implies. `last_user` says, by id, which node was last seen to depend on each. */
static void thin_controls(graph_node *node, const bool *no_wait, const graph_node **last_user) {
  bool waits_for_inputs = !node_is_v1_control_flow(node) && !node_may_be_split(node);
  for (size_t k = 0; waits_for_inputs && k < node->inputs.count; k++)
    if (!node_may_be_split(node->inputs.items[k].node))
      last_user[node->inputs.items[k].node->id] = node;
  size_t kept = 0;
  for (size_t k = 0; k < node->controls.count; k++) {
    graph_node *control = node->controls.items[k];
    if (control->controls.count == 1 && node_has_trait(control, TRAIT_NO_OP))
      control = control->controls.items[0];
    if (no_wait[control->id] || last_user[control->id] == node) continue;
    last_user[control->id] = node;
    node->controls.items[kept++] = control;
  }
  node->controls.count = kept;
}

graphferry_status graph_drop_redundant_edges(graphferry_graph *graph, arena *scratch,
                                             const pointer_map *dispensable,
                                             graphferry_error *error) {
  graph_function *main = graph_main(graph);
  bool *no_wait = graph_mark_pure(scratch, main, false);
  bool *bypassed = ARENA_ARRAY(scratch, bool, function_size(main));
  const graph_node **last_user = ARENA_ARRAY(scratch, const graph_node *, function_size(main));
  node_list order = {0};
  TRY_ALLOC(error, no_wait && bypassed && last_user && graph_sort(scratch, main, &order, NULL));
  for (size_t i = 0; i < order.count; i++) {
    graph_node *node = order.items[i];
    for (size_t k = 0; k < node->inputs.count; k++) bypass(bypassed, &node->inputs.items[k]);
    thin_controls(node, no_wait, last_user);
    no_wait[node->id] &= needs_no_wait(node, no_wait);
    bypassed[node->id] =
        !node->controls.count && node->inputs.count == 1 && node_has_trait(node, TRAIT_IDENTITY) &&
        pointer_map_get(dispensable, node) && !dtype_is_ref(edge_type(node->inputs.items[0]).dtype);
  }
  for (size_t i = 0; i < main->results.count; i++) bypass(bypassed, &main->results.items[i].source);
  return graph_prune(graph, main, error);
}
