/* Ops that compute each element from those at the same position, with broadcasting. */
#include <math.h>

#include "lowering/ops/gamma.h"
#include "lowering/ops/rule.h"

static bool is_float(scalar x) {
  return family_of(x->dtype) == DTYPE_FLOAT;
}

static bool is_complex(scalar x) {
  return family_of(x->dtype) == DTYPE_COMPLEX;
}

static scalar greater(builder *b, const scalar *x) {
  return less(b, x[1], x[0]);
}

static scalar greater_equal(builder *b, const scalar *x) {
  return at_most(b, x[1], x[0]);
}

static scalar select_element(builder *b, const scalar *x) {
  return choose(b, x[0], x[1], x[2]);
}

static scalar invert(builder *b, const scalar *x) {
  return scalar_apply(b, SCALAR_XOR, x[0], like(b, x[0], -1));
}

static scalar negate(builder *b, const scalar *x) {
  if (is_integral(x[0]->dtype)) return subtract(b, like(b, x[0], 0), x[0]);
  return apply_math(b, is_float(x[0]) ? "arith.negf" : "complex.neg", x[0]);
}

static scalar absolute(builder *b, const scalar *x) {
  if (is_complex(x[0])) return scalar_emit(b, "complex.abs", dtype_real(x[0]->dtype), x[0], NULL);
  if (is_float(x[0])) return apply_math(b, "math.absf", x[0]);
  return choose(b, is_negative(b, x[0]), negate(b, x), x[0]);
}

/* Zero and NaN give themselves. */
static scalar sign(builder *b, const scalar *x) {
  if (is_complex(x[0])) return apply_math(b, "complex.sign", x[0]);
  return choose(b, is_negative(b, x[0]), like(b, x[0], -1),
                choose(b, less(b, like(b, x[0], 0), x[0]), like(b, x[0], 1), x[0]));
}

static scalar round_to_even(builder *b, const scalar *x) {
  return is_integral(x[0]->dtype) ? x[0] : apply_math(b, "math.roundeven", x[0]);
}

static scalar is_nan(builder *b, const scalar *x) {
  return not_equal(b, x[0], x[0]);
}

static scalar is_infinite(builder *b, const scalar *x) {
  return equals(b, absolute(b, x), INFINITY);
}

static scalar check_numerics(builder *b, const scalar *x) {
  build_assert(b, less(b, absolute(b, x), like(b, x[0], INFINITY)), "a value is NaN or infinite");
  return x[0];
}

/* The divisor to use. The least integer over -1 would trap, and over 1 gives the wrapped result. */
static scalar divisor(builder *b, const scalar *x) {
  if (!is_integral(x[0]->dtype)) return x[1];
  require(b, not_equal(b, x[1], like(b, x[1], 0)), "integer division by zero");
  if (family_of(x[0]->dtype) != DTYPE_SIGNED || x[0]->as_index) return x[1];
  scalar overflows =
      both(b, equals(b, x[1], -1), equal(b, x[0], scalar_extreme(b, x[0]->dtype, false)));
  return choose(b, overflows, like(b, x[1], 1), x[1]);
}

/* complex.div becomes math.copysign, which convert-math-to-libm refuses. Scaling by the divisor's
 * magnitude keeps the products from overflowing. */
static scalar complex_quotient(builder *b, const scalar *x) {
  scalar magnitude = absolute(b, &x[1]);
  scalar scale = convert(b, divide(b, like(b, magnitude, 1), magnitude), x[1]->dtype);
  return multiply(b, multiply(b, x[0], scale),
                  multiply(b, apply_math(b, "complex.conj", x[1]), scale));
}

static scalar truncated_quotient(builder *b, const scalar *x) {
  if (is_complex(x[0])) return complex_quotient(b, x);
  return divide(b, x[0], divisor(b, x));
}

static scalar truncated_remainder(builder *b, const scalar *x) {
  return modulo(b, x[0], divisor(b, x));
}

/* Whether rounding the quotient towards zero has rounded it up. */
static scalar rounded_up(builder *b, scalar remainder, scalar y) {
  return both(b, not_equal(b, remainder, like(b, y, 0)),
              not_equal(b, is_negative(b, remainder), is_negative(b, y)));
}

static scalar floor_quotient(builder *b, const scalar *x) {
  scalar quotient = truncated_quotient(b, x);
  if (is_float(x[0])) return apply_math(b, "math.floor", quotient);
  if (x[0]->as_index && x[0]->as_index->is_size && x[1]->is_size) return quotient;
  return choose(b, rounded_up(b, truncated_remainder(b, x), x[1]), plus(b, quotient, -1), quotient);
}

static scalar floor_remainder(builder *b, const scalar *x) {
  scalar remainder = truncated_remainder(b, x);
  return choose(b, rounded_up(b, remainder, x[1]), add(b, remainder, x[1]), remainder);
}

/* By squaring. Stock pipelines do not lower math.ipowi. */
static scalar integer_power(builder *b, scalar base, scalar exponent) {
  require(b, is_not_negative(b, exponent), "an integer is raised to a negative power");
  scalar one = like(b, base, 1), result = one;
  for_loop bits = {b, index_of(b, width_of(base->dtype)), .scalars = {&result, &base, &exponent}};
  while (for_next(&bits)) {
    result = choose(b, equal(b, both(b, exponent, one), one), multiply(b, result, base), result);
    base = multiply(b, base, base);
    exponent = divide(b, exponent, like(b, one, 2));
  }
  return result;
}

static scalar power(builder *b, const scalar *x) {
  if (is_integral(x[0]->dtype)) return integer_power(b, x[0], x[1]);
  return scalar_emit(b, is_float(x[0]) ? "math.powf" : "complex.pow", x[0]->dtype, x[0], x[1]);
}

static scalar shift(builder *b, const char *name, const scalar *x) {
  scalar amount =
      minimum(b, maximum(b, x[1], like(b, x[1], 0)), like(b, x[1], width_of(x[1]->dtype) - 1));
  return scalar_emit(b, name, x[0]->dtype, x[0], amount);
}

static scalar shift_left(builder *b, const scalar *x) {
  return shift(b, "arith.shli", x);
}

static scalar shift_right(builder *b, const scalar *x) {
  return shift(b, family_of(x[0]->dtype) == DTYPE_SIGNED ? "arith.shrsi" : "arith.shrui", x);
}

static scalar apply_rule(builder *b, const operation *op, const scalar *x) {
  const lowering_rule *rule = op->rule;
  if (rule->element) return rule->element(b, x);
  if (rule->variant) return scalar_apply(b, (scalar_op)rule->variant, x[0], x[1]);
  const char *name = is_float(x[0]) ? rule->on_float : is_complex(x[0]) ? rule->on_complex : NULL;
  if (name) return scalar_emit(b, name, output_dtype(op, 0), x[0], x[1]);
  refuse(b, "it is not lowered for %s", dtype_describe(x[0]->dtype)->name);
  return scalar_number(b, output_dtype(op, 0), 0);
}

static tensor *elementwise(builder *b, const operation *op) {
  scalar x[3] = {0};
  size_t count = op->input_count;
  if (!count || count > COUNT_OF(x)) return refuse(b, "it has %zu inputs", count);
  dims extents = NO_DIMS;
  bool is_splat = true;
  for (size_t i = 0; i < count; i++) {
    extents = broadcast_dims(b, extents, op->in[i]->shape);
    x[i] = op->in[i]->shape.rank ? op->in[i]->splat : read_element(b, op->in[i], NO_DIMS);
    is_splat &= x[i] != NULL;
  }
  if (is_splat && dims_known_count(extents) > 0)
    return build_splat(b, apply_rule(b, op, x), extents);
  loop each = loop_over(b, output_dtype(op, 0), extents);
  while (loop_next(&each)) {
    for (size_t i = 0; i < count; i++) x[i] = read_broadcast(b, op->in[i], each.position, extents);
    each.value = apply_rule(b, op, x);
  }
  return each.result;
}

#define BINARY(op, scalar_op) {op, elementwise, "*", .variant = scalar_op}
#define FUNCTION(op, function) {op, elementwise, "*", .element = function}
#define MATH(op, for_float, for_complex)                                                           \
  {op, elementwise, "*", .on_float = for_float, .on_complex = for_complex}

const lowering_rule elementwise_rules[] = {
    BINARY("Add", SCALAR_ADD),
    BINARY("AddV2", SCALAR_ADD),
    BINARY("BitwiseAnd", SCALAR_AND),
    BINARY("BitwiseOr", SCALAR_OR),
    BINARY("BitwiseXor", SCALAR_XOR),
    BINARY("Equal", SCALAR_EQUAL),
    BINARY("Less", SCALAR_LESS),
    BINARY("LessEqual", SCALAR_LESS_EQUAL),
    BINARY("LogicalAnd", SCALAR_AND),
    BINARY("LogicalOr", SCALAR_OR),
    BINARY("Maximum", SCALAR_MAX),
    BINARY("Minimum", SCALAR_MIN),
    BINARY("Mul", SCALAR_MUL),
    BINARY("NotEqual", SCALAR_NOT_EQUAL),
    BINARY("Sub", SCALAR_SUB),
    FUNCTION("Abs", absolute),
    FUNCTION("CheckNumerics", check_numerics),
    FUNCTION("CheckNumericsV2", check_numerics),
    FUNCTION("ComplexAbs", absolute),
    FUNCTION("Digamma", digamma),
    FUNCTION("Div", truncated_quotient),
    FUNCTION("FloorDiv", floor_quotient),
    FUNCTION("FloorMod", floor_remainder),
    FUNCTION("Greater", greater),
    FUNCTION("GreaterEqual", greater_equal),
    FUNCTION("Invert", invert),
    FUNCTION("IsInf", is_infinite),
    FUNCTION("IsNan", is_nan),
    FUNCTION("LeftShift", shift_left),
    FUNCTION("Lgamma", log_gamma),
    FUNCTION("LogicalNot", invert),
    FUNCTION("Mod", truncated_remainder),
    FUNCTION("Neg", negate),
    FUNCTION("Polygamma", polygamma),
    FUNCTION("Pow", power),
    FUNCTION("RealDiv", truncated_quotient),
    FUNCTION("RightShift", shift_right),
    FUNCTION("Rint", round_to_even),
    FUNCTION("Round", round_to_even),
    FUNCTION("SelectV2", select_element),
    FUNCTION("Sign", sign),
    FUNCTION("TruncateMod", truncated_remainder),
    FUNCTION("Zeta", zeta),
    MATH("Acos", "math.acos", NULL),
    MATH("Acosh", "math.acosh", NULL),
    MATH("Angle", NULL, "complex.angle"),
    MATH("Asin", "math.asin", NULL),
    MATH("Asinh", "math.asinh", NULL),
    MATH("Atan", "math.atan", NULL),
    MATH("Atan2", "math.atan2", NULL),
    MATH("Atanh", "math.atanh", NULL),
    MATH("Ceil", "math.ceil", NULL),
    MATH("Complex", "complex.create", NULL),
    MATH("Conj", NULL, "complex.conj"),
    MATH("Cos", "math.cos", "complex.cos"),
    MATH("Cosh", "math.cosh", NULL),
    MATH("Erf", "math.erf", NULL),
    MATH("Erfc", "math.erfc", NULL),
    MATH("Exp", "math.exp", "complex.exp"),
    MATH("Expm1", "math.expm1", "complex.expm1"),
    MATH("Floor", "math.floor", NULL),
    MATH("Imag", NULL, "complex.im"),
    MATH("Log", "math.log", "complex.log"),
    MATH("Log1p", "math.log1p", "complex.log1p"),
    MATH("Real", NULL, "complex.re"),
    MATH("Rsqrt", "math.rsqrt", NULL),
    MATH("Sin", "math.sin", "complex.sin"),
    MATH("Sinh", "math.sinh", NULL),
    MATH("Sqrt", "math.sqrt", NULL),
    MATH("Tan", "math.tan", NULL),
    MATH("Tanh", "math.tanh", NULL),
    {0},
};
