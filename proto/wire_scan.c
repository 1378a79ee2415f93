#include "proto/wire_scan.h"

static wire_outcome take_fixed(span *rest, size_t size, uint64_t *out) {
  if (rest->size < size) return WIRE_CUT_SHORT;
  *out = 0;
  memcpy(out, rest->data, size);
  *rest = span_after(*rest, size);
  return WIRE_FOUND;
}

static wire_outcome skip_group(span *rest, uint32_t number) {
  uint64_t open[MESSAGE_DEPTH_LIMIT] = {number};
  for (size_t depth = 1; depth;) {
    span after_tag = *rest;
    uint64_t tag;
    wire_outcome outcome = wire_varint(&after_tag, &tag);
    if (outcome != WIRE_FOUND) return outcome;
    if ((tag & 7) == WIRE_GROUP) {
      if (depth == MESSAGE_DEPTH_LIMIT) return WIRE_TOO_DEEP;
      open[depth++] = tag >> 3;
      *rest = after_tag;
    } else if ((tag & 7) == WIRE_GROUP_END) {
      if (open[--depth] != tag >> 3) return WIRE_BAD_TAG;
      *rest = after_tag;
    } else {
      wire_field inner;
      if ((outcome = wire_next(rest, &inner)) != WIRE_FOUND) return outcome;
    }
  }
  return WIRE_FOUND;
}

wire_outcome wire_rare_value(span *rest, uint32_t number, wire_type type, uint64_t *out) {
  switch (type) {
  case WIRE_FIXED32: return take_fixed(rest, 4, out);
  case WIRE_FIXED64: return take_fixed(rest, 8, out);
  case WIRE_GROUP: return skip_group(rest, number);
  default: return WIRE_BAD_TAG;
  }
}
