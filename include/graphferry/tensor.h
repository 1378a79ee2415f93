/* The types and elements of tensors. */
#ifndef GRAPHFERRY_TENSOR_H
#define GRAPHFERRY_TENSOR_H

#include "graphferry/base.h"

typedef struct graphferry_tensor_type {
  int dtype;           /* A number of TensorFlow's DataType: 1 is DT_FLOAT. */
  int rank;            /* -1 if unknown. */
  const int64_t *dims; /* -1 for an unknown size. */
} graphferry_tensor_type;

typedef struct graphferry_bytes {
  size_t size;
  const uint8_t *data;
} graphferry_bytes;

/* A view of a tensor's elements, in row-major order. It owns nothing. */
typedef struct graphferry_tensor {
  graphferry_tensor_type type;
  uint64_t count;
  uint64_t stored;                 /* How many are held. The last of them stands for the rest. */
  const void *data;                /* Little-endian, and maybe unaligned. */
  const graphferry_bytes *strings; /* In place of `data`, for DT_STRING. */
} graphferry_tensor;

#endif
