/* The layout of MLIR bytecode: a magic, a version and a producer's name, then sections. */
#ifndef DIALECT_BYTECODE_FORMAT_H
#define DIALECT_BYTECODE_FORMAT_H

#include "support/writer.h"

#define BYTECODE_MAGIC "ML\xEFR"

/* The last version that keeps the attributes of func.func by name. Later ones pack them in a way
 * that changes with MLIR's release, so TensorFlow's older MLIR could misread them. */
enum { BYTECODE_VERSION = 4 };

enum {
  SECTION_STRINGS = 0,
  SECTION_DIALECTS = 1,
  SECTION_ENTRIES = 2, /* Attributes, then types. */
  SECTION_ENTRY_SIZES = 3,
  SECTION_OPS = 4,
  SECTION_IS_ALIGNED = 0x80,
};

/* The low zero bits of an integer's first byte count the bytes that follow it. */
enum { LONGEST_INTEGER = 9 };

static inline void bytecode_put_long_integer(char *room, uint64_t value) {
  room[0] = 0;
  memcpy(room + 1, &value, sizeof value);
}

static inline void bytecode_put_integer(writer *out, uint64_t value) {
  char *room = writer_reserve(out, LONGEST_INTEGER);
  if (!room) return;
  size_t size = (size_t)(63 - __builtin_clzll(value | 1)) / 7 + 1;
  if (size >= LONGEST_INTEGER) {
    bytecode_put_long_integer(room, value);
    out->size += LONGEST_INTEGER;
    return;
  }
  value = (value << 1 | 1) << (size - 1);
  memcpy(room, &value, sizeof value);
  out->size += size;
}

static inline void bytecode_put_flagged(writer *out, uint64_t value, bool flag) {
  bytecode_put_integer(out, value << 1 | flag);
}

#endif
