/* The loops and recursions that we translate, but that TensorFlow's loader cannot get through.
 * False means that memory ran out. */
#ifndef VERSIONS_CYCLE_RULES_H
#define VERSIONS_CYCLE_RULES_H

#include "versions/findings.h"

/* Reports `found->node` if it is a Merge that reads a NextIteration and cannot start its loop. */
void cycle_rules_check_merge(findings *found);

/* `*out`, else NULL, is a node on a cycle through a NextIteration that no Merge reads directly. */
bool cycle_rules_find_unmerged(arena *scratch, const graph_function *function,
                               const graph_node **out);

typedef struct recursive_call {
  const graph_function *caller, *callee;
  const graph_node *node;
} recursive_call;

typedef VECTOR(recursive_call) recursive_calls;

/* Appends each call that leads the loader back into a function whose shapes it is inferring. */
bool cycle_rules_find_recursion(arena *scratch, const graphferry_graph *graph,
                                recursive_calls *out);

#endif
