/* Prepares a graph to be written as functions of plain ops, which have no executor around them. */
#ifndef TRANSFORMS_FLATTEN_H
#define TRANSFORMS_FLATTEN_H

#include "graph/graph.h"

/* Functionalizes a valid graph. A main function without arguments then takes its Placeholders as
 * arguments, and one without results or control results returns the outputs of its sinks. */
graphferry_status graph_flatten(graphferry_graph *graph, graphferry_error *error);

#endif
