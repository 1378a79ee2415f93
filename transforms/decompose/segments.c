/* Segments and histograms, as unsorted segments and scatters. */
#include "transforms/decompose/builders.h"

/* One more than the last of the sorted ids. */
static graph_edge segment_count(rewriter *rewrite, graph_edge ids) {
  graph_edge all =
      rewrite_concat(rewrite, 0, EDGES(INTS(rewrite, -1), rewrite_cast(rewrite, ids, DT(INT32))));
  return EMIT(rewrite, "Add", rewrite_item(rewrite, all, -1), rewrite_int(rewrite, 1));
}

/* The op's name says how to reduce. An empty segment gives 1 for a product, and otherwise 0. */
static bool reduce_segments(rewriter *rewrite, graph_edge x, graph_edge ids, graph_edge count) {
  const char *op = rewrite->node->op;
  bool is_extreme = strstr(op, "Max") || strstr(op, "Min"), divides_by_root = strstr(op, "SqrtN");
  const char *unsorted = strstr(op, "Max")    ? "UnsortedSegmentMax"
                         : strstr(op, "Min")  ? "UnsortedSegmentMin"
                         : strstr(op, "Prod") ? "UnsortedSegmentProd"
                                              : "UnsortedSegmentSum";
  if (!is_extreme && !divides_by_root && !strstr(op, "Mean"))
    return REPLACE(rewrite, unsorted, x, ids, count);
  graph_edge result = EMIT(rewrite, unsorted, x, ids, count), one = rewrite_int(rewrite, 1);
  graph_edge sizes = EMIT(rewrite, "UnsortedSegmentSum",
                          EMIT(rewrite, "Fill", EMIT(rewrite, "Shape", ids), one), ids, count);
  sizes = rewrite_along_axis(rewrite, sizes, x, 0);
  if (is_extreme)
    return REPLACE(rewrite, "SelectV2", EMIT(rewrite, "Less", sizes, one),
                   rewrite_scalar(rewrite, 0), result);
  sizes = rewrite_cast(rewrite, EMIT(rewrite, "Maximum", sizes, one), rewrite_dtype(rewrite));
  return REPLACE(rewrite, "Div", result, divides_by_root ? EMIT(rewrite, "Sqrt", sizes) : sizes);
}

bool decompose_segment(rewriter *rewrite) {
  graph_edge ids = rewrite_input(rewrite, 1);
  return reduce_segments(rewrite, rewrite_input(rewrite, 0), ids, segment_count(rewrite, ids));
}

bool decompose_sparse_segment(rewriter *rewrite) {
  graph_edge rows = EMIT(rewrite, "Gather", rewrite_input(rewrite, 0), rewrite_input(rewrite, 1)),
             ids = rewrite_input(rewrite, 2);
  return reduce_segments(rewrite, rows, ids,
                         rewrite->node->inputs.count > 3 ? rewrite_input(rewrite, 3)
                                                         : segment_count(rewrite, ids));
}

bool decompose_scatter_nd(rewriter *rewrite) {
  if (!node_checks_indices(rewrite->node)) return false;
  graph_edge zeros = EMIT(rewrite, "Fill", rewrite_input(rewrite, 2), rewrite_scalar(rewrite, 0));
  return REPLACE(rewrite, "TensorScatterAdd", zeros, rewrite_input(rewrite, 0),
                 rewrite_input(rewrite, 1));
}

bool decompose_invert_permutation(rewriter *rewrite) {
  graph_edge order = rewrite_input(rewrite, 0),
             places = rewrite_range(rewrite, EMIT(rewrite, "Size", order));
  return REPLACE(rewrite, "TensorScatterUpdate", order,
                 EMIT(rewrite, "ExpandDims", order, rewrite_int(rewrite, 1)),
                 rewrite_cast(rewrite, places, rewrite_dtype(rewrite)));
}

bool decompose_bincount(rewriter *rewrite) {
  return REPLACE(rewrite, "DenseBincount", rewrite_flatten(rewrite, rewrite_input(rewrite, 0)),
                 rewrite_input(rewrite, 1), rewrite_flatten(rewrite, rewrite_input(rewrite, 2)));
}

bool decompose_histogram(rewriter *rewrite) {
  graph_edge x = rewrite_flatten(rewrite, rewrite_input(rewrite, 0)),
             count = rewrite_input(rewrite, 2);
  graph_edge bins = rewrite_cast(rewrite, count, DT(DOUBLE)), range = rewrite_input(rewrite, 1),
             low = rewrite_item(rewrite, range, 0);
  graph_edge step = EMIT(
      rewrite, "RealDiv",
      rewrite_cast(rewrite, EMIT(rewrite, "Sub", rewrite_item(rewrite, range, 1), low), DT(DOUBLE)),
      bins);
  graph_edge places =
      EMIT(rewrite, "RealDiv",
           rewrite_cast(rewrite, EMIT(rewrite, "Sub", EMIT(rewrite, "Maximum", x, low), low),
                        DT(DOUBLE)),
           step);
  places = EMIT(rewrite, "Minimum", places,
                EMIT(rewrite, "Sub", bins, rewrite_number(rewrite, 1, DT(DOUBLE))));
  graph_edge ones =
      EMIT(rewrite, "Fill", EMIT(rewrite, "Shape", x),
           rewrite_number(rewrite, 1, attr_as_type(node_attr(rewrite->node, "dtype"))));
  return REPLACE(rewrite, "UnsortedSegmentSum", ones, rewrite_cast(rewrite, places, DT(INT32)),
                 count);
}
