/* Rules for ops that take parts of a tensor. */
#include <inttypes.h>

#include "transforms/shapes/rules.h"

void infer_slice_sizes(rule_context *c) {
  shape begin = input_as_shape(c, 1);
  shape sizes = input_as_shape(c, 2);
  shape from = input_of_rank(c, 0, size_merge(c, rank_of(begin), rank_of(sizes)));
  shape result;
  int64_t *dims = store_shape(c->store, rank_of(from), &result);
  for (uint32_t i = 0; i < result.rank; i++) {
    int64_t size = 0;
    bool takes_rest = input_item(c, 2, i, &size) && size == -1;
    dims[i] = takes_rest ? size_subtract(c, from.dims[i], dim(begin, i)) : dim(sizes, i);
  }
  set_output(c, 0, result);
}

void infer_slice(rule_context *c) {
  infer_slice_sizes(c);
  shape begin = input_as_shape(c, 1), sizes = c->outputs->type.shape;
  for (uint32_t i = 0; i < sizes.rank; i++)
    (void)size_subtract(c, dim(input(c, 0), i), size_add(dim(begin, i), sizes.dims[i]));
}

/* One entry of a strided slice, such as `1:`, `3`, `...` or `None` in Python. */
static bool has_mask(const rule_context *c, const char *mask, size_t entry) {
  return entry < 64 && ((uint64_t)int_attr(c, mask, 0) >> entry & 1);
}

/* Where entry `entry` of input `index` (begin or end) points along an axis, kept within it. */
static bool slice_bound(const rule_context *c, size_t index, size_t entry, int64_t size,
                        int64_t step, int64_t *out) {
  int64_t low = step > 0 ? 0 : -1;
  int64_t high = step > 0 ? size : size - 1;
  if (has_mask(c, index == 1 ? "begin_mask" : "end_mask", entry)) {
    *out = (index == 1) == (step > 0) ? low : high;
    return true;
  }
  if (!input_item(c, index, entry, out)) return false;
  if (*out < 0) *out += size;
  if (*out < low) *out = low;
  if (*out > high) *out = high;
  return true;
}

static int64_t sliced_size(const rule_context *c, size_t entry, int64_t size) {
  int64_t step = 0;
  int64_t start = 0;
  int64_t end = 0;
  if (size < 0 || size >= ITEM_LIMIT || !input_item(c, 3, entry, &step) || step == 0 ||
      !slice_bound(c, 1, entry, size, step, &start) ||
      !slice_bound(c, 2, entry, size, step, &end)) {
    return UNKNOWN_SIZE;
  }
  int64_t distance = step > 0 ? end - start : start - end;
  return distance <= 0 ? 0 : (distance - 1) / (step > 0 ? step : -step) + 1;
}

static void check_index(rule_context *c, size_t entry, int64_t size) {
  int64_t index = 0;
  if (size != UNKNOWN_SIZE && input_item(c, 1, entry, &index) && (index < -size || index >= size))
    contradict(c, "index %" PRId64 " is outside an axis of size %" PRId64, index, size);
}

static shape strided_slice_shape(rule_context *c, shape from) {
  int64_t entries = element_count(input(c, 3));
  if (!from.ranked || entries < 0 || entries > VALUE_LIMIT) return UNRANKED_SHAPE;
  int64_t spanned = from.rank; /* By the ellipsis, which is implied at the end. */
  for (size_t entry = 0; entry < (size_t)entries; entry++) {
    spanned -= !has_mask(c, "ellipsis_mask", entry) && !has_mask(c, "new_axis_mask", entry);
  }
  if (spanned < 0) {
    contradict(c, "the slice has more indices than input 0 has axes");
    return UNRANKED_SHAPE;
  }
  int64_t sizes[RANK_LIMIT + VALUE_LIMIT];
  size_t rank = 0;
  size_t axis = 0;
  for (size_t entry = 0; entry <= (size_t)entries; entry++) {
    if (entry == (size_t)entries || has_mask(c, "ellipsis_mask", entry)) {
      for (; spanned > 0; spanned--) sizes[rank++] = from.dims[axis++];
    } else if (has_mask(c, "new_axis_mask", entry)) {
      sizes[rank++] = 1;
    } else if (has_mask(c, "shrink_axis_mask", entry)) {
      check_index(c, entry, from.dims[axis++]);
    } else {
      sizes[rank++] = sliced_size(c, entry, from.dims[axis++]);
    }
  }
  return shape_of_sizes(c, sizes, rank);
}

void infer_strided_slice(rule_context *c) {
  hold_like_inputs(c, 0, 1);
  set_output(c, 0, strided_slice_shape(c, input(c, 0)));
}

void infer_unpack(rule_context *c) {
  shape from = input(c, 0);
  int64_t axis = int_attr(c, "axis", 0);
  if (!resolve_axis(c, rank_of(from), &axis)) return;
  (void)size_merge(c, from.dims[axis], (int64_t)c->node->output_count);
  set_outputs(c, shape_splice(c, from, axis, 1, SCALAR_SHAPE));
}

void infer_split(rule_context *c) {
  shape from = input(c, 1);
  int64_t axis = 0;
  if (input_as_axis(c, 0, from, &axis)) {
    int64_t size = size_divide(c, from.dims[axis], (int64_t)c->node->output_count);
    set_outputs(c, with_dim(c, from, axis, size));
  } else {
    set_outputs(c, shape_of_rank(c, rank_of(from)));
  }
}

void infer_split_sizes(rule_context *c) {
  shape from = input(c, 0);
  int64_t axis = 0;
  if (!input_as_axis(c, 2, from, &axis)) {
    set_outputs(c, shape_of_rank(c, rank_of(from)));
    return;
  }
  int64_t total = 0;
  size_t rest = SIZE_MAX; /* The output that takes what the others leave. */
  for (size_t i = 0; i < c->node->output_count; i++) {
    int64_t size = UNKNOWN_SIZE;
    if (input_item(c, 1, i, &size) && size == -1) {
      rest = i;
    } else {
      total = size_add(total, size);
    }
    set_output(c, i, with_dim(c, from, axis, size));
  }
  if (rest == SIZE_MAX) {
    (void)size_merge(c, from.dims[axis], total);
  } else {
    set_output(c, rest, with_dim(c, from, axis, size_subtract(c, from.dims[axis], total)));
  }
}

/* For Gather, which has no axis input, and GatherV2. */
void infer_gather(rule_context *c) {
  shape from = input_of_least_rank(c, 0, 1);
  shape picks = dims_from(input(c, 1), int_attr(c, "batch_dims", 0));
  int64_t axis = 0;
  if (c->node->inputs.count < 3 || input_as_axis(c, 2, from, &axis)) {
    set_output(c, 0, shape_splice(c, from, axis, 1, picks));
  } else if (from.ranked && picks.ranked) {
    set_output(c, 0, shape_of_rank(c, (int64_t)from.rank - 1 + picks.rank));
  }
}

void infer_gather_nd(rule_context *c) {
  shape from = input_fact(c, 0).type.dtype == DT(RESOURCE) ? input_subshape(c, 0, 0) : input(c, 0);
  shape indices = input_of_least_rank(c, 1, 1);
  int64_t depth = dim(indices, -1);
  if (!from.ranked || depth == UNKNOWN_SIZE) return;
  if (depth > from.rank) contradict(c, "the indices name more axes than input 0 has");
  set_output(c, 0, shape_concat(c, dims_before(indices, -1), dims_from(from, depth)));
}

/* Input 1 holds the axis along which slices are told apart, or is empty for a vector. */
void infer_unique_slices(rule_context *c) {
  shape from = input(c, 0);
  shape kept = shape_of_rank(c, rank_of(from));
  int64_t axis;
  set_outputs(c, shape_of_rank(c, 1));
  if (input_as_axis(c, 1, from, &axis)) {
    kept = with_dim(c, from, axis, UNKNOWN_SIZE);
    set_output(c, 1, SHAPE(c, dim(from, axis)));
  }
  set_output(c, 0, kept);
}
