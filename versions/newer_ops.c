/* Newer ops in terms of older ones. */
#include "transforms/decompose/builders.h"
#include "versions/rewrite_steps.h"

bool downgrade_mixed_matmul(rewriter *rewrite) {
  graph_edge operands[2];
  for (size_t i = 0; i < 2; i++)
    operands[i] = rewrite_cast(rewrite, rewrite_input(rewrite, i), rewrite->node->outputs->dtype);
  rewrite_replace(rewrite, "BatchMatMulV2", (edge_list){operands, 2});
  return true;
}

static bool input_is(rewriter *rewrite, size_t index, double value) {
  tensor_view view;
  double number;
  if (value != 0) return rewrite_read_number(rewrite, index, &number) && number == value;
  return rewrite_read_constant(rewrite, rewrite_input(rewrite, index), &view) && view.count &&
         tensor_is_zero(&view);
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

/* The op fails if the value has another shape than the variable. The handle may not tell that. */
bool downgrade_checked_assignment(rewriter *rewrite) {
  static const char key[] = "validate_shape";
  if (!attr_as_bool(node_attr(rewrite->node, key), false)) return false;
  rewrite_unset(rewrite, key);
  value_type handle = edge_type(rewrite_input(rewrite, 0));
  graph_edge *value = &rewrite->node->inputs.items[1];
  if (!handle.subtype_count || !handle.subtypes->shape.ranked ||
      shape_equal(handle.subtypes->shape, edge_type(*value).shape))
    return true;
  const AttrValue *declared = attr_shape(rewrite->graph->memory, handle.subtypes->shape);
  *value = rewrite_emit_with(rewrite, "EnsureShape", "shape", declared, EDGES(*value));
  return true;
}
