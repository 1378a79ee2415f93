/* The facts that `graphferry info` shows. */
#ifndef INSPECT_INFO_SUMMARY_H
#define INSPECT_INFO_SUMMARY_H

#include "inspect/histogram.h"
#include "inspect/info/likely_entry.h"
#include "inspect/likely_shapes.h"
#include "models/object_graph.h"
#include "support/json.h"
#include "versions/release.h"

enum { LARGEST_TENSORS = 5 };

typedef struct weight {
  named_tensor tensor;
  const char *function; /* NULL in the main graph. */
  uint64_t elements, bytes;
} weight;

typedef struct summary {
  const graphferry_graph *graph;
  const graphferry_model *model; /* May be NULL. */
  object_function_list object_functions;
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
graphferry_status graph_summarize(arena *memory, graphferry_graph *graph,
                                  const graphferry_model *model, summary *out,
                                  graphferry_error *error);

void summary_write_text(const summary *facts, writer *out);
void summary_write_json(const summary *facts, writer *out);

static inline bool summary_is_of_checkpoint(const summary *facts) {
  return facts->model && facts->graph->format == GRAPHFERRY_FORMAT_CHECKPOINT;
}

/* model.c: what a model has beyond its graph, as lines of text or as members of the open object. */
void model_summary_write_text(const summary *facts, writer *out);
void model_summary_write_json(const summary *facts, json_writer *json);

#endif
