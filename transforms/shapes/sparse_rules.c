/* Rules for sparse tensors. */
#include "transforms/shapes/rules.h"

/* The outputs are the indices, the values and the shape of a sparse tensor. */
static void set_sparse(rule_context *c, int64_t rank) {
  set_output(c, 0, SHAPE(c, UNKNOWN_SIZE, rank));
  set_output(c, 1, shape_of_rank(c, 1));
  set_output(c, 2, SHAPE(c, rank));
}

/* Output 2 has a flag for each row of the shape that input 2 holds. */
void infer_filled_rows(rule_context *c) {
  set_output(c, 2, SHAPE(c, dim(input_as_shape(c, 2), 0)));
}

/* The second set is input 1, or a sparse tensor whose shape is input 3. */
void infer_set_operation(rule_context *c) {
  int64_t second = c->node->inputs.count > 2 ? dim(input(c, 3), 0) : rank_of(input(c, 1));
  set_sparse(c, size_merge(c, rank_of(input(c, 0)), second));
}

/* The inputs are all the indices, then all the values, then all the shapes. */
void infer_sparse_concat(rule_context *c) {
  size_t parts = c->node->inputs.count / 3;
  int64_t count = 0;
  int64_t columns = UNKNOWN_SIZE;
  int64_t rank = UNKNOWN_SIZE;
  for (size_t i = 0; i < parts; i++) {
    count = size_add(count, size_merge(c, dim(input(c, i), 0), dim(input(c, parts + i), 0)));
    columns = size_merge(c, columns, dim(input(c, i), 1));
    rank = size_merge(c, rank, dim(input(c, 2 * parts + i), 0));
  }
  set_output(c, 0, SHAPE(c, count, columns));
  set_output(c, 1, SHAPE(c, count));
  set_output(c, 2, SHAPE(c, rank));
}

/* The indices of each part, then their values, then their shapes. SparseSplit has an axis before
 * the sparse tensor that it takes. */
void infer_sparse_parts(rule_context *c) {
  shape sizes = input(c, text_equal(c->node->op, "SparseSplit") ? 3 : 2);
  shape parts[] = {SHAPE(c, UNKNOWN_SIZE, element_count(sizes)), shape_of_rank(c, 1), sizes};
  size_t count = c->node->output_count / 3;
  for (size_t i = 0; i < 3 * count; i++) set_output(c, i, parts[i / count]);
}

/* The last two inputs are the values and their weights. Ragged splits before them add an axis. */
void infer_counts(rule_context *c) {
  size_t values = c->node->inputs.count > 2;
  set_sparse(c, size_add(rank_of(input(c, values)), (int64_t)values));
}

/* Inputs 2 and 5 hold the shapes of two sparse tensors, whose last axes are the sequences. */
void infer_edit_distance(rule_context *c) {
  if (!input_constant(c, 2) || !input_constant(c, 5)) return;
  shape result = dims_before(input_as_shape(c, 2), -1);
  shape truth = input_as_shape(c, 5);
  for (int64_t axis = 0; axis < result.rank; axis++) {
    result = with_dim(c, result, axis, size_most(dim(result, axis), dim(truth, axis)));
  }
  set_output(c, 0, result);
}
