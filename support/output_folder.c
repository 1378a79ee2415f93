#include "support/output_folder.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/output_file.h"
#include "support/vector.h"

/* A file without a name must stay open. Those past this number get a hidden name. */
enum { OPEN_FILE_LIMIT = 128 };

typedef struct draft {
  writer contents; /* First, so that a pointer to it leads here. */
  const char *path;
  output_file file;
} draft;

struct output_folder {
  arena *memory;
  const char *path;
  const char *nearest; /* `path`, or the innermost folder above it that exists. */
  VECTOR(draft *) drafts;
  VECTOR(const char *) folders; /* Each after its parent. */
};

static graphferry_status fail(graphferry_error *error, const char *path, int number) {
  char text[128];
  return error_set(error, GRAPHFERRY_IO_FAILED, "cannot write '%s': %s", path,
                   strerror_r(number, text, sizeof text));
}

/* Has the commit make each missing folder that a '/' in `path` ends. Past `own_size` bytes, a link
 * does not count as a folder, since it would lead outside. */
static graphferry_status plan_folders(output_folder *folder, const char *path, size_t own_size,
                                      graphferry_error *error) {
  for (const char *end = strchr(path + 1, '/'); end; end = strchr(end + 1, '/')) {
    const char *prefix = arena_text(folder->memory, (span){path, (size_t)(end - path)});
    TRY_ALLOC(error, prefix);
    bool is_inside = (size_t)(end - path) > own_size;
    struct stat found;
    if ((is_inside ? lstat : stat)(prefix, &found) != 0) {
      if (errno != ENOENT) return fail(error, prefix, errno);
      TRY_ALLOC(error, VECTOR_PUSH(folder->memory, &folder->folders, prefix));
    } else if (!S_ISDIR(found.st_mode)) {
      return error_set(error, GRAPHFERRY_IO_FAILED, "cannot write into '%s': it is %s", prefix,
                       S_ISLNK(found.st_mode) ? "a link to another place" : "not a folder");
    } else if (!is_inside) {
      folder->nearest = prefix;
    } else if (access(prefix, W_OK) != 0) {
      return fail(error, prefix, errno);
    }
  }
  return GRAPHFERRY_OK;
}

graphferry_status output_folder_open(arena *memory, const char *path, output_folder **out,
                                     graphferry_error *error) {
  if (!*path) return fail(error, path, ENOENT);
  output_folder *folder = *out = ARENA_NEW(memory, output_folder);
  TRY_ALLOC(error, folder);
  *folder = (output_folder){.memory = memory, .nearest = *path == '/' ? "/" : "."};
  TRY_ALLOC(error, folder->path = arena_format(memory, "%s%s", path,
                                               span_ends_with(span_of(path), "/") ? "" : "/"));
  return plan_folders(folder, folder->path, SIZE_MAX, error);
}

graphferry_status output_folder_add_folder(output_folder *folder, const char *name,
                                           graphferry_error *error) {
  const char *path = arena_format(folder->memory, "%s%s/", folder->path, name);
  TRY_ALLOC(error, path);
  return access(path, F_OK) == 0 ? GRAPHFERRY_OK
                                 : plan_folders(folder, path, strlen(folder->path), error);
}

static int write_to_draft(void *user, const void *bytes, size_t size) {
  return output_file_write(user, bytes, size);
}

static void discard(void *object) {
  draft *unfinished = object;
  writer_release(&unfinished->contents);
  output_file_close(&unfinished->file);
}

graphferry_status output_folder_add(output_folder *folder, const char *name, writer **out,
                                    graphferry_error *error) {
  draft *added = ARENA_NEW(folder->memory, draft);
  TRY_ALLOC(error,
            added && (added->path = arena_format(folder->memory, "%s%s", folder->path, name)));
  TRY(plan_folders(folder, added->path, strlen(folder->path), error));
  struct stat old;
  bool exists = lstat(added->path, &old) == 0;
  if (exists && S_ISDIR(old.st_mode)) return fail(error, added->path, EISDIR);
  if (strlen(added->path) >= PATH_MAX) return fail(error, name, ENAMETOOLONG);
  int failure = output_file_open_in(&added->file, folder->nearest, folder->drafts.count);
  TRY_ALLOC(error, arena_on_destroy(folder->memory, discard, added) &&
                       VECTOR_PUSH(folder->memory, &folder->drafts, added));
  if (failure) return fail(error, added->path, failure);
  if (exists && S_ISREG(old.st_mode))
    (void)fchmod(added->file.descriptor, old.st_mode & ACCESSPERMS);
  added->contents.sink = (graphferry_sink){write_to_draft, &added->file};
  *out = &added->contents;
  return GRAPHFERRY_OK;
}

graphferry_status output_folder_end(output_folder *folder, writer *file, graphferry_error *error) {
  draft *ended = (draft *)file;
  if (!file->sink.write) return GRAPHFERRY_OK;
  (void)writer_finish(file, NULL);
  int failure = file->failure;
  writer_release(file);
  *file = (writer){0};
  if (!failure && folder->drafts.count > OPEN_FILE_LIMIT) failure = output_file_end(&ended->file);
  return failure ? fail(error, ended->path, failure) : GRAPHFERRY_OK;
}

/* All that may well fail comes before the first file is replaced. */
static graphferry_status put_in_place(output_folder *folder, graphferry_error *error) {
  for (size_t i = 0; i < folder->drafts.count; i++) {
    int failure = output_file_end(&folder->drafts.items[i]->file);
    if (failure) return fail(error, folder->drafts.items[i]->path, failure);
  }
  for (size_t i = 0; i < folder->folders.count; i++)
    if (mkdir(folder->folders.items[i], ACCESSPERMS) != 0 && errno != EEXIST)
      return fail(error, folder->folders.items[i], errno);
  for (size_t i = 0; i < folder->drafts.count; i++) {
    draft *complete = folder->drafts.items[i];
    if (rename(complete->file.draft, complete->path) != 0)
      return fail(error, complete->path, errno);
    complete->file.draft[0] = '\0';
  }
  return GRAPHFERRY_OK;
}

/* An interrupt waits, so that it cannot leave old and new files side by side. */
graphferry_status output_folder_commit(output_folder *folder, graphferry_error *error) {
  for (size_t i = 0; i < folder->drafts.count; i++)
    TRY(output_folder_end(folder, &folder->drafts.items[i]->contents, error));
  sigset_t all, hosts;
  (void)sigfillset(&all);
  (void)pthread_sigmask(SIG_BLOCK, &all, &hosts);
  graphferry_status status = put_in_place(folder, error);
  (void)pthread_sigmask(SIG_SETMASK, &hosts, NULL);
  return status;
}
