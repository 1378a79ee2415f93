/* Finds the cases of a golden folder. */
#include <dirent.h>
#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/golden.h"

typedef enum file_role { FILE_INPUT, FILE_OPTIONS, FILE_EXPECTED, FILE_OTHER } file_role;

typedef struct case_file {
  char *path;
  size_t stem; /* How much of `path` the files of one case share. */
  file_role role;
  graphferry_format format;
} case_file;

typedef struct file_list {
  case_file *items;
  size_t count;
} file_list;

void *golden_require(void *allocated) {
  if (!allocated) exit(cli_fail("out of memory"));
  return allocated;
}

/* Room for one item more. It grows at each power of two. */
static void *make_room(void *items, size_t count, size_t size) {
  if (count & (count - 1)) return items;
  return golden_require(reallocarray(items, count ? 2 * count : 1, size));
}

static bool take_suffix(case_file *file, const char *suffix) {
  size_t size = strlen(suffix);
  if (file->stem <= size || strncmp(file->path + file->stem - size, suffix, size) != 0)
    return false;
  file->stem -= size;
  return true;
}

static file_role classify_file(case_file *file) {
  if (take_suffix(file, ".options")) return FILE_OPTIONS;
  (void)take_suffix(file, ".gz");
  if (take_suffix(file, ".meta")) return FILE_INPUT;
  if (!graphferry_format_of_path(file->path, &file->format)) return FILE_OTHER;
  file->stem = (size_t)((char *)memrchr(file->path, '.', file->stem) - file->path);
  return take_suffix(file, ".expected") ? FILE_EXPECTED : FILE_INPUT;
}

static char *join(const char *start, size_t size, const char *end) {
  char *text;
  return golden_require(asprintf(&text, "%.*s%s", (int)size, start, end) < 0 ? NULL : text);
}

static bool is_saved_model(const char *folder) {
  static const char *const names[] = {"/saved_model.pb", "/saved_model.pbtxt"};
  bool found = false;
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    char *path = join(folder, strlen(folder), names[i]);
    found |= access(path, F_OK) == 0;
    free(path);
  }
  return found;
}

static bool is_empty(const char *folder) {
  DIR *listing = opendir(folder);
  size_t count = 0;
  while (listing && count <= 2 && readdir(listing)) count++;
  if (listing) (void)closedir(listing);
  return count == 2; /* "." and ".." */
}

static file_role classify_folder(case_file *file) {
  file->format = GRAPHFERRY_FORMAT_SAVED_MODEL;
  bool is_model = is_saved_model(file->path);
  if (take_suffix(file, ".expected") && (is_model || is_empty(file->path))) return FILE_EXPECTED;
  return is_model ? FILE_INPUT : FILE_OTHER;
}

static bool visit(FTS *walk, FTSENT *entry, file_list *files) {
  bool is_top = entry->fts_level == FTS_ROOTLEVEL;
  bool is_folder = entry->fts_info == FTS_D;
  if (!is_top && (entry->fts_name[0] == '.' || entry->fts_name[0] == '_')) {
    (void)fts_set(walk, entry, FTS_SKIP);
    return true;
  }
  if (entry->fts_info == FTS_DP || entry->fts_info == FTS_DC) return true;
  if (entry->fts_errno || (is_top && !is_folder)) {
    cli_fail("cannot read '%s': %s", entry->fts_path,
             strerror(entry->fts_errno ? entry->fts_errno : ENOTDIR));
    return false;
  }
  case_file file = {.path = entry->fts_path, .stem = strlen(entry->fts_path)};
  file.role = is_top ? FILE_OTHER : is_folder ? classify_folder(&file) : classify_file(&file);
  if (file.role == FILE_OTHER) return true;
  if (is_folder) (void)fts_set(walk, entry, FTS_SKIP);
  file.path = golden_require(strdup(file.path));
  files->items = make_room(files->items, files->count, sizeof file);
  files->items[files->count++] = file;
  return true;
}

static int compare_stems(const case_file *a, const case_file *b) {
  int order = strncmp(a->path, b->path, a->stem < b->stem ? a->stem : b->stem);
  return order ? order : (a->stem > b->stem) - (a->stem < b->stem);
}

static int compare_files(const void *left, const void *right) {
  const case_file *a = left;
  const case_file *b = right;
  int order = compare_stems(a, b);
  if (!order) order = (int)a->role - (int)b->role;
  return order ? order : strcmp(a->path, b->path);
}

static void add_case(golden_suite *suite, golden_case added) {
  char **texts[] = {&added.input, &added.expected, &added.options};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
    if (*texts[i]) *texts[i] = golden_require(strdup(*texts[i]));
  suite->cases = make_room(suite->cases, suite->count, sizeof added);
  suite->cases[suite->count++] = added;
}

/* `files` share a stem, and are sorted by role. */
static void add_cases(golden_suite *suite, const case_file *files, size_t count) {
  golden_case made = {.input = files[0].path};
  if (files[0].role != FILE_INPUT)
    made.fault = "no input has this name";
  else if (count > 1 && files[1].role == FILE_INPUT)
    made.fault =
        "another input has the same name; rename one, or call an expectation NAME.expected.EXT";
  if (made.fault) {
    made.expected = files[0].path;
    add_case(suite, made);
    return;
  }
  size_t next = 1;
  if (next < count && files[next].role == FILE_OPTIONS) made.options = files[next++].path;
  bool lowers = golden_asks_to_lower(made.options);
  if (next == count && files[0].format == GRAPHFERRY_FORMAT_SAVED_MODEL &&
      golden_keeps_model(made.options)) {
    made.format = GRAPHFERRY_FORMAT_SAVED_MODEL;
    made.expected = join(made.input, files[0].stem, ".expected");
    add_case(suite, made);
    free(made.expected);
  } else if (next == count) {
    bool exports = golden_is_mlir(files[0].format) && !lowers;
    made.is_lowered = lowers;
    made.format = exports ? GRAPHFERRY_FORMAT_GRAPH_TEXT : GRAPHFERRY_FORMAT_MLIR_TEXT;
    made.expected = join(made.input, files[0].stem, exports ? ".expected.pbtxt" : ".expected.mlir");
    add_case(suite, made);
    free(made.expected);
  }
  for (; next < count; next++) {
    made.expected = files[next].path;
    made.format = files[next].format;
    made.is_lowered = lowers && golden_is_mlir(made.format);
    add_case(suite, made);
  }
}

bool golden_find_cases(golden_suite *suite) {
  char *roots[] = {(char *)suite->folder, NULL};
  FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
  if (!walk) {
    cli_fail("cannot read '%s': %s", suite->folder, strerror(errno));
    return false;
  }
  file_list files = {0};
  bool sound = true;
  for (FTSENT *entry; sound && (entry = fts_read(walk));) sound = visit(walk, entry, &files);
  (void)fts_close(walk);

  if (files.count) qsort(files.items, files.count, sizeof *files.items, compare_files);
  for (size_t start = 0, end = 0; start < files.count; start = end) {
    while (end < files.count && compare_stems(&files.items[start], &files.items[end]) == 0) end++;
    add_cases(suite, files.items + start, end - start);
  }
  for (size_t i = 0; i < files.count; i++) free(files.items[i].path);
  free(files.items);
  return sound;
}

void golden_release(golden_suite *suite) {
  for (size_t i = 0; i < suite->count; i++) {
    free(suite->cases[i].input);
    free(suite->cases[i].expected);
    free(suite->cases[i].options);
    free(suite->cases[i].details);
  }
  free(suite->cases);
}

size_t golden_count(const golden_suite *suite, golden_outcome outcome) {
  size_t count = 0;
  for (size_t i = 0; i < suite->count; i++) count += suite->cases[i].outcome == outcome;
  return count;
}

const char *golden_case_name(const golden_suite *suite, const golden_case *item) {
  const char *name = item->expected + strlen(suite->folder);
  return name + strspn(name, "/");
}
