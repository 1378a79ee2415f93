/* The strings, attributes and types that the ops of bytecode refer to by number. Each is encoded
 * when it is first asked for. Running out of memory sticks, and tables_are_whole reports it. */
#ifndef MLIR_IO_BYTECODE_WRITE_TABLES_H
#define MLIR_IO_BYTECODE_WRITE_TABLES_H

#include "mlir_io/hidden.h"
#include "mlir_io/ledger.h"
#include "mlir_io/weights.h"
#include "support/writer.h"

/* The bytes of a tensor, which belong at `offset` of the data but are not copied there. */
typedef struct borrowed_bytes {
  size_t offset;
  span bytes;
} borrowed_bytes;

typedef struct entry_table {
  writer data, sizes;
  size_t count, entry_start;
  VECTOR(borrowed_bytes) borrowed;
  size_t borrowed_size;
} entry_table;

/* Start with the first three fields. */
typedef struct bytecode_tables {
  arena *memory;
  const weight_store *weights; /* May be NULL. */
  op_ledger *ledger;           /* May be NULL. */

  writer strings;
  VECTOR(size_t) string_sizes;
  entry_table attributes, types;
  pointer_map numbers;     /* Of attributes and types. */
  string_map dictionaries; /* Those of ops, by their encoding. */
  VECTOR(size_t) parts;    /* A stack of the numbers that unfinished entries will hold. */
  struct {
    MlirLocation location;
    const char *name;
    size_t number;
  } last_op;
  bool is_in_notes; /* Their parts are not shared, so that their size shows. */
  bool lacks_memory;
} bytecode_tables;

size_t number_string(bytecode_tables *tables, span text);
size_t number_type(bytecode_tables *tables, MlirType type);
size_t number_location(bytecode_tables *tables, MlirLocation location);
size_t number_op_location(bytecode_tables *tables, MlirOperation op);
size_t number_op_attributes(bytecode_tables *tables, const named_attribute_list *sorted);

bool tables_are_whole(const bytecode_tables *tables);

/* Writes their three sections. `builtin` is the number of that dialect. */
void tables_write(const bytecode_tables *tables, size_t builtin, writer *out);
void tables_release(bytecode_tables *tables);

/* Writes a section whose bytes are `head` and then `body`. */
void section_write(writer *out, char id, const writer *head, const writer *body);

#endif
