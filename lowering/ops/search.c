/* Ops that pick elements by their values. The size of many results depends on those. */
#include "lowering/ops/rule.h"

static tensor *first_items(builder *b, tensor *x, scalar count) {
  return build_slice(b, x, slice_along(b, x->shape, 0, index_of(b, 0), count));
}

/* For lists of axes, whose number must not wait until run time. */
static bool find_known_nonzero(builder *b, tensor *x, dims *out) {
  int64_t count = dims_known_count(x->shape);
  *out = NO_DIMS;
  if (count < 0 || count > MAX_RANK || !is_integral(x->dtype) || !(x->elements || x->splat))
    return false;
  for (int64_t i = 0; i < count; i++) {
    scalar value = read_element(b, x, DIMS(index_of(b, i)));
    if (!value->is_constant) return false;
    if (value->integer) out->at[out->rank++] = index_of(b, i);
  }
  return true;
}

/* The places in a vector of the elements that are not zero. */
static tensor *find_nonzero(builder *b, tensor *x) {
  if (!dims_known_count(x->shape)) return build_zeros(b, DT_INDEX, x->shape);
  dims known;
  if (find_known_nonzero(b, x, &known)) return build_from_dims(b, DT_INDEX, known);
  for_loop each = {.tensors = {build_empty(b, DT_INDEX, x->shape)}, .scalars = {index_of(b, 0)}};
  for_begin(b, &each, x->shape.at[0]);
  scalar count = each.scalars[0], value = read_element(b, x, DIMS(each.index));
  each.tensors[0] = write_element(b, each.tensors[0], DIMS(count), each.index);
  each.scalars[0] = choose(b, not_equal(b, value, like(b, value, 0)), plus(b, count, 1), count);
  for_end(b, &each);
  return first_items(b, each.tensors[0], each.scalars[0]);
}

static tensor *lower_where(builder *b, const operation *op) {
  dims extents = op->in[0]->shape, strides = extents;
  tensor *places = find_nonzero(b, build_reshape(b, op->in[0], DIMS(dims_product(b, extents))));
  for (size_t i = 0; i < extents.rank; i++)
    strides.at[i] = dims_product(b, dims_from(extents, i + 1));
  tensor *steps = build_from_dims(b, DT_INDEX, strides),
         *sizes = build_from_dims(b, DT_INDEX, extents);
  loop each = loop_over(b, DT(INT64), DIMS(places->shape.at[0], sizes->shape.at[0]));
  while (loop_next(&each)) {
    dims axis = DIMS(each.position.at[1]);
    scalar place =
        divide(b, read_element(b, places, DIMS(each.position.at[0])), read_element(b, steps, axis));
    each.value = convert(b, modulo(b, place, read_element(b, sizes, axis)), DT(INT64));
  }
  return each.result;
}

static tensor *lower_list_diff(builder *b, const operation *op) {
  tensor *x = op->in[0], *removed = op->in[1];
  loop is_kept = loop_reduce_inner(b, scalar_integer(b, DT(BOOL), 1), x->shape, removed->shape);
  while (loop_next(&is_kept)) {
    scalar value = read_element(b, x, DIMS(is_kept.position.at[0]));
    is_kept.value =
        both(b, is_kept.value,
             not_equal(b, value, read_element(b, removed, DIMS(is_kept.position.at[1]))));
  }
  tensor *places = find_nonzero(b, is_kept.result);
  op->out[1] = build_convert(b, places, output_dtype(op, 1));
  return build_gather(b, x, places, 0, 0);
}

static tensor *lower_dynamic_partition(builder *b, const operation *op) {
  dims outer = op->in[1]->shape, item = dims_from(op->in[0]->shape, outer.rank);
  scalar count = dims_product(b, outer), parts = index_of(b, (int64_t)op->node->output_count);
  tensor *x = build_reshape(b, tensor_assume(b, op->in[0], dims_join(b, outer, item)),
                            dims_insert(b, item, 0, count));
  tensor *ids = build_reshape(b, op->in[1], DIMS(count));
  for (size_t part = 0; part < op->node->output_count; part++) {
    loop each = loop_over(b, DT(BOOL), ids->shape);
    while (loop_next(&each)) {
      scalar id = read_index(b, ids, each.position);
      if (!part) build_assert(b, is_within(b, id, parts), "a partition is out of range");
      each.value = equals(b, id, (double)part);
    }
    op->out[part] = build_gather(b, x, find_nonzero(b, each.result), 0, 0);
  }
  return op->out[0];
}

/* It searches the values found so far, so it takes the number of elements times that of values. */
static tensor *lower_unique(builder *b, const operation *op) {
  tensor *x = op->in[0];
  DataType index_type = output_dtype(op, 1);
  for_loop each = {.tensors = {build_empty(b, x->dtype, x->shape),
                               build_empty(b, index_type, x->shape),
                               build_zeros(b, index_type, x->shape)},
                   .scalars = {index_of(b, 0)}};
  tensor **values = &each.tensors[0], **ids = &each.tensors[1], **counts = &each.tensors[2];
  if (dims_known_count(x->shape)) {
    for_begin(b, &each, x->shape.at[0]);
    scalar value = read_element(b, x, DIMS(each.index)), found = each.scalars[0];
    for_loop seen = {.scalars = {found}};
    for_begin(b, &seen, found);
    seen.scalars[0] = choose(b, equal(b, read_element(b, *values, DIMS(seen.index)), value),
                             seen.index, seen.scalars[0]);
    for_end(b, &seen);
    dims id = DIMS(seen.scalars[0]);
    scalar is_new = equal(b, id.at[0], found);
    *values = write_element(b, *values, DIMS(found), value);
    *ids = write_element(b, *ids, DIMS(each.index), convert(b, id.at[0], index_type));
    *counts = write_element(b, *counts, id, plus(b, read_element(b, *counts, id), 1));
    each.scalars[0] = choose(b, is_new, plus(b, found, 1), found);
    for_end(b, &each);
  }
  op->out[1] = *ids;
  if (op->node->output_count > 2) op->out[2] = first_items(b, *counts, each.scalars[0]);
  return first_items(b, *values, each.scalars[0]);
}

/* The order of TopKV2: greater values first, NaN last, and equal ones by their place. */
static scalar comes_before(builder *b, scalar x, scalar x_place, scalar y, scalar y_place) {
  scalar x_is_nan = not_equal(b, x, x), y_is_nan = not_equal(b, y, y);
  scalar is_tie = either(b, equal(b, x, y), both(b, x_is_nan, y_is_nan));
  return choose(b, is_tie, less(b, x_place, y_place), either(b, less(b, y, x), y_is_nan));
}

/* The place in a row of the element that follows the one at `previous`, or of the first if that is
 * negative. */
static scalar next_greatest(builder *b, tensor *rows, scalar row, scalar previous) {
  scalar zero = index_of(b, 0);
  scalar bound = read_element(b, rows, DIMS(row, maximum(b, previous, zero)));
  for_loop each = {.scalars = {index_of(b, -1), bound}};
  scalar *best = each.scalars;
  for_begin(b, &each, rows->shape.at[1]);
  scalar value = read_element(b, rows, DIMS(row, each.index));
  scalar is_left =
      either(b, is_negative(b, previous), comes_before(b, bound, previous, value, each.index));
  scalar wins = both(
      b, is_left,
      either(b, is_negative(b, best[0]), comes_before(b, value, each.index, best[1], best[0])));
  best[0] = choose(b, wins, each.index, best[0]);
  best[1] = choose(b, wins, value, best[1]);
  for_end(b, &each);
  return best[0];
}

/* It passes over each row k times. */
static tensor *lower_top_k(builder *b, const operation *op) {
  tensor *x = op->in[0];
  size_t last = x->shape.rank - 1;
  scalar k = input_index(b, op, 1), count = scalar_product(b, x->shape.at, last);
  require(b, both(b, is_not_negative(b, k), at_most(b, k, x->shape.at[last])), "k is out of range");
  tensor *rows = build_reshape(b, x, DIMS(count, x->shape.at[last]));
  for_loop each_row = {.tensors = {build_empty(b, DT_INDEX, DIMS(count, k))}};
  for_begin(b, &each_row, count);
  for_loop each = {.tensors = {each_row.tensors[0]}, .scalars = {index_of(b, -1)}};
  for_begin(b, &each, k);
  each.scalars[0] = next_greatest(b, rows, each_row.index, each.scalars[0]);
  each.tensors[0] =
      write_element(b, each.tensors[0], DIMS(each_row.index, each.index), each.scalars[0]);
  for_end(b, &each);
  each_row.tensors[0] = each.tensors[0];
  for_end(b, &each_row);
  tensor *places = build_reshape(b, each_row.tensors[0], dims_with(x->shape, last, k));
  op->out[1] = build_convert(b, places, output_dtype(op, 1));
  return build_gather(b, x, places, last, last);
}

const lowering_rule search_rules[] = {
    RULE("DynamicPartition", lower_dynamic_partition, "*"),
    RULE("ListDiff", lower_list_diff, "1"),
    RULE("TopKV2", lower_top_k, "+*"),
    RULE("Unique", lower_unique, "1"),
    RULE("UniqueWithCounts", lower_unique, "1"),
    RULE("Where", lower_where, "*"),
    {0},
};
