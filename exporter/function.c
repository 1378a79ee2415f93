/* A func.func as a function: its arguments, results and attributes. */
#include "exporter/function.h"

#include <stdlib.h>

#include "dialect/types.h"
#include "graph/signature.h"

typedef VECTOR(FunctionDef__ResourceIdEntry *) resource_ids;

/* The attributes of argument or result `index`, from "arg_attrs" or "res_attrs"; or null. */
static MlirAttribute value_attributes(const function_export *job, const char *name, size_t index) {
  MlirAttribute all = op_attribute(job->op, name);
  return mlirAttributeIsNull(all) ? all : mlirArrayAttrGetElement(all, (intptr_t)index);
}

/* `attrs` is NULL for a value that has none in a GraphDef. */
static graphferry_status read_value_attributes(const function_export *job, const notes *noted,
                                               bool is_result, size_t index, attr_map *attrs,
                                               const char **device) {
  exporter *ex = job->ex;
  MlirAttribute dictionary = value_attributes(job, is_result ? "res_attrs" : "arg_attrs", index);
  const char *kind = is_result ? "result" : "argument";
  intptr_t count =
      mlirAttributeIsNull(dictionary) ? 0 : mlirDictionaryAttrGetNumElements(dictionary);
  for (intptr_t i = 0; i < count; i++) {
    MlirNamedAttribute attribute = mlirDictionaryAttrGetElement(dictionary, i);
    const char *name;
    TRY(copy_identifier(ex, attribute.name, &name));
    span text = string_of_attribute(attribute.attribute);
    if (!attrs)
      TRY(keep_unmapped_of_value(ex, kind, index, attribute));
    else if (span_starts_with(span_of(name), TF_PREFIX "_"))
      TRY(add_entry(ex, noted, attribute, name + strlen(TF_PREFIX)));
    else if (span_starts_with(span_of(name), ESCAPE_PREFIX))
      TRY(add_entry(ex, noted, attribute, name + strlen(ESCAPE_PREFIX)));
    else if (text_equal(name, ALIASING_ATTR))
      TRY(add_entry(ex, noted, attribute, ALIASING_KEY));
    else if (text_equal(name, DEVICE_ATTR) && text.data && !ex->function->name)
      TRY(converter_copy_name(&ex->conv, text, device));
    else
      TRY(keep_unmapped_of_value(ex, kind, index, attribute));
  }
  return attrs ? take_entries(ex, attrs) : GRAPHFERRY_OK;
}

static graphferry_status read_resource_id(exporter *ex, const notes *noted, graph_node *argument,
                                          resource_ids *ids) {
  int64_t id = attr_as_int(attr_find(argument->attrs, RESOURCE_ID_KEY), -1);
  if (id < 0 || id > UINT32_MAX || note_lists(noted, NOTE_OMITTED, "resource_arg_unique_id"))
    return GRAPHFERRY_OK;
  FunctionDef__ResourceIdEntry *entry =
      message_new(ex->memory, &function_def__resource_id_entry__descriptor);
  TRY_ALLOC(ex->error, entry && VECTOR_PUSH(ex->memory, ids, entry));
  entry->key = (uint32_t)argument->id;
  entry->value = (uint32_t)id;
  if (note_lists(noted, NOTE_OMITTED, RESOURCE_ID_KEY))
    TRY_ALLOC(ex->error, attr_remove(ex->memory, &argument->attrs, RESOURCE_ID_KEY));
  return GRAPHFERRY_OK;
}

static graphferry_status add_derived_argument_attrs(exporter *ex, const notes *noted,
                                                    graph_node *argument) {
  TRY_ALLOC(ex->error, derive_argument_attrs(&ex->derive, argument->outputs[0]));
  for (size_t i = 0; i < ex->derive.attrs.count; i++) {
    derived_attr derived = ex->derive.attrs.items[i];
    if (!attr_find(argument->attrs, derived.name) && !note_lists(noted, NOTE_OMITTED, derived.name))
      TRY_ALLOC(ex->error, attr_set(ex->memory, &argument->attrs, derived.name, derived.value));
  }
  return GRAPHFERRY_OK;
}

/* Export writes the signature as it is spelt, so the argument's type must agree with it. */
static graphferry_status apply_signature(const function_export *job, MlirAttribute attributes,
                                         graph_node *argument) {
  exporter *ex = job->ex;
  const OpDef *signature = job->extra->signature;
  DataType *dtype = &argument->outputs->dtype;
  if (argument->id >= signature->n_input_arg) {
    span name = string_of_attribute(dictionary_member(attributes, ARGUMENT_NAME_ATTR));
    if (*dtype == DT(VARIANT)) *dtype = DT(INVALID);
    if (name.data) return converter_copy_name(&ex->conv, name, &argument->name);
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH,
                     "it is not in " SIGNATURE_ATTR ", so it needs " ARGUMENT_NAME_ATTR);
  }
  const ArgDef *declared = signature->input_arg[argument->id];
  DataType fixed = signature_fixed_dtype(declared);
  if (*dtype != (fixed == DT(INVALID) ? DT(VARIANT) : fixed))
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH, "its type contradicts " SIGNATURE_ATTR);
  *dtype = fixed;
  argument->name = declared->name;
  return GRAPHFERRY_OK;
}

/* An argument that has no name yet is named "". */
static graphferry_status export_argument(function_export *job, MlirValue value) {
  exporter *ex = job->ex;
  MlirLocation location = mlirValueGetLocation(value);
  MlirAttribute attributes = value_attributes(job, "arg_attrs", job->function->arguments.count);
  const notes *noted;
  value_type type;
  TRY(location_notes(ex, location, &noted));
  if (!mlirTypeIsATensor(mlirValueGetType(value)))
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH,
                     "FuncOps arguments must have tensor types. Found %s",
                     type_label_of(mlirValueGetType(value)).text);
  TRY(tensor_type_from_mlir(&ex->conv, mlirValueGetType(value), &type));
  graph_node *argument = graph_add_argument(ex->graph, job->function, "", type);
  TRY_ALLOC(ex->error, argument);
  argument->position = job->function->position;
  TRY(bind_value(ex, value,
                 arena_copy(ex->scratch, &(graph_edge){.node = argument}, sizeof(graph_edge))));
  span name = ex->options->ignore_notes ? (span){0} : argument_name(location);
  if (name.data) TRY(converter_copy_name(&ex->conv, name, &argument->name));
  TRY(read_value_attributes(job, noted, false, argument->id, &argument->attrs, &argument->device));
  return job->function->polymorphic ? apply_signature(job, attributes, argument) : GRAPHFERRY_OK;
}

static int compare_resource_ids(const void *a, const void *b) {
  uint32_t first = (*(FunctionDef__ResourceIdEntry *const *)a)->key;
  uint32_t second = (*(FunctionDef__ResourceIdEntry *const *)b)->key;
  return (first > second) - (first < second);
}

/* The ids that attributes gave come before those that only a note has. */
static bool merge_resource_ids(arena *memory, resource_ids ids, FunctionDef *extra) {
  size_t given = ids.count;
  if (!given) return true;
  for (size_t i = 0; i < extra->n_resource_arg_unique_id; i++)
    if (!bsearch((void *)&extra->resource_arg_unique_id[i], (void *)ids.items, given,
                 sizeof(void *), compare_resource_ids) &&
        !VECTOR_PUSH(memory, &ids, extra->resource_arg_unique_id[i]))
      return false;
  VECTOR_SORT(&ids, compare_resource_ids);
  extra->resource_arg_unique_id = ids.items;
  extra->n_resource_arg_unique_id = ids.count;
  return true;
}

static graphferry_status complete_argument_attrs(const function_export *job) {
  exporter *ex = job->ex;
  MlirBlock block = op_only_block(job->op);
  resource_ids ids = {0};
  for (size_t i = 0; i < job->function->arguments.count; i++) {
    const notes *noted;
    TRY(location_notes(ex, mlirValueGetLocation(mlirBlockGetArgument(block, (intptr_t)i)), &noted));
    TRY(add_derived_argument_attrs(ex, noted, job->function->arguments.items[i]));
    TRY(read_resource_id(ex, noted, job->function->arguments.items[i], &ids));
  }
  TRY_ALLOC(ex->error, merge_resource_ids(ex->memory, ids, job->extra));
  return GRAPHFERRY_OK;
}

graphferry_status read_library_attributes(function_export *job) {
  exporter *ex = job->ex;
  TRY(complete_argument_attrs(job));
  for (size_t i = 0; i < ex->attributes.count; i++) {
    MlirNamedAttribute attribute = ex->attributes.items[i];
    const char *key;
    TRY(copy_identifier(ex, attribute.name, &key));
    span name = span_of(key);
    job->function->is_stateful |= span_is(name, STATEFUL_ATTR);
    if (!strchr(key, '.') || span_is(name, STATEFUL_ATTR) || span_is(name, ENTRY_ATTR) ||
        span_is(name, SIGNATURE_ATTR) ||
        (span_is(name, TF_PREFIX ORIGINAL_NAME_KEY) && notes_have(job->notes, NOTE_NAME) &&
         note_lists(job->notes, NOTE_OMITTED, ORIGINAL_NAME_KEY)))
      continue;
    if (span_starts_with(name, ESCAPE_PREFIX))
      key += strlen(ESCAPE_PREFIX);
    else if (span_starts_with(name, TF_PREFIX))
      key += strlen(TF_PREFIX);
    TRY(add_entry(ex, job->notes, attribute, key));
    if (!span_is(name, GRADIENT_ATTR)) continue;
    const NameAttrList *named = attr_as_func(ex->entries.items[--ex->entries.count]->value);
    if (!named)
      return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH, GRADIENT_ATTR " must be a symbol");
    job->gradient = named->name;
  }
  return take_entries(ex, &job->function->attrs);
}

static bool is_unmapped(const graph_function *function, MlirNamedAttribute attribute) {
  static const char *const taken[] = {"sym_name", "function_type", "arg_attrs", "res_attrs"};
  span name = identifier_text(attribute.name);
  for (size_t i = 0; i < COUNT_OF(taken); i++)
    if (span_is(name, taken[i])) return false;
  if (span_is(name, "sym_visibility"))
    return !span_is(string_of_attribute(attribute.attribute), "public");
  if (span_is(name, ENTRY_ATTR)) return function->name != NULL;
  return !function->name || span_find(name, '.') == name.size;
}

static graphferry_status keep_unmapped_of_function(const function_export *job) {
  exporter *ex = job->ex;
  for (size_t i = 0; i < ex->attributes.count; i++)
    if (is_unmapped(job->function, ex->attributes.items[i]))
      TRY(keep_unmapped(ex, job->function, "the function", ex->attributes.items[i]));
  return GRAPHFERRY_OK;
}

/* Only the results of the main function, which become nodes, have attributes in a GraphDef. */
static graphferry_status read_result_attributes(const function_export *job) {
  for (size_t i = 0; i < job->function->results.count; i++) {
    graph_result *result = &job->function->results.items[i];
    TRY(read_value_attributes(job, &(notes){0}, true, i,
                              job->function->name ? NULL : &result->attrs, &result->device));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status read_signature(function_export *job) {
  exporter *ex = job->ex;
  const ProtobufCMessage *noted;
  TRY(message_of_note(&ex->conv, job->notes->values[NOTE_EXTRA_FIELDS], &function_def__descriptor,
                      &noted));
  job->extra = message_start_from(ex->memory, noted, &function_def__descriptor);
  TRY_ALLOC(ex->error, job->function->extra_fields = job->extra);
  span text = op_string_attribute(job->op, SIGNATURE_ATTR);
  if (!text.data || !job->function->name) return GRAPHFERRY_OK;
  ProtobufCMessage *message;
  TRY(decode_inner_text(&ex->conv, &op_def__descriptor, text, &message));
  job->extra->signature = (OpDef *)message;
  job->function->polymorphic = true;
  return GRAPHFERRY_OK;
}

static graphferry_status take_results_from_signature(const function_export *job) {
  graph_function *function = job->function;
  const OpDef *signature = job->extra->signature;
  if (function->arguments.count < signature->n_input_arg ||
      function->results.count != signature->n_output_arg)
    return error_set(job->ex->error, GRAPHFERRY_INVALID_GRAPH,
                     "its arguments and results are not those of its " SIGNATURE_ATTR);
  for (size_t i = 0; i < function->results.count; i++) {
    function->results.items[i].name = signature->output_arg[i]->name;
    function->results.items[i].dtype = signature_fixed_dtype(signature->output_arg[i]);
  }
  return GRAPHFERRY_OK;
}

/* The note applies only while the function is empty, as import made it. */
static graphferry_status read_broken_function(const function_export *job) {
  if (function_size(job->function) || !job->function->name) return GRAPHFERRY_OK;
  const ProtobufCMessage *def;
  TRY(message_of_note(&job->ex->conv, job->notes->values[NOTE_BROKEN_FUNCTION],
                      &function_def__descriptor, &def));
  job->function->broken_def = (const FunctionDef *)def;
  return GRAPHFERRY_OK;
}

static graphferry_status finish_function(function_export *job) {
  TRY(job->function->name ? read_library_attributes(job) : read_entry_function(job));
  TRY(keep_unmapped_of_function(job));
  TRY(read_broken_function(job));
  return name_function(job->ex, job->notes);
}

graphferry_status export_function(exporter *ex, MlirOperation op, const char **gradient) {
  function_export job = {.ex = ex, .function = ex->function, .op = op};
  MlirBlock block = mlirRegionGetFirstBlock(mlirOperationGetRegion(op, 0));
  if (mlirBlockIsNull(block) || !mlirBlockIsNull(mlirBlockGetNextInRegion(block)))
    return error_set(ex->error, GRAPHFERRY_UNSUPPORTED,
                     "it has %s, and functions must be of a single Graph with single op Islands: "
                     "only single block functions are supported",
                     mlirBlockIsNull(block) ? "no body" : "several blocks");
  ex->edges = (pointer_map){0};
  TRY(location_notes(ex, mlirOperationGetLocation(op), &job.notes));
  TRY(read_signature(&job));
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); i++)
    TRY_AT(ex->error, export_argument(&job, mlirBlockGetArgument(block, i)), "argument %td", i);
  TRY(export_body(ex, block));
  if (job.function->polymorphic) TRY(take_results_from_signature(&job));
  TRY(read_result_attributes(&job));
  TRY(load_op_attributes(ex, op));
  TRY(ex->options->hooks ? ex->options->hooks->finish_function(&job) : finish_function(&job));
  *gradient = job.gradient;
  return GRAPHFERRY_OK;
}
