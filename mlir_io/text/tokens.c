#include "mlir_io/text/tokens.h"

#include <endian.h>

#include "mlir_io/text/hex.h"

static bool needs_escape(char character) {
  return (unsigned char)(character - ' ') > '~' - ' ' || character == '"' || character == '\\';
}

size_t token_plain_length(span text) {
  typedef signed char bytes __attribute__((vector_size(16)));
  size_t length = 0;
  for (; text.size - length >= sizeof(bytes); length += sizeof(bytes)) {
    bytes some;
    memcpy(&some, text.data + length, sizeof some);
    bytes special = (some < ' ') | (some > '~') | (some == '"') | (some == '\\');
    uint64_t halves[2];
    memcpy(halves, &special, sizeof halves);
    if (halves[0]) return length + (size_t)__builtin_ctzll(le64toh(halves[0])) / 8;
    if (halves[1]) return length + 8 + (size_t)__builtin_ctzll(le64toh(halves[1])) / 8;
  }
  while (length < text.size && !needs_escape(text.data[length])) length++;
  return length;
}

void token_write_string(writer *out, span text) {
  writer_char(out, '"');
  for (;;) {
    size_t plain = token_plain_length(text);
    writer_bytes(out, text.data, plain);
    if (plain == text.size) break;
    writer_char(out, '\\');
    if (text.data[plain] == '\\')
      writer_char(out, '\\');
    else
      hex_write(out, (span){text.data + plain, 1});
    text = span_after(text, plain + 1);
  }
  writer_char(out, '"');
}

void token_write_name(writer *out, span name) {
  size_t size = name.size && starts_word(name.data[0]);
  while (size && size < name.size && continues_word(name.data[size])) size++;
  if (size && size == name.size)
    writer_span(out, name);
  else
    token_write_string(out, name);
}

const char *token_skip_string(const char *quote, const char *end) {
  for (const char *at = quote + 1; at < end; at++) {
    at = memchr(at, '"', (size_t)(end - at));
    if (!at) break;
    const char *backslashes = at;
    while (backslashes[-1] == '\\') backslashes--;
    if ((at - backslashes) % 2 == 0) return at + 1;
  }
  return NULL;
}

/* The byte that the escape at `text` stands for, or -1. */
static int escaped_byte(span text, size_t *length) {
  *length = 2;
  if (text.size < 2) return -1;
  if (text.data[1] == '"' || text.data[1] == '\\') return text.data[1];
  if (text.data[1] == 'n') return '\n';
  if (text.data[1] == 't') return '\t';
  char byte;
  *length = 3;
  return text.size >= 3 && hex_decode(text.data + 1, 1, &byte) ? (unsigned char)byte : -1;
}

const char *token_unescape(writer *out, span inside) {
  size_t line_end = span_find(inside, '\n');
  if (line_end < inside.size) return inside.data + line_end;
  for (;;) {
    size_t plain = span_find(inside, '\\'), length;
    writer_bytes(out, inside.data, plain);
    if (plain == inside.size) return NULL;
    int byte = escaped_byte(span_after(inside, plain), &length);
    if (byte < 0) return inside.data + plain;
    writer_char(out, (char)byte);
    inside = span_after(inside, plain + length);
  }
}

const char *token_skip_group(const char *open, const char *end) {
  enum { PLAIN, OPENS, CLOSES, ANGLE, QUOTE, STOP };
  static const unsigned char classes[256] = {
      ['('] = OPENS,  ['['] = OPENS, ['{'] = OPENS, ['<'] = OPENS, [')'] = CLOSES, [']'] = CLOSES,
      ['}'] = CLOSES, ['>'] = ANGLE, ['"'] = QUOTE, ['\n'] = STOP, ['/'] = STOP};
  size_t depth = 1;
  for (const char *at = open + 1; at < end;) {
    int class = classes[(unsigned char)*at++];
    if (class == PLAIN) continue;
    if (class == OPENS) {
      depth++;
    } else if (class == CLOSES || (class == ANGLE && at[-2] != '-')) {
      if (--depth == 0) return at;
    } else if (class == STOP || (class == QUOTE && !(at = token_skip_string(at - 1, end)))) {
      return NULL;
    }
  }
  return NULL;
}

size_t token_plain_string_length(span text) {
  if (!span_starts_with(text, "\"")) return 0;
  size_t length = 1 + token_plain_length(span_after(text, 1));
  return length < text.size && text.data[length] == '"' ? length + 1 : 0;
}
