/* Compares a lowered module with its expectation. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/golden.h"

enum { SHOWN_COLUMNS = 200, CONTEXT_COLUMNS = 32 };

typedef struct line_reader {
  FILE *file;
  char *line;
  size_t capacity;
  ssize_t size; /* -1 past the end. */
} line_reader;

static void read_line(line_reader *from, bool is_text, bool is_first) {
  from->size = getline(&from->line, &from->capacity, from->file);
  if (!is_text || from->size < 0) return;
  if (is_first && strncmp(from->line, "\xEF\xBB\xBF", 3) == 0)
    memmove(from->line, from->line + 3, (size_t)(from->size -= 3));
  while (from->size && strchr(" \t\r\n", from->line[from->size - 1])) from->size--;
}

/* Empty lines at the end of a text do not count. */
static bool are_same(const line_reader sides[2]) {
  if (sides[0].size <= 0 || sides[1].size <= 0) return sides[0].size <= 0 && sides[1].size <= 0;
  return sides[0].size == sides[1].size &&
         memcmp(sides[0].line, sides[1].line, (size_t)sides[0].size) == 0;
}

static size_t first_difference(const line_reader sides[2]) {
  ssize_t at = 0;
  while (at < sides[0].size && at < sides[1].size && sides[0].line[at] == sides[1].line[at]) at++;
  return (size_t)at;
}

/* Of a long line, such as one of weights, it shows the start and the part around `column`. */
static void show_line(FILE *details, const char *sign, line_reader *from, size_t column) {
  (void)fputs(sign, details);
  size_t start = column > SHOWN_COLUMNS ? column - CONTEXT_COLUMNS : 0;
  size_t end = start + SHOWN_COLUMNS + CONTEXT_COLUMNS;
  if (from->size > 0) {
    bool is_cut = (size_t)from->size > end;
    from->line[is_cut ? end : (size_t)from->size] = '\0';
    if (start) {
      from->line[CONTEXT_COLUMNS] = '\0';
      cli_print_escaped(details, from->line);
      (void)fputs("...", details);
    }
    cli_print_escaped(details, from->line + start);
    if (is_cut) (void)fputs("...", details);
  }
  (void)fputc('\n', details);
}

static bool compare_lines(const golden_case *item, line_reader sides[2], FILE *details) {
  bool is_text = item->format == GRAPHFERRY_FORMAT_MLIR_TEXT;
  size_t number = 0;
  do {
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): getline keeps its buffer in `sides`.
    for (int i = 0; i < 2; i++) read_line(&sides[i], is_text, !number);
    number++;
    if (sides[0].size < 0 && sides[1].size < 0) return true;
  } while (are_same(sides));
  cli_print_escaped(details, item->expected);
  size_t column = first_difference(sides);
  if (is_text) (void)fprintf(details, ":%zu:%zu", number, column + 1);
  (void)fprintf(details, ": the lowered module differs%s\n",
                is_text ? "" : "; an expectation in .mlir would show where");
  for (int i = 0; is_text && i < 2; i++) show_line(details, i ? "+ " : "- ", &sides[i], column);
  return false;
}

bool golden_compare_lowered(const golden_case *item, golden_bytes result, FILE *details) {
  bool is_compressed = strcmp(strrchr(item->expected, '.'), ".gz") == 0;
  FILE *expected = is_compressed ? NULL : fopen(item->expected, "rb");
  if (!expected) {
    const char *fault =
        is_compressed ? "a lowered expectation cannot be compressed" : strerror(errno);
    cli_print_escaped(details, item->expected);
    (void)fprintf(details, ": %s\n", fault);
    return false;
  }
  FILE *actual = golden_require(fmemopen(result.data, result.size, "rb"));
  line_reader sides[2] = {{.file = expected}, {.file = actual}};
  bool is_same = compare_lines(item, sides, details);
  (void)fclose(expected);
  (void)fclose(actual);
  for (int i = 0; i < 2; i++) free(sides[i].line);
  return is_same;
}
