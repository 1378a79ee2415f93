#include "transforms/shapes/rule.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void contradict(rule_context *c, const char *format, ...) {
  if (c->contradiction) return;
  char text[400];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  c->contradiction = arena_text(c->store->memory, span_of(text));
  if (!c->contradiction) c->store->exhausted = true;
}

fact input_fact(const rule_context *c, size_t index) {
  bool is_usable = index < c->node->inputs.count && c->inputs[index].type.shape.rank <= RANK_LIMIT;
  return is_usable ? c->inputs[index] : (fact){0};
}

shape input_of_rank(rule_context *c, size_t index, int64_t rank) {
  shape given = input(c, index);
  if (rank < 0 || rank_of(given) == rank) return given;
  if (given.ranked) contradict(c, "input %zu must have rank %" PRId64, index, rank);
  return shape_of_rank(c, rank);
}

shape input_of_least_rank(rule_context *c, size_t index, int64_t rank) {
  shape given = input(c, index);
  if (!given.ranked || given.rank >= rank) return given;
  contradict(c, "input %zu must have at least rank %" PRId64, index, rank);
  return UNRANKED_SHAPE;
}

shape input_subshape(const rule_context *c, size_t index, size_t subtype) {
  value_type handle = input_fact(c, index).type;
  return subtype < handle.subtype_count ? handle.subtypes[subtype].shape : UNRANKED_SHAPE;
}

const tensor_view *input_constant(const rule_context *c, size_t index) {
  fact given = input_fact(c, index);
  return given.value && !given.value->unknown && !given.only_as_shape ? &given.value->view : NULL;
}

static bool read_item(const partial_tensor *value, size_t item, int64_t *out) {
  if (!value || item >= value->view.count || !element_is_known(value, item) ||
      dtype_describe(value->view.dtype)->family <= DTYPE_COMPLEX)
    return false;
  int64_t whole = tensor_integer(&value->view, item);
  *out = whole < -ITEM_LIMIT ? -ITEM_LIMIT : whole > ITEM_LIMIT ? ITEM_LIMIT : whole;
  return true;
}

bool input_item(const rule_context *c, size_t index, size_t item, int64_t *out) {
  fact given = input_fact(c, index);
  return !given.only_as_shape && read_item(given.value, item, out);
}

static int64_t read_size(const partial_tensor *value, size_t item) {
  int64_t size = 0;
  return read_item(value, item, &size) && size >= 0 && size < ITEM_LIMIT ? size : UNKNOWN_SIZE;
}

int64_t input_as_size(const rule_context *c, size_t index) {
  const tensor_view *value = input_constant(c, index);
  return value && value->count == 1 ? read_size(input_fact(c, index).value, 0) : UNKNOWN_SIZE;
}

shape input_as_shape(rule_context *c, size_t index) {
  fact sizes = input_fact(c, index);
  if (!sizes.value || sizes.value->view.shape.rank != 1) {
    return shape_of_rank(c, sizes.type.shape.rank == 1 ? dim(sizes.type.shape, 0) : UNKNOWN_SIZE);
  }
  shape result;
  int64_t *dims = store_shape(c->store, (int64_t)sizes.value->view.count, &result);
  for (uint32_t i = 0; i < result.rank; i++) dims[i] = read_size(sizes.value, i);
  return result;
}

shape input_as_whole_shape(rule_context *c, size_t index) {
  shape held = input_as_shape(c, index);
  return input_fact(c, index).only_as_shape ? shape_of_rank(c, rank_of(held)) : held;
}

bool input_as_axis(rule_context *c, size_t index, shape of, int64_t *out) {
  return input_item(c, index, 0, out) && resolve_axis(c, rank_of(of), out);
}

int64_t int_attr(const rule_context *c, const char *name, int64_t fallback) {
  return attr_as_int(node_attr(c->node, name), fallback);
}

bool bool_attr(const rule_context *c, const char *name) {
  return attr_as_bool(node_attr(c->node, name), false);
}

span string_attr(const rule_context *c, const char *name) {
  return attr_as_string(node_attr(c->node, name));
}

shape shape_attr(rule_context *c, const char *name, size_t index) {
  const AttrValue *value = node_attr(c->node, name);
  const AttrValue__ListValue *list = attr_as_list(value);
  const TensorShapeProto *proto = index < list->n_shape ? list->shape[index] : attr_as_shape(value);
  shape result = UNRANKED_SHAPE;
  if (!proto || proto->n_dim > RANK_LIMIT) return result;
  if (shape_from_proto(c->store->memory, proto, &result)) return result;
  c->store->exhausted = true;
  return UNRANKED_SHAPE;
}

void set_output(rule_context *c, size_t index, shape value) {
  if (index < c->node->output_count) c->outputs[index].type.shape = value;
}

void set_outputs(rule_context *c, shape value) {
  for (size_t i = 0; i < c->node->output_count; i++) set_output(c, i, value);
}

void set_subtype(rule_context *c, size_t index, DataType dtype, shape value) {
  if (index >= c->node->output_count || !dtype_describe(dtype)) return;
  value_type *subtype = STORE_ARRAY(c->store, value_type, 1);
  if (!subtype) return;
  *subtype = (value_type){.dtype = dtype_base(dtype), .shape = value};
  c->outputs[index].type.subtypes = subtype;
  c->outputs[index].type.subtype_count = 1;
}

void forward_input(rule_context *c, size_t from, size_t index) {
  if (index >= c->node->output_count) return;
  fact *output = &c->outputs[index];
  fact source = input_fact(c, from);
  output->type.shape = source.type.shape;
  if (source.type.dtype != output->type.dtype) return;
  output->type = source.type;
  output->list = source.list;
}

void hold_like_inputs(rule_context *c, size_t first, size_t end) {
  fact joined = input_fact(c, first);
  for (size_t i = first + 1; i < end && joined.type.subtype_count > 0; i++)
    joined = fact_join(c->store, joined, input_fact(c, i));
  if (c->node->output_count == 0 || joined.type.dtype != c->outputs->type.dtype) return;
  c->outputs->type.subtypes = joined.type.subtypes;
  c->outputs->type.subtype_count = joined.type.subtype_count;
}

int64_t size_add(int64_t a, int64_t b) {
  int64_t sum = 0;
  return a < 0 || b < 0 || __builtin_add_overflow(a, b, &sum) ? UNKNOWN_SIZE : sum;
}

int64_t size_multiply(int64_t a, int64_t b) {
  int64_t product = 0;
  if (a == 0 || b == 0) return 0;
  return a < 0 || b < 0 || __builtin_mul_overflow(a, b, &product) ? UNKNOWN_SIZE : product;
}

int64_t size_subtract(rule_context *c, int64_t a, int64_t b) {
  if (a < 0 || b < 0) return UNKNOWN_SIZE;
  if (a >= b) return a - b;
  contradict(c, "cannot take %" PRId64 " from a size of %" PRId64, b, a);
  return UNKNOWN_SIZE;
}

int64_t size_divide(rule_context *c, int64_t a, int64_t divisor) {
  if (a < 0 || divisor <= 0) return UNKNOWN_SIZE;
  if (a % divisor != 0) contradict(c, "%" PRId64 " is no multiple of %" PRId64, a, divisor);
  return a / divisor;
}

int64_t size_least(int64_t a, int64_t b) {
  if (a == 0 || b == 0) return 0;
  return a < b ? a : b;
}

int64_t size_most(int64_t a, int64_t b) {
  if (a < 0 || b < 0) return UNKNOWN_SIZE;
  return a > b ? a : b;
}

int64_t size_merge(rule_context *c, int64_t a, int64_t b) {
  if (a >= 0 && b >= 0 && a != b) {
    contradict(c, "sizes %" PRId64 " and %" PRId64 " must be equal", a, b);
  }
  return a >= 0 ? a : b;
}

int64_t dim(shape of, int64_t axis) {
  if (axis < 0) axis += of.rank;
  return axis >= 0 && axis < of.rank ? of.dims[axis] : UNKNOWN_SIZE;
}

int64_t element_count(shape of) {
  int64_t count = of.ranked ? 1 : UNKNOWN_SIZE;
  for (uint32_t i = 0; i < of.rank; i++) {
    if (of.dims[i] == UNKNOWN_SIZE) return UNKNOWN_SIZE;
    count = size_multiply(count, of.dims[i]);
  }
  return count;
}

bool resolve_axis(rule_context *c, int64_t rank, int64_t *axis) {
  if (rank < 0) return false;
  if (*axis < -rank || *axis >= rank) {
    contradict(c, "there is no axis %" PRId64 " at rank %" PRId64, *axis, rank);
    return false;
  }
  if (*axis < 0) *axis += rank;
  return true;
}

shape shape_of_sizes(rule_context *c, const int64_t *sizes, size_t rank) {
  shape result;
  int64_t *dims = store_shape(c->store, (int64_t)rank, &result);
  for (size_t i = 0; dims && i < rank; i++) dims[i] = sizes[i] < 0 ? UNKNOWN_SIZE : sizes[i];
  return result;
}

shape shape_of_rank(rule_context *c, int64_t rank) {
  shape result;
  (void)store_shape(c->store, rank, &result);
  return result;
}

shape dims_before(shape of, int64_t axis) {
  if (axis < 0) axis += of.rank;
  if (!of.ranked || axis < 0 || axis > of.rank) return UNRANKED_SHAPE;
  return (shape){.ranked = true, .rank = (uint32_t)axis, .dims = of.dims};
}

shape dims_from(shape of, int64_t axis) {
  shape before = dims_before(of, axis);
  if (!before.ranked) return UNRANKED_SHAPE;
  if (before.rank == of.rank) return SCALAR_SHAPE;
  return (shape){.ranked = true, .rank = of.rank - before.rank, .dims = of.dims + before.rank};
}

shape shape_concat(rule_context *c, shape a, shape b) {
  if (!a.ranked || !b.ranked) return UNRANKED_SHAPE;
  if (a.rank == 0 || b.rank == 0) return a.rank ? a : b;
  shape result;
  int64_t *dims = store_shape(c->store, (int64_t)a.rank + b.rank, &result);
  for (uint32_t i = 0; i < result.rank; i++) dims[i] = i < a.rank ? a.dims[i] : b.dims[i - a.rank];
  return result;
}

shape shape_splice(rule_context *c, shape of, int64_t axis, int64_t removed, shape inserted) {
  shape before = dims_before(of, axis);
  return shape_concat(c, shape_concat(c, before, inserted), dims_from(of, before.rank + removed));
}

shape with_dim(rule_context *c, shape of, int64_t axis, int64_t size) {
  return dim(of, axis) == size ? of : shape_splice(c, of, axis, 1, SHAPE(c, size));
}

static void contradict_shapes(rule_context *c, shape a, shape b, const char *complaint) {
  contradict(c, "shapes %s and %s %s", shape_label_of(a).text, shape_label_of(b).text, complaint);
}

shape shape_merge(rule_context *c, shape a, shape b) {
  if (!b.ranked || shape_equal(a, b)) return a;
  if (!a.ranked) return b;
  if (!shape_compatible(a, b)) {
    contradict_shapes(c, a, b, "must be equal");
    return a;
  }
  shape result;
  int64_t *dims = store_shape(c->store, a.rank, &result);
  for (uint32_t i = 0; i < result.rank; i++) dims[i] = size_merge(c, a.dims[i], b.dims[i]);
  return result;
}

shape shape_broadcast(rule_context *c, shape a, shape b) {
  if (!a.ranked || !b.ranked) return UNRANKED_SHAPE;
  if (b.rank == 0 || shape_equal(a, b)) return a;
  shape result;
  int64_t *dims = store_shape(c->store, a.rank > b.rank ? a.rank : b.rank, &result);
  for (int64_t back = 1; back <= result.rank; back++) {
    int64_t x = back <= a.rank ? dim(a, -back) : 1;
    int64_t y = back <= b.rank ? dim(b, -back) : 1;
    int64_t *size = &dims[result.rank - back];
    if (x == 1 || y == 1) {
      *size = x == 1 ? y : x;
    } else if (x >= 0 && y >= 0 && x != y) {
      contradict_shapes(c, a, b, "do not broadcast");
    } else if (x == y || x > 1 || y > 1) {
      *size = x > y ? x : y;
    }
  }
  return result;
}
