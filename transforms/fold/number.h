/* One element of any numeric type, and TensorFlow's arithmetic on it. */
#ifndef TRANSFORMS_FOLD_NUMBER_H
#define TRANSFORMS_FOLD_NUMBER_H

#include "transforms/fold/evaluate.h"

/* A float uses `real`, a complex number `imaginary` too, and all others `integer`, which holds the
 * bits of a uint64. */
typedef struct number {
  int64_t integer;
  double real, imaginary;
} number;

typedef enum operation {
  OP_NONE,
  /* Of one operand. */
  OP_ABS,
  OP_NEG,
  OP_SIGN,
  OP_SQUARE,
  OP_RECIPROCAL,
  OP_INVERT,
  OP_FLOOR,
  OP_CEIL,
  OP_RINT,
  OP_SQRT,
  OP_RSQRT,
  OP_EXP,
  OP_EXPM1,
  OP_LOG,
  OP_LOG1P,
  OP_SIN,
  OP_COS,
  OP_TAN,
  OP_ASIN,
  OP_ACOS,
  OP_ATAN,
  OP_SINH,
  OP_COSH,
  OP_TANH,
  OP_ASINH,
  OP_ACOSH,
  OP_ATANH,
  OP_ERF,
  OP_ERFC,
  OP_IS_NAN,
  OP_IS_INF,
  OP_IS_FINITE,
  OP_REAL,
  OP_IMAG,
  OP_CONJ,
  /* Of two. */
  OP_ADD,
  OP_SUB,
  OP_MUL,
  OP_DIV,
  OP_REAL_DIV,
  OP_TRUNCATE_DIV,
  OP_FLOOR_DIV,
  OP_TRUNCATE_MOD,
  OP_FLOOR_MOD,
  OP_POW,
  OP_ATAN2,
  OP_MAXIMUM,
  OP_MINIMUM,
  OP_AND,
  OP_OR,
  OP_XOR,
  OP_LEFT_SHIFT,
  OP_RIGHT_SHIFT,
  OP_COMPLEX,
  /* Comparisons. */
  OP_EQUAL,
  OP_NOT_EQUAL,
  OP_LESS,
  OP_LESS_EQUAL,
  OP_GREATER,
  OP_GREATER_EQUAL,
} operation;

number number_at(const tensor_view *tensor, uint64_t index);

/* Rounds or wraps `value` to the type, and writes it as tensor_content has it. */
void number_store(DataType dtype, number value, void *element);

/* The same number for every type. */
static inline number number_of(int64_t value) {
  return (number){.integer = value, .real = (double)value};
}

/* Whether a float or complex type holds the value without overflow or underflow. True of others. */
bool number_is_normal(const dtype_info *type, double value);

/* Each of these returns false where TensorFlow fails, has no kernel for the type, or gives what
 * depends on the machine. Floats keep the precision of a double until they are stored. */
bool number_apply(operation op, const dtype_info *type, number a, number b, number *out);
bool number_cast(const dtype_info *from, const dtype_info *to, number value, number *out);

#endif
