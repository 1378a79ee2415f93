/* Rules for biases, normalization, losses, fused recurrent cells, decoders and detectors. */
#include "transforms/shapes/rules.h"

static int64_t channel_axis(const rule_context *c) {
  return node_has_channels_first(c->node) ? 1 : -1;
}

void infer_bias_add(rule_context *c) {
  shape from = input_of_least_rank(c, 0, 2);
  int64_t axis = channel_axis(c);
  int64_t channels = size_merge(c, dim(from, axis), dim(input_of_rank(c, 1, 1), 0));
  set_output(c, 0, with_dim(c, from, axis, channels));
}

void infer_bias_gradient(rule_context *c) {
  set_output(c, 0, SHAPE(c, dim(input_of_least_rank(c, 0, 2), channel_axis(c))));
}

static shape normalized_image(rule_context *c, size_t index) {
  return input_of_rank(c, index, string_attr(c, "data_format").size == 5 ? 5 : 4);
}

/* Gives output 0 the shape of input 0, whose channels are as many as the vectors from `first` to
 * `last` have elements. Returns that number. */
static int64_t normalize(rule_context *c, size_t first, size_t last) {
  shape image = normalized_image(c, 0);
  int64_t channels = dim(image, channel_axis(c));
  for (size_t i = first; i <= last; i++) {
    channels = size_merge(c, channels, dim(input_of_rank(c, i, 1), 0));
  }
  set_output(c, 0, with_dim(c, image, channel_axis(c), channels));
  return channels;
}

void infer_batch_norm(rule_context *c) {
  /* While training, the mean and the variance may be left empty. */
  shape vector = SHAPE(c, normalize(c, 1, bool_attr(c, "is_training") ? 2 : 4));
  for (size_t i = 1; i <= 4; i++) set_output(c, i, vector);
}

void infer_batch_norm_gradient(rule_context *c) {
  (void)size_merge(c, dim(input(c, 0), channel_axis(c)), dim(input(c, 1), channel_axis(c)));
  shape vector = SHAPE(c, normalize(c, 2, 4));
  for (size_t i = 1; i <= 4; i++) set_output(c, i, i <= 2 ? vector : SHAPE(c, 0));
}

void infer_cross_entropy(rule_context *c) {
  shape both = shape_merge(c, shape_broadcast(c, input(c, 0), input(c, 1)), shape_of_rank(c, 2));
  set_output(c, 0, dims_before(both, 1));
  set_output(c, 1, both);
}

void infer_block_lstm(rule_context *c) {
  shape steps = input_of_rank(c, 1, 3);
  int64_t cells = size_divide(c, dim(input_of_rank(c, 8, 1), 0), 4); /* One bias for each gate. */
  set_outputs(c, with_dim(c, steps, 2, cells));
}

/* Output 1 has the four gates of each cell. */
void infer_gate_gradient(rule_context *c) {
  set_output(c, 1, SHAPE(c, dim(input(c, 0), 0), size_multiply(dim(input(c, 1), 1), 4)));
}

void infer_cudnn_rnn(rule_context *c) {
  shape state = input_of_rank(c, 1, 3);
  int64_t directions = span_is(string_attr(c, "direction"), "bidirectional") ? 2 : 1;
  bool has_cell = span_is(string_attr(c, "rnn_mode"), "lstm");
  set_output(c, 0,
             with_dim(c, input_of_rank(c, 0, 3), 2, size_multiply(dim(state, 2), directions)));
  set_output(c, 1, state);
  if (has_cell) set_output(c, 2, text_equal(c->node->op, "CudnnRNNV3") ? input(c, 2) : state);
}

/* The weights, and then the biases. */
void infer_cudnn_parameters(rule_context *c) {
  int64_t weights = int_attr(c, "num_params_weights", int_attr(c, "num_params", 0));
  for (size_t i = 0; i < c->node->output_count; i++) {
    set_output(c, i, shape_of_rank(c, (int64_t)i < weights ? 2 : 1));
  }
}

/* The indices, the values and the shapes of some sparse paths, and then their scores. */
void infer_beam_search(rule_context *c) {
  size_t paths = c->node->output_count / 3;
  shape sparse[] = {SHAPE(c, UNKNOWN_SIZE, 2), shape_of_rank(c, 1), SHAPE(c, 2)};
  for (size_t i = 0; i < 3 * paths; i++) set_output(c, i, sparse[i / paths]);
  int64_t batch = size_merge(c, dim(input_of_rank(c, 0, 3), 1), dim(input_of_rank(c, 1, 1), 0));
  set_output(c, 3 * paths, SHAPE(c, batch, (int64_t)paths));
}

/* Vectors with one element for each box that is kept, and then how many those are. */
void infer_suppression(rule_context *c) {
  bool is_padded = bool_attr(c, "pad_to_max_output_size");
  set_outputs(c, SHAPE(c, is_padded ? input_as_size(c, 2) : UNKNOWN_SIZE));
  set_output(c, c->node->output_count - 1, SCALAR_SHAPE);
}

void infer_combined_suppression(rule_context *c) {
  shape scores = input_of_rank(c, 1, 3);
  int64_t batch = size_merge(c, dim(input_of_rank(c, 0, 4), 0), dim(scores, 0));
  int64_t kept = input_as_size(c, 3);
  if (bool_attr(c, "pad_per_class")) {
    kept = size_least(kept, size_multiply(input_as_size(c, 2), dim(scores, 2)));
  }
  set_outputs(c, SHAPE(c, batch, kept));
  set_output(c, 0, SHAPE(c, batch, kept, 4));
  set_output(c, 3, SHAPE(c, batch));
}
