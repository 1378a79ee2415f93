#include "graph/order.h"

/* A v1 loop is a cycle: its Merge reads a NextIteration computed from that same Merge. */
static bool constrains_order(const graph_node *source, const graph_node *user,
                             bool only_merges_close_loops) {
  if (source->kind == NODE_NEXT_ITERATION)
    return only_merges_close_loops && user->kind != NODE_MERGE;
  return source->kind != NODE_ARGUMENT && source->kind != NODE_MISSING;
}

static bool sort_nodes(arena *memory, const graph_function *function, bool only_merges_close_loops,
                       node_list *out, const graph_node **in_cycle) {
  enum { UNSEEN, ON_PATH, LISTED };
  typedef struct {
    graph_node *node;
    size_t next;
  } step;
  *out = (node_list){0};
  if (in_cycle) *in_cycle = NULL;
  uint8_t *state = ARENA_ARRAY(memory, uint8_t, function_size(function));
  VECTOR(step) path = {0};
  if (!state || !VECTOR_RESERVE(memory, out, function->nodes.count)) return false;
  for (size_t i = 0; i < function->nodes.count; i++) {
    graph_node *root = function->nodes.items[i];
    if (state[root->id] != UNSEEN) continue;
    state[root->id] = ON_PATH;
    if (!VECTOR_PUSH(memory, &path, (step){root, 0})) return false;
    while (path.count) {
      step *top = &path.items[path.count - 1];
      if (top->next == node_predecessor_count(top->node)) {
        state[top->node->id] = LISTED;
        out->items[out->count++] = top->node;
        path.count--;
        continue;
      }
      graph_node *source = node_predecessor(top->node, top->next++);
      if (!constrains_order(source, top->node, only_merges_close_loops)) continue;
      if (state[source->id] == ON_PATH && in_cycle && !*in_cycle) *in_cycle = source;
      if (state[source->id] != UNSEEN) continue;
      state[source->id] = ON_PATH;
      if (!VECTOR_PUSH(memory, &path, (step){source, 0})) return false;
    }
  }
  return true;
}

bool graph_sort(arena *memory, const graph_function *function, node_list *out,
                const graph_node **in_cycle) {
  return sort_nodes(memory, function, false, out, in_cycle);
}

bool graph_find_unmerged_cycle(arena *memory, const graph_function *function,
                               const graph_node **in_cycle) {
  node_list sorted;
  return sort_nodes(memory, function, true, &sorted, in_cycle);
}

bool graph_index_uses(arena *memory, const graph_function *function, use_index *out) {
  size_t size = function_size(function);
  /* A counting sort. Counts start two places up, as filling then moves each down by one. */
  size_t *first = ARENA_ARRAY(memory, size_t, size + 2);
  if (!first) return false;
  for (size_t i = 0; i < function->nodes.count; i++) {
    const graph_node *node = function->nodes.items[i];
    for (size_t j = 0; j < node_predecessor_count(node); j++)
      if (node_predecessor(node, j)->kind != NODE_MISSING)
        first[node_predecessor(node, j)->id + 2]++;
  }
  for (size_t id = 0; id < size; id++) first[id + 2] += first[id + 1];
  graph_use *uses = ARENA_ARRAY(memory, graph_use, first[size + 1]);
  if (!uses) return false;
  for (size_t i = 0; i < function->nodes.count; i++) {
    graph_node *node = function->nodes.items[i];
    for (size_t j = 0; j < node_predecessor_count(node); j++) {
      const graph_node *source = node_predecessor(node, j);
      if (source->kind == NODE_MISSING) continue;
      uses[first[source->id + 1]++] = (graph_use){node, j < node->inputs.count ? j : USE_CONTROL};
    }
  }
  *out = (use_index){first, uses};
  return true;
}

bool graph_mark_dependencies(arena *memory, const graph_function *function, bool *marked) {
  size_t size = function_size(function), count = 0;
  const graph_node **waiting = ARENA_ARRAY(memory, const graph_node *, size);
  if (!waiting) return false;
  for (size_t id = 0; id < size; id++)
    if (marked[id]) waiting[count++] = function_node(function, id);
  while (count) {
    const graph_node *node = waiting[--count];
    for (size_t i = 0; i < node_predecessor_count(node); i++) {
      const graph_node *source = node_predecessor(node, i);
      if (source->kind == NODE_MISSING || marked[source->id]) continue;
      marked[source->id] = true;
      waiting[count++] = source;
    }
  }
  return true;
}

bool graph_mark_dependents(arena *memory, const graph_function *function, const bool *within,
                           bool *marked) {
  size_t size = function_size(function), count = 0, *waiting = ARENA_ARRAY(memory, size_t, size);
  use_index index;
  if (!waiting || !graph_index_uses(memory, function, &index)) return false;
  for (size_t id = 0; id < size; id++)
    if (marked[id]) waiting[count++] = id;
  while (count) {
    size_t id = waiting[--count];
    for (size_t i = index.first[id]; i < index.first[id + 1]; i++) {
      size_t user = index.uses[i].user->id;
      if (marked[user] || (within && !within[user])) continue;
      marked[user] = true;
      waiting[count++] = user;
    }
  }
  return true;
}

static int compare_control_results(const void *a, const void *b) {
  return strcmp(((const graph_control_result *)a)->name, ((const graph_control_result *)b)->name);
}

void function_sort_control_results(graph_function *function) {
  VECTOR_SORT(&function->control_results, compare_control_results);
}

static int compare_functions(const void *a, const void *b) {
  return strcmp((*(graph_function *const *)a)->name, (*(graph_function *const *)b)->name);
}

void graph_sort_library(graphferry_graph *graph) {
  qsort((void *)(graph->functions.items + 1), graph->functions.count - 1, sizeof(graph_function *),
        compare_functions);
}
