/* Linear systems, inverses and factors of real matrices. Each step of an elimination is one loop
 * over all the matrices of a batch. */
#include <math.h>

#include "lowering/ops/rule.h"

/* The last two dimensions of a tensor are its matrices. */
static dims batch_of(dims extents) {
  return dims_range(extents, 0, extents.rank - 2);
}

static scalar row_of(dims position) {
  return position.at[position.rank - 2];
}

static scalar column_of(dims position) {
  return position.at[position.rank - 1];
}

static dims in_batch(builder *b, dims batch, scalar row, scalar column) {
  return dims_join(b, batch, DIMS(row, column));
}

/* An element of the matrix that `position` is in. */
static scalar read_entry(builder *b, tensor *x, dims position, scalar row, scalar column) {
  return read_element(b, x, in_batch(b, batch_of(position), row, column));
}

/* Input 0, in the type to compute in. NULL after a refusal. */
static tensor *read_squares(builder *b, const operation *op) {
  tensor *x = op->in[0];
  if (family_of(x->dtype) != DTYPE_FLOAT) return refuse(b, "it is lowered only for real numbers");
  if (x->shape.rank < 2 || op->in[op->input_count - 1]->shape.rank < 2)
    return refuse(b, "its inputs must have rank 2 or more");
  scalar size = same_size(b, row_of(x->shape), column_of(x->shape));
  x = tensor_assume(b, x, in_batch(b, batch_of(x->shape), size, size));
  return b->refusal ? NULL : build_convert(b, x, accumulator_type(x->dtype));
}

/* For each matrix, the row from `step` on that has the largest element in that column. */
static tensor *find_pivot_rows(builder *b, tensor *x, scalar step) {
  size_t rows = x->shape.rank - 2;
  loop each = loop_over(b, x->dtype, dims_range(x->shape, 0, rows + 1));
  while (loop_next(&each)) {
    scalar value = read_element(b, x, dims_append(b, each.position, step));
    each.value = choose(b, less(b, each.position.at[rows], step), like(b, value, -1),
                        apply_math(b, "math.absf", value));
  }
  return build_arg_extreme(b, each.result, rows, true);
}

/* Gauss-Jordan elimination with partial pivoting, which makes the leading square of `x` the
 * identity. The product of the `pivots` along their last axis is that square's determinant. */
static tensor *eliminate(builder *b, tensor *x, tensor **pivots) {
  dims batch = batch_of(x->shape);
  *pivots = build_empty(b, x->dtype, dims_append(b, batch, row_of(x->shape)));
  for_loop step = {b, row_of(x->shape), .tensors = {&x, pivots}};
  while (for_next(&step)) {
    tensor *rows = find_pivot_rows(b, x, step.index);
    loop found = loop_over(b, x->dtype, batch);
    while (loop_next(&found)) {
      scalar row = read_element(b, rows, found.position);
      scalar pivot = read_element(b, x, in_batch(b, found.position, row, step.index));
      found.value = choose(b, equal(b, row, step.index), pivot, apply_math(b, "arith.negf", pivot));
    }
    *pivots = build_set_item(b, *pivots, batch.rank, step.index, found.result);
    loop each = loop_over(b, x->dtype, x->shape);
    while (loop_next(&each)) {
      dims at = each.position;
      scalar best = read_element(b, rows, batch_of(at));
      scalar row = choose(b, equal(b, row_of(at), best), step.index, row_of(at));
      scalar pivot = read_entry(b, x, at, best, step.index);
      scalar scaled = divide(b, read_entry(b, x, at, best, column_of(at)), pivot);
      scaled = choose(b, equals(b, pivot, 0), pivot, scaled);
      scalar rest = subtract(b, read_entry(b, x, at, row, column_of(at)),
                             multiply(b, read_entry(b, x, at, row, step.index), scaled));
      each.value = choose(b, equal(b, row_of(at), step.index), scaled, rest);
    }
    x = each.result;
  }
  return x;
}

static tensor *lower_determinant(builder *b, const operation *op) {
  tensor *x = read_squares(b, op), *pivots;
  if (!x) return NULL;
  (void)eliminate(b, x, &pivots);
  uint32_t last = 1U << (pivots->shape.rank - 1);
  if (op->node->output_count == 1)
    return build_convert(b, build_reduction(b, SCALAR_MUL, pivots, last), output_dtype(op, 0));
  for (size_t is_log = 0; is_log < 2; is_log++) {
    loop each = loop_reduce(b, scalar_number(b, x->dtype, !is_log), pivots->shape, last);
    while (loop_next(&each)) {
      scalar pivot = read_element(b, pivots, each.position),
             size = apply_math(b, "math.absf", pivot);
      scalar sign = choose(b, equals(b, pivot, 0), size, divide(b, pivot, size));
      each.value = is_log ? add(b, each.value, apply_math(b, "math.log", size))
                          : multiply(b, each.value, sign);
    }
    op->out[is_log] = build_convert(b, each.result, output_dtype(op, 0));
  }
  return op->out[0];
}

static tensor *build_identity(builder *b, DataType dtype, dims extents) {
  loop each = loop_over(b, dtype, extents);
  while (loop_next(&each))
    each.value = convert(b, equal(b, row_of(each.position), column_of(each.position)), dtype);
  return each.result;
}

static tensor *keep_triangle(builder *b, tensor *x, bool is_lower) {
  loop each = loop_over(b, x->dtype, x->shape);
  while (loop_next(&each)) {
    scalar row = row_of(each.position), column = column_of(each.position);
    each.value = choose(b, is_lower ? less(b, row, column) : less(b, column, row),
                        scalar_number(b, x->dtype, 0), read_element(b, x, each.position));
  }
  return each.result;
}

/* An inverse is the solution for the identity. */
static tensor *lower_solve(builder *b, const operation *op) {
  tensor *x = read_squares(b, op), *pivots;
  if (!x) return NULL;
  tensor *right = op->input_count > 1 ? build_convert(b, op->in[1], x->dtype)
                                      : build_identity(b, x->dtype, x->shape);
  if (node_attr(op->node, "lower")) x = keep_triangle(b, x, bool_attr(op, "lower"));
  if (bool_attr(op, "adjoint")) x = transpose_matrices(b, x, false);
  dims batch = broadcast_dims(b, batch_of(x->shape), batch_of(right->shape));
  tensor *sides[2] = {x, right};
  for (int i = 0; i < 2 && !b->refusal; i++)
    sides[i] = build_broadcast(
        b, sides[i], in_batch(b, batch, row_of(sides[i]->shape), column_of(sides[i]->shape)));
  tensor *both_sides = b->refusal ? NULL : build_concat(b, sides, 2, batch.rank + 1);
  if (b->refusal) return NULL;
  x = eliminate(b, both_sides, &pivots);
  loop each = loop_over(b, DT(BOOL), pivots->shape);
  while (loop_next(&each)) {
    each.value = convert(b, read_element(b, pivots, each.position), DT(BOOL));
    build_assert(b, each.value, "a matrix is not invertible");
  }
  slice solution =
      slice_along(b, x->shape, batch.rank + 1, column_of(sides[0]->shape), column_of(right->shape));
  return build_convert(b, build_slice(b, x, solution), output_dtype(op, 0));
}

/* It reads the lower triangle, and fills that with NaN unless the matrix is positive definite. */
static tensor *lower_cholesky(builder *b, const operation *op) {
  tensor *x = read_squares(b, op);
  if (!x) return NULL;
  for_loop step = {b, row_of(x->shape), .tensors = {&x}};
  while (for_next(&step)) {
    loop each = loop_over(b, x->dtype, x->shape);
    while (loop_next(&each)) {
      dims at = each.position;
      scalar pivot = read_entry(b, x, at, step.index, step.index), factors[2];
      for (int i = 0; i < 2; i++) {
        scalar entry = read_entry(b, x, at, i ? column_of(at) : row_of(at), step.index);
        factors[i] = divide(b, entry, apply_math(b, "math.sqrt", pivot));
      }
      scalar old = read_element(b, x, at);
      scalar value = choose(b, equal(b, column_of(at), step.index), factors[0],
                            subtract(b, old, multiply(b, factors[0], factors[1])));
      value = choose(b, less(b, column_of(at), step.index), old, value);
      each.value = choose(b, less(b, like(b, old, 0), pivot), value, like(b, old, NAN));
    }
    x = each.result;
  }
  return build_convert(b, keep_triangle(b, x, true), output_dtype(op, 0));
}

const lowering_rule matrix_rules[] = {
    RULE("Cholesky", lower_cholesky, "+"),
    RULE("LogMatrixDeterminant", lower_determinant, "+"),
    RULE("MatrixDeterminant", lower_determinant, "+"),
    RULE("MatrixInverse", lower_solve, "+"),
    RULE("MatrixSolve", lower_solve, "+"),
    RULE("MatrixTriangularSolve", lower_solve, "+"),
    {0},
};
