#include "support/writer.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/c_locale.h"

/* Small enough to stay in the processor's cache between filling and flushing. */
enum { STREAM_BUFFER = 256 << 10, FIRST_MEMORY_BUFFER = 256 };

static void send(writer *out, const void *bytes, size_t size) {
  if (!out->failure && listener_is_cancelled(out->listener)) out->failure = ECANCELED;
  if (size && !out->failure) out->failure = out->sink.write(out->sink.user, bytes, size);
}

static void flush(writer *out) {
  if (!out->sink.write) return;
  send(out, out->data, out->size);
  out->size = 0;
}

char *writer_make_room(writer *out, size_t size) {
  flush(out);
  if (out->failure) return NULL;
  if (out->capacity - out->size > size) return out->data + out->size;
  size_t capacity = out->sink.write ? STREAM_BUFFER : FIRST_MEMORY_BUFFER;
  if (capacity <= out->size + size) capacity = out->size * 2 + size + 1;
  char *grown = size < PTRDIFF_MAX / 4 ? realloc(out->data, capacity) : NULL;
  if (!grown) {
    out->failure = ENOMEM;
    return NULL;
  }
  out->data = grown;
  out->capacity = capacity;
  return grown + out->size;
}

void writer_large(writer *out, const void *bytes, size_t size) {
  if (out->sink.write && size >= STREAM_BUFFER / 4) {
    flush(out);
    send(out, bytes, size);
    return;
  }
  char *room = size ? writer_make_room(out, size) : NULL;
  if (!room) return;
  memcpy(room, bytes, size);
  out->size += size;
}

graphferry_status writer_finish(writer *out, graphferry_error *error) {
  flush(out);
  if (!out->failure) return GRAPHFERRY_OK;
  if (out->failure == ECANCELED) return error_cancelled(error);
  if (out->failure == ENOMEM) return error_no_memory(error);
  return error_set(error, GRAPHFERRY_IO_FAILED, "cannot write: %s", strerror(out->failure));
}

void writer_release(writer *out) {
  free(out->data);
  *out = (writer){0};
}

graphferry_status writer_close(writer *out, graphferry_status status, graphferry_error *error) {
  if (status == GRAPHFERRY_OK) status = writer_finish(out, error);
  writer_release(out);
  return status;
}

char *writer_take(writer *out, arena *memory) {
  char *text = out->failure ? NULL : arena_text(memory, writer_contents(out));
  writer_release(out);
  return text;
}

void writer_uint(writer *out, uint64_t value) {
  char digits[20];
  size_t first = sizeof digits;
  do {
    digits[--first] = (char)('0' + value % 10);
    value /= 10;
  } while (value);
  writer_bytes(out, digits + first, sizeof digits - first);
}

void writer_int(writer *out, int64_t value) {
  if (value < 0) writer_char(out, '-');
  writer_uint(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void writer_spaces(writer *out, size_t count) {
  char *room = writer_reserve(out, count);
  if (!room) return;
  memset(room, ' ', count);
  out->size += count;
}

void writer_format(writer *out, const char *format, ...) {
  for (size_t size = 128;;) {
    char *room = writer_reserve(out, size);
    if (!room) return;
    va_list arguments;
    va_start(arguments, format);
    locale_t hosts = c_locale_enter();
    int length = vsnprintf(room, size, format, arguments);
    c_locale_leave(hosts);
    va_end(arguments);
    if (length < 0) {
      out->failure = EOVERFLOW;
      return;
    }
    if ((size_t)length < size) {
      out->size += (size_t)length;
      return;
    }
    size = (size_t)length + 1;
  }
}
