/* Visits each node once its inputs have their scopes. */
#include "graph/resolve.h"
#include "transforms/functionalize/state.h"

/* A constant of more bytes is passed between functions, not copied. */
enum { COPIED_CONSTANT_LIMIT = 256 };

/* Each If that a Switch serves waits for all its controls, so more than these go behind a NoOp. */
enum { COPIED_CONTROLS_LIMIT = 8 };

static bool is_loop_switch(const flow *f, const graph_node *node) {
  return node->kind == NODE_SWITCH && !flow_of(f, node)->choice;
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

/* A NoOp beside `gate`, for all that its readers wait for. */
static graph_node *add_companion(flow *f, const graph_node *gate) {
  graph_node *node = flow_add_node(f, gate->name, "NoOp", flow_of(f, gate)->scope);
  if (!node) return NULL;
  for (size_t i = 0; i < gate->controls.count; i++)
    if (!graph_add_control(f->graph, node, gate->controls.items[i])) return NULL;
  flow_of(f, node)->effects = flow_of(f, gate)->effects;
  flow_of(f, node)->forks = flow_of(f, gate)->forks;
  return node;
}

static graphferry_status bundle_controls(flow *f, graph_node *gate) {
  if (gate->controls.count <= COPIED_CONTROLS_LIMIT) return GRAPHFERRY_OK;
  graph_node *bundle = add_companion(f, gate);
  TRY_ALLOC(f->error, bundle);
  size_t position = 0; /* As early as it can be, so that it keeps no Merge from joining an If. */
  for (size_t i = 0; i < gate->controls.count; i++) {
    const flow_node *holder = flow_of(f, flow_holder(f, gate->controls.items[i], NULL));
    if (position < holder->position) position = holder->position;
  }
  flow_of(f, bundle)->position = position;
  gate->controls.items[0] = bundle;
  gate->controls.count = 1;
  return GRAPHFERRY_OK;
}

/* A control edge from a Switch fires whichever way the Switch goes. */
static graphferry_status find_stand_in(flow *f, graph_node *gate, graph_node **out) {
  flow_node *record = flow_of(f, gate);
  if (!record->stand_in) {
    graph_node *node = record->stand_in = add_companion(f, gate);
    TRY_ALLOC(f->error, node);
    const graph_edge sources[] = {gate->inputs.items[0], gate->inputs.items[1]};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
      graph_node *source = sources[i].node;
      if (is_switch(source)) TRY(flow_add_relay(f, gate->name, sources[i], &source));
      TRY_ALLOC(f->error, graph_add_control(f->graph, node, source));
    }
    flow_of(f, node)->position = ++f->clock;
  }
  *out = record->stand_in;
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
    if (is_switch(*control)) TRY(find_stand_in(f, *control, control));
  }
  return GRAPHFERRY_OK;
}

/* A Switch has one origin for all its outputs; other nodes pass on through the first only. */
static graph_edge origin_of(const flow *f, graph_edge edge) {
  return edge.port && !is_switch(edge.node) ? edge : flow_of(f, edge.node)->origin;
}

/* A ref may change between two reads, so each read is a value of its own. */
static void pass_on(flow *f, graph_node *node) {
  graph_edge input = node->inputs.items[0];
  flow_node *record = flow_of(f, node);
  if (dtype_is_ref(edge_type(input).dtype) && !is_switch(node)) return;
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

/* The gradient of a loop in a branch guards each stack by that branch's predicate once more. */
static bool is_always_open(const flow *f, const graph_node *gate) {
  graph_edge data = gate->inputs.items[0], asked = gate->inputs.items[1];
  if (gate->kind != NODE_SWITCH || data.node->kind != NODE_ENTER ||
      edge_type(data).dtype != DT(RESOURCE))
    return false;
  while (asked.node->kind == NODE_ENTER) {
    const scope *outside = flow_of(f, asked.node)->frame->outside;
    asked = asked.node->inputs.items[0];
    for (; outside->choice; outside = outside->parent)
      if (edge_equal(outside->choice->predicate, origin_of(f, asked)))
        return flow_of(f, gate)->ports_read == 1U << outside->branch;
  }
  return false;
}

static graphferry_status visit_switch(flow *f, graph_node *gate) {
  flow_node *record = flow_of(f, gate);
  if (is_always_open(f, gate)) {
    record->forward = output_of(gate, 0);
    TRY(flow_make_relay(f, gate, gate->inputs.items[0]));
    return flow_place(f, gate);
  }
  graph_edge asked = gate->inputs.items[1], predicate = origin_of(f, asked);
  if (predicate.node->kind != NODE_LOOP_COND && flow_of(f, asked.node)->waits) {
    graph_node *source = asked.node;
    if (is_switch(source)) TRY(flow_add_relay(f, gate->name, asked, &source));
    TRY_ALLOC(f->error, graph_add_control(f->graph, gate, source));
  }
  TRY(flow_place(f, gate));
  pass_on(f, gate);
  if (predicate.node->kind != NODE_LOOP_COND) {
    TRY(bundle_controls(f, gate));
    return scope_branch(f, record->scope, predicate, (uint32_t)gate->output_count,
                        gate->kind == NODE_SWITCH_N, &record->choice);
  }
  if (gate->kind == NODE_SWITCH && record->scope == &record->frame->header) return GRAPHFERRY_OK;
  return flow_refuse(f, gate, "it tests the LoopCond '%s', but not in every iteration",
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

/* It fires even when its inputs have no value, and so takes them out of their branches. */
static graphferry_status visit_trigger(flow *f, graph_node *node) {
  flow_node *record = flow_of(f, node);
  record->scope = &record->frame->header;
  for (size_t i = 0; i < node->controls.count; i++)
    if (flow_of(f, node->controls.items[i])->scope->in_body) record->scope = &record->frame->body;
  TRY(flow_lift_controls(f, node, record->scope));
  record->position = ++f->clock;
  return flow_make_relay(f, node, output_of(NULL, CONTROL_PORT));
}

/* The pivots and small constants of a branch. */
static bool is_cheap(const graph_node *node) {
  if (is_identity(node) && !dtype_is_ref(edge_type(output_of((graph_node *)node, 0)).dtype))
    return !node->controls.count && is_switch(node->inputs.items[0].node);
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
  if (node_has_trait(node, TRAIT_PLACEHOLDER) && record->scope->choice &&
      record->frame == &f->root) {
    /* A feed replaces the node, control edges and all. */
    node->controls.count = 0;
    record->scope = &f->root.header;
  }
  record->floats = record->scope->choice && is_cheap(node);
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
