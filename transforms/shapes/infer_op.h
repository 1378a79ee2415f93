/* Inference for one node that is a plain op. */
#ifndef TRANSFORMS_SHAPES_INFER_OP_H
#define TRANSFORMS_SHAPES_INFER_OP_H

#include "transforms/shapes/rules.h"

typedef struct op_tables {
  string_map rules, kernels;
  /* Works out the contents of the outputs, once the op's rule has given their shapes. */
  void (*fold)(const struct op_tables *tables, rule_context *c);
} op_tables;

/* False when memory runs out. */
bool op_tables_index(arena *memory, op_tables *out);

/* Refines `c->outputs`, which start as declared: their shapes by the op's rule, and the contents of
 * small ones by its kernel. After a contradiction they are as declared. */
void infer_op(const op_tables *tables, rule_context *c);

/* Runs the op's kernel, if it has one, for outputs of the shapes in `c->outputs`, which infer_op
 * gave. Returns the outputs, or NULL. fold_evaluate explains `memory` and `room`. */
const fold_operand *evaluate_op(const op_tables *tables, const rule_context *c, arena *memory,
                                uint64_t *room);

/* The two steps of infer_op. */
void apply_op_rule(rule_context *c, const op_rule *row);
void fold_small_outputs(const op_tables *tables, rule_context *c);

/* tensorflow_rules.c: replaces what TensorFlow does otherwise. False when memory runs out. */
bool op_tables_use_tensorflow_rules(arena *memory, op_tables *tables);

#endif
