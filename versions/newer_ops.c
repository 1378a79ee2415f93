/* Newer ops in terms of older ones. */
#include "graph/tensor.h"
#include "versions/rewrite_steps.h"

enum { RESERVE_SPACE = 5 }; /* The output of FusedBatchNormV3, and the input of its gradient. */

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

bool downgrade_batch_norm(rewriter *rewrite) {
  if (!rewrite->reserve_space_is_read)
    rewrite->reserve_space_is_read =
        find_reserve_space_readers(rewrite->scratch, rewrite->function);
  const bool *is_read = rewrite->reserve_space_is_read;
  rewrite_require(rewrite, is_read != NULL);
  if (!is_read || is_read[rewrite->node->id] || !has_four_dimensions(rewrite->node)) return false;
  rewrite_rename(rewrite, "FusedBatchNormV2");
  return true;
}

bool downgrade_batch_norm_gradient(rewriter *rewrite) {
  if (!has_four_dimensions(rewrite->node)) return false;
  rewrite->node->inputs.count = RESERVE_SPACE;
  rewrite_rename(rewrite, "FusedBatchNormGradV2");
  return true;
}

bool downgrade_mixed_matmul(rewriter *rewrite) {
  const graph_node *node = rewrite->node;
  DataType result = attr_as_type(node_attr(node, "Tout"));
  if (attr_as_type(node_attr(node, "Ta")) != result ||
      attr_as_type(node_attr(node, "Tb")) != result)
    return false;
  rewrite_replace(rewrite, "BatchMatMulV2",
                  EDGES(rewrite_input(rewrite, 0), rewrite_input(rewrite, 1)));
  return true;
}

/* Whether the input is a Const of one or two elements, all equal to `value`. */
static bool input_is(rewriter *rewrite, size_t index, double value) {
  const graph_node *source = rewrite_input(rewrite, index).node;
  const TensorProto *proto = attr_as_tensor(node_attr(source, "value"));
  tensor_view view;
  if (!proto || !node_has_trait(source, TRAIT_CONSTANT)) return false;
  graphferry_status status = tensor_decode(rewrite->scratch, proto, &view, NULL);
  rewrite_require(rewrite, status != GRAPHFERRY_NO_MEMORY);
  if (status != GRAPHFERRY_OK || !view.count || view.count > 2 || !view.bytes) return false;
  if (value == 0) return tensor_is_zero(&view);
  return tensor_number(&view, 0, 0) == value && tensor_number(&view, view.count - 1, 0) == value;
}

/* The first version of each op takes the `kept` inputs before k, and knows only k = 0. */
static bool use_main_diagonal(rewriter *rewrite, const char *to, size_t kept) {
  if (!input_is(rewrite, kept, 0)) return false;
  /* In a loop of Enter nodes, k may be all that stops the node after the last round. */
  rewrite_wait_for(rewrite, rewrite_input(rewrite, kept));
  rewrite->node->inputs.count = kept;
  rewrite_rename(rewrite, to);
  return true;
}

bool downgrade_matrix_diag(rewriter *rewrite) {
  enum { ROWS = 2, COLUMNS, PADDING };
  return input_is(rewrite, ROWS, -1) && input_is(rewrite, COLUMNS, -1) &&
         input_is(rewrite, PADDING, 0) && use_main_diagonal(rewrite, "MatrixDiag", 1);
}

bool downgrade_matrix_diag_part(rewriter *rewrite) {
  return use_main_diagonal(rewrite, "MatrixDiagPart", 1);
}

bool downgrade_matrix_set_diag(rewriter *rewrite) {
  return use_main_diagonal(rewrite, "MatrixSetDiag", 2);
}

bool downgrade_growing_list(rewriter *rewrite) {
  static const char key[] = "resize_if_index_out_of_bounds";
  if (!attr_as_bool(node_attr(rewrite->node, key), false)) return false;
  graph_edge list = rewrite_input(rewrite, 0), one = rewrite_int(rewrite, 1);
  graph_edge needed = rewrite_emit(rewrite, "Add", EDGES(rewrite_input(rewrite, 1), one));
  graph_edge length = rewrite_emit(rewrite, "TensorListLength", EDGES(list));
  length = rewrite_emit(rewrite, "Maximum", EDGES(length, needed));
  rewrite->node->inputs.items[0] = rewrite_emit(rewrite, "TensorListResize", EDGES(list, length));
  rewrite_unset(rewrite, key);
  return true;
}

bool downgrade_bincount(rewriter *rewrite) {
  value_type values = edge_type(rewrite_input(rewrite, 0));
  if (values.shape.rank != 1 || dtype_base(values.dtype) != DT(INT32) ||
      attr_as_bool(node_attr(rewrite->node, "binary_output"), false))
    return false;
  rewrite_rename(rewrite, "Bincount");
  return true;
}

/* The older op takes each key as a scalar of its own. */
bool downgrade_parse_example(rewriter *rewrite) {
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
  rewrite_rename(rewrite, "ParseExample");
  rewrite_set(rewrite, "Nsparse", attr_int(memory, counts[0]));
  rewrite_set(rewrite, "Ndense", attr_int(memory, counts[1]));
  return true;
}

/* The older ops take as inputs what these have as attributes. */
bool downgrade_static_regex(rewriter *rewrite) {
  const char *to = rewrite->node->op + strlen("Static");
  static const char *const keys[] = {"pattern", "rewrite"};
  graph_edge inputs[3] = {rewrite_input(rewrite, 0)};
  size_t count = op_find_attr(rewrite->node->info->def, keys[1]) ? 2 : 1;
  for (size_t i = 0; i < count; i++)
    if (!node_attr(rewrite->node, keys[i])) return false;
  for (size_t i = 0; i < count; i++)
    inputs[i + 1] = rewrite_string(rewrite, attr_as_string(node_attr(rewrite->node, keys[i])));
  rewrite_replace(rewrite, to, (edge_list){inputs, count + 1});
  return true;
}

/* For an op that only saves memory. */
bool downgrade_to_no_op(rewriter *rewrite) {
  rewrite_replace_with_no_op(rewrite);
  return true;
}
