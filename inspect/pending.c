#include "graphferry/inspect.h"
#include "support/error.h"

graphferry_status graphferry_graph_canonicalize(graphferry_graph *graph, graphferry_error *error) {
  (void)graph;
  return error_set(error, GRAPHFERRY_UNSUPPORTED, "the normal form is not built yet");
}
