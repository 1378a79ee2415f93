/* The values that users give for the tensors that they fix. */
#ifndef TRANSFORMS_CUT_SET_H
#define TRANSFORMS_CUT_SET_H

#include "graph/graph.h"

/* The NAME of "NAME=VALUE". */
static inline span setting_name(const char *setting) {
  return (span){setting, span_find(span_of(setting), '=')};
}

/* Reads "true", "0.5", "[[1,2],[3,4]]" or, for a string, any text, as a tensor of `type`. One
 * element fills a shape that is fully known. A float of fewer than 32 bits is given as a float32.
 */
graphferry_status setting_parse_value(arena *memory, span text, value_type type, TensorProto **out,
                                      graphferry_error *error);

#endif
