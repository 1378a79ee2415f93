/* Lowers the nodes of a function into the current block. A function is lowered anew for each use,
 * with the sizes that its arguments have there. */
#ifndef LOWERING_FUNCTION_H
#define LOWERING_FUNCTION_H

#include "lowering/ops/rule.h"
#include "lowering/refusals.h"

typedef struct lowering {
  builder builder;
  graphferry_graph *graph; /* Only its arena and its registry of ops change. */
  string_map rules;
  refusal_list refusals;
  node_list *plans;    /* By function id: the nodes to lower, in order, once they are known. */
  bool *is_active;     /* By function id: it is being lowered. */
  size_t depth;        /* How many functions are. */
  uint64_t nodes_left; /* Calls within calls may multiply the work without end. */
} lowering;

/* False when memory runs out. */
bool lowering_start(lowering *job);

void note_refusal(lowering *job, const graph_function *function, const graph_node *node,
                  const char *reason);

/* A NULL argument or result is one that could not be lowered. Nodes that need such a value are
 * still checked as far as they can be, so that all refusals are found in one run. Gives the
 * results, or NULL if the function itself is refused. */
tensor **lower_function(lowering *job, const graph_function *function, tensor *const *arguments);

/* Lowers one node by its rule or its decomposition. */
void lower_op(lowering *job, const graph_node *node, tensor **in, tensor **out);

/* For a rule to leave its node, or the rest of the work on it, to the op's decomposition. */
tensor *lower_decomposed(const operation *op);

/* The sizes of a type, NULL where unknown. False unless it is a ranked tensor of numbers. */
bool declared_dims(builder *b, value_type type, dims *out);

/* Calls `visit` for each op that has a rule. */
void visit_lowering_rules(void (*visit)(void *user, const lowering_rule *rule), void *user);

#endif
