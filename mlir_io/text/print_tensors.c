/* Dense tensors that MLIR would print too slowly, or otherwise than we want. */
#include "mlir_io/builtin.h"
#include "mlir_io/capture.h"
#include "mlir_io/text/decimal.h"
#include "mlir_io/text/hex.h"
#include "mlir_io/text/printer.h"

/* A decimal float takes microseconds to print and to read. */
enum { MAX_PORTABLE_DECIMAL_FLOATS = 16 };

/* A tensor that is no splat. */
typedef struct dense_tensor {
  MlirType type, element;
  int64_t count;
  size_t element_size; /* 0 for bools, which take a bit. */
  span bytes;
} dense_tensor;

/* One for each dimension that starts at element `index`, or ends before it. */
static void print_brackets(printer *p, MlirType type, int64_t index, char bracket) {
  int64_t stride = 1;
  for (int64_t i = mlirShapedTypeGetRank(type); i--;) {
    stride *= mlirShapedTypeGetDimSize(type, i);
    if (index % stride) break;
    writer_char(p->out, bracket);
  }
}

static void print_element(printer *p, const dense_tensor *tensor, int64_t index) {
  if (!tensor->element_size) {
    print_text(p, tensor->bytes.data[index / 8] >> index % 8 & 1 ? "true" : "false");
    return;
  }
  const char *bytes = tensor->bytes.data + (size_t)index * tensor->element_size;
  float value;
  if (mlirTypeIsAF32(tensor->element) && memcpy(&value, bytes, sizeof value) &&
      decimal_write(p->out, value))
    return;
  /* MLIR prints a scalar tensor as dense<value> : type. */
  MlirType scalar = mlirRankedTensorTypeGet(0, NULL, tensor->element, mlirAttributeGetNull());
  mlirAttributePrint(mlirDenseElementsAttrRawBufferGet(scalar, tensor->element_size, bytes),
                     capture_text, &p->scratch);
  span text = writer_contents(&p->scratch);
  p->scratch.size = 0;
  if (!printer_allocated(p, !p->scratch.failure)) return;
  text = span_after(text, strlen("dense<"));
  writer_bytes(p->out, text.data, span_find(text, '>'));
}

static void print_list(printer *p, const dense_tensor *tensor) {
  int64_t row = mlirShapedTypeGetDimSize(tensor->type, mlirShapedTypeGetRank(tensor->type) - 1);
  for (int64_t i = 0; i < tensor->count; i++) {
    print_comma(p, i);
    if (i % row == 0) print_brackets(p, tensor->type, i, '[');
    print_element(p, tensor, i);
    if ((i + 1) % row == 0) print_brackets(p, tensor->type, i + 1, ']');
  }
}

static bool prints_as_hex(const printer *p, const dense_tensor *tensor) {
  const int64_t *limit = p->options.hex_above;
  if (limit) return *limit >= 0 && tensor->count > *limit;
  /* Releases of MLIR disagree about the hex of bools. */
  if (!tensor->element_size && !p->options.lossy) return false;
  bool is_float = mlirTypeIsAFloat(tensor->element) || mlirTypeIsAComplex(tensor->element);
  return tensor->count > (is_float && p->options.syntax == SYNTAX_PORTABLE
                              ? MAX_PORTABLE_DECIMAL_FLOATS
                              : MAX_DECIMAL_ELEMENTS);
}

bool print_tensor(printer *p, MlirAttribute attribute) {
  dense_tensor tensor = {0};
  bool is_stand_in = weights_find(p->weights, attribute, &tensor.bytes);
  if (!is_stand_in &&
      (!mlirAttributeIsADenseElements(attribute) || mlirDenseElementsAttrIsSplat(attribute)))
    return false;
  tensor.type = mlirAttributeGetType(attribute);
  tensor.element = mlirShapedTypeGetElementType(tensor.type);
  tensor.count = weights_element_count(tensor.type);
  tensor.element_size = weights_element_size(tensor.type);
  if (tensor.count < 2) return false;
  if (p->options.elide_above && tensor.count > *p->options.elide_above) {
    print_text(p, "dense_resource<__elided__> : ");
    print_type(p, tensor.type);
    return true;
  }
  if (is_signless_integer(tensor.element, 1))
    tensor.bytes =
        (span){mlirDenseElementsAttrGetRawData(attribute), ((size_t)tensor.count + 7) / 8};
  else if (!is_stand_in && !weights_dense_bytes(attribute, &tensor.bytes))
    return false;

  bool is_hex = prints_as_hex(p, &tensor);
  if (!is_hex && tensor.count <= MAX_DECIMAL_ELEMENTS && !mlirTypeIsAF32(tensor.element))
    return false;
  print_text(p, is_hex ? "dense<\"0x" : "dense<");
  if (is_hex)
    hex_write(p->out, tensor.bytes);
  else
    print_list(p, &tensor);
  print_text(p, is_hex ? "\"> : " : "> : ");
  print_type(p, tensor.type);
  return true;
}
