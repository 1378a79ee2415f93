/* The contents of small tensors that are read off shapes, or rearranged. */
#include "graph/tensor.h"
#include "transforms/shapes/rules.h"

/* Floats reach a shape only as a scale or a range, so longer ones are not worth reading. */
enum { FLOAT_VALUE_LIMIT = 4 };

static bool is_followed(DataType dtype, shape of) {
  if (dtype == DT(FLOAT) || dtype == DT(DOUBLE)) return element_count(of) <= FLOAT_VALUE_LIMIT;
  return dtype == DT(INT32) || dtype == DT(INT64) || dtype == DT(BOOL);
}

small_value *new_value(rule_context *c, size_t index, shape of) {
  if (index >= c->node->output_count || !is_followed(c->outputs[index].type.dtype, of)) return NULL;
  small_value *value = store_value(c->store, of);
  c->outputs[index].value = value;
  return value;
}

small_value *new_output_value(rule_context *c, size_t index) {
  return index < c->node->output_count ? new_value(c, index, c->outputs[index].type.shape) : NULL;
}

static void set_vector(rule_context *c, size_t index, const int64_t *items, size_t count) {
  small_value *result = new_value(c, index, SHAPE(c, (int64_t)count));
  for (size_t i = 0; result && i < count; i++) {
    if (items[i] != UNKNOWN_SIZE && items[i] <= INT32_MAX) result->items[i] = (double)items[i];
  }
}

static void set_scalar(rule_context *c, int64_t size) {
  small_value *result = size < 0 || size > INT32_MAX ? NULL : new_value(c, 0, SCALAR_SHAPE);
  if (result) result->items[0] = (double)size;
}

void fold_const(rule_context *c) {
  const TensorProto *proto = attr_as_tensor(attr_find(c->node->attrs, "value"));
  small_value *result = proto ? new_output_value(c, 0) : NULL;
  tensor_view tensor;
  if (!result || proto->dtype != c->outputs[0].type.dtype ||
      tensor_decode(c->store->memory, proto, &tensor, NULL) != GRAPHFERRY_OK) {
    return;
  }
  for (size_t i = 0; i < result->count && i < tensor.count; i++) {
    result->items[i] = tensor_number(&tensor, i, 0);
  }
}

/* For Shape, ShapeN and VariableShape. */
void fold_shape(rule_context *c) {
  bool of_variable = text_equal(c->node->op, "VariableShape");
  for (size_t i = 0; i < c->node->output_count; i++) {
    shape of = of_variable ? input_subshape(c, i, 0) : input(c, i);
    if (of.ranked) set_vector(c, i, of.dims, of.rank);
  }
}

void fold_size(rule_context *c) {
  set_scalar(c, element_count(input(c, 0)));
}

void fold_rank(rule_context *c) {
  set_scalar(c, rank_of(input(c, 0)));
}

static void copy_value(rule_context *c, size_t from, size_t index) {
  const small_value *source = input_fact(c, from).value;
  small_value *result = source ? new_output_value(c, index) : NULL;
  if (result && result->count == source->count) {
    memcpy(result->items, source->items, source->count * sizeof *source->items);
  }
}

/* Every output has the elements of input 0, in the same order. */
void fold_copy(rule_context *c) {
  for (size_t i = 0; i < c->node->output_count; i++) copy_value(c, 0, i);
}

void fold_copy_each(rule_context *c) {
  for (size_t i = 0; i < c->node->output_count; i++) copy_value(c, i, i);
}

/* Repeats all the elements of an input in turn. */
static void repeat_value(rule_context *c, const small_value *source) {
  small_value *result = source && source->count > 0 ? new_output_value(c, 0) : NULL;
  for (size_t i = 0; result && i < result->count; i++) {
    result->items[i] = source->items[i % source->count];
  }
}

void fold_fill(rule_context *c) {
  repeat_value(c, input_fact(c, 1).value);
}

/* For ZerosLike and OnesLike. */
void fold_constant_like(rule_context *c) {
  small_value *result = new_output_value(c, 0);
  bool ones = text_equal(c->node->op, "OnesLike");
  for (size_t i = 0; result && i < result->count; i++) result->items[i] = ones;
}

/* For Tile and BroadcastTo, where only the leading axes grow. */
void fold_tile(rule_context *c) {
  const small_value *source = input_fact(c, 0).value;
  if (!source || c->node->output_count == 0) return;
  shape result = c->outputs[0].type.shape;
  for (int64_t back = 1; back < source->shape.rank; back++) {
    if (dim(source->shape, -back) != dim(result, -back)) return;
  }
  repeat_value(c, source);
}

/* For Concat, ConcatV2 and Pack. */
void fold_concat(rule_context *c) {
  concat_inputs parts = find_concat_inputs(c);
  int64_t axis = int_attr(c, "axis", 0);
  if (parts.axis < c->node->inputs.count && !input_item(c, parts.axis, 0, &axis)) return;
  small_value *result = new_output_value(c, 0);
  if (!result || result->count == 0) return;
  int64_t rows = element_count(dims_before(result->shape, axis));
  if (rows <= 0) return;
  size_t row_length = result->count / (size_t)rows;
  size_t column = 0;
  for (size_t i = parts.first; i < parts.end; i++) {
    int64_t count = element_count(input(c, i));
    size_t width = (size_t)(count / rows);
    if (count < 0 || column + width > row_length) return;
    const small_value *part = input_fact(c, i).value;
    for (size_t k = 0; part && k < width * (size_t)rows; k++) {
      result->items[k / width * row_length + column + k % width] = part->items[k];
    }
    column += width;
  }
}

void fold_concat_offset(rule_context *c) {
  int64_t offset = 0;
  for (size_t i = 0; i < c->node->output_count; i++) {
    shape part = input_as_shape(c, i + 1);
    int64_t axis = 0;
    if (!input_as_axis(c, 0, part, &axis)) return;
    int64_t offsets[RANK_LIMIT] = {0};
    offsets[axis] = offset;
    set_vector(c, i, offsets, part.rank);
    offset = size_add(offset, part.dims[axis]);
  }
}

/* Only that of single elements is followed. */
void fold_dynamic_partition(rule_context *c) {
  const small_value *data = input_fact(c, 0).value;
  const small_value *parts = input_constant(c, 1);
  if (!data || !parts || !shape_equal(data->shape, parts->shape)) return;
  for (size_t part = 0; part < c->node->output_count; part++) {
    double items[VALUE_LIMIT];
    size_t count = 0;
    for (size_t i = 0; i < data->count; i++) {
      if (parts->items[i] == (double)part) items[count++] = data->items[i];
    }
    small_value *result = new_value(c, part, SHAPE(c, (int64_t)count));
    if (result) memcpy(result->items, items, count * sizeof *items);
  }
}

void fold_dynamic_stitch(rule_context *c) {
  size_t parts = c->node->inputs.count / 2;
  small_value *result = new_output_value(c, 0);
  if (!result || result->shape.rank != 1) return;
  for (size_t i = 0; i < parts; i++) {
    const small_value *data = input_fact(c, parts + i).value;
    int64_t index = 0;
    for (size_t k = 0; input_item(c, i, k, &index); k++) {
      if (index < 0 || (size_t)index >= result->count) continue;
      result->items[index] = data && k < data->count ? data->items[k] : NAN;
    }
  }
}

void fold_invert_permutation(rule_context *c) {
  small_value *result = new_output_value(c, 0);
  for (size_t i = 0; result && i < result->count; i++) {
    int64_t index = 0;
    if (input_item(c, 0, i, &index) && index >= 0 && (size_t)index < result->count) {
      result->items[index] = (double)i;
    }
  }
}

void fold_list_diff(rule_context *c) {
  const small_value *all = input_constant(c, 0);
  const small_value *removed = input_constant(c, 1);
  if (!all || !removed) return;
  int64_t kept[VALUE_LIMIT];
  size_t count = 0;
  for (size_t i = 0; i < all->count; i++) {
    if (fabs(all->items[i]) >= EXACT_LIMIT) return;
    size_t k = 0;
    while (k < removed->count && removed->items[k] != all->items[i]) k++;
    if (k == removed->count) kept[count++] = (int64_t)i;
  }
  small_value *result = new_value(c, 0, SHAPE(c, (int64_t)count));
  for (size_t i = 0; result && i < count; i++) result->items[i] = all->items[kept[i]];
  set_vector(c, 1, kept, count);
}

void fold_broadcast_args(rule_context *c) {
  shape both = shape_broadcast(c, input_as_shape(c, 0), input_as_shape(c, 1));
  if (both.ranked) set_vector(c, 0, both.dims, both.rank);
}

/* The axes along which each input was broadcast: those where it has size 1, unless both are alike.
 */
void fold_broadcast_gradient_args(rule_context *c) {
  shape given[] = {input_as_shape(c, 0), input_as_shape(c, 1)};
  if (element_count(given[0]) < 0 || element_count(given[1]) < 0) return;
  int64_t rank = shape_equal(given[0], given[1]) ? 0 : shape_broadcast(c, given[0], given[1]).rank;
  for (size_t i = 0; i < COUNT_OF(given); i++) {
    int64_t axes[RANK_LIMIT];
    size_t count = 0;
    for (int64_t axis = 0; axis < rank; axis++) {
      if (rank - axis > given[i].rank || dim(given[i], axis - rank) == 1) axes[count++] = axis;
    }
    set_vector(c, i, axes, count);
  }
}
