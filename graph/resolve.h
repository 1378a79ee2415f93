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

/* The same for one new node, apart from its id and outputs that no signature gives. */
graphferry_status graph_resolve_node(graphferry_graph *graph, const graph_function *function,
                                     graph_node *node, graphferry_error *error);

/* Some of the nodes that one pass has resolved, of the main function and of others. Start zeroed.
 */
enum { RESOLVED_SLOTS = 256 };
typedef struct resolved_nodes {
  const graph_node *slots[2][RESOLVED_SLOTS];
} resolved_nodes;

/* The same, but from an earlier node with this op and attribute map, if there is one. */
graphferry_status graph_resolve_in_turn(graphferry_graph *graph, const graph_function *function,
                                        graph_node *node, resolved_nodes *earlier,
                                        graphferry_error *error);

/* Sets the ids alone, which is enough after nodes were removed or reordered. */
void function_renumber(graph_function *function);

/* Likewise for functions, with `functions_by_name`. False when memory runs out. */
bool graph_index_functions(graphferry_graph *graph);

/* The kind of a node that has this op and is no call. */
node_kind node_kind_of_op(const char *op);

/* The type that a function returns as this result. */
DataType result_dtype(const graph_result *result);

#endif
