/* Fourier transforms over the last one to three axes. */
#include <math.h>

#include "lowering/ops/rule.h"

enum { AXES = 3, INVERSE = 4, REAL = 8 }; /* The bits of a rule's variant. */

static tensor *roots_of_unity(builder *b, DataType dtype, scalar length, bool is_inverse) {
  loop each = loop_over(b, dtype, DIMS(length));
  while (loop_next(&each)) {
    scalar turn =
        divide(b, convert(b, each.position.at[0], DT(DOUBLE)), convert(b, length, DT(DOUBLE)));
    scalar angle = multiply(b, turn, like(b, turn, is_inverse ? 2 * M_PI : -2 * M_PI)), parts[2];
    for (int i = 0; i < 2; i++)
      parts[i] = convert(b, apply_math(b, i ? "math.sin" : "math.cos", angle), dtype_real(dtype));
    each.value = scalar_emit(b, "complex.create", dtype, parts[0], parts[1]);
  }
  return each.result;
}

/* A small prime that divides `size`, or else `size`. */
static scalar next_radix(builder *b, scalar size) {
  static const int primes[] = {7, 5, 3, 2};
  scalar radix = size;
  for (size_t i = 0; i < COUNT_OF(primes); i++) {
    scalar prime = index_of(b, primes[i]);
    radix = choose(b, equals(b, modulo(b, size, prime), 0), prime, radix);
  }
  return radix;
}

/* Stockham's algorithm. The axis holds the spectra of `count` interleaved parts of the signal, one
 * after another, and each pass joins `radix` of them. */
static tensor *transform_axis(builder *b, tensor *x, size_t axis, bool is_inverse) {
  scalar length = x->shape.at[axis], count = length, size = index_of(b, 1);
  tensor *roots = roots_of_unity(b, x->dtype, length, is_inverse);
  for_loop pass = {b, ceil_log2(b, length), .tensors = {&x}, .scalars = {&count, &size}};
  while (for_next(&pass)) {
    scalar radix = next_radix(b, count), joined = multiply(b, size, radix);
    count = divide(b, count, radix);
    loop each = loop_reduce_inner(b, scalar_number(b, x->dtype, 0), x->shape, DIMS(radix));
    while (loop_next(&each)) {
      dims at = dims_range(each.position, 0, x->shape.rank);
      scalar skipped = multiply(b, each.position.at[at.rank], count);
      scalar root =
          read_element(b, roots, DIMS(modulo(b, multiply(b, skipped, at.at[axis]), length)));
      scalar part = add(b, divide(b, at.at[axis], joined), skipped);
      at.at[axis] = add(b, multiply(b, part, size), modulo(b, at.at[axis], size));
      each.value = add(b, each.value, multiply(b, read_element(b, x, at), root));
    }
    x = each.result;
    size = joined;
  }
  return x;
}

static tensor *divide_by(builder *b, tensor *x, scalar count) {
  count = convert(b, count, dtype_real(x->dtype));
  scalar factor = convert(b, divide(b, like(b, count, 1), count), x->dtype);
  loop each = loop_over(b, x->dtype, x->shape);
  while (loop_next(&each)) each.value = multiply(b, read_element(b, x, each.position), factor);
  return each.result;
}

/* The whole spectrum of a real signal, from its first half. */
static tensor *mirror_spectrum(builder *b, tensor *half, scalar length) {
  size_t last = half->shape.rank - 1;
  loop each = loop_over(b, half->dtype, dims_with(half->shape, last, length));
  while (loop_next(&each)) {
    scalar at = each.position.at[last], source = minimum(b, at, subtract(b, length, at));
    scalar value = read_element(b, half, dims_with(each.position, last, source));
    each.value = choose(b, equal(b, source, at), value, apply_math(b, "complex.conj", value));
  }
  return each.result;
}

static tensor *lower_fourier(builder *b, const operation *op) {
  size_t axes = op->rule->variant & AXES, rank = op->in[0]->shape.rank;
  bool is_inverse = op->rule->variant & INVERSE, is_real = op->rule->variant & REAL;
  if (rank < axes) return refuse(b, "its input must have rank %zu or more", axes);
  tensor *x = is_inverse ? op->in[0] : build_convert(b, op->in[0], output_dtype(op, 0));
  dims lengths = dims_from(x->shape, rank - axes);
  if (is_real && (!read_shape(b, op->in[1], &lengths) || lengths.rank != axes))
    return refuse(b, "its fft_length must have %zu entries", axes);
  for (size_t i = 0, axis = rank - axes; i < axes; i++, axis++) {
    scalar length = lengths.at[i], count = length;
    bool is_halved = is_real && i + 1 == axes;
    if (is_halved)
      count =
          choose(b, equals(b, length, 0), length, plus(b, divide(b, length, index_of(b, 2)), 1));
    x = build_resize_axis(b, x, axis, is_inverse ? count : length);
    if (is_halved && is_inverse) x = mirror_spectrum(b, x, length);
    x = build_head(b, transform_axis(b, x, axis, is_inverse), axis, is_inverse ? length : count);
  }
  x = build_convert(b, x, output_dtype(op, 0));
  return is_inverse ? divide_by(b, x, dims_product(b, lengths)) : x;
}

const lowering_rule fourier_rules[] = {
    VARIANT("FFT", lower_fourier, "+", 1),
    VARIANT("FFT2D", lower_fourier, "+", 2),
    VARIANT("FFT3D", lower_fourier, "+", 3),
    VARIANT("IFFT", lower_fourier, "+", INVERSE | 1),
    VARIANT("IFFT2D", lower_fourier, "+", INVERSE | 2),
    VARIANT("IFFT3D", lower_fourier, "+", INVERSE | 3),
    VARIANT("IRFFT", lower_fourier, "+1", INVERSE | REAL | 1),
    VARIANT("IRFFT2D", lower_fourier, "+1", INVERSE | REAL | 2),
    VARIANT("IRFFT3D", lower_fourier, "+1", INVERSE | REAL | 3),
    VARIANT("RFFT", lower_fourier, "+1", REAL | 1),
    VARIANT("RFFT2D", lower_fourier, "+1", REAL | 2),
    VARIANT("RFFT3D", lower_fourier, "+1", REAL | 3),
    {0},
};
