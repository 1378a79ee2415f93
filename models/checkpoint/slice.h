/* The boxes into which a partitioned variable is divided. */
#ifndef MODELS_CHECKPOINT_SLICE_H
#define MODELS_CHECKPOINT_SLICE_H

#include "graph/shape.h"
#include "proto/checkpoint.pb-c.h"

/* It always lies within the tensor that it was made for. */
typedef struct slice {
  int64_t *start;
  bool *whole; /* The dimension was spelt as "all of it", which gives the slice another key. */
  shape shape;
} slice;

/* Each gives GRAPHFERRY_MALFORMED for a box that is not within `tensor`, whose sizes are known. */
graphferry_status slice_from_proto(arena *memory, const CheckpointSlice *proto, shape tensor,
                                   slice *out, graphferry_error *error);

/* `text` is as RestoreV2 takes it: "10 4 0,5:-" is the first 5 rows of a 10 by 4 tensor, and ""
 * is all of any tensor. */
graphferry_status slice_parse(arena *memory, span text, shape tensor, slice *out,
                              graphferry_error *error);

/* Writes the key of the slice's own record. */
void slice_write_key(writer *out, span tensor_key, const slice *part);

/* How many elements two slices of one tensor share. */
uint64_t slice_overlap(const slice *a, const slice *b);

/* Copies the shared elements, and flags them in `filled`, which has a byte for each element of
 * `to`. False if one was flagged before. */
bool slice_copy(const slice *from, const char *source, const slice *to, char *target,
                size_t element_size, char *filled);

#endif
