/* TensorBoard's event files, which are TFRecord files of Event messages. */
#ifndef FORMATS_EVENT_FILE_H
#define FORMATS_EVENT_FILE_H

#include "support/error.h"

/* Whether `input` starts as a TFRecord file does. */
bool event_file_recognize(span input);

/* Finds the bytes of the last graph, which is the one that TensorBoard shows. */
graphferry_status event_file_find_graph(span input, const graphferry_listener *listener, span *out,
                                        graphferry_error *error);

#endif
