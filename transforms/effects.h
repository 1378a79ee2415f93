/* What running a node does besides giving its outputs. */
#ifndef TRANSFORMS_EFFECTS_H
#define TRANSFORMS_EFFECTS_H

#include "graph/graph.h"

/* Whether the node may read or change state. An unknown op may. */
bool node_is_stateful(const graph_node *node);

/* Whether the node is a Switch, an Enter or another op of v1 control flow. */
bool node_is_v1_control_flow(const graph_node *node);

/* Flags, by id, the nodes that always run and that neither touch state nor wait for a node that
 * does. With `constant`, they may not depend on an argument either. NULL without memory. */
bool *graph_mark_pure(arena *memory, const graph_function *function, bool constant);

#endif
