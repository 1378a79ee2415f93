/* What the readers of both versions of checkpoint share. */
#ifndef MODELS_CHECKPOINT_STORED_H
#define MODELS_CHECKPOINT_STORED_H

#include "models/checkpoint/checkpoint.h"
#include "models/checkpoint/slice.h"
#include "models/checkpoint/table.h"
#include "support/map.h"

/* A whole tensor, or one slice of it. */
typedef struct stored_tensor {
  span key;
  const CheckpointRecord *record;
  shape shape;
  uint64_t count;
  const char *elements; /* Once verified. For strings, an array of ProtobufCBinaryData. */
  slice *slices;        /* Those of `record`, once needed. */
  span v1_row;          /* In a V1 checkpoint, the message that has a slice's elements. */
} stored_tensor;

struct checkpoint {
  arena *memory;
  const char *prefix;
  graphferry_listener listener;
  bool is_v1;
  int32_t shard_count;
  string_map tensors;             /* By key. */
  VECTOR(stored_tensor *) listed; /* The same, in the order of the index. */
  string_map shards;              /* The span of each mapped file, by path. */
  uint64_t verified_bytes, total_bytes;
  crc32c_engine crc;
};

/* NULL when memory runs out. */
checkpoint *checkpoint_create(arena *memory, const char *prefix,
                              const graphferry_listener *listener);

graphferry_status checkpoint_add(checkpoint *from, span key, const CheckpointRecord *record,
                                 stored_tensor **out, graphferry_error *error);

/* v1.c: adds the tensors of one file, and sets the `elements` of one of their slices. */
graphferry_status checkpoint_add_v1_file(checkpoint *from, span file, graphferry_error *error);
graphferry_status checkpoint_decode_v1_slice(checkpoint *from, stored_tensor *piece,
                                             graphferry_error *error);

#endif
