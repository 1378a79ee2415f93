/* Finds a checkpoint from the ways in which people name one. */
#include <fnmatch.h>
#include <glob.h>
#include <unistd.h>

#include "models/checkpoint/checkpoint.h"
#include "models/checkpoint/table.h"
#include "proto/checkpoint.pb-c.h"
#include "proto/text.h"
#include "support/input.h"

bool checkpoint_exists(arena *memory, const char *prefix) {
  const char *index = prefix ? arena_format(memory, "%s.index", prefix) : NULL;
  return index && access(index, F_OK) == 0;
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

/* A V1 checkpoint is one table, at the prefix itself or in numbered shards. */
static bool is_v1(arena *memory, const char *prefix) {
  const char *pattern = arena_format(memory, "%s-00000-of-[0-9]*", prefix);
  glob_t shards;
  if (pattern && glob(pattern, GLOB_NOSORT, NULL, &shards) == 0) {
    globfree(&shards);
    return true;
  }
  span bytes;
  graphferry_error ignored = {0};
  return access(prefix, F_OK) == 0 &&
         input_map(memory, prefix, &bytes, &ignored) == GRAPHFERRY_OK && table_recognize(bytes);
}

graphferry_status checkpoint_open(arena *memory, const char *prefix,
                                  const graphferry_listener *listener, checkpoint **out,
                                  graphferry_error *error) {
  const char *path = arena_format(memory, "%s.index", prefix);
  TRY_ALLOC(error, path);
  if (access(path, F_OK) != 0) {
    if (is_v1(memory, prefix))
      return error_set(error, GRAPHFERRY_UNSUPPORTED, "'%s' is " CHECKPOINT_V1_REFUSAL, prefix);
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
