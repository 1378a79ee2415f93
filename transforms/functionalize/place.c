/* Visits each node once its inputs have their scopes. */
#include "transforms/functionalize/state.h"

/* A constant of more bytes is passed between functions, not copied. */
enum { COPIED_CONSTANT_LIMIT = 256 };

/* Each If that reads through a Switch copies its control inputs, so more than these go behind a
 * NoOp. */
enum { COPIED_CONTROLS_LIMIT = 8 };

static bool is_loop_switch(const flow *f, const graph_node *node) {
  return node->kind == NODE_SWITCH && !flow_of(f, node)->cond;
}

static graphferry_status join_inputs(flow *f, const graph_node *node, scope **out) {
  *out = &flow_of(f, node)->frame->header;
  for (size_t i = 0; i < node->inputs.count; i++)
    TRY(scope_join(f, out, scope_of(f, node->inputs.items[i])));
  for (size_t i = 0; i < node->controls.count; i++)
    TRY(scope_join(f, out, flow_of(f, node->controls.items[i])->scope));
  return GRAPHFERRY_OK;
}

graphferry_status flow_lift_controls(flow *f, graph_node *node, const scope *target) {
  for (size_t i = 0; i < node->controls.count; i++) {
    graph_edge edge = output_of(node->controls.items[i], CONTROL_PORT);
    TRY(branches_lift(f, &edge, target));
    node->controls.items[i] = edge.node;
  }
  return GRAPHFERRY_OK;
}

graphferry_status flow_place(flow *f, graph_node *node) {
  flow_node *record = flow_of(f, node);
  TRY(join_inputs(f, node, &record->scope));
  for (size_t i = 0; i < node->inputs.count; i++)
    TRY(branches_lift(f, &node->inputs.items[i], record->scope));
  TRY(flow_lift_controls(f, node, record->scope));
  record->position = ++f->clock;
  return flow_note_effects(f, node);
}

/* A NoOp with the scope and the control inputs of `switch_node`. */
static graph_node *add_no_op_beside(flow *f, const graph_node *switch_node) {
  graph_node *node = flow_add_node(f, switch_node->name, "NoOp", flow_of(f, switch_node)->scope);
  if (!node) return NULL;
  for (size_t i = 0; i < switch_node->controls.count; i++)
    if (!graph_add_control(f->graph, node, switch_node->controls.items[i])) return NULL;
  flow_of(f, node)->effects = flow_of(f, switch_node)->effects;
  flow_of(f, node)->is_shared = flow_of(f, switch_node)->is_shared;
  return node;
}

static graphferry_status bundle_controls(flow *f, graph_node *switch_node) {
  if (switch_node->controls.count <= COPIED_CONTROLS_LIMIT) return GRAPHFERRY_OK;
  graph_node *bundle = add_no_op_beside(f, switch_node);
  TRY_ALLOC(f->error, bundle);
  size_t position = 0; /* As early as it can be, so that it keeps no Merge from joining an If. */
  for (size_t i = 0; i < switch_node->controls.count; i++) {
    const flow_node *enclosing =
        flow_of(f, flow_enclosing_node(f, switch_node->controls.items[i], NULL));
    if (position < enclosing->position) position = enclosing->position;
  }
  flow_of(f, bundle)->position = position;
  switch_node->controls.items[0] = bundle;
  switch_node->controls.count = 1;
  return GRAPHFERRY_OK;
}

/* A control edge from a Switch fires whichever way the Switch goes. */
static graphferry_status find_control_source(flow *f, graph_node *switch_node, graph_node **out) {
  flow_node *record = flow_of(f, switch_node);
  if (!record->control_source) {
    graph_node *node = record->control_source = add_no_op_beside(f, switch_node);
    TRY_ALLOC(f->error, node);
    const graph_edge sources[] = {switch_node->inputs.items[0], switch_node->inputs.items[1]};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
      graph_node *source = sources[i].node;
      if (node_is_switch(source))
        TRY(flow_add_pass_through(f, switch_node->name, sources[i], &source));
      TRY_ALLOC(f->error, graph_add_control(f->graph, node, source));
    }
    flow_of(f, node)->position = ++f->clock;
  }
  *out = record->control_source;
  return GRAPHFERRY_OK;
}

static bool is_identity(const graph_node *node) {
  return node_has_trait(node, TRAIT_IDENTITY) && node->inputs.count == 1;
}

static bool is_final_value(const flow *f, graph_edge edge) {
  return is_loop_switch(f, edge.node) && edge.port == 0;
}

static graphferry_status check_source(const flow *f, const graph_node *node, graph_edge edge) {
  const graph_node *source = edge.node;
  if (is_final_value(f, edge) && !is_identity(node))
    return flow_refuse(f, node,
                       "it reads the false output of the loop's Switch '%s', which only "
                       "an Exit may do",
                       source->name);
  if (source->kind == NODE_ENTER && !attr_as_bool(node_attr(source, "is_constant"), false) &&
      !flow_of(f, node)->next)
    return flow_refuse(f, node,
                       "it depends on the Enter '%s', which has a value in the first "
                       "iteration only and no NextIteration",
                       source->name);
  return GRAPHFERRY_OK;
}

static graphferry_status update_sources(flow *f, graph_node *node) {
  for (size_t i = 0; i < node->inputs.count; i++) {
    graph_edge *edge = &node->inputs.items[i];
    if (flow_of(f, edge->node)->forward.node) *edge = flow_of(f, edge->node)->forward;
    TRY(check_source(f, node, *edge));
  }
  for (size_t i = 0; i < node->controls.count; i++) {
    graph_node **control = &node->controls.items[i];
    graph_edge forward = flow_of(f, *control)->forward;
    if (forward.node && is_final_value(f, forward))
      return flow_refuse(f, node, "it waits for '%s', which runs only as its loop ends",
                         (*control)->name);
    if (forward.node) *control = forward.node;
    TRY(check_source(f, node, output_of(*control, CONTROL_PORT)));
    if (node_is_switch(*control)) TRY(find_control_source(f, *control, control));
  }
  return GRAPHFERRY_OK;
}

/* All outputs of a Switch have its origin. Of any other node, only the first has. */
static graph_edge origin_of(const flow *f, graph_edge edge) {
  return edge.port && !node_is_switch(edge.node) ? edge : flow_of(f, edge.node)->origin;
}

/* A ref may change between two reads, so each read is a value of its own. */
static void pass_on(flow *f, graph_node *node) {
  graph_edge input = node->inputs.items[0];
  flow_node *record = flow_of(f, node);
  if (dtype_is_ref(edge_type(input).dtype) && !node_is_switch(node)) return;
  record->origin = origin_of(f, input);
  record->waits = node->controls.count || flow_of(f, input.node)->waits;
}

static void track_variable(flow *f, graph_node *node) {
  flow_node *record = flow_of(f, node);
  if (!node->output_count || !dtype_is_ref(node->outputs[0].dtype)) return;
  if (node->inputs.count)
    record->variable = flow_variable(f, node->inputs.items[0]);
  else if (!node->controls.count && node_attr(node, "shared_name"))
    record->variable = node;
}

/* For a loop in a branch, TensorFlow's gradient puts each stack through a Switch on the predicate
 * of that branch, which inside the loop always goes one way. */
static bool always_passes(const flow *f, const graph_node *switch_node) {
  graph_edge data = switch_node->inputs.items[0], asked = switch_node->inputs.items[1];
  if (switch_node->kind != NODE_SWITCH || data.node->kind != NODE_ENTER ||
      edge_type(data).dtype != DT(RESOURCE))
    return false;
  while (asked.node->kind == NODE_ENTER) {
    const scope *outside = flow_of(f, asked.node)->frame->outside;
    asked = asked.node->inputs.items[0];
    for (; outside->cond; outside = outside->parent)
      if (edge_equal(outside->cond->predicate, origin_of(f, asked)))
        return flow_of(f, switch_node)->ports_read == 1U << outside->branch;
  }
  return false;
}

static graphferry_status visit_switch(flow *f, graph_node *switch_node) {
  flow_node *record = flow_of(f, switch_node);
  if (always_passes(f, switch_node)) {
    record->forward = output_of(switch_node, 0);
    TRY(flow_make_pass_through(f, switch_node, switch_node->inputs.items[0]));
    return flow_place(f, switch_node);
  }
  graph_edge asked = switch_node->inputs.items[1], predicate = origin_of(f, asked);
  if (predicate.node->kind != NODE_LOOP_COND && flow_of(f, asked.node)->waits) {
    graph_node *source = asked.node;
    if (node_is_switch(source)) TRY(flow_add_pass_through(f, switch_node->name, asked, &source));
    TRY_ALLOC(f->error, graph_add_control(f->graph, switch_node, source));
  }
  TRY(flow_place(f, switch_node));
  pass_on(f, switch_node);
  if (predicate.node->kind != NODE_LOOP_COND) {
    TRY(bundle_controls(f, switch_node));
    return scope_branch(f, record->scope, predicate, (uint32_t)switch_node->output_count,
                        switch_node->kind == NODE_SWITCH_N, &record->cond);
  }
  if (switch_node->kind == NODE_SWITCH && record->scope == &record->frame->header)
    return GRAPHFERRY_OK;
  return flow_refuse(f, switch_node, "it tests the LoopCond '%s', but not in every iteration",
                     predicate.node->name);
}

/* Two constant Enters of one value are one predicate. */
static graphferry_status visit_enter(flow *f, graph_node *enter) {
  flow_node *record = flow_of(f, enter);
  graph_edge input = enter->inputs.items[0];
  record->scope = &record->frame->header;
  const scope **outside = &record->frame->outside;
  if (!*outside || (*outside)->depth < scope_of(f, input)->depth) *outside = scope_of(f, input);
  if (!attr_as_bool(node_attr(enter, "is_constant"), false) || flow_variable(f, input))
    return GRAPHFERRY_OK;
  void **first = flow_memo(f, MEMO_INVARIANT, record->frame, origin_of(f, input));
  TRY_ALLOC(f->error, first);
  if (!*first) *first = enter;
  record->origin = output_of(*first, 0);
  return GRAPHFERRY_OK;
}

static graphferry_status visit_loop_merge(flow *f, graph_node *merge) {
  flow_node *record = flow_of(f, merge);
  graph_edge *inputs = merge->inputs.items;
  if (merge->inputs.count == 2 && inputs[0].node == record->next) {
    inputs[0] = inputs[1];
    inputs[1] = output_of(record->next, 0);
  }
  if (merge->inputs.count != 2 || merge->controls.count || inputs[0].node->kind != NODE_ENTER ||
      attr_as_bool(node_attr(inputs[0].node, "is_constant"), false) ||
      flow_of(f, record->next)->frame != record->frame)
    return flow_refuse(f, merge,
                       "a loop's Merge must read one Enter that is not constant, one "
                       "NextIteration of the same loop, and nothing else");
  if (index_is_read(f, merge)) return flow_refuse(f, merge, "the index of a loop's Merge is read");
  record->scope = &record->frame->header;
  track_variable(f, merge);
  return GRAPHFERRY_OK;
}

static graphferry_status visit_loop_cond(flow *f, graph_node *node) {
  frame *loop = flow_of(f, node)->frame;
  if (loop->condition)
    return flow_refuse(f, node, "the loop '%s' has another LoopCond, '%s'", loop->name,
                       loop->condition->name);
  loop->condition = node;
  TRY(flow_place(f, node));
  if (flow_of(f, node)->scope == &loop->header) return GRAPHFERRY_OK;
  return flow_refuse(f, node, "it does not have a value in every iteration");
}

/* A ControlTrigger runs even when its inputs are dead, so it lies outside their branches. */
static graphferry_status visit_trigger(flow *f, graph_node *node) {
  flow_node *record = flow_of(f, node);
  record->scope = &record->frame->header;
  for (size_t i = 0; i < node->controls.count; i++)
    if (flow_of(f, node->controls.items[i])->scope->in_body) record->scope = &record->frame->body;
  TRY(flow_lift_controls(f, node, record->scope));
  record->position = ++f->clock;
  return flow_make_pass_through(f, node, output_of(NULL, CONTROL_PORT));
}

/* An Identity of a Switch, such as the pivot of a tf.cond, or a small constant of a branch. */
static bool is_cheap(const graph_node *node) {
  if (is_identity(node) && !dtype_is_ref(edge_type(output_of((graph_node *)node, 0)).dtype))
    return !node->controls.count && node_is_switch(node->inputs.items[0].node);
  const TensorProto *value = attr_as_tensor(attr_find(node->attrs, "value"));
  return node_has_trait(node, TRAIT_CONSTANT) && value && node->controls.count == 1 &&
         protobuf_c_message_get_packed_size(&value->base) <= COPIED_CONSTANT_LIMIT;
}

static graphferry_status visit_plain(flow *f, graph_node *node) {
  flow_node *record = flow_of(f, node);
  TRY(flow_place(f, node));
  if (is_identity(node) && is_final_value(f, node->inputs.items[0])) {
    /* Optimizers put one before each Exit of a gradient. The While ends after all it waits for. */
    record->forward = node->inputs.items[0];
    return GRAPHFERRY_OK;
  }
  if (node_has_trait(node, TRAIT_PLACEHOLDER) && record->scope->cond && record->frame == &f->root) {
    /* A feed replaces the node, control edges and all. */
    node->controls.count = 0;
    record->scope = &f->root.header;
  }
  record->is_cheap = record->scope->cond && is_cheap(node);
  if (is_identity(node)) pass_on(f, node);
  return GRAPHFERRY_OK;
}

graphferry_status flow_visit(flow *f, graph_node *node) {
  flow_node *record = flow_of(f, node);
  if (node == record->frame->loop) return flow_close_loop(f, record->frame);
  if (record->forward.node) return GRAPHFERRY_OK;
  TRY(update_sources(f, node));
  if (node->kind == NODE_MERGE)
    return record->next ? visit_loop_merge(f, node) : flow_visit_merge(f, node);
  track_variable(f, node);
  switch (node->kind) {
  case NODE_SWITCH:
  case NODE_SWITCH_N: return visit_switch(f, node);
  case NODE_ENTER: return visit_enter(f, node);
  case NODE_LOOP_COND: return visit_loop_cond(f, node);
  case NODE_CONTROL_TRIGGER: return visit_trigger(f, node);
  default: return visit_plain(f, node);
  }
}
