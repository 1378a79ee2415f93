/* The types and elements of tensors. */
#ifndef GRAPHFERRY_TENSOR_H
#define GRAPHFERRY_TENSOR_H

#include "graphferry/base.h"

#define GRAPHFERRY_RANK_LIMIT 254 /* TensorFlow's own. */

typedef struct graphferry_tensor_type {
  int dtype;           /* A number of TensorFlow's DataType: 1 is DT_FLOAT. */
  int rank;            /* -1 if unknown. */
  const int64_t *dims; /* -1 for an unknown size. */
} graphferry_tensor_type;

/* A view of a tensor's elements, in row-major order. It owns nothing. */
typedef struct graphferry_tensor {
  graphferry_tensor_type type;
  uint64_t count;
  uint64_t stored;                 /* How many are held. The last of them stands for the rest. */
  const void *data;                /* Little-endian, and maybe unaligned. */
  const graphferry_bytes *strings; /* In place of `data`, for DT_STRING. */
} graphferry_tensor;

/* Such as "float32", also for a ref type. NULL for a number that is no type. */
GRAPHFERRY_API const char *graphferry_dtype_name(int dtype);

/* Takes "float32" or "DT_FLOAT". 0 if there is no such type. */
GRAPHFERRY_API int graphferry_dtype_named(const char *name);

/* The bytes of one element; 0 for strings, resources and variants. */
GRAPHFERRY_API size_t graphferry_dtype_size(int dtype);

/* An element of any numeric type. `part` is 0, or 1 for the imaginary part. */
GRAPHFERRY_API double graphferry_tensor_number(const graphferry_tensor *tensor, uint64_t index,
                                               int part);

#endif
