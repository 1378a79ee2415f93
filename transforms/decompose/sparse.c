/* Ops on sparse tensors, which are a matrix of indices, the values, and the dense shape. */
#include "transforms/decompose/builders.h"

bool decompose_sparse_to_dense(rewriter *rewrite) {
  enum { INDICES, SIZES, VALUES, DEFAULT };
  graph_edge sizes = rewrite_input(rewrite, SIZES);
  graph_edge indices =
      EMIT(rewrite, "Reshape", rewrite_input(rewrite, INDICES),
           EMIT(rewrite, "Pack", rewrite_int(rewrite, -1), EMIT(rewrite, "Size", sizes)));
  graph_edge values = EMIT(rewrite, "BroadcastTo", rewrite_input(rewrite, VALUES),
                           rewrite_slice(rewrite, EMIT(rewrite, "Shape", indices), 0, 1));
  return REPLACE(rewrite, "TensorScatterUpdate",
                 EMIT(rewrite, "Fill", sizes, rewrite_input(rewrite, DEFAULT)), indices, values);
}

bool decompose_sparse_dense_matmul(rewriter *rewrite) {
  enum { INDICES, VALUES, SIZES, DENSE };
  int transposed = attr_as_bool(node_attr(rewrite->node, "adjoint_a"), false);
  if (!rewrite_is_float(rewrite)) return false;
  graph_edge dense = rewrite_input(rewrite, DENSE), swap = INTS(rewrite, 1, 0);
  if (attr_as_bool(node_attr(rewrite->node, "adjoint_b"), false))
    dense = EMIT(rewrite, "Transpose", dense, swap);
  graph_edge by_axis = EMIT(rewrite, "Transpose", rewrite_input(rewrite, INDICES), swap);
  graph_edge terms = EMIT(
      rewrite, "Mul", EMIT(rewrite, "Gather", dense, rewrite_item(rewrite, by_axis, !transposed)),
      EMIT(rewrite, "ExpandDims", rewrite_input(rewrite, VALUES), rewrite_int(rewrite, 1)));
  return REPLACE(rewrite, "UnsortedSegmentSum", terms, rewrite_item(rewrite, by_axis, transposed),
                 rewrite_item(rewrite, rewrite_input(rewrite, SIZES), transposed));
}

static graph_edge wide_int(rewriter *rewrite, int64_t value) {
  return rewrite_cast(rewrite, rewrite_int(rewrite, value), DT(INT64));
}

/* The place among all elements of each row of `indices`. */
static graph_edge ravel(rewriter *rewrite, graph_edge indices, graph_edge sizes) {
  graph_edge terms = EMIT(rewrite, "Mul", indices, rewrite_strides(rewrite, sizes));
  return EMIT(rewrite, "Sum", terms, rewrite_int(rewrite, -1));
}

/* The index of each of `places`, along a new last axis. */
static graph_edge unravel(rewriter *rewrite, graph_edge places, graph_edge sizes) {
  places = EMIT(rewrite, "ExpandDims", places, rewrite_int(rewrite, -1));
  return EMIT(rewrite, "FloorMod", EMIT(rewrite, "Div", places, rewrite_strides(rewrite, sizes)),
              sizes);
}

bool decompose_unravel_index(rewriter *rewrite) {
  graph_edge places = rewrite_input(rewrite, 0), sizes = rewrite_input(rewrite, 1);
  graph_edge indices = unravel(rewrite, places, sizes), last = rewrite_int(rewrite, -1);
  graph_edge axes = rewrite_range(rewrite, EMIT(rewrite, "Rank", indices));
  return REPLACE(rewrite, "Transpose", indices,
                 EMIT(rewrite, "ReverseV2", axes, EMIT(rewrite, "Pack", last)));
}

bool decompose_sparse_reshape(rewriter *rewrite) {
  graph_edge from = rewrite_input(rewrite, 1), given = rewrite_input(rewrite, 2);
  graph_edge one = wide_int(rewrite, 1);
  graph_edge known = EMIT(rewrite, "Abs", rewrite_product(rewrite, given));
  graph_edge missing =
      EMIT(rewrite, "Div", rewrite_product(rewrite, from), EMIT(rewrite, "Maximum", known, one));
  graph_edge to = EMIT(rewrite, "SelectV2", EMIT(rewrite, "Equal", given, wide_int(rewrite, -1)),
                       missing, given);
  graph_edge places = ravel(rewrite, rewrite_input(rewrite, 0), from);
  rewrite_forward(rewrite, EDGES(unravel(rewrite, places, to), to));
  return true;
}

bool decompose_sparse_reorder(rewriter *rewrite) {
  graph_edge indices = rewrite_input(rewrite, 0);
  graph_edge order = rewrite_argsort(rewrite, ravel(rewrite, indices, rewrite_input(rewrite, 2)));
  rewrite_forward(rewrite, EDGES(EMIT(rewrite, "Gather", indices, order),
                                 EMIT(rewrite, "Gather", rewrite_input(rewrite, 1), order)));
  return true;
}

/* It also gives which rows were empty, and the new place of each old value. */
bool decompose_sparse_fill_empty_rows(rewriter *rewrite) {
  enum { INDICES, VALUES, SIZES, DEFAULT };
  const graph_edge *in = rewrite->node->inputs.items;
  graph_edge zero = rewrite_int(rewrite, 0), one = rewrite_int(rewrite, 1);
  graph_edge rows = EMIT(rewrite, "GatherV2", in[INDICES], zero, one);
  graph_edge counts =
      EMIT(rewrite, "ScatterNd", EMIT(rewrite, "ExpandDims", rows, one),
           EMIT(rewrite, "OnesLike", rows), rewrite_slice(rewrite, in[SIZES], 0, 1));
  graph_edge is_empty = EMIT(rewrite, "Equal", counts, wide_int(rewrite, 0));
  graph_edge added = rewrite_where(rewrite, is_empty);
  graph_edge is_row =
      EMIT(rewrite, "Equal", rewrite_range(rewrite, EMIT(rewrite, "Size", in[SIZES])), zero);
  graph_edge starts = EMIT(rewrite, "Mul", EMIT(rewrite, "ExpandDims", added, one),
                           rewrite_cast(rewrite, is_row, DT(INT64)));
  graph_edge defaults = EMIT(rewrite, "Fill", EMIT(rewrite, "Shape", added), in[DEFAULT]);
  graph_edge order = rewrite_argsort(rewrite, rewrite_concat(rewrite, 0, EDGES(rows, added)));
  graph_edge indices =
      EMIT(rewrite, "Gather", rewrite_concat(rewrite, 0, EDGES(in[INDICES], starts)), order);
  graph_edge values =
      EMIT(rewrite, "Gather", rewrite_concat(rewrite, 0, EDGES(in[VALUES], defaults)), order);
  graph_edge places = EMIT(rewrite, "InvertPermutation", order);
  places = rewrite_head(rewrite, places, EMIT(rewrite, "Size", rows));
  rewrite_forward(rewrite,
                  EDGES(indices, values, is_empty, rewrite_cast(rewrite, places, DT(INT64))));
  return true;
}
