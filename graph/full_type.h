/* The full types that an op declares for its outputs, filled in with a node's attributes. */
#ifndef GRAPH_FULL_TYPE_H
#define GRAPH_FULL_TYPE_H

#include "graph/graph.h"

/* The experimental_type that TensorFlow gives a node of a known op, or NULL in `*out`. False when
 * memory runs out. */
bool infer_full_type(arena *memory, const graph_node *node, FullTypeDef **out);

#endif
