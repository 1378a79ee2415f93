/* The dense_resource blobs of a lowered module. */
#ifndef LOWERING_BUILDER_WEIGHTS_H
#define LOWERING_BUILDER_WEIGHTS_H

#include "support/span.h"
#include "support/vector.h"

/* The name of a blob, from its place in the list. */
#define WEIGHTS_NAME "weights_%zu"

typedef struct weight_blob {
  span bytes;
  uint32_t alignment;
} weight_blob;

typedef VECTOR(weight_blob) weight_list;

#endif
