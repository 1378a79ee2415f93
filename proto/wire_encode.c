/* The output is built from its end to its start, so that the size of each message is known when its
 * length prefix is due. protobuf-c's streaming writer measures a message once for each level above
 * it, and its other writer copies the weights. */
#include "proto/wire.h"
#include "proto/wire_scan.h"
#include "support/hash.h"
#include "support/vector.h"

enum { FIRST_CHUNK = 2 << 10, LARGEST_CHUNK = 256 << 10, LONGEST_COPY = 1 << 10 };

/* Many nodes share one attribute map, whose bytes need only be copied. */
enum { WRITTEN_MAP_SLOTS = 1024 };

typedef struct written_map {
  field_values entries;
  const proto_field *field;
  size_t depth;
  span bytes;
} written_map;

typedef struct encoder {
  arena *scratch;
  VECTOR(span) pieces; /* The finished output, last piece first: ours, or the message's bytes. */
  size_t pieces_size;
  char *chunk, *front, *back; /* The piece being filled is [front, back), within `chunk`. */
  size_t chunk_size, depth;
  written_map *written_maps; /* NULL while the output is short. */
  bool out_of_memory;
  graphferry_error *error;
} encoder;

static inline size_t size_so_far(const encoder *e) {
  return e->pieces_size + (size_t)(e->back - e->front);
}

static void add_piece(encoder *e, span piece) {
  e->pieces_size += piece.size;
  if (piece.size && !VECTOR_PUSH(e->scratch, &e->pieces, piece)) e->out_of_memory = true;
}

static void close_piece(encoder *e) {
  add_piece(e, (span){e->front, (size_t)(e->back - e->front)});
  e->back = e->front;
}

/* Once the result is sure to be refused, the old chunk is overwritten: only the size matters. */
static void next_chunk(encoder *e) {
  close_piece(e);
  if (!e->out_of_memory && e->pieces_size <= MESSAGE_SIZE_LIMIT) {
    size_t size = e->chunk_size < LARGEST_CHUNK ? e->chunk_size * 2 : LARGEST_CHUNK;
    char *chunk = arena_alloc(e->scratch, size, 1);
    e->out_of_memory = !chunk;
    if (chunk) e->chunk = chunk, e->chunk_size = size;
    if (!e->written_maps) e->written_maps = ARENA_ARRAY(e->scratch, written_map, WRITTEN_MAP_SLOTS);
  }
  e->front = e->back = e->chunk + e->chunk_size;
}

static inline char *make_room(encoder *e, size_t size) {
  if ((size_t)(e->front - e->chunk) < size) next_chunk(e);
  return e->front -= size;
}

static inline void put_bytes(encoder *e, span bytes) {
  if (bytes.size > LONGEST_COPY) {
    close_piece(e);
    add_piece(e, bytes);
  } else if (bytes.size) {
    memmove(make_room(e, bytes.size), bytes.data, bytes.size);
  }
}

static void put_long_varint(encoder *e, uint64_t value) {
  char *next = make_room(e, (size_t)(70 - __builtin_clzll(value)) / 7);
  for (; value >= 0x80; value >>= 7) *next++ = (char)(value | 0x80);
  *next = (char)value;
}

static inline void put_varint(encoder *e, uint64_t value) {
  if (value < 0x80) {
    *make_room(e, 1) = (char)value;
  } else {
    put_long_varint(e, value);
  }
}

static inline void put_tag(encoder *e, uint32_t number, wire_type type) {
  put_varint(e, (uint64_t)number << 3 | type);
}

static void put_numbers(encoder *e, const proto_field *field, field_values values) {
  size_t item_size = field_item_size(field);
  if (field_wire_type(field) != WIRE_VARINT) {
    put_bytes(e, (span){values.items, values.count * item_size});
    return;
  }
  for (size_t i = values.count; i--;) {
    uint64_t bits = item_bits(field, values.items + i * item_size);
    put_varint(e, field_is_zigzag(field) ? bits << 1 ^ -(bits >> 63) : bits);
  }
}

static graphferry_status put_message(encoder *e, const ProtobufCMessage *message, bool is_entry);

static graphferry_status put_children(encoder *e, const proto_field *field, field_values values,
                                      bool is_map) {
  if (e->depth == MESSAGE_DEPTH_LIMIT)
    return error_set(e->error, GRAPHFERRY_TOO_LARGE, TOO_DEEP_FORMAT, MESSAGE_DEPTH_LIMIT);
  e->depth++;
  for (size_t i = values.count; i--;) {
    const ProtobufCMessage *child = item_message(values.items + i * sizeof child);
    size_t before = size_so_far(e);
    graphferry_status status = put_message(e, child, is_map);
    if (status != GRAPHFERRY_OK) {
      error_add_field(e->error, field, i, child, e->depth--);
      return status;
    }
    put_varint(e, size_so_far(e) - before);
    put_tag(e, field->id, WIRE_BYTES);
  }
  e->depth--;
  return GRAPHFERRY_OK;
}

static graphferry_status put_map(encoder *e, const proto_field *field, field_values entries) {
  if (!e->written_maps) return put_children(e, field, entries, true);
  written_map *last = &e->written_maps[hash_word(0, (uintptr_t)entries.items) % WRITTEN_MAP_SLOTS];
  if (last->entries.items == entries.items && last->entries.count == entries.count &&
      last->field == field && last->depth == e->depth) {
    put_bytes(e, last->bytes);
    return GRAPHFERRY_OK;
  }
  size_t closed = e->pieces_size;
  const char *end = e->front, *chunk = e->chunk;
  TRY(put_children(e, field, entries, true));
  if (e->pieces_size == closed && e->chunk == chunk && e->front < end)
    *last = (written_map){entries, field, e->depth, {e->front, (size_t)(end - e->front)}};
  return GRAPHFERRY_OK;
}

static void put_scalars(encoder *e, const proto_field *field, field_values values) {
  if (field->flags & PROTOBUF_C_FIELD_FLAG_PACKED) {
    size_t before = size_so_far(e);
    put_numbers(e, field, values);
    put_varint(e, size_so_far(e) - before);
    put_tag(e, field->id, WIRE_BYTES);
    return;
  }
  for (size_t i = values.count; i--;) {
    const char *item = values.items + i * field_item_size(field);
    if (field_is_number(field)) {
      put_numbers(e, field, (field_values){item, 1});
    } else {
      span bytes = item_span(field, item);
      put_bytes(e, bytes);
      put_varint(e, bytes.size);
    }
    put_tag(e, field->id, field_wire_type(field));
  }
}

static graphferry_status put_message(encoder *e, const ProtobufCMessage *message, bool is_entry) {
  for (size_t i = message->n_unknown_fields; i--;) {
    const ProtobufCMessageUnknownField *unknown = &message->unknown_fields[i];
    put_bytes(e, (span){(const char *)unknown->data, unknown->len});
    put_tag(e, unknown->tag, (wire_type)unknown->wire_type);
  }
  const proto_field *fields = message->descriptor->fields;
  if (!fields) return GRAPHFERRY_OK;
  for (const proto_field *field = fields + message->descriptor->n_fields; field != fields;) {
    field_values values = field_get(message, --field, is_entry);
    if (!values.count) continue;
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
      TRY(field_is_map(field) ? put_map(e, field, values) : put_children(e, field, values, false));
    } else {
      put_scalars(e, field, values);
    }
  }
  return GRAPHFERRY_OK;
}

graphferry_status wire_encode(const ProtobufCMessage *message, writer *out,
                              graphferry_error *error) {
  SCOPED_ARENA scratch = arena_create();
  TRY_ALLOC(error, scratch);
  char first[FIRST_CHUNK];
  encoder e = {.scratch = scratch, .chunk = first, .chunk_size = sizeof first, .error = error};
  e.front = e.back = first + sizeof first;
  TRY(put_message(&e, message, false));
  close_piece(&e);
  TRY_ALLOC(error, !e.out_of_memory);
  if (e.pieces_size > MESSAGE_SIZE_LIMIT)
    return error_set(error, GRAPHFERRY_TOO_LARGE,
                     "the result would have %zu bytes, and protobuf allows less than 2 GiB",
                     e.pieces_size);
  for (size_t i = e.pieces.count; i--;) writer_span(out, e.pieces.items[i]);
  return GRAPHFERRY_OK;
}

graphferry_status wire_encode_to_arena(arena *memory, const ProtobufCMessage *message, span *out,
                                       graphferry_error *error) {
  writer bytes = {0};
  graphferry_status status = wire_encode(message, &bytes, error);
  out->size = bytes.size;
  TRY_ALLOC(error, out->data = writer_take(&bytes, memory));
  return status;
}
