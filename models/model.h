/* SavedModels, MetaGraphs and their checkpoints. */
#ifndef MODELS_MODEL_H
#define MODELS_MODEL_H

#include "graph/graph.h"
#include "support/json.h"

typedef struct model_source {
  graphferry_format format; /* GRAPHFERRY_FORMAT_SAVED_MODEL or GRAPHFERRY_FORMAT_META_GRAPH. */
  bool is_text;
  span bytes;       /* Inflated, and alive as long as the graph. */
  const char *path; /* Of the file that held `bytes`; NULL for standard input or memory. */
} model_source;

/* Fills an empty graph from the model, frozen and cut as `options` say, and sets its `model`. */
graphferry_status model_load(graphferry_graph *graph, const model_source *source,
                             const graphferry_read_options *options, graphferry_error *error);

/* What `graphferry info` shows of a model beyond its graph: as lines of text, or as members of
 * the JSON object that is open. */
void model_summary_write_text(const struct model_summary *model, writer *out);
void model_summary_write_json(const struct model_summary *model, json_writer *json);

#endif
