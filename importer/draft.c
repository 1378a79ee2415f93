/* Collects the attributes and notes of one op or argument. */
#include "dialect/attributes.h"
#include "importer/state.h"

void draft_reset(importer *im) {
  draft *current = &im->draft;
  current->attributes.count = current->encodings.count = current->originals.count = 0;
  current->omitted.count = 0;
  current->notes = (notes){0};
}

static graphferry_status append(importer *im, named_attribute_list *list, const char *name,
                                MlirAttribute attribute) {
  if (list->count == MAX_OP_ATTRIBUTES)
    return error_set(im->error, GRAPHFERRY_TOO_LARGE, "it has more than %d attributes, the limit",
                     MAX_OP_ATTRIBUTES);
  TRY_ALLOC(im->error, VECTOR_PUSH(im->scratch, list, converter_named(&im->conv, name, attribute)));
  return GRAPHFERRY_OK;
}

graphferry_status draft_set(importer *im, const char *name, MlirAttribute attribute) {
  return append(im, &im->draft.attributes, name, attribute);
}

graphferry_status draft_omit(importer *im, const char *key) {
  MlirAttribute name = {converter_identifier(&im->conv, span_of(key)).ptr};
  TRY_ALLOC(im->error, VECTOR_PUSH(im->scratch, &im->draft.omitted, name));
  return GRAPHFERRY_OK;
}

graphferry_status draft_keep_original(importer *im, const char *name, const AttrValue *value) {
  MlirAttribute bytes = converter_string(&im->conv, span_of(""));
  TRY(note_of_message(&im->conv, &value->base, &bytes));
  return append(im, &im->draft.originals, name, bytes);
}

static graphferry_status add_tensor(importer *im, const char *name, const AttrValue *value) {
  MlirAttribute attribute;
  tensor_encoding encoding;
  TRY(tensor_to_mlir(&im->conv, value->tensor, &attribute, &encoding));
  TRY(draft_set(im, name, attribute));
  if (encoding == ENCODING_IRREGULAR || value->base.n_unknown_fields)
    return draft_keep_original(im, name, value);
  if (encoding == ENCODING_DEFAULT) return GRAPHFERRY_OK;
  return append(im, &im->draft.encodings, name, note_of_encoding(&im->conv, encoding));
}

graphferry_status draft_add(importer *im, const char *name, const AttrValue *value) {
  if (value->value_case == ATTR_KIND(TENSOR)) return add_tensor(im, name, value);
  MlirAttribute attribute;
  bool survives = true;
  TRY(attribute_to_mlir(&im->conv, value, &attribute));
  if (!im->options->lossy) TRY(attribute_survives(&im->conv, value, attribute, &survives));
  if (!survives) TRY(draft_keep_original(im, name, value));
  return draft_set(im, name, attribute);
}

graphferry_status draft_note_extra_fields(importer *im, const ProtobufCMessage *extra) {
  return note_of_message(&im->conv, extra, &im->draft.notes.values[NOTE_EXTRA_FIELDS]);
}

graphferry_status draft_note_integers(importer *im, note_key key, const int64_t *values,
                                      size_t count) {
  if (!count) return GRAPHFERRY_OK;
  MlirAttribute *items = ARENA_ARRAY(im->scratch, MlirAttribute, count);
  TRY_ALLOC(im->error, items);
  for (size_t i = 0; i < count; i++) items[i] = converter_int(&im->conv, values[i]);
  im->draft.notes.values[key] = mlirArrayAttrGet(im->conv.context, (intptr_t)count, items);
  return GRAPHFERRY_OK;
}

static void note_dictionary(importer *im, note_key key, const named_attribute_list *list) {
  if (list->count)
    im->draft.notes.values[key] =
        mlirDictionaryAttrGet(im->conv.context, (intptr_t)list->count, list->items);
}

MlirLocation draft_location(importer *im, const MlirLocation *members, size_t count) {
  draft *current = &im->draft;
  if (im->options->lossy) return notes_attach(&im->conv, &(notes){0}, members, count);
  note_dictionary(im, NOTE_ENCODINGS, &current->encodings);
  note_dictionary(im, NOTE_ORIGINALS, &current->originals);
  if (current->omitted.count) current->notes.values[NOTE_OMITTED] = array_of(im, &current->omitted);
  return notes_attach(&im->conv, &current->notes, members, count);
}

MlirOperation build_op(const importer *im, const op_parts *parts) {
  MlirOperationState state = mlirOperationStateGet(ref_of_text(parts->name), parts->location);
  if (parts->operand_count)
    mlirOperationStateAddOperands(&state, (intptr_t)parts->operand_count, parts->operands);
  if (parts->type_count)
    mlirOperationStateAddResults(&state, (intptr_t)parts->type_count, parts->types);
  if (parts->attributes && parts->attributes->count)
    mlirOperationStateAddAttributes(&state, (intptr_t)parts->attributes->count,
                                    parts->attributes->items);
  if (!mlirRegionIsNull(parts->region))
    mlirOperationStateAddOwnedRegions(&state, 1, &parts->region);
  MlirOperation op = mlirOperationCreate(&state);
  record_node_name(im, op, parts);
  return op;
}
