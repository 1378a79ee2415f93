/* Pooling, and the other ops that slide a window over each channel. */
#include "lowering/ops/window.h"

static bool read_pooling(builder *b, const operation *op, const char *key, dims input, window *w) {
  int64_t sizes[MAX_SPATIAL_RANK];
  dims spatial = NO_DIMS;
  if (!read_spatial(b, op, key, input.rank - 2, sizes)) return false;
  for (size_t i = 0; i + 2 < input.rank; i++) spatial.at[spatial.rank++] = index_of(b, sizes[i]);
  return read_window(b, op, input, spatial, w);
}

static tensor *pool_maximum(builder *b, const window *w, tensor *x) {
  scalar least = scalar_extreme(b, x->dtype, false);
  const char *name = w->sizes.rank == 3                      ? "linalg.pooling_ndhwc_max"
                     : family_of(x->dtype) == DTYPE_UNSIGNED ? "linalg.pooling_nhwc_max_unsigned"
                                                             : "linalg.pooling_nhwc_max";
  x = window_pad(b, w, x, least);
  tensor *kernel = build_empty(b, x->dtype, w->sizes);
  return build_windowed(b, name, w, x, kernel, build_splat(b, least, w->output));
}

static tensor *lower_max_pool(builder *b, const operation *op) {
  tensor *x = to_channels_last(b, op, op->in[0]);
  window w;
  return read_pooling(b, op, "ksize", x->shape, &w)
             ? from_channels_last(b, op, pool_maximum(b, &w, x))
             : NULL;
}

/* Moves a position in the padded input to the input, and tells whether it is inside. */
static scalar remove_padding(builder *b, const window *w, dims *position) {
  scalar is_inside = scalar_integer(b, DT(BOOL), 1);
  for (size_t axis = 1; axis <= w->sizes.rank; axis++) {
    position->at[axis] = subtract(b, position->at[axis], w->before.at[axis]);
    is_inside = both(b, is_inside, is_within(b, position->at[axis], w->input.at[axis]));
  }
  return is_inside;
}

/* For each window, where in the flattened input its first greatest element is. */
static tensor *find_maxima(builder *b, const window *w, tensor *x, tensor *maxima,
                           bool counts_batch) {
  tensor *padded = window_pad(b, w, x, scalar_extreme(b, x->dtype, false));
  loop each = loop_reduce_inner(b, dims_product(b, x->shape), w->output, w->sizes);
  while (loop_next(&each)) {
    dims at = dims_range(each.position, 0, w->output.rank);
    dims source = window_source(b, w, at, dims_from(each.position, at.rank));
    scalar value = read_element(b, padded, source);
    scalar is_greatest =
        either(b, equal(b, value, read_element(b, maxima, at)), not_equal(b, value, value));
    is_greatest = both(b, is_greatest, remove_padding(b, w, &source));
    scalar flat = counts_batch ? source.at[0] : index_of(b, 0);
    for (size_t i = 1; i < source.rank; i++)
      flat = add(b, multiply(b, flat, x->shape.at[i]), source.at[i]);
    each.value = choose(b, is_greatest, minimum(b, each.value, flat), each.value);
  }
  return each.result;
}

static tensor *lower_max_pool_with_argmax(builder *b, const operation *op) {
  window w;
  if (!read_pooling(b, op, "ksize", op->in[0]->shape, &w)) return NULL;
  tensor *maxima = pool_maximum(b, &w, op->in[0]);
  op->out[1] = build_convert(
      b, find_maxima(b, &w, op->in[0], maxima, bool_attr(op, "include_batch_in_index")),
      output_dtype(op, 1));
  return maxima;
}

static tensor *lower_max_pool_gradient(builder *b, const operation *op) {
  tensor *x = to_channels_last(b, op, op->in[0]);
  window w;
  if (!read_pooling(b, op, "ksize", x->shape, &w)) return NULL;
  tensor *places = find_maxima(b, &w, x, pool_maximum(b, &w, x), true);
  tensor *gradient = to_channels_last(b, op, op->in[2]);
  tensor *sums = build_scatter(b, build_zeros(b, x->dtype, DIMS(dims_product(b, x->shape))), places,
                               gradient, SCALAR_ADD, false);
  return from_channels_last(b, op, build_reshape(b, sums, x->shape));
}

static tensor *pool_sum(builder *b, const window *w, tensor *x, dims extents) {
  tensor *kernel = build_empty(b, x->dtype, w->sizes);
  return build_windowed(b,
                        w->sizes.rank == 3 ? "linalg.pooling_ndhwc_sum" : "linalg.pooling_nhwc_sum",
                        w, x, kernel, build_zeros(b, accumulator_type(x->dtype), extents));
}

/* Divides by how many elements of each window are not padding. */
static tensor *divide_by_count(builder *b, const window *w, tensor *sums, DataType dtype) {
  loop each = loop_over(b, dtype, w->output);
  while (loop_next(&each)) {
    dims counts = w->sizes;
    for (size_t i = 0, axis = 1; i < counts.rank; i++, axis++) {
      if (is_known(w->after.at[axis], 0)) continue;
      scalar start =
          subtract(b, times(b, each.position.at[axis], w->strides[i]), w->before.at[axis]);
      counts.at[i] = subtract(b, minimum(b, add(b, start, counts.at[i]), w->input.at[axis]),
                              maximum(b, start, index_of(b, 0)));
    }
    scalar sum = convert(b, read_element(b, sums, each.position), accumulator_type(dtype));
    each.value = convert(b, divide(b, sum, convert(b, dims_product(b, counts), sum->dtype)), dtype);
  }
  return each.result;
}

static tensor *lower_average_pool(builder *b, const operation *op) {
  tensor *x = to_channels_last(b, op, op->in[0]);
  window w;
  if (!read_pooling(b, op, "ksize", x->shape, &w)) return NULL;
  tensor *sums = pool_sum(b, &w, window_pad(b, &w, x, scalar_number(b, x->dtype, 0)), w.output);
  return from_channels_last(b, op, divide_by_count(b, &w, sums, x->dtype));
}

static tensor *lower_average_pool_gradient(builder *b, const operation *op) {
  tensor *x = to_channels_last(b, op, op->in[1]);
  dims extents;
  window w;
  if (!read_shape(b, op->in[0], &extents)) return NULL;
  if (extents.rank != x->shape.rank)
    return refuse(b, "its shape must have %zu entries", x->shape.rank);
  if (!read_pooling(b, op, "ksize", dims_channels_last(op, extents), &w)) return NULL;
  tensor *shares =
      window_spread(b, &w, divide_by_count(b, &w, tensor_assume(b, x, w.output), x->dtype));
  return from_channels_last(b, op, build_convert(b, pool_sum(b, &w, shares, w.input), x->dtype));
}

static tensor *lower_dilation(builder *b, const operation *op) {
  tensor *x = op->in[0], *filter = op->in[1];
  window w;
  if (!read_window(b, op, x->shape, dims_range(filter->shape, 0, 2), &w)) return NULL;
  filter = tensor_assume(b, filter, dims_with(filter->shape, 2, x->shape.at[3]));
  x = window_pad(b, &w, x, scalar_number(b, x->dtype, 0));
  loop each = loop_reduce_inner(b, scalar_finite_extreme(b, x->dtype, false), w.output, w.sizes);
  while (loop_next(&each)) {
    dims offset = dims_from(each.position, 4);
    dims source = window_source(b, &w, dims_range(each.position, 0, 4), offset);
    scalar value = add(b, read_element(b, x, source),
                       read_element(b, filter, dims_append(b, offset, source.at[3])));
    each.value = choose(b, both(b, remove_padding(b, &w, &source), less(b, each.value, value)),
                        value, each.value);
  }
  return each.result;
}

/* Where the strides of ExtractVolumePatches leave elements over, SAME skips half of those first. */
static dims center_patches(builder *b, const window *w, dims source) {
  for (size_t i = 0, axis = 1; i < w->sizes.rank; i++, axis++) {
    scalar covered =
        add(b, times(b, plus(b, w->output.at[axis], -1), w->strides[i]), w->sizes.at[i]);
    scalar left_over = maximum(b, subtract(b, w->input.at[axis], covered), index_of(b, 0));
    source.at[axis] = add(b, source.at[axis], divide(b, left_over, index_of(b, 2)));
  }
  return source;
}

static tensor *lower_patches(builder *b, const operation *op) {
  tensor *x = op->in[0];
  size_t channels = x->shape.rank - 1;
  window w;
  if (!read_pooling(b, op, "ksizes", x->shape, &w)) return NULL;
  x = window_pad(b, &w, x, scalar_number(b, x->dtype, 0));
  dims patch = dims_append(b, w.sizes, x->shape.at[channels]);
  loop each = loop_over(b, x->dtype, dims_join(b, dims_range(w.output, 0, channels), patch));
  while (loop_next(&each)) {
    dims at = dims_append(b, dims_range(each.position, 0, channels),
                          each.position.at[each.position.rank - 1]);
    at = window_source(b, &w, at, dims_from(each.position, channels));
    if (w.sizes.rank == 3 && attr_is(op, "padding", "SAME")) at = center_patches(b, &w, at);
    each.value = read_element(b, x, at);
  }
  return build_reshape(b, each.result, dims_with(w.output, channels, dims_product(b, patch)));
}

const lowering_rule pooling_rules[] = {
    RULE("AvgPool", lower_average_pool, "4"),
    RULE("AvgPool3D", lower_average_pool, "5"),
    RULE("AvgPool3DGrad", lower_average_pool_gradient, "15"),
    RULE("AvgPoolGrad", lower_average_pool_gradient, "14"),
    RULE("Dilation2D", lower_dilation, "43"),
    RULE("ExtractImagePatches", lower_patches, "4"),
    RULE("ExtractVolumePatches", lower_patches, "5"),
    RULE("MaxPool", lower_max_pool, "4"),
    RULE("MaxPool3D", lower_max_pool, "5"),
    RULE("MaxPoolGrad", lower_max_pool_gradient, "4"),
    RULE("MaxPoolWithArgmax", lower_max_pool_with_argmax, "4"),
    {0},
};
