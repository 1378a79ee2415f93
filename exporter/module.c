/* The whole module as a graph: its versions, its functions and their gradients. */
#include "dialect/verify.h"
#include "exporter/body.h"
#include "exporter/choose_functions.h"
#include "exporter/function.h"
#include "exporter/tfg/tfg.h"

typedef struct module_export {
  exporter *ex;
  MlirOperation op;
  const notes *notes;
  GraphDef *extra;
  op_list functions;      /* By function id. */
  const char **gradients; /* Likewise. */
} module_export;

static graphferry_status read_version_number(exporter *ex, MlirAttribute attribute, const char *key,
                                             int32_t *out) {
  int64_t value = 0;
  if (!mlirAttributeIsNull(attribute) &&
      (!integer_of_attribute(attribute, &value) || value < INT32_MIN || value > INT32_MAX))
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH,
                     VERSIONS_ATTR ": %s must hold 32-bit integers", key);
  *out = (int32_t)value;
  return GRAPHFERRY_OK;
}

static graphferry_status read_version_numbers(exporter *ex, MlirAttribute stamp, VersionDef *out) {
  bool is_dictionary = mlirAttributeIsADictionary(stamp);
  MlirAttribute bad = dictionary_member(stamp, "bad_consumers");
  if (!is_dictionary || (!mlirAttributeIsNull(bad) && !mlirAttributeIsAArray(bad)))
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH,
                     VERSIONS_ATTR
                     " must be like {bad_consumers = [], min_consumer = 0, producer = %d}",
                     GRAPH_VERSION);
  ex->was_graph_def = !mlirAttributeIsNull(bad);
  TRY(read_version_number(ex, dictionary_member(stamp, "producer"), "producer", &out->producer));
  TRY(read_version_number(ex, dictionary_member(stamp, "min_consumer"), "min_consumer",
                          &out->min_consumer));
  out->n_bad_consumers = mlirAttributeIsNull(bad) ? 0 : (size_t)mlirArrayAttrGetNumElements(bad);
  TRY_ALLOC(ex->error, out->bad_consumers = ARENA_ARRAY(ex->memory, int32_t, out->n_bad_consumers));
  for (size_t i = 0; i < out->n_bad_consumers; i++)
    TRY(read_version_number(ex, mlirArrayAttrGetElement(bad, (intptr_t)i), "bad_consumers",
                            &out->bad_consumers[i]));
  return GRAPHFERRY_OK;
}

static graphferry_status read_versions(const module_export *job) {
  exporter *ex = job->ex;
  VersionDef *versions = job->extra->versions;
  if (!versions) TRY_ALLOC(ex->error, versions = message_new(ex->memory, &version_def__descriptor));
  MlirAttribute stamp = op_attribute(job->op, VERSIONS_ATTR);

  MlirOperation graph = ex->conv.is_tfg ? job->functions.items[0] : (MlirOperation){NULL};
  if (graph.ptr)
    TRY(read_tfg_version(ex, graph, versions));
  else if (mlirAttributeIsNull(stamp))
    versions->producer = GRAPH_VERSION;
  else
    TRY(read_version_numbers(ex, stamp, versions));
  bool is_absent =
      message_is_empty(&versions->base) && note_lists(job->notes, NOTE_OMITTED, "versions");
  ex->graph->versions = is_absent ? NULL : versions;
  return GRAPHFERRY_OK;
}

static graphferry_status read_module_notes(module_export *job) {
  exporter *ex = job->ex;
  int64_t format = 0;
  TRY(location_notes(ex, mlirOperationGetLocation(job->op), &job->notes));
  ex->has_notes = integer_of_attribute(job->notes->values[NOTE_FORMAT], &format);
  if (format > NOTES_FORMAT)
    return error_set(
        ex->error, GRAPHFERRY_UNSUPPORTED,
        "its notes are of format %lld, and this graphferry reads up to %d; upgrade, or "
        "strip them with mlir-opt --strip-debuginfo",
        (long long)format, NOTES_FORMAT);
  const ProtobufCMessage *extra;
  TRY(message_of_note(&ex->conv, job->notes->values[NOTE_EXTRA_FIELDS], &graph_def__descriptor,
                      &extra));
  job->extra = message_start_from(ex->memory, extra, &graph_def__descriptor);
  TRY_ALLOC(ex->error, ex->graph->extra_fields = job->extra);
  return GRAPHFERRY_OK;
}

static graphferry_status keep_unmapped_of_module(const module_export *job) {
  for (intptr_t i = 0; i < mlirOperationGetNumAttributes(job->op); i++) {
    MlirNamedAttribute attribute = mlirOperationGetAttribute(job->op, i);
    if (!span_is(identifier_text(attribute.name), VERSIONS_ATTR))
      TRY(keep_unmapped(job->ex, graph_main(job->ex->graph), "the module", attribute));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status function_name(exporter *ex, MlirOperation op, span symbol, span *out) {
  const notes *noted;
  TRY(location_notes(ex, mlirOperationGetLocation(op), &noted));
  *out = ex->options->original_function_names ? op_string_attribute(op, TF_PREFIX ORIGINAL_NAME_KEY)
                                              : string_of_attribute(noted->values[NOTE_NAME]);
  /* Import numbered the name to make the symbol, so any other symbol is an edit. */
  bool is_stale = !ex->options->original_function_names &&
                  !(out->size < symbol.size && symbol.data[out->size] == '_' &&
                    span_equal(*out, (span){symbol.data, out->size}));
  if (!out->size || is_stale) *out = symbol;
  return GRAPHFERRY_OK;
}

static graphferry_status add_library_function(module_export *job, MlirOperation op, span symbol) {
  exporter *ex = job->ex;
  graph_function *function;
  const char *name;
  span wanted;
  TRY(function_name(ex, op, symbol, &wanted));
  TRY(converter_copy_name(&ex->conv, wanted, &name));
  TRY_ALLOC(ex->error, (function = graph_add_function(ex->graph, name)) &&
                           VECTOR_PUSH(ex->scratch, &job->functions, op));
  if (!span_equal(wanted, symbol))
    TRY_ALLOC(ex->error, string_map_put(ex->scratch, &ex->conv.renames, symbol, name));
  function->position = position_of_op(ex, op);
  return GRAPHFERRY_OK;
}

/* Gives a failure the position of `op`. */
static graphferry_status located(const exporter *ex, MlirOperation op, graphferry_status status) {
  if (status != GRAPHFERRY_OK) error_locate(ex->error, position_of_op(ex, op));
  return status;
}

static graphferry_status declare_tfg_function(module_export *job, MlirOperation op) {
  exporter *ex = job->ex;
  tfg_kind kind = tfg_kind_of(op);
  if (kind == TFG_GRAPH && !job->functions.items[0].ptr) {
    job->functions.items[0] = op;
    return GRAPHFERRY_OK;
  }
  if (kind != TFG_FUNCTION)
    return error_set(
        ex->error, GRAPHFERRY_UNSUPPORTED,
        "'%.*s' cannot be exported: a TFG module may hold only one tfg.graph, and tfg.func ops",
        SPAN_FORMAT(op_name_of(op)));
  TRY(load_op_attributes(ex, op));
  span symbol = string_of_attribute(find_attribute(ex, "sym_name"));
  if (!symbol.data)
    return error_set(ex->error, GRAPHFERRY_INVALID_GRAPH, "a tfg.func needs a string sym_name");
  return add_library_function(job, op, symbol);
}

static graphferry_status declare_tfg_functions(module_export *job) {
  exporter *ex = job->ex;

  TRY_ALLOC(ex->error, VECTOR_PUSH(ex->scratch, &job->functions, (MlirOperation){NULL}));
  FOR_EACH_OP (op, op_only_block(job->op)) TRY(located(ex, op, declare_tfg_function(job, op)));
  return GRAPHFERRY_OK;
}

static graphferry_status declare_functions(module_export *job) {
  exporter *ex = job->ex;
  op_list all = {0}, chosen = {0};
  FOR_EACH_OP (op, op_only_block(job->op)) {
    if (op_kind_of(op) != OP_FUNCTION) return refuse_op(ex, op, "a module may hold only functions");
    TRY_ALLOC(ex->error, VECTOR_PUSH(ex->scratch, &all, op));
  }
  TRY(choose_functions(ex, all, &chosen));
  TRY_ALLOC(ex->error, VECTOR_PUSH(ex->scratch, &job->functions, chosen.items[0]));
  graph_main(ex->graph)->position = position_of_op(ex, chosen.items[0]);
  for (size_t i = 1; i < chosen.count; i++) {
    MlirOperation op = chosen.items[i];
    TRY(located(ex, op, add_library_function(job, op, op_string_attribute(op, "sym_name"))));
  }
  return GRAPHFERRY_OK;
}

/* First the noted entries, in order, unless tf.gradient now says otherwise; then the others. */
static graphferry_status collect_gradients(const module_export *job) {
  exporter *ex = job->ex;
  graphferry_graph *graph = ex->graph;
  const FunctionDefLibrary *noted = job->extra->library;
  bool *listed = ARENA_ARRAY(ex->scratch, bool, graph->functions.count);
  TRY_ALLOC(ex->error, listed);
  for (size_t i = 0; noted && i < noted->n_gradient; i++) {
    GradientDef *entry = noted->gradient[i];
    const graph_function *function = graph_find_function(graph, entry->function_name);
    if (function && function->id < job->functions.count && *entry->gradient_func &&
        !listed[function->id]) {
      const char *current = job->gradients[function->id];
      if (!current || !text_equal(current, entry->gradient_func)) continue;
      listed[function->id] = true;
    }
    TRY_ALLOC(ex->error, VECTOR_PUSH(ex->memory, &graph->gradients, entry));
  }
  for (size_t id = 1; id < job->functions.count; id++) { /* Not those made from regions. */
    if (!job->gradients[id] || listed[id]) continue;
    GradientDef *entry = message_new(ex->memory, &gradient_def__descriptor);
    TRY_ALLOC(ex->error, entry && VECTOR_PUSH(ex->memory, &graph->gradients, entry));
    entry->function_name = (char *)graph->functions.items[id]->name;
    entry->gradient_func = (char *)job->gradients[id];
  }
  return GRAPHFERRY_OK;
}

static graphferry_status export_all(exporter *ex, MlirModule module) {
  module_export job = {.ex = ex, .op = mlirModuleGetOperation(module)};
  TRY(module_verify(module, ex->options->tables, ex->error));
  TRY(located(ex, job.op, read_module_notes(&job)));

  TRY(keep_unmapped_of_module(&job));
  TRY(ex->conv.is_tfg ? declare_tfg_functions(&job) : declare_functions(&job));
  TRY(located(ex, job.op, read_versions(&job)));
  TRY_ALLOC(ex->error, job.gradients = ARENA_ARRAY(ex->scratch, const char *, job.functions.count));
  if (ex->conv.is_tfg) {
    if (ex->options->entry) job.functions.items[0].ptr = NULL;
    TRY(export_tfg_functions(ex, job.notes, job.functions.items, job.gradients));
    TRY(collect_gradients(&job));
    return ex->options->entry ? copy_entry_to_main(ex) : GRAPHFERRY_OK;
  }
  for (size_t id = 0; id < job.functions.count; id++) {
    graph_function *function = ex->function = ex->graph->functions.items[id];
    TRY_IN(ex->error, export_function(ex, job.functions.items[id], &job.gradients[id]), function,
           NULL);
  }
  TRY(collect_gradients(&job));
  TRY(check_exported_graph(ex, job.notes));
  return replace_ignored_inputs(ex);
}

graphferry_status export_module(MlirModule module, const export_options *options,
                                graphferry_graph *graph, graphferry_error *error) {
  SCOPED_ARENA scratch = arena_create();
  TRY_ALLOC(error, scratch);
  exporter ex = {
      .graph = graph,
      .options = options,
      .error = error,
      .memory = graph->memory,
      .scratch = scratch,
      .conv = {.context = mlirModuleGetContext(module),
               .memory = graph->memory,
               .scratch = scratch,
               .tables = options->tables,
               .is_tfg = module_is_tfg(module),
               .error = error,
               .choose_encoding = options->hooks ? options->hooks->choose_encoding : NULL},
      .derive.memory = graph->memory};
  converter_open(&ex.conv);
  graphferry_status status = export_all(&ex, module);
  converter_close(&ex.conv);
  return status;
}
