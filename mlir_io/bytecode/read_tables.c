/* The header of bytecode, and the tables that its ops refer to. Nothing is built yet. */
#include <inttypes.h>

#include "mlir_io/bytecode/reader.h"

static graphferry_status truncated(const bytecode_reader *r) {
  return error_set(r->error, GRAPHFERRY_MALFORMED,
                   "this MLIR bytecode is truncated or damaged: its %zu bytes lack part of a "
                   "section; copy or write the file again",
                   r->input.size);
}

static graphferry_status find_sections(bytecode_reader *r, span sections[SECTION_COUNT]) {
  span rest = span_after(r->input, strlen(BYTECODE_MAGIC));
  if (take_integer(r, &rest, &r->version) != GRAPHFERRY_OK) return truncated(r);
  if (r->version > NEWEST_VERSION)
    return error_set(r->error, GRAPHFERRY_UNSUPPORTED,
                     "this MLIR bytecode is of version %" PRIu64 ", and the newest known is %d; "
                     "write it again with --emit-bytecode-version=%d, or as text",
                     r->version, NEWEST_VERSION, WRITTEN_VERSION);
  size_t producer = span_find(rest, '\0');
  if (producer == rest.size) return truncated(r);
  for (rest = span_after(rest, producer + 1); rest.size;) {
    unsigned id;
    span start = rest, section;
    if (take_section(r, &rest, &id, &section) != GRAPHFERRY_OK) return truncated(r);
    if (id >= SECTION_COUNT || sections[id].data)
      return damaged(r, start, "a section is unknown or repeated");
    sections[id] = section;
  }
  for (unsigned id = 0; id <= SECTION_OPS; id++)
    if (!sections[id].data) return truncated(r);
  if (r->version >= VERSION_WITH_PROPERTIES && !sections[SECTION_PROPERTIES].data)
    return truncated(r);
  return GRAPHFERRY_OK;
}

/* Their sizes come first, and backwards. Each string ends in a NUL. */
static graphferry_status read_strings(bytecode_reader *r, span rest) {
  size_t count;
  TRY(take_count(r, &rest, &count));
  TRY_ALLOC(r->error, VECTOR_RESERVE(r->memory, &r->strings, count));
  r->strings.count = count;
  for (size_t i = count; i-- > 0;) {
    size_t size;
    TRY(take_count(r, &rest, &size));
    if (!size) return damaged(r, rest, "a string has no end");
    rest.size -= size;
    r->strings.items[i] = (span){rest.data + rest.size, size - 1};
  }
  return rest.size ? damaged(r, rest, "the strings do not fill their section") : GRAPHFERRY_OK;
}

/* A string that has a flag from version `flagged_since` on. */
static graphferry_status take_name(const bytecode_reader *r, span *rest, uint64_t flagged_since,
                                   span *out, bool *flag) {
  size_t index;
  *flag = false;
  TRY(take_index(r, rest, r->strings.count, &index, r->version >= flagged_since ? flag : NULL));
  *out = r->strings.items[index];
  return GRAPHFERRY_OK;
}

static graphferry_status read_op_names(bytecode_reader *r, span *rest) {
  size_t dialect, count;
  TRY(take_index(r, rest, r->dialects.count, &dialect, NULL));
  TRY(take_count(r, rest, &count));
  for (size_t i = 0; i < count; i++) {
    op_name name = {.dialect = r->dialects.items[dialect]};
    TRY(take_name(r, rest, VERSION_WITH_PROPERTIES, &name.suffix, &name.was_registered));
    TRY_ALLOC(r->error, VECTOR_PUSH(r->memory, &r->op_names, name));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status read_dialects(bytecode_reader *r, span rest) {
  size_t count;
  TRY(take_count(r, &rest, &count));
  for (size_t i = 0; i < count; i++) {
    span name;
    bool has_version;
    TRY(take_name(r, &rest, VERSION_WITH_DIALECT_VERSIONS, &name, &has_version));
    if (has_version) TRY(take_section(r, &rest, &(unsigned){0}, &(span){0}));
    TRY_ALLOC(r->error, VECTOR_PUSH(r->memory, &r->dialects, name));
  }
  if (r->version >= VERSION_WITH_OP_COUNT) TRY(take_count(r, &rest, &count));
  while (rest.size) TRY(read_op_names(r, &rest));
  return GRAPHFERRY_OK;
}

/* The sizes come in groups, each of one dialect. */
static graphferry_status read_entry_sizes(bytecode_reader *r, span rest, span data) {
  TRY(take_count(r, &rest, &r->attribute_count));
  TRY(take_count(r, &rest, &r->type_count));
  size_t total = r->attribute_count + r->type_count, dialect = 0, left_in_group = 0;
  TRY_ALLOC(r->error, r->entries = ARENA_ARRAY(r->memory, entry, total + 1));
  for (size_t i = 0; i < total; i++, left_in_group--) {
    while (!left_in_group) {
      TRY(take_index(r, &rest, r->dialects.count, &dialect, NULL));
      TRY(take_count(r, &rest, &left_in_group));
    }
    size_t size;
    bool is_encoded;
    TRY(take_index(r, &rest, data.size + 1, &size, &is_encoded));
    r->entries[i] = (entry){data.data, NULL, (uint32_t)dialect, !is_encoded};
    data = span_after(data, size);
  }
  r->entries[total].start = data.data;
  return rest.size ? damaged(r, rest, "there are more sizes than entries") : GRAPHFERRY_OK;
}

static graphferry_status read_blob(const bytecode_reader *r, span rest, span *out) {
  uint64_t alignment, size;
  TRY(take_integer(r, &rest, &alignment));
  TRY(take_integer(r, &rest, &size));
  TRY(take_padding(r, &rest, alignment));
  return take_bytes(r, &rest, size, out);
}

static graphferry_status read_resource_group(bytecode_reader *r, span *rest, span *data,
                                             bool of_dialect) {
  enum { KIND_BLOB = 0 };
  size_t count;
  TRY(take_integer(r, rest, &(uint64_t){0})); /* The tool or dialect that owns them. */
  TRY(take_count(r, rest, &count));
  for (size_t i = 0; i < count; i++) {
    resource added = {0};
    uint64_t size;
    unsigned kind;
    span bytes;
    TRY(take_string(r, rest, &added.name));
    TRY(take_integer(r, rest, &size));
    TRY(take_byte(r, rest, &kind));
    TRY(take_bytes(r, data, size, &bytes));
    if (!of_dialect) continue;
    if (size && kind == KIND_BLOB) TRY(read_blob(r, bytes, &added.blob));
    TRY_ALLOC(r->error, VECTOR_PUSH(r->memory, &r->resources, added));
  }
  return GRAPHFERRY_OK;
}

/* The resources of external tools come first, and no attribute refers to them. */
static graphferry_status read_resources(bytecode_reader *r, span rest, span data) {
  size_t of_tools;
  if (!data.data) return damaged(r, rest, "the resources have no data");
  TRY(take_count(r, &rest, &of_tools));
  for (size_t i = 0; rest.size; i++) TRY(read_resource_group(r, &rest, &data, i >= of_tools));
  return GRAPHFERRY_OK;
}

static graphferry_status read_property_table(bytecode_reader *r, span rest) {
  size_t count;
  TRY(take_count(r, &rest, &count));
  TRY_ALLOC(r->error, VECTOR_RESERVE(r->memory, &r->properties, count));
  while (r->properties.count < count)
    TRY(take_blob(r, &rest, &r->properties.items[r->properties.count++]));
  return GRAPHFERRY_OK;
}

graphferry_status read_tables(bytecode_reader *r, span *ops) {
  span sections[SECTION_COUNT] = {0};
  TRY(find_sections(r, sections));
  TRY(read_strings(r, sections[SECTION_STRINGS]));
  TRY(read_dialects(r, sections[SECTION_DIALECTS]));
  TRY(read_entry_sizes(r, sections[SECTION_ENTRY_SIZES], sections[SECTION_ENTRIES]));
  if (sections[SECTION_RESOURCE_SIZES].size)
    TRY(read_resources(r, sections[SECTION_RESOURCE_SIZES], sections[SECTION_RESOURCES]));
  if (sections[SECTION_PROPERTIES].size) TRY(read_property_table(r, sections[SECTION_PROPERTIES]));
  *ops = sections[SECTION_OPS];
  return GRAPHFERRY_OK;
}
