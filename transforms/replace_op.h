/* Turns a node into another op in place, so that its name and its readers stay. */
#ifndef TRANSFORMS_REPLACE_OP_H
#define TRANSFORMS_REPLACE_OP_H

#include "graph/graph.h"

/* Makes `node` another op, with no inputs and no attributes. It keeps its control inputs. */
void node_replace_op(graph_node *node, const char *op);

/* Makes `node` an Identity of `input`. False when memory runs out. */
bool node_replace_with_identity(graphferry_graph *graph, graph_node *node, graph_edge input,
                                DataType dtype);

/* The same for a Const. Its `value` may be NULL, and be set later. */
bool node_replace_with_const(graphferry_graph *graph, graph_node *node, DataType dtype,
                             const TensorProto *value);

/* Removes the nodes of one output that are keys of `replaced`. Their readers read the value
 * instead, which is an argument, so nothing waits for them any more. */
void function_replace_nodes(graph_function *function, const pointer_map *replaced);

#endif
