#include "models/meta_graph.h"

#include <libgen.h>

#include "graph/graph_def.h"
#include "models/checkpoint/checkpoint.h"
#include "models/variables.h"
#include "proto/text.h"
#include "proto/wire.h"

/* These signatures name the ops that prepare and train the model. They cannot be called. */
static const char init_signature[] = "__saved_model_init_op";
static const char train_signature[] = "__saved_model_train_op";

static graphferry_strings tags_of(const MetaGraphPart *meta) {
  const MetaInfoPart *info = meta->meta_info_def;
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

static graphferry_status list_tag_choices(const SavedModelPart *model, const char *cause,
                                          graphferry_error *error) {
  writer choices = {0};
  for (size_t i = 0; i < model->n_meta_graphs; i++) {
    writer_text(&choices, i ? ", '" : "'");
    graphferry_strings tags = tags_of(model->meta_graphs[i]);
    for (size_t k = 0; k < tags.count; k++)
      writer_format(&choices, "%s%s", k ? "," : "", tags.items[k]);
    writer_char(&choices, '\'');
  }
  error_describe(error, "%s; choose with --tags from %.*s", cause,
                 SPAN_FORMAT(writer_contents(&choices)));
  writer_release(&choices);
  return GRAPHFERRY_INVALID_ARGUMENT;
}

static graphferry_status choose_by_tags(arena *memory, const SavedModelPart *model,
                                        graphferry_strings asked, model_summary *out,
                                        graphferry_error *error) {
  static const char *const serve[] = {"serve"};
  if (!model->n_meta_graphs)
    return error_set(error, GRAPHFERRY_INVALID_GRAPH, "the SavedModel holds no MetaGraph");
  graphferry_strings wanted = asked.count ? asked : (graphferry_strings){serve, 1};
  if (!asked.count && model->n_meta_graphs == 1) {
    out->meta = model->meta_graphs[0];
    return GRAPHFERRY_OK;
  }
  for (size_t i = 0; i < model->n_meta_graphs; i++) {
    const MetaGraphPart *meta = model->meta_graphs[i];
    if (!out->meta && tags_include(tags_of(meta), wanted) && tags_include(wanted, tags_of(meta)))
      out->meta = meta;
    if (meta != out->meta) TRY_ALLOC(error, VECTOR_PUSH(memory, &out->other_tags, tags_of(meta)));
  }
  if (out->meta) return GRAPHFERRY_OK;
  return list_tag_choices(
      model, asked.count ? "no MetaGraph has just these tags" : "there are several MetaGraphs",
      error);
}

const CollectionPart *meta_graph_collection(const MetaGraphPart *meta, const char *key) {
  for (size_t i = 0; i < meta->n_collection_def; i++)
    if (text_equal(meta->collection_def[i]->key, key)) return meta->collection_def[i]->value;
  return NULL;
}

static bool add_part(arena *memory, port_list *ports, const char *key, const char *part,
                     const char *tensor, DataType dtype) {
  model_port port = {arena_format(memory, "%s/%s", key, part), tensor, {.dtype = dtype}};
  return port.key && VECTOR_PUSH(memory, ports, port);
}

static bool add_ports(arena *memory, port_list *ports, const char *key, const TensorInfo *info) {
  const TensorInfo__Sparse *sparse = info->coo_sparse;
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
  model_port port = {key, info->name, {.dtype = dtype_base(info->dtype)}};
  return (!info->tensor_shape || shape_from_proto(memory, info->tensor_shape, &port.type.shape)) &&
         VECTOR_PUSH(memory, ports, port);
}

static bool read_signatures(arena *memory, model_summary *model) {
  for (size_t i = 0; i < model->meta->n_signature_def; i++) {
    const SignaturePart *def = model->meta->signature_def[i]->value;
    model_signature signature = {model->meta->signature_def[i]->key, def->method_name, {0}, {0}};
    for (size_t k = 0; k < def->n_inputs; k++)
      if (!add_ports(memory, &signature.inputs, def->inputs[k]->key, def->inputs[k]->value))
        return false;
    for (size_t k = 0; k < def->n_outputs; k++)
      if (!add_ports(memory, &signature.outputs, def->outputs[k]->key, def->outputs[k]->value))
        return false;
    if (text_equal(signature.name, init_signature)) {
      for (size_t k = 0; k < signature.outputs.count; k++)
        if (!VECTOR_PUSH(memory, &model->init_ops, signature.outputs.items[k].tensor)) return false;
    } else if (!text_equal(signature.name, train_signature) &&
               !VECTOR_PUSH(memory, &model->signatures, signature)) {
      return false;
    }
  }
  return true;
}

/* Models that are older than the signature for it name their init op in a collection. */
static bool read_init_ops(arena *memory, model_summary *model) {
  static const char *const keys[] = {"saved_model_main_op", "legacy_init_op", "table_initializer"};
  for (size_t i = 0; i < COUNT_OF(keys) && !model->init_ops.count; i++) {
    const CollectionPart *collection = meta_graph_collection(model->meta, keys[i]);
    for (size_t k = 0; collection && collection->node_list && k < collection->node_list->n_value;
         k++)
      if (!VECTOR_PUSH(memory, &model->init_ops, collection->node_list->value[k])) return false;
  }
  return true;
}

static bool add_asset(arena *memory, model_summary *model, const AssetFileDef *def) {
  return !def->tensor_info ||
         VECTOR_PUSH(memory, &model->assets, (model_asset){def->filename, def->tensor_info->name});
}

static graphferry_status read_assets(arena *memory, model_summary *model, graphferry_error *error) {
  for (size_t i = 0; i < model->meta->n_asset_file_def; i++)
    TRY_ALLOC(error, add_asset(memory, model, model->meta->asset_file_def[i]));
  const CollectionPart *older = meta_graph_collection(model->meta, "saved_model_assets");
  if (model->assets.count || !older || !older->any_list) return GRAPHFERRY_OK;
  for (size_t i = 0; i < older->any_list->n_value; i++) {
    const AssetAnyPart *any = older->any_list->value[i];
    ProtobufCMessage *def = (ProtobufCMessage *)any->expanded;
    graphferry_status status = def ? GRAPHFERRY_OK
                                   : wire_decode(memory, &asset_file_def__descriptor,
                                                 span_of_bytes(any->value), &def, error);
    if (status != GRAPHFERRY_OK) return error_prefix(error, status, "asset %zu", i);
    TRY_ALLOC(error, add_asset(memory, model, (const AssetFileDef *)def));
  }
  return GRAPHFERRY_OK;
}

static bool list_variables(graphferry_graph *graph, model_summary *model) {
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

static bool find_files(arena *memory, const model_source *source, const char *checkpoint_path,
                       model_summary *model) {
  char *path = source->path ? arena_text(memory, span_of(source->path)) : NULL;
  if (source->path && !path) return false;
  if (path && source->format == GRAPHFERRY_FORMAT_SAVED_MODEL) {
    model->folder = dirname(path);
    model->checkpoint = arena_format(memory, "%s/variables/variables", model->folder);
  } else if (path) {
    static const char *const endings[] = {".gz", ".pbtxt", ".pb", ".txt", ".meta"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
      if (span_ends_with(span_of(path), endings[i])) path[strlen(path) - strlen(endings[i])] = '\0';
    model->checkpoint = path;
  }
  if (checkpoint_path) {
    const char *kept = arena_text(memory, span_of(checkpoint_path));
    model->checkpoint = kept ? checkpoint_prefix(memory, kept) : NULL;
  }
  model->has_checkpoint = checkpoint_exists(memory, model->checkpoint);
  return model->checkpoint || (!path && !checkpoint_path);
}

static graphferry_status add_own_ops(graphferry_graph *graph, const MetaGraphPart *meta,
                                     graphferry_error *error) {
  const OpList *ops = meta->meta_info_def ? meta->meta_info_def->stripped_op_list : NULL;
  graphferry_status status = ops ? op_registry_add(&graph->ops, ops, error) : GRAPHFERRY_OK;
  return status == GRAPHFERRY_OK ? status : error_prefix(error, status, "the model's op list");
}

graphferry_status meta_graph_read(graphferry_graph *graph, const model_source *source,
                                  const graphferry_model_options *options, model_summary *out,
                                  graphferry_error *error) {
  arena *memory = graph->memory;
  bool is_saved_model = source->format == GRAPHFERRY_FORMAT_SAVED_MODEL;
  const ProtobufCMessageDescriptor *type =
      is_saved_model ? &saved_model_part__descriptor : &meta_graph_part__descriptor;
  pointer_map positions = {0};
  ProtobufCMessage *message;
  TRY(source->is_text ? text_decode(memory, type, source->bytes, &positions, &message, error)
                      : wire_decode(memory, type, source->bytes, &message, error));
  MetaGraphPart *only = (MetaGraphPart *)message;
  const SavedModelPart wrapper = {.n_meta_graphs = 1, .meta_graphs = &only};
  TRY(choose_by_tags(memory, is_saved_model ? (const SavedModelPart *)message : &wrapper,
                     options->tags, out, error));

  const MetaGraphPart *meta = out->meta;
  if (!meta->graph_def)
    return error_set(error, GRAPHFERRY_INVALID_GRAPH, "the MetaGraph holds no graph");
  TRY(add_own_ops(graph, meta, error));
  TRY(graph_from_def(graph, meta->graph_def, source->is_text ? &positions : NULL, error));
  out->tags = tags_of(meta);
  out->written_by = meta->meta_info_def ? meta->meta_info_def->tensorflow_version : "";
  if (meta->saver_def && *meta->saver_def->restore_op_name)
    out->restore_op = meta->saver_def->restore_op_name;
  TRY_ALLOC(error, read_signatures(memory, out) && read_init_ops(memory, out) &&
                       list_variables(graph, out) &&
                       find_files(memory, source, options->checkpoint, out));
  return read_assets(memory, out, error);
}
