/* The sorted table of keys and values, in LevelDB's format, that a checkpoint's index is. */
#ifndef MODELS_CHECKPOINT_TABLE_H
#define MODELS_CHECKPOINT_TABLE_H

#include "models/checkpoint/crc32c.h"
#include "support/error.h"
#include "support/vector.h"
#include "support/writer.h"

#define TABLE_MAGIC "\x57\xFB\x80\x8B\x24\x75\x47\xDB"
enum { FOOTER_SIZE = 48, BLOCK_PLAIN = 0, BLOCK_SNAPPY = 1 };

typedef struct table_row {
  span key, value;
} table_row;

typedef VECTOR(table_row) table_rows;

/* Whether `bytes` end as a table does. */
bool table_recognize(span bytes);

/* Appends every row, after verifying its block. Values may point into `bytes`. */
graphferry_status table_read(arena *memory, const crc32c_engine *crc, span bytes, table_rows *out,
                             graphferry_error *error);

/* `rows` are sorted by key. */
graphferry_status table_write(const crc32c_engine *crc, const table_rows *rows, writer *out,
                              graphferry_error *error);

/* Gives the number of bytes. */
size_t write_varint(writer *out, uint64_t value);

#endif
