/* TensorFlow's short forms of the tf_executor ops. */
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#include "mlir_io/builtin.h"
#include "mlir_io/text/printer.h"

static bool is_scalar_integer(MlirType type, unsigned width) {
  if (!mlirTypeIsARankedTensor(type) || mlirShapedTypeGetRank(type) != 0) return false;
  return is_signless_integer(mlirShapedTypeGetElementType(type), width);
}

static bool is_i64(MlirAttribute attribute) {
  return attribute.ptr && is_i64_attribute(attribute);
}

static bool results_have_input_type(MlirOperation op, intptr_t count) {
  for (intptr_t i = 0; i < count; i++)
    if (result_type(op, i).ptr != operand_type(op, 0).ptr) return false;
  return true;
}

/* Whether the type of the first result stands for the whole signature. */
static bool one_type_suffices(const printer *p, MlirOperation op, op_kind kind) {
  bool lossy = p->options.lossy;
  switch (kind) {
  case OP_SWITCH:
    return results_have_input_type(op, 2) && (lossy ? mlirTypeIsARankedTensor(operand_type(op, 1))
                                                    : is_scalar_integer(operand_type(op, 1), 1));
  case OP_SWITCH_N:
    return lossy || (results_have_input_type(op, mlirOperationGetNumResults(op) - 1) &&
                     is_scalar_integer(operand_type(op, 1), 32));
  case OP_MERGE:
    return data_operand_count(&p->types, op) == 2 && results_have_input_type(op, 1) &&
           operand_type(op, 1).ptr == result_type(op, 0).ptr &&
           (lossy || is_scalar_integer(result_type(op, 1), 32));
  case OP_EXIT: return lossy || results_have_input_type(op, 1);
  case OP_SOURCE: return true;
  default: return results_have_input_type(op, 1);
  }
}

static void print_name(printer *p, op_kind kind) {
  writer_span(p->out, op_kind_name(kind));
}

static void print_name_and_operands(printer *p, MlirOperation op, op_kind kind) {
  print_name(p, kind);
  intptr_t count = mlirOperationGetNumOperands(op);
  if (count || kind == OP_CONTROL_TRIGGER) print_text(p, " ");
  print_operands(p, op, 0, count);
}

static void print_types(printer *p, MlirOperation op, op_kind kind) {
  print_text(p, " : ");
  if (one_type_suffices(p, op, kind))
    print_type(p, result_type(op, 0));
  else
    print_signature(p, op);
}

static void print_controls(printer *p, MlirOperation op, intptr_t first, const char *open) {
  intptr_t count = mlirOperationGetNumOperands(op);
  if (count == first) return;
  print_text(p, open);
  print_operands(p, op, first, count);
  print_text(p, ")");
}

/* The short form takes the types of the results from the terminator. */
static bool terminator_gives_results(const printer *p, MlirOperation op, op_kind kind) {
  MlirOperation last = block_last_op(op_only_block(op));
  if (!last.ptr || op_kind_of(last) != (kind == OP_GRAPH ? OP_FETCH : OP_YIELD)) return false;
  intptr_t count = mlirOperationGetNumResults(op) - (kind == OP_ISLAND);
  if (data_operand_count(&p->types, last) != count) return false;
  for (intptr_t i = 0; i < count; i++)
    if (operand_type(last, i).ptr != result_type(op, i).ptr) return false;
  return true;
}

static bool print_graph_or_island(printer *p, MlirOperation op, op_kind kind) {
  MlirOperation inner = kind == OP_ISLAND ? wrapped_op(p, op) : (MlirOperation){NULL};
  if (!inner.ptr && !terminator_gives_results(p, op, kind)) return false;
  print_name(p, kind);
  print_controls(p, op, 0, "(");
  if (inner.ptr) {
    print_text(p, " wraps ");
    print_generic_op(p, inner);
    return true;
  }
  print_text(p, " ");
  print_region(p, mlirOperationGetRegion(op, 0), kind, false);
  load_attributes(p, op);
  print_loaded_attributes(p, " ");
  return true;
}

static bool print_switch_n(printer *p, MlirOperation op) {
  MlirAttribute outputs = take_loaded_attribute(p, "num_outs");
  intptr_t count = mlirOperationGetNumResults(op) - 1;
  if (!count || !is_i64(outputs) || mlirIntegerAttrGetValueInt(outputs) != count ||
      !one_type_suffices(p, op, OP_SWITCH_N))
    return false;
  print_name(p, OP_SWITCH_N);
  print_text(p, " ");
  print_operands(p, op, 0, 2);
  print_text(p, " of ");
  writer_int(p->out, count);
  print_controls(p, op, 2, " (");
  print_types(p, op, OP_SWITCH_N);
  return true;
}

static bool print_enter(printer *p, MlirOperation op) {
  MlirAttribute frame = take_loaded_attribute(p, "frame_name"),
                constant = take_loaded_attribute(p, "is_constant");
  MlirAttribute iterations = take_loaded_attribute(p, "parallel_iterations");
  bool lossy = p->options.lossy;
  if (!frame.ptr || !mlirAttributeIsAString(frame) ||
      !(constant.ptr ? mlirAttributeIsABool(constant) : lossy) ||
      !(iterations.ptr ? is_i64(iterations) : lossy))
    return false;
  print_name_and_operands(p, op, OP_ENTER);
  print_text(p, " frame ");
  print_attribute(p, frame);
  if (iterations.ptr && mlirIntegerAttrGetValueInt(iterations) != DEFAULT_PARALLEL_ITERATIONS) {
    print_text(p, " parallel_iterations ");
    writer_int(p->out, mlirIntegerAttrGetValueInt(iterations));
  }
  if (constant.ptr && mlirBoolAttrGetValue(constant)) print_text(p, " constant ");
  print_types(p, op, OP_ENTER);
  return true;
}

static bool print_up_to_attributes(printer *p, MlirOperation op, op_kind kind) {
  intptr_t operands = mlirOperationGetNumOperands(op);
  switch (kind) {
  case OP_SWITCH_N: return print_switch_n(p, op);
  case OP_ENTER: return print_enter(p, op);
  case OP_FETCH:
  case OP_YIELD:
    print_name_and_operands(p, op, kind);
    if (operands) print_text(p, " : ");
    print_operand_types(p, op);
    return true;
  case OP_SINK:
    print_name(p, kind);
    print_text(p, "[");
    print_operands(p, op, 0, 1);
    print_text(p, "] ");
    print_operands(p, op, 1, operands);
    print_text(p, " : ");
    print_type(p, operand_type(op, 1));
    return true;
  case OP_CONTROL_TRIGGER:
    /* With nothing after it, TensorFlow takes the next line's result for its operand. */
    if (!operands && !p->attributes.count && !p->options.locations && !p->options.lossy)
      return false;
    print_name_and_operands(p, op, kind);
    return true;
  default:
    /* Exit has no form with a whole signature. */
    if (kind == OP_EXIT && !one_type_suffices(p, op, kind)) return false;
    print_name_and_operands(p, op, kind);
    print_types(p, op, kind);
    return true;
  }
}

bool print_executor_form(printer *p, MlirOperation op, op_kind kind) {
  if (executor_op_fault(&p->types, op, kind)) return false;
  if (kind == OP_GRAPH || kind == OP_ISLAND) return print_graph_or_island(p, op, kind);
  load_attributes(p, op);
  if (!print_up_to_attributes(p, op, kind)) return false;
  print_loaded_attributes(p, " ");
  return true;
}
