/* Rules for products and decompositions of matrices. */
#include "transforms/shapes/rules.h"

static shape matrix_product(rule_context *c, shape a, bool a_flipped, shape b, bool b_flipped) {
  (void)size_merge(c, dim(a, a_flipped ? -2 : -1), dim(b, b_flipped ? -1 : -2));
  return SHAPE(c, dim(a, a_flipped ? -1 : -2), dim(b, b_flipped ? -2 : -1));
}

void infer_matmul(rule_context *c) {
  shape a = input_of_rank(c, 0, 2);
  shape b = input_of_rank(c, 1, 2);
  set_output(c, 0,
             matrix_product(c, a, bool_attr(c, "transpose_a"), b, bool_attr(c, "transpose_b")));
}

void infer_batch_matmul(rule_context *c) {
  shape a = input_of_least_rank(c, 0, 2);
  shape b = input_of_least_rank(c, 1, 2);
  shape batch = text_equal(c->node->op, "BatchMatMul")
                    ? shape_merge(c, dims_before(a, -2), dims_before(b, -2))
                    : shape_broadcast(c, dims_before(a, -2), dims_before(b, -2));
  shape product = matrix_product(c, a, bool_attr(c, "adj_x"), b, bool_attr(c, "adj_y"));
  set_output(c, 0, shape_concat(c, batch, product));
}

/* Input 2 holds the shape of the sparse matrix. */
void infer_sparse_matmul(rule_context *c) {
  shape a = shape_merge(c, input_as_shape(c, 2), shape_of_rank(c, 2));
  shape b = input_of_rank(c, 3, 2);
  set_output(c, 0, matrix_product(c, a, bool_attr(c, "adjoint_a"), b, bool_attr(c, "adjoint_b")));
}

void infer_triangular_solve(rule_context *c) {
  shape matrix = input_of_least_rank(c, 0, 2);
  shape sides = input_of_least_rank(c, 1, 2);
  int64_t size = size_merge(c, size_merge(c, dim(matrix, -2), dim(matrix, -1)), dim(sides, -2));
  shape batch = shape_broadcast(c, dims_before(matrix, -2), dims_before(sides, -2));
  set_output(c, 0, shape_concat(c, batch, SHAPE(c, size, dim(sides, -1))));
}

typedef struct einsum_sizes {
  int64_t labels[UINT8_MAX + 1];
  shape batch; /* What "..." stands for. */
} einsum_sizes;

static void bind_einsum_term(rule_context *c, einsum_sizes *sizes, size_t index, span term) {
  size_t dots = span_find(term, '.');
  bool has_batch = dots < term.size;
  int64_t labels = (int64_t)term.size - (has_batch ? 3 : 0);
  shape given = has_batch ? input_of_least_rank(c, index, labels) : input_of_rank(c, index, labels);
  for (size_t i = 0; i < term.size; i++) {
    if (term.data[i] == '.') continue;
    int64_t *size = &sizes->labels[(uint8_t)term.data[i]];
    *size = size_merge(c, *size, dim(given, (int64_t)i - (i < dots ? 0 : (int64_t)term.size)));
  }
  if (!has_batch) return;
  shape batch = dims_before(dims_from(given, (int64_t)dots), (int64_t)given.rank - labels);
  sizes->batch = shape_broadcast(c, sizes->batch, batch);
}

void infer_einsum(rule_context *c) {
  span equation = string_attr(c, "equation");
  span terms = {equation.data, span_find(equation, '-')};
  if (terms.size + 2 > equation.size || span_find(equation, ' ') < equation.size) return;
  span output = span_after(equation, terms.size + 2);
  if (output.size > RANK_LIMIT) return;
  einsum_sizes sizes = {.batch = SCALAR_SHAPE};
  for (size_t i = 0; i < COUNT_OF(sizes.labels); i++) sizes.labels[i] = UNKNOWN_SIZE;
  for (size_t i = 0; i < c->node->inputs.count; i++) {
    bind_einsum_term(c, &sizes, i, span_take(&terms, ','));
  }
  shape result = SCALAR_SHAPE;
  while (output.size > 0) {
    bool is_batch = span_starts_with(output, "...");
    shape part = is_batch ? sizes.batch : SHAPE(c, sizes.labels[(uint8_t)output.data[0]]);
    result = shape_concat(c, result, part);
    output = span_after(output, is_batch ? 3 : 1);
  }
  set_output(c, 0, result);
}

void infer_diag_part(rule_context *c) {
  shape from = input(c, 0);
  set_output(c, 0,
             shape_merge(c, dims_before(from, from.rank / 2), dims_from(from, from.rank / 2)));
}

/* The diagonals that input 1 of the later MatrixDiag ops names: one, or the ends of a band. */
static bool find_band(const rule_context *c, int64_t *low, int64_t *high) {
  if (!input_constant(c, 1) || !input_item(c, 1, 0, low)) return false;
  if (!input_item(c, 1, 1, high)) *high = *low;
  return *low <= *high;
}

void infer_matrix_diag_part(rule_context *c) {
  shape from = input_of_least_rank(c, 0, 2);
  int64_t low = 0;
  int64_t high = 0;
  if (c->node->inputs.count > 1 && !find_band(c, &low, &high)) return;
  int64_t length = size_least(size_subtract(c, dim(from, -2), high < 0 ? -high : 0),
                              size_subtract(c, dim(from, -1), low > 0 ? low : 0));
  shape band = low == high ? SHAPE(c, length) : SHAPE(c, high - low + 1, length);
  set_output(c, 0, shape_splice(c, from, -2, 2, band));
}

void infer_matrix_diag(rule_context *c) {
  shape from = input_of_least_rank(c, 0, 1);
  int64_t low = 0;
  int64_t high = 0;
  if (!find_band(c, &low, &high)) return;
  int64_t rows = UNKNOWN_SIZE;
  int64_t columns = UNKNOWN_SIZE;
  /* A size of -1 asks for the least that fits, and for a square if both do. */
  bool fits_rows = input_item(c, 2, 0, &rows) && rows == -1;
  bool fits_columns = input_item(c, 3, 0, &columns) && columns == -1;
  int64_t least_rows = size_add(dim(from, -1), high < 0 ? -high : 0);
  int64_t least_columns = size_add(dim(from, -1), low > 0 ? low : 0);
  if (fits_rows && fits_columns) {
    rows = columns = size_most(least_rows, least_columns);
  } else if (fits_rows && columns >= 0) {
    rows = least_rows;
  } else if (fits_columns && rows >= 0) {
    columns = least_columns;
  }
  int64_t band_axes = low == high ? 1 : 2;
  set_output(c, 0, shape_splice(c, from, -band_axes, band_axes, SHAPE(c, rows, columns)));
}

/* Gives an output the batch axes of input 0, followed by `last`. */
static void set_batched(rule_context *c, size_t index, shape last) {
  set_output(c, index, shape_splice(c, input_of_least_rank(c, 0, 2), -2, 2, last));
}

void infer_qr(rule_context *c) {
  int64_t rows = dim(input(c, 0), -2);
  int64_t columns = dim(input(c, 0), -1);
  int64_t inner = bool_attr(c, "full_matrices") ? rows : size_least(rows, columns);
  set_batched(c, 0, SHAPE(c, rows, inner));
  set_batched(c, 1, SHAPE(c, inner, columns));
}

void infer_svd(rule_context *c) {
  int64_t least = size_least(dim(input(c, 0), -2), dim(input(c, 0), -1));
  set_batched(c, 0, SHAPE(c, least));
  for (size_t i = 1; i <= 2; i++) {
    int64_t size = dim(input(c, 0), (int64_t)i - 3);
    if (bool_attr(c, "compute_uv")) {
      set_batched(c, i, SHAPE(c, size, bool_attr(c, "full_matrices") ? size : least));
    }
  }
}

void infer_eigenvalues(rule_context *c) {
  int64_t size = size_merge(c, dim(input(c, 0), -2), dim(input(c, 0), -1));
  set_batched(c, 0, SHAPE(c, size));
  if (bool_attr(c, "compute_v")) {
    set_batched(c, 1, SHAPE(c, size, size));
  }
}
