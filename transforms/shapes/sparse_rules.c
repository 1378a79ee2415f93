/* Rules for sparse and ragged tensors. */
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

/* The splits are followed by the values, both among the inputs and among the outputs. */
void infer_ragged_gather(rule_context *c) {
  shape vector = shape_of_rank(c, 1);
  shape row = dims_from(input(c, c->node->inputs.count - 2), 1);
  set_outputs(c, vector);
  set_output(c, c->node->output_count - 1, shape_concat(c, vector, row));
}

/* Input 0 is the shape that is asked for, or the scalar -1. Input 1 has the rows of values, and the
 * inputs from 3 on say how they are divided: each adds an axis, unless it only counts the rows. */
void infer_ragged_to_dense(rule_context *c) {
  const AttrValue__ListValue *kinds = attr_as_list(node_attr(c->node, "row_partition_types"));
  int64_t outer_axes = (int64_t)kinds->n_s + 1;
  if (kinds->n_s > 0) {
    outer_axes -= span_is((span){(const char *)kinds->s->data, kinds->s->len}, "FIRST_DIM_SIZE");
  }
  shape found = shape_concat(c, shape_of_rank(c, outer_axes), dims_from(input(c, 1), 1));
  set_output(c, 0, shape_merge(c, input_as_shape(c, 0), found));
}
