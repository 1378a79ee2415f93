/* The sorted table of keys and values, in LevelDB's format, that a checkpoint's index is. */
#ifndef MODELS_CHECKPOINT_TABLE_H
#define MODELS_CHECKPOINT_TABLE_H

#include "models/checkpoint/crc32c.h"
#include "support/error.h"
#include "support/vector.h"

typedef struct table_row {
  span key, value;
} table_row;

typedef VECTOR(table_row) table_rows;

/* Whether `bytes` end as a table does. */
bool table_recognize(span bytes);

/* Appends every row, after verifying its block. Values may point into `bytes`. */
graphferry_status table_read(arena *memory, const crc32c_engine *crc, span bytes, table_rows *out,
                             graphferry_error *error);

#endif
