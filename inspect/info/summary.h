/* The facts that `graphferry info` shows. */
#ifndef INSPECT_INFO_SUMMARY_H
#define INSPECT_INFO_SUMMARY_H

#include "inspect/histogram.h"
#include "inspect/likely_shapes.h"
#include "versions/release.h"

enum { LARGEST_TENSORS = 5 };

typedef struct named_tensor {
  const char *name, *op;
  value_type type;
} named_tensor;

typedef VECTOR(named_tensor) tensor_list;

typedef struct weight {
  named_tensor tensor;
  const char *function; /* NULL in the main graph. */
  uint64_t elements, bytes;
} weight;

typedef struct summary {
  const graphferry_graph *graph;
  const char *fault;   /* Why the graph has no meaning, or NULL. */
  const char *release; /* By the producer's stamp; NULL if there is none. */
  release_bound bound; /* Only without a stamp. */

  tensor_list inputs, outputs;
  uint64_t node_count;
  histogram ops, unknown_ops, devices;

  uint64_t constant_elements, variable_elements, bytes;
  histogram elements_by_type;
  weight largest[LARGEST_TENSORS];
  size_t largest_count;
} summary;

/* The summary lives in `memory`, and borrows from `graph`. */
graphferry_status graph_summarize(arena *memory, graphferry_graph *graph, summary *out,
                                  graphferry_error *error);

void summary_write_text(const summary *facts, writer *out);
void summary_write_json(const summary *facts, writer *out);

#endif
