/* The attributes that hold others, and those too common to leave to MLIR. */
#include <mlir-c/BuiltinAttributes.h>

#include "mlir_io/text/reader.h"

static graphferry_status read_array(reader *r, MlirAttribute *out) {
  size_t first = r->elements.count;
  TRY(descend(r));
  EXPECT(r, "[");
  for (bool more = peek(r) != ']'; more; more = accept_text(r, ",")) {
    MlirAttribute element;
    TRY(read_attribute(r, &element));
    PUSH(r, elements, element);
  }
  if (!accept_text(r, "]")) return expected(r, "',' or ']'");
  r->value_depth--;
  size_t count = r->elements.count - first;
  *out = mlirArrayAttrGet(r->context, (intptr_t)count, count ? r->elements.items + first : NULL);
  r->elements.count = first;
  return GRAPHFERRY_OK;
}

graphferry_status sort_entries(reader *r, size_t first, const char *place) {
  if (r->entries.count - first < 2) return GRAPHFERRY_OK;
  named_attributes_sort(r->entries.items + first, r->entries.count - first);
  for (size_t i = first + 1; i < r->entries.count; i++) {
    MlirIdentifier name = r->entries.items[i].name;
    if (name.ptr == r->entries.items[i - 1].name.ptr)
      return syntax_error(r, place, "the attribute '%.*s' is given twice",
                          SPAN_FORMAT(identifier_text(name)));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status read_entry(reader *r, recent_entry *recent) {
  enum { MAX_RECENT_TEXT = 256 };
  span rest = rest_of_input(r), name, text = recent->text;
  if (text.size && text.size < rest.size &&
      (rest.data[text.size] == ',' || rest.data[text.size] == '}') &&
      memcmp(rest.data, text.data, text.size) == 0) {
    advance_to(r, rest.data + text.size);
    return GRAPHFERRY_OK;
  }
  uint32_t line = r->cursor.line;
  uint64_t alias_size = r->alias_size;
  MlirNamedAttribute *entry = &recent->entry;
  TRY(read_word_or_string(r, "the name of an attribute", &name));
  if (!name.size) return syntax_error(r, rest.data, "the name of an attribute cannot be empty");
  if (!entry->name.ptr || !span_equal(name, identifier_text(entry->name)))
    entry->name = mlirIdentifierGet(r->context, ref_of_span(name));
  entry->attribute = mlirUnitAttrGet(r->context);
  if (accept_text(r, "=")) TRY(read_attribute(r, &entry->attribute));
  text = (span){rest.data, (size_t)(r->cursor.token_end - rest.data)};
  bool may_repeat =
      text.size <= MAX_RECENT_TEXT && line == r->cursor.line && alias_size == r->alias_size;
  recent->text = may_repeat ? text : (span){0};
  return GRAPHFERRY_OK;
}

graphferry_status push_entries(reader *r, recent_entry *recent) {
  const char *start = r->cursor.at;
  size_t first = r->entries.count;
  TRY(descend(r));
  EXPECT(r, "{");
  for (bool more = peek(r) != '}'; more; more = accept_text(r, ",")) {
    size_t place = r->entries.count - first;
    recent_entry fresh = {0}, *read = recent && place < RECENT_ENTRIES ? &recent[place] : &fresh;
    TRY(read_entry(r, read));
    PUSH(r, entries, read->entry);
  }
  if (!accept_text(r, "}")) return expected(r, "',' or '}'");
  r->value_depth--;
  return sort_entries(r, first, start);
}

graphferry_status read_entries(reader *r, parsed_text *out) {
  size_t first = r->entries.count;
  TRY(push_entries(r, NULL));
  size_t count = r->entries.count - first;
  MlirNamedAttribute *items = ARENA_ARRAY(r->memory, MlirNamedAttribute, count);
  TRY_ALLOC(r->error, items);
  if (count) memcpy(items, r->entries.items + first, count * sizeof *items);
  r->entries.count = first;
  out->entries = (attribute_list){items, count};
  return GRAPHFERRY_OK;
}

static graphferry_status read_dictionary(reader *r, MlirAttribute *out) {
  size_t first = r->entries.count;
  TRY(push_entries(r, NULL));
  size_t count = r->entries.count - first;
  *out =
      mlirDictionaryAttrGet(r->context, (intptr_t)count, count ? r->entries.items + first : NULL);
  r->entries.count = first;
  return GRAPHFERRY_OK;
}

graphferry_status read_symbol_name(reader *r, span *out) {
  EXPECT(r, "@");
  return read_word_or_string(r, "a name after '@'", out);
}

static graphferry_status read_symbol(reader *r, MlirAttribute *out) {
  size_t first = r->elements.count;
  do {
    span name;
    TRY(read_symbol_name(r, &name));
    PUSH(r, elements, mlirFlatSymbolRefAttrGet(r->context, ref_of_span(name)));
  } while (accept_text(r, "::"));
  const MlirAttribute *path = r->elements.items + first;
  intptr_t nested = (intptr_t)(r->elements.count - first) - 1;
  *out = nested ? mlirSymbolRefAttrGet(r->context, mlirFlatSymbolRefAttrGetValue(path[0]), nested,
                                       path + 1)
                : path[0];
  r->elements.count = first;
  return GRAPHFERRY_OK;
}

static graphferry_status read_string_attribute(reader *r, MlirAttribute *out) {
  span text;
  TRY(read_string(r, &text));
  *out = mlirStringAttrGet(r->context, ref_of_span(text));
  if (!accept_text(r, ":")) return GRAPHFERRY_OK;
  MlirType type;
  TRY(read_type(r, &type));
  *out = mlirStringAttrTypedGet(type, mlirStringAttrGetValue(*out));
  return GRAPHFERRY_OK;
}

/* Takes a decimal i64 that is too short to overflow. */
static bool accept_plain_integer(reader *r, MlirAttribute *out) {
  enum { MAX_DIGITS = 18 };
  cursor start = r->cursor;
  bool negative = peek(r) == '-';
  const char *digits = start.at + negative, *at = digits;
  int64_t value = 0;
  for (; at < r->end && at - digits < MAX_DIGITS && is_digit(*at); at++)
    value = value * 10 + (*at - '0');
  if (at == digits || (at < r->end && continues_word(*at))) return false;
  advance_to(r, at);
  if (accept_text(r, ":") && !accept_word(r, "i64")) {
    r->cursor = start;
    return false;
  }
  *out = mlirIntegerAttrGet(r->i64, negative ? -value : value);
  return true;
}

static graphferry_status read_worded_attribute(reader *r, MlirAttribute *out) {
  span word = peek_word(r);
  if (accept_word(r, "true") || accept_word(r, "false")) {
    *out = mlirBoolAttrGet(r->context, span_is(word, "true"));
    return GRAPHFERRY_OK;
  }
  if (accept_word(r, "loc")) {
    MlirLocation location;
    TRY(read_location(r, &location));
    *out = mlirLocationGetAttribute(location);
    return GRAPHFERRY_OK;
  }
  if (accept_word(r, "dense_resource")) return read_resource_tensor(r, out);
  if (accept_word(r, "opaque")) return read_opaque_tensor(r, out);
  *out = mlirAttributeGetNull();
  if (span_is(word, "dense")) TRY(read_weights(r, out));
  return out->ptr ? GRAPHFERRY_OK : read_attribute_with_mlir(r, out);
}

static graphferry_status read_type_attribute(reader *r, MlirAttribute *out) {
  MlirType type;
  TRY(read_type(r, &type));
  *out = mlirTypeAttrGet(type);
  return GRAPHFERRY_OK;
}

graphferry_status read_attribute(reader *r, MlirAttribute *out) {
  switch (peek(r)) {
  case '"': return read_string_attribute(r, out);
  case '[': return read_array(r, out);
  case '{': return read_dictionary(r, out);
  case '@': return read_symbol(r, out);
  case '(':
  case '!': return read_type_attribute(r, out);
  default: break;
  }
  if (starts_word(peek(r))) return read_worded_attribute(r, out);
  if (accept_plain_integer(r, out)) return GRAPHFERRY_OK;
  if (!at_alias(r)) return read_attribute_with_mlir(r, out);
  const parsed_text *alias;
  TRY(read_alias(r, &alias));
  *out = alias->attribute;
  return GRAPHFERRY_OK;
}

graphferry_status read_whole_attribute(reader *r, MlirAttribute *out) {
  weight_store *weights = r->weights;
  r->weights = NULL;
  graphferry_status status = read_attribute(r, out);
  r->weights = weights;
  return status;
}
