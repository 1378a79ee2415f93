#include "mlir_io/tfg_ops.h"

#include <mlir-c/BuiltinTypes.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

const struct tfg_keyword tfg_keywords[TFG_KEYWORD_COUNT] = {
    {"device", TFG_DEVICE_ATTR},
    {"assigned_device", "_mlir_assigned_device"},
    {"name", TFG_NAME_ATTR}};

/* The ops that TensorFlow registers. It takes any other for a plain node. */
static const struct registered_op {
  const char *name;
  tfg_kind kind;
  bool has_variants;
  const char *const *properties;
} registered_ops[] = {
    {"graph", TFG_GRAPH, false, NAMES("version")},
    {"func", TFG_FUNCTION, false,
     NAMES("arg_attrs", "control_output", "description", "function_type", "generic", "gradient",
           "is_stateful", "res_attrs", "resource_arg_unique_ids_keys",
           "resource_arg_unique_ids_values", "sym_name")},
    {"get_result", TFG_GET_RESULT, false, NAMES("name", "number")},
    {"return", TFG_RETURN, false, NAMES(TFG_CONTROL_RETURNS_ATTR)},
    {"yield", TFG_YIELD, false, NAMES(TFG_SEGMENTS_ATTR)},
    {"condition", TFG_CONDITION, false, NAMES(TFG_SEGMENTS_ATTR)},
    {"If", TFG_NODE, true,
     NAMES("Tcond", "Tin", "Tout", "else_branch", "output_shapes", "then_branch")},
    {"Case", TFG_NODE, true, NAMES("Tin", "Tout", "branches", "output_shapes")},
    {"While", TFG_NODE, true, NAMES("T", "body", "cond", "output_shapes", "parallel_iterations")},
    {"For", TFG_NODE, false, NAMES("T", "body")},
    {"IfRegion", TFG_IF, true,
     NAMES("else_attrs", "else_region_attrs", "then_attrs", "then_region_attrs")},
    {"CaseRegion", TFG_CASE, true, NAMES("branch_attrs", "region_attrs")},
    {"WhileRegion", TFG_WHILE, true,
     NAMES("body_attrs", "body_region_attrs", "cond_attrs", "cond_region_attrs", TFG_SEGMENTS_ATTR,
           "parallel_iterations")},
    {"ForRegion", TFG_FOR, false, NAMES("body_attrs", TFG_SEGMENTS_ATTR, "region_attrs")},
};

static const struct registered_op *find_registered(span op_name) {
  if (!span_starts_with(op_name, TFG_PREFIX)) return NULL;
  span name = span_after(op_name, strlen(TFG_PREFIX)), plain = name;
  if (span_starts_with(name, "Stateless")) plain = span_after(name, strlen("Stateless"));
  if (span_starts_with(name, "Stateful")) plain = span_after(name, strlen("Stateful"));
  for (size_t i = 0; plain.size && i < COUNT_OF(registered_ops); i++) {
    const struct registered_op *op = &registered_ops[i];
    if (*plain.data == *op->name && span_is(op->has_variants ? plain : name, op->name)) return op;
  }
  return NULL;
}

tfg_kind tfg_kind_named(span op_name) {
  if (!span_starts_with(op_name, TFG_PREFIX)) return TFG_NONE;
  /* This spares nearly every node the search. */
  span name = span_after(op_name, strlen(TFG_PREFIX));
  if (name.size && *name.data < 'a' && !span_ends_with(name, "Region")) return TFG_NODE;
  const struct registered_op *op = find_registered(op_name);
  return op ? op->kind : TFG_NODE;
}

const char *const *tfg_properties(span op_name) {
  const struct registered_op *op = find_registered(op_name);
  return op ? op->properties : NULL;
}

bool module_is_tfg(MlirModule module) {
  MlirBlock body = op_only_block(mlirModuleGetOperation(module));
  MlirOperation first = body.ptr ? mlirBlockGetFirstOperation(body) : (MlirOperation){NULL};
  return first.ptr && tfg_kind_of(first) != TFG_NONE;
}

MlirType tfg_control_type(MlirContext context) {
  return mlirOpaqueTypeGet(context, ref_of_text("tf_type"), ref_of_text("control"));
}

MlirType tfg_generic_type(MlirContext context) {
  return mlirOpaqueTypeGet(context, ref_of_text("tf_type"), ref_of_text("tensor"));
}

intptr_t tfg_data_operand_count(MlirType control, MlirOperation op) {
  intptr_t count = mlirOperationGetNumOperands(op);
  while (count && operand_type(op, count - 1).ptr == control.ptr) count--;
  return count;
}

static bool is_control_argument(MlirType control, MlirBlock block, intptr_t index) {
  return mlirValueGetType(mlirBlockGetArgument(block, index)).ptr == control.ptr;
}

static bool ends_in(MlirBlock block, tfg_kind terminator) {
  MlirOperation last = block_last_op(block);
  return last.ptr && tfg_kind_of(last) == terminator;
}

static const char *function_fault(MlirType control, MlirOperation op) {
  MlirBlock block = op_only_block(op);
  if (!block.ptr || !ends_in(block, TFG_RETURN))
    return "its body must be one block that ends in tfg.return";
  intptr_t count = mlirBlockGetNumArguments(block);
  for (intptr_t i = 0; i < count; i++)
    if (count % 2 || is_control_argument(control, block, i) != (i % 2 == 1))
      return "each of its arguments must be followed by a control";
  return NULL;
}

/* A region takes its data arguments, and then a control for each. */
static const char *region_fault(MlirType control, MlirRegion region, intptr_t arguments,
                                tfg_kind terminator) {
  MlirBlock block = mlirRegionGetFirstBlock(region);
  if (!block.ptr || mlirBlockGetNextInRegion(block).ptr || !ends_in(block, terminator))
    return terminator == TFG_YIELD ? "a branch or body must be one block that ends in tfg.yield"
                                   : "its condition must be one block that ends in tfg.condition";
  bool fits = mlirBlockGetNumArguments(block) == 2 * arguments;
  for (intptr_t i = 0; fits && i < 2 * arguments; i++)
    fits = is_control_argument(control, block, i) == (i >= arguments);
  if (fits) return NULL;
  return arguments ? "its regions must take each loop value, and then a control for each"
                   : "its regions must have no arguments";
}

static const char *node_fault(MlirType control, MlirOperation op, tfg_kind kind, intptr_t data) {
  intptr_t results = mlirOperationGetNumResults(op) - 1, regions = mlirOperationGetNumRegions(op);
  bool ends_in_control = results >= 0 && result_type(op, results).ptr == control.ptr;
  for (intptr_t i = 0; ends_in_control && i < results; i++)
    ends_in_control = result_type(op, i).ptr != control.ptr;
  if (!ends_in_control) return "its last result, and no other, must be a control";
  if (kind == TFG_NODE)
    return regions ? "only IfRegion, CaseRegion, WhileRegion and ForRegion have regions" : NULL;
  if (kind == TFG_CASE ? !regions : regions != (kind == TFG_FOR ? 1 : 2))
    return "it has the wrong number of regions";
  bool is_loop = kind == TFG_WHILE || kind == TFG_FOR;
  if (data != (is_loop ? results + (kind == TFG_FOR ? TFG_FOR_BOUNDS : 0) : 1))
    return "it has the wrong number of data operands";
  const char *fault = NULL;
  for (intptr_t i = 0; !fault && i < regions; i++)
    fault = region_fault(control, mlirOperationGetRegion(op, i),
                         is_loop ? results + (kind == TFG_FOR) : 0,
                         kind == TFG_WHILE && !i ? TFG_CONDITION : TFG_YIELD);
  return fault;
}

const char *tfg_op_fault(MlirType control, MlirOperation op, tfg_kind kind) {
  intptr_t data = tfg_data_operand_count(control, op), operands = mlirOperationGetNumOperands(op);
  for (intptr_t i = 0; i < data; i++)
    if (operand_type(op, i).ptr == control.ptr)
      return "its control operands must come after the data";
  if (mlirOperationGetNumSuccessors(op)) return "it cannot branch to a block";
  if (kind >= TFG_NODE) return node_fault(control, op, kind, data);
  intptr_t results = mlirOperationGetNumResults(op), regions = mlirOperationGetNumRegions(op);
  if (kind == TFG_GET_RESULT)
    return operands == 1 && data && results == 1 && !regions &&
                   result_type(op, 0).ptr != control.ptr
               ? NULL
               : "it must have one data operand and one data result";
  if (results) return "it cannot have results";
  if (kind != TFG_GRAPH && kind != TFG_FUNCTION) {
    if (regions || mlirOperationGetNextInBlock(op).ptr)
      return "it must end its block, and have no regions";
    return kind == TFG_CONDITION && !data ? "it needs a predicate" : NULL;
  }
  if (operands) return "it cannot have operands";
  if (kind == TFG_FUNCTION) return function_fault(control, op);
  MlirBlock block = op_only_block(op);
  return block.ptr && !mlirBlockGetNumArguments(block)
             ? NULL
             : "its body must be one block without arguments";
}
