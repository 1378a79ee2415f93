/* Carries the types of a graph's values past resolving, which forgets inferred shapes. */
#ifndef VERSIONS_SAVED_TYPES_H
#define VERSIONS_SAVED_TYPES_H

#include "graph/graph.h"

typedef struct node_types {
  graph_node *node;
  const value_type *types;
  size_t count;
} node_types;

typedef VECTOR(node_types) saved_types;

/* False when memory runs out. */
bool types_save(arena *memory, const graphferry_graph *graph, saved_types *out);

/* A rewritten node gives the tensors that it did, but maybe not the last of them. */
void types_restore(const saved_types *saved);

/* Infers shapes, unless they contradict each other, which the check reports. */
graphferry_status types_infer(graphferry_graph *graph, graphferry_error *error);

#endif
