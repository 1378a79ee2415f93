#include "proto/message.h"

#include "proto/field.h"

void *message_new(arena *memory, const ProtobufCMessageDescriptor *descriptor) {
  ProtobufCMessage *message = arena_alloc(memory, 1, descriptor->sizeof_message);
  if (message) protobuf_c_message_init(descriptor, message);
  return message;
}

void *message_shallow_copy(arena *memory, const ProtobufCMessage *message) {
  size_t size = message->descriptor->sizeof_message;
  void *copy = arena_alloc(memory, 1, size);
  return copy ? memcpy(copy, message, size) : NULL;
}

void *message_start_from(arena *memory, const void *message,
                         const ProtobufCMessageDescriptor *type) {
  return message ? message_shallow_copy(memory, message) : message_new(memory, type);
}

static bool items_equal(const proto_field *field, const void *a, const void *b) {
  if (field_is_number(field)) return item_bits(field, a) == item_bits(field, b);
  if (field->type == PROTOBUF_C_TYPE_MESSAGE)
    return message_equal(item_message(a), item_message(b));
  span left = item_span(field, a), right = item_span(field, b);
  return (left.data == right.data && left.size == right.size) || span_equal(left, right);
}

static bool unknown_fields_equal(const ProtobufCMessage *a, const ProtobufCMessage *b) {
  if (a->n_unknown_fields != b->n_unknown_fields) return false;
  for (size_t i = 0; i < a->n_unknown_fields; i++) {
    const ProtobufCMessageUnknownField *x = &a->unknown_fields[i], *y = &b->unknown_fields[i];
    if (x->tag != y->tag || x->wire_type != y->wire_type ||
        !span_equal((span){(char *)x->data, x->len}, (span){(char *)y->data, y->len}))
      return false;
  }
  return true;
}

bool message_equal(const ProtobufCMessage *a, const ProtobufCMessage *b) {
  if (a == b) return true;
  if (!a || !b) return false;
  for (size_t i = 0; i < a->descriptor->n_fields; i++) {
    const proto_field *field = &a->descriptor->fields[i];
    field_values left = field_get(a, field, false), right = field_get(b, field, false);
    if (left.count != right.count) return false;
    for (size_t j = 0; j < left.count; j++) {
      size_t offset = j * field_item_size(field);
      if (!items_equal(field, left.items + offset, right.items + offset)) return false;
    }
  }
  return unknown_fields_equal(a, b);
}

bool message_is_empty(const ProtobufCMessage *message) {
  for (size_t i = 0; i < message->descriptor->n_fields; i++)
    if (field_get(message, &message->descriptor->fields[i], false).count) return false;
  return message->n_unknown_fields == 0;
}
