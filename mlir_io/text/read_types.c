/* Types, lists of them and signatures. */
#include <mlir-c/BuiltinTypes.h>

#include "mlir_io/text/reader.h"

graphferry_status read_type_list(reader *r) {
  do {
    MlirType type;
    TRY(read_type(r, &type));
    PUSH(r, types, type);
  } while (accept_text(r, ","));
  return GRAPHFERRY_OK;
}

static graphferry_status read_bracketed_types(reader *r) {
  EXPECT(r, "(");
  if (peek(r) != ')') TRY(read_type_list(r));
  return accept_text(r, ")") ? GRAPHFERRY_OK : expected(r, "',' or ')'");
}

graphferry_status read_signature(reader *r, parsed_text *out) {
  size_t first = r->types.count;
  TRY(descend(r));
  TRY(read_bracketed_types(r));
  size_t inputs = r->types.count - first;
  EXPECT(r, "->");
  if (peek(r) == '(') {
    TRY(read_bracketed_types(r));
  } else {
    MlirType result;
    TRY(read_type(r, &result));
    PUSH(r, types, result);
  }
  r->value_depth--;
  size_t count = r->types.count - first;
  MlirType *types = ARENA_ARRAY(r->memory, MlirType, count);
  TRY_ALLOC(r->error, types);
  if (count) memcpy(types, r->types.items + first, count * sizeof *types);
  r->types.count = first;
  out->signature = (signature){types, inputs, count - inputs};
  return GRAPHFERRY_OK;
}

graphferry_status read_type(reader *r, MlirType *out) {
  if (peek(r) == '(') {
    parsed_text function;
    TRY(read_signature(r, &function));
    signature parts = function.signature;
    *out = mlirFunctionTypeGet(r->context, (intptr_t)parts.inputs, parts.types,
                               (intptr_t)parts.results, parts.types + parts.inputs);
    return GRAPHFERRY_OK;
  }
  if (peek(r) != '!' || !at_alias(r)) return read_type_with_mlir(r, out);
  const parsed_text *alias;
  TRY(read_alias(r, &alias));
  *out = alias->type;
  return GRAPHFERRY_OK;
}
