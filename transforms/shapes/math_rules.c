/* Rules for elementwise ops and reductions. */
#include <math.h>

#include "transforms/shapes/rules.h"

void infer_same(rule_context *c) {
  shape result = UNRANKED_SHAPE;
  for (size_t i = 0; i < c->node->inputs.count; i++) result = shape_merge(c, result, input(c, i));
  set_outputs(c, result);
}

/* A sum of tensor lists may take an element from any of them. */
void infer_sum(rule_context *c) {
  infer_same(c);
  hold_like_inputs(c, 0, c->node->inputs.count);
}

void infer_broadcast(rule_context *c) {
  shape result = input(c, 0);
  for (size_t i = 1; i < c->node->inputs.count; i++) {
    result = shape_broadcast(c, result, input(c, i));
  }
  set_outputs(c, result);
}

/* Equal and NotEqual can be told to answer with a scalar if their inputs do not broadcast. */
void compare_shapes(rule_context *c, bool unknown_sizes_match) {
  shape a = input(c, 0);
  shape b = input(c, 1);
  if (!bool_attr(c, "incompatible_shape_error")) {
    for (int64_t back = 1; back <= a.rank && back <= b.rank; back++) {
      int64_t x = dim(a, -back);
      int64_t y = dim(b, -back);
      if (x == 1 || y == 1 || (x == y && unknown_sizes_match)) continue;
      if (x == UNKNOWN_SIZE || y == UNKNOWN_SIZE) return;
      if (x == y) continue;
      set_output(c, 0, SCALAR_SHAPE);
      return;
    }
  }
  infer_broadcast(c);
}

void infer_equal(rule_context *c) {
  compare_shapes(c, false);
}

/* The condition is a scalar, or picks rows, or picks elements. */
void infer_select(rule_context *c) {
  shape condition = input(c, 0);
  shape result = shape_merge(c, input(c, 1), input(c, 2));
  if (result.ranked && condition.rank > 1) result = shape_merge(c, result, condition);
  if (condition.rank == 1) (void)size_merge(c, dim(condition, 0), dim(result, 0));
  set_output(c, 0, result);
}

/* Scalars are repeated; all other inputs are of one shape. */
void infer_same_or_scalar(rule_context *c) {
  shape result = UNRANKED_SHAPE;
  bool all_scalars = true;
  for (size_t i = 0; i < c->node->inputs.count; i++) {
    if (rank_of(input(c, i)) == 0) continue;
    all_scalars = false;
    result = shape_merge(c, result, input(c, i));
  }
  set_output(c, 0, all_scalars ? SCALAR_SHAPE : result);
}

void infer_reduce(rule_context *c) {
  shape from = input(c, 0);
  bool keeps = bool_attr(c, "keep_dims");
  const tensor_view *axes = input_constant(c, 1);
  if (!from.ranked || !axes) {
    if (keeps) set_output(c, 0, shape_of_rank(c, rank_of(from)));
    return;
  }
  bool reduced[RANK_LIMIT] = {0};
  for (size_t i = 0; i < axes->count; i++) {
    int64_t axis = 0;
    if (!input_item(c, 1, i, &axis) || !resolve_axis(c, from.rank, &axis)) return;
    reduced[axis] = true;
  }
  int64_t sizes[RANK_LIMIT];
  size_t rank = 0;
  for (uint32_t i = 0; i < from.rank; i++) {
    if (!reduced[i] || keeps) sizes[rank++] = reduced[i] ? 1 : from.dims[i];
  }
  set_output(c, 0, shape_of_sizes(c, sizes, rank));
}

void infer_arg_reduce(rule_context *c) {
  shape from = input(c, 0);
  int64_t axis = 0;
  if (from.ranked && from.rank <= 1) {
    set_output(c, 0, SCALAR_SHAPE);
  } else if (input_as_axis(c, 1, from, &axis)) {
    set_output(c, 0, shape_splice(c, from, axis, 1, SCALAR_SHAPE));
  } else {
    set_output(c, 0, shape_of_rank(c, rank_of(from) - 1));
  }
}

/* One row of counts for a vector, and one for each row of a matrix. */
void infer_dense_bincount(rule_context *c) {
  shape rows = rank_of(input(c, 0)) == 0 ? SCALAR_SHAPE : dims_before(input(c, 0), -1);
  set_output(c, 0, shape_concat(c, rows, SHAPE(c, input_as_size(c, 1))));
}

static int64_t range_length(const rule_context *c) {
  double given[3]; /* The start, the limit and the step. */
  for (size_t i = 0; i < COUNT_OF(given); i++) {
    const tensor_view *value = input_constant(c, i);
    if (!value || value->count != 1) return UNKNOWN_SIZE;
    given[i] = tensor_number(value, 0, 0);
    if (fabs(given[i]) >= (double)ITEM_LIMIT / 4) return UNKNOWN_SIZE;
  }
  /* The rounding decides the length, so it must be that of the op's own type. */
  double steps = input_fact(c, 0).type.dtype == DT(FLOAT)
                     ? ((float)given[1] - (float)given[0]) / (float)given[2]
                     : (given[1] - given[0]) / given[2];
  return steps >= 0 && steps < (double)ITEM_LIMIT ? (int64_t)ceil(steps) : UNKNOWN_SIZE;
}

void infer_range(rule_context *c) {
  set_output(c, 0, SHAPE(c, range_length(c)));
}

/* RFFT and IRFFT over one to three axes. The forward one keeps half of the last axis. */
void infer_real_fft(rule_context *c) {
  span op = span_of(c->node->op);
  int64_t axes = span_ends_with(op, "D") ? op.data[op.size - 2] - '0' : 1;
  shape result = input_of_least_rank(c, 0, axes);
  for (int64_t i = 0; i < axes; i++) {
    int64_t length = UNKNOWN_SIZE;
    (void)input_item(c, 1, (size_t)i, &length);
    if (i == axes - 1 && op.data[0] == 'R' && length > 0) length = length / 2 + 1;
    result = with_dim(c, result, i - axes, length);
  }
  set_output(c, 0, result);
}
