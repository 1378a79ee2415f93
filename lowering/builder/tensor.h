/* Ranked tensors, whose sizes are scalars. A tensor's op is built when something needs its value,
 * so one whose elements are known, such as a shape, often needs none. */
#ifndef LOWERING_BUILDER_TENSOR_H
#define LOWERING_BUILDER_TENSOR_H

#include "graph/tensor.h"
#include "lowering/builder/scalar.h"

enum {
  MAX_RANK = 16,
  MAX_UNROLLED = 64, /* The most elements that are followed one by one. */
};

/* An index for each dimension: sizes, offsets or a position. */
typedef struct dims {
  size_t rank;
  scalar at[MAX_RANK];
} dims;

#define DIMS(...) ((dims){sizeof((scalar[]){__VA_ARGS__}) / sizeof(scalar), {__VA_ARGS__}})
#define NO_DIMS ((dims){0})

/* These refuse the node past MAX_RANK. */
dims dims_insert(builder *b, dims into, size_t axis, scalar size);
dims dims_join(builder *b, dims first, dims second);

dims dims_remove(dims from, size_t axis);
dims dims_range(dims from, size_t start, size_t end);
dims dims_filled(builder *b, size_t rank, int64_t value);
bool dims_equal(dims x, dims y);

static inline dims dims_append(builder *b, dims to, scalar size) {
  return dims_insert(b, to, to.rank, size);
}

static inline dims dims_from(dims from, size_t start) {
  return dims_range(from, start, from.rank);
}

static inline dims dims_with(dims from, size_t axis, scalar size) {
  from.at[axis] = size;
  return from;
}

static inline scalar dims_product(builder *b, dims of) {
  return scalar_product(b, of.at, of.rank);
}

/* The number of elements, or -1 if it is unknown or huge. */
int64_t dims_known_count(dims of);

dims broadcast_dims(builder *b, dims x, dims y);
dims same_dims(builder *b, dims x, dims y); /* Requires them to be equal. */

/* Adds the unknown ones as operands, and all as an attribute. Gives the number of operands. */
int32_t op_add_dims(builder *b, MlirOperationState *op, const char *attribute, dims values);

typedef enum tensor_kind {
  TENSOR_PLAIN,
  TENSOR_LIST,       /* A TensorList or a TensorArray's flow, with its items stacked. */
  TENSOR_BLANK_LIST, /* One whose items have no shape yet. Its only size is its length. */
  TENSOR_HANDLE,     /* The handle of a TensorArray, which has no value. */
  TENSOR_TEXT,       /* Strings, which may be passed along to an Assert and no further. */
} tensor_kind;

typedef struct tensor {
  tensor_kind kind;
  DataType dtype;
  dims shape;
  size_t depth; /* Of the block that has it. */
  MlirLocation location;
  MlirValue value; /* May be null if one of the next three is not. */
  scalar splat;
  const scalar *elements;
  const tensor_view *constant;

  bool grows;               /* Of a handle: writing past the end extends the array. */
  struct tensor *successor; /* Of a flow: the array after a write in the same block. */
} tensor;

MlirType tensor_type(builder *b, DataType dtype, dims extents);

/* A copy of `fields` that belongs to the current block. */
tensor *tensor_create(builder *b, tensor fields);

/* Wraps a value of the current block. A NULL size is read from the value. */
tensor *tensor_wrap(builder *b, DataType dtype, dims extents, MlirValue value);

/* Appends the op, with a result of this type, and wraps that. */
tensor *tensor_finish(builder *b, MlirOperationState *op, DataType dtype, dims extents);

MlirValue tensor_value(builder *b, tensor *x);

/* The value, cast to the type that `extents` gives. In `extents`, NULL is an unknown size. */
MlirValue tensor_value_as(builder *b, tensor *x, dims extents);

/* Requires `x` to have this shape, and gives it with those sizes. */
tensor *tensor_assume(builder *b, tensor *x, dims extents);

tensor *build_empty(builder *b, DataType dtype, dims extents);
tensor *build_splat(builder *b, scalar value, dims extents);
tensor *build_constant(builder *b, const tensor_view *view); /* Borrows `view`. */
tensor *build_from_dims(builder *b, DataType dtype, dims values);

static inline tensor *build_scalar(builder *b, scalar value) {
  return build_splat(b, value, NO_DIMS);
}

static inline tensor *build_zeros(builder *b, DataType dtype, dims extents) {
  return build_splat(b, scalar_number(b, dtype, 0), extents);
}

/* Whether every element is an integer that is known now. */
bool has_known_integers(const tensor *x);

/* The caller sees to it that `position` is inside the tensor. */
scalar read_element(builder *b, tensor *x, dims position);

/* The element that lands at `position` when `x` is broadcast to `extents`. */
scalar read_broadcast(builder *b, tensor *x, dims position, dims extents);

/* The one element of a tensor, which it requires to have no more. */
scalar read_only_element(builder *b, tensor *x);

static inline scalar read_index(builder *b, tensor *x, dims position) {
  return convert(b, read_element(b, x, position), DT_INDEX);
}

#endif
