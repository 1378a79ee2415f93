#include "lowering/builder/tensor.h"

#include <stdio.h>
#include <stdlib.h>

#include "lowering/builder/layout.h"

enum { MAX_INLINE_ELEMENTS = 8 }; /* A larger constant is a dense_resource. */

MlirType tensor_type(builder *b, DataType dtype, dims extents) {
  int64_t sizes[MAX_RANK];
  for (size_t i = 0; i < extents.rank; i++)
    sizes[i] = extents.at[i] && extents.at[i]->is_constant ? extents.at[i]->integer
                                                           : mlirShapedTypeGetDynamicSize();
  return mlirRankedTensorTypeGet((intptr_t)extents.rank, sizes, element_type(b, dtype),
                                 mlirAttributeGetNull());
}

tensor *tensor_create(builder *b, tensor fields) {
  tensor *made = BUILDER_ARRAY(b, tensor, 1);
  if (!made) made = b->spare_tensor;
  *made = fields;
  made->depth = b->scope->depth;
  made->location = b->location;
  made->successor = NULL;
  /* Whoever made the tensor has required that, which in an inner block says nothing of the rest. */
  for (size_t i = 0; i < made->shape.rank; i++) {
    scalar size = made->shape.at[i];
    size->is_size |= !size->is_constant && size->depth == made->depth;
  }
  return made;
}

tensor *tensor_wrap(builder *b, DataType dtype, dims extents, MlirValue value) {
  for (size_t i = 0; i < extents.rank; i++) {
    if (extents.at[i]) continue;
    MlirOperationState op = op_start(b, "tensor.dim");
    op_add_operand(&op, value);
    op_add_operand(&op, scalar_value(b, index_of(b, (int64_t)i)));
    extents.at[i] =
        scalar_wrap(b, DT_INDEX, op_finish(b, &op, element_type(b, DT_INDEX)), b->scope->depth);
  }
  return tensor_create(b, (tensor){.dtype = dtype, .shape = extents, .value = value});
}

tensor *tensor_finish(builder *b, MlirOperationState *op, DataType dtype, dims extents) {
  return tensor_wrap(b, dtype, extents, op_finish(b, op, tensor_type(b, dtype, extents)));
}

tensor *build_empty(builder *b, DataType dtype, dims extents) {
  MlirOperationState op = op_start(b, "tensor.empty");
  op_add_dims(b, &op, NULL, extents);
  return tensor_finish(b, &op, dtype, extents);
}

tensor *build_splat(builder *b, scalar value, dims extents) {
  return tensor_create(b, (tensor){.dtype = value->dtype, .shape = extents, .splat = value});
}

tensor *build_from_dims(builder *b, DataType dtype, dims values) {
  scalar *elements = BUILDER_ARRAY(b, scalar, values.rank);
  dims extents = DIMS(index_of(b, (int64_t)values.rank));
  if (!elements || !values.rank) return build_zeros(b, dtype, extents);
  for (size_t i = 0; i < values.rank; i++) elements[i] = convert(b, values.at[i], dtype);
  return tensor_create(b, (tensor){.dtype = dtype, .shape = extents, .elements = elements});
}

static scalar constant_element(builder *b, const tensor_view *view, uint64_t index) {
  if (is_integral(view->dtype)) return scalar_integer(b, view->dtype, tensor_integer(view, index));
  DataType part = dtype_real(view->dtype);
  scalar real = scalar_number(b, part, tensor_number(view, index, 0));
  if (part == view->dtype) return real;
  return scalar_emit(b, "complex.create", view->dtype, real,
                     scalar_number(b, part, tensor_number(view, index, 1)));
}

/* For one that is stored as a short list, whose last element stands for the rest. */
static tensor *pad_constant(builder *b, const tensor_view *view, dims extents) {
  tensor_view *stored = BUILDER_ARRAY(b, tensor_view, 1);
  int64_t *length = BUILDER_ARRAY(b, int64_t, 1);
  if (!stored || !length) return NULL;
  *length = (int64_t)view->stored;
  *stored = (tensor_view){
      view->dtype, {true, 1, length}, view->stored, view->stored, .bytes = view->bytes};
  dims none = DIMS(index_of(b, 0)), rest = DIMS(index_of(b, (int64_t)view->count - *length));
  scalar last = constant_element(b, view, view->stored - 1);
  return build_reshape(b, build_pad(b, build_constant(b, stored), none, rest, last), extents);
}

tensor *build_constant(builder *b, const tensor_view *view) {
  tensor fields = {.dtype = view->dtype, .constant = view};
  for (size_t i = 0; i < view->shape.rank; i++)
    fields.shape = dims_append(b, fields.shape, index_of(b, view->shape.dims[i]));
  if (!view->count) return build_zeros(b, view->dtype, fields.shape);
  if (tensor_shortest_list(view) <= 1)
    return build_splat(b, constant_element(b, view, 0), fields.shape);
  if (view->count - view->stored > MAX_UNROLLED) return pad_constant(b, view, fields.shape);
  if (is_integral(view->dtype) && view->count <= MAX_UNROLLED) {
    scalar *elements = BUILDER_ARRAY(b, scalar, view->count);
    for (size_t i = 0; elements && i < view->count; i++) elements[i] = constant_element(b, view, i);
    fields.elements = elements;
  }
  tensor *made = tensor_create(b, fields);
  made->depth = 0;
  return made;
}

static void free_weights(void *user, const void *bytes, size_t size, size_t alignment) {
  (void)bytes, (void)size, (void)alignment;
  free(user);
}

/* Null when memory runs out. */
static MlirAttribute resource_attribute(builder *b, weight_blob blob, MlirType type) {
  char name[32];
  (void)snprintf(name, sizeof name, WEIGHTS_NAME, b->weights.count);
  if (!VECTOR_PUSH(b->graph_memory, &b->weights, blob)) return mlirAttributeGetNull();
  void *copy = b->copies_weights ? malloc(blob.bytes.size) : NULL;
  if (b->copies_weights && !copy) return mlirAttributeGetNull();
  if (copy) blob.bytes.data = memcpy(copy, blob.bytes.data, blob.bytes.size);
  return mlirUnmanagedDenseResourceElementsAttrGet(type, ref_of_text(name), (void *)blob.bytes.data,
                                                   blob.bytes.size, blob.alignment, false,
                                                   free_weights, copy);
}

/* MLIR packs the bits of i1, and LLVM's translation takes no resource of complex numbers. */
static MlirAttribute constant_attribute(builder *b, const tensor_view *view, MlirType type) {
  MlirAttribute made = mlirAttributeGetNull();
  span bytes;
  if (view->dtype == DT(BOOL)) {
    int *values = BUILDER_ARRAY(b, int, view->count);
    for (size_t i = 0; values && i < view->count; i++) values[i] = tensor_integer(view, i) != 0;
    if (values) made = mlirDenseElementsAttrBoolGet(type, (intptr_t)view->count, values);
  } else if (tensor_content(b->graph_memory, view, &bytes)) {
    made =
        view->count <= MAX_INLINE_ELEMENTS || family_of(view->dtype) == DTYPE_COMPLEX
            ? mlirDenseElementsAttrRawBufferGet(type, bytes.size, bytes.data)
            : resource_attribute(b, (weight_blob){bytes, dtype_describe(view->dtype)->size}, type);
  }
  b->out_of_memory |= mlirAttributeIsNull(made);
  return mlirAttributeIsNull(made) ? mlirUnitAttrGet(b->context) : made;
}

static MlirValue build_value(builder *b, tensor *x) {
  MlirType type = tensor_type(b, x->dtype, x->shape);
  int64_t count = dims_known_count(x->shape);
  if (x->constant) {
    MlirOperationState op = op_start(b, "arith.constant");
    op_set(b, &op, "value", constant_attribute(b, x->constant, type));
    return op_finish(b, &op, type);
  }
  if (!count) return build_empty(b, x->dtype, x->shape)->value;
  if (!x->elements && count != 1) {
    MlirValue element = scalar_value(b, x->splat);
    return build_named(b, "linalg.fill", &element, 1, build_empty(b, x->dtype, x->shape), NULL)
        ->value;
  }
  MlirOperationState op = op_start(b, "tensor.from_elements");
  for (int64_t i = 0; i < count; i++)
    op_add_operand(&op, scalar_value(b, x->elements ? x->elements[i] : x->splat));
  return op_finish(b, &op, type);
}

MlirValue tensor_value(builder *b, tensor *x) {
  if (!mlirValueIsNull(x->value)) return x->value;
  scope *current = b->scope;
  MlirLocation location = b->location;
  b->scope = scope_at(b, x->depth);
  b->location = x->location;
  MlirValue value = build_value(b, x);
  b->scope = current;
  b->location = location;
  return x->value = value;
}

MlirValue tensor_value_as(builder *b, tensor *x, dims extents) {
  MlirValue value = tensor_value(b, x);
  MlirType type = tensor_type(b, x->dtype, extents);
  if (mlirTypeEqual(type, mlirValueGetType(value))) return value;
  MlirOperationState op = op_start(b, "tensor.cast");
  op_add_operand(&op, value);
  return op_finish(b, &op, type);
}

tensor *tensor_assume(builder *b, tensor *x, dims extents) {
  if (dims_equal(x->shape, extents)) return x;
  (void)same_dims(b, x->shape, extents);
  if (x->splat) return build_splat(b, x->splat, extents);
  return tensor_wrap(b, x->dtype, extents, tensor_value_as(b, x, extents));
}

bool has_known_integers(const tensor *x) {
  int64_t count = dims_known_count(x->shape);
  if (count <= 0 || !is_integral(x->dtype)) return !count;
  if (x->splat) return x->splat->is_constant;
  while (x->elements && count && x->elements[count - 1]->is_constant) count--;
  return !count;
}

/* The place of an element among all, or -1 unless it is known to be inside. */
static int64_t known_offset(dims position, dims extents) {
  int64_t offset = dims_known_count(extents) > 0 ? 0 : -1;
  for (size_t i = 0; i < extents.rank && offset >= 0; i++) {
    scalar at = position.at[i];
    if (!at->is_constant || at->integer < 0 || at->integer >= extents.at[i]->integer) return -1;
    offset = offset * extents.at[i]->integer + at->integer;
  }
  return offset;
}

scalar read_element(builder *b, tensor *x, dims position) {
  if (x->splat) return x->splat;
  if (position.rank != x->shape.rank || !dims_known_count(x->shape))
    return scalar_number(b, x->dtype, 0); /* After a refusal, or behind an assertion that fails. */
  int64_t offset = known_offset(position, x->shape);
  if (offset >= 0 && x->elements) return x->elements[offset];
  if (offset >= 0 && x->constant) return constant_element(b, x->constant, (uint64_t)offset);
  scalar element = offset < 0 ? loop_read(b, x, position) : NULL;
  if (element) return element;
  scope *where = offset >= 0 ? scope_at(b, x->depth) : b->scope;
  MlirOperationState op = op_start(b, "tensor.extract");
  op_add_operand(&op, tensor_value(b, x));
  for (size_t i = 0; i < position.rank; i++) op_add_operand(&op, scalar_value(b, position.at[i]));
  element =
      scalar_wrap(b, x->dtype, op_finish_in(where, &op, element_type(b, x->dtype)), where->depth);
  if (dims_known_count(x->shape) == 1 && offset == 0) x->splat = element;
  return element;
}

scalar read_broadcast(builder *b, tensor *x, dims position, dims extents) {
  size_t skipped = extents.rank - x->shape.rank;
  position = dims_from(position, skipped);
  for (size_t i = 0; i < position.rank; i++)
    if (x->shape.at[i] != extents.at[skipped + i])
      position.at[i] = choose(b, equals(b, x->shape.at[i], 1), index_of(b, 0), position.at[i]);
  return read_element(b, x, position);
}

scalar read_only_element(builder *b, tensor *x) {
  require(b, equals(b, dims_product(b, x->shape), 1), "an input must have one element");
  return read_element(b, x, dims_filled(b, x->shape.rank, 0));
}
