/* What a shape rule works with. A rule reads one node's attributes and the facts of its inputs, and
 * says what follows for its outputs.
 *
 * Every helper accepts anything: a missing input, an index out of range and an unranked shape all
 * give "unknown". After a contradiction a rule may carry on, since its outputs are discarded. */
#ifndef TRANSFORMS_SHAPES_RULE_H
#define TRANSFORMS_SHAPES_RULE_H

#include "graph/graph.h"
#include "transforms/shapes/fact.h"

typedef struct rule_context {
  fact_store *store;
  const graph_node *node;
  const fact *inputs;        /* One for each input of the node. */
  fact *outputs;             /* One for each output, with only its element type known at first. */
  const char *contradiction; /* The first, or NULL. */
} rule_context;

void contradict(rule_context *c, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Inputs. */

/* Its rank is at most RANK_LIMIT. */
fact input_fact(const rule_context *c, size_t index);

static inline shape input(const rule_context *c, size_t index) {
  return input_fact(c, index).type.shape;
}

/* The shape of an input that must have this rank, or at least this rank. */
shape input_of_rank(rule_context *c, size_t index, int64_t rank);
shape input_of_least_rank(rule_context *c, size_t index, int64_t rank);

/* The shape of one thing that a resource or variant holds. */
shape input_subshape(const rule_context *c, size_t index, size_t subtype);

/* The contents of an input if all of them are known, or NULL. */
const tensor_view *input_constant(const rule_context *c, size_t index);

/* One element of an integer input, if it is known. It is clamped, so that sums cannot overflow. */
#define ITEM_LIMIT (INT64_C(1) << 53)
bool input_item(const rule_context *c, size_t index, size_t item, int64_t *out);

/* The size that a scalar input gives, and the shape that a vector gives. Negative is unknown. */
int64_t input_as_size(const rule_context *c, size_t index);
shape input_as_shape(rule_context *c, size_t index);

/* The same, for an op of which TensorFlow's importer reads only a vector that it knows in full. */
shape input_as_whole_shape(rule_context *c, size_t index);

/* The axis of `of` that a one-element input names, counted from the front. False if unknown. */
bool input_as_axis(rule_context *c, size_t index, shape of, int64_t *out);

/* Attributes. */

int64_t int_attr(const rule_context *c, const char *name, int64_t fallback);
bool bool_attr(const rule_context *c, const char *name);
span string_attr(const rule_context *c, const char *name);

/* A shape attribute, or item `index` of a list of shapes. */
shape shape_attr(rule_context *c, const char *name, size_t index);

/* Outputs. */

void set_output(rule_context *c, size_t index, shape value);
void set_outputs(rule_context *c, shape value); /* All of them. */
void set_subtype(rule_context *c, size_t index, DataType dtype, shape value);

/* Output `index` is like the input in shape and in what it holds as a handle. */
void forward_input(rule_context *c, size_t from, size_t index);

/* Output 0 holds what the handles among the inputs from `first` to before `end` agree on. */
void hold_like_inputs(rule_context *c, size_t first, size_t end);

/* Sizes, each at least 0 or UNKNOWN_SIZE. */

int64_t size_add(int64_t a, int64_t b);
int64_t size_multiply(int64_t a, int64_t b);
int64_t size_subtract(rule_context *c, int64_t a, int64_t b);
int64_t size_divide(rule_context *c, int64_t a, int64_t divisor); /* Must leave no remainder. */
int64_t size_least(int64_t a, int64_t b);
int64_t size_most(int64_t a, int64_t b);
int64_t size_merge(rule_context *c, int64_t a, int64_t b); /* They must be equal. */

/* Shapes. A negative axis counts from the end. */

static inline int64_t rank_of(shape of) {
  return of.ranked ? (int64_t)of.rank : UNKNOWN_SIZE;
}

int64_t dim(shape of, int64_t axis);
int64_t element_count(shape of);

/* Turns `*axis` into one counted from the front. False for an unknown rank or a contradiction. */
bool resolve_axis(rule_context *c, int64_t rank, int64_t *axis);

shape shape_of_sizes(rule_context *c, const int64_t *sizes, size_t rank);
#define SHAPE(c, ...)                                                                              \
  shape_of_sizes(c, (int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__})))

shape shape_of_rank(rule_context *c, int64_t rank); /* Unranked for a negative rank. */
shape dims_before(shape of, int64_t axis);
shape dims_from(shape of, int64_t axis);
shape shape_concat(rule_context *c, shape a, shape b);

/* `of` with `removed` axes from `axis` on replaced by those of `inserted`. */
shape shape_splice(rule_context *c, shape of, int64_t axis, int64_t removed, shape inserted);
shape with_dim(rule_context *c, shape of, int64_t axis, int64_t size);

shape shape_merge(rule_context *c, shape a, shape b); /* They must be equal. */
shape shape_broadcast(rule_context *c, shape a, shape b);

#endif
