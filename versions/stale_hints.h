/* The _class and _output_shapes attributes, where they have stopped being true. */
#ifndef VERSIONS_STALE_HINTS_H
#define VERSIONS_STALE_HINTS_H

#include "graph/graph.h"

/* Drops those that would make TensorFlow refuse a resolved graph, and tells its listener of each.
 */
graphferry_status stale_hints_drop(arena *scratch, graphferry_graph *graph,
                                   graphferry_error *error);

/* Tells the graph's listener of a change to a node. */
void tell_change(const graphferry_graph *graph, const graph_function *function,
                 const graph_node *node, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
