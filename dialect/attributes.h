/* Attribute values, to MLIR and from it. */
#ifndef DIALECT_ATTRIBUTES_H
#define DIALECT_ATTRIBUTES_H

#include "dialect/bridge.h"

/* A function becomes a #tf_type.func, or in a list and without attributes, a symbol. */
graphferry_status attribute_to_mlir(bridge *across, const AttrValue *value, MlirAttribute *out);

/* `*out` lives in the bridge's `memory`, and is the same for the same attribute. */
graphferry_status attribute_from_mlir(bridge *across, MlirAttribute attribute,
                                      const AttrValue **out);

MlirAttribute function_symbol(const bridge *across, const char *function_name);

/* Whether attribute_from_mlir gives `value` back from what attribute_to_mlir made of it. */
graphferry_status attribute_survives(bridge *across, const AttrValue *value,
                                     MlirAttribute attribute, bool *out);

#endif
