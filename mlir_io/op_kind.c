#include "mlir_io/op_kind.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>
#include <stdint.h>

#define NAME(text) {text, sizeof(text) - 1}

static const span names[OP_KIND_COUNT] = {
    [OP_OTHER] = NAME(""),
    [OP_MODULE] = NAME("builtin.module"),
    [OP_FUNCTION] = NAME("func.func"),
    [OP_RETURN] = NAME("func.return"),
    [OP_CALL] = NAME("func.call"),
    [OP_CONSTANT] = NAME("arith.constant"),
    [OP_DEVICE_RETURN] = NAME("tf_device.return"),
    [OP_GRAPH] = NAME("tf_executor.graph"),
    [OP_FETCH] = NAME("tf_executor.fetch"),
    [OP_ISLAND] = NAME("tf_executor.island"),
    [OP_YIELD] = NAME("tf_executor.yield"),
    [OP_SWITCH] = NAME("tf_executor.Switch"),
    [OP_SWITCH_N] = NAME("tf_executor._SwitchN"),
    [OP_MERGE] = NAME("tf_executor.Merge"),
    [OP_ENTER] = NAME("tf_executor.Enter"),
    [OP_EXIT] = NAME("tf_executor.Exit"),
    [OP_LOOP_COND] = NAME("tf_executor.LoopCond"),
    [OP_SOURCE] = NAME("tf_executor.NextIteration.Source"),
    [OP_SINK] = NAME("tf_executor.NextIteration.Sink"),
    [OP_CONTROL_TRIGGER] = NAME("tf_executor.ControlTrigger"),
};

op_kind op_kind_named(span name) {
  /* Nearly every op of a module is one of these. */
  if (span_starts_with(name, "tf.")) return OP_OTHER;
  if (span_equal(name, names[OP_ISLAND])) return OP_ISLAND;
  if (span_equal(name, names[OP_YIELD])) return OP_YIELD;
  for (op_kind kind = OP_MODULE; kind < OP_KIND_COUNT; kind++)
    if (span_equal(name, names[kind])) return kind;
  return OP_OTHER;
}

span op_kind_name(op_kind kind) {
  return names[kind];
}

MlirBlock op_only_block(MlirOperation op) {
  if (mlirOperationGetNumRegions(op) != 1) return (MlirBlock){NULL};
  MlirBlock block = mlirRegionGetFirstBlock(mlirOperationGetRegion(op, 0));
  return block.ptr && !mlirBlockGetNextInRegion(block).ptr ? block : (MlirBlock){NULL};
}

MlirModule module_unwrap(MlirModule file) {
  MlirOperation op = mlirBlockGetFirstOperation(mlirModuleGetBody(file));
  if (!op.ptr || mlirOperationGetNextInBlock(op).ptr || op_kind_of(op) != OP_MODULE ||
      !op_only_block(op).ptr)
    return file;
  mlirOperationRemoveFromParent(op);
  mlirModuleDestroy(file);
  return mlirModuleFromOperation(op);
}

MlirOperation block_last_op(MlirBlock block) {
  MlirOperation last = {NULL};
  FOR_EACH_OP (op, block) last = op;
  return last;
}

/* Parsing the type would compile a regular expression. */
static MlirType executor_type(MlirContext context, const char *name) {
  return mlirOpaqueTypeGet(context, mlirStringRefCreateFromCString("tf_executor"),
                           mlirStringRefCreateFromCString(name));
}

executor_types executor_types_of(MlirContext context) {
  return (executor_types){executor_type(context, "control"), executor_type(context, "token")};
}

intptr_t data_operand_count(const executor_types *types, MlirOperation op) {
  intptr_t count = 0, total = mlirOperationGetNumOperands(op);
  while (count < total && operand_type(op, count).ptr != types->control.ptr) count++;
  return count;
}

/* One letter per value: d is data, t a token, c a control. "d*" is any number of data values. */
static const struct {
  const char *operands, *results, *operand_fault, *result_fault;
} signatures[OP_KIND_COUNT] = {
    [OP_GRAPH] = {"", "d*", "it takes no operands", "its results must all be data"},
    [OP_FETCH] = {"d*c*", "", "its operands must be data, then controls", "it has no results"},
    [OP_ISLAND] = {"c*", "d*c", "its operands must all be controls",
                   "its results must be data, then one control"},
    [OP_YIELD] = {"d*", "", "its operands must all be data", "it has no results"},
    [OP_SWITCH] = {"ddc*", "ddc", "its operands must be a value and a predicate, then controls",
                   "its results must be two values and a control"},
    [OP_SWITCH_N] = {"ddc*", "d*c", "its operands must be a value and an index, then controls",
                     "its results must be data, then one control"},
    [OP_MERGE] = {"dd*c*", "ddc", "its operands must be one or more values, then controls",
                  "its results must be a value, an index and a control"},
    [OP_ENTER] = {"dc*", "dc", "its operands must be one value, then controls",
                  "its results must be a value and a control"},
    [OP_EXIT] = {"dc*", "dc", "its operands must be one value, then controls",
                 "its results must be a value and a control"},
    [OP_LOOP_COND] = {"dc*", "dc", "its operands must be one predicate, then controls",
                      "its results must be a predicate and a control"},
    [OP_SOURCE] = {"", "dtc", "it takes no operands",
                   "its results must be a value, a token and a control"},
    [OP_SINK] = {"tdc*", "", "its operands must be a token and a value, then controls",
                 "it has no results"},
    [OP_CONTROL_TRIGGER] = {"c*", "c", "its operands must all be controls",
                            "its one result must be a control"},
};

static bool values_match(const executor_types *types, MlirOperation op, const char *pattern,
                         intptr_t count, MlirValue (*value_at)(MlirOperation, intptr_t)) {
  for (intptr_t i = 0; i < count; i++) {
    const void *type = mlirValueGetType(value_at(op, i)).ptr;
    int letter = type == types->control.ptr ? 'c' : type == types->token.ptr ? 't' : 'd';
    while (*pattern && *pattern != letter && pattern[1] == '*') pattern += 2;
    if (*pattern != letter) return false;
    if (pattern[1] != '*') pattern++;
  }
  while (*pattern && pattern[1] == '*') pattern += 2;
  return !*pattern;
}

const char *executor_op_fault(const executor_types *types, MlirOperation op, op_kind kind) {
  if (!values_match(types, op, signatures[kind].operands, mlirOperationGetNumOperands(op),
                    mlirOperationGetOperand))
    return signatures[kind].operand_fault;
  if (!values_match(types, op, signatures[kind].results, mlirOperationGetNumResults(op),
                    mlirOperationGetResult))
    return signatures[kind].result_fault;
  if (mlirOperationGetNumSuccessors(op)) return "it cannot branch to a block";
  if (kind != OP_GRAPH && kind != OP_ISLAND)
    return mlirOperationGetNumRegions(op) ? "it cannot have a region" : NULL;
  MlirBlock block = op_only_block(op);
  if (!block.ptr || mlirBlockGetNumArguments(block))
    return "it must have one region of one block without arguments";
  return NULL;
}

MlirAttribute dictionary_member(MlirAttribute dictionary, const char *name) {
  if (!dictionary.ptr || !mlirAttributeIsADictionary(dictionary)) return (MlirAttribute){NULL};
  return mlirDictionaryAttrGetElementByName(dictionary, ref_of_text(name));
}

span string_of_attribute(MlirAttribute attribute) {
  if (mlirAttributeIsNull(attribute) || !mlirAttributeIsAString(attribute)) return (span){0};
  span text = span_of_ref(mlirStringAttrGetValue(attribute));
  return text.size ? text : span_of("");
}
