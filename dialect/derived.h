/* Attributes that follow from a node's operand and result types, such as T, N and output_shapes.
 * Import drops those that come out right, and export recomputes them, by the same code. */
#ifndef DIALECT_DERIVED_H
#define DIALECT_DERIVED_H

#include "graph/graph.h"

typedef struct derived_attr {
  const char *name;
  const AttrValue *value;
} derived_attr;

/* Start with `{.memory = arena}`. `attrs` holds the result of the latest derive_ call. */
typedef struct deriver {
  arena *memory;
  VECTOR(derived_attr) attrs;
  const AttrValue *types[DTYPE_LIMIT], *small_counts[16];
} deriver;

/* How many tensors each argument of an op stands for, where an attribute of the dialect tells. */
typedef struct segment_sizes {
  const int64_t *sizes; /* NULL if none does. */
  size_t count;
} segment_sizes;

/* For a node of a built-in op. Nothing is derived from list arguments whose lengths are ambiguous.
 * False when memory runs out. */
bool derive_node_attrs(deriver *derive, const graph_node *node, segment_sizes operands,
                       segment_sizes results);

/* For an argument: _output_shapes if it is ranked, and _handle_dtypes and _handle_shapes. */
bool derive_argument_attrs(deriver *derive, value_type type);

const AttrValue *derived_find(const deriver *derive, const char *name);

/* Whether export lets the types overrule what the op's own attribute says. */
bool types_overrule_attr(const graph_node *node, const char *name);

/* Whether `original` says what `derived` does, in another spelling or less exactly. */
bool derived_agrees(arena *memory, const AttrValue *original, const AttrValue *derived);

#endif
