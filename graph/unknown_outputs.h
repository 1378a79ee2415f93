/* The outputs of nodes that no signature describes, worked out from their uses and attributes. */
#ifndef GRAPH_UNKNOWN_OUTPUTS_H
#define GRAPH_UNKNOWN_OUTPUTS_H

#include "graph/graph.h"

/* Every node of the function has its id, and has been through graph_resolve_node. */
graphferry_status resolve_unknown_outputs(graphferry_graph *graph, graph_function *function,
                                          graphferry_error *error);

/* Counts a list of outputs against the graph's limit on long lists. */
graphferry_status count_against_output_limit(graphferry_graph *graph, size_t count,
                                             graphferry_error *error);

/* Gives the node `count` outputs of unknown type, within that limit. */
graphferry_status allocate_outputs(graphferry_graph *graph, graph_node *node, size_t count,
                                   graphferry_error *error);

#endif
