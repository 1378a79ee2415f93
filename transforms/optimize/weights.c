/* Folds constant scales and shifts into the weights and the bias of the op before them. A batch
 * norm is such a chain, whether it is one op or is spelt out. */
#include <math.h>

#include "transforms/fold/number.h"
#include "transforms/optimize/sweep.h"
#include "transforms/replace_op.h"

/* The longest chain that is followed. It keeps the search linear. */
enum { CHAIN_LIMIT = 12 };

/* An op whose output channels are each linear in their part of input 1. */
typedef struct linear_op {
  const char *op;
  uint32_t rank;          /* Of the weights, or 0 for any from 2 on. */
  const char *transposed; /* The attribute that puts the channels on the last axis but one. */
  bool channels_before_last;
  bool channels_in_two_axes;
} linear_op;

static const linear_op linear_ops[] = {
    {"Conv2D", .rank = 4},
    {"Conv3D", .rank = 5},
    {"DepthwiseConv2dNative", 4, .channels_in_two_axes = true},
    {"Conv2DBackpropInput", 4, .channels_before_last = true},
    {"Conv3DBackpropInputV2", 5, .channels_before_last = true},
    {"MatMul", 2, .transposed = "transpose_b"},
    {"BatchMatMul", .transposed = "adj_y"},
    {"BatchMatMulV2", .transposed = "adj_y"},
    {"BatchMatMulV3", .transposed = "adj_y"},
};

/* From the op with the weights to the last scale or shift. */
typedef struct chain {
  graph_node *linear;
  const tensor_view *weights;
  uint64_t channels, run; /* Each channel has runs of this many weights. */
  bool channels_first;
  graph_node *steps[CHAIN_LIMIT]; /* The last first. */
  size_t step_count;

  /* For each channel, the chain gives `scale` times the linear op, plus `shift`. */
  double *scale, *shift;
  bool has_shift;
  /* A scale that is not positive makes -0 of 0, which a sum of scaled weights never gives. */
  bool *may_flip_zero;
} chain;

static bool is_op(const graph_node *node, const char *ops) {
  return word_list_has(ops, node->op);
}

/* The batch norm of TensorFlow's first models. */
static bool is_retired_batch_norm(const graph_node *node) {
  return is_op(node, "BatchNormWithGlobalNormalization");
}

static bool is_batch_norm(const graph_node *node) {
  return is_retired_batch_norm(node) || (node_has_trait(node, TRAIT_BATCH_NORM) &&
                                         !attr_as_bool(node_attr(node, "is_training"), true));
}

static bool scales(const graph_node *node) {
  return is_op(node, "Mul RealDiv Div");
}

static bool shifts(const graph_node *node) {
  return is_op(node, "Add AddV2 Sub BiasAdd");
}

/* These leave the last axis alone if it keeps its size. They may only follow the linear op. */
static bool rearranges(const graph_node *node) {
  return is_op(node, "Squeeze ExpandDims Reshape BatchToSpaceND");
}

/* Which input of a step is the one that is not constant. */
static size_t variable_input(sweep *s, const graph_node *node) {
  bool commutes = is_op(node, "Mul Add AddV2");
  return commutes && known_value(s, node->inputs.items[0]);
}

static bool may_change(const sweep *s, const graph_node *node) {
  const node_state *state = state_of(s, node);
  return state->is_live && state->purity == PURE && !state->is_untouchable && !state->is_dead &&
         node->output_count && state->reader_count == state->port_readers[0];
}

static bool find_weights(sweep *s, graph_node *node, chain *found) {
  const linear_op *row = linear_ops;
  while (row < linear_ops + COUNT_OF(linear_ops) && !is_op(node, row->op)) row++;
  if (row == linear_ops + COUNT_OF(linear_ops)) return false;
  const tensor_view *weights = found->weights = known_value(s, node->inputs.items[1]);
  if (!weights || !weights->count || weights->shape.rank < 2 ||
      (row->rank && weights->shape.rank != row->rank) || weights->dtype != node->outputs->dtype ||
      dtype_describe(weights->dtype)->family != DTYPE_FLOAT)
    return false;
  uint64_t last = (uint64_t)dim(weights->shape, -1), before = (uint64_t)dim(weights->shape, -2);
  bool is_before_last = row->channels_before_last ||
                        (row->transposed && attr_as_bool(node_attr(node, row->transposed), false));
  found->linear = node;
  found->channels = is_before_last ? before : row->channels_in_two_axes ? before * last : last;
  found->run = is_before_last ? last : 1;
  found->channels_first = node_has_channels_first(node);
  return true;
}

/* Goes upstream from `node`, through nodes that have no other reader. */
static bool find_chain(sweep *s, graph_node *node, chain *found) {
  bool has_rearranged = false;
  while (!find_weights(s, node, found)) {
    bool computes = scales(node) || shifts(node) || is_batch_norm(node);
    if (found->step_count == CHAIN_LIMIT || (computes ? has_rearranged : !rearranges(node)))
      return false;
    has_rearranged = !computes;
    found->steps[found->step_count++] = node;
    node = node->inputs.items[variable_input(s, node)].node;
    if (!may_change(s, node) || state_of(s, node)->reader_count != 1) return false;
  }
  return found->step_count > 0 && !rearranges(found->steps[0]);
}

/* A constant input with one element for all channels or one for each, or else NULL. */
static const tensor_view *channel_values(sweep *s, const chain *found, const graph_node *step,
                                         size_t index) {
  const tensor_view *value = known_value(s, step->inputs.items[index]);
  shape image = input_shape(s, step, variable_input(s, step));
  if (!value || !image.ranked || image.rank < 2 || value->shape.rank > image.rank) return NULL;
  if (is_op(step, "BiasAdd") || is_batch_norm(step))
    return node_has_channels_first(step) == found->channels_first && value->shape.rank == 1 &&
                   value->count == found->channels
               ? value
               : NULL;
  int64_t axis = found->channels_first ? 1 - (int64_t)image.rank : -1;
  bool is_along_channels =
      value->count == found->channels && dim(value->shape, axis) == (int64_t)found->channels;
  return value->count == 1 || is_along_channels ? value : NULL;
}

static double channel_value(const tensor_view *value, uint64_t channel) {
  return number_at(value, value->count == 1 ? 0 : channel).real;
}

static void scale_channel(chain *found, uint64_t channel, double factor) {
  found->scale[channel] *= factor;
  found->shift[channel] *= factor;
  found->may_flip_zero[channel] |= !(factor > 0);
}

static void shift_channel(chain *found, uint64_t channel, double term) {
  found->shift[channel] += term;
  found->has_shift = true;
  if (term != 0 || !signbit(term)) found->may_flip_zero[channel] = false;
}

static bool apply_batch_norm(sweep *s, chain *found, const graph_node *step) {
  enum { GAMMA, BETA, MEAN, VARIANCE, COUNT };
  static const size_t inputs[2][COUNT] = {{1, 2, 3, 4}, {4, 3, 1, 2}};
  bool is_retired = is_retired_batch_norm(step);
  bool has_gamma = attr_as_bool(node_attr(step, "scale_after_normalization"), true);
  double epsilon = attr_as_float(node_attr(step, is_retired ? "variance_epsilon" : "epsilon"), NAN);
  const tensor_view *given[COUNT];
  for (size_t i = 0; i < COUNT; i++)
    if (!(given[i] = channel_values(s, found, step, inputs[is_retired][i]))) return false;
  for (uint64_t c = 0; c < found->channels; c++) {
    double gamma = has_gamma ? channel_value(given[GAMMA], c) : 1;
    shift_channel(found, c, -channel_value(given[MEAN], c));
    scale_channel(found, c, gamma / sqrt(channel_value(given[VARIANCE], c) + epsilon));
    shift_channel(found, c, channel_value(given[BETA], c));
  }
  return true;
}

static bool apply_step(sweep *s, chain *found, graph_node *step) {
  if (is_batch_norm(step)) return apply_batch_norm(s, found, step);
  if (rearranges(step)) {
    shape before = input_shape(s, step, 0),
          after = fact_of(s, (graph_edge){.node = step}).type.shape;
    int64_t blocks = is_op(step, "BatchToSpaceND") ? dim(input_shape(s, step, 1), 0) : 0;
    return !found->channels_first && dim(after, -1) == (int64_t)found->channels && blocks >= 0 &&
           blocks + 1 < before.rank;
  }
  const tensor_view *value = channel_values(s, found, step, !variable_input(s, step));
  bool is_scale = scales(step), is_inverse = is_scale ? !is_op(step, "Mul") : is_op(step, "Sub");
  for (uint64_t c = 0; value && c < found->channels; c++) {
    double operand = channel_value(value, c);
    if (is_scale)
      scale_channel(found, c, is_inverse ? 1 / operand : operand);
    else
      shift_channel(found, c, is_inverse ? -operand : operand);
  }
  return value != NULL;
}

/* False if the chain is no scale and shift for each channel, or folding it would change more than
 * the rounding. */
static bool combine_steps(sweep *s, chain *found) {
  found->scale = ARENA_ARRAY(s->scratch, double, found->channels);
  found->shift = ARENA_ARRAY(s->scratch, double, found->channels);
  found->may_flip_zero = ARENA_ARRAY(s->scratch, bool, found->channels);
  if (!sweep_require(s, found->scale && found->shift && found->may_flip_zero)) return false;
  for (uint64_t c = 0; c < found->channels; c++) {
    found->scale[c] = 1;
    found->shift[c] = -0.0;
  }
  for (size_t i = found->step_count; i-- > 0;)
    if (!apply_step(s, found, found->steps[i])) return false;
  for (uint64_t c = 0; c < found->channels; c++)
    if (found->may_flip_zero[c] || !isfinite(found->scale[c])) return false;
  return true;
}

/* False if the type cannot hold the number. */
static bool store_finite(const tensor_view *tensor, uint64_t index, double value) {
  tensor_store_float(tensor->dtype, value,
                     (char *)tensor->bytes + index * dtype_describe(tensor->dtype)->size);
  return isfinite(number_at(tensor, index).real);
}

/* The common case, in a loop that keeps up with memory. */
static bool scale_float_rows(const chain *found, float *out) {
  const char *in = found->weights->bytes;
  bool is_finite = true;
  for (uint64_t i = 0; i < found->weights->count;) {
    for (uint64_t c = 0; c < found->channels; c++, i++) {
      float weight;
      memcpy(&weight, in + i * sizeof weight, sizeof weight);
      out[i] = (float)(weight * found->scale[c]);
      is_finite &= isfinite(out[i]) != 0;
    }
  }
  return is_finite;
}

/* Whether a channel of float16 weights becomes all subnormal, and so loses most of its digits. */
static bool underflows(sweep *s, const chain *found) {
  const double least_normal = 0x1p-14;
  if (found->weights->dtype != DT(HALF)) return false;
  double *largest = ARENA_ARRAY(s->scratch, double, found->channels);
  if (!sweep_require(s, largest != NULL)) return true;
  for (uint64_t i = 0; i < found->weights->count; i++) {
    double *of_channel = &largest[i / found->run % found->channels];
    *of_channel = fmax(*of_channel, fabs(number_at(found->weights, i).real));
  }
  for (uint64_t c = 0; c < found->channels; c++) {
    double scaled = largest[c] * fabs(found->scale[c]);
    if (scaled > 0 && scaled < fmin(largest[c], least_normal)) return true;
  }
  return false;
}

static bool scale_weights(sweep *s, const chain *found, tensor_view *out) {
  const tensor_view *weights = found->weights;
  if (underflows(s, found)) return false;
  void *bytes = arena_alloc(s->graph->memory, weights->count, dtype_describe(weights->dtype)->size);
  if (!sweep_require(s, bytes != NULL)) return false;
  *out = *weights;
  out->stored = out->count;
  out->bytes = bytes;
  if (weights->dtype == DT(FLOAT) && found->run == 1 && weights->stored == weights->count)
    return scale_float_rows(found, bytes);
  for (uint64_t i = 0; i < weights->count; i++) {
    double factor = found->scale[i / found->run % found->channels];
    if (!store_finite(out, i, number_at(weights, i).real * factor)) return false;
  }
  return true;
}

static bool make_bias(sweep *s, const chain *found, tensor_view *out) {
  int64_t *length = ARENA_NEW(s->scratch, int64_t);
  DataType dtype = found->weights->dtype;
  const char *bytes = arena_alloc(s->graph->memory, found->channels, dtype_describe(dtype)->size);
  if (!sweep_require(s, length && bytes)) return false;
  *length = (int64_t)found->channels;
  *out = (tensor_view){dtype, {true, 1, length}, found->channels, found->channels, .bytes = bytes};
  for (uint64_t c = 0; c < found->channels; c++)
    if (!store_finite(out, c, found->shift[c])) return false;
  return true;
}

/* The last step becomes the BiasAdd, or an Identity, and waits for all that the others did. */
static void replace_steps(sweep *s, const chain *found, size_t count, const tensor_view *bias) {
  graph_node *last = found->steps[0], *first = found->steps[count - 1];
  graph_edge input = first->inputs.items[variable_input(s, first)];
  for (size_t i = 0; i < count; i++) {
    inherit_waits(s, last, found->steps[i], variable_input(s, found->steps[i]));
    state_of(s, found->steps[i])->is_live = false;
  }
  sweep_require(s, node_replace_with_identity(s->graph, last, input, found->weights->dtype));
  if (bias) {
    last->op = "BiasAdd";
    /* In a v1 loop or branch, the constant belongs where the weights are. */
    graph_edge after = found->linear->inputs.items[1];
    sweep_require(s, graph_add_input(s->graph, last, sweep_add_constant(s, last, bias, after)));
    sweep_set_attr(s, last, "data_format",
                   attr_string(s->graph->memory, span_of(found->channels_first ? "NCHW" : "NHWC")));
  }
  sweep_update_node(s, last);
}

static void fold_chain(sweep *s, chain *found) {
  size_t count = 0, size = dtype_describe(found->weights->dtype)->size;
  bool has_scale = false;
  for (; count < found->step_count && !rearranges(found->steps[count]); count++)
    has_scale |= !shifts(found->steps[count]);
  if (count == 1 && is_op(found->steps[0], "BiasAdd")) return;
  uint64_t stored = found->weights->stored * size;
  uint64_t made = has_scale ? found->weights->count : found->channels;
  tensor_view weights, bias;
  if (made > UINT64_MAX / size || !reserve_constant(s, made * size, stored) ||
      !combine_steps(s, found) || (found->has_shift && !make_bias(s, found, &bias)) ||
      (has_scale && !scale_weights(s, found, &weights)))
    return;
  if (has_scale) {
    graph_edge *input = &found->linear->inputs.items[1];
    *input = sweep_add_constant(s, input->node, &weights, *input);
    sweep_rename_node(s, found->linear);
    for (size_t i = count; i < found->step_count; i++) sweep_rename_node(s, found->steps[i]);
  }
  replace_steps(s, found, count, found->has_shift ? &bias : NULL);
}

/* Readers come first, so that a chain is taken whole. */
void fold_into_weights(sweep *s) {
  for (size_t i = s->order.count; i-- > 0 && sweep_require(s, true);) {
    graph_node *node = s->order.items[i];
    chain found = {0};
    if (may_change(s, node) && find_chain(s, node, &found)) fold_chain(s, &found);
  }
}
