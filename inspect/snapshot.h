/* A copy of a graph to change for a while, so that looking at a graph leaves it as it was. */
#ifndef INSPECT_SNAPSHOT_H
#define INSPECT_SNAPSHOT_H

#include "graph/graph.h"

/* The copy lives in `memory`, borrows all messages and strings, and tells no listener. Only it may
 * be used until `memory` is destroyed. NULL when memory runs out. */
graphferry_graph *graph_snapshot(arena *memory, graphferry_graph *graph);

typedef struct shaped_graph {
  const graphferry_graph *graph; /* A snapshot with inferred shapes, or else the graph itself. */
  graphferry_error fault;        /* The first fatal problem or contradiction; empty if none. */
} shaped_graph;

graphferry_status graph_with_shapes(arena *memory, graphferry_graph *graph, shaped_graph *out,
                                    graphferry_error *error);

/* The type of an output, with the shape that the node's _output_shapes claims if none is known. */
value_type edge_likely_type(arena *memory, graph_edge edge);

#endif
