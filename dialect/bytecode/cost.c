/* Ops and the count of attributes cost far more for each byte
 * than weights do, so the sections that hold those are measured apart. */
#include "dialect/bytecode/cost.h"

#include "dialect/bytecode/format.h"

/* Each is over ten times the most that sound files were seen to need. */
static const double base_seconds = 2, seconds_per_byte = 100e-9, seconds_per_op_byte = 10e-6;

static void skip(span *rest, uint64_t size) {
  *rest = span_after(*rest, size < rest->size ? size : rest->size);
}

/* Gives 0 past the end. */
static uint64_t take_integer(span *rest) {
  uint64_t value = 0;
  size_t more = rest->size ? (size_t)__builtin_ctz((unsigned char)rest->data[0] | 0x100U) : 0;
  if (more < rest->size) memcpy(&value, rest->data + more / 8, more < 8 ? more + 1 : 8);
  skip(rest, more + 1);
  return more < 8 ? value >> (more + 1) : value;
}

unsigned bytecode_time_allowance(span bytecode) {
  span rest = bytecode;
  skip(&rest, strlen(BYTECODE_MAGIC));
  (void)take_integer(&rest);              /* The version. */
  skip(&rest, span_find(rest, '\0') + 1); /* The producer. */
  size_t op_bytes = 0;
  while (rest.size) {
    unsigned char id = (unsigned char)rest.data[0];
    skip(&rest, 1);
    uint64_t size = take_integer(&rest);
    uint64_t alignment = id & SECTION_IS_ALIGNED ? take_integer(&rest) : 0;
    if (alignment) skip(&rest, -(bytecode.size - rest.size) % alignment);
    if (size > rest.size) break;
    if (id == SECTION_ENTRY_SIZES || id == SECTION_OPS) op_bytes += size;
    skip(&rest, size);
  }
  return (unsigned)(base_seconds + seconds_per_byte * (double)bytecode.size +
                    seconds_per_op_byte * (double)op_bytes);
}
