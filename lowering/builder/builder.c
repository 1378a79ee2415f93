#include "lowering/builder/builder.h"

#include <stdarg.h>
#include <stdio.h>

#include "lowering/builder/tensor.h"
#include "support/vector.h"

bool builder_start(builder *b) {
  b->iterator_types[0] =
      mlirAttributeParseGet(b->context, ref_of_text("#linalg.iterator_type<parallel>"));
  b->iterator_types[1] =
      mlirAttributeParseGet(b->context, ref_of_text("#linalg.iterator_type<reduction>"));
  b->spare_tensor = BUILDER_ARRAY(b, tensor, 1);
  b->spare_scalar = BUILDER_ARRAY(b, struct scalar_node, 1);
  if (b->spare_scalar)
    *b->spare_scalar = (struct scalar_node){.dtype = DT_INDEX, .is_constant = true};
  return !b->out_of_memory;
}

void builder_enter_node(builder *b, const char *name) {
  b->node_name = name;
  b->location = mlirLocationNameGet(b->context, ref_of_text(name), (MlirLocation){NULL});
}

void *refuse(builder *b, const char *format, ...) {
  if (b->refusal) return NULL;
  char reason[256];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(reason, sizeof reason, format, arguments);
  va_end(arguments);
  b->refusal = arena_text(b->memory, span_of(reason));
  b->out_of_memory |= !b->refusal;
  return NULL;
}

void *builder_alloc(builder *b, size_t count, size_t item_size) {
  void *room = arena_alloc(b->memory, count, item_size);
  b->out_of_memory |= !room;
  return room;
}

bool dtype_is_lowered(DataType dtype) {
  const dtype_info *type = dtype_describe(dtype);
  if (!type || !type->size || type->dtype == DT(INT4) || type->dtype == DT(UINT4)) return false;
  return type->family != DTYPE_FLOAT || type->size > 1;
}

MlirType element_type(builder *b, DataType dtype) {
  if (dtype == DT_INDEX) return mlirIndexTypeGet(b->context);
  switch (dtype) {
  case DT(HALF): return mlirF16TypeGet(b->context);
  case DT(BFLOAT16): return mlirBF16TypeGet(b->context);
  case DT(FLOAT): return mlirF32TypeGet(b->context);
  case DT(DOUBLE): return mlirF64TypeGet(b->context);
  case DT(COMPLEX64):
  case DT(COMPLEX128): return mlirComplexTypeGet(element_type(b, dtype_real(dtype)));
  default: return mlirIntegerTypeGet(b->context, width_of(dtype));
  }
}

void scope_open(builder *b, scope *inner) {
  scope *outer = b->scope;
  *inner = (scope){.parent = outer,
                   .block = mlirBlockCreate(0, NULL, NULL),
                   .id = ++b->last_id,
                   .depth = outer ? outer->depth + 1 : 0,
                   .loop = outer ? outer->loop : NULL};
  b->scope = inner;
}

MlirValue scope_add_argument(builder *b, MlirType type) {
  return mlirBlockAddArgument(b->scope->block, type, b->location);
}

void scope_close(builder *b, const char *terminator, const MlirValue *operands, size_t count) {
  MlirOperationState op = op_start(b, terminator);
  for (size_t i = 0; i < count; i++) op_add_operand(&op, operands[i]);
  op_append(b, &op);
  b->scope = b->scope->parent;
}

scope *scope_at(const builder *b, size_t depth) {
  scope *found = b->scope;
  while (found->depth > depth) found = found->parent;
  return found;
}

MlirOperationState op_start(builder *b, const char *name) {
  return mlirOperationStateGet(ref_of_text(name), b->location);
}

void op_add_operand(MlirOperationState *op, MlirValue operand) {
  mlirOperationStateAddOperands(op, 1, &operand);
}

void op_add_result(MlirOperationState *op, MlirType type) {
  mlirOperationStateAddResults(op, 1, &type);
}

void op_add_region(MlirOperationState *op, const scope *closed) {
  MlirRegion region = mlirRegionCreate();
  if (closed) mlirRegionAppendOwnedBlock(region, closed->block);
  mlirOperationStateAddOwnedRegions(op, 1, &region);
}

void op_set(builder *b, MlirOperationState *op, const char *name, MlirAttribute value) {
  MlirNamedAttribute named = {mlirIdentifierGet(b->context, ref_of_text(name)), value};
  mlirOperationStateAddAttributes(op, 1, &named);
}

void op_set_int(builder *b, MlirOperationState *op, const char *name, int64_t value) {
  op_set(b, op, name, mlirIntegerAttrGet(element_type(b, DT(INT64)), value));
}

void op_set_ints(builder *b, MlirOperationState *op, const char *name, const int64_t *values,
                 size_t count) {
  op_set(b, op, name, mlirDenseI64ArrayGet(b->context, (intptr_t)count, values));
}

void op_set_segments(builder *b, MlirOperationState *op, const int32_t *sizes, size_t count) {
  op_set(b, op, "operandSegmentSizes", mlirDenseI32ArrayGet(b->context, (intptr_t)count, sizes));
}

static MlirOperation append_to(scope *where, MlirOperationState *op) {
  MlirOperation made = mlirOperationCreate(op);
  mlirBlockAppendOwnedOperation(where->block, made);
  return made;
}

MlirOperation op_append(builder *b, MlirOperationState *op) {
  return append_to(b->scope, op);
}

MlirValue op_finish_in(scope *where, MlirOperationState *op, MlirType type) {
  op_add_result(op, type);
  return mlirOperationGetResult(append_to(where, op), 0);
}

/* Of the ops without results, only assertions and terminators have no region. */
static bool is_unused(MlirOperation op) {
  intptr_t results = mlirOperationGetNumResults(op);
  for (intptr_t i = 0; i < results; i++)
    if (!mlirOpOperandIsNull(mlirValueGetFirstUse(mlirOperationGetResult(op, i)))) return false;
  return results || mlirOperationGetNumRegions(op);
}

bool remove_dead_ops(builder *b, MlirBlock block) {
  VECTOR(MlirOperation) ops = {0};
  for (MlirOperation op = mlirBlockGetFirstOperation(block); !mlirOperationIsNull(op);
       op = mlirOperationGetNextInBlock(op))
    b->out_of_memory |= !VECTOR_PUSH(b->memory, &ops, op);
  bool any_asserts = false;
  while (ops.count) {
    MlirOperation op = ops.items[--ops.count];
    bool asserts = span_is(op_name_of(op), "cf.assert");
    for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); i++)
      asserts |= remove_dead_ops(b, mlirRegionGetFirstBlock(mlirOperationGetRegion(op, i)));
    if (!asserts && is_unused(op)) mlirOperationDestroy(op);
    any_asserts |= asserts;
  }
  return any_asserts;
}
