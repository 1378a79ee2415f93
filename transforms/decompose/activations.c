/* Activation functions. */
#include "transforms/decompose/builders.h"

bool decompose_relu(rewriter *rewrite) {
  return REPLACE(rewrite, "Maximum", rewrite_input(rewrite, 0), rewrite_scalar(rewrite, 0));
}

bool decompose_relu6(rewriter *rewrite) {
  return REPLACE(rewrite, "Minimum", EMIT(rewrite, "Relu", rewrite_input(rewrite, 0)),
                 rewrite_scalar(rewrite, 6));
}

bool decompose_leaky_relu(rewriter *rewrite) {
  const AttrValue *slope = node_attr(rewrite->node, "alpha");
  if (slope->value_case != ATTR_KIND(F)) return false;
  graph_edge x = rewrite_input(rewrite, 0);
  return REPLACE(rewrite, "Select", rewrite_is_positive(rewrite, x), x,
                 EMIT(rewrite, "Mul", x, rewrite_scalar(rewrite, slope->f)));
}

bool decompose_elu(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0);
  return REPLACE(rewrite, "Select", rewrite_is_positive(rewrite, x), x, EMIT(rewrite, "Expm1", x));
}

bool decompose_selu(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0);
  graph_edge above = EMIT(rewrite, "Mul", x, rewrite_scalar(rewrite, SELU_SCALE));
  graph_edge below =
      EMIT(rewrite, "Mul", EMIT(rewrite, "Expm1", x), rewrite_scalar(rewrite, SELU_LIMIT));
  return REPLACE(rewrite, "Select", rewrite_is_positive(rewrite, x), above, below);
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
