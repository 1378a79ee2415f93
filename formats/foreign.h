/* Files that people take for a TensorFlow graph, known by their signatures. */
#ifndef FORMATS_FOREIGN_H
#define FORMATS_FOREIGN_H

#include "support/error.h"

#define ONNX_REFUSAL "this is an ONNX model, not a TensorFlow graph"

/* Fails if `input` is one of them, saying what it is and what to do. */
graphferry_status foreign_refuse(span input, graphferry_error *error);

#endif
