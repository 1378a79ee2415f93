/* What the parts of the bytecode reader share. Each `take` moves `*rest` past what it reads. */
#ifndef MLIR_IO_BYTECODE_READER_H
#define MLIR_IO_BYTECODE_READER_H

#include "mlir_io/builtin.h"
#include "mlir_io/bytecode/format.h"
#include "mlir_io/module_io.h"
#include "mlir_io/op_kind.h"

/* An attribute or type, and what it would come to if nothing in it were shared. */
typedef struct built_entry {
  const void *handle; /* NULL while it is being built. */
  uint64_t parts, bytes;
  uint64_t op_bytes; /* Of a location, what export reads for each op. Stack traces do not count. */
  size_t depth;
} built_entry;

/* It ends where the next starts. */
typedef struct entry {
  const char *start;
  built_entry *built; /* NULL until it is first used. */
  uint32_t dialect;
  bool is_text;
} entry;

typedef struct op_name {
  span dialect, suffix;
  span text; /* This and its kind are set when it is first used. */
  op_kind kind;
  bool was_registered; /* With the writer, which then packed its properties without their names. */
} op_name;

typedef struct resource {
  span name, blob; /* The blob's `data` is NULL if it was elided. */
} resource;

typedef struct bytecode_reader {
  MlirContext context;
  span input;
  arena *memory;
  graphferry_error *error;
  weight_store *weights; /* May be NULL. */
  op_ledger *ledger;     /* May be NULL. */
  MlirLocation unknown;

  uint64_t version;
  VECTOR(span) strings, dialects, properties;
  VECTOR(op_name) op_names;
  VECTOR(resource) resources;
  entry *entries; /* Attributes, then types. */
  size_t attribute_count, type_count;

  built_entry *building; /* What entries that are taken count towards, or NULL. */
  size_t entry_depth;
  /* Of what the input shares: all that each use goes through, and all that each makes a copy of. */
  uint64_t scanned_bytes, copied_bytes;
} bytecode_reader;

#define damaged(r, place, cause)                                                                   \
  error_set((r)->error, GRAPHFERRY_MALFORMED, "this MLIR bytecode is damaged at byte %td: %s",     \
            (place).data - (r)->input.data, cause)

/* take.c */

#define overrun(r, place) damaged(r, place, "something runs past the end of its place")

static inline graphferry_status take_integer(const bytecode_reader *r, span *rest, uint64_t *out) {
  return bytecode_take_integer(rest, out) ? GRAPHFERRY_OK : overrun(r, *rest);
}

graphferry_status take_signed(const bytecode_reader *r, span *rest, int64_t *out);
graphferry_status take_byte(const bytecode_reader *r, span *rest, unsigned *out);
graphferry_status take_bytes(const bytecode_reader *r, span *rest, uint64_t size, span *out);
/* Bytes that follow their size. */
graphferry_status take_blob(const bytecode_reader *r, span *rest, span *out);
/* A number of items that follow, which take at least a byte each. */
graphferry_status take_count(const bytecode_reader *r, span *rest, size_t *out);
/* A place in a table of `count`. If `flag` is not NULL, one comes with it. */
graphferry_status take_index(const bytecode_reader *r, span *rest, size_t count, size_t *out,
                             bool *flag);
graphferry_status take_string(const bytecode_reader *r, span *rest, span *out);
graphferry_status take_padding(const bytecode_reader *r, span *rest, uint64_t alignment);
graphferry_status take_section(const bytecode_reader *r, span *rest, unsigned *id, span *out);

/* read_tables.c: fills the tables from the whole input, and finds the section of ops. */
graphferry_status read_tables(bytecode_reader *r, span *ops);

/* read_entries.c */

static inline span entry_bytes(const entry *found) {
  return (span){found->start, (size_t)(found[1].start - found->start)};
}

/* These refuse an input that stands for too much. */
graphferry_status count_scanned(bytecode_reader *r, uint64_t bytes);
graphferry_status count_copied(bytecode_reader *r, uint64_t bytes);

graphferry_status attribute_at(bytecode_reader *r, size_t index, MlirAttribute *out);
graphferry_status op_attribute_at(bytecode_reader *r, size_t index, MlirAttribute *out);
graphferry_status type_at(bytecode_reader *r, size_t index, MlirType *out);
graphferry_status take_attribute(bytecode_reader *r, span *rest, MlirAttribute *out);
graphferry_status take_type(bytecode_reader *r, span *rest, MlirType *out);
/* Refuses an attribute for which `is_fit` is false. */
graphferry_status take_attribute_that(bytecode_reader *r, span *rest, bool (*is_fit)(MlirAttribute),
                                      MlirAttribute *out);
/* The text of a string attribute. */
graphferry_status take_name_text(bytecode_reader *r, span *rest, MlirStringRef *out);
#define unsupported_entry(r, noun)                                                                 \
  error_set((r)->error, GRAPHFERRY_UNSUPPORTED,                                                    \
            "this MLIR bytecode has %s, which a graph cannot hold", noun)

/* These take what follows the `code` of an entry of the builtin dialect, and may leave `*out` null
 * if its parts do not fit together. */
graphferry_status build_type(bytecode_reader *r, uint64_t code, span *rest, MlirType *out);
graphferry_status build_attribute(bytecode_reader *r, uint64_t code, span *rest,
                                  MlirAttribute *out);
graphferry_status build_location(bytecode_reader *r, uint64_t code, span *rest, MlirLocation *out);

/* read_locations.c */

typedef struct op_location {
  MlirLocation location;
  span held_name; /* For the ledger. */
} op_location;

/* For an op or an argument. If `may_hold`, a node's name is left to the ledger. */
graphferry_status op_location_at(bytecode_reader *r, size_t index, bool may_hold, op_location *out);

/* read_properties.c: those of one op, as a dictionary. */
graphferry_status take_properties(bytecode_reader *r, span *rest, const op_name *name,
                                  MlirAttribute *out);

#endif
