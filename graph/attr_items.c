#include "graph/attr_items.h"

#include "graph/tensor.h"

#define ROW(kind, field)                                                                           \
  {ATTR_KIND(kind), offsetof(AttrValue__ListValue, n_##field),                                     \
   offsetof(AttrValue__ListValue, field), sizeof *((AttrValue__ListValue *)NULL)->field}

static const struct {
  AttrValue__ValueCase single;
  size_t count_offset, array_offset, item_size; /* The offsets are in a list. */
} kinds[] = {
    [GRAPHFERRY_ATTR_STRING] = ROW(S, s),
    [GRAPHFERRY_ATTR_INT] = ROW(I, i),
    [GRAPHFERRY_ATTR_FLOAT] = ROW(F, f),
    [GRAPHFERRY_ATTR_BOOL] = ROW(B, b),
    [GRAPHFERRY_ATTR_TYPE] = ROW(TYPE, type),
    [GRAPHFERRY_ATTR_SHAPE] = ROW(SHAPE, shape),
    [GRAPHFERRY_ATTR_TENSOR] = ROW(TENSOR, tensor),
    [GRAPHFERRY_ATTR_FUNCTION] = ROW(FUNC, func),
    [GRAPHFERRY_ATTR_PLACEHOLDER] = {ATTR_KIND(PLACEHOLDER), .item_size = sizeof(char *)},
};

/* The fields of an AttrValue are a union, so each lies where `s` does. */
attr_items attr_items_of(const AttrValue *value) {
  const char *list = (const char *)attr_as_list(value);
  for (size_t kind = GRAPHFERRY_ATTR_STRING; value && kind < COUNT_OF(kinds); kind++) {
    attr_items items = {(graphferry_attr_kind)kind, 1, &value->s};
    if (value->value_case == kinds[kind].single) return items;
    if (kind == GRAPHFERRY_ATTR_PLACEHOLDER) break;
    memcpy(&items.count, list + kinds[kind].count_offset, sizeof items.count);
    memcpy((void *)&items.array, list + kinds[kind].array_offset, sizeof items.array);
    if (items.count) return items;
  }
  return (attr_items){0};
}

static graphferry_status check_shape(graphferry_tensor_type type, shape *out,
                                     graphferry_error *error) {
  if (type.rank > RANK_LIMIT)
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT, "a shape has at most %d dimensions",
                     RANK_LIMIT);
  for (int i = 0; i < type.rank; i++)
    if (type.dims[i] < UNKNOWN_SIZE)
      return error_set(error, GRAPHFERRY_INVALID_ARGUMENT, "a size cannot be %lld",
                       (long long)type.dims[i]);
  *out = type.rank < 0 ? UNRANKED_SHAPE : (shape){true, (uint32_t)type.rank, type.dims};
  return GRAPHFERRY_OK;
}

static bool copy_string(arena *memory, graphferry_bytes string, ProtobufCBinaryData *out) {
  *out = (ProtobufCBinaryData){string.size, arena_copy(memory, string.data, string.size)};
  return out->data != NULL;
}

static bool copy_elements(arena *memory, const graphferry_tensor *tensor, size_t size,
                          tensor_view *view) {
  if (size) return (view->bytes = arena_copy(memory, tensor->data, view->stored * size)) != NULL;
  ProtobufCBinaryData *strings = ARENA_ARRAY(memory, ProtobufCBinaryData, view->stored);
  for (size_t i = 0; strings && i < view->stored; i++)
    if (!copy_string(memory, tensor->strings[i], &strings[i])) return false;
  return (view->strings = strings) != NULL;
}

static graphferry_status copy_tensor(arena *memory, const graphferry_tensor *tensor,
                                     TensorProto **out, graphferry_error *error) {
  const dtype_info *type = dtype_describe((DataType)tensor->type.dtype);
  if (!type || type->family == DTYPE_HANDLE)
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                     "a tensor must hold numbers, bools or strings");
  tensor_view view = {.dtype = type->dtype, .stored = tensor->stored};
  TRY(check_shape(tensor->type, &view.shape, error));
  if (!shape_element_count(view.shape, &view.count) || view.stored > view.count ||
      (view.count && !view.stored))
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                     "%llu elements cannot fill a tensor of shape %s",
                     (unsigned long long)view.stored, shape_label_of(view.shape).text);
  if (view.stored > MESSAGE_SIZE_LIMIT / (type->size ? type->size : 1))
    return error_set(error, GRAPHFERRY_TOO_LARGE,
                     "a tensor of over 2 GB does not fit in a GraphDef");
  TRY_ALLOC(error, copy_elements(memory, tensor, type->size, &view));
  /* The encodings that TensorFlow chooses. */
  bool is_whole = type->size && view.stored == view.count && view.count > 1;
  TRY_ALLOC(error, *out = is_whole ? tensor_encode_content(memory, &view)
                                   : tensor_encode_list(memory, &view, view.stored));
  return GRAPHFERRY_OK;
}

static graphferry_status copy_name(arena *memory, graphferry_bytes name, char **out,
                                   graphferry_error *error) {
  TRY_ALLOC(error, *out = arena_copy(memory, name.data, name.size));
  return GRAPHFERRY_OK;
}

/* Makes `item` an AttrValue of item `i` alone. */
static graphferry_status copy_item(arena *memory, const graphferry_attr_def *def, size_t i,
                                   AttrValue *item, graphferry_error *error) {
  shape dims;
  item->value_case = kinds[def->kind].single;
  switch (def->kind) {
  case GRAPHFERRY_ATTR_STRING:
    TRY_ALLOC(error, copy_string(memory, def->strings[i], &item->s));
    break;
  case GRAPHFERRY_ATTR_INT: item->i = def->ints[i]; break;
  case GRAPHFERRY_ATTR_FLOAT: item->f = def->floats[i]; break;
  case GRAPHFERRY_ATTR_BOOL: item->b = def->ints[i] != 0; break;
  case GRAPHFERRY_ATTR_TYPE: item->type = (DataType)def->ints[i]; break;
  case GRAPHFERRY_ATTR_SHAPE:
    TRY(check_shape(def->shapes[i], &dims, error));
    TRY_ALLOC(error, item->shape = shape_to_proto(memory, dims));
    break;
  case GRAPHFERRY_ATTR_TENSOR: return copy_tensor(memory, &def->tensors[i], &item->tensor, error);
  case GRAPHFERRY_ATTR_FUNCTION:
    TRY_ALLOC(error, item->func = message_new(memory, &name_attr_list__descriptor));
    return copy_name(memory, def->strings[i], &item->func->name, error);
  default: return copy_name(memory, def->strings[i], &item->placeholder, error);
  }
  return GRAPHFERRY_OK;
}

graphferry_status attr_from_def(arena *memory, const graphferry_attr_def *def, AttrValue **out,
                                graphferry_error *error) {
  bool is_empty_list = def->is_list && !def->count;
  if (!is_empty_list && (!def->kind || (size_t)def->kind >= COUNT_OF(kinds) || !def->ints ||
                         (def->is_list && def->kind == GRAPHFERRY_ATTR_PLACEHOLDER)))
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                     "it has no items of a kind that it can hold");
  TRY_ALLOC(error, *out = attr_new(memory, ATTR_KIND(LIST)));
  if (!def->is_list) return copy_item(memory, def, 0, *out, error);
  if (is_empty_list) return GRAPHFERRY_OK;
  size_t size = kinds[def->kind].item_size;
  char *list = (char *)(*out)->list, *array = arena_alloc(memory, def->count, size);
  TRY_ALLOC(error, array);
  for (size_t i = 0; i < def->count; i++) {
    AttrValue item = ATTR_VALUE__INIT;
    TRY(copy_item(memory, def, i, &item, error));
    memcpy(array + i * size, &item.s, size);
  }
  memcpy(list + kinds[def->kind].count_offset, &def->count, sizeof def->count);
  memcpy(list + kinds[def->kind].array_offset, (const void *)&array, sizeof array);
  return GRAPHFERRY_OK;
}
