/* Each function moves its argument up by a recurrence, and sums an asymptotic series there, in
 * float64. */
#include "lowering/ops/gamma.h"

#include <math.h>

#include "lowering/builder/loop.h"

enum { SHIFT = 10 };

/* The Bernoulli numbers of 2, 4, 6 and so on. */
static const double bernoulli[] = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                   5.0 / 66, -691.0 / 2730, 7.0 / 6};

static scalar wide(builder *b, scalar x) {
  return convert(b, x, DT(DOUBLE));
}

static scalar number(builder *b, double value) {
  return scalar_number(b, DT(DOUBLE), value);
}

static scalar logarithm(builder *b, scalar x) {
  return apply_math(b, "math.log", x);
}

static scalar power(builder *b, scalar base, scalar exponent) {
  return scalar_emit(b, "math.powf", DT(DOUBLE), base, exponent);
}

static scalar is_whole(builder *b, scalar x) {
  return equal(b, x, apply_math(b, "math.floor", x));
}

static scalar is_pole(builder *b, scalar x) {
  return both(b, at_most(b, x, number(b, 0)), is_whole(b, x));
}

/* For the reflection formulas: pi times the distance of `x` from the nearest integer. */
static scalar reduced_angle(builder *b, scalar x) {
  return multiply(b, subtract(b, x, apply_math(b, "math.round", x)), number(b, M_PI));
}

/* `x`, or 1 - x where that is negative. */
static scalar reflected(builder *b, scalar x) {
  return choose(b, is_negative(b, x), subtract(b, number(b, 1), x), x);
}

/* The sum of B(n) / (n z^n) over even n. For Stirling's series, each is also divided by n - 1. */
static scalar bernoulli_series(builder *b, scalar z, bool is_stirling) {
  scalar sum = number(b, 0), square = multiply(b, z, z);
  for (size_t i = COUNT_OF(bernoulli); i--;) {
    double n = 2.0 * (double)(i + 1);
    sum = divide(b, add(b, sum, number(b, bernoulli[i] / n / (is_stirling ? n - 1 : 1))), square);
  }
  return sum;
}

scalar log_gamma(builder *b, const scalar *x) {
  scalar given = wide(b, x[0]), z = reflected(b, given), value = number(b, log(2 * M_PI) / 2);
  for (int i = 0; i < SHIFT; i++, z = plus(b, z, 1)) value = subtract(b, value, logarithm(b, z));
  value = add(b, value, multiply(b, add(b, z, number(b, -0.5)), logarithm(b, z)));
  value = add(b, value, multiply(b, z, plus(b, bernoulli_series(b, z, true), -1)));
  value = choose(b, either(b, equals(b, given, 1), equals(b, given, 2)), number(b, 0), value);
  scalar sine = apply_math(b, "math.absf", apply_math(b, "math.sin", reduced_angle(b, given)));
  scalar mirrored = subtract(b, logarithm(b, divide(b, number(b, M_PI), sine)), value);
  value = choose(b, is_negative(b, given), mirrored, value);
  scalar is_infinite = either(b, is_pole(b, given), equals(b, given, INFINITY));
  return convert(b, choose(b, is_infinite, number(b, INFINITY), value), x[0]->dtype);
}

scalar digamma(builder *b, const scalar *x) {
  scalar given = wide(b, x[0]), z = reflected(b, given), value = number(b, 0);
  for (int i = 0; i < SHIFT; i++, z = plus(b, z, 1))
    value = subtract(b, value, divide(b, number(b, 1), z));
  value = add(b, value, subtract(b, logarithm(b, z), divide(b, number(b, 0.5), z)));
  value = subtract(b, value, bernoulli_series(b, z, false));
  scalar tangent = apply_math(b, "math.tan", reduced_angle(b, given));
  scalar mirrored = subtract(b, value, divide(b, number(b, M_PI), tangent));
  value = choose(b, is_negative(b, given), mirrored, value);
  return convert(b, choose(b, is_pole(b, given), number(b, NAN), value), x[0]->dtype);
}

/* The sum of (q + k)^-s over all k, by the Euler-Maclaurin formula. Below MOST_NEGATIVE it is NaN,
 * as the terms up to 0 are added one by one. */
static scalar hurwitz_zeta(builder *b, scalar s, scalar q) {
  enum { MOST_NEGATIVE = -1000000 };
  scalar zero = number(b, 0), one = number(b, 1), sum = zero, z = q,
         exponent = subtract(b, zero, s);
  scalar is_near = at_most(b, number(b, MOST_NEGATIVE), q);
  scalar below = choose(b, both(b, is_near, is_negative(b, q)), subtract(b, zero, q), zero);
  for_loop each = {b, plus(b, convert(b, below, DT_INDEX), SHIFT), .scalars = {&sum, &z}};
  while (for_next(&each)) {
    sum = add(b, sum, power(b, z, exponent));
    z = plus(b, z, 1);
  }
  scalar tail = add(b, divide(b, z, plus(b, s, -1)), number(b, 0.5));
  scalar factor = divide(b, s, times(b, z, 2)), square = multiply(b, z, z);
  for (int64_t n = 2; n <= 2 * (int64_t)COUNT_OF(bernoulli); n += 2) {
    tail = add(b, tail, multiply(b, factor, number(b, bernoulli[n / 2 - 1])));
    scalar rise = multiply(b, plus(b, s, n - 1), plus(b, s, n));
    factor = multiply(b, factor, divide(b, rise, times(b, square, (n + 1) * (n + 2))));
  }
  sum = add(b, sum, multiply(b, tail, power(b, z, exponent)));
  scalar infinity = number(b, INFINITY), nan = number(b, NAN);
  scalar at_pole = choose(b, is_whole(b, divide(b, s, number(b, 2))), infinity, nan);
  sum = choose(b, is_pole(b, q), at_pole, sum);
  return choose(b, equal(b, s, one), infinity,
                choose(b, both(b, less(b, one, s), is_near), sum, nan));
}

scalar zeta(builder *b, const scalar *x) {
  scalar s = wide(b, x[0]);
  return convert(b, hurwitz_zeta(b, s, wide(b, x[1])), x[0]->dtype);
}

scalar polygamma(builder *b, const scalar *x) {
  scalar order = wide(b, x[0]), next = plus(b, order, 1), z = wide(b, x[1]);
  scalar factorial = apply_math(b, "math.exp", log_gamma(b, &next));
  scalar value =
      multiply(b, multiply(b, power(b, number(b, -1), next), factorial), hurwitz_zeta(b, next, z));
  return convert(b, choose(b, equals(b, order, 0), digamma(b, &z), value), x[0]->dtype);
}
