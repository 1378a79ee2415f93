/* Ops whose inputs say which elements to read. */
#include "lowering/ops/rule.h"

scalar checked_index(builder *b, tensor *indices, dims position, scalar size) {
  scalar index = read_index(b, indices, position);
  build_assert(b, is_within(b, index, size), "an index is out of range");
  return index;
}

tensor *build_gather(builder *b, tensor *x, tensor *indices, size_t axis, size_t batch_rank) {
  dims own = dims_from(indices->shape, batch_rank);
  indices = tensor_assume(b, indices, dims_join(b, dims_range(x->shape, 0, batch_rank), own));
  dims extents =
      dims_join(b, dims_join(b, dims_range(x->shape, 0, axis), own), dims_from(x->shape, axis + 1));
  loop each = loop_over(b, x->dtype, extents);
  while (loop_next(&each)) {
    dims at = each.position;
    dims place = dims_join(b, dims_range(at, 0, batch_rank), dims_range(at, axis, axis + own.rank));
    dims source = dims_append(b, dims_range(at, 0, axis),
                              checked_index(b, indices, place, x->shape.at[axis]));
    each.value = read_element(b, x, dims_join(b, source, dims_from(at, axis + own.rank)));
  }
  return each.result;
}

static tensor *lower_gather(builder *b, const operation *op) {
  int64_t batch_rank = int_attr(op, "batch_dims"), index_rank = (int64_t)op->in[1]->shape.rank;
  size_t axis;
  if (!input_axis(b, op, 2, op->in[0]->shape.rank, &axis)) return NULL;
  if (batch_rank < 0) batch_rank += index_rank;
  if (batch_rank < 0 || batch_rank > index_rank || batch_rank > (int64_t)axis)
    return refuse(b, "its batch_dims is out of range");
  return build_gather(b, op->in[0], op->in[1], axis, (size_t)batch_rank);
}

static tensor *lower_gather_nd(builder *b, const operation *op) {
  tensor *x = op->in[0], *indices = op->in[1];
  size_t outer = indices->shape.rank - 1, depth;
  if (!read_index_depth(b, op, indices, &depth)) return NULL;
  loop each = loop_over(
      b, x->dtype, dims_join(b, dims_range(indices->shape, 0, outer), dims_from(x->shape, depth)));
  while (loop_next(&each)) {
    dims source = NO_DIMS;
    for (size_t i = 0; i < depth; i++) {
      dims place = dims_append(b, dims_range(each.position, 0, outer), index_of(b, (int64_t)i));
      source = dims_append(b, source, checked_index(b, indices, place, x->shape.at[i]));
    }
    each.value = read_element(b, x, dims_join(b, source, dims_from(each.position, outer)));
  }
  return each.result;
}

static tensor *lower_reverse_sequence(builder *b, const operation *op) {
  tensor *x = op->in[0];
  size_t time, batch;
  if (!attr_axis(b, op, "seq_dim", x->shape.rank, &time) ||
      !attr_axis(b, op, "batch_dim", x->shape.rank, &batch))
    return NULL;
  tensor *lengths = tensor_assume(b, op->in[1], DIMS(x->shape.at[batch]));
  loop each = loop_over(b, x->dtype, x->shape);
  while (loop_next(&each)) {
    scalar at = each.position.at[time];
    scalar length =
        checked_index(b, lengths, DIMS(each.position.at[batch]), plus(b, x->shape.at[time], 1));
    at = choose(b, less(b, at, length), subtract(b, plus(b, length, -1), at), at);
    each.value = read_element(b, x, dims_with(each.position, time, at));
  }
  return each.result;
}

static tensor *lower_roll(builder *b, const operation *op) {
  tensor *x = op->in[0];
  dims shifts, axes, total = dims_filled(b, x->shape.rank, 0);
  if (!read_dims(b, op->in[1], &shifts) || !read_dims(b, op->in[2], &axes)) return NULL;
  if (shifts.rank != axes.rank) return refuse(b, "it needs one shift for each axis");
  for (size_t i = 0, axis; i < axes.rank && to_axis(b, axes.at[i], total.rank, &axis); i++)
    total.at[axis] = add(b, total.at[axis], shifts.at[i]);
  loop each = loop_over(b, x->dtype, x->shape);
  while (loop_next(&each)) {
    dims source = each.position;
    for (size_t i = 0; i < source.rank; i++) {
      if (is_known(total.at[i], 0)) continue;
      scalar size = x->shape.at[i], at = subtract(b, source.at[i], modulo(b, total.at[i], size));
      source.at[i] = modulo(b, add(b, at, size), size);
    }
    each.value = read_element(b, x, source);
  }
  return each.result;
}

const lowering_rule gather_rules[] = {
    RULE("GatherNd", lower_gather_nd, "+"),
    RULE("GatherV2", lower_gather, "+*"),
    RULE("ReverseSequence", lower_reverse_sequence, "+1"),
    RULE("Roll", lower_roll, "+*"),
    {0},
};
