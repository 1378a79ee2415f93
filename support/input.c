#include "support/input.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

enum { FIRST_CAPACITY = 64 << 10, GZIP_WINDOW = MAX_WBITS + 16 };

/* Bytes whose number is not known beforehand. The arena frees them. */
typedef struct growing {
  char *data;
  size_t size, capacity;
} growing;

static void free_growing(void *buffer) {
  free(((growing *)buffer)->data);
}

static growing *growing_create(arena *memory) {
  growing *buffer = ARENA_NEW(memory, growing);
  return buffer && arena_on_destroy(memory, free_growing, buffer) ? buffer : NULL;
}

/* Makes sure of some room, and never of more than it takes to see that `limit` is passed. */
static bool growing_make_room(growing *buffer, size_t limit) {
  if (buffer->size < buffer->capacity) return true;
  size_t capacity = buffer->capacity + buffer->capacity / 2 + FIRST_CAPACITY;
  if (capacity > limit) capacity = limit + 1;
  char *grown = realloc(buffer->data, capacity);
  if (!grown) return false;
  buffer->data = grown;
  buffer->capacity = capacity;
  return true;
}

static graphferry_status read_failed(graphferry_error *error, const char *action) {
  if (errno == ENOMEM) return error_no_memory(error);
  return error_set(error, GRAPHFERRY_IO_FAILED, "cannot %s: %s", action, strerror(errno));
}

static graphferry_status read_to_end(arena *memory, int file, span *out, graphferry_error *error) {
  growing *buffer = growing_create(memory);
  TRY_ALLOC(error, buffer);
  while (buffer->size <= INPUT_STREAM_LIMIT) {
    TRY_ALLOC(error, growing_make_room(buffer, INPUT_STREAM_LIMIT));
    ssize_t count = TEMP_FAILURE_RETRY(
        read(file, buffer->data + buffer->size, buffer->capacity - buffer->size));
    if (count < 0) return read_failed(error, "read");
    if (count == 0) {
      *out = (span){buffer->data, buffer->size};
      return GRAPHFERRY_OK;
    }
    buffer->size += (size_t)count;
  }
  return error_set(error, GRAPHFERRY_TOO_LARGE,
                   "a pipe or device may give at most %zu GiB; name a file instead",
                   INPUT_STREAM_LIMIT >> 30);
}

static void unmap(void *mapping) {
  const span *bytes = mapping;
  (void)munmap((void *)bytes->data, bytes->size);
}

static graphferry_status read_file(arena *memory, int file, size_t size, span *out,
                                   graphferry_error *error) {
  char *bytes = arena_alloc(memory, size, 1);
  TRY_ALLOC(error, bytes);
  *out = (span){bytes, 0};
  for (ssize_t count = 1; count && out->size < size; out->size += (size_t)count)
    if ((count = TEMP_FAILURE_RETRY(read(file, bytes + out->size, size - out->size))) < 0)
      return read_failed(error, "read");
  return GRAPHFERRY_OK;
}

static graphferry_status map_or_read(arena *memory, int file, span *out, graphferry_error *error) {
  struct stat about;
  if (fstat(file, &about) != 0) return read_failed(error, "read");
  if (S_ISDIR(about.st_mode))
    return error_set(error, GRAPHFERRY_IO_FAILED, "this is a folder, not a file");
  if (!S_ISREG(about.st_mode) || about.st_size == 0 || lseek(file, 0, SEEK_CUR) != 0)
    return read_to_end(memory, file, out, error);

  if (!arena_allows_mapped_files(memory))
    return read_file(memory, file, (size_t)about.st_size, out, error);

  span *mapping = ARENA_NEW(memory, span);
  TRY_ALLOC(error, mapping);
  mapping->size = (size_t)about.st_size;
  mapping->data = mmap(NULL, mapping->size, PROT_READ, MAP_PRIVATE, file, 0);
  if (mapping->data == MAP_FAILED) /* Some file systems cannot map. */
    return errno == ENOMEM ? error_no_memory(error)
                           : read_file(memory, file, mapping->size, out, error);
  TRY_ALLOC(error, arena_on_destroy(memory, unmap, mapping));
  *out = *mapping;
  return GRAPHFERRY_OK;
}

graphferry_status input_map(arena *memory, const char *path, span *out, graphferry_error *error) {
  if (text_equal(path, "-")) return map_or_read(memory, STDIN_FILENO, out, error);
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return read_failed(error, "open");
  graphferry_status status = map_or_read(memory, file, out, error);
  (void)close(file);
  return status;
}

bool input_is_mapped(const arena *memory, span bytes) {
  const span *mapping = arena_find_cleanup(memory, unmap);
  return mapping && mapping->data == bytes.data && mapping->size == bytes.size;
}

void input_drop_pages(span part) {
  size_t page = (size_t)getpagesize(), before = -(uintptr_t)part.data % page;
  if (part.size >= before + page)
    (void)madvise((char *)part.data + before, (part.size - before) / page * page, MADV_DONTNEED);
}

static bool is_gzip(span bytes) {
  return span_starts_with(bytes, "\x1F\x8B");
}

static uInt at_most_uint(size_t size) {
  return size < UINT_MAX ? (uInt)size : UINT_MAX;
}

/* Inflates the gzip member that starts `*rest`, and takes it from there. */
static graphferry_status inflate_member(z_stream *stream, span *rest, growing *buffer, size_t limit,
                                        graphferry_error *error) {
  for (int result = Z_OK; result != Z_STREAM_END;) {
    TRY_ALLOC(error, growing_make_room(buffer, limit));
    stream->next_in = (const Bytef *)rest->data;
    stream->avail_in = at_most_uint(rest->size);
    stream->next_out = (Bytef *)buffer->data + buffer->size;
    stream->avail_out = at_most_uint(buffer->capacity - buffer->size);
    result = inflate(stream, Z_NO_FLUSH);
    *rest = span_after(*rest, (size_t)((const char *)stream->next_in - rest->data));
    buffer->size = (size_t)((char *)stream->next_out - buffer->data);
    TRY_ALLOC(error, result != Z_MEM_ERROR);
    if (buffer->size > limit)
      return error_set(error, GRAPHFERRY_TOO_LARGE,
                       "the gzip data expands to more than %zu GiB and more than %d times its "
                       "size; if you trust it, unpack it with gunzip first",
                       INPUT_INFLATE_ALLOWANCE >> 30, INPUT_INFLATE_RATIO);
    if (result == Z_BUF_ERROR)
      return error_set(error, GRAPHFERRY_MALFORMED, "the gzip data is truncated");
    if (result != Z_OK && result != Z_STREAM_END)
      return error_set(error, GRAPHFERRY_MALFORMED, "the gzip data is damaged: %s",
                       stream->msg ? stream->msg : zError(result));
  }
  return GRAPHFERRY_OK;
}

static graphferry_status inflate_all(z_stream *stream, span rest, growing *buffer,
                                     graphferry_error *error) {
  size_t limit = rest.size * INPUT_INFLATE_RATIO;
  if (limit < INPUT_INFLATE_ALLOWANCE) limit = INPUT_INFLATE_ALLOWANCE;
  while (is_gzip(rest)) {
    (void)inflateReset(stream);
    TRY(inflate_member(stream, &rest, buffer, limit, error));
  }
  for (size_t i = 0; i < rest.size; i++) /* gzip allows padding with zeros. */
    if (rest.data[i])
      return error_set(error, GRAPHFERRY_MALFORMED,
                       "the gzip data is followed by %zu bytes of something else", rest.size);
  return GRAPHFERRY_OK;
}

graphferry_status input_inflate(arena *memory, span *bytes, graphferry_error *error) {
  if (!is_gzip(*bytes)) return GRAPHFERRY_OK;
  growing *buffer = growing_create(memory);
  z_stream stream = {0};
  TRY_ALLOC(error, buffer && inflateInit2(&stream, GZIP_WINDOW) == Z_OK);
  graphferry_status status = inflate_all(&stream, *bytes, buffer, error);
  (void)inflateEnd(&stream);
  if (status == GRAPHFERRY_OK) *bytes = (span){buffer->data, buffer->size};
  return status;
}

graphferry_status input_read(arena *memory, const char *path, span *out, graphferry_error *error) {
  TRY(input_map(memory, path, out, error));
  return input_inflate(memory, out, error);
}
