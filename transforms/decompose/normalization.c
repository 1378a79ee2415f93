/* Biases, means, and the normalizations that are built on them. */
#include "transforms/decompose/builders.h"

/* The type in which TensorFlow sums the node's values. */
static DataType wide_type(const rewriter *rewrite) {
  const dtype_info *type = dtype_describe(rewrite_dtype(rewrite));
  if (type && type->family == DTYPE_SIGNED) return DT(INT64);
  if (type && type->family == DTYPE_UNSIGNED) return DT(UINT64);
  return type && type->size < sizeof(float) ? DT(FLOAT) : rewrite_dtype(rewrite);
}

static graph_edge wide_input(rewriter *rewrite, size_t index) {
  return rewrite_cast(rewrite, rewrite_input(rewrite, index), wide_type(rewrite));
}

static graph_edge narrowed(rewriter *rewrite, graph_edge value) {
  return rewrite_cast(rewrite, value, rewrite_dtype(rewrite));
}

/* How many elements a reduction combines. */
static graph_edge count_along(rewriter *rewrite, graph_edge x, graph_edge axes, DataType dtype) {
  axes = rewrite_cast(rewrite, rewrite_flatten(rewrite, axes), DT(INT32));
  axes = EMIT(rewrite, "FloorMod", axes, EMIT(rewrite, "Rank", x));
  graph_edge sizes =
      rewrite_cast(rewrite, EMIT(rewrite, "Gather", EMIT(rewrite, "Shape", x), axes), DT(INT64));
  graph_edge count = rewrite_product(rewrite, sizes);
  if (dtype == DT(INT64) || dtype == DT(UINT64)) /* The mean of no integers is 0. */
    count =
        EMIT(rewrite, "Maximum", count, rewrite_cast(rewrite, rewrite_int(rewrite, 1), DT(INT64)));
  return rewrite_cast(rewrite, count, dtype);
}

bool decompose_mean(rewriter *rewrite) {
  graph_edge x = wide_input(rewrite, 0), axes = rewrite_input(rewrite, 1);
  graph_edge sum = rewrite_emit_with(rewrite, "Sum", "keep_dims",
                                     node_attr(rewrite->node, "keep_dims"), EDGES(x, axes));
  graph_edge mean = EMIT(rewrite, "Div", sum, count_along(rewrite, x, axes, wide_type(rewrite)));
  return REPLACE(rewrite, "Identity", narrowed(rewrite, mean));
}

bool decompose_l2_loss(rewriter *rewrite) {
  graph_edge x = rewrite_flatten(rewrite, rewrite_input(rewrite, 0));
  graph_edge sum = EMIT(rewrite, "Sum", EMIT(rewrite, "Square", x), rewrite_int(rewrite, 0));
  return REPLACE(rewrite, "Mul", sum, rewrite_scalar(rewrite, 0.5));
}

/* The logits less their greatest, so that exp cannot overflow. */
static graph_edge shifted_logits(rewriter *rewrite, graph_edge last_axis) {
  graph_edge x = wide_input(rewrite, 0);
  return EMIT(rewrite, "Sub", x, rewrite_reduce_keeping(rewrite, "Max", x, last_axis));
}

bool decompose_softmax(rewriter *rewrite) {
  graph_edge last = rewrite_int(rewrite, -1),
             powers = EMIT(rewrite, "Exp", shifted_logits(rewrite, last));
  graph_edge shares =
      EMIT(rewrite, "RealDiv", powers, rewrite_reduce_keeping(rewrite, "Sum", powers, last));
  return REPLACE(rewrite, "Identity", narrowed(rewrite, shares));
}

bool decompose_log_softmax(rewriter *rewrite) {
  graph_edge last = rewrite_int(rewrite, -1), x = shifted_logits(rewrite, last);
  graph_edge total = rewrite_reduce_keeping(rewrite, "Sum", EMIT(rewrite, "Exp", x), last);
  return REPLACE(rewrite, "Identity",
                 narrowed(rewrite, EMIT(rewrite, "Sub", x, EMIT(rewrite, "Log", total))));
}

static bool forward_loss(rewriter *rewrite, graph_edge logarithms, graph_edge likelihood,
                         graph_edge labels) {
  rewrite_forward(rewrite, EDGES(EMIT(rewrite, "Neg", likelihood),
                                 EMIT(rewrite, "Sub", EMIT(rewrite, "Exp", logarithms), labels)));
  return true;
}

bool decompose_cross_entropy(rewriter *rewrite) {
  graph_edge labels = rewrite_input(rewrite, 1),
             logarithms = EMIT(rewrite, "LogSoftmax", rewrite_input(rewrite, 0));
  graph_edge likelihood =
      EMIT(rewrite, "Sum", EMIT(rewrite, "Mul", labels, logarithms), rewrite_int(rewrite, 1));
  return forward_loss(rewrite, logarithms, likelihood, labels);
}

bool decompose_sparse_cross_entropy(rewriter *rewrite) {
  graph_edge labels = rewrite_input(rewrite, 1),
             logarithms = EMIT(rewrite, "LogSoftmax", rewrite_input(rewrite, 0));
  graph_edge likelihood =
      rewrite_emit_with(rewrite, "GatherV2", "batch_dims", attr_int(rewrite->graph->memory, 1),
                        EDGES(logarithms, labels, rewrite_int(rewrite, 1)));
  graph_edge classes = rewrite_item(rewrite, EMIT(rewrite, "Shape", logarithms), 1);
  return forward_loss(rewrite, logarithms, likelihood,
                      EMIT(rewrite, "OneHot", labels, classes, rewrite_scalar(rewrite, 1),
                           rewrite_scalar(rewrite, 0)));
}

/* Shapes a vector with a value for each channel so that it broadcasts against input 0. */
static graph_edge per_channel(rewriter *rewrite, graph_edge vector) {
  if (!rewrite_has_channels_first(rewrite)) return vector;
  return rewrite_along_axis(rewrite, vector, rewrite_input(rewrite, 0), 1);
}

/* All axes of input 0 but that of the channels. */
static graph_edge other_axes(rewriter *rewrite) {
  graph_edge all = rewrite_range(rewrite, EMIT(rewrite, "Rank", rewrite_input(rewrite, 0)));
  if (!rewrite_has_channels_first(rewrite)) return rewrite_slice(rewrite, all, 0, -1);
  return rewrite_concat(rewrite, 0,
                        EDGES(INTS(rewrite, 0), rewrite_slice(rewrite, all, 2, INT32_MAX)));
}

bool decompose_bias_add(rewriter *rewrite) {
  return REPLACE(rewrite, "Add", rewrite_input(rewrite, 0),
                 per_channel(rewrite, rewrite_input(rewrite, 1)));
}

bool decompose_bias_add_grad(rewriter *rewrite) {
  return REPLACE(rewrite, "Sum", rewrite_input(rewrite, 0), other_axes(rewrite));
}

static graph_edge moving_average(rewriter *rewrite, graph_edge old, graph_edge new,
                                 DataType dtype) {
  float share = attr_as_float(node_attr(rewrite->node, "exponential_avg_factor"), 1);
  if (share == 1) return new;
  return EMIT(rewrite, "Add", EMIT(rewrite, "Mul", old, rewrite_number(rewrite, 1 - share, dtype)),
              EMIT(rewrite, "Mul", new, rewrite_number(rewrite, share, dtype)));
}

/* The outputs are the result, the running mean and variance, those that were used, and in V3 a
 * scalar without a meaning on a CPU. */
bool decompose_batch_norm(rewriter *rewrite) {
  enum { X, SCALE, OFFSET, MEAN, VARIANCE };
  DataType dtype = dtype_base(edge_type(rewrite_input(rewrite, SCALE)).dtype);
  graph_edge x = rewrite_cast(rewrite, rewrite_input(rewrite, X), dtype);
  graph_edge mean = rewrite_input(rewrite, MEAN), variance = rewrite_input(rewrite, VARIANCE);
  graph_edge outputs[6] = {x, mean, variance};
  bool is_training = attr_as_bool(node_attr(rewrite->node, "is_training"), true);
  graph_edge axes = is_training ? other_axes(rewrite) : x;
  if (is_training) mean = EMIT(rewrite, "Mean", x, axes);
  graph_edge centered = EMIT(rewrite, "Sub", x, per_channel(rewrite, mean));
  if (is_training) {
    variance = EMIT(rewrite, "Mean", EMIT(rewrite, "Square", centered), axes);
    graph_edge count = count_along(rewrite, x, axes, dtype),
               one = rewrite_number(rewrite, 1, dtype);
    graph_edge freedom = EMIT(rewrite, "Maximum", EMIT(rewrite, "Sub", count, one), one);
    outputs[1] = moving_average(rewrite, outputs[1], mean, dtype);
    outputs[2] = moving_average(
        rewrite, outputs[2],
        EMIT(rewrite, "Mul", variance, EMIT(rewrite, "RealDiv", count, freedom)), dtype);
  }
  graph_edge epsilon =
      rewrite_number(rewrite, attr_as_float(node_attr(rewrite->node, "epsilon"), 0), dtype);
  graph_edge factor =
      EMIT(rewrite, "Mul", EMIT(rewrite, "Rsqrt", EMIT(rewrite, "Add", variance, epsilon)),
           rewrite_input(rewrite, SCALE));
  graph_edge scaled = EMIT(rewrite, "Mul", centered, per_channel(rewrite, factor));
  outputs[0] = narrowed(
      rewrite, EMIT(rewrite, "Add", scaled, per_channel(rewrite, rewrite_input(rewrite, OFFSET))));
  outputs[3] = mean;
  outputs[4] = variance;
  outputs[5] = epsilon;
  rewrite_forward(rewrite, (edge_list){outputs, rewrite->node->output_count});
  return true;
}

/* The sums over neighbouring channels are a convolution with ones. */
bool decompose_local_response(rewriter *rewrite) {
  arena *memory = rewrite->graph->memory;
  int64_t radius = attr_as_int(node_attr(rewrite->node, "depth_radius"), -1);
  if (radius < 0 || radius >= INT32_MAX / 2) return false;
  graph_edge x = rewrite_input(rewrite, 0), sizes = EMIT(rewrite, "Shape", x),
             one = rewrite_int(rewrite, 1);
  graph_edge pixels = rewrite_product(rewrite, rewrite_slice(rewrite, sizes, 0, 3));
  graph_edge rows = EMIT(rewrite, "Reshape", EMIT(rewrite, "Square", x),
                         EMIT(rewrite, "Pack", pixels, one, rewrite_item(rewrite, sizes, 3), one));
  graph_edge ones =
      EMIT(rewrite, "Fill", INTS(rewrite, 1, 2 * radius + 1, 1, 1), rewrite_scalar(rewrite, 1));
  graph_edge sums = rewrite_emit_with(rewrite, "Conv2D", "padding",
                                      attr_string(memory, span_of("SAME")), EDGES(rows, ones));
  static const int64_t strides[] = {1, 1, 1, 1};
  rewrite_set_on(rewrite, sums, "strides", attr_int_list(memory, strides, COUNT_OF(strides)));
  graph_edge scaled = EMIT(rewrite, "Mul", EMIT(rewrite, "Reshape", sums, sizes),
                           rewrite_float_attr(rewrite, "alpha"));
  graph_edge base = EMIT(rewrite, "Add", scaled, rewrite_float_attr(rewrite, "bias"));
  return REPLACE(rewrite, "RealDiv", x,
                 EMIT(rewrite, "Pow", base, rewrite_float_attr(rewrite, "beta")));
}

/* In the order of the old kernel's own steps, so that the rounding is the same. */
bool decompose_global_batch_norm(rewriter *rewrite) {
  enum { X, MEAN, VARIANCE, BETA, GAMMA };
  const AttrValue *has_gamma = node_attr(rewrite->node, "scale_after_normalization");
  if (!has_gamma || !node_attr(rewrite->node, "variance_epsilon")) return false;
  const graph_edge *in = rewrite->node->inputs.items;
  graph_edge epsilon = rewrite_float_attr(rewrite, "variance_epsilon");
  graph_edge scale = EMIT(rewrite, "Rsqrt", EMIT(rewrite, "Add", in[VARIANCE], epsilon));
  if (attr_as_bool(has_gamma, false)) scale = EMIT(rewrite, "Mul", scale, in[GAMMA]);
  graph_edge centered = EMIT(rewrite, "Sub", in[X], in[MEAN]);
  return REPLACE(rewrite, "Add", EMIT(rewrite, "Mul", centered, scale), in[BETA]);
}

bool decompose_adjust_contrast(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0),
             mean = rewrite_reduce_keeping(rewrite, "Mean", x, INTS(rewrite, -3, -2));
  graph_edge factor = narrowed(rewrite, rewrite_input(rewrite, 1));
  return REPLACE(rewrite, "Add", EMIT(rewrite, "Mul", EMIT(rewrite, "Sub", x, mean), factor), mean);
}

/* Integers are summed in their own type, and the root is truncated. */
bool decompose_euclidean_norm(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0);
  DataType dtype = rewrite_dtype(rewrite);
  dtype_family family = dtype_describe(dtype)->family;
  graph_edge squares = EMIT(rewrite, "Mul", x, rewrite_conjugate(rewrite, x));
  graph_edge sum =
      rewrite_emit_with(rewrite, "Sum", "keep_dims", node_attr(rewrite->node, "keep_dims"),
                        EDGES(squares, rewrite_input(rewrite, 1)));
  if (family != DTYPE_FLOAT && family != DTYPE_COMPLEX)
    sum = rewrite_cast(rewrite, sum, DT(DOUBLE));
  rewrite_forward(rewrite, EDGES(rewrite_cast(rewrite, EMIT(rewrite, "Sqrt", sum), dtype)));
  return true;
}
