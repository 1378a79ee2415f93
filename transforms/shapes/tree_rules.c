/* Rules for boosted trees. */
#include "transforms/shapes/rules.h"

void infer_buckets(rule_context *c) {
  for (size_t i = 0; i < c->node->output_count; i++)
    set_output(c, i, SHAPE(c, dim(input(c, i), 0)));
}

/* Each bucket, and one more for missing values, holds input 1 (gradients) and input 2. */
void infer_tree_statistics(rule_context *c) {
  set_output(c, 0,
             SHAPE(c, int_attr(c, "max_splits", UNKNOWN_SIZE), dim(input(c, 3), 1),
                   size_add(int_attr(c, "num_buckets", UNKNOWN_SIZE), 1),
                   size_add(dim(input(c, 1), 1), dim(input(c, 2), 1))));
}

/* Five lists with a tensor for each feature. The last two have a column for the one logit. */
void infer_best_gains(rule_context *c) {
  size_t features = c->node->output_count / 5;
  set_outputs(c, SHAPE(c, UNKNOWN_SIZE, 1));
  shape vector = shape_of_rank(c, 1);
  for (size_t i = 0; i < 3 * features; i++) set_output(c, i, vector);
}
