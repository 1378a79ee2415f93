/* Types and attributes. MLIR spells the ordinary ones, once each. */
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#include "mlir_io/builtin.h"
#include "mlir_io/capture.h"
#include "mlir_io/text/decimal.h"
#include "mlir_io/text/hex.h"
#include "mlir_io/text/printer.h"
#include "mlir_io/text/tokens.h"

enum {
  MAX_CACHED_TEXT = 4096,
  MAX_PORTABLE_DECIMAL_FLOATS = 16, /* A decimal float takes microseconds to print and to read. */
};

static bool print_cached(printer *p, const void *handle) {
  const span *known = pointer_map_get(&p->texts, handle);
  if (known) writer_span(p->out, *known);
  return known != NULL;
}

static void print_and_cache(printer *p, const void *handle) {
  span text = writer_contents(&p->scratch);
  p->scratch.size = 0;
  if (!printer_allocated(p, !p->scratch.failure)) return;
  writer_span(p->out, text);
  if (text.size > MAX_CACHED_TEXT) return;
  span *kept = arena_alloc(p->memory, 1, sizeof *kept + text.size);
  if (kept) *kept = (span){memcpy(kept + 1, text.data, text.size), text.size};
  printer_allocated(p, kept && pointer_map_put(p->memory, &p->texts, handle, kept));
}

void print_type(printer *p, MlirType type) {
  if (print_cached(p, type.ptr)) return;
  mlirTypePrint(type, capture_text, &p->scratch);
  print_and_cache(p, type.ptr);
}

void print_operand_types(printer *p, MlirOperation op) {
  for (intptr_t i = 0, count = mlirOperationGetNumOperands(op); i < count; i++) {
    print_comma(p, i);
    print_type(p, operand_type(op, i));
  }
}

void print_signature(printer *p, MlirOperation op) {
  print_text(p, "(");
  print_operand_types(p, op);
  print_text(p, ") -> ");
  intptr_t count = mlirOperationGetNumResults(op);
  bool bare = count == 1 && !mlirTypeIsAFunction(result_type(op, 0));
  if (!bare) print_text(p, "(");
  for (intptr_t i = 0; i < count; i++) {
    print_comma(p, i);
    print_type(p, result_type(op, i));
  }
  if (!bare) print_text(p, ")");
}

static void print_hex_tensor(printer *p, MlirAttribute tensor, span bytes) {
  print_text(p, "dense<\"0x");
  hex_write(p->out, bytes);
  print_text(p, "\"> : ");
  print_type(p, mlirAttributeGetType(tensor));
}

/* Whether the attribute is a dense tensor that we print as hex ourselves, and if so its bytes. */
static bool find_hex_bytes(const printer *p, MlirAttribute attribute, span *bytes) {
  if (weights_find(p->weights, attribute, bytes)) return true;
  if (!weights_dense_bytes(attribute, bytes) || mlirDenseElementsAttrIsSplat(attribute))
    return false;
  MlirType type = mlirAttributeGetType(attribute), element = mlirShapedTypeGetElementType(type);
  bool slow_as_decimals = mlirTypeIsAFloat(element) || mlirTypeIsAComplex(element);
  int64_t limit = slow_as_decimals && p->options.syntax == SYNTAX_PORTABLE
                      ? MAX_PORTABLE_DECIMAL_FLOATS
                      : MAX_DECIMAL_ELEMENTS;
  return weights_element_count(type) > limit;
}

static void print_bare_float(printer *p, MlirAttribute number) {
  mlirAttributePrint(number, capture_text, &p->scratch);
  span text = writer_contents(&p->scratch);
  p->scratch.size = 0;
  if (printer_allocated(p, !p->scratch.failure))
    writer_bytes(p->out, text.data, span_find(text, ' '));
}

/* Bools too, as releases of MLIR disagree about their hex. */
static bool prints_as_list(const printer *p, MlirAttribute attribute) {
  if (!mlirAttributeIsADenseElements(attribute) || mlirDenseElementsAttrIsSplat(attribute))
    return false;
  MlirType type = mlirAttributeGetType(attribute), element = mlirShapedTypeGetElementType(type);
  bool is_boolean = is_signless_integer(element, 1) && !p->options.as_tensorflow;
  return (mlirTypeIsAF32(element) || is_boolean) && weights_element_count(type) > 1;
}

/* One for each dimension that starts at element `index`, or ends before it. */
static void print_brackets(printer *p, MlirType type, int64_t index, char bracket) {
  int64_t stride = 1;
  for (int64_t i = mlirShapedTypeGetRank(type); i--;) {
    stride *= mlirShapedTypeGetDimSize(type, i);
    if (index % stride) break;
    writer_char(p->out, bracket);
  }
}

static void print_element(printer *p, MlirAttribute tensor, int64_t index) {
  if (!mlirAttributeIsADenseFPElements(tensor)) {
    print_text(p, mlirDenseElementsAttrGetBoolValue(tensor, index) ? "true" : "false");
    return;
  }
  const float *value = (const float *)mlirDenseElementsAttrGetRawData(tensor) + index;
  if (decimal_write(p->out, *value)) return;
  /* Through a tensor, because a double would not keep every NaN. */
  MlirType scalar = mlirRankedTensorTypeGet(
      0, NULL, mlirF32TypeGet(mlirAttributeGetContext(tensor)), mlirAttributeGetNull());
  print_bare_float(p, mlirDenseElementsAttrGetSplatValue(
                          mlirDenseElementsAttrRawBufferGet(scalar, sizeof *value, value)));
}

static void print_list(printer *p, MlirAttribute tensor) {
  MlirType type = mlirAttributeGetType(tensor);
  int64_t row = mlirShapedTypeGetDimSize(type, mlirShapedTypeGetRank(type) - 1);
  print_text(p, "dense<");
  for (int64_t i = 0, count = weights_element_count(type); i < count; i++) {
    print_comma(p, i);
    if (i % row == 0) print_brackets(p, type, i, '[');
    print_element(p, tensor, i);
    if ((i + 1) % row == 0) print_brackets(p, type, i + 1, ']');
  }
  print_text(p, "> : ");
  print_type(p, type);
}

static void print_resource_as_dense(printer *p, MlirAttribute resource) {
  span blob;
  p->status = dense_resource_bytes(resource, &blob, p->error);
  if (p->status != GRAPHFERRY_OK) return;
  MlirType type = mlirAttributeGetType(resource);
  MlirAttribute dense = weights_from_blob(NULL, type, blob);
  if (dense.ptr)
    print_attribute(p, dense);
  else
    printer_fail(p, GRAPHFERRY_UNSUPPORTED, "a dense_resource cannot have the type %s",
                 type_label_of(type).text);
}

/* Inside an array MLIR leaves out the types that a bare number has anyway. */
static void print_array_element(printer *p, MlirAttribute element) {
  if (is_i64_attribute(element)) {
    writer_int(p->out, mlirIntegerAttrGetValueInt(element));
  } else if (mlirAttributeIsAFloat(element) && mlirTypeIsAF64(mlirAttributeGetType(element))) {
    mlirAttributePrint(element, capture_text, &p->scratch);
    span text = writer_contents(&p->scratch);
    p->scratch.size = 0;
    if (!span_starts_with(text, "0x")) text.size = span_find(text, ' ');
    if (printer_allocated(p, !p->scratch.failure)) writer_span(p->out, text);
  } else {
    print_attribute(p, element);
  }
}

static void print_array(printer *p, MlirAttribute array) {
  print_text(p, "[");
  for (intptr_t i = 0, count = mlirArrayAttrGetNumElements(array); i < count; i++) {
    print_comma(p, i);
    print_array_element(p, mlirArrayAttrGetElement(array, i));
  }
  print_text(p, "]");
}

void print_entry(printer *p, MlirNamedAttribute entry) {
  span name = identifier_text(entry.name);
  if (!name.size) printer_fail(p, GRAPHFERRY_UNSUPPORTED, "MLIR has no attribute without a name");
  token_write_name(p->out, name);
  if (mlirAttributeIsAUnit(entry.attribute)) return;
  print_text(p, " = ");
  print_attribute(p, entry.attribute);
}

static void print_dictionary(printer *p, MlirAttribute dictionary) {
  print_text(p, "{");
  for (intptr_t i = 0, count = mlirDictionaryAttrGetNumElements(dictionary); i < count; i++) {
    print_comma(p, i);
    print_entry(p, mlirDictionaryAttrGetElement(dictionary, i));
  }
  print_text(p, "}");
}

static void print_new_attribute(printer *p, MlirAttribute attribute) {
  span bytes;
  if (mlirAttributeIsAArray(attribute)) {
    print_array(p, attribute);
  } else if (mlirAttributeIsADictionary(attribute)) {
    print_dictionary(p, attribute);
  } else if (mlirAttributeIsAFlatSymbolRef(attribute)) {
    print_text(p, "@");
    token_write_name(p->out, span_of_ref(mlirFlatSymbolRefAttrGetValue(attribute)));
  } else if (find_hex_bytes(p, attribute, &bytes)) {
    print_hex_tensor(p, attribute, bytes);
  } else if (prints_as_list(p, attribute)) {
    print_list(p, attribute);
  } else if (mlirAttributeIsADenseResourceElements(attribute)) {
    print_resource_as_dense(p, attribute);
  } else {
    mlirAttributePrint(attribute, capture_text, &p->scratch);
    print_and_cache(p, attribute.ptr);
  }
}

void print_attribute(printer *p, MlirAttribute attribute) {
  if (print_cached(p, attribute.ptr)) return;
  if (is_plain_string(attribute)) {
    token_write_string(p->out, span_of_ref(mlirStringAttrGetValue(attribute)));
  } else if (printer_descend(p, &p->value_depth, MAX_VALUE_DEPTH)) {
    print_new_attribute(p, attribute);
    p->value_depth--;
  }
}
