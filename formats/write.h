/* Writes a graph in any format. A writer works on a copy of the graph, and keeps its scratch data
 * in that copy's arena. */
#ifndef FORMATS_WRITE_H
#define FORMATS_WRITE_H

#include "graphferry/model.h"
#include "importer/importer.h"
#include "support/writer.h"

bool format_of_path(const char *path, graphferry_format *out);

/* A validated copy, whose nodes are its own if `will_change`. Its arena is watched for the
 * listener. The caller destroys `*copy`, whatever the status, here and below. */
graphferry_status copy_for_writing(const graphferry_graph *graph, bool will_change,
                                   const graphferry_listener *listener, graphferry_graph **copy,
                                   graphferry_error *error);

/* The copy that the importer takes: for the flat form, a flattened one. */
graphferry_status copy_for_import(const graphferry_graph *graph, const import_options *options,
                                  const graphferry_listener *listener, graphferry_graph **copy,
                                  graphferry_error *error);

graphferry_status write_graph(const graphferry_graph *graph, graphferry_format format,
                              const graphferry_write_options *options, graphferry_graph **copy,
                              writer *out, graphferry_error *error);

/* In the tf_saved_model dialect. `scratch` is not the model's own arena. */
graphferry_status write_model(arena *scratch, const graphferry_model *model,
                              graphferry_format format,
                              const graphferry_model_write_options *options, writer *out,
                              graphferry_error *error);

/* Writes a valid copy as a GraphDef, after turning its arguments into Placeholders. */
graphferry_status write_graph_def(graphferry_graph *copy, bool as_text,
                                  const graphferry_listener *listener, writer *out,
                                  graphferry_error *error);

/* Writes MLIR at `path` again. Any other input is loaded into `*graph`, which sets `*is_loaded`, or
 * refused if that is NULL. Either way `*graph` holds the working memory, and is the caller's. */
graphferry_status reprint_or_load(const char *path, const graphferry_read_options *reading,
                                  graphferry_format format, const graphferry_write_options *writing,
                                  writer *out, graphferry_graph **graph, bool *is_loaded,
                                  graphferry_error *error);

#endif
