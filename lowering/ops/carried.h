/* The values that scf.if and scf.while pass between their blocks, and their types. */
#ifndef LOWERING_OPS_CARRIED_H
#define LOWERING_OPS_CARRIED_H

#include "lowering/ops/rule.h"

/* What the values that meet in a result or a loop variable have in common. A size that they do not
 * share, or that is computed inside, is NULL. */
typedef struct common_type {
  bool is_set;
  tensor *unchanged; /* They are all this one from outside, so nothing need be passed. */
  tensor_kind kind;
  DataType dtype;
  dims shape;
} common_type;

/* The results of a conditional, or the variables of a loop. */
typedef struct carried_values {
  size_t count;
  common_type *types;
  MlirValue *passed; /* Room for `count`. */
} carried_values;

/* Widens `type` to hold `x` too, and tells whether that changed it. The op is at `depth`. */
bool carried_widen(builder *b, common_type *type, tensor *x, size_t depth);

/* False when memory runs out. */
bool carried_start(builder *b, carried_values *at, size_t count);

/* Gives in `out` what a terminator takes for these values, and their number. */
size_t carried_pass(builder *b, const carried_values *at, tensor *const *values, MlirValue *out);

/* Appends an op of two blocks, whose results are the values that are passed. */
MlirOperation carried_append_op(builder *b, const carried_values *at, MlirOperationState *state,
                                const scope blocks[2]);

/* Sets the node's outputs from the results of `made`. */
tensor *carried_receive(builder *b, const operation *op, const carried_values *at,
                        MlirOperation made);

/* Opens a block that takes the variables, and gives them in `variables`. */
void carried_open_block(builder *b, const carried_values *at, scope *block, tensor **variables);

/* Forgets the sizes of the variables, and tells whether there were any. */
bool carried_forget_sizes(const carried_values *at);

#endif
