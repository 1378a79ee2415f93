/* The contents of small tensors that are computed. Whatever a kernel might round, wrap or refuse
 * differently is left unknown. */
#include "transforms/shapes/rules.h"

typedef double operation(double a, double b);

#define OPERATIONS(X)                                                                              \
  X(keep, a)                                                                                       \
  X(absolute, fabs(a))                                                                             \
  X(negate, -a)                                                                                    \
  X(square, a *a)                                                                                  \
  X(round_down, floor(a))                                                                          \
  X(round_up, ceil(a))                                                                             \
  X(is_zero, a == 0)                                                                               \
  X(add, a + b)                                                                                    \
  X(subtract, a - b)                                                                               \
  X(multiply, a *b)                                                                                \
  X(divide, a / b)                                                                                 \
  X(floor_divide, floor(a / b))                                                                    \
  X(floor_modulo, a - floor(a / b) * b)                                                            \
  X(is_equal, a == b)                                                                              \
  X(is_unequal, a != b)                                                                            \
  X(is_less, a < b)                                                                                \
  X(is_at_most, a <= b)                                                                            \
  X(is_greater, a > b)                                                                             \
  X(is_at_least, a >= b)

#define DEFINE_OPERATION(name, result)                                                             \
  static double name(double a, double b) {                                                         \
    (void)b;                                                                                       \
    return result;                                                                                 \
  }
OPERATIONS(DEFINE_OPERATION)

typedef struct arithmetic {
  const char *op;
  operation *apply;
  bool integers_only;
} arithmetic;

static const arithmetic arithmetics[] = {
    {"Abs", absolute, false},
    {"Add", add, false},
    {"AddV2", add, false},
    {"All", fmin, false},
    {"Any", fmax, false},
    {"Cast", keep, false},
    {"Ceil", round_up, false},
    {"Div", divide, false},
    {"Equal", is_equal, false},
    {"Floor", round_down, false},
    {"FloorDiv", floor_divide, true},
    {"FloorMod", floor_modulo, true},
    {"Greater", is_greater, false},
    {"GreaterEqual", is_at_least, false},
    {"Less", is_less, false},
    {"LessEqual", is_at_most, false},
    {"LogicalAnd", fmin, false},
    {"LogicalNot", is_zero, false},
    {"LogicalOr", fmax, false},
    {"Max", fmax, false},
    {"Maximum", fmax, false},
    {"Min", fmin, false},
    {"Minimum", fmin, false},
    {"Mod", fmod, true},
    {"Mul", multiply, false},
    {"Neg", negate, false},
    {"NotEqual", is_unequal, false},
    {"Prod", multiply, true},
    {"RealDiv", divide, false},
    {"Square", square, false},
    {"Sub", subtract, false},
    {"Sum", add, true},
    {"TruncateDiv", divide, true},
};

static bool is_float(DataType dtype) {
  return dtype == DT(FLOAT) || dtype == DT(DOUBLE);
}

static operation *find_operation(const rule_context *c) {
  for (size_t i = 0; i < COUNT_OF(arithmetics); i++) {
    if (!text_equal(arithmetics[i].op, c->node->op)) continue;
    bool refused = arithmetics[i].integers_only && is_float(input_fact(c, 0).type.dtype);
    return refused ? NULL : arithmetics[i].apply;
  }
  return NULL;
}

/* `item` as an element of output 0. */
static double as_result(const rule_context *c, double item) {
  DataType dtype = c->outputs[0].type.dtype;
  if (!(fabs(item) < EXACT_LIMIT)) return NAN;
  if (dtype == DT(FLOAT)) return (float)item;
  if (dtype == DT(DOUBLE)) return item;
  if (dtype == DT(BOOL)) return item != 0;
  return dtype == DT(INT32) && fabs(item) > INT32_MAX ? NAN : trunc(item);
}

static double compute(const rule_context *c, operation *apply, double a, double b) {
  return fabs(a) < EXACT_LIMIT && fabs(b) < EXACT_LIMIT ? as_result(c, apply(a, b)) : NAN;
}

/* The element of an input that is broadcast to element `item` of `result`. */
static double broadcast_item(const rule_context *c, size_t index, shape result, size_t item) {
  const small_value *value = input_fact(c, index).value;
  if (!value || value->count == 0) return NAN;
  size_t offset = 0;
  size_t stride = 1;
  for (int64_t back = 1; back <= value->shape.rank && back <= result.rank; back++) {
    size_t size = (size_t)dim(value->shape, -back);
    offset += item % (size_t)dim(result, -back) % size * stride;
    item /= (size_t)dim(result, -back);
    stride *= size;
  }
  return value->items[offset];
}

void fold_elementwise(rule_context *c) {
  operation *apply = input_fact(c, 0).value ? find_operation(c) : NULL;
  small_value *result = apply ? new_output_value(c, 0) : NULL;
  bool is_binary = c->node->inputs.count > 1;
  for (size_t i = 0; result && i < result->count; i++) {
    double a = broadcast_item(c, 0, result->shape, i);
    double b = is_binary ? broadcast_item(c, 1, result->shape, i) : 0;
    result->items[i] = compute(c, apply, a, b);
  }
  /* A comparison that answers for inputs that do not broadcast is not elementwise. */
  if (result && is_binary && result->shape.rank < input(c, 0).rank) c->outputs[0].value = NULL;
}

void fold_select(rule_context *c) {
  small_value *result = input_fact(c, 0).value ? new_output_value(c, 0) : NULL;
  if (!result) return;
  bool picks_rows = text_equal(c->node->op, "Select") && input(c, 0).rank == 1;
  if (picks_rows && result->shape.rank > 1) return;
  for (size_t i = 0; i < result->count; i++) {
    double condition = broadcast_item(c, 0, result->shape, i);
    if (isnan(condition)) continue;
    result->items[i] = broadcast_item(c, condition != 0 ? 1 : 2, result->shape, i);
  }
}

/* Only a reduction to one element is followed. */
void fold_reduce(rule_context *c) {
  const small_value *source = input_fact(c, 0).value;
  operation *apply = source ? find_operation(c) : NULL;
  small_value *result = apply ? new_output_value(c, 0) : NULL;
  if (!result || result->count != 1) return;
  if (source->count > 0) result->items[0] = source->items[0];
  if (source->count == 0 && (apply == multiply || apply == add)) result->items[0] = apply != add;
  for (size_t i = 1; i < source->count; i++) {
    result->items[0] = compute(c, apply, result->items[0], source->items[i]);
  }
}

/* Only that of a vector whose extreme is unique is followed. */
void fold_arg_reduce(rule_context *c) {
  const small_value *source = input_constant(c, 0);
  if (!source || source->shape.rank != 1 || source->count == 0) return;
  operation *is_beyond = text_equal(c->node->op, "ArgMax") ? is_greater : is_less;
  size_t best = 0;
  bool is_tied = false;
  for (size_t i = 1; i < source->count; i++) {
    is_tied |= source->items[i] == source->items[best];
    if (is_beyond(source->items[i], source->items[best]) == 0) continue;
    best = i;
    is_tied = false;
  }
  small_value *result = is_tied ? NULL : new_value(c, 0, SCALAR_SHAPE);
  if (result) result->items[0] = (double)best;
}

void fold_range(rule_context *c) {
  int64_t start = 0;
  int64_t step = 0;
  if (is_float(input_fact(c, 0).type.dtype)) return;
  if (!input_item(c, 0, 0, &start) || !input_item(c, 2, 0, &step)) return;
  small_value *result = new_output_value(c, 0);
  for (size_t i = 0; result && i < result->count; i++) {
    result->items[i] = as_result(c, (double)(start + (int64_t)i * step));
  }
}
