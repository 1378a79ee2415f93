#include <math.h>

#include "dialect/attributes.h"
#include "dialect/tensors.h"
#include "dialect/types.h"

static MlirAttribute float_attribute(const bridge *across, const float *value) {
  if (!isnan(*value)) return mlirFloatAttrDoubleGet(across->context, across->f32, *value);
  /* Going through a double would change a signalling NaN. */
  MlirType scalar = mlirRankedTensorTypeGet(0, NULL, across->f32, mlirAttributeGetNull());
  return mlirDenseElementsAttrGetSplatValue(
      mlirDenseElementsAttrRawBufferGet(scalar, sizeof *value, value));
}

/* A number that is no type becomes `none`. */
static MlirAttribute type_attribute(bridge *across, DataType dtype) {
  return mlirTypeAttrGet(dtype_describe(dtype) ? element_type_to_mlir(across, dtype)
                                               : mlirNoneTypeGet(across->context));
}

/* Makes #tf_type.BODY of what `body` holds, with its closing bracket still to come. */
static graphferry_status finish_opaque(bridge *across, writer *body, MlirAttribute *out) {
  writer_char(body, '>');
  TRY(writer_finish(body, across->error));
  *out = mlirOpaqueAttrGet(across->context, ref_of_text("tf_type"), (intptr_t)body->size,
                           body->data, mlirNoneTypeGet(across->context));
  return GRAPHFERRY_OK;
}

static writer *start_opaque(bridge *across, const char *start) {
  across->text.size = 0;
  writer_text(&across->text, start);
  return &across->text;
}

static graphferry_status shape_attribute(bridge *across, const TensorShapeProto *proto,
                                         MlirAttribute *out) {
  writer *body = start_opaque(across, "shape<");
  shape_spell(body, proto);
  return finish_opaque(across, body, out);
}

static graphferry_status placeholder_attribute(bridge *across, const char *name,
                                               MlirAttribute *out) {
  writer *body = start_opaque(across, "placeholder<");
  mlirAttributePrint(bridge_string(across, span_of(name)), capture_text, body);
  return finish_opaque(across, body, out);
}

MlirAttribute function_symbol(const bridge *across, const char *function_name) {
  return mlirFlatSymbolRefAttrGet(across->context,
                                  ref_of_span(bridge_rename(across, span_of(function_name))));
}

static graphferry_status function_attribute(bridge *across, const NameAttrList *function,
                                            MlirAttribute *out) {
  MlirNamedAttribute *members = ARENA_ARRAY(across->scratch, MlirNamedAttribute, function->n_attr);
  TRY_ALLOC(across->error, members);
  size_t count = 0;
  for (size_t i = 0; i < function->n_attr; i++) {
    if (!*function->attr[i]->key) continue; /* MLIR has no empty names. */
    MlirAttribute member;
    TRY(attribute_to_mlir(across, function->attr[i]->value, &member));
    members[count++] = bridge_named(across, function->attr[i]->key, member);
  }
  MlirAttribute name = *function->name ? function_symbol(across, function->name)
                                       : bridge_string(across, span_of(""));
  writer *body = start_opaque(across, "func<");
  mlirAttributePrint(name, capture_text, body);
  writer_text(body, ", ");
  mlirAttributePrint(mlirDictionaryAttrGet(across->context, (intptr_t)count, members), capture_text,
                     body);
  return finish_opaque(across, body, out);
}

static graphferry_status list_attribute(bridge *across, const AttrValue__ListValue *list,
                                        MlirAttribute *out) {
  size_t total = list->n_i + list->n_s + list->n_f + list->n_b + list->n_type + list->n_shape +
                 list->n_tensor + list->n_func;
  MlirAttribute few[8];
  MlirAttribute *items =
      total <= COUNT_OF(few) ? few : ARENA_ARRAY(across->scratch, MlirAttribute, total);
  TRY_ALLOC(across->error, items);
  MlirAttribute *next = items;
  for (size_t i = 0; i < list->n_i; i++) *next++ = bridge_int(across, list->i[i]);
  for (size_t i = 0; i < list->n_s; i++) *next++ = bridge_string(across, span_of_bytes(list->s[i]));
  for (size_t i = 0; i < list->n_f; i++) *next++ = float_attribute(across, &list->f[i]);
  for (size_t i = 0; i < list->n_b; i++) *next++ = mlirBoolAttrGet(across->context, list->b[i]);
  for (size_t i = 0; i < list->n_type; i++) *next++ = type_attribute(across, list->type[i]);
  for (size_t i = 0; i < list->n_shape; i++) TRY(shape_attribute(across, list->shape[i], next++));
  for (size_t i = 0; i < list->n_tensor; i++)
    TRY(tensor_to_mlir(across, list->tensor[i], next++, NULL));
  for (size_t i = 0; i < list->n_func; i++) {
    const NameAttrList *function = list->func[i];
    if (function->n_attr)
      TRY(function_attribute(across, function, next++));
    else if (*function->name)
      *next++ = function_symbol(across, function->name);
  }
  *out = mlirArrayAttrGet(across->context, next - items, items);
  return GRAPHFERRY_OK;
}

graphferry_status attribute_to_mlir(bridge *across, const AttrValue *value, MlirAttribute *out) {
  switch (value->value_case) {
  case ATTR_KIND(LIST): return list_attribute(across, value->list, out);
  case ATTR_KIND(SHAPE): return shape_attribute(across, value->shape, out);
  case ATTR_KIND(TENSOR): return tensor_to_mlir(across, value->tensor, out, NULL);
  case ATTR_KIND(PLACEHOLDER): return placeholder_attribute(across, value->placeholder, out);
  case ATTR_KIND(FUNC): return function_attribute(across, value->func, out);
  case ATTR_KIND(S): *out = bridge_string(across, span_of_bytes(value->s)); break;
  case ATTR_KIND(I): *out = bridge_int(across, value->i); break;
  case ATTR_KIND(F): *out = float_attribute(across, &value->f); break;
  case ATTR_KIND(B): *out = mlirBoolAttrGet(across->context, value->b); break;
  case ATTR_KIND(TYPE): *out = type_attribute(across, value->type); break;
  default: *out = mlirUnitAttrGet(across->context);
  }
  return GRAPHFERRY_OK;
}

graphferry_status attribute_survives(bridge *across, const AttrValue *value,
                                     MlirAttribute attribute, bool *out) {
  *out = !value->base.n_unknown_fields &&
         (value->value_case == ATTR_KIND(I) || value->value_case == ATTR_KIND(B));
  if (*out) return GRAPHFERRY_OK;
  const AttrValue *again;
  graphferry_status status = attribute_from_mlir(across, attribute, &again);
  *out = status == GRAPHFERRY_OK && attr_equal(value, again);
  return status == GRAPHFERRY_NO_MEMORY ? status : GRAPHFERRY_OK;
}
