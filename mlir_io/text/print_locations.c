/* Locations, inline or as #loc aliases. */
#include "mlir_io/text/printer.h"
#include "mlir_io/text/tokens.h"

size_t push_location_parts(printer *p, MlirLocation location) {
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

static void print_alias_name(printer *p, const location_alias *alias) {
  print_text(p, "#loc");
  if (alias->number) writer_uint(p->out, alias->number);
}

static void print_file_location(printer *p, MlirLocation location) {
  unsigned line = (unsigned)mlirLocationFileLineColRangeGetStartLine(location);
  unsigned column = (unsigned)mlirLocationFileLineColRangeGetStartColumn(location);
  unsigned end_line = (unsigned)mlirLocationFileLineColRangeGetEndLine(location);
  unsigned end_column = (unsigned)mlirLocationFileLineColRangeGetEndColumn(location);
  span file = identifier_text(mlirLocationFileLineColRangeGetFilename(location));
  (p->options.pretty_locations ? writer_span : token_write_string)(p->out, file);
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
  size_t first = p->fused_parts.count, count = push_location_parts(p, location);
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
  if (!p->options.pretty_locations) print_text(p, "fused");
  if (!metadata.ptr) return;
  print_text(p, "<");
  print_attribute(p, metadata);
  print_text(p, ">");
}

static void print_call_site(printer *p, MlirLocation location) {
  bool fits_line = mlirLocationIsAName(mlirLocationCallSiteGetCallee(location)) &&
                   mlirLocationIsAFileLineColRange(mlirLocationCallSiteGetCaller(location));
  if (p->options.pretty_locations)
    print_parts(p, location, "", fits_line ? " at " : "\n at ", "");
  else
    print_parts(p, location, "callsite(", " at ", ")");
}

static void print_opening(printer *p) {
  print_text(p, p->options.pretty_locations ? " " : " loc(");
}

static void print_closing(printer *p) {
  if (!p->options.pretty_locations) print_text(p, ")");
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
    print_call_site(p, location);
  } else if (mlirLocationIsAFileLineColRange(location)) {
    print_file_location(p, location);
  } else {
    print_text(p, p->options.pretty_locations ? "[unknown]" : "unknown");
  }
  p->value_depth--;
}

static void print_location(printer *p, MlirLocation location) {
  const location_alias *alias = alias_of(p, location.ptr);
  if (alias)
    print_alias_name(p, alias);
  else
    print_in_full(p, location);
}

/* If the location ends in a name from the table, the text that comes before that name. */
static const span *shared_prefix(printer *p, MlirLocation location) {
  const span *known = pointer_map_get(&p->location_prefixes, location.ptr);
  if (known) return known;
  MlirLocation label = op_sources_label(p->sources, location);
  if (!label.ptr) return NULL;
  writer text = {0}, *out = p->out;
  p->out = &text;
  print_fused_start(p, location);
  print_text(p, "[");
  print_location(p, label);
  print_text(p, ", ");
  p->out = out;
  span prefix = {.size = text.size};
  prefix.data = writer_take(&text, p->memory);
  known = prefix.data ? arena_copy(p->memory, &prefix, sizeof prefix) : NULL;
  printer_allocated(p, known &&
                           pointer_map_put(p->memory, &p->location_prefixes, location.ptr, known));
  return known;
}

static void print_aliased(printer *p, const location_alias *alias) {
  if (!alias->table_name.data) {
    print_in_full(p, alias->location);
  } else if (alias->location.ptr == p->sources->name_marker.ptr) {
    token_write_string(p->out, alias->table_name);
  } else {
    const span *prefix = shared_prefix(p, alias->location);
    if (prefix) writer_span(p->out, *prefix);
    print_alias_name(p, &p->aliases.items[alias->name_alias]);
    print_text(p, "]");
  }
}

void print_op_location(printer *p, MlirOperation op) {
  if (!p->options.locations || !printer_ok(p)) return;
  MlirLocation location = mlirOperationGetLocation(op);
  const span *prefix = shared_prefix(p, location);
  print_opening(p);
  span name = prefix ? op_sources_find(p->sources, op).name : (span){0};
  const location_alias *alias = alias_of(p, prefix ? name.data : location.ptr);
  if (alias) {
    (p->options.pretty_locations ? print_aliased : print_alias_name)(p, alias);
  } else if (prefix) {
    writer_span(p->out, *prefix);
    token_write_string(p->out, name);
    print_text(p, "]");
  } else {
    print_in_full(p, location);
  }
  print_closing(p);
}

void print_argument_location(printer *p, MlirValue argument) {
  MlirLocation location = mlirValueGetLocation(argument);
  if (!p->options.locations) return;
  if (p->options.syntax == SYNTAX_PORTABLE && location.ptr == p->unknown.ptr) return;
  print_opening(p);
  print_in_full(p, location);
  print_closing(p);
}

void print_location_aliases(printer *p, bool leading) {
  for (size_t i = 0; i < p->aliases.count && printer_ok(p); i++) {
    const location_alias *alias = &p->aliases.items[p->alias_order[i]];
    if (alias->leads != leading) continue;
    print_alias_name(p, alias);
    print_text(p, " =");
    print_opening(p);
    print_aliased(p, alias);
    print_closing(p);
    print_text(p, "\n");
  }
}
