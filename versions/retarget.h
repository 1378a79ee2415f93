/* Rewrites a graph so that a release loads it and computes the same. */
#ifndef VERSIONS_RETARGET_H
#define VERSIONS_RETARGET_H

#include "graph/graph.h"

graphferry_status graph_retarget(graphferry_graph *graph, const char *release,
                                 const graphferry_listener *listener, graphferry_error *error);

#endif
