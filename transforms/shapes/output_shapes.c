#include "transforms/shapes/output_shapes.h"

#include "graph/resolve.h"
#include "transforms/shapes/shapes.h"

static const char key[] = "_output_shapes";

bool output_shapes_drop_all(graphferry_graph *graph, graph_function *function) {
  for (size_t i = 0; i < function->nodes.count; i++)
    if (!attr_remove(graph->memory, &function->nodes.items[i]->attrs, key)) return false;
  return true;
}

static bool follows_from(const TensorShapeProto *hint, shape inferred) {
  if (hint->unknown_rank) return true;
  if (!inferred.ranked || inferred.rank != hint->n_dim) return false;
  for (size_t i = 0; i < hint->n_dim; i++)
    if (hint->dim[i]->size >= 0 && hint->dim[i]->size != inferred.dims[i]) return false;
  return true;
}

static bool is_proven(const graph_node *node) {
  const AttrValue__ListValue *hints = attr_as_list(attr_find(node->attrs, key));
  for (size_t i = 0; i < hints->n_shape && i < node->output_count; i++)
    if (!follows_from(hints->shape[i], node->outputs[i].shape)) return false;
  return hints->n_shape == node->output_count;
}

typedef VECTOR(value_type) type_list;

/* Inference refines arguments, and graph_resolve would not undo that. */
static bool save_argument_types(const graphferry_graph *graph, type_list *out) {
  for (size_t id = 0; id < graph->functions.count; id++) {
    const node_list *arguments = &graph->functions.items[id]->arguments;
    for (size_t i = 0; i < arguments->count; i++)
      if (!VECTOR_PUSH(graph->memory, out, arguments->items[i]->outputs[0])) return false;
  }
  return true;
}

graphferry_status output_shapes_drop_unproven(graphferry_graph *graph, graphferry_error *error) {
  type_list saved = {0};
  TRY_ALLOC(error, save_argument_types(graph, &saved));
  graphferry_status inferred = shapes_infer(graph, &(shape_options){0}, NULL);
  TRY_ALLOC(error, inferred != GRAPHFERRY_NO_MEMORY);
  for (size_t id = 0, next = 0; id < graph->functions.count; id++) {
    const graph_function *function = graph->functions.items[id];
    for (size_t i = 0; i < function->nodes.count; i++) {
      graph_node *node = function->nodes.items[i];
      if (inferred != GRAPHFERRY_OK || !is_proven(node))
        TRY_ALLOC(error, attr_remove(graph->memory, &node->attrs, key));
    }
    for (size_t i = 0; i < function->arguments.count && next < saved.count; i++)
      function->arguments.items[i]->outputs[0] = saved.items[next++];
  }
  return graph_resolve(graph, error);
}
