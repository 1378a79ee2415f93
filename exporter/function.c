/* A func.func as a function: its arguments, results and attributes. */
#include <stdlib.h>

#include "dialect/attributes.h"
#include "dialect/types.h"
#include "exporter/state.h"
#include "graph/signature.h"

typedef struct function_export {
  exporter *ex;
  graph_function *function;
  MlirOperation op;
  const notes *notes;
  FunctionDef *extra;
  VECTOR(FunctionDef__ResourceIdEntry *) resource_ids;
} function_export;

static MlirAttribute function_attribute(const function_export *job, const char *name) {
  return mlirOperationGetAttributeByName(job->op, ref_of_text(name));
}

/* The attributes of argument or result `index`, from "arg_attrs" or "res_attrs"; or null. */
static MlirAttribute value_attributes(const function_export *job, const char *name, size_t index) {
  MlirAttribute all = function_attribute(job, name);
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
    else if (text_equal(name, ALIASING_ATTR) && !ex->options->as_tensorflow)
      TRY(add_entry(ex, noted, attribute, ALIASING_KEY));
    else if (text_equal(name, DEVICE_ATTR) && text.data && !ex->function->name)
      TRY(converter_copy_name(&ex->conv, text, device));
    else
      TRY(keep_unmapped_of_value(ex, kind, index, attribute));
  }
  return attrs ? take_entries(ex, attrs) : GRAPHFERRY_OK;
}

static graphferry_status read_resource_id(function_export *job, const notes *noted,
                                          graph_node *argument) {
  exporter *ex = job->ex;
  int64_t id = attr_as_int(attr_find(argument->attrs, RESOURCE_ID_KEY), -1);
  if (id < 0 || id > UINT32_MAX || note_lists(noted, NOTE_OMITTED, "resource_arg_unique_id"))
    return GRAPHFERRY_OK;
  FunctionDef__ResourceIdEntry *entry =
      message_new(ex->memory, &function_def__resource_id_entry__descriptor);
  TRY_ALLOC(ex->error, entry && VECTOR_PUSH(ex->memory, &job->resource_ids, entry));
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

/* The signature has the last word on the arguments that it declares, so the types must agree. */
static graphferry_status apply_signature(const function_export *job, MlirAttribute attributes,
                                         graph_node *argument) {
  exporter *ex = job->ex;
  const OpDef *signature = job->extra->signature;
  DataType *dtype = &argument->outputs->dtype;
  if (argument->id >= signature->n_input_arg) {
    span name = string_of_attribute(
        mlirAttributeIsNull(attributes)
            ? attributes
            : mlirDictionaryAttrGetElementByName(attributes, ref_of_text(ARGUMENT_NAME_ATTR)));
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
  TRY(tensor_type_from_mlir(&ex->conv, mlirValueGetType(value), &type));
  graph_node *argument = graph_add_argument(ex->graph, job->function, "", type);
  TRY_ALLOC(ex->error, argument);
  argument->position = job->function->position;
  TRY(bind_value(ex, value,
                 arena_copy(ex->scratch, &(graph_edge){.node = argument}, sizeof(graph_edge))));
  span name = ex->options->as_tensorflow ? (span){0} : argument_name(location);
  if (name.data) TRY(converter_copy_name(&ex->conv, name, &argument->name));
  TRY(read_value_attributes(job, noted, false, argument->id, &argument->attrs, &argument->device));
  if (job->function->name || ex->options->as_tensorflow) {
    TRY(add_derived_argument_attrs(ex, noted, argument));
    TRY(read_resource_id(job, noted, argument));
  }
  return job->function->polymorphic ? apply_signature(job, attributes, argument) : GRAPHFERRY_OK;
}

static int compare_resource_ids(const void *a, const void *b) {
  uint32_t first = (*(FunctionDef__ResourceIdEntry *const *)a)->key;
  uint32_t second = (*(FunctionDef__ResourceIdEntry *const *)b)->key;
  return (first > second) - (first < second);
}

/* The ids that attributes gave come before those that only a note has. */
static graphferry_status merge_resource_ids(function_export *job) {
  FunctionDef *extra = job->extra;
  size_t given = job->resource_ids.count;
  if (!given) return GRAPHFERRY_OK;
  for (size_t i = 0; i < extra->n_resource_arg_unique_id; i++)
    if (!bsearch((void *)&extra->resource_arg_unique_id[i], (void *)job->resource_ids.items, given,
                 sizeof(void *), compare_resource_ids))
      TRY_ALLOC(job->ex->error,
                VECTOR_PUSH(job->ex->memory, &job->resource_ids, extra->resource_arg_unique_id[i]));
  qsort((void *)job->resource_ids.items, job->resource_ids.count, sizeof(void *),
        compare_resource_ids);
  extra->resource_arg_unique_id = job->resource_ids.items;
  extra->n_resource_arg_unique_id = job->resource_ids.count;
  return GRAPHFERRY_OK;
}

static graphferry_status read_function_attributes(const function_export *job,
                                                  const char **gradient) {
  exporter *ex = job->ex;
  TRY(op_attributes(ex->scratch, ex->options->properties, job->op, &ex->attributes, ex->error));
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
    *gradient = named->name;
  }
  return take_entries(ex, &job->function->attrs);
}

static bool is_unmapped(const graph_function *function, MlirNamedAttribute attribute) {
  static const char *const taken[] = {"sym_name", "function_type", "arg_attrs", "res_attrs"};
  span name = span_of_ref(mlirIdentifierStr(attribute.name));
  for (size_t i = 0; i < COUNT_OF(taken); i++)
    if (span_is(name, taken[i])) return false;
  if (span_is(name, "sym_visibility"))
    return !span_is(string_of_attribute(attribute.attribute), "public");
  if (span_is(name, ENTRY_ATTR)) return function->name != NULL;
  return !function->name || span_find(name, '.') == name.size;
}

static graphferry_status keep_unmapped_of_function(const function_export *job) {
  exporter *ex = job->ex;
  TRY(op_attributes(ex->scratch, ex->options->properties, job->op, &ex->attributes, ex->error));
  for (size_t i = 0; i < ex->attributes.count; i++)
    if (is_unmapped(job->function, ex->attributes.items[i]))
      TRY(keep_unmapped(ex, job->function, "the function", ex->attributes.items[i]));
  for (size_t i = 0; job->function->name && i < job->function->results.count; i++)
    TRY(read_value_attributes(job, NULL, true, i, NULL, NULL));
  return GRAPHFERRY_OK;
}

typedef VECTOR(const char *) entry_names;

/* The comma-separated names under `key` of tf.entry_function. */
static graphferry_status read_entry_names(const function_export *job, const char *key,
                                          entry_names *out) {
  exporter *ex = job->ex;
  MlirAttribute entry = function_attribute(job, ENTRY_ATTR);
  *out = (entry_names){0};
  if (mlirAttributeIsNull(entry)) return GRAPHFERRY_OK;
  if (!mlirAttributeIsADictionary(entry))
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH, ENTRY_ATTR " must be a dictionary");
  span rest = string_of_attribute(mlirDictionaryAttrGetElementByName(entry, ref_of_text(key)));
  while (rest.size) {
    span name = {rest.data, span_find(rest, ',')};
    const char *copy;
    rest = span_after(rest, name.size + (name.size < rest.size));
    if (!name.size) continue;
    TRY(converter_copy_name(&ex->conv, name, &copy));
    TRY_ALLOC(ex->error, VECTOR_PUSH(ex->scratch, out, copy));
  }
  return GRAPHFERRY_OK;
}

/* The same, where there must be `expected` of them, or none. */
static graphferry_status read_value_names(const function_export *job, const char *key,
                                          size_t expected, entry_names *out) {
  TRY(read_entry_names(job, key, out));
  if (!out->count || out->count == expected) return GRAPHFERRY_OK;
  return error_set(job->ex->error, GRAPHFERRY_INVALID_GRAPH,
                   ENTRY_ATTR " names %zu %s, but the function has %zu", out->count, key, expected);
}

/* Where the results wait for every effect, a NoOp of the name can stand for just those before it.
 * So init_tables does not run the model, which would need its inputs. */
static graphferry_status prefer_named_no_ops(const function_export *job) {
  graph_function *main = job->function;
  string_map nodes;
  TRY_ALLOC(job->ex->error, function_index_names(job->ex->scratch, main, &nodes));
  for (size_t i = 0; i < main->control_results.count; i++) {
    graph_control_result *result = &main->control_results.items[i];
    graph_node *named = string_map_get(&nodes, span_of(result->name));
    if (named && text_equal(named->op, "NoOp") && !exported(named)->anonymous) result->node = named;
  }
  return GRAPHFERRY_OK;
}

/* Passes add and merge control fetches freely, and names that no longer fit are no loss. But a
 * sequence ends in one node for all its effects, and running any of the names must run those. */
static graphferry_status name_control_results(const function_export *job) {
  graph_function *main = job->function;
  entry_names names;
  TRY(read_entry_names(job, "control_outputs", &names));
  graph_node *only = main->control_results.count == 1 ? main->control_results.items->node : NULL;
  bool ends_sequence = only && only->kind != NODE_ARGUMENT && exported(only)->step;
  while (ends_sequence && main->control_results.count < names.count)
    TRY_ALLOC(job->ex->error, VECTOR_PUSH(job->ex->memory, &main->control_results,
                                          (graph_control_result){.node = only}));
  for (size_t i = 0; names.count == main->control_results.count && i < names.count; i++)
    main->control_results.items[i].name = names.items[i];
  return ends_sequence && names.count && main->results.count ? prefer_named_no_ops(job)
                                                             : GRAPHFERRY_OK;
}

static graphferry_status read_entry(const function_export *job) {
  graph_function *main = job->function;
  entry_names inputs, outputs;
  TRY(read_value_names(job, "inputs", main->arguments.count, &inputs));
  TRY(read_value_names(job, "outputs", main->results.count, &outputs));
  TRY(name_control_results(job));
  for (size_t i = 0; i < inputs.count; i++) main->arguments.items[i]->name = inputs.items[i];
  for (size_t i = 0; i < main->results.count; i++) {
    graph_result *result = &main->results.items[i];
    if (i < outputs.count) result->name = outputs.items[i];
    TRY(read_value_attributes(job, &(notes){0}, true, i, &result->attrs, &result->device));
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
  span text = string_of_attribute(function_attribute(job, SIGNATURE_ATTR));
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

/* The note counts while the function is as empty as import left it. */
static graphferry_status read_broken_function(const function_export *job) {
  if (function_size(job->function) || !job->function->name) return GRAPHFERRY_OK;
  const ProtobufCMessage *def;
  TRY(message_of_note(&job->ex->conv, job->notes->values[NOTE_BROKEN_FUNCTION],
                      &function_def__descriptor, &def));
  job->function->broken_def = (const FunctionDef *)def;
  return GRAPHFERRY_OK;
}

graphferry_status export_function(exporter *ex, MlirOperation op, const char **gradient) {
  function_export job = {.ex = ex, .function = ex->function, .op = op};
  MlirBlock block = mlirRegionGetFirstBlock(mlirOperationGetRegion(op, 0));
  if (mlirBlockIsNull(block) || !mlirBlockIsNull(mlirBlockGetNextInRegion(block)))
    return error_set(ex->error, GRAPHFERRY_UNSUPPORTED,
                     "it has %s, but functions must be of a single %s",
                     mlirBlockIsNull(block) ? "no body" : "several blocks",
                     ex->options->as_tensorflow ? "Graph with single op Islands" : "block");
  ex->edges = (pointer_map){0};
  TRY(location_notes(ex, mlirOperationGetLocation(op), &job.notes));
  TRY(read_signature(&job));
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); i++) {
    graphferry_status status = export_argument(&job, mlirBlockGetArgument(block, i));
    if (status != GRAPHFERRY_OK) return error_prefix(ex->error, status, "argument %td", i);
  }
  TRY(merge_resource_ids(&job));
  TRY(export_body(ex, block));
  if (job.function->polymorphic) TRY(take_results_from_signature(&job));
  if (job.function->name || ex->options->as_tensorflow)
    TRY(read_function_attributes(&job, gradient));
  if (!job.function->name || ex->options->as_tensorflow) TRY(read_entry(&job));
  if (!ex->options->as_tensorflow) {
    TRY(keep_unmapped_of_function(&job));
    TRY(read_broken_function(&job));
    return name_function(ex, job.notes);
  }
  const char *symbol;
  TRY(converter_copy_name(&ex->conv, string_of_attribute(function_attribute(&job, "sym_name")),
                          &symbol));
  return name_function_as_tensorflow(ex, symbol);
}
