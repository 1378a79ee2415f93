/* Gives the main function arguments and results, and prunes what they do not need. */
#ifndef TRANSFORMS_CUT_CUT_H
#define TRANSFORMS_CUT_CUT_H

#include "graph/graph.h"

static inline bool cut_is_empty(const graphferry_cut *cut) {
  return !cut->inputs.count && !cut->input_types.count && !cut->input_shapes.count &&
         !cut->outputs.count && !cut->control_outputs.count && !cut->set.count;
}

/* Cuts and prunes a resolved graph, which may have faults, and leaves it resolved. Each argument
 * and result is named after its tensor. With no outputs, only what led to the inputs is pruned. */
graphferry_status graph_cut(graphferry_graph *graph, const graphferry_cut *cut,
                            graphferry_error *error);

/* The same without pruning, and so with dead branches. A fed node of one output is still removed.
 */
graphferry_status graph_feed_and_fetch(graphferry_graph *graph, const graphferry_cut *cut,
                                       graphferry_error *error);

#endif
