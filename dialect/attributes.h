/* Attribute values, to MLIR and from it. */
#ifndef DIALECT_ATTRIBUTES_H
#define DIALECT_ATTRIBUTES_H

#include "dialect/converter.h"

/* A function becomes a #tf_type.func, or in a list of the tf dialect and without attributes, a
 * symbol. */
graphferry_status attribute_to_mlir(converter *conv, const AttrValue *value, MlirAttribute *out);

/* `*out` lives in the converter's `memory`, and is the same for the same attribute. */
graphferry_status attribute_from_mlir(converter *conv, MlirAttribute attribute,
                                      const AttrValue **out);

/* These make #tf_type.BODY>, of `start` and what the caller writes between the two calls. */
writer *start_opaque(converter *conv, const char *start);
graphferry_status finish_opaque(converter *conv, writer *body, MlirAttribute *out);

MlirAttribute function_symbol(const converter *conv, const char *function_name);

/* Whether attribute_from_mlir gives `value` back from what attribute_to_mlir made of it. */
graphferry_status attribute_survives(converter *conv, const AttrValue *value,
                                     MlirAttribute attribute, bool *out);

#endif
