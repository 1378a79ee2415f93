#include "graph/full_type.h"

#define TFT(name) FULL_TYPE_ID__TFT_##name

static const FullTypeId element_ids[DTYPE_LIMIT] = {
    [DT(FLOAT)] = TFT(FLOAT),
    [DT(DOUBLE)] = TFT(DOUBLE),
    [DT(HALF)] = TFT(HALF),
    [DT(BFLOAT16)] = TFT(BFLOAT16),
    [DT(COMPLEX64)] = TFT(COMPLEX64),
    [DT(COMPLEX128)] = TFT(COMPLEX128),
    [DT(INT8)] = TFT(INT8),
    [DT(INT16)] = TFT(INT16),
    [DT(INT32)] = TFT(INT32),
    [DT(INT64)] = TFT(INT64),
    [DT(UINT8)] = TFT(UINT8),
    [DT(UINT16)] = TFT(UINT16),
    [DT(UINT32)] = TFT(UINT32),
    [DT(UINT64)] = TFT(UINT64),
    [DT(BOOL)] = TFT(BOOL),
    [DT(STRING)] = TFT(STRING),
    [DT(VARIANT)] = TFT(LEGACY_VARIANT),
};

/* Inside a TFT_FOR_EACH, the list attribute `name` stands for its item `index`. */
typedef struct binding {
  const graph_node *node;
  const char *name;
  size_t index;
} binding;

static FullTypeDef *new_type(arena *memory, FullTypeId id, size_t argument_count) {
  FullTypeDef *type = message_new(memory, &full_type_def__descriptor);
  if (!type || !(type->args = ARENA_ARRAY(memory, FullTypeDef *, argument_count))) return NULL;
  type->type_id = id;
  type->n_args = argument_count;
  return type;
}

static const char *variable_name(const FullTypeDef *type) {
  return type->attr_case == FULL_TYPE_DEF__ATTR_S ? type->s : "";
}

static FullTypeDef *substitute(arena *memory, const FullTypeDef *pattern, binding bound);

static FullTypeDef *substitute_variable(arena *memory, const char *name, binding bound) {
  const AttrValue *value = node_attr(bound.node, name);
  const AttrValue__ListValue *list = attr_as_list(value);
  size_t index = bound.name && text_equal(bound.name, name) ? bound.index : 0;
  DataType dtype = index < list->n_type ? list->type[index] : attr_as_type(value);
  return new_type(memory, dtype_describe(dtype) ? element_ids[dtype_base(dtype)] : TFT(UNSET), 0);
}

/* The arguments are the container, the pattern for each item, and the variable. */
static FullTypeDef *substitute_each(arena *memory, FullTypeDef *const *args, binding bound) {
  bound.name = variable_name(args[2]);
  const AttrValue *value = node_attr(bound.node, bound.name);
  size_t count = attr_as_type(value) != DT(INVALID) ? 1 : attr_as_list(value)->n_type;
  FullTypeDef *type = new_type(memory, args[0]->type_id, count);
  for (bound.index = 0; type && bound.index < count; bound.index++)
    if (!(type->args[bound.index] = substitute(memory, args[1], bound))) return NULL;
  return type;
}

static bool is_variant_tensor(const FullTypeDef *type) {
  return type->type_id == TFT(TENSOR) && type->n_args &&
         type->args[0]->type_id == TFT(LEGACY_VARIANT);
}

static FullTypeDef *substitute(arena *memory, const FullTypeDef *pattern, binding bound) {
  if (!pattern) return new_type(memory, TFT(UNSET), 0);
  if (pattern->type_id == TFT(VAR))
    return substitute_variable(memory, variable_name(pattern), bound);
  if (pattern->type_id == TFT(FOR_EACH) && pattern->n_args == 3)
    return substitute_each(memory, pattern->args, bound);
  FullTypeDef *type = new_type(memory, pattern->type_id, pattern->n_args);
  for (size_t i = 0; type && i < pattern->n_args; i++) {
    if (!(type->args[i] = substitute(memory, pattern->args[i], bound))) return NULL;
    /* TensorFlow says nothing of the contents of what holds a tensor of variants. */
    if (is_variant_tensor(type->args[i])) return new_type(memory, pattern->type_id, 0);
  }
  return type;
}

bool infer_full_type(arena *memory, const graph_node *node, FullTypeDef **out) {
  const OpDef *def = node->info->def;
  /* Its type constructor, which no OpDef shows, says that it has no outputs. */
  bool declares_any = text_equal(def->name, "MakeIterator");
  for (size_t i = 0; i < def->n_output_arg; i++)
    declares_any |= def->output_arg[i]->experimental_full_type != NULL;
  *out = declares_any ? new_type(memory, TFT(PRODUCT), def->n_output_arg) : NULL;
  for (size_t i = 0; *out && i < def->n_output_arg; i++)
    if (!((*out)->args[i] = substitute(memory, def->output_arg[i]->experimental_full_type,
                                       (binding){.node = node})))
      return false;
  return *out || !declares_any;
}
