#include "dialect/tensors.h"

#include "dialect/types.h"
#include "graph/tensor.h"

#include "mlir_io/text/hex.h"
#include "proto/text.h"

/* A dense attribute holds every element, while a proto may list two of a trillion. Such lists are
 * expanded up to this many bytes in all, and from then on stay as they are, in a text proto. */
enum { EXPANSION_LIMIT = 256 << 20 };

static const char proto_keyword[] = "tensor_proto", proto_prefix[] = "tftensor$";

static size_t element_cost(DataType dtype) {
  return dtype == DT(STRING) ? sizeof(MlirStringRef) : dtype_describe(dtype)->size;
}

bool tensor_may_expand(converter *conv, const tensor_view *tensor) {
  uint64_t added = tensor->count - tensor->stored;
  if (!added) return true;
  size_t cost = element_cost(tensor->dtype);
  if (tensor->strings) cost += tensor_element(tensor, tensor->count - 1).size;
  if (added > (EXPANSION_LIMIT - conv->expanded_bytes) / cost) return false;
  conv->expanded_bytes += added * cost;
  return true;
}

static graphferry_status proto_attribute(converter *conv, const TensorProto *proto, MlirType type,
                                         MlirAttribute *out) {
  writer text = {0}, body = {0};
  writer_text(&text, proto_prefix);
  graphferry_status status = text_encode(&proto->base, TEXT_ONE_LINE, &text, conv->error);
  writer_format(&body, "%s : \"0x", proto_keyword);
  hex_write(&body, writer_contents(&text));
  writer_char(&body, '"');
  status = writer_close(&text, status, conv->error);
  if (status == GRAPHFERRY_OK && !body.failure)
    *out = mlirOpaqueAttrGet(conv->context, ref_of_text("tf_type"), (intptr_t)body.size, body.data,
                             type);
  return writer_close(&body, status, conv->error);
}

/* For elements that had to be expanded or narrowed, which a stand-in goes on borrowing. */
static arena *element_memory(const converter *conv) {
  return conv->tables ? conv->tables->weights.memory : conv->memory;
}

/* `tensor` has all its elements, or one for a splat. */
static graphferry_status dense_attribute(converter *conv, const tensor_view *tensor, MlirType type,
                                         weight_store *weights, MlirAttribute *out) {
  size_t count = tensor->count;
  if (tensor->dtype == DT(STRING)) {
    MlirStringRef *strings = ARENA_ARRAY(conv->scratch, MlirStringRef, count);
    TRY_ALLOC(conv->error, strings);
    for (size_t i = 0; i < count; i++) strings[i] = ref_of_span(tensor_element(tensor, i));
    *out = mlirDenseElementsAttrStringGet(type, (intptr_t)count, strings);
    return GRAPHFERRY_OK;
  }
  if (tensor->dtype == DT(BOOL)) {
    int *values = ARENA_ARRAY(conv->scratch, int, count);
    TRY_ALLOC(conv->error, values);
    for (size_t i = 0; i < count; i++) values[i] = (int)tensor_integer(tensor, i);
    *out = mlirDenseElementsAttrBoolGet(type, (intptr_t)count, values);
    return GRAPHFERRY_OK;
  }
  span bytes;
  TRY_ALLOC(conv->error, tensor_content(element_memory(conv), tensor, &bytes));
  *out = weights_attribute(weights, type, bytes);
  TRY_ALLOC(conv->error, !mlirAttributeIsNull(*out));
  return GRAPHFERRY_OK;
}

static tensor_encoding default_encoding(const tensor_view *tensor, uint64_t shortest) {
  if (shortest <= 1) return (tensor_encoding)shortest;
  return tensor->dtype == DT(STRING) ? (tensor_encoding)tensor->count : ENCODING_CONTENT;
}

static TensorProto *encode(arena *memory, const tensor_view *tensor, tensor_encoding encoding) {
  return encoding == ENCODING_CONTENT ? tensor_encode_content(memory, tensor)
                                      : tensor_encode_list(memory, tensor, (uint64_t)encoding);
}

/* `implied` is the encoding that the attribute gives with no note. */
static graphferry_status find_encoding(converter *conv, const TensorProto *proto,
                                       const tensor_view *tensor, tensor_encoding implied,
                                       tensor_encoding *out) {
  uint64_t length = tensor_list_length(proto);
  tensor_encoding found = proto->tensor_content.len ? ENCODING_CONTENT : (tensor_encoding)length;
  *out = ENCODING_IRREGULAR;
  if (length > tensor->count) return GRAPHFERRY_OK;
  const TensorProto *again = encode(conv->scratch, tensor, found);
  TRY_ALLOC(conv->error, again);
  if (!message_equal(&proto->base, &again->base)) return GRAPHFERRY_OK;
  if (found == implied || !tensor->count)
    *out = ENCODING_DEFAULT;
  else
    *out = length == tensor->count && length > 1 ? ENCODING_FULL_LIST : found;
  return GRAPHFERRY_OK;
}

graphferry_status tensor_to_mlir(converter *conv, const TensorProto *proto, MlirAttribute *out,
                                 tensor_encoding *encoding) {
  tensor_view tensor;
  MlirType type;
  TRY(tensor_decode(element_memory(conv), proto, &tensor, conv->error));
  /* Keep the unused bits of integers narrower than a byte, as TensorFlow does. */
  if (tensor.bytes && tensor.count && proto->tensor_content.len)
    tensor.bytes = (const char *)proto->tensor_content.data;
  TRY(type_to_mlir(conv, (value_type){.dtype = tensor.dtype, .shape = tensor.shape}, &type));
  const dtype_info *info = dtype_describe(tensor.dtype);
  uint64_t shortest = tensor_shortest_list(&tensor);
  bool is_dense_splat = shortest == 1 && !info->packed_as_proto;
  if (encoding) *encoding = ENCODING_DEFAULT;
  if (info->family == DTYPE_HANDLE || (!is_dense_splat && !tensor_may_expand(conv, &tensor)))
    return proto_attribute(conv, proto, type, out);

  if (encoding)
    TRY(find_encoding(
        conv, proto, &tensor,
        info->packed_as_proto ? ENCODING_CONTENT : default_encoding(&tensor, shortest), encoding));
  if (info->packed_as_proto) {
    TRY_ALLOC(conv->error, proto = tensor_encode_content(conv->scratch, &tensor));
    return proto_attribute(conv, proto, type, out);
  }
  if (is_dense_splat) tensor.count = tensor.stored = 1;
  bool may_stand_in = encoding && *encoding != ENCODING_IRREGULAR;
  return dense_attribute(conv, &tensor, type,
                         side_tables_weights(may_stand_in ? conv->tables : NULL), out);
}

static bool is_proto_attribute(MlirAttribute attribute) {
  return mlirAttributeIsAOpaque(attribute) &&
         span_is(span_of_ref(mlirOpaqueAttrGetDialectNamespace(attribute)), "tf_type") &&
         span_starts_with(span_of_ref(mlirOpaqueAttrGetData(attribute)), proto_keyword);
}

bool is_tensor_attribute(const converter *conv, MlirAttribute attribute) {
  span bytes;
  return weights_find(side_tables_weights(conv->tables), attribute, &bytes) ||
         mlirAttributeIsADenseElements(attribute) ||
         mlirAttributeIsADenseResourceElements(attribute) || is_proto_attribute(attribute);
}

static graphferry_status parse_proto_attribute(converter *conv, MlirAttribute attribute,
                                               const TensorProto **out) {
  span digits = span_of_ref(mlirOpaqueAttrGetData(attribute));
  digits = span_after(digits, span_find(digits, '"'));
  bool is_hex = span_skip(&digits, "\"0x");
  digits.size = span_find(digits, '"');
  char *bytes = arena_alloc(conv->scratch, digits.size / 2, 1);
  TRY_ALLOC(conv->error, bytes);
  span text = {bytes, digits.size / 2};
  if (!is_hex || digits.size % 2 || !hex_decode(digits.data, text.size, bytes) ||
      !span_starts_with(text, proto_prefix))
    return error_set(conv->error, GRAPHFERRY_INVALID_GRAPH,
                     "a tensor_proto must be \"0x\" and the hex of '%s' and a text proto",
                     proto_prefix);
  ProtobufCMessage *proto;
  TRY(decode_inner_text(conv, &tensor_proto__descriptor, span_after(text, strlen(proto_prefix)),
                        &proto));
  *out = (const TensorProto *)proto;
  return GRAPHFERRY_OK;
}

static graphferry_status view_strings(converter *conv, MlirAttribute attribute,
                                      tensor_view *tensor) {
  ProtobufCBinaryData *strings = ARENA_ARRAY(conv->memory, ProtobufCBinaryData, tensor->stored);
  TRY_ALLOC(conv->error, tensor->strings = strings);
  for (size_t i = 0; i < tensor->stored; i++) {
    span text = span_of_ref(mlirDenseElementsAttrGetStringValue(attribute, (intptr_t)i));
    TRY_ALLOC(conv->error, text.data = arena_text(conv->memory, text));
    strings[i] = bytes_of_span(text);
  }
  return GRAPHFERRY_OK;
}

static graphferry_status view_dense(converter *conv, MlirAttribute attribute, tensor_view *tensor) {
  const dtype_info *info = dtype_describe(tensor->dtype);
  bool is_splat = tensor->count && mlirDenseElementsAttrIsSplat(attribute);
  tensor->stored = is_splat ? 1 : tensor->count;
  if (info->family == DTYPE_STRING) return view_strings(conv, attribute, tensor);
  if (!mlirAttributeIsADenseIntElements(attribute) && !mlirAttributeIsADenseFPElements(attribute) &&
      info->family != DTYPE_COMPLEX)
    return error_set(conv->error, GRAPHFERRY_INVALID_GRAPH,
                     "a tensor of %s must be a #tf_type<tensor_proto>, not dense<>", info->name);
  char *bytes = arena_alloc(conv->memory, tensor->stored, info->size);
  TRY_ALLOC(conv->error, tensor->bytes = bytes);
  for (size_t i = 0; info->family == DTYPE_BOOL && i < tensor->stored; i++)
    bytes[i] = (char)mlirDenseElementsAttrGetBoolValue(attribute, (intptr_t)i);
  if (info->family != DTYPE_BOOL && tensor->stored)
    memcpy(bytes, mlirDenseElementsAttrGetRawData(attribute), tensor->stored * info->size);
  return GRAPHFERRY_OK;
}

static graphferry_status view_elements(converter *conv, MlirAttribute attribute,
                                       tensor_view *tensor) {
  value_type type;
  TRY(tensor_type_from_mlir(conv, mlirAttributeGetType(attribute), &type));
  *tensor = (tensor_view){.dtype = type.dtype, .shape = type.shape};
  if (dtype_is_ref(type.dtype) || !shape_element_count(type.shape, &tensor->count))
    return error_set(conv->error, GRAPHFERRY_INVALID_GRAPH,
                     "a tensor value needs a known shape and a type that is no ref");
  if (mlirAttributeIsADenseElements(attribute)) return view_dense(conv, attribute, tensor);

  span bytes;
  if (!weights_find(side_tables_weights(conv->tables), attribute, &bytes)) {
    TRY(dense_resource_bytes(attribute, &bytes, conv->error));
    TRY_ALLOC(conv->error, bytes.data = arena_text(conv->memory, bytes));
  }
  /* A blob is laid out as tensor_content is, so the same checks apply. */
  TensorProto *proto = tensor_encode_list(conv->memory, tensor, 0);
  TRY_ALLOC(conv->error, proto);
  proto->tensor_content = bytes_of_span(bytes);
  if (tensor->count && (!bytes.size || !dtype_describe(type.dtype)->size))
    return error_set(conv->error, GRAPHFERRY_INVALID_GRAPH,
                     "its dense_resource does not hold elements of this type");
  return tensor_decode(conv->memory, proto, tensor, conv->error);
}

static tensor_encoding settle_encoding(converter *conv, const tensor_view *tensor,
                                       tensor_encoding noted) {
  if (conv->choose_encoding) return conv->choose_encoding(conv, tensor);
  uint64_t shortest = tensor_shortest_list(tensor);
  if (noted == ENCODING_FULL_LIST) noted = (tensor_encoding)tensor->count;
  uint64_t length = noted == ENCODING_CONTENT ? tensor->count : (uint64_t)noted;
  size_t cost = element_cost(tensor->dtype);
  if (tensor->strings && tensor->count) cost = 1 + tensor_element(tensor, tensor->count - 1).size;
  /* All the elements that notes ask us to spell out must fit in one GraphDef. */
  uint64_t added = length > tensor->stored ? length - tensor->stored : 0;
  bool fits =
      length <= tensor->count && added <= (MESSAGE_SIZE_LIMIT - conv->expanded_bytes) / cost;
  bool holds_all = length >= shortest || (length == 0 && tensor_is_zero(tensor));
  if (!fits || !holds_all) return default_encoding(tensor, shortest);
  conv->expanded_bytes += added * cost;
  return noted;
}

graphferry_status tensor_from_mlir(converter *conv, MlirAttribute attribute,
                                   tensor_encoding encoding, const TensorProto **out) {
  tensor_view tensor;
  if (is_proto_attribute(attribute)) {
    TRY(parse_proto_attribute(conv, attribute, out));
    if (encoding == ENCODING_DEFAULT) return GRAPHFERRY_OK;
    TRY(tensor_decode(conv->memory, *out, &tensor, conv->error));
    if (dtype_describe(tensor.dtype)->family == DTYPE_HANDLE || tensor.stored < tensor.count)
      return GRAPHFERRY_OK;
  } else {
    TRY(view_elements(conv, attribute, &tensor));
  }
  *out = encode(conv->memory, &tensor, settle_encoding(conv, &tensor, encoding));
  TRY_ALLOC(conv->error, *out);
  return GRAPHFERRY_OK;
}
