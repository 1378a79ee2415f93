#include "models/save/save.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#include "models/checkpoint/checkpoint.h"
#include "proto/field.h"
#include "proto/text.h"
#include "proto/wire.h"
#include "support/input.h"
#include "support/output_folder.h"

enum { PROGRESS_STEP = 1 << 24 };

/* Shell patterns. These files are right only together, so none may outlive a replacement. */
static const char *const message_files[] = {"saved_model.pb", "saved_model.pbtxt",
                                            "saved_model.cpb", "fingerprint.pb", NULL};
static const char *const checkpoint_files[] = {SAVED_MODEL_CHECKPOINT ".index",
                                               SAVED_MODEL_CHECKPOINT ".data-*-of-*", NULL};
/* TensorFlow and Keras write these too, so a new model may replace them. */
static const char *const other_model_files[] = {"assets/*", "debug/saved_model_debug_info.pb",
                                                "keras_metadata.pb", NULL};

typedef struct saver {
  arena *memory;
  const graphferry_model *model;
  const char *path;
  const graphferry_save_options *options;
  graphferry_error *error;
  output_folder *folder;
  VECTOR(model_file) files; /* All but the message, and a checkpoint that is written anew. */
  string_map names;         /* Of all files of the result. */
  uint64_t copied_size, total_size;
} saver;

static bool matches(const char *name, const char *const *patterns) {
  for (; *patterns; patterns++)
    if (fnmatch(*patterns, name, 0) == 0) return true;
  return false;
}

static graphferry_status cannot_read(const saver *save, const char *path, int number) {
  char text[128];
  return error_set(save->error, GRAPHFERRY_IO_FAILED, "cannot read '%s': %s", path,
                   strerror_r(number, text, sizeof text));
}

static bool is_same_file(const char *path, const struct stat *file) {
  struct stat found;
  return stat(path, &found) == 0 && found.st_dev == file->st_dev && found.st_ino == file->st_ino;
}

/* Appends the names in a folder of the destination, each after `within`. It may not exist. */
static graphferry_status list_destination(const saver *save, const char *within, name_list *out) {
  const char *path = arena_format(save->memory, "%s/%s", save->path, within);
  TRY_ALLOC(save->error, path);
  DIR *listing = opendir(path);
  if (!listing)
    return errno == ENOENT || errno == ENOTDIR ? GRAPHFERRY_OK : cannot_read(save, path, errno);
  bool listed = true;
  for (const struct dirent *entry; listed && (entry = readdir(listing));) {
    if (text_equal(entry->d_name, ".") || text_equal(entry->d_name, "..")) continue;
    const char *name = arena_format(save->memory, "%s%s", within, entry->d_name);
    listed = name && VECTOR_PUSH(save->memory, out, name);
  }
  (void)closedir(listing);
  return listed ? GRAPHFERRY_OK : error_no_memory(save->error);
}

static graphferry_status check_destination(const saver *save, name_list *old) {
  TRY(list_destination(save, "", old));
  bool is_replaceable = !old->count;
  for (size_t i = 0; i < old->count; i++)
    is_replaceable |= matches(old->items[i], message_files) && *old->items[i] == 's';
  if (is_replaceable) return list_destination(save, "variables/", old);
  return error_set(
      save->error, GRAPHFERRY_INVALID_ARGUMENT,
      "the folder '%s' is neither empty nor a SavedModel: it holds '%s'; name a new one",
      save->path, old->items[0]);
}

/* Of two files with one name, the first counts. */
static graphferry_status add_file(saver *save, model_file file) {
  TRY_ALLOC(save->error, file.name);
  if (string_map_get(&save->names, span_of(file.name))) return GRAPHFERRY_OK;
  struct stat found = {.st_size = (off_t)file.contents.size};
  if (file.path && stat(file.path, &found) != 0) return cannot_read(save, file.path, errno);
  save->total_size += (uint64_t)found.st_size;
  TRY_ALLOC(save->error, VECTOR_PUSH(save->memory, &save->files, file) &&
                             string_map_put(save->memory, &save->names, span_of(file.name), save));
  return GRAPHFERRY_OK;
}

static graphferry_status add_copy(saver *save, const char *name, const char *path) {
  TRY_ALLOC(save->error, path);
  return add_file(save, (model_file){.name = name, .path = path});
}

static graphferry_status add_found(saver *save, FTS *walk, FTSENT *found, const char *name) {
  if (found->fts_info == FTS_DNR || found->fts_info == FTS_ERR || found->fts_info == FTS_NS)
    return cannot_read(save, found->fts_path, found->fts_errno);
  if (!*name || found->fts_info == FTS_DP) return GRAPHFERRY_OK;
  if (matches(name, message_files) || matches(name, checkpoint_files)) return GRAPHFERRY_OK;
  if (found->fts_info == FTS_F)
    return add_copy(save, name, arena_text(save->memory, span_of(found->fts_path)));
  if (found->fts_info != FTS_D) {
    listener_tell(&save->options->listener, GRAPHFERRY_SEVERITY_WARNING, NO_POSITION,
                  "'%s' is not copied: it is neither a file nor a folder", found->fts_path);
  } else if (is_same_file(save->path, found->fts_statp)) {
    (void)fts_set(walk, found, FTS_SKIP);
  } else {
    return output_folder_add_folder(save->folder, name, save->error);
  }
  return GRAPHFERRY_OK;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
  return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Adds all in `folder`, as if that were `name` within the model. Links are followed, since download
 * caches and build trees make models of them. */
static graphferry_status add_tree(saver *save, const char *folder, const char *name) {
  FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
  TRY_ALLOC(save->error, walk);
  graphferry_status status = GRAPHFERRY_OK;
  for (FTSENT *found; status == GRAPHFERRY_OK && (found = fts_read(walk));) {
    const char *rest = found->fts_level ? found->fts_path + strlen(folder) : "";
    const char *whole = arena_format(save->memory, "%s%s", name, rest);
    status = whole ? add_found(save, walk, found, whole + strspn(whole, "/"))
                   : error_no_memory(save->error);
  }
  (void)fts_close(walk);
  return status;
}

static graphferry_status add_assets(saver *save) {
  graphferry_model model = *save->model;
  if (!model.folder) model.folder = save->options->model_folder;
  for (size_t i = 0; i < model.assets.count; i++) {
    model_file file;
    TRY(model_find_asset(save->memory, &model, i, &file, save->error));
    struct stat found = {0};
    if (!file.contents.data && (!file.path || stat(file.path, &found) != 0))
      listener_tell(&save->options->listener, GRAPHFERRY_SEVERITY_WARNING, NO_POSITION,
                    "the asset '%s' is missing", file.name);
    else if (S_ISDIR(found.st_mode))
      TRY(add_tree(save, file.path, file.name));
    else
      TRY(add_file(save, file));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status start_file(saver *save, const char *name, writer **out) {
  TRY_ALLOC(save->error, string_map_put(save->memory, &save->names, span_of(name), save));
  return output_folder_add(save->folder, name, out, save->error);
}

static graphferry_status write_checkpoint(saver *save, arena *scratch,
                                          const checkpoint_values *values) {
  writer *data, *index;
  TRY(start_file(save, SAVED_MODEL_CHECKPOINT CHECKPOINT_ONLY_SHARD, &data));
  TRY(start_file(save, SAVED_MODEL_CHECKPOINT ".index", &index));
  TRY(checkpoint_write(scratch, values, data, index, &save->options->listener, save->error));
  return output_folder_end(save->folder, data, save->error);
}

static bool restores_only_v1(const graph_node *node) {
  return node_has_trait(node, TRAIT_RESTORES) && !text_equal(node->op, "RestoreV2");
}

/* A server skips a checkpoint that has no index. */
static graphferry_status rewrite_v1_checkpoint(saver *save, arena *scratch, checkpoint *from) {
  if (graph_any_node(save->model->graph, restores_only_v1))
    return error_set(save->error, GRAPHFERRY_UNSUPPORTED,
                     "its saver reads only V1 checkpoints, which a SavedModel cannot hold; name "
                     "`inputs` and `outputs` to freeze it, or to import it with `keep_variables`");
  checkpoint_entries entries;
  checkpoint_values values = {0};
  TRY(checkpoint_list(from, &entries, save->error));
  for (size_t i = 0; i < entries.count; i++) {
    TensorProto *tensor;
    const char *key = arena_text(scratch, entries.items[i].key);
    TRY_ALLOC(save->error, key);
    TRY_AT(save->error, checkpoint_read(from, span_of(key), span_of(""), &tensor, save->error),
           "'%s'", key);
    TRY_ALLOC(save->error, !*key || VECTOR_PUSH(scratch, &values, (checkpoint_value){key, tensor}));
  }
  return write_checkpoint(save, scratch, &values);
}

/* A checkpoint's files do not hold their own names, so they are copied as they are. */
static graphferry_status add_checkpoint(saver *save, arena *scratch) {
  const graphferry_model *model = save->model;
  if (model->held_values.count) return write_checkpoint(save, scratch, &model->held_values);
  if (!model->has_checkpoint && !model->checkpoint_is_given) {
    if (model->variables.count && model->restore_op)
      listener_tell(&save->options->listener, GRAPHFERRY_SEVERITY_WARNING, NO_POSITION,
                    "the model has variables, but its checkpoint is missing");
    return GRAPHFERRY_OK;
  }
  const SaverDef *saver_def = model->meta->saver_def;
  if ((!saver_def || !*saver_def->filename_tensor_name) &&
      model->source.format != GRAPHFERRY_FORMAT_SAVED_MODEL)
    return error_set(save->error, GRAPHFERRY_UNSUPPORTED,
                     "it has no SaverDef, so a server would not restore its variables; freeze it "
                     "with `outputs`");
  checkpoint *from;
  name_list endings = {0};
  TRY(model_open_checkpoint(scratch, model, &save->options->listener, &from, save->error));
  if (checkpoint_is_v1(from)) return rewrite_v1_checkpoint(save, scratch, from);
  TRY(checkpoint_verify_files(from, &endings, save->error));
  for (size_t i = 0; i < endings.count; i++)
    TRY(add_copy(save, arena_format(save->memory, SAVED_MODEL_CHECKPOINT "%s", endings.items[i]),
                 arena_format(save->memory, "%s%s", model->checkpoint, endings.items[i])));
  return GRAPHFERRY_OK;
}

static graphferry_status write_with_progress(saver *save, span contents, writer *out) {
  for (span step; contents.size && !out->failure; contents = span_after(contents, step.size)) {
    step = (span){contents.data, contents.size < PROGRESS_STEP ? contents.size : PROGRESS_STEP};
    if (listener_is_cancelled(&save->options->listener)) return error_cancelled(save->error);
    writer_span(out, step);
    save->copied_size += step.size;
    if (step.size == PROGRESS_STEP && save->copied_size < save->total_size)
      listener_progress(&save->options->listener, "writing the model", save->copied_size,
                        save->total_size);
  }
  return GRAPHFERRY_OK;
}

static graphferry_status map_file(const saver *save, arena *scratch, const char *path, span *out) {
  graphferry_status status = input_map(scratch, path, out, save->error);
  return status == GRAPHFERRY_OK ? status : error_prefix(save->error, status, "%s", path);
}

static graphferry_status copy_file(saver *save, arena *scratch, model_file file) {
  const char *target = arena_format(scratch, "%s/%s", save->path, file.name);
  TRY_ALLOC(save->error, target);
  struct stat old;
  bool exists = stat(target, &old) == 0;
  if (exists && file.path && is_same_file(file.path, &old)) return GRAPHFERRY_OK;
  if (file.path) TRY(map_file(save, scratch, file.path, &file.contents));
  if (exists && !matches(file.name, message_files) && !matches(file.name, checkpoint_files) &&
      !matches(file.name, other_model_files)) {
    span old_contents = {0};
    if (S_ISREG(old.st_mode)) TRY(map_file(save, scratch, target, &old_contents));
    if (old_contents.data && span_equal(old_contents, file.contents)) return GRAPHFERRY_OK;
    return error_set(save->error, GRAPHFERRY_INVALID_ARGUMENT,
                     "'%s' would be lost, as the model comes with another file of that name; move "
                     "it, or name a new folder",
                     target);
  }
  writer *out;
  TRY(output_folder_add(save->folder, file.name, &out, save->error));
  TRY(write_with_progress(save, file.contents, out));
  return output_folder_end(save->folder, out, save->error);
}

/* Each step has an arena of its own, so that what it maps is released before the next. */
static graphferry_status add_and_copy_files(saver *save) {
  arena *scratch = arena_create_child(save->memory);
  TRY_ALLOC(save->error, scratch);
  graphferry_status status = add_checkpoint(save, scratch);
  arena_destroy(scratch);
  for (size_t i = 0; status == GRAPHFERRY_OK && i < save->files.count; i++) {
    TRY_ALLOC(save->error, scratch = arena_create_child(save->memory));
    status = copy_file(save, scratch, save->files.items[i]);
    arena_destroy(scratch);
  }
  if (save->copied_size >= PROGRESS_STEP)
    listener_progress(&save->options->listener, "writing the model", save->total_size,
                      save->total_size);
  return status;
}

static bool lost_any(const MetaGraphDef *meta) {
  const AnyPart *info = meta->meta_info_def ? meta->meta_info_def->any_info : NULL;
  bool lost = info && !*info->type_url;
  for (size_t i = 0; i < meta->n_collection_def; i++) {
    const CollectionDef__AnyList *list = meta->collection_def[i]->value->any_list;
    for (size_t k = 0; list && k < list->n_value; k++) lost |= !*list->value[k]->type_url;
  }
  for (size_t i = 0; meta->object_graph_def && i < meta->object_graph_def->n_nodes; i++) {
    const SavedObject *object = meta->object_graph_def->nodes[i];
    lost |= object->serialized_user_proto && !*object->serialized_user_proto->type_url;
  }
  return lost;
}

static graphferry_status write_message(saver *save, bool is_unchanged) {
  const graphferry_model *model = save->model;
  SavedModel message = *model->message;
  MetaGraphDef only = *model->meta, *chosen = &only;
  if (model->tags_are_given || message.n_meta_graphs == 1) {
    message.meta_graphs = &chosen;
    message.n_meta_graphs = 1;
  }
  /* A loader chooses a MetaGraph by its tags, of which a .meta file has none. */
  if (model->source.format == GRAPHFERRY_FORMAT_META_GRAPH && !model->tags.count) {
    only.meta_info_def =
        message_start_from(save->memory, only.meta_info_def, &meta_info_def__descriptor);
    TRY_ALLOC(save->error, only.meta_info_def &&
                               MESSAGE_APPEND(save->memory, only.meta_info_def, tags, "serve"));
  }
  for (size_t i = 0; model->source.is_text && i < message.n_meta_graphs; i++)
    if (lost_any(message.meta_graphs[i]))
      return error_set(save->error, GRAPHFERRY_UNSUPPORTED,
                       "its text spells out an Any of a type that is unknown here, which would be "
                       "lost; save the model in binary format");
  writer *out;
  TRY(start_file(save, save->options->as_text ? "saved_model.pbtxt" : "saved_model.pb", &out));
  if (save->options->as_text) return text_encode(&message.base, TEXT_INDENTED, out, save->error);
  if (!is_unchanged) return wire_encode(&message.base, out, save->error);
  writer_span(out, model->source.bytes);
  return GRAPHFERRY_OK;
}

static graphferry_status remove_stale(const saver *save, const name_list *old) {
  for (size_t i = 0; i < old->count; i++) {
    const char *name = old->items[i];
    if (string_map_get(&save->names, span_of(name)) ||
        !(matches(name, message_files) || matches(name, checkpoint_files)))
      continue;
    const char *path = arena_format(save->memory, "%s/%s", save->path, name);
    TRY_ALLOC(save->error, path);
    if (unlink(path) != 0)
      return error_set(save->error, GRAPHFERRY_IO_FAILED,
                       "the model is written, but '%s' of the old one cannot be removed", path);
  }
  return GRAPHFERRY_OK;
}

graphferry_status model_save(arena *scratch, const graphferry_model *model, const char *folder,
                             const graphferry_save_options *options, graphferry_error *error) {
  saver save = {
      .memory = scratch, .model = model, .path = folder, .options = options, .error = error};
  name_list old = {0};
  TRY(check_destination(&save, &old));
  TRY(output_folder_open(scratch, folder, &save.folder, error));
  TRY(add_assets(&save));
  /* A SavedModel under another name may lie in a folder of unrelated files. */
  const char *source_name = model->folder ? basename(model->source.path) : "";
  bool owns_folder = span_starts_with(span_of(source_name), "saved_model.pb");
  if (owns_folder)
    TRY(add_tree(&save, model->folder, ""));
  else
    TRY(output_folder_add_folder(save.folder, "variables", error));

  /* A fingerprint holds hashes of the bytes of the message and of the checkpoint's index. */
  bool is_unchanged = model->source.format == GRAPHFERRY_FORMAT_SAVED_MODEL &&
                      model->source.bytes.data && !model->source.is_text && !options->as_text &&
                      !(model->tags_are_given && model->other_tags.count);
  if (is_unchanged && owns_folder && !model->checkpoint_is_given) {
    const char *fingerprint = arena_format(scratch, "%s/fingerprint.pb", model->folder);
    if (!fingerprint || access(fingerprint, F_OK) == 0)
      TRY(add_copy(&save, "fingerprint.pb", fingerprint));
  }
  TRY(add_and_copy_files(&save));
  TRY(write_message(&save, is_unchanged));
  TRY(output_folder_commit(save.folder, error));
  return remove_stale(&save, &old);
}
