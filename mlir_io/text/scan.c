/* The reader's tokens and limits. */
#include "mlir_io/text/reader.h"

void skip_blanks(reader *r) {
  const char *at = r->cursor.at;
  while (at < r->end) {
    if (r->end - at >= 4 && memcmp(at, "    ", 4) == 0) {
      at += 4;
    } else if (*at == ' ' || *at == '\t' || *at == '\r') {
      at++;
    } else if (*at == '\n') {
      r->cursor.line++;
      r->cursor.line_start = ++at;
    } else if (*at == '/' && at + 1 < r->end && at[1] == '/') {
      while (at < r->end && *at != '\n' && *at != '\r') at++;
    } else {
      break;
    }
  }
  r->cursor.at = at;
}

void describe_expected(reader *r, const char *what) {
  if (peek(r) >= 0)
    (void)syntax_error(r, r->cursor.at, "expected %s", what);
  else
    (void)syntax_error(r, r->cursor.token_end, "expected %s, but the input ends here", what);
}

span peek_word(const reader *r) {
  const char *end = r->cursor.at;
  if (starts_word(peek(r)))
    while (end < r->end && continues_word(*end)) end++;
  return (span){r->cursor.at, (size_t)(end - r->cursor.at)};
}

span peek_marked_name(const reader *r) {
  const char *end = r->cursor.at + 1;
  while (end < r->end && (continues_word(*end) || *end == '-')) end++;
  return (span){r->cursor.at, (size_t)(end - r->cursor.at)};
}

graphferry_status read_number(reader *r, uint32_t *out) {
  if (!is_digit(peek(r))) return expected(r, "a number");
  uint64_t value = 0;
  const char *at = r->cursor.at;
  for (; at < r->end && is_digit(*at); at++) {
    value = value * 10 + (uint64_t)(*at - '0');
    if (value > UINT32_MAX) return syntax_error(r, r->cursor.at, "this number is too large");
  }
  *out = (uint32_t)value;
  advance_to(r, at);
  return GRAPHFERRY_OK;
}

static graphferry_status read_escaped_string(reader *r, span *out) {
  const char *quote = r->cursor.at, *end = token_skip_string(quote, r->end);
  size_t mark = r->text.size;
  const char *fault =
      end ? token_unescape(&r->text, (span){quote + 1, (size_t)(end - quote - 2)}) : NULL;
  if (!end || (fault && *fault == '\n'))
    return syntax_error(r, quote, "this string does not end on its line");
  if (fault)
    return syntax_error(r, fault, "unknown escape; write \\\", \\\\, \\n, \\t or two hex digits");
  TRY_ALLOC(r->error, !r->text.failure);
  *out = span_after(writer_contents(&r->text), mark);
  r->text.size = mark;
  advance_to(r, end);
  return GRAPHFERRY_OK;
}

graphferry_status read_string(reader *r, span *out) {
  if (peek(r) != '"') return expected(r, "a string");
  const char *first = r->cursor.at + 1, *at = first;
  at += token_plain_length((span){first, (size_t)(r->end - first)});
  if (at == r->end || *at != '"') return read_escaped_string(r, out);
  *out = (span){first, (size_t)(at - first)};
  advance_to(r, at + 1);
  return GRAPHFERRY_OK;
}

graphferry_status read_word_or_string(reader *r, const char *what, span *out) {
  if (peek(r) == '"') return read_string(r, out);
  *out = peek_word(r);
  if (!out->size) return expected(r, what);
  advance_to(r, out->data + out->size);
  return GRAPHFERRY_OK;
}

graphferry_status descend(reader *r) {
  if (r->value_depth >= MAX_VALUE_DEPTH)
    return limit_error(r, "attributes, types and locations may nest at most %d deep",
                       MAX_VALUE_DEPTH);
  if (++r->value_depth > r->deepest) r->deepest = r->value_depth;
  return GRAPHFERRY_OK;
}

graphferry_status count_expansion(reader *r, uint64_t size) {
  r->expansion += size;
  if (r->expansion <= expansion_limit(r->input)) return GRAPHFERRY_OK;
  return limit_error(r, "aliases and resources expand to more than %d times the size of the input",
                     EXPANSION_PER_BYTE);
}
