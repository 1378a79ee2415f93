#include "transforms/fold/number.h"

#include <complex.h>
#include <float.h>
#include <math.h>

static bool is_inexact(const dtype_info *type) {
  return type->family == DTYPE_FLOAT || type->family == DTYPE_COMPLEX;
}

number number_at(const tensor_view *tensor, uint64_t index) {
  if (tensor->dtype == DT(FLOAT) && index < tensor->stored) { /* Weights, which are many. */
    float value;
    memcpy(&value, tensor->bytes + index * sizeof value, sizeof value);
    return (number){.real = value};
  }
  if (!is_inexact(dtype_describe(tensor->dtype)))
    return (number){.integer = tensor_integer(tensor, index)};
  return (number){.real = tensor_number(tensor, index, 0),
                  .imaginary = tensor_number(tensor, index, 1)};
}

void number_store(DataType dtype, number value, void *element) {
  const dtype_info *type = dtype_describe(dtype);
  if (is_inexact(type)) {
    tensor_store_float(dtype_real(dtype), value.real, element);
    if (type->family == DTYPE_COMPLEX)
      tensor_store_float(dtype_real(dtype), value.imaginary, (char *)element + type->size / 2);
  } else {
    if (dtype == DT(INT4) || dtype == DT(UINT4)) value.integer &= 0xF;
    memcpy(element, &value.integer, type->size);
  }
}

static double rounded(DataType dtype, double value) {
  char element[sizeof value];
  tensor_store_float(dtype, value, element);
  return tensor_number(&(tensor_view){.dtype = dtype, .count = 1, .stored = 1, .bytes = element}, 0,
                       0);
}

/* TensorFlow runs its kernels with subnormal numbers flushed to zero. It computes narrow floats as
 * float32. */
static double flushed(const dtype_info *type, double value) {
  double least = dtype_real(type->dtype) == DT(DOUBLE) ? DBL_MIN : FLT_MIN;
  return fabs(value) < least ? copysign(0, value) : value;
}

bool number_is_normal(const dtype_info *type, double value) {
  return !is_inexact(type) || isnormal(flushed(type, rounded(dtype_real(type->dtype), value)));
}

/* `order` is negative, zero or positive, or NaN if an operand is. */
static bool compare(operation op, double order) {
  switch (op) {
  case OP_EQUAL: return order == 0;
  case OP_NOT_EQUAL: return order != 0;
  case OP_LESS: return order < 0;
  case OP_LESS_EQUAL: return order <= 0;
  case OP_GREATER: return order > 0;
  default: return order >= 0;
  }
}

static bool divide_integers(operation op, const dtype_info *type, int64_t a, int64_t b,
                            uint64_t *out) {
  bool is_signed = type->family == DTYPE_SIGNED;
  int64_t lowest = (int64_t)(UINT64_MAX << (8 * type->size - 1));
  if (b == 0 || (is_signed && a == lowest && b == -1)) return false;
  uint64_t quotient = is_signed ? (uint64_t)(a / b) : (uint64_t)a / (uint64_t)b;
  uint64_t rest = (uint64_t)a - quotient * (uint64_t)b;
  if ((op == OP_FLOOR_DIV || op == OP_FLOOR_MOD) && is_signed && rest && (a < 0) != (b < 0)) {
    quotient--;
    rest += (uint64_t)b;
  }
  *out = op == OP_FLOOR_MOD || op == OP_TRUNCATE_MOD ? rest : quotient;
  return true;
}

static uint64_t integer_power(uint64_t base, uint64_t exponent) {
  uint64_t power = 1;
  for (; exponent; exponent >>= 1, base *= base)
    if (exponent & 1) power *= base;
  return power;
}

/* Works on unsigned bits, which wrap as TensorFlow's integers do. */
static bool apply_to_integers(operation op, const dtype_info *type, int64_t a, int64_t b,
                              uint64_t *out) {
  bool is_signed = type->family == DTYPE_SIGNED, is_negative = is_signed && a < 0;
  uint64_t x = (uint64_t)a, y = (uint64_t)b, width = UINT64_C(8) * type->size;
  uint64_t shift = is_signed && b < 0 ? 0 : y < width ? y : width - 1;
  int order = is_signed ? (a > b) - (a < b) : (x > y) - (x < y);
  switch (op) {
  case OP_ABS: *out = is_negative ? -x : x; return true;
  case OP_NEG: *out = -x; return true;
  case OP_SIGN: *out = is_negative ? UINT64_MAX : x != 0; return true;
  case OP_SQUARE: *out = x * x; return true;
  case OP_INVERT: *out = type->family == DTYPE_BOOL ? !x : ~x; return true;
  case OP_ADD: *out = x + y; return true;
  case OP_SUB: *out = x - y; return true;
  case OP_MUL: *out = x * y; return true;
  case OP_POW: *out = integer_power(x, y); return !is_signed || b >= 0;
  case OP_MAXIMUM: *out = order > 0 ? x : y; return true;
  case OP_MINIMUM: *out = order < 0 ? x : y; return true;
  case OP_AND: *out = x & y; return true;
  case OP_OR: *out = x | y; return true;
  case OP_XOR: *out = x ^ y; return true;
  case OP_LEFT_SHIFT: *out = x << shift; return true;
  case OP_RIGHT_SHIFT: *out = is_negative ? ~(~x >> shift) : x >> shift; return true;
  case OP_DIV:
  case OP_TRUNCATE_DIV:
  case OP_FLOOR_DIV:
  case OP_TRUNCATE_MOD:
  case OP_FLOOR_MOD: return divide_integers(op, type, a, b, out);
  default: *out = compare(op, order); return op >= OP_EQUAL;
  }
}

static double (*const math_functions[OP_EQUAL])(double) = {
    [OP_FLOOR] = floor, [OP_CEIL] = ceil,   [OP_RINT] = rint,   [OP_SQRT] = sqrt,
    [OP_EXP] = exp,     [OP_EXPM1] = expm1, [OP_LOG] = log,     [OP_LOG1P] = log1p,
    [OP_SIN] = sin,     [OP_COS] = cos,     [OP_TAN] = tan,     [OP_ASIN] = asin,
    [OP_ACOS] = acos,   [OP_ATAN] = atan,   [OP_SINH] = sinh,   [OP_COSH] = cosh,
    [OP_TANH] = tanh,   [OP_ASINH] = asinh, [OP_ACOSH] = acosh, [OP_ATANH] = atanh,
    [OP_ERF] = erf,     [OP_ERFC] = erfc,
};

static bool apply_to_reals(operation op, DataType dtype, double a, double b, double *out) {
  switch (op) {
  case OP_SIGN: *out = isnan(a) ? a : (a > 0) - (a < 0); return a != 0 || !signbit(a);
  case OP_SQUARE: *out = a * a; return true;
  case OP_RECIPROCAL: *out = 1 / a; return true;
  case OP_RSQRT: *out = 1 / sqrt(a); return true;
  case OP_ADD: *out = a + b; return true;
  case OP_SUB: *out = a - b; return true;
  case OP_MUL: *out = a * b; return true;
  case OP_DIV:
  case OP_REAL_DIV: *out = a / b; return true;
  case OP_TRUNCATE_DIV: *out = trunc(rounded(dtype, a / b)); return true;
  case OP_FLOOR_DIV: *out = floor(rounded(dtype, a / b)); return true;
  case OP_TRUNCATE_MOD: *out = fmod(a, b); return true;
  case OP_FLOOR_MOD:
    *out = fmod(a, b);
    if (*out != 0 && (*out < 0) != (b < 0)) *out += b;
    return true;
  case OP_POW: *out = pow(a, b); return true;
  case OP_ATAN2: *out = atan2(a, b); return true;
  case OP_MAXIMUM:
  case OP_MINIMUM:
    *out = isnan(a) || (op == OP_MAXIMUM ? a > b : a < b) ? a : b;
    /* Which of two zeros wins depends on the vector instructions. */
    return a != b || !signbit(a) == !signbit(b);
  default: *out = math_functions[op] ? math_functions[op](a) : 0; return math_functions[op];
  }
}

static bool apply_to_floats(operation op, const dtype_info *type, double a, double b, number *out) {
  double x = flushed(type, a), y = flushed(type, b);
  switch (op) {
  case OP_ABS: out->real = fabs(a); return true;
  case OP_NEG: out->real = -a; return true;
  case OP_IS_NAN: out->integer = isnan(a) != 0; return true;
  case OP_IS_INF: out->integer = isinf(a) != 0; return true;
  case OP_IS_FINITE: out->integer = isfinite(a) != 0; return true;
  case OP_COMPLEX: *out = (number){.real = a, .imaginary = b}; return true;
  default: break;
  }
  if (op >= OP_EQUAL) {
    out->integer = compare(op, x == y ? 0 : x - y);
    return true;
  }
  /* Only plain arithmetic is sure to flush: the functions of a math library may not. */
  bool is_plain = op >= OP_ADD && op <= OP_REAL_DIV;
  if (!is_plain && (fabs(x) < fabs(a) || fabs(y) < fabs(b))) return false;
  if (!apply_to_reals(op, type->dtype, x, y, &out->real)) return false;
  out->real = flushed(type, out->real);
  return true;
}

static bool apply_to_complex(operation op, number a, number b, number *out) {
  double complex x = __builtin_complex(a.real, a.imaginary),
                 y = __builtin_complex(b.real, b.imaginary), z;
  switch (op) {
  case OP_EQUAL:
  case OP_NOT_EQUAL: out->integer = (x == y) == (op == OP_EQUAL); return true;
  case OP_REAL: z = a.real; break;
  case OP_IMAG: z = a.imaginary; break;
  case OP_CONJ: z = conj(x); break;
  case OP_NEG: z = -x; break;
  case OP_ABS: z = cabs(x); break;
  case OP_EXP: z = cexp(x); break;
  case OP_ADD: z = x + y; break;
  case OP_SUB: z = x - y; break;
  case OP_MUL: z = x * y; break;
  case OP_SQUARE: z = x * x; break;
  case OP_DIV:
  case OP_REAL_DIV: z = x / y; break;
  default: return false;
  }
  *out = (number){.real = creal(z), .imaginary = cimag(z)};
  /* Libraries differ in what complex arithmetic makes of infinity and NaN. */
  return isfinite(a.real + a.imaginary + b.real + b.imaginary + out->real + out->imaginary);
}

bool number_apply(operation op, const dtype_info *type, number a, number b, number *out) {
  *out = (number){0};
  if (type->family == DTYPE_FLOAT) return apply_to_floats(op, type, a.real, b.real, out);
  if (type->family == DTYPE_COMPLEX) return apply_to_complex(op, a, b, out);
  uint64_t bits = 0;
  bool is_defined = !type->packed_as_proto && /* Quantized types have arithmetic of their own. */
                    apply_to_integers(op, type, a.integer, b.integer, &bits);
  out->integer = (int64_t)bits;
  return is_defined;
}

/* C leaves the result undefined for a number that is out of range. */
static bool float_to_integer(const dtype_info *to, double value, int64_t *out) {
  bool is_signed = to->family == DTYPE_SIGNED;
  double limit = ldexp(1, 8 * to->size - is_signed);
  value = trunc(value);
  if (to->packed_as_proto || !(value < limit && value >= (is_signed ? -limit : 0))) return false;
  *out = is_signed ? (int64_t)value : (int64_t)(uint64_t)value;
  return true;
}

bool number_cast(const dtype_info *from, const dtype_info *to, number value, number *out) {
  *out = value;
  bool to_double = dtype_real(to->dtype) == DT(DOUBLE);
  if (!is_inexact(from)) {
    uint64_t bits = (uint64_t)value.integer;
    if (from->family == DTYPE_UNSIGNED)
      out->real = to_double ? (double)bits : (float)bits;
    else
      out->real = to_double ? (double)value.integer : (float)value.integer;
    if (to->family == DTYPE_BOOL) out->integer = bits != 0;
    return true;
  }
  if (fabs(flushed(from, value.real)) < fabs(value.real)) return false;
  if (to->family == DTYPE_BOOL) {
    out->integer = value.real != 0;
    return from->family != DTYPE_COMPLEX;
  }
  if (!is_inexact(to)) return float_to_integer(to, value.real, &out->integer);
  /* A double becomes a 16-bit float by way of float32. */
  if (to->size == 2) out->real = rounded(DT(FLOAT), value.real);
  out->real = flushed(to, out->real);
  return true;
}
