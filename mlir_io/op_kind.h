/* The ops that give a module its structure. */
#ifndef MLIR_IO_OP_KIND_H
#define MLIR_IO_OP_KIND_H

#include <mlir-c/IR.h>

#include "support/span.h"

typedef enum op_kind {
  OP_OTHER,
  OP_MODULE,
  OP_FUNCTION,
  OP_RETURN,
  OP_CALL,
  OP_CONSTANT, /* arith.constant */
  OP_DEVICE_RETURN,
  /* The rest are tf_executor's. */
  OP_GRAPH,
  OP_FETCH,
  OP_ISLAND,
  OP_YIELD,
  OP_SWITCH,
  OP_SWITCH_N,
  OP_MERGE,
  OP_ENTER,
  OP_EXIT,
  OP_LOOP_COND,
  OP_SOURCE,
  OP_SINK,
  OP_CONTROL_TRIGGER,
  OP_KIND_COUNT,
} op_kind;

/* Of an Enter. */
enum { DEFAULT_PARALLEL_ITERATIONS = 10 };

op_kind op_kind_named(span name);
span op_kind_name(op_kind kind);

/* Whether an op stands for one node, or wraps one that does. */
static inline bool op_is_part_of_node(op_kind kind, bool has_regions) {
  return kind > OP_GRAPH || (kind == OP_OTHER && !has_regions);
}

static inline span span_of_ref(MlirStringRef text) {
  return (span){text.data, text.length};
}

static inline MlirStringRef ref_of_span(span text) {
  return (MlirStringRef){text.data, text.size};
}

static inline MlirStringRef ref_of_text(const char *text) {
  return ref_of_span(span_of(text));
}

static inline span identifier_text(MlirIdentifier identifier) {
  return span_of_ref(mlirIdentifierStr(identifier));
}

static inline span op_name_of(MlirOperation op) {
  return identifier_text(mlirOperationGetName(op));
}

/* These two give a null attribute if there is none. `dictionary` may be any attribute, or null. */
static inline MlirAttribute op_attribute(MlirOperation op, const char *name) {
  return mlirOperationGetAttributeByName(op, ref_of_text(name));
}
MlirAttribute dictionary_member(MlirAttribute dictionary, const char *name);

/* The text of a string attribute; its `data` is NULL for any other attribute, or a null one. */
span string_of_attribute(MlirAttribute attribute);

static inline span op_string_attribute(MlirOperation op, const char *name) {
  return string_of_attribute(op_attribute(op, name));
}

static inline op_kind op_kind_of(MlirOperation op) {
  return op_kind_named(op_name_of(op));
}

static inline MlirType operand_type(MlirOperation op, intptr_t index) {
  return mlirValueGetType(mlirOperationGetOperand(op, index));
}

static inline MlirType result_type(MlirOperation op, intptr_t index) {
  return mlirValueGetType(mlirOperationGetResult(op, index));
}

/* The loop's body may not remove `op`. */
#define FOR_EACH_OP(op, block)                                                                     \
  for (MlirOperation op = mlirBlockGetFirstOperation(block); op.ptr;                               \
       op = mlirOperationGetNextInBlock(op))

#define FOR_EACH_BLOCK(block, region)                                                              \
  for (MlirBlock block = mlirRegionGetFirstBlock(region); block.ptr;                               \
       block = mlirBlockGetNextInRegion(block))

/* The block of an op that has one region with one block, or a null one. */
MlirBlock op_only_block(MlirOperation op);

/* The one module that `file` holds, which is then destroyed; or else `file` itself. */
MlirModule module_unwrap(MlirModule file);

/* Null for an empty block. It walks the whole block. */
MlirOperation block_last_op(MlirBlock block);

typedef struct executor_types {
  MlirType control, token;
} executor_types;

executor_types executor_types_of(MlirContext context);

/* The number of operands before the first control operand. */
intptr_t data_operand_count(const executor_types *types, MlirOperation op);

/* What is wrong with the operands, results and regions of a tf_executor op, or NULL. */
const char *executor_op_fault(const executor_types *types, MlirOperation op, op_kind kind);

#endif
