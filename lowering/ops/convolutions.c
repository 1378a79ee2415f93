/* Convolutions and their transposes. A filter is [spatial..., in, out], or for a depthwise op
 * [spatial..., in, multiplier]. */
#include "lowering/ops/window.h"

enum { DENSE, DEPTHWISE };

static scalar channels_of(dims extents) {
  return extents.at[extents.rank - 1];
}

static dims with_channels(dims extents, scalar channels) {
  return dims_with(extents, extents.rank - 1, channels);
}

static tensor *split_channels(builder *b, tensor *x, scalar groups) {
  return build_reshape(
      b, x,
      dims_append(b, with_channels(x->shape, groups), divide(b, channels_of(x->shape), groups)));
}

static tensor *convolve_depthwise(builder *b, const window *w, tensor *x, tensor *filter,
                                  dims extents) {
  bool multiplies = !is_known(channels_of(filter->shape), 1);
  tensor *output = build_zeros(
      b, accumulator_type(x->dtype),
      multiplies ? dims_join(b, dims_range(extents, 0, 3), dims_from(filter->shape, 2)) : extents);
  if (!multiplies) filter = build_reshape(b, filter, dims_range(filter->shape, 0, 3));
  const char *name =
      multiplies ? "linalg.depthwise_conv_2d_nhwc_hwcm" : "linalg.depthwise_conv_2d_nhwc_hwc";
  return build_windowed(b, name, w, x, filter, output);
}

/* linalg has no named op for groups in three dimensions. */
static tensor *convolve_groups_3d(builder *b, const window *w, tensor *x, tensor *filter,
                                  tensor *output) {
  loop each = loop_reduce_inner(b, output->splat, output->shape, dims_range(filter->shape, 0, 4));
  while (loop_next(&each)) {
    dims offset = dims_from(each.position, 6), at = dims_range(each.position, 0, 6);
    scalar value = read_element(b, x, with_channels(window_source(b, w, at, offset), offset.at[3]));
    scalar weight = read_element(b, filter, dims_join(b, offset, dims_from(at, 4)));
    each.value = add(b, each.value,
                     multiply(b, convert(b, value, each.dtype), convert(b, weight, each.dtype)));
  }
  return each.result;
}

/* `x` is padded. The result still has to be given `extents` and the type of `x`. */
static tensor *convolve_dense(builder *b, const window *w, tensor *x, tensor *filter, scalar groups,
                              dims extents) {
  bool is_3d = w->sizes.rank == 3;
  tensor *output = build_zeros(b, accumulator_type(x->dtype), extents);
  if (is_known(groups, 1))
    return build_windowed(b, is_3d ? "linalg.conv_3d_ndhwc_dhwcf" : "linalg.conv_2d_nhwc_hwcf", w,
                          x, filter, output);
  if (!is_3d && is_known(filter->shape.at[2], 1)) {
    dims split =
        DIMS(w->sizes.at[0], w->sizes.at[1], groups, divide(b, channels_of(extents), groups));
    return convolve_depthwise(b, w, x, build_reshape(b, filter, split), extents);
  }
  x = split_channels(b, x, groups);
  filter = split_channels(b, filter, groups);
  output = split_channels(b, output, groups);
  if (is_3d) return convolve_groups_3d(b, w, x, filter, output);
  filter = build_transpose(b, filter, (int64_t[]){3, 4, 0, 1, 2});
  return build_windowed(b, "linalg.conv_2d_nhwgc_gfhwc", w, x, filter, output);
}

/* Reads the window, with the channels that the convolution gives, and the number of groups. Where
 * the input's channels are unknown, a dense convolution is taken to have one group. */
static bool read_convolution(builder *b, const operation *op, dims input, dims filter, window *w,
                             scalar *groups) {
  size_t spatial = filter.rank - 2;
  scalar channels = channels_of(input), taken = filter.at[spatial], given = channels_of(filter);
  if (input.rank != filter.rank) refuse(b, "its input and its filter differ in rank");
  if (b->refusal || !read_window(b, op, input, dims_range(filter, 0, spatial), w)) return false;
  if (op->rule->variant == DEPTHWISE) {
    *groups = same_size(b, channels, taken);
    given = multiply(b, taken, given);
  } else {
    *groups = channels->is_constant && taken->is_constant && taken->integer
                  ? divide(b, channels, taken)
                  : index_of(b, 1);
    require(b,
            both(b, equal(b, multiply(b, *groups, taken), channels),
                 equals(b, modulo(b, given, *groups), 0)),
            "the filter does not fit the channels");
  }
  w->output = with_channels(w->output, given);
  return !b->refusal;
}

static tensor *finish(builder *b, const operation *op, tensor *sums, dims extents) {
  return from_channels_last(b, op,
                            build_reshape(b, build_convert(b, sums, output_dtype(op, 0)), extents));
}

static tensor *lower_convolution(builder *b, const operation *op) {
  tensor *x = to_channels_last(b, op, op->in[0]), *filter = op->in[1];
  window w;
  scalar groups;
  if (!read_convolution(b, op, x->shape, filter->shape, &w, &groups)) return NULL;
  x = window_pad(b, &w, x, scalar_number(b, x->dtype, 0));
  return finish(b, op,
                op->rule->variant == DEPTHWISE ? convolve_depthwise(b, &w, x, filter, w.output)
                                               : convolve_dense(b, &w, x, filter, groups, w.output),
                w.output);
}

/* The filter of the convolution that is the transpose: mirrored, with in and out swapped within
 * each group. */
static tensor *transpose_filter(builder *b, const operation *op, const window *w, tensor *filter,
                                scalar groups) {
  size_t spatial = w->sizes.rank;
  bool is_depthwise = op->rule->variant == DEPTHWISE;
  scalar taken = is_depthwise ? index_of(b, 1) : filter->shape.at[spatial];
  scalar given =
      is_depthwise ? channels_of(filter->shape) : divide(b, channels_of(filter->shape), groups);
  loop each =
      loop_over(b, filter->dtype, dims_join(b, w->sizes, DIMS(given, multiply(b, groups, taken))));
  while (loop_next(&each)) {
    dims source = each.position;
    scalar out = source.at[spatial], in = source.at[spatial + 1];
    for (size_t i = 0; i < spatial; i++)
      source.at[i] = subtract(b, plus(b, w->sizes.at[i], -1), source.at[i]);
    bool has_groups = !is_depthwise && !is_known(groups, 1);
    source.at[spatial] = has_groups ? modulo(b, in, taken) : in;
    source.at[spatial + 1] =
        has_groups ? add(b, multiply(b, divide(b, in, taken), given), out) : out;
    each.value = read_element(b, filter, source);
  }
  return each.result;
}

static tensor *lower_input_gradient(builder *b, const operation *op) {
  tensor *filter = op->in[1], *x = to_channels_last(b, op, op->in[2]);
  dims extents;
  window w;
  scalar groups;
  if (!read_shape(b, op->in[0], &extents)) return NULL;
  extents = extents.rank == 2
                ? DIMS(x->shape.at[0], extents.at[0], extents.at[1], filter->shape.at[2])
                : dims_channels_last(op, extents);
  if (extents.rank != x->shape.rank)
    return refuse(b, "its input_sizes must have %zu entries", x->shape.rank);
  if (!read_convolution(b, op, extents, filter->shape, &w, &groups)) return NULL;
  x = window_spread(b, &w, tensor_assume(b, x, w.output));
  filter = transpose_filter(b, op, &w, filter, groups);
  return b->refusal ? NULL
                    : finish(b, op, convolve_dense(b, &w, x, filter, groups, extents), extents);
}

static tensor *lower_filter_gradient(builder *b, const operation *op) {
  tensor *x = to_channels_last(b, op, op->in[0]), *gradient = to_channels_last(b, op, op->in[2]);
  size_t spatial = x->shape.rank - 2;
  dims extents;
  window w;
  scalar groups, zero = scalar_number(b, accumulator_type(x->dtype), 0);
  if (!read_shape(b, op->in[1], &extents)) return NULL;
  if (extents.rank != x->shape.rank)
    return refuse(b, "its filter_sizes must have %zu entries", x->shape.rank);
  if (!read_convolution(b, op, x->shape, extents, &w, &groups)) return NULL;
  gradient = tensor_assume(b, gradient, w.output);
  x = window_pad(b, &w, x, scalar_number(b, x->dtype, 0));
  loop each = loop_reduce_inner(b, zero, extents, dims_range(w.output, 0, spatial + 1));
  while (loop_next(&each)) {
    dims at = dims_from(each.position, extents.rank);
    scalar in = each.position.at[spatial], out = each.position.at[spatial + 1];
    if (op->rule->variant == DEPTHWISE)
      out = add(b, multiply(b, in, channels_of(extents)), out);
    else if (!is_known(groups, 1))
      in = add(
          b,
          multiply(b, divide(b, out, divide(b, channels_of(extents), groups)), extents.at[spatial]),
          in);
    scalar value = read_element(b, x, dims_append(b, window_source(b, &w, at, each.position), in));
    scalar weight = read_element(b, gradient, dims_append(b, at, out));
    each.value = add(b, each.value,
                     multiply(b, convert(b, value, each.dtype), convert(b, weight, each.dtype)));
  }
  return build_convert(b, each.result, x->dtype);
}

const lowering_rule convolution_rules[] = {
    RULE("Conv2D", lower_convolution, "4"),
    RULE("Conv2DBackpropFilter", lower_filter_gradient, "414"),
    RULE("Conv2DBackpropInput", lower_input_gradient, "14"),
    RULE("Conv3D", lower_convolution, "5"),
    RULE("Conv3DBackpropFilterV2", lower_filter_gradient, "515"),
    RULE("Conv3DBackpropInputV2", lower_input_gradient, "15"),
    VARIANT("DepthwiseConv2dNative", lower_convolution, "4", DEPTHWISE),
    VARIANT("DepthwiseConv2dNativeBackpropFilter", lower_filter_gradient, "414", DEPTHWISE),
    VARIANT("DepthwiseConv2dNativeBackpropInput", lower_input_gradient, "14", DEPTHWISE),
    {0},
};
