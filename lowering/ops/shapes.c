/* Ops that make tensors, tell their shapes, or give them new ones. */
#include "lowering/ops/rule.h"
#include "lowering/refusals.h"

static tensor *lower_const(builder *b, const operation *op) {
  if (output_dtype(op, 0) == DT(STRING)) return tensor_create(b, (tensor){.kind = TENSOR_TEXT});
  const TensorProto *proto = attr_as_tensor(node_attr(op->node, "value"));
  if (!proto || proto->dtype != output_dtype(op, 0))
    return refuse(b, "its value is not of its type");
  if (!dtype_is_lowered(proto->dtype)) return refuse_unlowered_type(b, proto->dtype);
  tensor *made = pointer_map_get(&b->constants, proto);
  tensor_view *view = made ? NULL : BUILDER_ARRAY(b, tensor_view, 1);
  if (!view) return made;
  graphferry_error error;
  graphferry_status status = tensor_decode(b->graph_memory, proto, view, &error);
  b->out_of_memory |= status == GRAPHFERRY_NO_MEMORY;
  if (status != GRAPHFERRY_OK) return refuse(b, "%s", error.message);
  made = build_constant(b, view);
  if (made && made->constant && !b->refusal)
    b->out_of_memory |= !pointer_map_put(b->memory, &b->constants, proto, made);
  return made;
}

static tensor *lower_identity(builder *b, const operation *op) {
  (void)b;
  for (size_t i = 0; i < op->node->output_count; i++) op->out[i] = op->in[i];
  return op->node->output_count ? op->out[0] : NULL;
}

static tensor *lower_ensure_shape(builder *b, const operation *op) {
  const TensorShapeProto *declared = attr_as_shape(node_attr(op->node, "shape"));
  tensor *x = op->in[0];
  if (!declared || declared->unknown_rank || x->kind != TENSOR_PLAIN) return x;
  if (declared->n_dim != x->shape.rank) return refuse(b, "its input has rank %zu", x->shape.rank);
  dims extents = x->shape;
  for (size_t i = 0; i < extents.rank; i++)
    if (declared->dim[i]->size >= 0) extents.at[i] = index_of(b, declared->dim[i]->size);
  return tensor_assume(b, x, extents);
}

static tensor *lower_shape(builder *b, const operation *op) {
  for (size_t i = 0; i < op->input_count; i++)
    op->out[i] = build_from_dims(b, output_dtype(op, i), op->in[i]->shape);
  return op->out[0];
}

static tensor *lower_size(builder *b, const operation *op) {
  return build_scalar(b, convert(b, dims_product(b, op->in[0]->shape), output_dtype(op, 0)));
}

static tensor *lower_rank(builder *b, const operation *op) {
  return build_scalar(b, scalar_integer(b, DT(INT32), (int64_t)op->in[0]->shape.rank));
}

static tensor *lower_broadcast_args(builder *b, const operation *op) {
  dims x, y;
  if (!read_shape(b, op->in[0], &x) || !read_shape(b, op->in[1], &y)) return NULL;
  return build_from_dims(b, output_dtype(op, 0), broadcast_dims(b, x, y));
}

/* What -1 stands for among `sizes`. If one of them is 0, sizes of 0 are left out on both sides. */
static scalar missing_size(builder *b, dims from, dims sizes) {
  scalar one = index_of(b, 1), total = dims_product(b, from),
         has_zero = scalar_integer(b, DT(BOOL), 0);
  for (size_t i = 0; i < sizes.rank; i++)
    sizes.at[i] = choose(b, equals(b, sizes.at[i], -1), one, sizes.at[i]);
  scalar quotient = scalar_quotient(b, total, dims_product(b, sizes));
  if (quotient) return quotient;
  for (size_t i = 0; i < sizes.rank; i++) {
    has_zero = either(b, has_zero, equals(b, sizes.at[i], 0));
    sizes.at[i] = maximum(b, sizes.at[i], one);
  }
  for (size_t i = 0; i < from.rank; i++) from.at[i] = maximum(b, from.at[i], one);
  return divide(b, choose(b, has_zero, dims_product(b, from), total), dims_product(b, sizes));
}

static tensor *lower_reshape(builder *b, const operation *op) {
  tensor *x = op->in[0];
  dims extents;
  if (!read_dims(b, op->in[1], &extents)) return NULL;
  scalar missing = missing_size(b, x->shape, extents);
  for (size_t i = 0; i < extents.rank; i++) {
    extents.at[i] = choose(b, equals(b, extents.at[i], -1), missing, extents.at[i]);
    require(b, is_not_negative(b, extents.at[i]), "a size is negative");
  }
  require(b, equal(b, dims_product(b, extents), dims_product(b, x->shape)),
          "the new shape has another number of elements");
  return build_reshape(b, x, extents);
}

static tensor *lower_expand_dims(builder *b, const operation *op) {
  size_t axis;
  if (!input_axis(b, op, 1, op->in[0]->shape.rank + 1, &axis)) return NULL;
  return build_reshape(b, op->in[0], dims_insert(b, op->in[0]->shape, axis, index_of(b, 1)));
}

static tensor *lower_squeeze(builder *b, const operation *op) {
  const AttrValue__ListValue *named = attr_as_list(node_attr(op->node, "squeeze_dims"));
  dims ones = op->in[0]->shape, kept = NO_DIMS;
  uint32_t axes = 0;
  for (size_t i = 0, axis; i < named->n_i && to_axis(b, index_of(b, named->i[i]), ones.rank, &axis);
       i++)
    axes |= 1U << axis;
  for (size_t i = 0; i < ones.rank; i++) {
    if (!named->n_i && !ones.at[i]->is_constant)
      return refuse(b, "its rank depends on whether size %zu is 1; give that with `input_shapes`",
                    i);
    if (named->n_i ? axes >> i & 1 : is_known(ones.at[i], 1))
      ones.at[i] = index_of(b, 1);
    else
      kept.at[kept.rank++] = ones.at[i];
  }
  return build_reshape(b, tensor_assume(b, op->in[0], ones), kept);
}

static tensor *lower_transpose(builder *b, const operation *op) {
  size_t rank = op->in[0]->shape.rank;
  int64_t order[MAX_RANK];
  uint32_t seen = 0;
  dims given;
  if (!read_dims(b, op->in[1], &given)) return NULL;
  for (size_t i = 0, axis; i < given.rank && to_axis(b, given.at[i], rank, &axis); i++) {
    order[i] = (int64_t)axis;
    seen |= 1U << axis;
  }
  if (b->refusal || given.rank != rank || seen + 1 != 1U << rank)
    return refuse(b, "its second input is no permutation of %zu axes", rank);
  return build_transpose(b, op->in[0], order);
}

static tensor *lower_broadcast_to(builder *b, const operation *op) {
  dims extents, from = op->in[0]->shape;
  if (!read_shape(b, op->in[1], &extents)) return NULL;
  if (extents.rank < from.rank) return refuse(b, "it cannot lower a rank");
  for (size_t i = 1; i <= from.rank; i++) {
    scalar size = from.at[from.rank - i];
    require(b, either(b, equals(b, size, 1), equal(b, size, extents.at[extents.rank - i])),
            "the shapes do not broadcast");
  }
  return build_broadcast(b, op->in[0], extents);
}

static tensor *lower_fill(builder *b, const operation *op) {
  dims extents;
  if (!read_shape(b, op->in[0], &extents)) return NULL;
  return build_splat(b, read_only_element(b, op->in[1]), extents);
}

/* What a branch gives in place of a value that only the other has. Nothing reads it. */
static tensor *lower_fake_param(builder *b, const operation *op) {
  const TensorShapeProto *declared = attr_as_shape(node_attr(op->node, "shape"));
  if (!declared || declared->unknown_rank) return refuse(b, "its rank is unknown");
  dims extents = NO_DIMS;
  for (size_t i = 0; i < declared->n_dim; i++)
    extents =
        dims_append(b, extents, maximum(b, index_of(b, declared->dim[i]->size), index_of(b, 0)));
  return build_zeros(b, output_dtype(op, 0), extents);
}

static tensor *lower_tile(builder *b, const operation *op) {
  tensor *x = op->in[0];
  dims multiples, extents = x->shape;
  if (!read_shape(b, op->in[1], &multiples)) return NULL;
  if (multiples.rank != extents.rank) return refuse(b, "it needs one multiple for each dimension");
  for (size_t i = 0; i < extents.rank; i++)
    extents.at[i] = multiply(b, extents.at[i], multiples.at[i]);
  if (dims_equal(extents, x->shape)) return x;
  loop each = loop_over(b, x->dtype, extents);
  while (loop_next(&each)) {
    dims source = each.position;
    for (size_t i = 0; i < extents.rank; i++)
      if (!is_known(multiples.at[i], 1)) source.at[i] = modulo(b, source.at[i], x->shape.at[i]);
    each.value = read_element(b, x, source);
  }
  return each.result;
}

static tensor *lower_range(builder *b, const operation *op) {
  DataType dtype = output_dtype(op, 0),
           wide = is_integral(dtype) ? DT_INDEX : accumulator_type(dtype);
  scalar given[3];
  for (size_t i = 0; i < 3; i++) given[i] = convert(b, read_only_element(b, op->in[i]), wide);
  scalar start = given[0], limit = given[1], step = given[2], zero = like(b, step, 0);
  scalar descends = is_negative(b, step);
  scalar distance = choose(b, descends, subtract(b, start, limit), subtract(b, limit, start));
  scalar stride = choose(b, descends, subtract(b, zero, step), step);
  require(b, both(b, less(b, zero, stride), is_not_negative(b, distance)),
          "the step does not lead to the limit");
  scalar count =
      is_integral(dtype)
          ? divide_up(b, distance, stride)
          : convert(b, apply_math(b, "math.ceil", divide(b, distance, stride)), DT_INDEX);
  loop each = loop_over(b, dtype, DIMS(count));
  while (loop_next(&each))
    each.value =
        convert(b, add(b, start, multiply(b, convert(b, each.position.at[0], wide), step)), dtype);
  return each.result;
}

const lowering_rule shape_rules[] = {
    RULE("BroadcastArgs", lower_broadcast_args, "1"),
    RULE("BroadcastTo", lower_broadcast_to, "*"),
    RULE("Const", lower_const, "?"),
    RULE("DebugGradientIdentity", lower_identity, "?"),
    RULE("DeepCopy", lower_identity, "?"),
    RULE("EnsureShape", lower_ensure_shape, "?"),
    RULE("ExpandDims", lower_expand_dims, "*"),
    RULE("FakeParam", lower_fake_param, "*"),
    RULE("Fill", lower_fill, "*"),
    RULE("GuaranteeConst", lower_identity, "?"),
    RULE("HostConst", lower_const, "?"),
    RULE("Identity", lower_identity, "?"),
    RULE("IdentityN", lower_identity, "?"),
    RULE("NoOp", lower_identity, "?"),
    RULE("PlaceholderWithDefault", lower_identity, "?"),
    RULE("PreventGradient", lower_identity, "?"),
    RULE("Print", lower_identity, "*-"),
    RULE("PrintV2", lower_identity, "-"),
    RULE("Range", lower_range, "*"),
    RULE("Rank", lower_rank, "*"),
    RULE("Reshape", lower_reshape, "*"),
    RULE("Shape", lower_shape, "*"),
    RULE("ShapeN", lower_shape, "*"),
    RULE("Size", lower_size, "*"),
    RULE("Snapshot", lower_identity, "?"),
    RULE("Squeeze", lower_squeeze, "*"),
    RULE("StopGradient", lower_identity, "?"),
    RULE("TensorArrayCloseV3", lower_identity, "H"),
    RULE("Tile", lower_tile, "*1"),
    RULE("Transpose", lower_transpose, "*1"),
    {0},
};
