/* Binds the arguments of an op's signature to a node's attributes. */
#ifndef GRAPH_SIGNATURE_H
#define GRAPH_SIGNATURE_H

#include "graph/graph.h"

/* The most tensors that one argument may stand for. */
enum { ARGUMENT_LENGTH_LIMIT = 1 << 20 };

/* How many tensors `arg` stands for. False if an attribute that it needs is missing, unbound, of
 * the wrong kind or out of range. The node's own attributes come first, then `def`'s defaults. */
bool signature_length(const OpDef *def, const ArgDef *arg, attr_map attrs, size_t *out);

/* The type of tensor `index` of `arg`, as a ref if it is one; DT_INVALID if it cannot be told. */
DataType signature_dtype(const OpDef *def, const ArgDef *arg, attr_map attrs, size_t index);

/* The attribute that keeps `arg` from binding, or NULL if it binds. */
const char *signature_unbound_attr(const OpDef *def, const ArgDef *arg, attr_map attrs);

/* Whether an argument of `def` takes its type or length from the attribute. */
bool signature_uses_attr(const OpDef *def, const char *name);

#endif
