/* Ops that take tensors apart, join them and pad them. */
#include "lowering/function.h"

static tensor *lower_slice(builder *b, const operation *op) {
  dims extents = op->in[0]->shape;
  slice part = {.strides = dims_filled(b, extents.rank, 1)};
  if (!read_dims(b, op->in[1], &part.offsets) || !read_dims(b, op->in[2], &part.sizes)) return NULL;
  if (part.offsets.rank != extents.rank || part.sizes.rank != extents.rank)
    return refuse(b, "it needs an offset and a size for each dimension");
  for (size_t i = 0; i < extents.rank; i++) {
    scalar rest = subtract(b, extents.at[i], part.offsets.at[i]);
    scalar size = part.sizes.at[i] =
        choose(b, equals(b, part.sizes.at[i], -1), rest, part.sizes.at[i]);
    require(b,
            both(b, is_not_negative(b, part.offsets.at[i]),
                 both(b, is_not_negative(b, size), at_most(b, size, rest))),
            "the slice is out of range");
  }
  return build_slice(b, op->in[0], part);
}

static scalar from_start(builder *b, scalar index, scalar size) {
  return choose(b, is_negative(b, index), add(b, index, size), index);
}

/* Appends begin:end:stride as Python takes it. A NULL bound is left open. */
static void add_range(builder *b, slice *part, scalar size, scalar begin, scalar end,
                      scalar stride) {
  scalar zero = index_of(b, 0), backwards = is_negative(b, stride);
  require(b, not_equal(b, stride, zero), "a stride is zero");
  scalar low = choose(b, backwards, index_of(b, -1), zero), high = add(b, size, low);
  begin = begin ? clamp(b, from_start(b, begin, size), low, high) : choose(b, backwards, high, low);
  end = end ? clamp(b, from_start(b, end, size), low, high) : choose(b, backwards, low, high);
  scalar distance =
      maximum(b, choose(b, backwards, subtract(b, begin, end), subtract(b, end, begin)), zero);
  scalar count = divide_up(b, distance, choose(b, backwards, subtract(b, zero, stride), stride));
  part->offsets = dims_append(b, part->offsets, begin);
  part->sizes = dims_append(b, part->sizes, count);
  part->strides = dims_append(b, part->strides, stride);
}

static void add_index(builder *b, slice *part, scalar size, scalar index) {
  index = from_start(b, index, size);
  require(b, is_within(b, index, size), "an index is out of range");
  part->offsets = dims_append(b, part->offsets, index);
  part->sizes = dims_append(b, part->sizes, index_of(b, 1));
  part->strides = dims_append(b, part->strides, index_of(b, 1));
}

/* Reads inputs 1 to 3 and the masks. `result` is the shape with axes added and dropped. */
static bool read_strided_slice(builder *b, const operation *op, dims extents, slice *part,
                               dims *result) {
  dims begin, end, strides;
  if (!read_dims(b, op->in[1], &begin) || !read_dims(b, op->in[2], &end) ||
      !read_dims(b, op->in[3], &strides))
    return false;
  uint64_t all = (1U << begin.rank) - 1, ellipsis = (uint64_t)int_attr(op, "ellipsis_mask") & all;
  uint64_t new_axis = (uint64_t)int_attr(op, "new_axis_mask") & all & ~ellipsis;
  size_t named = (size_t)__builtin_popcountll(all & ~new_axis & ~ellipsis);
  if (end.rank != begin.rank || strides.rank != begin.rank || named > extents.rank ||
      (ellipsis & (ellipsis - 1)))
    refuse(b, "its indices do not fit a tensor of rank %zu", extents.rank);
  if (!ellipsis) ellipsis = all + 1;
  *part = (slice){0};
  *result = NO_DIMS;
  for (size_t i = 0; i <= begin.rank && !b->refusal; i++) {
    size_t axis = part->sizes.rank;
    if (ellipsis >> i & 1) {
      for (size_t k = axis; k < axis + extents.rank - named; k++)
        add_range(b, part, extents.at[k], NULL, NULL, index_of(b, 1));
    } else if (new_axis >> i & 1) {
      *result = dims_append(b, *result, index_of(b, 1));
    } else if (i < begin.rank && int_attr(op, "shrink_axis_mask") >> i & 1) {
      add_index(b, part, extents.at[axis], begin.at[i]);
      continue;
    } else if (i < begin.rank) {
      add_range(b, part, extents.at[axis], int_attr(op, "begin_mask") >> i & 1 ? NULL : begin.at[i],
                int_attr(op, "end_mask") >> i & 1 ? NULL : end.at[i], strides.at[i]);
    }
    *result = dims_join(b, *result, dims_from(part->sizes, axis));
  }
  return !b->refusal;
}

static tensor *lower_strided_slice(builder *b, const operation *op) {
  slice part;
  dims result;
  if (!read_strided_slice(b, op, op->in[0]->shape, &part, &result)) return NULL;
  if (!result.rank) return build_scalar(b, read_element(b, op->in[0], part.offsets));
  return build_reshape(b, build_slice(b, op->in[0], part), result);
}

/* StridedSliceGrad writes into zeros, whose shape is its first input. */
static tensor *lower_strided_update(builder *b, const operation *op) {
  tensor *into = op->in[0], *update = op->in[4];
  slice part;
  dims extents, result;
  if (op->rule->variant)
    into = read_shape(b, into, &extents) ? build_zeros(b, update->dtype, extents) : NULL;
  if (!into || !read_strided_slice(b, op, into->shape, &part, &result)) return NULL;
  if (!goes_forward(part.strides)) return lower_decomposed(op);
  (void)same_dims(b, broadcast_dims(b, result, update->shape), result);
  if (b->refusal) return NULL;
  update = build_reshape(b, build_broadcast(b, update, result), part.sizes);
  return part.sizes.rank ? build_insert_slice(b, update, into, part) : update;
}

/* Keras's slice_update. The offsets are moved so that the update fits. */
static tensor *lower_update_slice(builder *b, const operation *op) {
  dims extents = op->in[0]->shape;
  slice part = {.sizes = op->in[1]->shape, .strides = dims_filled(b, extents.rank, 1)};
  if (!read_dims(b, op->in[2], &part.offsets)) return NULL;
  if (part.offsets.rank != extents.rank || part.sizes.rank != extents.rank)
    return refuse(b, "it needs an offset and a size for each dimension");
  for (size_t i = 0; i < extents.rank; i++) {
    scalar room = subtract(b, extents.at[i], part.sizes.at[i]);
    require(b, is_not_negative(b, room), "the update is larger than the tensor");
    part.offsets.at[i] = clamp(b, part.offsets.at[i], index_of(b, 0), room);
  }
  return build_insert_slice(b, op->in[1], op->in[0], part);
}

static tensor *lower_concat(builder *b, const operation *op) {
  size_t count = op->input_count - 1, axis;
  return input_axis(b, op, count, op->in[0]->shape.rank, &axis)
             ? build_concat(b, op->in, count, axis)
             : NULL;
}

static tensor *lower_pack(builder *b, const operation *op) {
  tensor **items = BUILDER_ARRAY(b, tensor *, op->input_count);
  dims extents = op->in[0]->shape;
  size_t axis;
  if (!items || !attr_axis(b, op, "axis", extents.rank + 1, &axis)) return NULL;
  for (size_t i = 1; i < op->input_count; i++) extents = same_dims(b, extents, op->in[i]->shape);
  for (size_t i = 0; i < op->input_count; i++)
    items[i] = build_reshape(b, tensor_assume(b, op->in[i], extents),
                             dims_insert(b, extents, axis, index_of(b, 1)));
  return b->refusal ? NULL : build_concat(b, items, op->input_count, axis);
}

static tensor *lower_unpack(builder *b, const operation *op) {
  tensor *x = op->in[0];
  size_t axis, count = op->node->output_count;
  if (!attr_axis(b, op, "axis", x->shape.rank, &axis)) return NULL;
  (void)same_size(b, x->shape.at[axis], index_of(b, (int64_t)count));
  for (size_t i = 0; i < count; i++) op->out[i] = build_item(b, x, axis, index_of(b, (int64_t)i));
  return op->out[0];
}

static tensor *lower_split(builder *b, const operation *op) {
  tensor *x = op->in[1];
  size_t axis, count = op->node->output_count;
  if (!count || !input_axis(b, op, 0, x->shape.rank, &axis)) return NULL;
  scalar parts = index_of(b, (int64_t)count), size = divide(b, x->shape.at[axis], parts);
  require(b, equals(b, modulo(b, x->shape.at[axis], parts), 0), "the size does not split evenly");
  for (size_t i = 0; i < count; i++)
    op->out[i] =
        build_slice(b, x, slice_along(b, x->shape, axis, times(b, size, (int64_t)i), size));
  return op->out[0];
}

static tensor *lower_split_v(builder *b, const operation *op) {
  tensor *x = op->in[0];
  size_t axis, count = op->node->output_count;
  scalar *sizes = BUILDER_ARRAY(b, scalar, count), offset = index_of(b, 0);
  if (!sizes || !input_axis(b, op, 2, x->shape.rank, &axis)) return NULL;
  (void)same_size(b, op->in[1]->shape.at[0], index_of(b, (int64_t)count));
  scalar rest = x->shape.at[axis];
  for (size_t i = 0; i < count; i++) {
    sizes[i] = read_index(b, op->in[1], DIMS(index_of(b, (int64_t)i)));
    rest = subtract(b, rest, maximum(b, sizes[i], index_of(b, 0)));
  }
  for (size_t i = 0; i < count; i++) {
    scalar size = choose(b, equals(b, sizes[i], -1), rest, sizes[i]), end = add(b, offset, size);
    require(
        b,
        both(b, is_not_negative(b, size),
             i + 1 < count ? at_most(b, end, x->shape.at[axis]) : equal(b, end, x->shape.at[axis])),
        "the sizes do not add up");
    op->out[i] = build_slice(b, x, slice_along(b, x->shape, axis, offset, size));
    offset = end;
  }
  return op->out[0];
}

static tensor *lower_reverse(builder *b, const operation *op) {
  dims extents = op->in[0]->shape;
  slice part = {0};
  uint32_t axes;
  if (!read_axes(b, op->in[1], extents.rank, &axes)) return NULL;
  for (size_t i = 0; i < extents.rank; i++)
    add_range(b, &part, extents.at[i], NULL, NULL, index_of(b, axes >> i & 1 ? -1 : 1));
  part.sizes = extents;
  return build_slice(b, op->in[0], part);
}

static bool read_paddings(builder *b, const operation *op, dims *before, dims *after) {
  size_t rank = op->in[0]->shape.rank;
  (void)same_dims(b, op->in[1]->shape, DIMS(index_of(b, (int64_t)rank), index_of(b, 2)));
  before->rank = after->rank = rank;
  for (size_t i = 0; i < 2 * rank && !b->refusal; i++) {
    scalar amount =
        read_index(b, op->in[1], DIMS(index_of(b, (int64_t)i / 2), index_of(b, (int64_t)i % 2)));
    require(b, is_not_negative(b, amount), "a padding is negative");
    (i % 2 ? after : before)->at[i / 2] = amount;
  }
  return !b->refusal;
}

static tensor *lower_pad(builder *b, const operation *op) {
  dims before, after;
  if (!read_paddings(b, op, &before, &after)) return NULL;
  return build_pad(b, op->in[0], before, after, read_only_element(b, op->in[2]));
}

static tensor *lower_mirror_pad(builder *b, const operation *op) {
  tensor *x = op->in[0];
  dims before, after, extents = x->shape;
  int skipped = attr_is(op, "mode", "REFLECT"); /* Whether the border itself is not repeated. */
  if (!read_paddings(b, op, &before, &after)) return NULL;
  for (size_t i = 0; i < extents.rank; i++) {
    scalar widest = maximum(b, before.at[i], after.at[i]);
    require(b,
            either(b, equals(b, widest, 0), at_most(b, widest, plus(b, extents.at[i], -skipped))),
            "a padding is wider than the tensor");
    extents.at[i] = add(b, extents.at[i], add(b, before.at[i], after.at[i]));
  }
  loop each = loop_over(b, x->dtype, extents);
  while (loop_next(&each)) {
    dims source = each.position;
    for (size_t i = 0; i < extents.rank; i++) {
      if (extents.at[i] == x->shape.at[i]) continue;
      scalar at = subtract(b, source.at[i], before.at[i]);
      at = maximum(b, at, subtract(b, index_of(b, skipped - 1), at));
      source.at[i] =
          minimum(b, at, subtract(b, plus(b, times(b, x->shape.at[i], 2), -1 - skipped), at));
    }
    each.value = read_element(b, x, source);
  }
  return each.result;
}

tensor *build_resize_axis(builder *b, tensor *x, size_t axis, scalar size) {
  if (x->shape.at[axis] == size) return x;
  scalar kept = minimum(b, x->shape.at[axis], size);
  slice part = slice_along(b, x->shape, axis, index_of(b, 0), kept);
  x = build_slice(b, x, part);
  if (kept == size) return x;
  return build_insert_slice(b, x, build_zeros(b, x->dtype, dims_with(x->shape, axis, size)), part);
}

const lowering_rule slice_rules[] = {
    RULE("ConcatV2", lower_concat, "*"),
    RULE("MirrorPad", lower_mirror_pad, "*2"),
    RULE("Pack", lower_pack, "*"),
    RULE("PadV2", lower_pad, "*2*"),
    RULE("ReverseV2", lower_reverse, "*"),
    RULE("Slice", lower_slice, "*1"),
    RULE("Split", lower_split, "*"),
    RULE("SplitV", lower_split_v, "*1*"),
    RULE("StridedSlice", lower_strided_slice, "*1"),
    VARIANT("StridedSliceGrad", lower_strided_update, "1111*", true),
    RULE("TensorStridedSliceUpdate", lower_strided_update, "*111*"),
    RULE("Unpack", lower_unpack, "+"),
    RULE("XlaDynamicUpdateSlice", lower_update_slice, "++1"),
    {0},
};
