/* Arithmetic on single numbers: sizes, indices and the elements of tensors. Integers are folded,
 * and an expression is built once, in the outermost block that has its operands. So two sizes are
 * known to be equal when they are the same pointer. */
#ifndef LOWERING_BUILDER_SCALAR_H
#define LOWERING_BUILDER_SCALAR_H

#include "lowering/builder/builder.h"

typedef enum scalar_op {
  SCALAR_OTHER,
  SCALAR_ADD,
  SCALAR_SUB,
  SCALAR_MUL,
  SCALAR_DIV, /* Of integers, towards zero. The caller rules out a divisor of 0. */
  SCALAR_REM,
  SCALAR_MIN, /* These two give NaN if either operand is. */
  SCALAR_MAX,
  SCALAR_AND,
  SCALAR_OR,
  SCALAR_XOR,
  SCALAR_EQUAL,
  SCALAR_NOT_EQUAL,
  SCALAR_LESS,
  SCALAR_LESS_EQUAL,
  SCALAR_BROADCAST, /* Only as the `op` of what broadcast_size gives. */
} scalar_op;

typedef struct scalar_node *scalar;
struct scalar_node {
  DataType dtype;
  size_t id, depth;
  MlirValue value; /* Of a constant, null until it is used. */
  bool is_constant;
  int64_t integer; /* The constant, or the bits of a double. */
  bool is_size;    /* It is never negative. */
  scalar_op op;
  scalar operands[2];
  scalar as_index;    /* The index that this integer was cast from, or NULL. */
  size_t asserted_in; /* The id of a block that has asserted it. */
};

scalar scalar_integer(builder *b, DataType dtype, int64_t value);
scalar scalar_number(builder *b, DataType dtype, double value); /* Of any type. */

/* The least or the greatest value of a real type: for floats, an infinity. */
scalar scalar_extreme(builder *b, DataType dtype, bool greatest);
scalar scalar_finite_extreme(builder *b, DataType dtype, bool greatest);

/* Wraps a value of the block at `depth`. */
scalar scalar_wrap(builder *b, DataType dtype, MlirValue value, size_t depth);
MlirValue scalar_value(builder *b, scalar x);

/* An op without attributes or side effects. `y` may be NULL. */
scalar scalar_emit(builder *b, const char *name, DataType dtype, scalar x, scalar y);

/* Both operands have one type. They pass through an array because gcc and clang evaluate arguments
 * in opposite orders, which would show in the order of the ops. */
scalar scalar_binary(builder *b, scalar_op op, const scalar operands[2]);
scalar scalar_select(builder *b, const scalar operands[3]);
#define scalar_apply(b, op, x, y) scalar_binary(b, op, (scalar[]){x, y})
#define choose(b, condition, if_true, if_false)                                                    \
  scalar_select(b, (scalar[]){condition, if_true, if_false})

/* As TensorFlow's Cast. */
scalar convert(builder *b, scalar x, DataType dtype);

/* Asserts `condition` at run time. The message goes on from the node's name. */
void build_assert(builder *b, scalar condition, const char *message);

/* The same, but refuses the node if the condition is known to be false. */
void require(builder *b, scalar condition, const char *message);

static inline scalar index_of(builder *b, int64_t value) {
  return scalar_integer(b, DT_INDEX, value);
}

/* A constant of the type of `x`. */
static inline scalar like(builder *b, scalar x, double value) {
  return scalar_number(b, x->dtype, value);
}

/* An op of one operand that keeps its type. */
static inline scalar apply_math(builder *b, const char *name, scalar x) {
  return scalar_emit(b, name, x->dtype, x, NULL);
}

static inline bool is_known(scalar x, int64_t value) {
  return x->is_constant && x->integer == value && is_integral(x->dtype);
}

#define add(b, x, y) scalar_apply(b, SCALAR_ADD, x, y)
#define subtract(b, x, y) scalar_apply(b, SCALAR_SUB, x, y)
#define multiply(b, x, y) scalar_apply(b, SCALAR_MUL, x, y)
#define divide(b, x, y) scalar_apply(b, SCALAR_DIV, x, y)
#define modulo(b, x, y) scalar_apply(b, SCALAR_REM, x, y)
#define minimum(b, x, y) scalar_apply(b, SCALAR_MIN, x, y)
#define maximum(b, x, y) scalar_apply(b, SCALAR_MAX, x, y)
#define both(b, x, y) scalar_apply(b, SCALAR_AND, x, y)
#define either(b, x, y) scalar_apply(b, SCALAR_OR, x, y)
#define equal(b, x, y) scalar_apply(b, SCALAR_EQUAL, x, y)
#define not_equal(b, x, y) scalar_apply(b, SCALAR_NOT_EQUAL, x, y)
#define less(b, x, y) scalar_apply(b, SCALAR_LESS, x, y)
#define at_most(b, x, y) scalar_apply(b, SCALAR_LESS_EQUAL, x, y)

static inline scalar plus(builder *b, scalar x, int64_t amount) {
  return add(b, x, scalar_integer(b, x->dtype, amount));
}

static inline scalar times(builder *b, scalar x, int64_t factor) {
  return multiply(b, x, scalar_integer(b, x->dtype, factor));
}

static inline scalar equals(builder *b, scalar x, double value) {
  return equal(b, x, like(b, x, value));
}

static inline scalar is_negative(builder *b, scalar x) {
  return less(b, x, like(b, x, 0));
}

static inline scalar is_not_negative(builder *b, scalar x) {
  return at_most(b, like(b, x, 0), x);
}

static inline scalar clamp(builder *b, scalar x, scalar low, scalar high) {
  return minimum(b, maximum(b, x, low), high);
}

/* Whether 0 <= x < size. */
static inline scalar is_within(builder *b, scalar x, scalar size) {
  return both(b, is_not_negative(b, x), less(b, x, size));
}

/* For x >= 0 and y > 0. */
static inline scalar divide_up(builder *b, scalar x, scalar y) {
  return divide(b, add(b, x, plus(b, y, -1)), y);
}

/* How often 1 must be doubled to reach `size`. */
scalar ceil_log2(builder *b, scalar size);

/* The size that two sizes broadcast to, which it requires that they do. */
scalar broadcast_size(builder *b, scalar x, scalar y);

/* Requires two sizes to be equal, and gives the one that says more. */
scalar same_size(builder *b, scalar x, scalar y);

/* The product, spelt alike whatever the order and grouping of the factors. */
scalar scalar_product(builder *b, const scalar *factors, size_t count);

/* `total` / `part` if the factors of `part` are seen to be among those of `total`, else NULL. */
scalar scalar_quotient(builder *b, scalar total, scalar part);

#endif
