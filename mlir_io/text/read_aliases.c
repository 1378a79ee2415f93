/* Aliases of types, attributes and locations. MLIR prints two locations for each node as aliases,
 * `loc("name")` and `loc(fused<notes>[#label, #name])`. Building those is deferred, as the name
 * usually goes to the op source table instead. */
#include "mlir_io/text/reader.h"

typedef struct alias {
  parsed_text value; /* For a location that is deferred, its attribute is null. */
  span name;         /* Of `loc("name")`. */
  struct alias *parts[2];
  MlirAttribute notes;
} alias;

/* MLIR numbers the aliases of locations as they come, so those need no hashing. */
static bool is_numbered(const reader *r, span name, uint32_t *number) {
  enum { SHORTEST_DEFINITION = 16 };
  return span_starts_with(name, "#loc") &&
         span_to_index(span_after(name, strlen("#loc")), number) &&
         *number < r->input.size / SHORTEST_DEFINITION;
}

static alias *find_alias(const reader *r, span name) {
  uint32_t number;
  if (!is_numbered(r, name, &number)) return string_map_get(&r->aliases, name);
  return number < r->numbered_aliases.count ? r->numbered_aliases.items[number] : NULL;
}

static graphferry_status add_alias(reader *r, span name, alias *added) {
  uint32_t number;
  if (is_numbered(r, name, &number)) {
    while (r->numbered_aliases.count <= number) PUSH(r, numbered_aliases, NULL);
    r->numbered_aliases.items[number] = added;
  } else {
    TRY_ALLOC(r->error, string_map_put(r->memory, &r->aliases, name, added));
  }
  return GRAPHFERRY_OK;
}

/* For a location that is or was deferred. */
static MlirLocation built_location(const reader *r, alias *found) {
  if (found->value.attribute.ptr) return mlirLocationFromAttribute(found->value.attribute);
  MlirLocation built;
  if (found->name.data) {
    built = mlirLocationNameGet(r->context, ref_of_span(found->name), r->unknown);
  } else {
    MlirLocation parts[] = {built_location(r, found->parts[0]), built_location(r, found->parts[1])};
    built = mlirLocationFusedGet(r->context, COUNT_OF(parts), parts, found->notes);
  }
  found->value.attribute = mlirLocationGetAttribute(built);
  return built;
}

static bool accept_name_alias(reader *r, alias **out) {
  span name = peek(r) == '#' ? peek_marked_name(r) : span_of("");
  *out = find_alias(r, name);
  if (!*out || !(*out)->name.data) return false;
  advance_to(r, name.data + name.size);
  return true;
}

/* Leaves `*out` and the cursor alone unless the location is of one of the two kinds. */
static graphferry_status defer_location(reader *r, alias *out) {
  cursor start = r->cursor;
  alias found = {.value.depth = 1};
  if (!accept_text(r, "loc(")) return GRAPHFERRY_OK;
  size_t quoted = token_plain_string_length(rest_of_input(r));
  bool fits = quoted;
  if (quoted) {
    found.name = (span){r->cursor.at + 1, quoted - 2};
    advance_to(r, r->cursor.at + quoted);
  } else if (accept_word(r, "fused")) {
    bool has_notes = peek(r) == '<';
    if (has_notes) TRY(read_cached(r, &r->known_metadata, read_metadata, &r->alias_metadata));
    if (has_notes) found.notes = r->alias_metadata->attribute;
    found.value.depth = 2;
    fits = (!has_notes || !r->alias_metadata->alias_size) && accept_text(r, "[") &&
           accept_name_alias(r, &found.parts[0]) && accept_text(r, ",") &&
           accept_name_alias(r, &found.parts[1]) && accept_text(r, "]");
  }
  if (!fits || !accept_text(r, ")")) {
    r->cursor = start;
    return GRAPHFERRY_OK;
  }
  if (!quoted)
    found.value.alias_size = found.parts[0]->value.alias_size + found.parts[1]->value.alias_size;
  *out = found;
  return GRAPHFERRY_OK;
}

bool at_alias(const reader *r) {
  if (peek(r) != '#' && peek(r) != '!') return false;
  span name = peek_marked_name(r);
  return span_find(name, '.') == name.size &&
         !span_starts_with(span_after(rest_of_input(r), name.size), "<");
}

static graphferry_status read_alias_value(reader *r, bool is_type, parsed_text *out) {
  r->alias_size = r->deepest = 0;
  r->in_alias = true;
  TRY(is_type ? read_type(r, &out->type) : read_whole_attribute(r, &out->attribute));
  r->in_alias = false;
  out->alias_size = r->alias_size;
  out->depth = r->deepest;
  return GRAPHFERRY_OK;
}

graphferry_status read_alias_definition(reader *r) {
  span name = peek_marked_name(r);
  bool is_type = *name.data == '!';
  if (name.size == 1 || !at_alias(r)) return expected(r, "an op, or an alias without a dot");
  if (find_alias(r, name))
    return syntax_error(r, name.data, "%.*s is defined twice", SPAN_FORMAT(name));
  alias *added = ARENA_NEW(r->memory, alias);
  TRY_ALLOC(r->error, added);
  advance_to(r, name.data + name.size);
  EXPECT(r, "=");
  if (is_type) accept_word(r, "type"); /* As older releases have it. */

  const char *start = r->cursor.at;
  if (!is_type) TRY(defer_location(r, added));
  if (r->cursor.at == start) TRY(read_alias_value(r, is_type, &added->value));
  added->value.alias_size += (uint64_t)(r->cursor.token_end - start);
  TRY(add_alias(r, name, added));
  /* A definition costs nothing until it is used, but one use must be within the limit. */
  TRY(count_expansion(r, added->value.alias_size));
  r->expansion -= added->value.alias_size;
  return GRAPHFERRY_OK;
}

graphferry_status use_alias(reader *r, span name, const parsed_text **out) {
  alias *found = find_alias(r, name);
  if (!found) return syntax_error(r, name.data, "%.*s is not defined", SPAN_FORMAT(name));
  if (found->name.data || found->parts[0]) built_location(r, found);
  const parsed_text *used = *out = &found->value;
  size_t depth = r->value_depth;
  r->value_depth += used->depth ? used->depth - 1 : 0;
  if (used->depth) TRY(descend(r));
  r->value_depth = depth;
  r->alias_size += used->alias_size;
  return r->in_alias ? GRAPHFERRY_OK : count_expansion(r, used->alias_size);
}

graphferry_status read_alias(reader *r, const parsed_text **out) {
  span name = peek_marked_name(r);
  TRY(use_alias(r, name, out));
  advance_to(r, name.data + name.size);
  return GRAPHFERRY_OK;
}

graphferry_status share_aliased_location(reader *r, span name, trailing_location *out) {
  alias *found = find_alias(r, name);
  if (!found || !found->parts[0] ||
      !op_sources_can_keep_name(r->sources, found->parts[0]->name, found->parts[1]->name))
    return GRAPHFERRY_OK;
  out->known = op_sources_location(r->sources, built_location(r, found->parts[0]), found->notes);
  out->table_name = found->parts[1]->name;
  return count_expansion(r, found->value.alias_size);
}
