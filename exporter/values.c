/* Small steps that nodes, arguments and functions share. */
#include "dialect/attributes.h"
#include "exporter/state.h"

graphferry_status copy_identifier(exporter *ex, MlirIdentifier identifier, const char **out) {
  *out = pointer_map_get(&ex->names, identifier.ptr);
  if (*out) return GRAPHFERRY_OK;
  TRY(converter_copy_name(&ex->conv, identifier_text(identifier), out));
  TRY_ALLOC(ex->error, pointer_map_put(ex->scratch, &ex->names, identifier.ptr, *out));
  return GRAPHFERRY_OK;
}

graphferry_status location_notes(exporter *ex, MlirLocation location, const notes **out) {
  if (ex->options->ignore_notes) location = mlirLocationUnknownGet(ex->conv.context);
  return notes_read(&ex->conv, location, out);
}

graphferry_position position_of_op(const exporter *ex, MlirOperation op) {
  return op_position(ex->options->tables, op);
}

graphferry_status noted_original(exporter *ex, const notes *noted, span name,
                                 const AttrValue **out) {
  const ProtobufCMessage *original;
  TRY(message_of_note(&ex->conv, note_member(noted, NOTE_ORIGINALS, name), &attr_value__descriptor,
                      &original));
  *out = (const AttrValue *)original;
  return GRAPHFERRY_OK;
}

/* Whether importing `original` would still give `attribute`, or one that means the same. */
static graphferry_status is_current(exporter *ex, const AttrValue *original,
                                    MlirAttribute attribute, bool *out) {
  MlirAttribute again;
  const AttrValue *value;
  *out = false;
  graphferry_status status = attribute_to_mlir(&ex->conv, original, &again);
  if (status == GRAPHFERRY_OK) *out = mlirAttributeEqual(again, attribute);
  if (status == GRAPHFERRY_OK && !*out) status = attribute_from_mlir(&ex->conv, attribute, &value);
  if (status == GRAPHFERRY_OK && !*out) status = attribute_survives(&ex->conv, value, again, out);
  return status == GRAPHFERRY_NO_MEMORY ? status : GRAPHFERRY_OK;
}

static graphferry_status spelt_value(exporter *ex, const notes *noted, span name,
                                     MlirAttribute attribute, const AttrValue **out) {
  bool current = false;
  TRY(noted_original(ex, noted, name, out));
  if (*out) TRY(is_current(ex, *out, attribute, &current));
  if (current) return GRAPHFERRY_OK;
  tensor_encoding encoding = encoding_of_note(note_member(noted, NOTE_ENCODINGS, name));
  if (encoding == ENCODING_DEFAULT || !is_tensor_attribute(&ex->conv, attribute))
    return attribute_from_mlir(&ex->conv, attribute, out);
  const TensorProto *tensor;
  TRY(tensor_from_mlir(&ex->conv, attribute, encoding, &tensor));
  TRY_ALLOC(ex->error, *out = attr_tensor(ex->memory, tensor));
  return GRAPHFERRY_OK;
}

graphferry_status add_entry(exporter *ex, const notes *noted, MlirNamedAttribute attribute,
                            const char *key) {
  span name = identifier_text(attribute.name);
  const AttrValue *value;
  TRY_AT(ex->error, spelt_value(ex, noted, name, attribute.attribute, &value), "attribute '%.*s'",
         SPAN_FORMAT(name));
  AttrEntry *entry = attr_entry(ex->memory, key, value);
  TRY_ALLOC(ex->error, entry && VECTOR_PUSH(ex->scratch, &ex->entries, entry));
  return GRAPHFERRY_OK;
}

static bool is_strictly_sorted(attr_map attrs, size_t *at) {
  for (*at = 1; *at < attrs.count; ++*at)
    if (strcmp(attrs.entries[*at - 1]->key, attrs.entries[*at]->key) >= 0) return false;
  return true;
}

graphferry_status take_entries(exporter *ex, attr_map *out) {
  size_t count = ex->entries.count, at;
  ex->entries.count = 0;
  *out = (attr_map){ARENA_ARRAY(ex->memory, AttrEntry *, count), count};
  TRY_ALLOC(ex->error, out->entries);
  for (size_t i = 0; i < count; i++) out->entries[i] = ex->entries.items[i];
  if (is_strictly_sorted(*out, &at)) return GRAPHFERRY_OK;
  attr_sort(*out);
  if (is_strictly_sorted(*out, &at)) return GRAPHFERRY_OK;
  return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH,
                   "two attributes would both be exported as '%s'", out->entries[at]->key);
}

graph_edge edge_of_value(const exporter *ex, MlirValue value) {
  return *(const graph_edge *)pointer_map_get(&ex->edges, value.ptr);
}

graphferry_status bind_value(exporter *ex, MlirValue value, const graph_edge *edge) {
  TRY_ALLOC(ex->error, edge && pointer_map_put(ex->scratch, &ex->edges, value.ptr, edge));
  return GRAPHFERRY_OK;
}
