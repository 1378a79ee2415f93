/* Operations on any protobuf-c message, driven by its descriptor.
 *
 * Messages live in arenas. In one that our readers made, each map is sorted by key and holds a key
 * once, and no entry's message value is NULL. Messages may share a map, so never write to one.
 *
 * The name of a message in our schemas can give it a role:
 *   ...Entry  with two fields, a key and a value: a repeated field of these is a map.
 *   ...Part   declares only the fields that we use. The text reader skips the others, as it does
 *             in a message with no fields, where it would otherwise refuse them. An expanded
 *             Any in it, "[host/package.Type] {...}", goes to its field of that Type, if any. */
#ifndef PROTO_MESSAGE_H
#define PROTO_MESSAGE_H

#include <protobuf-c/protobuf-c.h>
#include <stdint.h>

#include "support/arena.h"

enum { MESSAGE_DEPTH_LIMIT = 100 };            /* Protobuf's own. */
#define MESSAGE_SIZE_LIMIT ((size_t)INT32_MAX) /* Likewise. */

/* An empty message, or NULL when memory runs out. */
void *message_new(arena *memory, const ProtobufCMessageDescriptor *descriptor);

/* A copy that shares its strings, arrays and submessages with `message`; or NULL. */
void *message_shallow_copy(arena *memory, const ProtobufCMessage *message);

/* Such a copy to fill in, or an empty message if `message` is NULL. */
void *message_start_from(arena *memory, const void *message,
                         const ProtobufCMessageDescriptor *type);

/* Whether two messages of one type would be written as the same bytes. NULL equals only NULL. */
bool message_equal(const ProtobufCMessage *a, const ProtobufCMessage *b);

/* Whether `message` would be written as no bytes. */
bool message_is_empty(const ProtobufCMessage *message);

static inline span span_of_bytes(ProtobufCBinaryData bytes) {
  return (span){(const char *)bytes.data, bytes.len};
}

static inline ProtobufCBinaryData bytes_of_span(span bytes) {
  return (ProtobufCBinaryData){bytes.size, (uint8_t *)bytes.data};
}

#endif
