/* Comparing graphs, and seeing what is in one. */
#ifndef GRAPHFERRY_INSPECT_H
#define GRAPHFERRY_INSPECT_H

#include "graphferry/graph.h"

/* Respells the graph in one normal form, so that equal graphs are written as equal bytes. */
GRAPHFERRY_API graphferry_status graphferry_graph_canonicalize(graphferry_graph *graph,
                                                               graphferry_error *error);

#endif
