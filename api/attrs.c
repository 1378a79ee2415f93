#include "api/tensor.h"
#include "graph/attr_items.h"
#include "graph/graph.h"

#define VALUE(handle) ((const AttrValue *)(handle))

const char *graphferry_attrs_key(graphferry_attrs attrs, size_t index) {
  return index < attrs.count ? ((AttrEntry *const *)attrs.entries)[index]->key : NULL;
}

const graphferry_attr *graphferry_attrs_find(graphferry_attrs attrs, const char *key) {
  return (const graphferry_attr *)attr_find((attr_map){(AttrEntry **)attrs.entries, attrs.count},
                                            key);
}

graphferry_attr_kind graphferry_attr_kind_of(const graphferry_attr *attr) {
  return attr_items_of(VALUE(attr)).kind;
}

bool graphferry_attr_is_list(const graphferry_attr *attr) {
  return attr && VALUE(attr)->value_case == ATTR_KIND(LIST);
}

size_t graphferry_attr_count(const graphferry_attr *attr) {
  return attr_items_of(VALUE(attr)).count;
}

/* The array that holds the item, or NULL if there is no such item of that kind. */
static const void *items_of(const graphferry_attr *attr, graphferry_attr_kind kind, size_t index) {
  attr_items items = attr_items_of(VALUE(attr));
  return items.kind == kind && index < items.count ? items.array : NULL;
}

int64_t graphferry_attr_int(const graphferry_attr *attr, size_t index) {
  const int64_t *ints = items_of(attr, GRAPHFERRY_ATTR_INT, index);
  const protobuf_c_boolean *bools = items_of(attr, GRAPHFERRY_ATTR_BOOL, index);
  const DataType *types = items_of(attr, GRAPHFERRY_ATTR_TYPE, index);
  if (ints) return ints[index];
  if (bools) return bools[index] != 0;
  return types ? (int32_t)types[index] : 0;
}

float graphferry_attr_float(const graphferry_attr *attr, size_t index) {
  const float *floats = items_of(attr, GRAPHFERRY_ATTR_FLOAT, index);
  return floats ? floats[index] : 0;
}

graphferry_bytes graphferry_attr_string(const graphferry_attr *attr, size_t index) {
  const ProtobufCBinaryData *strings = items_of(attr, GRAPHFERRY_ATTR_STRING, index);
  const char *const *name = (const char *const *)items_of(attr, GRAPHFERRY_ATTR_PLACEHOLDER, index);
  if (name) return (graphferry_bytes){strlen(*name), (const uint8_t *)*name};
  return strings ? (graphferry_bytes){strings[index].len, strings[index].data}
                 : (graphferry_bytes){0};
}

int graphferry_attr_shape(const graphferry_attr *attr, size_t index,
                          int64_t dims[GRAPHFERRY_RANK_LIMIT]) {
  TensorShapeProto *const *shapes =
      (TensorShapeProto *const *)items_of(attr, GRAPHFERRY_ATTR_SHAPE, index);
  if (!shapes || shapes[index]->unknown_rank || shapes[index]->n_dim > RANK_LIMIT) return -1;
  for (size_t i = 0; i < shapes[index]->n_dim; i++)
    dims[i] = shapes[index]->dim[i]->size < 0 ? UNKNOWN_SIZE : shapes[index]->dim[i]->size;
  return (int)shapes[index]->n_dim;
}

const char *graphferry_attr_function(const graphferry_attr *attr, size_t index,
                                     graphferry_attrs *attrs) {
  NameAttrList *const *functions =
      (NameAttrList *const *)items_of(attr, GRAPHFERRY_ATTR_FUNCTION, index);
  if (attrs) *attrs = (graphferry_attrs){0};
  if (!functions) return NULL;
  if (attrs)
    *attrs = (graphferry_attrs){(const void *)functions[index]->attr, functions[index]->n_attr};
  return functions[index]->name;
}

/* Its arena is a child of the graph's, and so keeps the elements alive. */
typedef struct owned_tensor {
  graphferry_tensor tensor;
  arena *memory;
} owned_tensor;

graphferry_status graphferry_attr_tensor(const graphferry_graph *graph, const graphferry_attr *attr,
                                         size_t index, graphferry_tensor **out,
                                         graphferry_error *error) {
  *out = NULL;
  TensorProto *const *protos = (TensorProto *const *)items_of(attr, GRAPHFERRY_ATTR_TENSOR, index);
  if (!protos)
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT, "the attribute has no such tensor");
  arena *memory = arena_create_child(graph->memory);
  owned_tensor *owned = memory ? ARENA_NEW(memory, owned_tensor) : NULL;
  tensor_view view;
  graphferry_status status =
      owned ? tensor_decode(memory, protos[index], &view, error) : error_no_memory(error);
  if (status != GRAPHFERRY_OK) {
    arena_destroy(memory);
    return status;
  }
  *owned = (owned_tensor){public_tensor(&view), memory};
  *out = &owned->tensor;
  return GRAPHFERRY_OK;
}

void graphferry_tensor_destroy(graphferry_tensor *tensor) {
  if (tensor) arena_destroy(((owned_tensor *)tensor)->memory);
}
