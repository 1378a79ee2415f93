/* Tells an input's format from its content. */
#ifndef FORMATS_RECOGNIZE_H
#define FORMATS_RECOGNIZE_H

#include "graphferry/graph.h"
#include "support/error.h"

typedef struct recognized {
  graphferry_format format;
  bool is_text;
} recognized;

/* `input` is inflated. An event file counts as the graph in it. Kinds of file that we do not read
 * are refused by name. Text that is broken still counts as the format that it starts like, so that
 * its reader can say what is wrong. */
graphferry_status recognize(span input, recognized *out, graphferry_error *error);

/* Only the refusals by name, for an input whose format is given. It lets other messages pass. */
graphferry_status recognize_foreign(span input, graphferry_error *error);

/* Whether a protobuf message, such as an OpList, is in text format. */
bool recognize_text(span input);

static inline bool format_is_mlir(graphferry_format format) {
  return format == GRAPHFERRY_FORMAT_MLIR_TEXT || format == GRAPHFERRY_FORMAT_MLIR_BYTECODE;
}

#endif
