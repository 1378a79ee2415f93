/* Turns a node into another op in place, so that its name and its readers stay. */
#ifndef TRANSFORMS_BECOME_H
#define TRANSFORMS_BECOME_H

#include "graph/graph.h"

/* Makes `node` another op, with no inputs and no attributes. It keeps its control inputs. */
void node_become(graph_node *node, const char *op);

/* Makes `node` an Identity of `input`. False when memory runs out. */
bool node_become_identity(graphferry_graph *graph, graph_node *node, graph_edge input,
                          DataType dtype);

/* The same for a Const. Its `value` may be NULL, and be set later. */
bool node_become_const(graphferry_graph *graph, graph_node *node, DataType dtype,
                       const TensorProto *value);

#endif
