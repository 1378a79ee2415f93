#include "graph/references.h"

typedef struct reference_walk {
  const graphferry_graph *graph;
  function_visitor *visit;
  void *user;
} reference_walk;

static graphferry_status visit_named(void *user, const NameAttrList *named) {
  const reference_walk *walk = user;
  graph_function *function = graph_find_function(walk->graph, named->name);
  return function ? walk->visit(walk->user, function) : GRAPHFERRY_OK;
}

static graphferry_status visit_attrs(reference_walk *walk, attr_map attrs) {
  for (size_t i = 0; i < attrs.count; i++)
    TRY(attr_visit_functions(attrs.entries[i]->value, visit_named, walk));
  return GRAPHFERRY_OK;
}

graphferry_status node_visit_references(const graphferry_graph *graph, const graph_node *node,
                                        function_visitor *visit, void *user) {
  if (node->callee) TRY(visit(user, node->callee));
  return graph->functions.count > 1
             ? visit_attrs(&(reference_walk){graph, visit, user}, node->attrs)
             : GRAPHFERRY_OK;
}

graphferry_status function_visit_references(const graphferry_graph *graph,
                                            const graph_function *function, function_visitor *visit,
                                            void *user) {
  reference_walk walk = {graph, visit, user};
  for (size_t id = 0; id < function_size(function); id++)
    TRY(node_visit_references(graph, function_node(function, id), visit, user));
  return visit_attrs(&walk, function->attrs);
}

graph_function **graph_index_gradients(arena *memory, const graphferry_graph *graph) {
  graph_function **gradients = ARENA_ARRAY(memory, graph_function *, graph->functions.count);
  for (size_t i = 0; gradients && i < graph->gradients.count; i++) {
    const GradientDef *entry = graph->gradients.items[i];
    const graph_function *forward = graph_find_function(graph, entry->function_name);
    if (forward) gradients[forward->id] = graph_find_function(graph, entry->gradient_func);
  }
  return gradients;
}

typedef struct function_search {
  bool *reached;
  graph_function **found;
  size_t count;
} function_search;

static graphferry_status reach(void *user, graph_function *function) {
  function_search *search = user;
  if (!function || search->reached[function->id]) return GRAPHFERRY_OK;
  search->reached[function->id] = true;
  search->found[search->count++] = function;
  return GRAPHFERRY_OK;
}

bool *graph_reached_functions(arena *memory, const graphferry_graph *graph) {
  size_t count = graph->functions.count;
  function_search search = {ARENA_ARRAY(memory, bool, count),
                            ARENA_ARRAY(memory, graph_function *, count), 0};
  graph_function **gradients = graph_index_gradients(memory, graph);
  if (!search.reached || !search.found || !gradients) return NULL;
  (void)reach(&search, graph_main(graph));
  for (size_t next = 0; count > 1 && next < search.count; next++) {
    (void)reach(&search, gradients[search.found[next]->id]);
    (void)function_visit_references(graph, search.found[next], reach, &search);
  }
  return search.reached;
}
