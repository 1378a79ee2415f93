/* Kernels that combine many elements into one. Floats are summed as doubles, unless that hides an
 * overflow that TensorFlow may have: its order depends on the machine. */
#include <math.h>

#include "transforms/fold/kernel.h"

/* How many elements or products one kernel may combine beyond those that its inputs store. */
enum { WORK_LIMIT = 1 << 22 };

/* The result of reducing nothing. */
static number neutral_element(operation op, const dtype_info *type) {
  if (op != OP_MAXIMUM && op != OP_MINIMUM) return number_of(op == OP_MUL || op == OP_AND);
  uint64_t highest = UINT64_MAX >> (64 - 8 * type->size + (type->family == DTYPE_SIGNED));
  int64_t lowest = type->family == DTYPE_SIGNED ? (int64_t)~highest : 0;
  return op == OP_MAXIMUM ? (number){.integer = lowest, .real = -INFINITY}
                          : (number){.integer = (int64_t)highest, .real = INFINITY};
}

/* The extremes that a sum or a product can reach on the way, in any order. */
typedef struct extremes {
  double largest, least;
} extremes;

static void extend(extremes *reach, operation op, number operand) {
  double size = fabs(operand.real) + fabs(operand.imaginary);
  if (size == 0 || !isfinite(size)) return;
  if (op == OP_ADD) reach->largest += size;
  if (op == OP_MUL) *(size > 1 ? &reach->largest : &reach->least) *= size;
}

static bool stays_in_range(extremes reach, const dtype_info *type) {
  return number_is_normal(type, reach.largest) && number_is_normal(type, reach.least);
}

static bool is_affordable(const tensor_view *source) {
  return source->count - source->stored <= WORK_LIMIT;
}

/* Splits a walk in two: one along the flagged axes, and one along the others. */
static void split_walk(shape of, const bool *flagged, strided_walk *along, strided_walk *across) {
  strided_walk whole = walk_whole(of);
  *along = *across = (strided_walk){0};
  for (uint32_t axis = 0; axis < of.rank; axis++) {
    strided_walk *part = flagged[axis] ? along : across;
    part->sizes[part->rank] = whole.sizes[axis];
    part->strides[part->rank++] = whole.strides[axis];
  }
}

bool run_reduce(kernel_call *call) {
  const partial_tensor *source = kernel_input(call, 0);
  const dtype_info *type = dtype_describe(source->view.dtype);
  operation op = call->op->operation;
  bool reduced[FOLD_RANK_LIMIT] = {0};
  if (!is_affordable(&source->view) || !kernel_axes(call, 1, source->view.shape.rank, reduced))
    return false;
  strided_walk along, across;
  split_walk(source->view.shape, reduced, &along, &across);
  uint64_t length = size_product((shape){.dims = along.sizes}, 0, along.rank);
  if (length == 1) return share_elements(call, 0, source);
  tensor_builder *out = type->packed_as_proto ? NULL : start_output(call, 0, false);
  for (uint64_t i = 0; out && i < out->tensor.view.count; i++, walk_step(&across)) {
    number total = neutral_element(op, type);
    extremes reach = {1, 1};
    for (uint64_t k = 0; k < length; k++, walk_step(&along)) {
      uint64_t index = (uint64_t)(across.offset + along.offset);
      if (!element_is_known(source, index)) out->unknown[i] = true;
      number next = number_at(&source->view, index);
      extend(&reach, op, next);
      if (!number_apply(op, type, total, next, &total)) return false;
    }
    if (!stays_in_range(reach, type)) return false;
    put_number(out, i, total);
  }
  return out != NULL;
}

/* Walks across all axes of input 0 but the one in input 1, whose size and stride it gives. */
static bool walk_across_axis(const kernel_call *call, strided_walk *across, int64_t *size,
                             int64_t *stride) {
  const tensor_view *source = &kernel_input(call, 0)->view;
  bool flagged[FOLD_RANK_LIMIT] = {0};
  int64_t axis = 0;
  if (!is_affordable(source) || !kernel_axis(call, 1, source->shape.rank, &axis)) return false;
  flagged[axis] = true;
  strided_walk along;
  split_walk(source->shape, flagged, &along, across);
  *size = along.sizes[0];
  *stride = along.strides[0];
  return true;
}

/* The first of equal elements wins. */
bool run_arg_reduce(kernel_call *call) {
  const tensor_view *source = &kernel_input(call, 0)->view;
  const dtype_info *type = dtype_describe(source->dtype);
  strided_walk across;
  int64_t size = 0, stride = 0;
  if (!walk_across_axis(call, &across, &size, &stride) || size == 0) return false;
  tensor_builder *out = start_output(call, 0, false);
  for (uint64_t i = 0; out && i < out->tensor.view.count; i++, walk_step(&across)) {
    number best = number_at(source, (uint64_t)across.offset), is_better;
    for (int64_t k = 0; k < size; k++) {
      number next = number_at(source, (uint64_t)(across.offset + k * stride));
      if (isnan(next.real) || !number_apply(call->op->operation, type, next, best, &is_better))
        return false;
      if (!is_better.integer) continue;
      best = next;
      put_number(out, i, number_of(k));
    }
  }
  return out != NULL;
}

bool run_scan(kernel_call *call) {
  const tensor_view *source = &kernel_input(call, 0)->view;
  const dtype_info *type = dtype_describe(source->dtype);
  bool is_exclusive = kernel_flag(call, "exclusive"), is_reversed = kernel_flag(call, "reverse");
  strided_walk across;
  int64_t size = 0, stride = 0;
  if (!walk_across_axis(call, &across, &size, &stride)) return false;
  tensor_builder *out = start_output(call, 0, false);
  for (uint64_t done = 0; out && done < source->count; done += (uint64_t)size, walk_step(&across)) {
    number total = neutral_element(call->op->operation, type);
    for (int64_t k = 0; k < size; k++) {
      uint64_t index = (uint64_t)(across.offset + (is_reversed ? size - 1 - k : k) * stride);
      number before = total;
      if (!number_apply(call->op->operation, type, before, number_at(source, index), &total))
        return false;
      put_number(out, index, total);
      total = number_at(&out->tensor.view, index); /* TensorFlow rounds at every step. */
      if (is_exclusive) put_number(out, index, before);
    }
  }
  return out != NULL;
}

/* Walks the rows and columns of a product, with the offset of the first element that each takes of
 * one factor. Gives the stride from there along the axis that is summed over. */
static int64_t walk_factor(shape factor, shape product, bool is_left, bool is_transposed,
                           strided_walk *out) {
  shape batch = {.ranked = true, .rank = factor.rank - 2, .dims = factor.dims};
  (void)walk_broadcast(batch, (shape){true, product.rank - 2, product.dims}, out);
  int64_t columns = factor.dims[factor.rank - 1];
  for (uint32_t axis = 0; axis < out->rank; axis++)
    out->strides[axis] *= factor.dims[factor.rank - 2] * columns;
  bool sums_along_rows = is_left != is_transposed;
  for (bool is_row = true; out->rank < product.rank; out->rank++, is_row = false) {
    out->sizes[out->rank] = product.dims[out->rank];
    out->strides[out->rank] = is_row != is_left ? 0 : sums_along_rows ? columns : 1;
  }
  return sums_along_rows ? 1 : columns;
}

bool run_matmul(kernel_call *call) {
  const tensor_view *a = &kernel_input(call, 0)->view, *b = &kernel_input(call, 1)->view;
  const dtype_info *type = dtype_describe(call->outputs->dtype);
  bool adjoint_a = kernel_flag(call, "adj_x"), adjoint_b = kernel_flag(call, "adj_y");
  bool flips_a = adjoint_a || kernel_flag(call, "transpose_a");
  bool flips_b = adjoint_b || kernel_flag(call, "transpose_b");
  uint64_t count = 0, depth = (uint64_t)a->shape.dims[a->shape.rank - 1 - flips_a];
  if (a->dtype != type->dtype || b->dtype != type->dtype ||
      !shape_is_evaluable(call->outputs->shape, &count) || (depth && count > WORK_LIMIT / depth))
    return false;
  strided_walk left, right;
  int64_t left_stride = walk_factor(a->shape, call->outputs->shape, true, flips_a, &left);
  int64_t right_stride = walk_factor(b->shape, call->outputs->shape, false, flips_b, &right);
  tensor_builder *out = start_output(call, 0, false);
  for (uint64_t i = 0; out && i < count; i++, walk_step(&left), walk_step(&right)) {
    number total = {0}, product;
    extremes reach = {1, 1};
    for (int64_t k = 0; k < (int64_t)depth; k++) {
      number x = number_at(a, (uint64_t)(left.offset + k * left_stride));
      number y = number_at(b, (uint64_t)(right.offset + k * right_stride));
      if (adjoint_a) x.imaginary = -x.imaginary;
      if (adjoint_b) y.imaginary = -y.imaginary;
      if (!number_apply(OP_MUL, type, x, y, &product) ||
          !number_apply(OP_ADD, type, total, product, &total))
        return false;
      extend(&reach, OP_ADD, product);
    }
    if (!stays_in_range(reach, type)) return false;
    put_number(out, i, total);
  }
  return out != NULL;
}
