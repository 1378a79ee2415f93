/* The ops that count values in each row, as one UnsortedSegmentSum. */
#include "transforms/decompose/builders.h"

/* `rows` has the row of each of `values`, and `row_sizes` is the shape of all rows. The last two
 * inputs of each op are the number of bins and the weights. */
static void count_in_rows(rewriter *rewrite, graph_edge values, graph_edge rows,
                          graph_edge row_sizes) {
  size_t last = rewrite->node->inputs.count - 1;
  graph_edge size = rewrite_cast(rewrite, rewrite_input(rewrite, last - 1), DT(INT32));
  graph_edge is_counted = EMIT(rewrite, "Less", values, rewrite_input(rewrite, last - 1));
  graph_edge starts = EMIT(rewrite, "Mul", rewrite_cast(rewrite, rows, DT(INT32)), size);
  graph_edge bins = EMIT(rewrite, "Add", starts, rewrite_cast(rewrite, values, DT(INT32)));
  graph_edge count = EMIT(rewrite, "Size", values), length = EMIT(rewrite, "Pack", count);
  /* A negative segment is left out. */
  graph_edge nowhere = EMIT(rewrite, "Fill", length, rewrite_int(rewrite, -1));
  bins = EMIT(rewrite, "Select", is_counted, bins, nowhere);

  bool is_binary = attr_as_bool(node_attr(rewrite->node, "binary_output"), false);
  graph_edge one = rewrite_number(rewrite, 1, rewrite_dtype(rewrite));
  graph_edge weights = EMIT(rewrite, "Fill", length, one);
  if (!is_binary) { /* Empty weights stand for ones. */
    graph_edge given = rewrite_flatten(rewrite, rewrite_input(rewrite, last));
    weights = rewrite_head(rewrite, rewrite_concat(rewrite, 0, EDGES(given, weights)), count);
  }
  graph_edge sizes = rewrite_concat(rewrite, 0, EDGES(row_sizes, EMIT(rewrite, "Pack", size)));
  graph_edge sums =
      EMIT(rewrite, "UnsortedSegmentSum", weights, bins, rewrite_product(rewrite, sizes));
  if (is_binary) sums = EMIT(rewrite, "Minimum", sums, one);
  rewrite_replace(rewrite, "Reshape", EDGES(sums, sizes));
}

bool decompose_dense_bincount(rewriter *rewrite) {
  graph_edge values = rewrite_input(rewrite, 0), sizes = EMIT(rewrite, "Shape", values);
  graph_edge width = rewrite_product(rewrite, rewrite_slice(rewrite, sizes, -1, INT32_MAX));
  width = EMIT(rewrite, "Maximum", width, rewrite_int(rewrite, 1));
  graph_edge places = rewrite_range(rewrite, EMIT(rewrite, "Size", values));
  graph_edge rows = EMIT(rewrite, "Div", places, width);
  values = rewrite_flatten(rewrite, values);
  count_in_rows(rewrite, values, rows, rewrite_slice(rewrite, sizes, 0, -1));
  return true;
}

bool decompose_sparse_bincount(rewriter *rewrite) {
  enum { INDICES, VALUES, DENSE_SHAPE };
  graph_edge sizes = rewrite_cast(rewrite, rewrite_input(rewrite, DENSE_SHAPE), DT(INT32));
  /* All indices but the last: the row in a matrix, and none in a vector. */
  graph_edge by_axis =
      EMIT(rewrite, "Transpose", rewrite_input(rewrite, INDICES), INTS(rewrite, 1, 0));
  graph_edge leading = rewrite_slice(rewrite, by_axis, 0, -1);
  graph_edge rows = EMIT(rewrite, "Sum", leading, rewrite_int(rewrite, 0));
  count_in_rows(rewrite, rewrite_input(rewrite, VALUES), rows,
                rewrite_slice(rewrite, sizes, 0, -1));
  return true;
}

bool decompose_ragged_bincount(rewriter *rewrite) {
  graph_edge splits = rewrite_input(rewrite, 0), values = rewrite_input(rewrite, 1);
  graph_edge rows = ragged_row_ids(rewrite, splits, EMIT(rewrite, "Size", values));
  graph_edge row_sizes = EMIT(rewrite, "Shape", rewrite_slice(rewrite, splits, 1, INT32_MAX));
  count_in_rows(rewrite, values, rows, row_sizes);
  return true;
}
