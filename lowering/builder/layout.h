/* Builders that move elements around. The caller has required that what they touch is inside. */
#ifndef LOWERING_BUILDER_LAYOUT_H
#define LOWERING_BUILDER_LAYOUT_H

#include "lowering/builder/loop.h"

tensor *build_reshape(builder *b, tensor *x, dims extents);

/* Dimension `i` of the result is dimension `order[i]` of `x`. */
tensor *build_transpose(builder *b, tensor *x, const int64_t *order);

tensor *build_broadcast(builder *b, tensor *x, dims extents);
tensor *build_convert(builder *b, tensor *x, DataType dtype);

typedef struct slice {
  dims offsets, sizes, strides;
} slice;

/* The slice that takes `size` from `offset` along one axis, and all of the others. */
slice slice_along(builder *b, dims extents, size_t axis, scalar offset, scalar size);

/* Whether all are positive constants, as build_insert_slice needs. */
bool goes_forward(dims strides);

tensor *build_slice(builder *b, tensor *x, slice part);
tensor *build_insert_slice(builder *b, tensor *x, tensor *into, slice part);

/* The first `count` items along `axis`. */
tensor *build_head(builder *b, tensor *x, size_t axis, scalar count);

/* The item at `index` along `axis`, without that dimension. */
tensor *build_item(builder *b, tensor *x, size_t axis, scalar index);

/* `x` with that item replaced. */
tensor *build_set_item(builder *b, tensor *x, size_t axis, scalar index, tensor *item);

/* Requires the other sizes to match. */
tensor *build_concat(builder *b, tensor *const *parts, size_t count, size_t axis);

tensor *build_pad(builder *b, tensor *x, dims before, dims after, scalar value);

/* The dimensions of `extents` before, at and after an axis, as three. */
dims dims_around(builder *b, dims extents, size_t axis);

#endif
