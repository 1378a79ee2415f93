/* Finds the loop that each node is in, and which nodes of loops ever run. */
#include "graph/order.h"
#include "transforms/functionalize/state.h"

typedef VECTOR(frame *) frame_list;

static graphferry_status check_input_count(const flow *f, const graph_node *node) {
  size_t inputs = node->inputs.count, wanted = 1;
  switch (node->kind) {
  case NODE_SWITCH:
  case NODE_SWITCH_N:
    if (node->outputs_unknown || !node->output_count)
      return flow_refuse(f, node, "it has no known outputs");
    wanted = 2;
    break;
  case NODE_MERGE: wanted = inputs ? inputs : 1; break;
  case NODE_ENTER:
  case NODE_EXIT:
  case NODE_NEXT_ITERATION:
  case NODE_LOOP_COND: break;
  default: return GRAPHFERRY_OK;
  }
  if (inputs != wanted) return flow_refuse(f, node, "it has %zu inputs, not %zu", inputs, wanted);
  return GRAPHFERRY_OK;
}

/* Requires that `source` be in the same frame as the input `*first`, or makes it that input. */
static graphferry_status meet_input(const flow *f, const graph_node *node, const graph_node *source,
                                    const graph_node **first) {
  if (source->kind == NODE_NEXT_ITERATION)
    return flow_refuse(f, node, "it depends on the NextIteration '%s', which only a Merge may read",
                       source->name);
  if (!*first) *first = source;
  if (flow_of(f, *first)->frame == flow_of(f, source)->frame) return GRAPHFERRY_OK;
  return flow_refuse(f, node, "its inputs '%s' and '%s' are in different loop frames",
                     (*first)->name, source->name);
}

static graphferry_status frame_of_inputs(flow *f, graph_node *node, frame **out) {
  const graph_node *first = NULL;
  for (size_t i = 0; i < node->inputs.count; i++) {
    graph_node *source = node->inputs.items[i].node;
    if (node->kind == NODE_MERGE && source->kind == NODE_NEXT_ITERATION)
      flow_of(f, node)->next = source;
    else
      TRY(meet_input(f, node, source, &first));
  }
  for (size_t i = 0; i < node->controls.count; i++)
    TRY(meet_input(f, node, node->controls.items[i], &first));
  *out = first ? flow_of(f, first)->frame : &f->root;
  return GRAPHFERRY_OK;
}

static graphferry_status enter_frame(flow *f, const graph_node *enter, frame_list *frames,
                                     frame **current) {
  span name = attr_as_string(node_attr(enter, "frame_name"));
  void **slot = string_map_slot(f->scratch, &(*current)->children, name.data ? name : span_of(""));
  TRY_ALLOC(f->error, slot);
  if (!*slot) {
    frame *inner = *slot = ARENA_NEW(f->scratch, frame);
    TRY_ALLOC(f->error, inner && VECTOR_PUSH(f->scratch, frames, inner) &&
                            (inner->name = arena_text(f->scratch, name)));
    inner->parent = *current;
    frame_init(inner);
  }
  *current = *slot;
  return GRAPHFERRY_OK;
}

/* A loop's members include its Enters and its Exits. */
static graphferry_status assign_frame(flow *f, graph_node *node, frame_list *frames) {
  frame *current;
  TRY(check_input_count(f, node));
  TRY(frame_of_inputs(f, node, &current));
  if (node->kind == NODE_ENTER) TRY(enter_frame(f, node, frames, &current));
  bool needs_loop = node->kind == NODE_EXIT || node->kind == NODE_LOOP_COND ||
                    node->kind == NODE_NEXT_ITERATION || flow_of(f, node)->next;
  if (!current->parent && needs_loop) return flow_refuse(f, node, "no Enter leads to it");
  if (current->parent) TRY_ALLOC(f->error, VECTOR_PUSH(f->scratch, &current->members, node));
  if (node->kind == NODE_EXIT) {
    current->has_exit = true;
    current = current->parent;
  }
  flow_of(f, node)->frame = current;
  return GRAPHFERRY_OK;
}

/* A Session runs only what a fetch needs, and nothing in a loop can be fetched; a function also
 * runs whatever has effects. A loop without an Exit has no other purpose than its members. */
static bool is_wanted(const flow *f, const flow_node *record) {
  const frame *in = record->frame;
  if (!in->parent || record->needed) return true;
  bool keeps_going =
      record->node->kind == NODE_NEXT_ITERATION || record->node->kind == NODE_LOOP_COND;
  if (!in->has_exit && !in->parent->parent) return keeps_going || record->has_effects;
  return (f->options.keeps_dead_nodes && keeps_going) || (f->function->name && record->has_effects);
}

static graphferry_status mark_needed(flow *f, const frame_list *frames) {
  bool *marked = ARENA_ARRAY(f->scratch, bool, f->nodes.count);
  TRY_ALLOC(f->error, marked);
  for (size_t i = 0; i < f->function->control_results.count; i++) {
    flow_node *target = flow_of(f, f->function->control_results.items[i].node);
    target->needed = true;
    target->has_effects |= target->node->kind == NODE_OP;
  }
  for (size_t id = 0; id < f->nodes.count; id++) marked[id] = is_wanted(f, f->nodes.items[id]);
  TRY_ALLOC(f->error, graph_mark_dependencies(f->scratch, f->function, marked));
  for (size_t id = 0; id < f->nodes.count; id++) f->nodes.items[id]->needed = marked[id];
  for (size_t i = 0; i < frames->count; i++) {
    node_list *members = &frames->items[i]->members;
    size_t kept = 0;
    for (size_t j = 0; j < members->count; j++)
      if (marked[members->items[j]->id]) members->items[kept++] = members->items[j];
    members->count = kept;
  }
  return GRAPHFERRY_OK;
}

/* Adds the While. Until the loop is closed, its control edges only serve to order it. */
static graphferry_status add_loop_node(flow *f, frame *self) {
  graph_node *loop = self->loop = graph_add_node(f->graph, f->function, "", "While");
  TRY_ALLOC(f->error, loop && flow_track(f, loop));
  loop->kind = NODE_WHILE;
  flow_of(f, loop)->frame = self;
  flow_of(f, loop)->needed = true;
  if (self->parent->loop)
    TRY_ALLOC(f->error, graph_add_control(f->graph, self->parent->loop, loop));
  for (size_t i = 0; i < self->members.count; i++) {
    graph_node *member = self->members.items[i];
    if (member->kind == NODE_EXIT) {
      TRY_ALLOC(f->error, graph_add_control(f->graph, loop, member->inputs.items[0].node) &&
                              graph_add_control(f->graph, member, loop));
    } else if (member->kind != NODE_NEXT_ITERATION) {
      TRY_ALLOC(f->error, graph_add_control(f->graph, loop, member));
    } else {
      /* Sorting ignores edges from a NextIteration, but not those into one. */
      TRY_ALLOC(f->error, graph_add_control(f->graph, loop, member->inputs.items[0].node));
      for (size_t j = 0; j < member->controls.count; j++)
        TRY_ALLOC(f->error, graph_add_control(f->graph, loop, member->controls.items[j]));
    }
  }
  return GRAPHFERRY_OK;
}

static graphferry_status assign_frames(flow *f, node_list *order, frame_list *frames) {
  frames->count = 0;
  f->root.children = (string_map){0};
  TRY_ALLOC(f->error, graph_sort(f->scratch, f->function, order, NULL));
  for (size_t i = 0; i < order->count; i++) TRY(assign_frame(f, order->items[i], frames));
  return GRAPHFERRY_OK;
}

graphferry_status flow_find_frames(flow *f, node_list *order) {
  frame_list frames = {0};
  bool has_split = false;
  do {
    TRY(assign_frames(f, order, &frames));
    if (frames.count && f->options.for_session && !f->function->name)
      TRY(flow_separate_loop_writes(f, &has_split));
  } while (has_split);
  if (!frames.count) {
    for (size_t id = 0; id < f->nodes.count; id++) f->nodes.items[id]->needed = true;
    return GRAPHFERRY_OK;
  }
  TRY(mark_needed(f, &frames));
  for (size_t i = 0; i < frames.count; i++)
    if (frames.items[i]->members.count) TRY(add_loop_node(f, frames.items[i]));
  const graph_node *in_cycle;
  TRY_ALLOC(f->error, graph_sort(f->scratch, f->function, order, &in_cycle));
  if (!in_cycle) return GRAPHFERRY_OK;
  if (!*in_cycle->name) in_cycle = flow_of(f, in_cycle)->frame->members.items[0];
  return flow_refuse(f, in_cycle, "it is on a path from the Exit of a loop back into that loop");
}
