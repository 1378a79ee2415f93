/* Retired ops in terms of those that replaced them. */
#include "versions/rewrite_steps.h"

/* The value of a float attribute as a constant of the type. False if there is none. */
static bool constant_of_attr(rewriter *rewrite, const char *key, DataType dtype, graph_edge *out) {
  const AttrValue *value = node_attr(rewrite->node, key);
  if (!value || value->value_case != ATTR_KIND(F)) return false;
  *out = rewrite_number(rewrite, value->f, dtype);
  return true;
}

/* The old op gives one matrix: a row of eigenvalues above the eigenvectors. */
bool upgrade_eigenvectors(rewriter *rewrite) {
  graph_edge values = rewrite_emit(rewrite, "SelfAdjointEigV2", EDGES(rewrite_input(rewrite, 0)));
  graph_edge row_axis = rewrite_int(rewrite, -2);
  graph_edge row = rewrite_emit(rewrite, "ExpandDims", EDGES(values, row_axis));
  rewrite_replace(rewrite, "ConcatV2", EDGES(row, sibling_output(values, 1), row_axis));
  return true;
}

/* The new ops take the shape of an input that the old ones took whole. */
static bool pass_shape_of_input(rewriter *rewrite, const char *to, size_t index) {
  rewrite->node->inputs.items[index] =
      rewrite_emit(rewrite, "Shape", EDGES(rewrite_input(rewrite, index)));
  rewrite_rename(rewrite, to);
  return true;
}

bool upgrade_conv3d_input_gradient(rewriter *rewrite) {
  return pass_shape_of_input(rewrite, "Conv3DBackpropInputV2", 0);
}

bool upgrade_conv3d_filter_gradient(rewriter *rewrite) {
  return pass_shape_of_input(rewrite, "Conv3DBackpropFilterV2", 1);
}

bool upgrade_quantize_and_dequantize(rewriter *rewrite) {
  DataType dtype = attr_as_type(node_attr(rewrite->node, "T"));
  graph_edge low, high;
  if (!constant_of_attr(rewrite, "input_min", dtype, &low) ||
      !constant_of_attr(rewrite, "input_max", dtype, &high))
    return false;
  rewrite_replace(rewrite, "QuantizeAndDequantizeV2", EDGES(rewrite_input(rewrite, 0), low, high));
  return true;
}

bool upgrade_audio_summary(rewriter *rewrite) {
  graph_edge rate;
  if (!constant_of_attr(rewrite, "sample_rate", DT(FLOAT), &rate)) return false;
  rewrite_replace(rewrite, "AudioSummaryV2",
                  EDGES(rewrite_input(rewrite, 0), rewrite_input(rewrite, 1), rate));
  return true;
}

/* The new op has a type of its own for the rate. */
bool upgrade_random_poisson(rewriter *rewrite) {
  rewrite_replace(rewrite, "RandomPoissonV2",
                  EDGES(rewrite_input(rewrite, 0), rewrite_input(rewrite, 1)));
  return true;
}
