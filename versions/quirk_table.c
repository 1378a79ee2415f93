#include "versions/quirk_conditions.h"
#include "versions/rewrite_steps.h"

#define BATCH_NORMS "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3"
#define SUPPRESSIONS                                                                               \
  "NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4 "                 \
  "NonMaxSuppressionV5 NonMaxSuppressionWithOverlaps"

static const char cannot_lower[] = "cannot be lowered by a session, as its attribute asks";
static const char no_channels_first[] = "has no CPU kernel for channels first";
static const char no_dilation[] = "has no CPU kernel for dilations";
static const char no_groups[] = "takes no groups of channels";
static const char unknown_groups[] =
    "takes no groups of channels, and the graph does not give the sizes that rule those out";
static const char five_axes[] = "takes at most five axes";

static exposure if_real(const node_context *context) {
  return if_float(context) ? AFFECTED : UNAFFECTED;
}

/* Neighbouring axes that broadcast alike count as one. */
static exposure if_perhaps_too_many_axes(const node_context *context) {
  return if_gives_above_five_axes(context) ? MAYBE_AFFECTED : UNAFFECTED;
}

/* For a quirk that nothing in the graph foretells. */
static exposure in_some_runs(const node_context *context) {
  (void)context;
  return MAYBE_AFFECTED;
}

/* A node is rewritten for the first row that concerns it. Those that change its meaning come
 * first, because the others copy it. */
const quirk quirk_table[] = {
    {"LeakyRelu", "1.13", "1.14", QUIRK_OTHER_MEANING,
     "gives max(x, alpha * x), even for alpha above 1", if_alpha_above_one, decompose_leaky_relu,
     .keep = keep_leaky_relu},
    {"TruncateDiv", "1.14", "1.14", QUIRK_OTHER_MEANING, "does not truncate a real quotient",
     if_real, decompose_truncate_div, .keep = keep_real_division},
    {"Mean", "1.10", "1.14", QUIRK_OTHER_MEANING,
     "sums integers in their own type, which overflows", if_mean_overflows, widen_mean,
     .keep = keep_narrow_mean},
    {"EuclideanNorm", "1.14", "1.14", QUIRK_OTHER_MEANING, "keeps the sign of a single value",
     if_reduces_one_value, decompose_euclidean_norm, .keep = keep_signed_norm},
    {"DepthwiseConv2dNative", "1.10", "2.9", QUIRK_OTHER_MEANING, "ignores its dilations on a CPU",
     if_dilated, expand_dilation, .keep = drop_dilations},
    {"MaxPoolWithArgmax", "1.10", "1.13", QUIRK_OTHER_MEANING,
     "always counts the batch in its indices", if_several_images, drop_batch_from_indices,
     .keep = keep_batch_in_indices},
    {"MaxPoolGradWithArgmax MaxPoolGradGradWithArgmax", "1.10", "1.13", QUIRK_OTHER_MEANING,
     "always counts the batch in its indices", if_several_images, add_batch_to_indices,
     .keep = keep_batch_in_indices},
    {"CTCBeamSearchDecoder", "1.10", "1.10", QUIRK_OTHER_MEANING,
     "gives scores that are not normalized", .condition = if_scores_are_used},
    {"NonMaxSuppressionV5", "2.4", "2.4", QUIRK_OTHER_MEANING,
     "keeps other boxes unless soft_nms_sigma is 0", .condition = if_suppression_is_soft},
    {SUPPRESSIONS, "2.4", "2.4", QUIRK_OTHER_MEANING,
     "also drops a box whose overlap equals the threshold", if_threshold_can_be_met,
     raise_threshold, .keep = lower_threshold},

    {"Mean", "1.10", "2.7", QUIRK_MISCOMPUTES, "sums 16-bit floats in their own type",
     if_short_float, .avoid = widen_mean},
    {"FloorDiv", "1.10", "2.4", QUIRK_MISCOMPUTES, "overflows on large integers of different signs",
     if_division_overflows, .avoid = spell_out_floor_division},
    {"FloorDiv", "1.10", "2.4", QUIRK_MISCOMPUTES,
     "is wrong in a sum of quotients, and for one beyond 32 bits", if_float,
     .avoid = spell_out_floor_division},
    {"FloorMod", "1.10", "1.10", QUIRK_MISCOMPUTES, "gives NaN for an infinite divisor", if_float,
     .avoid = spell_out_floor_remainder},
    {"Floor", "1.14", "2.4", QUIRK_MISCOMPUTES, "is wrong beyond 32 bits", if_float32,
     .avoid = pass_whole_numbers},
    {"Round", "2.4", "2.4", QUIRK_MISCOMPUTES, "is wrong beyond 32 bits", if_float32,
     .avoid = pass_whole_numbers},
    {"Sqrt", "1.10", "2.8", QUIRK_MISCOMPUTES, "gives NaN for infinity", if_may_be_special,
     .avoid = pass_infinity},
    {"Log", "1.10", "1.10", QUIRK_MISCOMPUTES, "gives a finite number for infinity", if_float32,
     .avoid = pass_infinity},
    {"Sign", "1.10", "1.14", QUIRK_MISCOMPUTES, "gives a number for NaN", if_float,
     .avoid = pass_nan},
    {"Tanh", "1.10", "1.10", QUIRK_MISCOMPUTES, "gives a number for NaN", if_float,
     .avoid = pass_nan},
    {"Rsqrt", "1.10", "1.14", QUIRK_MISCOMPUTES, "is wrong for infinity and -0", if_may_be_special,
     .avoid = invert_limits},
    {"Digamma", "1.10", "2.4", QUIRK_MISCOMPUTES, "gives infinity at its poles, not NaN", if_float,
     .avoid = give_nan_at_poles},
    {"Erfinv Ndtri", "2.4", "2.14", QUIRK_MISCOMPUTES, "gives infinity outside its domain, not NaN",
     if_float, .avoid = give_nan_outside_domain},
    {"Expm1", "1.10", "1.14", QUIRK_MISCOMPUTES, "is wrong for complex numbers", if_complex,
     .avoid = spell_out_expm1},
    {"Cast", "1.14", "1.14", QUIRK_MISCOMPUTES, "gives zeros if it is folded to uint32 or uint64",
     if_folded_to_unsigned, .avoid = hide_operand},
    {"Square Mul Pow", "1.14", "1.14", QUIRK_MISCOMPUTES,
     "of a difference may be fused into a SquaredDifference, which is wrong for this type",
     if_fused_with_difference, .avoid = hide_operand},
    {BATCH_NORMS, "1.10", "1.14", QUIRK_MISCOMPUTES, "gives no mean and variance outside training",
     if_statistics_are_used, .avoid = pass_statistics},
    {"Conv2DBackpropInput Conv2DBackpropFilter", "1.10", "2.8", QUIRK_MISCOMPUTES, no_groups,
     .condition = if_grouped},
    {"Conv2DBackpropInput", "1.10", "2.8", QUIRK_MISCOMPUTES, unknown_groups,
     .condition = if_groups_are_unknown},
    {"Conv2DBackpropFilter", "1.10", "1.10", QUIRK_MISCOMPUTES, unknown_groups,
     .condition = if_groups_are_unknown},
    {"BiasAddGrad", "1.14", "2.6", QUIRK_MISCOMPUTES, "is wrong for channels first above five axes",
     if_channels_first_above_five_axes, .avoid = decompose_node},
    {"StridedSliceGrad", "1.10", "1.14", QUIRK_MISCOMPUTES, "is wrong above seven axes",
     if_gives_above_seven_axes, .avoid = decompose_slice_gradient},

    {"Conv2DBackpropInput", "1.10", "1.14", QUIRK_DOES_NOT_LOAD, "needs four input sizes",
     if_two_sizes, .avoid = complete_input_sizes},
    {"Conv2D", "1.10", "1.13", QUIRK_DOES_NOT_LOAD, no_groups, if_grouped, .avoid = expand_groups},
    {"SplitV", "1.10", "1.10", QUIRK_DOES_NOT_LOAD, "takes no -1 for an empty part",
     if_rest_is_empty, .avoid = spell_out_empty_rest},
    {"DecodeCSV", "1.10", "1.10", QUIRK_DOES_NOT_LOAD, "takes no scalar as a default",
     if_default_is_scalar, .avoid = flatten_defaults},
    {"MatrixTriangularSolve", "1.10", "1.14", QUIRK_DOES_NOT_LOAD, "does not broadcast",
     if_batches_differ, .avoid = broadcast_batches},
    {"BiasAdd BiasAddGrad", "1.10", "1.10", QUIRK_DOES_NOT_LOAD,
     "needs four axes for channels first", if_bias_needs_four_axes, .avoid = decompose_node},

    /* It has no gradient, which a caller may ask for. */
    {"AddV2", "1.10", "1.14", QUIRK_FAILS, .avoid = replace_with_add, .fixed_in = "1.15"},
    {"StatelessIf StatelessWhile Case StatelessCase", "1.10", "1.14", QUIRK_FAILS, cannot_lower,
     if_lowered, .avoid = avoid_stateless_lowering, .fixed_in = "1.15"},
    {"If While", "1.10", "1.14", QUIRK_FAILS,
     "is lowered to a Switch, which takes no uint32 or uint64", if_lowered_with_unsigned,
     .avoid = drop_lowering},
    {"While", "1.14", "1.14", QUIRK_FAILS, "may crash a session that lowers it in a function",
     if_lowered_in_function, .avoid = drop_lowering},
    {"Mul", "1.10", "2.7", QUIRK_FAILS,
     "of a value with itself becomes a Square, which lacks the type", if_squares_rare_integers,
     .avoid = hide_operand},
    {"ReverseV2", "2.4", "2.4", QUIRK_FAILS, "is moved before a Cast from uint32, which it lacks",
     if_cast_from_unsigned, .avoid = hide_operand},
    {"PartitionedCall StatefulPartitionedCall", "2.4", "2.7", QUIRK_FAILS,
     "must be compiled by XLA, which not every build has", if_compiled, .avoid = drop_compilation},
    {BATCH_NORMS, "1.10", "1.14", QUIRK_FAILS, "takes no mean and variance in training",
     if_training_with_statistics, .avoid = clear_statistics},
    {"Conv2D", "1.14", "2.4", QUIRK_FAILS_ON_CPU, "has no CPU kernel for groups of channels",
     if_grouped, .avoid = expand_groups},
    {"Conv3D", "1.10", "2.7", QUIRK_FAILS, no_groups, if_grouped, .avoid = expand_groups},
    {"Conv2D", "1.10", "2.4", QUIRK_FAILS_ON_CPU, unknown_groups, .condition = if_perhaps_grouped},
    {"Conv3D", "1.10", "2.7", QUIRK_FAILS, unknown_groups, .condition = if_perhaps_grouped},
    {"Conv2DBackpropFilter", "1.14", "2.8", QUIRK_FAILS, unknown_groups,
     .condition = if_perhaps_grouped},
    {"Conv3D Conv2DBackpropInput Conv3DBackpropInputV2", "1.10", "2.8", QUIRK_FAILS_ON_CPU,
     no_dilation, if_dilated, .avoid = expand_dilation},
    {"Conv2DBackpropFilter Conv3DBackpropFilterV2", "1.10", "2.8", QUIRK_FAILS_ON_CPU, no_dilation,
     if_dilated, .avoid = expand_filter_gradient_dilation},
    {"AvgPool", "1.10", "2.10", QUIRK_FAILS, "does not pool channels",
     .condition = if_pools_channels},
    {BATCH_NORMS, "1.10", "1.14", QUIRK_FAILS_ON_CPU, no_channels_first, if_channels_first,
     .avoid = expand_channels_first},
    {"AvgPool AvgPool3D AvgPool3DGrad AvgPoolGrad Conv2D Conv2DBackpropFilter Conv2DBackpropInput "
     "Conv3D Conv3DBackpropFilterV2 Conv3DBackpropInputV2 DepthwiseConv2dNative "
     "DepthwiseConv2dNativeBackpropFilter DepthwiseConv2dNativeBackpropInput FusedBatchNormGrad "
     "FusedBatchNormGradV2 FusedBatchNormGradV3 MaxPool MaxPool3D MaxPoolGrad MaxPoolV2",
     "1.10", "2.8", QUIRK_FAILS_ON_CPU, no_channels_first, if_channels_first,
     .avoid = expand_channels_first},
    {"PartitionedCall StatefulPartitionedCall", "1.10", "1.10", QUIRK_FAILS, "crashes now and then",
     in_some_runs, .avoid = call_directly},
    {"Softmax LogSoftmax", "1.10", "1.10", QUIRK_FAILS, "takes only a matrix", if_not_a_matrix,
     .avoid = apply_to_matrix},
    {"BroadcastTo", "1.10", "1.10", QUIRK_FAILS, five_axes, if_gives_above_five_axes,
     .avoid = broadcast_by_tiling},
    {"BroadcastTo", "1.14", "1.14", QUIRK_FAILS, "may take at most five axes",
     if_perhaps_too_many_axes, .avoid = broadcast_by_tiling},
    {"SelectV2", "1.14", "1.14", QUIRK_FAILS, five_axes, if_gives_above_five_axes,
     .avoid = expand_select_broadcast},
    {"BiasAdd", "1.10", "2.6", QUIRK_FAILS, five_axes, if_above_five_axes, .avoid = decompose_node},
    {"ArgMax ArgMin", "1.10", "1.14", QUIRK_FAILS, five_axes, if_above_five_axes,
     .avoid = reduce_middle_axis},
    {"Where", "1.10", "1.14", QUIRK_FAILS, five_axes, if_above_five_axes, .avoid = find_in_vector},
    {"Pad PadV2", "1.10", "1.14", QUIRK_FAILS, "takes at most six axes",
     .condition = if_above_six_axes},
    {"DenseBincount", "2.4", "2.16", QUIRK_FAILS, "takes no scalar", if_scalar,
     .avoid = decompose_node},
    {"InTopK InTopKV2", "1.10", "1.10", QUIRK_FAILS, "fails on a target that is out of range",
     in_some_runs, .avoid = decompose_node},
    {"Slice StridedSlice", "1.10", "1.14", QUIRK_FAILS, "takes at most seven axes",
     .condition = if_above_seven_axes},
    {"GatherV2", "1.14", "1.14", QUIRK_FAILS,
     "needs batch_dims to be below the rank of the indices", if_one_index_a_batch,
     .avoid = gather_with_unit_axis},
    {"TensorScatterUpdate", "1.14", "1.14", QUIRK_FAILS, "takes no strings", if_string,
     .avoid = expand_scatter_update},
    {"TensorStridedSliceUpdate", "1.14", "1.14", QUIRK_FAILS,
     "crashes when it updates a tensor in place", .avoid = decompose_slice_update},
    {"TensorStridedSliceUpdate", "2.4", "2.9", QUIRK_FAILS, "does not broadcast the update",
     in_some_runs, .avoid = decompose_slice_update},
    {"Reshape", "1.10", "1.10", QUIRK_FAILS, "cannot infer a size beside a size of 0",
     .condition = if_reshapes_nothing},
    {"Substr", "1.10", "1.10", QUIRK_FAILS, "takes no negative position",
     .condition = if_position_is_negative},
    {"LookupTableImportV2", "1.10", "1.10", QUIRK_FAILS, "cannot fill a HashTableV2",
     if_table_is_static, .avoid = initialize_table},
    {"StatelessRandomNormalV2 StatelessRandomUniformFullIntV2 StatelessRandomUniformIntV2 "
     "StatelessRandomUniformV2 StatelessTruncatedNormalV2",
     "2.4", "2.6", QUIRK_FAILS, "cannot choose its own algorithm", if_algorithm_is_automatic,
     .avoid = choose_philox},
};

const size_t quirk_count = COUNT_OF(quirk_table);
