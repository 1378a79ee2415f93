/* Works out what follows from a graph's ops and attributes. */
#ifndef GRAPH_RESOLVE_H
#define GRAPH_RESOLVE_H

#include "graph/graph.h"

/* Sets every field marked "resolved". Outputs get their element types, and the shapes that their
 * own node declares; inferred shapes are forgotten. A fault in the graph is no failure here. */
graphferry_status graph_resolve(graphferry_graph *graph, graphferry_error *error);

/* The same for one function, whose callees are unchanged. */
graphferry_status graph_resolve_function(graphferry_graph *graph, graph_function *function,
                                         graphferry_error *error);

/* The same for one new node, apart from its id and the outputs of an open node. */
graphferry_status graph_resolve_node(graphferry_graph *graph, const graph_function *function,
                                     graph_node *node, graphferry_error *error);

#endif
