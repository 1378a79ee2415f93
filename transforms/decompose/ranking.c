/* Ops that tell where a value stands among others. */
#include "transforms/decompose/builders.h"

static graph_edge count_last_axis(rewriter *rewrite, graph_edge flags, DataType dtype) {
  return EMIT(rewrite, "Sum", rewrite_cast(rewrite, flags, dtype), rewrite_int(rewrite, -1));
}

static graph_edge with_axis(rewriter *rewrite, graph_edge x, int64_t axis) {
  return EMIT(rewrite, "ExpandDims", x, rewrite_int(rewrite, axis));
}

static graph_edge count_sorted(rewriter *rewrite, graph_edge flags) {
  return count_last_axis(rewrite, flags, attr_as_type(node_attr(rewrite->node, "out_type")));
}

bool decompose_lower_bound(rewriter *rewrite) {
  graph_edge is_before = EMIT(rewrite, "Less", with_axis(rewrite, rewrite_input(rewrite, 0), 1),
                              with_axis(rewrite, rewrite_input(rewrite, 1), 2));
  return REPLACE(rewrite, "Identity", count_sorted(rewrite, is_before));
}

/* NaN is less than nothing, so here it comes last. */
bool decompose_upper_bound(rewriter *rewrite) {
  graph_edge is_after = EMIT(rewrite, "Greater", with_axis(rewrite, rewrite_input(rewrite, 0), 1),
                             with_axis(rewrite, rewrite_input(rewrite, 1), 2));
  return REPLACE(rewrite, "Identity", count_sorted(rewrite, EMIT(rewrite, "LogicalNot", is_after)));
}

bool decompose_bucketize(rewriter *rewrite) {
  const AttrValue__ListValue *list = attr_as_list(node_attr(rewrite->node, "boundaries"));
  DataType dtype = rewrite_dtype(rewrite) == DT(DOUBLE) ? DT(DOUBLE) : DT(FLOAT);
  graph_edge boundaries = rewrite_cast(rewrite, rewrite_floats(rewrite, list->f, list->n_f), dtype);
  graph_edge x = with_axis(rewrite, rewrite_cast(rewrite, rewrite_input(rewrite, 0), dtype), -1);
  graph_edge is_past = EMIT(rewrite, "LogicalNot", EMIT(rewrite, "Less", x, boundaries));
  return REPLACE(rewrite, "Identity", count_last_axis(rewrite, is_past, DT(INT32)));
}

/* A target that is out of range is not among the best, and nor is any in a row that is not finite.
 */
bool decompose_in_top_k(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0), targets = rewrite_input(rewrite, 1),
             one = rewrite_int(rewrite, 1);
  graph_edge k =
      rewrite->node->inputs.count > 2
          ? rewrite_input(rewrite, 2)
          : rewrite_scalar(rewrite, (double)attr_as_int(node_attr(rewrite->node, "k"), 0));
  graph_edge classes = rewrite_cast(
      rewrite, rewrite_range(rewrite, rewrite_item(rewrite, EMIT(rewrite, "Shape", x), 1)),
      rewrite_dtype(rewrite));
  graph_edge is_target = EMIT(rewrite, "Equal", with_axis(rewrite, targets, 1), classes);
  graph_edge own = rewrite_reduce_keeping(
      rewrite, "Sum",
      EMIT(rewrite, "SelectV2", is_target, x, rewrite_number(rewrite, 0, DT(FLOAT))), one);
  graph_edge better =
      count_last_axis(rewrite, EMIT(rewrite, "Greater", x, own), rewrite_dtype(rewrite));
  graph_edge is_valid = EMIT(rewrite, "LogicalAnd", EMIT(rewrite, "Any", is_target, one),
                             EMIT(rewrite, "All", EMIT(rewrite, "IsFinite", x), one));
  return REPLACE(rewrite, "LogicalAnd", is_valid, EMIT(rewrite, "Less", better, k));
}

bool decompose_nth_element(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0), n = rewrite_input(rewrite, 1),
             last = rewrite_int(rewrite, -1);
  if (!attr_as_bool(node_attr(rewrite->node, "reverse"), false))
    n = EMIT(rewrite, "Sub",
             EMIT(rewrite, "Add", rewrite_item(rewrite, EMIT(rewrite, "Shape", x), -1), last), n);
  return REPLACE(rewrite, "GatherV2", EMIT(rewrite, "TopKV2", x, EMIT(rewrite, "Sub", n, last)), n,
                 last);
}

bool decompose_top_k(rewriter *rewrite) {
  int64_t k = attr_as_int(node_attr(rewrite->node, "k"), -1);
  return k >= 0 && k <= INT32_MAX &&
         REPLACE(rewrite, "TopKV2", rewrite_input(rewrite, 0), rewrite_int(rewrite, k));
}
