/* What one import or export needs to carry types and attributes between a graph and MLIR. */
#ifndef DIALECT_CONVERTER_H
#define DIALECT_CONVERTER_H

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#include "graph/attr.h"
#include "graph/tensor.h"
#include "mlir_io/capture.h"
#include "mlir_io/op_kind.h"
#include "mlir_io/side_tables.h"

typedef struct converter {
  /* Set these, then call converter_open. */
  MlirContext context;
  arena *memory;  /* For what comes from MLIR. It borrows nothing but weights. */
  arena *scratch; /* For what is needed only while the converter is open. */
  side_tables *tables;
  graphferry_error *error;
  bool is_tfg; /* TFG spells shapes and functions a little differently. */
  /* May be NULL. Chooses how each tensor from MLIR is encoded, in place of the notes. */
  int64_t (*choose_encoding)(struct converter *conv, const tensor_view *tensor);

  /* From function names to symbols on import, and back on export, where they differ. */
  string_map renames;

  MlirType i32, i64, f32;
  MlirType element_types[2][DTYPE_LIMIT], unranked_types[2][DTYPE_LIMIT]; /* Plain, and ref. */
  string_map types_by_text, identifiers;
  pointer_map types_by_handle, attributes_by_handle, notes_by_handle, messages_by_note;
  uint64_t expanded_bytes;
  writer text; /* Reused for short spellings. */
} converter;

void converter_open(converter *conv);
void converter_close(converter *conv);

MlirIdentifier converter_identifier(converter *conv, span name);
MlirNamedAttribute converter_named(converter *conv, const char *name, MlirAttribute value);
MlirAttribute converter_string(const converter *conv, span text);
MlirAttribute converter_int(const converter *conv, int64_t value);

/* `name`, or what `renames` has for it. */
span converter_rename(const converter *conv, span name);

/* False unless `attribute` is an integer, and no bool, that fits. It may be null. */
bool integer_of_attribute(MlirAttribute attribute, int64_t *out);

/* Copies `text` for a protobuf string field. It fails if `text` has a NUL. */
graphferry_status converter_copy_name(converter *conv, span text, const char **out);

/* Reads a text proto that stands inside an attribute. A fault's position goes into the message. */
graphferry_status decode_inner_text(converter *conv, const ProtobufCMessageDescriptor *descriptor,
                                    span text, ProtobufCMessage **out);

#endif
