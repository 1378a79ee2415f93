/* Rules for tensor lists. Each op that takes a list takes it as input 0. */
#include "transforms/shapes/rules.h"

static list_fact given_list(const rule_context *c) {
  const list_fact *list = input_fact(c, 0).list;
  return list ? *list : (list_fact){.length = UNKNOWN_SIZE};
}

/* Makes output 0 a list whose elements are of shape `held`. */
static void set_list(rule_context *c, list_fact list, shape held) {
  set_output(c, 0, SCALAR_SHAPE);
  set_subtype(c, 0, attr_as_type(node_attr(c->node, "element_dtype")), held);
  list_fact *copy = STORE_ARRAY(c->store, list_fact, 1);
  if (!copy || c->node->output_count == 0) return;
  *copy = list;
  c->outputs[0].list = copy;
}

static void make_list(rule_context *c, size_t shape_input, int64_t length) {
  shape allowed = input_as_shape(c, shape_input);
  set_list(c, (list_fact){length, allowed}, allowed);
}

void infer_list_empty(rule_context *c) {
  make_list(c, 0, 0);
}

void infer_list_reserve(rule_context *c) {
  make_list(c, 0, input_as_size(c, 1));
}

void infer_list_scatter(rule_context *c) {
  make_list(c, 2, UNKNOWN_SIZE);
}

void infer_list_split(rule_context *c) {
  make_list(c, 1, dim(input(c, 2), 0));
}

void infer_list_from_tensor(rule_context *c) {
  shape rows = input_of_least_rank(c, 0, 1);
  shape allowed = input_as_shape(c, 1);
  shape held = shape_merge(c, allowed, dims_from(rows, 1));
  set_list(c, (list_fact){dim(rows, 0), allowed}, held);
}

/* Gives the list one more element of shape `added`. */
static void add_element(rule_context *c, shape added, int64_t length) {
  list_fact list = given_list(c);
  shape held = shape_join(c->store, input_subshape(c, 0, 0), shape_merge(c, list.allowed, added));
  set_list(c, (list_fact){length, list.allowed}, held);
}

void infer_list_push(rule_context *c) {
  add_element(c, input(c, 1), size_add(given_list(c).length, 1));
}

/* The list may grow by unset elements, which are read in any shape that it allows. */
void infer_list_scatter_into(rule_context *c) {
  add_element(c, UNRANKED_SHAPE, UNKNOWN_SIZE);
}

void infer_list_set(rule_context *c) {
  if (bool_attr(c, "resize_if_index_out_of_bounds")) {
    infer_list_scatter_into(c);
  } else {
    add_element(c, input(c, 2), given_list(c).length);
  }
}

/* Makes output 0 a tensor of lists. The shapes that several lists hold are not followed. */
static void set_lists(rule_context *c, shape lists) {
  set_output(c, 0, lists);
  set_subtype(c, 0, attr_as_type(node_attr(c->node, "element_dtype")), UNRANKED_SHAPE);
}

void infer_list_push_batch(rule_context *c) {
  set_lists(c, input_of_rank(c, 0, 1));
}

void infer_list_append(rule_context *c) {
  set_lists(c, shape_merge(c, input(c, 0), input(c, 1)));
}

/* New elements are unset, and are read in any shape that the list allows. */
void infer_list_resize(rule_context *c) {
  value_type given = input_fact(c, 0).type;
  set_output(c, 0, SCALAR_SHAPE);
  if (given.subtype_count == 1) set_subtype(c, 0, given.subtypes->dtype, given_list(c).allowed);
}

/* Elements that are stacked are all checked against the op's element_shape. */
static shape stack_elements(rule_context *c, int64_t count, size_t shape_input) {
  shape element = shape_merge(c, input_subshape(c, 0, 0), input_as_shape(c, shape_input));
  return shape_concat(c, SHAPE(c, count), element);
}

/* Of a list that allows any rank, it is the scalar -1. */
void infer_list_element_shape(rule_context *c) {
  shape allowed = given_list(c).allowed;
  if (allowed.ranked) set_output(c, 0, SHAPE(c, allowed.rank));
}

/* The op's own element_shape applies only to elements that were never set. */
void infer_list_get(rule_context *c) {
  set_output(c, 0, input_subshape(c, 0, 0));
}

void infer_list_pop(rule_context *c) {
  list_fact list = given_list(c);
  list.length = list.length > 0 ? list.length - 1 : UNKNOWN_SIZE;
  set_output(c, 0, SCALAR_SHAPE);
  if (input_fact(c, 0).type.subtype_count > 0) set_list(c, list, input_subshape(c, 0, 0));
  set_output(c, 1, input_subshape(c, 0, 0));
}

void infer_list_stack(rule_context *c) {
  int64_t count = int_attr(c, "num_elements", UNKNOWN_SIZE);
  set_output(c, 0, stack_elements(c, count < 0 ? given_list(c).length : count, 1));
}

void infer_list_gather(rule_context *c) {
  set_output(c, 0, stack_elements(c, element_count(input(c, 1)), 2));
}

void infer_list_concat(rule_context *c) {
  shape told = c->node->inputs.count > 1 ? input_as_shape(c, 1) : shape_attr(c, "element_shape", 0);
  shape row = shape_merge(c, dims_from(input_subshape(c, 0, 0), 1), dims_from(told, 1));
  set_output(c, 0, shape_concat(c, shape_of_rank(c, 1), row));
  set_output(c, 1, shape_of_rank(c, 1));
}
