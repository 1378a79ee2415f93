/* Ops that change the type of the elements. */
#include "lowering/ops/rule.h"

static tensor *lower_cast(builder *b, const operation *op) {
  DataType from = op->in[0]->dtype, to = output_dtype(op, 0);
  if (bool_attr(op, "Truncate") && !is_integral(from) && !is_integral(to) &&
      width_of(dtype_real(to)) < width_of(dtype_real(from)))
    return refuse(b, "a Cast that truncates instead of rounding is not lowered");
  return build_convert(b, op->in[0], to);
}

static scalar bitcast(builder *b, scalar x, DataType dtype) {
  if (is_integral(x->dtype) && is_integral(dtype)) return convert(b, x, dtype);
  return scalar_emit(b, "arith.bitcast", dtype, x, NULL);
}

/* The bits of `x`, as a uint64. */
static scalar bits_of(builder *b, scalar x) {
  unsigned width = width_of(x->dtype);
  DataType bits = width == 8    ? DT(UINT8)
                  : width == 16 ? DT(UINT16)
                  : width == 32 ? DT(UINT32)
                                : DT(UINT64);
  return convert(b, bitcast(b, x, bits), DT(UINT64));
}

static scalar from_bits(builder *b, scalar bits, DataType dtype) {
  if (is_integral(dtype)) return convert(b, bits, dtype);
  unsigned width = width_of(dtype);
  return bitcast(b,
                 convert(b, bits,
                         width == 16   ? DT(UINT16)
                         : width == 32 ? DT(UINT32)
                                       : DT(UINT64)),
                 dtype);
}

/* Between types of different widths, the last axis holds the narrow parts, the lowest first. */
static tensor *lower_bitcast(builder *b, const operation *op) {
  tensor *x = op->in[0];
  DataType to = output_dtype(op, 0);
  unsigned from_width = width_of(x->dtype), to_width = width_of(to);
  if (dtype_real(to) != to || dtype_real(x->dtype) != x->dtype || from_width == 1 || to_width == 1)
    return refuse(b, "it is not lowered for bool and complex numbers");
  if (to_width > from_width &&
      (!x->shape.rank || !is_known(x->shape.at[x->shape.rank - 1], to_width / from_width)))
    return refuse(b, "its last size must be %u", to_width / from_width);
  dims extents = to_width < from_width
                     ? dims_append(b, x->shape, index_of(b, from_width / to_width))
                 : to_width > from_width ? dims_remove(x->shape, x->shape.rank - 1)
                                         : x->shape;
  loop each = loop_over(b, to, extents);
  while (loop_next(&each)) {
    scalar bits = scalar_integer(b, DT(UINT64), 0);
    for (unsigned part = 0; to_width > from_width && part < to_width / from_width; part++) {
      scalar piece = read_element(b, x, dims_append(b, each.position, index_of(b, part)));
      bits = either(b, bits, times(b, bits_of(b, piece), INT64_C(1) << part * from_width));
    }
    if (to_width <= from_width)
      bits = bits_of(b, read_element(b, x, dims_range(each.position, 0, x->shape.rank)));
    if (to_width < from_width) {
      scalar amount = convert(b, times(b, each.position.at[x->shape.rank], to_width), DT(UINT64));
      bits = scalar_emit(b, "arith.shrui", DT(UINT64), bits, amount);
    }
    each.value = from_bits(b, bits, to);
  }
  return each.result;
}

const lowering_rule cast_rules[] = {
    RULE("Bitcast", lower_bitcast, "*"),
    RULE("Cast", lower_cast, "*"),
    {0},
};
