#include "support/error.h"
#include "transforms/functionalize.h"

graphferry_status graph_functionalize(graphferry_graph *graph, bool as_tensorflow,
                                      graphferry_error *error) {
  (void)graph;
  (void)as_tensorflow;
  return error_set(error, GRAPHFERRY_UNSUPPORTED, "functionalizing is not built yet");
}
