#include "models/loaders.h"

#include "models/build.h"
#include "proto/field.h"

bool release_is_before(release_id release, const char *name) {
  release_id other;
  return release_parse(name, &other, NULL) == GRAPHFERRY_OK && release < other;
}

/* The depth of messages is bounded, and so is this recursion. */
static const char *value_obstacle(const StructuredValue *value, release_id release) {
  const char *found = NULL;
  switch (value ? value->kind_case : STRUCTURED_VALUE__KIND__NOT_SET) {
  case STRUCTURED_VALUE__KIND_LIST_VALUE:
  case STRUCTURED_VALUE__KIND_TUPLE_VALUE:
    for (size_t i = 0; !found && i < value->list_value->n_values; i++)
      found = value_obstacle(value->list_value->values[i], release);
    return found;
  case STRUCTURED_VALUE__KIND_DICT_VALUE:
    for (size_t i = 0; !found && i < value->dict_value->n_fields; i++)
      found = value_obstacle(value->dict_value->fields[i]->value, release);
    return found;
  case STRUCTURED_VALUE__KIND_NAMED_TUPLE_VALUE:
    for (size_t i = 0; !found && i < value->named_tuple_value->n_values; i++)
      found = value_obstacle(value->named_tuple_value->values[i]->value, release);
    return found;
  case STRUCTURED_VALUE__KIND_TYPE_SPEC_VALUE: {
    TypeSpecProto__Class kind = value->type_spec_value->type_spec_class;
    const char *since = kind >= TYPE_SPEC_PROTO__CLASS__REGISTERED_TYPE_SPEC ? "2.6"
                        : kind >= TYPE_SPEC_PROTO__CLASS__VARIABLE_SPEC      ? "2.3"
                                                                             : "1.15";
    return release_is_before(release, since) ? "a function of composite tensors" : NULL;
  }
  case STRUCTURED_VALUE__KIND_BOUNDED_TENSOR_SPEC_VALUE:
    return release_is_before(release, "2.3") ? "a function of bounded tensors" : NULL;
  case STRUCTURED_VALUE__KIND_TENSOR_VALUE:
  case STRUCTURED_VALUE__KIND_NUMPY_VALUE:
    return release_is_before(release, "2.15") ? "a function with an array as a default" : NULL;
  default: return NULL;
  }
}

static const char *object_obstacle(const SavedObject *object, release_id release) {
  if (object->n_saveable_objects && release_is_before(release, "2.3"))
    return "a mutable table or the like, whose saved state it would not restore";
  if (object->n_saveable_objects && !*object->saveable_objects[0]->key &&
      release_is_before(release, "2.12"))
    return "an object that saves itself as several tensors";
  if (*object->registered_saver && release_is_before(release, "2.8"))
    return "an object with a registered saver";
  const FunctionSpec *spec = object->function ? object->function->function_spec
                             : object->bare_concrete_function
                                 ? object->bare_concrete_function->function_spec
                                 : NULL;
  const char *found = spec ? value_obstacle(spec->fullargspec, release) : NULL;
  return found || !spec ? found : value_obstacle(spec->input_signature, release);
}

const char *object_graph_obstacle(const SavedObjectGraph *objects, release_id release) {
  const char *found = NULL;
  for (size_t i = 0; !found && i < objects->n_nodes; i++)
    found = object_obstacle(objects->nodes[i], release);
  for (size_t i = 0; !found && i < objects->n_concrete_functions; i++) {
    const SavedConcreteFunction *function = objects->concrete_functions[i]->value;
    found = value_obstacle(function->canonicalized_input_signature, release);
    if (!found) found = value_obstacle(function->output_signature, release);
  }
  return found;
}

static bool has_init_collection(const MetaGraphDef *meta) {
  return meta_graph_collection(meta, "saved_model_main_op") ||
         meta_graph_collection(meta, "legacy_init_op");
}

/* Only the function of a custom gradient captures a tensor of another function. */
static bool is_gradient(const SavedObjectGraph *objects, const SavedConcreteFunction *trace) {
  for (size_t i = 0; i < trace->n_bound_inputs; i++) {
    size_t id = (size_t)trace->bound_inputs[i];
    if (id < objects->n_nodes && objects->nodes[id]->captured_tensor) return true;
  }
  return false;
}

static bool has_unknown_gradients(const SavedObjectGraph *objects, release_id release) {
  for (size_t i = 0; i < objects->n_nodes; i++)
    if (objects->nodes[i]->captured_tensor) return release_is_before(release, "2.6");
  return false;
}

static bool has_unknown_composites(const SignatureDef *def, release_id release) {
  bool found = false;
  for (size_t i = 0; i < def->n_inputs; i++)
    found |= def->inputs[i]->value->composite_tensor != NULL;
  for (size_t i = 0; i < def->n_outputs; i++)
    found |= def->outputs[i]->value->composite_tensor != NULL;
  return found && release_is_before(release, "1.15");
}

const char *loader_obstacle(const graphferry_model *model, release_id release) {
  const SavedObjectGraph *objects = model->meta->object_graph_def;
  if (release_is_before(release, "1.13") && model->init_ops.count &&
      !has_init_collection(model->meta))
    return "an init op that is given as a signature";
  for (size_t i = 0; i < model->signatures.count; i++)
    if (has_unknown_composites(model->signatures.items[i].def, release))
      return "a signature of composite tensors";
  if (!objects || release_is_before(release, "1.14")) return NULL;
  return has_unknown_gradients(objects, release) ? "a custom gradient"
                                                 : object_graph_obstacle(objects, release);
}

/* Loaders before 1.13 look for the init op and the assets in collections alone. And without an
 * object graph, tf.saved_model.load takes the init op's signature for one that it must call. */
static graphferry_status move_to_collections(const graphferry_model *model, MetaGraphDef *meta,
                                             graphferry_error *error) {
  arena *memory = model->graph->memory;
  bool has_assets = meta_graph_collection(meta, "saved_model_assets");
  CollectionEntry **shared = meta->collection_def;
  size_t count = meta->n_collection_def;
  meta->n_collection_def = 0;
  meta->collection_def = NULL;
  for (size_t i = 0; i < count; i++)
    TRY_ALLOC(error, MESSAGE_APPEND(memory, meta, collection_def, shared[i]));
  SignatureEntry **signatures = meta->signature_def;
  count = meta->n_signature_def;
  meta->n_signature_def = 0;
  meta->signature_def = NULL;
  for (size_t i = 0; i < count; i++) {
    if (model->init_ops.count != 1 || !text_equal(signatures[i]->key, INIT_OP_SIGNATURE))
      TRY_ALLOC(error, MESSAGE_APPEND(memory, meta, signature_def, signatures[i]));
    else if (!has_init_collection(meta))
      TRY_ALLOC(error, meta_graph_set_init_op(memory, meta, *model->init_ops.items));
  }
  if (!has_assets && meta->n_asset_file_def) {
    CollectionDef *assets = meta_graph_add_collection(memory, meta, "saved_model_assets");
    TRY_ALLOC(error, assets && (assets->any_list =
                                    message_new(memory, &collection_def__any_list__descriptor)));
    for (size_t i = 0; i < meta->n_asset_file_def; i++) {
      AnyPart *any = message_new(memory, &any_part__descriptor);
      TRY_ALLOC(error, any && MESSAGE_APPEND(memory, assets->any_list, value, any));
      TRY(any_pack_asset(memory, any, meta->asset_file_def[i], error));
    }
  }
  TRY_ALLOC(error, message_settle_maps(memory, &meta->base));
  return GRAPHFERRY_OK;
}

/* Gives each part of a signature's values a key of its own. */
static bool split_composites(const graphferry_model *model, MetaGraphDef *meta, release_id release,
                             const graphferry_listener *listener) {
  arena *memory = model->graph->memory;
  meta->signature_def = arena_copy(memory, (const void *)meta->signature_def,
                                   meta->n_signature_def * sizeof *meta->signature_def);
  if (!meta->signature_def) return false;
  for (size_t i = 0, at = 0; i < model->signatures.count; i++) {
    const model_signature *old = &model->signatures.items[i];
    if (!has_unknown_composites(old->def, release)) continue;
    MetaGraphDef one = META_GRAPH_DEF__INIT;
    SignatureDef *def = meta_graph_add_signature(memory, &one, old->name, old->method);
    for (size_t k = 0; def && k < old->inputs.count; k++)
      if (!signature_add(memory, def, false, old->inputs.items[k])) return false;
    for (size_t k = 0; def && k < old->outputs.count; k++)
      if (!signature_add(memory, def, true, old->outputs.items[k])) return false;
    if (!def || !message_settle_maps(memory, &def->base)) return false;
    while (meta->signature_def[at]->value != old->def) at++;
    meta->signature_def[at] = *one.signature_def;
    listener_tell(listener, GRAPHFERRY_SEVERITY_WARNING, NO_POSITION,
                  "signature '%s' has a key for each part of its sparse and ragged values, such as "
                  "KEY/0, since the release knows no composite tensors",
                  old->name);
  }
  return true;
}

/* Nothing leads to the objects of a gradient, but each keeps its place, which is its id. */
static bool drop_gradients(arena *memory, SavedObjectGraph *objects) {
  string_map dropped = {0};
  SavedObjectGraph__FunctionEntry **traces = objects->concrete_functions;
  size_t count = objects->n_concrete_functions;
  objects->concrete_functions = NULL;
  objects->n_concrete_functions = 0;
  for (size_t i = 0; i < count; i++)
    if (is_gradient(objects, traces[i]->value)
            ? !string_map_put(memory, &dropped, span_of(traces[i]->key), traces[i])
            : !MESSAGE_APPEND(memory, objects, concrete_functions, traces[i]))
      return false;
  for (size_t i = 0; i < objects->n_nodes; i++) {
    const SavedObject__BareFunction *bare = objects->nodes[i]->bare_concrete_function;
    if ((objects->nodes[i]->captured_tensor ||
         (bare && string_map_get(&dropped, span_of(bare->concrete_function_name)))) &&
        !(objects->nodes[i] = saved_object_of_kind(memory, PLAIN_OBJECT)))
      return false;
  }
  return true;
}

/* A loader compiles a function whose spec says so, whatever the graph does. */
static bool drop_compilation(arena *memory, SavedObject **at) {
  SavedObject__Function *function = (*at)->function;
  if (!function || !function->function_spec || !function->function_spec->jit_compile) return true;
  if (!(*at = message_shallow_copy(memory, &(*at)->base)) ||
      !(function = (*at)->function = message_shallow_copy(memory, &function->base)) ||
      !(function->function_spec = message_shallow_copy(memory, &function->function_spec->base)))
    return false;
  function->function_spec->jit_compile = FUNCTION_SPEC__JIT_COMPILE__DEFAULT;
  return true;
}

static bool fit_objects(arena *memory, MetaGraphDef *meta, release_id release,
                        const graphferry_listener *listener) {
  SavedObjectGraph *objects = meta->object_graph_def =
      message_shallow_copy(memory, &meta->object_graph_def->base);
  if (!objects || !(objects->nodes = arena_copy(memory, (const void *)objects->nodes,
                                                objects->n_nodes * sizeof *objects->nodes)))
    return false;
  for (size_t i = 0; releases_without_xla() & release_bit(release) && i < objects->n_nodes; i++)
    if (!drop_compilation(memory, &objects->nodes[i])) return false;
  if (!has_unknown_gradients(objects, release)) return true;
  listener_tell(listener, GRAPHFERRY_SEVERITY_WARNING, NO_POSITION,
                "the model's custom gradients are left out, since the release cannot load them; "
                "only training needs them");
  return drop_gradients(memory, objects);
}

graphferry_status model_fit_loaders(graphferry_model *model, release_id release, bool had_objects,
                                    const graphferry_listener *listener, graphferry_error *error) {
  MetaGraphDef *meta = (MetaGraphDef *)model->meta;
  TRY_ALLOC(error, split_composites(model, meta, release, listener));
  if (meta->object_graph_def)
    TRY_ALLOC(error, fit_objects(model->graph->memory, meta, release, listener));
  else if (had_objects || release_is_before(release, "1.13"))
    TRY(move_to_collections(model, meta, error));
  return model_describe(model, error);
}
