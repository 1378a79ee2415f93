#include "graph/dtype.h"

#define ROW(id, family, name, mlir, ref, size, packed)                                             \
  [DT(id)] = {DT(id), DTYPE_##family, name, mlir, "!tf_type." ref "ref", size, packed}

static const dtype_info rows[DTYPE_LIMIT] = {
    ROW(FLOAT, FLOAT, "float32", "f32", "f32", 4, false),
    ROW(DOUBLE, FLOAT, "float64", "f64", "f64", 8, false),
    ROW(HALF, FLOAT, "float16", "f16", "half", 2, false),
    ROW(BFLOAT16, FLOAT, "bfloat16", "bf16", "bfloat16", 2, false),
    ROW(FLOAT8_E5M2, FLOAT, "float8_e5m2", "f8E5M2", "float8e5m2", 1, false),
    ROW(FLOAT8_E4M3FN, FLOAT, "float8_e4m3fn", "f8E4M3FN", "float8e4m3fn", 1, false),
    ROW(FLOAT8_E4M3FNUZ, FLOAT, "float8_e4m3fnuz", "f8E4M3FNUZ", "float8e4m3fnuz", 1, false),
    ROW(FLOAT8_E4M3B11FNUZ, FLOAT, "float8_e4m3b11fnuz", "f8E4M3B11FNUZ", "float8e4m3b11fnuz", 1,
        false),
    ROW(FLOAT8_E5M2FNUZ, FLOAT, "float8_e5m2fnuz", "f8E5M2FNUZ", "float8e5m2fnuz", 1, false),
    ROW(COMPLEX64, COMPLEX, "complex64", "complex<f32>", "complex64", 8, false),
    ROW(COMPLEX128, COMPLEX, "complex128", "complex<f64>", "complex128", 16, false),
    ROW(INT2, SIGNED, "int2", "si2", "int2", 1, true),
    ROW(INT4, SIGNED, "int4", "si4", "int4", 1, true),
    ROW(INT8, SIGNED, "int8", "i8", "int8", 1, false),
    ROW(INT16, SIGNED, "int16", "i16", "int16", 2, false),
    ROW(INT32, SIGNED, "int32", "i32", "int32", 4, false),
    ROW(INT64, SIGNED, "int64", "i64", "int64", 8, false),
    ROW(UINT2, UNSIGNED, "uint2", "ui2", "uint2", 1, true),
    ROW(UINT4, UNSIGNED, "uint4", "ui4", "uint4", 1, true),
    ROW(UINT8, UNSIGNED, "uint8", "ui8", "uint8", 1, false),
    ROW(UINT16, UNSIGNED, "uint16", "ui16", "uint16", 2, false),
    ROW(UINT32, UNSIGNED, "uint32", "ui32", "uint32", 4, false),
    ROW(UINT64, UNSIGNED, "uint64", "ui64", "uint64", 8, false),
    ROW(QINT8, SIGNED, "qint8", "!tf_type.qint8", "qint8", 1, true),
    ROW(QINT16, SIGNED, "qint16", "!tf_type.qint16", "qint16", 2, true),
    ROW(QINT32, SIGNED, "qint32", "!tf_type.qint32", "qint32", 4, true),
    ROW(QUINT8, UNSIGNED, "quint8", "!tf_type.quint8", "quint8", 1, true),
    ROW(QUINT16, UNSIGNED, "quint16", "!tf_type.quint16", "quint16", 2, true),
    ROW(BOOL, BOOL, "bool", "i1", "bool", 1, false),
    ROW(STRING, STRING, "string", "!tf_type.string", "string", 0, false),
    ROW(RESOURCE, HANDLE, "resource", "!tf_type.resource", "resource", 0, true),
    ROW(VARIANT, HANDLE, "variant", "!tf_type.variant", "variant", 0, true),
};

const dtype_info *dtype_describe(DataType dtype) {
  int number = (int)dtype_base(dtype);
  return number > 0 && number < DTYPE_LIMIT ? &rows[number] : NULL;
}

const char *dtype_enum_name(DataType dtype) {
  const ProtobufCEnumValue *value =
      protobuf_c_enum_descriptor_get_value(&data_type__descriptor, (int)dtype);
  return value ? value->name : "an unknown type";
}

bool dtype_parse_enum_name(span name, DataType *out) {
  for (unsigned i = 0; i < data_type__descriptor.n_values; i++) {
    if (!span_is(name, data_type__descriptor.values[i].name)) continue;
    *out = (DataType)data_type__descriptor.values[i].value;
    return true;
  }
  return false;
}

bool dtype_parse(span name, DataType *out) {
  for (int number = 1; number < DTYPE_LIMIT; number++) {
    *out = (DataType)number;
    if (rows[number].name && span_is(name, rows[number].name)) return true;
  }
  return dtype_parse_enum_name(name, out);
}
