/* Which TensorFlow releases load a graph, and making it load there. */
#ifndef GRAPHFERRY_VERSIONS_H
#define GRAPHFERRY_VERSIONS_H

#include "graphferry/graph.h"

/* Rewrites the graph so that `release`, such as "1.14", loads it and computes the same. When that
 * cannot be done, the listener hears every blocker and the status is GRAPHFERRY_INCOMPATIBLE. */
GRAPHFERRY_API graphferry_status graphferry_graph_retarget(graphferry_graph *graph,
                                                           const char *release,
                                                           graphferry_error *error);

/* Mends well-known damage. The listener hears each change. */
GRAPHFERRY_API graphferry_status graphferry_graph_repair(graphferry_graph *graph,
                                                         graphferry_error *error);

#endif
