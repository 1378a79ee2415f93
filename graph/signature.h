/* Binds the arguments of an op's signature to a node's attributes. */
#ifndef GRAPH_SIGNATURE_H
#define GRAPH_SIGNATURE_H

#include "graph/graph.h"

/* The most tensors that one argument may stand for. */
enum { ARGUMENT_LENGTH_LIMIT = 1 << 20 };

/* The attribute that gives the length of a list, or "" if `arg` is one tensor. */
static inline const char *signature_length_attr(const ArgDef *arg) {
  return *arg->number_attr ? arg->number_attr : arg->type_list_attr;
}

/* How many tensors `arg` stands for. False if an attribute that it needs is missing, unbound, of
 * the wrong kind or out of range. The node's own attributes come first, then `def`'s defaults. */
bool signature_length(const OpDef *def, const ArgDef *arg, attr_map attrs, size_t *out);

/* The type of tensor `index` of `arg`, as a ref if it is one; DT_INVALID if it cannot be told. */
DataType signature_dtype(const OpDef *def, const ArgDef *arg, attr_map attrs, size_t index);

/* The type of `arg`, if it has one whatever the attributes are; otherwise DT_INVALID. */
DataType signature_fixed_dtype(const ArgDef *arg);

/* The attribute that keeps `arg` from binding, or NULL if it binds. */
const char *signature_unbound_attr(const OpDef *def, const ArgDef *arg, attr_map attrs);

/* Whether an argument of `def` takes its type or length from the attribute. */
bool signature_uses_attr(const OpDef *def, const char *name);

/* Sets the attributes that give the types and the number of the node's inputs, as far as the inputs
 * tell them. False when memory runs out. */
bool signature_bind_inputs(arena *memory, graph_node *node, const OpDef *def);

/* The signature that the node's attributes bind: its op's, or a polymorphic callee's. NULL for an
 * unknown op, and for a plain call, whose callee's arguments and results say it all. */
const OpDef *node_binding_signature(const graph_node *node);

/* Steps through the types that a resolved node takes, as far as they can be told. */
typedef struct input_cursor {
  const graph_node *node;
  const OpDef *def;
  size_t arg, index;
} input_cursor;

input_cursor node_expected_inputs(const graph_node *node);
bool input_cursor_next(input_cursor *cursor, DataType *out);

#endif
