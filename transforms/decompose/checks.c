/* Ops whose work is to look at shapes. */
#include "transforms/decompose/builders.h"

static graph_edge all_of(rewriter *rewrite, graph_edge flags) {
  return EMIT(rewrite, "All", flags, rewrite_int(rewrite, 0));
}

bool expand_ensure_shape(rewriter *rewrite) {
  graph_edge value = rewrite_input(rewrite, 0);
  shape wanted, known = edge_type(value).shape;
  const TensorShapeProto *proto = attr_as_shape(node_attr(rewrite->node, "shape"));
  if (!rewrite_require(rewrite, shape_from_proto(rewrite->scratch, proto, &wanted))) return false;
  /* The rank comes first, and then each size that is given. */
  int64_t places[RANK_LIMIT + 1] = {0}, expected[RANK_LIMIT + 1] = {wanted.rank};
  size_t count = 1;
  bool is_sure = known.ranked && known.rank == wanted.rank;
  for (uint32_t i = 0; i < wanted.rank; i++) {
    if (wanted.dims[i] == UNKNOWN_SIZE) continue;
    if (wanted.dims[i] > INT32_MAX) return false;
    is_sure = is_sure && known.dims[i] == wanted.dims[i];
    places[count] = i + 1;
    expected[count++] = wanted.dims[i];
  }
  if (wanted.ranked && !is_sure) {
    graph_edge sizes = EMIT(rewrite, "Shape", value);
    graph_edge actual = rewrite_concat(rewrite, 0, EDGES(EMIT(rewrite, "Shape", sizes), sizes));
    actual = EMIT(rewrite, "Gather", actual, rewrite_vector(rewrite, places, count));
    graph_edge fits = EMIT(rewrite, "Equal", actual, rewrite_vector(rewrite, expected, count));
    const AttrValue *types =
        attr_dtype_list(rewrite->graph->memory, &(value_type){.dtype = DT(INT32)}, 1);
    rewrite_wait_for(rewrite, rewrite_emit_with(rewrite, "Assert", "T", types,
                                                EDGES(all_of(rewrite, fits), sizes)));
  }
  rewrite_rename(rewrite, "Identity");
  return true;
}

/* Whether two shapes broadcast, as 1 or 0. */
static graph_edge can_broadcast(rewriter *rewrite, const graph_edge sizes[2]) {
  graph_edge ranks[2], ends[2], one = rewrite_int(rewrite, 1);
  for (int i = 0; i < 2; i++) ranks[i] = EMIT(rewrite, "Size", sizes[i]);
  graph_edge shared = EMIT(rewrite, "Minimum", ranks[0], ranks[1]);
  for (int i = 0; i < 2; i++)
    ends[i] = rewrite_tail(rewrite, sizes[i], EMIT(rewrite, "Sub", ranks[i], shared));
  graph_edge fits = EMIT(rewrite, "Equal", ends[0], ends[1]);
  for (int i = 0; i < 2; i++)
    fits = EMIT(rewrite, "LogicalOr", fits, EMIT(rewrite, "Equal", ends[i], one));
  return rewrite_cast(rewrite, all_of(rewrite, fits), DT(INT32));
}

/* Equal and NotEqual without `incompatible_shape_error` give a scalar for shapes that do not
 * broadcast. In that case both operands are emptied, and the scalar is appended to the result. */
bool expand_lenient_comparison(rewriter *rewrite) {
  static const char key[] = "incompatible_shape_error";
  graph_node *node = rewrite->node;
  if (attr_as_bool(node_attr(node, key), true)) return false;
  graph_edge sizes[2];
  for (size_t i = 0; i < 2; i++) sizes[i] = EMIT(rewrite, "Shape", rewrite_input(rewrite, i));
  graph_edge fits = can_broadcast(rewrite, sizes), operands[2];
  for (size_t i = 0; i < 2; i++) {
    graph_edge kept = EMIT(rewrite, "Mul", sizes[i], fits);
    operands[i] =
        EMIT(rewrite, "Slice", rewrite_input(rewrite, i), EMIT(rewrite, "ZerosLike", kept), kept);
  }
  graph_edge result = rewrite_emit(rewrite, node->op, (edge_list){operands, 2});
  graph_edge differs =
      rewrite_cast(rewrite, rewrite_int(rewrite, !text_equal(node->op, "Equal")), DT(BOOL));
  graph_edge extra = EMIT(rewrite, "Fill", EMIT(rewrite, "Sub", INTS(rewrite, 1), fits), differs);
  graph_edge all = EMIT(rewrite, "Shape", result);
  all = rewrite_head(rewrite, all, EMIT(rewrite, "Mul", EMIT(rewrite, "Size", all), fits));
  result = rewrite_concat(rewrite, 0, EDGES(rewrite_flatten(rewrite, result), extra));
  rewrite_replace(rewrite, "Reshape", EDGES(result, all));
  return true;
}

/* A scalar is true unless it is zero or empty text, and any other tensor unless it is empty. */
bool decompose_to_bool(rewriter *rewrite) {
  graph_edge value = rewrite_input(rewrite, 0), zero = rewrite_int(rewrite, 0);
  graph_edge flat = rewrite_flatten(rewrite, value);
  graph_edge is_set = EMIT(rewrite, "NotEqual", flat, EMIT(rewrite, "ZerosLike", flat));
  graph_edge has_axes = EMIT(rewrite, "Greater", EMIT(rewrite, "Rank", value), zero);
  rewrite_replace(rewrite, "Any", EDGES(EMIT(rewrite, "LogicalOr", is_set, has_axes), zero));
  return true;
}
