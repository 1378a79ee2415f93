/* What a kernel works with. The shapes of its outputs come from inference, which is lenient, so it
 * still checks what TensorFlow checks at run time. */
#ifndef TRANSFORMS_FOLD_KERNEL_H
#define TRANSFORMS_FOLD_KERNEL_H

#include "transforms/fold/number.h"

typedef struct kernel_call {
  arena *memory;
  const kernel *op;
  const graph_node *node;
  const fold_operand *inputs;
  fold_operand *outputs;
  uint64_t room;
  bool is_partial; /* Some input has unknown elements. */
  bool exhausted;  /* Memory ran out. */
} kernel_call;

/* Returns false to decline. */
typedef bool kernel_function(kernel_call *call);

struct kernel {
  const char *ops; /* Separated by spaces. */
  kernel_function *run;
  /* A letter for what it needs of each input; one followed by '*' stands for a list.
   *   k  all its elements     p  its whole shape, and any of its elements     s  nothing */
  const char *needs;
  operation operation;
  bool variant; /* Tells apart two ops that share `run`. */
};

/* Of an input that is marked 'k' or 'p'. */
static inline const partial_tensor *kernel_input(const kernel_call *call, size_t index) {
  return call->inputs[index].value;
}

static inline int64_t kernel_integer(const kernel_call *call, size_t index, uint64_t element) {
  return tensor_integer(&kernel_input(call, index)->view, element);
}

static inline bool kernel_flag(const kernel_call *call, const char *attr) {
  return attr_as_bool(node_attr(call->node, attr), false);
}

/* Counts `*axis` from the front. False if there is no such axis. */
static inline bool normalize_axis(int64_t *axis, uint32_t rank) {
  if (*axis < 0) *axis += rank;
  return *axis >= 0 && *axis < rank;
}

/* The same for the axis in an input, which must be a scalar. */
bool kernel_axis(const kernel_call *call, size_t index, uint32_t rank, int64_t *out);

/* Flags the axes that a scalar or a vector lists. False for a wrong or repeated one. */
bool kernel_axes(const kernel_call *call, size_t index, uint32_t rank, bool *listed);

/* An output that is being filled. Its elements start as known zeros. */
typedef struct tensor_builder {
  partial_tensor tensor;
  char *bytes;
  bool *unknown;
  size_t element_size;
} tensor_builder;

/* Starts an output of the shape that it was given. NULL if that is not all known, or if there is no
 * room. A splat stores one element. */
tensor_builder *start_output(kernel_call *call, size_t index, bool is_splat);

/* The same for a vector whose length the kernel has found. */
tensor_builder *start_vector(kernel_call *call, size_t index, uint64_t length);

/* Gives an output the stored elements of `source`, of which the last repeats. */
bool share_elements(kernel_call *call, size_t index, const partial_tensor *source);

void copy_element(tensor_builder *to, uint64_t index, const partial_tensor *from, uint64_t source);

static inline void put_number(tensor_builder *to, uint64_t index, number value) {
  number_store(to->tensor.view.dtype, value, to->bytes + index * to->element_size);
}

/* Visits the elements of a shape in order, and keeps the offset of each in some tensor. */
typedef struct strided_walk {
  uint32_t rank;
  int64_t offset;
  int64_t sizes[FOLD_RANK_LIMIT], strides[FOLD_RANK_LIMIT], position[FOLD_RANK_LIMIT];
} strided_walk;

strided_walk walk_whole(shape of);

/* Walks `to`, with offsets in `from`. False if that cannot be broadcast to it. */
bool walk_broadcast(shape from, shape to, strided_walk *out);

static inline void walk_step(strided_walk *walk) {
  for (uint32_t axis = walk->rank; axis-- > 0;) {
    walk->offset += walk->strides[axis];
    if (++walk->position[axis] < walk->sizes[axis]) return;
    walk->offset -= walk->strides[axis] * walk->sizes[axis];
    walk->position[axis] = 0;
  }
}

/* Fills an output with the elements of `source` that a walk visits. */
bool read_walk(kernel_call *call, size_t index, const partial_tensor *source, strided_walk walk);

/* Whether a shape is all known and within the limits. If so, it has `*count` elements. */
bool shape_is_evaluable(shape of, uint64_t *count);

/* The product of the sizes from `first` to before `end`. */
uint64_t size_product(shape of, int64_t first, int64_t end);

/* elementwise.c */
kernel_function run_bitcast, run_cast, run_elementwise, run_range, run_select;

/* reductions.c */
kernel_function run_arg_reduce, run_matmul, run_reduce, run_scan;

/* rearranging.c */
kernel_function run_broadcast_to, run_concat, run_fill, run_fill_like, run_forward,
    run_forward_each, run_mirror_pad, run_pack, run_pad, run_reshape, run_reverse, run_tile,
    run_transpose;

/* slicing.c */
kernel_function run_dynamic_partition, run_dynamic_stitch, run_gather, run_gather_nd, run_slice,
    run_split, run_strided_slice, run_unpack;

/* sizes.c */
kernel_function run_broadcast_args, run_broadcast_gradient_args, run_concat_offset,
    run_invert_permutation, run_list_diff, run_rank, run_shape, run_size;

#endif
