/* Newer ops in terms of older ones. */
#include <math.h>

#include "graph/tensor.h"
#include "versions/rewrite_steps.h"

enum { RESERVE_SPACE = 5 }; /* The output of FusedBatchNormV3, and the input of its gradient. */

static DataType element_type(const rewriter *rewrite) {
  return attr_as_type(node_attr(rewrite->node, "T"));
}

static bool has_four_dimensions(const graph_node *node) {
  return attr_as_string(node_attr(node, "data_format")).size == strlen("NHWC");
}

static bool *find_reserve_space_readers(arena *memory, const graph_function *function) {
  bool *is_read = ARENA_ARRAY(memory, bool, function_size(function));
  for (size_t i = 0; is_read && i < function->nodes.count; i++) {
    const graph_node *node = function->nodes.items[i];
    bool is_gradient = text_equal(node->op, "FusedBatchNormGradV3");
    for (size_t j = 0; j < node->inputs.count; j++)
      if (node->inputs.items[j].port == RESERVE_SPACE && !(is_gradient && j == RESERVE_SPACE))
        is_read[node->inputs.items[j].node->id] = true;
  }
  for (size_t i = 0; is_read && i < function->results.count; i++)
    if (function->results.items[i].source.port == RESERVE_SPACE)
      is_read[function->results.items[i].source.node->id] = true;
  return is_read;
}

bool lower_batch_norm(rewriter *rewrite, const char *to) {
  if (!rewrite->reserve_space_is_read)
    rewrite->reserve_space_is_read =
        find_reserve_space_readers(rewrite->scratch, rewrite->function);
  const bool *is_read = rewrite->reserve_space_is_read;
  rewrite_require(rewrite, is_read != NULL);
  if (!is_read || is_read[rewrite->node->id] || !has_four_dimensions(rewrite->node)) return false;
  rewrite_rename(rewrite, to);
  return true;
}

bool lower_batch_norm_gradient(rewriter *rewrite, const char *to) {
  if (!has_four_dimensions(rewrite->node)) return false;
  rewrite->node->inputs.count = RESERVE_SPACE;
  rewrite_rename(rewrite, to);
  return true;
}

bool lower_mixed_matmul(rewriter *rewrite, const char *to) {
  const graph_node *node = rewrite->node;
  DataType result = attr_as_type(node_attr(node, "Tout"));
  if (attr_as_type(node_attr(node, "Ta")) != result ||
      attr_as_type(node_attr(node, "Tb")) != result)
    return false;
  rewrite_replace(rewrite, to, EDGES(rewrite_input(rewrite, 0), rewrite_input(rewrite, 1)));
  return true;
}

/* Whether two values are sure to have the same shape, apart from their last `ignored` sizes. An
 * unknown size may be 1, and so broadcast. */
static bool surely_alike(graph_edge left, graph_edge right, uint32_t ignored) {
  shape a = edge_type(left).shape, b = edge_type(right).shape;
  if (!a.ranked || !b.ranked || a.rank != b.rank) return false;
  for (uint32_t i = 0; i + ignored < a.rank; i++)
    if (a.dims[i] != b.dims[i] || a.dims[i] == UNKNOWN_SIZE) return false;
  return true;
}

/* Not by SplitV, which 1.10 refuses when a part is empty. */
static graph_edge slice_of(rewriter *rewrite, graph_edge vector, int64_t start, int64_t end) {
  graph_edge from = rewrite_vector(rewrite, &start, 1), until = rewrite_vector(rewrite, &end, 1);
  graph_edge step = rewrite_vector(rewrite, (int64_t[]){1}, 1);
  return rewrite_emit(rewrite, "StridedSlice", EDGES(vector, from, until, step));
}

bool lower_broadcasting_matmul(rewriter *rewrite, const char *to) {
  graph_edge operands[2] = {rewrite_input(rewrite, 0), rewrite_input(rewrite, 1)};
  if (!surely_alike(operands[0], operands[1], 2)) {
    graph_edge axis = rewrite_int(rewrite, 0), batches[2], matrices[2];
    for (int i = 0; i < 2; i++) {
      graph_edge sizes = rewrite_emit(rewrite, "Shape", EDGES(operands[i]));
      batches[i] = slice_of(rewrite, sizes, 0, -2);
      matrices[i] = slice_of(rewrite, sizes, -2, RANK_LIMIT);
    }
    graph_edge batch = rewrite_emit(rewrite, "BroadcastArgs", EDGES(batches[0], batches[1]));
    for (int i = 0; i < 2; i++) {
      graph_edge sizes = rewrite_emit(rewrite, "ConcatV2", EDGES(batch, matrices[i], axis));
      operands[i] = rewrite_emit(rewrite, "BroadcastTo", EDGES(operands[i], sizes));
    }
  }
  rewrite_replace(rewrite, to, EDGES(operands[0], operands[1]));
  return true;
}

/* Select takes values of one shape, and a condition that is a scalar or of that shape too. */
bool lower_select(rewriter *rewrite, const char *to) {
  graph_edge operands[3];
  for (size_t i = 0; i < 3; i++) operands[i] = rewrite_input(rewrite, i);
  int first = shape_equal(edge_type(operands[0]).shape, SCALAR_SHAPE);
  if (!surely_alike(operands[first], operands[2], 0) ||
      !surely_alike(operands[1], operands[2], 0)) {
    graph_edge all = rewrite_emit(rewrite, "Shape", EDGES(operands[first]));
    for (int i = first + 1; i < 3; i++) {
      graph_edge sizes = rewrite_emit(rewrite, "Shape", EDGES(operands[i]));
      all = rewrite_emit(rewrite, "BroadcastArgs", EDGES(all, sizes));
    }
    for (int i = first; i < 3; i++)
      operands[i] = rewrite_emit(rewrite, "BroadcastTo", EDGES(operands[i], all));
  }
  rewrite_replace(rewrite, to, EDGES(operands[0], operands[1], operands[2]));
  return true;
}

bool has_real_type(const graph_node *node) {
  const dtype_info *type = dtype_describe(attr_as_type(node_attr(node, "T")));
  return type && type->family == DTYPE_FLOAT;
}

/* `to` is Pad for a convolution, which pads with zeros, and PadV2 for a maximum. */
bool lower_explicit_padding(rewriter *rewrite, const char *to) {
  graph_node *node = rewrite->node;
  const AttrValue__ListValue *sizes = attr_as_list(node_attr(node, "explicit_paddings"));
  bool is_maximum = text_equal(to, "PadV2");
  if (!span_is(attr_as_string(node_attr(node, "padding")), "EXPLICIT") || sizes->n_i != 8 ||
      (is_maximum && !has_real_type(rewrite->node)))
    return false;
  for (size_t i = 0; i < sizes->n_i; i++)
    if (sizes->i[i] < 0 || sizes->i[i] > INT32_MAX) return false;
  graph_edge inputs[3] = {rewrite_input(rewrite, 0),
                          rewrite_ints(rewrite, sizes->i, (shape){true, 2, (int64_t[]){4, 2}})};
  if (is_maximum) inputs[2] = rewrite_number(rewrite, -INFINITY, element_type(rewrite));
  node->inputs.items[0] = rewrite_emit(rewrite, to, (edge_list){inputs, is_maximum ? 3 : 2});
  rewrite_set(rewrite, "padding", attr_string(rewrite->graph->memory, span_of("VALID")));
  rewrite_unset(rewrite, "explicit_paddings");
  return true;
}

/* Whether the input is a Const of one or two elements, all equal to `value`. */
static bool input_is(rewriter *rewrite, size_t index, double value) {
  const graph_node *source = rewrite_input(rewrite, index).node;
  const TensorProto *proto = attr_as_tensor(node_attr(source, "value"));
  tensor_view view;
  if (!proto || !text_equal(source->op, "Const")) return false;
  graphferry_status status = tensor_decode(rewrite->scratch, proto, &view, NULL);
  rewrite_require(rewrite, status != GRAPHFERRY_NO_MEMORY);
  if (status != GRAPHFERRY_OK || !view.count || view.count > 2 || !view.bytes) return false;
  if (value == 0) return tensor_is_zero(&view);
  return tensor_number(&view, 0, 0) == value && tensor_number(&view, view.count - 1, 0) == value;
}

/* The inputs are (input, diagonal, k), (input, k, padding) or (diagonal, k, rows, columns,
 * padding).
 */
bool lower_diagonal(rewriter *rewrite, const char *to) {
  size_t kept = text_equal(to, "MatrixSetDiag") ? 2 : 1;
  if (!input_is(rewrite, kept, 0)) return false;
  if (text_equal(to, "MatrixDiag") &&
      !(input_is(rewrite, 2, -1) && input_is(rewrite, 3, -1) && input_is(rewrite, 4, 0)))
    return false;
  /* In a loop of Enter nodes, k may be all that stops the node after the last round. */
  rewrite_wait_for(rewrite, rewrite_input(rewrite, kept));
  rewrite->node->inputs.count = kept;
  rewrite_rename(rewrite, to);
  return true;
}

bool lower_leaky_relu(rewriter *rewrite, const char *to) {
  const AttrValue *slope = node_attr(rewrite->node, "alpha");
  if (slope->value_case != ATTR_KIND(F)) return false;
  graph_edge x = rewrite_input(rewrite, 0);
  graph_edge zero = rewrite_number(rewrite, 0, element_type(rewrite));
  graph_edge alpha = rewrite_number(rewrite, slope->f, element_type(rewrite));
  graph_edge is_positive = rewrite_emit(rewrite, "Greater", EDGES(x, zero));
  graph_edge scaled = rewrite_emit(rewrite, "Mul", EDGES(x, alpha));
  rewrite_replace(rewrite, to, EDGES(is_positive, x, scaled));
  return true;
}

/* The node becomes `op` of x and `y`, but 0 wherever its input `guard` is. */
static bool apply_unless_zero(rewriter *rewrite, const char *op, graph_edge y, size_t guard) {
  graph_edge value = rewrite_emit(rewrite, op, EDGES(rewrite_input(rewrite, 0), y));
  graph_edge zero = rewrite_number(rewrite, 0, element_type(rewrite));
  graph_edge is_zero = rewrite_emit(rewrite, "Equal", EDGES(rewrite_input(rewrite, guard), zero));
  rewrite_replace(rewrite, "SelectV2", EDGES(is_zero, zero, value));
  return true;
}

bool lower_unless_x_is_zero(rewriter *rewrite, const char *to) {
  return has_real_type(rewrite->node) &&
         apply_unless_zero(rewrite, to, rewrite_input(rewrite, 1), 0);
}

bool lower_unless_y_is_zero(rewriter *rewrite, const char *to) {
  return has_real_type(rewrite->node) &&
         apply_unless_zero(rewrite, to, rewrite_input(rewrite, 1), 1);
}

bool lower_xlogy(rewriter *rewrite, const char *to) {
  if (!has_real_type(rewrite->node)) return false;
  graph_edge logarithm = rewrite_emit(rewrite, to, EDGES(rewrite_input(rewrite, 1)));
  return apply_unless_zero(rewrite, "Mul", logarithm, 0);
}

bool lower_truncating_division(rewriter *rewrite, const char *to) {
  if (!has_real_type(rewrite->node)) return false;
  graph_edge quotient =
      rewrite_emit(rewrite, to, EDGES(rewrite_input(rewrite, 0), rewrite_input(rewrite, 1)));
  graph_edge zero = rewrite_number(rewrite, 0, element_type(rewrite));
  graph_edge is_negative = rewrite_emit(rewrite, "Less", EDGES(quotient, zero));
  graph_edge above = rewrite_emit(rewrite, "Ceil", EDGES(quotient));
  graph_edge below = rewrite_emit(rewrite, "Floor", EDGES(quotient));
  rewrite_replace(rewrite, "Select", EDGES(is_negative, above, below));
  return true;
}

bool lower_growing_list(rewriter *rewrite, const char *to) {
  static const char key[] = "resize_if_index_out_of_bounds";
  if (!attr_as_bool(node_attr(rewrite->node, key), false)) return false;
  graph_edge list = rewrite_input(rewrite, 0), one = rewrite_int(rewrite, 1);
  graph_edge needed = rewrite_emit(rewrite, "Add", EDGES(rewrite_input(rewrite, 1), one));
  graph_edge length = rewrite_emit(rewrite, "TensorListLength", EDGES(list));
  length = rewrite_emit(rewrite, "Maximum", EDGES(length, needed));
  rewrite->node->inputs.items[0] = rewrite_emit(rewrite, to, EDGES(list, length));
  rewrite_unset(rewrite, key);
  return true;
}

bool lower_bincount(rewriter *rewrite, const char *to) {
  value_type values = edge_type(rewrite_input(rewrite, 0));
  if (values.shape.rank != 1 || dtype_base(values.dtype) != DT(INT32) ||
      attr_as_bool(node_attr(rewrite->node, "binary_output"), false))
    return false;
  rewrite_rename(rewrite, to);
  return true;
}

/* The older op takes each key as a scalar of its own. */
bool lower_parse_example(rewriter *rewrite, const char *to) {
  enum { SERIALIZED, NAMES, SPARSE_KEYS, DENSE_KEYS, RAGGED_KEYS, FIRST_DEFAULT };
  arena *memory = rewrite->graph->memory;
  graph_node *node = rewrite->node;
  shape examples = edge_type(rewrite_input(rewrite, SERIALIZED)).shape;
  if (!examples.ranked || examples.rank != 1 ||
      attr_as_list(node_attr(node, "ragged_value_types"))->n_type)
    return false;
  int64_t counts[2] = {attr_as_int(node_attr(node, "num_sparse"), 0),
                       (int64_t)node->inputs.count - FIRST_DEFAULT};
  graph_node changed = {0};
  bool has_room = graph_add_input(rewrite->graph, &changed, rewrite_input(rewrite, SERIALIZED)) &&
                  graph_add_input(rewrite->graph, &changed, rewrite_input(rewrite, NAMES));
  for (size_t i = 0; i < 2; i++) {
    if (!counts[i]) continue;
    graph_edge keys = rewrite_emit_with(rewrite, "Unpack", "num", attr_int(memory, counts[i]),
                                        EDGES(rewrite_input(rewrite, SPARSE_KEYS + i)));
    for (uint32_t port = 0; port < counts[i]; port++)
      has_room &= graph_add_input(rewrite->graph, &changed, sibling_output(keys, port));
  }
  for (size_t i = FIRST_DEFAULT; i < node->inputs.count; i++)
    has_room &= graph_add_input(rewrite->graph, &changed, rewrite_input(rewrite, i));
  if (!rewrite_require(rewrite, has_room)) return false;
  node->inputs = changed.inputs;
  rewrite_rename(rewrite, to);
  rewrite_set(rewrite, "Nsparse", attr_int(memory, counts[0]));
  rewrite_set(rewrite, "Ndense", attr_int(memory, counts[1]));
  return true;
}

/* The older ops take as inputs what these have as attributes. */
bool lower_static_regex(rewriter *rewrite, const char *to) {
  static const char *const keys[] = {"pattern", "rewrite"};
  graph_edge inputs[3] = {rewrite_input(rewrite, 0)};
  size_t count = text_equal(to, "RegexReplace") ? 2 : 1;
  for (size_t i = 0; i < count; i++)
    if (!node_attr(rewrite->node, keys[i])) return false;
  for (size_t i = 0; i < count; i++)
    inputs[i + 1] = rewrite_string(rewrite, attr_as_string(node_attr(rewrite->node, keys[i])));
  rewrite_replace(rewrite, to, (edge_list){inputs, count + 1});
  return true;
}

/* For an op that only saves memory. */
bool lower_to_nothing(rewriter *rewrite, const char *to) {
  (void)to;
  rewrite_replace_with_no_op(rewrite);
  return true;
}
