#include "graphferry/versions.h"
#include "support/error.h"

graphferry_status graphferry_graph_retarget(graphferry_graph *graph, const char *release,
                                            graphferry_error *error) {
  (void)graph;
  (void)release;
  return error_set(error, GRAPHFERRY_UNSUPPORTED, "retargeting is not built yet");
}

graphferry_status graphferry_graph_repair(graphferry_graph *graph, graphferry_error *error) {
  (void)graph;
  return error_set(error, GRAPHFERRY_UNSUPPORTED, "repairing is not built yet");
}
