/* Turns the Switch and Merge form of control flow into If and While. */
#ifndef TRANSFORMS_FUNCTIONALIZE_FUNCTIONALIZE_H
#define TRANSFORMS_FUNCTIONALIZE_FUNCTIONALIZE_H

#include "graph/graph.h"

typedef enum functionalize_goal {
  FUNCTIONALIZE_FOR_SESSION,  /* Each fetch runs the side effects that it did before. */
  FUNCTIONALIZE_FOR_FLAT,     /* Every call will run them all. */
  FUNCTIONALIZE_AS_TENSORFLOW /* With the names and loop variables of -tf-upgrade-legacy. */
} functionalize_goal;

/* Works on every function of a valid graph, keeps its arguments and results, and resolves it.
 * A graph with nothing to functionalize is left exactly as it is. */
graphferry_status graph_functionalize(graphferry_graph *graph, functionalize_goal goal,
                                      const graphferry_listener *listener, graphferry_error *error);

#endif
