/* Which functions a node or a function leads to. */
#ifndef GRAPH_REFERENCES_H
#define GRAPH_REFERENCES_H

#include "graph/graph.h"

/* Visits each function that a node or function calls or names in an attribute, once for each
 * mention. */
typedef graphferry_status function_visitor(void *user, graph_function *function);
graphferry_status node_visit_references(const graphferry_graph *graph, const graph_node *node,
                                        function_visitor *visit, void *user);
graphferry_status function_visit_references(const graphferry_graph *graph,
                                            const graph_function *function, function_visitor *visit,
                                            void *user);

/* Flags, indexed by function id, for the main function and all that it reaches by calls,
 * attributes and gradients. NULL when memory runs out. */
bool *graph_reached_functions(arena *memory, const graphferry_graph *graph);

/* The gradient of each function, or NULL, by function id. NULL when memory runs out. */
graph_function **graph_index_gradients(arena *memory, const graphferry_graph *graph);

#endif
