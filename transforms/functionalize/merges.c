/* Turns the Merge of a conditional into an Identity of what an If returns. */
#include "graph/resolve.h"
#include "transforms/functionalize/state.h"

static graphferry_status refuse_merge(const flow *f, const graph_node *merge) {
  const graph_edge *inputs = merge->inputs.items;
  const scope *first = scope_of(f, inputs[0]);
  size_t other = 1;
  while (other < merge->inputs.count && scope_of(f, inputs[other]) != first &&
         scope_of(f, inputs[other])->cond == first->cond)
    other++;
  if (other == merge->inputs.count)
    return flow_refuse(f, merge,
                       "it has inputs from only %zu of the %u branches that '%s' chooses "
                       "among",
                       other, first->cond->count, first->cond->predicate.node->name);
  return flow_refuse(f, merge,
                     "its input '%.150s' has a value %s, and '%.150s' %s; the inputs of "
                     "a Merge must be the branches of one predicate",
                     inputs[0].node->name, scope_text(f, first), inputs[other].node->name,
                     scope_text(f, scope_of(f, inputs[other])));
}

/* Joins `values`, one for each input, innermost conditionals first. */
static graphferry_status join_branches(flow *f, const graph_node *merge, const graph_edge *values,
                                       graph_edge *out) {
  size_t left = merge->inputs.count;
  for (size_t i = 0; i < merge->inputs.count; i++) {
    const scope *where = scope_of(f, merge->inputs.items[i]);
    for (*out = values[i]; left > 1;) {
      conditional *cond = where->cond;
      if (!cond || cond->offered[where->branch].node) return refuse_merge(f, merge);
      cond->offered[where->branch] = *out;
      if (++cond->offered_count < cond->count) break;
      TRY(branches_enclose(f, cond, cond->offered, merge->name, out));
      memset(cond->offered, 0, cond->count * sizeof *cond->offered);
      cond->offered_count = 0;
      cond->merged = true;
      left -= cond->count - 1;
      where = cond->parent;
    }
  }
  return left == 1 ? GRAPHFERRY_OK : refuse_merge(f, merge);
}

/* The variable that a RefMerge yields whichever input it takes, or NULL. */
static graph_node *common_variable(const flow *f, const graph_node *merge) {
  if (!dtype_is_ref(edge_type(output_of((graph_node *)merge, 0)).dtype)) return NULL;
  graph_node *variable = flow_variable(f, merge->inputs.items[0]);
  for (size_t i = 1; i < merge->inputs.count; i++)
    if (flow_variable(f, merge->inputs.items[i]) != variable) return NULL;
  return variable;
}

static graphferry_status join_values(flow *f, graph_node *merge, graph_edge *values,
                                     graph_edge *out) {
  graph_node *variable = common_variable(f, merge);
  for (size_t i = 0; i < merge->inputs.count; i++) {
    values[i] = merge->inputs.items[i];
    if (!variable) continue;
    if (node_is_switch(values[i].node))
      TRY(flow_add_pass_through(f, merge->name, values[i], &values[i].node));
    values[i].port = CONTROL_PORT;
  }
  TRY(join_branches(f, merge, values, out));
  if (variable) TRY_ALLOC(f->error, graph_add_control(f->graph, merge, out->node));
  flow_of(f, merge)->scope = scope_of(f, *out);
  if (variable) *out = output_of(variable, 0);
  return GRAPHFERRY_OK;
}

static graphferry_status join_indexes(flow *f, const graph_node *merge, graph_edge *values,
                                      graph_edge *out) {
  for (size_t i = 0; i < merge->inputs.count; i++) {
    scope *where = scope_of(f, merge->inputs.items[i]);
    values[i] = output_of(flow_add_flag(f, "index", DT(INT32), (int32_t)i, where), 0);
    TRY_ALLOC(f->error, values[i].node);
    flow_of(f, values[i].node)->effects = flow_of(f, merge->inputs.items[i].node)->effects;
  }
  return join_branches(f, merge, values, out);
}

static graphferry_status append_index(flow *f, graph_node *merge, graph_edge index) {
  arena *memory = f->graph->memory;
  const value_type types[] = {merge->outputs[0], {.dtype = DT(INT32)}};
  merge->op = "IdentityN";
  TRY_ALLOC(f->error, graph_add_input(f->graph, merge, index) &&
                          attr_set(memory, &merge->attrs, "T", attr_dtype_list(memory, types, 2)));
  return graph_resolve_node(f->graph, f->function, merge, f->error);
}

graphferry_status flow_visit_merge(flow *f, graph_node *merge) {
  flow_node *record = flow_of(f, merge);
  graph_edge *values = ARENA_ARRAY(f->scratch, graph_edge, merge->inputs.count), value, index = {0};
  TRY_ALLOC(f->error, values);
  TRY(join_values(f, merge, values, &value));
  if (index_is_read(f, merge)) TRY(join_indexes(f, merge, values, &index));
  /* A Merge waits for its control inputs, but does not care whether they ran. */
  bool is_header = !record->scope->in_body;
  for (size_t i = 0; i < merge->controls.count; i++)
    if (is_header && flow_of(f, merge->controls.items[i])->scope->in_body)
      return flow_refuse(f, merge, "it is in a loop's condition, but waits for '%s' in its body",
                         merge->controls.items[i]->name);
  TRY(flow_lift_controls(f, merge, record->scope));
  TRY(flow_make_pass_through(f, merge, value));
  record->position = ++f->clock;
  if (!index.node) return GRAPHFERRY_OK;
  /* Grappler splits an IdentityN, and would then not run the branches for the index alone. */
  if (flow_of(f, value.node)->construct)
    TRY_ALLOC(f->error, graph_add_control(f->graph, merge, value.node));
  return append_index(f, merge, index);
}
