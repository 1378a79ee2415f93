/* Gives the main function arguments and results, and prunes what they do not need. */
#ifndef TRANSFORMS_CUT_H
#define TRANSFORMS_CUT_H

#include "graph/graph.h"

static inline bool cut_is_empty(const graphferry_cut *cut) {
  return !cut->inputs.count && !cut->input_types.count && !cut->input_shapes.count &&
         !cut->outputs.count && !cut->control_outputs.count;
}

/* Cuts and prunes a resolved graph, which may have faults, and leaves it resolved. Each argument
 * and result is named after its tensor. With no outputs, only what led to the inputs is pruned. */
graphferry_status graph_cut(graphferry_graph *graph, const graphferry_cut *cut,
                            graphferry_error *error);

/* The same without pruning. A fed node of one output is still removed. */
graphferry_status graph_feed_and_fetch(graphferry_graph *graph, const graphferry_cut *cut,
                                       graphferry_error *error);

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

#endif
