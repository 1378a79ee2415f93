/* Elementwise ops. */
#include "transforms/decompose/decompose.h"

bool decompose_leaky_relu(rewriter *rewrite) {
  const AttrValue *slope = node_attr(rewrite->node, "alpha");
  if (slope->value_case != ATTR_KIND(F)) return false;
  graph_edge x = rewrite_input(rewrite, 0);
  graph_edge zero = rewrite_number(rewrite, 0, rewrite_dtype(rewrite));
  graph_edge alpha = rewrite_number(rewrite, slope->f, rewrite_dtype(rewrite));
  graph_edge is_positive = rewrite_emit(rewrite, "Greater", EDGES(x, zero));
  graph_edge scaled = rewrite_emit(rewrite, "Mul", EDGES(x, alpha));
  rewrite_replace(rewrite, "Select", EDGES(is_positive, x, scaled));
  return true;
}

/* The node gives `op` of x and y, but 0 wherever its input `guard` is 0. Unless `of_y` is NULL,
 * that op is first applied to y. */
static bool apply_unless_zero(rewriter *rewrite, const char *op, const char *of_y, size_t guard) {
  if (!rewrite_is_float(rewrite)) return false;
  graph_edge y = rewrite_input(rewrite, 1);
  if (of_y) y = rewrite_emit(rewrite, of_y, EDGES(y));
  graph_edge value = rewrite_emit(rewrite, op, EDGES(rewrite_input(rewrite, 0), y));
  graph_edge zero = rewrite_number(rewrite, 0, rewrite_dtype(rewrite));
  graph_edge is_zero = rewrite_emit(rewrite, "Equal", EDGES(rewrite_input(rewrite, guard), zero));
  rewrite_replace(rewrite, "SelectV2", EDGES(is_zero, zero, value));
  return true;
}

bool decompose_div_no_nan(rewriter *rewrite) {
  return apply_unless_zero(rewrite, "RealDiv", NULL, 1);
}

bool decompose_mul_no_nan(rewriter *rewrite) {
  return apply_unless_zero(rewrite, "Mul", NULL, 1);
}

bool decompose_xdivy(rewriter *rewrite) {
  return apply_unless_zero(rewrite, "RealDiv", NULL, 0);
}

bool decompose_xlogy(rewriter *rewrite) {
  return apply_unless_zero(rewrite, "Mul", "Log", 0);
}

bool decompose_xlog1py(rewriter *rewrite) {
  return apply_unless_zero(rewrite, "Mul", "Log1p", 0);
}

bool decompose_truncate_div(rewriter *rewrite) {
  if (!rewrite_is_float(rewrite)) return false;
  graph_edge quotient =
      rewrite_emit(rewrite, "RealDiv", EDGES(rewrite_input(rewrite, 0), rewrite_input(rewrite, 1)));
  graph_edge zero = rewrite_number(rewrite, 0, rewrite_dtype(rewrite));
  graph_edge is_negative = rewrite_emit(rewrite, "Less", EDGES(quotient, zero));
  graph_edge above = rewrite_emit(rewrite, "Ceil", EDGES(quotient));
  graph_edge below = rewrite_emit(rewrite, "Floor", EDGES(quotient));
  rewrite_replace(rewrite, "Select", EDGES(is_negative, above, below));
  return true;
}
