/* Types and shapes, to MLIR and from it. */
#ifndef DIALECT_TYPES_H
#define DIALECT_TYPES_H

#include "dialect/converter.h"

/* An unknown type becomes !tf_type.variant, which can hold anything. */
MlirType element_type_to_mlir(converter *conv, DataType dtype);
graphferry_status type_to_mlir(converter *conv, value_type type, MlirType *out);

/* Reads a tensor type, or a bare element type as a scalar, into the converter's `memory`. */
graphferry_status type_from_mlir(converter *conv, MlirType type, const value_type **out);

/* The same, but a bare element type is refused. */
graphferry_status tensor_type_from_mlir(converter *conv, MlirType type, value_type *out);

/* What stands between the brackets of #tf_type.shape<?x3>, which in TFG is <-1x3>. */
void shape_spell(const converter *conv, writer *out, const TensorShapeProto *proto);
graphferry_status shape_parse(converter *conv, span text, TensorShapeProto **out);

#endif
