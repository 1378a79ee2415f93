#include "dialect/notes.h"

#include "proto/wire.h"

static bool is_integer(MlirAttribute value) {
  int64_t integer;
  return integer_of_attribute(value, &integer);
}

static bool is_array_of(MlirAttribute value, bool (*is_item)(MlirAttribute)) {
  if (!mlirAttributeIsAArray(value)) return false;
  for (intptr_t i = 0; i < mlirArrayAttrGetNumElements(value); i++)
    if (!is_item(mlirArrayAttrGetElement(value, i))) return false;
  return true;
}

static bool is_strings(MlirAttribute value) {
  return is_array_of(value, mlirAttributeIsAString);
}

static bool is_integers(MlirAttribute value) {
  return is_array_of(value, is_integer);
}

static const struct {
  const char *name;
  bool (*is_sound)(MlirAttribute value);
} rows[NOTE_COUNT] = {
    [NOTE_CONTROL_ORDER] = {"control_order", is_integers},
    [NOTE_CONTROL_OUTPUTS] = {"control_outputs", is_strings},
    [NOTE_ENCODINGS] = {"encodings", mlirAttributeIsADictionary},
    [NOTE_EDIT_HASH] = {"fingerprint", is_integer},
    [NOTE_FORMAT] = {"graphferry", is_integer},
    [NOTE_OUTPUT_SHAPES] = {"hints", mlirAttributeIsAArray},
    [NOTE_MOVED] = {"moved", is_integer},
    [NOTE_NAME] = {"name", mlirAttributeIsAString},
    [NOTE_OMITTED] = {"omitted", is_strings},
    [NOTE_ORIGINALS] = {"originals", mlirAttributeIsADictionary},
    [NOTE_OUTPUTS] = {"outputs", is_strings},
    [NOTE_REF] = {"ref", mlirAttributeIsABool},
    [NOTE_RESPELT] = {"respelt", is_integers},
    [NOTE_EXTRA_FIELDS] = {"rest", mlirAttributeIsAString},
    [NOTE_BROKEN_FUNCTION] = {"shelved", mlirAttributeIsAString},
    [NOTE_SIGNATURE] = {"signature", mlirAttributeIsAString},
    [NOTE_STALE_CLASS] = {"stale_class", mlirAttributeIsAUnit},
    [NOTE_UNLISTED] = {"unlisted", is_integer},
    [NOTE_VERBATIM] = {"verbatim", mlirAttributeIsAUnit},
};

MlirLocation notes_attach(converter *conv, const notes *set, const MlirLocation *members,
                          size_t count) {
  MlirNamedAttribute present[NOTE_COUNT];
  intptr_t note_count = 0;
  for (size_t key = 0; key < NOTE_COUNT; key++)
    if (notes_have(set, key))
      present[note_count++] = converter_named(conv, rows[key].name, set->values[key]);
  MlirAttribute metadata = {NULL};
  if (note_count) metadata = mlirDictionaryAttrGet(conv->context, note_count, present);
  return mlirLocationFusedGet(conv->context, (intptr_t)count, members, metadata);
}

graphferry_status notes_read(converter *conv, MlirLocation location, const notes **out) {
  static const notes none;
  *out = &none;
  if (!mlirLocationIsAFused(location)) return GRAPHFERRY_OK;
  MlirAttribute metadata = mlirLocationFusedGetMetadata(location);
  if (mlirAttributeIsNull(metadata) || !mlirAttributeIsADictionary(metadata)) return GRAPHFERRY_OK;
  void **slot = pointer_map_slot(conv->scratch, &conv->notes_by_handle, metadata.ptr);
  TRY_ALLOC(conv->error, slot);
  if (!*slot) {
    notes *set = *slot = ARENA_NEW(conv->scratch, notes);
    TRY_ALLOC(conv->error, set);
    for (intptr_t i = 0; i < mlirDictionaryAttrGetNumElements(metadata); i++) {
      MlirNamedAttribute note = mlirDictionaryAttrGetElement(metadata, i);
      span name = identifier_text(note.name);
      for (size_t key = 0; key < NOTE_COUNT; key++)
        if (span_is(name, rows[key].name) && rows[key].is_sound(note.attribute))
          set->values[key] = note.attribute;
    }
  }
  *out = *slot;
  return GRAPHFERRY_OK;
}

graphferry_status note_of_message(converter *conv, const ProtobufCMessage *message,
                                  MlirAttribute *out) {
  if (message_is_empty(message)) return GRAPHFERRY_OK;
  conv->text.size = 0;
  TRY(wire_encode(message, &conv->text, conv->error));
  TRY(writer_finish(&conv->text, conv->error));
  *out = converter_string(conv, writer_contents(&conv->text));
  return GRAPHFERRY_OK;
}

graphferry_status message_of_note(converter *conv, MlirAttribute note,
                                  const ProtobufCMessageDescriptor *descriptor,
                                  const ProtobufCMessage **out) {
  span bytes = string_of_attribute(note);
  *out = NULL;
  if (!bytes.data) return GRAPHFERRY_OK;
  void **slot = pointer_map_slot(conv->scratch, &conv->messages_by_note, note.ptr);
  TRY_ALLOC(conv->error, slot);
  ProtobufCMessage *message = *slot;
  if (!message || message->descriptor != descriptor) {
    TRY_ALLOC(conv->error, bytes.data = arena_text(conv->memory, bytes));
    TRY_AT(conv->error, wire_decode(conv->memory, descriptor, bytes, &message, conv->error),
           "a note in its location is damaged, so delete it");
  }
  *out = *slot = message;
  return GRAPHFERRY_OK;
}

MlirAttribute note_of_encoding(const converter *conv, tensor_encoding encoding) {
  if (encoding >= 0) return converter_int(conv, encoding);
  return converter_string(conv, span_of(encoding == ENCODING_CONTENT ? "content" : "list"));
}

tensor_encoding encoding_of_note(MlirAttribute note) {
  int64_t length;
  if (integer_of_attribute(note, &length) && length >= 0) return length;
  span name = string_of_attribute(note);
  if (span_is(name, "content")) return ENCODING_CONTENT;
  return span_is(name, "list") ? ENCODING_FULL_LIST : ENCODING_DEFAULT;
}

size_t note_length(const notes *set, note_key key) {
  return notes_have(set, key) ? (size_t)mlirArrayAttrGetNumElements(set->values[key]) : 0;
}

span note_string_at(const notes *set, note_key key, size_t index) {
  return string_of_attribute(mlirArrayAttrGetElement(set->values[key], (intptr_t)index));
}

int64_t note_integer_at(const notes *set, note_key key, size_t index) {
  int64_t value = 0;
  (void)integer_of_attribute(mlirArrayAttrGetElement(set->values[key], (intptr_t)index), &value);
  return value;
}

bool note_lists(const notes *set, note_key key, const char *name) {
  for (size_t i = 0; i < note_length(set, key); i++)
    if (span_is(note_string_at(set, key, i), name)) return true;
  return false;
}

MlirAttribute note_member(const notes *set, note_key key, span name) {
  if (!notes_have(set, key)) return (MlirAttribute){NULL};
  return mlirDictionaryAttrGetElementByName(set->values[key], ref_of_span(name));
}
