/* Elementwise ops. */
#include <math.h>

#include "transforms/decompose/builders.h"

/* The node gives `op` of x and y, but 0 wherever its input `guard` is 0. Unless `of_y` is NULL,
 * that op is first applied to y. */
static bool apply_unless_zero(rewriter *rewrite, const char *op, const char *of_y, size_t guard) {
  if (!rewrite_is_float(rewrite)) return false;
  graph_edge y = rewrite_input(rewrite, 1);
  if (of_y) y = rewrite_emit(rewrite, of_y, EDGES(y));
  graph_edge value = rewrite_emit(rewrite, op, EDGES(rewrite_input(rewrite, 0), y));
  graph_edge zero = rewrite_scalar(rewrite, 0);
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
  if (!rewrite_is_float(rewrite))
    return REPLACE(rewrite, "Div", rewrite_input(rewrite, 0), rewrite_input(rewrite, 1));
  graph_edge quotient =
      rewrite_emit(rewrite, "RealDiv", EDGES(rewrite_input(rewrite, 0), rewrite_input(rewrite, 1)));
  graph_edge zero = rewrite_scalar(rewrite, 0);
  graph_edge is_negative = rewrite_emit(rewrite, "Less", EDGES(quotient, zero));
  graph_edge above = rewrite_emit(rewrite, "Ceil", EDGES(quotient));
  graph_edge below = rewrite_emit(rewrite, "Floor", EDGES(quotient));
  rewrite_replace(rewrite, "Select", EDGES(is_negative, above, below));
  return true;
}

bool decompose_square(rewriter *rewrite) {
  return REPLACE(rewrite, "Mul", rewrite_input(rewrite, 0), rewrite_input(rewrite, 0));
}

static graph_edge difference(rewriter *rewrite) {
  return EMIT(rewrite, "Sub", rewrite_input(rewrite, 0), rewrite_input(rewrite, 1));
}

bool decompose_squared_difference(rewriter *rewrite) {
  graph_edge x = difference(rewrite);
  return REPLACE(rewrite, "Mul", rewrite_conjugate(rewrite, x), x);
}

bool decompose_approximate_equal(rewriter *rewrite) {
  if (!rewrite_is_float(rewrite)) return false;
  return REPLACE(rewrite, "Less", EMIT(rewrite, "Abs", difference(rewrite)),
                 rewrite_float_attr(rewrite, "tolerance"));
}

bool decompose_reciprocal(rewriter *rewrite) {
  return REPLACE(rewrite, "Div", rewrite_scalar(rewrite, 1), rewrite_input(rewrite, 0));
}

bool decompose_is_finite(rewriter *rewrite) {
  return REPLACE(rewrite, "Less", EMIT(rewrite, "Abs", rewrite_input(rewrite, 0)),
                 rewrite_scalar(rewrite, INFINITY));
}

bool decompose_clip(rewriter *rewrite) {
  graph_edge capped =
      EMIT(rewrite, "Minimum", rewrite_input(rewrite, 0), rewrite_input(rewrite, 2));
  return REPLACE(rewrite, "Maximum", capped, rewrite_input(rewrite, 1));
}

bool decompose_add_n(rewriter *rewrite) {
  size_t count = rewrite->node->inputs.count;
  if (!count || rewrite_dtype(rewrite) == DT(VARIANT)) return false;
  graph_edge sum = rewrite_input(rewrite, 0);
  for (size_t i = 1; i < count; i++) sum = EMIT(rewrite, "Add", sum, rewrite_input(rewrite, i));
  return REPLACE(rewrite, "Identity", sum);
}

/* A condition that is a vector chooses whole rows. */
bool decompose_select(rewriter *rewrite) {
  graph_edge condition = rewrite_input(rewrite, 0), x = rewrite_input(rewrite, 1);
  shape chooser = edge_type(condition).shape;
  if (!chooser.ranked || (chooser.rank == 1 && edge_type(x).shape.rank != 1)) {
    graph_edge sizes = EMIT(rewrite, "Shape", condition);
    graph_edge rest =
        rewrite_tail(rewrite, EMIT(rewrite, "Shape", x), EMIT(rewrite, "Rank", condition));
    condition = EMIT(rewrite, "Reshape", condition,
                     rewrite_concat(rewrite, 0, EDGES(sizes, EMIT(rewrite, "OnesLike", rest))));
  }
  return REPLACE(rewrite, "SelectV2", condition, x, rewrite_input(rewrite, 2));
}

bool decompose_cross(rewriter *rewrite) {
  graph_edge last = rewrite_int(rewrite, -1),
             turns[2] = {INTS(rewrite, 1, 2, 0), INTS(rewrite, 2, 0, 1)}, terms[2];
  for (size_t i = 0; i < 2; i++)
    terms[i] =
        EMIT(rewrite, "Mul", EMIT(rewrite, "GatherV2", rewrite_input(rewrite, 0), turns[i], last),
             EMIT(rewrite, "GatherV2", rewrite_input(rewrite, 1), turns[!i], last));
  return REPLACE(rewrite, "Sub", terms[0], terms[1]);
}
