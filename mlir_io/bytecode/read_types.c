/* The builtin types. The C API checks nothing, so we refuse what MLIR's parser would..
 */
#include <mlir-c/BuiltinTypes.h>

#include "mlir_io/bytecode/reader.h"

typedef enum type_code {
  TYPE_INTEGER = 0,
  TYPE_FUNCTION = 2,
  TYPE_COMPLEX = 9,
  TYPE_RANKED_TENSOR = 13,
  TYPE_ENCODED_TENSOR = 14,
  TYPE_TUPLE = 15,
  TYPE_UNRANKED_TENSOR = 18,
  TYPE_VECTOR = 19,
  TYPE_CODE_COUNT = 21,
} type_code;

static const char *const types_without_parts[TYPE_CODE_COUNT] = {
    [1] = "index", [3] = "bf16", [4] = "f16",  [5] = "f32",
    [6] = "f64",   [7] = "f80",  [8] = "f128", [12] = "none"};

static graphferry_status build_integer(const bytecode_reader *r, span *rest, MlirType *out) {
  static MlirType (*const makers[4])(MlirContext, unsigned) = {
      mlirIntegerTypeGet, mlirIntegerTypeSignedGet, mlirIntegerTypeUnsignedGet};
  uint64_t packed;
  TRY(take_integer(r, rest, &packed));
  if (packed >> 2 > MAX_INTEGER_WIDTH)
    return error_set(r->error, GRAPHFERRY_TOO_LARGE, "an integer type may have at most %d bits",
                     MAX_INTEGER_WIDTH);
  if (makers[packed & 3]) *out = makers[packed & 3](r->context, (unsigned)(packed >> 2));
  return GRAPHFERRY_OK;
}

typedef struct type_list {
  MlirType *items;
  size_t count;
} type_list;

static graphferry_status take_types(bytecode_reader *r, span *rest, type_list *out) {
  TRY(take_count(r, rest, &out->count));
  TRY_ALLOC(r->error, out->items = ARENA_ARRAY(r->memory, MlirType, out->count));
  for (size_t i = 0; i < out->count; i++) TRY(take_type(r, rest, &out->items[i]));
  return GRAPHFERRY_OK;
}

static bool is_number(MlirType type) {
  return mlirTypeIsAInteger(type) || mlirTypeIsAFloat(type);
}

static bool is_tensor_element(MlirType type) {
  return is_number(type) || mlirTypeIsAIndex(type) || mlirTypeIsAComplex(type) ||
         mlirTypeIsAOpaque(type) || mlirTypeIsAVector(type);
}

static graphferry_status build_shaped(bytecode_reader *r, type_code code, span *rest,
                                      MlirType *out) {
  MlirAttribute encoding = {NULL};
  MlirType element;
  size_t rank;
  if (code == TYPE_ENCODED_TENSOR) TRY(take_attribute(r, rest, &encoding));
  TRY(take_count(r, rest, &rank));
  int64_t *sizes = ARENA_ARRAY(r->memory, int64_t, rank);
  TRY_ALLOC(r->error, sizes);
  bool fits = true;
  for (size_t i = 0; i < rank; i++) {
    TRY(take_signed(r, rest, &sizes[i]));
    fits &= sizes[i] > 0 ||
            (code != TYPE_VECTOR && (!sizes[i] || mlirShapedTypeIsDynamicSize(sizes[i])));
  }
  TRY(take_type(r, rest, &element));
  if (fits && code == TYPE_VECTOR && (is_number(element) || mlirTypeIsAIndex(element)))
    *out = mlirVectorTypeGet((intptr_t)rank, sizes, element);
  if (fits && code != TYPE_VECTOR && is_tensor_element(element))
    *out = mlirRankedTensorTypeGet((intptr_t)rank, sizes, element, encoding);
  return GRAPHFERRY_OK;
}

graphferry_status build_type(bytecode_reader *r, uint64_t code, span *rest, MlirType *out) {
  type_list first, second;
  MlirType element;
  if (code >= TYPE_CODE_COUNT) return damaged(r, *rest, "a type is of no known kind");
  if (types_without_parts[code]) {
    *out = mlirTypeParseGet(r->context, mlirStringRefCreateFromCString(types_without_parts[code]));
    return GRAPHFERRY_OK;
  }
  switch (code) {
  case TYPE_INTEGER: return build_integer(r, rest, out);
  case TYPE_RANKED_TENSOR:
  case TYPE_ENCODED_TENSOR:
  case TYPE_VECTOR: return build_shaped(r, (type_code)code, rest, out);
  case TYPE_UNRANKED_TENSOR:
    TRY(take_type(r, rest, &element));
    if (is_tensor_element(element)) *out = mlirUnrankedTensorTypeGet(element);
    return GRAPHFERRY_OK;
  case TYPE_COMPLEX:
    TRY(take_type(r, rest, &element));
    if (is_number(element)) *out = mlirComplexTypeGet(element);
    return GRAPHFERRY_OK;
  case TYPE_FUNCTION:
    TRY(take_types(r, rest, &first));
    TRY(take_types(r, rest, &second));
    *out = mlirFunctionTypeGet(r->context, (intptr_t)first.count, first.items,
                               (intptr_t)second.count, second.items);
    return GRAPHFERRY_OK;
  case TYPE_TUPLE:
    TRY(take_types(r, rest, &first));
    *out = mlirTupleTypeGet(r->context, (intptr_t)first.count, first.items);
    return GRAPHFERRY_OK;
  default: return unsupported_entry(r, "a memref or a scalable vector");
  }
}
