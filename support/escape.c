#include "support/escape.h"

/* Of a character of two or more bytes. */
static uint32_t code_of(const unsigned char *bytes, size_t length) {
  uint32_t code = bytes[0] & (0x7FU >> length);
  for (size_t i = 1; i < length; i++) code = code << 6 | (bytes[i] & 0x3FU);
  return code;
}

size_t utf8_length(span text) {
  const unsigned char *bytes = (const unsigned char *)text.data;
  if (!text.size) return 0;
  if (bytes[0] < 0x80) return 1;
  size_t length = 0;
  while (length < 5 && (bytes[0] << length & 0x80)) length++;
  if (length < 2 || length > 4 || length > text.size) return 0;
  for (size_t i = 1; i < length; i++)
    if ((bytes[i] & 0xC0) != 0x80) return 0;
  uint32_t code = code_of(bytes, length);
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= least[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

bool utf8_is_control(span character, uint32_t *code) {
  const unsigned char *bytes = (const unsigned char *)character.data;
  *code = character.size == 1 ? bytes[0] : code_of(bytes, character.size);
  return *code < ' ' || (*code >= 0x7F && *code < 0xA0) || (*code >= 0x2028 && *code <= 0x202E) ||
         (*code >= 0x2066 && *code <= 0x2069);
}

void escape_for_terminal(writer *out, span text) {
  while (text.size) {
    const unsigned char *bytes = (const unsigned char *)text.data;
    size_t length = utf8_length(text);
    uint32_t code;
    if (!length || utf8_is_control((span){text.data, length}, &code)) {
      writer_format(out, "\\x%02X", bytes[0]);
      length = 1;
    } else {
      writer_bytes(out, bytes, length);
    }
    text = span_after(text, length);
  }
}

void escape_between(writer *out, const char *before, const char *text, const char *after) {
  writer_text(out, before);
  escape_for_terminal(out, span_of(text));
  writer_text(out, after);
}
