/* The smallest parts of bytecode, each checked against what is left. */
#include "mlir_io/bytecode/reader.h"

graphferry_status take_bytes(const bytecode_reader *r, span *rest, uint64_t size, span *out) {
  if (size > rest->size) return overrun(r, *rest);
  *out = (span){rest->data, size};
  *rest = span_after(*rest, size);
  return GRAPHFERRY_OK;
}

graphferry_status take_byte(const bytecode_reader *r, span *rest, unsigned *out) {
  span byte;
  TRY(take_bytes(r, rest, 1, &byte));
  *out = (unsigned char)byte.data[0];
  return GRAPHFERRY_OK;
}

graphferry_status take_signed(const bytecode_reader *r, span *rest, int64_t *out) {
  uint64_t zigzag;
  TRY(take_integer(r, rest, &zigzag));
  *out = (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
  return GRAPHFERRY_OK;
}

graphferry_status take_count(const bytecode_reader *r, span *rest, size_t *out) {
  uint64_t count;
  TRY(take_integer(r, rest, &count));
  if (count > rest->size) return damaged(r, *rest, "a count is too large");
  *out = count;
  return GRAPHFERRY_OK;
}

graphferry_status take_blob(const bytecode_reader *r, span *rest, span *out) {
  size_t size;
  TRY(take_count(r, rest, &size));
  return take_bytes(r, rest, size, out);
}

graphferry_status take_index(const bytecode_reader *r, span *rest, size_t count, size_t *out,
                             bool *flag) {
  uint64_t index;
  TRY(take_integer(r, rest, &index));
  if (flag) {
    *flag = index & 1;
    index >>= 1;
  }
  if (index >= count) return damaged(r, *rest, "a reference leads nowhere");
  *out = index;
  return GRAPHFERRY_OK;
}

graphferry_status take_string(const bytecode_reader *r, span *rest, span *out) {
  size_t index;
  TRY(take_index(r, rest, r->strings.count, &index, NULL));
  *out = r->strings.items[index];
  return GRAPHFERRY_OK;
}

graphferry_status take_padding(const bytecode_reader *r, span *rest, uint64_t alignment) {
  if (!alignment || alignment & (alignment - 1))
    return damaged(r, *rest, "an alignment is no power of two");
  return take_bytes(r, rest, -(uint64_t)(rest->data - r->input.data) % alignment, &(span){0});
}

graphferry_status take_section(const bytecode_reader *r, span *rest, unsigned *id, span *out) {
  uint64_t size, alignment = 1;
  TRY(take_byte(r, rest, id));
  TRY(take_integer(r, rest, &size));
  if (*id & SECTION_IS_ALIGNED) TRY(take_integer(r, rest, &alignment));
  *id &= ~(unsigned)SECTION_IS_ALIGNED;
  TRY(take_padding(r, rest, alignment));
  return take_bytes(r, rest, size, out);
}
