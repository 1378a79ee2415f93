/* Reads a graph from any format, whole or in steps. */
#ifndef FORMATS_LOAD_H
#define FORMATS_LOAD_H

#include "models/model.h"

/* From a path, or from a copy of `bytes`. Pass the status and `out` to load_finish. */
graphferry_status load_file(const char *path, const graphferry_read_options *options,
                            graphferry_graph **out, graphferry_error *error);
graphferry_status load_memory(span bytes, const graphferry_read_options *options,
                              graphferry_graph **out, graphferry_error *error);

/* As load_file, but a model stays whole. `*out` is that model, which lives in `*graph`, or NULL. */
graphferry_status load_whole(const char *path, const graphferry_read_options *options,
                             graphferry_graph **graph, graphferry_model **out,
                             graphferry_error *error);

/* An empty graph that owns `memory`, with the further ops of `options`. On
 * failure `*out` is NULL or still the caller's to destroy. */
graphferry_status load_start(arena *memory, const graphferry_read_options *options,
                             graphferry_graph **out, graphferry_error *error);

/* Hands a graph to the caller if `status` is OK, and otherwise destroys it. Returns `status`. */
graphferry_status load_finish(graphferry_status status, graphferry_graph **graph,
                              graphferry_error *error);

/* Maps the file that `path` stands for: itself, standard input, or the model in a folder. `*file`
 * is its path, or NULL for standard input. */
graphferry_status load_input(arena *memory, const char *path, const char **file, span *bytes,
                             graphferry_error *error);

/* Fills an empty graph from bytes of any format, which must live as long as it. */
graphferry_status load_bytes(graphferry_graph *graph, span bytes, const char *file,
                             const graphferry_read_options *options, graphferry_error *error);

/* Reads a message from a file, binary or text, gzipped or not. */
graphferry_status load_message_file(arena *memory, const ProtobufCMessageDescriptor *descriptor,
                                    const char *path, ProtobufCMessage **out,
                                    graphferry_error *error);

#endif
