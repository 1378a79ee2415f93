/* Protobuf's text format. */
#ifndef PROTO_TEXT_H
#define PROTO_TEXT_H

#include "proto/message.h"
#include "support/map.h"
#include "support/writer.h"

/* Reads a message, which borrows nothing from `input`. Unless NULL, `positions` gains a
 * graphferry_position pointer for each NodeDef and FunctionDef, keyed by the message. */
graphferry_status text_decode(arena *memory, const ProtobufCMessageDescriptor *descriptor,
                              span input, pointer_map *positions, ProtobufCMessage **out,
                              graphferry_error *error);

typedef enum text_layout {
  TEXT_INDENTED, /* Protobuf's usual layout, with a newline after each field. */
  TEXT_ONE_LINE, /* Single spaces, and none at the end. */
} text_layout;

/* Writes a message, or refuses one that text cannot hold exactly, naming what is in the way. */
graphferry_status text_encode(const ProtobufCMessage *message, text_layout layout, writer *out,
                              graphferry_error *error);

#endif
