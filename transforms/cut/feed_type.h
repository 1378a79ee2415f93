/* Types and shapes of fed tensors, spelt as in TensorFlow's flags. */
#ifndef TRANSFORMS_CUT_FEED_TYPE_H
#define TRANSFORMS_CUT_FEED_TYPE_H

#include "graph/shape.h"

/* "?,3", "*" for an unknown rank, or "" for a scalar. */
graphferry_status feed_parse_shape(arena *memory, span text, shape *out, graphferry_error *error);

/* "DT_FLOAT", or with a subtype, "DT_RESOURCE(2,?:DT_INT32)". The shape of `out` stays. */
graphferry_status feed_parse_type(arena *memory, span text, value_type *out,
                                  graphferry_error *error);

#endif
