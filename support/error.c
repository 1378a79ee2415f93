#include "support/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_describe(graphferry_error *error, const char *format, ...) {
  if (!error) return;
  graphferry_error described = {0}; /* The arguments may point into `error`. */
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(described.message, sizeof described.message, format, arguments);
  va_end(arguments);
  *error = described;
}

void error_add_place(graphferry_error *error, const char *format, ...) {
  if (!error) return;
  char place[sizeof error->message / 3];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(place, sizeof place, format, arguments);
  va_end(arguments);

  char joined[sizeof place + sizeof ": " + sizeof error->message] = "";
  (void)snprintf(joined, sizeof joined, "%s: %s", place, error->message);
  /* The cause matters more than the outer places. */
  if (strlen(joined) < sizeof error->message) memcpy(error->message, joined, sizeof error->message);
}

/* An excerpt does not show these, or shows them as something harmless. */
static void name_hidden_character(graphferry_error *error, span rest) {
  static const struct {
    span bytes;
    const char *name;
  } hidden[] = {
      {{"\0", 1}, "a NUL byte"},
      {{"\x1B[", 2}, "a terminal's colour code"},
      {{"\xC2\xA0", 2}, "a no-break space"},
      {{"\xE2\x80\x8B", 3}, "a zero-width space"},
      {{"\xEF\xBB\xBF", 3}, "a byte-order mark"},
  };
  size_t used = strlen(error->message);
  for (size_t i = 0; i < COUNT_OF(hidden); i++)
    if (rest.size >= hidden[i].bytes.size &&
        span_equal((span){rest.data, hidden[i].bytes.size}, hidden[i].bytes))
      (void)snprintf(error->message + used, sizeof error->message - used, "; there is %s here",
                     hidden[i].name);
}

void error_point_at(graphferry_error *error, span text, size_t offset) {
  if (!error) return;
  if (offset > text.size) offset = text.size;
  name_hidden_character(error, span_after(text, offset));
  size_t line = 1, start = 0;
  for (;;) {
    size_t newline = start + span_find((span){text.data + start, offset - start}, '\n');
    if (newline == offset) break;
    start = newline + 1;
    line++;
  }
  error->position = (graphferry_position){(uint32_t)line, (uint32_t)(offset - start + 1)};

  size_t room = sizeof error->excerpt - 1, lead = room * 2 / 3;
  if (offset - start > lead) start = offset - lead;
  size_t size = 0;
  while (size < room && start + size < text.size && !strchr("\r\n", text.data[start + size]))
    size++;
  if (size) memcpy(error->excerpt, text.data + start, size);
  error->excerpt[size] = '\0';
  error->excerpt_offset = offset - start < size ? offset - start : size;
}

void error_blame_file(graphferry_error *error, const char *what, const char *path) {
  if (!error) return;
  graphferry_position position = error->position;
  if (position.line)
    error_add_place(error, "%s %s:%u:%u", what, path, position.line, position.column);
  else
    error_add_place(error, "%s %s", what, path);
  error->position = NO_POSITION;
}

void error_locate(graphferry_error *error, graphferry_position position) {
  if (error && !error->position.line) error->position = position;
}

void listener_tell(const graphferry_listener *listener, graphferry_severity severity,
                   graphferry_position position, const char *format, ...) {
  if (!listener || !listener->message) return;
  char text[4096];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  listener->message(listener->user, severity, position, text);
}

void listener_progress(const graphferry_listener *listener, const char *task, uint64_t done,
                       uint64_t total) {
  if (listener && listener->progress) listener->progress(listener->user, task, done, total);
}
