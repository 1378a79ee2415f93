#include "importer/saved_model/saved_model.h"

#include "dialect/saved_model.h"
#include "dialect/spelling.h"
#include "dialect/tensors.h"
#include "dialect/types.h"
#include "mlir_io/properties.h"
#include "proto/text.h"

typedef struct annotator {
  converter conv;
  arena *memory;
  graphferry_error *error;
  MlirOperation main; /* The dialect's ops go before it, and then it goes. */
  bool out_of_memory;
} annotator;

static void set(MlirOperation op, const char *name, MlirAttribute value) {
  mlirOperationSetAttributeByName(op, ref_of_text(name), value);
}

static MlirAttribute text(const annotator *job, const char *value) {
  return converter_string(&job->conv, span_of(value));
}

typedef VECTOR(MlirAttribute) attributes;

static void push(annotator *job, attributes *list, MlirAttribute item) {
  job->out_of_memory |= !VECTOR_PUSH(job->memory, list, item);
}

static MlirAttribute array(const annotator *job, attributes list) {
  return mlirArrayAttrGet(job->conv.context, (intptr_t)list.count, list.items);
}

static MlirAttribute texts(annotator *job, const char *const *items, size_t count) {
  attributes list = {0};
  for (size_t i = 0; i < count; i++) push(job, &list, text(job, items[i]));
  return array(job, list);
}

static MlirAttribute path_attribute(annotator *job, const index_path *path) {
  attributes list = {0};
  for (size_t i = 0; i < path->count; i++) {
    path_step step = path->items[i];
    push(job, &list, step.key ? text(job, step.key) : converter_int(&job->conv, step.index));
  }
  return array(job, list);
}

static MlirAttribute symbol(const annotator *job, const char *name) {
  return mlirFlatSymbolRefAttrGet(job->conv.context, ref_of_text(name));
}

static MlirOperation add_op(const annotator *job, const char *name) {
  MlirOperationState state =
      mlirOperationStateGet(ref_of_text(name), mlirLocationUnknownGet(job->conv.context));
  MlirOperation op = mlirOperationCreate(&state);
  mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(job->main), job->main, op);
  return op;
}

static void set_names(annotator *job, MlirOperation op, const name_list *names, bool is_private) {
  if (names->count)
    set(op, is_private ? PRIVATE_NAMES_ATTR : EXPORTED_NAMES_ATTR,
        texts(job, names->items, names->count));
}

static graphferry_status set_message(annotator *job, MlirOperation op, const char *name,
                                     const ProtobufCMessage *message) {
  job->conv.text.size = 0;
  TRY(text_encode(message, TEXT_ONE_LINE, &job->conv.text, job->error));
  set(op, name, converter_string(&job->conv, writer_contents(&job->conv.text)));
  return writer_finish(&job->conv.text, job->error);
}

static graphferry_status add_global(annotator *job, const model_global *global) {
  MlirOperation op = add_op(job, global->value ? GLOBAL_TENSOR_OP : ASSET_OP);
  MlirAttribute unit = mlirUnitAttrGet(job->conv.context), value;
  set(op, "sym_name", text(job, global->symbol));
  set_names(job, op, &global->exported_names, global->is_private);
  if (!global->value) {
    set(op, "filename", text(job, global->asset.name));
    if (global->asset.contents.data)
      set(op, CONTENTS_ATTR, converter_string(&job->conv, global->asset.contents));
    else if (!global->asset.path)
      set(op, MISSING_ATTR, unit);
    return GRAPHFERRY_OK;
  }
  MlirType type;
  tensor_encoding encoding;
  TRY(type_to_mlir(&job->conv, global->type, &type));
  TRY(tensor_to_mlir(&job->conv, global->value, &value, &encoding));
  set(op, "type", mlirTypeAttrGet(type));
  set(op, "value", value);
  if (global->is_mutable) set(op, "is_mutable", unit);
  return GRAPHFERRY_OK;
}

/* The dictionary at `index` of `old`, which may be null, with one more member unless `name` is
 * NULL. */
static MlirAttribute with_member(annotator *job, MlirAttribute old, size_t index, const char *name,
                                 MlirAttribute value) {
  named_attribute_list members = {0};
  MlirAttribute own =
      mlirAttributeIsNull(old) ? old : mlirArrayAttrGetElement(old, (intptr_t)index);
  for (intptr_t i = 0; !mlirAttributeIsNull(own) && i < mlirDictionaryAttrGetNumElements(own); i++)
    job->out_of_memory |= !VECTOR_PUSH(job->memory, &members, mlirDictionaryAttrGetElement(own, i));
  job->out_of_memory |=
      name && !VECTOR_PUSH(job->memory, &members, converter_named(&job->conv, name, value));
  return mlirDictionaryAttrGet(job->conv.context, (intptr_t)members.count, members.items);
}

/* A name with a comma cannot be listed, and is no more than a wish anyway. */
static MlirNamedAttribute list_tensors(annotator *job, const char *key,
                                       const exported_values *values) {
  writer *names = &job->conv.text;
  names->size = 0;
  for (size_t i = 0; i < values->count; i++) {
    if (i) writer_char(names, ',');
    for (const char *at = values->items[i].tensor; *at; at++)
      writer_char(names, *at == ',' ? '.' : *at);
  }
  job->out_of_memory |= names->failure != 0;
  return converter_named(&job->conv, key, converter_string(&job->conv, writer_contents(names)));
}

static graphferry_status export_function(annotator *job, MlirOperation op,
                                         const exported_function *exported) {
  MlirAttribute old = op_attribute(op, "arg_attrs");
  attributes arguments = {0}, results = {0};
  for (size_t i = 0; i < exported->inputs.count; i++)
    push(job, &arguments,
         with_member(job, old, i, exported->is_private ? NULL : INDEX_PATH_ATTR,
                     path_attribute(job, &exported->inputs.items[i].path)));
  for (size_t i = 0; i < exported->bound.count; i++)
    push(job, &arguments,
         with_member(job, old, exported->inputs.count + i,
                     exported->is_private ? PRIVATE_BOUND_INPUT_ATTR : BOUND_INPUT_ATTR,
                     symbol(job, exported->bound.items[i]->symbol)));
  for (size_t i = 0; !exported->is_private && i < exported->outputs.count; i++)
    push(job, &results,
         with_member(job, (MlirAttribute){NULL}, i, INDEX_PATH_ATTR,
                     path_attribute(job, &exported->outputs.items[i].path)));
  if (arguments.count) set(op, "arg_attrs", array(job, arguments));
  if (results.count) set(op, "res_attrs", array(job, results));
  if (!exported->is_private)
    (void)mlirOperationRemoveAttributeByName(op, ref_of_text("sym_visibility"));
  set_names(job, op, &exported->exported_names, exported->is_private);
  if (exported->python) TRY(set_message(job, op, SAVED_OBJECT_ATTR, &exported->python->base));
  if (exported->initializer_type)
    set(op, INITIALIZER_TYPE_ATTR, text(job, exported->initializer_type));
  if (!exported->is_signature) return GRAPHFERRY_OK;

  MlirNamedAttribute entry[] = {converter_named(&job->conv, "control_outputs", text(job, "")),
                                list_tensors(job, "inputs", &exported->inputs),
                                list_tensors(job, "outputs", &exported->outputs)};
  set(op, ENTRY_ATTR, mlirDictionaryAttrGet(job->conv.context, COUNT_OF(entry), entry));
  return exported->details ? set_message(job, op, SIGNATURE_DEF_ATTR, &exported->details->base)
                           : GRAPHFERRY_OK;
}

static graphferry_status annotate(annotator *job, const model_exports *exports, MlirModule module) {
  size_t count = exports->graph->functions.count;
  MlirOperation *functions = ARENA_ARRAY(job->memory, MlirOperation, count);
  TRY_ALLOC(job->error, functions);
  job->main = functions[0] = mlirBlockGetFirstOperation(mlirModuleGetBody(module));
  for (size_t id = 1; id < count; id++)
    functions[id] = mlirOperationGetNextInBlock(functions[id - 1]);
  for (size_t i = 0; i < exports->globals.count; i++)
    TRY_AT(job->error, add_global(job, exports->globals.items[i]), "variable '%s'",
           exports->globals.items[i]->symbol);
  MlirOperation session = add_op(job, SESSION_INITIALIZER_OP);
  attributes initializers = {0};
  for (size_t i = 0; i < exports->functions.count; i++) {
    const exported_function *exported = exports->functions.items[i];
    MlirOperation op = functions[graph_find_function(exports->graph, exported->name)->id];
    TRY(export_function(job, op, exported));
    mlirOperationMoveBefore(op, job->main);
    if (exported->initializer_type) push(job, &initializers, symbol(job, exported->name));
  }
  set(session, "initializers", array(job, initializers));
  mlirOperationDestroy(job->main);
  set(mlirModuleGetOperation(module), SEMANTICS_ATTR, mlirUnitAttrGet(job->conv.context));
  if (exports->tags.items)
    set(mlirModuleGetOperation(module), TAGS_ATTR,
        texts(job, exports->tags.items, exports->tags.count));
  TRY_ALLOC(job->error, !job->out_of_memory);
  return GRAPHFERRY_OK;
}

graphferry_status import_exports(arena *memory, const import_options *options, MlirModule module,
                                 graphferry_error *error) {
  annotator job = {.conv = {.context = mlirModuleGetContext(module),
                            .memory = memory,
                            .scratch = memory,
                            .tables = options->tables,
                            .error = error},
                   .memory = memory,
                   .error = error};
  converter_open(&job.conv);
  graphferry_status status = annotate(&job, options->exports, module);
  converter_close(&job.conv);
  return status;
}
