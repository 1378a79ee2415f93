/* Guesses the inputs and outputs of a graph that does not declare them. */
#ifndef INSPECT_INFO_LIKELY_ENTRY_H
#define INSPECT_INFO_LIKELY_ENTRY_H

#include "graph/graph.h"

typedef struct named_tensor {
  const char *name, *op;
  value_type type;
} named_tensor;

typedef VECTOR(named_tensor) tensor_list;

/* The graph may have faults. False when memory runs out. */
bool find_likely_entry(arena *memory, const graphferry_graph *graph, tensor_list *inputs,
                       tensor_list *outputs);

#endif
