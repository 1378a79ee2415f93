#include "lowering/ops/window.h"

dims dims_channels_last(const operation *op, dims extents) {
  dims moved = extents;
  for (size_t i = 1; node_has_channels_first(op->node) && i < extents.rank; i++)
    moved.at[i] = extents.at[i + 1 < extents.rank ? i + 1 : 1];
  return moved;
}

tensor *to_channels_last(builder *b, const operation *op, tensor *x) {
  if (!node_has_channels_first(op->node)) return x;
  return build_transpose(b, x,
                         x->shape.rank == 4 ? (int64_t[]){0, 2, 3, 1} : (int64_t[]){0, 2, 3, 4, 1});
}

tensor *from_channels_last(builder *b, const operation *op, tensor *x) {
  if (b->refusal || !node_has_channels_first(op->node)) return x;
  return build_transpose(b, x,
                         x->shape.rank == 4 ? (int64_t[]){0, 3, 1, 2} : (int64_t[]){0, 4, 1, 2, 3});
}

bool read_spatial(builder *b, const operation *op, const char *key, size_t count, int64_t *out) {
  const AttrValue__ListValue *list = attr_as_list(node_attr(op->node, key));
  size_t first = 1 + node_has_channels_first(op->node);
  for (size_t i = 0; i < count; i++) out[i] = 1;
  if (list->n_i && list->n_i != count + 2)
    refuse(b, "its %s must have %zu entries", key, count + 2);
  for (size_t i = 0; i < list->n_i && !b->refusal; i++) {
    bool is_spatial = i >= first && i < first + count;
    if (list->i[i] < 1 || list->i[i] > INT32_MAX) refuse(b, "its %s are out of range", key);
    if (!is_spatial && list->i[i] != 1)
      refuse(b, "a window across the batch or the channels is not lowered");
    if (is_spatial) out[i - first] = list->i[i];
  }
  return !b->refusal;
}

/* How far the window reaches past its first element. */
static scalar reach_of(builder *b, const window *w, size_t i) {
  return times(b, plus(b, w->sizes.at[i], -1), w->dilations[i]);
}

static bool read_explicit_padding(builder *b, const operation *op, window *w) {
  const AttrValue__ListValue *list = attr_as_list(node_attr(op->node, "explicit_paddings"));
  if (list->n_i != 2 * w->input.rank)
    refuse(b, "its explicit_paddings must have %zu entries", 2 * w->input.rank);
  for (size_t i = 0; i < 2 * w->sizes.rank && !b->refusal; i++) {
    int64_t amount = list->i[i + (node_has_channels_first(op->node) ? 4 : 2)];
    if (amount < 0 || amount > INT32_MAX) refuse(b, "its explicit_paddings are out of range");
    (i % 2 ? &w->after : &w->before)->at[1 + i / 2] = index_of(b, amount);
  }
  return !b->refusal;
}

bool read_window(builder *b, const operation *op, dims input, dims sizes, window *out) {
  dims zeros = dims_filled(b, input.rank, 0);
  *out = (window){.sizes = sizes, .input = input, .before = zeros, .after = zeros, .output = input};
  if (attr_is(op, "data_format", "NCHW_VECT_C")) refuse(b, "the format NCHW_VECT_C is not lowered");
  if (!read_spatial(b, op, "strides", sizes.rank, out->strides) ||
      !read_spatial(b, op, node_attr(op->node, "rates") ? "rates" : "dilations", sizes.rank,
                    out->dilations) ||
      (attr_is(op, "padding", "EXPLICIT") && !read_explicit_padding(b, op, out)))
    return false;
  for (size_t i = 0, axis = 1; i < sizes.rank; i++, axis++) {
    scalar size = input.at[axis], stride = index_of(b, out->strides[i]),
           reach = reach_of(b, out, i);
    require(b, less(b, index_of(b, 0), sizes.at[i]), "the window is empty");
    if (attr_is(op, "padding", "SAME")) {
      out->output.at[axis] = divide_up(b, size, stride);
      scalar needed =
          add(b, multiply(b, plus(b, out->output.at[axis], -1), stride), plus(b, reach, 1));
      scalar padding = maximum(b, subtract(b, needed, size), index_of(b, 0));
      out->before.at[axis] = divide(b, padding, index_of(b, 2));
      out->after.at[axis] = subtract(b, padding, out->before.at[axis]);
    } else {
      scalar padded = add(b, size, add(b, out->before.at[axis], out->after.at[axis]));
      out->output.at[axis] = divide_up(b, subtract(b, padded, reach), stride);
      require(b, is_not_negative(b, out->output.at[axis]), "the window is larger than the input");
    }
  }
  return !b->refusal;
}

tensor *window_pad(builder *b, const window *w, tensor *x, scalar value) {
  return build_pad(b, x, w->before, w->after, value);
}

dims window_source(builder *b, const window *w, dims position, dims offset) {
  for (size_t i = 0; i < w->sizes.rank; i++)
    position.at[i + 1] = add(b, times(b, position.at[i + 1], w->strides[i]),
                             times(b, offset.at[i], w->dilations[i]));
  return position;
}

tensor *build_windowed(builder *b, const char *name, const window *w, tensor *x, tensor *kernel,
                       tensor *output) {
  if (!dims_known_count(x->shape) || !dims_known_count(kernel->shape)) return output;
  intptr_t count = (intptr_t)w->sizes.rank;
  MlirType type = tensor_type(b, DT(INT64), DIMS(index_of(b, count)));
  MlirNamedAttribute attributes[3] = {
      {mlirIdentifierGet(b->context, ref_of_text("strides")),
       mlirDenseElementsAttrInt64Get(type, count, w->strides)},
      {mlirIdentifierGet(b->context, ref_of_text("dilations")),
       mlirDenseElementsAttrInt64Get(type, count, w->dilations)},
  };
  MlirValue inputs[] = {tensor_value(b, x), tensor_value(b, kernel)};
  return build_named(b, name, inputs, 2, output, attributes);
}

tensor *window_spread(builder *b, window *w, tensor *x) {
  size_t rank = x->shape.rank;
  slice spread = {dims_filled(b, rank, 0), x->shape, dims_filled(b, rank, 1)};
  slice unpadded = {w->before, x->shape, dims_filled(b, rank, 1)};
  dims padded = x->shape;
  for (size_t i = 0, axis = 1; i < w->sizes.rank; i++, axis++) {
    spread.offsets.at[axis] = reach_of(b, w, i);
    spread.strides.at[axis] = index_of(b, w->strides[i]);
    unpadded.sizes.at[axis] = add(b, w->input.at[axis], spread.offsets.at[axis]);
    padded.at[axis] =
        add(b, unpadded.sizes.at[axis], add(b, w->before.at[axis], w->after.at[axis]));
    w->strides[i] = 1;
  }
  return build_slice(b, build_insert_slice(b, x, build_zeros(b, x->dtype, padded), spread),
                     unpadded);
}
