/* An entry is in the builtin dialect's own encoding, or else is text. Text serves for all that is
 * neither numerous nor large. */
#include "mlir_io/bytecode/write_tables.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#include "mlir_io/builtin.h"
#include "mlir_io/bytecode/format.h"
#include "mlir_io/capture.h"
#include "mlir_io/module_io.h"
#include "mlir_io/op_kind.h"

/* Export copies a name or notes for each op, so the reader refuses long ones that too many share. A
 * name may take one byte to refer to, and notes come with an op of some dozens. */
enum {
  LONGEST_SHARED_NAME = EXPANSION_PER_BYTE / 2,
  LONGEST_SHARED_NOTES = 4 * EXPANSION_PER_BYTE
};

static size_t add_attribute(bytecode_tables *tables, MlirAttribute attribute);
static size_t number_attribute(bytecode_tables *tables, MlirAttribute attribute);

size_t number_string(bytecode_tables *tables, span text) {
  writer_span(&tables->strings, text);
  writer_char(&tables->strings, '\0');
  tables->lacks_memory |= !VECTOR_PUSH(tables->memory, &tables->string_sizes, text.size + 1);
  return tables->string_sizes.count - 1;
}

static size_t finish_entry(entry_table *table, bool is_encoded) {
  size_t end = table->data.size + table->borrowed_size;
  bytecode_put_flagged(&table->sizes, end - table->entry_start, is_encoded);
  table->entry_start = end;
  return table->count++;
}

static size_t finish_text_entry(entry_table *table) {
  writer_char(&table->data, '\0');
  return finish_entry(table, false);
}

static size_t remember(bytecode_tables *tables, const void *handle, size_t number) {
  tables->lacks_memory |=
      !pointer_map_put(tables->memory, &tables->numbers, handle, map_value_of_index(number));
  return number;
}

size_t number_type(bytecode_tables *tables, MlirType type) {
  const void *known = pointer_map_get(&tables->numbers, type.ptr);
  if (known) return map_index_of_value(known);
  mlirTypePrint(type, capture_text, &tables->types.data);
  return remember(tables, type.ptr, finish_text_entry(&tables->types));
}

static void push_part(bytecode_tables *tables, size_t part) {
  tables->lacks_memory |= !VECTOR_PUSH(tables->memory, &tables->parts, part);
}

/* Writes the parts from `first` on, and takes them off the stack. */
static void put_parts(bytecode_tables *tables, size_t first) {
  for (size_t i = first; i < tables->parts.count; i++)
    bytecode_put_integer(&tables->attributes.data, tables->parts.items[i]);
  tables->parts.count = first;
}

static size_t add_entry(bytecode_tables *tables, const size_t *parts, size_t count) {
  for (size_t i = 0; i < count; i++) bytecode_put_integer(&tables->attributes.data, parts[i]);
  return finish_entry(&tables->attributes, true);
}

static size_t add_string(bytecode_tables *tables, span text) {
  return add_entry(tables, (size_t[]){CODE_STRING, number_string(tables, text)}, 2);
}

static size_t number_identifier(bytecode_tables *tables, MlirIdentifier identifier) {
  return number_attribute(tables, (MlirAttribute){identifier.ptr});
}

static void push_named(bytecode_tables *tables, MlirNamedAttribute member) {
  push_part(tables, number_identifier(tables, member.name));
  push_part(tables, number_attribute(tables, member.attribute));
}

static size_t bytes_written(const bytecode_tables *tables) {
  return tables->strings.size + tables->attributes.data.size;
}

static size_t number_notes(bytecode_tables *tables, MlirAttribute notes) {
  const void *known = pointer_map_get(&tables->numbers, notes.ptr);
  if (known) return map_index_of_value(known);
  size_t before = bytes_written(tables);
  tables->is_in_notes = true;
  size_t number = add_attribute(tables, notes);
  tables->is_in_notes = false;
  bool is_long = bytes_written(tables) - before > LONGEST_SHARED_NOTES;
  return is_long ? number : remember(tables, notes.ptr, number);
}

static void push_fused(bytecode_tables *tables, MlirLocation location) {
  MlirAttribute metadata = mlirLocationFusedGetMetadata(location);
  size_t count = mlirLocationFusedGetNumLocations(location);
  MlirLocation *members = ARENA_ARRAY(tables->memory, MlirLocation, count);
  tables->lacks_memory |= !members;
  if (!members) return;
  mlirLocationFusedGetLocations(location, members);
  push_part(tables, metadata.ptr ? CODE_FUSED_WITH_METADATA : CODE_FUSED);
  push_part(tables, count);
  for (size_t i = 0; i < count; i++) push_part(tables, number_location(tables, members[i]));
  if (metadata.ptr) push_part(tables, number_notes(tables, metadata));
}

static void push_location(bytecode_tables *tables, MlirLocation location) {
  if (mlirLocationIsAFused(location)) {
    push_fused(tables, location);
  } else if (mlirLocationIsAName(location)) {
    push_part(tables, CODE_NAME);
    push_part(tables, add_string(tables, identifier_text(mlirLocationNameGetName(location))));
    push_part(tables, number_location(tables, mlirLocationNameGetChildLoc(location)));
  } else if (mlirLocationIsACallSite(location)) {
    push_part(tables, CODE_CALL_SITE);
    push_part(tables, number_location(tables, mlirLocationCallSiteGetCallee(location)));
    push_part(tables, number_location(tables, mlirLocationCallSiteGetCaller(location)));
  }
}

static void push_dense_strings(bytecode_tables *tables, MlirAttribute tensor) {
  bool is_splat = mlirDenseElementsAttrIsSplat(tensor);
  push_part(tables, CODE_DENSE_STRINGS);
  push_part(tables, number_type(tables, mlirAttributeGetType(tensor)));
  push_part(tables, is_splat);
  for (intptr_t i = 0, count = is_splat ? 1 : mlirElementsAttrGetNumElements(tensor); i < count;
       i++)
    push_part(tables,
              number_string(tables, span_of_ref(mlirDenseElementsAttrGetStringValue(tensor, i))));
}

/* Pushes nothing for an attribute that is to be text. */
static void push_attribute(bytecode_tables *tables, MlirAttribute attribute) {
  if (is_plain_string(attribute)) {
    push_part(tables, CODE_STRING);
    push_part(tables, number_string(tables, span_of_ref(mlirStringAttrGetValue(attribute))));
  } else if (mlirAttributeIsALocation(attribute)) {
    push_location(tables, mlirLocationFromAttribute(attribute));
  } else if (mlirAttributeIsAArray(attribute)) {
    intptr_t count = mlirArrayAttrGetNumElements(attribute);
    push_part(tables, CODE_ARRAY);
    push_part(tables, (size_t)count);
    for (intptr_t i = 0; i < count; i++)
      push_part(tables, number_attribute(tables, mlirArrayAttrGetElement(attribute, i)));
  } else if (mlirAttributeIsADictionary(attribute)) {
    intptr_t count = mlirDictionaryAttrGetNumElements(attribute);
    push_part(tables, CODE_DICTIONARY);
    push_part(tables, (size_t)count);
    for (intptr_t i = 0; i < count; i++)
      push_named(tables, mlirDictionaryAttrGetElement(attribute, i));
  } else if (mlirAttributeIsAFlatSymbolRef(attribute)) {
    push_part(tables, CODE_FLAT_SYMBOL);
    push_part(tables, add_string(tables, span_of_ref(mlirFlatSymbolRefAttrGetValue(attribute))));
  } else if (is_i64_attribute(attribute)) {
    uint64_t bits = (uint64_t)mlirIntegerAttrGetValueInt(attribute);
    push_part(tables, CODE_INTEGER);
    push_part(tables, number_type(tables, mlirAttributeGetType(attribute)));
    push_part(tables, bits << 1 ^ -(bits >> 63));
  } else if (mlirAttributeIsADenseElements(attribute) &&
             mlirTypeIsAOpaque(mlirShapedTypeGetElementType(mlirAttributeGetType(attribute)))) {
    push_dense_strings(tables, attribute);
  }
}

static size_t add_tensor(bytecode_tables *tables, MlirType type, span bytes) {
  entry_table *table = &tables->attributes;
  bytecode_put_integer(&table->data, CODE_DENSE_NUMBERS);
  bytecode_put_integer(&table->data, number_type(tables, type));
  bytecode_put_integer(&table->data, bytes.size);
  tables->lacks_memory |=
      !VECTOR_PUSH(tables->memory, &table->borrowed, (borrowed_bytes){table->data.size, bytes});
  table->borrowed_size += bytes.size;
  return finish_entry(table, true);
}

static size_t add_attribute(bytecode_tables *tables, MlirAttribute attribute) {
  span bytes;
  if (weights_find(tables->weights, attribute, &bytes) || weights_dense_bytes(attribute, &bytes))
    return add_tensor(tables, mlirAttributeGetType(attribute), bytes);
  size_t first = tables->parts.count;
  push_attribute(tables, attribute);
  if (tables->parts.count == first) {
    mlirAttributePrint(attribute, capture_text, &tables->attributes.data);
    return finish_text_entry(&tables->attributes);
  }
  put_parts(tables, first);
  return finish_entry(&tables->attributes, true);
}

static size_t number_attribute(bytecode_tables *tables, MlirAttribute attribute) {
  if (tables->is_in_notes) return add_attribute(tables, attribute);
  const void *known = pointer_map_get(&tables->numbers, attribute.ptr);
  if (known || tables->lacks_memory) return map_index_of_value(known);
  return remember(tables, attribute.ptr, add_attribute(tables, attribute));
}

/* A fused location is never shared, as that would share its parts, however long. */
static bool may_be_shared(MlirLocation location) {
  while (mlirLocationIsACallSite(location)) location = mlirLocationCallSiteGetCallee(location);
  if (!mlirLocationIsAName(location)) return !mlirLocationIsAFused(location);
  return identifier_text(mlirLocationNameGetName(location)).size <= LONGEST_SHARED_NAME;
}

size_t number_location(bytecode_tables *tables, MlirLocation location) {
  MlirAttribute attribute = mlirLocationGetAttribute(location);
  return may_be_shared(location) ? number_attribute(tables, attribute)
                                 : add_attribute(tables, attribute);
}

/* The location that the op would have had without a ledger. Names are unique, so there is nothing
 * to look up. */
static size_t add_held_location(bytecode_tables *tables, MlirLocation shared, MlirLocation label,
                                span name) {
  MlirAttribute notes = mlirLocationFusedGetMetadata(shared);
  size_t unknown = number_location(tables, mlirLocationNameGetChildLoc(tables->ledger->held_name));
  size_t named = add_entry(tables, (size_t[]){CODE_NAME, add_string(tables, name), unknown}, 3);
  size_t parts[] = {CODE_FUSED, 2, number_location(tables, label), named, 0};
  if (!notes.ptr) return add_entry(tables, parts, 4);
  parts[0] = CODE_FUSED_WITH_METADATA;
  parts[4] = number_notes(tables, notes);
  return add_entry(tables, parts, 5);
}

size_t number_op_location(bytecode_tables *tables, MlirOperation op) {
  MlirLocation location = mlirOperationGetLocation(op);
  MlirLocation label = ledger_label(tables->ledger, location);
  span name = label.ptr ? ledger_find(tables->ledger, op).name : (span){0};
  /* An island, its op and its yield come together. */
  if (location.ptr != tables->last_op.location.ptr || name.data != tables->last_op.name) {
    tables->last_op.location = location;
    tables->last_op.name = name.data;
    tables->last_op.number = label.ptr ? add_held_location(tables, location, label, name)
                                       : number_location(tables, location);
  }
  return tables->last_op.number;
}

size_t number_op_attributes(bytecode_tables *tables, const named_attribute_list *sorted) {
  size_t first = tables->parts.count;
  push_part(tables, CODE_DICTIONARY);
  push_part(tables, sorted->count);
  for (size_t i = 0; i < sorted->count; i++) push_named(tables, sorted->items[i]);
  writer *data = &tables->attributes.data;
  size_t start = data->size;
  put_parts(tables, first);
  void **number = string_map_slot_copying(tables->memory, &tables->dictionaries,
                                          span_after(writer_contents(data), start));
  tables->lacks_memory |= !number;
  if (!number) return 0;
  if (*number)
    data->size = start;
  else
    *number = map_value_of_index(finish_entry(&tables->attributes, true));
  return map_index_of_value(*number);
}

bool tables_are_whole(const bytecode_tables *tables) {
  return !tables->lacks_memory && !tables->strings.failure && !tables->attributes.data.failure &&
         !tables->attributes.sizes.failure && !tables->types.data.failure &&
         !tables->types.sizes.failure;
}

void section_write(writer *out, char id, const writer *head, const writer *body) {
  if (!out->failure) out->failure = head->failure ? head->failure : body->failure;
  writer_char(out, id);
  bytecode_put_integer(out, head->size + body->size);
  writer_span(out, writer_contents(head));
  writer_span(out, writer_contents(body));
}

static void write_strings(const bytecode_tables *tables, writer *out) {
  writer head = {0};
  bytecode_put_integer(&head, tables->string_sizes.count);
  for (size_t i = tables->string_sizes.count; i-- > 0;)
    bytecode_put_integer(&head, tables->string_sizes.items[i]);
  section_write(out, SECTION_STRINGS, &head, &tables->strings);
  writer_release(&head);
}

static void write_entry_sizes(const bytecode_tables *tables, size_t builtin, writer *out) {
  const entry_table *both[] = {&tables->attributes, &tables->types};
  writer head = {0}, body = {0};
  for (size_t i = 0; i < COUNT_OF(both); i++) {
    bytecode_put_integer(&head, both[i]->count);
    if (!both[i]->count) continue;
    bytecode_put_integer(&body, builtin);
    bytecode_put_integer(&body, both[i]->count);
    writer_span(&body, writer_contents(&both[i]->sizes));
  }
  section_write(out, SECTION_ENTRY_SIZES, &head, &body);
  writer_release(&head);
  writer_release(&body);
}

static void write_entries(const bytecode_tables *tables, writer *out) {
  const entry_table *table = &tables->attributes;
  span data = writer_contents(&table->data);
  writer_char(out, SECTION_ENTRIES);
  bytecode_put_integer(out, data.size + table->borrowed_size + tables->types.data.size);
  size_t written = 0;
  for (size_t i = 0; i < table->borrowed.count; i++) {
    const borrowed_bytes *tensor = &table->borrowed.items[i];
    writer_bytes(out, data.data + written, tensor->offset - written);
    writer_span(out, tensor->bytes);
    written = tensor->offset;
  }
  writer_span(out, span_after(data, written));
  writer_span(out, writer_contents(&tables->types.data));
}

void tables_write(const bytecode_tables *tables, size_t builtin, writer *out) {
  write_strings(tables, out);
  write_entry_sizes(tables, builtin, out);
  write_entries(tables, out);
}

void tables_release(bytecode_tables *tables) {
  writer_release(&tables->strings);
  writer_release(&tables->attributes.data);
  writer_release(&tables->attributes.sizes);
  writer_release(&tables->types.data);
  writer_release(&tables->types.sizes);
}
