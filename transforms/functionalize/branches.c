/* Moves the nodes of branches into the functions of an If or Case. */
#include <stdlib.h>

#include "transforms/functionalize/state.h"

/* What moving some values into the conditional's latest If would take. */
typedef struct move_plan {
  size_t last_input; /* The latest position among the nodes that stay outside. */
  bool shares;       /* It needs a node that is in that If already. */
  bool has_effects;
  bool is_split;             /* That If was just made for another shared node of these values. */
  const effect_set *effects; /* Those of all the values. */
} move_plan;

static bool is_port_of(const flow *f, graph_edge edge, const scope *branch) {
  return node_is_switch(edge.node) && scope_of(f, edge) == branch;
}

static void note_input(const flow *f, move_plan *found, graph_node *node) {
  size_t position = flow_of(f, flow_enclosing_node(f, node, NULL))->position;
  if (found->last_input < position) found->last_input = position;
}

/* Adds the source of `edge` to the nodes to move, if it belongs to the branch and has not moved
 * yet. */
static bool follow(flow *f, graph_edge edge, const scope *branch, const region *latest,
                   move_plan *found) {
  if (is_port_of(f, edge, branch)) {
    note_input(f, found, edge.node->inputs.items[0].node);
    for (size_t i = 0; i < edge.node->controls.count; i++)
      note_input(f, found, edge.node->controls.items[i]);
    return true;
  }
  flow_node *source = flow_of(f, flow_enclosing_node(f, edge.node, latest));
  if (source->moved_to) {
    found->shares = true;
  } else if (source->scope != branch || node_is_switch(source->node)) {
    note_input(f, found, source->node);
  } else if (source->seen != f->search) {
    source->seen = f->search;
    found->has_effects |= source->has_effects;
    return VECTOR_PUSH(f->scratch, &f->moving, source->node);
  }
  return true;
}

static bool gather(flow *f, graph_edge value, const scope *branch, const region *latest,
                   move_plan *found) {
  size_t next = f->moving.count;
  if (!follow(f, value, branch, latest, found)) return false;
  for (; next < f->moving.count; next++) {
    const graph_node *node = f->moving.items[next];
    for (size_t i = 0; i < node->inputs.count; i++)
      if (!follow(f, node->inputs.items[i], branch, latest, found)) return false;
    for (size_t i = 0; i < node->controls.count; i++)
      if (!follow(f, output_of(node->controls.items[i], CONTROL_PORT), branch, latest, found))
        return false;
  }
  return true;
}

/* Adding to an If makes no cycle if all the new inputs come before it. But an If runs all its
 * nodes, so where a Session could fetch one Merge alone, we add no unrelated work and no side
 * effects. */
static bool may_join(const flow *f, const construct *latest, const move_plan *found) {
  const flow_node *record = flow_of(f, latest->node);
  if (found->last_input >= record->position) return false;
  if (!flow_is_fetched_alone(f, latest->cond->parent)) return true;
  return found->effects == record->effects &&
         (found->is_split || (found->shares && !found->has_effects));
}

static graphferry_status pass_as_argument(flow *f, region *self, graph_edge *edge) {
  construct *owner = self->owner;
  void **slot = flow_memo(f, MEMO_ARGUMENT, owner, *edge);
  TRY_ALLOC(f->error, slot);
  if (!*slot) {
    *slot = map_value_of_index(self->function->arguments.count);
    DataType dtype = flow_dtype(f, *edge);
    if (dtype == DT(INVALID))
      return flow_refuse(f, edge->node,
                         "the type of its output %u is unknown; define its op "
                         "with `op_files`",
                         edge->port);
    TRY_ALLOC(f->error, graph_add_input(f->graph, owner->node, *edge));
    graph_node *argument;
    for (size_t i = 0; i < owner->count; i++)
      TRY(region_add_argument(f, &owner->regions[i], dtype, &argument));
  }
  *edge = output_of(self->function->arguments.items[map_index_of_value(*slot)], 0);
  return GRAPHFERRY_OK;
}

static graphferry_status pass_through_switch(flow *f, region *self, graph_edge *edge) {
  const graph_node *switch_node = edge->node;
  for (size_t i = 0; i < switch_node->controls.count; i++)
    TRY(construct_wait_for(f, self->owner, switch_node->controls.items[i]));
  *edge = switch_node->inputs.items[0];
  return GRAPHFERRY_OK;
}

/* Maps an edge into the branch's function. Control edges from outside move to the If. */
static graphferry_status map_into_branch(flow *f, region *self, graph_node *reader,
                                         graph_edge *edge) {
  graph_node *variable = flow_variable(f, *edge);
  graph_node *copy = pointer_map_get(&self->copies, edge->node);
  if (copy) {
    edge->node = copy;
    return GRAPHFERRY_OK;
  }
  if (flow_of(f, edge->node)->moved_to == self) return GRAPHFERRY_OK;
  if (is_port_of(f, *edge, self->scope)) TRY(pass_through_switch(f, self, edge));
  if (variable) {
    while (flow_of(f, edge->node)->cond) TRY(pass_through_switch(f, self, edge));
    graph_node *updater = flow_enclosing_node(f, edge->node, self);
    if (flow_of(f, updater)->moved_to != self) {
      if (updater != variable) TRY(construct_wait_for(f, self->owner, updater));
    } else if (reader) {
      TRY_ALLOC(f->error, graph_add_control(f->graph, reader, updater));
    } else {
      TRY(region_add_result(f, self, output_of(updater, CONTROL_PORT)));
    }
    return region_variable(f, self, variable, edge);
  }
  TRY(flow_reach(f, edge, self));
  if (flow_of(f, edge->node)->moved_to == self) return GRAPHFERRY_OK;
  if (edge->port != CONTROL_PORT) return pass_as_argument(f, self, edge);
  TRY(construct_wait_for(f, self->owner, edge->node));
  edge->node = NULL;
  return GRAPHFERRY_OK;
}

static graphferry_status move_nodes(flow *f, construct *self) {
  size_t moved = 0;
  for (size_t i = 0; i < f->moving.count; i++) {
    graph_node *node = f->moving.items[i];
    region *target = &self->regions[flow_of(f, node)->scope->branch];
    if (flow_of(f, node)->is_cheap) {
      if (pointer_map_get(&target->copies, node)) continue;
      TRY_ALLOC(f->error, node = flow_copy_node(f, node, target));
    } else {
      flow_of(f, self->node)->is_shared |= flow_of(f, node)->is_shared;
    }
    flow_of(f, node)->moved_to = target;
    f->moving.items[moved++] = node;
  }
  for (size_t i = 0; i < moved; i++)
    TRY(region_rewire(f, flow_of(f, f->moving.items[i])->moved_to, f->moving.items[i],
                      map_into_branch));
  return GRAPHFERRY_OK;
}

static graphferry_status add_construct(flow *f, conditional *cond, const char *name) {
  graph_node *node =
      flow_add_node(f, arena_format(f->scratch, "%s_%s", name, cond->indexed ? "case" : "if"),
                    cond->indexed ? "Case" : "If", cond->parent);
  TRY_ALLOC(f->error, node && graph_add_input(f->graph, node, cond->predicate));
  TRY(flow_inherit_cluster(f, node, cond->predicate.node));
  return construct_create(f, node, cond, name, &cond->latest);
}

static graphferry_status return_values(flow *f, construct *self, const graph_edge *values,
                                       graph_edge *out) {
  const graph_edge *model = values;
  while (!model->node) model++;
  bool is_data = model->port != CONTROL_PORT;
  value_type type = {.dtype = is_data ? dtype_base(flow_dtype(f, *model)) : DT(INVALID)};
  /* All are mapped first, since mapping one may itself add a result. A branch without a value
   * still takes room in `mapped`, so it counts towards the limit on growth. */
  graph_edge *mapped = ARENA_ARRAY(f->scratch, graph_edge, self->count);
  TRY_ALLOC(f->error, mapped);
  for (size_t i = 0; i < self->count; i++) {
    mapped[i] = values[i];
    TRY(values[i].node ? map_into_branch(f, &self->regions[i], NULL, &mapped[i])
                       : flow_count_growth(f, self));
  }
  for (size_t i = 0; i < self->count; i++) {
    if (mapped[i].node)
      TRY(region_add_result(f, &self->regions[i], mapped[i]));
    else if (is_data)
      TRY(region_add_dummy_result(f, &self->regions[i], type.dtype));
  }
  *out = output_of(self->node, is_data ? (uint32_t)self->results.count : CONTROL_PORT);
  TRY_ALLOC(f->error, !is_data || VECTOR_PUSH(f->scratch, &self->results, type));
  return GRAPHFERRY_OK;
}

static graphferry_status plan_move(flow *f, const conditional *cond, const graph_edge *values,
                                   const construct *latest, move_plan *found) {
  f->search++;
  f->moving.count = 0;
  for (uint32_t i = 0; i < cond->count; i++)
    TRY_ALLOC(f->error, !values[i].node || gather(f, values[i], &cond->branches[i],
                                                  latest ? &latest->regions[i] : NULL, found));
  return GRAPHFERRY_OK;
}

/* Values for the branches, which ask only that one node runs. NULL without memory. */
static graph_edge *lone_value(flow *f, const flow_node *record) {
  graph_edge *values = ARENA_ARRAY(f->scratch, graph_edge, record->scope->cond->count);
  if (values) values[record->scope->branch] = output_of(record->node, CONTROL_PORT);
  return values;
}

static graphferry_status enclose_whole(flow *f, conditional *cond, const graph_edge *values,
                                       move_plan found, const char *name, graph_edge *out) {
  construct *latest = cond->latest;
  if (latest && flow_of(f, latest->node)->moved_to) latest = NULL;
  TRY(plan_move(f, cond, values, latest, &found));
  bool joins = latest && may_join(f, latest, &found);
  if (!joins) TRY(add_construct(f, cond, name));
  flow_node *record = flow_of(f, cond->latest->node);
  record->effects = found.effects;
  record->is_shared |= joins;
  TRY(move_nodes(f, cond->latest));
  return return_values(f, cond->latest, values, out);
}

static size_t effects_serial(const effect_set *set) {
  return set ? set->serial : 0;
}

static int compare_effects(const void *left, const void *right) {
  const flow_node *a = *(flow_node *const *)left, *b = *(flow_node *const *)right;
  if (a->effects != b->effects)
    return effects_serial(a->effects) < effects_serial(b->effects) ? -1 : 1;
  return (a->position > b->position) - (a->position < b->position);
}

/* The other readers of a shared node must not run all of `effects`. So each shared node that runs
 * fewer gets an earlier If of its own. */
static graphferry_status enclose_shared_nodes(flow *f, conditional *cond, const graph_edge *values,
                                              const effect_set *effects, const char *name) {
  VECTOR(flow_node *) shared = {0};
  TRY(plan_move(f, cond, values, NULL, &(move_plan){0}));
  for (size_t i = 0; i < f->moving.count; i++) {
    flow_node *record = flow_of(f, f->moving.items[i]);
    if (record->is_shared && !record->is_cheap && record->effects != effects)
      TRY_ALLOC(f->error, VECTOR_PUSH(f->scratch, &shared, record));
  }
  VECTOR_SORT(&shared, compare_effects);
  for (size_t i = 0; i < shared.count; i++) {
    const flow_node *node = shared.items[i];
    if (node->moved_to) continue;
    graph_edge *lone = lone_value(f, node), done;
    TRY_ALLOC(f->error, lone);
    TRY(enclose_whole(f, cond, lone, (move_plan){.is_split = i > 0, .effects = node->effects}, name,
                      &done));
  }
  return GRAPHFERRY_OK;
}

graphferry_status branches_enclose(flow *f, conditional *cond, const graph_edge *values,
                                   const char *name, graph_edge *out) {
  const effect_set *effects = NULL;
  TRY(branches_lift(f, &cond->predicate, cond->parent));
  for (uint32_t i = 0; i < cond->count; i++)
    TRY_ALLOC(f->error, !values[i].node || effects_add(f, &effects, values[i].node));
  if (effects && flow_is_fetched_alone(f, cond->parent))
    TRY(enclose_shared_nodes(f, cond, values, effects, name));
  return enclose_whole(f, cond, values, (move_plan){.effects = effects}, name, out);
}

graphferry_status branches_lift(flow *f, graph_edge *edge, const scope *target) {
  if (scope_contains(scope_of(f, *edge), target)) return GRAPHFERRY_OK;
  const char *name = edge->node->name;
  if (node_is_switch(edge->node) || flow_of(f, edge->node)->is_cheap) {
    graph_node *pass_through;
    TRY(flow_add_pass_through(f, name, *edge, &pass_through));
    *edge = output_of(pass_through, edge->port == CONTROL_PORT ? CONTROL_PORT : 0);
  }
  for (;;) {
    const flow_node *enclosing = flow_of(f, flow_enclosing_node(f, edge->node, NULL));
    if (scope_contains(enclosing->scope, target)) return GRAPHFERRY_OK;
    graph_edge *values = lone_value(f, enclosing), done;
    TRY_ALLOC(f->error, values);
    TRY(branches_enclose(f, enclosing->scope->cond, values, name, &done));
  }
}
