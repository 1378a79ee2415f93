#include "formats/load.h"

#include <dirent.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/event_file.h"
#include "formats/module.h"
#include "formats/recognize.h"
#include "graph/graph_def.h"
#include "models/freeze/freeze.h"
#include "proto/text.h"
#include "proto/wire.h"
#include "support/input.h"
#include "transforms/cut/cut.h"

static graphferry_status load_message(arena *memory, const ProtobufCMessageDescriptor *descriptor,
                                      span bytes, bool is_text, pointer_map *positions,
                                      ProtobufCMessage **out, graphferry_error *error) {
  return is_text ? text_decode(memory, descriptor, bytes, positions, out, error)
                 : wire_decode(memory, descriptor, bytes, out, error);
}

static graphferry_status load_message_bytes(arena *memory,
                                            const ProtobufCMessageDescriptor *descriptor,
                                            span bytes, ProtobufCMessage **out,
                                            graphferry_error *error) {
  /* An empty file of debug info is normal. An empty op list is a mistake, which this reports. */
  if (bytes.size || descriptor == &op_list__descriptor) TRY(recognize_foreign(bytes, error));
  return load_message(memory, descriptor, bytes, recognize_text(bytes), NULL, out, error);
}

graphferry_status load_message_file(arena *memory, const ProtobufCMessageDescriptor *descriptor,
                                    const char *path, ProtobufCMessage **out,
                                    graphferry_error *error) {
  span bytes;
  TRY(input_read(memory, path, &bytes, error));
  return load_message_bytes(memory, descriptor, bytes, out, error);
}

/* From `path` or, if that is NULL, from a copy of `given`. */
static graphferry_status add_ops(graphferry_graph *graph, const char *path, graphferry_bytes given,
                                 graphferry_error *error) {
  span bytes = {arena_copy(graph->memory, given.data, given.size), given.size};
  TRY_ALLOC(error, bytes.data);
  TRY(path ? input_read(graph->memory, path, &bytes, error)
           : input_inflate(graph->memory, &bytes, error));
  ProtobufCMessage *list;
  TRY(load_message_bytes(graph->memory, &op_list__descriptor, bytes, &list, error));
  const OpList *ops = (const OpList *)list;
  for (size_t i = 0; i < ops->n_op; i++)
    TRY_ALLOC(error, string_map_put(graph->memory, &graph->plugin_ops, span_of(ops->op[i]->name),
                                    ops->op[i]));
  return op_registry_add(&graph->ops, ops, error);
}

graphferry_status load_start(arena *memory, const graphferry_read_options *options,
                             graphferry_graph **out, graphferry_error *error) {
  TRY_ALLOC(error, *out = graph_create(memory));
  if (!options) return GRAPHFERRY_OK;
  arena_watch(memory, &options->listener);
  if (options->copy_files) arena_forbid_mapped_files(memory);
  for (size_t i = 0; i < options->op_list_count; i++)
    TRY_AT(error, add_ops(*out, NULL, options->op_lists[i], error), "op list %zu", i + 1);
  for (size_t i = 0; i < options->op_files.count; i++) {
    const char *path = options->op_files.items[i];
    graphferry_status status = add_ops(*out, path, (graphferry_bytes){0}, error);
    if (status != GRAPHFERRY_OK) {
      error_blame_file(error, "op list", path);
      return status;
    }
  }
  return GRAPHFERRY_OK;
}

graphferry_status load_finish(graphferry_status status, graphferry_graph **graph,
                              graphferry_error *error) {
  if (*graph) status = arena_unwatch((*graph)->memory, status, error);
  if (status == GRAPHFERRY_OK) return status;
  graph_destroy(*graph);
  *graph = NULL;
  return status;
}

static graphferry_status load_graph_def(graphferry_graph *graph, span bytes, bool is_text,
                                        const graphferry_model_options *options,
                                        graphferry_model **model, graphferry_error *error) {
  pointer_map positions = {0};
  ProtobufCMessage *def;
  TRY(load_message(graph->memory, &graph_def__descriptor, bytes, is_text, &positions, &def, error));
  TRY(graph_from_def(graph, (const GraphDef *)def, &positions, error));
  if (options->checkpoint || options->explicit_state)
    TRY(model_from_graph_def(graph, (GraphDef *)def, options, model, error));
  if (*model) graph->format = GRAPHFERRY_FORMAT_META_GRAPH;
  return GRAPHFERRY_OK;
}

static graphferry_status load_mlir(graphferry_graph *graph, span bytes, const char *file,
                                   const graphferry_read_options *options, module_model model,
                                   graphferry_error *error) {
  char *path = arena_text(graph->memory, span_of(file ? file : ""));
  TRY_ALLOC(error, path);
  model.folder = options->model.model_folder ? options->model.model_folder : dirname(path);
  TRY(load_module(graph, bytes,
                  (export_options){.listener = &options->listener, .entry = options->entry}, &model,
                  options->defer_cleanup, error));
  if (!*model.out || (!options->model.checkpoint && !options->model.tags.count))
    return GRAPHFERRY_OK;
  return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                   "a module has one set of values and of tags, so `checkpoint` and `tags` would "
                   "have no effect");
}

/* Sets `*model` if the bytes hold one. A graph on its own is cut. */
static graphferry_status read_bytes(graphferry_graph *graph, span bytes, const char *file,
                                    const graphferry_read_options *options, bool wants_graph,
                                    graphferry_model **model, graphferry_error *error) {
  recognized input;
  *model = NULL;
  TRY(input_inflate(graph->memory, &bytes, error));
  if (event_file_recognize(bytes))
    TRY(event_file_find_graph(bytes, &options->listener, &bytes, error));
  TRY(recognize(bytes, &input, error));
  graph->format = input.format;
  if (options->entry && !format_is_mlir(input.format))
    return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                     "`entry` picks a function of an MLIR module, and this is not MLIR");
  switch (input.format) {
  case GRAPHFERRY_FORMAT_SAVED_MODEL:
  case GRAPHFERRY_FORMAT_META_GRAPH:
    return model_read(graph, &(model_source){input.format, input.is_text, bytes, file},
                      &options->model, model, error);
  case GRAPHFERRY_FORMAT_MLIR_TEXT:
  case GRAPHFERRY_FORMAT_MLIR_BYTECODE:
    TRY(load_mlir(graph, bytes, file, options, (module_model){NULL, wants_graph, model}, error));
    break;
  default: TRY(load_graph_def(graph, bytes, input.is_text, &options->model, model, error));
  }
  return *model || cut_is_empty(&options->cut) ? GRAPHFERRY_OK
                                               : graph_cut(graph, &options->cut, error);
}

/* Nobody else has the model, so its own graph is frozen, which spares a clone. */
graphferry_status load_bytes(graphferry_graph *graph, span bytes, const char *file,
                             const graphferry_read_options *options, graphferry_error *error) {
  graphferry_model *model;
  TRY(read_bytes(graph, bytes, file, options, true, &model, error));
  return model ? model_freeze(model, graph, options, error) : GRAPHFERRY_OK;
}

/* The message of the SavedModel that `path` is the folder of, or NULL in `*out`. */
static graphferry_status find_saved_model(arena *memory, const char *path, const char **out,
                                          graphferry_error *error) {
  static const char *const names[] = {"saved_model.pb", "saved_model.pbtxt", "saved_model.cpb"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    TRY_ALLOC(error, *out = arena_format(memory, "%s/%s", path, names[i]));
    if (access(*out, F_OK) == 0) return GRAPHFERRY_OK;
  }
  *out = NULL;
  return GRAPHFERRY_OK;
}

/* A server's folder holds a SavedModel for each version, and the last is the newest. */
static graphferry_status refuse_folder(arena *memory, const char *folder, graphferry_error *error) {
  struct dirent **entries;
  const char *advice = "name a file in it";
  int count = scandir(folder, &entries, NULL, versionsort);
  for (int i = 0; i < count; i++) {
    const char *name = entries[i]->d_name, *model = NULL;
    const char *path = arena_format(memory, "%s/%s", folder, name);
    if (path && *name != '.') (void)find_saved_model(memory, path, &model, error);
    if (model) advice = arena_format(memory, "name one of the models in it, such as %s", name);
    if (strstr(name, "tfevents"))
      advice = arena_format(memory, "for a TensorBoard log, name an event file such as %s", name);
    free(entries[i]);
  }
  if (count >= 0) free((void *)entries);
  TRY_ALLOC(error, advice);
  return error_set(error, GRAPHFERRY_MALFORMED,
                   "this is a folder, but not a SavedModel: it has no saved_model.pb or "
                   "saved_model.pbtxt; %s",
                   advice);
}

/* The prefix of the checkpoint that `path` names, or NULL in `*out` if it names a graph. */
static graphferry_status find_checkpoint(arena *memory, const char *path, const char **out,
                                         graphferry_error *error) {
  const char *message, *prefix;
  *out = NULL;
  TRY(find_saved_model(memory, path, &message, error));
  if (message || text_equal(path, "-") || span_ends_with(span_of(path), ".meta"))
    return GRAPHFERRY_OK;
  TRY(checkpoint_find(memory, path, &prefix, error));
  if (checkpoint_exists(memory, prefix)) *out = prefix;
  return GRAPHFERRY_OK;
}

/* A folder stands for the SavedModel in it. */
static graphferry_status find_file(arena *memory, const char **path, graphferry_error *error) {
  struct stat file;
  bool exists = stat(*path, &file) == 0;
  if (exists && span_ends_with(span_of(*path), "saved_model_debug_info.pb"))
    return error_set(error, GRAPHFERRY_MALFORMED,
                     "this is a SavedModel's debug info; name the model's folder instead");
  if (exists && !S_ISDIR(file.st_mode)) return GRAPHFERRY_OK;
  const char *found;
  TRY(find_saved_model(memory, *path, &found, error));
  if (found) {
    *path = found;
    return GRAPHFERRY_OK;
  }
  TRY(find_checkpoint(memory, *path, &found, error));
  if (!found) return exists ? refuse_folder(memory, *path, error) : GRAPHFERRY_OK;
  const char *meta = arena_format(memory, "%s.meta", found);
  TRY_ALLOC(error, meta);
  if (access(meta, F_OK) != 0)
    return error_set(error, GRAPHFERRY_MALFORMED, "%s", CHECKPOINT_HAS_NO_GRAPH);
  return error_set(error, GRAPHFERRY_MALFORMED,
                   "this is a TensorFlow checkpoint; its graph is in '%s', so name that file",
                   meta);
}

graphferry_status load_input(arena *memory, const char *path, const char **file, span *bytes,
                             graphferry_error *error) {
  *file = text_equal(path, "-") ? NULL : path;
  if (*file) TRY(find_file(memory, file, error));
  return input_map(memory, *file ? *file : path, bytes, error);
}

graphferry_status load_file(const char *path, const graphferry_read_options *options,
                            graphferry_graph **out, graphferry_error *error) {
  const char *file;
  span bytes;
  TRY(load_start(arena_create(), options, out, error));
  TRY(load_input((*out)->memory, path, &file, &bytes, error));
  return load_bytes(*out, bytes, file, options, error);
}

graphferry_status load_memory(span bytes, const graphferry_read_options *options,
                              graphferry_graph **out, graphferry_error *error) {
  TRY(load_start(arena_create(), options, out, error));
  TRY_ALLOC(error, bytes.data = arena_text((*out)->memory, bytes));
  return load_bytes(*out, bytes, NULL, options, error);
}

graphferry_status load_whole(const char *path, const graphferry_read_options *options,
                             graphferry_graph **graph, graphferry_model **out,
                             graphferry_error *error) {
  const char *file;
  span bytes;
  TRY(load_start(arena_create(), options, graph, error));
  const char *prefix = NULL;
  if (options->model.allow_checkpoint) TRY(find_checkpoint((*graph)->memory, path, &prefix, error));
  if (prefix) return model_of_checkpoint(*graph, prefix, out, error);
  TRY(load_input((*graph)->memory, path, &file, &bytes, error));
  return read_bytes(*graph, bytes, file, options, false, out, error);
}
