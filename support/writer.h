/* Buffered output to a sink, or text built up in memory. The first failure sticks and makes later
 * writes do nothing, so only writer_finish needs checking. */
#ifndef SUPPORT_WRITER_H
#define SUPPORT_WRITER_H

#include "support/arena.h"
#include "support/error.h"

/* A zeroed writer collects in memory; one with `sink` set streams. Either must be released. */
typedef struct writer {
  graphferry_sink sink;
  char *data;
  size_t size, capacity;
  int failure;                         /* An errno value. */
  const graphferry_listener *listener; /* If not NULL, it may cancel the streaming. */
} writer;

/* Flushes to the sink, if any, and reports the first failure. */
graphferry_status writer_finish(writer *out, graphferry_error *error);
void writer_release(writer *out);

/* Finishes, releases, and returns the first failure: `status`, or the writer's own. */
graphferry_status writer_close(writer *out, graphferry_status status, graphferry_error *error);

/* What a memory writer holds. Setting `size` to 0 clears it for reuse. */
static inline span writer_contents(const writer *out) {
  return (span){out->data ? out->data : "", out->size};
}

/* Releases a memory writer, and returns its text as a string in `memory`, or NULL. */
char *writer_take(writer *out, arena *memory);

char *writer_make_room(writer *out, size_t size);
void writer_large(writer *out, const void *bytes, size_t size);

/* Room for `size` bytes, or NULL after a failure. Add what was filled to `out->size`. */
static inline char *writer_reserve(writer *out, size_t size) {
  return out->capacity - out->size > size ? out->data + out->size : writer_make_room(out, size);
}

static inline void writer_bytes(writer *out, const void *bytes, size_t size) {
  if (out->capacity - out->size <= size) {
    writer_large(out, bytes, size);
  } else if (size) {
    memcpy(out->data + out->size, bytes, size);
    out->size += size;
  }
}

static inline void writer_span(writer *out, span text) {
  writer_bytes(out, text.data, text.size);
}

static inline void writer_text(writer *out, const char *text) {
  writer_bytes(out, text, strlen(text));
}

static inline void writer_char(writer *out, char character) {
  writer_bytes(out, &character, 1);
}

void writer_int(writer *out, int64_t value);
void writer_uint(writer *out, uint64_t value);
void writer_spaces(writer *out, size_t count);

/* Numbers are written the same in every locale. */
void writer_format(writer *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
