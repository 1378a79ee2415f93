/* Ops that pick elements by their values. The size of many results depends on those. */
#include "lowering/ops/rule.h"

/* The places in a vector of the elements that are not zero. */
static tensor *find_nonzero(builder *b, tensor *x) {
  int64_t length = dims_known_count(x->shape);
  if (length <= MAX_RANK &&
      has_known_integers(x)) { /* The number of axes in a list must be known. */
    dims known = NO_DIMS;
    for (int64_t i = 0; i < length; i++)
      if (read_element(b, x, DIMS(index_of(b, i)))->integer)
        known.at[known.rank++] = index_of(b, i);
    return build_from_dims(b, DT_INDEX, known);
  }
  tensor *places = build_empty(b, DT_INDEX, x->shape);
  scalar count = index_of(b, 0);
  for_loop each = {b, x->shape.at[0], .tensors = {&places}, .scalars = {&count}};
  while (for_next(&each)) {
    scalar value = read_element(b, x, DIMS(each.index));
    places = write_element(b, places, DIMS(count), each.index);
    count = add(b, count, convert(b, not_equal(b, value, like(b, value, 0)), DT_INDEX));
  }
  return build_head(b, places, 0, count);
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
      scalar id =
          part ? read_index(b, ids, each.position) : checked_index(b, ids, each.position, parts);
      each.value = equals(b, id, (double)part);
    }
    op->out[part] = build_gather(b, x, find_nonzero(b, each.result), 0, 0);
  }
  return op->out[0];
}

const lowering_rule search_rules[] = {
    RULE("DynamicPartition", lower_dynamic_partition, "*"),
    RULE("ListDiff", lower_list_diff, "1"),
    RULE("Where", lower_where, "*"),
    {0},
};
