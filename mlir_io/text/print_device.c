/* TensorFlow's short forms of the tf_device ops. */
#include <mlir-c/BuiltinAttributes.h>

#include "mlir_io/builtin.h"
#include "mlir_io/text/printer.h"

/* Whether the types of the operands and results are those that the short form implies. */
static bool types_follow_from_body(MlirOperation op, MlirBlock body, intptr_t replicas,
                                   intptr_t replicated) {
  MlirOperation end = block_last_op(body);
  intptr_t operands = mlirOperationGetNumOperands(op), results = mlirOperationGetNumResults(op);
  if (!end.ptr || op_kind_of(end) != OP_DEVICE_RETURN || replicated % replicas ||
      mlirBlockGetNumArguments(body) != operands - replicated + replicated / replicas ||
      mlirOperationGetNumOperands(end) * replicas != results)
    return false;
  for (intptr_t i = 0; i < operands; i++) {
    intptr_t argument = i < replicated ? i / replicas : i - replicated + replicated / replicas;
    if (operand_type(op, i).ptr != mlirValueGetType(mlirBlockGetArgument(body, argument)).ptr)
      return false;
  }
  for (intptr_t i = 0; i < results; i++)
    if (result_type(op, i).ptr != operand_type(end, i / replicas).ptr) return false;
  return true;
}

static bool print_replicate(printer *p, MlirOperation op) {
  MlirAttribute n = op_attribute(op, "n");
  MlirAttribute sizes = take_loaded_attribute(p, "operandSegmentSizes");
  MlirBlock body = op_only_block(op);
  if (!body.ptr || !n.ptr || !mlirAttributeIsAInteger(n) || !sizes.ptr ||
      !mlirAttributeIsADenseI32Array(sizes) || mlirDenseArrayGetNumElements(sizes) != 2)
    return false;
  int64_t replicas = mlirIntegerAttrGetValueInt(n);
  intptr_t replicated = mlirDenseI32ArrayGetElement(sizes, 0);
  intptr_t packed = mlirDenseI32ArrayGetElement(sizes, 1), operands = replicated + packed;
  if (replicas < 1 || replicas > INT32_MAX || replicated < 0 || packed < 0 ||
      operands != mlirOperationGetNumOperands(op) ||
      !types_follow_from_body(op, body, replicas, replicated))
    return false;

  print_text(p, "tf_device.replicate");
  for (intptr_t first = 0, argument = 0; first < operands; argument++) {
    bool is_replicated = first < replicated;
    intptr_t end = first + (is_replicated ? replicas : 1);
    print_text(p, first ? ", " : "(");
    if (is_replicated) print_text(p, "[");
    print_operands(p, op, first, end);
    print_text(p, is_replicated ? "] as " : " as ");
    print_value(p, mlirBlockGetArgument(body, argument));
    print_text(p, ": ");
    print_type(p, operand_type(op, first));
    first = end;
  }
  if (operands) print_text(p, ")");
  print_loaded_attributes(p, " ");
  print_text(p, " ");
  print_region(p, mlirOperationGetRegion(op, 0), OP_OTHER, false);
  return true;
}

static bool print_transfer(printer *p, MlirOperation op, bool sends) {
  MlirAttribute key = take_loaded_attribute(p, "key");
  MlirAttribute host = take_loaded_attribute(p, sends ? "dst_host" : "src_host");
  if (!key.ptr || !host.ptr || !is_plain_string(key) || !is_plain_string(host) ||
      mlirOperationGetNumOperands(op) != sends || mlirOperationGetNumResults(op) != !sends)
    return false;
  print_text(p, sends ? "tf_device.send " : "tf_device.receive");
  print_operands(p, op, 0, sends);
  print_text(p, " ");
  print_attribute(p, key);
  print_text(p, " ");
  print_attribute(p, host);
  print_loaded_attributes(p, " ");
  print_text(p, " : ");
  print_type(p, sends ? operand_type(op, 0) : result_type(op, 0));
  return true;
}

static bool print_remote_run(printer *p, MlirOperation op) {
  MlirAttribute host = take_loaded_attribute(p, "host"),
                callee = take_loaded_attribute(p, "callee");
  if (!host.ptr || !callee.ptr || !is_plain_string(host) || !mlirAttributeIsAFlatSymbolRef(callee))
    return false;
  print_text(p, "tf_device.remote_run ");
  print_attribute(p, host);
  print_call_of(p, op, callee);
  return true;
}

bool print_device_form(printer *p, MlirOperation op) {
  span name = op_name_of(op);
  if (!span_starts_with(name, "tf_device.") || mlirOperationGetNumSuccessors(op)) return false;
  load_attributes(p, op);
  if (span_is(name, "tf_device.replicate")) return print_replicate(p, op);
  if (mlirOperationGetNumRegions(op)) return false;
  if (span_is(name, "tf_device.send")) return print_transfer(p, op, true);
  if (span_is(name, "tf_device.receive")) return print_transfer(p, op, false);
  return span_is(name, "tf_device.remote_run") && print_remote_run(p, op);
}
