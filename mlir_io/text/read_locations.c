#include <mlir-c/BuiltinAttributes.h>

#include "mlir_io/text/reader.h"

static graphferry_status read_inner_location(reader *r, MlirLocation *out);

static graphferry_status location_of_alias(reader *r, span name, MlirLocation *out) {
  const parsed_text *alias;
  TRY(use_alias(r, name, &alias));
  if (!mlirAttributeIsALocation(alias->attribute))
    return syntax_error(r, name.data, "%.*s is not a location", SPAN_FORMAT(name));
  *out = mlirLocationFromAttribute(alias->attribute);
  return GRAPHFERRY_OK;
}

/* line[:column[ to [line]:column]] */
static graphferry_status read_file_location(reader *r, span file, MlirLocation *out) {
  uint32_t line, column = 0;
  TRY(read_number(r, &line));
  if (accept_text(r, ":")) TRY(read_number(r, &column));
  if (!accept_word(r, "to")) {
    *out = mlirLocationFileLineColGet(r->context, ref_of_span(file), line, column);
    return GRAPHFERRY_OK;
  }
  uint32_t end_line = line, end_column;
  if (peek(r) != ':') TRY(read_number(r, &end_line));
  EXPECT(r, ":");
  TRY(read_number(r, &end_column));
  *out = mlirLocationFileLineColRangeGet(r->context, ref_of_span(file), line, column, end_line,
                                         end_column);
  return GRAPHFERRY_OK;
}

static graphferry_status read_named_location(reader *r, MlirLocation *out) {
  span name;
  TRY(read_string(r, &name));
  if (accept_text(r, ":")) return read_file_location(r, name, out);
  MlirLocation child = r->unknown;
  if (accept_text(r, "(")) {
    name = identifier_text(mlirIdentifierGet(r->context, ref_of_span(name))); /* A lasting copy. */
    TRY(read_inner_location(r, &child));
    EXPECT(r, ")");
  }
  *out = mlirLocationNameGet(r->context, ref_of_span(name), child);
  return GRAPHFERRY_OK;
}

static graphferry_status read_call_site(reader *r, MlirLocation *out) {
  MlirLocation callee, caller;
  EXPECT(r, "(");
  TRY(read_inner_location(r, &callee));
  if (!accept_word(r, "at")) return expected(r, "'at'");
  TRY(read_inner_location(r, &caller));
  EXPECT(r, ")");
  *out = mlirLocationCallSiteGet(callee, caller);
  return GRAPHFERRY_OK;
}

graphferry_status read_metadata(reader *r, parsed_text *out) {
  EXPECT(r, "<");
  TRY(read_whole_attribute(r, &out->attribute));
  EXPECT(r, ">");
  return GRAPHFERRY_OK;
}

/* What follows the `[`. */
static graphferry_status read_fused_parts(reader *r, MlirAttribute metadata, MlirLocation *out) {
  size_t first = r->locations.count;
  for (bool more = peek(r) != ']'; more; more = accept_text(r, ",")) {
    MlirLocation part;
    TRY(read_inner_location(r, &part));
    /* MLIR copies the parts of a fused part. */
    if (r->in_alias && mlirLocationIsAFused(part))
      TRY(count_expansion(r, sizeof part * mlirLocationFusedGetNumLocations(part)));
    PUSH(r, locations, part);
  }
  if (!accept_text(r, "]")) return expected(r, "',' or ']'");
  size_t count = r->locations.count - first;
  *out = mlirLocationFusedGet(r->context, (intptr_t)count,
                              count ? r->locations.items + first : NULL, metadata);
  r->locations.count = first;
  return GRAPHFERRY_OK;
}

static graphferry_status read_fused_location(reader *r, MlirLocation *out) {
  parsed_text metadata = {.attribute = mlirAttributeGetNull()};
  if (peek(r) == '<') TRY(read_metadata(r, &metadata));
  EXPECT(r, "[");
  return read_fused_parts(r, metadata.attribute, out);
}

static graphferry_status read_inner_location(reader *r, MlirLocation *out) {
  if (peek(r) == '#') {
    span name = peek_marked_name(r);
    advance_to(r, name.data + name.size);
    return location_of_alias(r, name, out);
  }
  TRY(descend(r));
  if (peek(r) == '"')
    TRY(read_named_location(r, out));
  else if (accept_word(r, "fused"))
    TRY(read_fused_location(r, out));
  else if (accept_word(r, "callsite"))
    TRY(read_call_site(r, out));
  else if (accept_word(r, "unknown"))
    *out = r->unknown;
  else
    return expected(r, "a location");
  r->value_depth--;
  return GRAPHFERRY_OK;
}

graphferry_status read_location(reader *r, MlirLocation *out) {
  EXPECT(r, "(");
  TRY(read_inner_location(r, out));
  EXPECT(r, ")");
  return GRAPHFERRY_OK;
}

/* Takes `"Op:", "name"]`, which is how most nodes' locations end, and leaves the name to the
 * sources. */
static bool accept_label_and_name(reader *r, op_cache *cache, MlirAttribute metadata,
                                  trailing_location *out) {
  span rest = rest_of_input(r), label = {rest.data, token_plain_string_length(rest)};
  rest = span_after(rest, label.size);
  if (!label.size || !span_starts_with(rest, ", ")) return false;
  rest = span_after(rest, strlen(", "));
  span name = {rest.data, token_plain_string_length(rest)};
  if (!name.size || !span_starts_with(span_after(rest, name.size), "]")) return false;
  const char *end = name.data + name.size + 1;
  label = (span){label.data + 1, label.size - 2};
  name = (span){name.data + 1, name.size - 2};
  if (!op_sources_can_keep_name(r->sources, label, name)) return false;
  if (!span_equal(label, cache->shared.label) || metadata.ptr != cache->shared.metadata.ptr) {
    cache->shared.label = label;
    cache->shared.metadata = metadata;
    cache->shared.location = op_sources_location(
        r->sources, mlirLocationNameGet(r->context, ref_of_span(label), r->unknown), metadata);
  }
  out->known = cache->shared.location;
  out->table_name = name;
  advance_to(r, end);
  return true;
}

/* What follows the word `fused`, for a node: similar nodes repeat their notes. */
static graphferry_status read_node_location(reader *r, op_cache *cache, trailing_location *out) {
  MlirAttribute metadata = mlirAttributeGetNull();
  TRY(descend(r));
  if (peek(r) == '<') {
    TRY(read_cached(r, &r->known_metadata, read_metadata, &cache->metadata));
    metadata = cache->metadata->attribute;
  }
  EXPECT(r, "[");
  if (!accept_label_and_name(r, cache, metadata, out))
    TRY(read_fused_parts(r, metadata, &out->known));
  r->value_depth--;
  return GRAPHFERRY_OK;
}

graphferry_status read_trailing_location(reader *r, op_cache *cache, trailing_location *out) {
  if (!accept_word(r, "loc")) return GRAPHFERRY_OK;
  EXPECT(r, "(");
  *out = (trailing_location){0};
  if (peek(r) == '#') {
    out->alias = peek_marked_name(r);
    advance_to(r, out->alias.data + out->alias.size);
  } else if (cache && accept_word(r, "fused")) {
    TRY(read_node_location(r, cache, out));
  } else {
    TRY(read_inner_location(r, &out->known));
  }
  EXPECT(r, ")");
  return GRAPHFERRY_OK;
}

graphferry_status resolve_deferred_locations(reader *r) {
  trailing_location found = {0};
  for (size_t i = 0, first_user = 0; i < r->deferred_locations.count; i++) {
    const deferred_location *deferred = &r->deferred_locations.items[i];
    if (!i || i - first_user == OPS_PER_NODE || !span_equal(deferred->alias, deferred[-1].alias) ||
        !deferred->source_number != !deferred[-1].source_number) {
      first_user = i;
      found = (trailing_location){0};
      if (deferred->source_number) TRY(share_aliased_location(r, deferred->alias, &found));
      if (!found.known.ptr) TRY(location_of_alias(r, deferred->alias, &found.known));
    }
    if (deferred->source_number)
      r->sources->entries.items[deferred->source_number - 1].name = found.table_name;
    if (deferred->op.ptr) {
      mlirOperationSetLocation(deferred->op, found.known);
    } else {
      mlirBlockArgumentSetLocation(deferred->argument, found.known);
    }
  }
  return GRAPHFERRY_OK;
}
