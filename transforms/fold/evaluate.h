/* The evaluator: runs one op on numeric tensors, as TensorFlow's kernel for the CPU would. It has
 * kernels for a core of ops; transforms/decompose expresses others in those. */
#ifndef TRANSFORMS_FOLD_EVALUATE_H
#define TRANSFORMS_FOLD_EVALUATE_H

#include "graph/graph.h"
#include "graph/tensor.h"

/* The most axes of a tensor that is evaluated. */
enum { FOLD_RANK_LIMIT = 8 };

/* A tensor of which some elements may be unknown, as in the shape of a batch. */
typedef struct partial_tensor {
  tensor_view view;
  const bool *unknown; /* For each stored element. NULL if all are known. */
} partial_tensor;

static inline bool element_is_known(const partial_tensor *tensor, uint64_t index) {
  uint64_t stored = tensor->view.stored;
  return !tensor->unknown || !tensor->unknown[index < stored ? index : stored - 1];
}

typedef struct fold_operand {
  DataType dtype;
  shape shape;                 /* As far as it is known. */
  const partial_tensor *value; /* NULL if no element is known. */
} fold_operand;

typedef struct kernel kernel;

/* Maps op names to kernels. False when memory runs out. */
bool kernels_index(arena *memory, string_map *out);

typedef enum fold_outcome {
  FOLD_DONE,
  /* Too little is known, the result is too large, the op would fail, or TensorFlow's result depends
   * on the machine. */
  FOLD_DECLINED,
  FOLD_NO_MEMORY,
} fold_outcome;

/* Sets the value and the shape of each output. The caller gives their types, and the shapes that
 * inference finds without a contradiction. New elements take at most `*room` bytes of `memory`,
 * which are deducted from it. An output may share the elements of an input, and a splat stays one
 * where it can. */
fold_outcome fold_evaluate(arena *memory, const kernel *op, const graph_node *node,
                           const fold_operand *inputs, fold_operand *outputs, uint64_t *room);

#endif
