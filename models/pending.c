#include "models/model.h"
#include "support/error.h"

graphferry_status model_load(graphferry_graph *graph, const model_source *source,
                             const graphferry_read_options *options, graphferry_error *error) {
  (void)graph;
  (void)source;
  (void)options;
  return error_set(error, GRAPHFERRY_UNSUPPORTED,
                   "this is a SavedModel or MetaGraph, whose reader is not built yet");
}

void model_summary_write_text(const struct model_summary *model, writer *out) {
  (void)model;
  (void)out;
}

void model_summary_write_json(const struct model_summary *model, json_writer *json) {
  (void)model;
  (void)json;
}
