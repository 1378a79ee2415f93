/* The two orders of nodes that show in TensorFlow's IR. */
#include <stdlib.h>

#include "graph/graph_def.h"
#include "graph/order.h"
#include "graph/resolve.h"
#include "transforms/effects.h"
#include "translate/steps.h"

/* A binary heap that gives up its least number first. */
typedef struct heap {
  size_t *items, count;
} heap;

static void heap_push(heap *queue, size_t value) {
  size_t at = queue->count++;
  for (; at && queue->items[(at - 1) / 2] > value; at = (at - 1) / 2)
    queue->items[at] = queue->items[(at - 1) / 2];
  queue->items[at] = value;
}

static size_t heap_pop(heap *queue) {
  size_t least = queue->items[0], last = queue->items[--queue->count], at = 0;
  for (size_t child; (child = 2 * at + 1) < queue->count; at = child) {
    child += child + 1 < queue->count && queue->items[child + 1] < queue->items[child];
    if (queue->items[child] >= last) break;
    queue->items[at] = queue->items[child];
  }
  queue->items[at] = last;
  return least;
}

/* A loop's Merge is constructed as soon as one data input is. */
static size_t inputs_awaited(const graph_node *node) {
  return node_closes_loop(node) ? node->controls.count + 1 : node_predecessor_count(node);
}

/* By node id: always the earliest node in the file whose inputs are there. Others come last. */
static size_t *construction_ranks(arena *memory, const graph_function *function) {
  size_t size = function_size(function), next = 0;
  size_t *ranks = ARENA_ARRAY(memory, size_t, size), *awaited = ARENA_ARRAY(memory, size_t, size);
  heap ready = {ARENA_ARRAY(memory, size_t, size), 0};
  use_index uses;
  if (!ranks || !awaited || !ready.items || !graph_index_uses(memory, function, &uses)) return NULL;
  for (size_t id = 0; id < size; id++) {
    ranks[id] = size + id;
    awaited[id] = inputs_awaited(function_node(function, id));
    if (!awaited[id]) heap_push(&ready, id);
  }
  while (ready.count) {
    size_t id = heap_pop(&ready);
    ranks[id] = next++;
    for (size_t i = uses.first[id]; i < uses.first[id + 1]; i++) {
      size_t user = uses.uses[i].user->id;
      if (!awaited[user]) continue;
      if (--awaited[user] == 0) heap_push(&ready, user);
    }
  }
  return ranks;
}

static int compare_nodes_by_rank(const void *a, const void *b, void *ranks) {
  const graph_node *first = *(graph_node *const *)a, *second = *(graph_node *const *)b;
  size_t left = first->kind == NODE_MISSING ? SIZE_MAX : ((size_t *)ranks)[first->id];
  size_t right = second->kind == NODE_MISSING ? SIZE_MAX : ((size_t *)ranks)[second->id];
  return (left > right) - (left < right);
}

static int compare_results_by_rank(const void *a, const void *b, void *ranks) {
  return compare_nodes_by_rank((const void *)&((const graph_control_result *)a)->node,
                               (const void *)&((const graph_control_result *)b)->node, ranks);
}

/* Gives the number of items that are left. */
static size_t sort_without_repeats(void *items, size_t count, size_t size,
                                   int (*compare)(const void *, const void *, void *),
                                   size_t *ranks) {
  if (count < 2) return count;
  qsort_r(items, count, size, compare, ranks);
  char *bytes = items;
  size_t kept = 1;
  for (size_t i = 1; i < count; i++)
    if (compare(bytes + (kept - 1) * size, bytes + i * size, ranks))
      memmove(bytes + kept++ * size, bytes + i * size, size);
  return kept;
}

bool sort_controls_as_tensorflow(arena *memory, graph_function *function) {
  size_t *ranks = construction_ranks(memory, function);
  if (!ranks) return false;
  for (size_t i = 0; i < function->nodes.count; i++) {
    node_list *controls = &function->nodes.items[i]->controls;
    controls->count = sort_without_repeats((void *)controls->items, controls->count,
                                           sizeof(graph_node *), compare_nodes_by_rank, ranks);
  }
  if (function->name)
    function->control_results.count =
        sort_without_repeats(function->control_results.items, function->control_results.count,
                             sizeof(graph_control_result), compare_results_by_rank, ranks);
  return true;
}

/* An argument, a node, a function's result, or the source that comes before them all. */
typedef struct vertex {
  const char *name, *device;
  graph_node *node; /* NULL unless it is one of the function's nodes. */
  VECTOR(struct vertex *) successors;
  size_t awaited, next_successor, finish, group;
  bool seen;
  struct vertex *below; /* On the stack of the search, and then on that of its group. */
} vertex;

static bool connect(arena *memory, vertex *from, vertex *to) {
  to->awaited++;
  return VECTOR_PUSH(memory, &from->successors, to);
}

/* What TensorFlow calls the node that stands for a fed tensor, or for a function's result. */
static const char *argument_vertex_name(arena *memory, const graph_node *argument,
                                        const string_map *names) {
  span name;
  uint32_t port;
  tensor_name_split(span_of(argument->name), &name, &port);
  const graph_node *namesake = string_map_get(names, name);
  if (!port && (!namesake || namesake == argument)) return arena_text(memory, name);
  return arena_format(memory, "%.*s_%u", (int)name.size, name.data, port);
}

static const char *result_vertex_name(arena *memory, const graph_result *result) {
  char *name = arena_format(memory, "%s_RetVal", result->name);
  for (size_t i = 0; name && result->name[i]; i++)
    if (name[i] >= 'A' && name[i] <= 'Z') name[i] += 'a' - 'A';
  return name;
}

static bool connect_inputs(arena *memory, vertex *vertices, const graph_node *node) {
  for (size_t i = 0; i < node_predecessor_count(node); i++) {
    const graph_node *source = node_predecessor(node, i);
    if (source->kind != NODE_NEXT_ITERATION &&
        !connect(memory, &vertices[source->id], &vertices[node->id]))
      return false;
  }
  return true;
}

/* The source is the last of the `*count` vertices. */
static vertex *build_vertices(arena *memory, const graph_function *function, size_t *count) {
  size_t size = function_size(function), results = function->name ? function->results.count : 0;
  *count = size + results + 1;
  vertex *vertices = ARENA_ARRAY(memory, vertex, *count);
  string_map names = {0};
  if (!vertices || (function->arguments.count && !function_index_names(memory, function, &names)))
    return NULL;
  for (size_t id = 0; id < size; id++) {
    graph_node *node = function_node(function, id);
    bool is_argument = node->kind == NODE_ARGUMENT;
    vertices[id].node = is_argument ? NULL : node;
    vertices[id].name = is_argument ? argument_vertex_name(memory, node, &names) : node->name;
    vertices[id].device = node->device;
    if (!vertices[id].name || !connect_inputs(memory, vertices, node)) return NULL;
  }
  for (size_t i = 0; i < results; i++) {
    const graph_result *result = &function->results.items[i];
    vertex *end = &vertices[size + i];
    end->name = result_vertex_name(memory, result);
    if (!end->name || !connect(memory, &vertices[result->source.node->id], end)) return NULL;
  }
  for (size_t i = 0; i + 1 < *count; i++)
    if (!vertices[i].awaited && !connect(memory, &vertices[*count - 1], &vertices[i])) return NULL;
  return vertices;
}

static int compare_names_descending(const void *a, const void *b) {
  return strcmp((*(vertex *const *)b)->name, (*(vertex *const *)a)->name);
}

static int compare_finishes(const void *a, const void *b) {
  size_t left = (*(vertex *const *)a)->finish, right = (*(vertex *const *)b)->finish;
  return (left > right) - (left < right);
}

static void sort_successors(vertex *of, int (*compare)(const void *, const void *)) {
  VECTOR_SORT(&of->successors, compare);
}

/* Numbers the vertices in post-order, and their devices by first appearance in it, "" first. */
static bool search_depth_first(arena *memory, vertex *source, string_map *groups) {
  size_t finished = 0;
  if (!string_map_put(memory, groups, span_of(""), map_value_of_index(0))) return false;
  for (vertex *top = source; top;) {
    if (!top->seen) sort_successors(top, compare_names_descending);
    top->seen = true;
    if (top->next_successor < top->successors.count) {
      vertex *next = top->successors.items[top->next_successor++];
      if (next->seen) continue;
      next->below = top;
      top = next;
      continue;
    }
    void **group = string_map_slot(memory, groups, span_of(top->device ? top->device : ""));
    if (!group) return false;
    if (!*group) *group = map_value_of_index(groups->count - 1);
    top->group = map_index_of_value(*group);
    top->finish = finished++;
    top = top->below;
  }
  return true;
}

bool sort_nodes_as_tensorflow(arena *memory, graph_function *function) {
  size_t count, emitted = 0;
  string_map groups = {0};
  vertex *vertices = build_vertices(memory, function, &count);
  if (!vertices || !search_depth_first(memory, &vertices[count - 1], &groups)) return false;
  vertex **stacks = ARENA_ARRAY(memory, vertex *, groups.count);
  heap waiting = {ARENA_ARRAY(memory, size_t, count), 0}; /* Groups, once for each ready vertex. */
  if (!stacks || !waiting.items) return false;
  stacks[0] = &vertices[count - 1];
  for (size_t group = 0; stacks[group] || waiting.count;) {
    vertex *current = stacks[group];
    if (!current) {
      group = heap_pop(&waiting);
      continue;
    }
    stacks[group] = current->below;
    if (current->node) function->nodes.items[emitted++] = current->node;
    sort_successors(current, compare_finishes);
    for (size_t i = 0; i < current->successors.count; i++) {
      vertex *next = current->successors.items[i];
      if (--next->awaited) continue;
      next->below = stacks[next->group];
      stacks[next->group] = next;
      if (next->group != group) heap_push(&waiting, next->group);
    }
  }
  function_renumber(function);
  return true;
}
