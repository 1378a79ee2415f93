#include <mlir-c/BuiltinAttributes.h>

#include "mlir_io/text/reader.h"

static graphferry_status read_inner_location(reader *r, MlirLocation *out);

static graphferry_status location_of_alias(reader *r, span name, MlirLocation *out) {
  const meaning *alias;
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

graphferry_status read_metadata(reader *r, meaning *out) {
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
  meaning metadata = {.attribute = mlirAttributeGetNull()};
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
 * ledger. */
static bool accept_label_and_name(reader *r, op_memo *memo, MlirAttribute metadata,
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
  if (!ledger_may_hold(r->ledger, label, name)) return false;
  if (!span_equal(label, memo->shared.label) || metadata.ptr != memo->shared.metadata.ptr) {
    memo->shared.label = label;
    memo->shared.metadata = metadata;
    memo->shared.location = ledger_location(
        r->ledger, mlirLocationNameGet(r->context, ref_of_span(label), r->unknown), metadata);
  }
  out->known = memo->shared.location;
  out->held_name = name;
  advance_to(r, end);
  return true;
}

/* What follows the word `fused`, for a node: like ones have the same notes. */
static graphferry_status read_node_location(reader *r, op_memo *memo, trailing_location *out) {
  MlirAttribute metadata = mlirAttributeGetNull();
  TRY(descend(r));
  if (peek(r) == '<') {
    TRY(read_remembered(r, &r->known_metadata, read_metadata, &memo->metadata));
    metadata = memo->metadata->attribute;
  }
  EXPECT(r, "[");
  if (!accept_label_and_name(r, memo, metadata, out))
    TRY(read_fused_parts(r, metadata, &out->known));
  r->value_depth--;
  return GRAPHFERRY_OK;
}

graphferry_status read_trailing_location(reader *r, op_memo *memo, trailing_location *out) {
  if (!accept_word(r, "loc")) return GRAPHFERRY_OK;
  EXPECT(r, "(");
  *out = (trailing_location){0};
  if (peek(r) == '#') {
    out->alias = peek_marked_name(r);
    advance_to(r, out->alias.data + out->alias.size);
  } else if (memo && accept_word(r, "fused")) {
    TRY(read_node_location(r, memo, out));
  } else {
    TRY(read_inner_location(r, &out->known));
  }
  EXPECT(r, ")");
  return GRAPHFERRY_OK;
}

graphferry_status resolve_late_locations(reader *r) {
  trailing_location found = {0};
  for (size_t i = 0, first_user = 0; i < r->late_locations.count; i++) {
    const late_location *late = &r->late_locations.items[i];
    if (!i || i - first_user == OPS_PER_NODE || !span_equal(late->alias, late[-1].alias) ||
        !late->ledger_place != !late[-1].ledger_place) {
      first_user = i;
      found = (trailing_location){0};
      if (late->ledger_place) TRY(hold_aliased_name(r, late->alias, &found));
      if (!found.known.ptr) TRY(location_of_alias(r, late->alias, &found.known));
    }
    if (late->ledger_place) r->ledger->entries.items[late->ledger_place - 1].name = found.held_name;
    if (late->op.ptr) {
      mlirOperationSetLocation(late->op, found.known);
    } else {
      mlirBlockArgumentSetLocation(late->argument, found.known);
    }
  }
  return GRAPHFERRY_OK;
}
