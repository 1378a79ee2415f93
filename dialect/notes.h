/* Notes: the spelling of a GraphDef that the dialect has no place for, kept in the metadata of
 * fused locations. They are a stored format, which docs/ir.md describes. */
#ifndef DIALECT_NOTES_H
#define DIALECT_NOTES_H

#include "dialect/converter.h"
#include "dialect/tensors.h"

enum { NOTES_FORMAT = 1 };

/* In the order of their stored keys, which notes.c has, so that MLIR need not sort them. */
typedef enum note_key {
  NOTE_CONTROL_ORDER,
  NOTE_CONTROL_OUTPUTS,
  NOTE_ENCODINGS,
  NOTE_EDIT_HASH,
  NOTE_FORMAT,
  NOTE_OUTPUT_SHAPES,
  NOTE_MOVED,
  NOTE_NAME,
  NOTE_OMITTED,
  NOTE_ORIGINALS,
  NOTE_OUTPUTS,
  NOTE_REF,
  NOTE_RESPELT,
  NOTE_EXTRA_FIELDS,
  NOTE_BROKEN_FUNCTION,
  NOTE_SIGNATURE,
  NOTE_STALE_CLASS,
  NOTE_UNLISTED,
  NOTE_VERBATIM,
  NOTE_COUNT,
} note_key;

/* A null attribute is an absent note. */
typedef struct notes {
  MlirAttribute values[NOTE_COUNT];
} notes;

static inline bool notes_have(const notes *set, note_key key) {
  return !mlirAttributeIsNull(set->values[key]);
}

/* The members fused, with the notes if there are any. */
MlirLocation notes_attach(converter *conv, const notes *set, const MlirLocation *members,
                          size_t count);

/* Never NULL on success. Notes of the wrong kind, and unknown ones, are left out. */
graphferry_status notes_read(converter *conv, MlirLocation location, const notes **out);

/* Stores a message in a note, unless it is empty, and reads it back: NULL if there is none. Ops
 * with the same note share one message. */
graphferry_status note_of_message(converter *conv, const ProtobufCMessage *message,
                                  MlirAttribute *out);
graphferry_status message_of_note(converter *conv, MlirAttribute note,
                                  const ProtobufCMessageDescriptor *descriptor,
                                  const ProtobufCMessage **out);

MlirAttribute note_of_encoding(const converter *conv, tensor_encoding encoding);
tensor_encoding encoding_of_note(MlirAttribute note); /* Null gives the default. */

/* Readers of notes that are lists or dictionaries. An absent note is an empty one. */
size_t note_length(const notes *set, note_key key);
span note_string_at(const notes *set, note_key key, size_t index);
int64_t note_integer_at(const notes *set, note_key key, size_t index);
bool note_lists(const notes *set, note_key key, const char *name);
MlirAttribute note_member(const notes *set, note_key key, span name);

#endif
