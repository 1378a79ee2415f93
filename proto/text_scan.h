/* The tokens of protobuf's text format. Each call that takes one also skips the blanks and comments
 * after it, so `at` is always the start of a token or the end. */
#ifndef PROTO_TEXT_SCAN_H
#define PROTO_TEXT_SCAN_H

#include <stdint.h>

#include "support/arena.h"
#include "support/error.h"

typedef struct text_scanner {
  span text;
  const char *at, *end, *line_start;
  uint32_t line;
  graphferry_error *error;
} text_scanner;

#define scan_error(scanner, where, ...)                                                            \
  error_syntax((scanner)->error, (scanner)->text, (size_t)((where) - (scanner)->text.data),        \
               __VA_ARGS__)

/* Refuses the next token, because `wanted` should stand there. */
#define scan_expected(scanner, wanted) (scan_describe_next(scanner, wanted), GRAPHFERRY_MALFORMED)
void scan_describe_next(const text_scanner *s, const char *wanted);

/* A lone CR ends a line too, or a comment would swallow the rest of such a file. */
static inline span first_line(span text) {
  span line = {text.data, 0};
  while (line.size < text.size && text.data[line.size] != '\n' && text.data[line.size] != '\r')
    line.size++;
  return line;
}

void scan_blanks(text_scanner *s);

/* The next byte, or NUL at the end. */
static inline char scan_peek(const text_scanner *s) {
  return s->at < s->end ? *s->at : (char)'\0';
}

/* Takes `mark` if it is next. */
static inline bool scan_mark(text_scanner *s, char mark) {
  if (scan_peek(s) != mark) return false;
  s->at++;
  scan_blanks(s);
  return true;
}

static inline bool scan_is_at_string(const text_scanner *s) {
  return scan_peek(s) == '"' || scan_peek(s) == '\'';
}

/* Takes an identifier; the result is empty if none is next. */
span scan_name(text_scanner *s);

/* Takes an integer from -`least` to `most`, and gives it in two's complement. */
graphferry_status scan_integer(text_scanner *s, uint64_t least, uint64_t most, uint64_t *out);
graphferry_status scan_real(text_scanner *s, double *out);

/* Takes one or more adjacent strings, and gives their bytes in `memory`, followed by a NUL. */
graphferry_status scan_string(text_scanner *s, arena *memory, span *out);

/* Passes over a number, an identifier or adjacent strings. */
graphferry_status scan_skip_scalar(text_scanner *s);

#endif
