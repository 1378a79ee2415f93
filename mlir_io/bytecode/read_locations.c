#include <mlir-c/BuiltinAttributes.h>

#include "mlir_io/bytecode/reader.h"

static graphferry_status location_at(bytecode_reader *r, size_t index, MlirLocation *out) {
  MlirAttribute attribute;
  TRY(attribute_at(r, index, &attribute));
  if (!mlirAttributeIsALocation(attribute))
    return damaged(r, entry_bytes(&r->entries[index]), "this should be a location");
  *out = mlirLocationFromAttribute(attribute);
  return GRAPHFERRY_OK;
}

/* A part of the location that is being built. `is_exported` if export reads it. */
static graphferry_status take_part(bytecode_reader *r, span *rest, bool is_exported,
                                   MlirLocation *out) {
  size_t index;
  TRY(take_index(r, rest, r->attribute_count, &index, NULL));
  TRY(location_at(r, index, out));
  if (!is_exported) return GRAPHFERRY_OK;
  const built_entry *part = r->entries[index].built;
  r->building->other_bytes += r->building->name_bytes + sizeof *out + part->other_bytes;
  r->building->name_bytes = part->name_bytes;
  return GRAPHFERRY_OK;
}

/* Line and column, then the last line if it differs, then the last column. */
static graphferry_status build_file_location(bytecode_reader *r, bool is_range, span *rest,
                                             MlirLocation *out) {
  MlirStringRef file;
  uint64_t numbers[4] = {0};
  size_t count = 2;
  TRY(take_name_text(r, rest, &file));
  if (is_range) TRY(take_index(r, rest, COUNT_OF(numbers) + 1, &count, NULL));
  for (size_t i = 0; i < count; i++) TRY(take_integer(r, rest, &numbers[i]));
  unsigned line = (unsigned)numbers[0], column = (unsigned)numbers[1];
  *out = count <= 2 ? mlirLocationFileLineColGet(r->context, file, line, column)
                    : mlirLocationFileLineColRangeGet(r->context, file, line, column,
                                                      count == 4 ? (unsigned)numbers[2] : line,
                                                      (unsigned)numbers[count - 1]);
  return GRAPHFERRY_OK;
}

static graphferry_status build_fused(bytecode_reader *r, bool has_metadata, span *rest,
                                     MlirLocation *out) {
  size_t count;
  TRY(take_count(r, rest, &count));
  MlirLocation *members = ARENA_ARRAY(r->memory, MlirLocation, count);
  TRY_ALLOC(r->error, members);
  for (size_t i = 0; i < count; i++) {
    TRY(take_part(r, rest, true, &members[i]));
    /* MLIR copies the members of a fused member. */
    if (mlirLocationIsAFused(members[i]))
      TRY(count_copied(r, sizeof *members * mlirLocationFusedGetNumLocations(members[i])));
  }
  MlirAttribute metadata = {NULL};
  uint64_t without_notes = r->building->bytes;
  if (has_metadata) TRY(take_attribute(r, rest, &metadata));
  r->building->other_bytes += r->building->bytes - without_notes;
  *out = mlirLocationFusedGet(r->context, (intptr_t)count, members, metadata);
  return GRAPHFERRY_OK;
}

graphferry_status build_location(bytecode_reader *r, uint64_t code, span *rest, MlirLocation *out) {
  MlirLocation first, second;
  MlirStringRef name;
  switch (code) {
  case CODE_FILE_POSITION:
  case CODE_FILE_RANGE: return build_file_location(r, code == CODE_FILE_RANGE, rest, out);
  case CODE_FUSED:
  case CODE_FUSED_WITH_METADATA: return build_fused(r, code != CODE_FUSED, rest, out);
  case CODE_UNKNOWN_LOCATION: *out = r->unknown; return GRAPHFERRY_OK;
  case CODE_CALL_SITE:
    TRY(take_part(r, rest, true, &first));
    TRY(take_part(r, rest, false, &second));
    *out = mlirLocationCallSiteGet(first, second);
    return GRAPHFERRY_OK;
  case CODE_NAME:
    TRY(take_name_text(r, rest, &name));
    TRY(take_part(r, rest, false, &first));
    r->building->name_bytes = name.length;
    *out = mlirLocationNameGet(r->context, name, first);
    return GRAPHFERRY_OK;
  default: return damaged(r, *rest, "an attribute is of no known kind");
  }
}

/* Whether attribute `index` is just `code` and `count` more integers, which go in `parts`. */
static bool entry_is(const bytecode_reader *r, uint64_t index, attribute_code code, uint64_t *parts,
                     size_t count) {
  if (index >= r->attribute_count) return false;
  const entry *found = &r->entries[index];
  span rest = entry_bytes(found);
  uint64_t found_code;
  if (found->is_text || !span_is(r->dialects.items[found->dialect], "builtin") ||
      !bytecode_take_integer(&rest, &found_code) || found_code != code)
    return false;
  for (size_t i = 0; i < count; i++)
    if (!bytecode_take_integer(&rest, &parts[i])) return false;
  return !rest.size;
}

/* The text of a name location with nothing under it. Its `data` is NULL for any other entry. */
static graphferry_status bare_name_at(bytecode_reader *r, uint64_t index, span *out) {
  uint64_t parts[2], string;
  MlirAttribute child;
  *out = (span){0};
  if (!entry_is(r, index, CODE_NAME, parts, COUNT_OF(parts)) || parts[1] >= r->attribute_count ||
      !entry_is(r, parts[0], CODE_STRING, &string, 1) || string >= r->strings.count)
    return GRAPHFERRY_OK;
  TRY(attribute_at(r, parts[1], &child));
  if (child.ptr == mlirLocationGetAttribute(r->unknown).ptr) *out = r->strings.items[string];
  return GRAPHFERRY_OK;
}

/* Leaves `*out` alone unless the entry is `fused<notes>["Op:", "name"]`. */
static graphferry_status share_location(bytecode_reader *r, size_t index, op_location *out) {
  enum { COUNT, LABEL, NAME, NOTES };
  uint64_t parts[NOTES + 1];
  bool has_notes = entry_is(r, index, CODE_FUSED_WITH_METADATA, parts, NOTES + 1) &&
                   parts[NOTES] < r->attribute_count;
  if ((!has_notes && !entry_is(r, index, CODE_FUSED, parts, NOTES)) || parts[COUNT] != 2)
    return GRAPHFERRY_OK;
  span label, name;
  TRY(bare_name_at(r, parts[LABEL], &label));
  TRY(bare_name_at(r, parts[NAME], &name));
  if (!label.data || !name.data || !op_sources_can_keep_name(r->sources, label, name))
    return GRAPHFERRY_OK;
  MlirAttribute first, notes = {NULL};
  TRY(attribute_at(r, parts[LABEL], &first));
  if (has_notes) TRY(attribute_at(r, parts[NOTES], &notes));
  *out =
      (op_location){op_sources_location(r->sources, mlirLocationFromAttribute(first), notes), name};
  uint64_t note_bytes = has_notes ? r->entries[parts[NOTES]].built->bytes : 0;
  TRY(count_scanned(r, label.size + note_bytes));
  return count_copied(r, name.size);
}

graphferry_status op_location_at(bytecode_reader *r, size_t index, bool may_share,
                                 op_location *out) {
  *out = (op_location){0};
  if (may_share) TRY(share_location(r, index, out));
  if (out->location.ptr) return GRAPHFERRY_OK;
  TRY(location_at(r, index, &out->location));
  TRY(count_scanned(r, r->entries[index].built->other_bytes));
  return count_copied(r, r->entries[index].built->name_bytes);
}
