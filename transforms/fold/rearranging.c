/* Kernels that hand on, repeat, reorder or join elements. */
#include "transforms/fold/kernel.h"

bool run_forward(kernel_call *call) {
  for (size_t i = 0; i < call->node->output_count; i++) {
    call->outputs[i].shape = call->inputs->shape;
    if (!share_elements(call, i, kernel_input(call, 0))) return false;
  }
  return true;
}

bool run_forward_each(kernel_call *call) {
  for (size_t i = 0; i < call->node->output_count && i < call->node->inputs.count; i++)
    if (call->inputs[i].value && !share_elements(call, i, kernel_input(call, i))) return false;
  return true;
}

/* Whether an input is a vector of sizes, of which none is less than `least`. */
static bool holds_sizes(const kernel_call *call, size_t index, int64_t least) {
  const partial_tensor *sizes = kernel_input(call, index);
  for (uint64_t i = 0; i < sizes->view.stored; i++)
    if (element_is_known(sizes, i) && kernel_integer(call, index, i) < least) return false;
  return sizes->view.shape.rank == 1;
}

/* The variant is Reshape. ExpandDims has an axis as input 1. */
bool run_reshape(kernel_call *call) {
  const partial_tensor *source = kernel_input(call, 0);
  if (call->op->variant ? !holds_sizes(call, 1, -1)
                        : call->node->inputs.count > 1 && kernel_input(call, 1)->view.count != 1)
    return false;
  return share_elements(call, 0, source) && call->outputs->value->view.count == source->view.count;
}

bool run_fill(kernel_call *call) {
  return call->inputs[1].shape.rank == 0 && share_elements(call, 0, kernel_input(call, 1));
}

/* ZerosLike, and as the variant OnesLike. */
bool run_fill_like(kernel_call *call) {
  tensor_builder *out = start_output(call, 0, true);
  if (out && out->tensor.view.stored) put_number(out, 0, number_of(call->op->variant));
  return out != NULL;
}

bool run_broadcast_to(kernel_call *call) {
  uint64_t count = 0;
  strided_walk walk;
  return holds_sizes(call, 1, 0) && shape_is_evaluable(call->outputs->shape, &count) &&
         walk_broadcast(call->inputs->shape, call->outputs->shape, &walk) &&
         read_walk(call, 0, kernel_input(call, 0), walk);
}

/* Where along an axis of input 0 an element comes from that has this place in the output. */
typedef int64_t axis_map(const kernel_call *call, uint32_t axis, int64_t position);

static bool read_by_axes(kernel_call *call, axis_map *source_position) {
  const partial_tensor *source = kernel_input(call, 0);
  if (source->view.stored == 1) return share_elements(call, 0, source);
  tensor_builder *out = start_output(call, 0, false);
  if (!out) return false;
  strided_walk from = walk_whole(source->view.shape), to = walk_whole(call->outputs->shape);
  for (uint64_t i = 0; i < out->tensor.view.count; i++, walk_step(&to)) {
    int64_t offset = 0;
    for (uint32_t axis = 0; axis < from.rank; axis++)
      offset += source_position(call, axis, to.position[axis]) * from.strides[axis];
    copy_element(out, i, source, (uint64_t)offset);
  }
  return true;
}

static int64_t tiled_position(const kernel_call *call, uint32_t axis, int64_t position) {
  return position % call->inputs->shape.dims[axis];
}

bool run_tile(kernel_call *call) {
  return holds_sizes(call, 1, 0) && read_by_axes(call, tiled_position);
}

bool run_transpose(kernel_call *call) {
  const tensor_view *order = &kernel_input(call, 1)->view;
  strided_walk from = walk_whole(call->inputs->shape), walk = from;
  bool listed[FOLD_RANK_LIMIT] = {0};
  if (order->shape.rank != 1 || order->count != from.rank ||
      !kernel_axes(call, 1, from.rank, listed))
    return false;
  for (uint32_t i = 0; i < from.rank; i++) {
    int64_t axis = tensor_integer(order, i);
    if (axis < 0) return false;
    walk.sizes[i] = from.sizes[axis];
    walk.strides[i] = from.strides[axis];
  }
  return read_walk(call, 0, kernel_input(call, 0), walk);
}

bool run_reverse(kernel_call *call) {
  strided_walk walk = walk_whole(call->inputs->shape);
  bool listed[FOLD_RANK_LIMIT] = {0};
  if (call->inputs[1].shape.rank != 1 || !kernel_axes(call, 1, walk.rank, listed)) return false;
  for (uint32_t axis = 0; axis < walk.rank; axis++) {
    if (!listed[axis]) continue;
    walk.offset += (walk.sizes[axis] - 1) * walk.strides[axis];
    walk.strides[axis] = -walk.strides[axis];
  }
  return read_walk(call, 0, kernel_input(call, 0), walk);
}

/* Joins inputs along an axis of the output: each of its rows has a row of each input in turn. */
static bool interleave(kernel_call *call, size_t first, size_t end, int64_t axis) {
  tensor_builder *out = start_output(call, 0, false);
  if (!out || out->tensor.view.count == 0) return out != NULL;
  uint64_t rows = size_product(call->outputs->shape, 0, axis);
  uint64_t row_length = out->tensor.view.count / rows, column = 0;
  for (size_t i = first; i < end; i++) {
    const partial_tensor *part = kernel_input(call, i);
    uint64_t width = part->view.count / rows;
    for (uint64_t k = 0; k < part->view.count; k++)
      copy_element(out, k / width * row_length + column + k % width, part, k);
    column += width;
  }
  return true;
}

bool run_pack(kernel_call *call) {
  int64_t axis = attr_as_int(node_attr(call->node, "axis"), 0);
  return normalize_axis(&axis, call->outputs->shape.rank) &&
         interleave(call, 0, call->node->inputs.count, axis);
}

/* The variant is Concat, whose axis comes first. */
bool run_concat(kernel_call *call) {
  size_t first = call->op->variant, count = call->node->inputs.count - 1;
  int64_t axis = 0;
  return kernel_axis(call, first ? 0 : count, call->outputs->shape.rank, &axis) &&
         interleave(call, first, first + count, axis);
}

static bool holds_paddings(const kernel_call *call) {
  shape of = call->inputs[1].shape;
  return of.rank == 2 && of.dims[0] == call->inputs->shape.rank && of.dims[1] == 2;
}

/* PadV2 has the padding value as input 2. */
bool run_pad(kernel_call *call) {
  const partial_tensor *source = kernel_input(call, 0);
  bool has_value = call->node->inputs.count > 2;
  if (!holds_paddings(call) || (has_value && call->inputs[2].shape.rank != 0)) return false;
  tensor_builder *out = start_output(call, 0, false);
  if (!out) return false;
  for (uint64_t i = 0; has_value && i < out->tensor.view.count; i++)
    copy_element(out, i, kernel_input(call, 2), 0);
  strided_walk walk = walk_whole(call->outputs->shape);
  for (uint32_t axis = 0; axis < walk.rank; axis++) {
    walk.offset += kernel_integer(call, 1, UINT64_C(2) * axis) * walk.strides[axis];
    walk.sizes[axis] = source->view.shape.dims[axis];
  }
  for (uint64_t i = 0; i < source->view.count; i++, walk_step(&walk))
    copy_element(out, (uint64_t)walk.offset, source, i);
  return true;
}

/* SYMMETRIC repeats the element at the border, and REFLECT does not. */
static bool skips_border(const kernel_call *call) {
  return span_is(attr_as_string(node_attr(call->node, "mode")), "REFLECT");
}

static int64_t mirrored_position(const kernel_call *call, uint32_t axis, int64_t position) {
  int64_t size = call->inputs->shape.dims[axis];
  position -= kernel_integer(call, 1, UINT64_C(2) * axis);
  if (position < 0) return -position - 1 + skips_border(call);
  return position < size ? position : 2 * size - 1 - position - skips_border(call);
}

bool run_mirror_pad(kernel_call *call) {
  if (!holds_paddings(call)) return false;
  for (uint64_t i = 0; i < kernel_input(call, 1)->view.count; i++)
    if (kernel_integer(call, 1, i) > call->inputs->shape.dims[i / 2] - skips_border(call))
      return false;
  return read_by_axes(call, mirrored_position);
}
