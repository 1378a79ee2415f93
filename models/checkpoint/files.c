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

/* The newest checkpoint that the folder's `checkpoint` file lists, or NULL. Its path is often of
 * another machine, so only the last part counts. */
static const char *newest_in(arena *memory, const char *folder) {
  const char *path = arena_format(memory, "%s/checkpoint", folder);
  span text;
  ProtobufCMessage *state;
  graphferry_error ignored = {0};
  if (!path || input_map(memory, path, &text, &ignored) != GRAPHFERRY_OK ||
      text_decode(memory, &checkpoint_state__descriptor, text, NULL, &state, &ignored) !=
          GRAPHFERRY_OK)
    return NULL;
  const char *name = ((CheckpointState *)state)->model_checkpoint_path;
  for (const char *at = name; *at; at++)
    if (*at == '/' || *at == '\\') name = at + 1;
  return arena_format(memory, "%s/%s", folder, name);
}

const char *checkpoint_prefix(arena *memory, const char *path) {
  static const char *const endings[] = {"*.index", "*.meta", "*.data-????\?-of-?????"};
  static const char *const within_folder[] = {"variables/variables", "variables"};
  if (checkpoint_exists(memory, path)) return path;
  for (size_t i = 0; i < COUNT_OF(endings); i++)
    if (fnmatch(endings[i], path, 0) == 0)
      return arena_text(memory, (span){path, strlen(path) - strlen(endings[i] + 1)});
  for (size_t i = 0; i < COUNT_OF(within_folder); i++) {
    const char *prefix = arena_format(memory, "%s/%s", path, within_folder[i]);
    if (checkpoint_exists(memory, prefix)) return prefix;
  }
  const char *newest = newest_in(memory, path);
  return newest ? newest : path;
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
                     "the checkpoint is missing: there is no '%s'; name it with --checkpoint, or "
                     "use --whole-graph for the graph without its weights",
                     path);
  }
  span index;
  graphferry_status status = input_map(memory, path, &index, error);
  if (status == GRAPHFERRY_OK)
    status = checkpoint_decode(memory, index, prefix, listener, out, error);
  return status == GRAPHFERRY_OK ? status : error_prefix(error, status, "%s", path);
}
