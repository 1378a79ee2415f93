/* Types and attributes. MLIR spells the ordinary ones, once each. */
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#include "mlir_io/builtin.h"
#include "mlir_io/capture.h"

#include "mlir_io/text/printer.h"
#include "mlir_io/text/tokens.h"

enum { MAX_CACHED_TEXT = 4096 };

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
  if (mlirAttributeIsAArray(attribute)) {
    print_array(p, attribute);
  } else if (mlirAttributeIsADictionary(attribute)) {
    print_dictionary(p, attribute);
  } else if (mlirAttributeIsAFlatSymbolRef(attribute)) {
    print_text(p, "@");
    token_write_name(p->out, span_of_ref(mlirFlatSymbolRefAttrGetValue(attribute)));
  } else if (mlirAttributeIsADenseResourceElements(attribute)) {
    print_resource_as_dense(p, attribute);
  } else if (!print_tensor(p, attribute)) {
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
