/* Activation functions and their gradients. */
#include "transforms/decompose/builders.h"

bool decompose_relu(rewriter *rewrite) {
  return REPLACE(rewrite, "Maximum", rewrite_input(rewrite, 0), rewrite_scalar(rewrite, 0));
}

bool decompose_relu6(rewriter *rewrite) {
  return REPLACE(rewrite, "Minimum", EMIT(rewrite, "Relu", rewrite_input(rewrite, 0)),
                 rewrite_scalar(rewrite, 6));
}

static graph_edge is_positive(rewriter *rewrite, graph_edge x) {
  return EMIT(rewrite, "Greater", x, rewrite_scalar(rewrite, 0));
}

bool decompose_leaky_relu(rewriter *rewrite) {
  const AttrValue *slope = node_attr(rewrite->node, "alpha");
  if (slope->value_case != ATTR_KIND(F)) return false;
  graph_edge x = rewrite_input(rewrite, 0);
  return REPLACE(rewrite, "Select", is_positive(rewrite, x), x,
                 EMIT(rewrite, "Mul", x, rewrite_scalar(rewrite, slope->f)));
}

bool decompose_elu(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0);
  return REPLACE(rewrite, "Select", is_positive(rewrite, x), x, EMIT(rewrite, "Expm1", x));
}

bool decompose_selu(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0);
  graph_edge above = EMIT(rewrite, "Mul", x, rewrite_scalar(rewrite, 1.0507009873554805));
  graph_edge below =
      EMIT(rewrite, "Mul", EMIT(rewrite, "Expm1", x), rewrite_scalar(rewrite, 1.7580993408473768));
  return REPLACE(rewrite, "Select", is_positive(rewrite, x), above, below);
}

/* In a form in which exp cannot overflow. */
bool decompose_softplus(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0);
  graph_edge tail = EMIT(rewrite, "Exp", EMIT(rewrite, "Neg", EMIT(rewrite, "Abs", x)));
  return REPLACE(rewrite, "Add", EMIT(rewrite, "Relu", x), EMIT(rewrite, "Log1p", tail));
}

bool decompose_softsign(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0);
  return REPLACE(rewrite, "RealDiv", x,
                 EMIT(rewrite, "Add", EMIT(rewrite, "Abs", x), rewrite_scalar(rewrite, 1)));
}

bool decompose_sigmoid(rewriter *rewrite) {
  graph_edge one = rewrite_scalar(rewrite, 1);
  graph_edge power = EMIT(rewrite, "Exp", EMIT(rewrite, "Neg", rewrite_input(rewrite, 0)));
  return REPLACE(rewrite, "RealDiv", one, EMIT(rewrite, "Add", power, one));
}

bool decompose_relu_grad(rewriter *rewrite) {
  graph_edge passes = is_positive(rewrite, rewrite_input(rewrite, 1));
  return REPLACE(rewrite, "Mul", rewrite_input(rewrite, 0),
                 rewrite_cast(rewrite, passes, rewrite_dtype(rewrite)));
}

/* The gradients below take the function's result, and then the gradient of that. */
static bool times_gradient(rewriter *rewrite, graph_edge slope) {
  const dtype_info *type = dtype_describe(rewrite_dtype(rewrite));
  if (type && type->family == DTYPE_COMPLEX) slope = EMIT(rewrite, "Conj", slope);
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

bool decompose_sqrt_grad(rewriter *rewrite) {
  return times_gradient(
      rewrite, EMIT(rewrite, "RealDiv", rewrite_scalar(rewrite, 0.5), rewrite_input(rewrite, 0)));
}

bool decompose_rsqrt_grad(rewriter *rewrite) {
  graph_edge y = rewrite_input(rewrite, 0),
             cube = EMIT(rewrite, "Mul", EMIT(rewrite, "Mul", y, y), y);
  return times_gradient(rewrite, EMIT(rewrite, "Mul", cube, rewrite_scalar(rewrite, -0.5)));
}
