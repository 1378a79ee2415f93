/* A frozen graph must run on another machine. So it holds its vocabularies, and names any other
 * asset by its path within the model's folder. */
#include <unistd.h>

#include "graph/resolve.h"
#include "graph/tensor.h"
#include "models/checkpoint/crc32c.h"
#include "models/freeze/freeze.h"
#include "models/freeze/freezer.h"
#include "models/freeze/vocabulary.h"
#include "models/variables.h"
#include "support/input.h"
#include "transforms/replace_op.h"
#include "transforms/rewriter.h"

bool freezer_place_asset(freezer *freeze, size_t index, graph_node *node) {
  arena *memory = freeze->graph->memory;
  const char *path = arena_format(memory, "assets/%s", freeze->model->assets.items[index].file);
  ProtobufCBinaryData *string = ARENA_NEW(memory, ProtobufCBinaryData);
  if (!path || !string) return false;
  *string = bytes_of_span(span_of(path));
  const TensorProto *value =
      tensor_encode_list(memory, &(tensor_view){DT(STRING), SCALAR_SHAPE, 1, 1, NULL, string}, 1);
  return value && node_replace_with_const(freeze->graph, node, DT(STRING), value) &&
         attr_set(memory, &node->attrs, ASSET_FILE_KEY,
                  attr_string(memory, span_of(path + strlen("assets/")))) &&
         pointer_map_put(freeze->scratch, &freeze->asset_of, node, map_value_of_index(index));
}

/* Where a value comes from, past Identities and v1 control flow. */
static graph_node *origin_of(graph_node *node) {
  while (node->inputs.count && node->kind != NODE_MERGE && node->kind != NODE_NEXT_ITERATION &&
         !node_has_trait(node, TRAIT_IDENTITY_N) &&
         (variable_use_of(node, 0, false).kind == USE_FORWARD ||
          variable_use_of(node, 0, true).kind == USE_FORWARD))
    node = node->inputs.items[0].node;
  return node;
}

static graphferry_status read_asset(const freezer *freeze, size_t index, span *out) {
  model_file file;
  TRY(model_find_asset(freeze->scratch, freeze->model, index, &file, freeze->error));
  *out = file.contents;
  if (file.path && access(file.path, F_OK) == 0)
    return input_map(freeze->scratch, file.path, out, freeze->error);
  return GRAPHFERRY_OK;
}

/* The initializer takes over the control inputs on the way from the path, which say when it runs.
 */
static void replace_initializer(rewriter *rewrite, const graph_node *path,
                                TensorProto *const *columns) {
  graph_node *node = rewrite->node;
  arena *memory = rewrite->graph->memory;
  for (const graph_node *step = node->inputs.items[1].node;; step = step->inputs.items[0].node) {
    for (size_t k = 0; k < step->controls.count; k++)
      rewrite_require(rewrite, graph_add_control(rewrite->graph, node, step->controls.items[k]));
    if (step == path) break;
  }
  graph_edge table = rewrite_input(rewrite, 0);
  graph_edge keys =
      rewrite_emit_with(rewrite, "Const", "value", attr_tensor(memory, columns[0]), (edge_list){0});
  graph_edge values =
      rewrite_emit_with(rewrite, "Const", "value", attr_tensor(memory, columns[1]), (edge_list){0});
  rewrite_replace(rewrite,
                  dtype_is_ref(edge_type(table).dtype) ? "InitializeTable" : "InitializeTableV2",
                  EDGES(table, keys, values));
}

/* A missing file is left as an asset, of which the user hears. */
static graphferry_status embed(freezer *freeze, rewriter *rewrite) {
  static const char *const keys[][2] = {{"key_index", "key_dtype"}, {"value_index", "value_dtype"}};
  const graph_node *node = rewrite->node, *table = origin_of(node->inputs.items[0].node);
  const graph_node *path = origin_of(node->inputs.items[1].node);
  const void *asset = pointer_map_get(&freeze->asset_of, path);
  if (!asset || !node_has_trait(table, TRAIT_STATIC_TABLE)) return GRAPHFERRY_OK;
  span text;
  TensorProto *columns[COUNT_OF(keys)];
  graphferry_status status = read_asset(freeze, map_index_of_value(asset), &text);
  if (status == GRAPHFERRY_OK && !text.data) return status;
  for (size_t i = 0; i < COUNT_OF(keys) && status == GRAPHFERRY_OK; i++)
    status =
        vocabulary_read(freeze->graph->memory, text, node, keys[i][0],
                        attr_as_type(node_attr(table, keys[i][1])), &columns[i], freeze->error);
  if (status != GRAPHFERRY_OK)
    return error_prefix(freeze->error, status, "vocabulary '%s'",
                        freeze->model->assets.items[map_index_of_value(asset)].file);
  replace_initializer(rewrite, path, columns);
  return rewrite->status;
}

/* TensorFlow names a table after the path that its file had when the model was made. */
static bool hide_path(arena *memory, graph_node *table) {
  span name = attr_as_string(attr_find(table->attrs, "shared_name"));
  if (!span_starts_with(name, "hash_table_") || span_find(name, '/') == name.size) return true;
  crc32c_engine engine;
  crc32c_prepare(&engine);
  const char *hidden = arena_format(memory, "hash_table_%08x", crc32c_extend(&engine, 0, name));
  return hidden &&
         attr_set(memory, &table->attrs, "shared_name", attr_string(memory, span_of(hidden)));
}

graphferry_status freezer_embed_vocabularies(freezer *freeze) {
  graphferry_graph *graph = freeze->graph;
  rewriter rewrite = {
      .graph = graph, .function = freeze->main, .error = freeze->error, .scratch = freeze->scratch};
  if (!freeze->model->assets.count) return GRAPHFERRY_OK;
  for (size_t i = 0, count = freeze->main->nodes.count; i < count; i++) {
    rewrite.node = freeze->main->nodes.items[i];
    if (node_has_trait(rewrite.node, TRAIT_READS_VOCABULARY)) TRY(embed(freeze, &rewrite));
  }
  for (size_t id = 0; id < graph->functions.count; id++)
    for (size_t i = 0; i < graph->functions.items[id]->nodes.count; i++) {
      graph_node *node = graph->functions.items[id]->nodes.items[i];
      TRY_ALLOC(freeze->error,
                !node_has_trait(node, TRAIT_STATIC_TABLE) || hide_path(graph->memory, node));
    }
  return graph_resolve_function(graph, freeze->main, freeze->error);
}

graphferry_status freezer_report_assets(const freezer *freeze) {
  for (size_t i = 0; freeze->model->assets.count && i < freeze->main->nodes.count; i++) {
    const graph_node *node = freeze->main->nodes.items[i];
    const void *asset = pointer_map_get(&freeze->asset_of, node);
    model_file file;
    if (!asset || !node_has_trait(node, TRAIT_CONSTANT)) continue;
    TRY(model_find_asset(freeze->scratch, freeze->model, map_index_of_value(asset), &file,
                         freeze->error));
    bool exists = file.path ? access(file.path, F_OK) == 0 : file.contents.data != NULL;
    listener_tell(freeze->listener, exists ? GRAPHFERRY_SEVERITY_NOTE : GRAPHFERRY_SEVERITY_WARNING,
                  NO_POSITION,
                  "the file 'assets/%s'%s must travel with the graph, which opens it under that "
                  "path from the "
                  "working directory; feed '%s:0' to give another",
                  freeze->model->assets.items[map_index_of_value(asset)].file,
                  exists ? "" : ", which is missing,", node->name);
  }
  return GRAPHFERRY_OK;
}
