/* The dialect's ops and attributes are read and removed. What is left exports as a library. */
#include "exporter/saved_model/saved_model.h"

#include <unistd.h>

#include "dialect/saved_model.h"
#include "dialect/spelling.h"
#include "dialect/tensors.h"
#include "dialect/types.h"
#include "dialect/verify.h"
#include "graph/names.h"
#include "models/exports/exports.h"

typedef struct reader {
  converter conv;
  arena *memory; /* The graph's. */
  graphferry_error *error;
  const graphferry_listener *listener;
  const char *folder;
  const char *entry; /* The symbol of the only function to export, or NULL for all. */
  model_exports exports;
  name_pool symbols, exported_names;
  string_map globals;      /* By symbol. */
  pointer_map constants;   /* The value of each immutable global tensor, by its model_global. */
  string_map initializers; /* Their place in the order, by symbol. */
  exported_functions ordered_initializers;
  VECTOR(MlirOperation) finished; /* The dialect's ops, once they are read. */
} reader;

#define refuse(read, ...) error_set((read)->error, GRAPHFERRY_INVALID_GRAPH, __VA_ARGS__)

static MlirAttribute take(MlirOperation op, const char *name) {
  MlirAttribute value = op_attribute(op, name);
  (void)mlirOperationRemoveAttributeByName(op, ref_of_text(name));
  return value;
}

static bool is(bool (*kind)(MlirAttribute), MlirAttribute attribute) {
  return !mlirAttributeIsNull(attribute) && kind(attribute);
}

static size_t length_of(MlirAttribute array) {
  return is(mlirAttributeIsAArray, array) ? (size_t)mlirArrayAttrGetNumElements(array) : 0;
}

static MlirAttribute item(MlirAttribute array, size_t index) {
  return index < length_of(array) ? mlirArrayAttrGetElement(array, (intptr_t)index)
                                  : (MlirAttribute){NULL};
}

static span symbol_of(MlirAttribute attribute) {
  if (!is(mlirAttributeIsAFlatSymbolRef, attribute)) return span_of("");
  return span_of_ref(mlirFlatSymbolRefAttrGetValue(attribute));
}

bool module_is_saved_model(MlirModule module, bool wants_graph, bool has_entry) {
  if (mlirAttributeIsNull(op_attribute(mlirModuleGetOperation(module), SEMANTICS_ATTR)))
    return false;
  bool has_main = false;
  for (MlirOperation op = mlirBlockGetFirstOperation(mlirModuleGetBody(module));
       !mlirOperationIsNull(op); op = mlirOperationGetNextInBlock(op)) {
    if (!span_is(op_name_of(op), "func.func")) return true;
    has_main |= span_is(op_string_attribute(op, "sym_name"), "main");
  }
  return !has_entry && (!wants_graph || !has_main);
}

static graphferry_status read_text(reader *read, MlirAttribute value, const char *what,
                                   const char **out) {
  span text = string_of_attribute(value);
  return text.data ? converter_copy_name(&read->conv, text, out)
                   : refuse(read, "%s must be a string", what);
}

/* `list` may be null. */
static graphferry_status read_texts(reader *read, MlirAttribute list, const char *what,
                                    name_list *out) {
  if (!mlirAttributeIsNull(list) && !mlirAttributeIsAArray(list))
    return refuse(read, "%s must be an array", what);
  TRY_ALLOC(read->error, VECTOR_RESERVE(read->memory, out, length_of(list) + 1));
  for (; out->count < length_of(list); out->count++)
    TRY(read_text(read, item(list, out->count), what, &out->items[out->count]));
  return GRAPHFERRY_OK;
}

/* What a pass has exported is no longer private. */
static graphferry_status read_exported_names(reader *read, MlirOperation op, name_list *out,
                                             bool *is_private) {
  MlirAttribute names = take(op, EXPORTED_NAMES_ATTR), own = take(op, PRIVATE_NAMES_ATTR);
  *is_private = mlirAttributeIsNull(names) && !mlirAttributeIsNull(own);
  if (*is_private) return read_texts(read, own, PRIVATE_NAMES_ATTR, out);
  TRY(read_texts(read, names, EXPORTED_NAMES_ATTR, out));
  for (size_t i = 0; i < out->count; i++) {
    if (name_pool_has(&read->exported_names, out->items[i]))
      return refuse(read, "the name '%s' is exported twice", out->items[i]);
    TRY_ALLOC(read->error, name_pool_reserve(&read->exported_names, out->items[i]));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status read_tensor(reader *read, MlirOperation op, model_global *out) {
  MlirAttribute value = op_attribute(op, "value"), type = op_attribute(op, "type");
  if (!is(mlirAttributeIsAType, type) || mlirAttributeIsNull(value) ||
      !is_tensor_attribute(&read->conv, value))
    return refuse(read, "it needs a 'type', and a tensor as its 'value'");
  TRY(tensor_type_from_mlir(&read->conv, mlirTypeAttrGetValue(type), &out->type));
  TRY(tensor_from_mlir(&read->conv, value, ENCODING_DEFAULT, &out->value));
  shape held;
  TRY_ALLOC(read->error, shape_from_proto(read->memory, out->value->tensor_shape, &held));
  if (out->value->dtype != out->type.dtype || !shape_compatible(held, out->type.shape))
    return refuse(read, "its value is %s %s, but its type is %s %s",
                  dtype_enum_name(out->value->dtype), shape_label_of(held).text,
                  dtype_enum_name(out->type.dtype), shape_label_of(out->type.shape).text);
  out->is_mutable = !mlirAttributeIsNull(op_attribute(op, "is_mutable"));
  TRY_ALLOC(read->error, out->is_mutable ||
                             pointer_map_put(read->conv.scratch, &read->constants, out, value.ptr));
  return GRAPHFERRY_OK;
}

static graphferry_status read_asset(reader *read, MlirOperation op, model_global *out) {
  model_file *file = &out->asset;
  TRY(read_text(read, op_attribute(op, "filename"), "its 'filename'", &file->name));
  if (!global_is_checkpoint(out) && !asset_name_is_inside(file->name))
    return refuse(read, "its file '%s' is not inside assets/", file->name);
  span contents = op_string_attribute(op, CONTENTS_ATTR);
  if (contents.data)
    TRY_ALLOC(read->error,
              (file->contents = (span){arena_text(read->memory, contents), contents.size}).data);
  else if (mlirAttributeIsNull(op_attribute(op, MISSING_ATTR)))
    TRY_ALLOC(read->error,
              file->path = arena_format(read->memory, "%s/%s", read->folder, file->name));
  return GRAPHFERRY_OK;
}

static graphferry_status read_global(reader *read, MlirOperation op, bool is_asset) {
  model_global *global = ARENA_NEW(read->memory, model_global);
  TRY_ALLOC(read->error, global);
  TRY(read_text(read, op_attribute(op, "sym_name"), "the 'sym_name' of a global tensor or an asset",
                &global->symbol));
  if (!*global->symbol || string_map_get(&read->globals, span_of(global->symbol)))
    return refuse(read, "the symbol '%s' is empty, or defined twice", global->symbol);
  graphferry_status status = (is_asset ? read_asset : read_tensor)(read, op, global);
  if (status == GRAPHFERRY_OK)
    status = read_exported_names(read, op, &global->exported_names, &global->is_private);
  if (status != GRAPHFERRY_OK)
    return error_prefix(read->error, status, "%s '%s'", is_asset ? "asset" : "global tensor",
                        global->symbol);
  TRY_ALLOC(read->error,
            string_map_put(read->memory, &read->globals, span_of(global->symbol), global) &&
                VECTOR_PUSH(read->memory, &read->exports.globals, global));
  return GRAPHFERRY_OK;
}

static graphferry_status read_dialect_op(reader *read, MlirOperation op) {
  span kind = op_name_of(op);
  if (span_is(kind, SESSION_INITIALIZER_OP)) {
    MlirAttribute listed = op_attribute(op, "initializers");
    for (size_t i = 0; i < length_of(listed); i++)
      TRY_ALLOC(read->error,
                string_map_put(read->conv.scratch, &read->initializers, symbol_of(item(listed, i)),
                               map_value_of_index(read->ordered_initializers.count)) &&
                    VECTOR_PUSH(read->conv.scratch, &read->ordered_initializers, NULL));
  } else if (span_is(kind, GLOBAL_TENSOR_OP) || span_is(kind, ASSET_OP)) {
    TRY(read_global(read, op, span_is(kind, ASSET_OP)));
  } else {
    const char *symbol = arena_text(read->conv.scratch, op_string_attribute(op, "sym_name"));
    TRY_ALLOC(read->error, symbol && name_pool_reserve(&read->symbols, symbol));
    return GRAPHFERRY_OK;
  }
  if (mlirOperationGetNumRegions(op) || mlirOperationGetNumResults(op) ||
      mlirOperationGetNumOperands(op))
    return refuse(read, "'%.*s' may have only attributes", SPAN_FORMAT(kind));
  TRY_ALLOC(read->error, VECTOR_PUSH(read->conv.scratch, &read->finished, op));
  return GRAPHFERRY_OK;
}

static graphferry_status read_value(reader *read, MlirAttribute path, bool is_private,
                                    span *tensors, exported_values *out) {
  exported_value value = {0};
  if (!is_private && !is(mlirAttributeIsAArray, path))
    return refuse(read, "it needs a " INDEX_PATH_ATTR);
  for (size_t i = 0; i < length_of(path); i++) {
    path_step step = {0};
    if (!integer_of_attribute(item(path, i), &step.index))
      TRY(read_text(read, item(path, i), "a step of an index path that is no integer", &step.key));
    TRY_ALLOC(read->error, VECTOR_PUSH(read->memory, &value.path, step));
  }
  span tensor = {tensors->data, span_find(*tensors, ',')};
  if (tensor.size) {
    TRY(converter_copy_name(&read->conv, tensor, &value.tensor));
    *tensors = span_after(*tensors, tensor.size + (tensor.size < tensors->size));
  }
  TRY_ALLOC(read->error, VECTOR_PUSH(read->memory, out, value));
  return GRAPHFERRY_OK;
}

static graphferry_status read_argument(reader *read, MlirAttribute attributes, MlirType type,
                                       span *tensors, exported_function *out) {
  MlirAttribute bound =
      dictionary_member(attributes, out->is_private ? PRIVATE_BOUND_INPUT_ATTR : BOUND_INPUT_ATTR);
  if (mlirAttributeIsNull(bound)) {
    if (out->bound.count) return refuse(read, "an input must come before the bound inputs");
    return read_value(read, dictionary_member(attributes, INDEX_PATH_ATTR), out->is_private,
                      tensors, &out->inputs);
  }
  const model_global *global = string_map_get(&read->globals, symbol_of(bound));
  if (!global)
    return refuse(
        read,
        "it is bound to '%.*s', which is no global tensor or asset; TensorFlow's importer "
        "of object graphs leaves tables and assets out, and `keep_variables` does not",
        SPAN_FORMAT(symbol_of(bound)));
  value_type given;
  TRY(tensor_type_from_mlir(&read->conv, type, &given));
  if (given.dtype != global_argument_type(global).dtype ||
      (global->value && given.subtype_count &&
       (given.subtypes->dtype != global->type.dtype ||
        !shape_compatible(given.subtypes->shape, global->type.shape))))
    return refuse(read, "its type is not that of '%s', to which it is bound", global->symbol);
  TRY_ALLOC(read->error, VECTOR_PUSH(read->memory, &out->bound, global));
  return GRAPHFERRY_OK;
}

/* Removes the dialect's members from each dictionary of "arg_attrs" or "res_attrs". */
static bool strip_dictionaries(reader *read, MlirOperation op, const char *name) {
  MlirAttribute old = op_attribute(op, name);
  VECTOR(MlirAttribute) stripped = {0};
  for (size_t i = 0; i < length_of(old); i++) {
    named_attribute_list kept = {0};
    for (intptr_t k = 0; k < mlirDictionaryAttrGetNumElements(item(old, i)); k++) {
      MlirNamedAttribute one = mlirDictionaryAttrGetElement(item(old, i), k);
      span key = identifier_text(one.name);
      if (!span_starts_with(key, SAVED_MODEL_PREFIX) && !span_is(key, PRIVATE_BOUND_INPUT_ATTR) &&
          !VECTOR_PUSH(read->conv.scratch, &kept, one))
        return false;
    }
    if (!VECTOR_PUSH(read->conv.scratch, &stripped,
                     mlirDictionaryAttrGet(read->conv.context, (intptr_t)kept.count, kept.items)))
      return false;
  }
  if (stripped.count)
    mlirOperationSetAttributeByName(
        op, ref_of_text(name),
        mlirArrayAttrGet(read->conv.context, (intptr_t)stripped.count, stripped.items));
  return true;
}

/* TensorFlow's importer reads a captured constant ahead of the function's tf_executor.graph, where
 * nothing with side effects may stand. */
static void fold_constant_reads(const reader *read, MlirOperation function,
                                const exported_function *exported) {
  MlirBlock block = op_only_block(function);
  for (size_t i = 0; block.ptr && i < exported->bound.count; i++) {
    MlirAttribute value = {pointer_map_get(&read->constants, exported->bound.items[i])};
    MlirOpOperand use =
        mlirValueGetFirstUse(mlirBlockGetArgument(block, (intptr_t)(exported->inputs.count + i)));
    if (!value.ptr || mlirOpOperandIsNull(use)) continue;
    MlirOperation old = mlirOpOperandGetOwner(use);
    if (!span_is(op_name_of(old), "tf.ReadVariableOp") || mlirOperationGetNumResults(old) != 1 ||
        mlirOperationGetNumRegions(old) || !mlirBlockEqual(mlirOperationGetBlock(old), block))
      continue;
    MlirType type = mlirValueGetType(mlirOperationGetResult(old, 0));
    MlirOperationState state =
        mlirOperationStateGet(ref_of_text("tf.Const"), mlirLocationUnknownGet(read->conv.context));
    mlirOperationStateAddResults(&state, 1, &type);
    MlirOperation constant = mlirOperationCreate(&state);
    mlirOperationSetAttributeByName(constant, ref_of_text("value"), value);
    mlirBlockInsertOwnedOperationBefore(block, old, constant);
    mlirValueReplaceAllUsesOfWith(mlirOperationGetResult(old, 0),
                                  mlirOperationGetResult(constant, 0));
    mlirOperationDestroy(old);
  }
}

static graphferry_status read_saved_object(reader *read, MlirOperation op, exported_function *out) {
  span text = string_of_attribute(take(op, SAVED_OBJECT_ATTR));
  if (!text.data && !out->is_private) return GRAPHFERRY_OK;
  SavedObjectGraph *python = NULL;
  if (text.data)
    TRY(decode_inner_text(&read->conv, &saved_object_graph__descriptor, text,
                          (ProtobufCMessage **)&python));
  if (!python || python->n_nodes != 1 || python->n_concrete_functions != 1 ||
      !python->nodes[0]->function == !python->nodes[0]->bare_concrete_function)
    return refuse(read, "it needs a " SAVED_OBJECT_ATTR " with one function and one trace");
  out->python = python;
  return GRAPHFERRY_OK;
}

/* TensorFlow's passes remove a global tensor that no exported function uses. */
static bool has_lost_global(const reader *read, MlirOperation op) {
  MlirAttribute arguments = op_attribute(op, "arg_attrs");
  for (size_t i = 0; i < length_of(arguments); i++) {
    span bound = symbol_of(dictionary_member(item(arguments, i), PRIVATE_BOUND_INPUT_ATTR));
    if (bound.size && !string_map_get(&read->globals, bound)) return true;
  }
  return false;
}

static graphferry_status read_signature(reader *read, MlirOperation op, exported_function *out) {
  MlirAttribute entry = take(op, ENTRY_ATTR);
  MlirType type = mlirTypeAttrGetValue(op_attribute(op, "function_type"));
  span inputs = string_of_attribute(dictionary_member(entry, "inputs")),
       outputs = string_of_attribute(dictionary_member(entry, "outputs"));
  span details = string_of_attribute(take(op, SIGNATURE_DEF_ATTR));
  out->is_signature = !mlirAttributeIsNull(entry) && !out->initializer_type && !out->is_private;
  TRY(read_saved_object(read, op, out));
  for (intptr_t i = 0; i < mlirFunctionTypeGetNumInputs(type); i++)
    TRY_AT(read->error,
           read_argument(read, item(op_attribute(op, "arg_attrs"), (size_t)i),
                         mlirFunctionTypeGetInput(type, i), &inputs, out),
           "argument %td", i);
  for (intptr_t i = 0; i < mlirFunctionTypeGetNumResults(type); i++) {
    MlirAttribute path =
        dictionary_member(item(op_attribute(op, "res_attrs"), (size_t)i), INDEX_PATH_ATTR);
    TRY_AT(read->error, read_value(read, path, out->is_private, &outputs, &out->outputs),
           "result %td", i);
  }
  if (out->initializer_type && (out->inputs.count || out->outputs.count))
    return refuse(read, "an initializer may have neither inputs nor results");
  fold_constant_reads(read, op, out);
  TRY_ALLOC(read->error,
            strip_dictionaries(read, op, "arg_attrs") && strip_dictionaries(read, op, "res_attrs"));
  if (!details.data) return GRAPHFERRY_OK;
  return decode_inner_text(&read->conv, &signature_def__descriptor, details,
                           (ProtobufCMessage **)&out->details);
}

/* Nothing calls an exported function, so it can be renamed where its symbol is "main" or an op's.
 */
static graphferry_status name_function(reader *read, MlirOperation op, span symbol,
                                       const char **out) {
  const op_info *clash;
  TRY(op_registry_find(&read->exports.graph->ops, symbol, &clash, read->error));
  TRY(converter_copy_name(&read->conv, symbol, out));
  if (!clash && !span_is(symbol, "main")) return GRAPHFERRY_OK;
  TRY_ALLOC(read->error, (*out = name_pool_take(&read->symbols, *out)) &&
                             (*out = arena_text(read->memory, span_of(*out))));
  mlirOperationSetAttributeByName(op, ref_of_text("sym_name"),
                                  converter_string(&read->conv, span_of(*out)));
  return GRAPHFERRY_OK;
}

static graphferry_status read_function(reader *read, MlirOperation op) {
  span symbol = op_string_attribute(op, "sym_name");
  if (!span_is(op_name_of(op), "func.func")) return GRAPHFERRY_OK;
  const void *place = string_map_get(&read->initializers, symbol);
  exported_function *exported = ARENA_NEW(read->memory, exported_function);
  TRY_ALLOC(read->error, exported);
  bool restores = span_is(string_of_attribute(take(op, INITIALIZER_TYPE_ATTR)), "restore_op");
  if (place) exported->initializer_type = restores ? "restore_op" : "init_op";
  graphferry_status status =
      read_exported_names(read, op, &exported->exported_names, &exported->is_private);
  if (status == GRAPHFERRY_OK && !place && !exported->exported_names.count) {
    if (!span_is(symbol, "main")) return GRAPHFERRY_OK;
    status = refuse(read, "a function of this name must be exported");
  }
  if (status == GRAPHFERRY_OK && !place && exported->is_private && has_lost_global(read, op)) {
    listener_tell(read->listener, GRAPHFERRY_SEVERITY_WARNING, NO_POSITION,
                  "function '%s' of the object graph is left out: it is bound to a global tensor "
                  "or an asset that is gone",
                  *exported->exported_names.items);
    (void)take(op, "arg_attrs");
    (void)take(op, SAVED_OBJECT_ATTR);
    return GRAPHFERRY_OK;
  }
  if (status == GRAPHFERRY_OK) status = read_signature(read, op, exported);
  if (status != GRAPHFERRY_OK)
    return error_prefix(read->error, status, "function '%.*s'", SPAN_FORMAT(symbol));
  if (place)
    read->ordered_initializers.items[map_index_of_value(place)] = exported;
  else if (!read->entry || span_is(symbol, read->entry))
    TRY_ALLOC(read->error, VECTOR_PUSH(read->memory, &read->exports.functions, exported));
  return name_function(read, op, symbol, &exported->name);
}

static graphferry_status visit_ops(reader *read, MlirBlock body,
                                   graphferry_status (*visit)(reader *, MlirOperation)) {
  for (MlirOperation op = mlirBlockGetFirstOperation(body); !mlirOperationIsNull(op);
       op = mlirOperationGetNextInBlock(op)) {
    graphferry_status status = visit(read, op);
    if (status == GRAPHFERRY_OK) continue;
    error_locate(read->error, op_position(read->conv.tables, op));
    return status;
  }
  return GRAPHFERRY_OK;
}

static bool reads_argument(const graph_function *function, size_t index) {
  const graph_node *argument = function->arguments.items[index];
  for (size_t i = 0; i < function->results.count; i++)
    if (function->results.items[i].source.node == argument) return true;
  for (size_t i = 0; i < function->nodes.count; i++)
    for (size_t k = 0; k < function->nodes.items[i]->inputs.count; k++)
      if (function->nodes.items[i]->inputs.items[k].node == argument) return true;
  return false;
}

/* TensorFlow's importer binds assets that nothing reads, and those may be missing. */
static graphferry_status require_assets(reader *read, const exported_function *exported) {
  const graph_function *function = graph_find_function(read->exports.graph, exported->name);
  for (size_t i = 0; i < exported->bound.count; i++) {
    const model_global *global = exported->bound.items[i];
    if (!global->asset.path || global_is_checkpoint(global) ||
        access(global->asset.path, F_OK) == 0 ||
        !reads_argument(function, exported->inputs.count + i))
      continue;
    return error_set(read->error, GRAPHFERRY_IO_FAILED,
                     "the module only names its asset, and there is no '%s'; give the SavedModel "
                     "that it came from as `model_folder`",
                     global->asset.path);
  }
  return GRAPHFERRY_OK;
}

static graphferry_status read_module(reader *read, MlirModule module,
                                     const export_options *options) {
  MlirOperation top = mlirModuleGetOperation(module);
  MlirBlock body = mlirModuleGetBody(module);
  TRY(module_verify(module, options->tables, read->error));
  TRY(visit_ops(read, body, read_dialect_op));
  TRY(visit_ops(read, body, read_function));
  if (read->entry && !read->exports.functions.count)
    return error_set(read->error, GRAPHFERRY_INVALID_ARGUMENT,
                     "`entry` names '%s', but no function of that name has " EXPORTED_NAMES_ATTR,
                     read->entry);
  for (size_t i = 0; i < read->ordered_initializers.count; i++) {
    exported_function *initializer = read->ordered_initializers.items[i];
    if (!initializer)
      return refuse(read, "initializer %zu of the session is no function, or is listed twice", i);
    TRY_ALLOC(read->error, VECTOR_PUSH(read->memory, &read->exports.functions, initializer));
  }
  (void)take(top, SEMANTICS_ATTR);
  MlirAttribute tags = take(top, TAGS_ATTR);
  name_list listed = {0};
  TRY(read_texts(read, tags, TAGS_ATTR, &listed));
  if (!mlirAttributeIsNull(tags))
    read->exports.tags = (graphferry_strings){listed.items, listed.count};

  MlirOperation main = mlirOperationCreateParse(
      read->conv.context, ref_of_text("func.func @main() { return }"), ref_of_text(""));
  TRY_ALLOC(read->error, main.ptr);
  mlirBlockInsertOwnedOperation(body, 0, main);
  for (size_t i = 0; i < read->finished.count; i++) mlirOperationDestroy(read->finished.items[i]);
  export_options whole = *options;
  whole.entry = NULL;
  TRY(export_module(module, &whole, read->exports.graph, read->error));
  for (size_t i = 0; i < read->exports.functions.count; i++)
    TRY(require_assets(read, read->exports.functions.items[i]));
  return GRAPHFERRY_OK;
}

graphferry_status export_saved_model(MlirModule module, const export_options *options,
                                     const char *folder, graphferry_graph *graph,
                                     graphferry_model **out, graphferry_error *error) {
  const char *prefix = arena_format(graph->memory, "%s/" SAVED_MODEL_CHECKPOINT, folder);
  SCOPED_ARENA scratch = prefix ? arena_create() : NULL;
  TRY_ALLOC(error, scratch);
  reader read = {.conv = {.context = mlirModuleGetContext(module),
                          .memory = graph->memory,
                          .scratch = scratch,
                          .tables = options->tables,
                          .error = error},
                 .memory = graph->memory,
                 .error = error,
                 .listener = options->listener,
                 .folder = folder,
                 .entry = options->entry ? options->entry + (*options->entry == '@') : NULL,
                 .exports.graph = graph,
                 .symbols.memory = scratch,
                 .exported_names.memory = scratch};
  converter_open(&read.conv);
  graphferry_status status = read_module(&read, module, options);
  converter_close(&read.conv);
  return status == GRAPHFERRY_OK ? model_assemble(&read.exports, prefix, out, error) : status;
}
