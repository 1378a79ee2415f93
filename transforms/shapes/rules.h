/* The shape rules, and the table that gives each op its own. */
#ifndef TRANSFORMS_SHAPES_RULES_H
#define TRANSFORMS_SHAPES_RULES_H

#include "transforms/shapes/rule.h"

typedef void rule(rule_context *c);

/* Ops that are treated alike, by a `pattern`, a rule to `infer` with, or both. */
typedef struct op_rule {
  const char *ops; /* Separated by spaces. */
  const char *pattern;
  rule *infer;
} op_rule;

/* Maps op names to rows. False when memory runs out. */
bool rules_index(arena *memory, string_map *out);
bool index_op_rules(arena *memory, const op_rule *rules, size_t count, string_map *out);

/* A pattern such as "Bmk,Bkn->Bmn" has one term for each input and each output. Further inputs are
 * free, and further outputs repeat the last term. In a term:
 *
 *   a to z   one size, the same wherever the letter stands     ?   any one size
 *   A to Z   a run of sizes, likewise                          *   any run
 *   0 to 9   that size                                             (an empty term is a scalar)
 *   {name}   in an output, the size or the run in an attribute
 *
 * An input's term describes its shape, unless it starts with one of these:
 *
 *   $   the shape that the vector holds     #   the size that the scalar holds
 *   @   the shape of what the handle holds
 *   !   as $, but TensorFlow's importer reads the vector only if it knows all of it */
void apply_pattern(rule_context *c, const char *pattern);

/* array_rules.c */
rule infer_bitcast, infer_broadcast_args, infer_broadcast_to, infer_concat, infer_concat_offset,
    infer_dynamic_stitch, infer_ensure_shape, infer_expand_dims, infer_one_hot, infer_pack,
    infer_pad, infer_pad_gradient, infer_reshape, infer_shape, infer_squeeze, infer_tile,
    infer_transpose, infer_where;

/* slice_rules.c */
rule infer_gather, infer_gather_nd, infer_slice, infer_slice_sizes, infer_split, infer_split_sizes,
    infer_strided_slice, infer_unique_slices, infer_unpack;

/* math_rules.c */
rule infer_arg_reduce, infer_broadcast, infer_dense_bincount, infer_equal, infer_range,
    infer_real_fft, infer_reduce, infer_same, infer_same_or_scalar, infer_select, infer_sum;

/* matrix_rules.c */
rule infer_batch_matmul, infer_diag_part, infer_eigenvalues, infer_einsum, infer_matmul,
    infer_matrix_diag, infer_matrix_diag_part, infer_qr, infer_sparse_matmul, infer_svd,
    infer_triangular_solve;

/* window_rules.c */
rule infer_batch_to_space, infer_conv, infer_conv_input_gradient, infer_conv_input_sizes,
    infer_depth_to_space, infer_depthwise_conv, infer_dilation, infer_padded_conv, infer_patches,
    infer_pool, infer_space_to_batch, infer_space_to_depth;

/* layer_rules.c */
rule infer_batch_norm, infer_batch_norm_gradient, infer_beam_search, infer_bias_add,
    infer_bias_gradient, infer_block_lstm, infer_combined_suppression, infer_cross_entropy,
    infer_cudnn_parameters, infer_cudnn_rnn, infer_gate_gradient, infer_suppression;

/* quantized_rules.c */
rule infer_quantize, infer_quantized_broadcast, infer_quantized_conv, infer_quantized_matmul,
    infer_quantized_pool, infer_quantized_reshape, infer_range_gradient;

/* tree_rules.c */
rule infer_best_gains, infer_buckets, infer_tree_statistics;

/* input_rules.c */
rule infer_decode_image, infer_decode_proto, infer_padded_bytes, infer_parse_example,
    infer_parse_sequence, infer_restore, infer_spectrogram;

/* sparse_rules.c */
rule infer_counts, infer_edit_distance, infer_filled_rows, infer_set_operation, infer_sparse_concat,
    infer_sparse_parts;

/* ragged_rules.c */
rule infer_characters, infer_joined_characters, infer_ragged_from_variant, infer_ragged_gather,
    infer_ragged_range, infer_ragged_to_dense, infer_ragged_to_sparse, infer_ragged_to_variant;

/* handle_rules.c */
rule infer_assign, infer_batch, infer_dense_table, infer_forward, infer_forward_each,
    infer_optional, infer_resource_gather, infer_switch, infer_table_find, infer_tensor_array,
    infer_tensor_array_gather, infer_tensor_array_gradient, infer_variable_shape;

/* list_rules.c */
rule infer_list_append, infer_list_concat, infer_list_element_shape, infer_list_empty,
    infer_list_from_tensor, infer_list_gather, infer_list_get, infer_list_pop, infer_list_push,
    infer_list_push_batch, infer_list_reserve, infer_list_resize, infer_list_scatter,
    infer_list_scatter_into, infer_list_set, infer_list_split, infer_list_stack;

/* For Equal and NotEqual. */
void compare_shapes(rule_context *c, bool unknown_sizes_match);

/* `from`, with the paddings in input `paddings` added to each axis, or else taken away. */
shape apply_paddings(rule_context *c, shape from, size_t paddings, bool adds);

#endif
