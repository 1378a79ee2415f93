/* The ops that gradients are made of, as in saliency maps and force fields. */
#include "transforms/decompose/builders.h"

/* These take the gradient of a function's result, and then its argument or, for Elu and Selu, that
 * result. */
static bool scale_gradient(rewriter *rewrite, graph_edge slope) {
  return REPLACE(rewrite, "Mul", rewrite_input(rewrite, 0),
                 rewrite_cast(rewrite, slope, rewrite_dtype(rewrite)));
}

bool decompose_relu_grad(rewriter *rewrite) {
  return scale_gradient(rewrite, rewrite_is_positive(rewrite, rewrite_input(rewrite, 1)));
}

bool decompose_relu6_grad(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 1), is_positive = rewrite_is_positive(rewrite, x);
  graph_edge is_below = EMIT(rewrite, "Less", x, rewrite_scalar(rewrite, 6));
  return scale_gradient(rewrite, EMIT(rewrite, "LogicalAnd", is_positive, is_below));
}

bool decompose_leaky_relu_grad(rewriter *rewrite) {
  graph_edge is_positive = rewrite_is_positive(rewrite, rewrite_input(rewrite, 1));
  return scale_gradient(rewrite, EMIT(rewrite, "SelectV2", is_positive, rewrite_scalar(rewrite, 1),
                                      rewrite_float_attr(rewrite, "alpha")));
}

static bool exponential_gradient(rewriter *rewrite, double scale, double limit) {
  graph_edge y = rewrite_input(rewrite, 1);
  graph_edge is_negative = EMIT(rewrite, "Less", y, rewrite_scalar(rewrite, 0));
  graph_edge below = EMIT(rewrite, "Add", y, rewrite_scalar(rewrite, limit));
  return scale_gradient(
      rewrite, EMIT(rewrite, "SelectV2", is_negative, below, rewrite_scalar(rewrite, scale)));
}

bool decompose_elu_grad(rewriter *rewrite) {
  return exponential_gradient(rewrite, 1, 1);
}

bool decompose_selu_grad(rewriter *rewrite) {
  return exponential_gradient(rewrite, SELU_SCALE, SELU_LIMIT);
}

bool decompose_softplus_grad(rewriter *rewrite) {
  return scale_gradient(rewrite, EMIT(rewrite, "Sigmoid", rewrite_input(rewrite, 1)));
}

bool decompose_softsign_grad(rewriter *rewrite) {
  graph_edge size = EMIT(rewrite, "Abs", rewrite_input(rewrite, 1));
  return REPLACE(rewrite, "RealDiv", rewrite_input(rewrite, 0),
                 EMIT(rewrite, "Square", EMIT(rewrite, "Add", size, rewrite_scalar(rewrite, 1))));
}

/* The gradients below take the function's result, and then the gradient of that. The kernels of the
 * first two take no conjugate. */
static bool times_gradient(rewriter *rewrite, graph_edge slope) {
  return REPLACE(rewrite, "Mul", rewrite_input(rewrite, 1), slope);
}

bool decompose_sigmoid_grad(rewriter *rewrite) {
  graph_edge y = rewrite_input(rewrite, 0);
  return times_gradient(
      rewrite, EMIT(rewrite, "Mul", y, EMIT(rewrite, "Sub", rewrite_scalar(rewrite, 1), y)));
}

bool decompose_tanh_grad(rewriter *rewrite) {
  graph_edge y = rewrite_input(rewrite, 0);
  return times_gradient(
      rewrite, EMIT(rewrite, "Sub", rewrite_scalar(rewrite, 1), EMIT(rewrite, "Mul", y, y)));
}

bool decompose_reciprocal_grad(rewriter *rewrite) {
  graph_edge y = rewrite_conjugate(rewrite, rewrite_input(rewrite, 0));
  return times_gradient(rewrite, EMIT(rewrite, "Neg", EMIT(rewrite, "Mul", y, y)));
}

bool decompose_sqrt_grad(rewriter *rewrite) {
  graph_edge y = rewrite_conjugate(rewrite, rewrite_input(rewrite, 0));
  return times_gradient(rewrite, EMIT(rewrite, "RealDiv", rewrite_scalar(rewrite, 0.5), y));
}

bool decompose_rsqrt_grad(rewriter *rewrite) {
  graph_edge y = rewrite_conjugate(rewrite, rewrite_input(rewrite, 0));
  graph_edge cube = EMIT(rewrite, "Mul", EMIT(rewrite, "Mul", y, y), y);
  return times_gradient(rewrite, EMIT(rewrite, "Mul", cube, rewrite_scalar(rewrite, -0.5)));
}

/* For each of two shapes, the axes of their broadcast in which it has size 1 or none. Two that are
 * the same give no axes. */
bool decompose_broadcast_gradient_args(rewriter *rewrite) {
  const graph_edge *shapes = rewrite->node->inputs.items;
  graph_edge ones = EMIT(rewrite, "OnesLike", EMIT(rewrite, "BroadcastArgs", shapes[0], shapes[1]));
  graph_edge padded[2], ranks[2], axes[2];
  for (size_t i = 0; i < 2; i++) {
    padded[i] = EMIT(rewrite, "BroadcastArgs", shapes[i], ones);
    ranks[i] = EMIT(rewrite, "Size", shapes[i]);
  }
  graph_edge sizes_differ = EMIT(rewrite, "Any", EMIT(rewrite, "NotEqual", padded[0], padded[1]),
                                 rewrite_int(rewrite, 0));
  graph_edge differ =
      EMIT(rewrite, "LogicalOr", sizes_differ, EMIT(rewrite, "NotEqual", ranks[0], ranks[1]));
  for (size_t i = 0; i < 2; i++) {
    graph_edge is_spread =
        EMIT(rewrite, "LogicalAnd", EMIT(rewrite, "Equal", padded[i], ones), differ);
    axes[i] = rewrite_cast(rewrite, rewrite_where(rewrite, is_spread), rewrite_dtype(rewrite));
  }
  rewrite_forward(rewrite, (edge_list){axes, 2});
  return true;
}

/* Where each input of a concatenation starts in the result, from the axis and their shapes. */
bool decompose_concat_offset(rewriter *rewrite) {
  size_t count = rewrite->node->output_count;
  const graph_edge *shapes = rewrite->node->inputs.items + 1;
  graph_edge *offsets = ARENA_ARRAY(rewrite->scratch, graph_edge, count);
  if (!rewrite_require(rewrite, offsets != NULL) || !offsets || !count) return false;
  graph_edge rank = EMIT(rewrite, "Size", shapes[0]);
  graph_edge axis = EMIT(rewrite, "FloorMod", rewrite_input(rewrite, 0), rank);
  graph_edge is_axis = EMIT(rewrite, "Equal", rewrite_range(rewrite, rank), axis);
  offsets[0] = EMIT(rewrite, "ZerosLike", shapes[0]);
  for (size_t i = 1; i < count; i++)
    offsets[i] = EMIT(rewrite, "Add", offsets[i - 1],
                      EMIT(rewrite, "Select", is_axis, shapes[i - 1], offsets[0]));
  rewrite_forward(rewrite, (edge_list){offsets, count});
  return true;
}
