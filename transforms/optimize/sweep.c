#include "transforms/optimize/sweep.h"

#include "graph/resolve.h"
#include "transforms/callees.h"
#include "transforms/effects.h"
#include "transforms/prune.h"

void sweep_note_change(sweep *s, const graph_node *node) {
  s->shared->changed |= node->id < s->first_new_id;
}

void sweep_set_attr(sweep *s, graph_node *node, const char *key, const AttrValue *value) {
  sweep_require(s, attr_set(s->graph->memory, &node->attrs, key, value));
}

static const char *take_name(sweep *s, const char *base, const char *role) {
  if (!s->names.memory) {
    s->names.memory = s->scratch;
    if (!name_pool_reserve_nodes(&s->names, s->function)) return NULL;
  }
  const char *name = name_pool_take(&s->names, arena_format(s->scratch, "%s/%s", base, role));
  return name ? arena_text(s->graph->memory, span_of(name)) : NULL;
}

void sweep_rename_node(sweep *s, graph_node *node) {
  if (s->shared->keeps_names || pointer_map_get(&s->shared->renamed, node)) return;
  const char *name = take_name(s, node->name, "folded");
  if (sweep_require(s, name && pointer_map_put(s->shared->memory, &s->shared->renamed, node, node)))
    node->name = name;
}

graph_node *sweep_start_node(sweep *s, const graph_node *origin, const char *role) {
  /* An argument of the main function may be named after a tensor, as "x:0". */
  const char *base = origin->kind == NODE_ARGUMENT ? "argument" : origin->name;
  const char *name = take_name(s, base, role);
  node_state *state = ARENA_NEW(s->scratch, node_state);
  if (!sweep_require(s, name && state && (state->facts = ARENA_NEW(s->scratch, fact)) &&
                            (state->port_readers = ARENA_NEW(s->scratch, size_t)) &&
                            VECTOR_PUSH(s->scratch, &s->states, state)))
    return NULL;
  graph_node *node = graph_add_node(s->graph, s->function, name, "NoOp");
  if (!sweep_require(s, node != NULL)) return NULL;
  state->waits_like = node;
  node->device = origin->device;
  node->position = origin->position;
  return node;
}

void sweep_update_node(sweep *s, graph_node *node) {
  sweep_note_change(s, node);
  if (sweep_require(s, true))
    s->shared->status = graph_resolve_node(s->graph, s->function, node, s->shared->error);
}

typedef struct purity_search {
  const optimizer *shared;
  purity least;
} purity_search;

static void meet_function(purity_search *search, const graph_function *function) {
  purity found = function ? search->shared->purities[function->id] : HAS_EFFECTS;
  if (found < search->least) search->least = found;
}

static graphferry_status meet_named_function(void *user, const NameAttrList *named) {
  purity_search *search = user;
  meet_function(search, graph_find_function(search->shared->graph, named->name));
  return GRAPHFERRY_OK;
}

purity op_purity(const graph_node *node) {
  if (node->outputs_unknown) return HAS_EFFECTS;
  if (node_passes_arguments(node) || node_is_v1_control_flow(node) ||
      node_has_trait(node, TRAIT_NO_OP))
    return PURE;
  if (!node->output_count || node_has_trait(node, TRAIT_CHECKS_SHAPE) ||
      node_has_trait(node, TRAIT_UPDATES_IN_PLACE) || node_has_trait(node, TRAIT_DEBUGS))
    return HAS_EFFECTS;
  if (!node_is_stateful(node)) return PURE;
  return node_has_trait(node, TRAIT_ONLY_READS_STATE) || node_has_trait(node, TRAIT_DRAWS_RANDOM) ||
                 node_has_trait(node, TRAIT_ARGUMENT)
             ? READS_STATE
             : HAS_EFFECTS;
}

static purity purity_of(const sweep *s, const graph_node *node) {
  purity_search search = {s->shared, op_purity(node)};
  if (state_of(s, node)->fails) return HAS_EFFECTS;
  for (size_t i = 0; search.least == PURE && i < node->inputs.count; i++)
    if (dtype_is_ref(edge_type(node->inputs.items[i]).dtype)) search.least = READS_STATE;
  if (node->callee) meet_function(&search, node->callee);
  for (size_t i = 0; s->graph->functions.count > 1 && i < node->attrs.count; i++)
    (void)attr_visit_functions(node->attrs.entries[i]->value, meet_named_function, &search);
  return search.least;
}

/* Where a tensor may be overwritten, a wait for one of its readers is about that reader. */
static const graph_node *find_waits_like(const sweep *s, const graph_node *node) {
  if (s->shared->overwrites_tensors || s->shared->only_branches ||
      state_of(s, node)->purity != PURE || node_is_v1_control_flow(node) || node_may_be_split(node))
    return node;
  const graph_node *found = NULL;
  for (size_t i = 0; i < node_predecessor_count(node); i++) {
    const node_state *before = state_of(s, node_predecessor(node, i));
    if (before->needs_no_wait) continue;
    if ((found && found != before->waits_like) ||
        (i < node->inputs.count && needs_identity(s, node->inputs.items[i])))
      return node;
    found = before->waits_like;
  }
  return found ? found : node;
}

/* Only its readers tell the types of an unknown op's outputs. */
static bool tells_unknown_type(const graph_node *node) {
  for (size_t i = 0; i < node->inputs.count; i++)
    if (node->inputs.items[i].node->outputs_unknown)
      return !node_is_v1_control_flow(node) && !node_passes_arguments(node);
  return false;
}

static void describe_node(sweep *s, graph_node *node) {
  node_state *state = state_of(s, node);
  state->purity = purity_of(s, node);
  state->is_untouchable |= tells_unknown_type(node);
  /* The body of a loop, and any effect in it, comes after its Merge. */
  state->after_effects = state->purity == HAS_EFFECTS || node_closes_loop(node);
  state->wait_count = 0;
  state->switch_depth = 0;
  for (size_t i = 0; i < node_predecessor_count(node); i++) {
    const node_state *before = state_of(s, node_predecessor(node, i));
    state->wait_count += !before->needs_no_wait;
    state->after_effects |= before->after_effects;
    if (before->switch_depth > state->switch_depth) state->switch_depth = before->switch_depth;
  }
  bool ends_branch =
      node->kind == NODE_EXIT || (node->kind == NODE_MERGE && !node_closes_loop(node));
  state->switch_depth += node_is_switch(node) - ends_branch;
  /* A variable or a table is stateful, but its node only names it. */
  bool only_names_state = !node->inputs.count && node_has_trait(node, TRAIT_ONLY_READS_STATE);
  state->waits_like = find_waits_like(s, node);
  state->needs_no_wait = !state->wait_count && !state->is_overwritten &&
                         !node_is_v1_control_flow(node) &&
                         (state->purity == PURE || only_names_state);
}

static bool rewrite_node(sweep *s, graph_node *node) {
  if (state_of(s, node)->is_untouchable || !sweep_require(s, true)) return false;
  if (take_live_branch(s, node)) return true;
  return !s->shared->only_branches && (fold_constants(s, node) || simplify_node(s, node));
}

static void visit_node(sweep *s, graph_node *node) {
  do {
    for (size_t i = 0; i < node->inputs.count; i++) {
      graph_edge shorter = shorten_edge(s, node, node->inputs.items[i]);
      node->inputs.items[i] = shorter;
    }
    shorten_controls(s, node);
    if (mark_if_dead(s, node)) break;
    describe_node(s, node);
  } while (rewrite_node(s, node));
  if (!s->shared->only_branches && sweep_require(s, true)) find_duplicate(s, node);
  sweep_require(s, VECTOR_PUSH(s->scratch, &s->order, node));
}

graph_node *sweep_finish_node(sweep *s, graph_node *node, fact output, graph_node *fallback) {
  if (node) sweep_update_node(s, node);
  if (!node || !sweep_require(s, true)) return fallback;
  node_state *state = state_of(s, node);
  *state->facts = output;
  visit_node(s, node);
  return state->same_as ? state->same_as : node;
}

static bool start_states(sweep *s, const function_plan *plan) {
  size_t size = s->first_new_id;
  node_state *states = ARENA_ARRAY(s->scratch, node_state, size);
  size_t *port_readers = ARENA_ARRAY(s->scratch, size_t, plan_fact_count(plan));
  if (!states || !port_readers || !VECTOR_RESERVE(s->scratch, &s->states, size)) return false;
  for (size_t id = 0; id < size; id++) {
    const graph_node *node = function_node(s->function, id);
    s->states.items[s->states.count++] = &states[id];
    states[id].waits_like = node;
    states[id].facts = plan->inferred + plan->first_output[id];
    states[id].port_readers = port_readers + plan->first_output[id];
    if (node->kind == NODE_ARGUMENT) {
      states[id].purity = PURE;
      states[id].after_effects = s->function->name && s->shared->arguments_give_order;
      states[id].needs_no_wait = !states[id].after_effects;
    }
    states[id].is_untouchable |=
        (node_has_trait(node, TRAIT_INPUT) && node->kind != NODE_ARGUMENT) ||
        attr_find(node->attrs, "_tpu_replicate");
    if (!node->inputs.count || !node_has_trait(node, TRAIT_UPDATES_IN_PLACE)) continue;
    node_state *target = &states[node->inputs.items[0].node->id];
    target->is_untouchable = target->is_overwritten = true;
    target->needs_no_wait = false;
  }
  for (size_t i = 0; i < plan->contradictions.count; i++)
    states[plan->contradictions.items[i].node->id].fails = true;
  return true;
}

/* The outputs of a whole graph include the pivots of its v1 conditionals, and one of each pair goes
 * with its branch. */
static void shorten_results(sweep *s) {
  graph_function *function = s->function;
  bool drops_dead = !function->name && s->shared->results_are_sinks;
  size_t kept = 0;
  for (size_t i = 0; i < function->results.count; i++) {
    graph_result result = function->results.items[i];
    result.source = shorten_edge(s, NULL, result.source);
    if (!drops_dead || !edge_is_dead(s, result.source)) function->results.items[kept++] = result;
  }
  s->shared->changed |= kept < function->results.count;
  function->results.count = kept;
}

static void shorten_control_results(sweep *s) {
  graph_function *function = s->function;
  size_t kept = 0;
  for (size_t i = 0; i < function->control_results.count; i++) {
    graph_control_result result = function->control_results.items[i];
    if (!function->name || s->shared->only_branches || !state_of(s, result.node)->needs_no_wait)
      function->control_results.items[kept++] = result;
  }
  s->shared->changed |= kept < function->control_results.count;
  function->control_results.count = kept;
}

static purity purity_of_function(const sweep *s) {
  purity least = PURE;
  for (size_t i = 0; i < s->order.count; i++) {
    const node_state *state = state_of(s, s->order.items[i]);
    if (!state->is_dead && state->purity < least) least = state->purity;
  }
  return least;
}

graphferry_status sweep_function(optimizer *shared, graph_function *function) {
  const function_plan *plan = &shared->facts.plans[function->id];
  sweep state = {.shared = shared,
                 .graph = shared->graph,
                 .function = function,
                 .scratch = shared->facts.store.memory,
                 .first_new_id = function_size(function)};
  sweep *s = &state;
  TRY_ALLOC(shared->error, start_states(s, plan));
  for (size_t i = 0; i < plan->order.count && sweep_require(s, true); i++)
    visit_node(s, plan->order.items[i]);
  TRY(shared->status);
  shorten_results(s);
  shorten_control_results(s);
  shared->purities[function->id] = purity_of_function(s);
  void (*const steps[])(sweep *) = {drop_unused_values, fold_into_weights, restore_dilations,
                                    trim_signatures};
  for (size_t i = 0; !shared->only_branches && i < COUNT_OF(steps) && sweep_require(s, true); i++)
    steps[i](s);
  bool *kept = sweep_require(s, true) ? sweep_mark_roots(s) : NULL;
  TRY(shared->status);
  return graph_prune_keeping(s->graph, function, kept, shared->error);
}
