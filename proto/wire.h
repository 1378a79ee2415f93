/* Protobuf's binary format. */
#ifndef PROTO_WIRE_H
#define PROTO_WIRE_H

#include "proto/message.h"
#include "support/writer.h"

/* Reads a message. Its `bytes` fields and unknown fields point into `input`, which must outlive it.
 * Unlike protobuf-c's own reader, this copies no weights, bounds nesting, merges repeated
 * submessages as protobuf does, and says where a fault is. */
graphferry_status wire_decode(arena *memory, const ProtobufCMessageDescriptor *descriptor,
                              span input, ProtobufCMessage **out, graphferry_error *error);

/* Writes a message, or refuses one that protobuf could not read back, giving its size. */
graphferry_status wire_encode(const ProtobufCMessage *message, writer *out,
                              graphferry_error *error);

/* The same, into `memory`. */
graphferry_status wire_encode_to_arena(arena *memory, const ProtobufCMessage *message, span *out,
                                       graphferry_error *error);

#endif
