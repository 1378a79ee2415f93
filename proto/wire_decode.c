#include <inttypes.h>

#include "proto/wire.h"
#include "proto/wire_scan.h"
#include "support/map.h"
#include "support/vector.h"

/* Most nodes have the very attributes of an earlier one. A short map that lies no deeper than those
 * of a SavedModel's functions is decoded once, and shared. */
enum { SHARED_MAP_SIZE = 1024, SHARED_MAP_DEPTH = 6 };

typedef struct shared_map {
  const proto_field *field;
  const ProtobufCMessage *owner;
} shared_map;

typedef struct decoder {
  arena *memory;
  span input;
  size_t depth;
  graphferry_error *error;
  /* Messages that came in several parts. Sorting their maps after each part would be quadratic. */
  VECTOR(ProtobufCMessage *) merged;
  pointer_map is_merged;
  string_map shared_maps[SHARED_MAP_DEPTH]; /* By their bytes. */
} decoder;

typedef enum arrival {
  ARRIVES_WHOLE, /* As an item of a list. */
  ARRIVES_FIRST, /* More may be merged into it. */
  ARRIVES_AGAIN,
} arrival;

static graphferry_status decode_message(decoder *d, ProtobufCMessage *message, span rest,
                                        arrival how);

static size_t offset_of(const decoder *d, const char *at) {
  return (size_t)(at - d->input.data);
}

static graphferry_status describe_fault(const decoder *d, wire_outcome outcome, const char *start,
                                        const wire_field *met) {
  size_t offset = offset_of(d, start);
  if (outcome == WIRE_TOO_DEEP)
    return error_set(d->error, GRAPHFERRY_TOO_LARGE, TOO_DEEP_FORMAT, MESSAGE_DEPTH_LIMIT);
  if (outcome == WIRE_CUT_SHORT && d->depth == 0) {
    if (!met->bytes.data)
      return error_set(d->error, GRAPHFERRY_MALFORMED,
                       "the file is truncated: it ends inside the field at byte %zu", offset);
    return error_set(d->error, GRAPHFERRY_MALFORMED,
                     "the file is truncated: the field at byte %zu has only %zu of its %" PRIu64
                     " bytes",
                     offset, met->bytes.size, met->value);
  }
  const char *cause = outcome == WIRE_CUT_SHORT     ? "runs past the end of its message"
                      : outcome == WIRE_LONG_VARINT ? "has a number longer than 10 bytes"
                                                    : "has an invalid tag";
  return error_set(d->error, GRAPHFERRY_MALFORMED, "the file is damaged: the field at byte %zu %s",
                   offset, cause);
}

static inline const proto_field *find_field(const ProtobufCMessageDescriptor *descriptor,
                                            uint32_t number) {
  if (number <= descriptor->n_fields && descriptor->fields[number - 1].id == number)
    return &descriptor->fields[number - 1];
  for (size_t i = 0; i < descriptor->n_fields; i++)
    if (descriptor->fields[i].id == number) return &descriptor->fields[i];
  return NULL;
}

static graphferry_status refuse_field(const decoder *d, const ProtobufCMessage *message,
                                      wire_outcome outcome, const char *start, wire_field met) {
  graphferry_status status = describe_fault(d, outcome, start, &met);
  const proto_field *field = met.number ? find_field(message->descriptor, met.number) : NULL;
  if (field && outcome == WIRE_CUT_SHORT)
    error_add_field(d->error, field, field_get(message, field, false).count, NULL, d->depth);
  return status;
}

static graphferry_status keep_unknown(decoder *d, ProtobufCMessage *message, const wire_field *met,
                                      const char *end) {
  ProtobufCMessageUnknownField *kept = array_extend(d->memory, (void *)&message->unknown_fields,
                                                    message->n_unknown_fields, 1, sizeof *kept);
  TRY_ALLOC(d->error, kept);
  message->n_unknown_fields++;
  *kept = (ProtobufCMessageUnknownField){met->number, (ProtobufCWireType)met->type,
                                         (size_t)(end - met->after_tag), (uint8_t *)met->after_tag};
  return GRAPHFERRY_OK;
}

static inline void store_number(const proto_field *field, void *item, uint64_t value) {
  if (field->type == PROTOBUF_C_TYPE_BOOL) value = value != 0;
  if (field->type == PROTOBUF_C_TYPE_SINT32) value = (uint32_t)value;
  if (field_is_zigzag(field)) value = value >> 1 ^ -(value & 1);
  item_set_bits(field, item, value);
}

static graphferry_status refuse_packed(const decoder *d, const proto_field *field, span bytes) {
  return error_set(d->error, GRAPHFERRY_MALFORMED,
                   "%s: the file is damaged: the list at byte %zu holds a broken number",
                   field->name, offset_of(d, bytes.data));
}

static graphferry_status decode_packed(decoder *d, ProtobufCMessage *message,
                                       const proto_field *field, span bytes) {
  if (!bytes.size) return GRAPHFERRY_OK;
  size_t item_size = field_item_size(field), count = 0;
  if (field_wire_type(field) != WIRE_VARINT) {
    if (bytes.size % item_size) return refuse_packed(d, field, bytes);
    void *items = field_extend(d->memory, message, field, bytes.size / item_size);
    TRY_ALLOC(d->error, items);
    memcpy(items, bytes.data, bytes.size);
    return GRAPHFERRY_OK;
  }
  for (size_t i = 0; i < bytes.size; i++) count += (uint8_t)bytes.data[i] < 0x80;
  char *item = field_extend(d->memory, message, field, count);
  TRY_ALLOC(d->error, item);
  for (span rest = bytes; rest.size; item += item_size) {
    uint64_t value;
    if (wire_varint(&rest, &value) != WIRE_FOUND) return refuse_packed(d, field, bytes);
    store_number(field, item, value);
  }
  return GRAPHFERRY_OK;
}

static graphferry_status decode_string(decoder *d, const proto_field *field, span text,
                                       char **out) {
  size_t nul = span_find(text, '\0');
  if (nul < text.size)
    return error_set(d->error, GRAPHFERRY_UNSUPPORTED,
                     "%s: a NUL at byte %zu follows '%.*s'; names and other text cannot hold one",
                     field->name, offset_of(d, text.data + nul), SPAN_FORMAT(text));
  char *copy = arena_text(d->memory, text);
  TRY_ALLOC(d->error, copy);
  *out = copy;
  return GRAPHFERRY_OK;
}

static graphferry_status decode_child(decoder *d, const ProtobufCMessage *parent,
                                      const proto_field *field, span bytes,
                                      ProtobufCMessage **child) {
  if (d->depth == MESSAGE_DEPTH_LIMIT)
    return error_set(d->error, GRAPHFERRY_TOO_LARGE, TOO_DEEP_FORMAT, MESSAGE_DEPTH_LIMIT);
  arrival how = *child ? ARRIVES_AGAIN : field_is_repeated(field) ? ARRIVES_WHOLE : ARRIVES_FIRST;
  if (!*child) TRY_ALLOC(d->error, *child = message_new(d->memory, field->descriptor));
  d->depth++;
  graphferry_status status = decode_message(d, *child, bytes, how);
  if (status != GRAPHFERRY_OK)
    error_add_field(d->error, field, field_get(parent, field, false).count - 1, *child, d->depth);
  d->depth--;
  return status;
}

static inline graphferry_status decode_value(decoder *d, ProtobufCMessage *message,
                                             const proto_field *field, const wire_field *met) {
  void *item = field_place(d->memory, message, field);
  TRY_ALLOC(d->error, item);
  switch (field->type) {
  case PROTOBUF_C_TYPE_MESSAGE: return decode_child(d, message, field, met->bytes, item);
  case PROTOBUF_C_TYPE_STRING: return decode_string(d, field, met->bytes, item);
  case PROTOBUF_C_TYPE_BYTES: *(ProtobufCBinaryData *)item = bytes_of_span(met->bytes); break;
  default: store_number(field, item, met->value);
  }
  return GRAPHFERRY_OK;
}

static bool settle_later(decoder *d, ProtobufCMessage *message) {
  return pointer_map_get(&d->is_merged, message) ||
         (pointer_map_put(d->memory, &d->is_merged, message, message) &&
          VECTOR_PUSH(d->memory, &d->merged, message));
}

/* The bytes of all entries of the map `field`, which start `rest`, if they are few and together. */
static span whole_map(const proto_field *field, span rest) {
  span run = {rest.data, 0};
  for (wire_field met; rest.size;) {
    bool is_adjacent = rest.data == run.data + run.size;
    if (wire_next(&rest, &met) != WIRE_FOUND) return (span){0};
    if (met.number != field->id) continue;
    run.size = (size_t)(rest.data - run.data);
    if (!is_adjacent || met.type != WIRE_BYTES || run.size > SHARED_MAP_SIZE) return (span){0};
  }
  return run;
}

/* If an earlier message had the map that starts `*rest`, takes that and moves past it. */
static graphferry_status share_map(decoder *d, ProtobufCMessage *message, const proto_field *field,
                                   span *rest) {
  span run = whole_map(field, *rest);
  if (!run.size) return GRAPHFERRY_OK;
  void **slot = string_map_slot(d->memory, &d->shared_maps[d->depth], run);
  TRY_ALLOC(d->error, slot);
  const shared_map *earlier = *slot;
  if (!earlier) {
    TRY_ALLOC(d->error,
              *slot = arena_copy(d->memory, &(shared_map){field, message}, sizeof *earlier));
  } else if (earlier->field == field) {
    field_values entries = field_get(earlier->owner, field, false);
    *(const char **)member_at(message, field->offset) = entries.items;
    *(size_t *)member_at(message, field->quantifier_offset) = entries.count;
    *rest = span_after(*rest, run.size);
  }
  return GRAPHFERRY_OK;
}

static graphferry_status decode_message(decoder *d, ProtobufCMessage *message, span rest,
                                        arrival how) {
  bool may_have_maps = false, may_share = how == ARRIVES_WHOLE && d->depth < SHARED_MAP_DEPTH;
  while (rest.size) {
    const char *start = rest.data;
    wire_field met;
    wire_outcome outcome = wire_next(&rest, &met);
    if (outcome != WIRE_FOUND) return refuse_field(d, message, outcome, start, met);
    const proto_field *field = find_field(message->descriptor, met.number);
    if (may_share && field && field_is_map(field)) {
      may_share = false;
      rest = (span){start, (size_t)(rest.data + rest.size - start)};
      TRY(share_map(d, message, field, &rest));
    } else if (field && met.type == field_wire_type(field)) {
      TRY(decode_value(d, message, field, &met));
      may_have_maps |= field->type == PROTOBUF_C_TYPE_MESSAGE && field_is_repeated(field);
    } else if (field && met.type == WIRE_BYTES && field_is_repeated(field)) {
      TRY(decode_packed(d, message, field, met.bytes));
    } else {
      TRY(keep_unknown(d, message, &met, rest.data));
    }
  }
  if (may_have_maps)
    TRY_ALLOC(d->error, how == ARRIVES_AGAIN ? settle_later(d, message)
                                             : message_settle_maps(d->memory, message));
  return GRAPHFERRY_OK;
}

graphferry_status wire_decode(arena *memory, const ProtobufCMessageDescriptor *descriptor,
                              span input, ProtobufCMessage **out, graphferry_error *error) {
  *out = NULL;
  if (input.size > MESSAGE_SIZE_LIMIT)
    return error_set(error, GRAPHFERRY_TOO_LARGE,
                     "the file has %zu bytes, and protobuf allows less than 2 GiB", input.size);
  decoder d = {.memory = memory, .input = input, .error = error};
  ProtobufCMessage *message = message_new(memory, descriptor);
  TRY_ALLOC(error, message);
  TRY(decode_message(&d, message, input, ARRIVES_FIRST));
  for (size_t i = 0; i < d.merged.count; i++)
    TRY_ALLOC(error, message_settle_maps(memory, d.merged.items[i]));
  *out = message;
  return GRAPHFERRY_OK;
}
