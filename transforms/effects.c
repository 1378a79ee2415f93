#include "transforms/effects.h"

#include "graph/order.h"
#include "transforms/callees.h"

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

bool node_closes_loop(const graph_node *node) {
  for (size_t i = 0; node->kind == NODE_MERGE && node->output_count && i < node->inputs.count; i++)
    if (node->inputs.items[i].node->kind == NODE_NEXT_ITERATION) return true;
  return false;
}

bool node_may_be_split(const graph_node *node) {
  return node_passes_arguments(node) || node_has_trait(node, TRAIT_IDENTITY_N);
}

bool node_needs_identity_to_wait(const graph_node *node) {
  return node_is_switch(node) || node_may_be_split(node);
}

bool edge_shows_variable(graph_edge value) {
  if (node_has_trait(value.node, TRAIT_IDENTITY) && value.node->inputs.count)
    value = value.node->inputs.items[0];
  return dtype_is_ref(edge_type(value).dtype);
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

typedef struct caller_index {
  arena *memory;
  size_t caller;
  VECTOR(size_t) *callers; /* By function id. */
} caller_index;

static graphferry_status add_caller(void *user, graph_function *callee) {
  caller_index *index = user;
  return VECTOR_PUSH(index->memory, &index->callers[callee->id], index->caller)
             ? GRAPHFERRY_OK
             : GRAPHFERRY_NO_MEMORY;
}

uint8_t *graph_function_effects(arena *memory, const graphferry_graph *graph) {
  size_t count = graph->functions.count;
  uint8_t *effects = ARENA_ARRAY(memory, uint8_t, count);
  caller_index index = {memory, 0, arena_alloc(memory, count, sizeof *index.callers)};
  VECTOR(size_t) changed = {0};
  if (!effects || !index.callers) return NULL;
  for (index.caller = 1; index.caller < count; index.caller++) {
    const node_list *nodes = &graph->functions.items[index.caller]->nodes;
    for (size_t i = 0; i < nodes->count; i++) {
      effects[index.caller] |= node_own_effects(nodes->items[i]);
      if (node_visit_references(graph, nodes->items[i], add_caller, &index) != GRAPHFERRY_OK)
        return NULL;
    }
    if (!VECTOR_PUSH(memory, &changed, index.caller)) return NULL;
  }
  while (changed.count) {
    size_t id = changed.items[--changed.count];
    for (size_t i = 0; i < index.callers[id].count; i++) {
      size_t caller = index.callers[id].items[i];
      if ((effects[id] & ~effects[caller]) && !VECTOR_PUSH(memory, &changed, caller)) return NULL;
      effects[caller] |= effects[id];
    }
  }
  return effects;
}

typedef struct effect_sum {
  const uint8_t *of_functions;
  unsigned effects;
} effect_sum;

static graphferry_status add_effects(void *user, graph_function *callee) {
  effect_sum *sum = user;
  sum->effects |= sum->of_functions[callee->id];
  return GRAPHFERRY_OK;
}

unsigned node_lasting_effects(const graphferry_graph *graph, const uint8_t *of_functions,
                              const graph_node *node) {
  effect_sum sum = {of_functions, node_own_effects(node)};
  (void)node_visit_references(graph, node, add_effects, &sum);
  return sum.effects;
}

uint8_t *graph_lasting_effects(arena *memory, const graphferry_graph *graph) {
  const graph_function *main = graph_main(graph);
  const uint8_t *of_functions = graph_function_effects(memory, graph);
  uint8_t *effects = of_functions ? ARENA_ARRAY(memory, uint8_t, function_size(main)) : NULL;
  for (size_t i = 0; effects && i < main->nodes.count; i++)
    effects[main->nodes.items[i]->id] =
        (uint8_t)node_lasting_effects(graph, of_functions, main->nodes.items[i]);
  return effects;
}

bool node_writes_a_ref(const graph_node *node) {
  return node->inputs.count && dtype_is_ref(edge_type(node->inputs.items[0]).dtype) &&
         (node_own_effects(node) & EFFECT_WRITE) && !node_has_trait(node, TRAIT_CHECKPOINT_IO);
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
    for (size_t k = 0; k < node_predecessor_count(node); k++)
      is_pure &= pure[node_predecessor(node, k)->id];
    pure[node->id] = is_pure;
  }
  return pure;
}
