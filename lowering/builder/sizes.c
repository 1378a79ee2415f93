/* What can be told about sizes that are not known until run time. */
#include <math.h>

#include "lowering/builder/scalar.h"

static bool was_broadcast_with(scalar whole, scalar part) {
  return whole->op == SCALAR_BROADCAST &&
         (whole->operands[0] == part || whole->operands[1] == part);
}

scalar broadcast_size(builder *b, scalar x, scalar y) {
  if (x == y || is_known(y, 1) || was_broadcast_with(x, y)) return x;
  if (is_known(x, 1) || was_broadcast_with(y, x)) return y;
  if (x->id > y->id) return broadcast_size(b, y, x);
  scalar x_is_one = equals(b, x, 1);
  require(b, either(b, equal(b, x, y), either(b, x_is_one, equals(b, y, 1))),
          "the shapes do not broadcast");
  if (x->is_constant || y->is_constant) return x->is_constant ? x : y;
  scalar size = choose(b, x_is_one, y, x);
  size->op = SCALAR_BROADCAST;
  size->operands[0] = x;
  size->operands[1] = y;
  return size;
}

scalar same_size(builder *b, scalar x, scalar y) {
  require(b, equal(b, x, y), "the shapes do not match");
  return y->is_constant || (!x->is_constant && y->id < x->id) ? y : x;
}

/* By way of a float, as convert-math-to-libm refuses math.ctlz. */
scalar ceil_log2(builder *b, scalar size) {
  size = maximum(b, size, index_of(b, 1));
  if (size->is_constant) return index_of(b, (int64_t)ceil(log2((double)size->integer)));
  scalar exponent = apply_math(b, "math.log2", convert(b, size, DT(DOUBLE)));
  return convert(b, apply_math(b, "math.ceil", exponent), DT_INDEX);
}

enum { FACTOR_LIMIT = 32 };

/* A constant times other scalars, which are sorted by id. */
typedef struct product {
  uint64_t coefficient;
  size_t count;
  scalar factors[FACTOR_LIMIT];
} product;

/* `levels` bounds how far products are taken apart. */
static void multiply_by(builder *b, product *into, scalar x, int levels) {
  if (x->is_constant) {
    into->coefficient *= (uint64_t)x->integer;
  } else if (x->op == SCALAR_MUL && levels && into->count < FACTOR_LIMIT / 2) {
    multiply_by(b, into, x->operands[0], levels - 1);
    multiply_by(b, into, x->operands[1], levels - 1);
  } else if (into->count == FACTOR_LIMIT) {
    into->factors[FACTOR_LIMIT - 1] = multiply(b, into->factors[FACTOR_LIMIT - 1], x);
  } else {
    size_t i = into->count++;
    for (; i && into->factors[i - 1]->id > x->id; i--) into->factors[i] = into->factors[i - 1];
    into->factors[i] = x;
  }
}

static product factorize(builder *b, const scalar *factors, size_t count) {
  product result = {.coefficient = 1};
  for (size_t i = 0; i < count; i++) multiply_by(b, &result, factors[i], FACTOR_LIMIT / 2);
  return result;
}

static scalar build_product(builder *b, const product *from) {
  scalar result = index_of(b, 1);
  for (size_t i = 0; i < from->count; i++) result = multiply(b, result, from->factors[i]);
  return times(b, result, (int64_t)from->coefficient);
}

scalar scalar_product(builder *b, const scalar *factors, size_t count) {
  product all = factorize(b, factors, count);
  return build_product(b, &all);
}

scalar scalar_quotient(builder *b, scalar total, scalar part) {
  product above = factorize(b, &total, 1), below = factorize(b, &part, 1);
  if ((int64_t)above.coefficient < 0 || (int64_t)below.coefficient <= 0 ||
      above.coefficient % below.coefficient)
    return NULL;
  size_t kept = 0, cancelled = 0;
  for (size_t i = 0; i < above.count; i++) {
    if (cancelled < below.count && above.factors[i] == below.factors[cancelled])
      cancelled++;
    else
      above.factors[kept++] = above.factors[i];
  }
  above.count = kept;
  above.coefficient /= below.coefficient;
  return cancelled == below.count ? build_product(b, &above) : NULL;
}
