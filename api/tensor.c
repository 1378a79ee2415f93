#include "api/tensor.h"

_Static_assert(GRAPHFERRY_RANK_LIMIT == RANK_LIMIT, "both are TensorFlow's");
_Static_assert(sizeof(graphferry_bytes) == sizeof(ProtobufCBinaryData) &&
                   offsetof(graphferry_bytes, data) == offsetof(ProtobufCBinaryData, data),
               "strings are handed out as they lie");

graphferry_tensor_type public_type(value_type type) {
  return (graphferry_tensor_type){type.dtype, type.shape.ranked ? (int)type.shape.rank : -1,
                                  type.shape.dims};
}

graphferry_tensor public_tensor(const tensor_view *view) {
  return (graphferry_tensor){public_type((value_type){.dtype = view->dtype, .shape = view->shape}),
                             view->count, view->stored, view->bytes,
                             (const graphferry_bytes *)view->strings};
}

const char *graphferry_dtype_name(int dtype) {
  const dtype_info *type = dtype_describe((DataType)dtype);
  return type ? type->name : NULL;
}

int graphferry_dtype_named(const char *name) {
  DataType dtype;
  return dtype_parse(span_of(name), &dtype) ? (int)dtype : 0;
}

size_t graphferry_dtype_size(int dtype) {
  const dtype_info *type = dtype_describe((DataType)dtype);
  return type ? type->size : 0;
}

double graphferry_tensor_number(const graphferry_tensor *tensor, uint64_t index, int part) {
  const dtype_info *type = dtype_describe((DataType)tensor->type.dtype);
  if (!type || !type->size || index >= tensor->count || (part && type->family != DTYPE_COMPLEX))
    return 0;
  tensor_view view = {.dtype = type->dtype,
                      .count = tensor->count,
                      .stored = tensor->stored,
                      .bytes = tensor->data};
  return tensor_number(&view, index, part != 0);
}
