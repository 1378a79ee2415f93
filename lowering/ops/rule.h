/* How one core op is lowered. Each file here has a table of such rules. */
#ifndef LOWERING_OPS_RULE_H
#define LOWERING_OPS_RULE_H

#include "graph/graph.h"
#include "lowering/builder/layout.h"

/* A node with its lowered inputs. */
typedef struct operation {
  const graph_node *node;
  const struct lowering_rule *rule;
  tensor **in, **out;
  size_t input_count;
  struct lowering *job;
} operation;

typedef struct lowering_rule {
  const char *op;
  /* Gives output 0, and puts any others in `out`. NULL if there is none, or after a refusal. */
  tensor *(*lower)(builder *b, const operation *op);
  /* What each input must be, the last standing for all that follow: a digit for that rank, '*' for
   * any rank, '+' for at least 1, 'L' for a list, 'H' for a handle, '?' for anything, and '-' for
   * one that is not read. */
  const char *inputs;
  int variant; /* For ops that share `lower`. */
  /* Inputs that could not be lowered are NULL. Otherwise the rule is not called without them. */
  bool takes_missing_inputs;

  /* For an elementwise op: a function, or the ops for floats and for complex numbers. */
  scalar (*element)(builder *b, const scalar *x);
  const char *on_float, *on_complex;
} lowering_rule;

#define VARIANT(name, function, pattern, which) {name, function, pattern, .variant = which}
#define RULE(name, function, pattern) VARIANT(name, function, pattern, 0)

/* Each ends with a zeroed rule. */
extern const lowering_rule box_rules[], cast_rules[], check_rules[], control_flow_rules[],
    convolution_rules[], elementwise_rules[], fourier_rules[], gather_rules[], image_rules[],
    list_rules[], matmul_rules[], matrix_rules[], pooling_rules[], recurrent_rules[],
    reduction_rules[], scatter_rules[], search_rules[], shape_rules[], slice_rules[],
    sorting_rules[];

extern const lowering_rule call_rule; /* For a node whose op is a function. */

static inline DataType output_dtype(const operation *op, size_t index) {
  return dtype_base(op->node->outputs[index].dtype);
}

static inline int64_t int_attr(const operation *op, const char *key) {
  return attr_as_int(node_attr(op->node, key), 0);
}

static inline bool bool_attr(const operation *op, const char *key) {
  return attr_as_bool(node_attr(op->node, key), false);
}

static inline bool attr_is(const operation *op, const char *key, const char *text) {
  return span_is(attr_as_string(node_attr(op->node, key)), text);
}

static inline scalar input_index(builder *b, const operation *op, size_t input) {
  return convert(b, read_only_element(b, op->in[input]), DT_INDEX);
}

/* Each of these gives false after a refusal. */

/* The elements of an integer tensor that has one for each dimension of something. */
bool read_dims(builder *b, tensor *x, dims *out);

/* The same for a shape, whose sizes it requires not to be negative. */
bool read_shape(builder *b, tensor *x, dims *out);

/* Turns a constant, which may count from the end, into an axis below `rank`. */
bool to_axis(builder *b, scalar value, size_t rank, size_t *out);

/* How many dimensions of input 0 each row of `indices` addresses, as in GatherNd. */
bool read_index_depth(builder *b, const operation *op, const tensor *indices, size_t *out);

/* A bit for each axis that `x` names. */
bool read_axes(builder *b, tensor *x, size_t rank, uint32_t *out);

static inline bool input_axis(builder *b, const operation *op, size_t input, size_t rank,
                              size_t *out) {
  return to_axis(b, input_index(b, op, input), rank, out);
}

static inline bool attr_axis(builder *b, const operation *op, const char *key, size_t rank,
                             size_t *out) {
  return to_axis(b, index_of(b, int_attr(op, key)), rank, out);
}

/* Builders that several files share. */

/* Reduces with SCALAR_ADD, MUL, MIN, MAX, AND or OR, and drops the axes. */
tensor *build_reduction(builder *b, scalar_op op, tensor *x, uint32_t axes);

/* The index of the first greatest or least element along an axis. */
tensor *build_arg_extreme(builder *b, tensor *x, size_t axis, bool greatest);

/* An element of `indices`, which it asserts to be below `size` and not negative. */
scalar checked_index(builder *b, tensor *indices, dims position, scalar size);

/* As GatherV2, which asserts that the indices are in range. */
tensor *build_gather(builder *b, tensor *x, tensor *indices, size_t axis, size_t batch_rank);

/* Combines each item of `updates` with the item of `into` that `rows` names, in order. SCALAR_OTHER
 * replaces it. It asserts that the rows are in range, except that it may skip negative ones. */
tensor *build_scatter(builder *b, tensor *into, tensor *rows, tensor *updates, scalar_op op,
                      bool skips_negative);

/* Swaps the last two axes. */
tensor *transpose_matrices(builder *b, tensor *x, bool conjugates);

/* Cuts or pads with zeros to `size` along an axis. */
tensor *build_resize_axis(builder *b, tensor *x, size_t axis, scalar size);

#endif
