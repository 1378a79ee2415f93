/* Walking a resolved function along its edges. */
#ifndef GRAPH_ORDER_H
#define GRAPH_ORDER_H

#include "graph/graph.h"

/* The function's nodes, without its arguments, each after its data and control inputs, and
 * otherwise in file order. An edge from a NextIteration closes a loop, and does not count. If a
 * cycle remains, all nodes are still listed and `*in_cycle`, else NULL, is a node on it. `in_cycle`
 * may be NULL. False when memory runs out. */
bool graph_sort(arena *memory, const graph_function *function, node_list *out,
                const graph_node **in_cycle);

/* Finds a cycle likewise, but here a NextIteration closes a loop only by an edge to a Merge. */
bool graph_find_unmerged_cycle(arena *memory, const graph_function *function,
                               const graph_node **in_cycle);

typedef struct graph_use {
  graph_node *user;
  size_t input; /* An index into the user's inputs, or USE_CONTROL. */
} graph_use;

#define USE_CONTROL SIZE_MAX

/* Who reads each node: those of id `n` are `uses[first[n]]` up to `uses[first[n + 1]]`, in file
 * order. The function's results are not among them. */
typedef struct use_index {
  size_t *first;
  graph_use *uses;
} use_index;

bool graph_index_uses(arena *memory, const graph_function *function, use_index *out);

/* Extends `marked`, indexed by node id, to all that the marked nodes depend on. */
bool graph_mark_dependencies(arena *memory, const graph_function *function, bool *marked);

/* The other way: to all that depends on them. With `within`, only through the nodes that it flags.
 */
bool graph_mark_dependents(arena *memory, const graph_function *function, const bool *within,
                           bool *marked);

/* These sort by name. The functions keep their old ids. */
void function_sort_control_results(graph_function *function);
void graph_sort_library(graphferry_graph *graph);

#endif
