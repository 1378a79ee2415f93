/* The rewrites that are about releases. Those that say what an op means are in
 * transforms/decompose. */
#ifndef VERSIONS_REWRITE_STEPS_H
#define VERSIONS_REWRITE_STEPS_H

#include "transforms/decompose/decompose.h"

/* newer_ops.c */
decomposition downgrade_mixed_matmul, downgrade_matrix_diag, downgrade_matrix_diag_part,
    downgrade_matrix_set_diag, downgrade_parse_example, downgrade_static_regex, downgrade_to_no_op,
    downgrade_growing_list, downgrade_checked_assignment;

/* batch_norms.c */
decomposition downgrade_batch_norm, downgrade_batch_norm_with_reserve,
    downgrade_batch_norm_gradient, spell_out_running_averages, clear_statistics, pass_statistics;

/* random_ops.c */
decomposition downgrade_random, downgrade_random_bits, downgrade_algorithm_choice, choose_philox;

/* suppression.c */
decomposition downgrade_suppression, raise_threshold, lower_threshold;

/* special_values.c */
decomposition pass_whole_numbers, pass_infinity, pass_nan, invert_limits, give_nan_at_poles,
    give_nan_outside_domain, spell_out_expm1, spell_out_floor_division, spell_out_floor_remainder;

/* quirk_rewrites.c */
decomposition replace_with_add, keep_real_division, keep_leaky_relu, widen_mean, keep_narrow_mean,
    keep_signed_norm, drop_dilations, drop_batch_from_indices, keep_batch_in_indices,
    complete_input_sizes, broadcast_batches, avoid_stateless_lowering, drop_lowering,
    drop_compilation, apply_to_matrix, broadcast_by_tiling, reduce_middle_axis, initialize_table,
    hide_operand, call_directly, flatten_defaults, add_batch_to_indices, find_in_vector,
    gather_with_unit_axis, spell_out_empty_rest;

/* retired_ops.c */
decomposition upgrade_eigenvectors, upgrade_conv3d_input_gradient, upgrade_conv3d_filter_gradient,
    upgrade_quantize_and_dequantize, upgrade_audio_summary, upgrade_random_poisson;

#endif
