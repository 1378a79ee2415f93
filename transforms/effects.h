/* What running a node does besides giving its outputs, and dropping what does nothing. */
#ifndef TRANSFORMS_EFFECTS_H
#define TRANSFORMS_EFFECTS_H

#include "graph/graph.h"

/* Whether the node may read or change state. An unknown op may. */
bool node_is_stateful(const graph_node *node);

/* Whether the node is a Switch, an Enter or another op of v1 control flow. */
bool node_steers(const graph_node *node);

/* Flags, by id, the nodes that always run and that neither touch state nor wait for a node that
 * does. With `constant`, they may not depend on an argument either. NULL without memory. */
bool *graph_mark_pure(arena *memory, const graph_function *function, bool constant);

/* Takes out of the resolved main function the control edges that wait for no effect or that
 * others imply, and the Identity nodes among the keys of `dispensable`. Then prunes it. */
graphferry_status graph_drop_idle_links(graphferry_graph *graph, arena *scratch,
                                        const pointer_map *dispensable, graphferry_error *error);

/* Makes `node` another op, with no inputs and no attributes. It keeps its control inputs. */
void node_become(graph_node *node, const char *op);

/* Makes `node` an Identity of `input`. False when memory runs out. */
bool node_become_identity(graphferry_graph *graph, graph_node *node, graph_edge input,
                          DataType dtype);

/* The same for a Const. Its `value` may be NULL, and be set later. */
bool node_become_const(graphferry_graph *graph, graph_node *node, DataType dtype,
                       const TensorProto *value);

#endif
