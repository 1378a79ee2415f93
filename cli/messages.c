/* Everything that the programs say on standard error. */
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cli/cli.h"

static bool progress_is_shown;

static void clear_progress(void) {
  if (progress_is_shown) (void)fputs("\r\033[K", stderr);
  progress_is_shown = false;
}

static int write_to_stream(void *stream, const void *bytes, size_t size) {
  return fwrite(bytes, 1, size, stream) == size ? 0 : EIO;
}

void cli_print_escaped(FILE *stream, const char *text) {
  (void)graphferry_escape(text, strlen(text), (graphferry_sink){write_to_stream, stream});
}

static void print_message(const char *path, graphferry_position position, const char *severity,
                          const char *text) {
  clear_progress();
  if (!path) path = program_invocation_short_name;
  cli_print_escaped(stderr, strcmp(path, "-") ? path : "<stdin>");
  if (position.line) (void)fprintf(stderr, ":%u:%u", position.line, position.column);
  (void)fprintf(stderr, ": %s: ", severity);
  cli_print_escaped(stderr, text);
  (void)fputc('\n', stderr);
}

static int write_blanks(void *stream, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) {
    bool continues_character = (((const unsigned char *)bytes)[i] & 0xC0) == 0x80;
    if (!continues_character) (void)fputc(' ', stream);
  }
  return 0;
}

static void print_excerpt(const graphferry_error *error) {
  char line[sizeof error->excerpt];
  for (size_t i = 0; i < sizeof line; i++)
    line[i] = (char)(error->excerpt[i] == '\t' ? ' ' : error->excerpt[i]);
  cli_print_escaped(stderr, line);
  (void)fputc('\n', stderr);
  (void)graphferry_escape(line, error->excerpt_offset, (graphferry_sink){write_blanks, stderr});
  (void)fputs("^\n", stderr);
}

int cli_report(const char *path, graphferry_status status, const graphferry_error *error) {
  if (status == GRAPHFERRY_OK) return EXIT_YES;
  print_message(path, error->position, "error", cli_name_flags(error->message).text);
  if (*error->excerpt) print_excerpt(error);
  return status == GRAPHFERRY_INCOMPATIBLE ? EXIT_NO : EXIT_TROUBLE;
}

int cli_fail(const char *format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  print_message(NULL, (graphferry_position){0}, "error", text);
  return EXIT_TROUBLE;
}

static void hear_message(void *path, graphferry_severity severity, graphferry_position position,
                         const char *text) {
  static const char *const names[] = {[GRAPHFERRY_SEVERITY_NOTE] = "note",
                                      [GRAPHFERRY_SEVERITY_WARNING] = "warning",
                                      [GRAPHFERRY_SEVERITY_ERROR] = "error"};
  print_message(path, position, names[severity], cli_name_flags(text).text);
}

/* Work that ends within a moment shows nothing, and longer work is redrawn ten times a second. */
static void hear_progress(void *path, const char *task, uint64_t done, uint64_t total) {
  static double next_due;
  (void)path;
  struct timespec clock;
  (void)clock_gettime(CLOCK_MONOTONIC, &clock);
  double now = (double)clock.tv_sec + (double)clock.tv_nsec / 1e9;
  if (next_due == 0) next_due = now + 0.3;
  if (done >= total) {
    clear_progress();
  } else if (now >= next_due) {
    next_due = now + 0.1;
    progress_is_shown = true;
    (void)fprintf(stderr, "\r\033[K%s: %.0f%%", task, 100 * (double)done / (double)total);
    (void)fflush(stderr);
  }
}

graphferry_listener cli_listener(const char *path) {
  return (graphferry_listener){.message = hear_message,
                               .progress = isatty(STDERR_FILENO) ? hear_progress : NULL,
                               .user = (void *)path};
}

bool cli_use_color(void) {
  const char *no_color = getenv("NO_COLOR");
  return isatty(STDOUT_FILENO) && !(no_color && *no_color);
}
