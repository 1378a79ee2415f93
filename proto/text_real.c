/* The C library does the general cases. The usual ones have exact shortcuts, which matter because a
 * tensor can be a list of millions of numbers. */
#include "proto/text_real.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/c_locale.h"

enum { LENGTH_LIMIT = 2048, EXACT_DIGITS = 15 };

/* Those that a double holds exactly. An exact integer over one of them is rounded rightly. */
static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool parse_short_decimal(span word, double *out) {
  if (word.size > EXACT_DIGITS) return false;
  uint64_t value = 0;
  size_t point = 0;
  for (size_t i = 0; i < word.size; i++) {
    if (is_digit(word.data[i])) {
      value = value * 10 + (uint64_t)(word.data[i] - '0');
    } else if (word.data[i] == '.' && i && !point) {
      point = i;
    } else {
      return false;
    }
  }
  *out = (double)value / powers_of_ten[point ? word.size - point - 1 : 0];
  return true;
}

bool real_parse(span word, double *out) {
  if (!word.size || word.size >= LENGTH_LIMIT) return false;
  if (parse_short_decimal(word, out)) return true;
  char text[LENGTH_LIMIT], *end;
  memcpy(text, word.data, word.size);
  text[word.size] = '\0';
  locale_t hosts = c_locale_enter();
  *out = strtod(text, &end);
  c_locale_leave(hosts);
  return end > text && (!end[0] || ((end[0] | 0x20) == 'f' && !end[1]));
}

/* Writes `digits` / 10^`places` without trailing zeros. */
static void print_fixed(writer *out, uint64_t digits, int places) {
  for (; places && digits % 10 == 0; places--) digits /= 10;
  char text[32], *first = text + sizeof text;
  for (int place = 0; digits || place <= places; place++, digits /= 10) {
    if (place && place == places) *--first = '.';
    *--first = (char)('0' + digits % 10);
  }
  writer_bytes(out, first, (size_t)(text + sizeof text - first));
}

/* Takes the floats that "%g" shows without an exponent. A float's 24 bits times the 28 of 5^12 fit
 * a double, so the products here are exact, and rint rounds them as printf does. */
static bool print_plain_float(writer *out, double value) {
  double size = fabs(value);
  if (size < 1e-4 || size >= 999999) return false;
  int places = 0;
  while (size * powers_of_ten[places] < powers_of_ten[FLT_DIG - 1]) places++;
  double digits = rint(size * powers_of_ten[places]);
  if ((float)(digits / powers_of_ten[places]) != (float)size) {
    places += FLT_DECIMAL_DIG - FLT_DIG;
    digits = rint(size * powers_of_ten[places]);
  }
  if (value < 0) writer_char(out, '-');
  print_fixed(out, (uint64_t)digits, places);
  return true;
}

void real_print(writer *out, double value, bool is_float) {
  if (is_float && print_plain_float(out, value)) return;
  char text[32];
  locale_t hosts = c_locale_enter();
  (void)snprintf(text, sizeof text, "%.*g", is_float ? FLT_DIG : DBL_DIG, value);
  double back = strtod(text, NULL);
  /* Protobuf counts underflow as a failure, so a subnormal float gets all the digits. */
  bool enough = is_float ? (float)back == (float)value && fabs(value) >= FLT_MIN : back == value;
  if (!enough)
    (void)snprintf(text, sizeof text, "%.*g", is_float ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG, value);
  c_locale_leave(hosts);
  writer_text(out, text);
}
