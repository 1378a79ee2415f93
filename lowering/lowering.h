/* Graphs as modules of upstream dialects: func, linalg, tensor, arith, math, complex, scf and cf.
 */
#ifndef LOWERING_LOWERING_H
#define LOWERING_LOWERING_H

#include <mlir-c/IR.h>

#include "graph/graph.h"
#include "graphferry/versions.h"
#include "lowering/builder/weights.h"

typedef struct lowering_options {
  const graphferry_listener *listener; /* Hears each node that cannot be lowered, as an error. */
  graphferry_check *findings; /* If not NULL, it gets those instead, in the graph's arena. */
  bool copies_weights;        /* Otherwise the graph must outlive the context. */
  weight_list *weights;       /* If not NULL, it gets the module's blobs, in the graph's arena. */
} lowering_options;

/* Flattens and optimizes a valid graph, and builds its module, which MLIR has verified. */
graphferry_status graph_lower(MlirContext context, graphferry_graph *graph,
                              const lowering_options *options, MlirModule *out,
                              graphferry_error *error);

/* The ops that have a rule or a decomposition, sorted, one on each line. */
void write_lowered_ops(writer *out);

#endif
