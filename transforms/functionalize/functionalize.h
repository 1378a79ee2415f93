/* Turns the Switch and Merge form of control flow into If and While. */
#ifndef TRANSFORMS_FUNCTIONALIZE_FUNCTIONALIZE_H
#define TRANSFORMS_FUNCTIONALIZE_FUNCTIONALIZE_H

#include "graph/graph.h"

typedef struct functionalize_options {
  /* Each fetch must run the side effects that it did before. Otherwise every call runs them all. */
  bool for_session;

  /* The others are for translate/. */
  bool ignores_fetches;  /* Nothing is kept or added so that a Session can fetch it by name. */
  bool keeps_dead_nodes; /* Such as the loop variables that nothing reads. */
  /* May be NULL. Chooses another name than `usual` for function `index` of a new If, Case or While,
   * or gives NULL when memory runs out. With it, a While takes the name of its LoopCond. */
  const char *(*name_function)(void *user, node_kind kind, size_t index, const char *usual);
  void *user;
} functionalize_options;

/* Works on every function of a valid graph, keeps its arguments and results, and resolves it.
 * A graph with nothing to functionalize is left exactly as it is. */
graphferry_status graph_functionalize(graphferry_graph *graph, functionalize_options options,
                                      const graphferry_listener *listener, graphferry_error *error);

#endif
