#include "mlir_io/weights.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "mlir_io/capture.h"
#include "mlir_io/op_kind.h"

size_t weights_number_width(MlirType type) {
  if (mlirTypeIsAInteger(type)) return mlirIntegerTypeGetWidth(type);
  if (mlirTypeIsAFloat(type)) return mlirFloatTypeGetWidth(type);
  return mlirTypeIsAIndex(type) ? 64 : 0;
}

size_t weights_element_size(MlirType type) {
  MlirType element = mlirShapedTypeGetElementType(type);
  bool is_complex = mlirTypeIsAComplex(element);
  size_t width =
      weights_number_width(is_complex ? mlirComplexTypeGetElementType(element) : element);
  if (width != 8 && width != 16 && width != 32 && width != 64) return 0;
  return is_complex ? width / 4 : width / 8;
}

bool weights_are_boolean(MlirType type) {
  return weights_number_width(mlirShapedTypeGetElementType(type)) == 1;
}

int64_t weights_element_count(MlirType type) {
  if (!mlirTypeIsARankedTensor(type) && !mlirTypeIsAVector(type)) return -1;
  int64_t count = 1, rank = mlirShapedTypeGetRank(type);
  bool overflows = false, empty = false;
  for (int64_t i = 0; i < rank; i++) {
    int64_t size = mlirShapedTypeGetDimSize(type, i);
    if (size < 0) return -1;
    empty |= size == 0;
    overflows |= __builtin_mul_overflow(count, size, &count);
  }
  return overflows && !empty ? -1 : count;
}

static bool holds_all_elements(MlirType type, span bytes, size_t element_size) {
  return bytes.size % element_size == 0 &&
         (int64_t)(bytes.size / element_size) == weights_element_count(type);
}

/* MLIR crashes if the elements are not numbers, and its count of their bits can overflow. */
static bool fits_odd_width(MlirType type, span bytes) {
  size_t width = weights_number_width(mlirShapedTypeGetElementType(type)), size = (width + 7) / 8;
  return width && (bytes.size == size || holds_all_elements(type, bytes, size));
}

static MlirAttribute pack_booleans(MlirType type, span values) {
  size_t size = (values.size + 7) / 8, set = 0;
  unsigned char *bits = calloc(size + 1, 1);
  if (!bits) return mlirAttributeGetNull();
  for (size_t i = 0; i < values.size; i++) {
    if (!values.data[i]) continue;
    bits[i / 8] |= (unsigned char)(1U << i % 8);
    set++;
  }
  if (size && set == values.size) bits[0] = 0xFF; /* One byte of equal bits is a splat. */
  if (size && (set == 0 || set == values.size)) size = 1;
  MlirAttribute packed = mlirDenseElementsAttrRawBufferGet(type, size, bits);
  free(bits);
  return packed;
}

/* Up to release 22 MLIR gives a bool a bit, and later a byte. One byte is a splat in both, but we
 * take it for bits where eight are enough: no release writes a splat as hex. */
static MlirAttribute boolean_attribute(MlirType type, span bytes) {
  uint64_t count = (uint64_t)weights_element_count(type);
  if (bytes.size == (count + 7) / 8)
    return mlirDenseElementsAttrRawBufferGet(type, bytes.size, bytes.size ? bytes.data : "");
  return bytes.size == count || bytes.size == 1 ? pack_booleans(type, bytes)
                                                : mlirAttributeGetNull();
}

static MlirAttribute stand_in(weight_store *store, MlirType type, span bytes) {
  char name[48];
  int length = snprintf(name, sizeof name, "weights<%zu>", store->bytes_by_attribute.count);
  MlirAttribute attribute = mlirOpaqueAttrGet(
      mlirTypeGetContext(type), mlirStringRefCreateFromCString("graphferry"), length, name, type);
  span *kept = arena_copy(store->memory, &bytes, sizeof bytes);
  if (!kept || !pointer_map_put(store->memory, &store->bytes_by_attribute, attribute.ptr, kept))
    return mlirAttributeGetNull();
  return attribute;
}

MlirAttribute weights_attribute(weight_store *store, MlirType type, span bytes) {
  if (weights_element_count(type) < 0) return mlirAttributeGetNull();
  if (weights_are_boolean(type)) return boolean_attribute(type, bytes);
  size_t size = weights_element_size(type);
  if (!size) {
    if (!fits_odd_width(type, bytes)) return mlirAttributeGetNull();
  } else if (bytes.size != size) {
    if (!holds_all_elements(type, bytes, size)) return mlirAttributeGetNull();
    if (store && bytes.size / size > MAX_DECIMAL_ELEMENTS &&
        memcmp(bytes.data, bytes.data + size, bytes.size - size) != 0)
      return stand_in(store, type, bytes);
  }
  return mlirDenseElementsAttrRawBufferGet(type, bytes.size, bytes.size ? bytes.data : "");
}

MlirAttribute weights_from_blob(weight_store *store, MlirType type, span blob) {
  int64_t count = weights_element_count(type);
  if (count < 0) return mlirAttributeGetNull();
  size_t width = weights_number_width(mlirShapedTypeGetElementType(type));
  size_t size = width && width < 8 ? 1 : weights_element_size(type);
  if (!size || blob.size / size < (uint64_t)count) return mlirAttributeGetNull();
  blob.size = (size_t)count * size;
  return width == 1 ? pack_booleans(type, blob) : weights_attribute(store, type, blob);
}

bool weights_dense_bytes(MlirAttribute attribute, span *bytes) {
  if (!mlirAttributeIsADenseElements(attribute)) return false;
  MlirType type = mlirAttributeGetType(attribute);
  size_t size = weights_element_size(type);
  if (!size) return false;
  size_t count = mlirDenseElementsAttrIsSplat(attribute) ? 1 : (size_t)weights_element_count(type);
  *bytes = (span){mlirDenseElementsAttrGetRawData(attribute), count * size};
  return true;
}

bool weights_find(const weight_store *store, MlirAttribute attribute, span *bytes) {
  const span *found = store ? pointer_map_get(&store->bytes_by_attribute, attribute.ptr) : NULL;
  if (found) *bytes = *found;
  return found != NULL;
}

/* The C API does not give the size of a blob, or say whether it exists. But the bytecode writer
 * hands a blob to its callback in place, while all other pieces are in the writer's own buffers. So
 * we run one writer inside another's callback: the piece at the same address in both is the blob.
 */
typedef struct blob_search {
  MlirOperation holder;
  span inner_pieces[128];
  size_t inner_count;
  span blob;
} blob_search;

static void note_inner_piece(MlirStringRef piece, void *user) {
  blob_search *search = user;
  if (piece.length && search->inner_count < COUNT_OF(search->inner_pieces))
    search->inner_pieces[search->inner_count++] = span_of_ref(piece);
}

static void compare_outer_piece(MlirStringRef piece, void *user) {
  blob_search *search = user;
  if (!search->inner_count) mlirOperationWriteBytecode(search->holder, note_inner_piece, search);
  for (size_t i = 0; i < search->inner_count; i++)
    if (search->inner_pieces[i].data == piece.data) search->blob = span_of_ref(piece);
}

graphferry_status dense_resource_bytes(MlirAttribute attribute, span *out,
                                       graphferry_error *error) {
  MlirContext context = mlirAttributeGetContext(attribute);
  MlirModule holder = mlirModuleCreateEmpty(mlirLocationUnknownGet(context));
  blob_search search = {.holder = mlirModuleGetOperation(holder), .blob = {"", 0}};
  mlirOperationSetDiscardableAttributeByName(search.holder, ref_of_text("held"), attribute);
  mlirOperationWriteBytecode(search.holder, compare_outer_piece, &search);
  mlirModuleDestroy(holder);

  MlirType type = mlirAttributeGetType(attribute);
  size_t size = weights_element_size(type);
  *out = search.blob;
  if (search.blob.size / (size ? size : 1) >= (uint64_t)weights_element_count(type))
    return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_INVALID_GRAPH,
                   "the data of a dense_resource of type %s is %s; write the module again with "
                   "its resources",
                   type_label_of(type).text, search.blob.size ? "too short" : "elided or missing");
}
