/* Shapes and types of values, as far as they are known. Both are immutable, and share freely. */
#ifndef GRAPH_SHAPE_H
#define GRAPH_SHAPE_H

#include "graph/dtype.h"
#include "support/writer.h"

enum { UNKNOWN_SIZE = -1, RANK_LIMIT = 254 /* TensorFlow's own. */ };

/* A zeroed shape has unknown rank. */
typedef struct shape {
  bool ranked;
  uint32_t rank;
  const int64_t *dims; /* Each is UNKNOWN_SIZE or at least 0. */
} shape;

#define UNRANKED_SHAPE ((shape){.ranked = false})
#define SCALAR_SHAPE ((shape){.ranked = true})

typedef struct value_type {
  DataType dtype; /* DT_INVALID where nothing tells, as between two unknown ops. */
  uint32_t subtype_count;
  const struct value_type *subtypes; /* What a resource or variant holds. */
  shape shape;
} value_type;

/* A NULL `proto` is a scalar, and any negative size is unknown, as is a rank past RANK_LIMIT. False
 * when memory runs out. */
bool shape_from_proto(arena *memory, const TensorShapeProto *proto, shape *out);
TensorShapeProto *shape_to_proto(arena *memory, shape from);

bool shape_equal(shape a, shape b);

/* Whether some tensor could have both shapes. */
bool shape_compatible(shape a, shape b);

/* False if the count is unknown, or does not fit in 63 bits. */
bool shape_element_count(shape of, uint64_t *out);

/* For messages: "[?,3]", "[]" or "[*]". */
void shape_write(writer *out, shape value);

/* The same for a message, without allocating: shape_label_of(value).text. */
enum { LABEL_RANK_LIMIT = 12 };
typedef struct shape_label {
  char text[(LABEL_RANK_LIMIT + 1) * sizeof "-9223372036854775808"];
} shape_label;
shape_label shape_label_of(shape value);

#endif
