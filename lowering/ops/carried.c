#include "lowering/ops/carried.h"

static scalar outer_size(scalar size, size_t depth) {
  return size->depth <= depth ? size : NULL;
}

bool carried_widen(builder *b, common_type *type, tensor *x, size_t depth) {
  common_type old = *type;
  if (x->kind == TENSOR_HANDLE || x->kind == TENSOR_TEXT) {
    if (old.is_set && (old.kind != x->kind || old.unchanged->grows != x->grows))
      refuse(b, "it chooses between unlike values");
    *type = (common_type){true, x, x->kind, .dtype = x->dtype};
    return false;
  }
  if (x != old.unchanged) type->unchanged = NULL;
  if (!old.is_set || (old.kind == TENSOR_BLANK_LIST && x->kind == TENSOR_LIST)) {
    *type = (common_type){true, !old.is_set && x->depth <= depth ? x : NULL, x->kind, x->dtype,
                          x->shape};
    for (size_t i = 0; i < x->shape.rank; i++)
      type->shape.at[i] = outer_size(x->shape.at[i], depth);
    if (old.is_set && old.shape.at[0] != x->shape.at[0]) type->shape.at[0] = NULL;
    return true;
  }
  bool is_blank = x->kind == TENSOR_BLANK_LIST && old.kind == TENSOR_LIST;
  if (!is_blank &&
      (x->dtype != old.dtype || x->kind != old.kind || x->shape.rank != old.shape.rank)) {
    refuse(b, "one of its values has rank %zu or %zu, depending on the path taken", old.shape.rank,
           x->shape.rank);
    return false;
  }
  for (size_t i = 0; i < x->shape.rank; i++)
    if (x->shape.at[i] != old.shape.at[i]) type->shape.at[i] = NULL;
  return !dims_equal(type->shape, old.shape);
}

/* A scalar is passed as such, and a blank list as its length. */
static MlirType passed_type(builder *b, const common_type *type) {
  if (type->kind == TENSOR_BLANK_LIST) return element_type(b, DT_INDEX);
  return type->shape.rank ? tensor_type(b, type->dtype, type->shape) : element_type(b, type->dtype);
}

static MlirValue pass(builder *b, const common_type *type, tensor *x) {
  if (type->kind == TENSOR_BLANK_LIST) return scalar_value(b, x->shape.at[0]);
  if (!type->shape.rank) return scalar_value(b, read_element(b, x, NO_DIMS));
  if (x->kind == TENSOR_BLANK_LIST) {
    dims extents = dims_with(type->shape, 0, x->shape.at[0]);
    for (size_t i = 1; i < extents.rank; i++)
      extents.at[i] = extents.at[i] ? extents.at[i] : index_of(b, 0);
    x = build_zeros(b, type->dtype, extents);
  }
  return tensor_value_as(b, x, type->shape);
}

static tensor *receive(builder *b, const common_type *type, MlirValue value) {
  if (!type->shape.rank)
    return build_scalar(b, scalar_wrap(b, type->dtype, value, b->scope->depth));
  if (type->kind == TENSOR_BLANK_LIST) {
    scalar length =
        type->shape.at[0] ? type->shape.at[0] : scalar_wrap(b, DT_INDEX, value, b->scope->depth);
    return tensor_create(b,
                         (tensor){.kind = type->kind, .dtype = type->dtype, .shape = DIMS(length)});
  }
  tensor *x = tensor_wrap(b, type->dtype, type->shape, value);
  x->kind = type->kind;
  return x;
}

bool carried_start(builder *b, carried_values *at, size_t count) {
  *at = (carried_values){count, BUILDER_ARRAY(b, common_type, count),
                         BUILDER_ARRAY(b, MlirValue, count + 1)};
  return !b->out_of_memory;
}

size_t carried_pass(builder *b, const carried_values *at, tensor *const *values, MlirValue *out) {
  size_t count = 0;
  for (size_t i = 0; i < at->count; i++)
    if (!at->types[i].unchanged) out[count++] = pass(b, &at->types[i], values[i]);
  return count;
}

MlirOperation carried_append_op(builder *b, const carried_values *at, MlirOperationState *state,
                                const scope blocks[2]) {
  for (size_t i = 0; i < at->count; i++)
    if (!at->types[i].unchanged) op_add_result(state, passed_type(b, &at->types[i]));
  for (size_t i = 0; i < 2; i++) op_add_region(state, &blocks[i]);
  return op_append(b, state);
}

tensor *carried_receive(builder *b, const operation *op, const carried_values *at,
                        MlirOperation made) {
  for (size_t i = 0, result = 0; i < at->count; i++)
    op->out[i] = at->types[i].unchanged
                     ? at->types[i].unchanged
                     : receive(b, &at->types[i], mlirOperationGetResult(made, (intptr_t)result++));
  return at->count ? op->out[0] : NULL;
}

void carried_open_block(builder *b, const carried_values *at, scope *block, tensor **variables) {
  scope_open(b, block);
  for (size_t i = 0; i < at->count; i++) {
    const common_type *type = &at->types[i];
    variables[i] = type->unchanged || !type->is_set
                       ? type->unchanged
                       : receive(b, type, scope_add_argument(b, passed_type(b, type)));
  }
}

bool carried_forget_sizes(const carried_values *at) {
  bool had_any = false;
  for (size_t i = 0; i < at->count; i++) {
    for (size_t k = 0; !at->types[i].unchanged && k < at->types[i].shape.rank; k++) {
      had_any |= at->types[i].shape.at[k] != NULL;
      at->types[i].shape.at[k] = NULL;
    }
  }
  return had_any;
}
