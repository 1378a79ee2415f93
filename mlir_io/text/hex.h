/* Bytes as hex digits and back. Weights make this most of the work on a large model. */
#ifndef MLIR_IO_TEXT_HEX_H
#define MLIR_IO_TEXT_HEX_H

#include "support/writer.h"

/* The value of a hex digit, or -1. */
static inline int hex_digit_value(char digit) {
  if (is_digit(digit)) return digit - '0';
  int letter = digit | 0x20;
  return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

/* In upper case, as MLIR does. */
void hex_write(writer *out, span bytes);

/* Fills up to `size` bytes from twice as many digits, and says how many came before anything that
 * is no hex digit. */
size_t hex_decode_some(const char *digits, size_t size, char *bytes);

static inline bool hex_decode(const char *digits, size_t size, char *bytes) {
  return hex_decode_some(digits, size, bytes) == size;
}

#endif
