/* What a graph means only because its `producer` is very old. */
#ifndef VERSIONS_OLD_STAMPS_H
#define VERSIONS_OLD_STAMPS_H

#include "graph/graph.h"

/* Rewrites the graph so that it means the same with any newer `producer`. */
graphferry_status old_stamps_spell_out(arena *scratch, graphferry_graph *graph,
                                       const graphferry_listener *listener,
                                       graphferry_error *error);

#endif
