/* Users' bytes as harmless text. */
#ifndef SUPPORT_ESCAPE_H
#define SUPPORT_ESCAPE_H

#include "support/writer.h"

/* The length of the UTF-8 character that starts `text`, or 0 if it is not one. */
size_t utf8_length(span text);

/* Whether one whole character steers a display, as by breaking or reversing the line. */
bool utf8_is_control(span character, uint32_t *code);

/* For a terminal: control characters and bytes that are not UTF-8 become \xNN. */
void escape_for_terminal(writer *out, span text);
/* The same, between two texts of our own. */
void escape_between(writer *out, const char *before, const char *text, const char *after);

/* `text` without a leading UTF-8 byte-order mark. */
static inline span without_byte_order_mark(span text) {
  return span_starts_with(text, "\xEF\xBB\xBF") ? span_after(text, 3) : text;
}

#endif
