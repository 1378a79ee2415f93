#include "lowering/builder/scalar.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

/* What makes two scalars the same. It has no padding, as it is hashed. */
typedef struct scalar_key {
  char name[24];
  int64_t dtype, detail; /* A constant's value, or a comparison's predicate. */
  scalar operands[3];
  size_t block; /* The id of the block, for an op that must stay in it. */
} scalar_key;

enum { NO_PREDICATE = -1 };

static const struct {
  const char *on_float, *on_complex, *on_signed, *on_unsigned;
} spellings[] = {
    [SCALAR_ADD] = {"arith.addf", "complex.add", "arith.addi", "arith.addi"},
    [SCALAR_SUB] = {"arith.subf", "complex.sub", "arith.subi", "arith.subi"},
    [SCALAR_MUL] = {"arith.mulf", "complex.mul", "arith.muli", "arith.muli"},
    [SCALAR_DIV] = {"arith.divf", NULL, "arith.divsi", "arith.divui"},
    [SCALAR_REM] = {"arith.remf", NULL, "arith.remsi", "arith.remui"},
    [SCALAR_MIN] = {"arith.minimumf", NULL, "arith.minsi", "arith.minui"},
    [SCALAR_MAX] = {"arith.maximumf", NULL, "arith.maxsi", "arith.maxui"},
    [SCALAR_AND] = {NULL, NULL, "arith.andi", "arith.andi"},
    [SCALAR_OR] = {NULL, NULL, "arith.ori", "arith.ori"},
    [SCALAR_XOR] = {NULL, NULL, "arith.xori", "arith.xori"},
    [SCALAR_EQUAL] = {"arith.cmpf", "complex.eq", "arith.cmpi", "arith.cmpi"},
    [SCALAR_NOT_EQUAL] = {"arith.cmpf", "complex.neq", "arith.cmpi", "arith.cmpi"},
    [SCALAR_LESS] = {"arith.cmpf", NULL, "arith.cmpi", "arith.cmpi"},
    [SCALAR_LESS_EQUAL] = {"arith.cmpf", NULL, "arith.cmpi", "arith.cmpi"},
};

/* The numbers of arith's predicates. For floats, all but "not equal" are false of NaN. */
static const int predicates[][DTYPE_BOOL + 1] = {
    [SCALAR_EQUAL] = {[DTYPE_FLOAT] = 1,
                      [DTYPE_SIGNED] = 0,
                      [DTYPE_UNSIGNED] = 0,
                      [DTYPE_BOOL] = 0},
    [SCALAR_NOT_EQUAL] = {[DTYPE_FLOAT] = 13,
                          [DTYPE_SIGNED] = 1,
                          [DTYPE_UNSIGNED] = 1,
                          [DTYPE_BOOL] = 1},
    [SCALAR_LESS] = {[DTYPE_FLOAT] = 4, [DTYPE_SIGNED] = 2, [DTYPE_UNSIGNED] = 6, [DTYPE_BOOL] = 6},
    [SCALAR_LESS_EQUAL] = {[DTYPE_FLOAT] = 5,
                           [DTYPE_SIGNED] = 3,
                           [DTYPE_UNSIGNED] = 7,
                           [DTYPE_BOOL] = 7},
};

static scalar create(builder *b, DataType dtype) {
  scalar made = BUILDER_ARRAY(b, struct scalar_node, 1);
  if (!made) return b->spare_scalar;
  made->dtype = dtype;
  made->id = ++b->last_id;
  return made;
}

static scalar find_or_create(builder *b, const scalar_key *key) {
  void **slot = string_map_slot_copying(b->memory, &b->scalars, (span){(char *)key, sizeof *key});
  b->out_of_memory |= !slot;
  if (!slot) return b->spare_scalar;
  if (!*slot) *slot = create(b, (DataType)key->dtype);
  return *slot;
}

static scalar constant(builder *b, DataType dtype, int64_t bits) {
  scalar made = find_or_create(b, &(scalar_key){.dtype = dtype, .detail = bits});
  made->is_constant = true;
  made->integer = bits;
  made->is_size = is_integral(dtype) && bits >= 0;
  return made;
}

scalar scalar_integer(builder *b, DataType dtype, int64_t value) {
  if (!is_integral(dtype)) return scalar_number(b, dtype, (double)value);
  uint64_t sign = UINT64_C(1) << (width_of(dtype) - 1), bits = (uint64_t)value & (sign * 2 - 1);
  return constant(b, dtype,
                  (int64_t)(family_of(dtype) == DTYPE_SIGNED ? (bits ^ sign) - sign : bits));
}

scalar scalar_number(builder *b, DataType dtype, double value) {
  if (is_integral(dtype)) return scalar_integer(b, dtype, (int64_t)value);
  if (family_of(dtype) == DTYPE_COMPLEX)
    return convert(b, scalar_number(b, dtype_real(dtype), value), dtype);
  int64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return constant(b, dtype, bits);
}

scalar scalar_extreme(builder *b, DataType dtype, bool greatest) {
  if (!is_integral(dtype)) return scalar_number(b, dtype, greatest ? INFINITY : -INFINITY);
  uint64_t least = family_of(dtype) == DTYPE_SIGNED ? UINT64_C(1) << (width_of(dtype) - 1) : 0;
  return scalar_integer(b, dtype, (int64_t)(greatest ? least - 1 : least));
}

scalar scalar_finite_extreme(builder *b, DataType dtype, bool greatest) {
  if (is_integral(dtype)) return scalar_extreme(b, dtype, greatest);
  double largest = dtype == DT(HALF)       ? 0x1.ffcp15
                   : dtype == DT(BFLOAT16) ? 0x1.fep127
                   : dtype == DT(FLOAT)    ? FLT_MAX
                                           : DBL_MAX;
  return scalar_number(b, dtype, greatest ? largest : -largest);
}

scalar scalar_wrap(builder *b, DataType dtype, MlirValue value, size_t depth) {
  scalar made = create(b, dtype);
  if (made == b->spare_scalar) return made;
  made->value = value;
  made->depth = depth;
  return made;
}

MlirValue scalar_value(builder *b, scalar x) {
  if (!mlirValueIsNull(x->value)) return x->value;
  MlirType type = element_type(b, x->dtype);
  double real;
  memcpy(&real, &x->integer, sizeof real);
  MlirOperationState op = op_start(b, "arith.constant");
  op_set(b, &op, "value",
         is_integral(x->dtype) ? mlirIntegerAttrGet(type, x->integer)
                               : mlirFloatAttrDoubleGet(b->context, type, real));
  return x->value = op_finish_in(scope_at(b, 0), &op, type);
}

static scalar emit(builder *b, const char *name, scalar_key key) {
  (void)snprintf(key.name, sizeof key.name, "%s", name);
  scalar made = find_or_create(b, &key);
  if (made->is_constant || !mlirValueIsNull(made->value)) return made;
  MlirOperationState op = op_start(b, name);
  made->depth = key.block ? b->scope->depth : 0;
  for (size_t i = 0; i < COUNT_OF(key.operands) && key.operands[i]; i++) {
    op_add_operand(&op, scalar_value(b, key.operands[i]));
    if (key.operands[i]->depth > made->depth) made->depth = key.operands[i]->depth;
  }
  if (key.detail != NO_PREDICATE) op_set_int(b, &op, "predicate", key.detail);
  made->value = op_finish_in(scope_at(b, made->depth), &op, element_type(b, made->dtype));
  return made;
}

scalar scalar_emit(builder *b, const char *name, DataType dtype, scalar x, scalar y) {
  return emit(b, name, (scalar_key){.dtype = dtype, .detail = NO_PREDICATE, .operands = {x, y}});
}

static bool is_comparison(scalar_op op) {
  return op >= SCALAR_EQUAL;
}

static scalar fold(builder *b, scalar_op op, scalar x, scalar y) {
  uint64_t p = (uint64_t)x->integer, q = (uint64_t)y->integer, result;
  bool is_signed = family_of(x->dtype) == DTYPE_SIGNED;
  bool is_less = is_signed ? x->integer < y->integer : p < q;
  switch (op) {
  case SCALAR_ADD: result = p + q; break;
  case SCALAR_SUB: result = p - q; break;
  case SCALAR_MUL: result = p * q; break;
  case SCALAR_DIV:
  case SCALAR_REM:
    result = !q                 ? 0
             : !is_signed       ? p / q
             : y->integer == -1 ? -p
                                : (uint64_t)(x->integer / y->integer);
    if (op == SCALAR_REM) result = p - result * q;
    break;
  case SCALAR_MIN: result = is_less ? p : q; break;
  case SCALAR_MAX: result = is_less ? q : p; break;
  case SCALAR_AND: result = p & q; break;
  case SCALAR_OR: result = p | q; break;
  case SCALAR_XOR: result = p ^ q; break;
  case SCALAR_EQUAL: result = p == q; break;
  case SCALAR_NOT_EQUAL: result = p != q; break;
  case SCALAR_LESS: result = is_less; break;
  default: result = is_less || p == q;
  }
  return scalar_integer(b, is_comparison(op) ? DT(BOOL) : x->dtype, (int64_t)result);
}

static bool is_at_most(scalar x, scalar y) {
  return x == y ||
         (y->is_size && x->is_constant && x->integer <= 0 && family_of(x->dtype) == DTYPE_SIGNED);
}

static bool is_below(scalar x, scalar y) {
  return x != y && is_at_most(x, y) && x->integer < 0;
}

static scalar truth(builder *b, bool value) {
  return scalar_integer(b, DT(BOOL), value);
}

/* The identities that keep sizes recognisable. Where the order is free, a constant comes second. */
static scalar simplify(builder *b, scalar_op op, scalar x, scalar y) {
  bool is_bool = x->dtype == DT(BOOL);
  switch (op) {
  case SCALAR_ADD:
    if (y->is_constant && x->op == SCALAR_ADD && x->operands[1]->is_constant)
      return add(b, x->operands[0], add(b, x->operands[1], y));
    return is_known(y, 0) ? x : NULL;
  case SCALAR_SUB:
    if (y->is_constant) return add(b, x, times(b, y, -1));
    if (x->op == SCALAR_ADD && x->operands[0] == y) return x->operands[1];
    if (x->op == SCALAR_ADD && x->operands[1] == y) return x->operands[0];
    return x == y ? like(b, x, 0) : NULL;
  case SCALAR_MUL: return is_known(y, 0) ? y : is_known(y, 1) ? x : NULL;
  case SCALAR_DIV: return x->dtype == DT_INDEX ? scalar_quotient(b, x, y) : NULL;
  case SCALAR_REM: return x->dtype == DT_INDEX && scalar_quotient(b, x, y) ? like(b, x, 0) : NULL;
  case SCALAR_MIN: return is_at_most(x, y) ? x : is_at_most(y, x) ? y : NULL;
  case SCALAR_MAX: return is_at_most(x, y) ? y : is_at_most(y, x) ? x : NULL;
  case SCALAR_AND: return is_known(y, 0) ? y : is_bool && is_known(y, 1) ? x : NULL;
  case SCALAR_OR: return is_known(y, 0) ? x : is_bool && is_known(y, 1) ? y : NULL;
  case SCALAR_EQUAL:
  case SCALAR_NOT_EQUAL:
    return x == y || is_below(y, x) ? truth(b, (x == y) == (op == SCALAR_EQUAL)) : NULL;
  case SCALAR_LESS: return is_at_most(y, x) || is_below(x, y) ? truth(b, is_below(x, y)) : NULL;
  case SCALAR_LESS_EQUAL:
    return is_at_most(x, y) || is_below(y, x) ? truth(b, is_at_most(x, y)) : NULL;
  default: return NULL;
  }
}

/* The index that an integer of a shape computation stands for, or NULL. */
static scalar index_behind(builder *b, scalar x) {
  return x->is_constant ? index_of(b, x->integer) : x->as_index;
}

/* Indices are 64 bits wide. A large constant is rather that of a hash, which must wrap around. */
static bool is_like_a_size(scalar x) {
  enum { LIMIT = 1 << 20 };
  return x->as_index || (x->is_constant && x->integer > -LIMIT && x->integer < LIMIT);
}

static bool are_indices(scalar x, scalar y) {
  return (x->as_index || y->as_index) && is_like_a_size(x) && is_like_a_size(y);
}

static bool is_commutative(scalar_op op) {
  return op != SCALAR_SUB && op != SCALAR_DIV && op != SCALAR_REM && op < SCALAR_LESS;
}

static bool gives_size(scalar_op op, scalar x, scalar y) {
  if (x->dtype != DT_INDEX || op == SCALAR_SUB) return false;
  return op == SCALAR_MAX ? x->is_size || y->is_size : x->is_size && y->is_size;
}

scalar scalar_binary(builder *b, scalar_op op, const scalar operands[2]) {
  scalar x = operands[0], y = operands[1];
  dtype_family family = family_of(x->dtype);
  scalar_key key = {.dtype = is_comparison(op) ? DT(BOOL) : x->dtype, .operands = {x, y}};
  if (is_integral(x->dtype)) {
    if (x->is_constant && y->is_constant) return fold(b, op, x, y);
    if (are_indices(x, y))
      return convert(b, scalar_apply(b, op, index_behind(b, x), index_behind(b, y)),
                     (DataType)key.dtype);
    if (is_commutative(op) && !y->is_constant && (x->is_constant || x->id > y->id))
      return scalar_apply(b, op, y, x);
    scalar simpler = simplify(b, op, x, y);
    if (simpler) return simpler;
    /* A division may trap, so it stays behind the test or the assertion that guards it. */
    if ((op == SCALAR_DIV || op == SCALAR_REM) && !(y->is_constant && y->integer > 0))
      key.block = b->scope->id;
  }
  const char *name = family == DTYPE_FLOAT     ? spellings[op].on_float
                     : family == DTYPE_COMPLEX ? spellings[op].on_complex
                     : family == DTYPE_SIGNED  ? spellings[op].on_signed
                                               : spellings[op].on_unsigned;
  if (!name) {
    refuse(b, "it is not lowered for %s", dtype_describe(x->dtype)->name);
    return scalar_number(b, (DataType)key.dtype, 0);
  }
  key.detail =
      !is_comparison(op) || family == DTYPE_COMPLEX ? NO_PREDICATE : predicates[op][family];
  scalar made = emit(b, name, key);
  if (made->is_constant) return made;
  made->op = op;
  made->operands[0] = x;
  made->operands[1] = y;
  made->is_size |= gives_size(op, x, y);
  return made;
}

scalar scalar_select(builder *b, const scalar operands[3]) {
  scalar condition = operands[0], if_true = operands[1], if_false = operands[2];
  if (condition->is_constant || if_true == if_false) return condition->integer ? if_true : if_false;
  if (are_indices(if_true, if_false))
    return convert(b, choose(b, condition, index_behind(b, if_true), index_behind(b, if_false)),
                   if_true->dtype);
  scalar made = emit(b, "arith.select",
                     (scalar_key){.dtype = if_true->dtype,
                                  .detail = NO_PREDICATE,
                                  .operands = {condition, if_true, if_false}});
  made->is_size |= if_true->is_size && if_false->is_size;
  return made;
}

static scalar convert_integer(builder *b, scalar x, DataType dtype) {
  bool is_signed = family_of(x->dtype) == DTYPE_SIGNED;
  if (x->is_constant && (is_signed || x->integer >= 0 || is_integral(dtype)))
    return scalar_integer(b, dtype, x->integer);
  if (x->as_index) return convert(b, x->as_index, dtype);
  if (x->dtype == DT_INDEX) {
    if (dtype != DT(INT32) && dtype != DT(INT64))
      return convert(b, scalar_emit(b, "arith.index_castui", DT(INT64), x, NULL), dtype);
    scalar made = scalar_emit(b, "arith.index_cast", dtype, x, NULL);
    made->as_index = x;
    return made;
  }
  if (dtype == DT_INDEX)
    return scalar_emit(b, is_signed ? "arith.index_cast" : "arith.index_castui", dtype, x, NULL);
  if (!is_integral(dtype))
    return scalar_emit(b, is_signed ? "arith.sitofp" : "arith.uitofp", dtype, x, NULL);
  if (width_of(dtype) == width_of(x->dtype))
    return scalar_wrap(b, dtype, scalar_value(b, x), x->depth);
  const char *extension = is_signed ? "arith.extsi" : "arith.extui";
  return scalar_emit(b, width_of(dtype) < width_of(x->dtype) ? "arith.trunci" : extension, dtype, x,
                     NULL);
}

/* A float outside the range of a narrow integer wraps, as it does in TensorFlow on x86. */
static scalar convert_float(builder *b, scalar x, DataType dtype) {
  if (dtype == DT(INT32) || dtype == DT(INT64))
    return scalar_emit(b, "arith.fptosi", dtype, x, NULL);
  if (dtype == DT(UINT64)) return scalar_emit(b, "arith.fptoui", dtype, x, NULL);
  if (is_integral(dtype)) return convert(b, convert(b, x, DT(INT64)), dtype);
  if (width_of(dtype) == width_of(x->dtype)) return convert(b, convert(b, x, DT(FLOAT)), dtype);
  return scalar_emit(b, width_of(dtype) < width_of(x->dtype) ? "arith.truncf" : "arith.extf", dtype,
                     x, NULL);
}

scalar convert(builder *b, scalar x, DataType dtype) {
  if (x->dtype == dtype) return x;
  DataType from = dtype_real(x->dtype), to = dtype_real(dtype);
  if (from == x->dtype && to == dtype) {
    if (dtype == DT(BOOL)) return not_equal(b, x, like(b, x, 0));
    return is_integral(from) ? convert_integer(b, x, dtype) : convert_float(b, x, dtype);
  }
  scalar real = convert(b, from == x->dtype ? x : scalar_emit(b, "complex.re", from, x, NULL), to);
  if (to == dtype) return real;
  scalar imaginary = from == x->dtype ? like(b, real, 0)
                                      : convert(b, scalar_emit(b, "complex.im", from, x, NULL), to);
  return scalar_emit(b, "complex.create", dtype, real, imaginary);
}

void build_assert(builder *b, scalar condition, const char *message) {
  if (is_known(condition, 1)) return;
  const scope *around = b->scope;
  while (around->parent && around->id > condition->asserted_in) around = around->parent;
  if (around->id == condition->asserted_in) return;
  condition->asserted_in = b->scope->id;
  char text[512];
  (void)snprintf(text, sizeof text, "%.200s: %s", b->node_name, message);
  MlirOperationState op = op_start(b, "cf.assert");
  op_add_operand(&op, scalar_value(b, condition));
  op_set(b, &op, "msg", mlirStringAttrGet(b->context, ref_of_text(text)));
  op_append(b, &op);
}

void require(builder *b, scalar condition, const char *message) {
  b->sure_failures += is_known(condition, 0);
  if (is_known(condition, 0))
    refuse(b, "it would fail whenever it ran: %s", message);
  else
    build_assert(b, condition, message);
}
