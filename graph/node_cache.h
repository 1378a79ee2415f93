/* A large graph repeats a few kinds of node, and the readers give those one attribute map. A pass
 * can then do for a node what it did for an earlier one like it. */
#ifndef GRAPH_NODE_CACHE_H
#define GRAPH_NODE_CACHE_H

#include "graph/graph.h"

enum { NODE_CACHE_SLOTS = 1024 };

/* Where in a table of NODE_CACHE_SLOTS a pass keeps what it knows of nodes like this one. */
size_t node_cache_slot(const graph_node *node);

/* Whether two nodes have one known op, one attribute map and the same types. `b` may be NULL. */
bool nodes_are_alike(const graph_node *a, const graph_node *b);

/* Whether their inputs have the same data types, and their outputs the same types. */
bool node_types_match(const graph_node *a, const graph_node *b);

#endif
