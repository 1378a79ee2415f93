/* Ops whose inputs say which elements to write. Indices may repeat, so the loops run in order. */
#include "lowering/ops/rule.h"

tensor *build_scatter(builder *b, tensor *into, tensor *rows, tensor *updates, scalar_op op,
                      bool skips_negative) {
  dims extents = into->shape, item = dims_from(extents, 1);
  scalar count = dims_product(b, rows->shape), width = dims_product(b, item);
  updates = build_reshape(b, tensor_assume(b, updates, dims_join(b, rows->shape, item)),
                          DIMS(count, width));
  rows = build_reshape(b, rows, DIMS(count));
  if (b->refusal || is_known(count, 0) || is_known(width, 0)) return into;

  into = build_reshape(b, into, DIMS(extents.at[0], width));
  for_loop each_row = {b, count, .tensors = {&into}};
  while (for_next(&each_row)) {
    scalar row = read_index(b, rows, DIMS(each_row.index));
    build_assert(b, skips_negative ? less(b, row, extents.at[0]) : is_within(b, row, extents.at[0]),
                 "an index is out of range");
    for_loop each = {b, width, .tensors = {&into}};
    if (skips_negative) each.count = choose(b, is_negative(b, row), index_of(b, 0), width);
    while (for_next(&each)) {
      dims target = DIMS(row, each.index);
      scalar value = read_element(b, updates, DIMS(each_row.index, each.index));
      if (op != SCALAR_OTHER) value = scalar_apply(b, op, read_element(b, into, target), value);
      into = write_element(b, into, target, value);
    }
  }
  return build_reshape(b, into, extents);
}

static tensor *lower_tensor_scatter(builder *b, const operation *op) {
  tensor *x = op->in[0], *indices = op->in[1];
  if (indices->shape.rank == 1)
    indices = build_reshape(b, indices, dims_append(b, indices->shape, index_of(b, 1)));
  size_t outer = indices->shape.rank - 1, depth;
  if (!read_index_depth(b, op, indices, &depth)) return NULL;
  loop rows = loop_over(b, DT_INDEX, dims_range(indices->shape, 0, outer));
  while (loop_next(&rows)) {
    rows.value = index_of(b, 0);
    for (size_t i = 0; i < depth; i++) {
      dims place = dims_append(b, rows.position, index_of(b, (int64_t)i));
      scalar index = checked_index(b, indices, place, x->shape.at[i]);
      rows.value = add(b, multiply(b, rows.value, x->shape.at[i]), index);
    }
  }
  dims item = dims_from(x->shape, depth);
  tensor *flat =
      build_reshape(b, x, dims_insert(b, item, 0, scalar_product(b, x->shape.at, depth)));
  scalar_op combine = x->dtype == DT(BOOL) && op->rule->variant == SCALAR_ADD
                          ? SCALAR_OR
                          : (scalar_op)op->rule->variant;
  return build_reshape(b, build_scatter(b, flat, rows.result, op->in[2], combine, false), x->shape);
}

static scalar empty_segment(builder *b, scalar_op op, DataType dtype) {
  if (op == SCALAR_ADD || op == SCALAR_MUL) return scalar_number(b, dtype, op == SCALAR_MUL);
  return scalar_finite_extreme(b, dtype, op == SCALAR_MIN);
}

static tensor *lower_unsorted_segment(builder *b, const operation *op) {
  tensor *x = op->in[0], *ids = op->in[1];
  scalar_op combine = (scalar_op)op->rule->variant;
  scalar count = input_index(b, op, 2);
  require(b, is_not_negative(b, count), "the number of segments is negative");
  dims extents = dims_insert(b, dims_from(x->shape, ids->shape.rank), 0, count);
  return build_scatter(b, build_splat(b, empty_segment(b, combine, x->dtype), extents), ids, x,
                       combine, true);
}

static tensor *lower_dynamic_stitch(builder *b, const operation *op) {
  size_t count = op->input_count / 2;
  scalar size = index_of(b, 0);
  for (size_t i = 0; i < count; i++) {
    tensor *last = build_reduction(b, SCALAR_MAX, op->in[i], (1U << op->in[i]->shape.rank) - 1);
    size = maximum(b, size, plus(b, read_index(b, last, NO_DIMS), 1));
  }
  dims item = dims_from(op->in[count]->shape, op->in[0]->shape.rank);
  tensor *result = build_zeros(b, output_dtype(op, 0), dims_insert(b, item, 0, size));
  for (size_t i = 0; i < count; i++)
    result = build_scatter(b, result, op->in[i], op->in[count + i], SCALAR_OTHER, false);
  return result;
}

const lowering_rule scatter_rules[] = {
    RULE("DynamicStitch", lower_dynamic_stitch, "*"),
    RULE("ParallelDynamicStitch", lower_dynamic_stitch, "*"),
    VARIANT("TensorScatterAdd", lower_tensor_scatter, "++*", SCALAR_ADD),
    VARIANT("TensorScatterMax", lower_tensor_scatter, "++*", SCALAR_MAX),
    VARIANT("TensorScatterMin", lower_tensor_scatter, "++*", SCALAR_MIN),
    VARIANT("TensorScatterSub", lower_tensor_scatter, "++*", SCALAR_SUB),
    VARIANT("TensorScatterUpdate", lower_tensor_scatter, "++*", SCALAR_OTHER),
    VARIANT("UnsortedSegmentMax", lower_unsorted_segment, "*", SCALAR_MAX),
    VARIANT("UnsortedSegmentMin", lower_unsorted_segment, "*", SCALAR_MIN),
    VARIANT("UnsortedSegmentProd", lower_unsorted_segment, "*", SCALAR_MUL),
    VARIANT("UnsortedSegmentSum", lower_unsorted_segment, "*", SCALAR_ADD),
    {0},
};
