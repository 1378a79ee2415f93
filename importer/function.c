/* A function as a func.func: its signature, attributes and notes. */
#include "dialect/attributes.h"
#include "dialect/types.h"
#include "graph/graph_def.h"
#include "graph/resolve.h"
#include "importer/state.h"
#include "proto/text.h"

typedef struct function_builder {
  importer *im;
  const graph_function *function;
  FunctionDef extra;
  bool spells_signature; /* It does not follow from the types, so it needs an attribute. */
  MlirBlock block;
  type_list argument_types;
  attribute_list argument_attributes;
} function_builder;

static graphferry_status add_prefixed(importer *im, const char *prefix, const AttrEntry *entry) {
  const char *name = arena_format(im->scratch, "%s%s", prefix, entry->key);
  TRY_ALLOC(im->error, name);
  graphferry_status status = draft_add(im, name, entry->value);
  if (status == GRAPHFERRY_OK) return status;
  return error_prefix(im->error, status, "attribute '%s'", entry->key);
}

/* For an argument or result. The attributes in `im->derive` follow from its type, so are left out.
 */
static graphferry_status draft_value_attributes(importer *im, attr_map attrs, const char *device) {
  for (size_t i = 0; i < attrs.count; i++) {
    const AttrEntry *entry = attrs.entries[i];
    if (text_equal(entry->key, ALIASING_KEY))
      TRY(draft_add(im, ALIASING_ATTR, entry->value));
    else if (!attr_equal(entry->value, derived_find(&im->derive, entry->key)))
      TRY(add_prefixed(im, *entry->key == '_' ? TF_PREFIX : ESCAPE_PREFIX, entry));
  }
  if (!device || !*device) return GRAPHFERRY_OK;
  return draft_set(im, DEVICE_ATTR, converter_string(&im->conv, span_of(device)));
}

static MlirAttribute draft_dictionary(const importer *im) {
  return mlirDictionaryAttrGet(im->conv.context, (intptr_t)im->draft.attributes.count,
                               im->draft.attributes.items);
}

/* One attribute stands for both resource_arg_unique_id and the arg_attr that repeats it. `id` is
 * NULL if the former has no entry for the argument. */
static graphferry_status draft_resource_id(function_builder *build, const graph_node *argument,
                                           FunctionDef__ResourceIdEntry *id) {
  importer *im = build->im;
  const AttrValue *repeated = attr_find(argument->attrs, RESOURCE_ID_KEY);
  if (id && !repeated) {
    TRY(draft_omit(im, RESOURCE_ID_KEY));
    return draft_set(im, TF_PREFIX RESOURCE_ID_KEY, converter_int(&im->conv, id->value));
  }
  if (!repeated || (id && attr_as_int(repeated, -1) == id->value)) return GRAPHFERRY_OK;
  if (id) build->extra.resource_arg_unique_id[build->extra.n_resource_arg_unique_id++] = id;
  return draft_omit(im, "resource_arg_unique_id");
}

static graphferry_status add_argument(function_builder *build, const graph_node *argument,
                                      FunctionDef__ResourceIdEntry *id) {
  importer *im = build->im;
  const graph_function *function = build->function;
  MlirType type;
  MlirLocation location = im->unknown;
  draft_reset(im);
  TRY(type_to_mlir(&im->conv, argument->outputs[0], &type));
  TRY_ALLOC(im->error, derive_argument_attrs(&im->derive, argument->outputs[0]));
  TRY(draft_value_attributes(im, argument->attrs, argument->device));
  TRY(draft_resource_id(build, argument, id));
  if (function->name && !im->options->lossy) {
    for (size_t i = 0; i < im->derive.attrs.count; i++)
      if (!attr_find(argument->attrs, im->derive.attrs.items[i].name))
        TRY(draft_omit(im, im->derive.attrs.items[i].name));
    location = mlirLocationNameGet(im->conv.context, ref_of_text(argument->name), location);
  }
  const OpDef *declared = function->polymorphic ? build->extra.signature : NULL;
  if (declared && argument->id >= declared->n_input_arg)
    TRY(draft_set(im, ARGUMENT_NAME_ATTR, converter_string(&im->conv, span_of(argument->name))));
  (void)mlirBlockAddArgument(build->block, type, draft_location(im, &location, 1));
  TRY_ALLOC(im->error,
            VECTOR_PUSH(im->scratch, &build->argument_types, type) &&
                VECTOR_PUSH(im->scratch, &build->argument_attributes, draft_dictionary(im)));
  return GRAPHFERRY_OK;
}

static graphferry_status add_arguments(function_builder *build) {
  importer *im = build->im;
  FunctionDef *extra = &build->extra;
  FunctionDef__ResourceIdEntry *const *ids = extra->resource_arg_unique_id;
  size_t id_count = extra->n_resource_arg_unique_id, next = 0;
  extra->resource_arg_unique_id =
      ARENA_ARRAY(im->scratch, FunctionDef__ResourceIdEntry *, id_count);
  extra->n_resource_arg_unique_id = 0;
  TRY_ALLOC(im->error, extra->resource_arg_unique_id);
  for (size_t i = 0; i < build->function->arguments.count; i++) {
    const graph_node *argument = build->function->arguments.items[i];
    bool has_id = next < id_count && ids[next]->key == i;
    TRY_IN(im->error, add_argument(build, argument, has_id ? ids[next++] : NULL), NULL, argument);
  }
  while (next < id_count)
    extra->resource_arg_unique_id[extra->n_resource_arg_unique_id++] = ids[next++];
  return GRAPHFERRY_OK;
}

/* An array of dictionaries, or null if all are empty. */
static MlirAttribute unless_all_empty(const importer *im, const attribute_list *dictionaries) {
  for (size_t i = 0; i < dictionaries->count; i++)
    if (mlirDictionaryAttrGetNumElements(dictionaries->items[i])) return array_of(im, dictionaries);
  return (MlirAttribute){NULL};
}

static graphferry_status result_attributes(importer *im, MlirAttribute *out) {
  attribute_list dictionaries = {0};
  im->derive.attrs.count = 0;
  for (size_t i = 0; i < im->function->results.count; i++) {
    const graph_result *result = &im->function->results.items[i];
    draft_reset(im);
    TRY(draft_value_attributes(im, result->attrs, result->device));
    TRY_ALLOC(im->error, VECTOR_PUSH(im->scratch, &dictionaries, draft_dictionary(im)));
  }
  *out = unless_all_empty(im, &dictionaries);
  return GRAPHFERRY_OK;
}

static graphferry_status append_name(importer *im, size_t index, const char *name) {
  if (strchr(name, ','))
    return error_set(im->error, GRAPHFERRY_UNSUPPORTED,
                     ENTRY_ATTR " cannot list '%s', which has a comma; `repair` renames the node",
                     name);
  if (index) writer_char(&im->conv.text, ',');
  writer_text(&im->conv.text, name);
  return GRAPHFERRY_OK;
}

static graphferry_status take_names(importer *im, const char *key, MlirNamedAttribute *out) {
  writer *names = &im->conv.text;
  *out = converter_named(&im->conv, key, converter_string(&im->conv, writer_contents(names)));
  names->size = 0;
  return writer_finish(names, im->error);
}

static graphferry_status draft_entry(importer *im) {
  const graph_function *main = im->function;
  for (size_t i = 0; i < main->attrs.count; i++) TRY(add_prefixed(im, "", main->attrs.entries[i]));
  if (!graph_has_entry(im->graph) && !im->options->entry_function) return GRAPHFERRY_OK;
  MlirNamedAttribute members[3];
  im->conv.text.size = 0;
  for (size_t i = 0; i < main->control_results.count; i++)
    TRY(append_name(im, i, main->control_results.items[i].name));
  TRY(take_names(im, "control_outputs", &members[0]));
  for (size_t i = 0; i < main->arguments.count; i++)
    TRY(append_name(im, i, main->arguments.items[i]->name));
  TRY(take_names(im, "inputs", &members[1]));
  for (size_t i = 0; i < main->results.count; i++)
    TRY(append_name(im, i, main->results.items[i].name));
  TRY(take_names(im, "outputs", &members[2]));
  return draft_set(im, ENTRY_ATTR, mlirDictionaryAttrGet(im->conv.context, 3, members));
}

graphferry_status note_results(importer *im, bool with_names) {
  const graph_function *function = im->function;
  attribute_list names = {0};
  VECTOR(int64_t) respelt = {0};
  for (size_t i = 0; i < function->results.count; i++) {
    const graph_result *result = &function->results.items[i];
    TRY_ALLOC(im->error,
              VECTOR_PUSH(im->scratch, &names, converter_string(&im->conv, span_of(result->name))));
    if (result->source.other_spelling)
      TRY_ALLOC(im->error, VECTOR_PUSH(im->scratch, &respelt, (int64_t)i));
  }
  if (names.count && with_names) im->draft.notes.values[NOTE_OUTPUTS] = array_of(im, &names);
  return draft_note_integers(im, NOTE_RESPELT, respelt.items, respelt.count);
}

static graphferry_status note_control_results(importer *im) {
  attribute_list names = {0};
  bool named_after_nodes = true;
  for (size_t i = 0; i < im->function->control_results.count; i++) {
    const graph_control_result *result = &im->function->control_results.items[i];
    named_after_nodes &= text_equal(result->name, result->node->name);
    TRY_ALLOC(im->error,
              VECTOR_PUSH(im->scratch, &names, converter_string(&im->conv, span_of(result->name))));
  }
  if (!named_after_nodes) im->draft.notes.values[NOTE_CONTROL_OUTPUTS] = array_of(im, &names);
  return GRAPHFERRY_OK;
}

graphferry_status note_function_faults(importer *im) {
  const graph_function *function = im->function;
  MlirAttribute *values = im->draft.notes.values;
  int64_t unlisted = 0;
  for (size_t i = 0; i < function->control_results.count; i++)
    unlisted += function->control_results.items[i].unlisted;
  if (unlisted) values[NOTE_UNLISTED] = converter_int(&im->conv, unlisted);
  if (!function->broken_def) return GRAPHFERRY_OK;
  return note_of_message(&im->conv, &function->broken_def->base, &values[NOTE_BROKEN_FUNCTION]);
}

/* Replaces the arguments by copies without names, or by none if they have only names and types. */
static bool keep_only_details(arena *memory, ArgDef ***args, size_t *count) {
  ArgDef **copies = ARENA_ARRAY(memory, ArgDef *, *count);
  size_t detailed = 0;
  for (size_t i = 0; copies && i < *count; i++) {
    if (!(copies[i] = message_shallow_copy(memory, &(*args)[i]->base))) return false;
    copies[i]->name = "";
    ArgDef details = *copies[i];
    details.type = DT(INVALID);
    if (!message_is_empty(&details.base)) detailed = i + 1;
  }
  *args = copies;
  *count = detailed;
  return copies != NULL;
}

static graphferry_status draft_signature(function_builder *build) {
  importer *im = build->im;
  FunctionDef *extra = &build->extra;
  if (build->spells_signature) {
    const FunctionDef *whole = function_to_def(im->scratch, build->function);
    TRY_ALLOC(im->error, whole);
    extra->signature = whole->signature;
  }
  if (!extra->signature) return GRAPHFERRY_OK;
  OpDef *signature = extra->signature = message_shallow_copy(im->scratch, &extra->signature->base);
  TRY_ALLOC(im->error, signature);
  signature->name = "";
  signature->is_stateful = false;
  signature->control_output = build->function->stray_controls.listed.items;
  signature->n_control_output = build->function->stray_controls.listed.count;
  if (build->spells_signature) {
    extra->signature = NULL;
    im->conv.text.size = 0;
    TRY(text_encode(&signature->base, TEXT_ONE_LINE, &im->conv.text, im->error));
    return draft_set(im, SIGNATURE_ATTR,
                     converter_string(&im->conv, writer_contents(&im->conv.text)));
  }
  TRY_ALLOC(im->error,
            keep_only_details(im->scratch, &signature->input_arg, &signature->n_input_arg) &&
                keep_only_details(im->scratch, &signature->output_arg, &signature->n_output_arg));
  if (message_is_empty(&signature->base)) extra->signature = NULL;
  return GRAPHFERRY_OK;
}

static graphferry_status note_function_extra_fields(function_builder *build) {
  importer *im = build->im;
  FunctionDef *extra = &build->extra;
  FunctionDef__ArgAttrEntry *const *entries = extra->arg_attr;
  size_t count = extra->n_arg_attr;
  TRY_ALLOC(im->error,
            extra->arg_attr = ARENA_ARRAY(im->scratch, FunctionDef__ArgAttrEntry *, count));
  extra->n_arg_attr = extra->n_node_def = extra->n_attr = 0;
  function_put_stray_returns(build->function, extra);
  const OpDef *declared = count ? build->function->extra_fields->signature : NULL;
  for (size_t i = 0; i < count; i++)
    if (arg_attr_entry_is_unused(entries[i], declared ? declared->n_input_arg : 0) ||
        entries[i]->value->base.n_unknown_fields)
      extra->arg_attr[extra->n_arg_attr++] = entries[i];
  return draft_note_extra_fields(im, &extra->base);
}

/* For a function whose symbol cannot be its name: "main", or one that the library repeats. */
static graphferry_status note_true_name(importer *im) {
  const graph_function *function = im->function;
  MlirAttribute name = converter_string(&im->conv, span_of(function->name));
  im->draft.notes.values[NOTE_NAME] = name;
  if (attr_find(function->attrs, ORIGINAL_NAME_KEY)) return GRAPHFERRY_OK;
  TRY(draft_omit(im, ORIGINAL_NAME_KEY));
  return draft_set(im, TF_PREFIX ORIGINAL_NAME_KEY, name);
}

static bool has_role(const char *key) {
  size_t prefix = strlen(TF_PREFIX);
  return text_equal(key, &ENTRY_ATTR[prefix]) || text_equal(key, &GRADIENT_ATTR[prefix]) ||
         text_equal(key, &STATEFUL_ATTR[prefix]);
}

static graphferry_status draft_library_function(function_builder *build, const char *gradient) {
  importer *im = build->im;
  const graph_function *function = build->function;
  TRY(draft_set(im, "sym_visibility", converter_string(&im->conv, span_of("private"))));
  for (size_t i = 0; i < function->attrs.count; i++) {
    const AttrEntry *entry = function->attrs.entries[i];
    TRY(add_prefixed(im, has_role(entry->key) ? ESCAPE_PREFIX : TF_PREFIX, entry));
  }
  if (function->is_stateful) TRY(draft_set(im, STATEFUL_ATTR, mlirUnitAttrGet(im->conv.context)));
  if (gradient) TRY(draft_set(im, GRADIENT_ATTR, function_symbol(&im->conv, gradient)));
  TRY(draft_signature(build));
  if (im->options->lossy) return GRAPHFERRY_OK;
  if (!text_equal(im->symbols[function->id], function->name)) TRY(note_true_name(im));
  TRY(note_results(im, !build->spells_signature));
  TRY(note_control_results(im));
  TRY(note_function_faults(im));
  return note_function_extra_fields(build);
}

static bool signature_follows_from_types(const graph_function *function) {
  for (size_t i = 0; function->name && i < function->results.count; i++) {
    const graph_result *result = &function->results.items[i];
    if (!edge_gives(result->source, result_dtype(result))) return false;
  }
  return !function->polymorphic;
}

graphferry_status import_function(importer *im, const char *gradient, MlirBlock block) {
  const graph_function *function = im->function;
  function_builder build = {.im = im,
                            .function = function,
                            .extra = function->extra_fields ? *function->extra_fields
                                                            : (FunctionDef)FUNCTION_DEF__INIT,
                            .spells_signature = !signature_follows_from_types(function),
                            .block = block};
  MlirContext context = im->conv.context;
  value_list results = {0};
  TRY(add_arguments(&build));
  TRY((im->options->flat ? import_flat_body : import_executor_body)(im, block, &results));
  mlirBlockAppendOwnedOperation(block, build_op(im, &(op_parts){.name = "func.return",
                                                                .location = im->unknown,
                                                                .operands = results.items,
                                                                .operand_count = results.count}));
  TRY_ALLOC(im->error, VECTOR_RESERVE(im->scratch, &im->types, results.count));
  for (size_t i = 0; i < results.count; i++)
    im->types.items[i] = mlirValueGetType(results.items[i]);
  MlirType type =
      mlirFunctionTypeGet(context, (intptr_t)build.argument_types.count, build.argument_types.items,
                          (intptr_t)results.count, im->types.items);
  MlirAttribute of_arguments = unless_all_empty(im, &build.argument_attributes), of_results;
  TRY(result_attributes(im, &of_results));

  draft_reset(im);
  TRY(draft_set(im, "sym_name", converter_string(&im->conv, span_of(im->symbols[function->id]))));
  TRY(draft_set(im, "function_type", mlirTypeAttrGet(type)));
  if (!mlirAttributeIsNull(of_arguments)) TRY(draft_set(im, "arg_attrs", of_arguments));
  if (!mlirAttributeIsNull(of_results)) TRY(draft_set(im, "res_attrs", of_results));
  return function->name ? draft_library_function(&build, gradient) : draft_entry(im);
}
