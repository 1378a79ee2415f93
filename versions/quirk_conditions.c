#include "versions/quirk_conditions.h"

#include <float.h>

#include "transforms/decompose/builders.h"

static const char size_ops[] = "Rank Shape ShapeN Size";

static const graph_node *node_of(const node_context *context) {
  return context->rewrite->node;
}

static shape input_shape(const node_context *context, size_t index) {
  return edge_type(rewrite_input(context->rewrite, index)).shape;
}

static const dtype_info *type_of(const node_context *context) {
  return dtype_describe(edge_type(rewrite_input(context->rewrite, 0)).dtype);
}

static bool has_flag(const node_context *context, const char *key) {
  return attr_as_bool(node_attr(node_of(context), key), false);
}

static exposure surely(bool holds) {
  return holds ? AFFECTED : UNAFFECTED;
}

static exposure maybe(bool holds) {
  return holds ? MAYBE_AFFECTED : UNAFFECTED;
}

static bool uses_ports(const node_context *context, unsigned ports) {
  return context->may_be_fetched || (context->read_ports & ports);
}

exposure if_lowered(const node_context *context) {
  return surely(has_flag(context, "_lower_using_switch_merge"));
}

exposure if_lowered_in_function(const node_context *context) {
  return maybe(context->rewrite->function->name && if_lowered(context));
}

static bool is_wide_unsigned(DataType dtype) {
  return dtype_base(dtype) == DT(UINT32) || dtype_base(dtype) == DT(UINT64);
}

exposure if_lowered_with_unsigned(const node_context *context) {
  const graph_node *node = node_of(context);
  for (size_t i = 0; if_lowered(context) && i < node->inputs.count; i++)
    if (is_wide_unsigned(edge_type(node->inputs.items[i]).dtype)) return AFFECTED;
  return UNAFFECTED;
}

exposure if_compiled(const node_context *context) {
  return surely(has_flag(context, XLA_KEY));
}

/* Not NCHW_VECT_C, which no release has for a CPU. */
exposure if_channels_first(const node_context *context) {
  span format = attr_as_string(node_attr(node_of(context), "data_format"));
  return surely(span_is(format, "NCHW") || span_is(format, "NCDHW"));
}

exposure if_dilated(const node_context *context) {
  return surely(node_is_dilated(node_of(context)));
}

exposure if_pools_channels(const node_context *context) {
  const AttrValue__ListValue *sizes = attr_as_list(node_attr(node_of(context), "ksize"));
  return surely(sizes->n_i == 4 && sizes->i[node_has_channels_first(node_of(context)) ? 1 : 3] > 1);
}

exposure if_alpha_above_one(const node_context *context) {
  const AttrValue *slope = node_attr(node_of(context), "alpha");
  return surely(slope->value_case == ATTR_KIND(F) && slope->f > 1);
}

exposure if_training_with_statistics(const node_context *context) {
  enum { MEAN = 3 };
  uint64_t count;
  if (!has_flag(context, "is_training")) return UNAFFECTED;
  return shape_element_count(input_shape(context, MEAN), &count) ? surely(count) : MAYBE_AFFECTED;
}

exposure if_statistics_are_used(const node_context *context) {
  return maybe(!has_flag(context, "is_training") && uses_ports(context, 1 << 1 | 1 << 2));
}

/* They are the last output. */
exposure if_scores_are_used(const node_context *context) {
  size_t port = node_of(context)->output_count - 1;
  return surely(uses_ports(context, 1U << (port < 7 ? port : 7)));
}

exposure if_float(const node_context *context) {
  return maybe(type_of(context)->family == DTYPE_FLOAT);
}

exposure if_float32(const node_context *context) {
  return maybe(type_of(context)->dtype == DT(FLOAT));
}

static exposure if_integer(const node_context *context) {
  dtype_family family = type_of(context)->family;
  return surely(family == DTYPE_SIGNED || family == DTYPE_UNSIGNED);
}

exposure if_complex(const node_context *context) {
  return surely(type_of(context)->family == DTYPE_COMPLEX);
}

exposure if_string(const node_context *context) {
  return surely(type_of(context)->family == DTYPE_STRING);
}

exposure if_mean_overflows(const node_context *context) {
  size_t size = type_of(context)->size;
  return !if_integer(context) || size == 8 ? UNAFFECTED : size == 4 ? MAYBE_AFFECTED : AFFECTED;
}

exposure if_short_float(const node_context *context) {
  return maybe(if_float(context) && type_of(context)->size == 2);
}

/* Looks back through the ops that pick among the items of their first input. */
static graph_edge source_of(graph_edge value) {
  static const char picking[] =
      "ExpandDims Gather GatherV2 Identity Reshape Slice StridedSlice Unpack";
  for (int step = 0; step < 8 && value.node->inputs.count && word_list_has(picking, value.node->op);
       step++)
    value = value.node->inputs.items[0];
  return value;
}

/* Whether a value is constant, with each item at least `lowest` and far from overflowing. */
static bool is_constant_from(rewriter *rewrite, graph_edge value, double lowest) {
  tensor_view view;
  if (!rewrite_read_constant(rewrite, source_of(value), &view) || view.stored > 1 << 14)
    return false;
  for (uint64_t i = 0; i < view.stored; i++)
    if (!(tensor_number(&view, i, 0) >= lowest && tensor_number(&view, i, 0) < 1e30)) return false;
  return true;
}

static bool is_size(rewriter *rewrite, graph_edge value) {
  return word_list_has(size_ops, source_of(value).node->op) || is_constant_from(rewrite, value, 0);
}

exposure if_division_overflows(const node_context *context) {
  rewriter *rewrite = context->rewrite;
  return maybe(type_of(context)->family == DTYPE_SIGNED && type_of(context)->size >= 4 &&
               !(is_size(rewrite, rewrite_input(rewrite, 0)) &&
                 is_size(rewrite, rewrite_input(rewrite, 1))));
}

/* A gradient gives what the convolution takes. */
static int64_t groups_of(const node_context *context) {
  const graph_node *node = node_of(context);
  shape image = strstr(node->op, "BackpropInput") ? node->outputs->shape : input_shape(context, 0);
  shape filter = strstr(node->op, "Filter") ? node->outputs->shape : input_shape(context, 1);
  return convolution_groups(node, image, filter);
}

exposure if_grouped(const node_context *context) {
  return surely(groups_of(context) > 1);
}

exposure if_groups_are_unknown(const node_context *context) {
  return surely(!groups_of(context));
}

exposure if_perhaps_grouped(const node_context *context) {
  return maybe(!groups_of(context));
}

exposure if_two_sizes(const node_context *context) {
  shape sizes = input_shape(context, 0);
  return surely(sizes.rank == 1 && sizes.dims[0] == 2);
}

exposure if_default_is_scalar(const node_context *context) {
  for (size_t i = 1; i < node_of(context)->inputs.count; i++)
    if (shape_equal(input_shape(context, i), SCALAR_SHAPE)) return AFFECTED;
  return UNAFFECTED;
}

exposure if_batches_differ(const node_context *context) {
  shape batches[2];
  uint64_t count;
  for (size_t i = 0; i < 2; i++) {
    batches[i] = input_shape(context, i);
    if (batches[i].rank < 2) return MAYBE_AFFECTED;
    batches[i].rank -= 2;
  }
  if (!shape_compatible(batches[0], batches[1])) return AFFECTED;
  return maybe(!shape_element_count(batches[0], &count) || !shape_equal(batches[0], batches[1]));
}

exposure if_not_a_matrix(const node_context *context) {
  shape sizes = input_shape(context, 0);
  return sizes.ranked ? surely(sizes.rank != 2) : MAYBE_AFFECTED;
}

static exposure rank_above(shape sizes, uint32_t limit) {
  return sizes.ranked ? surely(sizes.rank > limit) : MAYBE_AFFECTED;
}

exposure if_above_five_axes(const node_context *context) {
  return rank_above(input_shape(context, 0), 5);
}

exposure if_gives_above_five_axes(const node_context *context) {
  return rank_above(node_of(context)->outputs->shape, 5);
}

exposure if_gives_above_seven_axes(const node_context *context) {
  return rank_above(node_of(context)->outputs->shape, 7);
}

/* These two take an unknown rank for an ordinary one. */
exposure if_above_six_axes(const node_context *context) {
  return surely(input_shape(context, 0).rank > 6);
}

exposure if_above_seven_axes(const node_context *context) {
  return surely(input_shape(context, 0).rank > 7);
}

exposure if_channels_first_above_five_axes(const node_context *context) {
  return if_channels_first(context) ? if_above_five_axes(context) : UNAFFECTED;
}

exposure if_scalar(const node_context *context) {
  shape sizes = input_shape(context, 0);
  return sizes.ranked ? surely(sizes.rank == 0) : MAYBE_AFFECTED;
}

exposure if_rest_is_empty(const node_context *context) {
  const graph_node *node = node_of(context);
  double axis;
  tensor_view sizes;
  if (!rewrite_read_number(context->rewrite, 2, &axis) ||
      !rewrite_read_constant(context->rewrite, rewrite_input(context->rewrite, 1), &sizes))
    return UNAFFECTED;
  for (uint64_t i = 0; i < sizes.count && i < node->output_count; i++) {
    shape part = node->outputs[i].shape;
    double place = axis < 0 ? axis + part.rank : axis;
    if (tensor_number(&sizes, i, 0) < 0 && place >= 0 && place < part.rank)
      return surely(part.dims[(size_t)place] == 0);
  }
  return UNAFFECTED;
}

exposure if_bias_needs_four_axes(const node_context *context) {
  uint32_t rank = input_shape(context, 0).rank;
  if (!if_channels_first(context)) return UNAFFECTED;
  return rank ? surely(rank != 4) : MAYBE_AFFECTED;
}

exposure if_one_index_a_batch(const node_context *context) {
  int64_t batch = attr_as_int(node_attr(node_of(context), "batch_dims"), 0);
  shape indices = input_shape(context, 1);
  return indices.ranked ? surely(batch > 0 && batch == indices.rank) : maybe(batch > 0);
}

exposure if_reduces_one_value(const node_context *context) {
  uint64_t before, after;
  bool is_known = shape_element_count(input_shape(context, 0), &before) &&
                  shape_element_count(node_of(context)->outputs->shape, &after);
  return is_known ? surely(before == after) : MAYBE_AFFECTED;
}

exposure if_reshapes_nothing(const node_context *context) {
  tensor_view sizes;
  if (!rewrite_read_constant(context->rewrite, rewrite_input(context->rewrite, 1), &sizes))
    return UNAFFECTED;
  bool has_zero = false, has_open = false;
  for (uint64_t i = 0; i < sizes.stored; i++) {
    has_zero |= tensor_number(&sizes, i, 0) == 0;
    has_open |= tensor_number(&sizes, i, 0) < 0;
  }
  return surely(has_zero && has_open);
}

exposure if_several_images(const node_context *context) {
  shape sizes = input_shape(context, 0);
  return surely(has_flag(context, "include_batch_in_index") || !sizes.rank || sizes.dims[0] != 1);
}

/* Not so for the variance plus epsilon of a frozen batch normalization. */
exposure if_may_be_special(const node_context *context) {
  rewriter *rewrite = context->rewrite;
  const graph_node *sum = source_of(rewrite_input(rewrite, 0)).node;
  bool is_plain = word_list_has("Add AddV2", sum->op) && sum->inputs.count == 2 &&
                  is_constant_from(rewrite, sum->inputs.items[0], 0) &&
                  is_constant_from(rewrite, sum->inputs.items[1], FLT_MIN);
  return is_plain ? UNAFFECTED : if_float32(context);
}

/* What is computed from the value of an input is not folded, but its shape may be. */
exposure if_folded_to_unsigned(const node_context *context) {
  const graph_node *source = node_of(context);
  if (!is_wide_unsigned(source->outputs->dtype) || is_wide_unsigned(type_of(context)->dtype))
    return UNAFFECTED;
  for (int step = 0; step < 8 && source->inputs.count && !word_list_has(size_ops, source->op);
       step++)
    source = source->inputs.items[0].node;
  return maybe(!node_has_trait(source, TRAIT_PLACEHOLDER));
}

exposure if_position_is_negative(const node_context *context) {
  return surely(!is_size(context->rewrite, rewrite_input(context->rewrite, 1)));
}

exposure if_algorithm_is_automatic(const node_context *context) {
  enum { ALGORITHM = 3, AUTO_SELECT = 3 };
  double algorithm;
  return surely(rewrite_read_number(context->rewrite, ALGORITHM, &algorithm) &&
                algorithm == AUTO_SELECT);
}

exposure if_suppression_is_soft(const node_context *context) {
  enum { SIGMA = 5 };
  double sigma;
  return surely(!rewrite_read_number(context->rewrite, SIGMA, &sigma) || sigma != 0);
}

/* Any two boxes that lie apart meet the threshold 0. */
exposure if_threshold_can_be_met(const node_context *context) {
  enum { THRESHOLD = 3 };
  const AttrValue *attr = node_attr(node_of(context), "iou_threshold");
  double threshold = attr && attr->value_case == ATTR_KIND(F) ? attr->f : 1;
  if (node_of(context)->inputs.count > THRESHOLD)
    (void)rewrite_read_number(context->rewrite, THRESHOLD, &threshold);
  return threshold == 0 ? AFFECTED : MAYBE_AFFECTED;
}

exposure if_table_is_static(const node_context *context) {
  return surely(text_equal(rewrite_input(context->rewrite, 0).node->op, "HashTableV2"));
}

/* Grappler first removes Identity nodes. */
static graph_edge operand_of(const node_context *context, size_t index) {
  graph_edge value = rewrite_input(context->rewrite, index);
  for (int step = 0;
       step < 8 && value.node->inputs.count && node_has_trait(value.node, TRAIT_IDENTITY); step++)
    value = value.node->inputs.items[0];
  return value;
}

/* It also merges equal nodes, and inlines calls. */
exposure if_squares_rare_integers(const node_context *context) {
  graph_edge x = operand_of(context, 0), y = operand_of(context, 1);
  const dtype_info *type = type_of(context);
  if (!if_integer(context) || (type->family == DTYPE_SIGNED && type->size >= 4)) return UNAFFECTED;
  if (x.node == y.node && x.port == y.port) return AFFECTED;
  return maybe(text_equal(x.node->op, y.node->op) &&
               (x.node->inputs.count || context->rewrite->function->name));
}

exposure if_fused_with_difference(const node_context *context) {
  bool is_rare = if_complex(context) || type_of(context)->dtype == DT(BFLOAT16);
  return maybe(is_rare && text_equal(operand_of(context, 0).node->op, "Sub"));
}

exposure if_cast_from_unsigned(const node_context *context) {
  const graph_node *source = operand_of(context, 0).node;
  return maybe(text_equal(source->op, "Cast") &&
               is_wide_unsigned(attr_as_type(node_attr(source, "SrcT"))));
}
