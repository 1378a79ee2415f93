/* The short forms of modules, functions and the few ops that come with them. */
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#include "mlir_io/text/printer.h"
#include "mlir_io/text/tokens.h"

static bool is_string(MlirAttribute attribute) {
  return attribute.ptr && mlirAttributeIsAString(attribute);
}

static void print_symbol(printer *p, MlirAttribute name) {
  print_text(p, " @");
  token_write_name(p->out, span_of_ref(mlirStringAttrGetValue(name)));
}

static bool print_module_form(printer *p, MlirOperation op) {
  MlirAttribute name = take_loaded_attribute(p, "sym_name");
  MlirBlock body = op_only_block(op);
  if (!body.ptr || mlirBlockGetNumArguments(body) || (name.ptr && !is_string(name))) return false;
  print_text(p, p->parent == OP_MODULE ? "module" : "builtin.module");
  if (name.ptr) print_symbol(p, name);
  print_loaded_attributes(p, " attributes ");
  print_text(p, " ");
  print_region(p, mlirOperationGetRegion(op, 0), OP_MODULE, false);
  return true;
}

bool is_dictionary_list(MlirAttribute list, intptr_t count) {
  if (!list.ptr) return true;
  if (!mlirAttributeIsAArray(list) || mlirArrayAttrGetNumElements(list) != count) return false;
  for (intptr_t i = 0; i < count; i++)
    if (!mlirAttributeIsADictionary(mlirArrayAttrGetElement(list, i))) return false;
  return true;
}

static bool has_entries(MlirAttribute list, intptr_t index) {
  return list.ptr && mlirDictionaryAttrGetNumElements(mlirArrayAttrGetElement(list, index));
}

static void print_typed_item(printer *p, MlirType type, MlirAttribute list, intptr_t index) {
  print_type(p, type);
  if (!has_entries(list, index)) return;
  print_text(p, " ");
  print_attribute(p, mlirArrayAttrGetElement(list, index));
}

static bool block_matches(MlirBlock entry, MlirType type) {
  intptr_t count = mlirFunctionTypeGetNumInputs(type);
  if (mlirBlockGetNumArguments(entry) != count) return false;
  for (intptr_t i = 0; i < count; i++)
    if (mlirValueGetType(mlirBlockGetArgument(entry, i)).ptr !=
        mlirFunctionTypeGetInput(type, i).ptr)
      return false;
  return true;
}

static void print_arguments(printer *p, MlirType type, MlirBlock entry, MlirAttribute list) {
  print_text(p, "(");
  for (intptr_t i = 0, count = mlirFunctionTypeGetNumInputs(type); i < count; i++) {
    print_comma(p, i);
    if (entry.ptr) {
      print_value(p, mlirBlockGetArgument(entry, i));
      print_text(p, ": ");
    }
    print_typed_item(p, mlirFunctionTypeGetInput(type, i), list, i);
    if (entry.ptr) print_argument_location(p, mlirBlockGetArgument(entry, i));
  }
  print_text(p, ")");
}

static void print_results(printer *p, MlirType type, MlirAttribute list) {
  intptr_t count = mlirFunctionTypeGetNumResults(type);
  if (!count) return;
  bool bare = count == 1 && !has_entries(list, 0) &&
              !mlirTypeIsAFunction(mlirFunctionTypeGetResult(type, 0));
  print_text(p, bare ? " -> " : " -> (");
  for (intptr_t i = 0; i < count; i++) {
    print_comma(p, i);
    print_typed_item(p, mlirFunctionTypeGetResult(type, i), list, i);
  }
  if (!bare) print_text(p, ")");
}

static bool is_visibility(MlirAttribute attribute) {
  span word = is_string(attribute) ? span_of_ref(mlirStringAttrGetValue(attribute)) : span_of("");
  return span_is(word, "private") || span_is(word, "public") || span_is(word, "nested");
}

static bool print_function_form(printer *p, MlirOperation op) {
  MlirAttribute name = take_loaded_attribute(p, "sym_name"),
                held = take_loaded_attribute(p, "function_type");
  MlirAttribute visibility = take_loaded_attribute(p, "sym_visibility");
  MlirAttribute arguments = take_loaded_attribute(p, "arg_attrs"),
                results = take_loaded_attribute(p, "res_attrs");
  if (!is_string(name) || !held.ptr || !mlirAttributeIsAType(held) ||
      (visibility.ptr && !is_visibility(visibility)) || mlirOperationGetNumRegions(op) != 1)
    return false;
  MlirType type = mlirTypeAttrGetValue(held);
  MlirRegion body = mlirOperationGetRegion(op, 0);
  MlirBlock entry = mlirRegionGetFirstBlock(body);
  if (!mlirTypeIsAFunction(type) || (entry.ptr && !block_matches(entry, type)) ||
      !is_dictionary_list(arguments, mlirFunctionTypeGetNumInputs(type)) ||
      !is_dictionary_list(results, mlirFunctionTypeGetNumResults(type)))
    return false;

  /* Portable syntax starts each function's numbers afresh, unless values outside it have some. */
  bool renumbers = p->options.syntax == SYNTAX_PORTABLE && !p->names.by_owner.count;
  print_text(p, "func.func");
  if (visibility.ptr) {
    print_text(p, " ");
    writer_span(p->out, span_of_ref(mlirStringAttrGetValue(visibility)));
  }
  print_symbol(p, name);
  print_arguments(p, type, entry, arguments);
  print_results(p, type, results);
  print_loaded_attributes(p, " attributes ");
  if (entry.ptr) {
    print_text(p, " ");
    print_region(p, body, OP_FUNCTION, false);
  }
  if (renumbers) p->names = (value_names){0};
  return true;
}

/* Directly inside a function, the "func." prefix is left out. */
static void print_short_name(printer *p, op_kind kind) {
  span name = op_kind_name(kind);
  bool implied = p->parent == OP_FUNCTION && span_starts_with(name, "func.");
  writer_span(p->out, implied ? span_after(name, strlen("func.")) : name);
}

static bool print_return_form(printer *p, MlirOperation op, op_kind kind) {
  if (mlirOperationGetNumResults(op)) return false;
  print_short_name(p, kind);
  print_loaded_attributes(p, " ");
  intptr_t count = mlirOperationGetNumOperands(op);
  if (!count) return true;
  print_text(p, " ");
  print_operands(p, op, 0, count);
  print_text(p, " : ");
  print_operand_types(p, op);
  return true;
}

void print_call_of(printer *p, MlirOperation op, MlirAttribute callee) {
  print_text(p, " ");
  print_attribute(p, callee);
  print_text(p, "(");
  print_operands(p, op, 0, mlirOperationGetNumOperands(op));
  print_text(p, ")");
  print_loaded_attributes(p, " ");
  print_text(p, " : ");
  print_signature(p, op);
}

static bool print_call_form(printer *p, MlirOperation op) {
  MlirAttribute callee = take_loaded_attribute(p, "callee");
  if (!callee.ptr || !mlirAttributeIsAFlatSymbolRef(callee)) return false;
  print_short_name(p, OP_CALL);
  print_call_of(p, op, callee);
  return true;
}

static bool print_constant_form(printer *p, MlirOperation op) {
  MlirAttribute value = take_loaded_attribute(p, "value");
  if (!value.ptr || mlirOperationGetNumOperands(op) || mlirOperationGetNumResults(op) != 1 ||
      mlirAttributeGetType(value).ptr != result_type(op, 0).ptr)
    return false;
  print_short_name(p, OP_CONSTANT);
  print_loaded_attributes(p, " ");
  print_text(p, " ");
  print_attribute(p, value);
  return true;
}

bool print_builtin_form(printer *p, MlirOperation op, op_kind kind) {
  if (mlirOperationGetNumSuccessors(op)) return false;
  load_attributes(p, op);
  if (kind == OP_MODULE || kind == OP_FUNCTION) {
    if (mlirOperationGetNumOperands(op) || mlirOperationGetNumResults(op)) return false;
    return kind == OP_MODULE ? print_module_form(p, op) : print_function_form(p, op);
  }
  if (mlirOperationGetNumRegions(op)) return false;
  if (kind == OP_CALL) return print_call_form(p, op);
  return kind == OP_CONSTANT ? print_constant_form(p, op) : print_return_form(p, op, kind);
}
