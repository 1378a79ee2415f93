/* Spells out the broadcasting and padding that newer ops do implicitly. */
#include <math.h>

#include "transforms/decompose/builders.h"

/* Whether two values are sure to have the same shape, apart from their last `ignored` sizes. An
 * unknown size may be 1, and so broadcast. */
static bool have_same_shape(graph_edge left, graph_edge right, uint32_t ignored) {
  shape a = edge_type(left).shape, b = edge_type(right).shape;
  if (!a.ranked || !b.ranked || a.rank != b.rank) return false;
  for (uint32_t i = 0; i + ignored < a.rank; i++)
    if (a.dims[i] != b.dims[i] || a.dims[i] == UNKNOWN_SIZE) return false;
  return true;
}

bool expand_matmul_broadcast(rewriter *rewrite) {
  graph_edge operands[2] = {rewrite_input(rewrite, 0), rewrite_input(rewrite, 1)};
  if (!have_same_shape(operands[0], operands[1], 2)) {
    graph_edge axis = rewrite_int(rewrite, 0), batches[2], matrices[2];
    for (int i = 0; i < 2; i++) {
      graph_edge sizes = rewrite_emit(rewrite, "Shape", EDGES(operands[i]));
      batches[i] = rewrite_slice(rewrite, sizes, 0, -2);
      matrices[i] = rewrite_slice(rewrite, sizes, -2, RANK_LIMIT);
    }
    graph_edge batch = rewrite_emit(rewrite, "BroadcastArgs", EDGES(batches[0], batches[1]));
    for (int i = 0; i < 2; i++) {
      graph_edge sizes = rewrite_emit(rewrite, "ConcatV2", EDGES(batch, matrices[i], axis));
      operands[i] = rewrite_emit(rewrite, "BroadcastTo", EDGES(operands[i], sizes));
    }
  }
  rewrite_replace(rewrite, "BatchMatMul", EDGES(operands[0], operands[1]));
  return true;
}

/* Select takes values of one shape, and a condition that is a scalar or of that shape too. */
bool expand_select_broadcast(rewriter *rewrite) {
  graph_edge operands[3];
  for (size_t i = 0; i < 3; i++) operands[i] = rewrite_input(rewrite, i);
  int first = shape_equal(edge_type(operands[0]).shape, SCALAR_SHAPE);
  if (!have_same_shape(operands[first], operands[2], 0) ||
      !have_same_shape(operands[1], operands[2], 0)) {
    graph_edge all = rewrite_emit(rewrite, "Shape", EDGES(operands[first]));
    for (int i = first + 1; i < 3; i++) {
      graph_edge sizes = rewrite_emit(rewrite, "Shape", EDGES(operands[i]));
      all = rewrite_emit(rewrite, "BroadcastArgs", EDGES(all, sizes));
    }
    for (int i = first; i < 3; i++)
      operands[i] = rewrite_emit(rewrite, "BroadcastTo", EDGES(operands[i], all));
  }
  rewrite_replace(rewrite, "Select", EDGES(operands[0], operands[1], operands[2]));
  return true;
}

/* A convolution pads with zeros, and MaxPool with minus infinity. */
bool expand_explicit_padding(rewriter *rewrite) {
  graph_node *node = rewrite->node;
  const AttrValue__ListValue *sizes = attr_as_list(node_attr(node, "explicit_paddings"));
  bool is_maximum = text_equal(node->op, "MaxPool");
  if (!span_is(attr_as_string(node_attr(node, "padding")), "EXPLICIT") || sizes->n_i != 8 ||
      (is_maximum && !rewrite_is_float(rewrite)))
    return false;
  for (size_t i = 0; i < sizes->n_i; i++)
    if (sizes->i[i] < 0 || sizes->i[i] > INT32_MAX) return false;
  graph_edge inputs[3] = {rewrite_input(rewrite, 0),
                          rewrite_ints(rewrite, sizes->i, (shape){true, 2, (int64_t[]){4, 2}})};
  if (is_maximum) inputs[2] = rewrite_number(rewrite, -INFINITY, rewrite_dtype(rewrite));
  node->inputs.items[0] =
      rewrite_emit(rewrite, is_maximum ? "PadV2" : "Pad", (edge_list){inputs, is_maximum ? 3 : 2});
  rewrite_set(rewrite, "padding", attr_string(rewrite->graph->memory, span_of("VALID")));
  rewrite_unset(rewrite, "explicit_paddings");
  return true;
}
