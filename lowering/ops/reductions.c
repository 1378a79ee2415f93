/* Reductions, and running ones. */
#include "lowering/ops/rule.h"

static scalar neutral_element(builder *b, scalar_op op, DataType dtype) {
  if (op == SCALAR_MIN || op == SCALAR_MAX) return scalar_extreme(b, dtype, op == SCALAR_MIN);
  return scalar_number(b, dtype, op == SCALAR_MUL || op == SCALAR_AND);
}

tensor *build_reduction(builder *b, scalar_op op, tensor *x, uint32_t axes) {
  if (!axes) return x;
  /* A known element may fold the body so that it ignores the total. MLIR 22 then drops the initial
   * value, which is the result if there are no elements. */
  if (x->splat && dims_known_count(x->shape) < 0)
    x = tensor_wrap(b, x->dtype, x->shape, tensor_value(b, x));
  DataType wide = op == SCALAR_ADD || op == SCALAR_MUL ? accumulator_type(x->dtype) : x->dtype;
  loop each = loop_reduce(b, neutral_element(b, op, wide), x->shape, axes);
  while (loop_next(&each))
    each.value =
        scalar_apply(b, op, each.value, convert(b, read_element(b, x, each.position), wide));
  return build_convert(b, each.result, x->dtype);
}

static scalar names_axis(builder *b, tensor *axes, int64_t axis, int64_t rank) {
  loop each = loop_reduce_inner(b, scalar_integer(b, DT(BOOL), 0), NO_DIMS, axes->shape);
  while (loop_next(&each)) {
    scalar given = read_index(b, axes, each.position), count = index_of(b, rank);
    given = choose(b, is_negative(b, given), add(b, given, count), given);
    if (!axis) build_assert(b, is_within(b, given, count), "an axis is out of range");
    each.value = either(b, each.value, equals(b, given, (double)axis));
  }
  return read_element(b, each.result, NO_DIMS);
}

/* For axes that are not known until run time, as in a gradient. The loop has each dimension twice,
 * once kept and once reduced, and one of the two has size 1. */
static tensor *reduce_keeping_rank(builder *b, scalar_op op, tensor *x, tensor *axes) {
  dims kept = x->shape, reduced = x->shape;
  for (size_t i = 0; i < kept.rank; i++) {
    scalar is_reduced = names_axis(b, axes, (int64_t)i, (int64_t)kept.rank), one = index_of(b, 1);
    kept.at[i] = choose(b, is_reduced, one, kept.at[i]);
    reduced.at[i] = choose(b, is_reduced, reduced.at[i], one);
  }
  loop each =
      loop_reduce_inner(b, neutral_element(b, op, accumulator_type(x->dtype)), kept, reduced);
  while (loop_next(&each)) {
    dims at = dims_range(each.position, 0, kept.rank);
    for (size_t i = 0; i < at.rank; i++) at.at[i] = add(b, at.at[i], each.position.at[at.rank + i]);
    each.value = scalar_apply(b, op, each.value, convert(b, read_element(b, x, at), each.dtype));
  }
  return build_convert(b, each.result, x->dtype);
}

static tensor *lower_reduction(builder *b, const operation *op) {
  dims kept = op->in[0]->shape;
  uint32_t axes;
  if (bool_attr(op, "keep_dims") && !has_known_integers(op->in[1]))
    return reduce_keeping_rank(b, (scalar_op)op->rule->variant, op->in[0], op->in[1]);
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
  tensor *x = op->in[0];
  dims extents = dims_around(b, x->shape, axis);
  if (!dims_known_count(extents)) return x;
  tensor *rows = build_reshape(b, x, extents), *result = build_empty(b, x->dtype, extents);
  for_loop outer = {b, extents.at[0], .tensors = {&result}};
  while (for_next(&outer)) {
    for_loop inner = {b, extents.at[2], .tensors = {&result}};
    while (for_next(&inner)) {
      scalar total = neutral_element(b, combine, accumulator_type(x->dtype));
      for_loop along = {b, extents.at[1], .tensors = {&result}, .scalars = {&total}};
      while (for_next(&along)) {
        dims at = DIMS(outer.index, along.index, inner.index);
        if (bool_attr(op, "reverse")) at.at[1] = subtract(b, plus(b, along.count, -1), along.index);
        scalar before = total;
        total =
            scalar_apply(b, combine, total, convert(b, read_element(b, rows, at), total->dtype));
        result = write_element(b, result, at,
                               convert(b, bool_attr(op, "exclusive") ? before : total, x->dtype));
      }
    }
  }
  return build_reshape(b, result, x->shape);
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
