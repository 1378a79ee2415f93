/* Takes the live branch of a Switch, an If or a Case whose predicate is known.
 *
 * The nodes of a dead v1 branch are left as they are, and go once no Merge reads them. Effects
 * upstream of them did run, so the Merge goes on waiting for those. */
#include "transforms/callees.h"
#include "transforms/effects.h"
#include "transforms/optimize/sweep.h"
#include "transforms/replace_op.h"

bool edge_is_dead(const sweep *s, graph_edge edge) {
  const node_state *state = state_of(s, edge.node);
  return state->is_dead || (state->has_live_port && edge.port != state->live_port);
}

static bool replace_with_identity(sweep *s, graph_node *node, graph_edge input, DataType dtype) {
  if (!sweep_require(s, node && node_replace_with_identity(s->graph, node, input, dtype)))
    return false;
  if (dtype_is_ref(dtype)) node->op = "RefIdentity";
  return true;
}

graph_node *live_value(sweep *s, graph_node *node) {
  node_state *state = state_of(s, node);
  if (state->live_value) return state->live_value;
  graph_node *identity = sweep_start_node(s, node, "Identity");
  if (replace_with_identity(s, identity, node->inputs.items[0], node->outputs->dtype))
    inherit_waits(s, identity, node, 0);
  return state->live_value = sweep_finish_node(s, identity, state->facts[state->live_port], node);
}

/* A NoOp that waits for the live effects upstream of the node, or NULL if there are none. Of a
 * Merge, it takes only the dead inputs. */
static graph_node *gather_effects(sweep *s, graph_node *node) {
  graph_node *effects = NULL;
  for (size_t i = 0; i < node_predecessor_count(node); i++) {
    bool is_data = i < node->inputs.count;
    graph_edge edge =
        is_data ? node->inputs.items[i] : (graph_edge){node_predecessor(node, i), 0, 0};
    const node_state *before = state_of(s, edge.node);
    if (node->kind == NODE_MERGE && is_data && !edge_is_dead(s, edge)) continue;
    state_of(s, node)->effects_in_other_frame |= before->effects_in_other_frame;
    if (before->is_dead ? !before->effects : !before->after_effects) continue;
    if (!effects && !(effects = sweep_start_node(s, node, "effects"))) return NULL;
    if (is_data && !edge_is_dead(s, edge))
      wait_for(s, effects, edge);
    else /* A control edge from a Switch stands for its live value. */
      sweep_require(
          s, graph_add_control(s->graph, effects, before->is_dead ? before->effects : edge.node));
  }
  return effects ? sweep_finish_node(s, effects, (fact){0}, NULL) : NULL;
}

static size_t count_live_inputs(const sweep *s, const graph_node *node, size_t *last) {
  size_t count = 0;
  for (size_t i = 0; i < node->inputs.count; i++) {
    graph_edge input = node->inputs.items[i];
    if (edge_is_dead(s, input) || input.node->kind == NODE_NEXT_ITERATION) continue;
    count++;
    *last = i;
  }
  return count;
}

static bool is_dead(const sweep *s, const graph_node *node) {
  size_t last = 0;
  if (node->kind == NODE_MERGE) return count_live_inputs(s, node, &last) == 0;
  if (node->kind == NODE_CONTROL_TRIGGER) return false;
  for (size_t i = 0; i < node->inputs.count; i++)
    if (edge_is_dead(s, node->inputs.items[i])) return true;
  for (size_t i = 0; i < node->controls.count; i++)
    if (state_of(s, node->controls.items[i])->is_dead) return true;
  return false;
}

bool mark_if_dead(sweep *s, graph_node *node) {
  if (!is_dead(s, node)) return false;
  node_state *state = state_of(s, node);
  state->effects = gather_effects(s, node);
  state->is_dead = true;
  state->effects_in_other_frame |=
      state->effects && (node->kind == NODE_ENTER || node->kind == NODE_EXIT);
  return true;
}

static void note_live_port(sweep *s, graph_node *node) {
  node_state *state = state_of(s, node);
  size_t port = 0;
  state->has_live_port =
      find_choice(known_value(s, node->inputs.items[1]), node->output_count, &port);
  state->live_port = (uint32_t)port;
}

/* The constant for output 1 of a Merge, which is the index of its live input. */
static void fix_value_index(sweep *s, graph_node *node, size_t live) {
  int32_t index = (int32_t)live;
  tensor_view value = {DT(INT32), SCALAR_SHAPE, .count = 1, .stored = 1, .bytes = (char *)&index};
  graph_node **constants = ARENA_ARRAY(s->scratch, graph_node *, 2);
  if (!sweep_require(s, constants != NULL)) return;
  constants[1] = sweep_add_constant(s, node, &value, node->inputs.items[live]).node;
  state_of(s, node)->constants = constants;
}

/* An Identity, unlike a Merge, is dead if something that it waits for is. So it may wait only for
 * what is no deeper in conditionals than its input. */
static bool take_live_input(sweep *s, graph_node *node) {
  size_t live = 0;
  if (node_closes_loop(node) || count_live_inputs(s, node, &live) != 1) return false;
  graph_edge input = node->inputs.items[live];
  int depth = state_of(s, input.node)->switch_depth;
  graph_node *effects = gather_effects(s, node);
  if (state_of(s, node)->effects_in_other_frame ||
      (effects && state_of(s, effects)->switch_depth > depth))
    return false;
  for (size_t i = 0; i < node->controls.count; i++) {
    const node_state *control = state_of(s, node->controls.items[i]);
    if (control->is_dead || control->switch_depth > depth) return false;
  }
  fix_value_index(s, node, live);
  sweep_require(s, !effects || graph_add_control(s->graph, node, effects));
  replace_with_identity(s, node, input, node->outputs->dtype);
  sweep_update_node(s, node);
  return true;
}

/* The next round inlines the call. */
static bool call_live_branch(sweep *s, graph_node *node) {
  size_t index = 0;
  graph_edge predicate = node->inputs.items[0];
  if (!find_live_branch(node, known_value(s, predicate), &index)) return false;
  const graph_function *branch = node_callee(s->graph, node, index);
  if (!branch || branch->polymorphic || branch->broken_def) return false;
  wait_for(s, node, predicate);
  attr_map old = node->attrs;
  size_t count = node->inputs.count - 1;
  node_replace_op(node,
                  node->info->def->is_stateful ? "StatefulPartitionedCall" : "PartitionedCall");
  memmove(node->inputs.items, node->inputs.items + 1, count * sizeof *node->inputs.items);
  node->inputs.count = count;
  sweep_set_attr(s, node, "Tin", attr_find(old, "Tin"));
  sweep_set_attr(s, node, "Tout", attr_find(old, "Tout"));
  sweep_set_attr(s, node, "f", attr_func(s->graph->memory, branch->name, (attr_map){0}));
  sweep_update_node(s, node);
  return true;
}

bool take_live_branch(sweep *s, graph_node *node) {
  if (node->outputs_unknown) return false;
  if (node_is_switch(node)) note_live_port(s, node);
  if (node->kind == NODE_MERGE) return take_live_input(s, node);
  return node_is_conditional(node) && call_live_branch(s, node);
}
