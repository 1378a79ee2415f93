#include "graphferry/passes.h"

#include "api/pass.h"
#include "graph/graph_def.h"
#include "inspect/canonical.h"
#include "transforms/cut/cut.h"
#include "transforms/devices.h"
#include "transforms/entry/placeholders.h"
#include "transforms/flatten/flatten.h"
#include "transforms/functionalize/functionalize.h"
#include "transforms/optimize/optimize.h"
#include "transforms/shapes/output_shapes.h"
#include "transforms/shapes/shapes.h"

graphferry_status pass_finish(graphferry_graph *graph, graphferry_graph *backup,
                              graphferry_status status, graphferry_error *error) {
  status = arena_unwatch(graph->memory, status, error);
  graph->problems_reported |= graph->validated;
  if (status == GRAPHFERRY_OK) status = graph_restore_broken_functions(graph, error);
  if (status == GRAPHFERRY_OK)
    graph_destroy(backup);
  else
    graph_roll_back(graph, backup);
  return status;
}

/* A fed tensor may be given another type than its readers take. */
static graphferry_status cut_graph(graphferry_graph *graph, const graphferry_cut *cut,
                                   graphferry_error *error) {
  graph->validated = false;
  return graph_cut(graph, cut, error);
}

graphferry_status graphferry_graph_cut(graphferry_graph *graph, const graphferry_cut *cut,
                                       graphferry_error *error) {
  if (!cut || cut_is_empty(cut)) return GRAPHFERRY_OK;
  RETURN_PASS(graph, NULL, error, cut_graph(graph, cut, error));
}

graphferry_status graphferry_graph_infer_shapes(graphferry_graph *graph,
                                                const graphferry_listener *listener,
                                                graphferry_error *error) {
  RETURN_PASS_IF_VALID(graph, listener, error, shapes_infer(graph, error));
}

graphferry_status graphferry_graph_record_shapes(graphferry_graph *graph,
                                                 const graphferry_listener *listener,
                                                 graphferry_error *error) {
  RETURN_PASS_IF_VALID(graph, listener, error, output_shapes_record(graph, error));
}

graphferry_status graphferry_graph_optimize(graphferry_graph *graph,
                                            const graphferry_listener *listener,
                                            graphferry_error *error) {
  RETURN_PASS_IF_VALID(graph, listener, error, graph_optimize(graph, listener, error));
}

graphferry_status graphferry_graph_clear_devices(graphferry_graph *graph,
                                                 const graphferry_listener *listener,
                                                 graphferry_error *error) {
  (void)listener;
  (void)error;
  graph_clear_devices(graph);
  return GRAPHFERRY_OK;
}

graphferry_status graphferry_graph_functionalize(graphferry_graph *graph,
                                                 const graphferry_listener *listener,
                                                 graphferry_error *error) {
  RETURN_PASS_IF_VALID(
      graph, listener, error,
      graph_functionalize(graph, (functionalize_options){.for_session = true}, listener, error));
}

graphferry_status graphferry_graph_flatten(graphferry_graph *graph,
                                           const graphferry_listener *listener,
                                           graphferry_error *error) {
  RETURN_PASS_IF_VALID(graph, listener, error, graph_flatten(graph, listener, error));
}

graphferry_status graphferry_graph_make_placeholders(graphferry_graph *graph,
                                                     const graphferry_listener *listener,
                                                     graphferry_error *error) {
  RETURN_PASS(graph, listener, error, entry_to_placeholders(graph, listener, error));
}

graphferry_status graphferry_graph_canonicalize(graphferry_graph *graph,
                                                const graphferry_listener *listener,
                                                graphferry_error *error) {
  RETURN_PASS(graph, listener, error, graph_canonicalize(graph, listener, error));
}
