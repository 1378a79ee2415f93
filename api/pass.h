/* How a public function runs a pass, which may leave its graph half changed if it fails. */
#ifndef API_PASS_H
#define API_PASS_H

#include "graph/clone.h"
#include "graph/validate.h"

/* Rolls the graph back to `backup` if the pass failed. Frees `backup`, and gives the status. */
graphferry_status pass_finish(graphferry_graph *graph, graphferry_graph *backup,
                              graphferry_status status, graphferry_error *error);

/* Returns the status of `call`, which changes `graph`. */
#define RETURN_PASS(graph, listener, error, call)                                                  \
  do {                                                                                             \
    graphferry_graph *backup = graph_clone(graph);                                                 \
    TRY_ALLOC(error, backup);                                                                      \
    arena_watch((graph)->memory, listener);                                                        \
    return pass_finish(graph, backup, call, error);                                                \
  } while (0)

/* The same for a pass that needs a valid graph. */
#define RETURN_PASS_IF_VALID(graph, listener, error, call)                                         \
  do {                                                                                             \
    graphferry_status valid;                                                                       \
    RETURN_PASS(graph, listener, error,                                                            \
                (valid = graph_validate(graph, listener, error)) ? valid : (call));                \
  } while (0)

#endif
