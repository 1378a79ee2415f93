/* Elementwise ops, where old kernels go wrong on infinity, NaN or very large numbers. */
#include <math.h>

#include "transforms/decompose/builders.h"
#include "versions/rewrite_steps.h"

static graph_edge compare(rewriter *rewrite, const char *op, graph_edge value, float limit) {
  return EMIT(rewrite, op, value, rewrite_number(rewrite, limit, rewrite_dtype(rewrite)));
}

/* The node gives `special` where `is_special` holds, and elsewhere what it did. */
static bool override(rewriter *rewrite, graph_edge is_special, graph_edge special) {
  graph_edge usual = rewrite_copy(rewrite);
  rewrite_replace(rewrite, "Select", EDGES(is_special, special, usual));
  return true;
}

static bool override_with_nan(rewriter *rewrite, graph_edge is_special) {
  return override(rewrite, is_special, compare(rewrite, "Mul", rewrite_input(rewrite, 0), NAN));
}

/* From 2^23 on, every float32 is a whole number. NaN is passed too. */
bool pass_whole_numbers(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0);
  graph_edge is_small = compare(rewrite, "Less", EMIT(rewrite, "Abs", x), 0x1p23F);
  rewrite_replace(rewrite, "Select", EDGES(is_small, rewrite_copy(rewrite), x));
  return true;
}

bool pass_infinity(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0);
  return override(rewrite, compare(rewrite, "Equal", x, INFINITY), x);
}

bool pass_nan(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0);
  return override(rewrite, EMIT(rewrite, "IsNan", x), x);
}

/* Only for the zeros and for infinity is x + x the same as |x|. */
bool invert_limits(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0), twice = EMIT(rewrite, "Add", x, x);
  graph_edge is_limit = EMIT(rewrite, "Equal", twice, EMIT(rewrite, "Abs", x));
  return override(rewrite, is_limit, EMIT(rewrite, "Reciprocal", x));
}

bool give_nan_at_poles(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0),
             is_whole = EMIT(rewrite, "Equal", x, EMIT(rewrite, "Floor", x));
  return override_with_nan(
      rewrite, EMIT(rewrite, "LogicalAnd", is_whole, compare(rewrite, "LessEqual", x, 0)));
}

bool give_nan_outside_domain(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0);
  float lowest = text_equal(rewrite->node->op, "Erfinv") ? -1 : 0;
  graph_edge is_above = compare(rewrite, "GreaterEqual", x, lowest);
  graph_edge is_inside = EMIT(rewrite, "LogicalAnd", is_above, compare(rewrite, "LessEqual", x, 1));
  return override_with_nan(rewrite, EMIT(rewrite, "LogicalNot", is_inside));
}

bool spell_out_expm1(rewriter *rewrite) {
  graph_edge power = EMIT(rewrite, "Exp", rewrite_input(rewrite, 0));
  rewrite_replace(rewrite, "Sub", EDGES(power, EMIT(rewrite, "OnesLike", power)));
  return true;
}

/* Whether the remainder of a truncating division has the other sign than the divisor. */
static graph_edge is_rounded_up(rewriter *rewrite, graph_edge remainder) {
  graph_edge is_negative = compare(rewrite, "Less", remainder, 0);
  graph_edge differs = EMIT(rewrite, "NotEqual", is_negative,
                            compare(rewrite, "Less", rewrite_input(rewrite, 1), 0));
  return EMIT(rewrite, "LogicalAnd", differs, compare(rewrite, "NotEqual", remainder, 0));
}

bool spell_out_floor_division(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0), y = rewrite_input(rewrite, 1);
  graph_edge quotient = EMIT(rewrite, rewrite_is_float(rewrite) ? "RealDiv" : "Div", x, y);
  if (rewrite_is_float(rewrite)) {
    rewrite_replace(rewrite, "Floor", EDGES(quotient));
    return true;
  }
  graph_edge excess = is_rounded_up(rewrite, EMIT(rewrite, "Mod", x, y));
  rewrite_replace(rewrite, "Sub",
                  EDGES(quotient, rewrite_cast(rewrite, excess, rewrite_dtype(rewrite))));
  return true;
}

bool spell_out_floor_remainder(rewriter *rewrite) {
  graph_edge y = rewrite_input(rewrite, 1),
             remainder = EMIT(rewrite, "Mod", rewrite_input(rewrite, 0), y);
  graph_edge is_moved = is_rounded_up(rewrite, remainder);
  rewrite_replace(rewrite, "Select",
                  EDGES(is_moved, EMIT(rewrite, "Add", remainder, y), remainder));
  return true;
}
