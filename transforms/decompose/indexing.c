/* Batched gathers and scatters, as their plain kinds on the rows of a matrix. */
#include <math.h>

#include "transforms/decompose/builders.h"

/* Swaps the axes from `first` to `middle` with those from there to `end`. */
static graph_edge swap_axes(rewriter *rewrite, graph_edge value, int64_t rank, int64_t first,
                            int64_t middle, int64_t end) {
  if (first == middle || middle == end) return value;
  int64_t order[RANK_LIMIT];
  for (int64_t i = 0; i < rank; i++)
    order[i] = i < first || i >= end ? i : first + (i + middle - 2 * first) % (end - first);
  return EMIT(rewrite, "Transpose", value, rewrite_vector(rewrite, order, (size_t)rank));
}

bool expand_batched_gather(rewriter *rewrite) {
  graph_edge params = rewrite_input(rewrite, 0), indices = rewrite_input(rewrite, 1);
  shape of_params = edge_type(params).shape, of_indices = edge_type(indices).shape;
  int64_t rank = of_params.rank, batch = attr_as_int(node_attr(rewrite->node, "batch_dims"), 0);
  double given_axis;
  if (!of_params.ranked || !of_indices.ranked || !rewrite_read_number(rewrite, 2, &given_axis) ||
      !(fabs(given_axis) <= RANK_LIMIT))
    return false;
  int64_t axis = (int64_t)given_axis + (given_axis < 0 ? rank : 0);
  if (batch < 0) batch += of_indices.rank;
  int64_t picked = of_indices.rank - batch, result_rank = rank - 1 + picked;
  if (batch < 0 || picked < 0 || axis < batch || axis >= rank || result_rank > RANK_LIMIT)
    return false;

  params = swap_axes(rewrite, params, rank, batch, axis, axis + 1);
  graph_edge sizes = EMIT(rewrite, "Shape", params);
  graph_edge batch_sizes = rewrite_slice(rewrite, sizes, 0, batch);
  graph_edge length = rewrite_item(rewrite, sizes, batch);
  graph_edge batch_count = rewrite_product(rewrite, batch_sizes);
  graph_edge row_count = EMIT(rewrite, "Pack", EMIT(rewrite, "Mul", batch_count, length));
  graph_edge row_sizes = rewrite_slice(rewrite, sizes, batch + 1, INT32_MAX);
  graph_edge rows =
      EMIT(rewrite, "Reshape", params, rewrite_concat(rewrite, 0, EDGES(row_count, row_sizes)));
  graph_edge starts = EMIT(rewrite, "Mul", rewrite_range(rewrite, batch_count), length);
  graph_edge ones = EMIT(rewrite, "Fill", INTS(rewrite, picked), rewrite_int(rewrite, 1));
  starts = EMIT(rewrite, "Reshape", starts, rewrite_concat(rewrite, 0, EDGES(batch_sizes, ones)));
  indices = EMIT(rewrite, "Add", rewrite_cast(rewrite, indices, DT(INT32)), starts);
  graph_edge result = EMIT(rewrite, "Gather", rows, indices);
  result = swap_axes(rewrite, result, result_rank, batch, batch + picked, axis + picked);
  rewrite_forward(rewrite, EDGES(result));
  return true;
}

/* The tensor's own rows and then the updates, each with the row that it belongs to. */
typedef struct scatter {
  graph_edge rows, targets, row_count, sizes;
} scatter;

static scatter stack_updates(rewriter *rewrite) {
  enum { TENSOR, INDICES, UPDATES };
  graph_edge sizes = EMIT(rewrite, "Shape", rewrite_input(rewrite, TENSOR));
  graph_edge indices = rewrite_cast(rewrite, rewrite_input(rewrite, INDICES), DT(INT32));
  if (edge_type(rewrite_input(rewrite, INDICES)).shape.rank == 1) /* Each number is an index. */
    indices = EMIT(rewrite, "ExpandDims", indices, rewrite_int(rewrite, 1));
  graph_edge depth = rewrite_item(rewrite, EMIT(rewrite, "Shape", indices), -1);
  graph_edge indexed = rewrite_head(rewrite, sizes, depth), last_axis = rewrite_int(rewrite, -1);
  graph_edge strides = rewrite_strides(rewrite, indexed);
  graph_edge targets = EMIT(rewrite, "Sum", EMIT(rewrite, "Mul", indices, strides), last_axis);
  targets = rewrite_flatten(rewrite, targets);

  graph_edge counts[2] = {rewrite_product(rewrite, indexed), EMIT(rewrite, "Size", targets)};
  graph_edge width = rewrite_product(rewrite, rewrite_tail(rewrite, sizes, depth)), parts[2];
  for (size_t i = 0; i < 2; i++)
    parts[i] = EMIT(rewrite, "Reshape", rewrite_input(rewrite, i ? UPDATES : TENSOR),
                    EMIT(rewrite, "Pack", counts[i], width));
  targets = rewrite_concat(rewrite, 0, EDGES(rewrite_range(rewrite, counts[0]), targets));
  return (scatter){rewrite_concat(rewrite, 0, (edge_list){parts, 2}), targets, counts[0], sizes};
}

bool node_checks_indices(const graph_node *node) {
  return !span_is(attr_as_string(node_attr(node, "bad_indices_policy")), "IGNORE");
}

/* Of several updates of one row, the last wins. */
bool expand_scatter_update(rewriter *rewrite) {
  if (!node_checks_indices(rewrite->node)) return false;
  scatter all = stack_updates(rewrite);
  graph_edge order = rewrite_range(rewrite, EMIT(rewrite, "Size", all.targets));
  graph_edge last = EMIT(rewrite, "UnsortedSegmentMax", order, all.targets, all.row_count);
  rewrite_replace(rewrite, "Reshape", EDGES(EMIT(rewrite, "Gather", all.rows, last), all.sizes));
  return true;
}

/* UnsortedSegmentMax and Min start from the last finite number, and so never give `infinity`. */
static bool scatter_extreme(rewriter *rewrite, const char *op, float infinity) {
  if (!node_checks_indices(rewrite->node)) return false;
  scatter all = stack_updates(rewrite);
  graph_edge result = EMIT(rewrite, op, all.rows, all.targets, all.row_count);
  if (rewrite_is_float(rewrite)) {
    graph_edge limit = rewrite_number(rewrite, infinity, rewrite_dtype(rewrite));
    graph_edge others =
        rewrite_cast(rewrite, EMIT(rewrite, "NotEqual", all.rows, limit), DT(INT32));
    others = EMIT(rewrite, "UnsortedSegmentSum", others, all.targets, all.row_count);
    result = EMIT(rewrite, "SelectV2", rewrite_cast(rewrite, others, DT(BOOL)), result, limit);
  }
  rewrite_replace(rewrite, "Reshape", EDGES(result, all.sizes));
  return true;
}

bool expand_scatter_max(rewriter *rewrite) {
  return scatter_extreme(rewrite, "UnsortedSegmentMax", -INFINITY);
}

bool expand_scatter_min(rewriter *rewrite) {
  return scatter_extreme(rewrite, "UnsortedSegmentMin", INFINITY);
}

static bool scatter_and(rewriter *rewrite, const char *op) {
  if (!node_checks_indices(rewrite->node)) return false;
  graph_edge tensor = rewrite_input(rewrite, 0), indices = rewrite_input(rewrite, 1);
  graph_edge sizes = EMIT(rewrite, "Shape", tensor);
  sizes = rewrite_cast(rewrite, sizes, dtype_base(edge_type(indices).dtype));
  graph_edge spread = EMIT(rewrite, "ScatterNd", indices, rewrite_input(rewrite, 2), sizes);
  rewrite_replace(rewrite, op, EDGES(tensor, spread));
  return true;
}

bool expand_scatter_add(rewriter *rewrite) {
  return scatter_and(rewrite, "Add");
}

bool expand_scatter_sub(rewriter *rewrite) {
  return scatter_and(rewrite, "Sub");
}

/* The numbers of the elements that the node's slice takes from a tensor of these sizes. */
static graph_edge sliced_places(rewriter *rewrite, graph_edge sizes) {
  enum { BEGIN = 1, END, STRIDES };
  const graph_node *node = rewrite->node;
  const graph_edge *in = node->inputs.items;
  graph_edge places =
      EMIT(rewrite, "Reshape", rewrite_range(rewrite, rewrite_product(rewrite, sizes)), sizes);
  places = EMIT(rewrite, "StridedSlice", places, in[BEGIN], in[END], in[STRIDES]);
  for (size_t i = 0; i < node->attrs.count; i++)
    if (span_ends_with(span_of(node->attrs.entries[i]->key), "_mask"))
      rewrite_set_on(rewrite, places, node->attrs.entries[i]->key, node->attrs.entries[i]->value);
  return places;
}

bool decompose_slice_gradient(rewriter *rewrite) {
  enum { SIZES = 0, GRADIENT = 4 };
  graph_edge sizes = rewrite_cast(rewrite, rewrite_input(rewrite, SIZES), DT(INT32));
  graph_edge places = sliced_places(rewrite, sizes), count = rewrite_product(rewrite, sizes);
  graph_edge all =
      EMIT(rewrite, "UnsortedSegmentSum", rewrite_input(rewrite, GRADIENT), places, count);
  return REPLACE(rewrite, "Reshape", all, sizes);
}

bool decompose_slice_update(rewriter *rewrite) {
  enum { TENSOR = 0, UPDATE = 4 };
  const graph_edge *in = rewrite->node->inputs.items;
  graph_edge sizes = EMIT(rewrite, "Shape", in[TENSOR]), places = sliced_places(rewrite, sizes);
  graph_edge update = EMIT(rewrite, "BroadcastTo", in[UPDATE], EMIT(rewrite, "Shape", places));
  update = rewrite_flatten(rewrite, update);
  places = EMIT(rewrite, "Reshape", places, INTS(rewrite, -1, 1));
  graph_edge all =
      EMIT(rewrite, "TensorScatterUpdate", rewrite_flatten(rewrite, in[TENSOR]), places, update);
  return REPLACE(rewrite, "Reshape", all, sizes);
}
