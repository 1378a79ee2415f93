/* Tests for builtin types and attributes that the C API has no one call for. */
#ifndef MLIR_IO_BUILTIN_H
#define MLIR_IO_BUILTIN_H

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

static inline bool is_signless_integer(MlirType type, unsigned width) {
  return mlirTypeIsAInteger(type) && mlirIntegerTypeIsSignless(type) &&
         mlirIntegerTypeGetWidth(type) == width;
}

static inline bool is_i64_attribute(MlirAttribute attribute) {
  return mlirAttributeIsAInteger(attribute) &&
         is_signless_integer(mlirAttributeGetType(attribute), 64);
}

/* A string without a type, as names are. */
static inline bool is_plain_string(MlirAttribute attribute) {
  return mlirAttributeIsAString(attribute) && mlirTypeIsANone(mlirAttributeGetType(attribute));
}

#endif
