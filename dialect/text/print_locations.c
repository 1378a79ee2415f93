/* Locations, inline or as #loc aliases numbered the way MLIR numbers them. */
#include <stdlib.h>

#include "dialect/text/printer.h"
#include "dialect/text/tokens.h"

/* Pushes the locations that print inside `location` on `p->fused_parts`, and counts them. */
static size_t push_parts(printer *p, MlirLocation location) {
  bool is_fused = mlirLocationIsAFused(location);
  size_t first = p->fused_parts.count;
  size_t count = is_fused ? mlirLocationFusedGetNumLocations(location) : 2;
  if (!printer_allocated(p, VECTOR_RESERVE(p->memory, &p->fused_parts, first + count + 1)))
    return 0;
  MlirLocation *parts = p->fused_parts.items + first;
  if (is_fused) {
    mlirLocationFusedGetLocations(location, parts);
  } else if (mlirLocationIsAName(location)) {
    parts[0] = mlirLocationNameGetChildLoc(location);
    count = parts[0].ptr != p->unknown.ptr;
  } else if (mlirLocationIsACallSite(location)) {
    parts[0] = mlirLocationCallSiteGetCallee(location);
    parts[1] = mlirLocationCallSiteGetCaller(location);
  } else {
    count = 0;
  }
  p->fused_parts.count += count;
  return count;
}

static location_alias *alias_of(const printer *p, MlirLocation location) {
  void *index = pointer_map_get(&p->alias_indices, location.ptr);
  return index ? &p->aliases.items[map_index_of_value(index)] : NULL;
}

static void print_alias_name(printer *p, const location_alias *alias) {
  print_text(p, "#loc");
  if (alias->number) writer_uint(p->out, alias->number);
}

static void print_file_location(printer *p, MlirLocation location) {
  unsigned line = (unsigned)mlirLocationFileLineColRangeGetStartLine(location);
  unsigned column = (unsigned)mlirLocationFileLineColRangeGetStartColumn(location);
  unsigned end_line = (unsigned)mlirLocationFileLineColRangeGetEndLine(location);
  unsigned end_column = (unsigned)mlirLocationFileLineColRangeGetEndColumn(location);
  token_write_string(p->out, identifier_text(mlirLocationFileLineColRangeGetFilename(location)));
  print_text(p, ":");
  writer_uint(p->out, line);
  print_text(p, ":");
  writer_uint(p->out, column);
  if (end_line != line)
    writer_format(p->out, " to %u:%u", end_line, end_column);
  else if (end_column != column)
    writer_format(p->out, " to :%u", end_column);
}

static void print_location(printer *p, MlirLocation location);

static void print_parts(printer *p, MlirLocation location, const char *before, const char *between,
                        const char *after) {
  size_t first = p->fused_parts.count, count = push_parts(p, location);
  if (!count && mlirLocationIsAName(location)) return;
  print_text(p, before);
  for (size_t i = 0; i < count; i++) {
    if (i) print_text(p, between);
    print_location(p, p->fused_parts.items[first + i]);
  }
  print_text(p, after);
  p->fused_parts.count = first;
}

static void print_fused_start(printer *p, MlirLocation location) {
  MlirAttribute metadata = mlirLocationFusedGetMetadata(location);
  print_text(p, "fused");
  if (!metadata.ptr) return;
  print_text(p, "<");
  print_attribute(p, metadata);
  print_text(p, ">");
}

static void print_in_full(printer *p, MlirLocation location) {
  if (!printer_descend(p, &p->value_depth, MAX_VALUE_DEPTH)) return;
  if (mlirLocationIsAName(location)) {
    token_write_string(p->out, identifier_text(mlirLocationNameGetName(location)));
    print_parts(p, location, "(", "", ")");
  } else if (mlirLocationIsAFused(location)) {
    print_fused_start(p, location);
    print_parts(p, location, "[", ", ", "]");
  } else if (mlirLocationIsACallSite(location)) {
    print_parts(p, location, "callsite(", " at ", ")");
  } else if (mlirLocationIsAFileLineColRange(location)) {
    print_file_location(p, location);
  } else {
    print_text(p, "unknown");
  }
  p->value_depth--;
}

static void print_location(printer *p, MlirLocation location) {
  const location_alias *alias = p->aliases.count ? alias_of(p, location) : NULL;
  if (alias)
    print_alias_name(p, alias);
  else
    print_in_full(p, location);
}

/* If the location ends in a held name, gives all that is printed before that name. */
static const span *shared_opening(printer *p, MlirLocation location) {
  const span *known = pointer_map_get(&p->location_openings, location.ptr);
  if (known) return known;
  MlirLocation label = ledger_label(p->options.ledger, location);
  if (!label.ptr) return NULL;
  writer text = {0}, *out = p->out;
  p->out = &text;
  print_fused_start(p, location);
  print_text(p, "[");
  print_location(p, label);
  print_text(p, ", ");
  p->out = out;
  span opening = {.size = text.size};
  opening.data = writer_take(&text, p->memory);
  known = opening.data ? arena_copy(p->memory, &opening, sizeof opening) : NULL;
  printer_allocated(p, known &&
                           pointer_map_put(p->memory, &p->location_openings, location.ptr, known));
  return known;
}

void print_op_location(printer *p, MlirOperation op) {
  if (!p->options.locations) return;
  MlirLocation location = mlirOperationGetLocation(op);
  const span *opening = shared_opening(p, location);
  print_text(p, " loc(");
  if (opening) {
    writer_span(p->out, *opening);
    token_write_string(p->out, ledger_find(p->options.ledger, op).name);
    print_text(p, "]");
  } else {
    print_location(p, location);
  }
  print_text(p, ")");
}

void print_argument_location(printer *p, MlirValue argument) {
  MlirLocation location = mlirValueGetLocation(argument);
  if (!p->options.locations) return;
  if (p->options.syntax == SYNTAX_PORTABLE && location.ptr == p->unknown.ptr) return;
  print_text(p, " loc(");
  print_in_full(p, location);
  print_text(p, ")");
}

/* Gives `location` and its parts aliases in order of first sight, and returns its depth. */
static uint32_t visit_location(printer *p, MlirLocation location, bool leads) {
  void **slot = pointer_map_slot(p->memory, &p->alias_indices, location.ptr);
  printer_allocated(p, slot != NULL);
  if (!slot) return 0;
  if (!*slot) {
    location_alias added = {.location = location};
    if (!printer_allocated(p, VECTOR_PUSH(p->memory, &p->aliases, added))) return 0;
    *slot = map_value_of_index(p->aliases.count - 1);
  }
  size_t index = map_index_of_value(*slot);
  location_alias seen = p->aliases.items[index];
  if (seen.depth && (seen.leads || !leads)) return seen.depth;
  if (!printer_descend(p, &p->value_depth, MAX_VALUE_DEPTH)) return 0;
  uint32_t deepest = 0;
  size_t first = p->fused_parts.count, count = push_parts(p, location);
  for (size_t i = 0; i < count; i++) {
    uint32_t depth = visit_location(p, p->fused_parts.items[first + i], leads);
    if (depth > deepest) deepest = depth;
  }
  p->fused_parts.count = first;
  p->value_depth--;
  p->aliases.items[index].leads = leads;
  return p->aliases.items[index].depth = deepest + 1;
}

static void visit_op(printer *p, MlirOperation op) {
  visit_location(p, mlirOperationGetLocation(op), false);
  intptr_t regions = mlirOperationGetNumRegions(op);
  if (!regions || !printer_descend(p, &p->region_depth, MAX_REGION_DEPTH)) return;
  for (intptr_t i = 0; i < regions; i++) {
    for (MlirBlock block = mlirRegionGetFirstBlock(mlirOperationGetRegion(op, i)); block.ptr;
         block = mlirBlockGetNextInRegion(block)) {
      for (intptr_t j = 0, count = mlirBlockGetNumArguments(block); j < count; j++)
        visit_location(p, mlirValueGetLocation(mlirBlockGetArgument(block, j)), true);
      for (MlirOperation inner = mlirBlockGetFirstOperation(block); inner.ptr;
           inner = mlirOperationGetNextInBlock(inner))
        visit_op(p, inner);
    }
  }
  p->region_depth--;
}

static int compare_aliases(const void *left, const void *right) {
  const location_alias *a = left, *b = right;
  if (a->depth != b->depth) return a->depth < b->depth ? -1 : 1;
  return (a->number > b->number) - (a->number < b->number);
}

void assign_location_aliases(printer *p, MlirOperation module) {
  visit_op(p, module);
  if (!printer_is_well(p)) return;
  location_alias *aliases = p->aliases.items;
  for (size_t i = 0; i < p->aliases.count; i++) aliases[i].number = (uint32_t)i;
  qsort(aliases, p->aliases.count, sizeof *aliases, compare_aliases);
  for (size_t i = 0; i < p->aliases.count; i++) {
    aliases[i].number = (uint32_t)i;
    printer_allocated(p, pointer_map_put(p->memory, &p->alias_indices, aliases[i].location.ptr,
                                         map_value_of_index(i)));
  }
}

void print_location_aliases(printer *p, bool leading) {
  for (size_t i = 0; i < p->aliases.count && printer_is_well(p); i++) {
    const location_alias *alias = &p->aliases.items[i];
    if (alias->leads != leading) continue;
    print_alias_name(p, alias);
    print_text(p, " = loc(");
    print_in_full(p, alias->location);
    print_text(p, ")\n");
  }
}
