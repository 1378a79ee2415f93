/* A session loads only the functions that the main graph reaches. tf.saved_model.load imports the
 * whole library and rebuilds the object graph. Where a release cannot do that, the object graph is
 * left out, and tf.saved_model.load then goes by the signatures, as for a model of TensorFlow 1. */
#include "models/retarget.h"

#include "graph/clone.h"
#include "graph/colocation.h"
#include "models/build.h"
#include "proto/field.h"
#include "transforms/prune.h"
#include "versions/retarget.h"

static bool is_before(release_id release, const char *name) {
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
    return is_before(release, since) ? "a function of composite tensors" : NULL;
  }
  case STRUCTURED_VALUE__KIND_BOUNDED_TENSOR_SPEC_VALUE:
    return is_before(release, "2.3") ? "a function of bounded tensors" : NULL;
  case STRUCTURED_VALUE__KIND_TENSOR_VALUE:
  case STRUCTURED_VALUE__KIND_NUMPY_VALUE:
    return is_before(release, "2.15") ? "a function with an array as a default" : NULL;
  default: return NULL;
  }
}

static const char *object_obstacle(const SavedObject *object, release_id release) {
  if (object->n_saveable_objects && is_before(release, "2.3"))
    return "a mutable table or the like, whose saved state it would not restore";
  if (object->n_saveable_objects && !*object->saveable_objects[0]->key &&
      is_before(release, "2.12"))
    return "an object that saves itself as several tensors";
  if (*object->registered_saver && is_before(release, "2.8"))
    return "an object with a registered saver";
  if (object->captured_tensor && is_before(release, "2.6")) return "a custom gradient";
  const FunctionSpec *spec = object->function ? object->function->function_spec
                             : object->bare_concrete_function
                                 ? object->bare_concrete_function->function_spec
                                 : NULL;
  const char *found = spec ? value_obstacle(spec->fullargspec, release) : NULL;
  return found || !spec ? found : value_obstacle(spec->input_signature, release);
}

static const char *object_graph_obstacle(const SavedObjectGraph *objects, release_id release) {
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

const char *loader_obstacle(const graphferry_model *model, release_id release) {
  const MetaGraphDef *meta = model->meta;
  bool has_init_op = meta_graph_collection(meta, "saved_model_main_op") ||
                     meta_graph_collection(meta, "legacy_init_op");
  if (is_before(release, "1.13") && model->init_ops.count && !has_init_op)
    return "an init op that is given as a signature";
  return meta->object_graph_def && !is_before(release, "1.14")
             ? object_graph_obstacle(meta->object_graph_def, release)
             : NULL;
}

typedef struct retargeting {
  const graphferry_model *model;
  const char *release;
  release_id id;
  const graphferry_listener *listener;
  graphferry_error *error;
  bool tells_errors, tells_others; /* Of two attempts, the listener hears each message once. */
} retargeting;

static void pass_on(void *user, graphferry_severity severity, graphferry_position position,
                    const char *text) {
  const retargeting *job = user;
  if (severity == GRAPHFERRY_SEVERITY_ERROR ? job->tells_errors : job->tells_others)
    listener_tell(job->listener, severity, position, "%s", text);
}

bool reach_whole_library(graphferry_graph *graph) {
  name_list names = {0};
  for (size_t id = 1; id < graph->functions.count; id++)
    if (!VECTOR_PUSH(graph->memory, &names, graph->functions.items[id]->name)) return false;
  return graph_reach_functions(graph, names);
}

/* Newer releases leave colocations with nodes that are gone, and more shapes than outputs, in their
 * functions. tf.saved_model.load of 1.14 refuses both. */
static bool drop_stale_attrs(arena *memory, const graph_function *function) {
  string_map names;
  bool has_colocations = function_has_attr(function, "_class");
  if (has_colocations && !function_index_names(memory, function, &names)) return false;
  for (size_t id = 0; id < function_size(function); id++) {
    graph_node *node = function_node(function, id);
    if ((has_colocations && !colocation_update(memory, node, &names)) ||
        (attr_as_list(attr_find(node->attrs, "_output_shapes"))->n_shape > node->output_count &&
         !node->outputs_unknown && !attr_remove(memory, &node->attrs, "_output_shapes")))
      return false;
  }
  return true;
}

/* Loaders before 1.13 look for the init op and the assets in collections alone. And without an
 * object graph, tf.saved_model.load takes the init op's signature for one that it must call. */
static graphferry_status move_to_collections(const graphferry_model *model, MetaGraphDef *meta,
                                             graphferry_error *error) {
  arena *memory = model->graph->memory;
  bool has_init_op = meta_graph_collection(meta, "saved_model_main_op") ||
                     meta_graph_collection(meta, "legacy_init_op");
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
    else if (!has_init_op)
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

static graphferry_status rewrite(retargeting *job, graphferry_graph *graph, bool with_objects,
                                 graphferry_model **out) {
  graphferry_error *error = job->error;
  const graphferry_model *base = job->model;
  attr_map own_attrs = graph_main(graph)->attrs;
  if (with_objects)
    TRY_ALLOC(error, reach_whole_library(graph));
  else if (base->meta->object_graph_def)
    TRY(graph_prune_library(graph, error));
  TRY(graph_retarget(graph, job->release, &(graphferry_listener){.message = pass_on, .user = job},
                     error));
  graph_main(graph)->attrs = own_attrs;
  for (size_t id = 1; id < graph->functions.count; id++)
    TRY_ALLOC(error, drop_stale_attrs(graph->memory, graph->functions.items[id]));
  TRY(model_with_graph(base, graph, with_objects, out, error));
  if (with_objects || !(base->meta->object_graph_def || is_before(job->id, "1.13")))
    return GRAPHFERRY_OK;
  return move_to_collections(*out, (MetaGraphDef *)(*out)->meta, error);
}

static graphferry_status attempt(retargeting *job, bool with_objects, graphferry_model **out) {
  graphferry_graph *clone = graph_clone(job->model->graph);
  TRY_ALLOC(job->error, clone);
  arena_watch(clone->memory, job->listener);
  graphferry_status status = rewrite(job, clone, with_objects, out);
  status = arena_unwatch(clone->memory, status, job->error);
  if (status == GRAPHFERRY_OK) return status;
  graph_destroy(clone);
  *out = NULL;
  return status;
}

static graphferry_status retarget_meta_graph(retargeting job, graphferry_model **out) {
  const SavedObjectGraph *objects = job.model->meta->object_graph_def;
  job.tells_errors = job.tells_others = true;
  if (!objects) return attempt(&job, false, out);
  bool has_signatures = job.model->signatures.count;
  const char *obstacle =
      is_before(job.id, "1.14") ? "Python objects" : object_graph_obstacle(objects, job.id);
  if (obstacle && !has_signatures)
    return error_set(job.error, GRAPHFERRY_INCOMPATIBLE,
                     "TensorFlow %s cannot load the object graph, which has %s; freeze one of its "
                     "functions with `signature`",
                     job.release, obstacle);
  if (!obstacle) {
    job.tells_errors = !has_signatures;
    graphferry_status status = attempt(&job, true, out);
    if (status != GRAPHFERRY_INCOMPATIBLE || !has_signatures) return status;
    job.tells_errors = true;
    job.tells_others = false;
    obstacle = "functions that the release refuses";
  }
  TRY(attempt(&job, false, out));
  listener_tell(job.listener, GRAPHFERRY_SEVERITY_WARNING, NO_POSITION,
                "in TensorFlow %s, call the model by its signatures: its object graph is left out, "
                "since that has %s",
                job.release, obstacle);
  return GRAPHFERRY_OK;
}

static graphferry_status retarget_other(retargeting job, graphferry_model *whole, size_t index) {
  graphferry_model *done = NULL, other;
  TRY(model_of_meta_graph(whole->graph->memory, job.model, index, &other, job.error));
  job.model = &other;
  TRY(retarget_meta_graph(job, &done));
  TRY_ALLOC(job.error, graph_owned_by(whole->graph->memory, done->graph));
  whole->message->meta_graphs[index] = (MetaGraphDef *)done->meta;
  return GRAPHFERRY_OK;
}

graphferry_status model_retarget(const graphferry_model *model, const char *release,
                                 const graphferry_listener *listener, graphferry_model **out,
                                 graphferry_error *error) {
  retargeting job = {.model = model, .release = release, .listener = listener, .error = error};
  *out = NULL;
  TRY(release_parse(release, &job.id, error));
  TRY(retarget_meta_graph(job, out));
  for (size_t i = 0; !model->tags_are_given && i < model->message->n_meta_graphs; i++) {
    if (model->message->meta_graphs[i] == model->meta) continue;
    graphferry_status status = retarget_other(job, *out, i);
    if (status == GRAPHFERRY_OK) continue;
    graph_destroy((*out)->graph);
    *out = NULL;
    return error_prefix(error, status, "MetaGraph %zu, which `tags` can leave out", i);
  }
  return GRAPHFERRY_OK;
}
