/* Composite ops in terms of simpler ones. Retargeting, constant folding and lowering all take an
 * op's meaning from here. */
#ifndef TRANSFORMS_DECOMPOSE_DECOMPOSE_H
#define TRANSFORMS_DECOMPOSE_DECOMPOSE_H

#include "transforms/rewriter.h"

/* Rewrites `rewrite->node`, which has the inputs that its op asks for, by one step. The new nodes
 * are appended to the function, each after its inputs, and may be composite themselves. Returns
 * false, having changed nothing, where the result would not be exact. */
typedef bool decomposition(rewriter *rewrite);

/* NULL for a core op, and for one that has no decomposition. */
decomposition *decomposition_find(const char *op);

/* Lists the ops that have one. NULL past the last. */
const char *decomposed_op(size_t index);

/* Applies the decomposition of the node's op, if it has one. */
bool decompose_node(rewriter *rewrite);

/* activations.c */
decomposition decompose_elu, decompose_leaky_relu, decompose_relu, decompose_relu6, decompose_selu,
    decompose_sigmoid, decompose_softplus, decompose_softsign;

/* arithmetic.c */
decomposition decompose_add_n, decompose_approximate_equal, decompose_clip, decompose_cross,
    decompose_div_no_nan, decompose_is_finite, decompose_mul_no_nan, decompose_reciprocal,
    decompose_select, decompose_square, decompose_squared_difference, decompose_truncate_div,
    decompose_xdivy, decompose_xlog1py, decompose_xlogy;

/* colors.c */
decomposition decompose_adjust_hue, decompose_adjust_saturation, decompose_hsv_to_rgb,
    decompose_rgb_to_hsv;

/* diagonals.c */
decomposition decompose_band_part, decompose_diag, decompose_diag_part, decompose_matrix_diag,
    decompose_matrix_diag_part, decompose_matrix_set_diag;

/* einsum.c */
decomposition decompose_einsum;

/* fused.c */
decomposition decompose_fused_conv, decompose_fused_matmul, decompose_padded_conv;

/* gradients.c */
decomposition decompose_broadcast_gradient_args, decompose_concat_offset, decompose_elu_grad,
    decompose_leaky_relu_grad, decompose_reciprocal_grad, decompose_relu6_grad, decompose_relu_grad,
    decompose_rsqrt_grad, decompose_selu_grad, decompose_sigmoid_grad, decompose_softplus_grad,
    decompose_softsign_grad, decompose_sqrt_grad, decompose_tanh_grad;

/* layout.c */
decomposition decompose_batch_to_space, decompose_concat, decompose_conjugate_transpose,
    decompose_depth_to_space, decompose_empty, decompose_gather, decompose_lin_space,
    decompose_max_pool_v2, decompose_one_hot, decompose_ones_like, decompose_pad,
    decompose_space_to_batch, decompose_space_to_depth, decompose_zeros_like;

/* normalization.c */
decomposition decompose_adjust_contrast, decompose_batch_norm, decompose_bias_add,
    decompose_bias_add_grad, decompose_cross_entropy, decompose_euclidean_norm,
    decompose_global_batch_norm, decompose_l2_loss, decompose_local_response, decompose_log_softmax,
    decompose_mean, decompose_softmax, decompose_sparse_cross_entropy;

/* quantization.c */
decomposition decompose_dequantize, decompose_fake_quant, decompose_quantize_and_dequantize;

/* ranking.c */
decomposition decompose_bucketize, decompose_in_top_k, decompose_lower_bound, decompose_nth_element,
    decompose_top_k, decompose_upper_bound;

/* recurrent.c */
decomposition decompose_gru_cell, decompose_lstm_cell;

/* segments.c */
decomposition decompose_bincount, decompose_histogram, decompose_invert_permutation,
    decompose_scatter_nd, decompose_segment, decompose_sparse_segment;

/* sparse.c */
decomposition decompose_sparse_dense_matmul, decompose_sparse_fill_empty_rows,
    decompose_sparse_reorder, decompose_sparse_reshape, decompose_sparse_to_dense,
    decompose_unravel_index;

/* speech.c */
decomposition decompose_audio_spectrogram, decompose_ctc_greedy_decoder, decompose_mfcc;

/* implicit.c: these turn what a core op does implicitly into ops of its own, for older releases.
 * decomposition_find does not give them. */
decomposition expand_select_broadcast, expand_matmul_broadcast, expand_explicit_padding;

/* bincount.c, ragged.c */
decomposition decompose_dense_bincount, decompose_sparse_bincount, decompose_ragged_bincount,
    decompose_ragged_gather, decompose_ragged_range, decompose_ragged_to_tensor, decompose_ngrams;

/* The row of each value, from the row splits of a ragged tensor. */
graph_edge ragged_row_ids(rewriter *rewrite, graph_edge splits, graph_edge value_count);

/* checks.c, decode_image.c, indexing.c */
decomposition decompose_to_bool, expand_ensure_shape, expand_lenient_comparison,
    expand_decode_image, decompose_slice_update, decompose_slice_gradient, expand_batched_gather,
    expand_scatter_update, expand_scatter_max, expand_scatter_min, expand_scatter_add,
    expand_scatter_sub;
bool node_checks_indices(const graph_node *node);

/* convolution.c */
decomposition decompose_conv, expand_channels_first, expand_dilation,
    expand_filter_gradient_dilation, expand_groups;
bool node_is_dilated(const graph_node *node);

/* The number of groups of a convolution with these shapes, or 0 if they do not tell. */
int64_t convolution_groups(const graph_node *node, shape image, shape filter);

#endif
