/* Prepares a graph to be written as functions of plain ops, which have no executor around them. */
#ifndef TRANSFORMS_FLATTEN_FLATTEN_H
#define TRANSFORMS_FLATTEN_FLATTEN_H

#include "graph/graph.h"

/* Functionalizes a valid graph. The Placeholders and _Arg nodes of the main function then become
 * further arguments. If it has no results or control results, it returns what its _Retval nodes
 * read, or else the outputs of its sinks, without the writes that those did not run. Flattening
 * again changes nothing. */
graphferry_status graph_flatten(graphferry_graph *graph, const graphferry_listener *listener,
                                graphferry_error *error);

#endif
