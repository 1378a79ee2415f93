#include "mlir_io/properties.h"

#include <mlir-c/BuiltinAttributes.h>
#include <stdlib.h>

#include "mlir_io/capture.h"
#include "mlir_io/op_kind.h"
#include "mlir_io/text/tokens.h"

/* Only MLIR's printer lists the names of an unregistered op's properties. */
struct property_reader {
  MlirOpPrintingFlags flags;
  MlirAsmState state;
  writer printed, name;
};

static void release_reader(void *object) {
  property_reader *reader = object;
  mlirAsmStateDestroy(reader->state);
  mlirOpPrintingFlagsDestroy(reader->flags);
  writer_release(&reader->printed);
  writer_release(&reader->name);
}

property_reader *property_reader_create(arena *memory, MlirModule module) {
  property_reader *reader = ARENA_NEW(memory, property_reader);
  if (!reader) return NULL;
  reader->flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsPrintGenericOpForm(reader->flags);
  mlirOpPrintingFlagsAssumeVerified(reader->flags);
  mlirOpPrintingFlagsUseLocalScope(reader->flags);
  mlirOpPrintingFlagsSkipRegions(reader->flags);
  mlirOpPrintingFlagsElideLargeElementsAttrs(reader->flags, 0);
  reader->state = mlirAsmStateCreateForOperation(mlirModuleGetOperation(module), reader->flags);
  return arena_on_destroy(memory, release_reader, reader) ? reader : NULL;
}

static int compare_names(const void *left, const void *right) {
  span a = identifier_text(((const MlirNamedAttribute *)left)->name);
  span b = identifier_text(((const MlirNamedAttribute *)right)->name);
  size_t shared = a.size < b.size ? a.size : b.size;
  int order = shared ? memcmp(a.data, b.data, shared) : 0;
  return order ? order : (a.size > b.size) - (a.size < b.size);
}

MlirAttribute named_attributes_take(named_attribute_list *list, const char *name) {
  span wanted = span_of(name);
  for (size_t i = 0; i < list->count; i++) {
    MlirNamedAttribute *entry = &list->items[i], taken = *entry;
    if (!span_equal(identifier_text(entry->name), wanted)) continue;
    memmove(entry, entry + 1, (--list->count - i) * sizeof *entry);
    return taken.attribute;
  }
  return mlirAttributeGetNull();
}

void named_attributes_sort(MlirNamedAttribute *items, size_t count) {
  if (count > 1) qsort(items, count, sizeof *items, compare_names);
}

/* The inside of <{ }> in `%0 = "name"(%1)[^bb1] <{...}> ...`, if it is there. */
static bool find_properties(span printed, span *inside) {
  const char *end = printed.data + printed.size, *at = printed.data + span_find(printed, '"');
  at = token_skip_string(at, end);
  while (at && at < end && (*at == '(' || *at == '[')) at = token_skip_group(at, end);
  *inside = (span){"", 0};
  if (!at) return false;
  span rest = {at, (size_t)(end - at)};
  if (!span_starts_with(rest, " <")) return true;
  const char *after = span_starts_with(rest, " <{") ? token_skip_group(at + 2, end) : NULL;
  if (after) *inside = (span){at + 3, (size_t)(after - at - 4)};
  return after != NULL;
}

/* Takes `name = value, ` from the front of `entries`, and leaves the name in `out`. */
static bool take_entry(span *entries, writer *out) {
  const char *at = entries->data, *end = at + entries->size;
  out->size = 0;
  if (*at == '"') {
    at = token_skip_string(at, end);
    if (!at || token_unescape(out, (span){entries->data + 1, (size_t)(at - entries->data - 2)}))
      return false;
  } else {
    while (at < end && continues_word(*at)) writer_char(out, *at++);
  }
  while (at && at < end && *at != ',') {
    if (*at == '"')
      at = token_skip_string(at, end);
    else
      at = strchr("([{<", *at) ? token_skip_group(at, end) : at + 1;
  }
  if (!at) return false;
  *entries = end - at > 2 ? (span){at + 2, (size_t)(end - at - 2)} : (span){"", 0};
  return !out->failure;
}

static graphferry_status add_properties(arena *memory, property_reader *reader, MlirOperation op,
                                        named_attribute_list *out, graphferry_error *error) {
  reader->printed.size = 0;
  mlirOperationPrintWithState(op, reader->state, capture_text, &reader->printed);
  TRY(writer_finish(&reader->printed, error));
  span entries;
  bool readable = find_properties(writer_contents(&reader->printed), &entries);
  while (readable && entries.size) {
    if (out->count == MAX_OP_ATTRIBUTES) return too_many_attributes(error);
    if (!(readable = take_entry(&entries, &reader->name))) break;
    MlirStringRef name = ref_of_span(writer_contents(&reader->name));
    MlirNamedAttribute property = {mlirIdentifierGet(mlirOperationGetContext(op), name),
                                   mlirOperationGetInherentAttributeByName(op, name)};
    readable = property.attribute.ptr != NULL;
    TRY_ALLOC(error, VECTOR_PUSH(memory, out, property));
  }
  if (readable) return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_UNSUPPORTED, "the properties of '%.*s' are no dictionary",
                   SPAN_FORMAT(op_name_of(op)));
}

/* The attributes that a registered op keeps apart. To count them, or to fetch one by index, MLIR
 * makes a dictionary of them all. So those of modules, functions and calls go by name. */
static graphferry_status add_inherent(arena *memory, MlirOperation op, named_attribute_list *out,
                                      graphferry_error *error) {
  static const char *const names[] = {"arg_attrs", "callee",   "function_type", "no_inline",
                                      "res_attrs", "sym_name", "sym_visibility"};
  op_kind kind = op_kind_of(op);
  if (kind == OP_RETURN) return GRAPHFERRY_OK;
  if (kind != OP_MODULE && kind != OP_FUNCTION && kind != OP_CALL) {
    for (intptr_t i = 0, count = mlirOperationGetNumAttributes(op); i < count; i++)
      TRY_ALLOC(error, VECTOR_PUSH(memory, out, mlirOperationGetAttribute(op, i)));
    return GRAPHFERRY_OK;
  }
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    MlirStringRef name = mlirStringRefCreateFromCString(names[i]);
    MlirNamedAttribute entry = {.attribute = mlirOperationGetInherentAttributeByName(op, name)};
    if (!entry.attribute.ptr) continue;
    entry.name = mlirIdentifierGet(mlirOperationGetContext(op), name);
    TRY_ALLOC(error, VECTOR_PUSH(memory, out, entry));
  }
  return GRAPHFERRY_OK;
}

graphferry_status op_attributes(arena *memory, property_reader *reader, MlirOperation op,
                                named_attribute_list *out, graphferry_error *error) {
  out->count = 0;
  intptr_t count = mlirOperationGetNumDiscardableAttributes(op);
  if (count > MAX_OP_ATTRIBUTES) return too_many_attributes(error);
  if (mlirOperationGetTypeID(op).ptr)
    TRY(add_inherent(memory, op, out, error));
  else if (reader)
    TRY(add_properties(memory, reader, op, out, error));
  size_t properties = out->count;
  TRY_ALLOC(error, VECTOR_RESERVE(memory, out, properties + (size_t)count));
  for (intptr_t i = 0; i < count; i++) {
    MlirNamedAttribute entry = mlirOperationGetDiscardableAttribute(op, i);
    if (!properties || !bsearch(&entry, out->items, properties, sizeof entry, compare_names))
      out->items[out->count++] = entry;
  }
  if (properties) named_attributes_sort(out->items, out->count);
  return GRAPHFERRY_OK;
}
