#include "support/error.h"
#include "transforms/shapes.h"

graphferry_status shapes_infer(graphferry_graph *graph, const shape_options *options,
                               graphferry_error *error) {
  (void)graph;
  (void)options;
  return error_set(error, GRAPHFERRY_UNSUPPORTED, "shape inference is not built yet");
}

graphferry_status shapes_find_stale_hints(graphferry_graph *graph, stale_hint_visitor *visit,
                                          void *user, graphferry_error *error) {
  (void)graph;
  (void)visit;
  (void)user;
  (void)error;
  return GRAPHFERRY_OK;
}
