/* The fields of a protobuf-c message, as the readers and writers of both formats see them. */
#ifndef PROTO_FIELD_H
#define PROTO_FIELD_H

#include "proto/message.h"
#include "support/error.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they lie");

typedef ProtobufCFieldDescriptor proto_field;

/* The values that a field holds, side by side: at most one unless it is repeated. */
typedef struct field_values {
  const char *items;
  size_t count;
} field_values;

static inline void *member_at(const ProtobufCMessage *message, unsigned offset) {
  return (char *)message + offset;
}

static inline bool field_is_repeated(const proto_field *field) {
  return field->label == PROTOBUF_C_LABEL_REPEATED;
}

static inline bool field_is_in_oneof(const proto_field *field) {
  return field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF;
}

/* The number of the member that is set in the oneof of `field`, or 0. */
static inline uint32_t *field_oneof_case(const ProtobufCMessage *message,
                                         const proto_field *field) {
  return member_at(message, field->quantifier_offset);
}

static inline bool field_is_map(const proto_field *field) {
  const ProtobufCMessageDescriptor *entry = field->descriptor;
  return field->type == PROTOBUF_C_TYPE_MESSAGE && field_is_repeated(field) &&
         entry->n_fields == 2 && span_ends_with(span_of(entry->short_name), "Entry");
}

/* The size of one value in memory. */
static inline size_t field_item_size(const proto_field *field) {
  static const uint8_t sizes[] = {
      [PROTOBUF_C_TYPE_INT32] = 4,
      [PROTOBUF_C_TYPE_SINT32] = 4,
      [PROTOBUF_C_TYPE_SFIXED32] = 4,
      [PROTOBUF_C_TYPE_INT64] = 8,
      [PROTOBUF_C_TYPE_SINT64] = 8,
      [PROTOBUF_C_TYPE_SFIXED64] = 8,
      [PROTOBUF_C_TYPE_UINT32] = 4,
      [PROTOBUF_C_TYPE_FIXED32] = 4,
      [PROTOBUF_C_TYPE_UINT64] = 8,
      [PROTOBUF_C_TYPE_FIXED64] = 8,
      [PROTOBUF_C_TYPE_FLOAT] = 4,
      [PROTOBUF_C_TYPE_DOUBLE] = 8,
      [PROTOBUF_C_TYPE_BOOL] = 4,
      [PROTOBUF_C_TYPE_ENUM] = 4,
      [PROTOBUF_C_TYPE_STRING] = sizeof(char *),
      [PROTOBUF_C_TYPE_BYTES] = sizeof(ProtobufCBinaryData),
      [PROTOBUF_C_TYPE_MESSAGE] = sizeof(ProtobufCMessage *),
  };
  return sizes[field->type];
}

static inline bool field_is_number(const proto_field *field) {
  return field->type < PROTOBUF_C_TYPE_STRING;
}

static inline bool field_is_signed(const proto_field *field) {
  return field->type <= PROTOBUF_C_TYPE_SFIXED64 || field->type == PROTOBUF_C_TYPE_ENUM;
}

/* A number of any type as 64 bits: a signed one is extended, and a float is its bit pattern. */
static inline uint64_t item_bits(const proto_field *field, const void *item) {
  uint64_t wide;
  uint32_t narrow;
  if (field_item_size(field) == sizeof wide) return *(uint64_t *)memcpy(&wide, item, sizeof wide);
  memcpy(&narrow, item, sizeof narrow);
  if (field->type == PROTOBUF_C_TYPE_BOOL) return narrow != 0;
  return field_is_signed(field) ? (uint64_t)(int32_t)narrow : narrow;
}

static inline void item_set_bits(const proto_field *field, void *item, uint64_t bits) {
  uint32_t narrow = (uint32_t)bits;
  if (field_item_size(field) == sizeof bits) {
    memcpy(item, &bits, sizeof bits);
  } else {
    memcpy(item, &narrow, sizeof narrow);
  }
}

/* The value of a string or bytes field. */
static inline span item_span(const proto_field *field, const void *item) {
  if (field->type == PROTOBUF_C_TYPE_BYTES)
    return span_of_bytes(*(const ProtobufCBinaryData *)item);
  const char *text = *(const char *const *)item;
  return span_of(text ? text : "");
}

static inline ProtobufCMessage *item_message(const void *item) {
  return *(ProtobufCMessage *const *)item;
}

static inline bool field_is_set(const ProtobufCMessage *message, const proto_field *field) {
  const void *item = member_at(message, field->offset);
  if (field_is_in_oneof(field)) {
    if (*field_oneof_case(message, field) != field->id) return false;
    if (field->type != PROTOBUF_C_TYPE_MESSAGE) return true;
  }
  if (field->type == PROTOBUF_C_TYPE_MESSAGE) return item_message(item) != NULL;
  if (field->type == PROTOBUF_C_TYPE_STRING) {
    const char *text = *(const char *const *)item;
    return text && (*text || field->label != PROTOBUF_C_LABEL_NONE);
  }
  if (field->label == PROTOBUF_C_LABEL_OPTIONAL)
    return *(protobuf_c_boolean *)member_at(message, field->quantifier_offset);
  if (field->type == PROTOBUF_C_TYPE_BYTES) return item_span(field, item).size != 0;
  return item_bits(field, item) != 0;
}

/* The values that are written. A map entry shows its key and value even if they are zero. */
static inline field_values field_get(const ProtobufCMessage *message, const proto_field *field,
                                     bool in_map_entry) {
  const char *member = member_at(message, field->offset);
  if (field_is_in_oneof(field) && *field_oneof_case(message, field) != field->id)
    return (field_values){member, 0};
  if (field_is_repeated(field))
    return (field_values){*(const char *const *)member,
                          *(size_t *)member_at(message, field->quantifier_offset)};
  if (in_map_entry && field->type != PROTOBUF_C_TYPE_MESSAGE) return (field_values){member, 1};
  return (field_values){member, field_is_set(message, field)};
}

/* Adds `count` zeroed items to an array that only this call has made, and returns the first; or
 * NULL when memory runs out. `items` is the address of the array's pointer. */
void *array_extend(arena *memory, void *items, size_t old_count, size_t count, size_t item_size);

/* Appends to a repeated field whose items only this has made. False when memory runs out. */
#define MESSAGE_APPEND(memory, message, field, item)                                               \
  (array_extend(memory, (void *)&(message)->field, (message)->n_##field, 1,                        \
                sizeof *(message)->field) &&                                                       \
   ((message)->field[(message)->n_##field] = (item), (message)->n_##field += 1, true))

/* array_extend for a repeated field of a message that a reader is filling. */
static inline void *field_extend(arena *memory, ProtobufCMessage *message, const proto_field *field,
                                 size_t count) {
  size_t *total = member_at(message, field->quantifier_offset);
  void *added = array_extend(memory, member_at(message, field->offset), *total, count,
                             field_item_size(field));
  if (added) *total += count;
  return added;
}

/* The place for a value that a reader has met: a new item of a repeated field, or the field
 * itself, now marked as set. NULL when memory runs out. */
static inline void *field_place(arena *memory, ProtobufCMessage *message,
                                const proto_field *field) {
  if (field_is_repeated(field)) return field_extend(memory, message, field, 1);
  void *item = member_at(message, field->offset);
  if (field_is_in_oneof(field)) {
    uint32_t *chosen = field_oneof_case(message, field);
    if (*chosen != field->id && field->type == PROTOBUF_C_TYPE_MESSAGE) *(void **)item = NULL;
    *chosen = field->id;
  } else if (field->quantifier_offset) {
    *(protobuf_c_boolean *)member_at(message, field->quantifier_offset) = true;
  }
  return item;
}

/* Brings the maps of `message` itself into the form that proto/message.h promises. Of entries with
 * one key, the last stays. False when memory runs out. */
bool message_settle_maps(arena *memory, ProtobufCMessage *message);

/* Puts "node 'x'", "dim 2" or "tensor" in front of an error in `child`, which is value `index` of
 * `field` and lies `depth` messages deep. Only the outer levels of a long path are named. */
void error_add_field(graphferry_error *error, const proto_field *field, size_t index,
                     const ProtobufCMessage *child, size_t depth);

/* What both formats say of too deep a message. Its argument is MESSAGE_DEPTH_LIMIT. */
#define TOO_DEEP_FORMAT "messages nest more than %d deep, which is protobuf's limit"

#endif
