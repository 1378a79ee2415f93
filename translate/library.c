/* Which functions TensorFlow imports, in what order, and what it calls them. */
#include "graph/names.h"
#include "graph/references.h"
#include "graph/resolve.h"
#include "translate/steps.h"

typedef struct library_walk {
  graphferry_graph *graph;
  name_pool names;
  const char **symbols;       /* By old function id; NULL until it is met. */
  graph_function **gradients; /* Likewise. */
  graph_function **queue;
  size_t queued;
} library_walk;

/* A function is named before its gradient, but queued after it. */
static graphferry_status meet(library_walk *walk, graph_function *function) {
  size_t first = walk->queued;
  for (; function && !walk->symbols[function->id]; function = walk->gradients[function->id]) {
    TRY_ALLOC(NULL, walk->symbols[function->id] =
                        name_pool_take_numbered(&walk->names, function->name, "", 0));
    walk->queue[walk->queued++] = function;
  }
  for (size_t last = walk->queued; first + 1 < last; first++) {
    graph_function *moved = walk->queue[--last];
    walk->queue[last] = walk->queue[first];
    walk->queue[first] = moved;
  }
  return GRAPHFERRY_OK;
}

static graphferry_status meet_named(void *user, const NameAttrList *function) {
  library_walk *walk = user;
  return meet(walk, graph_find_function(walk->graph, function->name));
}

/* Lists of functions come before single ones. */
static graphferry_status meet_in_attrs(library_walk *walk, attr_map attrs) {
  for (int lists = 1; lists >= 0; lists--)
    for (size_t i = 0; i < attrs.count; i++)
      if ((attrs.entries[i]->value->value_case == ATTR_KIND(LIST)) == lists)
        TRY(attr_visit_functions(attrs.entries[i]->value, meet_named, walk));
  return GRAPHFERRY_OK;
}

static graphferry_status walk_library(library_walk *walk) {
  graphferry_graph *graph = walk->graph;
  walk->queue[walk->queued++] = graph_main(graph);
  for (size_t next = 0; next < walk->queued; next++) {
    const graph_function *function = walk->queue[next];
    for (size_t id = 0; id < function_size(function); id++) {
      TRY(meet(walk, function_node(function, id)->callee));
      TRY(meet_in_attrs(walk, function_node(function, id)->attrs));
    }
    TRY(meet_in_attrs(walk, function->attrs));
  }
  return GRAPHFERRY_OK;
}

const char **arrange_library_as_tensorflow(graphferry_graph *graph, name_pool taken) {
  arena *memory = graph->memory;
  size_t count = graph->functions.count;
  library_walk walk = {graph,
                       taken,
                       ARENA_ARRAY(memory, const char *, count),
                       graph_index_gradients(memory, graph),
                       ARENA_ARRAY(memory, graph_function *, count),
                       0};
  const char **symbols = ARENA_ARRAY(memory, const char *, count);
  if (!walk.symbols || !walk.gradients || !walk.queue || !symbols ||
      !name_pool_reserve_functions(&walk.names, graph) || walk_library(&walk) != GRAPHFERRY_OK)
    return NULL;
  for (size_t id = 0; id < walk.queued; id++) {
    symbols[id] = walk.symbols[walk.queue[id]->id];
    graph->functions.items[id] = walk.queue[id];
  }
  graph->functions.count = walk.queued;
  return graph_index_functions(graph) ? symbols : NULL;
}
