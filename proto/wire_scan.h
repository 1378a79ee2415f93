/* Steps through protobuf's binary format without a schema. */
#ifndef PROTO_WIRE_SCAN_H
#define PROTO_WIRE_SCAN_H

#include "proto/field.h"

enum { VARINT_SIZE_LIMIT = 10 };

typedef enum wire_type {
  WIRE_VARINT,
  WIRE_FIXED64,
  WIRE_BYTES,
  WIRE_GROUP,
  WIRE_GROUP_END,
  WIRE_FIXED32,
} wire_type;

typedef enum wire_outcome {
  WIRE_FOUND,
  WIRE_CUT_SHORT,
  WIRE_LONG_VARINT,
  WIRE_BAD_TAG,
  WIRE_TOO_DEEP,
} wire_outcome;

typedef struct wire_field {
  uint32_t number;
  wire_type type;
  uint64_t value; /* The number, or the stated length of `bytes`. */
  span bytes;     /* For WIRE_BYTES; if the field is cut short, as much as there is. */
  const char *after_tag;
} wire_field;

/* Takes a varint from the front of `rest`. */
static inline wire_outcome wire_varint(span *rest, uint64_t *out) {
  const uint8_t *bytes = (const uint8_t *)rest->data;
  if (__builtin_expect(rest->size && bytes[0] < 0x80, true)) {
    *out = bytes[0];
    *rest = span_after(*rest, 1);
    return WIRE_FOUND;
  }
  *out = 0;
  for (size_t i = 0; i < VARINT_SIZE_LIMIT; i++) {
    if (i == rest->size) return WIRE_CUT_SHORT;
    *out |= (uint64_t)(bytes[i] & 0x7F) << (7 * i);
    if (bytes[i] < 0x80) {
      *rest = span_after(*rest, i + 1);
      return WIRE_FOUND;
    }
  }
  return WIRE_LONG_VARINT;
}

/* The rarer half of wire_next: the value of a field whose tag has been taken. */
wire_outcome wire_rare_value(span *rest, uint32_t number, wire_type type, uint64_t *out);

/* Takes a field from the front of `rest`. A group counts as one field. */
static inline wire_outcome wire_next(span *rest, wire_field *out) {
  uint64_t tag;
  *out = (wire_field){0};
  wire_outcome outcome = wire_varint(rest, &tag);
  if (outcome != WIRE_FOUND) return outcome;
  if (tag < 8 || tag > UINT32_MAX) return WIRE_BAD_TAG;
  out->number = (uint32_t)(tag >> 3);
  out->type = (wire_type)(tag & 7);
  out->after_tag = rest->data;
  if (out->type != WIRE_VARINT && out->type != WIRE_BYTES) {
    span rest_copy = *rest; /* Copies let the originals stay in registers. */
    uint64_t value = 0;
    outcome = wire_rare_value(&rest_copy, out->number, out->type, &value);
    *rest = rest_copy;
    out->value = value;
    return outcome;
  }
  outcome = wire_varint(rest, &out->value);
  if (outcome != WIRE_FOUND || out->type == WIRE_VARINT) return outcome;
  out->bytes = *rest;
  if (out->value > rest->size) return WIRE_CUT_SHORT;
  out->bytes.size = out->value;
  *rest = span_after(*rest, out->value);
  return WIRE_FOUND;
}

/* How one value of a field is written, unless it is packed. */
static inline wire_type field_wire_type(const proto_field *field) {
  switch (field->type) {
  case PROTOBUF_C_TYPE_SFIXED32:
  case PROTOBUF_C_TYPE_FIXED32:
  case PROTOBUF_C_TYPE_FLOAT: return WIRE_FIXED32;
  case PROTOBUF_C_TYPE_SFIXED64:
  case PROTOBUF_C_TYPE_FIXED64:
  case PROTOBUF_C_TYPE_DOUBLE: return WIRE_FIXED64;
  default: return field_is_number(field) ? WIRE_VARINT : WIRE_BYTES;
  }
}

static inline bool field_is_zigzag(const proto_field *field) {
  return field->type == PROTOBUF_C_TYPE_SINT32 || field->type == PROTOBUF_C_TYPE_SINT64;
}

#endif
