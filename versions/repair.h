/* Repairs well-known damage to a graph, which may have faults. */
#ifndef VERSIONS_REPAIR_H
#define VERSIONS_REPAIR_H

#include "graph/graph.h"

graphferry_status graph_repair(graphferry_graph *graph, const graphferry_listener *listener,
                               graphferry_error *error);

#endif
