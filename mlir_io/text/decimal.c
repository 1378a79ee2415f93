#include "mlir_io/text/decimal.h"

#include <math.h>
#include <stdlib.h>

__extension__ typedef unsigned __int128 wide;

/* The powers of ten that a double holds exactly. */
static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                              1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                              1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

enum {
  MAX_EXACT_DIGITS = 15,
  MAX_FIVE = 44, /* 24 bits times this power of five fit in 128. */
  SHORT_DIGITS = 6,
  LONG_DIGITS = 9,
};

/* `digits` times ten to the `exponent`. */
typedef struct decimal {
  wide digits;
  int exponent;
} decimal;

static bool nearest_float(decimal number, float *out) {
  unsigned scale = (unsigned)abs(number.exponent);
  if (scale >= COUNT_OF(tens)) return false;
  double digits = (double)(uint64_t)number.digits;
  *out = (float)(number.exponent < 0 ? digits / tens[scale] : digits * tens[scale]);
  return true;
}

static wide power(wide base, int exponent) {
  wide result = 1;
  for (; exponent; exponent /= 2, base *= base)
    if (exponent % 2) result *= base;
  return result;
}

/* For the bits of a float above zero. */
static bool exact_decimal(uint32_t bits, decimal *out) {
  enum { FRACTION_BITS = 23, BIAS = 127, NOT_FINITE = 255 };
  int biased = (int)(bits >> FRACTION_BITS);
  uint32_t significand = bits % (1U << FRACTION_BITS) + (1U << FRACTION_BITS);
  int zeros = __builtin_ctz(significand), twos = biased - BIAS - FRACTION_BITS + zeros;
  if (biased == NOT_FINITE || twos < -MAX_FIVE) return false;
  wide odd = significand >> zeros;
  *out = twos < 0 ? (decimal){odd * power(5, -twos), twos} : (decimal){odd << twos, 0};
  return true;
}

/* To agree with MLIR in the last digit, this first cuts off as many digits as it does, going by the
 * number of bits (59/196 is near log 2), and only then rounds. */
static decimal shorten(decimal number, int count) {
  uint64_t high = (uint64_t)(number.digits >> 64);
  int bits = high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)number.digits);
  int spare_bits = bits - (count * 196 + 58) / 59, cut = spare_bits > 0 ? spare_bits * 59 / 196 : 0;
  uint64_t digits = (uint64_t)(number.digits / power(10, cut)), dropped = 0;
  for (; digits >= (uint64_t)tens[count]; digits /= 10, cut++) dropped = digits % 10;
  for (digits += dropped >= 5; digits % 10 == 0; digits /= 10) cut++;
  return (decimal){digits, number.exponent + cut};
}

static int spell_digits(decimal number, char text[LONG_DIGITS]) {
  uint32_t digits = (uint32_t)number.digits;
  int count = 1;
  while (digits >= (uint32_t)tens[count]) count++;
  for (int i = count; i--; digits /= 10) text[i] = (char)('0' + digits % 10);
  return count;
}

/* 1.500000e+00 */
static void write_short(writer *out, decimal number) {
  char digits[LONG_DIGITS + 1] = "000000000";
  int exponent = number.exponent + spell_digits(number, digits) - 1;
  writer_char(out, digits[0]);
  writer_char(out, '.');
  writer_bytes(out, digits + 1, SHORT_DIGITS);
  writer_text(out, exponent < 0 ? "e-" : "e+");
  if (exponent > -10 && exponent < 10) writer_char(out, '0');
  writer_int(out, exponent < 0 ? -exponent : exponent);
}

/* 12.3456783, 0.00123456784 or 1.23456783E-4, for a number with a fraction. */
static void write_long(writer *out, decimal number) {
  char digits[LONG_DIGITS];
  int count = spell_digits(number, digits), whole = count + number.exponent;
  bool is_scientific = whole < -2;
  int before = is_scientific ? 1 : whole > 0 ? whole : 0;
  writer_bytes(out, digits, (size_t)before);
  writer_bytes(out, before ? "." : "0.00", before ? 1 : (size_t)(2 - whole));
  writer_bytes(out, digits + before, (size_t)(count - before));
  if (!is_scientific) return;
  writer_char(out, 'E');
  writer_int(out, whole - 1);
}

bool decimal_write(writer *out, float value) {
  decimal exact = {0}, number = {0};
  float size = fabsf(value), read_back = 0;
  uint32_t bits;
  memcpy(&bits, &size, sizeof bits);
  if (bits && !exact_decimal(bits, &exact)) return false;
  if (bits) number = shorten(exact, SHORT_DIGITS);
  if (!nearest_float(number, &read_back)) return false;
  bool is_short = read_back == size;
  if (!is_short) number = shorten(exact, LONG_DIGITS);
  if (!is_short && (number.exponent >= 0 || number.digits < 10)) return false;
  if (signbit(value)) writer_char(out, '-');
  (is_short ? write_short : write_long)(out, number);
  return true;
}

/* Appends the digits at `*at` to `*value`, and counts them. */
static int take_digits(span text, size_t *at, uint64_t *value) {
  int count = 0;
  for (; *at < text.size && count <= MAX_EXACT_DIGITS && is_digit(text.data[*at]); count++)
    *value = *value * 10 + (uint64_t)(text.data[(*at)++] - '0');
  return count;
}

static bool take(span text, size_t *at, char character) {
  bool found = *at < text.size && text.data[*at] == character;
  *at += found;
  return found;
}

size_t decimal_read(span text, float *out) {
  size_t at = 0;
  uint64_t digits = 0, exponent = 0;
  bool negative = take(text, &at, '-'), shrinks = false;
  int whole = take_digits(text, &at, &digits);
  if (!whole || !take(text, &at, '.')) return 0;
  int fraction = take_digits(text, &at, &digits);
  if (whole + fraction > MAX_EXACT_DIGITS) return 0;
  if (take(text, &at, 'e') || take(text, &at, 'E')) {
    shrinks = !take(text, &at, '+') && take(text, &at, '-');
    int length = take_digits(text, &at, &exponent);
    if (!length || length > 2) return 0;
  }
  if (!nearest_float((decimal){digits, (shrinks ? -1 : 1) * (int)exponent - fraction}, out))
    return 0;
  if (negative) *out = -*out;
  return at;
}
