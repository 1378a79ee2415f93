/* Reads a case's options file: words as on a command line, with quotes and # comments. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/golden.h"

enum { OPTIONS_SIZE_LIMIT = 1 << 20 };

/* Options whose value is a path, which the file gives from its own folder. */
static const char *const path_options[] = {"ops", "checkpoint"};

/* What follows the name of such an option in `word`, or NULL if it is none. */
static const char *after_path_option(const char *word) {
  const char *name = word + strspn(word, "-");
  size_t size = strcspn(name, "=");
  for (size_t i = 0; name != word && i < sizeof path_options / sizeof *path_options; i++)
    if (strlen(path_options[i]) == size && strncmp(name, path_options[i], size) == 0)
      return name + size;
  return NULL;
}

static void add_word(golden_words *words, const char *word, const char *path) {
  const char *before = words->count ? after_path_option(words->items[words->count - 1]) : NULL;
  const char *value = after_path_option(word);
  value = before && !*before ? word : value && *value ? value + 1 : NULL;
  int folder_size = value && *value != '/' ? (int)(strrchr(path, '/') + 1 - path) : 0;
  if (!value) value = word;
  char *added;
  if (asprintf(&added, "%.*s%.*s%s", (int)(value - word), word, folder_size, path, value) < 0)
    added = NULL;
  words->items[words->count++] = golden_require(added);
}

/* Removes the quotes of the word at `text`, in place. Gives what follows it, or NULL if a quote is
 * not closed. */
static char *cut_word(char *text) {
  char *end = text;
  char quote = '\0';
  for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
    if (quote ? *text == quote : *text == '\'' || *text == '"')
      quote = (char)(quote ? '\0' : *text);
    else
      *end++ = *text;
  }
  if (*text) text++;
  *end = '\0';
  return quote ? NULL : text;
}

static const char *split_words(char *text, size_t size, const char *path, golden_words *out) {
  if (strlen(text) != size) return "it is not UTF-8 text";
  out->items = (char **)golden_require(calloc(size + 1, sizeof *out->items));
  if (strncmp(text, "\xEF\xBB\xBF", 3) == 0) text += 3;
  while (*text) {
    char *word = text;
    if (*text == '#')
      text += strcspn(text, "\r\n");
    else if (isspace((unsigned char)*text))
      text++;
    else if ((text = cut_word(word)))
      add_word(out, word, path);
    else
      return "a quote is not closed";
  }
  return NULL;
}

const char *golden_read_words(const char *path, golden_words *out) {
  *out = (golden_words){0};
  FILE *file = fopen(path, "rb");
  if (!file) return strerror(errno);
  char *text = golden_require(calloc(OPTIONS_SIZE_LIMIT + 1, 1));
  size_t size = fread(text, 1, OPTIONS_SIZE_LIMIT, file);
  const char *fault = ferror(file)                 ? strerror(errno)
                      : size == OPTIONS_SIZE_LIMIT ? "it is 1 MiB or more"
                                                   : split_words(text, size, path, out);
  (void)fclose(file);
  free(text);
  return fault;
}

void golden_release_words(golden_words *words) {
  for (int i = 0; i < words->count; i++) free(words->items[i]);
  free((void *)words->items);
}

bool golden_asks_to_lower(const char *path) {
  golden_words words = {0};
  bool asks = false;
  if (path && !golden_read_words(path, &words))
    for (int i = 0; i < words.count; i++) asks |= strcmp(words.items[i], "--lower") == 0;
  golden_release_words(&words);
  return asks;
}

static bool is_for_whole_model(const char *word) {
  static const char *const names[] = {"whole-graph", "tags", "checkpoint", "ops",   "target",
                                      "exact",       "atol", "rtol",       "ignore"};
  const char *name = word + strspn(word, "-");
  size_t size = strcspn(name, "=");
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (strlen(names[i]) == size && strncmp(name, names[i], size) == 0) return true;
  return name == word;
}

bool golden_keeps_model(const char *path) {
  golden_words words = {0};
  bool keeps = true;
  if (path && !golden_read_words(path, &words))
    for (int i = 0; i < words.count; i++) keeps &= is_for_whole_model(words.items[i]);
  golden_release_words(&words);
  return keeps;
}
