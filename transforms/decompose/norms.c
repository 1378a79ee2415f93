/* Norms of vectors. */
#include "transforms/decompose/builders.h"

/* Integers are summed in their own type, and the root is truncated. */
bool decompose_euclidean_norm(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0);
  DataType dtype = rewrite_dtype(rewrite);
  dtype_family family = dtype_describe(dtype)->family;
  graph_edge squares = family == DTYPE_COMPLEX ? EMIT(rewrite, "Mul", x, EMIT(rewrite, "Conj", x))
                                               : EMIT(rewrite, "Square", x);
  graph_edge sum =
      rewrite_emit_with(rewrite, "Sum", "keep_dims", node_attr(rewrite->node, "keep_dims"),
                        EDGES(squares, rewrite_input(rewrite, 1)));
  if (family != DTYPE_FLOAT && family != DTYPE_COMPLEX)
    sum = rewrite_cast(rewrite, sum, DT(DOUBLE));
  rewrite_forward(rewrite, EDGES(rewrite_cast(rewrite, EMIT(rewrite, "Sqrt", sum), dtype)));
  return true;
}
