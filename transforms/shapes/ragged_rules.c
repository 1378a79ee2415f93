/* Rules for ragged tensors, whose splits have one element more than they have rows. */
#include "transforms/shapes/rules.h"

static int64_t row_count(rule_context *c, size_t splits) {
  return size_subtract(c, dim(input_of_rank(c, splits, 1), 0), 1);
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

void infer_ragged_to_sparse(rule_context *c) {
  size_t splits = c->node->inputs.count - 1;
  shape values = input_of_least_rank(c, splits, 1);
  int64_t rank = size_add(rank_of(values), (int64_t)splits);
  set_output(c, 0, SHAPE(c, element_count(values), rank));
  set_output(c, 1, SHAPE(c, element_count(values)));
  set_output(c, 2, SHAPE(c, rank));
}

/* One variant for the whole tensor, or one for each row. */
void infer_ragged_to_variant(rule_context *c) {
  int64_t rows = c->node->inputs.count > 1 ? row_count(c, 0) : UNKNOWN_SIZE;
  set_output(c, 0, bool_attr(c, "batched_input") ? SHAPE(c, rows) : SCALAR_SHAPE);
}

void infer_ragged_from_variant(rule_context *c) {
  set_outputs(c, shape_of_rank(c, 1));
  set_output(c, c->node->output_count - 1, UNRANKED_SHAPE);
}

/* Each input has one element for each row, or is a scalar that serves them all. */
void infer_ragged_range(rule_context *c) {
  int64_t rows = UNKNOWN_SIZE;
  bool all_scalars = true;
  for (size_t i = 0; i < c->node->inputs.count; i++) {
    rows = size_merge(c, rows, dim(input(c, i), 0));
    all_scalars &= rank_of(input(c, i)) == 0;
  }
  set_output(c, 0, SHAPE(c, size_add(all_scalars ? 1 : rows, 1)));
  set_output(c, 1, shape_of_rank(c, 1));
}

/* Each string becomes a row. */
void infer_characters(rule_context *c) {
  set_outputs(c, shape_of_rank(c, 1));
  set_output(c, 0, SHAPE(c, size_add(element_count(input(c, 0)), 1)));
}

void infer_joined_characters(rule_context *c) {
  set_output(c, 0, SHAPE(c, row_count(c, 1)));
}
