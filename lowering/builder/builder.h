/* Appends ops of the upstream dialects to one function. A refusal sticks, but building goes on, so
 * a caller tests for one only where it could not continue. What is built after it is never used. */
#ifndef LOWERING_BUILDER_BUILDER_H
#define LOWERING_BUILDER_BUILDER_H

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#include "graph/dtype.h"
#include "lowering/builder/weights.h"
#include "mlir_io/op_kind.h"
#include "support/map.h"

/* MLIR's index type, which sizes have. It takes the number of a ref, as no value here is one. */
#define DT_INDEX DT(INT64_REF)

/* A block under construction. Its op is made after it, so that until then ops which do not depend
 * on the block can still be appended to the blocks around it. */
typedef struct scope {
  struct scope *parent;
  MlirBlock block;
  size_t id, depth;
  struct loop *loop; /* The innermost linalg.generic around the block, or NULL. */
} scope;

typedef struct builder {
  arena *memory;
  arena *graph_memory; /* For weights, which the module borrows. */
  MlirContext context;
  MlirLocation location;
  const char *node_name; /* For the messages of assertions. */
  scope *scope;
  bool unrolls;        /* The node computes sizes or the like, so its loops run at build time. */
  bool has_slices;     /* Some tensor may become a view of another. */
  bool copies_weights; /* The module will outlive the graph. */

  const char *refusal;  /* The first since this was cleared. */
  size_t sure_failures; /* How many refusals have come from `require`. */
  bool out_of_memory;

  size_t last_id;
  weight_list weights;
  MlirAttribute iterator_types[2]; /* Parallel, and reduction. */
  string_map scalars;
  pointer_map constants;
  struct scalar_node *spare_scalar; /* These two are handed out when memory has run out. */
  struct tensor *spare_tensor;
} builder;

/* For a builder that has its memory and its context. False when memory runs out. */
bool builder_start(builder *b);

/* Has the ops that follow carry this node's name. */
void builder_enter_node(builder *b, const char *name);

/* Says why the current node cannot be lowered. Returns NULL, for a rule to return. */
void *refuse(builder *b, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Zeroed room, or NULL after noting that memory ran out. */
void *builder_alloc(builder *b, size_t count, size_t item_size);
#define BUILDER_ARRAY(b, type, count) ((type *)builder_alloc(b, count, sizeof(type)))

/* Whether a tensor of this type can be lowered. */
bool dtype_is_lowered(DataType dtype);
MlirType element_type(builder *b, DataType dtype);

static inline dtype_family family_of(DataType dtype) {
  return dtype_describe(dtype)->family;
}

static inline bool is_integral(DataType dtype) {
  return family_of(dtype) != DTYPE_FLOAT && family_of(dtype) != DTYPE_COMPLEX;
}

static inline unsigned width_of(DataType dtype) {
  return dtype == DT(BOOL) ? 1 : 8U * dtype_describe(dtype)->size;
}

/* The type in which sums of `dtype` are kept. */
static inline DataType accumulator_type(DataType dtype) {
  return dtype == DT(HALF) || dtype == DT(BFLOAT16) ? DT(FLOAT) : dtype;
}

/* Makes a new block the current one. */
void scope_open(builder *b, scope *inner);
MlirValue scope_add_argument(builder *b, MlirType type);

/* Ends the current block with a terminator, and returns to the one around it. */
void scope_close(builder *b, const char *terminator, const MlirValue *operands, size_t count);

/* The open block at this depth. */
scope *scope_at(const builder *b, size_t depth);

MlirOperationState op_start(builder *b, const char *name);
void op_add_operand(MlirOperationState *op, MlirValue operand);
void op_add_result(MlirOperationState *op, MlirType type);
void op_add_region(MlirOperationState *op, const scope *closed);
void op_set(builder *b, MlirOperationState *op, const char *name, MlirAttribute value);
void op_set_int(builder *b, MlirOperationState *op, const char *name, int64_t value);
void op_set_ints(builder *b, MlirOperationState *op, const char *name, const int64_t *values,
                 size_t count);
void op_set_segments(builder *b, MlirOperationState *op, const int32_t *sizes, size_t count);

/* Appends the op to the current block. */
MlirOperation op_append(builder *b, MlirOperationState *op);

/* Appends an op with one result of `type` to an open block. */
MlirValue op_finish_in(scope *where, MlirOperationState *op, MlirType type);

static inline MlirValue op_finish(builder *b, MlirOperationState *op, MlirType type) {
  return op_finish_in(b->scope, op, type);
}

/* Erases the ops whose results nothing uses, unless they hold an assertion. Tells whether any does.
 */
bool remove_dead_ops(builder *b, MlirBlock block);

#endif
