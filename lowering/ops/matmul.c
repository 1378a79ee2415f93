/* Products of matrices. */
#include "lowering/ops/rule.h"

tensor *transpose_matrices(builder *b, tensor *x, bool conjugates) {
  int64_t order[MAX_RANK], rank = (int64_t)x->shape.rank;
  for (int64_t i = 0; i < rank; i++) order[i] = i < rank - 2 ? i : 2 * rank - 3 - i;
  x = build_transpose(b, x, order);
  if (!conjugates || family_of(x->dtype) != DTYPE_COMPLEX) return x;
  loop each = loop_over(b, x->dtype, x->shape);
  while (loop_next(&each))
    each.value = apply_math(b, "complex.conj", read_element(b, x, each.position));
  return each.result;
}

/* Broadcasts to `batch`, and makes one dimension of that. */
static tensor *as_one_batch(builder *b, tensor *x, dims batch) {
  dims matrix = dims_from(x->shape, x->shape.rank - 2);
  x = build_broadcast(b, x, dims_join(b, batch, matrix));
  return build_reshape(b, x, dims_insert(b, matrix, 0, dims_product(b, batch)));
}

static tensor *lower_matmul(builder *b, const operation *op) {
  DataType dtype = output_dtype(op, 0);
  tensor *x = build_convert(b, op->in[0], dtype), *y = build_convert(b, op->in[1], dtype);
  if (x->shape.rank < 2 || y->shape.rank < 2)
    return refuse(b, "its inputs must have rank 2 or more");
  if (bool_attr(op, "transpose_a") || bool_attr(op, "adj_x"))
    x = transpose_matrices(b, x, bool_attr(op, "adj_x"));
  if (bool_attr(op, "transpose_b") || bool_attr(op, "adj_y"))
    y = transpose_matrices(b, y, bool_attr(op, "adj_y"));
  size_t x_batch = x->shape.rank - 2, y_batch = y->shape.rank - 2;
  scalar rows = x->shape.at[x_batch], columns = y->shape.at[y_batch + 1];
  scalar depth = same_size(b, x->shape.at[x_batch + 1], y->shape.at[y_batch]);
  dims batch =
      broadcast_dims(b, dims_range(x->shape, 0, x_batch), dims_range(y->shape, 0, y_batch));
  dims extents = dims_join(b, batch, DIMS(rows, columns)), flat;
  if (b->refusal || is_known(depth, 0)) return build_zeros(b, dtype, extents);
  if (y_batch) {
    x = as_one_batch(b, x, batch);
    y = as_one_batch(b, y, batch);
    flat = DIMS(x->shape.at[0], rows, columns);
  } else {
    flat = DIMS(scalar_product(b, x->shape.at, x_batch + 1), columns);
    x = build_reshape(b, x, dims_with(flat, 1, x->shape.at[x_batch + 1]));
  }
  MlirValue inputs[] = {tensor_value(b, x), tensor_value(b, y)};
  tensor *product = build_named(b, y_batch ? "linalg.batch_matmul" : "linalg.matmul", inputs, 2,
                                build_zeros(b, accumulator_type(dtype), flat), NULL);
  return build_reshape(b, build_convert(b, product, dtype), extents);
}

const lowering_rule matmul_rules[] = {
    RULE("BatchMatMul", lower_matmul, "+"),   RULE("BatchMatMulV2", lower_matmul, "+"),
    RULE("BatchMatMulV3", lower_matmul, "+"), RULE("MatMul", lower_matmul, "2"),
    RULE("SparseMatMul", lower_matmul, "2"),  {0},
};
