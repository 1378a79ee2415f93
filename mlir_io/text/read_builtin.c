/* The short forms of modules, functions and the few ops that come with them. */
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#include "mlir_io/text/reader.h"

graphferry_status read_string_as(reader *r, op_state *state, const char *name) {
  span text;
  TRY(read_string(r, &text));
  return add_attribute(r, state, name, mlirStringAttrGet(r->context, ref_of_span(text)));
}

graphferry_status read_own_name(reader *r, op_state *state) {
  span name;
  TRY(read_symbol_name(r, &name));
  return add_attribute(r, state, "sym_name", mlirStringAttrGet(r->context, ref_of_span(name)));
}

static graphferry_status read_attributes_keyword(reader *r, op_state *state) {
  if (!accept_word(r, "attributes")) return GRAPHFERRY_OK;
  return peek(r) == '{' ? read_optional_attributes(r, state) : expected(r, "'{'");
}

static graphferry_status read_body(reader *r, bool is_present) {
  region_scope scope;
  TRY(open_region(r, &scope));
  /* Without arguments, the first block may come with a label. */
  if (is_present && r->arguments.count && r->arguments.items[0].name.size) TRY(start_block(r));
  r->arguments.count = 0;
  if (is_present) TRY(read_blocks(r));
  if (is_present && !scope.block.ptr) TRY(start_block(r));
  return close_region(r);
}

static graphferry_status read_module_form(reader *r, op_state *state) {
  if (peek(r) == '@') TRY(read_own_name(r, state));
  TRY(read_attributes_keyword(r, state));
  return read_body(r, true);
}

static graphferry_status read_arguments(reader *r) {
  EXPECT(r, "(");
  for (bool more = peek(r) != ')'; more; more = accept_text(r, ",")) TRY(read_argument(r, true));
  return accept_text(r, ")") ? GRAPHFERRY_OK : expected(r, "',' or ')'");
}

/* Adds the list of the attributes of some of `r->arguments`, unless none has any. */
static graphferry_status add_attribute_list(reader *r, op_state *state, const char *name,
                                            size_t first, size_t end) {
  bool any = false;
  for (size_t i = first; i < end; i++) any |= r->arguments.items[i].attributes.count != 0;
  if (!any) return GRAPHFERRY_OK;
  for (size_t i = first; i < end; i++) {
    attribute_list list = r->arguments.items[i].attributes;
    PUSH(r, elements, mlirDictionaryAttrGet(r->context, (intptr_t)list.count, list.items));
  }
  r->elements.count = 0;
  return add_attribute(r, state, name,
                       mlirArrayAttrGet(r->context, (intptr_t)(end - first), r->elements.items));
}

/* Leaves the inputs in `r->arguments`. */
static graphferry_status read_function_type(reader *r, op_state *state) {
  TRY(read_arguments(r));
  size_t inputs = r->arguments.count;
  if (accept_text(r, "->")) {
    block_argument only = {0};
    TRY(peek(r) == '(' ? read_arguments(r) : read_type(r, &only.type));
    if (only.type.ptr) PUSH(r, arguments, only);
  }
  size_t total = r->arguments.count;
  MlirType *types = ARENA_ARRAY(r->memory, MlirType, total);
  TRY_ALLOC(r->error, types);
  for (size_t i = 0; i < total; i++) types[i] = r->arguments.items[i].type;
  MlirType type = mlirFunctionTypeGet(r->context, (intptr_t)inputs, types,
                                      (intptr_t)(total - inputs), types + inputs);
  TRY(add_attribute(r, state, "function_type", mlirTypeAttrGet(type)));
  TRY(add_attribute_list(r, state, "arg_attrs", 0, inputs));
  TRY(add_attribute_list(r, state, "res_attrs", inputs, total));
  r->arguments.count = inputs;
  return GRAPHFERRY_OK;
}

graphferry_status read_visibility(reader *r, op_state *state) {
  span word = peek_word(r);
  if (accept_word(r, "private") || accept_word(r, "public") || accept_word(r, "nested"))
    TRY(add_attribute(r, state, "sym_visibility",
                      mlirStringAttrGet(r->context, ref_of_span(word))));
  return GRAPHFERRY_OK;
}

static graphferry_status read_function_form(reader *r, op_state *state) {
  TRY(read_visibility(r, state));
  TRY(read_own_name(r, state));
  TRY(read_function_type(r, state));
  TRY(read_attributes_keyword(r, state));
  return read_body(r, peek(r) == '{' && !span_starts_with(rest_of_input(r), "{-#"));
}

/* The N of an attribute `prefix`N = {...}, or `limit` or more. */
static size_t numbered_dictionary(MlirNamedAttribute entry, const char *prefix, size_t limit) {
  span name = identifier_text(entry.name);
  if (!span_starts_with(name, prefix) || span_is(name, prefix) ||
      !mlirAttributeIsADictionary(entry.attribute))
    return limit;
  size_t number = 0;
  for (size_t i = strlen(prefix); i < name.size && number < limit; i++)
    number = is_digit(name.data[i]) ? number * 10 + (size_t)(name.data[i] - '0') : limit;
  return number;
}

/* Turns arg0 = {...}, arg1 = {...} into one list. */
static graphferry_status gather_numbered(reader *r, op_state *state, const char *prefix,
                                         const char *list_name, size_t count) {
  for (size_t i = 0; i < count; i++) PUSH(r, elements, mlirDictionaryAttrGet(r->context, 0, NULL));
  r->elements.count = 0;
  size_t kept = state->first_entry, total = r->entries.count;
  for (size_t i = kept; i < total; i++) {
    MlirNamedAttribute entry = r->entries.items[i];
    size_t number = numbered_dictionary(entry, prefix, count);
    if (number < count)
      r->elements.items[number] = entry.attribute;
    else
      r->entries.items[kept++] = entry;
  }
  r->entries.count = kept;
  if (kept == total) return GRAPHFERRY_OK;
  return add_attribute(r, state, list_name,
                       mlirArrayAttrGet(r->context, (intptr_t)count, r->elements.items));
}

graphferry_status update_function_attributes(reader *r, op_state *state) {
  MlirNamedAttribute *old = NULL;
  for (size_t i = state->first_entry; i < r->entries.count; i++) {
    span name = identifier_text(r->entries.items[i].name);
    if (span_is(name, "function_type")) return GRAPHFERRY_OK;
    if (span_is(name, "type")) old = &r->entries.items[i];
  }
  if (!old || !mlirAttributeIsAType(old->attribute)) return GRAPHFERRY_OK;
  MlirType type = mlirTypeAttrGetValue(old->attribute);
  if (!mlirTypeIsAFunction(type)) return GRAPHFERRY_OK;
  old->name = mlirIdentifierGet(r->context, ref_of_text("function_type"));
  TRY(gather_numbered(r, state, "arg", "arg_attrs", (size_t)mlirFunctionTypeGetNumInputs(type)));
  return gather_numbered(r, state, "result", "res_attrs",
                         (size_t)mlirFunctionTypeGetNumResults(type));
}

graphferry_status read_call_form(reader *r, op_state *state) {
  span callee;
  TRY(read_symbol_name(r, &callee));
  TRY(add_attribute(r, state, "callee", mlirFlatSymbolRefAttrGet(r->context, ref_of_span(callee))));
  EXPECT(r, "(");
  TRY(read_uses(r));
  EXPECT(r, ")");
  TRY(read_optional_attributes(r, state));
  EXPECT(r, ":");
  signature types;
  TRY(read_op_signature(r, state, &types));
  return apply_signature(r, state, types, false);
}

static graphferry_status read_constant_form(reader *r, op_state *state) {
  TRY(read_optional_attributes(r, state));
  const char *start = r->cursor.at;
  MlirAttribute value;
  TRY(read_attribute(r, &value));
  MlirType type = mlirAttributeGetType(value);
  if (mlirTypeIsANone(type)) return syntax_error(r, start, "expected a number or a tensor");
  PUSH(r, results, type);
  return add_attribute(r, state, "value", value);
}

/* func.constant @f : type, and func.call_indirect %f(%a) : type. MLIR would look for the function,
 * so read_upstream.c cannot have the func dialect. */
static graphferry_status read_function_value_form(reader *r, op_state *state, bool is_call) {
  MlirType type;
  span name;
  if (is_call) {
    TRY(read_uses(r));
    EXPECT(r, "(");
    TRY(read_uses(r));
    EXPECT(r, ")");
  }
  TRY(read_optional_attributes(r, state));
  if (!is_call) {
    TRY(read_symbol_name(r, &name));
    TRY(add_attribute(r, state, "value", mlirFlatSymbolRefAttrGet(r->context, ref_of_span(name))));
  }
  EXPECT(r, ":");
  if (peek(r) != '(') return expected(r, "the type of a function");
  TRY(read_type(r, &type));
  if (!is_call) return apply_signature(r, state, (signature){&type, 0, 1}, false);
  size_t first = r->types.count;
  intptr_t inputs = mlirFunctionTypeGetNumInputs(type),
           results = mlirFunctionTypeGetNumResults(type);
  PUSH(r, types, type);
  for (intptr_t i = 0; i < inputs + results; i++)
    PUSH(r, types,
         i < inputs ? mlirFunctionTypeGetInput(type, i)
                    : mlirFunctionTypeGetResult(type, i - inputs));
  r->types.count = first;
  return apply_signature(
      r, state, (signature){r->types.items + first, (size_t)inputs + 1, (size_t)results}, false);
}

graphferry_status read_builtin_form(reader *r, op_state *state) {
  switch (state->cache->kind) {
  case OP_MODULE: return read_module_form(r, state);
  case OP_FUNCTION: return read_function_form(r, state);
  case OP_CALL: return read_call_form(r, state);
  case OP_CONSTANT: return read_constant_form(r, state);
  case OP_RETURN:
  case OP_DEVICE_RETURN:
    TRY(read_optional_attributes(r, state));
    return read_typed_operands(r, state);
  default:
    if (span_is(state->cache->name, "func.constant"))
      return read_function_value_form(r, state, false);
    if (span_is(state->cache->name, "func.call_indirect") ||
        span_is(state->cache->name, "call_indirect")) {
      cursor start = state->start;
      TRY(start_op(r, span_of("func.call_indirect"), state));
      state->start = start;
      return read_function_value_form(r, state, true);
    }
    return span_starts_with(state->cache->name, "tf_device.") ? read_device_form(r, state)
                                                              : read_upstream_form(r, state);
  }
}
