/* A large graph repeats a few kinds of node, and the readers give those one attribute map. A pass
 * can then do for a node what it did for its twin. */
#ifndef GRAPH_TWINS_H
#define GRAPH_TWINS_H

#include "graph/graph.h"

enum { TWIN_SLOTS = 1024 };

/* Where in a table of TWIN_SLOTS a pass keeps what it knows of this node and its twins. */
size_t twin_slot(const graph_node *node);

/* Whether two nodes have one known op, one attribute map and the same types. `b` may be NULL. */
bool nodes_are_twins(const graph_node *a, const graph_node *b);

/* Whether their inputs have the same data types, and their outputs the same types. */
bool node_types_match(const graph_node *a, const graph_node *b);

#endif
