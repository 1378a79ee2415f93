#include "dialect/converter.h"

#include "proto/text.h"

void converter_open(converter *conv) {
  conv->i32 = mlirIntegerTypeGet(conv->context, 32);
  conv->i64 = mlirIntegerTypeGet(conv->context, 64);
  conv->f32 = mlirF32TypeGet(conv->context);
}

void converter_close(converter *conv) {
  writer_release(&conv->text);
}

MlirIdentifier converter_identifier(converter *conv, span name) {
  MlirIdentifier found = {string_map_get(&conv->identifiers, name)};
  if (found.ptr) return found;
  found = mlirIdentifierGet(conv->context, ref_of_span(name));
  /* It is only a cache, so running out of memory here does no harm. */
  (void)string_map_put(conv->scratch, &conv->identifiers, identifier_text(found), found.ptr);
  return found;
}

MlirNamedAttribute converter_named(converter *conv, const char *name, MlirAttribute value) {
  return (MlirNamedAttribute){converter_identifier(conv, span_of(name)), value};
}

MlirAttribute converter_string(const converter *conv, span text) {
  return mlirStringAttrGet(conv->context, ref_of_span(text));
}

MlirAttribute converter_int(const converter *conv, int64_t value) {
  return mlirIntegerAttrGet(conv->i64, value);
}

span converter_rename(const converter *conv, span name) {
  const char *renamed = string_map_get(&conv->renames, name);
  return renamed ? span_of(renamed) : name;
}

bool integer_of_attribute(MlirAttribute attribute, int64_t *out) {
  if (mlirAttributeIsNull(attribute) || !mlirAttributeIsAInteger(attribute) ||
      mlirAttributeIsABool(attribute))
    return false;
  MlirType type = mlirAttributeGetType(attribute);
  bool is_index = !mlirTypeIsAInteger(type);
  if (!is_index && mlirIntegerTypeGetWidth(type) > 64) return false;
  if (is_index || !mlirIntegerTypeIsUnsigned(type)) {
    *out = mlirIntegerAttrGetValueInt(attribute);
    return true;
  }
  uint64_t value = mlirIntegerAttrGetValueUInt(attribute);
  *out = (int64_t)value;
  return value <= INT64_MAX;
}

graphferry_status converter_copy_name(converter *conv, span text, const char **out) {
  if (span_find(text, '\0') < text.size)
    return error_set(conv->error, GRAPHFERRY_INVALID_GRAPH,
                     "the name '%.*s...' holds a NUL byte, which a GraphDef cannot",
                     SPAN_FORMAT(text));
  TRY_ALLOC(conv->error, *out = arena_text(conv->memory, text));
  return GRAPHFERRY_OK;
}

graphferry_status decode_inner_text(converter *conv, const ProtobufCMessageDescriptor *descriptor,
                                    span text, ProtobufCMessage **out) {
  graphferry_error inner;
  graphferry_status status = text_decode(conv->memory, descriptor, text, NULL, out, &inner);
  if (status == GRAPHFERRY_OK) return status;
  return error_set(conv->error, status, "its %s: column %u: %s", descriptor->name,
                   inner.position.column, inner.message);
}
