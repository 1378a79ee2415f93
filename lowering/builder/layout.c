#include "lowering/builder/layout.h"

/* Finds, for each of the `coarse` sizes, where the run of `fine` ones that make it up ends. */
static bool find_groups(builder *b, dims fine, dims coarse, size_t ends[MAX_RANK]) {
  size_t start = 0;
  for (size_t i = 0; i < coarse.rank; i++) {
    scalar wanted = scalar_product(b, &coarse.at[i], 1);
    size_t end = i + 1 < coarse.rank ? start + 1 : fine.rank;
    while (end <= fine.rank && scalar_product(b, fine.at + start, end - start) != wanted) end++;
    if (end > fine.rank || end == start) return false;
    start = ends[i] = end;
  }
  return fine.rank > coarse.rank && (coarse.rank || dims_known_count(fine) == 1);
}

/* MLIR 22 cannot bufferize the expansion of one size into two unknown ones. */
static bool can_expand(dims fine, size_t groups, const size_t *ends) {
  for (size_t group = 0, i = 0; group < groups; group++)
    for (size_t unknown = 0; i < ends[group]; i++)
      if (!fine.at[i]->is_constant && unknown++) return false;
  return true;
}

static tensor *regroup(builder *b, tensor *x, dims extents, const size_t *ends) {
  bool expands = extents.rank > x->shape.rank;
  size_t count = expands ? x->shape.rank : extents.rank;
  MlirAttribute groups[MAX_RANK], axes[MAX_RANK];
  for (size_t group = 0, i = 0; group < count; group++) {
    size_t start = i;
    for (; i < ends[group]; i++)
      axes[i] = mlirIntegerAttrGet(element_type(b, DT(INT64)), (int64_t)i);
    groups[group] = mlirArrayAttrGet(b->context, (intptr_t)(i - start), axes + start);
  }
  MlirOperationState op = op_start(b, expands ? "tensor.expand_shape" : "tensor.collapse_shape");
  op_add_operand(&op, tensor_value(b, x));
  op_set(b, &op, "reassociation", mlirArrayAttrGet(b->context, (intptr_t)count, groups));
  if (expands) op_add_dims(b, &op, "static_output_shape", extents);
  return tensor_finish(b, &op, x->dtype, extents);
}

tensor *build_reshape(builder *b, tensor *x, dims extents) {
  size_t ends[MAX_RANK] = {0};
  int64_t count = dims_known_count(x->shape);
  if (dims_equal(x->shape, extents)) return x;
  if (x->splat) return build_splat(b, x->splat, extents);
  if (!count || !dims_known_count(extents) || b->refusal) return build_zeros(b, x->dtype, extents);
  if (!extents.rank) return build_scalar(b, read_element(b, x, dims_filled(b, x->shape.rank, 0)));
  if (x->elements && count == dims_known_count(extents))
    return tensor_create(b, (tensor){.dtype = x->dtype, .shape = extents, .elements = x->elements});
  if (find_groups(b, x->shape, extents, ends) ||
      (find_groups(b, extents, x->shape, ends) && can_expand(extents, x->shape.rank, ends)))
    return regroup(b, x, extents, ends);
  dims flat = DIMS(dims_product(b, x->shape));
  if (x->shape.rank > 1 && find_groups(b, extents, flat, ends) && can_expand(extents, 1, ends))
    return regroup(b, regroup(b, x, flat, (size_t[MAX_RANK]){x->shape.rank}), extents, ends);
  /* MLIR 22 converts this op to LLVM only if the sizes are i64. */
  MlirValue source = tensor_value(b, x),
            sizes = tensor_value(b, build_from_dims(b, DT(INT64), extents));
  MlirOperationState op = op_start(b, "tensor.reshape");
  op_add_operand(&op, source);
  op_add_operand(&op, sizes);
  return tensor_finish(b, &op, x->dtype, extents);
}

tensor *build_transpose(builder *b, tensor *x, const int64_t *order) {
  dims extents = x->shape;
  bool moves = false;
  for (size_t i = 0; i < extents.rank; i++) {
    extents.at[i] = x->shape.at[order[i]];
    moves |= order[i] != (int64_t)i;
  }
  if (!moves) return x;
  if (x->splat) return build_splat(b, x->splat, extents);
  if (x->elements) {
    loop each = loop_over(b, x->dtype, extents);
    while (loop_next(&each)) {
      dims source = each.position;
      for (size_t i = 0; i < extents.rank; i++) source.at[order[i]] = each.position.at[i];
      each.value = read_element(b, x, source);
    }
    return each.result;
  }
  MlirOperationState op = op_start(b, "linalg.transpose");
  op_add_operand(&op, tensor_value(b, x));
  op_add_operand(&op, build_empty(b, x->dtype, extents)->value);
  op_set_ints(b, &op, "permutation", order, extents.rank);
  scope body;
  scope_open(b, &body);
  MlirValue element = scope_add_argument(b, element_type(b, x->dtype));
  scope_add_argument(b, element_type(b, x->dtype));
  scope_close(b, "linalg.yield", &element, 1);
  op_add_region(&op, &body);
  return tensor_finish(b, &op, x->dtype, extents);
}

tensor *build_broadcast(builder *b, tensor *x, dims extents) {
  if (dims_equal(x->shape, extents)) return x;
  if (x->splat || !x->shape.rank) return build_splat(b, read_element(b, x, NO_DIMS), extents);
  loop each = loop_over(b, x->dtype, extents);
  while (loop_next(&each)) each.value = read_broadcast(b, x, each.position, extents);
  return each.result;
}

tensor *build_convert(builder *b, tensor *x, DataType dtype) {
  if (x->dtype == dtype) return x;
  if (x->splat) return build_splat(b, convert(b, x->splat, dtype), x->shape);
  loop each = loop_over(b, dtype, x->shape);
  while (loop_next(&each)) each.value = convert(b, read_element(b, x, each.position), dtype);
  return each.result;
}

slice slice_along(builder *b, dims extents, size_t axis, scalar offset, scalar size) {
  return (slice){dims_with(dims_filled(b, extents.rank, 0), axis, offset),
                 dims_with(extents, axis, size), dims_filled(b, extents.rank, 1)};
}

/* The op has `tensors` operands so far. */
static void add_slice(builder *b, MlirOperationState *op, size_t tensors, slice part) {
  int32_t segments[5] = {1, 1};
  segments[tensors] = op_add_dims(b, op, "static_offsets", part.offsets);
  segments[tensors + 1] = op_add_dims(b, op, "static_sizes", part.sizes);
  segments[tensors + 2] = op_add_dims(b, op, "static_strides", part.strides);
  op_set_segments(b, op, segments, tensors + 3);
}

bool goes_forward(dims strides) {
  for (size_t i = 0; i < strides.rank; i++)
    if (!strides.at[i]->is_constant || strides.at[i]->integer < 1) return false;
  return true;
}

/* MLIR refuses a slice that is known to start at the end, whatever its size. */
static bool is_empty_slice(slice part, dims extents) {
  for (size_t i = 0; i < extents.rank; i++)
    if (part.offsets.at[i]->is_constant && extents.at[i]->is_constant &&
        part.offsets.at[i]->integer >= extents.at[i]->integer)
      return true;
  return !dims_known_count(part.sizes) || !dims_known_count(extents);
}

tensor *build_slice(builder *b, tensor *x, slice part) {
  if (x->splat) return build_splat(b, x->splat, part.sizes);
  if (is_empty_slice(part, x->shape)) return build_zeros(b, x->dtype, part.sizes);
  if (goes_forward(part.strides) && dims_equal(part.sizes, x->shape)) return x;
  if (goes_forward(part.strides) && !(b->unrolls && is_integral(x->dtype))) {
    MlirOperationState op = op_start(b, "tensor.extract_slice");
    op_add_operand(&op, tensor_value(b, x));
    add_slice(b, &op, 1, part);
    b->has_slices = true;
    return tensor_finish(b, &op, x->dtype, part.sizes);
  }
  loop each = loop_over(b, x->dtype, part.sizes);
  while (loop_next(&each)) {
    dims source = each.position;
    for (size_t i = 0; i < source.rank; i++)
      source.at[i] = add(b, part.offsets.at[i], multiply(b, source.at[i], part.strides.at[i]));
    each.value = read_element(b, x, source);
  }
  return each.result;
}

tensor *build_insert_slice(builder *b, tensor *x, tensor *into, slice part) {
  if (is_empty_slice(part, into->shape)) return into;
  MlirOperationState op = op_start(b, "tensor.insert_slice");
  op_add_operand(&op, tensor_value_as(b, x, part.sizes));
  op_add_operand(&op, tensor_value(b, into));
  add_slice(b, &op, 2, part);
  return tensor_finish(b, &op, into->dtype, into->shape);
}

tensor *build_head(builder *b, tensor *x, size_t axis, scalar count) {
  return build_slice(b, x, slice_along(b, x->shape, axis, index_of(b, 0), count));
}

tensor *build_item(builder *b, tensor *x, size_t axis, scalar index) {
  if (x->shape.rank == 1) return build_scalar(b, read_element(b, x, DIMS(index)));
  tensor *item = build_slice(b, x, slice_along(b, x->shape, axis, index, index_of(b, 1)));
  return build_reshape(b, item, dims_remove(x->shape, axis));
}

tensor *build_set_item(builder *b, tensor *x, size_t axis, scalar index, tensor *item) {
  if (x->shape.rank == 1) return write_element(b, x, DIMS(index), read_element(b, item, NO_DIMS));
  slice part = slice_along(b, x->shape, axis, index, index_of(b, 1));
  return build_insert_slice(b, build_reshape(b, item, part.sizes), x, part);
}

static tensor *concat_elements(builder *b, tensor *const *parts, size_t axis, dims extents) {
  loop each = loop_over(b, parts[0]->dtype, extents);
  while (loop_next(&each)) {
    int64_t at = each.position.at[axis]->integer;
    tensor *const *part = parts;
    for (; at >= (*part)->shape.at[axis]->integer; part++) at -= (*part)->shape.at[axis]->integer;
    each.value = read_element(b, *part, dims_with(each.position, axis, index_of(b, at)));
  }
  return each.result;
}

tensor *build_concat(builder *b, tensor *const *parts, size_t count, size_t axis) {
  scalar total = index_of(b, 0);
  dims extents = parts[0]->shape;
  for (size_t i = 0; i < count; i++) {
    if (parts[i]->shape.rank != extents.rank) return refuse(b, "its inputs differ in rank");
    extents =
        same_dims(b, dims_with(extents, axis, total), dims_with(parts[i]->shape, axis, total));
    total = add(b, total, parts[i]->shape.at[axis]);
  }
  extents.at[axis] = total;
  int64_t elements = dims_known_count(extents);
  if (!elements) return build_zeros(b, parts[0]->dtype, extents);
  if (count == 1) return parts[0];
  if (b->unrolls && is_integral(parts[0]->dtype) && elements > 0 && elements <= MAX_UNROLLED)
    return concat_elements(b, parts, axis, extents);
  MlirOperationState op = op_start(b, "tensor.concat");
  for (size_t i = 0; i < count; i++)
    if (dims_known_count(parts[i]->shape))
      op_add_operand(
          &op, tensor_value_as(b, parts[i], dims_with(extents, axis, parts[i]->shape.at[axis])));
  op_set_int(b, &op, "dim", (int64_t)axis);
  return tensor_finish(b, &op, parts[0]->dtype, extents);
}

tensor *build_pad(builder *b, tensor *x, dims before, dims after, scalar value) {
  dims extents = x->shape;
  for (size_t i = 0; i < extents.rank; i++)
    extents.at[i] = add(b, extents.at[i], add(b, before.at[i], after.at[i]));
  if (dims_equal(extents, x->shape)) return x;
  if (!dims_known_count(x->shape)) return build_splat(b, value, extents);
  /* The op's type has an unknown size wherever one of its three terms is unknown. */
  dims declared = extents;
  for (size_t i = 0; i < extents.rank; i++)
    if (!x->shape.at[i]->is_constant || !before.at[i]->is_constant || !after.at[i]->is_constant)
      declared.at[i] = NULL;
  MlirOperationState op = op_start(b, "tensor.pad");
  op_add_operand(&op, tensor_value(b, x));
  int32_t segments[3] = {1};
  segments[1] = op_add_dims(b, &op, "static_low", before);
  segments[2] = op_add_dims(b, &op, "static_high", after);
  op_set_segments(b, &op, segments, COUNT_OF(segments));
  scope body;
  scope_open(b, &body);
  for (size_t i = 0; i < extents.rank; i++) scope_add_argument(b, element_type(b, DT_INDEX));
  scope_close(b, "tensor.yield", (MlirValue[]){scalar_value(b, value)}, 1);
  op_add_region(&op, &body);
  tensor *padded = tensor_finish(b, &op, x->dtype, declared);
  return tensor_wrap(b, x->dtype, extents, tensor_value_as(b, padded, extents));
}

dims dims_around(builder *b, dims extents, size_t axis) {
  return DIMS(scalar_product(b, extents.at, axis), extents.at[axis],
              dims_product(b, dims_from(extents, axis + 1)));
}
