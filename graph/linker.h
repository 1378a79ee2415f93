/* What the parts that build the model from a GraphDef share. */
#ifndef GRAPH_LINKER_H
#define GRAPH_LINKER_H

#include "graph/resolve.h"

typedef struct linker {
  graphferry_graph *graph;
  const pointer_map *positions;
  graphferry_error *error;
  arena *scratch;
  string_map *result_indexes; /* By function id: result names, indexed on first use. */
  resolved_nodes resolved;

  graph_function *function;
  string_map nodes;         /* By name. */
  string_map unknown_ports; /* By the whole spelling. */
} linker;

/* What one input names: `count` consecutive outputs from `first`, or nothing if `count` is 0. */
typedef struct edge_run {
  graph_edge first;
  size_t count;
} edge_run;

/* What `spelling` names in `link->function`, or else one edge from a NODE_MISSING. */
graphferry_status find_data(linker *link, const char *spelling, edge_run *run);

/* Gives the node the inputs and controls that its `extra_fields` spells. */
graphferry_status link_node(linker *link, graph_node *node);

#endif
