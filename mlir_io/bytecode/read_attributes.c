/* The builtin attributes, but for locations. */
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#include "mlir_io/bytecode/reader.h"
#include "mlir_io/capture.h"

static bool is_anything(MlirAttribute attribute) {
  return attribute.ptr != NULL;
}

static graphferry_status take_list(bytecode_reader *r, span *rest, bool (*is_valid)(MlirAttribute),
                                   MlirAttribute **items, size_t *count) {
  TRY(take_count(r, rest, count));
  TRY_ALLOC(r->error, *items = ARENA_ARRAY(r->memory, MlirAttribute, *count));
  for (size_t i = 0; i < *count; i++) TRY(take_attribute_that(r, rest, is_valid, &(*items)[i]));
  return GRAPHFERRY_OK;
}

static graphferry_status build_array(bytecode_reader *r, span *rest, MlirAttribute *out) {
  MlirAttribute *items;
  size_t count;
  TRY(take_list(r, rest, is_anything, &items, &count));
  *out = mlirArrayAttrGet(r->context, (intptr_t)count, items);
  return GRAPHFERRY_OK;
}

static graphferry_status build_dictionary(bytecode_reader *r, span *rest, MlirAttribute *out) {
  size_t count;
  TRY(take_count(r, rest, &count));
  MlirNamedAttribute *items = ARENA_ARRAY(r->memory, MlirNamedAttribute, count);
  TRY_ALLOC(r->error, items);
  for (size_t i = 0; i < count; i++) {
    MlirAttribute name;
    TRY(take_attribute_that(r, rest, is_plain_string, &name));
    items[i].name = (MlirIdentifier){name.ptr};
    TRY(take_attribute(r, rest, &items[i].attribute));
  }
  named_attributes_sort(items, count);
  for (size_t i = 0; i < count; i++)
    if (!identifier_text(items[i].name).size || (i && items[i].name.ptr == items[i - 1].name.ptr))
      return damaged(r, *rest, "the name of an attribute is empty or repeated");
  *out = mlirDictionaryAttrGet(r->context, (intptr_t)count, items);
  return GRAPHFERRY_OK;
}

/* Entries share strings and resources, but MLIR hashes and copies one for each. */
static graphferry_status count_shared(bytecode_reader *r, span bytes) {
  r->building->bytes += bytes.size;
  return count_copied(r, bytes.size);
}

static graphferry_status take_counted_string(bytecode_reader *r, span *rest, MlirStringRef *out) {
  span text;
  TRY(take_string(r, rest, &text));
  *out = ref_of_span(text);
  return count_shared(r, text);
}

static graphferry_status build_string(bytecode_reader *r, bool is_typed, span *rest,
                                      MlirAttribute *out) {
  MlirStringRef text;
  MlirType type;
  TRY(take_counted_string(r, rest, &text));
  if (is_typed) TRY(take_type(r, rest, &type));
  *out = is_typed ? mlirStringAttrTypedGet(type, text) : mlirStringAttrGet(r->context, text);
  return GRAPHFERRY_OK;
}

static graphferry_status build_symbol(bytecode_reader *r, bool is_nested, span *rest,
                                      MlirAttribute *out) {
  MlirStringRef name;
  MlirAttribute *path = NULL;
  size_t count = 0;
  TRY(take_name_text(r, rest, &name));
  if (is_nested) TRY(take_list(r, rest, mlirAttributeIsAFlatSymbolRef, &path, &count));
  *out = mlirSymbolRefAttrGet(r->context, name, (intptr_t)count, path);
  return GRAPHFERRY_OK;
}

/* Going through a tensor keeps every bit, of integers and floats of any width. */
static graphferry_status build_number(bytecode_reader *r, span *rest, MlirAttribute *out) {
  int64_t words[MAX_INTEGER_WIDTH / 64 + 1] = {0};
  MlirType type;
  TRY(take_type(r, rest, &type));
  size_t width = weights_number_width(type), count = 1;
  unsigned byte;
  if (!width || width > MAX_INTEGER_WIDTH) return GRAPHFERRY_OK;
  if (width <= 8) {
    TRY(take_byte(r, rest, &byte));
    words[0] = byte;
  } else {
    if (width > 64) TRY(take_index(r, rest, (width + 63) / 64 + 1, &count, NULL));
    for (size_t i = 0; i < count; i++) TRY(take_signed(r, rest, &words[i]));
  }
  if (width % 64) words[width / 64] &= (int64_t)((UINT64_C(1) << width % 64) - 1);
  if (width == 1 || (width == 64 && !mlirTypeIsAFloat(type))) {
    *out = mlirIntegerAttrGet(type, words[0]);
    return GRAPHFERRY_OK;
  }
  MlirType scalar = mlirRankedTensorTypeGet(0, NULL, type, mlirAttributeGetNull());
  MlirAttribute tensor = mlirDenseElementsAttrRawBufferGet(scalar, (width + 7) / 8, words);
  if (tensor.ptr) *out = mlirDenseElementsAttrGetSplatValue(tensor);
  return GRAPHFERRY_OK;
}

static graphferry_status build_dense_numbers(bytecode_reader *r, span *rest, MlirAttribute *out) {
  MlirType type;
  span bytes;
  TRY(take_type(r, rest, &type));
  TRY(take_blob(r, rest, &bytes));
  *out = weights_attribute(r->weights, type, bytes);
  return GRAPHFERRY_OK;
}

static graphferry_status build_dense_strings(bytecode_reader *r, span *rest, MlirAttribute *out) {
  MlirType type;
  uint64_t is_splat;
  TRY(take_type(r, rest, &type));
  TRY(take_integer(r, rest, &is_splat));
  int64_t count = weights_element_count(type);
  if (count < 0 || !mlirTypeIsAOpaque(mlirShapedTypeGetElementType(type))) return GRAPHFERRY_OK;
  int64_t listed = is_splat ? 1 : count; /* Even a splat of no elements has its string. */
  if ((uint64_t)listed > rest->size) return GRAPHFERRY_OK;
  MlirStringRef *strings = ARENA_ARRAY(r->memory, MlirStringRef, (size_t)listed);
  TRY_ALLOC(r->error, strings);
  for (int64_t i = 0; i < listed; i++) TRY(take_counted_string(r, rest, &strings[i]));
  *out = mlirDenseElementsAttrStringGet(type, count ? listed : 0, strings);
  return GRAPHFERRY_OK;
}

static graphferry_status build_dense_resource(bytecode_reader *r, span *rest, MlirAttribute *out) {
  MlirType type;
  size_t index;
  TRY(take_type(r, rest, &type));
  TRY(take_index(r, rest, r->resources.count, &index, NULL));
  resource found = r->resources.items[index];
  if (!found.blob.data)
    return error_set(r->error, GRAPHFERRY_MALFORMED,
                     "the data of dense_resource '%.*s' is elided or missing; write the module "
                     "again with its resources",
                     SPAN_FORMAT(found.name));
  TRY(count_shared(r, found.blob));
  *out = weights_from_blob(r->weights, type, found.blob);
  if (out->ptr) return GRAPHFERRY_OK;
  return error_set(r->error, GRAPHFERRY_MALFORMED,
                   "the %zu bytes of dense_resource '%.*s' are too few for %s, or unfit",
                   found.blob.size, SPAN_FORMAT(found.name), type_label_of(type).text);
}

static MlirAttribute dense_array(MlirContext context, MlirType type, intptr_t count,
                                 const void *items) {
  if (mlirTypeIsAF32(type)) return mlirDenseF32ArrayGet(context, count, items);
  if (mlirTypeIsAF64(type)) return mlirDenseF64ArrayGet(context, count, items);
  if (!mlirTypeIsAInteger(type) || !mlirIntegerTypeIsSignless(type)) return mlirAttributeGetNull();
  switch (mlirIntegerTypeGetWidth(type)) {
  case 1: return mlirDenseBoolArrayGet(context, count, items);
  case 8: return mlirDenseI8ArrayGet(context, count, items);
  case 16: return mlirDenseI16ArrayGet(context, count, items);
  case 32: return mlirDenseI32ArrayGet(context, count, items);
  case 64: return mlirDenseI64ArrayGet(context, count, items);
  default: return mlirAttributeGetNull();
  }
}

static graphferry_status build_dense_array(bytecode_reader *r, span *rest, MlirAttribute *out) {
  MlirType type;
  size_t count;
  span bytes;
  TRY(take_type(r, rest, &type));
  TRY(take_count(r, rest, &count));
  TRY(take_blob(r, rest, &bytes));
  size_t width = weights_number_width(type);
  if (bytes.size != count * ((width + 7) / 8)) return GRAPHFERRY_OK;
  /* The copy is aligned, and the C API takes an int for each bool. */
  int *items = width == 1 ? ARENA_ARRAY(r->memory, int, count)
                          : arena_copy(r->memory, bytes.data, bytes.size);
  TRY_ALLOC(r->error, items);
  for (size_t i = 0; width == 1 && i < count; i++) items[i] = bytes.data[i] != 0;
  *out = dense_array(r->context, type, (intptr_t)count, items);
  return GRAPHFERRY_OK;
}

graphferry_status build_attribute(bytecode_reader *r, uint64_t code, span *rest,
                                  MlirAttribute *out) {
  MlirType type;
  MlirLocation location = {NULL};
  switch (code) {
  case CODE_ARRAY: return build_array(r, rest, out);
  case CODE_DICTIONARY: return build_dictionary(r, rest, out);
  case CODE_STRING:
  case CODE_TYPED_STRING: return build_string(r, code == CODE_TYPED_STRING, rest, out);
  case CODE_FLAT_SYMBOL:
  case CODE_NESTED_SYMBOL: return build_symbol(r, code == CODE_NESTED_SYMBOL, rest, out);
  case CODE_INTEGER:
  case CODE_FLOAT: return build_number(r, rest, out);
  case CODE_DENSE_RESOURCE: return build_dense_resource(r, rest, out);
  case CODE_DENSE_ARRAY: return build_dense_array(r, rest, out);
  case CODE_DENSE_NUMBERS: return build_dense_numbers(r, rest, out);
  case CODE_DENSE_STRINGS: return build_dense_strings(r, rest, out);
  case CODE_SPARSE: return unsupported_entry(r, "a sparse<> tensor");
  case CODE_DISTINCT: return unsupported_entry(r, "a distinct<> attribute");
  case CODE_UNIT: *out = mlirUnitAttrGet(r->context); return GRAPHFERRY_OK;
  case CODE_TYPE:
    TRY(take_type(r, rest, &type));
    *out = mlirTypeAttrGet(type);
    return GRAPHFERRY_OK;
  default:
    TRY(build_location(r, code, rest, &location));
    *out = mlirLocationGetAttribute(location);
    return GRAPHFERRY_OK;
  }
}
