/* The rewrites between versions of one op that take more than a change of name. */
#ifndef VERSIONS_REWRITE_STEPS_H
#define VERSIONS_REWRITE_STEPS_H

#include "transforms/decompose/decompose.h"

/* newer_ops.c */
decomposition downgrade_batch_norm, downgrade_batch_norm_gradient, downgrade_mixed_matmul,
    downgrade_matrix_diag, downgrade_matrix_diag_part, downgrade_matrix_set_diag,
    downgrade_parse_example, downgrade_static_regex, downgrade_to_no_op, downgrade_growing_list,
    downgrade_bincount;

/* retired_ops.c */
decomposition upgrade_batch_norm, upgrade_top_k, upgrade_eigenvectors,
    upgrade_conv3d_input_gradient, upgrade_conv3d_filter_gradient, upgrade_quantize_and_dequantize,
    upgrade_audio_summary, upgrade_random_poisson;

#endif
