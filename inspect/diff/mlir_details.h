/* What a function had in MLIR that a GraphDef has no place for, to compare modules by. */
#ifndef INSPECT_DIFF_MLIR_DETAILS_H
#define INSPECT_DIFF_MLIR_DETAILS_H

#include "graph/graph.h"

typedef struct unmapped_attribute {
  const char *name;
  const char *text; /* With its name and its owner. */
} unmapped_attribute;

#define TFG_FORM "TFG"

typedef struct mlir_details {
  const char *form;                    /* Such as "plain tf ops". */
  VECTOR(unmapped_attribute) unmapped; /* The main function has those of the module too. */
} mlir_details;

/* The graph keeps them by the names of its functions. NULL unless this one came from MLIR. */
static inline mlir_details *mlir_details_of(const graphferry_graph *graph,
                                            const graph_function *function) {
  return string_map_get(&graph->mlir_details, span_of(function->name ? function->name : ""));
}

#endif
