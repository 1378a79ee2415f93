/* The layout of MLIR bytecode: a magic, a version and a producer's name, then sections. */
#ifndef MLIR_IO_BYTECODE_FORMAT_H
#define MLIR_IO_BYTECODE_FORMAT_H

#include "support/span.h"

#define BYTECODE_MAGIC "ML\xEFR"

enum {
  VERSION_WITH_DIALECT_VERSIONS = 1,
  VERSION_WITH_NESTED_SECTIONS = 2,
  VERSION_WITH_USE_ORDERS = 3,
  VERSION_WITH_OPTIONAL_LOCATIONS = 4,
  VERSION_WITH_OP_COUNT = 4,
  VERSION_WITH_PROPERTIES = 5,
  NEWEST_VERSION = 6,
  /* The last that keeps the attributes of func.func by name. Later ones pack them in a way that
   * changes with MLIR's release, so TensorFlow's older MLIR could misread them. */
  WRITTEN_VERSION = 4,
};

enum {
  SECTION_STRINGS = 0,
  SECTION_DIALECTS = 1,
  SECTION_ENTRIES = 2, /* Attributes, then types. */
  SECTION_ENTRY_SIZES = 3,
  SECTION_OPS = 4,
  SECTION_RESOURCES = 5, /* These two are optional. */
  SECTION_RESOURCE_SIZES = 6,
  SECTION_PROPERTIES = 8,
  SECTION_COUNT = 9,
  SECTION_IS_ALIGNED = 0x80,
};

/* What follows the name and the location of an op. */
enum {
  HAS_ATTRIBUTES = 0x01,
  HAS_RESULTS = 0x02,
  HAS_OPERANDS = 0x04,
  HAS_SUCCESSORS = 0x08,
  HAS_REGIONS = 0x10,
  HAS_USE_ORDERS = 0x20,
  HAS_PROPERTIES = 0x40,
};

/* What an attribute starts with, unless it is text. */
typedef enum attribute_code {
  CODE_ARRAY,
  CODE_DICTIONARY,
  CODE_STRING,
  CODE_TYPED_STRING,
  CODE_FLAT_SYMBOL,
  CODE_NESTED_SYMBOL,
  CODE_TYPE,
  CODE_UNIT,
  CODE_INTEGER,
  CODE_FLOAT,
  CODE_CALL_SITE,
  CODE_FILE_POSITION,
  CODE_FUSED,
  CODE_FUSED_WITH_METADATA,
  CODE_NAME,
  CODE_UNKNOWN_LOCATION,
  CODE_DENSE_RESOURCE,
  CODE_DENSE_ARRAY,
  CODE_DENSE_NUMBERS,
  CODE_DENSE_STRINGS,
  CODE_SPARSE,
  CODE_DISTINCT,
  CODE_FILE_RANGE,
} attribute_code;

/* The low zero bits of an integer's first byte count the bytes that follow it. False if `*rest` is
 * too short. */
static inline bool bytecode_take_integer(span *rest, uint64_t *out) {
  unsigned first = rest->size ? (unsigned char)rest->data[0] : 0;
  size_t more = (size_t)__builtin_ctz(first | 0x100U);
  if (more >= rest->size) return false;
  uint64_t high = 0;
  for (size_t i = more; i > 0; i--) high = high << 8 | (unsigned char)rest->data[i];
  *out = first ? (high << 8 | first) >> (more + 1) : high;
  *rest = span_after(*rest, more + 1);
  return true;
}

#endif
