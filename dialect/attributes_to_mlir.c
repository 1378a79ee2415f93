#include <math.h>

#include "dialect/attributes.h"
#include "dialect/tensors.h"
#include "dialect/types.h"

static MlirAttribute float_attribute(const converter *conv, const float *value) {
  if (!isnan(*value)) return mlirFloatAttrDoubleGet(conv->context, conv->f32, *value);
  /* Going through a double would change a signalling NaN. */
  MlirType scalar = mlirRankedTensorTypeGet(0, NULL, conv->f32, mlirAttributeGetNull());
  return mlirDenseElementsAttrGetSplatValue(
      mlirDenseElementsAttrRawBufferGet(scalar, sizeof *value, value));
}

/* A number that is no type becomes `none`. */
static MlirAttribute type_attribute(converter *conv, DataType dtype) {
  return mlirTypeAttrGet(dtype_describe(dtype) ? element_type_to_mlir(conv, dtype)
                                               : mlirNoneTypeGet(conv->context));
}

graphferry_status finish_opaque(converter *conv, writer *body, MlirAttribute *out) {
  writer_char(body, '>');
  TRY(writer_finish(body, conv->error));
  *out = mlirOpaqueAttrGet(conv->context, ref_of_text("tf_type"), (intptr_t)body->size, body->data,
                           mlirNoneTypeGet(conv->context));
  return GRAPHFERRY_OK;
}

writer *start_opaque(converter *conv, const char *start) {
  conv->text.size = 0;
  writer_text(&conv->text, start);
  return &conv->text;
}

static graphferry_status shape_attribute(converter *conv, const TensorShapeProto *proto,
                                         MlirAttribute *out) {
  writer *body = start_opaque(conv, "shape<");
  shape_spell(conv, body, proto);
  return finish_opaque(conv, body, out);
}

static graphferry_status placeholder_attribute(converter *conv, const char *name,
                                               MlirAttribute *out) {
  writer *body = start_opaque(conv, "placeholder<");
  mlirAttributePrint(converter_string(conv, span_of(name)), capture_text, body);
  return finish_opaque(conv, body, out);
}

MlirAttribute function_symbol(const converter *conv, const char *function_name) {
  return mlirFlatSymbolRefAttrGet(conv->context,
                                  ref_of_span(converter_rename(conv, span_of(function_name))));
}

static graphferry_status function_attribute(converter *conv, const NameAttrList *function,
                                            MlirAttribute *out) {
  MlirNamedAttribute *members = ARENA_ARRAY(conv->scratch, MlirNamedAttribute, function->n_attr);
  TRY_ALLOC(conv->error, members);
  size_t count = 0;
  for (size_t i = 0; i < function->n_attr; i++) {
    if (!*function->attr[i]->key) continue; /* MLIR has no empty names. */
    MlirAttribute member;
    TRY(attribute_to_mlir(conv, function->attr[i]->value, &member));
    members[count++] = converter_named(conv, function->attr[i]->key, member);
  }
  MlirAttribute name =
      *function->name ? function_symbol(conv, function->name) : converter_string(conv, span_of(""));
  writer *body = start_opaque(conv, "func<");
  mlirAttributePrint(name, capture_text, body);
  writer_text(body, ", ");
  mlirAttributePrint(mlirDictionaryAttrGet(conv->context, (intptr_t)count, members), capture_text,
                     body);
  return finish_opaque(conv, body, out);
}

static graphferry_status list_attribute(converter *conv, const AttrValue__ListValue *list,
                                        MlirAttribute *out) {
  size_t total = list->n_i + list->n_s + list->n_f + list->n_b + list->n_type + list->n_shape +
                 list->n_tensor + list->n_func;
  MlirAttribute few[8];
  MlirAttribute *items =
      total <= COUNT_OF(few) ? few : ARENA_ARRAY(conv->scratch, MlirAttribute, total);
  TRY_ALLOC(conv->error, items);
  MlirAttribute *next = items;
  for (size_t i = 0; i < list->n_i; i++) *next++ = converter_int(conv, list->i[i]);
  for (size_t i = 0; i < list->n_s; i++)
    *next++ = converter_string(conv, span_of_bytes(list->s[i]));
  for (size_t i = 0; i < list->n_f; i++) *next++ = float_attribute(conv, &list->f[i]);
  for (size_t i = 0; i < list->n_b; i++) *next++ = mlirBoolAttrGet(conv->context, list->b[i]);
  for (size_t i = 0; i < list->n_type; i++) *next++ = type_attribute(conv, list->type[i]);
  for (size_t i = 0; i < list->n_shape; i++) TRY(shape_attribute(conv, list->shape[i], next++));
  for (size_t i = 0; i < list->n_tensor; i++)
    TRY(tensor_to_mlir(conv, list->tensor[i], next++, NULL));
  for (size_t i = 0; i < list->n_func; i++) {
    const NameAttrList *function = list->func[i];
    if (function->n_attr || conv->is_tfg)
      TRY(function_attribute(conv, function, next++));
    else if (*function->name)
      *next++ = function_symbol(conv, function->name);
  }
  *out = mlirArrayAttrGet(conv->context, next - items, items);
  return GRAPHFERRY_OK;
}

graphferry_status attribute_to_mlir(converter *conv, const AttrValue *value, MlirAttribute *out) {
  switch (value->value_case) {
  case ATTR_KIND(LIST): return list_attribute(conv, value->list, out);
  case ATTR_KIND(SHAPE): return shape_attribute(conv, value->shape, out);
  case ATTR_KIND(TENSOR): return tensor_to_mlir(conv, value->tensor, out, NULL);
  case ATTR_KIND(PLACEHOLDER): return placeholder_attribute(conv, value->placeholder, out);
  case ATTR_KIND(FUNC): return function_attribute(conv, value->func, out);
  case ATTR_KIND(S): *out = converter_string(conv, span_of_bytes(value->s)); break;
  case ATTR_KIND(I): *out = converter_int(conv, value->i); break;
  case ATTR_KIND(F): *out = float_attribute(conv, &value->f); break;
  case ATTR_KIND(B): *out = mlirBoolAttrGet(conv->context, value->b); break;
  case ATTR_KIND(TYPE): *out = type_attribute(conv, value->type); break;
  default: *out = mlirUnitAttrGet(conv->context);
  }
  return GRAPHFERRY_OK;
}

graphferry_status attribute_survives(converter *conv, const AttrValue *value,
                                     MlirAttribute attribute, bool *out) {
  *out = !value->base.n_unknown_fields &&
         (value->value_case == ATTR_KIND(I) || value->value_case == ATTR_KIND(B));
  if (*out) return GRAPHFERRY_OK;
  const AttrValue *again;
  graphferry_status status = attribute_from_mlir(conv, attribute, &again);
  *out = status == GRAPHFERRY_OK && attr_equal(value, again);
  return status == GRAPHFERRY_NO_MEMORY ? status : GRAPHFERRY_OK;
}
