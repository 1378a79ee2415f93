/* Draws one function as Graphviz DOT. */
#ifndef INSPECT_DRAW_DRAW_H
#define INSPECT_DRAW_DRAW_H

#include "graph/graph.h"
#include "graphferry/inspect.h"

graphferry_status graph_draw(arena *memory, graphferry_graph *graph,
                             graphferry_draw_options options, graphferry_sink sink,
                             graphferry_error *error);

#endif
