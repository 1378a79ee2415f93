/* From version 5 on, an op that its writer knew has its properties packed without their names. */
#include <mlir-c/BuiltinAttributes.h>

#include "mlir_io/bytecode/reader.h"

enum { MOST_PROPERTIES = 6 };

/* As MLIR 17 to 22 have them. Releases add properties, so their number tells which they are.
 * "?" marks optional ones. */
static const struct layout {
  op_kind kind;
  size_t count;
  const char *names[MOST_PROPERTIES];
} layouts[] = {
    {OP_MODULE, 2, {"?sym_name", "?sym_visibility"}},
    {OP_FUNCTION, 5, {"?arg_attrs", "function_type", "?res_attrs", "sym_name", "?sym_visibility"}},
    {OP_FUNCTION,
     6,
     {"?arg_attrs", "function_type", "?no_inline", "?res_attrs", "sym_name", "?sym_visibility"}},
    {OP_CALL, 1, {"callee"}},
    {OP_CALL, 2, {"callee", "?no_inline"}},
    {OP_CALL, 4, {"?arg_attrs", "callee", "?no_inline", "?res_attrs"}},
    {OP_CONSTANT, 1, {"value"}},
};

static const struct layout *find_layout(op_kind kind, span packed) {
  size_t count = 0;
  while (count <= MOST_PROPERTIES && bytecode_take_integer(&packed, &(uint64_t){0})) count++;
  for (size_t i = 0; i < COUNT_OF(layouts); i++)
    if (layouts[i].kind == kind && layouts[i].count == count) return &layouts[i];
  return NULL;
}

static graphferry_status unpack(bytecode_reader *r, const struct layout *layout, span packed,
                                MlirAttribute *out) {
  MlirNamedAttribute found[MOST_PROPERTIES];
  intptr_t count = 0;
  for (size_t i = 0; i < layout->count; i++) {
    const char *name = layout->names[i];
    bool is_optional = *name == '?', is_present = true;
    size_t index;
    TRY(take_index(r, &packed, r->attribute_count, &index, is_optional ? &is_present : NULL));
    if (!is_present) continue;
    found[count].name =
        mlirIdentifierGet(r->context, mlirStringRefCreateFromCString(name + is_optional));
    TRY(op_attribute_at(r, index, &found[count++].attribute));
  }
  *out = mlirDictionaryAttrGet(r->context, count, found);
  return GRAPHFERRY_OK;
}

graphferry_status take_properties(bytecode_reader *r, span *rest, const op_name *name,
                                  MlirAttribute *out) {
  size_t index;
  TRY(take_index(r, rest, r->properties.count, &index, NULL));
  span packed = r->properties.items[index];
  if (name->was_registered) {
    const struct layout *layout = find_layout(name->kind, packed);
    if (layout) return unpack(r, layout, packed, out);
  } else {
    TRY(take_index(r, &packed, r->attribute_count, &index, NULL));
    TRY(op_attribute_at(r, index, out));
    if (mlirAttributeIsADictionary(*out)) return GRAPHFERRY_OK;
  }
  return error_set(r->error, GRAPHFERRY_UNSUPPORTED,
                   "the properties of '%.*s' have no names; write the module as text, or as "
                   "bytecode of version 4 or less, with the program that made it",
                   SPAN_FORMAT(name->text));
}
