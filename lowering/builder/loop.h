/* Loops over tensors. The body of the C loop builds the body of the MLIR one:
 *
 *   loop each = loop_over(b, dtype, extents);
 *   while (loop_next(&each)) each.value = read_element(b, x, each.position);
 *   return each.result;
 *
 * That makes a linalg.generic. Where a node only computes sizes, the C loop instead runs once for
 * each element, so that the elements of the result stay known. */
#ifndef LOWERING_BUILDER_LOOP_H
#define LOWERING_BUILDER_LOOP_H

#include "lowering/builder/tensor.h"

enum { MAX_LOOP_INPUTS = 8 };

typedef struct loop {
  dims position;
  scalar value; /* For the body to set. In a reduction, it enters as the value so far. */
  tensor *result;

  builder *b;
  DataType dtype;
  dims shape;
  uint32_t reduced; /* A bit for each dimension. */
  scalar initial;
  int64_t rounds;
  scalar *elements; /* Not NULL if it is unrolled. */
  size_t offset;
  scope body;
  struct loop_input {
    MlirValue value;
    MlirAttribute map;
  } inputs[MAX_LOOP_INPUTS + 1];
  size_t input_count;
  uint32_t covered; /* The dimensions whose size an input gives. */
} loop;

loop loop_over(builder *b, DataType dtype, dims extents);

/* The result lacks the dimensions of `reduced`. */
loop loop_reduce(builder *b, scalar initial, dims extents, uint32_t reduced);

/* Reduces over `inner`, which follows `outer` in the position. */
loop loop_reduce_inner(builder *b, scalar initial, dims outer, dims inner);

bool loop_next(loop *each);

/* For read_element: makes `x` an input of the current loop, if an indexing map can express
 * `position`. Otherwise NULL. */
scalar loop_read(builder *b, tensor *x, dims position);

/* One of linalg's named ops, which writes into `output`. `attributes` may be NULL, and otherwise
 * ends with a null one. */
tensor *build_named(builder *b, const char *name, const MlirValue *inputs, size_t count,
                    tensor *output, const MlirNamedAttribute *attributes);

enum { MAX_CARRIED = 10 };

/* An scf.for from 0 to `count`, for work that must be done in order. It carries the variables that
 * it points to, which must keep their types and shapes:
 *
 *   for_loop each = {b, count, .scalars = {&sum}};
 *   while (for_next(&each)) sum = add(b, sum, each.index); */
typedef struct for_loop {
  builder *b;
  scalar count;
  tensor **tensors[MAX_CARRIED]; /* Each list ends at the first NULL. */
  scalar *scalars[MAX_CARRIED];
  scalar index;

  MlirOperationState op;
  scope body;
} for_loop;

bool for_next(for_loop *each);

/* `x` with one element replaced. */
tensor *write_element(builder *b, tensor *x, dims position, scalar value);

#endif
