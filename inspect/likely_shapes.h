/* The shapes of a graph that is only being looked at. */
#ifndef INSPECT_LIKELY_SHAPES_H
#define INSPECT_LIKELY_SHAPES_H

#include "graph/graph.h"

typedef struct shaped_graph {
  const graphferry_graph *graph; /* A clone with inferred shapes, or else the graph itself. */
  graphferry_error fault;        /* The first fatal problem or contradiction; empty if none. */
} shaped_graph;

graphferry_status graph_with_shapes(arena *memory, graphferry_graph *graph, shaped_graph *out,
                                    graphferry_error *error);

/* The type of an output, with the shape that the node's _output_shapes claims if none is known. */
value_type edge_likely_type(arena *memory, graph_edge edge);

#endif
