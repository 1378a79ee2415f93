#include "transforms/fold/kernel.h"

bool kernel_axis(const kernel_call *call, size_t index, uint32_t rank, int64_t *out) {
  if (call->inputs[index].shape.rank != 0) return false;
  *out = kernel_integer(call, index, 0);
  return normalize_axis(out, rank);
}

bool kernel_axes(const kernel_call *call, size_t index, uint32_t rank, bool *listed) {
  for (uint64_t i = 0; i < kernel_input(call, index)->view.count; i++) {
    int64_t axis = kernel_integer(call, index, i);
    if (!normalize_axis(&axis, rank) || listed[axis]) return false;
    listed[axis] = true;
  }
  return call->inputs[index].shape.rank <= 1;
}

static void *allocate(kernel_call *call, size_t count, size_t item_size) {
  void *room = arena_alloc(call->memory, count, item_size);
  call->exhausted |= !room;
  return room;
}

/* An output with a type and a shape, and no elements yet. */
static tensor_builder *describe_output(kernel_call *call, size_t index) {
  fold_operand *output = &call->outputs[index];
  uint64_t count = 0;
  const dtype_info *type = dtype_describe(output->dtype);
  if (!type || !type->size || !shape_is_evaluable(output->shape, &count)) return NULL;
  tensor_builder *made = allocate(call, 1, sizeof *made);
  if (!made) return NULL;
  made->tensor.view = (tensor_view){.dtype = output->dtype, .shape = output->shape, .count = count};
  made->element_size = type->size;
  output->value = &made->tensor;
  return made;
}

tensor_builder *start_output(kernel_call *call, size_t index, bool is_splat) {
  tensor_builder *made = describe_output(call, index);
  if (!made) return NULL;
  tensor_view *view = &made->tensor.view;
  view->stored = is_splat ? view->count > 0 : view->count;
  if (view->stored > call->room / made->element_size) return NULL;
  call->room -= view->stored * made->element_size;
  view->bytes = made->bytes = allocate(call, view->stored, made->element_size);
  if (call->is_partial)
    made->tensor.unknown = made->unknown = allocate(call, view->stored, sizeof(bool));
  return call->exhausted ? NULL : made;
}

tensor_builder *start_vector(kernel_call *call, size_t index, uint64_t length) {
  int64_t *size = allocate(call, 1, sizeof *size);
  if (!size) return NULL;
  *size = (int64_t)length;
  call->outputs[index].shape = (shape){.ranked = true, .rank = 1, .dims = size};
  return start_output(call, index, false);
}

bool share_elements(kernel_call *call, size_t index, const partial_tensor *source) {
  tensor_builder *made = describe_output(call, index);
  if (!made || made->tensor.view.dtype != source->view.dtype) return false;
  tensor_view *view = &made->tensor.view;
  view->stored = source->view.stored < view->count ? source->view.stored : view->count;
  view->bytes = source->view.bytes;
  made->tensor.unknown = source->unknown;
  return view->stored > 0 || view->count == 0;
}

void copy_element(tensor_builder *to, uint64_t index, const partial_tensor *from, uint64_t source) {
  if (from->view.dtype != to->tensor.view.dtype) return; /* Only in an invalid graph. */
  if (source >= from->view.stored) source = from->view.stored - 1;
  size_t size = to->element_size;
  memcpy(to->bytes + index * size, from->view.bytes + source * size, size);
  if (to->unknown) to->unknown[index] = !element_is_known(from, source);
}

strided_walk walk_whole(shape of) {
  strided_walk walk = {.rank = of.rank};
  int64_t stride = 1;
  for (uint32_t axis = of.rank; axis-- > 0; stride *= of.dims[axis]) {
    walk.sizes[axis] = of.dims[axis];
    walk.strides[axis] = stride;
  }
  return walk;
}

bool walk_broadcast(shape from, shape to, strided_walk *out) {
  if (from.rank > to.rank) return false;
  strided_walk source = walk_whole(from);
  *out = walk_whole(to);
  for (uint32_t axis = 0, added = to.rank - from.rank; axis < to.rank; axis++) {
    int64_t size = axis < added ? 1 : from.dims[axis - added];
    if (size != 1 && size != to.dims[axis]) return false;
    out->strides[axis] = size == 1 ? 0 : source.strides[axis - added];
  }
  return true;
}

bool read_walk(kernel_call *call, size_t index, const partial_tensor *source, strided_walk walk) {
  if (source->view.stored == 1) return share_elements(call, index, source);
  tensor_builder *out = start_output(call, index, false);
  if (!out || (out->tensor.view.count > 0 && source->view.count == 0)) return false;
  for (uint64_t i = 0; i < out->tensor.view.count; i++, walk_step(&walk))
    copy_element(out, i, source, (uint64_t)walk.offset);
  return true;
}

uint64_t size_product(shape of, int64_t first, int64_t end) {
  uint64_t product = 1;
  for (int64_t axis = first; axis < end; axis++) product *= (uint64_t)of.dims[axis];
  return product;
}

bool shape_is_evaluable(shape of, uint64_t *count) {
  int64_t extent = 1; /* Strides must not overflow beside a size of zero either. */
  for (uint32_t axis = 0; axis < of.rank; axis++)
    if (of.dims[axis] < 0 ||
        __builtin_mul_overflow(extent, of.dims[axis] ? of.dims[axis] : 1, &extent))
      return false;
  return of.rank <= FOLD_RANK_LIMIT && extent < INT64_MAX / 32 && shape_element_count(of, count);
}
