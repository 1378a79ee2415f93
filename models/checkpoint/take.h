/* Each of these takes an item off the front of `*input`, or gives false if it is not all there. */
#ifndef MODELS_CHECKPOINT_TAKE_H
#define MODELS_CHECKPOINT_TAKE_H

#include <stdint.h>

#include "support/span.h"

static inline bool take_bytes(span *input, uint64_t size, span *out) {
  if (size > input->size) return false;
  *out = (span){input->data, size};
  *input = span_after(*input, size);
  return true;
}

/* A little-endian number of `size` bytes, at most 8. */
static inline bool take_number(span *input, size_t size, uint64_t *out) {
  span bytes;
  if (!take_bytes(input, size, &bytes)) return false;
  *out = 0;
  while (size--) *out = *out << 8 | (uint8_t)bytes.data[size];
  return true;
}

static inline bool take_varint(span *input, uint64_t *out) {
  uint64_t byte;
  *out = 0;
  for (int shift = 0; shift < 64 && take_number(input, 1, &byte); shift += 7) {
    *out |= (byte & 0x7F) << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

#endif
