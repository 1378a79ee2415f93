/* The _class attribute, whose "loc:@node" entries ask that nodes share a device. TensorFlow
 * refuses a main graph in which one names a node that is gone. */
#ifndef GRAPH_COLOCATION_H
#define GRAPH_COLOCATION_H

#include "graph/graph.h"

/* The node that an entry names; its `data` is NULL for an entry of another kind. */
span colocation_target(ProtobufCBinaryData entry);

/* The first name in the node's _class that `names` lacks; its `data` is NULL if there is none. */
span colocation_find_stale(const graph_node *node, const string_map *names);

/* Rewrites the node's _class. `names` maps each old name to the node that now stands for it, and
 * entries for other names are dropped. False when memory runs out. */
bool colocation_update(arena *memory, graph_node *node, const string_map *names);

/* The same for every node, by the names that the function has now. */
bool colocation_drop_stale(arena *memory, const graph_function *function);

#endif
