#include "graph/tensor.h"

#include <math.h>
#include <stddef.h>

#include "proto/message.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tensor bytes are used in place");

/* Where a TensorProto lists the values of a dtype. */
typedef struct list_field {
  size_t count_offset, items_offset;
  size_t item_size;
  size_t items_per_element;
} list_field;

#define LIST(field, per_element)                                                                   \
  (list_field) {                                                                                   \
    offsetof(TensorProto, n_##field), offsetof(TensorProto, field),                                \
        sizeof *((TensorProto *)NULL)->field, per_element                                          \
  }

static list_field list_field_of(const dtype_info *type) {
  switch (type->dtype) {
  case DT(FLOAT): return LIST(float_val, 1);
  case DT(DOUBLE): return LIST(double_val, 1);
  case DT(HALF):
  case DT(BFLOAT16): return LIST(half_val, 1);
  case DT(COMPLEX64): return LIST(scomplex_val, 2);
  case DT(COMPLEX128): return LIST(dcomplex_val, 2);
  case DT(INT64): return LIST(int64_val, 1);
  case DT(UINT32): return LIST(uint32_val, 1);
  case DT(UINT64): return LIST(uint64_val, 1);
  case DT(BOOL): return LIST(bool_val, 1);
  case DT(STRING): return LIST(string_val, 1);
  case DT(RESOURCE): return LIST(resource_handle_val, 1);
  case DT(VARIANT): return LIST(variant_val, 1);
  default:
    if (type->family != DTYPE_FLOAT) return LIST(int_val, 1);
    return (list_field){offsetof(TensorProto, float8_val.len),
                        offsetof(TensorProto, float8_val.data), 1, 1};
  }
}

/* The bits of an integer that takes a byte without filling it, or else 0. */
static unsigned narrow_width(DataType dtype) {
  if (dtype == DT(INT2) || dtype == DT(UINT2)) return 2;
  return dtype == DT(INT4) || dtype == DT(UINT4) ? 4 : 0;
}

/* Types narrower than 32 bits take a whole int32 in their list. */
static bool is_widened(const dtype_info *type, list_field field) {
  return type->size && field.item_size * field.items_per_element != type->size;
}

uint64_t tensor_list_length(const TensorProto *proto) {
  const dtype_info *type = dtype_describe(proto->dtype);
  if (!type) return 0;
  list_field field = list_field_of(type);
  size_t count;
  memcpy(&count, (const char *)proto + field.count_offset, sizeof count);
  return count / field.items_per_element;
}

static bool view_list(arena *memory, const TensorProto *proto, tensor_view *out) {
  static const ProtobufCBinaryData empty_string = {0, NULL};
  static const char zeros[16];
  const dtype_info *type = dtype_describe(proto->dtype);
  uint64_t length = tensor_list_length(proto);
  out->stored = length < out->count ? length : out->count;
  if (type->family == DTYPE_STRING)
    out->strings = length ? proto->string_val : &empty_string;
  else
    out->bytes = zeros;
  if (!length) out->stored = out->count > 0;
  if (!length || out->strings) return true;

  list_field field = list_field_of(type);
  memcpy((void *)&out->bytes, (const char *)proto + field.items_offset, sizeof out->bytes);
  if (!is_widened(type, field)) return true;
  char *narrowed = arena_alloc(memory, out->stored, type->size);
  if (!narrowed) return false;
  for (size_t i = 0; i < out->stored; i++) {
    uint32_t value;
    memcpy(&value, out->bytes + i * sizeof value, sizeof value);
    if (type->family == DTYPE_BOOL) value = value != 0;
    if (narrow_width(type->dtype)) value &= (1U << narrow_width(type->dtype)) - 1;
    memcpy(narrowed + i * type->size, &value, type->size);
  }
  out->bytes = narrowed;
  return true;
}

/* The content of a string tensor is every length as a varint, and then all the bytes. */
static graphferry_status view_string_content(arena *memory, span content, tensor_view *out,
                                             graphferry_error *error) {
  const char *fault = "its tensor_content does not hold one string for each element";
  if (out->count > content.size) return error_set(error, GRAPHFERRY_INVALID_GRAPH, "%s", fault);
  ProtobufCBinaryData *strings = ARENA_ARRAY(memory, ProtobufCBinaryData, out->count);
  TRY_ALLOC(error, strings);
  size_t at = 0;
  for (size_t i = 0; i < out->count; i++) {
    bool more = true;
    for (unsigned shift = 0; more; shift += 7, at++) {
      if (at == content.size || shift > 28)
        return error_set(error, GRAPHFERRY_INVALID_GRAPH, "%s", fault);
      strings[i].len |= (size_t)(content.data[at] & 0x7F) << shift;
      more = content.data[at] & 0x80;
    }
  }
  for (size_t i = 0; i < out->count && at <= content.size; at += strings[i++].len)
    strings[i].data = (uint8_t *)content.data + at;
  if (at != content.size) return error_set(error, GRAPHFERRY_INVALID_GRAPH, "%s", fault);
  out->strings = strings;
  return GRAPHFERRY_OK;
}

static graphferry_status view_content(arena *memory, span content, tensor_view *out,
                                      graphferry_error *error) {
  const dtype_info *type = dtype_describe(out->dtype);
  out->stored = out->count;
  if (type->family == DTYPE_STRING) return view_string_content(memory, content, out, error);
  if (content.size % type->size || content.size / type->size != out->count)
    return error_set(error, GRAPHFERRY_INVALID_GRAPH,
                     "its tensor_content has %zu bytes, which is not %s of shape %s", content.size,
                     type->name, shape_label_of(out->shape).text);
  for (size_t i = 0; type->family == DTYPE_BOOL && i < content.size; i++)
    if (content.data[i] & ~1)
      return error_set(error, GRAPHFERRY_INVALID_GRAPH, "bool element %zu is neither 0 nor 1", i);
  out->bytes = content.data;
  if (!narrow_width(out->dtype)) return GRAPHFERRY_OK;
  /* Writers differ in the unused bits, so clear them: equal values must have equal bytes. */
  char *cleared = arena_alloc(memory, content.size, 1);
  TRY_ALLOC(error, out->bytes = cleared);
  for (size_t i = 0; i < content.size; i++)
    cleared[i] = (char)(content.data[i] & ((1 << narrow_width(out->dtype)) - 1));
  return GRAPHFERRY_OK;
}

bool tensor_shape_of(arena *memory, const TensorProto *proto, shape *out) {
  TensorShapeProto sizes = TENSOR_SHAPE_PROTO__INIT;
  if (proto->tensor_shape) sizes = *proto->tensor_shape;
  sizes.unknown_rank = false;
  return shape_from_proto(memory, &sizes, out);
}

graphferry_status tensor_decode(arena *memory, const TensorProto *proto, tensor_view *out,
                                graphferry_error *error) {
  *out = (tensor_view){.dtype = proto->dtype};
  const dtype_info *type = dtype_describe(proto->dtype);
  if (!type || dtype_is_ref(proto->dtype))
    return error_set(error, GRAPHFERRY_INVALID_GRAPH, "a tensor cannot have dtype %d (%s)",
                     (int)proto->dtype, dtype_enum_name(proto->dtype));
  TRY_ALLOC(error, tensor_shape_of(memory, proto, &out->shape));
  if (proto->tensor_shape && proto->tensor_shape->n_dim > RANK_LIMIT)
    return error_set(error, GRAPHFERRY_INVALID_GRAPH, "a tensor has rank %zu, but the limit is %d",
                     proto->tensor_shape->n_dim, RANK_LIMIT);
  if (!shape_element_count(out->shape, &out->count))
    return error_set(error, GRAPHFERRY_INVALID_GRAPH,
                     "a tensor has shape %s, but its sizes must be known, not negative, and "
                     "multiply to less than 2^63",
                     shape_label_of(out->shape).text);
  if (type->family == DTYPE_HANDLE) return GRAPHFERRY_OK;
  /* TensorFlow does not look at the content of a tensor with no elements. */
  if (proto->tensor_content.len && out->count)
    return view_content(memory, span_of_bytes(proto->tensor_content), out, error);
  TRY_ALLOC(error, view_list(memory, proto, out));
  return GRAPHFERRY_OK;
}

span tensor_element(const tensor_view *tensor, uint64_t index) {
  if (index >= tensor->stored) index = tensor->stored - 1;
  if (tensor->strings) return span_of_bytes(tensor->strings[index]);
  size_t size = dtype_describe(tensor->dtype)->size;
  return (span){tensor->bytes + index * size, size};
}

static uint64_t bits_of(span element) {
  uint64_t bits = 0;
  memcpy(&bits, element.data, element.size < sizeof bits ? element.size : sizeof bits);
  return bits;
}

int64_t tensor_integer(const tensor_view *tensor, uint64_t index) {
  span element = tensor_element(tensor, index);
  unsigned width = narrow_width(tensor->dtype);
  if (!width) width = 8 * (unsigned)element.size;
  uint64_t bits = bits_of(element);
  if (width == 0 || width >= 64) return (int64_t)bits;
  uint64_t top = UINT64_C(1) << (width - 1);
  bits &= 2 * top - 1;
  return (int64_t)(dtype_describe(tensor->dtype)->family == DTYPE_SIGNED ? (bits ^ top) - top
                                                                         : bits);
}

/* How a float of 8 or 16 bits is laid out, and what it does for infinity and NaN. */
typedef struct small_float {
  DataType dtype;
  unsigned exponent_bits, mantissa_bits;
  int bias;
  enum { LIKE_IEEE, NAN_IS_ALL_ONES, NAN_IS_NEGATIVE_ZERO } special;
} small_float;

static const small_float small_floats[] = {
    {DT(HALF), 5, 10, 15, LIKE_IEEE},
    {DT(BFLOAT16), 8, 7, 127, LIKE_IEEE},
    {DT(FLOAT8_E5M2), 5, 2, 15, LIKE_IEEE},
    {DT(FLOAT8_E4M3FN), 4, 3, 7, NAN_IS_ALL_ONES},
    {DT(FLOAT8_E4M3FNUZ), 4, 3, 8, NAN_IS_NEGATIVE_ZERO},
    {DT(FLOAT8_E4M3B11FNUZ), 4, 3, 11, NAN_IS_NEGATIVE_ZERO},
    {DT(FLOAT8_E5M2FNUZ), 5, 2, 16, NAN_IS_NEGATIVE_ZERO},
};

static double small_float_value(const small_float *format, uint64_t bits) {
  uint64_t sign = UINT64_C(1) << (format->exponent_bits + format->mantissa_bits);
  uint64_t unit = UINT64_C(1) << format->mantissa_bits;
  uint64_t magnitude = bits & (sign - 1), mantissa = bits & (unit - 1);
  int exponent = (int)(magnitude >> format->mantissa_bits);
  double value = ldexp((double)(exponent ? unit + mantissa : mantissa),
                       (exponent ? exponent : 1) - format->bias - (int)format->mantissa_bits);
  if (format->special == LIKE_IEEE && magnitude >= sign - unit) value = mantissa ? NAN : INFINITY;
  if (format->special == NAN_IS_ALL_ONES && magnitude == sign - 1) value = NAN;
  if (format->special == NAN_IS_NEGATIVE_ZERO && bits == sign) return NAN;
  return bits & sign ? -value : value;
}

static uint64_t small_float_bits(const small_float *format, double value) {
  uint64_t sign = UINT64_C(1) << (format->exponent_bits + format->mantissa_bits);
  uint64_t unit = UINT64_C(1) << format->mantissa_bits;
  uint64_t magnitude = format->special == LIKE_IEEE         ? sign - unit
                       : format->special == NAN_IS_ALL_ONES ? sign - 1
                                                            : sign;
  if (isfinite(value)) {
    int exponent = fabs(value) < ldexp(1, 1 - format->bias) ? 1 : ilogb(value) + format->bias;
    double steps = rint(ldexp(fabs(value), format->bias + (int)format->mantissa_bits - exponent));
    uint64_t finite = (uint64_t)(exponent - 1) * unit + (uint64_t)steps;
    if (finite < magnitude) magnitude = finite;
  } else if (isnan(value) && format->special == LIKE_IEEE) {
    magnitude |= unit / 2;
  }
  bool has_sign = signbit(value) && (magnitude || format->special != NAN_IS_NEGATIVE_ZERO);
  return has_sign ? magnitude | sign : magnitude;
}

static const small_float *small_float_of(DataType dtype) {
  const small_float *format = small_floats;
  while (format->dtype != dtype) format++;
  return format;
}

void tensor_store_float(DataType dtype, double value, void *element) {
  if (dtype == DT(FLOAT)) {
    memcpy(element, &(float){(float)value}, sizeof(float));
  } else if (dtype == DT(DOUBLE)) {
    memcpy(element, &value, sizeof value);
  } else {
    uint64_t bits = small_float_bits(small_float_of(dtype), value);
    memcpy(element, &bits, dtype_describe(dtype)->size);
  }
}

double tensor_number(const tensor_view *tensor, uint64_t index, int part) {
  dtype_family family = dtype_describe(tensor->dtype)->family;
  span element = tensor_element(tensor, index);
  if (family == DTYPE_COMPLEX) {
    element.size /= 2;
    if (part) element.data += element.size;
  } else if (part) {
    return 0;
  } else if (family != DTYPE_FLOAT) {
    int64_t value = tensor_integer(tensor, index);
    return family == DTYPE_UNSIGNED ? (double)(uint64_t)value : (double)value;
  }
  union {
    uint64_t bits;
    double wide;
    float narrow;
  } number = {bits_of(element)};
  if (element.size >= sizeof(float))
    return element.size == sizeof(float) ? number.narrow : number.wide;
  return small_float_value(small_float_of(tensor->dtype), number.bits);
}

uint64_t tensor_shortest_list(const tensor_view *tensor) {
  uint64_t length = tensor->stored;
  if (length < 2) return length;
  span last = tensor_element(tensor, length - 1);
  /* A splat is its own bytes shifted by one element, which one fast comparison shows. */
  if (!tensor->strings &&
      !memcmp(tensor->bytes, tensor->bytes + last.size, (length - 1) * last.size))
    return 1;
  while (length > 1 && span_equal(tensor_element(tensor, length - 2), last)) length--;
  return length;
}

bool tensor_is_zero(const tensor_view *tensor) {
  for (uint64_t i = 0; i < tensor->stored; i++) {
    span element = tensor_element(tensor, i);
    for (size_t j = 0; j < element.size; j++)
      if (tensor->strings || element.data[j]) return false;
  }
  return true;
}

static bool string_content(arena *memory, const tensor_view *tensor, span *out) {
  writer content = {0};
  for (uint64_t i = 0; i < tensor->count; i++) {
    size_t length = tensor_element(tensor, i).size;
    for (; length > 0x7F; length >>= 7) writer_char(&content, (char)(length | 0x80));
    writer_char(&content, (char)length);
  }
  for (uint64_t i = 0; i < tensor->count; i++) writer_span(&content, tensor_element(tensor, i));
  out->size = content.size;
  out->data = writer_take(&content, memory);
  return out->data != NULL;
}

/* The first `length` elements, which are borrowed if all are stored. */
static const void *leading_elements(arena *memory, const tensor_view *tensor, uint64_t length) {
  const char *stored = tensor->strings ? (const char *)tensor->strings : tensor->bytes;
  if (length <= tensor->stored) return stored ? stored : "";
  size_t size = tensor->strings ? sizeof *tensor->strings : dtype_describe(tensor->dtype)->size;
  char *elements = arena_alloc(memory, length, size);
  if (!elements) return NULL;
  memcpy(elements, stored, tensor->stored * size);
  for (size_t i = tensor->stored; i < length; i++)
    memcpy(elements + i * size, stored + (tensor->stored - 1) * size, size);
  return elements;
}

bool tensor_content(arena *memory, const tensor_view *tensor, span *out) {
  if (tensor->dtype == DT(STRING)) return string_content(memory, tensor, out);
  *out = (span){leading_elements(memory, tensor, tensor->count),
                tensor->count * dtype_describe(tensor->dtype)->size};
  return out->data != NULL;
}

static TensorProto *encode_header(arena *memory, const tensor_view *tensor) {
  TensorProto *proto = message_new(memory, &tensor_proto__descriptor);
  if (!proto) return NULL;
  proto->dtype = tensor->dtype;
  proto->tensor_shape = shape_to_proto(memory, tensor->shape);
  return proto->tensor_shape ? proto : NULL;
}

TensorProto *tensor_encode_content(arena *memory, const tensor_view *tensor) {
  TensorProto *proto = encode_header(memory, tensor);
  span content;
  if (!proto || !tensor_content(memory, tensor, &content)) return NULL;
  proto->tensor_content = bytes_of_span(content);
  return proto;
}

static const void *widened_elements(arena *memory, const tensor_view *tensor, uint64_t length) {
  int32_t *items = ARENA_ARRAY(memory, int32_t, length);
  for (size_t i = 0; items && i < length; i++) items[i] = (int32_t)tensor_integer(tensor, i);
  return items;
}

TensorProto *tensor_encode_list(arena *memory, const tensor_view *tensor, uint64_t length) {
  TensorProto *proto = encode_header(memory, tensor);
  if (!proto || !length) return proto;
  const dtype_info *type = dtype_describe(tensor->dtype);
  list_field field = list_field_of(type);
  const void *items = is_widened(type, field) ? widened_elements(memory, tensor, length)
                                              : leading_elements(memory, tensor, length);
  if (items && type->size && (uintptr_t)items % field.item_size)
    items = arena_copy(memory, items, length * type->size);
  if (!items) return NULL;
  size_t count = length * field.items_per_element;
  memcpy((char *)proto + field.count_offset, &count, sizeof count);
  memcpy((char *)proto + field.items_offset, (const void *)&items, sizeof items);
  return proto;
}
