/* The _class and _output_shapes attributes, where they have stopped being true. */
#ifndef VERSIONS_STALE_ATTRS_H
#define VERSIONS_STALE_ATTRS_H

#include "graph/graph.h"

/* Drops those that would make TensorFlow refuse a resolved graph, and tells the listener. */
graphferry_status stale_attrs_drop(arena *scratch, graphferry_graph *graph,
                                   const graphferry_listener *listener, graphferry_error *error);

#endif
