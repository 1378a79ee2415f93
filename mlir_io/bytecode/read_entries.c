/* Builds each attribute and type when it is first used, and limits how far sharing expands. */
#include <mlir-c/BuiltinAttributes.h>

#include "mlir_io/bytecode/reader.h"

enum { BASE_PARTS = 1 << 20, PARTS_PER_BYTE = 16 };

static graphferry_status build_from_text(const bytecode_reader *r, span text, bool is_type,
                                         const void **out) {
  if (!text.size || text.data[text.size - 1]) return damaged(r, text, "a text has no end");
  text.size--;
  MlirAttribute attribute;
  TRY_AT(r->error, attribute_read(r->context, text, &attribute, r->error),
         "at byte %td of this MLIR bytecode", text.data - r->input.data);
  if (!is_type)
    *out = attribute.ptr;
  else if (mlirAttributeIsAType(attribute))
    *out = mlirTypeAttrGetValue(attribute).ptr;
  return GRAPHFERRY_OK;
}

static graphferry_status build_from_code(bytecode_reader *r, const entry *found, bool is_type,
                                         const void **out) {
  span rest = entry_bytes(found), dialect = r->dialects.items[found->dialect];
  if (!span_is(dialect, "builtin"))
    return error_set(r->error, GRAPHFERRY_UNSUPPORTED,
                     "this MLIR bytecode has an attribute or type that only the dialect '%.*s' can "
                     "read; write the module as text, with the program that made it",
                     SPAN_FORMAT(dialect));
  uint64_t code;
  MlirType type = {NULL};
  MlirAttribute attribute = {NULL};
  TRY(take_integer(r, &rest, &code));
  TRY(is_type ? build_type(r, code, &rest, &type) : build_attribute(r, code, &rest, &attribute));
  if (rest.size) return damaged(r, rest, "an attribute or type is too long");
  *out = is_type ? type.ptr : attribute.ptr;
  return GRAPHFERRY_OK;
}

static graphferry_status check_size(const bytecode_reader *r, uint64_t bytes) {
  /* Twice what a GraphDef can hold, so that whatever import writes can be read. */
  enum { BASE_GIGABYTES = 4 };
  if (bytes <= ((uint64_t)BASE_GIGABYTES << 30) + r->input.size) return GRAPHFERRY_OK;
  return error_set(r->error, GRAPHFERRY_TOO_LARGE,
                   "what this MLIR bytecode shares expands to more than %d GiB", BASE_GIGABYTES);
}

graphferry_status count_scanned(bytecode_reader *r, uint64_t bytes) {
  return check_size(r, r->scanned_bytes += bytes);
}

graphferry_status count_copied(bytecode_reader *r, uint64_t bytes) {
  r->copied_bytes += bytes;
  if (r->copied_bytes <= expansion_limit(r->input)) return GRAPHFERRY_OK;
  return error_set(
      r->error, GRAPHFERRY_TOO_LARGE,
      "shared locations, strings and resources expand to more than %d times the size of "
      "this MLIR bytecode; write the module as text",
      EXPANSION_PER_BYTE);
}

static graphferry_status too_deep(const bytecode_reader *r) {
  return error_set(r->error, GRAPHFERRY_TOO_LARGE,
                   "attributes, types and locations may nest at most %d deep", MAX_VALUE_DEPTH);
}

static graphferry_status build(bytecode_reader *r, entry *found, bool is_type) {
  if (r->entry_depth == MAX_VALUE_DEPTH) return too_deep(r);
  built_entry *outer = r->building, *built = found->built = ARENA_NEW(r->memory, built_entry);
  TRY_ALLOC(r->error, built);
  span bytes = entry_bytes(found);
  *built = (built_entry){.parts = 1, .bytes = bytes.size, .depth = 1};
  r->building = built;
  r->entry_depth++;
  const void *handle = NULL;
  TRY(found->is_text ? build_from_text(r, bytes, is_type, &handle)
                     : build_from_code(r, found, is_type, &handle));
  r->entry_depth--;
  if (found->is_text) built->name_bytes = bytes.size;
  r->building = outer;
  built->handle = handle;
  return handle ? GRAPHFERRY_OK : damaged(r, bytes, "the parts of an attribute or type do not fit");
}

static graphferry_status use_entry(bytecode_reader *r, entry *found, bool is_type,
                                   const void **out) {
  if (!found->built) TRY(build(r, found, is_type));
  const built_entry *used = found->built;
  if (!used->handle) return damaged(r, entry_bytes(found), "an attribute or type contains itself");
  *out = used->handle;
  built_entry *whole = r->building;
  if (!whole) return GRAPHFERRY_OK;
  if (used->depth >= whole->depth) whole->depth = used->depth + 1;
  if (whole->depth > MAX_VALUE_DEPTH) return too_deep(r);
  whole->parts += used->parts;
  if (whole->parts > BASE_PARTS + PARTS_PER_BYTE * (uint64_t)r->input.size)
    return error_set(r->error, GRAPHFERRY_TOO_LARGE,
                     "one attribute expands to more than %d parts for each byte of the input",
                     PARTS_PER_BYTE);
  return check_size(r, whole->bytes += used->bytes);
}

graphferry_status attribute_at(bytecode_reader *r, size_t index, MlirAttribute *out) {
  return use_entry(r, &r->entries[index], false, &out->ptr);
}

graphferry_status op_attribute_at(bytecode_reader *r, size_t index, MlirAttribute *out) {
  TRY(attribute_at(r, index, out));
  return count_scanned(r, r->entries[index].built->bytes);
}

graphferry_status type_at(bytecode_reader *r, size_t index, MlirType *out) {
  return use_entry(r, &r->entries[r->attribute_count + index], true, &out->ptr);
}

graphferry_status take_attribute(bytecode_reader *r, span *rest, MlirAttribute *out) {
  size_t index;
  TRY(take_index(r, rest, r->attribute_count, &index, NULL));
  return attribute_at(r, index, out);
}

graphferry_status take_attribute_that(bytecode_reader *r, span *rest,
                                      bool (*is_valid)(MlirAttribute), MlirAttribute *out) {
  TRY(take_attribute(r, rest, out));
  return is_valid(*out) ? GRAPHFERRY_OK : damaged(r, *rest, "an attribute is of the wrong kind");
}

/* The C API takes the text of a name, and hashes it again. */
graphferry_status take_name_text(bytecode_reader *r, span *rest, MlirStringRef *out) {
  MlirAttribute name;
  TRY(take_attribute_that(r, rest, is_plain_string, &name));
  *out = mlirStringAttrGetValue(name);
  return count_scanned(r, out->length);
}

graphferry_status take_type(bytecode_reader *r, span *rest, MlirType *out) {
  size_t index;
  TRY(take_index(r, rest, r->type_count, &index, NULL));
  return type_at(r, index, out);
}
