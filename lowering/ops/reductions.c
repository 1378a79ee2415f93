/* Reductions, and running ones. */
#include "lowering/ops/rule.h"

static scalar neutral_element(builder *b, scalar_op op, DataType dtype) {
  if (op == SCALAR_MIN || op == SCALAR_MAX) return scalar_extreme(b, dtype, op == SCALAR_MIN);
  return scalar_number(b, dtype, op == SCALAR_MUL || op == SCALAR_AND);
}

tensor *build_reduction(builder *b, scalar_op op, tensor *x, uint32_t axes) {
  if (!axes) return x;
  DataType wide = op == SCALAR_ADD || op == SCALAR_MUL ? accumulator_type(x->dtype) : x->dtype;
  loop each = loop_reduce(b, neutral_element(b, op, wide), x->shape, axes);
  while (loop_next(&each))
    each.value =
        scalar_apply(b, op, each.value, convert(b, read_element(b, x, each.position), wide));
  return build_convert(b, each.result, x->dtype);
}

static tensor *lower_reduction(builder *b, const operation *op) {
  dims kept = op->in[0]->shape;
  uint32_t axes;
  if (!read_axes(b, op->in[1], kept.rank, &axes)) return NULL;
  tensor *result = build_reduction(b, (scalar_op)op->rule->variant, op->in[0], axes);
  for (size_t i = 0; i < kept.rank; i++)
    if (axes >> i & 1) kept.at[i] = index_of(b, 1);
  return bool_attr(op, "keep_dims") ? build_reshape(b, result, kept) : result;
}

/* NaN never wins, and if there is nothing else the index is 0. */
tensor *build_arg_extreme(builder *b, tensor *x, size_t axis, bool greatest) {
  scalar size = x->shape.at[axis];
  loop best = loop_reduce(b, scalar_extreme(b, x->dtype, !greatest), x->shape, 1U << axis);
  while (loop_next(&best)) {
    scalar value = read_element(b, x, best.position);
    best.value = choose(b, greatest ? less(b, best.value, value) : less(b, value, best.value),
                        value, best.value);
  }
  loop first = loop_reduce(b, size, x->shape, 1U << axis);
  while (loop_next(&first)) {
    scalar is_best = equal(b, read_element(b, x, first.position),
                           read_element(b, best.result, dims_remove(first.position, axis)));
    first.value = choose(b, is_best, minimum(b, first.value, first.position.at[axis]), first.value);
  }
  if (is_integral(x->dtype)) return first.result;
  loop each = loop_over(b, DT_INDEX, first.result->shape);
  while (loop_next(&each)) {
    scalar index = read_element(b, first.result, each.position);
    each.value = choose(b, equal(b, index, size), index_of(b, 0), index);
  }
  return each.result;
}

static tensor *lower_arg_extreme(builder *b, const operation *op) {
  tensor *x = op->in[0];
  size_t axis;
  if (!input_axis(b, op, 1, x->shape.rank, &axis)) return NULL;
  require(b, less(b, index_of(b, 0), x->shape.at[axis]), "the axis is empty");
  return build_convert(b, build_arg_extreme(b, x, axis, op->rule->variant), output_dtype(op, 0));
}

static tensor *lower_scan(builder *b, const operation *op) {
  scalar_op combine = (scalar_op)op->rule->variant;
  size_t axis;
  if (!input_axis(b, op, 1, op->in[0]->shape.rank, &axis)) return NULL;
  dims extents = dims_around(b, op->in[0]->shape, axis);
  if (!dims_known_count(extents)) return op->in[0];
  tensor *x = build_reshape(b, op->in[0], extents);

  for_loop outer = {.tensors = {build_empty(b, x->dtype, extents)}};
  for_begin(b, &outer, extents.at[0]);
  for_loop inner = {.tensors = {outer.tensors[0]}};
  for_begin(b, &inner, extents.at[2]);
  for_loop along = {.tensors = {inner.tensors[0]},
                    .scalars = {neutral_element(b, combine, accumulator_type(x->dtype))}};
  for_begin(b, &along, extents.at[1]);
  scalar at =
      bool_attr(op, "reverse") ? subtract(b, plus(b, extents.at[1], -1), along.index) : along.index;
  dims position = DIMS(outer.index, at, inner.index);
  scalar before = along.scalars[0];
  along.scalars[0] =
      scalar_apply(b, combine, before, convert(b, read_element(b, x, position), before->dtype));
  scalar value = convert(b, bool_attr(op, "exclusive") ? before : along.scalars[0], x->dtype);
  along.tensors[0] = write_element(b, along.tensors[0], position, value);
  for_end(b, &along);
  inner.tensors[0] = along.tensors[0];
  for_end(b, &inner);
  outer.tensors[0] = inner.tensors[0];
  for_end(b, &outer);
  return build_reshape(b, outer.tensors[0], op->in[0]->shape);
}

const lowering_rule reduction_rules[] = {
    VARIANT("All", lower_reduction, "*", SCALAR_AND),
    VARIANT("Any", lower_reduction, "*", SCALAR_OR),
    VARIANT("ArgMax", lower_arg_extreme, "+*", true),
    VARIANT("ArgMin", lower_arg_extreme, "+*", false),
    VARIANT("Cumprod", lower_scan, "+*", SCALAR_MUL),
    VARIANT("Cumsum", lower_scan, "+*", SCALAR_ADD),
    VARIANT("Max", lower_reduction, "*", SCALAR_MAX),
    VARIANT("Min", lower_reduction, "*", SCALAR_MIN),
    VARIANT("Prod", lower_reduction, "*", SCALAR_MUL),
    VARIANT("Sum", lower_reduction, "*", SCALAR_ADD),
    {0},
};
