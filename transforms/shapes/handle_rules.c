/* Rules for ops that pass a tensor on, and for variables, tables and tensor arrays. */
#include "transforms/shapes/rules.h"

void infer_forward(rule_context *c) {
  forward_input(c, 0, 0);
}

void infer_forward_each(rule_context *c) {
  for (size_t i = 0; i < c->node->output_count; i++) forward_input(c, i, i);
}

void infer_switch(rule_context *c) {
  for (size_t i = 0; i < c->node->output_count; i++) forward_input(c, 0, i);
}

/* The outputs are the inputs joined with those of other runs, an index of their rows, and an id. */
void infer_batch(rule_context *c) {
  size_t count = c->node->inputs.count;
  for (size_t i = 0; i < count; i++) set_output(c, i, with_dim(c, input(c, i), 0, UNKNOWN_SIZE));
  set_output(c, count, SHAPE(c, UNKNOWN_SIZE, 3));
  set_output(c, count + 1, SCALAR_SHAPE);
}

void infer_assign(rule_context *c) {
  shape held = bool_attr(c, "validate_shape") ? input(c, 0) : UNRANKED_SHAPE;
  set_output(c, 0, shape_merge(c, held, input(c, 1)));
}

void infer_variable_shape(rule_context *c) {
  set_output(c, 0, SHAPE(c, rank_of(input_subshape(c, 0, 0))));
}

void infer_resource_gather(rule_context *c) {
  shape held = input_subshape(c, 0, 0);
  int64_t batch_axes = int_attr(c, "batch_dims", 0);
  if (batch_axes < 0) return;
  set_output(c, 0, shape_splice(c, held, batch_axes, 1, dims_from(input(c, 1), batch_axes)));
}

/* A table's subtypes are one key and one value. Input 0 is a key that marks empty slots. */
void infer_dense_table(rule_context *c) {
  value_type *subtypes = STORE_ARRAY(c->store, value_type, 2);
  if (!subtypes || c->node->output_count == 0) return;
  set_output(c, 0, SCALAR_SHAPE);
  subtypes[0].dtype = attr_as_type(node_attr(c->node, "key_dtype"));
  subtypes[0].shape = input(c, 0);
  subtypes[1].dtype = attr_as_type(node_attr(c->node, "value_dtype"));
  subtypes[1].shape = shape_attr(c, "value_shape", 0);
  if (!dtype_describe(subtypes[0].dtype) || !dtype_describe(subtypes[1].dtype)) return;
  c->outputs[0].type.subtypes = subtypes;
  c->outputs[0].type.subtype_count = 2;
}

void infer_table_find(rule_context *c) {
  shape key = input_subshape(c, 0, 0);
  shape keys = input(c, 1);
  if (!key.ranked || keys.rank < key.rank) return;
  shape batch = dims_before(keys, keys.rank - key.rank);
  set_output(c, 0, shape_concat(c, batch, input_subshape(c, 0, 1)));
}

void infer_optional(rule_context *c) {
  size_t count = c->node->inputs.count;
  value_type *subtypes = STORE_ARRAY(c->store, value_type, count);
  if (!subtypes || c->node->output_count == 0) return;
  set_output(c, 0, SCALAR_SHAPE);
  for (size_t i = 0; i < count; i++) {
    subtypes[i] = (value_type){.dtype = dtype_base(c->inputs[i].type.dtype), .shape = input(c, i)};
    if (!dtype_describe(subtypes[i].dtype)) return;
  }
  c->outputs[0].type.subtypes = subtypes;
  c->outputs[0].type.subtype_count = (uint32_t)count;
}

void infer_tensor_array(rule_context *c) {
  apply_pattern(c, "->2,");
  shape element = shape_attr(c, "element_shape", 0);
  if (element.ranked || bool_attr(c, "identical_element_shapes")) {
    set_subtype(c, 0, attr_as_type(node_attr(c->node, "dtype")), element);
  }
}

void infer_tensor_array_gradient(rule_context *c) {
  forward_input(c, 0, 0);
  apply_pattern(c, "->2,");
}

void infer_tensor_array_gather(rule_context *c) {
  shape element = shape_merge(c, input_subshape(c, 0, 0), shape_attr(c, "element_shape", 0));
  set_output(c, 0, shape_concat(c, input_of_rank(c, 1, 1), element));
}
