/* Writes V2 checkpoints of one shard. */
#ifndef MODELS_CHECKPOINT_WRITE_H
#define MODELS_CHECKPOINT_WRITE_H

#include "proto/tensor.pb-c.h"
#include "support/vector.h"
#include "support/writer.h"

/* What follows the prefix in the name of the shard. */
#define CHECKPOINT_ONLY_SHARD ".data-00000-of-00001"

typedef struct checkpoint_value {
  const char *key; /* Not empty. */
  const TensorProto *tensor;
} checkpoint_value;

typedef VECTOR(checkpoint_value) checkpoint_values;

/* Streams the values, whose keys differ, to `data`, and then writes `index`. A splat is written
 * out piece by piece, so memory does not grow with the values. */
graphferry_status checkpoint_write(arena *scratch, const checkpoint_values *values, writer *data,
                                   writer *index, const graphferry_listener *listener,
                                   graphferry_error *error);

#endif
