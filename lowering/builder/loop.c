#include "lowering/builder/loop.h"

#include <mlir-c/AffineExpr.h>
#include <mlir-c/Dialect/Linalg.h>

loop loop_over(builder *b, DataType dtype, dims extents) {
  return (loop){.b = b, .dtype = dtype, .shape = extents};
}

loop loop_reduce(builder *b, scalar initial, dims extents, uint32_t reduced) {
  return (loop){
      .b = b, .dtype = initial->dtype, .shape = extents, .reduced = reduced, .initial = initial};
}

loop loop_reduce_inner(builder *b, scalar initial, dims outer, dims inner) {
  dims extents = dims_join(b, outer, inner);
  return loop_reduce(b, initial, extents, (1U << extents.rank) - (1U << outer.rank));
}

static dims without_reduced(const loop *each, dims all) {
  for (size_t i = all.rank; i--;)
    if (each->reduced >> i & 1) all = dims_remove(all, i);
  return all;
}

static bool unrolls(const loop *each) {
  int64_t count = dims_known_count(each->shape);
  return !each->shape.rank || (count > 0 && count <= MAX_UNROLLED && each->b->unrolls &&
                               (is_integral(each->dtype) || count == 1));
}

static bool next_unrolled(loop *each) {
  builder *b = each->b;
  if (each->rounds) each->elements[each->offset] = each->value;
  if (each->rounds == dims_known_count(each->shape)) {
    tensor fields = {.dtype = each->dtype, .shape = without_reduced(each, each->shape)};
    fields.elements = each->elements;
    if (dims_known_count(fields.shape) == 1) fields.splat = each->value;
    each->result = tensor_create(b, fields);
    return false;
  }
  size_t left = (size_t)each->rounds++, stride = 1;
  each->position.rank = each->shape.rank;
  each->offset = 0;
  for (size_t i = each->shape.rank; i--;) {
    size_t size = (size_t)each->shape.at[i]->integer, at = left % size;
    each->position.at[i] = index_of(b, (int64_t)at);
    left /= size;
    if (each->reduced >> i & 1) continue;
    each->offset += at * stride;
    stride *= size;
  }
  each->value = each->elements[each->offset] ? each->elements[each->offset] : each->initial;
  return true;
}

/* The map from the loop's position to `position` in a tensor of `extents`, or null if there is
 * none. `used` gains the loop's dimensions that occur in it. */
static MlirAttribute indexing_map(const loop *each, dims position, dims extents, uint32_t *used) {
  MlirContext context = each->b->context;
  MlirAffineExpr results[MAX_RANK];
  uint32_t found = 0;
  for (size_t i = 0; i < position.rank; i++) {
    size_t axis = 0;
    while (axis < each->shape.rank && each->position.at[axis] != position.at[i]) axis++;
    if (axis < each->shape.rank && each->shape.at[axis] == extents.at[i]) {
      results[i] = mlirAffineDimExprGet(context, (intptr_t)axis);
      found |= 1U << axis;
    } else if (is_known(extents.at[i], 1)) {
      results[i] = mlirAffineConstantExprGet(context, 0);
    } else {
      return mlirAttributeGetNull();
    }
  }
  *used |= found;
  return mlirAffineMapAttrGet(
      mlirAffineMapGet(context, (intptr_t)each->shape.rank, 0, (intptr_t)position.rank, results));
}

static scalar add_input(loop *each, tensor *x, dims position) {
  builder *b = each->b;
  MlirAttribute map = indexing_map(each, position, x->shape, &each->covered);
  if (mlirAttributeIsNull(map)) return NULL;
  MlirValue argument = mlirBlockInsertArgument(each->body.block, (intptr_t)each->input_count,
                                               element_type(b, x->dtype), b->location);
  each->inputs[each->input_count++] = (struct loop_input){tensor_value(b, x), map};
  return scalar_wrap(b, x->dtype, argument, each->body.depth);
}

scalar loop_read(builder *b, tensor *x, dims position) {
  loop *each = b->scope->loop;
  if (!each || each->input_count == MAX_LOOP_INPUTS || x->depth >= each->body.depth) return NULL;
  return add_input(each, x, position);
}

static void open_generic(loop *each) {
  builder *b = each->b;
  scope_open(b, &each->body);
  each->body.loop = each;
  MlirValue output = scope_add_argument(b, element_type(b, each->dtype));
  each->value = scalar_wrap(b, each->dtype, output, each->body.depth);
  for (size_t i = 0; i < each->shape.rank; i++) {
    MlirOperationState op = op_start(b, "linalg.index");
    op_set_int(b, &op, "dim", (int64_t)i);
    scalar at =
        scalar_wrap(b, DT_INDEX, op_finish(b, &op, element_type(b, DT_INDEX)), each->body.depth);
    at->is_size = true;
    each->position = dims_append(b, each->position, at);
  }
}

/* A linalg op learns its bounds from its operands, so an empty tensor gives those that none has. */
static void cover_reduced_dimensions(loop *each) {
  dims position = {0}, extents = {0};
  for (size_t i = 0; i < each->shape.rank; i++) {
    if (!((each->reduced & ~each->covered) >> i & 1)) continue;
    position.at[position.rank++] = each->position.at[i];
    extents.at[extents.rank++] = each->shape.at[i];
  }
  if (extents.rank) (void)add_input(each, build_empty(each->b, DT(BOOL), extents), position);
}

static void close_generic(loop *each) {
  builder *b = each->b;
  scope_close(b, "linalg.yield", (MlirValue[]){scalar_value(b, each->value)}, 1);
  cover_reduced_dimensions(each);
  dims extents = without_reduced(each, each->shape);
  tensor *output =
      each->reduced ? build_splat(b, each->initial, extents) : build_empty(b, each->dtype, extents);

  MlirOperationState op = op_start(b, "linalg.generic");
  MlirAttribute maps[MAX_LOOP_INPUTS + 2], iterators[MAX_RANK];
  for (size_t i = 0; i < each->input_count; i++) {
    op_add_operand(&op, each->inputs[i].value);
    maps[i] = each->inputs[i].map;
  }
  op_add_operand(&op, tensor_value(b, output));
  maps[each->input_count] =
      indexing_map(each, without_reduced(each, each->position), extents, &each->covered);
  for (size_t i = 0; i < each->shape.rank; i++)
    iterators[i] = b->iterator_types[each->reduced >> i & 1];
  op_set(b, &op, "indexing_maps",
         mlirArrayAttrGet(b->context, (intptr_t)each->input_count + 1, maps));
  op_set(b, &op, "iterator_types",
         mlirArrayAttrGet(b->context, (intptr_t)each->shape.rank, iterators));
  op_set_segments(b, &op, (int32_t[]){(int32_t)each->input_count, 1}, 2);
  op_add_region(&op, &each->body);
  each->result = tensor_finish(b, &op, each->dtype, extents);
}

bool loop_next(loop *each) {
  builder *b = each->b;
  if (!each->rounds) {
    if (unrolls(each))
      each->elements = BUILDER_ARRAY(b, scalar, (size_t)dims_known_count(each->shape));
    if (!dims_known_count(each->shape) || b->refusal || b->out_of_memory) {
      scalar value = each->initial ? each->initial : scalar_number(b, each->dtype, 0);
      each->result = build_splat(b, value, without_reduced(each, each->shape));
      return false;
    }
  }
  if (each->elements) return next_unrolled(each);
  bool is_first = !each->rounds++;
  if (is_first) {
    open_generic(each);
    if (each->initial && !each->reduced) each->value = each->initial;
  } else {
    close_generic(each);
  }
  return is_first;
}

tensor *build_named(builder *b, const char *name, const MlirValue *inputs, size_t count,
                    tensor *output, const MlirNamedAttribute *attributes) {
  if (b->refusal || b->out_of_memory || !dims_known_count(output->shape)) return output;
  MlirOperationState op = op_start(b, name);
  for (size_t i = 0; i < count; i++) op_add_operand(&op, inputs[i]);
  op_add_operand(&op, tensor_value(b, output));
  for (; attributes && !mlirAttributeIsNull(attributes->attribute); attributes++)
    mlirOperationStateAddAttributes(&op, 1, attributes);
  op_set_segments(b, &op, (int32_t[]){(int32_t)count, 1}, 2);
  op_add_region(&op, NULL);
  tensor *result = tensor_finish(b, &op, output->dtype, output->shape);
  mlirLinalgFillBuiltinNamedOpRegion(mlirOpResultGetOwner(result->value));
  return result;
}

static size_t carried_values(const for_loop *each, MlirValue values[2 * MAX_CARRIED]) {
  size_t count = 0;
  for (size_t i = 0; i < MAX_CARRIED && each->tensors[i]; i++)
    values[count++] = tensor_value(each->b, *each->tensors[i]);
  for (size_t i = 0; i < MAX_CARRIED && each->scalars[i]; i++)
    values[count++] = scalar_value(each->b, *each->scalars[i]);
  return count;
}

static void carry(const for_loop *each, const MlirValue *values) {
  builder *b = each->b;
  for (tensor **const *x = each->tensors; x < each->tensors + MAX_CARRIED && *x; x++)
    **x = tensor_wrap(b, (**x)->dtype, (**x)->shape, *values++);
  for (scalar *const *x = each->scalars; x < each->scalars + MAX_CARRIED && *x; x++)
    **x = scalar_wrap(b, (**x)->dtype, *values++, b->scope->depth);
}

/* Replaces the first values by the arguments of the body. */
static void open_for(for_loop *each, MlirValue *values, size_t count) {
  builder *b = each->b;
  each->op = op_start(b, "scf.for");
  op_add_operand(&each->op, scalar_value(b, index_of(b, 0)));
  op_add_operand(&each->op, scalar_value(b, each->count));
  op_add_operand(&each->op, scalar_value(b, index_of(b, 1)));
  scope_open(b, &each->body);
  each->index =
      scalar_wrap(b, DT_INDEX, scope_add_argument(b, element_type(b, DT_INDEX)), each->body.depth);
  each->index->is_size = true;
  for (size_t i = 0; i < count; i++) {
    op_add_operand(&each->op, values[i]);
    op_add_result(&each->op, mlirValueGetType(values[i]));
    values[i] = scope_add_argument(b, mlirValueGetType(values[i]));
  }
}

/* Replaces the next values by the results of the loop. */
static void close_for(for_loop *each, MlirValue *values, size_t count) {
  scope_close(each->b, "scf.yield", values, count);
  op_add_region(&each->op, &each->body);
  MlirOperation made = op_append(each->b, &each->op);
  for (size_t i = 0; i < count; i++) values[i] = mlirOperationGetResult(made, (intptr_t)i);
}

bool for_next(for_loop *each) {
  bool is_first = !each->index;
  if (is_first && (is_known(each->count, 0) || each->b->refusal)) return false;
  MlirValue values[2 * MAX_CARRIED] = {0};
  (is_first ? open_for : close_for)(each, values, carried_values(each, values));
  carry(each, values);
  return is_first;
}

tensor *write_element(builder *b, tensor *x, dims position, scalar value) {
  MlirOperationState op = op_start(b, "tensor.insert");
  op_add_operand(&op, scalar_value(b, value));
  op_add_operand(&op, tensor_value(b, x));
  for (size_t i = 0; i < position.rank; i++) op_add_operand(&op, scalar_value(b, position.at[i]));
  return tensor_finish(b, &op, x->dtype, x->shape);
}
