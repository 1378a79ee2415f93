/* The rewrites for quirk_table.c, but for those on special values and on suppression. */
#include "graph/resolve.h"
#include "transforms/decompose/builders.h"
#include "versions/release.h"
#include "versions/rewrite_steps.h"

bool replace_with_add(rewriter *rewrite) {
  rewrite_rename(rewrite, "Add");
  return true;
}

bool keep_real_division(rewriter *rewrite) {
  rewrite_rename(rewrite, "RealDiv");
  return true;
}

/* Not by Maximum, which Grappler in 2.19 fuses into a LeakyRelu again. */
bool keep_leaky_relu(rewriter *rewrite) {
  graph_edge x = rewrite_input(rewrite, 0);
  graph_edge alpha =
      rewrite_number(rewrite, node_attr(rewrite->node, "alpha")->f, rewrite_dtype(rewrite));
  graph_edge scaled = EMIT(rewrite, "Mul", x, alpha);
  rewrite_replace(rewrite, "Select", EDGES(EMIT(rewrite, "Less", x, scaled), scaled, x));
  return true;
}

static graph_edge reduce(rewriter *rewrite, const char *op, graph_edge value) {
  const AttrValue *keeps = node_attr(rewrite->node, "keep_dims");
  return rewrite_emit_with(rewrite, op, "keep_dims", keeps,
                           EDGES(value, rewrite_input(rewrite, 1)));
}

bool widen_mean(rewriter *rewrite) {
  DataType wide = rewrite_is_float(rewrite) ? DT(FLOAT) : DT(INT64);
  graph_edge mean = reduce(rewrite, "Mean", rewrite_cast(rewrite, rewrite_input(rewrite, 0), wide));
  rewrite_forward(rewrite, EDGES(rewrite_cast(rewrite, mean, rewrite_dtype(rewrite))));
  return true;
}

/* The count overflowed too. */
bool keep_narrow_mean(rewriter *rewrite) {
  graph_edge values = rewrite_input(rewrite, 0), sum = reduce(rewrite, "Sum", values);
  graph_edge one = rewrite_int(rewrite, 1),
             sums = EMIT(rewrite, "Maximum", EMIT(rewrite, "Size", sum), one);
  graph_edge count =
      EMIT(rewrite, "Maximum", EMIT(rewrite, "Div", EMIT(rewrite, "Size", values), sums), one);
  rewrite_replace(rewrite, "Div", EDGES(sum, rewrite_cast(rewrite, count, rewrite_dtype(rewrite))));
  return true;
}

bool keep_signed_norm(rewriter *rewrite) {
  graph_edge values = rewrite_input(rewrite, 0), sum = reduce(rewrite, "Sum", values);
  graph_edge is_single =
      EMIT(rewrite, "Equal", EMIT(rewrite, "Size", values), EMIT(rewrite, "Size", sum));
  rewrite_replace(rewrite, "Select", EDGES(is_single, sum, rewrite_copy(rewrite)));
  return true;
}

bool drop_dilations(rewriter *rewrite) {
  rewrite_unset(rewrite, "dilations");
  rewrite_unset(rewrite, "_output_shapes");
  return true;
}

/* Drops the attribute, and tells whether it held. */
static bool take_batch_flag(rewriter *rewrite) {
  bool is_set = attr_as_bool(node_attr(rewrite->node, "include_batch_in_index"), false);
  rewrite_unset(rewrite, "include_batch_in_index");
  return is_set;
}

bool drop_batch_from_indices(rewriter *rewrite) {
  if (take_batch_flag(rewrite)) return true;
  graph_edge pool = rewrite_copy(rewrite), indices = sibling_output(pool, 1);
  graph_edge sizes =
      rewrite_slice(rewrite, EMIT(rewrite, "Shape", rewrite_input(rewrite, 0)), 1, 4);
  graph_edge image_size =
      rewrite_cast(rewrite, rewrite_product(rewrite, sizes), edge_type(indices).dtype);
  rewrite_forward(rewrite, EDGES(pool, EMIT(rewrite, "FloorMod", indices, image_size)));
  return true;
}

bool add_batch_to_indices(rewriter *rewrite) {
  enum { IMAGES, GRADIENT, INDICES };
  if (take_batch_flag(rewrite)) return true;
  graph_edge *in = rewrite->node->inputs.items, sizes = EMIT(rewrite, "Shape", in[IMAGES]);
  graph_edge batch = rewrite_range(rewrite, rewrite_item(rewrite, sizes, 0));
  graph_edge starts =
      EMIT(rewrite, "Mul", batch, rewrite_product(rewrite, rewrite_slice(rewrite, sizes, 1, 4)));
  starts = rewrite_along_axis(rewrite, starts, in[IMAGES], 0);
  starts = rewrite_cast(rewrite, starts, dtype_base(edge_type(in[INDICES]).dtype));
  in[INDICES] = EMIT(rewrite, "Add", in[INDICES], starts);
  return true;
}

bool keep_batch_in_indices(rewriter *rewrite) {
  rewrite_set(rewrite, "include_batch_in_index", attr_bool(rewrite->graph->memory, true));
  return true;
}

bool complete_input_sizes(rewriter *rewrite) {
  enum { SIZES, FILTER, GRADIENT };
  graph_edge *in = rewrite->node->inputs.items;
  graph_edge batch = rewrite_slice(rewrite, EMIT(rewrite, "Shape", in[GRADIENT]), 0, 1);
  graph_edge channels = rewrite_slice(rewrite, EMIT(rewrite, "Shape", in[FILTER]), 2, 3);
  in[SIZES] = node_has_channels_first(rewrite->node)
                  ? rewrite_concat(rewrite, 0, EDGES(batch, channels, in[SIZES]))
                  : rewrite_concat(rewrite, 0, EDGES(batch, in[SIZES], channels));
  return true;
}

/* The op's operands broadcast as those of a product of matrices do. */
bool broadcast_batches(rewriter *rewrite) {
  graph_node before = *rewrite->node;
  (void)expand_matmul_broadcast(rewrite);
  rewrite_rename(rewrite, before.op);
  rewrite->node->attrs = before.attrs;
  return true;
}

bool drop_lowering(rewriter *rewrite) {
  rewrite_unset(rewrite, "_lower_using_switch_merge");
  return true;
}

/* A session lowers If and While, and runs a Case whole. */
bool avoid_stateless_lowering(rewriter *rewrite) {
  if (rewrite->node->kind == NODE_CASE) return drop_lowering(rewrite);
  rewrite_rename(rewrite, rewrite->node->kind == NODE_IF ? "If" : "While");
  return true;
}

bool drop_compilation(rewriter *rewrite) {
  rewrite_unset(rewrite, XLA_KEY);
  return true;
}

bool apply_to_matrix(rewriter *rewrite) {
  graph_edge logits = rewrite_input(rewrite, 0), sizes = EMIT(rewrite, "Shape", logits);
  graph_edge rows = rewrite_product(rewrite, rewrite_slice(rewrite, sizes, 0, -1));
  logits = EMIT(rewrite, "Reshape", logits,
                EMIT(rewrite, "Pack", rows, rewrite_item(rewrite, sizes, -1)));
  rewrite_replace(rewrite, "Reshape", EDGES(EMIT(rewrite, rewrite->node->op, logits), sizes));
  return true;
}

bool broadcast_by_tiling(rewriter *rewrite) {
  graph_edge value = rewrite_input(rewrite, 0), sizes = EMIT(rewrite, "Shape", value);
  graph_edge wanted = rewrite_cast(rewrite, rewrite_input(rewrite, 1), DT(INT32));
  graph_edge ones = EMIT(rewrite, "OnesLike", wanted);
  sizes = rewrite_tail(rewrite, rewrite_concat(rewrite, 0, EDGES(ones, sizes)),
                       EMIT(rewrite, "Rank", value));
  graph_edge repeats = EMIT(rewrite, "Select", EMIT(rewrite, "Equal", sizes, ones), wanted, ones);
  rewrite_replace(rewrite, "Tile", EDGES(EMIT(rewrite, "Reshape", value, sizes), repeats));
  return true;
}

/* Joins the axes before the reduced one, and those after it. */
bool reduce_middle_axis(rewriter *rewrite) {
  graph_edge *in = rewrite->node->inputs.items, sizes = EMIT(rewrite, "Shape", in[0]);
  graph_edge axis = EMIT(rewrite, "FloorMod", rewrite_cast(rewrite, in[1], DT(INT32)),
                         EMIT(rewrite, "Rank", in[0]));
  graph_edge before = rewrite_head(rewrite, sizes, axis),
             others = rewrite_tail(rewrite, sizes, axis);
  graph_edge after = rewrite_slice(rewrite, others, 1, INT32_MAX), joined[3];
  joined[0] = rewrite_product(rewrite, before);
  joined[1] = rewrite_item(rewrite, others, 0);
  joined[2] = rewrite_product(rewrite, after);
  graph_edge block =
      EMIT(rewrite, "Reshape", in[0], rewrite_emit(rewrite, "Pack", (edge_list){joined, 3}));
  graph_edge middle = rewrite_int(rewrite, 1);
  graph_edge places =
      rewrite_emit_with(rewrite, rewrite->node->op, "output_type",
                        node_attr(rewrite->node, "output_type"), EDGES(block, middle));
  rewrite_replace(rewrite, "Reshape",
                  EDGES(places, rewrite_concat(rewrite, 0, EDGES(before, after))));
  return true;
}

/* Finds the places in the flattened tensor, and unravels those. */
bool find_in_vector(rewriter *rewrite) {
  graph_edge flags = rewrite_input(rewrite, 0);
  graph_edge sizes = rewrite_cast(rewrite, EMIT(rewrite, "Shape", flags), DT(INT64));
  graph_edge places = EMIT(rewrite, "Where", rewrite_flatten(rewrite, flags));
  places = EMIT(rewrite, "Div", places, rewrite_strides(rewrite, sizes));
  return REPLACE(rewrite, "FloorMod", places, sizes);
}

/* The indices get an axis of size 1 after the batch, which the result then has at `axis`. */
bool gather_with_unit_axis(rewriter *rewrite) {
  enum { PARAMS, INDICES, AXIS };
  graph_edge *in = rewrite->node->inputs.items;
  int64_t batch = attr_as_int(node_attr(rewrite->node, "batch_dims"), 0);
  in[INDICES] = EMIT(rewrite, "ExpandDims", in[INDICES], rewrite_int(rewrite, batch));
  graph_edge picked = rewrite_copy(rewrite), sizes = EMIT(rewrite, "Shape", picked);
  graph_edge axis = EMIT(rewrite, "FloorMod", rewrite_cast(rewrite, in[AXIS], DT(INT32)),
                         EMIT(rewrite, "Rank", in[PARAMS]));
  graph_edge before = rewrite_head(rewrite, sizes, axis);
  graph_edge after = rewrite_slice(rewrite, rewrite_tail(rewrite, sizes, axis), 1, INT32_MAX);
  return REPLACE(rewrite, "Reshape", picked, rewrite_concat(rewrite, 0, EDGES(before, after)));
}

bool spell_out_empty_rest(rewriter *rewrite) {
  graph_edge *sizes = &rewrite->node->inputs.items[1];
  *sizes = EMIT(rewrite, "Maximum", *sizes, EMIT(rewrite, "ZerosLike", *sizes));
  return true;
}

bool initialize_table(rewriter *rewrite) {
  const graph_edge *in = rewrite->node->inputs.items;
  rewrite_replace(rewrite, "InitializeTableV2", EDGES(in[0], in[1], in[2]));
  return true;
}

/* DeepCopy is stateful, so Grappler neither folds it nor matches a pattern across it. */
bool hide_operand(rewriter *rewrite) {
  rewrite->node->inputs.items[0] = EMIT(rewrite, "DeepCopy", rewrite_input(rewrite, 0));
  return true;
}

/* The function's name becomes the node's op. */
bool call_directly(rewriter *rewrite) {
  graph_node *node = rewrite->node;
  const NameAttrList *called = attr_as_func(node_attr(node, "f"));
  const graph_function *callee = called ? graph_find_function(rewrite->graph, called->name) : NULL;
  if (!callee || callee->polymorphic) return false;
  node->op = callee->name;
  node->attrs = (attr_map){0};
  rewrite->status = graph_resolve_node(rewrite->graph, rewrite->function, node, rewrite->error);
  return true;
}

bool flatten_defaults(rewriter *rewrite) {
  graph_edge *in = rewrite->node->inputs.items;
  for (size_t i = 1; i < rewrite->node->inputs.count; i++) in[i] = rewrite_flatten(rewrite, in[i]);
  return true;
}
