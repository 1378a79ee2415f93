#include "dialect/edit_hash.h"

#include "proto/field.h"

/* Not support/hash.h, which the hash tables may change. */
static uint64_t mix_word(uint64_t hash, uint64_t word) {
  __extension__ unsigned __int128 product =
      (unsigned __int128)(hash ^ word ^ 0x2545F4914F6CDD1DU) * 0x9E3779B97F4A7C15U;
  return ((uint64_t)(product >> 64) ^ (uint64_t)product) + (hash << 1);
}

static uint64_t mix_bytes(uint64_t hash, span bytes) {
  uint64_t word = 0;
  hash = mix_word(hash, bytes.size);
  if (bytes.size < sizeof word) {
    for (size_t i = 0; i < bytes.size; i++) word = word << 8 | (unsigned char)bytes.data[i];
    return mix_word(hash, word);
  }
  for (size_t i = 0, last = bytes.size - sizeof word; i < bytes.size; i += sizeof word) {
    memcpy(&word, bytes.data + (i < last ? i : last), sizeof word);
    hash = mix_word(hash, word);
  }
  return hash;
}

static uint64_t hash_shape(uint64_t hash, const TensorShapeProto *proto) {
  if (!proto) return hash;
  hash = mix_word(hash, proto->unknown_rank != 0);
  for (size_t i = 0; i < proto->n_dim; i++) hash = mix_word(hash, (uint64_t)proto->dim[i]->size);
  return hash;
}

static uint64_t hash_array(uint64_t hash, const void *items, size_t count, size_t item_size) {
  return mix_bytes(hash, (span){items, count * item_size});
}

/* Integers can be sizes however many there are, as for a SplitV. Other values decide a shape only
 * in small tensors, such as the limit of a Range, so weights are left out. */
static uint64_t hash_tensor(uint64_t hash, const TensorProto *tensor) {
  enum { SMALL = 1024 };
  size_t most = tensor->dtype == DT(INT32) || tensor->dtype == DT(INT64) ? SIZE_MAX : SMALL;
  for (size_t i = 0; i < tensor->base.descriptor->n_fields; i++) {
    const proto_field *field = &tensor->base.descriptor->fields[i];
    field_values values = field_get(&tensor->base, field, false);
    if (!values.count || values.count > most || field->type == PROTOBUF_C_TYPE_MESSAGE) continue;
    if (field_is_number(field)) {
      hash = hash_array(hash, values.items, values.count, field_item_size(field));
      continue;
    }
    for (size_t j = 0; j < values.count; j++) {
      span bytes = item_span(field, values.items + j * field_item_size(field));
      if (bytes.size <= most) hash = mix_bytes(hash, bytes);
    }
  }
  return hash_shape(hash, tensor->tensor_shape);
}

static uint64_t hash_value(uint64_t hash, const AttrValue *value) {
  switch (value->value_case) {
  case ATTR_KIND(S): return mix_bytes(hash, span_of_bytes(value->s));
  case ATTR_KIND(I): return mix_word(hash, (uint64_t)value->i);
  case ATTR_KIND(F): return hash_array(hash, &value->f, 1, sizeof value->f);
  case ATTR_KIND(TYPE): return mix_word(hash, value->type);
  case ATTR_KIND(B): return mix_word(hash, value->b != 0);
  case ATTR_KIND(SHAPE): return hash_shape(hash, value->shape);
  case ATTR_KIND(TENSOR): return hash_tensor(hash, value->tensor);
  case ATTR_KIND(FUNC): return mix_bytes(hash, span_of(value->func->name));
  default: break;
  }
  const AttrValue__ListValue *list = attr_as_list(value);
  for (size_t i = 0; i < list->n_shape; i++) hash = hash_shape(hash, list->shape[i]);
  hash = hash_array(hash, list->f, list->n_f, sizeof *list->f);
  for (size_t i = 0; i < list->n_func; i++) hash = mix_bytes(hash, span_of(list->func[i]->name));
  return hash_array(hash, list->i, list->n_i, sizeof *list->i);
}

/* With the keys, and what hash_value leaves out. Protobuf's depth limit bounds the recursion. */
static uint64_t hash_attrs(uint64_t hash, AttrEntry *const *entries, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const AttrValue *value = entries[i]->value;
    const AttrValue__ListValue *list = attr_as_list(value);
    hash =
        hash_value(mix_word(mix_bytes(hash, span_of(entries[i]->key)), value->value_case), value);
    if (attr_as_func(value)) hash = hash_attrs(hash, value->func->attr, value->func->n_attr);
    for (size_t j = 0; j < list->n_s; j++) hash = mix_bytes(hash, span_of_bytes(list->s[j]));
    for (size_t j = 0; j < list->n_b; j++) hash = mix_word(hash, list->b[j] != 0);
    for (size_t j = 0; j < list->n_type; j++) hash = mix_word(hash, list->type[j]);
    for (size_t j = 0; j < list->n_tensor; j++) hash = hash_tensor(hash, list->tensor[j]);
  }
  return hash;
}

static uint64_t hash_edge(uint64_t hash, graph_edge edge) {
  return mix_word(mix_bytes(hash, span_of(edge.node->name)), edge.port);
}

static uint64_t hash_node(const graph_function *function, const graph_node *node,
                          edit_hash_version version) {
  uint64_t hash = mix_bytes(mix_bytes(0, span_of(node->name)), span_of(node->op));
  for (size_t i = 0; i < node->inputs.count; i++) hash = hash_edge(hash, node->inputs.items[i]);
  if (version == EDIT_HASH_WHOLE) hash = hash_attrs(hash, node->attrs.entries, node->attrs.count);
  for (size_t i = 0; version == EDIT_HASH_WITHOUT_KEYS && i < node->attrs.count; i++)
    hash = hash_value(hash, node->attrs.entries[i]->value);
  if (node->kind != NODE_ARGUMENT) return hash;
  if (function->name) return mix_word(hash, node->id);
  shape fed = node->outputs->shape;
  return hash_array(mix_word(hash, fed.ranked), fed.dims, fed.rank, sizeof *fed.dims);
}

/* Sums, here and below, so that the order of nodes and of functions does not matter. */
static uint64_t hash_function(const graph_function *function, edit_hash_version version) {
  uint64_t hash = 0;
  for (size_t id = 0; id < function_size(function); id++)
    hash += hash_node(function, function_node(function, id), version);
  if (!function->name) return hash;
  if (version == EDIT_HASH_WHOLE)
    hash = hash_attrs(hash, function->attrs.entries, function->attrs.count);
  for (size_t i = 0; i < function->results.count; i++)
    hash = hash_edge(hash, function->results.items[i].source);
  return mix_bytes(hash, span_of(function->name));
}

int64_t graph_edit_hash(const graphferry_graph *graph, edit_hash_version version) {
  uint64_t sum = version == EDIT_HASH_WHOLE ? mix_word(0, (uint64_t)graph_producer(graph)) : 0;
  for (size_t i = 0; i < graph->functions.count; i++)
    sum += hash_function(graph->functions.items[i], version);
  return (int64_t)(sum >> 16);
}
