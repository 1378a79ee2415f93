/* Turns the Switch and Merge form of control flow into If and While. */
#ifndef TRANSFORMS_FUNCTIONALIZE_H
#define TRANSFORMS_FUNCTIONALIZE_H

#include "graph/graph.h"

/* Works on every function of a valid graph, keeps its arguments and results, and resolves it.
 * A graph with nothing to functionalize is left exactly as it is. `as_tensorflow` asks for all that
 * -tf-upgrade-legacy does, with its names. */
graphferry_status graph_functionalize(graphferry_graph *graph, bool as_tensorflow,
                                      graphferry_error *error);

#endif
