/* Kernels that take parts of a tensor, or pick its elements by index. */
#include "transforms/fold/kernel.h"

static bool is_vector_of(const kernel_call *call, size_t index, uint64_t length) {
  return call->inputs[index].shape.rank == 1 && kernel_input(call, index)->view.count == length;
}

bool run_slice(kernel_call *call) {
  strided_walk walk = walk_whole(call->inputs->shape);
  if (!is_vector_of(call, 1, walk.rank) || !is_vector_of(call, 2, walk.rank)) return false;
  for (uint32_t axis = 0; axis < walk.rank; axis++) {
    int64_t begin = kernel_integer(call, 1, axis), size = call->outputs->shape.dims[axis];
    if (begin < 0 || size < 0 || size > walk.sizes[axis] - begin) return false;
    walk.offset += begin * walk.strides[axis];
    walk.sizes[axis] = size;
  }
  return read_walk(call, 0, kernel_input(call, 0), walk);
}

static bool has_mask(const kernel_call *call, const char *mask, uint64_t entry) {
  return entry < 64 && (uint64_t)attr_as_int(node_attr(call->node, mask), 0) >> entry & 1;
}

/* Inference has worked out how many elements each entry takes, so only their starts are left. */
bool run_strided_slice(kernel_call *call) {
  strided_walk walk = walk_whole(call->inputs->shape);
  shape result = call->outputs->shape;
  uint64_t entries = kernel_input(call, 3)->view.count, count = 0;
  if (!is_vector_of(call, 1, entries) || !is_vector_of(call, 2, entries) ||
      !is_vector_of(call, 3, entries) || !shape_is_evaluable(result, &count) ||
      __builtin_popcountll((uint64_t)attr_as_int(node_attr(call->node, "ellipsis_mask"), 0)) > 1)
    return false;
  uint32_t spanned = walk.rank, axis = 0, result_axis = 0;
  for (uint64_t entry = 0; entry < entries; entry++)
    spanned -= !has_mask(call, "ellipsis_mask", entry) && !has_mask(call, "new_axis_mask", entry);
  for (uint64_t entry = 0; entry < entries; entry++) {
    bool is_ellipsis = has_mask(call, "ellipsis_mask", entry);
    if (is_ellipsis || has_mask(call, "new_axis_mask", entry)) {
      axis += is_ellipsis ? spanned : 0;
      result_axis += is_ellipsis ? spanned : 1;
      continue;
    }
    bool shrinks = has_mask(call, "shrink_axis_mask", entry);
    int64_t start = kernel_integer(call, 1, entry), step = kernel_integer(call, 3, entry);
    int64_t last = walk.sizes[axis] - 1;
    if (shrinks && step <= 0) return false;
    if (start < 0) start += last + 1;
    if (!shrinks && has_mask(call, "begin_mask", entry)) start = step > 0 ? 0 : last;
    walk.offset += (start < 0 ? 0 : start > last ? last : start) * walk.strides[axis];
    walk.sizes[axis] = shrinks ? 1 : result.dims[result_axis++];
    if (walk.sizes[axis] > 1) walk.strides[axis] *= step;
    axis++;
  }
  return read_walk(call, 0, kernel_input(call, 0), walk);
}

/* Each output takes the next part along an axis, of the size that it has there, or else of 1. */
static bool cut_along(kernel_call *call, const partial_tensor *source, int64_t axis) {
  strided_walk walk = walk_whole(source->view.shape);
  for (size_t i = 0; i < call->node->output_count; i++) {
    shape part = call->outputs[i].shape;
    walk.sizes[axis] = part.rank == walk.rank ? part.dims[axis] : 1;
    if (!read_walk(call, i, source, walk)) return false;
    walk.offset += walk.sizes[axis] * walk.strides[axis];
  }
  return true;
}

bool run_unpack(kernel_call *call) {
  int64_t axis = attr_as_int(node_attr(call->node, "axis"), 0);
  return normalize_axis(&axis, call->inputs->shape.rank) &&
         cut_along(call, kernel_input(call, 0), axis);
}

/* SplitV, and as the variant Split. */
bool run_split(kernel_call *call) {
  bool is_even = call->op->variant;
  const partial_tensor *source = kernel_input(call, is_even);
  int64_t axis = 0;
  return (is_even || is_vector_of(call, 1, call->node->output_count)) &&
         kernel_axis(call, is_even ? 0 : 2, source->view.shape.rank, &axis) &&
         cut_along(call, source, axis);
}

static void copy_run(tensor_builder *to, uint64_t to_row, const partial_tensor *from,
                     uint64_t from_row, uint64_t length) {
  for (uint64_t i = 0; i < length; i++)
    copy_element(to, to_row * length + i, from, from_row * length + i);
}

/* Whether every element of an input is an index below `limit`. */
static bool holds_indices(const kernel_call *call, size_t index, uint64_t limit) {
  for (uint64_t i = 0; i < kernel_input(call, index)->view.stored; i++)
    if ((uint64_t)kernel_integer(call, index, i) >= limit) return false;
  return !kernel_input(call, index)->unknown;
}

/* Gather has no axis input. */
bool run_gather(kernel_call *call) {
  shape from = call->inputs[0].shape, indices = call->inputs[1].shape;
  int64_t axis = 0, batch_rank = attr_as_int(node_attr(call->node, "batch_dims"), 0);
  if (batch_rank < 0) batch_rank += indices.rank;
  if ((call->node->inputs.count > 2 && !kernel_axis(call, 2, from.rank, &axis)) || batch_rank < 0 ||
      batch_rank > axis || batch_rank > indices.rank ||
      !shape_equal((shape){true, (uint32_t)batch_rank, from.dims},
                   (shape){true, (uint32_t)batch_rank, indices.dims}) ||
      !holds_indices(call, 1, (uint64_t)from.dims[axis]))
    return false;
  tensor_builder *out = start_output(call, 0, false);
  uint64_t picks = size_product(indices, batch_rank, indices.rank);
  uint64_t blocks_in_batch = size_product(from, batch_rank, axis);
  uint64_t length = size_product(from, axis + 1, from.rank);
  for (uint64_t row = 0; out && row * length < out->tensor.view.count; row++) {
    uint64_t block = row / picks;
    int64_t picked = kernel_integer(call, 1, block / blocks_in_batch * picks + row % picks);
    copy_run(out, row, kernel_input(call, 0), block * (uint64_t)from.dims[axis] + (uint64_t)picked,
             length);
  }
  return out != NULL;
}

bool run_gather_nd(kernel_call *call) {
  shape from = call->inputs[0].shape, indices = call->inputs[1].shape;
  uint64_t depth = (uint64_t)indices.dims[indices.rank - 1];
  uint64_t length = size_product(from, (int64_t)depth, from.rank);
  tensor_builder *out = kernel_input(call, 0)->view.count ? start_output(call, 0, false) : NULL;
  for (uint64_t row = 0; out && row * length < out->tensor.view.count; row++) {
    uint64_t picked = 0;
    for (uint64_t axis = 0; axis < depth; axis++) {
      uint64_t index = (uint64_t)kernel_integer(call, 1, row * depth + axis);
      if (index >= (uint64_t)from.dims[axis]) return false;
      picked = picked * (uint64_t)from.dims[axis] + index;
    }
    copy_run(out, row, kernel_input(call, 0), picked, length);
  }
  return out != NULL && from.rank > 0;
}

/* Of single elements only, as in computations on shapes. */
bool run_dynamic_partition(kernel_call *call) {
  const partial_tensor *source = kernel_input(call, 0);
  uint64_t count = source->view.count, parts = call->node->output_count;
  if (!shape_equal(source->view.shape, call->inputs[1].shape) || !holds_indices(call, 1, parts) ||
      count > call->room / parts)
    return false;
  for (size_t part = 0; part < parts; part++) {
    uint64_t length = 0;
    for (uint64_t i = 0; i < count; i++) length += kernel_integer(call, 1, i) == (int64_t)part;
    tensor_builder *out = start_vector(call, part, length);
    if (!out) return false;
    for (uint64_t i = 0, next = 0; i < count; i++)
      if (kernel_integer(call, 1, i) == (int64_t)part) copy_element(out, next++, source, i);
  }
  return true;
}

/* The inputs are all the indices, and then all the data. A row that none fills is undefined. */
bool run_dynamic_stitch(kernel_call *call) {
  size_t parts = call->node->inputs.count / 2;
  call->is_partial = true;
  tensor_builder *out = start_output(call, 0, false);
  if (!out) return false;
  shape result = call->outputs->shape;
  uint64_t length = size_product(result, 1, result.rank);
  memset(out->unknown, true, out->tensor.view.count);
  for (size_t i = 0; i < parts; i++) {
    const partial_tensor *data = kernel_input(call, parts + i);
    uint64_t rows = kernel_input(call, i)->view.count;
    if (!holds_indices(call, i, (uint64_t)result.dims[0]) || data->view.count != rows * length)
      return false;
    for (uint64_t row = 0; row < rows; row++)
      copy_run(out, (uint64_t)kernel_integer(call, i, row), data, row, length);
  }
  return true;
}
