#include <math.h>

#include "dialect/attributes.h"
#include "dialect/tensors.h"
#include "dialect/types.h"
#include "graph/tensor.h"
#include "mlir_io/module_io.h"

static graphferry_status convert(bridge *across, MlirAttribute attribute, int depth,
                                 const AttrValue **out);

static graphferry_status made(bridge *across, const AttrValue *value, const AttrValue **out) {
  TRY_ALLOC(across->error, *out = value);
  return GRAPHFERRY_OK;
}

static graphferry_status refuse(bridge *across, MlirAttribute attribute) {
  across->text.size = 0;
  mlirAttributePrint(attribute, capture_text, &across->text);
  return error_set(across->error, GRAPHFERRY_INVALID_GRAPH, "a GraphDef has no attribute like %.*s",
                   SPAN_FORMAT(writer_contents(&across->text)));
}

static float float_of(const bridge *across, MlirAttribute attribute) {
  float value = (float)mlirFloatAttrGetValueDouble(attribute);
  if (!isnan(value) || !mlirTypeEqual(mlirAttributeGetType(attribute), across->f32)) return value;
  /* Going through a double changed a signalling NaN. */
  MlirType scalar = mlirRankedTensorTypeGet(0, NULL, across->f32, mlirAttributeGetNull());
  memcpy(&value, mlirDenseElementsAttrGetRawData(mlirDenseElementsAttrSplatGet(scalar, attribute)),
         sizeof value);
  return value;
}

static DataType attribute_dtype(const bridge *across, DataType dtype) {
  return across->as_tensorflow ? dtype_base(dtype) : dtype;
}

static graphferry_status shape_value(bridge *across, TensorShapeProto *proto,
                                     const AttrValue **out) {
  AttrValue *value = attr_new(across->memory, ATTR_KIND(SHAPE));
  if (value) value->shape = proto;
  return made(across, value, out);
}

/* Older releases spelt types and shapes as strings. */
static graphferry_status convert_string(bridge *across, span text, const AttrValue **out) {
  DataType dtype;
  if (span_starts_with(text, "tfdtype$") &&
      dtype_parse_enum_name(span_after(text, strlen("tfdtype$")), &dtype))
    return made(across, attr_type(across->memory, attribute_dtype(across, dtype)), out);
  if (span_starts_with(text, "tfshape$")) {
    ProtobufCMessage *proto;
    TRY(decode_inner_text(across, &tensor_shape_proto__descriptor,
                          span_after(text, strlen("tfshape$")), &proto));
    return shape_value(across, (TensorShapeProto *)proto, out);
  }
  TRY_ALLOC(across->error, text.data = arena_text(across->memory, text));
  return made(across, attr_string(across->memory, text), out);
}

static graphferry_status convert_type(bridge *across, MlirType type, const AttrValue **out) {
  if (mlirTypeIsANone(type)) return made(across, attr_type(across->memory, DT(INVALID)), out);
  const value_type *found;
  TRY(type_from_mlir(across, type, &found));
  return made(across, attr_type(across->memory, attribute_dtype(across, found->dtype)), out);
}

/* `name` is a symbol or an empty string, and `members` a dictionary or null. */
static graphferry_status convert_function(bridge *across, MlirAttribute name, MlirAttribute members,
                                          int depth, const AttrValue **out) {
  span symbol = mlirAttributeIsAFlatSymbolRef(name)
                    ? span_of_ref(mlirFlatSymbolRefAttrGetValue(name))
                    : span_of("");
  const char *function_name;
  TRY(bridge_copy_name(across, bridge_rename(across, symbol), &function_name));
  attr_map attrs = {.count = members.ptr ? (size_t)mlirDictionaryAttrGetNumElements(members) : 0};
  TRY_ALLOC(across->error, attrs.entries = ARENA_ARRAY(across->memory, AttrEntry *, attrs.count));
  for (size_t i = 0; i < attrs.count; i++) {
    MlirNamedAttribute member = mlirDictionaryAttrGetElement(members, (intptr_t)i);
    const char *key;
    const AttrValue *value;
    TRY(bridge_copy_name(across, identifier_text(member.name), &key));
    TRY(convert(across, member.attribute, depth + 3, &value));
    TRY_ALLOC(across->error, attrs.entries[i] = attr_entry(across->memory, key, value));
  }
  attr_sort(attrs);
  return made(across, attr_func(across->memory, function_name, attrs), out);
}

/* Parses what stands between the brackets of an opaque attribute, as an array. */
static graphferry_status parse_members(bridge *across, span text, MlirAttribute *out) {
  across->text.size = 0;
  writer_char(&across->text, '[');
  writer_span(&across->text, text);
  writer_char(&across->text, ']');
  TRY(writer_finish(&across->text, across->error));
  return attribute_read(across->context, writer_contents(&across->text), out, across->error);
}

static graphferry_status convert_opaque(bridge *across, MlirAttribute attribute, int depth,
                                        const AttrValue **out) {
  span body = span_of_ref(mlirOpaqueAttrGetData(attribute));
  span keyword = {body.data, span_find(body, '<')};
  if (!span_is(span_of_ref(mlirOpaqueAttrGetDialectNamespace(attribute)), "tf_type") ||
      keyword.size == body.size || !span_ends_with(body, ">"))
    return refuse(across, attribute);
  span inner = {body.data + keyword.size + 1, body.size - keyword.size - 2};
  if (span_is(keyword, "shape")) {
    TensorShapeProto *proto;
    TRY(shape_parse(across, inner, &proto));
    return shape_value(across, proto, out);
  }
  MlirAttribute members;
  TRY(parse_members(across, inner, &members));
  intptr_t count = mlirArrayAttrGetNumElements(members);
  if (!count) return refuse(across, attribute);
  MlirAttribute first = mlirArrayAttrGetElement(members, 0);
  span text = string_of_attribute(first);
  if (span_is(keyword, "placeholder") && count == 1 && text.data) {
    AttrValue *value = attr_new(across->memory, ATTR_KIND(PLACEHOLDER));
    TRY_ALLOC(across->error, *out = value);
    return bridge_copy_name(across, text, (const char **)&value->placeholder);
  }
  if (span_is(keyword, "func") && count == 2 &&
      (mlirAttributeIsAFlatSymbolRef(first) || (text.data && !text.size)) &&
      mlirAttributeIsADictionary(mlirArrayAttrGetElement(members, 1)))
    return convert_function(across, first, mlirArrayAttrGetElement(members, 1), depth, out);
  return refuse(across, attribute);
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

static graphferry_status convert_array(bridge *across, MlirAttribute array, int depth,
                                       const AttrValue **out) {
  AttrValue *value = attr_new(across->memory, ATTR_KIND(LIST));
  TRY_ALLOC(across->error, *out = value);
  size_t count = (size_t)mlirArrayAttrGetNumElements(array);
  for (size_t i = 0; i < count; i++) {
    MlirAttribute element = mlirArrayAttrGetElement(array, (intptr_t)i);
    const AttrValue *item;
    TRY(convert(across, element, depth + 1, &item));
    bool is_other_list = item->value_case == ATTR_KIND(LIST) &&
                         (!mlirAttributeIsAArray(element) ||
                          item->list->n_i != (size_t)mlirArrayAttrGetNumElements(element));
    if (is_other_list || item->value_case == ATTR_KIND(PLACEHOLDER) ||
        item->value_case == ATTR_KIND(_NOT_SET))
      return refuse(across, array);
    TRY_ALLOC(across->error, append_item(across->memory, value->list, count, item));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status convert_dense_array(bridge *across, MlirAttribute array,
                                             const AttrValue **out) {
  size_t count = (size_t)mlirDenseArrayGetNumElements(array);
  int64_t *values = ARENA_ARRAY(across->memory, int64_t, count);
  TRY_ALLOC(across->error, values);
  for (size_t i = 0; i < count; i++)
    values[i] = mlirAttributeIsADenseI32Array(array)
                    ? mlirDenseI32ArrayGetElement(array, (intptr_t)i)
                    : mlirDenseI64ArrayGetElement(array, (intptr_t)i);
  return made(across, attr_int_list(across->memory, values, count), out);
}

static graphferry_status convert_by_kind(bridge *across, MlirAttribute attribute, int depth,
                                         const AttrValue **out) {
  arena *memory = across->memory;
  int64_t integer;
  if (is_tensor_attribute(across, attribute)) {
    const TensorProto *tensor;
    TRY(tensor_from_mlir(across, attribute, ENCODING_DEFAULT, &tensor));
    return made(across, attr_tensor(memory, tensor), out);
  }
  if (mlirAttributeIsAString(attribute))
    return convert_string(across, string_of_attribute(attribute), out);
  if (mlirAttributeIsABool(attribute))
    return made(across, attr_bool(memory, mlirBoolAttrGetValue(attribute)), out);
  if (integer_of_attribute(attribute, &integer))
    return made(across, attr_int(memory, integer), out);
  if (mlirAttributeIsAFloat(attribute))
    return made(across, attr_float(memory, float_of(across, attribute)), out);
  if (mlirAttributeIsAType(attribute))
    return convert_type(across, mlirTypeAttrGetValue(attribute), out);
  if (mlirAttributeIsAArray(attribute)) return convert_array(across, attribute, depth, out);
  if (mlirAttributeIsAOpaque(attribute)) return convert_opaque(across, attribute, depth, out);
  if (mlirAttributeIsAFlatSymbolRef(attribute))
    return convert_function(across, attribute, mlirAttributeGetNull(), depth, out);
  if (mlirAttributeIsAUnit(attribute))
    return made(across, attr_new(memory, ATTR_KIND(_NOT_SET)), out);
  if (mlirAttributeIsADenseI32Array(attribute) || mlirAttributeIsADenseI64Array(attribute))
    return convert_dense_array(across, attribute, out);
  return refuse(across, attribute);
}

static graphferry_status convert(bridge *across, MlirAttribute attribute, int depth,
                                 const AttrValue **out) {
  if (depth > MESSAGE_DEPTH_LIMIT)
    return error_set(across->error, GRAPHFERRY_TOO_LARGE,
                     "it nests deeper than the %d messages that protobuf allows",
                     MESSAGE_DEPTH_LIMIT);
  *out = pointer_map_get(&across->attributes_by_handle, attribute.ptr);
  if (*out) return GRAPHFERRY_OK;
  TRY(convert_by_kind(across, attribute, depth, out));
  TRY_ALLOC(across->error,
            pointer_map_put(across->scratch, &across->attributes_by_handle, attribute.ptr, *out));
  return GRAPHFERRY_OK;
}

graphferry_status attribute_from_mlir(bridge *across, MlirAttribute attribute,
                                      const AttrValue **out) {
  return convert(across, attribute, 0, out);
}
