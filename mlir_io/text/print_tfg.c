/* TensorFlow's custom syntax for the TFG dialect. */
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#include "mlir_io/builtin.h"
#include "mlir_io/text/printer.h"
#include "mlir_io/text/tokens.h"
#include "mlir_io/tfg_ops.h"

enum { MAX_LINED_UP_NAME = 1024 };

static bool is_word(span text) {
  for (size_t i = 0; i < text.size; i++)
    if (!(i ? continues_word(text.data[i]) : starts_word(text.data[i]))) return false;
  return text.size != 0;
}

static void print_op_name(printer *p, MlirOperation op) {
  span name = op_name_of(op), bare = span_after(name, strlen(TFG_PREFIX));
  writer_span(p->out,
              p->tfg_depth == p->region_depth && is_word(bare) && span_find(bare, '.') == bare.size
                  ? bare
                  : name);
}

/* Prints nothing for an empty range. */
static void print_uses(printer *p, MlirOperation op, const char *before, intptr_t first,
                       intptr_t end, const char *after) {
  if (first == end) return;
  print_text(p, before);
  print_operands(p, op, first, end);
  print_text(p, after);
}

static void print_controls(printer *p, MlirOperation op, intptr_t data) {
  print_uses(p, op, " [", data, mlirOperationGetNumOperands(op), "]");
}

static void print_types(printer *p, MlirOperation op, MlirType (*type_at)(MlirOperation, intptr_t),
                        intptr_t first, intptr_t end) {
  for (intptr_t i = first; i < end; i++) {
    print_comma(p, i - first);
    print_type(p, type_at(op, i));
  }
}

static void print_data_types(printer *p, MlirOperation op, intptr_t first, intptr_t data) {
  if (first < data) print_text(p, " : ");
  print_types(p, op, operand_type, first, data);
}

/* `: (operands) -> (results)`, of data alone. */
static void print_data_signature(printer *p, MlirOperation op, tfg_kind kind, intptr_t data) {
  intptr_t results = mlirOperationGetNumResults(op) - 1;
  bool branches = kind == TFG_IF || kind == TFG_CASE;
  print_text(p, " : (");
  print_types(p, op, operand_type, 0, data);
  print_text(p, ")");
  if (!results && !branches) return;
  bool is_bare =
      (branches || kind == TFG_WHILE) && results == 1 && !mlirTypeIsAFunction(result_type(op, 0));
  print_text(p, is_bare ? " -> " : " -> (");
  print_types(p, op, result_type, 0, results);
  if (!is_bare) print_text(p, ")");
}

/* TensorFlow escapes nothing, even where it then cannot read the text back. */
static void print_keyword_string(printer *p, span text) {
  bool is_raw = p->options.lossy;
  for (size_t i = 0; is_raw && i < text.size; i++)
    is_raw = (unsigned char)text.data[i] >= ' ' && text.data[i] != '"' && text.data[i] != '\\';
  if (!is_raw) {
    token_write_string(p->out, text);
    return;
  }
  print_text(p, "\"");
  writer_span(p->out, text);
  print_text(p, "\"");
}

static bool print_node_form(printer *p, MlirOperation op, intptr_t data) {
  MlirAttribute values[TFG_KEYWORD_COUNT];
  for (size_t i = 0; i < TFG_KEYWORD_COUNT; i++) {
    values[i] = take_loaded_attribute(p, tfg_keywords[i].attribute);
    if (values[i].ptr && !is_plain_string(values[i])) return false;
  }
  print_op_name(p, op);
  print_uses(p, op, "(", 0, data, ")");
  print_controls(p, op, data);
  for (size_t i = 0; i < TFG_KEYWORD_COUNT; i++) {
    if (!values[i].ptr) continue;
    print_text(p, " ");
    print_text(p, tfg_keywords[i].keyword);
    print_text(p, "(");
    print_keyword_string(p, span_of_ref(mlirStringAttrGetValue(values[i])));
    print_text(p, ")");
  }
  print_loaded_attributes(p, " ");
  if (mlirOperationGetNumResults(op) > 1)
    print_data_signature(p, op, TFG_NODE, data);
  else
    print_data_types(p, op, 0, data);
  return true;
}

static void print_tfg_region(printer *p, const char *before, MlirOperation op, intptr_t index,
                             bool with_arguments) {
  size_t outer = p->tfg_depth;
  print_text(p, before);
  p->tfg_depth = p->region_depth + 1;
  print_region(p, mlirOperationGetRegion(op, index), OP_OTHER, with_arguments);
  p->tfg_depth = outer;
}

static void print_region_form(printer *p, MlirOperation op, tfg_kind kind, intptr_t data) {
  bool is_loop = kind == TFG_WHILE || kind == TFG_FOR;
  print_op_name(p, op);
  print_uses(p, op, is_loop ? "(" : " ", kind == TFG_FOR ? TFG_FOR_BOUNDS : 0, data,
             is_loop ? ")" : "");
  print_controls(p, op, data);
  static const char *const bound_words[TFG_FOR_BOUNDS] = {" from ", " to ", " by "};
  for (intptr_t i = 0; kind == TFG_FOR && i < TFG_FOR_BOUNDS; i++)
    print_uses(p, op, bound_words[i], i, i + 1, "");
  const char *between = kind == TFG_IF ? " else " : kind == TFG_WHILE ? " do " : ", ";
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); i++)
    print_tfg_region(p, i ? between : kind == TFG_IF ? " then " : " ", op, i, true);
  load_attributes(p, op);
  if (is_loop) (void)take_loaded_attribute(p, TFG_SEGMENTS_ATTR);
  print_loaded_attributes(p, " ");
  if (data) print_data_signature(p, op, kind, data);
}

static void print_yield_form(printer *p, MlirOperation op, bool is_condition, intptr_t data) {
  print_op_name(p, op);
  print_uses(p, op, " ", 0, is_condition, "");
  print_data_types(p, op, 0, is_condition);
  print_uses(p, op, is_condition ? " (" : "(", is_condition, data, ")");
  print_controls(p, op, data);
  (void)take_loaded_attribute(p, TFG_SEGMENTS_ATTR);
  print_loaded_attributes(p, " ");
  print_data_types(p, op, is_condition, data);
}

static void print_dictionary_at(printer *p, MlirAttribute list, intptr_t index) {
  MlirAttribute dictionary = mlirArrayAttrGetElement(list, index);
  if (!mlirDictionaryAttrGetNumElements(dictionary)) return;
  print_text(p, " ");
  print_attribute(p, dictionary);
}

static bool print_return_form(printer *p, MlirOperation op, intptr_t data) {
  MlirAttribute dictionaries = take_loaded_attribute(p, TFG_CONTROL_RETURNS_ATTR);
  intptr_t controls = mlirOperationGetNumOperands(op) - data;
  if (!dictionaries.ptr || !is_dictionary_list(dictionaries, controls)) return false;
  print_op_name(p, op);
  print_uses(p, op, "(", 0, data, ")");
  for (intptr_t i = 0; i < controls; i++) {
    print_uses(p, op, i ? ", " : " [", data + i, data + i + 1, "");
    print_dictionary_at(p, dictionaries, i);
  }
  if (controls) print_text(p, "]");
  print_loaded_attributes(p, " ");
  print_data_types(p, op, 0, data);
  return true;
}

static bool print_get_result_form(printer *p, MlirOperation op) {
  MlirAttribute name = take_loaded_attribute(p, "name"),
                number = take_loaded_attribute(p, "number");
  if (!name.ptr || !is_plain_string(name) || !number.ptr || !mlirAttributeIsAInteger(number) ||
      !is_signless_integer(mlirAttributeGetType(number), 32) ||
      mlirIntegerAttrGetValueInt(number) < 0 ||
      result_type(op, 0).ptr != tfg_generic_type(mlirOperationGetContext(op)).ptr)
    return false;
  print_op_name(p, op);
  print_uses(p, op, "(", 0, 1, ") ");
  print_attribute(p, name);
  print_text(p, " : ");
  writer_int(p->out, mlirIntegerAttrGetValueInt(number));
  print_loaded_attributes(p, " ");
  return true;
}

static void print_new_line(printer *p, size_t indent) {
  print_text(p, "\n");
  writer_spaces(p->out, 2 * p->region_depth + indent);
}

/* Whether the type and the list describe the block's arguments, and give no control attributes. */
static bool describes_arguments(MlirType type, MlirAttribute dictionaries, MlirBlock block) {
  intptr_t count = mlirBlockGetNumArguments(block);
  bool fits = mlirFunctionTypeGetNumInputs(type) == count && dictionaries.ptr &&
              is_dictionary_list(dictionaries, count);
  for (intptr_t i = 0; fits && i < count; i++)
    fits = mlirFunctionTypeGetInput(type, i).ptr ==
               mlirValueGetType(mlirBlockGetArgument(block, i)).ptr &&
           !(i % 2 && mlirDictionaryAttrGetNumElements(mlirArrayAttrGetElement(dictionaries, i)));
  return fits;
}

static bool print_function_form(printer *p, MlirOperation op) {
  MlirAttribute name = take_loaded_attribute(p, "sym_name"),
                generic = take_loaded_attribute(p, "generic");
  MlirAttribute held = take_loaded_attribute(p, "function_type");
  MlirAttribute arguments = take_loaded_attribute(p, "arg_attrs"),
                results = take_loaded_attribute(p, "res_attrs");
  if (!name.ptr || !is_plain_string(name) || !held.ptr || !mlirAttributeIsAType(held)) return false;
  MlirType type = mlirTypeAttrGetValue(held);
  MlirBlock block = op_only_block(op);
  if (!mlirTypeIsAFunction(type) || !describes_arguments(type, arguments, block) || !results.ptr ||
      !is_dictionary_list(results, mlirFunctionTypeGetNumResults(type)) ||
      (generic.ptr && !mlirAttributeIsAUnit(generic)))
    return false;
  assign_tfg_names(p, op, arguments);
  span symbol = span_of_ref(mlirStringAttrGetValue(name));
  print_text(p, generic.ptr ? "tfg.func generic @" : "tfg.func @");
  token_write_name(p->out, symbol);
  print_text(p, "(");
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); i += 2) {
    print_comma(p, i);
    /* TensorFlow lines the arguments up, but a long name would make that quadratic. */
    if (i)
      print_new_line(p,
                     strlen("tfg.func @(") + (symbol.size < MAX_LINED_UP_NAME ? symbol.size : 0));
    print_value(p, mlirBlockGetArgument(block, i));
    print_text(p, ": ");
    print_type(p, mlirFunctionTypeGetInput(type, i));
    print_dictionary_at(p, arguments, i);
  }
  print_text(p, ")");
  intptr_t count = mlirFunctionTypeGetNumResults(type);
  for (intptr_t i = 0; i < count; i++) {
    print_comma(p, i);
    print_new_line(p, 0);
    print_text(p, i ? "         " : "     -> (");
    print_type(p, mlirFunctionTypeGetResult(type, i));
    print_dictionary_at(p, results, i);
  }
  if (count) print_text(p, ")");
  print_new_line(p, 0);
  print_loaded_attributes(p, " attributes ");
  print_tfg_region(p, " ", op, 0, false);
  return true;
}

static bool print_graph_form(printer *p, MlirOperation op) {
  MlirAttribute version = take_loaded_attribute(p, "version");
  if (!version.ptr || !mlirAttributeIsAOpaque(version)) return false;
  assign_tfg_names(p, op, mlirAttributeGetNull());
  print_text(p, "tfg.graph ");
  print_attribute(p, version);
  print_loaded_attributes(p, " attributes ");
  print_tfg_region(p, " ", op, 0, false);
  return true;
}

bool print_tfg_form(printer *p, MlirOperation op) {
  tfg_kind kind = tfg_kind_of(op);
  if (kind == TFG_NONE || !is_word(op_name_of(op))) return false;
  if (!p->tfg_control.ptr) p->tfg_control = tfg_control_type(mlirOperationGetContext(op));
  if (tfg_op_fault(p->tfg_control, op, kind)) return false;
  /* The names that a graph or function gives could hide those of values around it. */
  bool is_outermost = p->region_depth == 1 && p->parent == OP_MODULE;
  intptr_t data = tfg_data_operand_count(p->tfg_control, op);
  load_attributes(p, op);
  switch (kind) {
  case TFG_GRAPH: return is_outermost && print_graph_form(p, op);
  case TFG_FUNCTION: return is_outermost && print_function_form(p, op);
  case TFG_GET_RESULT: return print_get_result_form(p, op);
  case TFG_RETURN: return print_return_form(p, op, data);
  case TFG_NODE: return print_node_form(p, op, data);
  case TFG_YIELD:
  case TFG_CONDITION: print_yield_form(p, op, kind == TFG_CONDITION, data); return true;
  default: print_region_form(p, op, kind, data); return true;
  }
}
