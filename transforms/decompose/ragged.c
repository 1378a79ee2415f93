/* Ops on ragged tensors, as gathers. */
#include "transforms/decompose/builders.h"

enum { RAGGED_RANK_LIMIT = 4, NGRAM_LIMIT = 16 };

static graph_edge plus(rewriter *rewrite, graph_edge value, int64_t amount) {
  return EMIT(rewrite, "Add", value, rewrite_int(rewrite, amount));
}

/* For each number below `count`, how many of `values` are at most that. */
static graph_edge count_up_to(rewriter *rewrite, graph_edge values, graph_edge count) {
  graph_edge ones = EMIT(rewrite, "OnesLike", values);
  graph_edge counts = EMIT(rewrite, "UnsortedSegmentSum", ones, values, plus(rewrite, count, 1));
  graph_edge totals = EMIT(rewrite, "Cumsum", counts, rewrite_int(rewrite, 0));
  return rewrite_slice(rewrite, totals, 0, -1);
}

graph_edge ragged_row_ids(rewriter *rewrite, graph_edge splits, graph_edge value_count) {
  graph_edge ends = rewrite_slice(rewrite, splits, 1, INT32_MAX);
  return count_up_to(rewrite, rewrite_cast(rewrite, ends, DT(INT32)), value_count);
}

static graph_edge splits_of_row_ids(rewriter *rewrite, graph_edge ids, graph_edge row_count) {
  graph_edge ends = count_up_to(rewrite, ids, row_count);
  return rewrite_concat(rewrite, 0, EDGES(INTS(rewrite, 0), ends));
}

/* Item `axis` of the shape that was asked for, or `fallback` if that is -1. */
static graph_edge size_or(rewriter *rewrite, graph_edge wanted, size_t axis, graph_edge fallback) {
  graph_edge size = rewrite_item(rewrite, wanted, (int64_t)axis);
  graph_edge is_open = EMIT(rewrite, "Less", size, rewrite_int(rewrite, 0));
  return EMIT(rewrite, "Select", is_open, fallback, size);
}

/* Gives the row splits of each ragged axis, and their number: 0 if they cannot be read. */
static size_t read_partitions(rewriter *rewrite, graph_edge splits[RAGGED_RANK_LIMIT]) {
  enum { FIRST_PARTITION = 3 };
  const AttrValue__ListValue *kinds = attr_as_list(node_attr(rewrite->node, "row_partition_types"));
  if (!kinds->n_s || kinds->n_s + FIRST_PARTITION != rewrite->node->inputs.count) return 0;
  size_t first = span_is(span_of_bytes(kinds->s[0]), "FIRST_DIM_SIZE");
  if (kinds->n_s == first || kinds->n_s - first > RAGGED_RANK_LIMIT) return 0;
  for (size_t i = first; i < kinds->n_s; i++) {
    span kind = span_of_bytes(kinds->s[i]);
    if (!span_is(kind, "ROW_SPLITS") && !(i && span_is(kind, "VALUE_ROWIDS"))) return 0;
  }
  graph_edge row_count = {0};
  for (size_t i = 0; i < kinds->n_s; i++) {
    graph_edge given =
        rewrite_cast(rewrite, rewrite_input(rewrite, FIRST_PARTITION + i), DT(INT32));
    if (i < first) {
      row_count = given;
      continue;
    }
    bool are_splits = span_is(span_of_bytes(kinds->s[i]), "ROW_SPLITS");
    splits[i - first] = are_splits ? given : splits_of_row_ids(rewrite, given, row_count);
    if (i + 1 < kinds->n_s) row_count = rewrite_item(rewrite, splits[i - first], -1);
  }
  return kinds->n_s - first;
}

/* From a tensor of rows to one of their items, with a further axis. On each level, the index one
 * past the last stands for padding. */
static graph_edge index_items(rewriter *rewrite, graph_edge rows, graph_edge splits,
                              graph_edge wanted, size_t axis) {
  graph_edge zero = INTS(rewrite, 0), total = rewrite_slice(rewrite, splits, -1, INT32_MAX);
  graph_edge ends = rewrite_slice(rewrite, splits, 1, INT32_MAX);
  ends = rewrite_concat(rewrite, 0, EDGES(ends, total));
  graph_edge longest = EMIT(rewrite, "Max", EMIT(rewrite, "Sub", ends, splits), zero);
  graph_edge steps = rewrite_range(rewrite, size_or(rewrite, wanted, axis, longest));
  rows = EMIT(rewrite, "ExpandDims", rows, rewrite_int(rewrite, -1));
  graph_edge items = EMIT(rewrite, "Add", EMIT(rewrite, "Gather", splits, rows), steps);
  graph_edge is_inside = EMIT(rewrite, "Less", items, EMIT(rewrite, "Gather", ends, rows));
  graph_edge padding = EMIT(rewrite, "Add", EMIT(rewrite, "ZerosLike", items), total);
  return EMIT(rewrite, "Select", is_inside, items, padding);
}

bool decompose_ragged_to_tensor(rewriter *rewrite) {
  enum { SHAPE, VALUES, DEFAULT };
  graph_edge splits[RAGGED_RANK_LIMIT], values = rewrite_input(rewrite, VALUES);
  size_t levels = read_partitions(rewrite, splits);
  if (!levels) return false;
  /* The scalar -1 means that no size is given. */
  graph_edge wanted = rewrite_cast(rewrite, rewrite_input(rewrite, SHAPE), DT(INT32));
  wanted = rewrite_flatten(rewrite, wanted);
  wanted = rewrite_concat(rewrite, 0, EDGES(wanted, INTS(rewrite, -1, -1, -1, -1)));
  graph_edge row_count = plus(rewrite, EMIT(rewrite, "Size", splits[0]), -1);
  graph_edge indices = rewrite_range(rewrite, size_or(rewrite, wanted, 0, row_count));
  indices = EMIT(rewrite, "Minimum", indices, row_count);
  for (size_t i = 0; i < levels; i++)
    indices = index_items(rewrite, indices, splits[i], wanted, i + 1);

  graph_edge sizes = rewrite_slice(rewrite, EMIT(rewrite, "Shape", values), 1, INT32_MAX);
  sizes = rewrite_concat(rewrite, 0, EDGES(INTS(rewrite, 1), sizes));
  graph_edge padding = rewrite_input(rewrite, DEFAULT);
  padding = shape_equal(edge_type(padding).shape, SCALAR_SHAPE)
                ? EMIT(rewrite, "Fill", sizes, padding)
                : EMIT(rewrite, "BroadcastTo", padding, sizes);
  values = rewrite_concat(rewrite, 0, EDGES(values, padding));
  rewrite_replace(rewrite, "Gather", EDGES(values, indices));
  return true;
}

/* The row splits for rows of these int32 lengths, and for each of their items the row that it is in
 * and its place there. */
typedef struct row_items {
  graph_edge splits, rows, places;
} row_items;

static row_items items_of_rows(rewriter *rewrite, graph_edge lengths) {
  graph_edge ends = EMIT(rewrite, "Cumsum", lengths, rewrite_int(rewrite, 0));
  row_items items = {.splits = rewrite_concat(rewrite, 0, EDGES(INTS(rewrite, 0), ends))};
  graph_edge count = rewrite_item(rewrite, items.splits, -1);
  items.rows = count_up_to(rewrite, ends, count);
  items.places = EMIT(rewrite, "Sub", rewrite_range(rewrite, count),
                      EMIT(rewrite, "Gather", items.splits, items.rows));
  return items;
}

/* For integers. Each input is a scalar or has a value for each row. */
bool decompose_ragged_range(rewriter *rewrite) {
  enum { START, LIMIT, STEP };
  const graph_edge *in = rewrite->node->inputs.items;
  if (rewrite_is_float(rewrite)) return false;
  /* The negative of the distance, rounded down, is the length rounded up. */
  graph_edge lengths =
      EMIT(rewrite, "FloorDiv", EMIT(rewrite, "Sub", in[START], in[LIMIT]), in[STEP]);
  lengths = rewrite_flatten(rewrite, EMIT(rewrite, "Relu", EMIT(rewrite, "Neg", lengths)));
  row_items items = items_of_rows(rewrite, rewrite_cast(rewrite, lengths, DT(INT32)));
  graph_edge zeros = EMIT(rewrite, "ZerosLike", lengths);
  graph_edge starts = EMIT(rewrite, "Gather", EMIT(rewrite, "Add", zeros, in[START]), items.rows);
  graph_edge steps = EMIT(rewrite, "Gather", EMIT(rewrite, "Add", zeros, in[STEP]), items.rows);
  steps = EMIT(rewrite, "Mul", steps, rewrite_cast(rewrite, items.places, rewrite_dtype(rewrite)));
  rewrite_forward(rewrite, EDGES(rewrite_cast(rewrite, items.splits, rewrite->node->outputs->dtype),
                                 EMIT(rewrite, "Add", starts, steps)));
  return true;
}

/* For a vector of indices. The inputs are the row splits of each level, the values, and those. */
bool decompose_ragged_gather(rewriter *rewrite) {
  size_t levels = rewrite->node->inputs.count - 2;
  graph_edge picked = rewrite_input(rewrite, levels + 1), outputs[RAGGED_RANK_LIMIT + 1];
  if (levels > RAGGED_RANK_LIMIT || edge_type(picked).shape.rank != 1 ||
      rewrite->node->output_count != levels + 1)
    return false;
  for (size_t i = 0; i < levels; i++) {
    graph_edge splits = rewrite_cast(rewrite, rewrite_input(rewrite, i), DT(INT32));
    graph_edge starts = EMIT(rewrite, "Gather", splits, picked);
    graph_edge ends = EMIT(rewrite, "Gather", rewrite_slice(rewrite, splits, 1, INT32_MAX), picked);
    row_items items = items_of_rows(rewrite, EMIT(rewrite, "Sub", ends, starts));
    picked = EMIT(rewrite, "Add", EMIT(rewrite, "Gather", starts, items.rows), items.places);
    outputs[i] = rewrite_cast(rewrite, items.splits, rewrite->node->outputs[i].dtype);
  }
  outputs[levels] = EMIT(rewrite, "Gather", rewrite_input(rewrite, levels), picked);
  rewrite_forward(rewrite, (edge_list){outputs, levels + 1});
  return true;
}

/* The places where `width` words of one row start. */
static graph_edge ngram_starts(rewriter *rewrite, graph_edge words_left, int64_t width) {
  graph_edge fits = EMIT(rewrite, "GreaterEqual", words_left, rewrite_int(rewrite, width));
  return rewrite_cast(rewrite, rewrite_where(rewrite, fits), DT(INT32));
}

/* Without padding only. */
bool decompose_ngrams(rewriter *rewrite) {
  const graph_node *node = rewrite->node;
  const AttrValue__ListValue *widths = attr_as_list(node_attr(node, "ngram_widths"));
  const AttrValue *separator = node_attr(node, "separator");
  if (attr_as_int(node_attr(node, "pad_width"), 1) || !separator || !widths->n_i ||
      attr_as_bool(node_attr(node, "preserve_short_sequences"), true) || widths->n_i > NGRAM_LIMIT)
    return false;
  for (size_t i = 0; i < widths->n_i; i++)
    if (widths->i[i] < 1 || widths->i[i] > INT32_MAX) return false;
  graph_edge words = rewrite_input(rewrite, 0), count = EMIT(rewrite, "Size", words);
  graph_edge splits = rewrite_cast(rewrite, rewrite_input(rewrite, 1), DT(INT32));
  graph_edge rows = ragged_row_ids(rewrite, splits, count);
  graph_edge ends = rewrite_slice(rewrite, splits, 1, INT32_MAX);
  graph_edge row_ends = EMIT(rewrite, "Gather", ends, rows);
  graph_edge words_left = EMIT(rewrite, "Sub", row_ends, rewrite_range(rewrite, count));
  graph_edge grams[NGRAM_LIMIT], gram_rows[NGRAM_LIMIT], last_axis = rewrite_int(rewrite, 1);
  for (size_t i = 0; i < widths->n_i; i++) {
    graph_edge starts = ngram_starts(rewrite, words_left, widths->i[i]);
    gram_rows[i] = EMIT(rewrite, "Gather", rows, starts);
    graph_edge steps = rewrite_range(rewrite, rewrite_int(rewrite, widths->i[i]));
    graph_edge places = EMIT(rewrite, "Add", EMIT(rewrite, "ExpandDims", starts, last_axis), steps);
    graph_edge parts = EMIT(rewrite, "Gather", words, places);
    grams[i] =
        rewrite_emit_with(rewrite, "ReduceJoin", "separator", separator, EDGES(parts, last_axis));
  }
  /* This sorts by row, then by width, then by place. */
  rows = rewrite_concat(rewrite, 0, (edge_list){gram_rows, widths->n_i});
  graph_edge order = rewrite_argsort(rewrite, rows);
  graph_edge all = rewrite_concat(rewrite, 0, (edge_list){grams, widths->n_i});
  all = EMIT(rewrite, "Gather", all, order);
  splits = splits_of_row_ids(rewrite, rows, EMIT(rewrite, "Size", ends));
  rewrite_forward(rewrite, EDGES(all, rewrite_cast(rewrite, splits, node->outputs[1].dtype)));
  return true;
}
