#include "transforms/effects.h"

#include "graph/order.h"

bool node_is_stateful(const graph_node *node) {
  if (node->kind == NODE_ARGUMENT) return false;
  if (node->callee) return node->callee->is_stateful;
  if (!node->info || node->info->def->is_stateful) return true;
  const OpDef *def = node->info->def;
  for (size_t i = 0; i < def->n_input_arg; i++)
    if (def->input_arg[i]->is_ref) return true;
  return false;
}

bool node_is_v1_control_flow(const graph_node *node) {
  return node->kind >= NODE_SWITCH;
}

bool node_is_gradient(const graph_node *node) {
  for (const char *scope = node->name, *end; (end = strchr(scope, '/')); scope = end + 1) {
    span name = {scope, (size_t)(end - scope)};
    if (span_is(name, "gradients") || span_starts_with(name, "gradients_") ||
        span_is(name, "gradient_tape"))
      return true;
  }
  return false;
}

bool node_may_be_split(const graph_node *node) {
  return node->kind == NODE_CALL || node->kind == NODE_IF || node->kind == NODE_CASE ||
         node->kind == NODE_WHILE || node_has_trait(node, TRAIT_PARTITIONED_CALL) ||
         node_has_trait(node, TRAIT_IDENTITY_N);
}

/* AccumulateN assigns a TemporaryVariable once, and then adds to what that assignment gives. */
static bool updates_temporary(const graph_node *node) {
  for (int step = 0; step < 2 && node->inputs.count; step++) {
    node = node->inputs.items[0].node;
    if (node_has_trait(node, TRAIT_LEAVES_NO_STATE))
      return dtype_is_ref(edge_type((graph_edge){.node = (graph_node *)node}).dtype);
  }
  return false;
}

unsigned node_own_effects(const graph_node *node) {
  if (!node_is_stateful(node) || node_is_v1_control_flow(node) || node_may_be_split(node) ||
      node_has_trait(node, TRAIT_ONLY_READS_STATE) || node_has_trait(node, TRAIT_LEAVES_NO_STATE))
    return 0;
  if (node_has_trait(node, TRAIT_OPTIMIZER_STEP)) return EFFECT_WRITE | EFFECT_TRAINING;
  if (node_has_trait(node, TRAIT_CHECKPOINT_IO)) return EFFECT_WRITE | EFFECT_CHECKPOINT;
  if (node_has_trait(node, TRAIT_UPDATES_VARIABLE))
    return updates_temporary(node) ? 0 : EFFECT_WRITE;
  return node->info && !node->info->def->n_output_arg ? EFFECT_WRITE : EFFECT_OTHER;
}

/* The nodes of the main function and the library's functions are numbered together, in this order.
 */
typedef struct effect_search {
  arena *memory;
  const graphferry_graph *graph;
  size_t caller;
  VECTOR(size_t) *callers; /* By function id. */
} effect_search;

static graphferry_status add_caller(effect_search *search, const graph_function *callee) {
  return !callee || VECTOR_PUSH(search->memory, &search->callers[callee->id], search->caller)
             ? GRAPHFERRY_OK
             : GRAPHFERRY_NO_MEMORY;
}

static graphferry_status add_caller_of_named(void *user, const NameAttrList *function) {
  effect_search *search = user;
  return add_caller(search, graph_find_function(search->graph, function->name));
}

static graphferry_status add_calls(effect_search *search, const graph_node *node) {
  for (size_t i = 0; search->graph->functions.count > 1 && i < node->attrs.count; i++)
    TRY(attr_visit_functions(node->attrs.entries[i]->value, add_caller_of_named, search));
  return add_caller(search, node->callee);
}

uint8_t *graph_lasting_effects(arena *memory, const graphferry_graph *graph) {
  size_t first_function = function_size(graph_main(graph)), count = graph->functions.count;
  uint8_t *effects = ARENA_ARRAY(memory, uint8_t, first_function + count);
  effect_search search = {memory, graph, 0, arena_alloc(memory, count, sizeof *search.callers)};
  VECTOR(size_t) changed = {0};
  if (!effects || !search.callers) return NULL;
  for (size_t id = 0; id < count; id++) {
    const node_list *nodes = &graph->functions.items[id]->nodes;
    for (size_t i = 0; i < nodes->count; i++) {
      search.caller = id ? first_function + id : nodes->items[i]->id;
      effects[search.caller] |= node_own_effects(nodes->items[i]);
      if (add_calls(&search, nodes->items[i]) != GRAPHFERRY_OK) return NULL;
    }
    if (!VECTOR_PUSH(memory, &changed, id)) return NULL;
  }
  while (changed.count) {
    size_t id = changed.items[--changed.count];
    for (size_t i = 0; i < search.callers[id].count; i++) {
      size_t caller = search.callers[id].items[i];
      if (!(effects[first_function + id] & ~effects[caller])) continue;
      effects[caller] |= effects[first_function + id];
      if (caller >= first_function && !VECTOR_PUSH(memory, &changed, caller - first_function))
        return NULL;
    }
  }
  return effects;
}

/* Gives each node the bits of all that depend on it. Readers go first, so that only the back edge
 * of a loop makes a node be visited again. */
static bool spread_upstream(arena *memory, node_list order, uint64_t *bits, bool *visited,
                            node_list *again) {
  while (order.count || again->count) {
    const graph_node *node =
        again->count ? again->items[--again->count] : order.items[--order.count];
    visited[node->id] = true;
    for (size_t k = 0; bits[node->id] && k < node_predecessor_count(node); k++) {
      graph_node *source = node_predecessor(node, k);
      if (!(bits[node->id] & ~bits[source->id])) continue;
      bits[source->id] |= bits[node->id];
      if (visited[source->id] && !VECTOR_PUSH(memory, again, source)) return false;
    }
  }
  return true;
}

size_t *graph_count_writes(arena *memory, const graph_function *function, const uint8_t *effects,
                           node_list probes) {
  enum { BATCH = 64 };
  size_t size = function_size(function), *counts = ARENA_ARRAY(memory, size_t, probes.count);
  uint64_t *bits = ARENA_ARRAY(memory, uint64_t, size);
  bool *visited = ARENA_ARRAY(memory, bool, size);
  node_list order, again = {0};
  if (!counts || !bits || !visited || !graph_sort(memory, function, &order, NULL)) return NULL;
  for (size_t first = 0; first < probes.count; first += BATCH) {
    memset(bits, 0, size * sizeof *bits);
    memset(visited, 0, size * sizeof *visited);
    for (size_t i = first; i < probes.count && i < first + BATCH; i++)
      bits[probes.items[i]->id] |= UINT64_C(1) << (i - first);
    if (!spread_upstream(memory, order, bits, visited, &again)) return NULL;
    for (size_t id = 0; id < size; id++)
      for (uint64_t left = effects[id] & EFFECT_WRITE ? bits[id] : 0; left; left &= left - 1)
        counts[first + (size_t)__builtin_ctzll(left)]++;
  }
  return counts;
}

bool *graph_mark_pure(arena *memory, const graph_function *function, bool constant) {
  bool *pure = ARENA_ARRAY(memory, bool, function_size(function));
  node_list order = {0};
  if (!pure || !graph_sort(memory, function, &order, NULL)) return NULL;
  for (size_t i = 0; i < function->arguments.count; i++) pure[i] = !constant;
  for (size_t i = 0; i < order.count; i++) {
    const graph_node *node = order.items[i];
    bool is_pure = !node_is_stateful(node) && !node_is_v1_control_flow(node) &&
                   !(constant && node_has_trait(node, TRAIT_PLACEHOLDER));
    for (size_t k = 0; k < node->inputs.count; k++) is_pure &= pure[node->inputs.items[k].node->id];
    for (size_t k = 0; k < node->controls.count; k++) is_pure &= pure[node->controls.items[k]->id];
    pure[node->id] = is_pure;
  }
  return pure;
}
