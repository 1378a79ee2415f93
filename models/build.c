#include "models/build.h"

#include "graph/clone.h"
#include "graph/graph_def.h"
#include "proto/field.h"
#include "transforms/shapes/shapes.h"

MetaGraphDef *meta_graph_create(arena *memory, graphferry_strings tags) {
  static const char *const serve[] = {"serve"};
  MetaGraphDef *meta = message_new(memory, &meta_graph_def__descriptor);
  if (!meta || !(meta->meta_info_def = message_new(memory, &meta_info_def__descriptor)))
    return NULL;
  meta->meta_info_def->tags = (char **)(tags.items ? tags.items : serve);
  meta->meta_info_def->n_tags = tags.items ? tags.count : COUNT_OF(serve);
  return meta;
}

SignatureDef *meta_graph_add_signature(arena *memory, MetaGraphDef *meta, const char *name,
                                       const char *method) {
  SignatureEntry *entry = message_new(memory, &signature_entry__descriptor);
  if (!entry || !name || !(entry->value = message_new(memory, &signature_def__descriptor)))
    return NULL;
  entry->key = (char *)name;
  entry->value->method_name = (char *)method;
  return MESSAGE_APPEND(memory, meta, signature_def, entry) ? entry->value : NULL;
}

CollectionDef *meta_graph_add_collection(arena *memory, MetaGraphDef *meta, const char *key) {
  CollectionEntry *entry = message_new(memory, &collection_entry__descriptor);
  if (!entry || !(entry->value = message_new(memory, &collection_def__descriptor))) return NULL;
  entry->key = (char *)key;
  return MESSAGE_APPEND(memory, meta, collection_def, entry) ? entry->value : NULL;
}

/* Every release reads this collection. Only those from 1.13 read the signature for it. */
bool meta_graph_set_init_op(arena *memory, MetaGraphDef *meta, const char *node) {
  CollectionDef *collection = meta_graph_add_collection(memory, meta, "saved_model_main_op");
  return collection && node &&
         (collection->node_list = message_new(memory, &collection_def__node_list__descriptor)) &&
         MESSAGE_APPEND(memory, collection->node_list, value, (char *)node);
}

static TensorInfo *describe_tensor(arena *memory, const char *name) {
  TensorInfo *info = name ? message_new(memory, &tensor_info__descriptor) : NULL;
  if (!info) return NULL;
  info->encoding_case = TENSOR_INFO__ENCODING_NAME;
  info->name = (char *)name;
  return info;
}

bool meta_graph_add_asset(arena *memory, MetaGraphDef *meta, model_asset asset) {
  AssetFileDef *def = message_new(memory, &asset_file_def__descriptor);
  if (!def || !(def->tensor_info = describe_tensor(memory, asset.tensor))) return false;
  def->filename = (char *)asset.file;
  return MESSAGE_APPEND(memory, meta, asset_file_def, def);
}

bool signature_add(arena *memory, SignatureDef *signature, bool is_output,
                   signature_tensor tensor) {
  TensorInfoEntry *entry = message_new(memory, &tensor_info_entry__descriptor);
  if (!entry || !tensor.key || !(entry->value = describe_tensor(memory, tensor.tensor)) ||
      !(entry->value->tensor_shape = shape_to_proto(memory, tensor.type.shape)))
    return false;
  entry->key = (char *)tensor.key;
  entry->value->dtype = dtype_base(tensor.type.dtype);
  return is_output ? MESSAGE_APPEND(memory, signature, outputs, entry)
                   : MESSAGE_APPEND(memory, signature, inputs, entry);
}

SavedObject *saved_object_of_kind(arena *memory, const char *identifier) {
  SavedObject *object = message_new(memory, &saved_object__descriptor);
  SavedObject__User *user = message_new(memory, &saved_object__user__descriptor);
  if (!object || !user || !(user->version = message_new(memory, &version_def__descriptor)))
    return NULL;
  user->identifier = (char *)identifier;
  user->version->producer = user->version->min_consumer = 1;
  object->user_object = user;
  return object;
}

const char *signature_key_of(name_pool *taken, const char *tensor) {
  span node;
  uint32_t port;
  tensor_name_split(span_of(tensor), &node, &port);
  const char *key = arena_text(taken->memory, node);
  return name_pool_take(taken, key && port ? arena_format(taken->memory, "%s_%u", key, port) : key);
}

const value_type *infer_result_types(arena *memory, const graphferry_graph *graph) {
  value_type *types = ARENA_ARRAY(memory, value_type, graph_main(graph)->results.count);
  graphferry_graph *clone = types ? graph_clone(graph) : NULL;
  if (!clone) return NULL;
  /* TensorFlow may load a graph whose shapes contradict each other. */
  graphferry_status status = shapes_infer(clone, NULL);
  const graph_function *main = graph_main(status == GRAPHFERRY_OK ? clone : graph);
  bool copied = status != GRAPHFERRY_NO_MEMORY;
  for (size_t i = 0; copied && i < main->results.count; i++) {
    value_type found = edge_type(main->results.items[i].source);
    types[i] = (value_type){.dtype = dtype_base(found.dtype), .shape = found.shape};
    copied = (types[i].shape.dims =
                  arena_copy(memory, found.shape.dims, found.shape.rank * sizeof(int64_t))) != NULL;
  }
  graph_destroy(clone);
  return copied ? types : NULL;
}

bool asset_keep_in_variable(graphferry_graph *graph, graph_node *path, graph_node *variable,
                            graph_node *assign, graph_node *read) {
  arena *memory = graph->memory;
  if (!attr_set(memory, &read->attrs, "dtype", attr_type(memory, DT(STRING)))) return false;
  variable->attrs = assign->attrs = read->attrs;
  variable->op = "VarHandleOp";
  assign->op = "AssignVariableOp";
  read->op = "ReadVariableOp";
  return attr_set(memory, &variable->attrs, "shape", attr_shape(memory, SCALAR_SHAPE)) &&
         attr_set(memory, &variable->attrs, "shared_name",
                  attr_string(memory, span_of(variable->name))) &&
         graph_add_input(graph, assign, (graph_edge){.node = variable}) &&
         graph_add_input(graph, assign, (graph_edge){.node = path}) &&
         graph_add_input(graph, read, (graph_edge){.node = variable});
}

bool graph_reach_functions(graphferry_graph *graph, name_list names) {
  AttrValue *all = attr_new(graph->memory, ATTR_KIND(LIST));
  for (size_t i = 0; all && i < names.count; i++) {
    const AttrValue *one = attr_func(graph->memory, names.items[i], (attr_map){0});
    if (!one || !MESSAGE_APPEND(graph->memory, all->list, func, one->func)) return false;
  }
  return attr_set(graph->memory, &graph_main(graph)->attrs, "_reached", all);
}

graphferry_status model_create(graphferry_graph *graph, MetaGraphDef *meta, graphferry_model **out,
                               graphferry_error *error) {
  arena *memory = graph->memory;
  graphferry_model *model = *out = ARENA_NEW(memory, graphferry_model);
  TRY_ALLOC(error, model && message_settle_maps(memory, &meta->base));
  for (size_t i = 0; i < meta->n_signature_def; i++)
    TRY_ALLOC(error, message_settle_maps(memory, &meta->signature_def[i]->value->base));
  *model = (graphferry_model){.graph = graph, .meta = meta, .source.format = graph->format};
  TRY_ALLOC(error, model->message = saved_model_of(memory, meta));
  TRY(graph_to_def(memory, graph, &meta->graph_def, error));
  return model_describe(model, error);
}

typedef struct name_check {
  string_map before, after;
  const char *lost; /* The first name that only `before` has, or NULL. */
} name_check;

static void check_tensor(name_check *check, const char *tensor) {
  span node = tensor_node_name(tensor);
  if (!check->lost && string_map_get(&check->before, node) && !string_map_get(&check->after, node))
    check->lost = tensor;
}

static void check_tensors(name_check *check, const signature_tensors *tensors) {
  for (size_t i = 0; i < tensors->count; i++) check_tensor(check, tensors->items[i].tensor);
}

static graphferry_status check_names(arena *scratch, const graphferry_model *base,
                                     const SavedObjectGraph *objects, const graphferry_graph *graph,
                                     graphferry_error *error) {
  name_check check = {0};
  TRY_ALLOC(error, function_index_names(scratch, graph_main(base->graph), &check.before) &&
                       function_index_names(scratch, graph_main(graph), &check.after));
  for (size_t i = 0; i < base->signatures.count; i++) {
    check_tensors(&check, &base->signatures.items[i].inputs);
    check_tensors(&check, &base->signatures.items[i].outputs);
  }
  for (size_t i = 0; i < base->variables.count; i++)
    check_tensor(&check, base->variables.items[i].name);
  for (size_t i = 0; i < base->assets.count; i++)
    check_tensor(&check, base->assets.items[i].tensor);
  for (size_t i = 0; i < base->init_ops.count; i++) check_tensor(&check, base->init_ops.items[i]);
  if (base->restore_op) check_tensor(&check, base->restore_op);
  for (size_t i = 0; objects && i < objects->n_nodes; i++)
    if (objects->nodes[i]->constant) check_tensor(&check, objects->nodes[i]->constant->operation);
  for (size_t i = 0; objects && i < objects->n_concrete_functions; i++) {
    const char *name = objects->concrete_functions[i]->key;
    if (graph_find_function(base->graph, name) && !graph_find_function(graph, name))
      check.lost = name;
  }
  if (!check.lost && !graph_has_entry(graph)) return GRAPHFERRY_OK;
  if (!check.lost)
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT, "the graph of a model cannot be cut");
  return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                   "the model names '%s', which the changed graph no longer has", check.lost);
}

graphferry_status model_with_graph(const graphferry_model *base, graphferry_graph *graph,
                                   bool with_object_graph, graphferry_model **out,
                                   graphferry_error *error) {
  arena *memory = graph->memory;
  const SavedObjectGraph *objects = with_object_graph ? base->meta->object_graph_def : NULL;
  TRY(check_names(memory, base, objects, graph, error));
  graphferry_model *model = *out = arena_copy(memory, base, sizeof *base);
  SavedModel *message = message_shallow_copy(memory, &base->message->base);
  MetaGraphDef *meta = message_shallow_copy(memory, &base->meta->base);
  TRY_ALLOC(error, model && message && meta &&
                       (message->meta_graphs =
                            arena_copy(memory, (const void *)message->meta_graphs,
                                       message->n_meta_graphs * sizeof *message->meta_graphs)));
  for (size_t i = 0; i < message->n_meta_graphs; i++)
    if (message->meta_graphs[i] == base->meta) message->meta_graphs[i] = meta;
  meta->object_graph_def = (SavedObjectGraph *)objects;
  model->graph = graph;
  model->message = message;
  model->meta = meta;
  model->source.bytes = (span){0};
  model->values = NULL;
  TRY(graph_to_def(memory, graph, &meta->graph_def, error));
  return model_describe(model, error);
}
