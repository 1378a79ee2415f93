#include "models/freeze/retype.h"

#include "graph/signature.h"
#include "transforms/copy.h"
#include "transforms/replace_op.h"

static bool retype_list(arena *memory, attr_map *attrs, const char *key, carried variables) {
  const AttrValue__ListValue *old = attr_as_list(attr_find(*attrs, key));
  if (!old->n_type) return true;
  AttrValue *value = attr_new(memory, ATTR_KIND(LIST));
  if (!value || !(value->list->type = ARENA_ARRAY(memory, DataType, old->n_type))) return false;
  value->list->n_type = old->n_type;
  for (size_t i = 0; i < old->n_type; i++)
    value->list->type[i] = variables[i] ? variables[i]->type.dtype : old->type[i];
  return attr_set(memory, attrs, key, value);
}

static bool retype_args(arena *memory, graph_node *node, ArgDef **args, size_t arg_count,
                        carried variables, size_t count) {
  for (size_t i = 0, first = 0, length; i < arg_count; i++, first += length) {
    if (!signature_length(node->info->def, args[i], node->attrs, &length) || length > count - first)
      break;
    if (*args[i]->type_list_attr) {
      if (!retype_list(memory, &node->attrs, args[i]->type_list_attr, variables + first))
        return false;
    } else if (*args[i]->type_attr && length && variables[first]) {
      const AttrValue *dtype = attr_type(memory, variables[first]->type.dtype);
      if (!attr_set(memory, &node->attrs, args[i]->type_attr, dtype)) return false;
    }
  }
  return true;
}

/* A list of shapes says "scalar" for a handle. */
static bool reshape_list(arena *memory, attr_map *attrs, const char *key, carried variables,
                         size_t count) {
  const AttrValue__ListValue *old = attr_as_list(attr_find(*attrs, key));
  if (!old->n_shape) return true;
  AttrValue *value = attr_new(memory, ATTR_KIND(LIST));
  if (!value || !(value->list->shape = ARENA_ARRAY(memory, TensorShapeProto *, old->n_shape)))
    return false;
  value->list->n_shape = old->n_shape;
  for (size_t i = 0; i < old->n_shape; i++) {
    bool changes = i < count && variables[i];
    value->list->shape[i] =
        changes ? shape_to_proto(memory, variables[i]->type.shape) : old->shape[i];
    if (!value->list->shape[i]) return false;
  }
  return attr_set(memory, attrs, key, value);
}

bool retype_node(arena *memory, graph_node *node, carried inputs, carried outputs) {
  const OpDef *def = node->info ? node->info->def : NULL;
  node->extra_fields = NULL; /* Its full type tells of handles. */
  if (def &&
      (!retype_args(memory, node, def->input_arg, def->n_input_arg, inputs, node->inputs.count) ||
       !retype_args(memory, node, def->output_arg, def->n_output_arg, outputs, node->output_count)))
    return false;
  return attr_remove(memory, &node->attrs, "_read_only_resource_inputs") &&
         reshape_list(memory, &node->attrs, "output_shapes", outputs, node->output_count) &&
         reshape_list(memory, &node->attrs, "_output_shapes", outputs, node->output_count);
}

static TensorProto *scalar_tensor(arena *memory, DataType dtype, const void *value) {
  TensorProto *tensor = message_new(memory, &tensor_proto__descriptor);
  size_t size = dtype_describe(dtype)->size;
  if (!tensor || !(tensor->tensor_shape = shape_to_proto(memory, SCALAR_SHAPE))) return NULL;
  tensor->dtype = dtype;
  tensor->tensor_content = (ProtobufCBinaryData){size, arena_copy(memory, value, size)};
  return tensor->tensor_content.data ? tensor : NULL;
}

static graph_node *add_beside(graphferry_graph *graph, graph_function *function, name_pool *names,
                              const graph_node *node, const char *role) {
  const char *name = name_pool_take(names, arena_format(graph->memory, "%s/%s", node->name, role));
  return name ? graph_add_node(graph, function, name, "NoOp") : NULL;
}

/* Makes `node` a constant that runs when `read` would have: in v1 control flow, that may be never
 * or many times. Only an Identity can wait for one output of a Switch. */
static bool replace_with_const(graphferry_graph *graph, graph_function *function, name_pool *names,
                               const graph_node *read, const variable *source, graph_node *node,
                               const TensorProto *value) {
  graph_node *pivot = add_beside(graph, function, names, read, "pivot");
  return value && pivot &&
         node_replace_with_identity(graph, pivot, read->inputs.items[0], source->type.dtype) &&
         node_replace_with_const(graph, node, value->dtype, value) &&
         graph_add_control(graph, node, pivot);
}

/* GatherV2 needs to be told what ResourceGather implies: the axis after the batch dimensions. */
static bool add_gather_axis(graphferry_graph *graph, graph_function *function, name_pool *names,
                            graph_node *read, const variable *source) {
  int32_t batch_dims = (int32_t)attr_as_int(node_attr(read, "batch_dims"), 0);
  graph_node *axis = add_beside(graph, function, names, read, "axis");
  return axis &&
         replace_with_const(graph, function, names, read, source, axis,
                            scalar_tensor(graph->memory, DT(INT32), &batch_dims)) &&
         graph_add_input(graph, read, (graph_edge){.node = axis}) &&
         attr_remove(graph->memory, &read->attrs, "validate_indices") &&
         attr_set(graph->memory, &read->attrs, "Taxis", attr_type(graph->memory, DT(INT32)));
}

bool retype_read(graphferry_graph *graph, graph_function *function, name_pool *names,
                 graph_node *read, const char *plain_op, carried inputs) {
  arena *memory = graph->memory;
  if (text_equal(plain_op, "Const"))
    return replace_with_const(graph, function, names, read, inputs[0], read,
                              scalar_tensor(memory, DT(BOOL), &(bool){true}));
  if (text_equal(plain_op, "GatherV2") && !add_gather_axis(graph, function, names, read, inputs[0]))
    return false;
  const AttrValue *type = text_equal(plain_op, "IdentityN")
                              ? node_attr(read, "dtypes")
                              : attr_type(memory, inputs[0]->type.dtype);
  const char *type_key = span_starts_with(span_of(plain_op), "Gather") ? "Tparams" : "T";
  if (!read->output_count) read->attrs = (attr_map){0}; /* They describe no outputs. */
  read->op = plain_op;
  return attr_set(memory, &read->attrs, type_key, type) &&
         attr_remove(memory, &read->attrs, "dtype") &&
         attr_remove(memory, &read->attrs, "dtypes") && attr_remove(memory, &read->attrs, "N");
}

static graph_node *copy_argument(graphferry_graph *graph, graph_function *function,
                                 const graph_node *original, const variable *source) {
  graph_node *argument = graph_add_argument(graph, function, original->name,
                                            source ? source->type : original->outputs[0]);
  if (!argument) return NULL;
  argument->attrs = original->attrs;
  bool copied = !source || (attr_remove(graph->memory, &argument->attrs, "_handle_dtypes") &&
                            attr_remove(graph->memory, &argument->attrs, "_handle_shapes") &&
                            attr_set(graph->memory, &argument->attrs, "_output_shapes",
                                     attr_shape_list(graph->memory, &source->type, 1)));
  return copied ? argument : NULL;
}

/* Its signature no longer matches those of the functions that claim the same interface. */
static bool copy_details(arena *memory, const graph_function *original, graph_function *copy,
                         carried arguments) {
  copy->attrs = original->attrs;
  copy->position = original->position;
  if (original->extra_fields) {
    FunctionDef *extra = message_shallow_copy(memory, &original->extra_fields->base);
    if (!extra) return false;
    extra->n_resource_arg_unique_id = 0;
    copy->extra_fields = extra;
  }
  return attr_remove(memory, &copy->attrs, "api_implements") &&
         attr_remove(memory, &copy->attrs, "api_preferred_device") &&
         reshape_list(memory, &copy->attrs, "_input_shapes", arguments, copy->arguments.count);
}

graph_function *retype_copy_function(freezer *freeze, const graph_function *original,
                                     const char *name, carried arguments) {
  graphferry_graph *graph = freeze->graph;
  graph_function *copy = graph_add_function(graph, name);
  graph_node **nodes = ARENA_ARRAY(freeze->scratch, graph_node *, function_size(original));
  if (!copy || !nodes) return NULL;
  for (size_t i = 0; i < original->arguments.count; i++) {
    if (!(nodes[i] = copy_argument(graph, copy, original->arguments.items[i], arguments[i])))
      return NULL;
    nodes[i]->id = i;
    if (arguments[i] &&
        !pointer_map_put(freeze->scratch, &freeze->passed_as, nodes[i], arguments[i]))
      return NULL;
  }
  if (!function_copy_nodes(graph, original, copy, nodes)) return NULL;
  for (size_t i = 0; i < original->results.count; i++) {
    graph_result result = original->results.items[i];
    result.source = (graph_edge){.node = nodes[result.source.node->id], .port = result.source.port};
    if (!VECTOR_PUSH(graph->memory, &copy->results, result)) return NULL;
  }
  for (size_t i = 0; i < original->control_results.count; i++) {
    graph_control_result result = original->control_results.items[i];
    result.node = nodes[result.node->id];
    if (!VECTOR_PUSH(graph->memory, &copy->control_results, result)) return NULL;
  }
  return copy_details(graph->memory, original, copy, arguments) ? copy : NULL;
}
