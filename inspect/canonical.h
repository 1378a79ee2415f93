/* The normal form, in which equal graphs are written as equal bytes. */
#ifndef INSPECT_CANONICAL_H
#define INSPECT_CANONICAL_H

#include "graph/graph.h"

graphferry_status graph_canonicalize(graphferry_graph *graph, const graphferry_listener *listener,
                                     graphferry_error *error);

#endif
