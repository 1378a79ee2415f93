/* Copying the bodies of functions. */
#ifndef TRANSFORMS_COPY_H
#define TRANSFORMS_COPY_H

#include "graph/graph.h"

/* How many nodes and edges a transform may copy in all: a small library can stand for an
 * exponentially large graph. */
size_t graph_copy_allowance(const graphferry_graph *graph);

/* The function's nodes and edges, as the allowance counts them. */
size_t function_weight(const graph_function *function);

/* Appends the nodes of `from` to `to`, under their own names and with their resolved fields.
 * `copies`, by id in `from`, gains them; what it holds already stands for an argument, or
 * for a node that is not to be copied. The copies have the ids of their originals. */
bool function_copy_nodes(graphferry_graph *graph, const graph_function *from, graph_function *to,
                         graph_node **copies);

#endif
