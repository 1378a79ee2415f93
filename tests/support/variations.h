/* Seeded changes to a GraphDef message, made without the graph model: those that only respell it,
 * and those that change its meaning. */
#ifndef TESTS_SUPPORT_VARIATIONS_H
#define TESTS_SUPPORT_VARIATIONS_H

#include "tests/support/test.h"

/* A message to change in place. It is never out of memory: that fails the test. */
typedef struct variation {
  arena *memory;
  GraphDef *def;
  op_registry ops;
  uint64_t *random;
} variation;

/* The main graph, for index 0, or a function. */
typedef struct variation_body {
  FunctionDef *function; /* NULL for the main graph. */
  NodeDef ***nodes;
  size_t *count;
} variation_body;

variation variation_start(span binary_graph, uint64_t *random);

/* Frees the variation. The caller destroys the graph. */
graphferry_graph *variation_finish(variation *self);

size_t variation_body_count(const variation *self);
variation_body variation_body_at(const variation *self, size_t index);

/* Puts `item` at the end of an array of pointers. */
void variation_append(variation *self, void *array, size_t *count, void *item);

/* Changes everything that a comparison ignores by default. */
void variation_respell(variation *self);

/* Gives every node a new name. */
void variation_rename_nodes(variation *self);

typedef struct planted_change {
  const char *kind;
  const FunctionDef *function; /* NULL for the main graph. */
  const char *node;
  bool moves_edge; /* Without names, the result may be the same graph. */
} planted_change;

/* Makes one change to one node. `out` points into the variation. False if there is no node. */
bool variation_plant(variation *self, planted_change *out);

#endif
