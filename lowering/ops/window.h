/* What convolutions and pooling share: a window that slides over the spatial dimensions of a tensor
 * whose channels come last. */
#ifndef LOWERING_OPS_WINDOW_H
#define LOWERING_OPS_WINDOW_H

#include "lowering/ops/rule.h"

enum { MAX_SPATIAL_RANK = 3 };

typedef struct window {
  dims sizes; /* One for each spatial dimension, as are the strides and dilations. */
  int64_t strides[MAX_SPATIAL_RANK], dilations[MAX_SPATIAL_RANK];
  dims input, before, after, output; /* These include the batch and the channels. */
} window;

/* Between the node's data_format and channels last. */
dims dims_channels_last(const operation *op, dims extents);
tensor *to_channels_last(builder *b, const operation *op, tensor *x);
tensor *from_channels_last(builder *b, const operation *op, tensor *x);

/* The spatial part of an attribute such as "ksize", or all 1 if the op lacks it. False after a
 * refusal, as below. */
bool read_spatial(builder *b, const operation *op, const char *key, size_t count, int64_t *out);

/* Reads the strides, dilations and padding. The output has as many channels as the input. */
bool read_window(builder *b, const operation *op, dims input, dims sizes, window *out);

tensor *window_pad(builder *b, const window *w, tensor *x, scalar value);

/* Where in the padded input the window is at `offset`, for this position of the output. */
dims window_source(builder *b, const window *w, dims position, dims offset);

/* A named op that takes the window's strides and dilations. */
tensor *build_windowed(builder *b, const char *name, const window *w, tensor *x, tensor *kernel,
                       tensor *output);

/* Undoes the strides: spreads out `x`, which has the window's output shape, between zeros. A window
 * with strides of 1 that slides over the result then visits, backwards, the elements of `x` that an
 * element of the input went into. Sets the strides to 1. */
tensor *window_spread(builder *b, window *w, tensor *x);

#endif
