/* Results, effects and sinks that no Merge takes out of their branch. */
#include "transforms/functionalize/state.h"

static bool is_outermost(const flow *f, const scope *where) {
  return where == &f->root.header;
}

/* A node outside every loop and branch that finishes after `node`. In the main function it has the
 * name of `node`, which a Session may be asked to run. */
static graphferry_status keep_running(flow *f, graph_node *node, graph_node **out) {
  graph_edge edge = output_of(node, CONTROL_PORT);
  if (flow_of(f, node)->forward.node) edge.node = flow_of(f, node)->forward.node;
  for (const frame *in = flow_of(f, node)->frame; in->parent; in = in->parent) edge.node = in->loop;
  if (node_is_switch(edge.node)) return flow_refuse(f, node, "a Switch cannot be a control output");
  TRY(branches_lift(f, &edge, &f->root.header));
  *out = edge.node = flow_enclosing_node(f, edge.node, NULL);
  if (f->function->name || edge.node == node || f->options.ignores_fetches) return GRAPHFERRY_OK;
  void **known = flow_memo(f, MEMO_RESULT, f, output_of(node, CONTROL_PORT));
  TRY_ALLOC(f->error, known);
  if (!*known) {
    TRY(flow_add_pass_through(f, node->name, edge, out));
    (*out)->name = node->name;
    *known = *out;
  }
  *out = *known;
  return GRAPHFERRY_OK;
}

static graphferry_status add_assertion(flow *f, const graph_node *about, const scope *where,
                                       graph_node **out) {
  arena *memory = f->graph->memory;
  const char *name = arena_format(f->scratch, "%s/has_value", about->name);
  graph_edge holds = output_of(flow_add_flag(f, name, DT(BOOL), true, (scope *)where), 0);
  TRY_ALLOC(f->error, holds.node);
  flow_of(f, holds.node)->effects = flow_of(f, about)->effects;
  TRY(branches_lift(f, &holds, &f->root.header));
  TRY(flow_reach(f, &holds, NULL));
  const value_type shown = {.dtype = DT(BOOL)};
  graph_node *check = *out = flow_add_node(f, name, "Assert", &f->root.header);
  TRY_ALLOC(f->error, check && graph_add_input(f->graph, check, holds) &&
                          graph_add_input(f->graph, check, holds) &&
                          attr_set(memory, &check->attrs, "T", attr_dtype_list(memory, &shown, 1)));
  return GRAPHFERRY_OK;
}

/* Fetching a value from the branch not taken is an error, and stays one. */
static graphferry_status return_with_assert(flow *f, graph_edge *value) {
  void **known = flow_memo(f, MEMO_RESULT, f, *value);
  TRY_ALLOC(f->error, known);
  graph_edge asked = *value;
  graph_node *pass_through = *known, *check;
  if (!pass_through) {
    const scope *where = scope_of(f, asked);
    listener_tell(f->listener, GRAPHFERRY_SEVERITY_WARNING, asked.node->position,
                  "'%s' has a value only %s; computing it fails otherwise", asked.node->name,
                  scope_text(f, where));
    TRY(branches_lift(f, value, &f->root.header));
    TRY(flow_reach(f, value, NULL));
    TRY(add_assertion(f, asked.node, where, &check));
    TRY(flow_add_pass_through(f, asked.node->name, *value, &pass_through));
    if (!asked.port) pass_through->name = asked.node->name;
    TRY_ALLOC(f->error, graph_add_control(f->graph, pass_through, check) &&
                            (known = flow_memo(f, MEMO_RESULT, f, asked)));
    *known = pass_through;
  }
  *value = output_of(pass_through, 0);
  return GRAPHFERRY_OK;
}

static graphferry_status keep_result(flow *f, graph_edge *value) {
  const flow_node *source = flow_of(f, value->node);
  if (source->forward.node) *value = source->forward;
  if (source->frame->parent)
    return flow_refuse(f, source->node, "it is a result, but lies inside the loop '%s'",
                       source->frame->name);
  const scope *where = scope_of(f, *value);
  if (is_outermost(f, where)) return GRAPHFERRY_OK;
  if (!f->function->name) return return_with_assert(f, value);
  return flow_refuse(f, source->node, "it is a result, but has a value only %s",
                     scope_text(f, where));
}

static bool is_pivot(const flow *f, const graph_node *node) {
  if (!flow_of(f, node)->is_cheap || !node->inputs.count) return false;
  const flow_node *switch_node = flow_of(f, node->inputs.items[0].node);
  return edge_equal(switch_node->origin, switch_node->cond->predicate);
}

/* TensorFlow marks the nodes of a tf.cond as unfetchable, and leaves many unused ones behind. Only
 * where nothing ever merges can such a node be what the graph is for. */
static bool is_unmerged_output(const flow *f, const flow_node *record) {
  const graph_function *function = f->function;
  return !function->name && !f->options.ignores_fetches && !function->results.count &&
         !function->control_results.count && !record->scope->cond->merged && !record->is_read &&
         record->node->output_count && !is_pivot(f, record->node);
}

static graphferry_status keep_unmerged_node(flow *f, flow_node *record) {
  graph_node *node = record->node, *outside;
  if (node_has_trait(node, TRAIT_RETVAL))
    return flow_refuse(f, node, "it has a value only %s", scope_text(f, record->scope));
  if (is_unmerged_output(f, record)) {
    graph_edge value = output_of(node, 0);
    return return_with_assert(f, &value);
  }
  bool is_target = !node->output_count && !record->is_read && !f->function->name;
  if (record->moved_to || (!record->has_effects && !is_target)) return GRAPHFERRY_OK;
  TRY(keep_running(f, node, &outside));
  void **listed = flow_memo(f, MEMO_WAIT, f, output_of(outside, CONTROL_PORT));
  TRY_ALLOC(f->error, listed);
  if (f->function->name && !*listed)
    TRY_ALLOC(f->error,
              VECTOR_PUSH(f->graph->memory, &f->function->control_results,
                          (graph_control_result){.name = outside->name, .node = outside}));
  *listed = outside;
  return GRAPHFERRY_OK;
}

static void report_dropped(const flow *f, const node_list *order) {
  const graph_node *example = NULL;
  size_t count = 0;
  for (size_t i = 0; i < order->count; i++) {
    const flow_node *record = flow_of(f, order->items[i]);
    bool is_work = record->node->kind == NODE_OP || record->node->kind == NODE_CALL;
    if (record->moved_to || record->is_cheap || record->was_copied || record->forward.node ||
        !is_work || node_has_trait(record->node, TRAIT_IDENTITY) ||
        (!record->frame->parent && is_outermost(f, record->scope)))
      continue;
    if (!count++ || record->has_effects) example = record->node;
  }
  if (example)
    listener_tell(f->listener, GRAPHFERRY_SEVERITY_NOTE, example->position,
                  "left out %zu node%s in loops or branches that no Exit or Merge needs, such as "
                  "'%s' (%s)",
                  count, count == 1 ? "" : "s", example->name, example->op);
}

graphferry_status flow_keep_unmerged(flow *f, const node_list *order) {
  graph_function *function = f->function;
  for (size_t i = 0; i < function->results.count; i++)
    TRY(keep_result(f, &function->results.items[i].source));
  for (size_t i = 0; i < function->control_results.count; i++) {
    graph_node **target = &function->control_results.items[i].node;
    TRY(keep_running(f, *target, target));
  }
  for (size_t i = order->count; i-- > 0;) {
    flow_node *record = flow_of(f, order->items[i]);
    if (!record->frame->parent && record->scope->cond && !node_is_switch(record->node))
      TRY(keep_unmerged_node(f, record));
  }
  report_dropped(f, order);
  return GRAPHFERRY_OK;
}
