/* The types and attributes that MLIR parses for us. It gets a copy of their text, with bounded
 * nesting, no aliases, and tf_type's parts in the one spelling that TensorFlow prints: MLIR
 * compares those as text. What is known to crash or stall MLIR's parser is refused here. */
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#include "mlir_io/text/reader.h"

enum {
  MAX_CACHED_TEXT = 4096,
  MAX_AFFINE_TEXT = 4096, /* MLIR recurses on each operator of an affine expression. */
  MAX_WORD = 8192, /* It takes quadratic time over digits. Any of TensorFlow's shapes fits. */
  MAX_WIDTH_DIGITS = 3,
};
_Static_assert(MAX_INTEGER_WIDTH == 999, "text is held to the limit by counting digits");

/* Whose brackets the text is in. MLIR looks only inside its own. */
typedef enum text_owner { OWNER_MLIR, OWNER_TENSORFLOW, OWNER_OTHER } text_owner;

static void copy_up_to(reader *r, const char *end) {
  writer_bytes(&r->text, r->cursor.at, (size_t)(end - r->cursor.at));
  advance_to(r, end);
}

/* Copies a word or number. */
static graphferry_status copy_plain(reader *r, text_owner owner) {
  const char *end = r->cursor.at + 1;
  while (end < r->end &&
         (continues_word(*end) || ((*end == '+' || *end == '-') && (end[-1] | 0x20) == 'e')))
    end++;
  const char *digits = end;
  while (digits > r->cursor.at && is_digit(digits[-1])) digits--;
  bool is_wide = digits > r->cursor.at && digits[-1] == 'i' && end - digits > MAX_WIDTH_DIGITS;
  if (owner == OWNER_MLIR && is_wide)
    return limit_error(r, "an integer type may have at most %d bits", MAX_INTEGER_WIDTH);
  if (owner == OWNER_MLIR && end - r->cursor.at > MAX_WORD)
    return limit_error(r, "a number or a shape may take at most %d bytes", MAX_WORD);
  copy_up_to(r, end);
  return GRAPHFERRY_OK;
}

static graphferry_status copy_string(reader *r, bool respell) {
  const char *start = r->cursor.at;
  span text;
  TRY(read_string(r, &text));
  if (!respell) {
    writer_bytes(&r->text, start, (size_t)(r->cursor.token_end - start));
    return GRAPHFERRY_OK;
  }
  /* An escaped string was decoded into the very place that is written next. */
  if (text.data != start + 1) TRY_ALLOC(r->error, text.data = arena_text(r->memory, text));
  token_write_string(&r->text, text);
  return GRAPHFERRY_OK;
}

/* The parts of a #tf_type.func, and tensors within other attributes or types. */
static graphferry_status respell_attribute(reader *r) {
  MlirAttribute attribute;
  TRY(read_whole_attribute(r, &attribute));
  if (mlirAttributeIsAFlatSymbolRef(attribute)) {
    writer_char(&r->text, '@');
    token_write_name(&r->text, span_of_ref(mlirFlatSymbolRefAttrGetValue(attribute)));
  } else {
    mlirAttributePrint(attribute, capture_text, &r->text);
  }
  return GRAPHFERRY_OK;
}

static graphferry_status copy_marked(reader *r);

/* In a shape, `2 x 3` is `2x3`; elsewhere two words stay two. */
static bool keeps_blank(const reader *r, bool respell) {
  if (r->cursor.at == r->cursor.token_end) return false;
  char before = r->cursor.token_end[-1], after = *r->cursor.at;
  bool ends_part = before == '>' || (continues_word(before) && before != 'x');
  bool starts_part = after == '"' || after == '-' || (continues_word(after) && after != 'x');
  return !respell || (ends_part && starts_part);
}

static bool at_tensor_literal(const reader *r) {
  span word = peek_word(r);
  return span_is(word, "dense") || span_is(word, "dense_resource") || span_is(word, "sparse") ||
         span_is(word, "array");
}

static graphferry_status copy_token(reader *r, text_owner owner) {
  bool respell = owner == OWNER_TENSORFLOW;
  int next = peek(r);
  span rest = rest_of_input(r);
  if (next == '"') return copy_string(r, respell);
  if (next == '!' || next == '#') return copy_marked(r);
  if (respell && (next == '{' || next == '@')) return respell_attribute(r);
  if (owner == OWNER_MLIR && at_tensor_literal(r)) return respell_attribute(r);
  if (continues_word(next)) return copy_plain(r, owner);
  /* TensorFlow prints an unknown size in the handle data of TFG as -1, which MLIR cannot parse. */
  if (r->tfg_control.ptr && owner == OWNER_MLIR && span_starts_with(rest, "-1x")) {
    writer_char(&r->text, '?');
    advance_to(r, rest.data + strlen("-1"));
  } else if (span_starts_with(rest, "->") || span_starts_with(rest, ">=") ||
             span_starts_with(rest, "<=")) {
    copy_up_to(r, rest.data + 2);
  } else if (respell && (next == ',' || next == ':' || next == '=')) {
    writer_text(&r->text, next == ',' ? ", " : next == ':' ? " : " : " = ");
    advance_to(r, rest.data + 1);
  } else {
    if (!next) return syntax_error(r, rest.data, "a NUL byte belongs in a string, as \\00");
    if (strchr("([{<", next)) TRY(descend(r));
    if (strchr(")]}>", next)) r->value_depth--;
    copy_up_to(r, rest.data + 1);
  }
  return GRAPHFERRY_OK;
}

graphferry_status copy_for_mlir(reader *r) {
  return copy_token(r, OWNER_MLIR);
}

/* Copies the brackets at the cursor and what they hold. */
static graphferry_status copy_group(reader *r, text_owner owner) {
  const char *open = r->cursor.at;
  size_t depth = r->value_depth;
  TRY(descend(r));
  copy_up_to(r, open + 1);
  while (r->value_depth > depth) {
    if (peek(r) < 0) return syntax_error(r, open, "this '%c' is never closed", *open);
    if (keeps_blank(r, owner == OWNER_TENSORFLOW)) writer_char(&r->text, ' ');
    TRY(copy_token(r, owner));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status copy_alias(reader *r) {
  bool is_type = peek(r) == '!';
  const parsed_text *alias;
  TRY(read_alias(r, &alias));
  if (r->in_alias) TRY(count_expansion(r, alias->alias_size));
  if (is_type)
    mlirTypePrint(alias->type, capture_text, &r->text);
  else
    mlirAttributePrint(alias->attribute, capture_text, &r->text);
  return GRAPHFERRY_OK;
}

/* Copies what starts with ! or #. */
static graphferry_status copy_marked(reader *r) {
  if (at_alias(r)) return copy_alias(r);
  span name = peek_marked_name(r), dialect = {name.data + 1, span_find(name, '.') - 1};
  /* tf_type was split from tf in 2021. */
  bool is_tensorflow = span_is(dialect, "tf_type") || span_is(dialect, "tf");
  writer_char(&r->text, *name.data);
  writer_span(&r->text, is_tensorflow ? span_of("tf_type") : dialect);
  r->cursor.at = dialect.data + dialect.size;
  copy_up_to(r, name.data + name.size);
  if (peek(r) != '<') return GRAPHFERRY_OK;
  return copy_group(r, is_tensorflow ? OWNER_TENSORFLOW : OWNER_OTHER);
}

static graphferry_status copy_type(reader *r) {
  if (peek(r) == '!') return copy_marked(r);
  if (!starts_word(peek(r))) return expected(r, "a type");
  TRY(copy_plain(r, OWNER_MLIR));
  return peek(r) == '<' ? copy_group(r, OWNER_MLIR) : GRAPHFERRY_OK;
}

static bool has_outside_strings(span text, const char *part) {
  const char *end = text.data + text.size;
  if (!memmem(text.data, text.size, part, strlen(part))) return false;
  for (const char *at = text.data; at && at < end;) {
    if (span_starts_with((span){at, (size_t)(end - at)}, part)) return true;
    at = *at == '"' ? token_skip_string(at, end) : at + 1;
  }
  return false;
}

static graphferry_status copy_dense(reader *r) {
  const char *start = r->cursor.at;
  size_t mark = r->text.size;
  TRY(copy_plain(r, OWNER_MLIR));
  if (peek(r) != '<') return expected(r, "'<'");
  TRY(copy_group(r, OWNER_MLIR));
  EXPECT(r, ":");
  MlirType type;
  TRY(descend(r));
  TRY(read_type(r, &type));
  r->value_depth--;
  int64_t count = weights_element_count(type);
  span literal = span_after(writer_contents(&r->text), mark);
  /* MLIR overflows when it counts the bits of a huge tensor, and reads out of bounds for pairs
   * of a type that is not complex. */
  if (count < 0 || (count > INT64_MAX / 2048 && has_outside_strings(literal, "\"0x")))
    return syntax_error(r, start, "a dense tensor needs a static shape of a possible size");
  if (has_outside_strings(literal, "(") && !mlirTypeIsAComplex(mlirShapedTypeGetElementType(type)))
    return syntax_error(r, start, "pairs in ( ) are for complex numbers only");
  writer_text(&r->text, " : ");
  mlirTypePrint(type, capture_text, &r->text);
  return GRAPHFERRY_OK;
}

static graphferry_status check_array_type(reader *r) {
  static const char *const types[] = {"i1", "i8", "i16", "i32", "i64", "f32", "f64"};
  cursor start = r->cursor;
  accept_word(r, "array");
  EXPECT(r, "<");
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    if (!span_is(peek_word(r), types[i])) continue;
    r->cursor = start;
    return GRAPHFERRY_OK;
  }
  return expected(r, "i1, i8, i16, i32, i64, f32 or f64");
}

static graphferry_status copy_attribute(reader *r) {
  span word = peek_word(r);
  if (span_is(word, "dense")) return copy_dense(r);
  if (span_is(word, "array")) TRY(check_array_type(r));
  if (span_is(word, "sparse"))
    return syntax_error(r, word.data, "a graph cannot hold a sparse<> tensor; write it as dense<>");
  if (peek(r) == '#') {
    TRY(copy_marked(r));
  } else {
    if (peek(r) == '-') copy_up_to(r, r->cursor.at + 1);
    if (!continues_word(peek(r))) return expected(r, "an attribute");
    TRY(copy_plain(r, OWNER_MLIR));
    if (span_is(word, "distinct") && peek(r) == '[') TRY(copy_group(r, OWNER_MLIR));
    if (peek(r) == '<') TRY(copy_group(r, OWNER_MLIR));
  }
  if (!accept_text(r, ":")) return GRAPHFERRY_OK;
  writer_text(&r->text, " : ");
  return copy_type(r);
}

static graphferry_status read_with_mlir(reader *r, bool is_type, const void **out) {
  const char *start = r->cursor.at;
  size_t mark = r->text.size;
  TRY(is_type ? copy_type(r) : copy_attribute(r));
  writer_char(&r->text, '\0');
  TRY_ALLOC(r->error, !r->text.failure);
  span text = {r->text.data + mark, r->text.size - mark - 1};
  r->text.size = mark;
  if (mark) TRY(count_expansion(r, text.size)); /* It will be copied again, as part of another. */

  string_map *known = is_type ? &r->known_types : &r->known_attributes;
  *out = text.size <= MAX_CACHED_TEXT ? string_map_get(known, text) : NULL;
  if (*out) return GRAPHFERRY_OK;
  if (text.size > MAX_AFFINE_TEXT && has_outside_strings(text, "affine_"))
    return limit_error(r, "an affine map may take at most %d bytes", MAX_AFFINE_TEXT);
  *out = is_type ? mlirTypeParseGet(r->context, ref_of_span(text)).ptr
                 : mlirAttributeParseGet(r->context, ref_of_span(text)).ptr;
  if (!*out || r->diagnostics.location.ptr)
    return syntax_error(r, start, "bad %s: %s", is_type ? "type" : "attribute",
                        r->diagnostics.message);
  if (text.size > MAX_CACHED_TEXT) return GRAPHFERRY_OK;
  void **slot = string_map_slot_copying(r->memory, known, text);
  TRY_ALLOC(r->error, slot);
  *slot = (void *)*out;
  return GRAPHFERRY_OK;
}

graphferry_status read_type_with_mlir(reader *r, MlirType *out) {
  return read_with_mlir(r, true, &out->ptr);
}

graphferry_status read_attribute_with_mlir(reader *r, MlirAttribute *out) {
  return read_with_mlir(r, false, &out->ptr);
}
