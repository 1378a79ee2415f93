#include <mlir-c/BuiltinAttributes.h>

#include "dialect/text/reader.h"

static graphferry_status read_inner_location(reader *r, op_memo *memo, MlirLocation *out);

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
    TRY(read_inner_location(r, NULL, &child));
    EXPECT(r, ")");
  }
  *out = mlirLocationNameGet(r->context, ref_of_span(name), child);
  return GRAPHFERRY_OK;
}

static graphferry_status read_call_site(reader *r, MlirLocation *out) {
  MlirLocation callee, caller;
  EXPECT(r, "(");
  TRY(read_inner_location(r, NULL, &callee));
  if (!accept_word(r, "at")) return expected(r, "'at'");
  TRY(read_inner_location(r, NULL, &caller));
  EXPECT(r, ")");
  *out = mlirLocationCallSiteGet(callee, caller);
  return GRAPHFERRY_OK;
}

static graphferry_status read_metadata(reader *r, meaning *out) {
  EXPECT(r, "<");
  TRY(read_whole_attribute(r, &out->attribute));
  EXPECT(r, ">");
  return GRAPHFERRY_OK;
}

/* Ops of one name start their locations alike. */
static graphferry_status read_first_part(reader *r, meaning *last, MlirLocation *out) {
  span rest = rest_of_input(r), text = last->text;
  if (text.size && rest.size > text.size && rest.data[text.size] == ',' &&
      memcmp(rest.data, text.data, text.size) == 0) {
    *out = last->location;
    advance_to(r, rest.data + text.size);
    return GRAPHFERRY_OK;
  }
  TRY(read_inner_location(r, NULL, out));
  if (token_skip_string(rest.data, r->end) == r->cursor.token_end)
    *last =
        (meaning){.text = {rest.data, (size_t)(r->cursor.token_end - rest.data)}, .location = *out};
  return GRAPHFERRY_OK;
}

static graphferry_status read_fused_location(reader *r, op_memo *memo, MlirLocation *out) {
  meaning metadata = {.attribute = mlirAttributeGetNull()};
  if (peek(r) == '<' && memo) {
    TRY(read_remembered(r, &r->known_metadata, read_metadata, &memo->metadata));
    metadata.attribute = memo->metadata->attribute;
  } else if (peek(r) == '<') {
    TRY(read_metadata(r, &metadata));
  }
  size_t first = r->locations.count;
  EXPECT(r, "[");
  for (bool more = peek(r) != ']'; more; more = accept_text(r, ",")) {
    MlirLocation part;
    bool is_first_name = memo && r->locations.count == first && peek(r) == '"';
    TRY(is_first_name ? read_first_part(r, &memo->first_name, &part)
                      : read_inner_location(r, NULL, &part));
    /* MLIR copies the parts of a fused part. */
    if (r->in_alias && mlirLocationIsAFused(part))
      TRY(count_expansion(r, sizeof part * mlirLocationFusedGetNumLocations(part)));
    PUSH(r, locations, part);
  }
  if (!accept_text(r, "]")) return expected(r, "',' or ']'");
  size_t count = r->locations.count - first;
  *out = mlirLocationFusedGet(r->context, (intptr_t)count,
                              count ? r->locations.items + first : NULL, metadata.attribute);
  r->locations.count = first;
  return GRAPHFERRY_OK;
}

static graphferry_status read_inner_location(reader *r, op_memo *memo, MlirLocation *out) {
  if (peek(r) == '#') {
    span name = peek_marked_name(r);
    advance_to(r, name.data + name.size);
    return location_of_alias(r, name, out);
  }
  TRY(descend(r));
  if (peek(r) == '"')
    TRY(read_named_location(r, out));
  else if (accept_word(r, "fused"))
    TRY(read_fused_location(r, memo, out));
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
  TRY(read_inner_location(r, NULL, out));
  EXPECT(r, ")");
  return GRAPHFERRY_OK;
}

graphferry_status read_trailing_location(reader *r, op_memo *memo, trailing_location *out) {
  if (!accept_word(r, "loc")) return GRAPHFERRY_OK;
  EXPECT(r, "(");
  *out = (trailing_location){0};
  if (peek(r) == '#') {
    out->alias = peek_marked_name(r);
    advance_to(r, out->alias.data + out->alias.size);
  } else {
    TRY(read_inner_location(r, memo, &out->known));
  }
  EXPECT(r, ")");
  return GRAPHFERRY_OK;
}

graphferry_status resolve_late_locations(reader *r) {
  MlirLocation location = r->unknown;
  for (size_t i = 0; i < r->late_locations.count; i++) {
    const late_location *late = &r->late_locations.items[i];
    if (!i || !span_equal(late->alias, late[-1].alias))
      TRY(location_of_alias(r, late->alias, &location));
    if (late->op.ptr)
      mlirOperationSetLocation(late->op, location);
    else
      mlirBlockArgumentSetLocation(late->argument, location);
  }
  return GRAPHFERRY_OK;
}
