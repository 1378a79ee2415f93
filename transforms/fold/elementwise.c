/* Kernels that compute each element by itself. */
#include "transforms/fold/kernel.h"

/* Starts output 0, and a walk over each input that is broadcast to it. */
static tensor_builder *start_broadcast(kernel_call *call, const fold_operand *inputs,
                                       strided_walk *walks) {
  bool is_splat = true;
  for (size_t i = 0; i < call->node->inputs.count; i++)
    is_splat &= kernel_input(call, i)->view.stored == 1;
  tensor_builder *out = start_output(call, 0, is_splat);
  for (size_t i = 0; out && i < call->node->inputs.count; i++)
    if (!walk_broadcast(inputs[i].shape, call->outputs->shape, &walks[i])) return NULL;
  return out;
}

bool run_elementwise(kernel_call *call) {
  size_t last = call->node->inputs.count - 1;
  const partial_tensor *a = kernel_input(call, 0), *b = kernel_input(call, last);
  const dtype_info *type = dtype_describe(a->view.dtype);
  strided_walk walks[2];
  tensor_builder *out = start_broadcast(call, call->inputs, walks);
  if (!out || a->view.dtype != b->view.dtype) return false;
  for (uint64_t i = 0; i < out->tensor.view.stored; i++) {
    uint64_t x = (uint64_t)walks[0].offset, y = (uint64_t)walks[last].offset;
    walk_step(&walks[0]);
    if (last) walk_step(&walks[1]);
    number result;
    if (!element_is_known(a, x) || !element_is_known(b, y))
      out->unknown[i] = true;
    else if (number_apply(call->op->operation, type, number_at(&a->view, x), number_at(&b->view, y),
                          &result))
      put_number(out, i, result);
    else
      return false;
  }
  return true;
}

bool run_cast(kernel_call *call) {
  const partial_tensor *source = kernel_input(call, 0);
  const dtype_info *from = dtype_describe(source->view.dtype);
  const dtype_info *to = dtype_describe(call->outputs->dtype);
  if (from == to) return share_elements(call, 0, source);
  bool truncates = kernel_flag(call, "Truncate") && to->size < from->size &&
                   (to->family == DTYPE_FLOAT || to->family == DTYPE_COMPLEX);
  tensor_builder *out = truncates ? NULL : start_output(call, 0, source->view.stored == 1);
  for (uint64_t i = 0; out && i < out->tensor.view.stored; i++) {
    number result;
    if (!element_is_known(source, i))
      out->unknown[i] = true;
    else if (number_cast(from, to, number_at(&source->view, i), &result))
      put_number(out, i, result);
    else
      return false;
  }
  return out != NULL;
}

bool run_bitcast(kernel_call *call) {
  const tensor_view *source = &kernel_input(call, 0)->view;
  size_t size = dtype_describe(source->dtype)->size;
  tensor_builder *out = call->outputs->dtype == DT(BOOL) ? NULL : start_output(call, 0, false);
  if (!out || out->tensor.view.count * out->element_size != source->count * size) return false;
  for (uint64_t i = 0; i < source->count; i++)
    memcpy(out->bytes + i * size, tensor_element(source, i).data, size);
  return true;
}

/* The variant is Select, whose condition may be a vector that picks rows. */
bool run_select(kernel_call *call) {
  const partial_tensor *condition = kernel_input(call, 0);
  fold_operand inputs[] = {call->inputs[0], call->inputs[1], call->inputs[2]};
  int64_t column[FOLD_RANK_LIMIT] = {0};
  if (call->op->variant && inputs[0].shape.rank == 1 && inputs[1].shape.rank > 1) {
    for (uint32_t axis = 0; axis < inputs[1].shape.rank; axis++)
      column[axis] = axis ? 1 : inputs[0].shape.dims[0];
    inputs[0].shape = (shape){.ranked = true, .rank = inputs[1].shape.rank, .dims = column};
  }
  strided_walk walks[3] = {0};
  tensor_builder *out = start_broadcast(call, inputs, walks);
  for (uint64_t i = 0; out && i < out->tensor.view.stored; i++) {
    size_t chosen = tensor_integer(&condition->view, (uint64_t)walks[0].offset) ? 1 : 2;
    copy_element(out, i, kernel_input(call, chosen), (uint64_t)walks[chosen].offset);
    if (!element_is_known(condition, (uint64_t)walks[0].offset)) out->unknown[i] = true;
    for (size_t k = 0; k < COUNT_OF(walks); k++) walk_step(&walks[k]);
  }
  return out != NULL;
}

bool run_range(kernel_call *call) {
  const dtype_info *type = dtype_describe(call->outputs->dtype);
  for (size_t i = 0; i < call->node->inputs.count; i++)
    if (call->inputs[i].shape.rank != 0 || type->size < sizeof(float)) return false;
  number start = number_at(&kernel_input(call, 0)->view, 0);
  number delta = number_at(&kernel_input(call, 2)->view, 0);
  tensor_builder *out = start_output(call, 0, false);
  for (uint64_t i = 0; out && i < out->tensor.view.count; i++) {
    double distance = (double)i * delta.real;
    number element = {.integer = start.integer + (int64_t)i * delta.integer,
                      .real =
                          i ? start.real + (type->dtype == DT(FLOAT) ? (float)distance : distance)
                            : start.real};
    put_number(out, i, element);
  }
  return out != NULL;
}
