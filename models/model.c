#include "models/model.h"

#include <libgen.h>

#include "graph/clone.h"
#include "graph/graph_def.h"
#include "models/checkpoint/checkpoint.h"
#include "models/variables.h"
#include "proto/text.h"
#include "proto/wire.h"
#include "support/hash.h"
#include "support/input.h"

static graphferry_strings tags_of(const MetaGraphDef *meta) {
  const MetaInfoDef *info = meta->meta_info_def;
  return info ? (graphferry_strings){(const char *const *)info->tags, info->n_tags}
              : (graphferry_strings){0};
}

static bool tags_include(graphferry_strings tags, graphferry_strings wanted) {
  for (size_t i = 0; i < wanted.count; i++) {
    bool found = !*wanted.items[i];
    for (size_t k = 0; k < tags.count && !found; k++)
      found = text_equal(tags.items[k], wanted.items[i]);
    if (!found) return false;
  }
  return true;
}

static void list_tag_choices(const SavedModel *model, const char *cause, graphferry_error *error) {
  writer choices = {0};
  for (size_t i = 0; i < model->n_meta_graphs; i++) {
    writer_text(&choices, i ? ", '" : "'");
    graphferry_strings tags = tags_of(model->meta_graphs[i]);
    for (size_t k = 0; k < tags.count; k++)
      writer_format(&choices, "%s%s", k ? "," : "", tags.items[k]);
    writer_char(&choices, '\'');
  }
  error_describe(error, "%s; choose with `tags` from %.*s", cause,
                 SPAN_FORMAT(writer_contents(&choices)));
  writer_release(&choices);
}

static graphferry_status choose_by_tags(arena *memory, const SavedModel *model,
                                        const graphferry_model_options *options,
                                        graphferry_model *out, graphferry_error *error) {
  static const char *const serve[] = {"serve"};
  graphferry_strings asked = options->tags;
  out->tags_are_given = asked.count;
  if (!model->n_meta_graphs)
    return error_set(error, GRAPHFERRY_INVALID_GRAPH, "the SavedModel holds no MetaGraph");
  graphferry_strings wanted = asked.count ? asked : (graphferry_strings){serve, 1};
  for (size_t i = 0; i < model->n_meta_graphs && !out->meta; i++) {
    graphferry_strings tags = tags_of(model->meta_graphs[i]);
    if (tags_include(tags, wanted) && tags_include(wanted, tags)) out->meta = model->meta_graphs[i];
  }
  if (!out->meta && !asked.count && (model->n_meta_graphs == 1 || options->any_tags))
    out->meta = model->meta_graphs[0];
  for (size_t i = 0; i < model->n_meta_graphs; i++)
    if (model->meta_graphs[i] != out->meta)
      TRY_ALLOC(error, VECTOR_PUSH(memory, &out->other_tags, tags_of(model->meta_graphs[i])));
  if (out->meta) return GRAPHFERRY_OK;
  list_tag_choices(
      model, asked.count ? "no MetaGraph has just these tags" : "there are several MetaGraphs",
      error);
  return GRAPHFERRY_INVALID_ARGUMENT;
}

const CollectionDef *meta_graph_collection(const MetaGraphDef *meta, const char *key) {
  for (size_t i = 0; i < meta->n_collection_def; i++)
    if (text_equal(meta->collection_def[i]->key, key)) return meta->collection_def[i]->value;
  return NULL;
}

static const char *name_of(const TensorInfo *info) {
  return info->encoding_case == TENSOR_INFO__ENCODING_NAME ? info->name : "";
}

static bool add_part(arena *memory, signature_tensors *ports, const char *key, const char *part,
                     const char *tensor, DataType dtype) {
  signature_tensor port = {arena_format(memory, "%s/%s", key, part), tensor, {.dtype = dtype}};
  return port.key && VECTOR_PUSH(memory, ports, port);
}

static bool add_ports(arena *memory, signature_tensors *ports, const char *key,
                      const TensorInfo *info) {
  const TensorInfo__CooSparse *sparse = info->coo_sparse;
  if (sparse)
    return add_part(memory, ports, key, "indices", sparse->indices_tensor_name, DT(INT64)) &&
           add_part(memory, ports, key, "values", sparse->values_tensor_name, info->dtype) &&
           add_part(memory, ports, key, "dense_shape", sparse->dense_shape_tensor_name, DT(INT64));
  if (info->composite_tensor) {
    for (size_t i = 0; i < info->composite_tensor->n_components; i++) {
      const char *part = arena_format(memory, "%s/%zu", key, i);
      if (!part || !add_ports(memory, ports, part, info->composite_tensor->components[i]))
        return false;
    }
    return true;
  }
  signature_tensor port = {key, name_of(info), {.dtype = dtype_base(info->dtype)}};
  return (!info->tensor_shape || shape_from_proto(memory, info->tensor_shape, &port.type.shape)) &&
         VECTOR_PUSH(memory, ports, port);
}

static bool read_signatures(arena *memory, graphferry_model *model) {
  for (size_t i = 0; i < model->meta->n_signature_def; i++) {
    const SignatureDef *def = model->meta->signature_def[i]->value;
    model_signature signature = {
        model->meta->signature_def[i]->key, def->method_name, {0}, {0}, def};
    for (size_t k = 0; k < def->n_inputs; k++)
      if (!add_ports(memory, &signature.inputs, def->inputs[k]->key, def->inputs[k]->value))
        return false;
    for (size_t k = 0; k < def->n_outputs; k++)
      if (!add_ports(memory, &signature.outputs, def->outputs[k]->key, def->outputs[k]->value))
        return false;
    if (text_equal(signature.name, INIT_OP_SIGNATURE)) {
      for (size_t k = 0; k < signature.outputs.count; k++)
        if (!VECTOR_PUSH(memory, &model->init_ops, signature.outputs.items[k].tensor)) return false;
    } else if (!text_equal(signature.name, TRAIN_OP_SIGNATURE) &&
               !VECTOR_PUSH(memory, &model->signatures, signature)) {
      return false;
    }
  }
  return true;
}

/* Models that are older than the signature for it name their init op in a collection. */
static bool read_init_ops(arena *memory, graphferry_model *model) {
  static const char *const keys[] = {"saved_model_main_op", "legacy_init_op", "table_initializer"};
  for (size_t i = 0; i < COUNT_OF(keys) && !model->init_ops.count; i++) {
    const CollectionDef *collection = meta_graph_collection(model->meta, keys[i]);
    for (size_t k = 0; collection && collection->node_list && k < collection->node_list->n_value;
         k++)
      if (!VECTOR_PUSH(memory, &model->init_ops, collection->node_list->value[k])) return false;
  }
  return true;
}

static bool add_asset(arena *memory, graphferry_model *model, const AssetFileDef *def) {
  return !def->tensor_info || VECTOR_PUSH(memory, &model->assets,
                                          (model_asset){def->filename, name_of(def->tensor_info)});
}

graphferry_status any_pack_asset(arena *memory, AnyPart *any, const AssetFileDef *asset,
                                 graphferry_error *error) {
  span packed;
  TRY(wire_encode_to_arena(memory, &asset->base, &packed, error));
  any->value = bytes_of_span(packed);
  any->type_url = "type.googleapis.com/tensorflow.AssetFileDef";
  any->expanded = NULL;
  return GRAPHFERRY_OK;
}

/* Gives each Any that text spelt out the form that it has in a binary file. */
static graphferry_status pack_collections(arena *memory, const MetaGraphDef *meta,
                                          graphferry_error *error) {
  for (size_t i = 0; i < meta->n_collection_def; i++) {
    const CollectionDef__AnyList *list = meta->collection_def[i]->value->any_list;
    for (size_t k = 0; list && k < list->n_value; k++)
      if (list->value[k]->expanded)
        TRY(any_pack_asset(memory, list->value[k], list->value[k]->expanded, error));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status read_assets(arena *memory, graphferry_model *model,
                                     graphferry_error *error) {
  for (size_t i = 0; i < model->meta->n_asset_file_def; i++)
    TRY_ALLOC(error, add_asset(memory, model, model->meta->asset_file_def[i]));
  const CollectionDef *older = meta_graph_collection(model->meta, "saved_model_assets");
  if (model->assets.count || !older || !older->any_list) return GRAPHFERRY_OK;
  for (size_t i = 0; i < older->any_list->n_value; i++) {
    ProtobufCMessage *def;
    TRY_AT(error,
           wire_decode(memory, &asset_file_def__descriptor,
                       span_of_bytes(older->any_list->value[i]->value), &def, error),
           "asset %zu", i);
    TRY_ALLOC(error, add_asset(memory, model, (const AssetFileDef *)def));
  }
  return GRAPHFERRY_OK;
}

static bool list_variables(graphferry_graph *graph, graphferry_model *model) {
  const graph_function *main = graph_main(graph);
  for (size_t i = 0; i < main->nodes.count; i++) {
    const graph_node *node = main->nodes.items[i];
    if (!node_is_variable(node)) continue;
    model_variable listed = {.name = node->name, .is_ref = variable_is_ref(node)};
    if (!variable_type(graph->memory, node, &listed.type) ||
        !VECTOR_PUSH(graph->memory, &model->variables, listed))
      return false;
  }
  return true;
}

/* An index has the checksum of every value. Zero if there is none. */
static uint64_t hash_index(arena *memory, const char *prefix) {
  SCOPED_ARENA scratch = arena_create_child(memory);
  const char *path = scratch ? arena_format(scratch, "%s.index", prefix) : NULL;
  span index;
  graphferry_error ignored = {0};
  return path && input_map(scratch, path, &index, &ignored) == GRAPHFERRY_OK ? hash_span(0, index)
                                                                             : 0;
}

void model_note_checkpoint(graphferry_model *model) {
  model->has_checkpoint = checkpoint_exists(model->graph->memory, model->checkpoint);
  if (model->has_checkpoint)
    model->index_hash = hash_index(model->graph->memory, model->checkpoint);
}

graphferry_status model_open_checkpoint(arena *memory, const graphferry_model *model,
                                        const graphferry_listener *listener, checkpoint **out,
                                        graphferry_error *error) {
  uint64_t hash = model->index_hash ? hash_index(memory, model->checkpoint) : 0;
  if (hash && hash != model->index_hash)
    return error_set(error, GRAPHFERRY_IO_FAILED,
                     "the checkpoint '%s' has changed since the model was loaded; load it again",
                     model->checkpoint);
  return checkpoint_open(memory, model->checkpoint, listener, out, error);
}

static graphferry_status find_files(arena *memory, const char *given_checkpoint,
                                    graphferry_model *model, graphferry_error *error) {
  static const char *const endings[] = {".gz", ".pbtxt", ".pb", ".txt", ".meta"};
  if (model->source.path) {
    char *path = arena_text(memory, span_of(model->source.path));
    TRY_ALLOC(error, path && (model->source.path = arena_text(memory, span_of(path))));
    if (model->source.format == GRAPHFERRY_FORMAT_SAVED_MODEL) {
      model->folder = dirname(path);
      TRY_ALLOC(error, path = arena_format(memory, "%s/" SAVED_MODEL_CHECKPOINT, model->folder));
    }
    for (size_t i = 0; i < COUNT_OF(endings); i++)
      if (span_ends_with(span_of(path), endings[i])) path[strlen(path) - strlen(endings[i])] = '\0';
    model->checkpoint = path;
  }
  model->checkpoint_is_given = given_checkpoint != NULL;
  if (given_checkpoint) TRY(checkpoint_find(memory, given_checkpoint, &model->checkpoint, error));
  model_note_checkpoint(model);
  return GRAPHFERRY_OK;
}

/* Fills an empty graph from a MetaGraph. `positions` is what text_decode gave, or NULL. */
static graphferry_status graph_from_meta_graph(graphferry_graph *graph, const MetaGraphDef *meta,
                                               const pointer_map *positions,
                                               graphferry_error *error) {
  if (!meta->graph_def)
    return error_set(error, GRAPHFERRY_INVALID_GRAPH, "the MetaGraph holds no graph");
  const OpList *ops = meta->meta_info_def ? meta->meta_info_def->stripped_op_list : NULL;
  TRY_AT(error, ops ? op_registry_add(&graph->ops, ops, error) : GRAPHFERRY_OK,
         "the model's op list");
  return graph_from_def(graph, meta->graph_def, positions, error);
}

SavedModel *saved_model_of(arena *memory, MetaGraphDef *only) {
  SavedModel *saved = message_new(memory, &saved_model__descriptor);
  if (!saved || !(saved->meta_graphs = ARENA_NEW(memory, MetaGraphDef *))) return NULL;
  saved->saved_model_schema_version = 1;
  saved->meta_graphs[saved->n_meta_graphs++] = only;
  return saved;
}

static graphferry_status decode(arena *memory, const model_source *source, pointer_map *positions,
                                const SavedModel **out, graphferry_error *error) {
  bool is_saved_model = source->format == GRAPHFERRY_FORMAT_SAVED_MODEL;
  const ProtobufCMessageDescriptor *type =
      is_saved_model ? &saved_model__descriptor : &meta_graph_def__descriptor;
  ProtobufCMessage *message;
  TRY(source->is_text ? text_decode(memory, type, source->bytes, positions, &message, error)
                      : wire_decode(memory, type, source->bytes, &message, error));
  SavedModel *saved =
      is_saved_model ? (SavedModel *)message : saved_model_of(memory, (MetaGraphDef *)message);
  TRY_ALLOC(error, *out = saved);
  for (size_t i = 0; i < saved->n_meta_graphs; i++)
    TRY(pack_collections(memory, saved->meta_graphs[i], error));
  return GRAPHFERRY_OK;
}

graphferry_status model_read(graphferry_graph *graph, const model_source *source,
                             const graphferry_model_options *options, graphferry_model **out,
                             graphferry_error *error) {
  arena *memory = graph->memory;
  graphferry_model *model = *out = ARENA_NEW(memory, graphferry_model);
  TRY_ALLOC(error, model);
  *model = (graphferry_model){.graph = graph, .source = *source};
  pointer_map positions = {0};
  TRY(decode(memory, source, &positions, &model->message, error));
  TRY(choose_by_tags(memory, model->message, options, model, error));
  TRY(graph_from_meta_graph(graph, model->meta, source->is_text ? &positions : NULL, error));
  TRY(find_files(memory, options->checkpoint, model, error));
  return model_describe(model, error);
}

/* Only a MetaGraph lists the restore op and the init op, but TensorFlow always names them alike. */
static bool find_loading_ops(arena *memory, const graph_function *main, MetaGraphDef *meta,
                             const char **init_op) {
  for (size_t i = 0; i < main->nodes.count; i++) {
    const char *name = main->nodes.items[i]->name;
    if (text_equal(name, "init_all_tables")) *init_op = name;
    if (!span_ends_with(span_of(name), "/restore_all")) continue;
    if (!(meta->saver_def = message_new(memory, &saver_def__descriptor))) return false;
    meta->saver_def->restore_op_name = (char *)name;
  }
  return true;
}

graphferry_status model_from_graph_def(graphferry_graph *graph, GraphDef *def,
                                       const graphferry_model_options *options,
                                       graphferry_model **out, graphferry_error *error) {
  arena *memory = graph->memory;
  graphferry_model *model = ARENA_NEW(memory, graphferry_model);
  MetaGraphDef *meta = message_new(memory, &meta_graph_def__descriptor);
  const char *init_op = NULL;
  TRY_ALLOC(error, model && meta && find_loading_ops(memory, graph_main(graph), meta, &init_op));
  meta->graph_def = def;
  *model = (graphferry_model){.graph = graph,
                              .meta = meta,
                              .source.format = GRAPHFERRY_FORMAT_META_GRAPH,
                              .restores_by_name = true};
  TRY_ALLOC(error, model->message = saved_model_of(memory, meta));
  TRY(model_describe(model, error));
  *out = model->variables.count ? model : NULL;
  TRY_ALLOC(error, !init_op || VECTOR_PUSH(memory, &model->init_ops, init_op));
  return *out ? find_files(memory, options->checkpoint, model, error) : GRAPHFERRY_OK;
}

graphferry_status model_of_checkpoint(graphferry_graph *graph, const char *prefix,
                                      graphferry_model **out, graphferry_error *error) {
  arena *memory = graph->memory;
  graphferry_model *model = *out = ARENA_NEW(memory, graphferry_model);
  MetaGraphDef *meta = message_new(memory, &meta_graph_def__descriptor);
  TRY_ALLOC(error, model && meta);
  *model = (graphferry_model){.graph = graph,
                              .message = saved_model_of(memory, meta),
                              .meta = meta,
                              .source.format = GRAPHFERRY_FORMAT_CHECKPOINT,
                              .checkpoint = prefix,
                              .written_by = ""};
  TRY_ALLOC(error, model->message);
  graph->format = GRAPHFERRY_FORMAT_CHECKPOINT;
  model_note_checkpoint(model);
  checkpoint *from;
  checkpoint_entries entries;
  TRY(checkpoint_open(memory, prefix, NULL, &from, error));
  TRY(checkpoint_list(from, &entries, error));
  for (size_t i = 0; i < entries.count; i++) {
    model_variable listed = {.name = arena_text(memory, entries.items[i].key),
                             .type = entries.items[i].type};
    TRY_ALLOC(error, listed.name && VECTOR_PUSH(memory, &model->variables, listed));
  }
  return GRAPHFERRY_OK;
}

graphferry_status model_require_graph(const graphferry_model *model, graphferry_error *error) {
  if (model->source.format != GRAPHFERRY_FORMAT_CHECKPOINT) return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_INVALID_ARGUMENT, "%s", CHECKPOINT_HAS_NO_GRAPH);
}

graphferry_status model_of_meta_graph(arena *memory, const graphferry_model *model, size_t index,
                                      graphferry_model *out, graphferry_error *error) {
  graphferry_graph *graph = graph_owned_by(memory, graph_create(arena_create()));
  TRY_ALLOC(error, graph);
  *out = (graphferry_model){.graph = graph, .meta = model->message->meta_graphs[index]};
  out->message = saved_model_of(graph->memory, (MetaGraphDef *)out->meta);
  TRY_ALLOC(error,
            out->message && op_registry_copy(graph->memory, &model->graph->ops, &graph->ops));
  graph->plugin_ops = model->graph->plugin_ops;
  TRY(graph_from_meta_graph(graph, out->meta, NULL, error));
  return model_describe(out, error);
}

/* The lists may be shared with a model that this one was copied from. */
#define FORGET(list) ((list).count = (list).capacity = 0)

graphferry_status model_describe(graphferry_model *model, graphferry_error *error) {
  arena *memory = model->graph->memory;
  const MetaGraphDef *meta = model->meta;
  FORGET(model->signatures), FORGET(model->variables), FORGET(model->assets),
      FORGET(model->init_ops);
  model->tags = tags_of(meta);
  model->written_by = meta->meta_info_def ? meta->meta_info_def->tensorflow_version : "";
  if (meta->saver_def && *meta->saver_def->restore_op_name)
    model->restore_op = meta->saver_def->restore_op_name;
  TRY_ALLOC(error, read_signatures(memory, model) && read_init_ops(memory, model) &&
                       list_variables(model->graph, model));
  return read_assets(memory, model, error);
}

void signature_refine_shapes(graph_function *cut, const signature_tensors *inputs) {
  for (size_t i = 0; i < cut->arguments.count && i < inputs->count; i++) {
    shape *own = &cut->arguments.items[i]->outputs->shape;
    if (!own->ranked && inputs->items[i].type.shape.rank) *own = inputs->items[i].type.shape;
  }
}

bool asset_name_is_inside(const char *name) {
  span text = span_of(name);
  return span_starts_with(text, "assets/") && !strstr(name, "/../") && !span_ends_with(text, "/..");
}

graphferry_status model_find_asset(arena *memory, const graphferry_model *model, size_t index,
                                   model_file *out, graphferry_error *error) {
  const char *file = model->assets.items[index].file;
  *out = (model_file){.name = arena_format(memory, "assets/%s", file)};
  TRY_ALLOC(error, out->name);
  if (!asset_name_is_inside(out->name))
    return error_set(error, GRAPHFERRY_INVALID_GRAPH, "the asset '%s' leads outside assets/", file);
  const model_file *held = string_map_get(&model->held_files, span_of(out->name));
  if (held)
    *out = *held;
  else if (model->folder)
    TRY_ALLOC(error, out->path = arena_format(memory, "%s/%s", model->folder, out->name));
  return GRAPHFERRY_OK;
}
