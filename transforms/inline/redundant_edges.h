/* Drops the edges and nodes that inlining and freezing leave with nothing to do. */
#ifndef TRANSFORMS_INLINE_REDUNDANT_EDGES_H
#define TRANSFORMS_INLINE_REDUNDANT_EDGES_H

#include "graph/graph.h"

/* Takes out of the resolved main function the control edges that wait for no effect or that
 * others imply, and the Identity nodes among the keys of `dispensable`. Then prunes it. */
graphferry_status graph_drop_redundant_edges(graphferry_graph *graph, arena *scratch,
                                             const pointer_map *dispensable,
                                             graphferry_error *error);

#endif
