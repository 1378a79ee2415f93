/* The fused ops that Grappler and optimize_for_inference leave in a graph. */
#include "transforms/decompose/builders.h"

/* A new Conv2D or MatMul, with those of the node's attributes that it takes. */
static graph_edge emit_linear(rewriter *rewrite, const char *op, graph_edge x, graph_edge weights) {
  graph_edge result = EMIT(rewrite, op, x, weights);
  const OpDef *def = rewrite->status == GRAPHFERRY_OK ? result.node->info->def : NULL;
  for (size_t i = 0; def && i < def->n_attr; i++) {
    const AttrValue *value = attr_find(rewrite->node->attrs, def->attr[i]->name);
    if (value) rewrite_set_on(rewrite, result, def->attr[i]->name, value);
  }
  return result;
}

/* The inputs are the image, maybe its new size, the paddings and the filter. In a larger batch
 * than 1, TensorFlow's kernel reuses rows of one image for the next. */
bool decompose_padded_conv(rewriter *rewrite) {
  const graph_node *node = rewrite->node;
  size_t filter = node->inputs.count - 1;
  graph_edge x = rewrite_input(rewrite, 0);
  if (edge_type(x).shape.rank != 4 || edge_type(x).shape.dims[0] != 1) return false;
  if (filter > 2) {
    x = rewrite_emit_with(rewrite, "ResizeBilinear", "align_corners",
                          node_attr(node, "resize_align_corners"),
                          EDGES(x, rewrite_input(rewrite, 1)));
    x = rewrite_cast(rewrite, x, rewrite_dtype(rewrite));
  }
  x = rewrite_emit_with(rewrite, "MirrorPad", "mode", node_attr(node, "mode"),
                        EDGES(x, rewrite_input(rewrite, filter - 1)));
  return REPLACE(rewrite, "Identity",
                 emit_linear(rewrite, "Conv2D", x, rewrite_input(rewrite, filter)));
}

static const char *activation_named(span name) {
  static const char *const ops[] = {"Elu", "LeakyRelu", "Relu", "Relu6", "Sigmoid", "Tanh"};
  for (size_t i = 0; i < COUNT_OF(ops); i++)
    if (span_is(name, ops[i])) return ops[i];
  return NULL;
}

/* `fused_ops` is BiasAdd or FusedBatchNorm, and maybe an activation. Their operands are the inputs
 * after the first two. */
static bool unfuse(rewriter *rewrite, const char *op) {
  const graph_node *node = rewrite->node;
  const AttrValue__ListValue *steps = attr_as_list(node_attr(node, "fused_ops"));
  if (!steps->n_s || steps->n_s > 2 || !rewrite_is_float(rewrite)) return false;
  bool is_bias = span_is(span_of_bytes(steps->s[0]), "BiasAdd");
  const char *activation =
      steps->n_s == 2 ? activation_named(span_of_bytes(steps->s[1])) : "Identity";
  if (!activation || node->inputs.count != (is_bias ? 3 : 6) ||
      !(is_bias || span_is(span_of_bytes(steps->s[0]), "FusedBatchNorm")))
    return false;
  graph_edge inputs[5] = {
      emit_linear(rewrite, op, rewrite_input(rewrite, 0), rewrite_input(rewrite, 1))};
  memcpy(inputs + 1, node->inputs.items + 2, (node->inputs.count - 2) * sizeof *inputs);
  graph_edge x = rewrite_emit(rewrite, is_bias ? "BiasAdd" : "FusedBatchNormV2",
                              (edge_list){inputs, node->inputs.count - 1});
  if (node_attr(node, "data_format"))
    rewrite_set_on(rewrite, x, "data_format", node_attr(node, "data_format"));
  if (!is_bias) {
    rewrite_set_on(rewrite, x, "epsilon", node_attr(node, "epsilon"));
    rewrite_set_on(rewrite, x, "is_training", attr_bool(rewrite->graph->memory, false));
  }
  const AttrValue *slope = node_attr(node, "leakyrelu_alpha");
  REPLACE(rewrite, activation, x);
  if (text_equal(activation, "LeakyRelu")) rewrite_set(rewrite, "alpha", slope);
  return true;
}

bool decompose_fused_conv(rewriter *rewrite) {
  return unfuse(rewrite, "Conv2D");
}

bool decompose_fused_matmul(rewriter *rewrite) {
  return unfuse(rewrite, "MatMul");
}
