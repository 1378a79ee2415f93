/* Small pieces of graph that many rewrites are made of. Sizes and indices are int32. */
#ifndef TRANSFORMS_DECOMPOSE_BUILDERS_H
#define TRANSFORMS_DECOMPOSE_BUILDERS_H

#include "graph/tensor.h"
#include "transforms/decompose/decompose.h"

#define EMIT(rewrite, op, ...) rewrite_emit(rewrite, op, EDGES(__VA_ARGS__))

#define REPLACE(rewrite, op, ...) rewrite_replace(rewrite, op, EDGES(__VA_ARGS__))

/* Selu's slope above zero, and how far below zero it goes. */
#define SELU_SCALE 1.0507009873554805
#define SELU_LIMIT 1.7580993408473768

/* A constant vector. */
#define INTS(rewrite, ...)                                                                         \
  rewrite_vector(rewrite, (int64_t[]){__VA_ARGS__},                                                \
                 sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

/* A new node with the op, inputs and attributes that `rewrite->node` has now. */
graph_edge rewrite_copy(rewriter *rewrite);

/* Sets an attribute of a new node. */
void rewrite_set_on(rewriter *rewrite, graph_edge of, const char *key, const AttrValue *value);

/* Makes the node an Identity or IdentityN of the values. */
void rewrite_forward(rewriter *rewrite, edge_list values);

/* The same with `first`, and then the other outputs of `copy`. */
void rewrite_forward_copy(rewriter *rewrite, graph_edge first, graph_edge copy);

/* `value` itself if it has that type already. */
graph_edge rewrite_cast(rewriter *rewrite, graph_edge value, DataType dtype);

/* value[start:end] and value[index], as in Python. */
graph_edge rewrite_slice(rewriter *rewrite, graph_edge value, int64_t start, int64_t end);
graph_edge rewrite_item(rewriter *rewrite, graph_edge value, int64_t index);

/* value[start:], and the first `length` items of a vector, for bounds that are not constant. */
graph_edge rewrite_tail(rewriter *rewrite, graph_edge vector, graph_edge start);
graph_edge rewrite_head(rewriter *rewrite, graph_edge vector, graph_edge length);

graph_edge rewrite_concat(rewriter *rewrite, int64_t axis, edge_list values);
graph_edge rewrite_flatten(rewriter *rewrite, graph_edge value);
graph_edge rewrite_range(rewriter *rewrite, graph_edge count);
graph_edge rewrite_product(rewriter *rewrite, graph_edge vector);

/* For a shape: how many elements each of its axes steps over. */
graph_edge rewrite_strides(rewriter *rewrite, graph_edge sizes);

/* The places of a vector's elements, from the least up. Equal ones keep their order. */
graph_edge rewrite_argsort(rewriter *rewrite, graph_edge keys);

/* The places in a vector of the elements that are true, as int64. */
graph_edge rewrite_where(rewriter *rewrite, graph_edge flags);

graph_edge rewrite_reduce_keeping(rewriter *rewrite, const char *op, graph_edge value,
                                  graph_edge axes);

/* Shapes a vector so that it broadcasts along one axis of `whole`. */
graph_edge rewrite_along_axis(rewriter *rewrite, graph_edge vector, graph_edge whole, int64_t axis);

/* Constants of the node's type "T". */
static inline graph_edge rewrite_scalar(rewriter *rewrite, double value) {
  return rewrite_number(rewrite, value, rewrite_dtype(rewrite));
}

static inline graph_edge rewrite_float_attr(rewriter *rewrite, const char *key) {
  return rewrite_scalar(rewrite, attr_as_float(node_attr(rewrite->node, key), 0));
}

static inline graph_edge rewrite_is_positive(rewriter *rewrite, graph_edge x) {
  return EMIT(rewrite, "Greater", x, rewrite_scalar(rewrite, 0));
}

/* The complex conjugate of a value of that type. */
graph_edge rewrite_conjugate(rewriter *rewrite, graph_edge x);

static inline bool rewrite_has_channels_first(const rewriter *rewrite) {
  return node_has_channels_first(rewrite->node);
}

/* Views a value that comes from a Const, maybe through Identity and Enter nodes. */
bool rewrite_read_constant(rewriter *rewrite, graph_edge value, tensor_view *out);

/* The same for an input that is one number, maybe repeated. */
bool rewrite_read_number(rewriter *rewrite, size_t input, double *out);

#endif
