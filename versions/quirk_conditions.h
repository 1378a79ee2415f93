/* Which nodes each quirk concerns. */
#ifndef VERSIONS_QUIRK_CONDITIONS_H
#define VERSIONS_QUIRK_CONDITIONS_H

#include "versions/quirks.h"

/* Attributes. */
quirk_condition if_lowered, if_lowered_in_function, if_lowered_with_unsigned, if_compiled,
    if_channels_first, if_dilated, if_pools_channels, if_alpha_above_one,
    if_training_with_statistics, if_statistics_are_used, if_scores_are_used;

/* Types. */
quirk_condition if_float, if_float32, if_complex, if_string, if_mean_overflows, if_short_float,
    if_division_overflows;

/* Shapes. */
quirk_condition if_grouped, if_groups_are_unknown, if_perhaps_grouped, if_two_sizes,
    if_default_is_scalar, if_batches_differ, if_not_a_matrix, if_scalar, if_above_five_axes,
    if_above_six_axes, if_above_seven_axes, if_gives_above_five_axes, if_gives_above_seven_axes,
    if_channels_first_above_five_axes, if_bias_needs_four_axes, if_one_index_a_batch,
    if_reduces_one_value, if_reshapes_nothing, if_rest_is_empty, if_several_images;

/* Values. */
quirk_condition if_may_be_special, if_folded_to_unsigned, if_position_is_negative,
    if_algorithm_is_automatic, if_suppression_is_soft, if_threshold_can_be_met, if_table_is_static;

/* Patterns that Grappler rewrites. */
quirk_condition if_squares_rare_integers, if_fused_with_difference, if_cast_from_unsigned;

#endif
