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
