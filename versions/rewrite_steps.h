/* The rewrites that take more than a change of name. See rewrite_rule for their contract. */
#ifndef VERSIONS_REWRITE_STEPS_H
#define VERSIONS_REWRITE_STEPS_H

#include "transforms/rewriter.h"

typedef bool rewrite_step(rewriter *rewrite, const char *to);

/* newer_ops.c */
rewrite_step lower_batch_norm, lower_batch_norm_gradient, lower_mixed_matmul,
    lower_broadcasting_matmul, lower_select, lower_explicit_padding, lower_diagonal,
    lower_leaky_relu, lower_unless_x_is_zero, lower_unless_y_is_zero, lower_xlogy,
    lower_parse_example, lower_static_regex, lower_to_nothing, lower_truncating_division,
    lower_growing_list, lower_bincount;
bool has_real_type(const graph_node *node);

/* einsum.c */
rewrite_step lower_einsum;

/* retired_ops.c */
rewrite_step renew_batch_norm, renew_top_k, renew_eigenvectors, renew_conv3d_input_gradient,
    renew_conv3d_filter_gradient, renew_quantize_and_dequantize, renew_audio_summary,
    renew_random_poisson;

#endif
