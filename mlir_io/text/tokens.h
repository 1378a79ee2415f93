/* MLIR's words and strings, in both directions. */
#ifndef MLIR_IO_TEXT_TOKENS_H
#define MLIR_IO_TEXT_TOKENS_H

#include "support/writer.h"

static inline bool starts_word(int character) {
  return is_letter(character) || character == '_';
}

static inline bool continues_word(int character) {
  return starts_word(character) || is_digit(character) || character == '.' || character == '$';
}

/* The number of bytes at the start of `text` that stand for themselves in a string. */
size_t token_plain_length(span text);

/* The length of the string without escapes at the start of `text`, quotes included; or 0. */
size_t token_plain_string_length(span text);

/* `text` in quotes, escaped. */
void token_write_string(writer *out, span text);

/* `name` as it is if it is a word, or else as a string. */
void token_write_name(writer *out, span name);

/* What follows the string that starts at `quote`, or NULL if it does not end before `end`. */
const char *token_skip_string(const char *quote, const char *end);

/* Appends the bytes that the inside of a string stands for. Returns where a bad escape or a line
 * break is, or NULL. */
const char *token_unescape(writer *out, span inside);

/* What follows the brackets that open at `open`. NULL if they do not close before `end`, or hold a
 * line break or a comment. */
const char *token_skip_group(const char *open, const char *end);

#endif
