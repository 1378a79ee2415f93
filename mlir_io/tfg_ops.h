/* The ops of the TFG dialect. Each node is one op, named "tfg." and its own op, whose control
 * operands and one control result come after the data. */
#ifndef MLIR_IO_TFG_OPS_H
#define MLIR_IO_TFG_OPS_H

#include "mlir_io/op_kind.h"

#define TFG_PREFIX "tfg."

#define TFG_NAME_ATTR "_mlir_name"
#define TFG_DEVICE_ATTR "_mlir_device"
#define TFG_CONTROL_RETURNS_ATTR "control_ret_attrs"
#define TFG_SEGMENTS_ATTR "operandSegmentSizes"
#define TFG_VALUE_NAME_ATTR "tfg.name" /* Of an argument or result. */

typedef enum tfg_kind {
  TFG_NONE, /* An op of another dialect. */
  TFG_GRAPH,
  TFG_FUNCTION,
  TFG_GET_RESULT,
  TFG_RETURN,
  TFG_YIELD,
  TFG_CONDITION,
  /* The rest stand for nodes. Those with regions cover their Stateless and Stateful variants. */
  TFG_NODE,
  TFG_IF,
  TFG_CASE,
  TFG_WHILE,
  TFG_FOR,
} tfg_kind;

/* The operands of a ForRegion start with its start, limit and delta. */
enum { TFG_FOR_BOUNDS = 3 };

tfg_kind tfg_kind_named(span op_name);

static inline tfg_kind tfg_kind_of(MlirOperation op) {
  return tfg_kind_named(op_name_of(op));
}

/* Whether the module starts with a TFG op. */
bool module_is_tfg(MlirModule module);

MlirType tfg_control_type(MlirContext context);
MlirType tfg_generic_type(MlirContext context); /* That of all data in a generic function. */

/* The attributes of a node that its custom syntax shows as keyword("text"), in their order. */
enum { TFG_KEYWORD_COUNT = 3 };
extern const struct tfg_keyword {
  const char *keyword, *attribute;
} tfg_keywords[TFG_KEYWORD_COUNT];

/* The number of operands before the trailing controls. */
intptr_t tfg_data_operand_count(MlirType control, MlirOperation op);

/* What is wrong with the place, operands, results and regions of an op, or NULL. */
const char *tfg_op_fault(MlirType control, MlirOperation op, tfg_kind kind);

/* The attributes that TensorFlow prints in <{ }>, up to a NULL; or NULL if there are none. */
const char *const *tfg_properties(span op_name);

#endif
