#include <math.h>

#include "dialect/attributes.h"
#include "dialect/tensors.h"
#include "dialect/types.h"
#include "graph/tensor.h"
#include "mlir_io/module_io.h"

static graphferry_status convert(converter *conv, MlirAttribute attribute, int depth,
                                 const AttrValue **out);

static graphferry_status made(converter *conv, const AttrValue *value, const AttrValue **out) {
  TRY_ALLOC(conv->error, *out = value);
  return GRAPHFERRY_OK;
}

static graphferry_status refuse(converter *conv, MlirAttribute attribute) {
  conv->text.size = 0;
  mlirAttributePrint(attribute, capture_text, &conv->text);
  return error_set(conv->error, GRAPHFERRY_INVALID_GRAPH, "a GraphDef has no attribute like %.*s",
                   SPAN_FORMAT(writer_contents(&conv->text)));
}

static float float_of(const converter *conv, MlirAttribute attribute) {
  float value = (float)mlirFloatAttrGetValueDouble(attribute);
  if (!isnan(value) || !mlirTypeEqual(mlirAttributeGetType(attribute), conv->f32)) return value;
  /* Going through a double changed a signalling NaN. */
  MlirType scalar = mlirRankedTensorTypeGet(0, NULL, conv->f32, mlirAttributeGetNull());
  memcpy(&value, mlirDenseElementsAttrGetRawData(mlirDenseElementsAttrSplatGet(scalar, attribute)),
         sizeof value);
  return value;
}

static graphferry_status shape_value(converter *conv, TensorShapeProto *proto,
                                     const AttrValue **out) {
  AttrValue *value = attr_new(conv->memory, ATTR_KIND(SHAPE));
  if (value) value->shape = proto;
  return made(conv, value, out);
}

/* Older releases spelt types and shapes as strings. */
static graphferry_status convert_string(converter *conv, span text, const AttrValue **out) {
  DataType dtype;
  if (!conv->is_tfg && span_starts_with(text, "tfdtype$") &&
      dtype_parse_enum_name(span_after(text, strlen("tfdtype$")), &dtype))
    return made(conv, attr_type(conv->memory, dtype), out);
  if (!conv->is_tfg && span_starts_with(text, "tfshape$")) {
    ProtobufCMessage *proto;
    TRY(decode_inner_text(conv, &tensor_shape_proto__descriptor,
                          span_after(text, strlen("tfshape$")), &proto));
    return shape_value(conv, (TensorShapeProto *)proto, out);
  }
  TRY_ALLOC(conv->error, text.data = arena_text(conv->memory, text));
  return made(conv, attr_string(conv->memory, text), out);
}

static graphferry_status convert_type(converter *conv, MlirType type, const AttrValue **out) {
  if (mlirTypeIsANone(type)) return made(conv, attr_type(conv->memory, DT(INVALID)), out);
  const value_type *found;
  TRY(type_from_mlir(conv, type, &found));
  return made(conv, attr_type(conv->memory, found->dtype), out);
}

/* `name` is a symbol or an empty string, and `members` a dictionary or null. */
static graphferry_status convert_function(converter *conv, MlirAttribute name,
                                          MlirAttribute members, int depth, const AttrValue **out) {
  span symbol = mlirAttributeIsAFlatSymbolRef(name)
                    ? span_of_ref(mlirFlatSymbolRefAttrGetValue(name))
                    : span_of("");
  const char *function_name;
  TRY(converter_copy_name(conv, converter_rename(conv, symbol), &function_name));
  attr_map attrs = {.count = members.ptr ? (size_t)mlirDictionaryAttrGetNumElements(members) : 0};
  TRY_ALLOC(conv->error, attrs.entries = ARENA_ARRAY(conv->memory, AttrEntry *, attrs.count));
  for (size_t i = 0; i < attrs.count; i++) {
    MlirNamedAttribute member = mlirDictionaryAttrGetElement(members, (intptr_t)i);
    const char *key;
    const AttrValue *value;
    TRY(converter_copy_name(conv, identifier_text(member.name), &key));
    TRY(convert(conv, member.attribute, depth + 3, &value));
    TRY_ALLOC(conv->error, attrs.entries[i] = attr_entry(conv->memory, key, value));
  }
  attr_sort(attrs);
  return made(conv, attr_func(conv->memory, function_name, attrs), out);
}

/* Parses what stands between the brackets of an opaque attribute, as an array. */
static graphferry_status parse_members(converter *conv, span text, MlirAttribute *out) {
  conv->text.size = 0;
  writer_char(&conv->text, '[');
  writer_span(&conv->text, text);
  writer_char(&conv->text, ']');
  TRY(writer_finish(&conv->text, conv->error));
  return attribute_read(conv->context, writer_contents(&conv->text), out, conv->error);
}

static graphferry_status convert_opaque(converter *conv, MlirAttribute attribute, int depth,
                                        const AttrValue **out) {
  span body = span_of_ref(mlirOpaqueAttrGetData(attribute));
  span keyword = {body.data, span_find(body, '<')};
  if (!span_is(span_of_ref(mlirOpaqueAttrGetDialectNamespace(attribute)), "tf_type") ||
      keyword.size == body.size || !span_ends_with(body, ">"))
    return refuse(conv, attribute);
  span inner = {body.data + keyword.size + 1, body.size - keyword.size - 2};
  if (span_is(keyword, "shape")) {
    TensorShapeProto *proto;
    TRY(shape_parse(conv, inner, &proto));
    return shape_value(conv, proto, out);
  }
  MlirAttribute members;
  TRY(parse_members(conv, inner, &members));
  intptr_t count = mlirArrayAttrGetNumElements(members);
  if (!count) return refuse(conv, attribute);
  MlirAttribute first = mlirArrayAttrGetElement(members, 0);
  span text = string_of_attribute(first);
  if (span_is(keyword, "placeholder") && count == 1 && text.data) {
    AttrValue *value = attr_new(conv->memory, ATTR_KIND(PLACEHOLDER));
    TRY_ALLOC(conv->error, *out = value);
    return converter_copy_name(conv, text, (const char **)&value->placeholder);
  }
  if (span_is(keyword, "func") && count == 2 &&
      (mlirAttributeIsAFlatSymbolRef(first) || (text.data && !text.size)) &&
      mlirAttributeIsADictionary(mlirArrayAttrGetElement(members, 1)))
    return convert_function(conv, first, mlirArrayAttrGetElement(members, 1), depth, out);
  return refuse(conv, attribute);
}

/* Appends to the list's array `field`, which gets room for `total` items on first use. */
#define APPEND(field, item)                                                                        \
  ((list->field || (list->field = arena_alloc(memory, total, sizeof *list->field))) &&             \
   (list->field[list->n_##field++] = (item), true))

/* A list of lists of integers has no other spelling than a list of tensors. */
static TensorProto *row_as_tensor(arena *memory, const AttrValue__ListValue *row) {
  int64_t size = (int64_t)row->n_i;
  tensor_view view = {DT(INT64), {true, 1, &size}, row->n_i, row->n_i, (const char *)row->i, NULL};
  return tensor_encode_content(memory, &view);
}

/* False when memory runs out. `item` is of a kind that a list can hold. */
static bool append_item(arena *memory, AttrValue__ListValue *list, size_t total,
                        const AttrValue *item) {
  switch (item->value_case) {
  case ATTR_KIND(S): return APPEND(s, item->s);
  case ATTR_KIND(I): return APPEND(i, item->i);
  case ATTR_KIND(F): return APPEND(f, item->f);
  case ATTR_KIND(B): return APPEND(b, item->b);
  case ATTR_KIND(TYPE): return APPEND(type, item->type);
  case ATTR_KIND(SHAPE): return APPEND(shape, item->shape);
  case ATTR_KIND(TENSOR): return APPEND(tensor, item->tensor);
  case ATTR_KIND(FUNC): return APPEND(func, item->func);
  default: {
    TensorProto *row = row_as_tensor(memory, item->list);
    return row && APPEND(tensor, row);
  }
  }
}

static graphferry_status convert_array(converter *conv, MlirAttribute array, int depth,
                                       const AttrValue **out) {
  AttrValue *value = attr_new(conv->memory, ATTR_KIND(LIST));
  TRY_ALLOC(conv->error, *out = value);
  size_t count = (size_t)mlirArrayAttrGetNumElements(array);
  for (size_t i = 0; i < count; i++) {
    MlirAttribute element = mlirArrayAttrGetElement(array, (intptr_t)i);
    const AttrValue *item;
    TRY(convert(conv, element, depth + 1, &item));
    bool is_other_list = item->value_case == ATTR_KIND(LIST) &&
                         (!mlirAttributeIsAArray(element) ||
                          item->list->n_i != (size_t)mlirArrayAttrGetNumElements(element));
    if (is_other_list || item->value_case == ATTR_KIND(PLACEHOLDER) ||
        item->value_case == ATTR_KIND(_NOT_SET))
      return refuse(conv, array);
    TRY_ALLOC(conv->error, append_item(conv->memory, value->list, count, item));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status convert_dense_array(converter *conv, MlirAttribute array,
                                             const AttrValue **out) {
  size_t count = (size_t)mlirDenseArrayGetNumElements(array);
  int64_t *values = ARENA_ARRAY(conv->memory, int64_t, count);
  TRY_ALLOC(conv->error, values);
  for (size_t i = 0; i < count; i++)
    values[i] = mlirAttributeIsADenseI32Array(array)
                    ? mlirDenseI32ArrayGetElement(array, (intptr_t)i)
                    : mlirDenseI64ArrayGetElement(array, (intptr_t)i);
  return made(conv, attr_int_list(conv->memory, values, count), out);
}

static graphferry_status convert_by_kind(converter *conv, MlirAttribute attribute, int depth,
                                         const AttrValue **out) {
  arena *memory = conv->memory;
  int64_t integer;
  if (is_tensor_attribute(conv, attribute)) {
    const TensorProto *tensor;
    TRY(tensor_from_mlir(conv, attribute, ENCODING_DEFAULT, &tensor));
    return made(conv, attr_tensor(memory, tensor), out);
  }
  if (mlirAttributeIsAString(attribute))
    return convert_string(conv, string_of_attribute(attribute), out);
  if (mlirAttributeIsABool(attribute))
    return made(conv, attr_bool(memory, mlirBoolAttrGetValue(attribute)), out);
  if (integer_of_attribute(attribute, &integer)) return made(conv, attr_int(memory, integer), out);
  if (mlirAttributeIsAFloat(attribute))
    return made(conv, attr_float(memory, float_of(conv, attribute)), out);
  if (mlirAttributeIsAType(attribute))
    return convert_type(conv, mlirTypeAttrGetValue(attribute), out);
  if (mlirAttributeIsAArray(attribute)) return convert_array(conv, attribute, depth, out);
  if (mlirAttributeIsAOpaque(attribute)) return convert_opaque(conv, attribute, depth, out);
  if (mlirAttributeIsAFlatSymbolRef(attribute))
    return convert_function(conv, attribute, mlirAttributeGetNull(), depth, out);
  if (mlirAttributeIsAUnit(attribute))
    return made(conv, attr_new(memory, ATTR_KIND(_NOT_SET)), out);
  if (mlirAttributeIsADenseI32Array(attribute) || mlirAttributeIsADenseI64Array(attribute))
    return convert_dense_array(conv, attribute, out);
  return refuse(conv, attribute);
}

static graphferry_status convert(converter *conv, MlirAttribute attribute, int depth,
                                 const AttrValue **out) {
  if (depth > MESSAGE_DEPTH_LIMIT)
    return error_set(conv->error, GRAPHFERRY_TOO_LARGE,
                     "it nests deeper than the %d messages that protobuf allows",
                     MESSAGE_DEPTH_LIMIT);
  *out = pointer_map_get(&conv->attributes_by_handle, attribute.ptr);
  if (*out) return GRAPHFERRY_OK;
  TRY(convert_by_kind(conv, attribute, depth, out));
  TRY_ALLOC(conv->error,
            pointer_map_put(conv->scratch, &conv->attributes_by_handle, attribute.ptr, *out));
  return GRAPHFERRY_OK;
}

graphferry_status attribute_from_mlir(converter *conv, MlirAttribute attribute,
                                      const AttrValue **out) {
  return convert(conv, attribute, 0, out);
}
