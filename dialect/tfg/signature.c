#include "dialect/tfg/signature.h"

#include <stddef.h>

#include "dialect/attributes.h"
#include "dialect/spelling.h"
#include "dialect/types.h"
#include "graph/names.h"
#include "proto/field.h"

#define ARGUMENT_ATTRS                                                                             \
  "tfg.arg_attrs" /* In a generic function. Others put "tf." before each key. */
#define ATTR_DEFS "tfg.func_attrs"
#define RESOURCE_KEYS "resource_arg_unique_ids_keys"
#define RESOURCE_VALUES "resource_arg_unique_ids_values"

enum { MAX_RESOURCE_IDS = 1 << 20 };

/* A field of a message that is one entry of a dictionary, unless it is empty. */
typedef struct field_row {
  const char *name;
  enum { TEXT, FLAG, VALUE, FULL_TYPE } kind;
  size_t offset;
} field_row;

static const field_row function_rows[] = {
    {"description", TEXT, offsetof(OpDef, description)},
    {"is_stateful", FLAG, offsetof(OpDef, is_stateful)},
    {0},
};

static const field_row argument_rows[] = {
    {"tfg.description", TEXT, offsetof(ArgDef, description)},
    {"tfg.experimental_full_type", FULL_TYPE, offsetof(ArgDef, experimental_full_type)},
    {"tfg.is_ref", FLAG, offsetof(ArgDef, is_ref)},
    {"tfg.number_attr", TEXT, offsetof(ArgDef, number_attr)},
    {"tfg.type_attr", TEXT, offsetof(ArgDef, type_attr)},
    {"tfg.type_list_attr", TEXT, offsetof(ArgDef, type_list_attr)},
    {0},
};

static const field_row attr_def_rows[] = {
    {"allowed_values", VALUE, offsetof(AttrDef, allowed_values)},
    {"default_value", VALUE, offsetof(AttrDef, default_value)},
    {"description", TEXT, offsetof(AttrDef, description)},
    {"function_type", TEXT, offsetof(AttrDef, type)},
    {0},
};

static bool all_have_one_type(ArgDef *const *args, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!dtype_describe(args[i]->type) || dtype_is_ref(args[i]->type) || *args[i]->type_attr ||
        *args[i]->number_attr || *args[i]->type_list_attr)
      return false;
  return true;
}

bool signature_needs_generic(const OpDef *signature) {
  return !all_have_one_type(signature->input_arg, signature->n_input_arg) ||
         !all_have_one_type(signature->output_arg, signature->n_output_arg);
}

bool is_signature_attribute(span name) {
  for (const field_row *row = function_rows; row->name; row++)
    if (span_is(name, row->name)) return true;
  return span_starts_with(name, TF_PREFIX) || span_is(name, ATTR_DEFS) ||
         span_is(name, RESOURCE_KEYS) || span_is(name, RESOURCE_VALUES);
}

/* To MLIR */

static graphferry_status put(converter *conv, named_attribute_list *list, const char *name,
                             MlirAttribute value) {
  if (list->count == MAX_OP_ATTRIBUTES) return too_many_attributes(conv->error);
  TRY_ALLOC(conv->error,
            name && VECTOR_PUSH(conv->scratch, list, converter_named(conv, name, value)));
  return GRAPHFERRY_OK;
}

static MlirAttribute dictionary_of(const converter *conv, const named_attribute_list *list) {
  return mlirDictionaryAttrGet(conv->context, (intptr_t)list->count, list->items);
}

static graphferry_status put_fields(converter *conv, named_attribute_list *list,
                                    const void *message, const field_row *rows) {
  for (const field_row *row = rows; row->name; row++) {
    const void *field = (const char *)message + row->offset;
    const void *held = row->kind == FLAG ? NULL : *(const void *const *)field;
    MlirAttribute value = {NULL};
    if (row->kind == FLAG && *(const protobuf_c_boolean *)field)
      value = mlirUnitAttrGet(conv->context);
    if (held && row->kind == TEXT && *(const char *)held)
      value = converter_string(conv, span_of(held));
    if (held && row->kind == VALUE) TRY(attribute_to_mlir(conv, held, &value));
    if (held && row->kind == FULL_TYPE) TRY(full_type_to_mlir(conv, held, &value));
    if (value.ptr) TRY(put(conv, list, row->name, value));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status put_attrs(converter *conv, named_attribute_list *list, const char *prefix,
                                   AttrEntry *const *entries, size_t count) {
  for (size_t i = 0; i < count; i++) {
    MlirAttribute value;
    if (!*prefix && !*entries[i]->key) continue; /* MLIR has no empty names. */
    TRY_AT(conv->error, attribute_to_mlir(conv, entries[i]->value, &value), "attribute '%s'",
           entries[i]->key);
    TRY(put(conv, list, arena_format(conv->scratch, "%s%s", prefix, entries[i]->key), value));
  }
  return GRAPHFERRY_OK;
}

/* TensorFlow exports a `?` in these types as a size of -2^63, so such a shape becomes unranked. */
static graphferry_status put_handle_data(converter *conv, named_attribute_list *list,
                                         const ArgDef *arg) {
  MlirAttribute *items = ARENA_ARRAY(conv->scratch, MlirAttribute, arg->n_handle_data);
  TRY_ALLOC(conv->error, items);
  for (size_t i = 0; i < arg->n_handle_data; i++) {
    value_type held = {.dtype = arg->handle_data[i]->dtype};
    MlirType type;
    uint64_t elements;
    TRY_ALLOC(conv->error,
              shape_from_proto(conv->scratch, arg->handle_data[i]->shape, &held.shape));
    if (!shape_element_count(held.shape, &elements)) held.shape = UNRANKED_SHAPE;
    TRY(type_to_mlir(conv, held, &type));
    items[i] = mlirTypeAttrGet(type);
  }
  return put(conv, list, "tfg.handle_data",
             mlirArrayAttrGet(conv->context, (intptr_t)arg->n_handle_data, items));
}

static graphferry_status value_to_mlir(converter *conv, bool is_generic, const ArgDef *arg,
                                       const FunctionDef__ArgAttrs *attrs, tfg_value *out) {
  named_attribute_list list = {0}, inner = {0};
  if (attrs)
    TRY(put_attrs(conv, is_generic ? &inner : &list, is_generic ? "" : TF_PREFIX, attrs->attr,
                  attrs->n_attr));
  if (attrs && is_generic) TRY(put(conv, &list, ARGUMENT_ATTRS, dictionary_of(conv, &inner)));
  TRY(put_fields(conv, &list, arg, argument_rows));
  if (arg->n_handle_data) TRY(put_handle_data(conv, &list, arg));
  TRY(put(conv, &list, TFG_VALUE_NAME_ATTR, converter_string(conv, span_of(arg->name))));
  if (is_generic && dtype_describe(arg->type))
    TRY(put(conv, &list, "tfg.type", mlirTypeAttrGet(element_type_to_mlir(conv, arg->type))));
  *out = (tfg_value){is_generic ? tfg_generic_type(conv->context) : (MlirType){NULL},
                     dictionary_of(conv, &list)};
  return is_generic ? GRAPHFERRY_OK
                    : type_to_mlir(conv, (value_type){.dtype = arg->type}, &out->type);
}

static graphferry_status put_attr_defs(converter *conv, named_attribute_list *list,
                                       const OpDef *signature) {
  named_attribute_list defs = {0};
  string_map seen = {0};
  for (size_t i = 0; i < signature->n_attr; i++) {
    const AttrDef *def = signature->attr[i];
    named_attribute_list fields = {0};
    if (!*def->name || string_map_get(&seen, span_of(def->name))) continue;
    TRY_ALLOC(conv->error, string_map_put(conv->scratch, &seen, span_of(def->name), def));
    TRY(put_fields(conv, &fields, def, attr_def_rows));
    MlirType width = def->minimum == (int32_t)def->minimum ? conv->i32 : conv->i64;
    if (def->has_minimum)
      TRY(put(conv, &fields, "minimum", mlirIntegerAttrGet(width, def->minimum)));
    TRY(put(conv, &defs, def->name, dictionary_of(conv, &fields)));
  }
  return put(conv, list, ATTR_DEFS, dictionary_of(conv, &defs));
}

static graphferry_status put_resource_ids(converter *conv, named_attribute_list *list,
                                          const FunctionDef *def) {
  int64_t count = (int64_t)def->n_resource_arg_unique_id;
  int32_t *keys = ARENA_ARRAY(conv->scratch, int32_t, 2 * (size_t)count);
  TRY_ALLOC(conv->error, keys);
  for (int64_t i = 0; i < count; i++) {
    keys[i] = (int32_t)def->resource_arg_unique_id[i]->key;
    keys[count + i] = (int32_t)def->resource_arg_unique_id[i]->value;
  }
  MlirType type = mlirRankedTensorTypeGet(1, &count, conv->i32, mlirAttributeGetNull());
  TRY(put(conv, list, RESOURCE_KEYS, mlirDenseElementsAttrInt32Get(type, count, keys)));
  return put(conv, list, RESOURCE_VALUES, mlirDenseElementsAttrInt32Get(type, count, keys + count));
}

graphferry_status signature_to_mlir(converter *conv, const FunctionDef *def, tfg_signature *out) {
  const OpDef *signature = def->signature;
  TRY_ALLOC(conv->error, VECTOR_RESERVE(conv->scratch, &out->arguments, signature->n_input_arg) &&
                             VECTOR_RESERVE(conv->scratch, &out->results, signature->n_output_arg));
  for (size_t i = 0, next = 0; i < signature->n_input_arg; i++) {
    bool has_attrs = next < def->n_arg_attr && def->arg_attr[next]->key == i;
    TRY(value_to_mlir(conv, out->is_generic, signature->input_arg[i],
                      has_attrs ? def->arg_attr[next++]->value : NULL,
                      &out->arguments.items[out->arguments.count++]));
  }
  for (size_t i = 0; i < signature->n_output_arg; i++)
    TRY(value_to_mlir(conv, out->is_generic, signature->output_arg[i], NULL,
                      &out->results.items[out->results.count++]));
  TRY(put_fields(conv, &out->attributes, signature, function_rows));
  if (signature->n_attr) TRY(put_attr_defs(conv, &out->attributes, signature));
  if (def->n_resource_arg_unique_id) TRY(put_resource_ids(conv, &out->attributes, def));
  return put_attrs(conv, &out->attributes, TF_PREFIX, def->attr, def->n_attr);
}

/* From MLIR */

/* Appends a new message to one of the arrays that are made here. NULL when memory runs out. */
static void *append_message(arena *memory, void *items, size_t *count,
                            const ProtobufCMessageDescriptor *type) {
  void **place = (void **)array_extend(memory, items, (*count)++, 1, sizeof *place);
  return place ? *place = message_new(memory, type) : NULL;
}

static graphferry_status wrong_kind(const converter *conv, span name, const char *kind) {
  return error_set(conv->error, GRAPHFERRY_INVALID_GRAPH, "attribute '%.*s' must be %s",
                   SPAN_FORMAT(name), kind);
}

static graphferry_status take_text(converter *conv, MlirNamedAttribute entry, char **out) {
  span text = string_of_attribute(entry.attribute);
  return text.data ? converter_copy_name(conv, text, (const char **)out)
                   : wrong_kind(conv, identifier_text(entry.name), "a string");
}

/* Does nothing for an entry that has no row. */
static graphferry_status take_field(converter *conv, MlirNamedAttribute entry, void *message,
                                    const field_row *row) {
  // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): each table ends in an empty row.
  while (row->name && !span_is(identifier_text(entry.name), row->name)) row++;
  if (!row->name) return GRAPHFERRY_OK;
  void *field = (char *)message + row->offset;
  switch (row->kind) {
  case TEXT: return take_text(conv, entry, (char **)field);
  case VALUE: return attribute_from_mlir(conv, entry.attribute, (const AttrValue **)field);
  case FULL_TYPE: return full_type_from_mlir(conv, entry.attribute, (FullTypeDef **)field);
  default:
    *(protobuf_c_boolean *)field =
        !mlirAttributeIsABool(entry.attribute) || mlirBoolAttrGetValue(entry.attribute);
    return GRAPHFERRY_OK;
  }
}

static graphferry_status take_attr(converter *conv, MlirNamedAttribute entry, size_t prefix,
                                   AttrEntry ***entries, size_t *count) {
  span key = span_after(identifier_text(entry.name), prefix);
  AttrEntry *added = append_message(conv->memory, (void *)entries, count, &attr_entry__descriptor);
  TRY_ALLOC(conv->error, added);
  TRY(converter_copy_name(conv, key, (const char **)&added->key));
  graphferry_status status =
      attribute_from_mlir(conv, entry.attribute, (const AttrValue **)&added->value);
  return status == GRAPHFERRY_OK ? status
                                 : error_prefix(conv->error, status, "attribute '%s'", added->key);
}

static graphferry_status take_handle_data(converter *conv, MlirNamedAttribute entry, ArgDef *arg) {
  bool is_list = mlirAttributeIsAArray(entry.attribute);
  for (intptr_t i = 0; is_list && i < mlirArrayAttrGetNumElements(entry.attribute); i++) {
    MlirAttribute item = mlirArrayAttrGetElement(entry.attribute, i);
    value_type type;
    if (!(is_list = mlirAttributeIsAType(item))) break;
    TRY(tensor_type_from_mlir(conv, mlirTypeAttrGetValue(item), &type));
    ResourceHandleProto__DtypeAndShape *held =
        append_message(conv->memory, (void *)&arg->handle_data, &arg->n_handle_data,
                       &resource_handle_proto__dtype_and_shape__descriptor);
    TRY_ALLOC(conv->error, held && (held->shape = shape_to_proto(conv->memory, type.shape)));
    held->dtype = type.dtype;
  }
  return is_list ? GRAPHFERRY_OK
                 : wrong_kind(conv, identifier_text(entry.name), "a list of tensor types");
}

static graphferry_status take_value_entry(converter *conv, MlirNamedAttribute entry, ArgDef *arg,
                                          FunctionDef__ArgAttrs *attrs) {
  span name = identifier_text(entry.name);
  if (span_is(name, TFG_VALUE_NAME_ATTR)) return take_text(conv, entry, &arg->name);
  if (span_starts_with(name, TF_PREFIX))
    return take_attr(conv, entry, strlen(TF_PREFIX), &attrs->attr, &attrs->n_attr);
  if (span_is(name, "tfg.handle_data")) return take_handle_data(conv, entry, arg);
  if (span_is(name, "tfg.type")) {
    const AttrValue *type;
    TRY(attribute_from_mlir(conv, entry.attribute, &type));
    arg->type = attr_as_type(type);
    return arg->type ? GRAPHFERRY_OK : wrong_kind(conv, name, "a type");
  }
  if (!span_is(name, ARGUMENT_ATTRS)) return take_field(conv, entry, arg, argument_rows);
  if (!mlirAttributeIsADictionary(entry.attribute)) return wrong_kind(conv, name, "a dictionary");
  for (intptr_t i = 0; i < mlirDictionaryAttrGetNumElements(entry.attribute); i++)
    TRY(take_attr(conv, mlirDictionaryAttrGetElement(entry.attribute, i), 0, &attrs->attr,
                  &attrs->n_attr));
  return GRAPHFERRY_OK;
}

static graphferry_status take_value(converter *conv, bool is_generic, tfg_value value,
                                    bool is_result, name_pool *names, FunctionDef *def) {
  OpDef *signature = def->signature;
  size_t *count = is_result ? &signature->n_output_arg : &signature->n_input_arg, index = *count;
  ArgDef *arg = append_message(conv->memory,
                               (void *)(is_result ? &signature->output_arg : &signature->input_arg),
                               count, &arg_def__descriptor);
  FunctionDef__ArgAttrs attrs = FUNCTION_DEF__ARG_ATTRS__INIT;
  TRY_ALLOC(conv->error, arg);
  for (intptr_t i = 0;
       value.attributes.ptr && i < mlirDictionaryAttrGetNumElements(value.attributes); i++)
    TRY(take_value_entry(conv, mlirDictionaryAttrGetElement(value.attributes, i), arg, &attrs));
  bool is_usable = *arg->name && (is_result || !strpbrk(arg->name, ":^"));
  const char *name =
      is_usable ? arg->name
                : arena_format(conv->memory, "%s_%zu", is_result ? "output" : "input", index);
  const char *unique = name_pool_take(names, name);
  TRY_ALLOC(conv->error,
            unique && (arg->name = unique == name ? (char *)name
                                                  : arena_text(conv->memory, span_of(unique))));
  if (!is_generic) {
    value_type type;
    TRY(tensor_type_from_mlir(conv, value.type, &type));
    arg->type = dtype_base(type.dtype);
  }
  if (is_result || !attrs.n_attr) return GRAPHFERRY_OK;
  FunctionDef__ArgAttrEntry *entry =
      append_message(conv->memory, (void *)&def->arg_attr, &def->n_arg_attr,
                     &function_def__arg_attr_entry__descriptor);
  TRY_ALLOC(conv->error, entry && message_settle_maps(conv->memory, &attrs.base) &&
                             (entry->value = arena_copy(conv->memory, &attrs, sizeof attrs)));
  entry->key = (uint32_t)index;
  return GRAPHFERRY_OK;
}

static graphferry_status take_attr_defs(converter *conv, MlirAttribute defs, OpDef *signature) {
  if (!mlirAttributeIsADictionary(defs))
    return wrong_kind(conv, span_of(ATTR_DEFS), "a dictionary");
  for (intptr_t i = 0; i < mlirDictionaryAttrGetNumElements(defs); i++) {
    MlirNamedAttribute fields = mlirDictionaryAttrGetElement(defs, i);
    AttrDef *def = append_message(conv->memory, (void *)&signature->attr, &signature->n_attr,
                                  &attr_def__descriptor);
    TRY_ALLOC(conv->error, def);
    TRY(converter_copy_name(conv, identifier_text(fields.name), (const char **)&def->name));
    if (!mlirAttributeIsADictionary(fields.attribute))
      return wrong_kind(conv, span_of(def->name), "a dictionary");
    for (intptr_t j = 0; j < mlirDictionaryAttrGetNumElements(fields.attribute); j++)
      TRY(take_field(conv, mlirDictionaryAttrGetElement(fields.attribute, j), def, attr_def_rows));
    def->has_minimum =
        integer_of_attribute(dictionary_member(fields.attribute, "minimum"), &def->minimum);
  }
  return GRAPHFERRY_OK;
}

static graphferry_status take_resource_ids(converter *conv, const MlirAttribute lists[2],
                                           FunctionDef *def) {
  tensor_view views[2];
  for (size_t i = 0; i < 2; i++) {
    const AttrValue *value = NULL;
    if (lists[i].ptr) TRY(attribute_from_mlir(conv, lists[i], &value));
    const TensorProto *tensor = attr_as_tensor(value);
    if (tensor) TRY(tensor_decode(conv->scratch, tensor, &views[i], conv->error));
    if (!tensor || views[i].dtype != DT(INT32) || views[i].count != views[0].count ||
        views[i].count > MAX_RESOURCE_IDS)
      return wrong_kind(conv, span_of(RESOURCE_KEYS),
                        "a tensor of i32 of the size of " RESOURCE_VALUES);
  }
  for (uint64_t i = 0; i < views[0].count; i++) {
    FunctionDef__ResourceIdEntry *entry = append_message(
        conv->memory, (void *)&def->resource_arg_unique_id, &def->n_resource_arg_unique_id,
        &function_def__resource_id_entry__descriptor);
    TRY_ALLOC(conv->error, entry);
    entry->key = (uint32_t)tensor_integer(&views[0], i);
    entry->value = (uint32_t)tensor_integer(&views[1], i);
    if (views[0].stored == 1) break; /* A splat repeats one key. */
  }
  return GRAPHFERRY_OK;
}

graphferry_status signature_from_mlir(converter *conv, const tfg_signature *signature,
                                      FunctionDef **out) {
  FunctionDef *def = *out = message_new(conv->memory, &function_def__descriptor);
  TRY_ALLOC(conv->error, def && (def->signature = message_new(conv->memory, &op_def__descriptor)));
  size_t arguments = signature->arguments.count;
  name_pool names[2] = {{.memory = conv->scratch}, {.memory = conv->scratch}};
  for (size_t i = 0; i < arguments + signature->results.count; i++) {
    bool is_result = i >= arguments;
    tfg_value value =
        is_result ? signature->results.items[i - arguments] : signature->arguments.items[i];
    TRY_AT(conv->error,
           take_value(conv, signature->is_generic, value, is_result, &names[is_result], def),
           is_result ? "result %zu" : "argument %zu", is_result ? i - arguments : i);
  }
  MlirAttribute ids[2] = {{NULL}, {NULL}};
  for (size_t i = 0; i < signature->attributes.count; i++) {
    MlirNamedAttribute entry = signature->attributes.items[i];
    span name = identifier_text(entry.name);
    if (span_starts_with(name, TF_PREFIX))
      TRY(take_attr(conv, entry, strlen(TF_PREFIX), &def->attr, &def->n_attr));
    if (span_is(name, ATTR_DEFS)) TRY(take_attr_defs(conv, entry.attribute, def->signature));
    if (span_is(name, RESOURCE_KEYS)) ids[0] = entry.attribute;
    if (span_is(name, RESOURCE_VALUES)) ids[1] = entry.attribute;
    TRY(take_field(conv, entry, def->signature, function_rows));
  }
  if (ids[0].ptr || ids[1].ptr) TRY(take_resource_ids(conv, ids, def));
  TRY_ALLOC(conv->error, message_settle_maps(conv->memory, &def->base));
  return GRAPHFERRY_OK;
}
