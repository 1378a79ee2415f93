#include "graph/declared_types.h"

#include "graph/tensor.h"

/* Up to this version a Placeholder could not say "unknown rank", and said "scalar" for it. */
enum { LAST_VAGUE_PLACEHOLDER_VERSION = 21 };

static const struct {
  const char *op, *attr;
  bool tensorflow_heeds;
} shape_attrs[] = {
    {"InfeedDequeue", "shape", true},
    {"InfeedDequeueTuple", "shapes", true},
    {"IteratorGetNext", "output_shapes", true},
    {"IteratorGetNextSync", "output_shapes", true},
    {"MultiDeviceIteratorGetNextFromShard", "output_shapes", true},
    {"OptionalGetValue", "output_shapes", false},
    {"PlaceholderWithDefault", "shape", false},
    {"UncompressElement", "output_shapes", false},
};

const char *declared_shape_attr(const graph_node *node, bool *tensorflow_heeds) {
  *tensorflow_heeds = node->kind == NODE_WHILE;
  if (node_is_functional_control_flow(node)) return "output_shapes";
  for (size_t i = 0; i < COUNT_OF(shape_attrs); i++) {
    if (*node->op != *shape_attrs[i].op || !text_equal(node->op, shape_attrs[i].op)) continue;
    *tensorflow_heeds = shape_attrs[i].tensorflow_heeds;
    return shape_attrs[i].attr;
  }
  return NULL;
}

/* Gives `types` the shapes of a shape or list(shape) attribute, if it has one for each. */
static bool take_shapes(arena *memory, const AttrValue *value, value_type *types, size_t count) {
  if (attr_as_shape(value) && count) return shape_from_proto(memory, value->shape, &types->shape);
  const AttrValue__ListValue *list = attr_as_list(value);
  for (size_t i = 0; list->n_shape == count && i < count; i++)
    if (!shape_from_proto(memory, list->shape[i], &types[i].shape)) return false;
  return true;
}

/* `held_shape` is NULL for an unknown rank. */
static bool take_subtype(arena *memory, DataType dtype, const TensorShapeProto *held_shape,
                         value_type *handle) {
  if (!dtype_describe(dtype)) return true;
  value_type *held = ARENA_NEW(memory, value_type);
  if (!held) return false;
  held->dtype = dtype;
  handle->subtypes = held;
  handle->subtype_count = 1;
  return !held_shape || shape_from_proto(memory, held_shape, &held->shape);
}

/* Refines `type` by an argument's _output_shapes, _handle_dtypes and _handle_shapes. */
static bool declare_argument_type(arena *memory, attr_map attrs, value_type *type) {
  if (type->dtype != DT(RESOURCE))
    return take_shapes(memory, attr_find(attrs, "_output_shapes"), type, 1);
  const AttrValue__ListValue *dtypes = attr_as_list(attr_find(attrs, "_handle_dtypes"));
  const AttrValue__ListValue *shapes = attr_as_list(attr_find(attrs, "_handle_shapes"));
  if (!dtypes->n_type || !shapes->n_shape) return true;
  return take_subtype(memory, dtypes->type[0], shapes->shape[0], type);
}

bool declare_argument_types(arena *memory, const graph_function *function) {
  const AttrValue *input_shapes = attr_find(function->attrs, "_input_shapes");
  const AttrValue__ListValue *list = attr_as_list(input_shapes);
  for (size_t i = 0; i < function->arguments.count; i++) {
    const graph_node *argument = function->arguments.items[i];
    if (!input_shapes && !declare_argument_type(memory, argument->attrs, argument->outputs))
      return false;
    if (list->n_shape == function->arguments.count &&
        !shape_from_proto(memory, list->shape[i], &argument->outputs->shape))
      return false;
  }
  return true;
}

bool declare_handle_data(arena *memory, const graph_function *function, size_t index,
                         value_type *type) {
  const OpDef *signature = function->extra_fields ? function->extra_fields->signature : NULL;
  if (!signature || signature->n_input_arg != function->arguments.count || type->subtype_count)
    return true;
  const ArgDef *arg = signature->input_arg[index];
  return type->dtype != DT(RESOURCE) || arg->n_handle_data != 1 ||
         take_subtype(memory, arg->handle_data[0]->dtype, arg->handle_data[0]->shape, type);
}

/* A shape attribute, or an item of a list of them. NULL if there is none. */
static const TensorShapeProto *shape_in(const AttrValue *value, size_t index) {
  const AttrValue__ListValue *list = attr_as_list(value);
  return index < list->n_shape ? list->shape[index] : attr_as_shape(value);
}

static bool take_recorded_subtypes(arena *memory, const graph_node *node, size_t port,
                                   value_type *handle) {
  const OpRecord *record = node->info->record;
  value_type *held = ARENA_ARRAY(memory, value_type, record->n_result_subtype);
  if (!held) return false;
  for (size_t i = 0; i < record->n_result_subtype; i++) {
    const OpRecord__Subtype *subtype = record->result_subtype[i];
    const AttrValue *dtype = node_attr(node, subtype->type_attr);
    const AttrValue__ListValue *dtypes = attr_as_list(dtype);
    held[i].dtype = port < dtypes->n_type ? dtypes->type[port] : attr_as_type(dtype);
    if (!dtype_describe(held[i].dtype)) return true;
    if (!*subtype->shape_attr) held[i].shape = SCALAR_SHAPE;
    const TensorShapeProto *proto = shape_in(node_attr(node, subtype->shape_attr), port);
    if (proto && !shape_from_proto(memory, proto, &held[i].shape)) return false;
  }
  handle->subtypes = held;
  handle->subtype_count = (uint32_t)record->n_result_subtype;
  return true;
}

bool declare_recorded_type(arena *memory, const graph_node *node, size_t port, value_type *type) {
  const OpRecord *record = node->info->record;
  if (record->n_result_subtype && !take_recorded_subtypes(memory, node, port, type)) return false;
  const TensorShapeProto *proto = NULL;
  size_t fixed = record->n_result_shape;
  if (fixed) proto = record->result_shape[port < fixed ? port : fixed - 1];
  if (*record->result_shape_attr)
    proto = shape_in(node_attr(node, record->result_shape_attr), port);
  return !proto || shape_from_proto(memory, proto, &type->shape);
}

static bool means_unknown_by_scalar(const graphferry_graph *graph, const graph_function *function,
                                    const graph_node *node) {
  if (text_equal(node->op, "Variable")) return true;
  return !function->name && graph_producer(graph) <= LAST_VAGUE_PLACEHOLDER_VERSION &&
         text_equal(node->op, "Placeholder");
}

static bool declare_source_types(const graphferry_graph *graph, const graph_function *function,
                                 graph_node *node) {
  arena *memory = graph->memory;
  value_type *first = node->outputs;
  if (text_equal(node->op, "Const")) {
    const TensorProto *value = attr_as_tensor(attr_find(node->attrs, "value"));
    if (value && first->dtype == DT(INVALID) && dtype_describe(value->dtype))
      first->dtype = value->dtype;
    return !value || tensor_shape_of(memory, value, &first->shape);
  }
  if (text_equal(node->op, "_Arg")) return declare_argument_type(memory, node->attrs, first);
  for (size_t i = 0; i < node->output_count; i++)
    if (!declare_recorded_type(memory, node, i, &node->outputs[i])) return false;
  if (shape_equal(first->shape, SCALAR_SHAPE) && means_unknown_by_scalar(graph, function, node))
    first->shape = UNRANKED_SHAPE;
  return true;
}

bool declare_output_types(const graphferry_graph *graph, const graph_function *function,
                          graph_node *node) {
  if (!node_is_built_in(node) || !node->output_count) return true;
  bool tensorflow_heeds;
  const char *shape_attr = declared_shape_attr(node, &tensorflow_heeds);
  if (shape_attr)
    return take_shapes(graph->memory, node_attr(node, shape_attr), node->outputs,
                       node->output_count);
  if (!node->info->def->n_input_arg) return declare_source_types(graph, function, node);
  if (node->outputs->dtype != DT(VARIANT) ||
      (!text_equal(node->op, "TensorListReserve") && !text_equal(node->op, "EmptyTensorList")))
    return true;
  node->outputs->shape = SCALAR_SHAPE;
  return take_subtype(graph->memory, attr_as_type(node_attr(node, "element_dtype")), NULL,
                      node->outputs);
}
