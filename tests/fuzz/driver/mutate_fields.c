/* Changes to any protobuf message, driven by its descriptor. */
#include "proto/wire.h"
#include "tests/fuzz/driver/mutate.h"
#include "tests/support/test.h"

size_t below(mutator *m, size_t limit) {
  return limit ? test_random(&m->seed, limit) : 0;
}

span mutate_bytes(mutator *m, span bytes) {
  size_t room = bytes.size + 32;
  char *copy = arena_alloc(m->memory, room + 1, 1);
  if (bytes.size) memcpy(copy, bytes.data, bytes.size);
  size_t size = LLVMFuzzerMutate((uint8_t *)copy, bytes.size, room);
  copy[size] = '\0';
  return (span){copy, size};
}

int64_t telling_integer(mutator *m) {
  static const int64_t edges[] = {
      63,         64,         65,         255,           256,       INT32_MAX,     INT32_MIN,
      1LL << 31,  1LL << 32,  1LL << 62,  -(1LL << 62),  INT64_MAX, INT64_MAX - 1, INT64_MIN,
      UINT32_MAX, 0x7FC00000, 0x3F800000, INT64_MIN + 1,
  };
  return below(m, 5) ? (int64_t)below(m, 9) - 2 : ONE_OF(m, edges);
}

void collect_messages(mutator *m, ProtobufCMessage *message) {
  (void)VECTOR_PUSH(m->memory, &m->messages, message);
  for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
    const proto_field *field = &message->descriptor->fields[i];
    if (field->type != PROTOBUF_C_TYPE_MESSAGE) continue;
    field_values children = field_get(message, field, false);
    for (size_t j = 0; j < children.count; j++)
      collect_messages(m, item_message(children.items + j * sizeof(void *)));
  }
}

void *any_message(mutator *m, const ProtobufCMessageDescriptor *type, size_t count) {
  ProtobufCMessage *chosen = NULL;
  for (size_t i = 0, seen = 0; i < count; i++)
    if (m->messages.items[i]->descriptor == type && !below(m, ++seen))
      chosen = m->messages.items[i];
  return chosen;
}

/* A deep copy, since a message must not come to hold itself. */
static ProtobufCMessage *similar_message(mutator *m, const ProtobufCMessageDescriptor *type) {
  ProtobufCMessage *model = any_message(m, type, m->messages.count);
  ProtobufCMessage *copy = message_new(m->memory, type);
  writer bytes = {0};
  if (model && below(m, 8) && wire_encode(model, &bytes, NULL) == GRAPHFERRY_OK) {
    span kept = {arena_text(m->memory, writer_contents(&bytes)), bytes.size};
    (void)wire_decode(m->memory, type, kept, &copy, NULL);
  }
  writer_release(&bytes);
  return copy;
}

/* What the same field holds elsewhere, or the name of a node, or a change to what this one held. */
static span similar_text(mutator *m, const ProtobufCMessage *message, const proto_field *field,
                         span old) {
  static const char *const telling[] = {
      "",
      "_class",
      "loc:@",
      "_output_shapes",
      "_handle_shapes",
      "main",
      "_Arg",
      "_Retval",
      "index",
      "tf.a",
      "device",
      "name",
      "T",
      "N",
      "a:0",
      "a b",
      "a,b",
      "a@b",
      "\"\\\n",
      "/CPU:0",
      "_input_shapes",
  };
  size_t choice = below(m, 8);
  const NodeDef *node = any_message(m, &node_def__descriptor, m->own_count);
  field_values others =
      field_get(any_message(m, message->descriptor, m->messages.count), field, false);
  if (choice == 0) return span_of(ONE_OF(m, telling));
  if (choice == 1 && node) return span_of(node->name);
  if (choice < 4 || !others.count) return mutate_bytes(m, old);
  return item_span(field, others.items + below(m, others.count) * field_item_size(field));
}

static void set_value(mutator *m, const ProtobufCMessage *message, const proto_field *field,
                      void *item, span old) {
  if (field->type == PROTOBUF_C_TYPE_ENUM && below(m, 16)) {
    const ProtobufCEnumDescriptor *type = field->descriptor;
    item_set_bits(field, item, (uint64_t)type->values[below(m, type->n_values)].value);
  } else if (field_is_number(field)) {
    item_set_bits(field, item, (uint64_t)telling_integer(m));
  } else if (field->type == PROTOBUF_C_TYPE_STRING) {
    *(const char **)item = arena_text(m->memory, similar_text(m, message, field, old));
  } else {
    *(ProtobufCBinaryData *)item = bytes_of_span(similar_text(m, message, field, old));
  }
}

static void clear_field(ProtobufCMessage *message, const proto_field *field, size_t index) {
  size_t size = field_item_size(field);
  if (field_is_repeated(field)) {
    char *items = *(char **)member_at(message, field->offset);
    size_t *count = member_at(message, field->quantifier_offset);
    memmove(items + index * size, items + --*count * size, size);
  } else if (field_is_in_oneof(field)) {
    *field_oneof_case(message, field) = 0;
  } else if (field->type == PROTOBUF_C_TYPE_STRING) {
    *(const char **)member_at(message, field->offset) = "";
  } else {
    memset(member_at(message, field->offset), 0, size);
  }
}

void mutate_field(mutator *m) {
  ProtobufCMessage *message = m->messages.items[below(m, m->own_count)];
  const ProtobufCMessageDescriptor *type = message->descriptor;
  if (!type->n_fields) return;
  const proto_field *field = &type->fields[below(m, type->n_fields)];
  for (int tries = 0; tries < 4 && !field_get(message, field, false).count; tries++)
    field = &type->fields[below(m, type->n_fields)];

  field_values present = field_get(message, field, false);
  size_t index = below(m, present.count);
  if (present.count && !below(m, 4)) {
    clear_field(message, field, index);
    return;
  }
  bool is_message = field->type == PROTOBUF_C_TYPE_MESSAGE;
  union {
    ProtobufCMessage *child;
    ProtobufCBinaryData bytes;
  } value;
  void *old = present.count ? (char *)present.items + index * field_item_size(field) : NULL;
  if (is_message)
    value.child = similar_message(m, field->descriptor);
  else
    set_value(m, message, field, &value,
              old && !field_is_number(field) ? item_span(field, old) : span_of(""));
  void *place = old && below(m, 2) ? old : field_place(m->memory, message, field);
  if (place) memcpy(place, &value, field_item_size(field));
}
