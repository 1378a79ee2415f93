/* Rules for quantized ops. Each is like its plain op, but also gives the ends of a range. */
#include "transforms/shapes/rules.h"

static void with_range(rule_context *c, rule *plain) {
  plain(c);
  set_output(c, 1, SCALAR_SHAPE);
  set_output(c, 2, SCALAR_SHAPE);
}

static void broadcast_two(rule_context *c) {
  set_output(c, 0, shape_broadcast(c, input(c, 0), input(c, 1)));
}

void infer_quantized_broadcast(rule_context *c) {
  with_range(c, broadcast_two);
}

void infer_quantized_conv(rule_context *c) {
  with_range(c, infer_conv);
}

void infer_quantized_matmul(rule_context *c) {
  with_range(c, infer_matmul);
}

void infer_quantized_pool(rule_context *c) {
  with_range(c, infer_pool);
}

void infer_quantized_reshape(rule_context *c) {
  with_range(c, infer_reshape);
}

/* There is one range for the whole tensor, or one for each position along an axis. */
void infer_quantize(rule_context *c) {
  int64_t axis = int_attr(c, "axis", -1);
  int64_t ranges =
      size_merge(c, dim(input(c, 1), 0), axis < 0 ? UNKNOWN_SIZE : dim(input(c, 0), axis));
  set_outputs(c, axis < 0 ? SCALAR_SHAPE : SHAPE(c, ranges));
  set_output(c, 0, input(c, 0));
}

/* The gradients of a tensor, and of the ends of its ranges. */
void infer_range_gradient(rule_context *c) {
  set_outputs(c, input_of_rank(c, 2, int_attr(c, "axis", -1) == -1 ? 0 : 1));
  set_output(c, 0, shape_merge(c, input(c, 0), input(c, 1)));
}
