#include "dialect/fingerprint.h"

#include "support/hash.h"

static uint64_t hash_shape(uint64_t hash, const TensorShapeProto *proto) {
  if (!proto) return hash;
  hash = hash_word(hash, proto->unknown_rank != 0);
  for (size_t i = 0; i < proto->n_dim; i++) hash = hash_word(hash, (uint64_t)proto->dim[i]->size);
  return hash;
}

static uint64_t hash_array(uint64_t hash, const void *items, size_t count, size_t item_size) {
  return hash_span(hash, (span){items, count * item_size});
}

/* Only small tensors can serve as shapes, so the elements of others are left out. */
static uint64_t hash_tensor(uint64_t hash, const TensorProto *tensor) {
  enum { SMALL = 256 };
  hash = hash_shape(hash, tensor->tensor_shape);
  if (tensor->tensor_content.len <= SMALL)
    hash = hash_span(hash, span_of_bytes(tensor->tensor_content));
  if (tensor->n_int_val <= SMALL)
    hash = hash_array(hash, tensor->int_val, tensor->n_int_val, sizeof *tensor->int_val);
  if (tensor->n_int64_val <= SMALL)
    hash = hash_array(hash, tensor->int64_val, tensor->n_int64_val, sizeof *tensor->int64_val);
  return hash;
}

static uint64_t hash_value(uint64_t hash, const AttrValue *value) {
  switch (value->value_case) {
  case ATTR_KIND(S): return hash_span(hash, span_of_bytes(value->s));
  case ATTR_KIND(I): return hash_word(hash, (uint64_t)value->i);
  case ATTR_KIND(B): return hash_word(hash, value->b != 0);
  case ATTR_KIND(SHAPE): return hash_shape(hash, value->shape);
  case ATTR_KIND(TENSOR): return hash_tensor(hash, value->tensor);
  case ATTR_KIND(FUNC): return hash_span(hash, span_of(value->func->name));
  default: break;
  }
  const AttrValue__ListValue *list = attr_as_list(value);
  for (size_t i = 0; i < list->n_shape; i++) hash = hash_shape(hash, list->shape[i]);
  return hash_array(hash, list->i, list->n_i, sizeof *list->i);
}

static uint64_t hash_node(const graph_function *function, const graph_node *node) {
  uint64_t hash = hash_span(hash_span(0, span_of(node->name)), span_of(node->op));
  for (size_t i = 0; i < node->inputs.count; i++) {
    graph_edge input = node->inputs.items[i];
    hash = hash_word(hash_span(hash, span_of(input.node->name)), input.port);
  }
  for (size_t i = 0; i < node->attrs.count; i++)
    hash = hash_value(hash, node->attrs.entries[i]->value);
  if (node->kind != NODE_ARGUMENT || function->name) return hash;
  shape fed = node->outputs->shape;
  return hash_array(hash_word(hash, fed.ranked), fed.dims, fed.rank, sizeof *fed.dims);
}

int64_t graph_fingerprint(const graphferry_graph *graph) {
  uint64_t sum = 0; /* So that the order of nodes does not matter. */
  for (size_t i = 0; i < graph->functions.count; i++)
    for (size_t id = 0; id < function_size(graph->functions.items[i]); id++)
      sum += hash_node(graph->functions.items[i], function_node(graph->functions.items[i], id));
  return (int64_t)(sum >> 16);
}
