#include "tests/support/messages.h"

#include <math.h>

#include "proto/field.h"

int arena_setup(void **state) {
  return (*state = arena_create()) ? 0 : -1;
}

int arena_teardown(void **state) {
  arena_destroy(*state);
  return 0;
}

span exact_copy(arena *memory, span bytes) {
  return (span){memcpy(arena_alloc(memory, bytes.size, 1), bytes.data, bytes.size), bytes.size};
}

void assert_span_equal(span actual, span expected) {
  assert_int_equal(actual.size, expected.size);
  assert_memory_equal(actual.data, expected.data, actual.size);
}

GraphDef *graph_def_of_text(arena *memory, span text) {
  ProtobufCMessage *message = NULL;
  text = exact_copy(memory, text);
  assert_ok(text_decode(memory, &graph_def__descriptor, text, NULL, &message, &error));
  return (GraphDef *)message;
}

GraphDef *graph_def_of_wire(arena *memory, span bytes) {
  ProtobufCMessage *message = NULL;
  bytes = exact_copy(memory, bytes);
  assert_ok(wire_decode(memory, &graph_def__descriptor, bytes, &message, &error));
  return (GraphDef *)message;
}

static span take_span(arena *memory, writer *collected) {
  size_t size = collected->size;
  return (span){writer_take(collected, memory), size};
}

span message_text(arena *memory, const void *message, text_layout layout) {
  writer collected = {0};
  assert_ok(text_encode(message, layout, &collected, &error));
  return take_span(memory, &collected);
}

span message_wire(arena *memory, const void *message) {
  writer collected = {0};
  assert_ok(wire_encode(message, &collected, &error));
  return take_span(memory, &collected);
}

static span random_bytes(arena *memory, uint64_t *seed, unsigned lowest) {
  size_t size = test_random(seed, test_random(seed, 40) ? 6 : 3000);
  char *bytes = arena_alloc(memory, size + 1, 1);
  for (size_t i = 0; i < size; i++) bytes[i] = (char)(lowest + test_random(seed, 256 - lowest));
  return (span){bytes, size};
}

static void random_number(const proto_field *field, void *item, uint64_t *seed) {
  uint64_t bits = test_random(seed, UINT64_MAX) >> test_random(seed, 64);
  if (test_random(seed, 2)) bits = ~bits;
  item_set_bits(field, item, field->type == PROTOBUF_C_TYPE_BOOL ? bits & 1 : bits);
  if (field->type == PROTOBUF_C_TYPE_FLOAT && isnan(*(float *)item)) *(float *)item = -NAN;
  if (field->type == PROTOBUF_C_TYPE_DOUBLE && isnan(*(double *)item)) *(double *)item = NAN;
}

static void *random_message(arena *memory, const ProtobufCMessageDescriptor *type, uint64_t *seed,
                            size_t depth) {
  ProtobufCMessage *message = message_new(memory, type);
  for (size_t left = test_random(seed, 10 - depth); left; left--) {
    const proto_field *field = &type->fields[test_random(seed, type->n_fields)];
    void *item = field_place(memory, message, field);
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
      *(void **)item = random_message(memory, field->descriptor, seed, depth + 1);
    } else if (field->type == PROTOBUF_C_TYPE_STRING) {
      *(const char **)item = random_bytes(memory, seed, 1).data;
    } else if (field->type == PROTOBUF_C_TYPE_BYTES) {
      *(ProtobufCBinaryData *)item = bytes_of_span(random_bytes(memory, seed, 0));
    } else {
      random_number(field, item, seed);
    }
  }
  assert_true(message_settle_maps(memory, message));
  return message;
}

GraphDef *random_graph_def(arena *memory, uint64_t *seed) {
  return random_message(memory, &graph_def__descriptor, seed, 0);
}

span random_damage(arena *memory, span bytes, uint64_t *seed) {
  if (!test_random(seed, 4)) bytes.size = test_random(seed, bytes.size + 1);
  span copy = exact_copy(memory, bytes);
  if (copy.size) ((char *)copy.data)[test_random(seed, copy.size)] = (char)test_random(seed, 256);
  return copy;
}
