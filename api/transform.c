/* The public way in to transforms that need a valid graph. */
#include "transforms/functionalize/functionalize.h"
#include "transforms/shapes/shapes.h"

graphferry_status graphferry_graph_infer_shapes(graphferry_graph *graph, graphferry_error *error) {
  TRY(graphferry_graph_validate(graph, error));
  return shapes_infer(graph, &(shape_options){0}, error);
}

graphferry_status graphferry_graph_functionalize(graphferry_graph *graph, graphferry_error *error) {
  TRY(graphferry_graph_validate(graph, error));
  return graph_functionalize(graph, FUNCTIONALIZE_FOR_SESSION, error);
}

graphferry_status graphferry_graph_functionalize_for_flat(graphferry_graph *graph,
                                                          graphferry_error *error) {
  TRY(graphferry_graph_validate(graph, error));
  return graph_functionalize(graph, FUNCTIONALIZE_FOR_FLAT, error);
}
