/* TensorLists and TensorArrays, as one tensor whose first dimension counts the items. An item that
 * was never written is zeros. A TensorArray's items travel in its flow, which orders its ops. */
#include "lowering/ops/rule.h"
#include "lowering/refusals.h"

static bool is_array(const operation *op) {
  return op->in[0]->kind == TENSOR_HANDLE;
}

/* An item of a TensorArray is written once, so its latest state serves for any earlier flow. */
static tensor *list_of(const operation *op) {
  tensor *list = op->in[is_array(op) ? op->input_count - 1 : 0];
  while (list->successor) list = list->successor;
  return list;
}

static scalar length_of(const tensor *list) {
  return list->shape.at[0];
}

static tensor *with_kind(builder *b, tensor *items, tensor_kind kind) {
  if (!items || items->kind == TENSOR_BLANK_LIST) return items;
  if (items->constant) (void)tensor_value(b, items); /* So that the weights are written once. */
  tensor fields = *items;
  fields.kind = kind;
  return tensor_create(b, fields);
}

static tensor *updated(builder *b, const operation *op, tensor *items) {
  tensor *old = list_of(op), *list = with_kind(b, items, TENSOR_LIST);
  if (is_array(op) && old->depth == b->scope->depth && list != old && !b->out_of_memory)
    old->successor = list;
  return list;
}

static tensor *blank_list(builder *b, DataType dtype, scalar length) {
  require(b, is_not_negative(b, length), "the length is negative");
  return tensor_create(b,
                       (tensor){.kind = TENSOR_BLANK_LIST, .dtype = dtype, .shape = DIMS(length)});
}

/* The shape that the node declares for an item, in an attribute or in `given`, if it is whole. */
static bool declared_shape(builder *b, const operation *op, tensor *given, dims *out) {
  const TensorShapeProto *proto = attr_as_shape(node_attr(op->node, "element_shape"));
  int64_t rank = proto ? (proto->unknown_rank ? -1 : (int64_t)proto->n_dim)
                 : given && given->shape.rank == 1 ? dims_known_count(given->shape)
                                                   : -1;
  if (rank < 0 || rank >= MAX_RANK) return false;
  out->rank = (size_t)rank;
  for (int64_t i = 0; i < rank; i++) {
    out->at[i] =
        proto ? index_of(b, proto->dim[i]->size) : read_index(b, given, DIMS(index_of(b, i)));
    if (!out->at[i]->is_size) return false;
  }
  return true;
}

static tensor *zeros_of(builder *b, const tensor *list, dims item) {
  return build_zeros(b, list->dtype, dims_insert(b, item, 0, length_of(list)));
}

static tensor *create(builder *b, const operation *op, scalar length, tensor *extents) {
  DataType dtype = attr_as_type(node_attr(op->node, extents ? "element_dtype" : "dtype"));
  if (!dtype_is_lowered(dtype)) return refuse_unlowered_type(b, dtype);
  tensor *list = blank_list(b, dtype, length);
  dims item;
  return declared_shape(b, op, extents, &item) ? with_kind(b, zeros_of(b, list, item), TENSOR_LIST)
                                               : list;
}

static tensor *lower_reserve(builder *b, const operation *op) {
  return create(b, op, input_index(b, op, 1), op->in[0]);
}

static tensor *lower_empty(builder *b, const operation *op) {
  return create(b, op, index_of(b, 0), op->in[0]);
}

static tensor *lower_array(builder *b, const operation *op) {
  op->out[1] = create(b, op, input_index(b, op, 0), NULL);
  return tensor_create(b, (tensor){.kind = TENSOR_HANDLE, .grows = bool_attr(op, "dynamic_size")});
}

static tensor *lower_from_tensor(builder *b, const operation *op) {
  return with_kind(b, op->in[0], TENSOR_LIST);
}

/* The items to read from. A TensorList op's last input declares their shape. */
static tensor *readable(builder *b, const operation *op) {
  tensor *list = list_of(op);
  const AttrValue *dtype = node_attr(op->node, is_array(op) ? "dtype" : "element_dtype");
  if (attr_as_type(dtype) != list->dtype) return refuse(b, "its list holds another type");
  if (list->kind == TENSOR_LIST) return with_kind(b, list, TENSOR_PLAIN);
  dims item;
  if (is_array(op) || !declared_shape(b, op, op->in[op->input_count - 1], &item))
    return refuse(b, "it may read a list before anything tells the shape of its items");
  return zeros_of(b, list, item);
}

/* A list whose items have no elements, which is how a blank one enters a loop or leaves a branch
 * that cannot tell their shape, takes the shape of the first item that is written. */
static tensor *fit_items(builder *b, tensor *list, dims item) {
  dims extents = dims_insert(b, item, 0, length_of(list));
  scalar fits = scalar_integer(b, DT(BOOL), extents.rank == list->shape.rank);
  for (size_t i = 1; i < extents.rank && i < list->shape.rank; i++)
    fits = both(b, fits, equal(b, extents.at[i], list->shape.at[i]));
  scalar is_empty = equals(b, dims_product(b, list->shape), 0);
  if (is_known(fits, 0) && !is_known(is_empty, 1))
    return refuse(b, "a list whose items differ in shape is not lowered");
  if (is_known(fits, 0)) return zeros_of(b, list, item);
  require(b, either(b, fits, is_empty),
          "the items of a list differ in shape, which is not lowered");
  if (is_known(fits, 1)) return list;
  MlirOperationState op = op_start(b, "scf.if");
  op_add_operand(&op, scalar_value(b, fits));
  for (int i = 0; i < 2; i++) {
    scope branch;
    scope_open(b, &branch);
    MlirValue value = tensor_value_as(b, i ? zeros_of(b, list, item) : list, extents);
    scope_close(b, "scf.yield", &value, 1);
    op_add_region(&op, &branch);
  }
  return tensor_finish(b, &op, list->dtype, extents);
}

/* The items to write into, which have this type and shape. */
static tensor *writable(builder *b, tensor *list, DataType dtype, dims item) {
  if (dtype != list->dtype) return refuse(b, "its list holds another type");
  return list->kind == TENSOR_BLANK_LIST ? zeros_of(b, list, item) : fit_items(b, list, item);
}

static tensor *grow(builder *b, tensor *items, scalar length) {
  scalar extra = maximum(b, subtract(b, length, length_of(items)), index_of(b, 0));
  dims none = dims_filled(b, items->shape.rank, 0);
  return build_pad(b, items, none, dims_with(none, 0, extra), scalar_number(b, items->dtype, 0));
}

static tensor *set_item(builder *b, tensor *list, scalar index, tensor *item, bool grows) {
  tensor *items = writable(b, list, item->dtype, item->shape);
  if (!items) return NULL;
  if (grows) items = grow(b, items, plus(b, index, 1));
  require(b, is_within(b, index, length_of(items)), "an index is out of range");
  return build_set_item(b, items, 0, index, item);
}

static tensor *lower_set_item(builder *b, const operation *op) {
  bool grows = op->in[0]->grows || bool_attr(op, "resize_if_index_out_of_bounds");
  return updated(b, op, set_item(b, list_of(op), input_index(b, op, 1), op->in[2], grows));
}

static tensor *lower_push_back(builder *b, const operation *op) {
  return updated(b, op, set_item(b, op->in[0], length_of(op->in[0]), op->in[1], true));
}

static tensor *get_item(builder *b, tensor *items, scalar index) {
  require(b, is_within(b, index, length_of(items)), "an index is out of range");
  return build_item(b, items, 0, index);
}

static tensor *lower_get_item(builder *b, const operation *op) {
  tensor *items = readable(b, op);
  return items ? get_item(b, items, input_index(b, op, 1)) : NULL;
}

static tensor *lower_pop_back(builder *b, const operation *op) {
  tensor *items = readable(b, op);
  if (!items) return NULL;
  scalar last = plus(b, length_of(items), -1);
  op->out[1] = get_item(b, items, last);
  return updated(b, op, build_head(b, items, 0, last));
}

static tensor *lower_length(builder *b, const operation *op) {
  return build_scalar(b, convert(b, length_of(list_of(op)), DT(INT32)));
}

static tensor *lower_element_shape(builder *b, const operation *op) {
  if (op->in[0]->kind == TENSOR_BLANK_LIST)
    return refuse(b, "nothing tells the shape of its list's items");
  return build_from_dims(b, output_dtype(op, 0), dims_from(op->in[0]->shape, 1));
}

static tensor *lower_resize(builder *b, const operation *op) {
  tensor *resized = blank_list(b, op->in[0]->dtype, input_index(b, op, 1));
  if (op->in[0]->kind == TENSOR_BLANK_LIST) return resized;
  return updated(b, op, build_resize_axis(b, op->in[0], 0, length_of(resized)));
}

static tensor *lower_stack(builder *b, const operation *op) {
  tensor *items = readable(b, op);
  int64_t length = int_attr(op, "num_elements");
  return items && length >= 0
             ? tensor_assume(b, items, dims_with(items->shape, 0, index_of(b, length)))
             : items;
}

static tensor *lower_gather(builder *b, const operation *op) {
  tensor *items = readable(b, op);
  return items ? build_gather(b, items, op->in[1], 0, 0) : NULL;
}

static tensor *lower_concat(builder *b, const operation *op) {
  tensor *items = list_of(op);
  if (items->kind == TENSOR_BLANK_LIST || items->shape.rank < 2 ||
      items->dtype != output_dtype(op, 0))
    return refuse(b, "its list must hold tensors of its type, and of rank 1 or more");
  op->out[1] = build_splat(b, convert(b, items->shape.at[1], DT(INT64)), DIMS(length_of(items)));
  dims extents = dims_with(dims_from(items->shape, 1), 0, scalar_product(b, items->shape.at, 2));
  return build_reshape(b, with_kind(b, items, TENSOR_PLAIN), extents);
}

static tensor *scatter(builder *b, tensor *list, tensor *indices, tensor *x, bool grows) {
  tensor *items = list ? writable(b, list, x->dtype, dims_from(x->shape, 1)) : NULL;
  if (!items) return NULL;
  if (grows)
    items = grow(b, items,
                 plus(b, read_index(b, build_reduction(b, SCALAR_MAX, indices, 1), NO_DIMS), 1));
  return build_scatter(b, items, indices, x, SCALAR_OTHER, false);
}

static tensor *lower_scatter_new(builder *b, const operation *op) {
  scalar length =
      op->input_count > 3 ? maximum(b, input_index(b, op, 3), index_of(b, 0)) : index_of(b, 0);
  return with_kind(b,
                   scatter(b, blank_list(b, op->in[0]->dtype, length), op->in[1], op->in[0], true),
                   TENSOR_LIST);
}

static tensor *lower_scatter(builder *b, const operation *op) {
  tensor *indices = op->in[is_array(op) ? 1 : 2], *x = op->in[is_array(op) ? 2 : 1];
  return updated(b, op, scatter(b, list_of(op), indices, x, !is_array(op) || op->in[0]->grows));
}

static tensor *lower_split(builder *b, const operation *op) {
  tensor *x = op->in[is_array(op)], *lengths = op->in[2];
  scalar count = length_of(lengths),
         size = divide(b, length_of(x), maximum(b, count, index_of(b, 1)));
  require(b, equal(b, multiply(b, count, size), length_of(x)),
          "the lengths differ, which is not lowered");
  b->unrolls = has_known_integers(lengths);
  loop each = loop_over(b, DT(BOOL), lengths->shape);
  while (loop_next(&each)) {
    each.value = equal(b, read_index(b, lengths, each.position), size);
    require(b, each.value, "the lengths differ, which is not lowered");
  }
  tensor *items = build_reshape(b, x, dims_insert(b, dims_with(x->shape, 0, size), 0, count));
  return is_array(op) ? updated(b, op, items) : with_kind(b, items, TENSOR_LIST);
}

/* An optional, in which a branch leaves a value for its gradient, is a list of at most one item. */
static tensor *lower_some(builder *b, const operation *op) {
  if (op->input_count != 1) return refuse(b, "it is lowered only for one value");
  dims extents = dims_insert(b, op->in[0]->shape, 0, index_of(b, 1));
  return with_kind(b, build_reshape(b, op->in[0], extents), TENSOR_LIST);
}

static tensor *lower_none(builder *b, const operation *op) {
  (void)op;
  return blank_list(b, DT(BOOL), index_of(b, 0));
}

static tensor *lower_optional_value(builder *b, const operation *op) {
  tensor *list = op->in[0];
  if (list->kind != TENSOR_LIST || op->node->output_count != 1 ||
      list->dtype != output_dtype(op, 0))
    return refuse(b, "it needs an optional that holds one value of its type");
  return get_item(b, with_kind(b, list, TENSOR_PLAIN), index_of(b, 0));
}

const lowering_rule list_rules[] = {
    RULE("EmptyTensorList", lower_empty, "*"),
    RULE("OptionalFromValue", lower_some, "*"),
    RULE("OptionalGetValue", lower_optional_value, "L"),
    RULE("OptionalNone", lower_none, "*"),
    RULE("TensorArrayConcatV3", lower_concat, "HL"),
    RULE("TensorArrayGatherV3", lower_gather, "H1L"),
    RULE("TensorArrayReadV3", lower_get_item, "H*L"),
    RULE("TensorArrayScatterV3", lower_scatter, "H1+L"),
    RULE("TensorArraySizeV3", lower_length, "HL"),
    RULE("TensorArraySplitV3", lower_split, "H+1L"),
    RULE("TensorArrayV3", lower_array, "*"),
    RULE("TensorArrayWriteV3", lower_set_item, "H**L"),
    RULE("TensorListConcat", lower_concat, "L"),
    RULE("TensorListConcatV2", lower_concat, "L*"),
    RULE("TensorListElementShape", lower_element_shape, "L"),
    RULE("TensorListFromTensor", lower_from_tensor, "+*"),
    RULE("TensorListGather", lower_gather, "L1*"),
    RULE("TensorListGetItem", lower_get_item, "L*"),
    RULE("TensorListLength", lower_length, "L"),
    RULE("TensorListPopBack", lower_pop_back, "L*"),
    RULE("TensorListPushBack", lower_push_back, "L*"),
    RULE("TensorListReserve", lower_reserve, "*"),
    RULE("TensorListResize", lower_resize, "L*"),
    RULE("TensorListScatter", lower_scatter_new, "+1*"),
    RULE("TensorListScatterIntoExistingList", lower_scatter, "L+1"),
    RULE("TensorListScatterV2", lower_scatter_new, "+1*"),
    RULE("TensorListSetItem", lower_set_item, "L*"),
    RULE("TensorListSplit", lower_split, "+*1"),
    RULE("TensorListStack", lower_stack, "L*"),
    {0},
};
