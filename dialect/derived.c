#include "dialect/derived.h"

#include "graph/declared_types.h"
#include "graph/signature.h"

const AttrValue *derived_find(const deriver *derive, const char *name) {
  for (size_t i = 0; i < derive->attrs.count; i++)
    if (text_equal(derive->attrs.items[i].name, name)) return derive->attrs.items[i].value;
  return NULL;
}

/* Keeps the first value that a name is given. A NULL value means that memory ran out. */
static bool add(deriver *derive, const char *name, const AttrValue *value) {
  if (!value) return false;
  return derived_find(derive, name) ||
         VECTOR_PUSH(derive->memory, &derive->attrs, (derived_attr){name, value});
}

static bool add_type(deriver *derive, const char *name, DataType dtype) {
  if (!dtype_describe(dtype)) return true;
  const AttrValue **shared = &derive->types[dtype_base(dtype)];
  if (!*shared) *shared = attr_type(derive->memory, dtype_base(dtype));
  return add(derive, name, *shared);
}

static bool add_count(deriver *derive, const char *name, size_t count) {
  if (count >= COUNT_OF(derive->small_counts))
    return add(derive, name, attr_int(derive->memory, (int64_t)count));
  const AttrValue **shared = &derive->small_counts[count];
  if (!*shared) *shared = attr_int(derive->memory, (int64_t)count);
  return add(derive, name, *shared);
}

bool types_overrule_attr(const graph_node *node, const char *name) {
  return node_is_functional_control_flow(node) || op_attr_is_derived(node->info, name);
}

/* The inputs or the outputs of a node. */
typedef struct node_side {
  const graph_node *node;
  bool is_input;
  ArgDef *const *args;
  size_t arg_count, value_count;
  segment_sizes segments;
  size_t list_count;
} node_side;

static DataType side_dtype(const node_side *side, size_t index) {
  return side->is_input ? edge_type(side->node->inputs.items[index]).dtype
                        : side->node->outputs[index].dtype;
}

/* The length of an argument, if something other than the number of values gives it. */
static bool given_length(const node_side *side, size_t index, size_t *out) {
  const ArgDef *arg = side->args[index];
  *out = 1;
  if (!*signature_length_attr(arg)) return true;
  if (side->list_count == 1) return false;
  if (side->segments.sizes && side->segments.count == side->arg_count) {
    *out = (size_t)side->segments.sizes[index];
    return true;
  }
  return !types_overrule_attr(side->node, signature_length_attr(arg)) &&
         signature_length(side->node->info->def, arg, side->node->attrs, out);
}

/* Lists whose length is not given share the remaining values equally. */
static bool find_share(const node_side *side, size_t *out) {
  size_t left = side->value_count, sharers = 0;
  for (size_t i = 0, length; i < side->arg_count; i++) {
    if (!given_length(side, i, &length))
      sharers++;
    else if (length > left)
      return false;
    else
      left -= length;
  }
  *out = sharers ? left / sharers : 0;
  return *out * sharers == left;
}

static bool add_type_list(deriver *derive, const char *name, const node_side *side, size_t first,
                          size_t length) {
  AttrValue *value = attr_new(derive->memory, ATTR_KIND(LIST));
  if (!value || !(value->list->type = ARENA_ARRAY(derive->memory, DataType, length))) return false;
  for (size_t i = 0; i < length; i++)
    value->list->type[i] = dtype_base(side_dtype(side, first + i));
  value->list->n_type = length;
  return add(derive, name, value);
}

static bool derive_side(deriver *derive, node_side side) {
  for (size_t i = 0; i < side.arg_count; i++)
    side.list_count += *signature_length_attr(side.args[i]) != '\0';
  size_t share, first = 0;
  if (!find_share(&side, &share)) return true;
  for (size_t i = 0, length; i < side.arg_count; i++, first += length) {
    const ArgDef *arg = side.args[i];
    if (!given_length(&side, i, &length)) length = share;
    if (*arg->number_attr && !add_count(derive, arg->number_attr, length)) return false;
    if (*arg->type_attr && length && !add_type(derive, arg->type_attr, side_dtype(&side, first)))
      return false;
    if (*arg->type_list_attr && !add_type_list(derive, arg->type_list_attr, &side, first, length))
      return false;
  }
  return true;
}

static bool derive_from_shapes(deriver *derive, const graph_node *node) {
  bool tensorflow_heeds;
  const char *name = declared_shape_attr(node, &tensorflow_heeds);
  if (!name || !types_overrule_attr(node, name)) return true;
  if (!text_equal(name, "shape"))
    return add(derive, name, attr_shape_list(derive->memory, node->outputs, node->output_count));
  return !node->output_count || add(derive, name, attr_shape(derive->memory, node->outputs->shape));
}

static bool derive_from_subtype(deriver *derive, const graph_node *node) {
  if (node->output_count != 1 || node->outputs->subtype_count != 1) return true;
  value_type held = node->outputs->subtypes[0];
  if (node_has_trait(node, TRAIT_RESOURCE_VARIABLE))
    return add_type(derive, "dtype", held.dtype) &&
           add(derive, "shape", attr_shape(derive->memory, held.shape));
  return !op_attr_is_derived(node->info, "element_dtype") ||
         add_type(derive, "element_dtype", held.dtype);
}

bool derive_node_attrs(deriver *derive, const graph_node *node, segment_sizes operands,
                       segment_sizes results) {
  const OpDef *def = node->info->def;
  derive->attrs.count = 0;
  return derive_side(derive, (node_side){node, true, def->input_arg, def->n_input_arg,
                                         node->inputs.count, operands, 0}) &&
         derive_side(derive, (node_side){node, false, def->output_arg, def->n_output_arg,
                                         node->output_count, results, 0}) &&
         derive_from_shapes(derive, node) && derive_from_subtype(derive, node);
}

bool derive_argument_attrs(deriver *derive, value_type type) {
  derive->attrs.count = 0;
  if (type.shape.ranked &&
      !add(derive, "_output_shapes", attr_shape_list(derive->memory, &type, 1)))
    return false;
  if (type.dtype != DT(RESOURCE) || !type.subtype_count) return true;
  return add(derive, "_handle_dtypes",
             attr_dtype_list(derive->memory, type.subtypes, type.subtype_count)) &&
         add(derive, "_handle_shapes",
             attr_shape_list(derive->memory, type.subtypes, type.subtype_count));
}

static bool shapes_agree(arena *memory, const TensorShapeProto *a, const TensorShapeProto *b) {
  shape first, second;
  return shape_from_proto(memory, a, &first) && shape_from_proto(memory, b, &second) &&
         shape_compatible(first, second);
}

bool derived_agrees(arena *memory, const AttrValue *original, const AttrValue *derived) {
  bool is_empty_list =
      original->value_case == ATTR_KIND(_NOT_SET) && derived->value_case == ATTR_KIND(LIST);
  if (original->value_case != derived->value_case && !is_empty_list) return false;
  switch (derived->value_case) {
  case ATTR_KIND(I): return original->i == derived->i;
  case ATTR_KIND(TYPE): return dtype_base(original->type) == derived->type;
  case ATTR_KIND(SHAPE): return shapes_agree(memory, original->shape, derived->shape);
  default: break;
  }
  const AttrValue__ListValue *had = attr_as_list(original), *has = attr_as_list(derived);
  if (had->n_type != has->n_type || (had->n_shape && had->n_shape != has->n_shape)) return false;
  for (size_t i = 0; i < had->n_type; i++)
    if (dtype_base(had->type[i]) != has->type[i]) return false;
  for (size_t i = 0; i < had->n_shape; i++)
    if (!shapes_agree(memory, had->shape[i], has->shape[i])) return false;
  return true;
}
