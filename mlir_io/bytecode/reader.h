/* What the parts of the bytecode reader share. Each `take` moves `*rest` past what it reads. */
#ifndef MLIR_IO_BYTECODE_READER_H
#define MLIR_IO_BYTECODE_READER_H

#include "mlir_io/builtin.h"
#include "mlir_io/bytecode/format.h"
#include "mlir_io/module_io.h"
#include "mlir_io/op_kind.h"

/* An attribute or type, with the size that it would have if nothing in it were shared. */
typedef struct built_entry {
  const void *handle; /* NULL while it is being built. */
  uint64_t parts, bytes;
  /* What export reads for each op with this location: the node's own name, which nodes have no
   * reason to share, and its label, notes and debug info, which they do share. */
  uint64_t name_bytes, other_bytes;
  size_t depth;
} built_entry;

/* An attribute or type in the file. Its bytes end where the next entry's start. */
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
  bool was_registered; /* If the writer knew the op, it packed properties without their names. */
} op_name;

typedef struct resource {
  span name, blob; /* The blob's `data` is NULL if it was elided. */
} resource;

typedef struct bytecode_reader {
  MlirContext context;
  span input;
  arena *memory;
  graphferry_error *error;
  weight_store *weights;    /* May be NULL. */
  op_source_table *sources; /* May be NULL. */
  MlirLocation unknown;

  uint64_t version;
  VECTOR(span) strings, dialects, properties;
  VECTOR(op_name) op_names;
  VECTOR(resource) resources;
  entry *entries; /* Attributes, then types. */
  size_t attribute_count, type_count;

  built_entry *building; /* The entry being built, whose sizes include its parts. May be NULL. */
  size_t entry_depth;
  /* Shared entries count once for each use: as scanned if it reads them, as copied if it copies. */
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
/* An index below `count`. If `flag` is not NULL, the low bit is a flag and goes there. */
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

/* These refuse an input that expands past its limit. */
graphferry_status count_scanned(bytecode_reader *r, uint64_t bytes);
graphferry_status count_copied(bytecode_reader *r, uint64_t bytes);

graphferry_status attribute_at(bytecode_reader *r, size_t index, MlirAttribute *out);
graphferry_status op_attribute_at(bytecode_reader *r, size_t index, MlirAttribute *out);
graphferry_status type_at(bytecode_reader *r, size_t index, MlirType *out);
graphferry_status take_attribute(bytecode_reader *r, span *rest, MlirAttribute *out);
graphferry_status take_type(bytecode_reader *r, span *rest, MlirType *out);
/* Refuses an attribute for which `is_valid` is false. */
graphferry_status take_attribute_that(bytecode_reader *r, span *rest,
                                      bool (*is_valid)(MlirAttribute), MlirAttribute *out);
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
  span table_name; /* For the op source table. */
} op_location;

/* For an op or an argument. If `may_share`, a node's name is left to the op source table. */
graphferry_status op_location_at(bytecode_reader *r, size_t index, bool may_share,
                                 op_location *out);

/* read_properties.c: those of one op, as a dictionary. */
graphferry_status take_properties(bytecode_reader *r, span *rest, const op_name *name,
                                  MlirAttribute *out);

#endif
