/* Finds a checkpoint from the ways in which people name one. */
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "models/checkpoint/stored.h"
#include "proto/checkpoint.pb-c.h"
#include "proto/text.h"
#include "support/input.h"

static bool has_index(arena *memory, const char *prefix) {
  const char *index = arena_format(memory, "%s.index", prefix);
  return index && access(index, F_OK) == 0;
}

static bool is_table(const char *path) {
  char footer[FOOTER_SIZE];
  struct stat file;
  bool is_long_enough =
      stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size >= (off_t)sizeof footer;
  int opened = is_long_enough ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (opened < 0) return false;
  bool is_read = pread(opened, footer, sizeof footer, file.st_size - (off_t)sizeof footer) ==
                 (ssize_t)sizeof footer;
  (void)close(opened);
  return is_read && table_recognize((span){footer, sizeof footer});
}

/* A V1 checkpoint is one table at the prefix, or numbered shards. A state file names those by a
 * pattern, and a user may name one of them. */
static name_list v1_files(arena *memory, const char *prefix) {
  static const char shard_ending[] = "-????\?-of-?????";
  name_list files = {0};
  size_t size = strlen(prefix), ending = strlen(shard_ending);
  if (size > ending && fnmatch(shard_ending, prefix + size - ending, 0) == 0)
    size -= ending;
  else if (!span_ends_with(span_of(prefix), ".index") && is_table(prefix) &&
           VECTOR_PUSH(memory, &files, prefix))
    return files;
  writer pattern = {0};
  for (size_t i = 0; i < size; i++)
    writer_format(&pattern, prefix[i] == '/' ? "%c" : "\\%c", prefix[i]);
  writer_text(&pattern, shard_ending);
  const char *text = writer_take(&pattern, memory);
  glob_t shards;
  if (!text || glob(text, 0, NULL, &shards) != 0) return files;
  bool is_whole = true;
  for (size_t i = 0; i < shards.gl_pathc; i++) {
    const char *path = arena_text(memory, span_of(shards.gl_pathv[i]));
    is_whole = is_whole && path && is_table(path) && VECTOR_PUSH(memory, &files, path);
  }
  globfree(&shards);
  return is_whole ? files : (name_list){0};
}

bool checkpoint_exists(arena *memory, const char *prefix) {
  return prefix && (has_index(memory, prefix) || v1_files(memory, prefix).count);
}

static bool is_absolute(const char *path) {
  return *path == '/' || strstr(path, ":/");
}

static bool have_same_index(arena *memory, const char *a, const char *b) {
  const char *paths[] = {arena_format(memory, "%s.index", a), arena_format(memory, "%s.index", b)};
  span indexes[2];
  graphferry_error ignored = {0};
  for (size_t i = 0; i < COUNT_OF(paths); i++)
    if (!paths[i] || input_map(memory, paths[i], &indexes[i], &ignored) != GRAPHFERRY_OK)
      return false;
  return span_equal(indexes[0], indexes[1]);
}

static bool ends_another_path(const CheckpointState *state, const char *tail) {
  for (size_t i = 0; i < state->n_all_model_checkpoint_paths; i++) {
    const char *path = state->all_model_checkpoint_paths[i];
    if (!text_equal(path, state->model_checkpoint_path) && span_ends_with(span_of(path), tail))
      return true;
  }
  return false;
}

/* An absolute path is often that of another machine, or of the folder before it was copied. So the
 * longest end of it that is in `folder` counts too. */
static graphferry_status find_moved(arena *memory, const char *folder, const CheckpointState *state,
                                    const char **out, graphferry_error *error) {
  const char *named = *out = state->model_checkpoint_path;
  for (const char *tail = strchr(named, '/'); tail && !ends_another_path(state, tail);
       tail = strchr(tail + 1, '/')) {
    const char *within = arena_format(memory, "%s%s", folder, tail);
    TRY_ALLOC(error, within);
    if (!checkpoint_exists(memory, within)) continue;
    if (checkpoint_exists(memory, named) && !have_same_index(memory, named, within))
      return error_set(error, GRAPHFERRY_INVALID_ARGUMENT,
                       "it names the checkpoint '%s', but its own folder holds '%s', with other "
                       "values; give one of the two as `checkpoint`",
                       named, within);
    *out = within;
    break;
  }
  return GRAPHFERRY_OK;
}

static void use_forward_slashes(char *path) {
  for (; (path = strchr(path, '\\')); path++) *path = '/';
}

/* The newest checkpoint that the state file of `folder` lists. */
static graphferry_status find_newest(arena *memory, const char *folder, const char *state_file,
                                     const char **out, graphferry_error *error) {
  span text;
  ProtobufCMessage *message;
  TRY(input_map(memory, state_file, &text, error));
  TRY(text_decode(memory, &checkpoint_state__descriptor, text, NULL, &message, error));
  const CheckpointState *state = (const CheckpointState *)message;
  if (!*state->model_checkpoint_path)
    return error_set(error, GRAPHFERRY_MALFORMED, "it has no model_checkpoint_path");
  use_forward_slashes(state->model_checkpoint_path);
  for (size_t i = 0; i < state->n_all_model_checkpoint_paths; i++)
    use_forward_slashes(state->all_model_checkpoint_paths[i]);
  if (is_absolute(state->model_checkpoint_path))
    return find_moved(memory, folder, state, out, error);
  TRY_ALLOC(error, *out = arena_format(memory, "%s/%s", folder, state->model_checkpoint_path));
  return GRAPHFERRY_OK;
}

graphferry_status checkpoint_find(arena *memory, const char *path, const char **out,
                                  graphferry_error *error) {
  static const char *const endings[] = {"*.index", "*.meta", "*.data-????\?-of-?????"};
  static const char *const within_folder[] = {"variables/variables", "variables"};
  char *prefix = arena_text(memory, span_of(path));
  TRY_ALLOC(error, *out = prefix);
  if (checkpoint_exists(memory, path)) return GRAPHFERRY_OK;
  for (size_t i = 0; i < COUNT_OF(endings); i++) {
    if (fnmatch(endings[i], path, 0) != 0) continue;
    prefix[strlen(path) - strlen(endings[i] + 1)] = '\0';
    return GRAPHFERRY_OK;
  }
  for (size_t i = 0; i < COUNT_OF(within_folder); i++) {
    TRY_ALLOC(error, *out = arena_format(memory, "%s/%s", path, within_folder[i]));
    if (checkpoint_exists(memory, *out)) return GRAPHFERRY_OK;
  }
  *out = prefix;
  const char *state_file = arena_format(memory, "%s/checkpoint", path);
  TRY_ALLOC(error, state_file);
  if (access(state_file, F_OK) != 0) return GRAPHFERRY_OK;
  graphferry_status status = find_newest(memory, path, state_file, out, error);
  if (status != GRAPHFERRY_OK) error_blame_file(error, "state file", state_file);
  return status;
}

static graphferry_status open_v1(checkpoint *from, name_list files, graphferry_error *error) {
  for (size_t i = 0; i < files.count; i++) {
    span bytes;
    graphferry_status status = input_map(from->memory, files.items[i], &bytes, error);
    if (status == GRAPHFERRY_OK) status = checkpoint_add_v1_file(from, bytes, error);
    if (status != GRAPHFERRY_OK) return error_prefix(error, status, "%s", files.items[i]);
  }
  return GRAPHFERRY_OK;
}

graphferry_status checkpoint_open(arena *memory, const char *prefix,
                                  const graphferry_listener *listener, checkpoint **out,
                                  graphferry_error *error) {
  const char *path = arena_format(memory, "%s.index", prefix);
  TRY_ALLOC(error, path);
  if (access(path, F_OK) != 0) {
    name_list files = v1_files(memory, prefix);
    TRY_ALLOC(error, *out = checkpoint_create(memory, prefix, listener));
    if (files.count) return open_v1(*out, files, error);
    return error_set(error, GRAPHFERRY_IO_FAILED,
                     "the checkpoint is missing: there is no '%s'; name it with `checkpoint`, or "
                     "use `whole_graph` for the graph without its weights",
                     path);
  }
  span index;
  graphferry_status status = input_map(memory, path, &index, error);
  if (status == GRAPHFERRY_OK)
    status = checkpoint_decode(memory, index, prefix, listener, out, error);
  return status == GRAPHFERRY_OK ? status : error_prefix(error, status, "%s", path);
}
