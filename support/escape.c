#include "support/escape.h"

size_t utf8_length(span text) {
  const unsigned char *bytes = (const unsigned char *)text.data;
  if (!text.size) return 0;
  if (bytes[0] < 0x80) return 1;
  size_t length = 0;
  while (length < 5 && (bytes[0] << length & 0x80)) length++;
  if (length < 2 || length > 4 || length > text.size) return 0;
  uint32_t code = bytes[0] & (0x7FU >> length);
  for (size_t i = 1; i < length; i++) {
    if ((bytes[i] & 0xC0) != 0x80) return 0;
    code = code << 6 | (bytes[i] & 0x3FU);
  }
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= least[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

void escape_for_terminal(writer *out, span text) {
  while (text.size) {
    const unsigned char *bytes = (const unsigned char *)text.data;
    size_t length = utf8_length(text);
    bool control =
        bytes[0] < ' ' || bytes[0] == 0x7F || (length == 2 && bytes[0] == 0xC2 && bytes[1] < 0xA0);
    if (control || !length) {
      writer_format(out, "\\x%02X", bytes[0]);
      length = 1;
    } else {
      writer_bytes(out, bytes, length);
    }
    text = span_after(text, length);
  }
}

graphferry_status graphferry_escape(const char *text, size_t size, graphferry_sink sink) {
  writer out = {.sink = sink};
  escape_for_terminal(&out, (span){text, size});
  return writer_close(&out, GRAPHFERRY_OK, NULL);
}
