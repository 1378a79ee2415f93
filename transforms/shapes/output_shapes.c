#include "transforms/shapes/output_shapes.h"

#include "graph/resolve.h"
#include "transforms/shapes/shapes.h"

static const char key[] = "_output_shapes";

/* The attribute stays, as without it TensorFlow gives a While's outputs the shapes of its inputs.
 */
static bool make_results_unranked(arena *memory, graph_node *node) {
  if (!attr_as_list(attr_find(node->attrs, "output_shapes"))->n_shape) return true;
  const value_type *unranked = ARENA_ARRAY(memory, value_type, node->output_count);
  return unranked && attr_set(memory, &node->attrs, "output_shapes",
                              attr_shape_list(memory, unranked, node->output_count));
}

graphferry_status output_shapes_drop_all(graphferry_graph *graph, graphferry_error *error) {
  arena *memory = graph->memory;
  for (size_t f = 0; f < graph->functions.count; f++) {
    graph_function *function = graph->functions.items[f];
    TRY_ALLOC(error, attr_remove(memory, &function->attrs, "_input_shapes"));
    for (size_t id = f ? 0 : function->arguments.count; id < function_size(function); id++) {
      graph_node *node = function_node(function, id);
      TRY_ALLOC(error, attr_remove(memory, &node->attrs, key));
      if (node->kind == NODE_ARGUMENT) node->outputs->shape = UNRANKED_SHAPE;
      if (node_is_functional_control_flow(node))
        TRY_ALLOC(error, make_results_unranked(memory, node));
    }
  }
  return graph_resolve(graph, error);
}

static bool record(arena *memory, attr_map *attrs, const value_type *types, size_t count) {
  return !count || attr_set(memory, attrs, key, attr_shape_list(memory, types, count));
}

/* The arguments and results of the main function have theirs for the nodes that they may become. */
graphferry_status output_shapes_record(graphferry_graph *graph, graphferry_error *error) {
  TRY(shapes_infer(graph, error));
  for (size_t f = 0; f < graph->functions.count; f++) {
    const graph_function *function = graph->functions.items[f];
    for (size_t id = f ? function->arguments.count : 0; id < function_size(function); id++) {
      graph_node *node = function_node(function, id);
      bool is_custom = node->kind == NODE_OP && !node_is_built_in(node);
      if (!node->outputs_unknown && !(is_custom && attr_find(node->attrs, key)))
        TRY_ALLOC(error, record(graph->memory, &node->attrs, node->outputs, node->output_count));
    }
  }
  graph_function *main = graph_main(graph);
  for (size_t i = 0; i < main->results.count; i++) {
    graph_result *result = &main->results.items[i];
    value_type type = edge_type(result->source);
    TRY_ALLOC(error, record(graph->memory, &result->attrs, &type, 1));
  }
  return GRAPHFERRY_OK;
}

static bool follows_from(const TensorShapeProto *declared, shape inferred) {
  if (declared->unknown_rank) return true;
  if (!inferred.ranked || inferred.rank != declared->n_dim) return false;
  for (size_t i = 0; i < declared->n_dim; i++)
    if (declared->dim[i]->size >= 0 && declared->dim[i]->size != inferred.dims[i]) return false;
  return true;
}

static bool is_proven(const graph_node *node) {
  const AttrValue__ListValue *listed = attr_as_list(attr_find(node->attrs, key));
  for (size_t i = 0; i < listed->n_shape && i < node->output_count; i++)
    if (!follows_from(listed->shape[i], node->outputs[i].shape)) return false;
  return listed->n_shape == node->output_count;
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
  graphferry_status inferred = shapes_infer(graph, NULL);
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
