#include "inspect/likely_shapes.h"

#include "graph/clone.h"
#include "graph/validate.h"
#include "inspect/references.h"
#include "transforms/shapes/shapes.h"

graphferry_status graph_with_shapes(arena *memory, graphferry_graph *graph, shaped_graph *out,
                                    graphferry_error *error) {
  *out = (shaped_graph){.graph = graph};
  problem_list problems = {0};
  TRY(graph_find_problems(memory, graph, &problems, error));
  for (size_t i = 0; i < problems.count; i++) {
    if (!problems.items[i].fatal) continue;
    (void)problem_to_error(&problems.items[i], &out->fault);
    if (problems.items[i].kind != PROBLEM_VERSION) return GRAPHFERRY_OK;
  }
  graphferry_graph *copy = graph_owned_by(memory, graph_clone(graph));
  TRY_ALLOC(error, copy);
  graphferry_status status = shapes_infer(copy, &out->fault);
  if (status == GRAPHFERRY_OK) out->graph = copy;
  return status == GRAPHFERRY_NO_MEMORY ? error_no_memory(error) : GRAPHFERRY_OK;
}

value_type edge_likely_type(arena *memory, graph_edge edge) {
  value_type type = edge_type(edge);
  const AttrValue__ListValue *output_shapes =
      attr_as_list(attr_find(edge.node->attrs, "_output_shapes"));
  shape claimed;
  if (!type.shape.ranked && edge.port < output_shapes->n_shape && !edge_port_name(edge) &&
      shape_from_proto(memory, output_shapes->shape[edge.port], &claimed))
    type.shape = claimed;
  return type;
}
