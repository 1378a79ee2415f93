#include "transforms/shapes/output_shapes.h"

#include "graph/resolve.h"
#include "transforms/shapes/shapes.h"

static const char key[] = "_output_shapes";

/* The attribute stays, as without it TensorFlow gives a While's outputs the shapes of its inputs.
 */
static bool make_results_unranked(arena *memory, graph_node *node) {
  if (!node_is_functional_control_flow(node) ||
      !attr_as_list(attr_find(node->attrs, "output_shapes"))->n_shape)
    return true;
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

/* Whether `declared` may stay beside what inference found. */
typedef bool shape_test(shape declared, shape inferred);

static bool follows_from(shape declared, shape inferred) {
  if (!declared.ranked) return true;
  if (!inferred.ranked || inferred.rank != declared.rank) return false;
  for (size_t i = 0; i < declared.rank; i++)
    if (declared.dims[i] >= 0 && declared.dims[i] != inferred.dims[i]) return false;
  return true;
}

/* Whether shapes `first` and on of the attribute pass for the outputs of the node. */
static bool all_pass(arena *memory, shape_test *test, const AttrValue *value, size_t first,
                     const graph_node *node) {
  const AttrValue__ListValue *listed = attr_as_list(value);
  shape declared;
  for (size_t i = 0; first + i < listed->n_shape && i < node->output_count; i++)
    if (!shape_from_proto(memory, listed->shape[first + i], &declared) ||
        !test(declared, node->outputs[i].shape))
      return false;
  return true;
}

static bool drop_from_node(arena *memory, shape_test *test, graph_node *node) {
  const AttrValue *listed = attr_find(node->attrs, key);
  bool stays = attr_as_list(listed)->n_shape == node->output_count &&
               all_pass(memory, test, listed, 0, node);
  if (!stays && !attr_remove(memory, &node->attrs, key)) return false;
  return all_pass(memory, test, attr_find(node->attrs, "output_shapes"), 0, node) ||
         make_results_unranked(memory, node);
}

/* The same for what a resource argument holds. `declared` is its type before inference. */
static bool drop_held(arena *memory, shape_test *test, graph_node *argument, value_type *declared) {
  const AttrValue__ListValue *listed = attr_as_list(attr_find(argument->attrs, "_handle_shapes"));
  const value_type *inferred = argument->outputs;
  shape held;
  for (size_t i = 0; i < listed->n_shape; i++) {
    if (!shape_from_proto(memory, listed->shape[i], &held)) return false;
    if (test(held, i < inferred->subtype_count ? inferred->subtypes[i].shape : UNRANKED_SHAPE))
      continue;
    declared->subtype_count = 0;
    return attr_remove(memory, &argument->attrs, "_handle_shapes") &&
           attr_remove(memory, &argument->attrs, "_handle_dtypes");
  }
  return true;
}

/* `declared` has the types that its arguments had before inference, which they get back. */
static bool drop_from_function(arena *memory, shape_test *test, graph_function *function,
                               value_type *declared) {
  for (size_t i = 0; i < function->nodes.count; i++)
    if (!drop_from_node(memory, test, function->nodes.items[i])) return false;
  for (size_t i = 0; i < function->arguments.count; i++) {
    graph_node *argument = function->arguments.items[i];
    bool stays = all_pass(memory, test, attr_find(function->attrs, "_input_shapes"), i, argument);
    if ((!stays && !attr_remove(memory, &function->attrs, "_input_shapes")) ||
        (function->name && !(drop_from_node(memory, test, argument) &&
                             drop_held(memory, test, argument, &declared[i]))))
      return false;
    stays = test(declared[i].shape, argument->outputs->shape);
    argument->outputs[0] = declared[i];
    if (!stays && function->name) argument->outputs->shape = UNRANKED_SHAPE;
  }
  return true;
}

static graphferry_status drop_failing(graphferry_graph *graph, shape_test *test,
                                      graphferry_error *error) {
  if (graph->functions.count == 1 && !function_has_attr(graph_main(graph), key))
    return GRAPHFERRY_OK;
  /* Inference refines arguments, and graph_resolve would not undo that. */
  VECTOR(value_type) declared = {0};
  TRY_ALLOC(error, VECTOR_RESERVE(graph->memory, &declared, 1)); /* So that `items` is not NULL. */
  for (size_t id = 0; id < graph->functions.count; id++) {
    const node_list *arguments = &graph->functions.items[id]->arguments;
    for (size_t i = 0; i < arguments->count; i++)
      TRY_ALLOC(error, VECTOR_PUSH(graph->memory, &declared, arguments->items[i]->outputs[0]));
  }
  bool had_inferred_shapes = graph->has_inferred_shapes;
  graphferry_status inferred = shapes_infer(graph, NULL);
  TRY_ALLOC(error, inferred != GRAPHFERRY_NO_MEMORY);
  graph->has_inferred_shapes = had_inferred_shapes;
  if (inferred != GRAPHFERRY_OK) return output_shapes_drop_all(graph, error);
  for (size_t id = 0, next = 0; id < graph->functions.count; id++) {
    graph_function *function = graph->functions.items[id];
    TRY_ALLOC(error, drop_from_function(graph->memory, test, function, declared.items + next));
    next += function->arguments.count;
  }
  return graph_resolve(graph, error);
}

graphferry_status output_shapes_drop_unproven(graphferry_graph *graph, graphferry_error *error) {
  return drop_failing(graph, follows_from, error);
}

graphferry_status output_shapes_drop_contradicted(graphferry_graph *graph,
                                                  graphferry_error *error) {
  return drop_failing(graph, shape_compatible, error);
}
