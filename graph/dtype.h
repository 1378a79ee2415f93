/* TensorFlow's element types. One table serves every reader and writer. */
#ifndef GRAPH_DTYPE_H
#define GRAPH_DTYPE_H

#include "proto/tensor.pb-c.h"
#include "support/span.h"

#define DT(name) DATA_TYPE__DT_##name

typedef enum dtype_family {
  DTYPE_FLOAT,
  DTYPE_COMPLEX,
  DTYPE_SIGNED,
  DTYPE_UNSIGNED,
  DTYPE_BOOL,
  DTYPE_STRING,
  DTYPE_HANDLE, /* Resources and variants. */
} dtype_family;

typedef struct dtype_info {
  DataType dtype;
  dtype_family family;
  const char *name;     /* As people say it: "float32". */
  const char *mlir;     /* "f32" */
  const char *mlir_ref; /* "!tf_type.f32ref" */
  uint8_t size;         /* Bytes of one element in tensor_content; 0 for strings and handles. */
  bool packed_as_proto; /* The dialect holds tensors of it as text protos, not as dense<>. */
} dtype_info;

enum { DTYPE_REF_OFFSET = 100, DTYPE_LIMIT = DT(UINT2) + 1 /* Past the last plain type. */ };

static inline bool dtype_is_ref(DataType dtype) {
  return (int)dtype > DTYPE_REF_OFFSET;
}

static inline DataType dtype_base(DataType dtype) {
  return dtype_is_ref(dtype) ? (DataType)(dtype - DTYPE_REF_OFFSET) : dtype;
}

static inline DataType dtype_ref(DataType dtype) {
  return dtype == DT(INVALID) ? dtype : (DataType)(dtype_base(dtype) + DTYPE_REF_OFFSET);
}

/* The type of each part of a complex number. Any other stays as it is. */
static inline DataType dtype_real(DataType dtype) {
  return dtype == DT(COMPLEX64) ? DT(FLOAT) : dtype == DT(COMPLEX128) ? DT(DOUBLE) : dtype;
}

/* The row of the type, or of what it refers to. NULL for DT_INVALID and unknown numbers. */
const dtype_info *dtype_describe(DataType dtype);

/* "DT_FLOAT_REF" and the like, and back. */
const char *dtype_enum_name(DataType dtype);
bool dtype_parse_enum_name(span name, DataType *out);

/* Takes "float32" too. */
bool dtype_parse(span name, DataType *out);

#endif
