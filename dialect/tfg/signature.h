/* The signature and attributes of a function, to those of a tfg.func and from them. In the
 * FunctionDefs here, the name, nodes and control outputs play no part. */
#ifndef DIALECT_TFG_SIGNATURE_H
#define DIALECT_TFG_SIGNATURE_H

#include "dialect/tfg/attributes.h"
#include "mlir_io/properties.h"

/* An argument or result. */
typedef struct tfg_value {
  MlirType type;
  MlirAttribute attributes; /* A dictionary, or null. */
} tfg_value;

typedef struct tfg_signature {
  bool is_generic;
  named_attribute_list attributes; /* Reading passes over those that are not the signature's. */
  VECTOR(tfg_value) arguments, results; /* Without controls. */
} tfg_signature;

/* Whether only a generic function can have the signature. */
bool signature_needs_generic(const OpDef *signature);

/* Fills a zeroed `out` that has its `is_generic`, in the converter's `scratch`. */
graphferry_status signature_to_mlir(converter *conv, const FunctionDef *def, tfg_signature *out);

/* An argument or result without a name that a body could spell is named after its place, as in
 * "input_0", and a repeated name gets a number. */
graphferry_status signature_from_mlir(converter *conv, const tfg_signature *signature,
                                      FunctionDef **out);

/* Whether signature_from_mlir takes an attribute of this name. */
bool is_signature_attribute(span name);

#endif
