#include "transforms/cut/set.h"

#include <ctype.h>

#include "graph/tensor.h"
#include "proto/text.h"

/* The field of a TensorProto that lists such elements, or NULL. */
static const char *list_field(DataType dtype) {
  switch (dtype) {
  case DT(FLOAT): return "float_val";
  case DT(DOUBLE): return "double_val";
  case DT(INT8):
  case DT(INT16):
  case DT(INT32):
  case DT(UINT8):
  case DT(UINT16): return "int_val";
  case DT(INT64): return "int64_val";
  case DT(UINT32): return "uint32_val";
  case DT(UINT64): return "uint64_val";
  case DT(BOOL): return "bool_val";
  case DT(STRING): return "string_val";
  default: return NULL;
  }
}

/* Where the element that starts at `at` ends. */
static size_t element_end(span text, size_t at) {
  for (char quote = 0; at < text.size && (quote || !strchr(",[]", text.data[at])); at++) {
    if (quote && text.data[at] == '\\' && at + 1 < text.size)
      at++;
    else if (text.data[at] == quote)
      quote = 0;
    else if (!quote && (text.data[at] == '"' || text.data[at] == '\''))
      quote = text.data[at];
  }
  return at;
}

/* Writes each element as a `field`, and finds the shape. False unless the lists are rectangular. */
static bool read_lists(span text, const char *field, writer *fields, int64_t *dims,
                       uint32_t *rank) {
  int64_t lengths[RANK_LIMIT + 1] = {0};
  size_t depth = 0, element_depth = SIZE_MAX;
  for (size_t at = 0; at < text.size;) {
    char next = text.data[at++];
    if (isspace((unsigned char)next) || (next == ',' && depth)) continue;
    if (next == ']') {
      if (!depth) return false;
      depth--;
      if (dims[depth] >= 0 && dims[depth] != lengths[depth + 1]) return false;
      dims[depth] = lengths[depth + 1];
      continue;
    }
    lengths[depth]++;
    if (next == '[') {
      if (depth == RANK_LIMIT) return false;
      lengths[++depth] = 0;
      if (*rank < depth) dims[(*rank)++] = -1;
      continue;
    }
    size_t end = element_end(text, --at);
    if (end == at || (element_depth != SIZE_MAX && element_depth != depth)) return false;
    writer_format(fields, "%s: [%.*s] ", field, (int)(end - at), text.data + at);
    element_depth = depth;
    at = end;
  }
  return !depth && lengths[0] == 1 && (element_depth == SIZE_MAX || element_depth == *rank);
}

static graphferry_status parse_elements(arena *memory, span text, DataType dtype, TensorProto **out,
                                        shape *found) {
  int64_t *dims = ARENA_ARRAY(memory, int64_t, RANK_LIMIT);
  uint32_t rank = 0;
  writer fields = {0};
  bool is_regular = dims && read_lists(text, list_field(dtype), &fields, dims, &rank);
  const char *proto = writer_take(&fields, memory);
  if (!dims || !proto) return GRAPHFERRY_NO_MEMORY;
  if (!is_regular) return GRAPHFERRY_INVALID_ARGUMENT;
  *found = (shape){true, rank, dims};
  ProtobufCMessage *message;
  TRY(text_decode(memory, &tensor_proto__descriptor, span_of(proto), NULL, &message, NULL));
  *out = (TensorProto *)message;
  const dtype_info *type = dtype_describe(dtype);
  int64_t range = INT64_C(1) << (type->size < sizeof(int32_t) ? 8 * type->size : 32);
  int64_t lowest = type->family == DTYPE_SIGNED ? -range / 2 : 0;
  for (size_t i = 0; i < (*out)->n_int_val; i++)
    if ((*out)->int_val[i] < lowest || (*out)->int_val[i] >= lowest + range)
      return GRAPHFERRY_INVALID_ARGUMENT;
  return GRAPHFERRY_OK;
}

graphferry_status setting_parse_value(arena *memory, span text, value_type type, TensorProto **out,
                                      graphferry_error *error) {
  DataType dtype = type.dtype == DT(HALF) || type.dtype == DT(BFLOAT16) ? DT(FLOAT) : type.dtype;
  if (!list_field(dtype))
    return error_set(error, GRAPHFERRY_UNSUPPORTED, "a tensor of type %s cannot be set",
                     dtype_enum_name(dtype));
  shape found = SCALAR_SHAPE;
  if (dtype == DT(STRING) &&
      (!span_starts_with(text, "[") || (type.shape.ranked && !type.shape.rank))) {
    ProtobufCBinaryData string = {text.size, (uint8_t *)arena_text(memory, text)};
    tensor_view view = {dtype, SCALAR_SHAPE, 1, 1,
                        .strings = arena_copy(memory, &string, sizeof string)};
    TRY_ALLOC(error, string.data && view.strings && (*out = tensor_encode_list(memory, &view, 1)));
  } else {
    graphferry_status status = parse_elements(memory, text, dtype, out, &found);
    TRY_ALLOC(error, status != GRAPHFERRY_NO_MEMORY);
    if (status != GRAPHFERRY_OK)
      return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                       "'%.*s' is no value of type %s; write one element, such as %s, or lists as "
                       "in [[a,b],[c,d]]",
                       SPAN_FORMAT(text), dtype_describe(type.dtype)->name,
                       dtype == DT(BOOL)     ? "false"
                       : dtype == DT(STRING) ? "\"a\""
                                             : "1");
  }
  uint64_t count;
  if (!found.rank && shape_element_count(type.shape, &count) && count) found = type.shape;
  if (!shape_compatible(found, type.shape))
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                     "the value has the shape %s, but the tensor %s", shape_label_of(found).text,
                     shape_label_of(type.shape).text);
  (*out)->dtype = dtype;
  TRY_ALLOC(error, (*out)->tensor_shape = shape_to_proto(memory, found));
  return GRAPHFERRY_OK;
}
