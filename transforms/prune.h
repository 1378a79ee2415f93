/* Removes nodes and functions that nothing needs. */
#ifndef TRANSFORMS_PRUNE_H
#define TRANSFORMS_PRUNE_H

#include "graph/graph.h"

/* Removes the nodes of a resolved function that its results and control results do not need, with
 * the _class entries that named them, and renumbers the rest. */
graphferry_status graph_prune(graphferry_graph *graph, graph_function *function,
                              graphferry_error *error);

/* The same, but keeping the nodes whose id is flagged in `kept` too. It extends `kept`. */
graphferry_status graph_prune_keeping(graphferry_graph *graph, graph_function *function, bool *kept,
                                      graphferry_error *error);

/* The same, but leaving _class as it is. False when memory runs out. */
bool function_remove_unneeded(arena *memory, graph_function *function, bool *kept);

/* Removes the functions that the main one does not reach, with their gradient entries. */
graphferry_status graph_prune_library(graphferry_graph *graph, graphferry_error *error);

/* A copy of what the nodes `roots` of the main function need, made in time for its own size and not
 * the graph's. One with inputs or outputs is copied whole. NULL when memory runs out. */
graphferry_graph *graph_clone_needed(const graphferry_graph *graph, node_list roots);

#endif
