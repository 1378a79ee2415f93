/* The functions that a call, an If, a Case or a While passes its inputs to. */
#ifndef TRANSFORMS_CALLEES_H
#define TRANSFORMS_CALLEES_H

#include "graph/references.h"

/* Whether the node is one of those four. */
bool node_passes_arguments(const graph_node *node);

/* An If or a Case, whose input 0 picks the branch and is no argument. */
static inline bool node_is_conditional(const graph_node *node) {
  return node->kind == NODE_IF || node->kind == NODE_CASE;
}

/* 0 for any other node. */
size_t node_callee_count(const graph_node *node);

/* An If has its then branch first, and a While its body. NULL if there is no such function. */
graph_function *node_callee(const graphferry_graph *graph, const graph_node *node, size_t index);

#endif
