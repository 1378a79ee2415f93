/* The steps of reading a graph, for the calls that read in their own way. */
#ifndef API_LOAD_H
#define API_LOAD_H

#include "graph/graph.h"

/* An empty graph that owns `memory`, with the listener and the further ops of `options`. On
 * failure `*out` is NULL or still the caller's to destroy. */
graphferry_status load_start(arena *memory, const graphferry_read_options *options,
                             graphferry_graph **out, graphferry_error *error);

/* Hands a graph to the caller if `status` is OK, and otherwise destroys it. Returns `status`. */
graphferry_status load_finish(graphferry_status status, graphferry_graph **graph);

/* Reads a message from binary or from text. `positions` may be NULL. */
graphferry_status load_message(arena *memory, const ProtobufCMessageDescriptor *descriptor,
                               span bytes, bool is_text, pointer_map *positions,
                               ProtobufCMessage **out, graphferry_error *error);

/* Fills an empty graph from the bytes of a GraphDef, which must live as long as it. */
graphferry_status load_graph_def(graphferry_graph *graph, span bytes, bool is_text,
                                 graphferry_error *error);

#endif
