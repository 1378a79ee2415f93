/* All attributes of an op, including the properties that the C API does not list. */
#ifndef MLIR_IO_PROPERTIES_H
#define MLIR_IO_PROPERTIES_H

#include <mlir-c/IR.h>

#include "support/error.h"
#include "support/vector.h"

/* The C API takes time in proportion to their number to fetch each one. */
enum { MAX_OP_ATTRIBUTES = 10000 };
#define too_many_attributes(error)                                                                 \
  error_set(error, GRAPHFERRY_TOO_LARGE, "an op may have at most %d attributes", MAX_OP_ATTRIBUTES)

typedef VECTOR(MlirNamedAttribute) named_attribute_list;

/* Finds the properties <{ }> of unregistered ops, which mlirOperationGetAttribute skips. */
typedef struct property_reader property_reader;

/* It lives as long as `memory`, and the module must not change meanwhile. NULL without memory. */
property_reader *property_reader_create(arena *memory, MlirModule module);

/* Replaces `out`, which grows in `memory`, by all attributes of `op`, sorted by name. A property
 * hides a plain attribute of its name. `reader` may be NULL for a module that we built, which has
 * none. */
graphferry_status op_attributes(arena *memory, property_reader *reader, MlirOperation op,
                                named_attribute_list *out, graphferry_error *error);

/* Removes an attribute from the list, and gives it, or a null one. */
MlirAttribute named_attributes_take(named_attribute_list *list, const char *name);

void named_attributes_sort(MlirNamedAttribute *items, size_t count);

#endif
