/* Kernels that read shapes, or compute with vectors of sizes and axes. */
#include "transforms/fold/kernel.h"

/* Fills an output with sizes, of which any may be unknown. */
static bool put_sizes(tensor_builder *out, const int64_t *sizes, uint64_t length) {
  for (uint64_t i = 0; out && i < length; i++) {
    put_number(out, i, number_of(sizes[i]));
    out->unknown[i] = sizes[i] < 0 || (out->element_size < sizeof *sizes && sizes[i] > INT32_MAX);
  }
  return out != NULL;
}

static bool put_vector(kernel_call *call, size_t index, const int64_t *sizes, uint64_t length) {
  call->is_partial = true;
  return put_sizes(start_vector(call, index, length), sizes, length);
}

static bool put_scalar(kernel_call *call, int64_t size) {
  call->is_partial = true;
  return size >= 0 && put_sizes(start_output(call, 0, false), &size, 1);
}

bool run_shape(kernel_call *call) {
  for (size_t i = 0; i < call->node->output_count && i < call->node->inputs.count; i++) {
    shape of = call->inputs[i].shape;
    if (of.ranked && !put_vector(call, i, of.dims, of.rank)) return false;
  }
  return true;
}

bool run_size(kernel_call *call) {
  uint64_t count = 0;
  return shape_element_count(call->inputs->shape, &count) && put_scalar(call, (int64_t)count);
}

bool run_rank(kernel_call *call) {
  return call->inputs->shape.ranked && put_scalar(call, call->inputs->shape.rank);
}

/* The sizes in an input, with leading ones up to `rank`. False unless they could be a shape. */
static bool read_sizes(const kernel_call *call, size_t index, uint64_t rank, int64_t *out) {
  const partial_tensor *sizes = kernel_input(call, index);
  if (sizes->view.shape.rank != 1 || rank > RANK_LIMIT || sizes->view.count > rank) return false;
  for (uint64_t i = 0, added = rank - sizes->view.count; i < rank; i++) {
    bool is_known = i < added || element_is_known(sizes, i - added);
    out[i] = i < added ? 1 : is_known ? kernel_integer(call, index, i - added) : UNKNOWN_SIZE;
    if (is_known && out[i] < 0) return false;
  }
  return true;
}

typedef struct shape_pair {
  uint64_t rank;
  int64_t sizes[2][RANK_LIMIT];
} shape_pair;

/* False if the shapes in the two inputs do not broadcast. */
static bool read_pair(const kernel_call *call, shape_pair *out) {
  uint64_t first = kernel_input(call, 0)->view.count, second = kernel_input(call, 1)->view.count;
  out->rank = first > second ? first : second;
  if (!read_sizes(call, 0, out->rank, out->sizes[0]) ||
      !read_sizes(call, 1, out->rank, out->sizes[1]))
    return false;
  for (uint64_t axis = 0; axis < out->rank; axis++) {
    int64_t a = out->sizes[0][axis], b = out->sizes[1][axis];
    if (a >= 0 && b >= 0 && a != b && a != 1 && b != 1) return false;
  }
  return true;
}

bool run_broadcast_args(kernel_call *call) {
  shape_pair pair;
  if (!read_pair(call, &pair)) return false;
  int64_t *a = pair.sizes[0], *b = pair.sizes[1];
  for (uint64_t axis = 0; axis < pair.rank; axis++)
    if (a[axis] == 1 || (a[axis] == UNKNOWN_SIZE && b[axis] != 1)) a[axis] = b[axis];
  return put_vector(call, 0, a, pair.rank);
}

/* The axes along which each input was broadcast: those where its size is 1, unless both are equal.
 */
bool run_broadcast_gradient_args(kernel_call *call) {
  shape_pair pair;
  if (!read_pair(call, &pair)) return false;
  bool are_equal = kernel_input(call, 0)->view.count == kernel_input(call, 1)->view.count &&
                   !memcmp(pair.sizes[0], pair.sizes[1], pair.rank * sizeof(int64_t));
  for (size_t i = 0; i < COUNT_OF(pair.sizes); i++) {
    int64_t axes[RANK_LIMIT];
    uint64_t count = 0;
    for (uint64_t axis = 0; !are_equal && axis < pair.rank; axis++)
      if (pair.sizes[i][axis] == 1) axes[count++] = (int64_t)axis;
    if (!put_vector(call, i, axes, count)) return false;
  }
  return true;
}

bool run_concat_offset(kernel_call *call) {
  uint64_t rank = kernel_input(call, 1)->view.count;
  int64_t axis = 0, offsets[RANK_LIMIT] = {0}, first[RANK_LIMIT], sizes[RANK_LIMIT];
  if (!read_sizes(call, 1, rank, first) || !kernel_axis(call, 0, (uint32_t)rank, &axis))
    return false;
  for (size_t i = 0; i < call->node->output_count && i + 1 < call->node->inputs.count; i++) {
    if (kernel_input(call, i + 1)->view.count != rank || !read_sizes(call, i + 1, rank, sizes) ||
        !put_vector(call, i, offsets, rank))
      return false;
    for (int64_t k = 0; k < (int64_t)rank; k++)
      if (k != axis && sizes[k] >= 0 && first[k] >= 0 && sizes[k] != first[k]) return false;
    if (offsets[axis] < 0 || sizes[axis] < 0 ||
        __builtin_add_overflow(offsets[axis], sizes[axis], &offsets[axis]))
      offsets[axis] = UNKNOWN_SIZE;
  }
  return true;
}

bool run_invert_permutation(kernel_call *call) {
  call->is_partial = true;
  tensor_builder *out = start_output(call, 0, false);
  if (!out) return false;
  uint64_t count = out->tensor.view.count;
  memset(out->unknown, true, count);
  for (uint64_t i = 0; i < count; i++) {
    uint64_t index = (uint64_t)kernel_integer(call, 0, i);
    if (index >= count || !out->unknown[index]) return false;
    put_number(out, index, number_of((int64_t)i));
    out->unknown[index] = false;
  }
  return true;
}

/* Of short vectors of integers only, as the axes that are not reduced are found. */
bool run_list_diff(kernel_call *call) {
  const tensor_view *all = &kernel_input(call, 0)->view, *removed = &kernel_input(call, 1)->view;
  if (all->shape.rank != 1 || removed->shape.rank != 1 || all->count > RANK_LIMIT ||
      removed->count > RANK_LIMIT || (all->dtype != DT(INT32) && all->dtype != DT(INT64)))
    return false;
  int64_t kept[RANK_LIMIT];
  uint64_t count = 0;
  for (uint64_t i = 0; i < all->count; i++) {
    uint64_t k = 0;
    while (k < removed->count && tensor_integer(removed, k) != tensor_integer(all, i)) k++;
    if (k == removed->count) kept[count++] = (int64_t)i;
  }
  tensor_builder *out = start_vector(call, 0, count);
  for (uint64_t i = 0; out && i < count; i++)
    copy_element(out, i, kernel_input(call, 0), (uint64_t)kept[i]);
  return out && put_vector(call, 1, kept, count);
}
