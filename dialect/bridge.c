#include "dialect/bridge.h"

#include "proto/text.h"

void bridge_open(bridge *across) {
  across->i32 = mlirIntegerTypeGet(across->context, 32);
  across->i64 = mlirIntegerTypeGet(across->context, 64);
  across->f32 = mlirF32TypeGet(across->context);
}

void bridge_close(bridge *across) {
  writer_release(&across->text);
}

MlirIdentifier bridge_identifier(bridge *across, span name) {
  MlirIdentifier found = {string_map_get(&across->identifiers, name)};
  if (found.ptr) return found;
  found = mlirIdentifierGet(across->context, ref_of_span(name));
  /* It is only a cache, so running out of memory here does no harm. */
  (void)string_map_put(across->scratch, &across->identifiers, identifier_text(found), found.ptr);
  return found;
}

MlirNamedAttribute bridge_named(bridge *across, const char *name, MlirAttribute value) {
  return (MlirNamedAttribute){bridge_identifier(across, span_of(name)), value};
}

MlirAttribute bridge_string(const bridge *across, span text) {
  return mlirStringAttrGet(across->context, ref_of_span(text));
}

MlirAttribute bridge_int(const bridge *across, int64_t value) {
  return mlirIntegerAttrGet(across->i64, value);
}

span bridge_rename(const bridge *across, span name) {
  const char *renamed = string_map_get(&across->renames, name);
  return renamed ? span_of(renamed) : name;
}

span string_of_attribute(MlirAttribute attribute) {
  if (mlirAttributeIsNull(attribute) || !mlirAttributeIsAString(attribute)) return (span){0};
  span text = span_of_ref(mlirStringAttrGetValue(attribute));
  return text.size ? text : span_of("");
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

graphferry_status bridge_copy_name(bridge *across, span text, const char **out) {
  if (span_find(text, '\0') < text.size)
    return error_set(across->error, GRAPHFERRY_INVALID_GRAPH,
                     "the name '%.*s...' holds a NUL byte, which a GraphDef cannot",
                     SPAN_FORMAT(text));
  TRY_ALLOC(across->error, *out = arena_text(across->memory, text));
  return GRAPHFERRY_OK;
}

graphferry_status decode_inner_text(bridge *across, const ProtobufCMessageDescriptor *descriptor,
                                    span text, ProtobufCMessage **out) {
  graphferry_error inner;
  graphferry_status status = text_decode(across->memory, descriptor, text, NULL, out, &inner);
  if (status == GRAPHFERRY_OK) return status;
  return error_set(across->error, status, "its %s: column %u: %s", descriptor->name,
                   inner.position.column, inner.message);
}
