/* Turns a frame whose members have all been visited into a While. */
#include <stdlib.h>

#include "transforms/functionalize/state.h"

enum { BODY, CONDITION };

/* A value that the While carries. One that never changes has no Merge. */
typedef struct carried {
  graph_node *enter, *merge;
  bool is_resource;
} carried;

typedef VECTOR(carried) carried_list;

/* TensorFlow's order. */
static int compare_carried(const void *left, const void *right) {
  const carried *a = left, *b = right;
  if (a->is_resource != b->is_resource) return a->is_resource - b->is_resource;
  int order = strcmp(a->enter->name, b->enter->name);
  return order || !a->merge || !b->merge ? order : strcmp(a->merge->name, b->merge->name);
}

/* A loop's Merges and constant Enters become arguments, except those that carry a ref variable. */
static bool is_loop_variable(const flow *f, const graph_node *node) {
  return node->kind == NODE_ENTER ? attr_as_bool(node_attr(node, "is_constant"), false)
                                  : flow_of(f, node)->next != NULL;
}

static graphferry_status list_carried(flow *f, const frame *loop, carried_list *out) {
  for (size_t i = 0; i < loop->members.count; i++) {
    graph_node *node = loop->members.items[i];
    if (!is_loop_variable(f, node) || flow_of(f, node)->variable) continue;
    carried value = {.enter = node,
                     .is_resource = flow_dtype(f, output_of(node, 0)) == DT(RESOURCE)};
    if (node->kind == NODE_MERGE) {
      value.enter = node->inputs.items[0].node;
      value.merge = node;
    }
    TRY_ALLOC(f->error, VECTOR_PUSH(f->scratch, out, value));
  }
  VECTOR_SORT(out, compare_carried);
  return GRAPHFERRY_OK;
}

static graphferry_status add_arguments(flow *f, construct *self, const carried_list *values) {
  for (size_t i = 0; i < values->count; i++) {
    const carried *value = &values->items[i];
    graph_edge initial = value->enter->inputs.items[0];
    value_type type = {.dtype = dtype_base(flow_dtype(f, output_of(value->enter, 0)))};
    if (type.dtype == DT(INVALID)) return flow_refuse(f, value->enter, "it has no type T");
    TRY_ALLOC(f->error, graph_add_input(f->graph, self->node, initial) &&
                            VECTOR_PUSH(f->scratch, &self->results, type));
    for (region *part = self->regions; part < self->regions + self->count; part++) {
      graph_node *argument;
      TRY(region_add_argument(f, part, type.dtype, &argument));
      TRY_ALLOC(f->error, pointer_map_put(f->scratch, &part->copies,
                                          value->merge ? value->merge : value->enter, argument));
    }
  }
  return GRAPHFERRY_OK;
}

/* Moves the node into the region. The body gets copies of what it reads from the header, where
 * the condition may need the same nodes. */
static graphferry_status take_node(flow *f, region *self, graph_node **node) {
  flow_node *record = flow_of(f, *node);
  if (record->moved_to == self) return GRAPHFERRY_OK;
  graph_node *copy = pointer_map_get(&self->copies, *node);
  if (copy) {
    *node = copy;
    return GRAPHFERRY_OK;
  }
  if (record->scope == self->scope)
    record->moved_to = self;
  else if (record->has_effects)
    return flow_refuse(f, *node,
                       "it has side effects and runs with its loop's condition, but the "
                       "loop's body reads its value");
  else
    TRY_ALLOC(f->error, *node = flow_copy_node(f, *node, self));
  TRY_ALLOC(f->error, VECTOR_PUSH(f->scratch, &f->pending, *node));
  return GRAPHFERRY_OK;
}

static graphferry_status map_control(flow *f, region *self, graph_node **node) {
  *node = flow_enclosing_node(f, *node, self);
  /* The arguments are there from the start, and the condition has run before the body. */
  if (is_loop_variable(f, *node) || flow_of(f, *node)->scope != self->scope) {
    *node = NULL;
    return GRAPHFERRY_OK;
  }
  return take_node(f, self, node);
}

static graphferry_status map_into_loop(flow *f, region *self, graph_node *reader,
                                       graph_edge *edge) {
  if (edge->port == CONTROL_PORT) return map_control(f, self, &edge->node);
  graph_node *variable = flow_variable(f, *edge);
  while (node_is_switch(edge->node)) *edge = edge->node->inputs.items[0];
  if (!variable) variable = flow_variable(f, *edge);
  if (variable) {
    graph_node *updater = edge->node == variable ? NULL : edge->node;
    if (updater) TRY(map_control(f, self, &updater));
    if (updater == edge->node) return GRAPHFERRY_OK;
    if (updater && reader) TRY_ALLOC(f->error, graph_add_control(f->graph, reader, updater));
    if (updater && !reader) TRY(region_add_result(f, self, output_of(updater, CONTROL_PORT)));
    return region_variable(f, self, variable, edge);
  }
  TRY(flow_reach(f, edge, self));
  flow_of(f, edge->node)->seen = f->search;
  return take_node(f, self, &edge->node);
}

/* Makes `value` a result, and moves in all that it needs. */
static graphferry_status produce(flow *f, region *self, graph_edge value) {
  TRY(map_into_loop(f, self, NULL, &value));
  if (value.node) TRY(region_add_result(f, self, value));
  while (f->pending.count) {
    graph_node *node = f->pending.items[--f->pending.count];
    if (node->kind == NODE_LOOP_COND) TRY(flow_make_pass_through(f, node, node->inputs.items[0]));
    TRY(region_rewire(f, self, node, map_into_loop));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status produce_controls(flow *f, region *self, const graph_node *node) {
  for (size_t i = 0; i < node->controls.count; i++)
    TRY(produce(f, self, output_of(node->controls.items[i], CONTROL_PORT)));
  return GRAPHFERRY_OK;
}

static graphferry_status produce_effects(flow *f, region *self, const node_list *effects) {
  for (size_t i = effects->count; i-- > 0;) {
    const flow_node *enclosing = flow_of(f, flow_enclosing_node(f, effects->items[i], self));
    if (!enclosing->moved_to && enclosing->scope == self->scope)
      TRY(produce(f, self, output_of(enclosing->node, CONTROL_PORT)));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status check_next_iteration(flow *f, frame *loop, const graph_node *merge) {
  graph_node *next = flow_of(f, merge)->next;
  const scope *where = flow_of(f, next)->scope;
  if (where->cond)
    return flow_refuse(f, next, "it has a value only %s, so the loop '%s' could lose a variable",
                       scope_text(f, where), loop->name);
  const graph_node *variable = flow_of(f, merge)->variable;
  if (variable && variable != flow_of(f, next)->variable)
    return flow_refuse(f, merge, "it refers to the variable '%s' at first, and to another later",
                       variable->name);
  return GRAPHFERRY_OK;
}

/* Visits the NextIterations, and takes each effect out of any branch that it is still in. */
static graphferry_status prepare_members(flow *f, frame *loop, node_list *effects) {
  for (size_t i = 0; i < loop->members.count; i++) {
    graph_node *node = loop->members.items[i];
    if (node->kind == NODE_NEXT_ITERATION) TRY(flow_visit(f, node));
  }
  for (size_t i = 0; i < loop->members.count; i++) {
    graph_node *node = loop->members.items[i];
    if (flow_of(f, node)->next) TRY(check_next_iteration(f, loop, node));
    if (!flow_of(f, node)->has_effects) continue;
    graph_edge effect = output_of(node, CONTROL_PORT);
    TRY(branches_lift(f, &effect, &loop->body));
    TRY_ALLOC(f->error, VECTOR_PUSH(f->scratch, effects, effect.node));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status fill_body(flow *f, frame *loop, region *body, const carried_list *values) {
  for (size_t i = 0; i < values->count; i++) {
    const carried *value = &values->items[i];
    TRY(produce(f, body,
                value->merge ? flow_of(f, value->merge)->next->inputs.items[0]
                             : output_of(value->enter, 0)));
  }
  for (size_t i = 0; i < loop->members.count; i++) {
    const graph_node *node = loop->members.items[i];
    if (node->kind == NODE_NEXT_ITERATION) TRY(produce_controls(f, body, node));
  }
  return GRAPHFERRY_OK;
}

/* A While needs all its inputs, so an Enter may be dead only when the loop's condition is too. */
static graphferry_status place_loop(flow *f, frame *loop) {
  graph_node *node = loop->loop;
  construct *self = flow_of(f, node)->construct;
  size_t tested = f->search;
  scope *runs = &loop->parent->header;
  for (size_t i = 0; i < loop->members.count; i++) {
    const graph_node *member = loop->members.items[i];
    const graph_node *enter = flow_of(f, member)->next ? member->inputs.items[0].node : member;
    if (enter->kind != NODE_ENTER) continue;
    graph_edge initial = enter->inputs.items[0];
    graph_node *updater = flow_variable(f, initial) ? initial.node : NULL;
    if (updater && node_is_switch(updater))
      TRY(flow_add_pass_through(f, enter->name, initial, &updater));
    if (updater) TRY(construct_wait_for(f, self, updater));
    bool decides = flow_of(f, member)->seen == tested || flow_of(f, member)->variable;
    if (decides) TRY(scope_join(f, &runs, scope_of(f, initial)));
    for (size_t j = 0; j < enter->controls.count; j++) {
      TRY(construct_wait_for(f, self, enter->controls.items[j]));
      if (decides) TRY(scope_join(f, &runs, flow_of(f, enter->controls.items[j])->scope));
    }
  }
  flow_of(f, node)->frame = loop->parent;
  flow_of(f, node)->is_shared = true;
  TRY(flow_place(f, node));
  const scope *where = flow_of(f, node)->scope;
  if (where->cond && where->depth > runs->depth + (where->in_body && !runs->in_body))
    return flow_refuse(f, loop->condition,
                       "its loop runs %s, but one of its Enters has a value "
                       "only %s",
                       scope_text(f, runs), scope_text(f, where));
  return GRAPHFERRY_OK;
}

static graphferry_status replace_exit(flow *f, construct *self, graph_node *exit) {
  graph_edge input = exit->inputs.items[0];
  if (flow_of(f, input.node)->forward.node) input = flow_of(f, input.node)->forward;
  graph_node *source =
      input.node->kind == NODE_SWITCH && !flow_of(f, input.node)->cond && !input.port
          ? input.node->inputs.items[0].node
          : NULL;
  if (!source || !is_loop_variable(f, source))
    return flow_refuse(f, exit,
                       "it does not read the false output of a Switch that a loop "
                       "variable and the LoopCond feed");
  graph_node *variable = flow_of(f, source)->variable;
  const graph_node *argument = pointer_map_get(&self->regions[BODY].copies, source);
  graph_edge value =
      variable ? output_of(variable, 0) : output_of(self->node, (uint32_t)argument->id);
  exit->controls.count = 0;
  if (variable) TRY_ALLOC(f->error, graph_add_control(f->graph, exit, self->node));
  if (f->options.ignores_fetches && !variable) flow_of(f, exit)->forward = value;
  return flow_make_pass_through(f, exit, value);
}

static graphferry_status name_loop(flow *f, frame *loop) {
  const char *name = loop->condition->name, *slash = strrchr(name, '/');
  if (!f->options.name_function) {
    int length = slash ? (int)(slash + 1 - name) : 0;
    name = name_pool_take(&f->node_names, arena_format(f->scratch, "%.*sWhile", length, name));
  }
  graph_node *node = loop->loop;
  TRY_ALLOC(f->error, name && (node->name = arena_text(f->graph->memory, span_of(name))));
  node->controls.count = 0;
  node->position = loop->condition->position;
  const AttrValue *parallel = attr_find(loop->members.items[0]->attrs, "parallel_iterations");
  if (parallel)
    TRY_ALLOC(f->error, attr_set(f->graph->memory, &node->attrs, "parallel_iterations", parallel));
  return flow_inherit_cluster(f, node, loop->condition);
}

graphferry_status flow_close_loop(flow *f, frame *loop) {
  if (!loop->condition)
    return flow_refuse(f, loop->members.items[0], "the loop '%s' has no LoopCond", loop->name);
  node_list effects = {0};
  carried_list values = {0};
  construct *self;
  TRY(prepare_members(f, loop, &effects));
  TRY(name_loop(f, loop));
  TRY(construct_create(f, loop->loop, NULL, loop->condition->name, &self));
  region *body = &self->regions[BODY], *condition = &self->regions[CONDITION];
  body->scope = &loop->body;
  condition->scope = &loop->header;
  TRY(list_carried(f, loop, &values));
  TRY(add_arguments(f, self, &values));
  TRY(fill_body(f, loop, body, &values));
  TRY(produce_effects(f, body, &effects));
  f->search++;
  TRY(produce(f, condition, loop->condition->inputs.items[0]));
  TRY(produce_controls(f, condition, loop->condition));
  TRY(produce_effects(f, condition, &effects));
  TRY(place_loop(f, loop));
  if (loop->parent->loop && flow_of(f, loop->loop)->has_effects)
    TRY_ALLOC(f->error, VECTOR_PUSH(f->scratch, &loop->parent->members, loop->loop));
  for (size_t i = 0; i < loop->members.count; i++)
    if (loop->members.items[i]->kind == NODE_EXIT)
      TRY(replace_exit(f, self, loop->members.items[i]));
  return GRAPHFERRY_OK;
}
