#include "transforms/callees.h"

bool node_passes_arguments(const graph_node *node) {
  return node_is_conditional(node) || node->kind == NODE_WHILE || node->kind == NODE_CALL ||
         node_has_trait(node, TRAIT_PARTITIONED_CALL);
}

size_t node_callee_count(const graph_node *node) {
  if (node->kind == NODE_CASE) return attr_as_list(attr_find(node->attrs, "branches"))->n_func;
  return node->kind == NODE_IF || node->kind == NODE_WHILE ? 2 : node_passes_arguments(node);
}

static const NameAttrList *function_attr(const graph_node *node, const char *name) {
  return attr_as_func(attr_find(node->attrs, name));
}

graph_function *node_callee(const graphferry_graph *graph, const graph_node *node, size_t index) {
  const NameAttrList *named;
  switch (node->kind) {
  case NODE_CALL: return node->callee;
  case NODE_CASE: named = attr_as_list(attr_find(node->attrs, "branches"))->func[index]; break;
  case NODE_IF: named = function_attr(node, index ? "else_branch" : "then_branch"); break;
  case NODE_WHILE: named = function_attr(node, index ? "cond" : "body"); break;
  default: named = function_attr(node, "f");
  }
  return named ? graph_find_function(graph, named->name) : NULL;
}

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
