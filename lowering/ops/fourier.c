/* Fourier transforms over the last one to three axes, each as a product with the roots of unity. */
#include <math.h>

#include "lowering/ops/rule.h"

enum { AXES = 3, INVERSE = 4, REAL = 8 }; /* The bits of a rule's variant. */

/* Those of an inverse transform also divide by the length. */
static tensor *roots_of_unity(builder *b, DataType dtype, scalar length, bool is_inverse) {
  scalar whole = convert(b, length, DT(DOUBLE));
  loop each = loop_over(b, dtype, DIMS(length));
  while (loop_next(&each)) {
    scalar turn = divide(b, convert(b, each.position.at[0], DT(DOUBLE)), whole);
    scalar angle = multiply(b, turn, like(b, turn, is_inverse ? 2 * M_PI : -2 * M_PI)), parts[2];
    for (int i = 0; i < 2; i++) {
      parts[i] = scalar_emit(b, i ? "math.sin" : "math.cos", DT(DOUBLE), angle, NULL);
      parts[i] = convert(b, is_inverse ? divide(b, parts[i], whole) : parts[i], dtype_real(dtype));
    }
    each.value = scalar_emit(b, "complex.create", dtype, parts[0], parts[1]);
  }
  return each.result;
}

/* Gives the first `count` frequencies. */
static tensor *transform_axis(builder *b, tensor *x, size_t axis, scalar count, bool is_inverse) {
  scalar length = x->shape.at[axis];
  tensor *roots = roots_of_unity(b, x->dtype, length, is_inverse);
  loop each = loop_reduce_inner(b, scalar_number(b, x->dtype, 0), dims_with(x->shape, axis, count),
                                DIMS(length));
  while (loop_next(&each)) {
    scalar at = each.position.at[x->shape.rank];
    scalar value =
        read_element(b, x, dims_with(dims_range(each.position, 0, x->shape.rank), axis, at));
    scalar root =
        read_element(b, roots, DIMS(modulo(b, multiply(b, at, each.position.at[axis]), length)));
    each.value = add(b, each.value, multiply(b, value, root));
  }
  return each.result;
}

/* The whole spectrum of a real signal, from its first half. */
static tensor *mirror_spectrum(builder *b, tensor *half, scalar length) {
  size_t last = half->shape.rank - 1;
  loop each = loop_over(b, half->dtype, dims_with(half->shape, last, length));
  while (loop_next(&each)) {
    scalar at = each.position.at[last], source = minimum(b, at, subtract(b, length, at));
    scalar value = read_element(b, half, dims_with(each.position, last, source));
    each.value = choose(b, equal(b, source, at), value,
                        scalar_emit(b, "complex.conj", half->dtype, value, NULL));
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
    x = transform_axis(b, x, axis, is_inverse ? length : count, is_inverse);
  }
  return build_convert(b, x, output_dtype(op, 0));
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
