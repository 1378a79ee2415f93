/* Grappler drops a control edge that a data path implies, and later the inputs of an If or a Case
 * that no branch reads. Where such an input was that path, the side effects before the node lose
 * their order, or never run. So a node that waits for some takes a FakeParam in its place. */
#include "exporter/body.h"
#include "graph/order.h"
#include "transforms/callees.h"
#include "transforms/effects.h"
#include "transforms/rewriter.h"

/* `needed` has the flags of each function's nodes, or NULL where those are not known. */
static bool is_ignored(const exporter *ex, bool *const *needed, const graph_node *node,
                       size_t input) {
  if (!node_is_conditional(node) || !input) return false;
  for (size_t i = 0; i < node_callee_count(node); i++) {
    const graph_function *branch = node_callee(ex->graph, node, i);
    if (!branch || !needed[branch->id] || branch->arguments.count + 1 != node->inputs.count ||
        needed[branch->id][input - 1])
      return false;
  }
  return true;
}

static void replace_input(rewriter *rewrite, graph_edge *input) {
  arena *memory = rewrite->graph->memory;
  const AttrValue *dtype = attr_type(memory, dtype_base(edge_type(*input).dtype));
  graph_edge fake = rewrite_emit_with(rewrite, "FakeParam", "dtype", dtype, (edge_list){0});
  if (rewrite->status == GRAPHFERRY_OK &&
      rewrite_require(rewrite, attr_set(memory, &fake.node->attrs, "shape",
                                        attr_shape(memory, UNRANKED_SHAPE))))
    *input = fake;
}

static graphferry_status visit_function(exporter *ex, bool **needed, graph_function *function) {
  rewriter rewrite = {
      .graph = ex->graph, .function = function, .error = ex->error, .scratch = ex->scratch};
  bool *flags = ARENA_ARRAY(ex->scratch, bool, function_size(function));
  node_list order;
  TRY_ALLOC(ex->error, flags && graph_sort(ex->scratch, function, &order, NULL));
  for (size_t i = 0; i < function->results.count; i++)
    flags[function->results.items[i].source.node->id] = true;
  for (size_t i = order.count; i-- > 0;) {
    graph_node *node = rewrite.node = order.items[i];
    if (!flags[node->id] && !node_is_stateful(node) && !node_is_v1_control_flow(node)) continue;
    for (size_t k = 0; k < node->controls.count; k++) flags[node->controls.items[k]->id] = true;
    for (size_t k = 0; k < node->inputs.count; k++) {
      graph_edge *input = &node->inputs.items[k];
      if (!is_ignored(ex, needed, node, k))
        flags[input->node->id] = true;
      else if (exported(node)->step && node->controls.count && node_predecessor_count(input->node))
        replace_input(&rewrite, input);
    }
  }
  needed[function->id] = flags;
  return rewrite.status;
}

graphferry_status replace_ignored_inputs(exporter *ex) {
  if (!ex->steps || ex->graph->functions.count == 1) return GRAPHFERRY_OK;
  size_t count;
  graph_function **reached = graph_list_reached_functions(ex->scratch, ex->graph, &count);
  bool **needed = ARENA_ARRAY(ex->scratch, bool *, ex->graph->functions.count);
  TRY_ALLOC(ex->error, reached && needed);
  while (count--)
    if (!reached[count]->polymorphic) TRY(visit_function(ex, needed, reached[count]));
  return GRAPHFERRY_OK;
}
